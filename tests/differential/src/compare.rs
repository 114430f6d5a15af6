//! Compares values as closely as the language's promises allow.

use morok_core::graph::Array;
use morok_core::scalar::{Elem, Scalar};

use crate::value::Class;

/// What went wrong with a program.
#[derive(Clone, Debug, Default)]
pub struct Failure {
    /// The kind of thing, which shrinking preserves.
    pub kind: String,
    /// What was seen, and on which back end.
    pub detail: String,
    /// The options that the function had, as its attribute.
    pub(crate) attribute: String,
    /// The run in which it happened.
    pub(crate) run: Option<usize>,
}

impl Failure {
    /// A failure in no particular run.
    pub fn new(kind: &str, detail: impl ToString) -> Self {
        Self { kind: kind.to_owned(), detail: detail.to_string(), ..Self::default() }
    }

    pub(crate) fn in_run(self, run: usize) -> Self {
        Self { run: Some(run), ..self }
    }
}

pub fn compare(name: &str, class: Class, expected: &Array, actual: &Array) -> Result<(), Failure> {
    if (expected.elem, &expected.shape) != (actual.elem, &actual.shape) {
        return Err(Failure::new("wrong type", format!("`{name}` is {}{:?}", expected.elem, expected.shape)));
    }
    let mut wrong = (0..expected.data.len()).filter(|&at| !agree(class, expected.data[at], actual.data[at]));
    let Some(first) = wrong.next() else { return Ok(()) };
    let detail = format!(
        "{} elements of `{name}` differ, the first at offset {first}. From there:\nexpected {}\n but got {}",
        1 + wrong.count(),
        show(expected, first),
        show(actual, first),
    );
    Err(Failure::new("wrong value", detail))
}

fn agree(class: Class, expected: Scalar, actual: Scalar) -> bool {
    if expected == actual {
        return true;
    }
    let (a, b) = (expected.as_float(), actual.as_float());
    match class {
        Class::Whole(_) => a == b,
        // Each may be that far from the true value.
        Class::Near { error, .. } => (a - b).abs() <= 2.0 * error,
        _ if a.is_nan() || b.is_nan() => a.is_nan() && b.is_nan(),
        Class::Exact => false,
        Class::Function { is_activation } => {
            // The promise is 4 ULP. The evaluator rounds too, and in `f64` has errors of its own.
            let ulps = match expected.elem {
                Elem::F64 => 6,
                Elem::F32 => 4,
                _ => 1,
            };
            expected.bits.abs_diff(actual.bits) <= ulps
                || (is_activation && a.is_finite() && (a - b).abs() <= 1e-6 * a.abs().max(1.0))
        }
    }
}

/// How many elements are so ill-conditioned that an error of 1%, relative and absolute, would pass.
pub fn loose_elements(class: Class, expected: &Array) -> usize {
    let Class::Near { error, .. } = class else { return 0 };
    expected.data.iter().filter(|value| 2.0 * error > 0.01 * value.as_float().abs().max(1.0)).count()
}

/// The shape of an array, and some of its elements from an offset.
pub fn show(array: &Array, offset: usize) -> String {
    const SHOWN: usize = 20;
    let more = if array.data.len() > offset + SHOWN { ", …" } else { "" };
    format!("{:?}: [{}{more}]", array.shape, crate::value::list(array.data[offset..].iter().take(SHOWN)))
}
