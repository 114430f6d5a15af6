//! The verifier and the parser on IR that is wrong.

use morok_core::Target;
use morok_core::ir::{Ir, parse, print, verify};
use morok_core::stages::{Kernel, STAGES};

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

#[test]
fn a_stage_notices_what_it_should_have_removed() {
    for (number, from, to) in [
        (1, "INDEX out, i", "INDEX out, i, i"),
        (4, "1.5:f32", "2.5:f32\nx = ADD 1.0:f32, 2.0:f32 : f32\nstore = STORE place, x"),
        (9, "loop", "upcast"),
        (12, "loop", "thread"),
        (15, "int", "int"),
    ] {
        let mut ir = Ir::default();
        let sink = parse::listing(&mut ir, &COPY.replace(from, to)).unwrap().pop().unwrap();
        let kernel = Kernel::new(&mut ir, sink);
        assert!(STAGES[number - 1].verify(&mut ir, &kernel, &Target::SSE2).is_err(), "stage {number}");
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
        .split("== stage ")
        .filter_map(|part| part.split_once(" ==\n"))
        .filter(|(heading, _)| !heading.starts_with("21 ") && !heading.starts_with("22 "));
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
