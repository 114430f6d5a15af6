//! The kinds of everyday kernel. Each makes one from some choices, with all its spellings.

mod lookups;
mod products;
mod rows;
mod windows;

use super::choices::Choices;
use super::kernel::Kernel;

pub type Make = fn(&mut Choices) -> Kernel;

pub const ALL: [(&str, Make); 12] = [
    ("map", rows::map),
    ("reduction", rows::reduction),
    ("normalisation", rows::normalisation),
    ("scan", rows::scan),
    ("stencil", windows::stencil),
    ("resampling", windows::resampling),
    ("convolution", windows::convolution),
    ("product", products::product),
    ("distances", products::distances),
    ("chain", products::chain),
    ("gather", lookups::gather),
    ("scatter", lookups::scatter),
];

/// An element type.
#[derive(Clone, Copy)]
struct Elem(&'static str);

impl Elem {
    const FLOATS: &[&str] = &["f32", "f32", "f32", "f64", "bf16", "f16"];
    const ALL: &[&str] = &["f32", "f32", "f32", "f32", "f64", "bf16", "f16", "u8", "u8", "i16", "i32", "i64"];

    fn pick(choices: &mut Choices, among: &[&'static str]) -> Self {
        Self(choices.pick("type", among))
    }

    fn is_float(self) -> bool {
        self.0.contains('f')
    }

    /// The type that a long sum of them is kept in.
    fn wide(self) -> Self {
        match self.0 {
            "bf16" | "f16" => Self("f32"),
            "u8" | "i8" | "i16" => Self("i32"),
            _ => self,
        }
    }

    fn number(self, value: u32) -> String {
        format!("{value}{}", if self.is_float() { ".0" } else { "" })
    }

    /// An expression of this type, as another.
    fn cast(self, text: &str, to: Self) -> String {
        if self.0 == to.0 { text.into() } else { format!("({text} as {})", to.0) }
    }

    /// Something that is often done to each value last, in which `$` stands for the value.
    fn epilogue(self, choices: &mut Choices) -> Template {
        Template(match self.is_float() {
            true => choices.labelled(
                "then",
                &[("", "$"), ("", "$"), ("clip", "($ - 0.5).max(0.0)"), ("tanh", "($ * 0.01).tanh()")],
            ),
            false => choices
                .labelled("then", &[("", "$"), ("", "$"), ("shift", "($ >> 2)"), ("clip", "$.min(100)")]),
        })
    }
}

/// An expression of `$`, and maybe of `#`, that serves for scalars and for tensors.
#[derive(Clone, Copy)]
struct Template(&'static str);

impl Template {
    /// The operand must bind as tightly as a name.
    fn of(self, operand: &str) -> String {
        self.0.replace('$', operand)
    }

    fn of_pair(self, first: &str, second: &str) -> String {
        self.of(first).replace('#', second)
    }
}
