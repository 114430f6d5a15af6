//! A generated program, its source text and its arguments.

use std::collections::BTreeSet;

use morok_core::graph::Array;
use morok_core::scalar::{Elem, Scalar};

use crate::random::Random;
use crate::value::{Class, Dim, RUNS, Value, list, tuple};

/// `«7 …»` marks a subexpression that the shrinker may replace. The number indexes `Program::marks`.
pub const MARKS: [char; 2] = ['«', '»'];

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub seed: u64,
    /// The sizes that are known only at the call.
    pub sizes: Vec<Dim>,
    pub params: Vec<Param>,
    pub statements: Vec<Statement>,
    pub outputs: Vec<Value>,
    pub marks: Vec<(Elem, Class)>,
    /// Whether it has faults that nothing guards. The first run's integers then avoid most of them.
    pub risky: bool,
    /// Whether its sizes may cross tiles and tasks, which can take the evaluator seconds in a debug build.
    pub large: bool,
}

#[derive(Clone, Debug)]
pub struct Param {
    /// Its name, type, and class on entry.
    pub value: Value,
    /// Its class after all writes, if it is `&mut`.
    pub written: Option<Class>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub text: String,
    /// A function that it calls, or nothing.
    pub helper: String,
    /// The variables that it defines. A write defines none.
    pub defines: Vec<Value>,
}

/// The names and numbers in some text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_ascii_alphanumeric() && char != '_')
}

impl Program {
    pub fn name(&self) -> String {
        format!("seed_{}", self.seed)
    }

    /// Drops the statements, parameters and sizes that no result or write uses.
    pub fn pruned(mut self) -> Self {
        let mut used = BTreeSet::new();
        let note = |used: &mut BTreeSet<String>, text: &str| used.extend(words(text).map(str::to_owned));
        self.outputs.iter().for_each(|output| note(&mut used, &format!("{output} {}", list(&output.shape))));
        for position in (0..self.statements.len()).rev() {
            let Statement { text, defines, .. } = &self.statements[position];
            if defines.is_empty() || defines.iter().any(|value| used.contains(&value.text)) {
                note(&mut used, text);
            } else {
                self.statements.remove(position);
            }
        }
        self.params.retain(|param| used.contains(&param.value.text));
        self.params.iter().for_each(|param| note(&mut used, &list(&param.value.shape)));
        self.sizes.retain(|size| used.contains(&size.text));
        self
    }

    /// The sizes that stand alone in no parameter's type, and so are `usize` parameters, after the others.
    pub fn passed_sizes(&self) -> impl Iterator<Item = &Dim> {
        self.sizes.iter().filter(|size| !self.params.iter().any(|param| param.value.shape.contains(size)))
    }

    /// The contents of a `kernel!` block.
    pub fn source(&self) -> String {
        let passed: Vec<&Dim> = self.passed_sizes().collect();
        let declared = list(self.sizes.iter().filter(|size| !passed.contains(size)));
        let generics = if declared.is_empty() { declared } else { format!("<{declared}>") };
        let params = self.params.iter().map(|Param { value, written }| {
            let borrow = if written.is_some() { "&mut " } else { "&" };
            format!("{value}: {}{}", if value.shape.is_empty() { "" } else { borrow }, type_of(value))
        });
        let params = list(params.chain(passed.iter().map(|size| format!("{size}: usize"))));

        let mut text: String = self.statements.iter().map(|statement| &statement.helper[..]).collect();
        text += &format!("pub fn {}{generics}({params})", self.name());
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

    /// One argument for each parameter.
    pub fn arguments(&self, run: usize) -> Vec<Array> {
        let data = self.params.iter().map(|Param { value, .. }| {
            let seed = value.text.bytes().fold(self.seed * RUNS as u64 + run as u64, |seed, byte| {
                Random::new(seed ^ u64::from(byte)).bits()
            });
            let random = Random::new(seed);
            let shape: Vec<usize> = value.shape.iter().map(|dim| dim.values[run]).collect();
            let edges = random.pick(&[0, 2, 30, 60]);
            let element = |_| match value.class {
                _ if self.risky && run == 0 && value.elem.is_int() => {
                    Scalar::int(value.elem, random.between(1, 2).into())
                }
                Class::Exact | Class::Product if random.chance(edges) => edge_value(&random, value.elem),
                Class::Exact | Class::Product => plain_value(&random, value.elem),
                Class::Whole(bound) | Class::Near { bound, .. } => {
                    let bound = bound.min(8.0) as i64;
                    Scalar::float(value.elem, random.between(-bound, bound) as f64)
                }
            };
            Array { elem: value.elem, data: (0..shape.iter().product()).map(element).collect(), shape }
        });
        data.chain(self.passed_sizes().map(|size| Scalar::int(Elem::I64, size.values[run] as i128).into()))
            .collect()
    }
}

fn type_of(value: &Value) -> String {
    let size = |dim: &Dim| match dim.text.strip_prefix('(').and_then(|text| text.strip_suffix(')')) {
        Some(formula) => format!("{{ {formula} }}"),
        None => dim.text.clone(),
    };
    match &value.shape[..] {
        [] => value.elem.to_string(),
        shape => format!("Tensor<{}, {}>", value.elem, list(shape.iter().map(size))),
    }
}

fn unmarked(text: &str) -> String {
    let mut pieces = text.split(MARKS[0]);
    let start = pieces.next().into_iter();
    let rest = pieces.map(|piece| piece.split_once(' ').expect("a mark starts with its number").1);
    start.chain(rest).collect::<String>().replace(MARKS[1], "")
}

fn plain_value(random: &Random, elem: Elem) -> Scalar {
    match elem {
        Elem::Bool => Scalar::bool(random.chance(50)),
        _ if elem.is_float() => {
            Scalar::float(elem, random.between(-3000, 3000) as f64 / random.pick(&[8.0, 300.0, 777.0]))
        }
        _ => Scalar::int(elem, random.between(if elem.is_signed() { -9 } else { 0 }, 20).into()),
    }
}

fn edge_value(random: &Random, elem: Elem) -> Scalar {
    const FLOATS: [f64; 12] =
        [0.0, 0.5, 1.0, 2.5, 255.5, 65_520.0, 2_147_483_648.0, 1e19, 3e38, 1e-40, f64::INFINITY, f64::NAN];
    match elem {
        Elem::Bool => Scalar::bool(true),
        _ if random.chance(30) => Scalar::from_bits(elem, random.bits()),
        _ if elem.is_float() => Scalar::float(elem, random.pick(&FLOATS) * random.pick(&[1.0, -1.0])),
        _ => {
            let (least, greatest) = elem.int_range();
            Scalar::int(
                elem,
                random.pick(&[least, least + 1, greatest, greatest / 2 + 1, -1, 0, elem.bits().into()]),
            )
        }
    }
}
