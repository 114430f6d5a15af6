//! Sums of products and their kin, alone and in chains.

use super::{Elem, Template};
use crate::cliffs::choices::Choices;
use crate::cliffs::kernel::{Kernel, input};

fn sizes<const N: usize>(
    choices: &mut Choices,
    names: [&'static str; N],
    shapes: &[(&str, [u64; N])],
) -> Vec<(&'static str, u64)> {
    let shape = choices.labelled("shape", shapes);
    names.into_iter().zip(shape).map(|(name, about)| (name, choices.size(name, about))).collect()
}

/// An operand that is stored one way round or the other: its shape, its element, its letters, and itself the right way.
fn operand(
    choices: &mut Choices,
    layout: &'static str,
    name: &str,
    [rows, columns]: [(&str, &str); 2],
) -> [String; 4] {
    let is_transposed = choices.labelled(layout, &[("as it is", false), ("transposed", true)]);
    let (first, second) = if is_transposed { (columns, rows) } else { (rows, columns) };
    [
        format!("B, {}, {}", first.0, second.0),
        format!("{name}[[h, {}, {}]]", first.1, second.1),
        format!("h{}{}", first.1, second.1),
        format!("{name}{}", if is_transposed { ".t()" } else { "" }),
    ]
}

pub fn product(choices: &mut Choices) -> Kernel {
    let elem = Elem::pick(choices, &["f32", "f32", "f32", "f64", "bf16", "f16", "i8", "i32"]);
    let wide = if elem.is_float() { elem } else { elem.wide() };
    let shapes = [
        ("square", [1, 256, 256, 256]),
        ("small", [1, 48, 48, 48]),
        ("one row", [1, 1, 1024, 1024]),
        ("one column", [1, 1024, 1024, 1]),
        ("few rows", [1, 6, 768, 768]),
        ("few columns", [1, 4096, 256, 10]),
        ("shallow", [1, 1024, 3, 1024]),
        ("deep", [1, 16, 16384, 16]),
        ("batch", [32, 64, 64, 64]),
        ("batch of tiny", [8192, 4, 4, 4]),
    ];
    let (sizes, then) = (sizes(choices, ["B", "M", "K", "N"], &shapes), wide.epilogue(choices));
    let [a_shape, a_element, a_letters, a] = operand(choices, "left", "a", [("M", "i"), ("K", "k")]);
    let [b_shape, b_element, b_letters, b] = operand(choices, "right", "b", [("K", "k"), ("N", "j")]);
    let [a_element, b_element, a, b, x, y] =
        [&*a_element, &b_element, &a, &b, "a", "b"].map(|text| elem.cast(text, wide));
    let sum = format!("sum([K], |k| {a_element} * {b_element})");
    Kernel {
        sizes,
        inputs: vec![input("a", elem.0, &a_shape), input("b", elem.0, &b_shape)],
        result: (wide.0, "B, M, N".into()),
        terms: "B, M, K, N".into(),
        spellings: vec![
            ("indices", format!("tensor([B, M, N], |h, i, j| {})", then.of(&sum))),
            ("`matmul`", then.of(&format!("{a}.matmul({b})"))),
            ("einsum", then.of(&format!("einsum(\"{a_letters},{b_letters}->hij\", {x}, {y})"))),
            ("broadcasting", then.of(&format!("({a}.unsqueeze(3) * {b}.unsqueeze(1)).sum_axis(2)"))),
            ("transposed", then.of(&format!("{b}.t().matmul({a}.t()).t()"))),
        ],
    }
}

pub fn distances(choices: &mut Choices) -> Kernel {
    let elem = Elem::pick(choices, &["f32", "f32", "f64"]);
    let shapes = [
        ("middle", [512, 256, 32]),
        ("in space", [1024, 1024, 3]),
        ("few centres", [16384, 8, 16]),
        ("long", [128, 128, 512]),
    ];
    let sizes = sizes(choices, ["M", "N", "D"], &shapes);
    let term = Template(
        choices.labelled("metric", &[("squares", "($ - #).powi(2)"), ("magnitudes", "($ - #).abs()")]),
    );
    let (reducer, weight) = choices.labelled(
        "then",
        &[("", ("", "$")), ("nearest", ("min", "$")), ("density", ("sum", "($ * -0.01).exp()"))],
    );
    let (weight, pairs) = (Template(weight), term.of_pair("a.unsqueeze(1)", "b.unsqueeze(0)"));
    let element = weight.of(&format!("sum([D], |d| {})", term.of_pair("a[[i, d]]", "b[[j, d]]")));
    let (table, arrays) =
        (format!("tensor([M, N], |i, j| {element})"), weight.of(&format!("{pairs}.sum_axis(2)")));
    let spellings = match reducer {
        "" => vec![("indices", table), ("arrays", arrays)],
        _ => vec![
            ("indices", format!("tensor([M], |i| {reducer}([N], |j| {element}))")),
            ("arrays", format!("{arrays}.{reducer}_axis(1)")),
            ("a table", format!("{table}.{reducer}_axis(1)")),
            ("a stored table", format!("{table}.contiguous().{reducer}_axis(1)")),
        ],
    };
    let (inputs, shape) = (
        vec![input("a", elem.0, "M, D"), input("b", elem.0, "N, D")],
        if reducer.is_empty() { "M, N" } else { "M" },
    );
    Kernel { sizes, inputs, result: (elem.0, shape.into()), terms: "M, N, D".into(), spellings }
}

pub fn chain(choices: &mut Choices) -> Kernel {
    let elem = Elem::pick(choices, &["f32", "f32", "f64", "bf16"]);
    let shapes = [
        ("square", [192, 192, 192]),
        ("narrow", [512, 32, 512]),
        ("tall", [4096, 32, 64]),
        ("few rows", [4, 512, 1024]),
    ];
    let sizes = sizes(choices, ["M", "K", "N"], &shapes);
    let [u, v] = ["u", "v"].map(|name| format!("sum([K], |k| x[[i, k]] * {name}[[j, k]])"));
    let (first, second) = ("x.matmul(u.t())", "x.matmul(v.t())");
    let applied =
        |weights: String| format!("{weights}\ntensor([M, K], |i, k| sum([N], |j| s[[i, j]] * v[[j, k]]))");
    let (shape, indices, arrays) = match choices.pick(
        "form",
        &["two layers", "attention", "two products", "gate", "triangle", "lower half", "symmetric"],
    ) {
        "two layers" => (
            "M, K",
            applied(format!("let s = tensor([M, N], |i, j| ({u} * 0.01).tanh());")),
            format!("({first}@ * 0.01).tanh()@.matmul(v)"),
        ),
        "attention" => (
            "M, K",
            applied(format!(
                "let t = tensor([M, N], |i, j| {u} * 0.1);\nlet m = tensor([M], |i| max([N], |j| t[[i, j]]));\n\
                 let e = tensor([M, N], |i, j| (t[[i, j]] - m[[i]]).exp());\nlet z = tensor([M], |i| sum([N], |j| e[[i, j]]));\n\
                 let s = tensor([M, N], |i, j| e[[i, j]] / z[[i]]);"
            )),
            format!("({first}@ * 0.1).softmax(1)@.matmul(v)"),
        ),
        "two products" => {
            ("M, N", format!("tensor([M, N], |i, j| {u} + {v})"), format!("{first}@ + {second}"))
        }
        "gate" => (
            "M, N",
            format!("tensor([M, N], |i, j| ({u} * 0.01).tanh() * {v})"),
            format!("({first}@ * 0.01).tanh() * {second}"),
        ),
        "lower half" => (
            "M, N",
            format!("tensor([M, N], |i, j| if j <= i {{ {u} }} else {{ 0.0 }})"),
            format!("select(tensor([M, N], |i, j| j <= i), {first}@, 0.0)"),
        ),
        "symmetric" => (
            "N, N",
            "tensor([N, N], |i, j| sum([K], |k| u[[i, k]] * u[[j, k]]))".into(),
            "u.matmul(u.t()@)".into(),
        ),
        _ => (
            "M, N",
            "tensor([M, N], |i, j| sum([K], |k| if k <= i { x[[i, k]] * u[[j, k]] } else { 0.0 }))".into(),
            "select(tensor([M, K], |i, k| k <= i), x, 0.0)@.matmul(u.t())".into(),
        ),
    };
    let mut spellings = vec![("indices", indices), ("arrays", arrays.replace('@', ""))];
    // Storing a half float would round it.
    spellings.extend((elem.0 != "bf16").then(|| ("stored steps", arrays.replace('@', ".contiguous()"))));
    let inputs = vec![input("x", elem.0, "M, K"), input("u", elem.0, "N, K"), input("v", elem.0, "N, K")];
    Kernel { sizes, inputs, result: (elem.0, shape.into()), terms: "M, K, N, 2".into(), spellings }
}
