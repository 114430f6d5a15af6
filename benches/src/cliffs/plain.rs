//! A kernel as plain loops in Rust, which share nothing with the compiler.
//!
//! They are its first spelling, with a macro for each form of the index notation. So that spelling gives every extent,
//! subscripts with double brackets, has each `let` on a line of its own, and uses only methods that `std` has.

use std::fmt::Write;

use super::kernel::{Kernel, axes};

const FORMS: [&str; 8] = ["tensor", "sum", "mean", "max", "min", "argmax", "scan", "scatter_add"];

/// The type in memory. In expressions, a half float is an `f32`.
fn stored(elem: &str) -> &str {
    match elem {
        "bf16" => "Bf16",
        "f16" => "F16",
        other => other,
    }
}

/// Rust that exports the loops as `run`.
pub fn source(kernel: &Kernel) -> String {
    let mut text = include_str!("plain.rs.in").to_owned();
    text += "#[unsafe(no_mangle)]\npub unsafe extern \"C\" fn run(buffers: *const *mut u8, sizes: *const i64) {\n";
    for (at, (name, _)) in kernel.sizes.iter().enumerate() {
        let _ = writeln!(text, "let {name} = *sizes.add({at});");
    }
    let inputs = kernel.inputs.iter().map(|input| (input.name, input.elem, &input.shape));
    for (at, (name, elem, shape)) in inputs.chain([("result", kernel.result.0, &kernel.result.1)]).enumerate()
    {
        let (elem, rank) = (stored(elem), axes(shape).count());
        let _ = writeln!(text, "let {name} = Tensor::<{elem}, {rank}>::lent(*buffers.add({at}), [{shape}]);");
    }
    let body = kernel.spellings[0].1.replace("[[", ".at([").replace("]]", "])");
    let body =
        FORMS.iter().fold(body, |body, form| body.replace(&format!("{form}(["), &format!("{form}!([")));
    let (lets, last) = body.rsplit_once('\n').unwrap_or(("", &body));
    let _ = match last.split_once("!(") {
        _ if kernel.result.1.is_empty() => writeln!(text, "{lets}\nresult.set([], {last});\n}}"),
        Some((form, rest)) => writeln!(text, "{lets}\n{form}!(in result, {rest};\n}}"),
        None => unreachable!("a tensor comes from a form"),
    };
    text
}
