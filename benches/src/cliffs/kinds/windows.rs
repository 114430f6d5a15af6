//! Stencils, changes of resolution, and convolutions.

use super::Elem;
use crate::cliffs::choices::Choices;
use crate::cliffs::kernel::{Kernel, input};

/// A picture of about this many elements. With channels, they are its last axis.
struct Picture {
    sizes: Vec<(&'static str, u64)>,
    /// What follows the other axes in a shape, and in a list of indices.
    shape: String,
    index: &'static str,
}

impl Picture {
    fn new(choices: &mut Choices, elements: u64) -> Self {
        let (channels, side) = (choices.pick("channels", &[1, 1, 3, 4]), 1 << (elements.ilog2() / 2));
        let sizes =
            vec![("H", choices.size("rows", side / channels.min(2))), ("W", choices.size("columns", side))];
        let (shape, index) =
            if channels == 1 { (String::new(), "") } else { (format!(", {channels}"), ", c") };
        Self { sizes, shape, index }
    }
}

pub fn stencil(choices: &mut Choices) -> Kernel {
    let (elem, elements) = (Elem::pick(choices, Elem::ALL), choices.elements().min(1 << 20));
    let Picture { sizes, shape: channels, index: c } = Picture::new(choices, elements);
    let [down, across] = choices.labelled(
        "taps",
        &[
            ("3×3", [3, 3]),
            ("5×5", [5, 5]),
            ("1×7", [1, 7]),
            ("7×1", [7, 1]),
            ("1×31", [1, 31]),
            ("9×9", [9, 9]),
        ],
    );
    let (reducer, is_weighted) = choices.labelled(
        "taps are",
        &[("weighted", ("sum", true)), ("added", ("sum", false)), ("compared", ("max", false))],
    );
    let (wide, zero, [up, left]) =
        (if reducer == "sum" { elem.wide() } else { elem }, elem.number(0), [down / 2, across / 2]);
    let term = |tap: &str| elem.cast(tap, wide) + if is_weighted { " * w[[p, q]]" } else { "" };
    let window = |tap: &str| format!("{reducer}([{down}, {across}], |p, q| {})", term(tap));
    let (row, column) = (format!("i + p - {up}"), format!("j + q - {left}"));
    let edges = choices.pick("edges", &["left out", "zero", "clamped", "wrapped"]);
    let (height, width) = match edges {
        "left out" => (format!("H - {}", down - 1), format!("W - {}", across - 1)),
        _ => ("H".into(), "W".into()),
    };
    let shape = format!("{height}, {width}{channels}");
    let each = |tap: &str| format!("tensor([{shape}], |i, j{c}| {})", window(tap));
    // Every edge can be had from a larger copy, as can the taps from views of that.
    let (inner, larger) =
        (format!("y[[i + p, j + q{c}]]"), format!("[H + {}, W + {}{channels}]", down - 1, across - 1));
    let copied =
        |tap: &str| format!("tensor({larger}, |i, j{c}| {})", tap.replace(" + p", "").replace(" + q", ""));
    let (taps, copy) = match edges {
        "left out" => (vec![("indices", format!("x[[i + p, j + q{c}]]"))], "x".into()),
        "zero" => {
            let inside = format!("{row} >= 0 && {row} < H && {column} >= 0 && {column} < W");
            let taps = vec![
                ("indices", format!("x.get([{row}, {column}{c}]).unwrap_or({zero})")),
                ("`if`", format!("(if {inside} {{ x[[{row}, {column}{c}]] }} else {{ {zero} }})")),
            ];
            (
                taps,
                format!(
                    "x.pad([({up}, {up}), ({left}, {left}){}], {zero})",
                    if c.is_empty() { "" } else { ", (0, 0)" }
                ),
            )
        }
        "clamped" => {
            let tap = format!("x[[({row}).clamp(0, H - 1), ({column}).clamp(0, W - 1){c}]]");
            let other = format!("x[[({row}).max(0).min(H - 1), ({column}).max(0).min(W - 1){c}]]");
            (vec![("indices", tap.clone()), ("`min` and `max`", other)], copied(&tap) + ".contiguous()")
        }
        _ => {
            let tap = format!("x[[({row} + H) % H, ({column} + W) % W{c}]]");
            let other = format!("x[[({row}).rem_euclid(H), ({column}).rem_euclid(W){c}]]");
            (vec![("indices", tap.clone()), ("`rem_euclid`", other)], copied(&tap) + ".contiguous()")
        }
    };
    let mut spellings: Vec<_> = taps.iter().map(|(label, tap)| (*label, each(tap))).collect();
    spellings.extend((copy != "x").then(|| ("a larger copy", format!("let y = {copy};\n{}", each(&inner)))));
    let view = term(&format!("y.narrow(0, p, {height}).narrow(1, q, {width})"));
    let step = if reducer == "sum" { format!("s + {view}") } else { format!("s.max({view})") };
    spellings.push((
        "views",
        format!("let y = {copy};\nlet mut s = {};\nfor p in 0..{down} {{ for q in 0..{across} {{ s = {step}; }} }}\ns", wide.number(0)),
    ));
    Kernel {
        sizes,
        inputs: vec![
            input("x", elem.0, &format!("H, W{channels}")),
            input("w", wide.0, &format!("{down}, {across}")),
        ],
        result: (wide.0, shape),
        terms: format!("H, W{channels}, {}", down * across),
        spellings,
    }
}

pub fn resampling(choices: &mut Choices) -> Kernel {
    let (elem, elements) = (Elem::pick(choices, Elem::ALL), choices.elements().min(1 << 20));
    let (Picture { sizes, shape: channels, index: c }, by) =
        (Picture::new(choices, elements), choices.pick("by", &[2, 2, 3, 4]));
    let (reducer, small) =
        (choices.pick("way", &["max", "sum", "skip", "repeat"]), format!("H / {by}, W / {by}{channels}"));
    let (wide, whole) = (
        if reducer == "sum" { elem.wide() } else { elem },
        format!("x.narrow(0, 0, H / {by} * {by}).narrow(1, 0, W / {by} * {by})"),
    );
    let shape = if reducer == "repeat" { format!("{by} * H, {by} * W{channels}") } else { small };
    let (element, arrays) = match reducer {
        "repeat" => (
            format!("x[[i / {by}, j / {by}{c}]]"),
            format!("x.unsqueeze(1).unsqueeze(3).broadcast([H, {by}, W, {by}{channels}]).reshape([{shape}])"),
        ),
        "skip" => {
            (format!("x[[{by} * i, {by} * j{c}]]"), format!("{whole}.step_by(0, {by}).step_by(1, {by})"))
        }
        _ => (
            format!(
                "{reducer}([{by}, {by}], |p, q| {})",
                elem.cast(&format!("x[[{by} * i + p, {by} * j + q{c}]]"), wide)
            ),
            format!(
                "{}.reshape([H / {by}, {by}, W / {by}, {by}{channels}]).{reducer}_axis(3).{reducer}_axis(1)",
                elem.cast(&whole, wide)
            ),
        ),
    };
    Kernel {
        sizes,
        inputs: vec![input("x", elem.0, &format!("H, W{channels}"))],
        spellings: vec![
            ("indices", format!("tensor([{shape}], |i, j{c}| {element})")),
            ("split axes", arrays),
        ],
        result: (wide.0, shape),
        terms: format!("H, W{channels}"),
    }
}

pub fn convolution(choices: &mut Choices) -> Kernel {
    let elem = Elem::pick(choices, Elem::FLOATS);
    let (then, taps, step) =
        (elem.epilogue(choices), choices.pick("taps", &[3, 3, 1, 5]), choices.pick("step", &[1, 1, 2]));
    let layers = [
        ("middle", [2, 32, 28, 32]),
        ("first", [2, 3, 96, 16]),
        ("deep", [2, 96, 8, 96]),
        ("depthwise", [4, 48, 56, 0]),
    ];
    let ([batch, channels, side, filters], is_last) = (
        choices.labelled("layer", &layers),
        choices.labelled("channels", &[("first", false), ("last", true)]),
    );
    let order = |[b, c, i, j]: [&str; 4]| if is_last { [b, i, j, c] } else { [b, c, i, j] }.join(", ");
    let mut sizes = vec![
        ("B", batch),
        ("C", choices.size("C", channels)),
        ("H", choices.size("H", side)),
        ("W", choices.size("W", side)),
    ];
    sizes.extend((filters > 0).then(|| ("O", choices.size("O", filters))));
    let (out, channel, extent, index) =
        if filters > 0 { ("O", "c", "C, ", "c, ") } else { ("C", "o", "", "") };
    let (weights, weight) = match is_last {
        true => (format!("{taps}, {taps}, {extent}{out}"), format!("w[[p, q, {index}o]]")),
        false => (format!("{out}, {extent}{taps}, {taps}"), format!("w[[o, {index}p, q]]")),
    };
    let (half, [height, width]) =
        (taps / 2, ["H", "W"].map(|size| if step == 1 { size.into() } else { format!("{size} / {step}") }));
    let (shape, [row, column]) = (
        order(["B", out, &height, &width]),
        ["i + p", "j + q"].map(|at| if step == 1 { at.into() } else { format!("{step} * {at}") }),
    );
    let each = |term: String| {
        let sum = format!("sum([{extent}{taps}, {taps}], |{index}p, q| {term})");
        format!("tensor([{shape}], |{}| {})", order(["b", "o", "i", "j"]), then.of(&sum))
    };
    let (at, padding) = (
        order(["b", channel, &format!("{row} - {half}"), &format!("{column} - {half}")]),
        format!("({half}, {half})"),
    );
    let inside =
        format!("{row} >= {half} && {row} < H + {half} && {column} >= {half} && {column} < W + {half}");
    let padded = each(format!("y[[{}]] * {weight}", order(["b", channel, &row, &column])));
    Kernel {
        sizes,
        inputs: vec![input("x", elem.0, &order(["B", "C", "H", "W"])), input("w", elem.0, &weights)],
        spellings: vec![
            ("indices", each(format!("x.get([{at}]).unwrap_or(0.0) * {weight}"))),
            ("`if`", each(format!("if {inside} {{ x[[{at}]] * {weight} }} else {{ 0.0 }}"))),
            (
                "`pad`",
                format!(
                    "let y = x.pad([{}], 0.0);\n{padded}",
                    order(["(0, 0)", "(0, 0)", &padding, &padding])
                ),
            ),
        ],
        result: (elem.0, shape),
        terms: format!("B, H, W, {extent}{out}, {}", taps * taps / (step * step) + u32::from(taps < step)),
    }
}
