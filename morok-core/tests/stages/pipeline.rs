//! Whole functions through the pipeline: what they become, and what the scheduler decides.

use morok_core::graph::build::Builder;
use morok_core::graph::{Assumptions, Function, Known, Op, Output, Param, ParamKind, Size, VarKind};
use morok_core::optimise::{Action, Candidate, Form};
use morok_core::scalar::{Alu, Elem};
use morok_core::syntax::check_source;
use morok_core::transform::{Rule, rewrite, transform};
use morok_core::{Explanation, Target, compile_verified};

fn trace(source: &str, target: Target) -> String {
    let mut trace = String::new();
    compile_verified(&check_source(source).unwrap()[0], &[target], Some(&mut trace)).unwrap();
    trace
}

fn plan(source: &str) -> Explanation {
    let function = &check_source(source).unwrap()[0];
    compile_verified(function, &[Target::AVX2], None).unwrap()[0].plan(&vec![1000; function.vars.len()])
}

const ADD: &str = "#[morok(schedule = \"v1 vectors=1\")]
    fn add(a: &Tensor<f32, 100, 100>, b: &Tensor<f32, 100, 100>) -> Tensor<f32, 100, 100> { a + b }";

#[test]
fn a_sum_of_matrices_is_one_loop_of_load_load_add_store() {
    for (target, lanes) in [(Target::SSE2, 4), (Target::AVX2, 8)] {
        let trace = trace(ADD, target);
        let last = trace.rsplit("==\n").next().unwrap();
        let lines = |word: &str| last.lines().filter(|line| line.contains(word)).collect::<Vec<_>>();
        assert_eq!(lines("RANGE").len(), 1, "{last}");
        assert!(lines("RANGE")[0].ends_with(&format!(" {}:i32 : i32", 10000 / lanes)), "{last}");
        let work: Vec<&str> = last
            .lines()
            .filter_map(|line| line.split_whitespace().nth(2))
            .filter(|op| ["LOAD", "ADD", "STORE"].contains(op))
            .collect();
        assert_eq!(work, ["LOAD", "LOAD", "ADD", "STORE"], "{last}");
        assert!(
            lines("LOAD").iter().chain(&lines("ADD")).all(|line| line.ends_with(&format!(": f32x{lanes}"))),
            "{last}"
        );
    }
}

#[test]
fn the_trace_has_the_22_stages_in_order() {
    let names = "early_movement load_collapse split_ranges initial_symbolic simplify_ranges split_store apply_opts \
        post_opt_symbolic expander add_local_buffers remove_reduce add_gpu_dims add_loads devectorize lower_index_dtype \
        post_index_symbolic pre_matcher decompositions final_rewrite add_control_flow linearize cleanup_if";
    let wanted: Vec<String> =
        names.split(' ').zip(1..).map(|(name, number)| format!("{number} {name}")).collect();
    let trace = trace(ADD, Target::AVX2);
    let headings: Vec<&str> =
        trace.lines().filter_map(|line| line.strip_prefix("== stage ")?.split(" (").next()).collect();
    assert_eq!(headings, wanted);
}

#[test]
fn the_passes_between_the_stages_have_their_own_names() {
    let passes = |target: Target| -> Vec<(usize, String)> {
        let trace = trace(ADD, target);
        let headings = trace.lines().filter(|line| line.starts_with("== ")).enumerate();
        headings
            .filter_map(|(at, line)| Some((at, line.strip_prefix("== pass ")?.split(' ').next()?.into())))
            .collect()
    };
    assert_eq!(passes(Target::AVX2), [(1, "schedule".into()), (7, "regroup_and_split".into())]);
    assert_eq!(
        passes(Target::cuda(morok_core::Gpu::SM80)),
        [(1, "schedule".into()), (2, "cut_for_gpu".into())]
    );
}

#[test]
fn the_listings_in_the_manual_are_those_of_the_pipeline() {
    let (manual, trace) =
        (include_str!("../../../docs/stages.md").replace("\r\n", "\n"), trace(ADD, Target::AVX2));
    let listings: Vec<&str> = manual
        .split("```text\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
        .filter(|text| text.starts_with("== stage"))
        .collect();
    assert!(listings.len() >= 4);
    for listing in listings {
        assert!(trace.contains(listing), "the manual has\n{listing}\nbut the trace is\n{trace}");
    }
}

#[test]
fn chains_and_siblings_fuse() {
    for source in [
        "fn f<N>(a: &Tensor<f32, N>, b: &Tensor<f32, N>) -> Tensor<f32, N> { (a * b + 1.0).exp().flip(0) }",
        "fn f<N>(a: &Tensor<f32, N>) -> (Tensor<f32, N>, Tensor<f32, N>) { (a + 1.0, a * 2.0) }",
        "fn f<M, N>(a: &Tensor<f32, M, N>) -> (Tensor<f32, M>, Tensor<f32, M>) { (a.sum_axis(1), a.max_axis(1)) }",
        "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> { x - x.mean_keepdim(-1) }",
        "fn f<N>(y: &mut Tensor<f32, N>, x: &Tensor<f32, N>) { *y += x * 2.0; }",
    ] {
        let plan = plan(source);
        assert_eq!((plan.kernels, plan.scratch_bytes), (1, 0), "{source}\n{}", plan.text);
    }
}

#[test]
fn a_row_wise_chain_keeps_one_row() {
    let plan = plan("fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> { x.softmax(-1) }");
    assert_eq!(plan.kernels, 1, "{}", plan.text);
    assert!((4000..8000).contains(&plan.scratch_bytes), "{}", plan.text);
}

#[test]
fn a_chain_of_contractions_keeps_a_tile_of_rows() {
    let plan = plan(
        "fn f(q: &Tensor<f32, 8192, 64>, k: &Tensor<f32, 8192, 64>, v: &Tensor<f32, 8192, 64>) -> Tensor<f32, 8192, 64> {
            q.matmul(k.t()).softmax(-1).matmul(v)
        }",
    );
    assert!(plan.kernels == 1 && plan.scratch_bytes < 8 << 20, "{}", plan.text);
}

#[test]
fn a_fold_of_varying_length_is_vectorised() {
    let plan = plan(
        "fn f<N>(n: &Tensor<i64, N>) -> Tensor<f32, N> { tensor(|i| fold(n[i], 1.0, |a, _| (a * a + 1.0).sqrt())) }",
    );
    assert!(plan.text.contains("in 256 bits") && !plan.text.contains("scalar"), "{}", plan.text);
}

#[test]
fn a_costly_value_under_a_broadcast_is_stored() {
    let plan =
        plan("fn f<M, N>(x: &Tensor<f32, M, N>, g: &Tensor<f32, N>) -> Tensor<f32, M, N> { x * g.exp() }");
    assert_eq!((plan.kernels, plan.scratch_bytes), (2, 4000), "{}", plan.text);
}

#[test]
fn a_write_to_a_part_needs_memory_only_for_that_part() {
    let plan = plan(
        "fn f(y: &mut Tensor<f32, 1000, 64>) { *y.narrow(0, 0, 1) = y.narrow(0, 1, 1) + y.narrow(0, 0, 1).flip(1); }",
    );
    assert!(plan.scratch_bytes <= 2 * 64 * 4, "{}", plan.text);
}

#[test]
fn temporaries_are_reused() {
    let plan = plan(
        "fn f(x: &Tensor<f32, 1000>) -> Tensor<f32, 1000> {
            let mut y = x + 1.0;
            for _ in 0..20 { y = (y + y.flip(0)).contiguous(); }
            y * 2.0
        }",
    );
    assert_eq!((plan.kernels, plan.scratch_bytes), (21, 8000), "{}", plan.text);
}

#[test]
fn every_spelling_of_a_contraction_gets_a_register_tile() {
    for body in [
        "a.matmul(b)",
        "a.matmul(b.t())",
        "a.t().matmul(b).relu()",
        "tensor(|i, j| sum(|k| b[[k, j]] * a[[i, k]]))",
        "(a.unsqueeze(2) * b.unsqueeze(0)).sum_axis(1)",
        "tensor(|i, j| min(|k| a[[i, k]] + b[[k, j]]))",
    ] {
        let source = format!(
            "fn f<N>(a: &Tensor<f32, N, N>, b: &Tensor<f32, N, N>) -> Tensor<f32, N, N> {{ {body} }}"
        );
        let program =
            compile_verified(&check_source(&source).unwrap()[0], &[Target::AVX2], None).unwrap().remove(0);
        let chosen: Vec<_> =
            program.decisions().map(|decision| decision.candidates[decision.chosen]).collect();
        assert!(
            matches!(chosen[..], [Candidate { form: Form::Contraction { packs: true, .. }, .. }]),
            "{body}: {chosen:?}"
        );
    }
}

#[test]
fn a_composite_stays_whole_until_a_rule_expands_it() {
    let source = "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> { x.softmax(-1) }";
    let function = check_source(source).unwrap().remove(0);
    let composites = |function: &Function| {
        function.graph.nodes().iter().filter(|node| matches!(node.op, Op::Composite(_))).count()
    };
    assert_eq!((function.graph.nodes().len(), composites(&function)), (2, 1));
    assert_eq!(composites(&transform(&function, &Target::AVX2, None).unwrap()), 0);
    let trace = trace(source, Target::AVX2);
    let lines: Vec<&str> =
        trace.lines().filter(|line| line.starts_with("== ") || line.starts_with("rule ")).take(4).collect();
    assert_eq!(
        lines,
        [
            "== graph (f) ==",
            "== pass split_composites (f) ==",
            "rule softmax-as-reductions on %1",
            "== pass expand_composites (f) =="
        ]
    );
}

#[test]
fn a_graph_is_built_without_text_and_a_mistake_in_it_is_refused() {
    let build = |second: Elem| {
        let mut builder = Builder::default();
        let shape =
            vec![Size::var(builder.var("N".into(), Elem::I64, VarKind::Declared { param: 0, axis: 0 }).0)];
        let operands = [Elem::F32, second].into_iter().enumerate().map(|(number, elem)| {
            let kind = ParamKind::Tensor { elem, shape: shape.clone(), mutable: false };
            builder.param(number, Param { name: format!("x{number}"), kind })
        });
        let operands: Vec<_> = operands.collect();
        let node = builder.alu(Alu::Add, &operands);
        builder.function.outputs.push(Output { node });
        builder.finish()
    };
    let function = build(Elem::F32).unwrap();
    assert_eq!(compile_verified(&function, &[Target::AVX2], None).unwrap()[0].plan(&[9]).kernels, 1);
    assert!(build(Elem::I32).unwrap_err().contains("does not follow from its sources"));

    let wrong = Rule {
        name: "wrong",
        matches: |node| node.op == Op::Alu(Alu::Add),
        apply: |builder, node| Some(builder.cast(node.sources[0], Elem::I32)),
    };
    assert!(rewrite(&function, &[wrong], &Target::AVX2).unwrap_err().starts_with("rule wrong replaces"));
}

#[test]
fn a_plan_has_the_names_of_its_source_and_what_else_it_could_have_been() {
    let plan = plan(
        "fn f<ROWS, COLS>(x: &Tensor<f32, ROWS, COLS>) -> Tensor<f32, ROWS> { tensor(|row| sum(|col| x[[row, col]].exp())) }",
    );
    for words in [
        "loop over row < ROWS",
        "reduce over col < COLS",
        "8 lanes of f32",
        "bound by arithmetic",
        "chosen  0",
        "  1  ",
    ] {
        assert!(plan.text.contains(words), "no `{words}` in:\n{}", plan.text);
    }
}

#[test]
fn compiling_twice_gives_the_same_text() {
    let source = "fn f<M, N>(x: &Tensor<f32, M, N>, w: &Tensor<f32, N, N>) -> Tensor<f32, M, N> { x.matmul(w).softmax(-1) }";
    assert_eq!(trace(source, Target::AVX2), trace(source, Target::AVX2));
}

#[test]
fn a_long_border_of_a_sum_is_added_in_blocks_too() {
    let source =
        "fn f(x: &Tensor<f32, 30000>) -> f32 { sum([30000], |k| x.get([k - 14000]).unwrap_or(1.0)) }";
    let program =
        compile_verified(&check_source(source).unwrap()[0], &[Target::AVX2], None).unwrap().remove(0);
    let plan = &program.launches[0].kernel.plan;
    let [(_, border)] = plan.borders[..] else { panic!("{plan:?}") };
    assert!(
        plan.actions.iter().any(|action| matches!(*action, Action::Tile { axis, .. } if axis == border)),
        "{plan:?}"
    );
}

#[test]
fn the_plan_in_the_manual_is_that_of_its_example() {
    let manual = include_str!("../../../docs/scheduler.md").replace("\r\n", "\n");
    let between = |start: &str, end: &str| manual.split(start).nth(1).unwrap().split(end).next().unwrap();
    let class = |most: i64| Known::Multiple { of: 1, most, about: most / 4 * 3 };
    let assumptions = Assumptions { values: vec![class(1024), class(256)], ..Assumptions::default() };
    let function = check_source(between("morok::kernel! {\n", "\n}")).unwrap()[0].specialised(&assumptions);
    let plan = compile_verified(&function, &[Target::JIT_AVX2], None).unwrap()[0].plan(&[1000, 200]);
    assert_eq!(between("```text\n", "planned at run time"), plan.text);
}
