//! The verifier and the parser on IR that is wrong.

use morok_core::Kernel;
use morok_core::ir::{Ir, parse, print, verify};
use morok_core::stages::STAGES;
use morok_core::{Gpu, Target};

const COPY: &str = "out = DEFINE_GLOBAL[0] : *f32
    i = RANGE[0 loop] 8 : int
    place = INDEX out, i : *f32
    store = STORE place, 1.5:f32
    end = END store, i
    sink = SINK end";

fn complaint(text: &str) -> &'static str {
    let mut ir = Ir::default();
    let order = parse::listing(&mut ir, text).unwrap();
    verify::graph(&ir, order[order.len() - 1])
        .and_then(|()| verify::list(&ir, &order))
        .err()
        .map_or("", |violation| violation.1)
}

#[test]
fn each_invariant_can_fail() {
    assert_eq!(complaint(COPY), "");
    assert!(complaint(&COPY.replace("1.5:f32", "1.5:f64")).contains("do not suit"));
    assert!(complaint(&COPY.replace("SINK end", "SINK end, store")).contains("outside its loop"));
    assert!(
        complaint(
            &COPY.replace("sink = SINK end", "g = GROUP store\nagain = END g, i\nsink = SINK end, again")
        )
        .contains("another closes")
    );
    assert!(complaint(&COPY.replace("sink =", "late = ADD i, 1 : int\nsink =")).contains("outside a loop"));
    assert!(complaint(&COPY.replace("end =", "if = IF true\nend =")).contains("do not nest"));
}

/// Whether a stage's verifier accepts a graph, once `launch` has set what is not in the graph.
fn holds(number: usize, target: Target, text: &str, launch: impl FnOnce(&mut Ir, &mut Kernel)) -> bool {
    let mut ir = Ir::default();
    let sink = parse::listing(&mut ir, text).unwrap().pop().unwrap();
    verify::graph(&ir, sink).unwrap();
    let mut kernel = Kernel::new(&mut ir, sink);
    launch(&mut ir, &mut kernel);
    STAGES[number - 1].verify(&mut ir, &kernel, &target).is_ok()
}

const GPU: Target = Target::cuda(Gpu::SM60);

#[test]
fn a_stage_notices_what_it_should_have_removed() {
    let cpu = Target::SSE2;
    for (number, target, lines) in [
        (1, cpu, "v = INDEX x, 0, 0 : f32"),
        (7, cpu, "n = DEFINE_VAR[0 9] : int; u = RANGE[0 upcast] n : int; g = GROUP; v = END g, u"),
        (7, cpu, "u = RANGE[0 upcast] 4 : int; i = RANGE[1 loop] u : int; g = GROUP; v = END g, u, i"),
        (14, cpu, "v = SPLAT 1.0:f32 : f32x16"),
        (14, cpu, "v = SPLAT 1:u8 : u8x12"),
        (14, cpu, "v = SPLAT 1:u16 : u16x16"),
        (14, cpu, "o = VCONST[0 2 4 6] : intx4; v = INDEX x, o : *f32x4"),
        (14, GPU, "v = SPLAT 1.0:f32 : f32x4"),
        (14, GPU, "v = INDEX x, 0 : *f32x8"),
        (18, cpu, "v = EXP 1.0:f32 : f32"),
        (18, GPU, "v = EXP 1.0:f64 : f64"),
        (18, cpu, "v = CAST 1.0:f32 : u8"),
        (18, cpu, "v = FUSED 1.0:f32, 1.0:f32, 1.0:f32 : f32"),
        (19, cpu, "i = RANGE[0 loop] 2 : int; j = RANGE[1 loop] 2 : int; g = GROUP; v = END g, i, j"),
        (19, cpu, "v = VCONST[0 1] : i32x2"),
        (19, cpu, "p = INDEX x, 0, false : *f32; v = LOAD p : f32"),
        (19, cpu, "s = SPLAT 1.0:f32 : f32x4; v = GEP[1 0] s : f32x2"),
    ] {
        let text = format!("x = DEFINE_GLOBAL[0] : *f32\n{}\nsink = SINK v", lines.replace("; ", "\n"));
        assert!(!holds(number, target, &text, |_, _| {}), "stage {number} accepts {lines}");
    }
}

#[test]
fn a_launch_may_reach_the_limits_of_a_gpu_and_no_further() {
    for (excess, is_allowed) in [(0, true), (1, false)] {
        let allows =
            |number, launch: &dyn Fn(&mut Ir, &mut Kernel)| holds(number, GPU, "sink = SINK", launch);
        assert_eq!(allows(10, &|_, kernel| kernel.shared = (48 << 10) + excess), is_allowed);
        assert_eq!(allows(12, &|_, kernel| kernel.threads = 1024 + excess), is_allowed);
        let blocks = i64::from(i32::MAX) + i64::from(excess);
        assert_eq!(allows(12, &|ir, kernel| kernel.tasks = ir.int(blocks)), is_allowed);
    }
}

#[test]
fn printed_ir_parses_to_itself() {
    let reprint = |text: &str| {
        let mut ir = Ir::default();
        let sink = parse::listing(&mut ir, text).unwrap().pop().unwrap();
        print::graph(&ir, sink)
    };
    let source = "fn f<N>(x: &Tensor<f32, N, 5>, at: &Tensor<u8, N>) -> (Tensor<i64, N>, Tensor<f32, N>) {
        (x.sin().argmax_axis(1), tensor(|i| fold_while(5, 0.0, |a| a < 9.0, |a, k| a + x[[i, at[i] as i64 + k]])))
    }";
    let mut trace = String::new();
    morok_core::compile(
        &morok_core::syntax::check_source(source).unwrap()[0],
        &[Target::AVX2],
        Some(&mut trace),
    )
    .unwrap();
    let graphs = trace
        .split("\n== ")
        .skip_while(|part| !part.starts_with("pass schedule "))
        .filter_map(|part| part.split_once(" ==\n"))
        .filter(|(heading, _)| !heading.starts_with("stage 21 ") && !heading.starts_with("stage 22 "));
    assert!(graphs.map(|(_, listing)| assert_eq!(reprint(listing).trim(), listing.trim())).count() >= 20);
}

#[test]
fn bad_text_names_its_line() {
    for (text, what) in [
        ("a = NOPE", "unknown operation"),
        ("a = ADD b, 1 : int", "unknown source"),
        ("a = SINK : f33", "unknown type"),
        ("SINK", "expected"),
    ] {
        let error = parse::listing(&mut Ir::default(), &format!("\n{text}")).unwrap_err();
        assert!(error.starts_with("line 2") && error.contains(what), "{error}");
    }
}
