//! One computation, with each way to spell it.

use morok::trial::{Call, Result, Values};
use morok_core::graph::Function;

/// A parameter. Each axis of a shape is a size, a number or a formula, with commas between them.
#[derive(Clone)]
pub struct Input {
    pub name: &'static str,
    pub elem: &'static str,
    pub shape: String,
    /// The size that its elements are below, if they are subscripts.
    pub bound: Option<&'static str>,
}

pub fn input(name: &'static str, elem: &'static str, shape: &str) -> Input {
    Input { name, elem, shape: shape.into(), bound: None }
}

#[derive(Clone)]
pub struct Kernel {
    pub sizes: Vec<(&'static str, u64)>,
    pub inputs: Vec<Input>,
    /// The type and the shape of its result.
    pub result: (&'static str, String),
    /// The sizes and numbers whose product counts its terms.
    pub terms: String,
    /// Each body, with its label. The first is in the index notation that [plain loops](super::plain) are made from.
    pub spellings: Vec<(&'static str, String)>,
}

pub fn axes(shape: &str) -> impl Iterator<Item = &str> {
    shape.split(',').map(str::trim).filter(|axis| !axis.is_empty())
}

fn tensor_type(elem: &str, shape: &str) -> String {
    let braced = |axis: &str| if axis.contains(' ') { format!("{{ {axis} }}") } else { axis.into() };
    format!(
        "Tensor<{}>",
        [elem.into()].into_iter().chain(axes(shape).map(braced)).collect::<Vec<_>>().join(", ")
    )
}

/// One function for a kernel.
pub struct Spelling {
    pub label: String,
    pub sizes: Vec<(&'static str, u64)>,
    /// The text after its generics.
    rest: String,
}

impl Kernel {
    pub fn size(&self, name: &str) -> Option<u64> {
        self.sizes.iter().find(|size| size.0 == name).map(|size| size.1)
    }

    pub fn terms(&self) -> f64 {
        axes(&self.terms)
            .map(|factor| self.size(factor).or(factor.parse().ok()).expect("it is a size or a number") as f64)
            .product()
    }

    /// Its spellings, and if two of its sizes are equal, each of those with one name for both.
    pub fn functions(&self) -> Vec<Spelling> {
        let parameter =
            |Input { name, elem, shape, .. }: &Input| format!("{name}: &{}", tensor_type(elem, shape));
        let parameters = self.inputs.iter().map(parameter).collect::<Vec<_>>().join(", ");
        let function = |(label, body): &(&str, String)| Spelling {
            label: label.to_string(),
            sizes: self.sizes.clone(),
            rest: format!(
                "({parameters}) -> {} {{\n    {}\n}}",
                tensor_type(self.result.0, &self.result.1),
                body.replace('\n', "\n    ")
            ),
        };
        let mut all: Vec<Spelling> = self.spellings.iter().map(function).collect();
        let mut pairs =
            (0..self.sizes.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        if let Some((first, second)) =
            pairs.find(|&(first, second)| self.sizes[first].1 == self.sizes[second].1)
        {
            // Sizes are the only single capitals in a function.
            let rename = |word: &str| match word.trim_end_matches(|last: char| !last.is_alphanumeric()) {
                name if name == self.sizes[second].0 => word.replacen(name, self.sizes[first].0, 1),
                _ => word.into(),
            };
            let merged = |spelling: &Spelling| Spelling {
                label: format!("{}, with one size name", spelling.label),
                sizes: [&self.sizes[..second], &self.sizes[second + 1..]].concat(),
                rest: spelling
                    .rest
                    .split_inclusive(|letter: char| !letter.is_alphanumeric())
                    .map(rename)
                    .collect(),
            };
            all.extend(all.iter().map(merged).collect::<Vec<_>>());
        }
        all
    }

    /// The call of one of its functions.
    pub fn call(&self, function: &Function) -> Result<Call> {
        let vars = function
            .vars
            .iter()
            .map(|var| self.size(&var.name).expect("its variables are its sizes"))
            .collect();
        let range = |input: &Input| Some(0.0..self.size(input.bound?)? as f64);
        Call::new(function, Values { vars, ranges: self.inputs.iter().map(range).collect() })
    }
}

impl Spelling {
    /// Its text, with sizes that are known at run time or else at build time.
    pub fn text(&self, is_static: bool) -> String {
        if is_static {
            let constants =
                self.sizes.iter().map(|(name, value)| format!("const {name}: usize = {value};\n"));
            return format!("{}fn f{}", String::from_iter(constants), self.rest);
        }
        format!("fn f<{}>{}", self.sizes.iter().map(|size| size.0).collect::<Vec<_>>().join(", "), self.rest)
    }

    pub fn function(&self, is_static: bool) -> Result<Function> {
        let text = self.text(is_static);
        Ok(morok_core::syntax::check_source(&text).map_err(|errors| format!("{errors}\n{text}"))?.remove(0))
    }
}
