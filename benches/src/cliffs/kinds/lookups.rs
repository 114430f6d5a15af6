//! Gathers and scatters, whose subscripts are data.

use super::Elem;
use crate::cliffs::choices::Choices;
use crate::cliffs::kernel::{Input, Kernel, input};

/// `N` subscripts below `R`, each of a row of `D` elements.
fn subscripts(choices: &mut Choices) -> (Vec<(&'static str, u64)>, Input) {
    let (width, elements) = (choices.pick("row", &[64, 1, 1, 3, 512]), choices.elements());
    let rows =
        choices.labelled("places", &[("many", (elements / width / 4).max(32)), ("256", 256), ("8", 8)]);
    let elem = choices.pick("subscripts", &["i64", "i32", "u32", "u8"][..if rows <= 256 { 4 } else { 3 }]);
    let rows = if elem == "u8" { rows } else { choices.size("R", rows) };
    let sizes = vec![
        ("N", choices.size("N", (elements / width).next_multiple_of(16))),
        ("R", rows),
        ("D", choices.size("D", width)),
    ];
    (sizes, Input { bound: Some("R"), ..input("t", elem, "N") })
}

pub fn gather(choices: &mut Choices) -> Kernel {
    let (elem, (sizes, places)) = (Elem::pick(choices, Elem::ALL), subscripts(choices));
    let (then, is_summed) =
        (elem.epilogue(choices), choices.labelled("result", &[("rows", false), ("their sum", true)]));
    let (table, at) =
        choices.labelled("table", &[("by rows", ("R, D", "@, d")), ("by columns", ("D, R", "d, @"))]);
    let (wide, shape) = if is_summed { (elem.wide(), "D") } else { (elem, "N, D") };
    let [plain, natural, optional] =
        [("x[[", "t[[n]] as i64", "]]"), ("x[[", "t[n]", "]]"), ("x.get([", "t[n]", "]).unwrap_or(#)")].map(
            |(open, place, close)| {
                format!("{open}{}{}", at.replace('@', place), close.replace('#', &elem.number(0)))
            },
        );
    let each = |element: &str| match elem.cast(&then.of(element), wide) {
        value if is_summed => format!("tensor([D], |d| sum([N], |n| {value}))"),
        value => format!("tensor([N, D], |n, d| {value})"),
    };
    let rows = elem.cast(&then.of(&format!("tensor([N, D], |n, d| {natural})")), wide);
    let arrays = if is_summed { format!("{rows}.sum_axis(0)") } else { rows };
    Kernel {
        sizes,
        inputs: vec![input("x", elem.0, table), places],
        result: (wide.0, shape.into()),
        terms: "N, D".into(),
        spellings: vec![("indices", each(&plain)), ("`get`", each(&optional)), ("arrays", arrays)],
    }
}

pub fn scatter(choices: &mut Choices) -> Kernel {
    let (elem, (sizes, places)) =
        (Elem::pick(choices, &["f32", "f32", "f64", "i32", "i64"]), subscripts(choices));
    let one = elem.number(1) + elem.0;
    let term = choices
        .labelled("terms", &[("values", "x[[n, d]]"), ("squares", "x[[n, d]] * x[[n, d]]"), ("ones", &*one)]);
    let mut spellings = vec![
        ("indices", format!("scatter_add([R, D], [N, D], |n, d| ([t[[n]] as i64, d], {term}))")),
        ("columns first", format!("scatter_add([R, D], [D, N], |d, n| ([t[n], d], {term}))")),
        (
            "one axis",
            format!("scatter_add([R * D], [N, D], |n, d| ([t[n] as i64 * D + d], {term})).reshape([R, D])"),
        ),
    ];
    let masked = format!(
        "tensor([R, D], |r, d| sum([N], |n| if t[n] as i64 == r {{ {term} }} else {{ {} }}))",
        elem.number(0)
    );
    spellings.extend((sizes[1].1 <= 8).then_some(("masks", masked)));
    Kernel {
        sizes,
        // The last only brings the size `R`.
        inputs: vec![input("x", elem.0, "N, D"), places, input("_bins", "u8", "R")],
        result: (elem.0, "R, D".into()),
        terms: "N, D".into(),
        spellings,
    }
}
