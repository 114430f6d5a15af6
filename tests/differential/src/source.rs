//! The text of a program.

use morok_core::graph::Options;

use crate::program::{MARKS, Param, Passing, Program};
use crate::value::{Dim, Value, list, tuple};

/// How a signature gives the sizes that are not literals. All but the first fix them at those of one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// As declared names and `usize` parameters.
    Declared,
    ConstGenerics(usize),
    /// As constants from outside the block.
    Constants(usize),
    /// The same, with plain arrays for tensors.
    Arrays(usize),
}

impl Spelling {
    pub fn run(self) -> Option<usize> {
        match self {
            Self::Declared => None,
            Self::ConstGenerics(run) | Self::Constants(run) | Self::Arrays(run) => Some(run),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Declared => "declared or literal sizes",
            Self::ConstGenerics(_) => "const generics or literal sizes",
            Self::Constants(_) => "outside constants or literal sizes",
            Self::Arrays(_) => "plain arrays",
        }
    }
}

/// The line that asks for these options, if any are set.
pub fn attribute(options: &Options) -> String {
    let schedule = format!("schedule = \"{}\"", options.tuning);
    let all = [
        (options.aot, "aot"),
        (options.single_thread, "threads = 1"),
        (options.fast_math, "fast_math"),
        (options.tf32, "tf32"),
        (options.tuning.settings().next().is_some(), &schedule),
    ];
    let set = list(all.iter().filter(|option| option.0).map(|option| option.1));
    if set.is_empty() { set } else { format!("#[morok({set})]\n") }
}

impl Program {
    pub(crate) fn name(&self) -> String {
        format!("seed_{}", self.seed)
    }

    /// The contents of a `kernel!` block, with only the options that the program itself needs.
    pub fn text(&self) -> String {
        self.source(&Options::default(), Spelling::Declared)
    }

    pub(crate) fn source(&self, options: &Options, spelling: Spelling) -> String {
        self.source_with(&attribute(&Options { fast_math: self.fast_math, ..options.clone() }), spelling)
    }

    pub(crate) fn source_with(&self, attribute: &str, spelling: Spelling) -> String {
        let passed: Vec<&Dim> = self.passed_sizes().filter(|_| spelling == Spelling::Declared).collect();
        let generics = list(self.sizes.iter().filter_map(|size| match spelling {
            Spelling::Declared if !passed.contains(&size) => Some(size.to_string()),
            Spelling::ConstGenerics(_) => Some(format!("const {size}: usize")),
            _ => None,
        }));
        let generics = if generics.is_empty() { generics } else { format!("<{generics}>") };
        let type_of = |value: &Value| match spelling {
            Spelling::Arrays(_) => value
                .shape
                .iter()
                .rev()
                .fold(value.elem.to_string(), |inner, dim| format!("[{inner}; {}]", dim.formula())),
            _ => value.type_name(),
        };
        let params = self.params.iter().map(|Param { value, written, passing, .. }| {
            let borrow = if written.is_some() { "&mut " } else { "&" };
            match passing {
                Passing::Scalar => format!("{value}: {}", value.elem),
                Passing::Tensor if value.shape.is_empty() => {
                    format!("{value}: {borrow}Tensor<{}>", value.elem)
                }
                Passing::Tensor => format!("{value}: {borrow}{}", type_of(value)),
            }
        });
        let params = list(params.chain(passed.iter().map(|size| format!("{size}: usize"))));

        let mut text: String = self.statements.iter().map(|statement| &statement.items[..]).collect();
        text += &format!("{attribute}pub fn {}{generics}({params})", self.name());
        if !self.outputs.is_empty() {
            text += &format!(" -> {}", tuple(self.outputs.iter().map(type_of)));
        }
        text += " {\n";
        self.statements.iter().for_each(|statement| text += &format!("    {}\n", statement.text));
        if !self.outputs.is_empty() {
            text += &format!("    {}\n", tuple(&self.outputs));
        }
        // No other word holds the capital that names a size.
        passed
            .iter()
            .fold(unmarked(&text) + "}\n", |text, size| text.replace(&size.text, &size.text.to_lowercase()))
    }

    /// The items that must stand beside the block.
    pub(crate) fn outside_constants(&self, spelling: Spelling) -> String {
        let (Spelling::Constants(run) | Spelling::Arrays(run)) = spelling else { return String::new() };
        self.sizes.iter().map(|size| format!("pub const {size}: usize = {};\n", size.values[run])).collect()
    }
}

fn unmarked(text: &str) -> String {
    let mut pieces = text.split(MARKS[0]);
    let start = pieces.next().into_iter();
    let rest = pieces.map(|piece| piece.split_once(' ').expect("a mark starts with its number").1);
    start.chain(rest).collect::<String>().replace(MARKS[1], "")
}
