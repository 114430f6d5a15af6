//! A generated program and its arguments.

use std::collections::BTreeSet;

use morok_core::graph::Array;
use morok_core::scalar::{Elem, Scalar};

use crate::random::Random;
use crate::value::{Class, Dim, RUNS, Value, list, volume};

/// `«7 …»` marks a subexpression that the shrinker may replace. The number indexes `Program::marks`.
pub const MARKS: [char; 2] = ['«', '»'];

/// One function, with its helpers, and the sizes and data of three calls.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// What it was generated from.
    pub seed: u64,
    /// The choices by which it has been shrunk since.
    pub(crate) steps: Vec<usize>,
    /// The sizes that are known only at the call.
    pub(crate) sizes: Vec<Dim>,
    pub(crate) params: Vec<Param>,
    pub(crate) statements: Vec<Statement>,
    pub(crate) outputs: Vec<Value>,
    pub(crate) marks: Vec<(Elem, Class)>,
    /// Whether it has faults that nothing guards. The first run's integers then avoid most of them.
    pub risky: bool,
    /// Whether it has that option, and so no float that is special, or whose sign as a zero matters.
    pub(crate) fast_math: bool,
    /// Whether its sizes may cross tiles and tasks, which can take the evaluator seconds in a debug build.
    pub large: bool,
}

#[derive(Clone, Debug)]
pub struct Param {
    /// Its name, type, and class on entry.
    pub value: Value,
    /// Its class after all writes, if it is `&mut`.
    pub written: Option<Class>,
    pub passing: Passing,
    /// An axis along which its elements are all alike.
    pub repeated: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Scalar,
    /// By reference, even if its rank is 0.
    Tensor,
}

impl Param {
    pub fn new(value: Value) -> Self {
        let passing = if value.shape.is_empty() { Passing::Scalar } else { Passing::Tensor };
        Self { value, written: None, passing, repeated: None }
    }

    /// The axis that may have the stride 0.
    pub fn repeated_axis(&self) -> Option<usize> {
        self.repeated.filter(|_| self.written.is_none())
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub text: String,
    /// The helpers and constants of the block that it uses.
    pub items: String,
    /// The variables that it defines. A write defines none.
    pub defines: Vec<Value>,
}

/// The names and numbers in some text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_ascii_alphanumeric() && char != '_')
}

impl Program {
    /// Drops the statements, parameters and sizes that no result or write uses.
    pub(crate) fn pruned(mut self) -> Self {
        let mut used = BTreeSet::new();
        let note = |used: &mut BTreeSet<String>, text: &str| {
            used.extend(words(text).filter(|word| word.starts_with(char::is_alphabetic)).map(str::to_owned));
        };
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
    pub(crate) fn passed_sizes(&self) -> impl Iterator<Item = &Dim> {
        self.sizes.iter().filter(|size| !self.params.iter().any(|param| param.value.shape.contains(size)))
    }

    /// The class of each result, and of each parameter that is written.
    pub(crate) fn classes(&self) -> impl Iterator<Item = Class> {
        self.outputs
            .iter()
            .map(|output| output.class)
            .chain(self.params.iter().filter_map(|param| param.written))
    }

    /// Whether its tensors would do as plain arrays.
    pub(crate) fn is_small(&self) -> bool {
        let variables = self.statements.iter().flat_map(|statement| &statement.defines);
        // Rust cannot evaluate `min` in the length of one.
        let suits = |value: &Value| {
            volume(&value.shape) <= 300 && value.shape.iter().all(|dim| !dim.text.contains(".min("))
        };
        self.params.iter().map(|param| &param.value).chain(variables).all(suits)
    }

    /// One argument for each parameter.
    pub(crate) fn arguments(&self, run: usize) -> Vec<Array> {
        let data = self.params.iter().map(|Param { value, repeated, .. }| {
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
                Class::Whole(bound) | Class::Near { bound, .. } => {
                    let bound = bound.min(8.0) as i64;
                    Scalar::float(value.elem, random.between(-bound, bound) as f64)
                }
                _ if random.chance(edges) => edge_value(&random, value.elem),
                _ => plain_value(&random, value.elem),
            };
            let mut data: Vec<Scalar> = (0..shape.iter().product()).map(element).collect();
            if let Some(axis) = *repeated {
                let inner: usize = shape[axis + 1..].iter().product();
                (0..data.len()).for_each(|at| data[at] = data[at - at / inner % shape[axis] * inner]);
            }
            Array { elem: value.elem, data, shape }
        });
        data.chain(self.passed_sizes().map(|size| Scalar::int(Elem::I64, size.values[run] as i128).into()))
            .collect()
    }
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

/// A value at which some operation or conversion changes its behaviour, a neighbour of one, or any bits.
fn edge_value(random: &Random, elem: Elem) -> Scalar {
    const SPECIAL: [f64; 3] = [0.0, f64::INFINITY, f64::NAN];
    /// Ties, the ends of `f16`, and where `exp` overflows.
    const FINITE: [f64; 11] =
        [0.0, 0.5, 1.5, 2.5, 127.5, 255.5, 65_504.0, 65_520.0, 88.7, 709.8, f64::INFINITY];
    /// The ends of the integer types, of the precisions, and of the normal and subnormal numbers.
    const POWERS: [i32; 21] =
        [0, 7, 8, 15, 16, 22, 23, 24, 31, 32, 52, 53, 63, 64, 127, 128, -14, -24, -126, -149, -1022];
    if elem == Elem::Bool {
        return Scalar::bool(true);
    }
    let power = random.pick(&POWERS);
    let near = |value: Scalar| Scalar::from_bits(elem, value.bits.wrapping_add_signed(random.between(-1, 1)));
    let (sign, (least, greatest)) = (random.pick(&[1, -1]), elem.int_range());
    match random.below(10) {
        0..2 => Scalar::from_bits(elem, random.bits()),
        2..5 if elem.is_float() => Scalar::float(elem, random.pick(&SPECIAL) * sign as f64),
        5..8 if elem.is_float() => near(Scalar::float(elem, random.pick(&FINITE) * sign as f64)),
        _ if elem.is_float() => near(Scalar::float(elem, libm::ldexp(sign as f64, power))),
        2..7 => Scalar::int(
            elem,
            random.pick(&[least, least + 1, greatest, greatest / 2 + 1, -1, 0, elem.bits().into()]),
        ),
        _ => near(Scalar::int(elem, sign << (power.unsigned_abs() % elem.bits()))),
    }
}
