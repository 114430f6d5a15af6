//! The seeds cover the language, and the ways to compile and call it.

use std::collections::BTreeSet;

use morok_core::Target;
use morok_core::graph::{Composite, Movement, Node, Op, ParamKind};
use morok_core::scalar::{Alu, Elem, Reducer};
use morok_core::tuning::Knob;
use morok_differential::{BackEnd, Case, Counts, Program, Setup, generate, words};

/// Fails unless `found` gives each of the names for one of the first programs.
fn assert_covers(wanted: impl IntoIterator<Item: ToString>, found: impl Fn(&Program) -> Vec<String>) {
    let mut missing: BTreeSet<String> = wanted.into_iter().map(|name| name.to_string()).collect();
    assert!(!missing.is_empty());
    for program in (0..5000).map(generate) {
        found(&program).iter().for_each(|name| _ = missing.remove(name));
        if missing.is_empty() {
            return;
        }
    }
    panic!("no program has {missing:?}");
}

/// A new operation must be added here, and is then wanted too.
macro_rules! operations {
    ($($pattern:pat),* $(,)?) => {
        const OPERATIONS: &[&str] = &[$(stringify!($pattern)),*];

        fn operation_name(op: &Op) -> String {
            match op {
                Op::Alu(alu) => alu.name().into(),
                Op::Reduce(reducer) => format!("{reducer:?}"),
                $($pattern => stringify!($pattern).into()),*
            }
        }
    };
}

operations! {
    Op::Const(_), Op::Table(_), Op::Size(_), Op::Var(_), Op::Param(_), Op::Index(_), Op::Carry(_), Op::Cast, Op::Bitcast,
    Op::Check(_), Op::At { exact: true }, Op::At { exact: false }, Op::Tensor, Op::Fold, Op::Scan, Op::Pick(_),
    Op::ScatterAdd, Op::Concat { .. }, Op::Pad(_), Op::Contiguous, Op::Write, Op::Move(Movement::Window(_)),
    Op::Move(Movement::Reshape), Op::Move(Movement::Permute(_)),
    Op::Move(Movement::Expand), Op::Move(Movement::Slice { .. }), Op::Move(Movement::Flip(_)),
    Op::Composite(Composite::Reduce(..)), Op::Composite(Composite::Contract(_)), Op::Composite(Composite::Softmax(_)),
    Op::Composite(Composite::LogSoftmax(_)), Op::Composite(Composite::Cumsum(_)),
}

#[test]
fn programs_have_every_operation_and_read_and_write_every_type() {
    let wanted = (OPERATIONS
        .iter()
        .copied()
        .chain(Alu::ALL.iter().filter(|alu| !Alu::INTERNAL.contains(alu)).map(|alu| alu.name()))
        .map(String::from))
    .chain(Reducer::ALL.map(|reducer| format!("{reducer:?}")))
    .chain(Elem::ALL.iter().flat_map(|elem| ["", "&", "&mut ", "-> "].map(|role| format!("{role}{elem}"))));
    assert_covers(wanted, |program| {
        let function = program.function().unwrap();
        let params = function.params.iter().map(|param| match &param.kind {
            ParamKind::Tensor { elem, mutable, .. } => {
                format!("&{}{elem}", if *mutable { "mut " } else { "" })
            }
            ParamKind::Scalar(var) => function.vars[*var].elem.to_string(),
        });
        let results =
            function.outputs.iter().map(|output| format!("-> {}", function.graph[output.node].elem));
        function
            .graph
            .nodes()
            .iter()
            .map(|node| operation_name(&node.op))
            .chain(params)
            .chain(results)
            .collect()
    });
}

#[test]
fn programs_have_every_method_in_the_manual_and_every_form() {
    const FORMS: &str = "tensor sum prod max min mean any all argmax argmin fold fold_while scan scatter_add get select \
        map sum_axis max_keepdim cumsum scan_axis matmul einsum softmax log_softmax contiguous reshape permute t \
        broadcast narrow step_by flip pad unsqueeze squeeze concat if else for while break continue rev diagonal pad_edge pad_wrap pad_mirror \
        mut const helper usize fast_math \
        INFINITY NEG_INFINITY NAN MIN MAX EPSILON BITS from_bits";
    let (_, section) =
        include_str!("../../../docs/language.md").split_once("\n## Operators and methods").unwrap();
    let rows = section.split("\n## ").next().unwrap().lines().filter(|line| line.starts_with('|'));
    let quoted = rows.flat_map(|row| row.split('`').skip(1).step_by(2));
    let methods: Vec<&str> = quoted.filter(|text| text.len() > 1 && words(text).count() == 1).collect();
    assert!(methods.contains(&"rotate_left") && methods.contains(&"gelu"), "{methods:?}");
    assert_covers(methods.into_iter().chain(FORMS.split(' ')), |program| {
        words(&program.text()).map(String::from).collect()
    });
}

#[test]
fn programs_have_usizes_of_each_kind_and_compare_rounded_halves() {
    assert_covers(["a `u64` from indices", "a `u64` from `as usize`", "a rounded operand"], |program| {
        let graph = program.function().unwrap().graph;
        let source = |node: &Node| &graph[node.sources[0]];
        let is_cast = |node: &Node, elem: Elem| node.op == Op::Cast && node.elem == elem;
        let found = graph.nodes().iter().filter_map(|node| match node.op {
            Op::Alu(Alu::Rem) if is_cast(source(node), Elem::U64) => match source(source(node)) {
                bits if bits.op == Op::Alu(Alu::Mul) && matches!(source(bits).op, Op::Index(_)) => {
                    Some("a `u64` from indices")
                }
                _ => program.text().contains("as usize %").then_some("a `u64` from `as usize`"),
            },
            Op::Alu(Alu::Lt)
                if is_cast(source(node), Elem::F32) && is_cast(source(source(node)), Elem::F16) =>
            {
                matches!(source(source(source(node))).op, Op::Alu(_)).then_some("a rounded operand")
            }
            _ => None,
        });
        found.map(String::from).collect()
    });
}

#[test]
fn each_back_end_has_every_schedule_setting_stride_and_kind_of_size() {
    for back_end in [BackEnd::Interpreter, BackEnd::Jit, BackEnd::Gpu, BackEnd::Rustc] {
        let ends =
            |knob: Knob| [knob.legal().start(), knob.legal().end()].map(|value| format!("{knob:?} {value}"));
        assert_covers(Knob::ALL.into_iter().flat_map(ends), |program| {
            let setup = Setup::new(program.seed, back_end);
            let function = setup.configured(&program.function().unwrap(), false);
            function.options.tuning.settings().map(|(knob, value)| format!("{knob:?} {value}")).collect()
        });
        let strides = ["transposed", "stepped", "negative"];
        let wanted =
            ["input", "output"].into_iter().flat_map(|role| strides.map(|kind| format!("{kind} {role}")));
        assert_covers(wanted.chain(["zero input", "known", "symbolic"].map(String::from)), |program| {
            let setup = Setup::new(program.seed, back_end);
            if !setup.is_strided || program.large {
                return Vec::new();
            }
            let case = Case::new(program, &mut Counts::default()).unwrap();
            let mut found = vec![if setup.known_run.is_some() { "known" } else { "symbolic" }.to_owned()];
            for (number, operand) in case.operands(&setup, 0, 0, 1).iter().enumerate() {
                let strides = &operand.strides;
                let kinds = [
                    ("transposed", !strides.iter().rev().map(|stride| stride.abs()).is_sorted()),
                    ("stepped", !strides.is_empty() && strides.iter().all(|stride| stride.abs() > 1)),
                    ("negative", strides.iter().any(|&stride| stride < 0)),
                    ("zero", strides.contains(&0)),
                ];
                let role = if number < case.function.params.len() { "input" } else { "output" };
                found.extend(kinds.iter().filter(|kind| kind.1).map(|kind| format!("{} {role}", kind.0)));
            }
            found
        });
    }
}

#[test]
fn the_interpreter_and_the_simulator_have_every_target() {
    let cpus =
        [Target::NEON, Target::PORTABLE, Target::TINY, Target::JIT_AVX2].into_iter().chain(Target::X86_64);
    assert_covers(cpus.map(|target| target.name).chain(["sm_60", "sm_80"]), |program| {
        [BackEnd::Interpreter, BackEnd::Gpu]
            .map(|back_end| Setup::new(program.seed, back_end).target.name.into())
            .into()
    });
}
