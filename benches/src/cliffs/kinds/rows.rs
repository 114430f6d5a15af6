//! Maps, reductions and scans of a matrix.

use super::{Elem, Template};
use crate::cliffs::choices::Choices;
use crate::cliffs::kernel::{Kernel, input};

fn matrix(choices: &mut Choices) -> Vec<(&'static str, u64)> {
    let elements = choices.elements();
    ["M", "N"].into_iter().zip(choices.matrix(elements)).collect()
}

pub fn map(choices: &mut Choices) -> Kernel {
    let elem = Elem::pick(choices, Elem::ALL);
    let floats = [
        ("add", "$ + #"),
        ("blend", "$ * 0.25 + # * 0.75"),
        ("gate", "$ / (1.0 + (-#).exp())"),
        ("length", "($ * $ + # * #).sqrt()"),
        ("wave", "$.sin() * #.ln()"),
    ];
    let integers = [
        ("add", "$.wrapping_add(#)"),
        ("saturate", "$.saturating_add(#)"),
        ("divide", "$ / 3 + # / 5"),
        ("difference", "$.max(#) - $.min(#)"),
        ("bits", "($ ^ #) & ($ >> 1)"),
    ];
    let formula = Template(choices.labelled("formula", if elem.is_float() { &floats } else { &integers }));
    let (shape, element, whole) = choices.labelled(
        "second operand",
        &[
            ("alike", ("M, N", "y[[i, j]]", "y")),
            ("a row", ("N", "y[[j]]", "y")),
            ("a column", ("M", "y[[i]]", "y.unsqueeze(1)")),
            ("transposed", ("N, M", "y[[j, i]]", "y.t()")),
            ("mirrored", ("M, N", "y[[i, N - 1 - j]]", "y.flip(1)")),
        ],
    );
    let flat = formula.of_pair("x.reshape([M * N])", &format!("{whole}.broadcast([M, N]).reshape([M * N])"));
    Kernel {
        sizes: matrix(choices),
        inputs: vec![input("x", elem.0, "M, N"), input("y", elem.0, shape)],
        result: (elem.0, "M, N".into()),
        terms: "M, N".into(),
        spellings: vec![
            ("indices", format!("tensor([M, N], |i, j| {})", formula.of_pair("x[[i, j]]", element))),
            ("arrays", formula.of_pair("x", whole)),
            ("one axis", format!("({flat}).reshape([M, N])")),
        ],
    }
}

pub fn reduction(choices: &mut Choices) -> Kernel {
    let (elem, axis) = (Elem::pick(choices, Elem::ALL), choices.pick("over", &["rows", "columns", "all"]));
    let reducer =
        choices.pick("reducer", &["sum", "sum", "max", "min", "argmax"][..if axis == "all" { 4 } else { 5 }]);
    let wide = if reducer == "sum" { elem.wide() } else { elem };
    let terms = [("", "$"), ("squares", "($ * $)"), ("differences", "($.max(#) - $.min(#))")];
    let term = Template(choices.labelled("terms", &terms[..if reducer == "sum" { 3 } else { 1 }]));
    let [element, whole] = [["x[[i, j]]", "y[[j]]"], ["x", "y"]]
        .map(|[x, y]| term.of_pair(&elem.cast(x, wide), &elem.cast(y, wide)));
    let (shape, mut spellings) = match axis {
        "all" => (
            "",
            vec![
                ("indices", format!("{reducer}([M, N], |i, j| {element})")),
                ("arrays", format!("{whole}.{reducer}()")),
                ("rows first", format!("{whole}.{reducer}_axis(1).{reducer}()")),
                ("columns first", format!("{whole}.{reducer}_axis(0).{reducer}()")),
            ],
        ),
        _ => {
            let (kept, index, over, step, number) =
                if axis == "rows" { ("M", "i", "N", "j", 1) } else { ("N", "j", "M", "i", 0) };
            (
                kept,
                vec![
                    (
                        "indices",
                        format!("tensor([{kept}], |{index}| {reducer}([{over}], |{step}| {element}))"),
                    ),
                    ("arrays", format!("{whole}.{reducer}_axis({number})")),
                    ("transposed", format!("{whole}.t().{reducer}_axis({})", 1 - number)),
                ],
            )
        }
    };
    if reducer == "sum" {
        let kept = shape.replace('M', "i").replace('N', "j");
        spellings.push(("einsum", format!("einsum(\"ij->{kept}\", {whole})")));
    }
    Kernel {
        sizes: matrix(choices),
        inputs: vec![input("x", elem.0, "M, N"), input("y", elem.0, "N")],
        result: (if reducer == "argmax" { "i64" } else { wide.0 }, shape.into()),
        terms: "M, N".into(),
        spellings,
    }
}

pub fn normalisation(choices: &mut Choices) -> Kernel {
    let elem = Elem::pick(choices, Elem::FLOATS);
    let (kept, index, over, step, axis) =
        choices.labelled("of", &[("rows", ("M", "i", "N", "j", 1)), ("columns", ("N", "j", "M", "i", 0))]);
    // Two statistics, the second of a function of the first, and then the result.
    let (first, term, second, result) = choices.labelled(
        "formula",
        &[
            ("standard score", ("mean", "($ - #).powi(2)", "mean", "($ - #) / (@ + 0.01).sqrt()")),
            ("softmax", ("max", "($ - #).exp()", "sum", "($ - #).exp() / @")),
            ("range", ("min", "($ - #)", "max", "($ - #) / (@ + 0.01)")),
        ],
    );
    let (term, result) =
        (Template(term), |x: &str, a: &str, b: &str| Template(result).of_pair(x, a).replace('@', b));
    let (a, b) = (format!("a[[{index}]]"), format!("b[[{index}]]"));
    let mut spellings = vec![
        (
            "indices",
            format!(
                "let a = tensor([{kept}], |{index}| {first}([{over}], |{step}| x[[i, j]]));\n\
             let b = tensor([{kept}], |{index}| {second}([{over}], |{step}| {}));\n\
             tensor([M, N], |i, j| {})",
                term.of_pair("x[[i, j]]", &a),
                result("x[[i, j]]", &a, &b)
            ),
        ),
        (
            "arrays",
            format!(
                "let a = x.{first}_keepdim({axis});\nlet b = {}.{second}_keepdim({axis});\n{}",
                term.of_pair("x", "a"),
                result("x", "a", "b")
            ),
        ),
    ];
    spellings.extend((first == "max").then(|| ("a method", format!("x.softmax({axis})"))));
    let (inputs, result) = (vec![input("x", elem.0, "M, N")], (elem.0, "M, N".into()));
    Kernel { sizes: matrix(choices), inputs, result, terms: "M, N, 3".into(), spellings }
}

pub fn scan(choices: &mut Choices) -> Kernel {
    let elem = Elem::pick(choices, &["f32", "f32", "f64", "i32", "i64"]);
    let steps = [("sum", "$ + #"), ("maximum", "$.max(#)"), ("smoothing", "$ * 0.75 + # * 0.25")];
    let step = Template(choices.labelled("step", &steps[..if elem.is_float() { 3 } else { 2 }]));
    let (axis, zero) =
        (choices.labelled("along", &[("rows", 1), ("columns", 0)]), format!("{}{}", elem.number(0), elem.0));
    let indices = match axis {
        1 => format!("scan([M, N], |_| {zero}, |acc, i, j| {})", step.of_pair("acc", "x[[i, j]]")),
        _ => format!(
            "let s = scan([N, M], |_| {zero}, |acc, j, i| {});\ntensor([M, N], |i, j| s[[j, i]])",
            step.of_pair("acc", "x[[i, j]]")
        ),
    };
    let closure = format!("{zero}, |acc, v| {}", step.of_pair("acc", "v"));
    let mut spellings = vec![
        ("indices", indices),
        ("arrays", format!("x.scan_axis({axis}, {closure})")),
        ("transposed", format!("x.t().scan_axis({}, {closure}).t()", 1 - axis)),
    ];
    spellings.extend((step.0 == "$ + #").then(|| ("a method", format!("x.cumsum({axis})"))));
    let (inputs, result) = (vec![input("x", elem.0, "M, N")], (elem.0, "M, N".into()));
    Kernel { sizes: matrix(choices), inputs, result, terms: "M, N".into(), spellings }
}
