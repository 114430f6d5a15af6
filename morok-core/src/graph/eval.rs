//! The naive evaluator: the reference that compiled code is tested against.
//!
//! It stores every tensor whole and shares nothing with the scheduler or the IR. It evaluates each node as
//! soon as the indices that the node uses have values, as a scheduler may, so it also notices a graph that
//! is only right when evaluated lazily.

mod composite;
mod machine;
mod movement;
mod reduce;
#[cfg(test)]
mod tests;

use super::{Fault, Function, MAX_SIZE, ParamKind, Requirement, Size, Test, VarKind};
use crate::scalar::{Elem, Scalar};

/// A row-major tensor. A scalar has rank 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    /// The type of the elements.
    pub elem: Elem,
    /// The size of each axis.
    pub shape: Vec<usize>,
    /// The elements.
    pub data: Vec<Scalar>,
}

impl From<Scalar> for Array {
    fn from(value: Scalar) -> Self {
        Self { elem: value.elem, shape: Vec::new(), data: vec![value] }
    }
}

/// What a call does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evaluation {
    /// The value of each entry of [`Function::vars`].
    pub vars: Vec<u64>,
    /// The results, if the call succeeds.
    pub outputs: Vec<Array>,
    /// What each argument holds afterwards, if the call succeeds.
    pub arguments: Vec<Array>,
    /// The faults that the call may fail with, in ascending order.
    pub faults: Vec<Fault>,
    /// Whether a result, or an element left in a `&mut` argument, needs a value whose check failed. The call
    /// must then fail; otherwise it is free to succeed in spite of `faults`.
    pub must_fail: bool,
}

/// Why a function could not be evaluated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EvalError {
    /// The call is refused on entry: an argument does not fit its parameter, or a requirement fails.
    Refused(String),
    /// The graph breaks its rules, which is a fault in whatever built it.
    Invalid(String),
}

impl std::fmt::Display for EvalError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Refused(why) => write!(f, "the call is refused: {why}"),
            Self::Invalid(why) => write!(f, "the graph is invalid: {why}"),
        }
    }
}

impl std::error::Error for EvalError {}

impl Function {
    /// Calls the function, slowly. There is one argument for each parameter, and one constant for each
    /// variable of kind [`VarKind::ConstSize`] or [`VarKind::Constant`].
    ///
    /// # Errors
    ///
    /// If the call is refused on entry, or the graph is invalid.
    pub fn evaluate(&self, arguments: &[Array], constants: &[Scalar]) -> Result<Evaluation, EvalError> {
        self.verify().map_err(EvalError::Invalid)?;
        let vars = self.enter(arguments, constants).map_err(EvalError::Refused)?;
        machine::run(self, arguments, vars).map_err(EvalError::Invalid)
    }

    /// Makes the checks on entry, and gives the variables.
    fn enter(&self, arguments: &[Array], constants: &[Scalar]) -> Result<Vec<u64>, String> {
        if arguments.len() != self.params.len() {
            return Err(format!("{} arguments for {} parameters", arguments.len(), self.params.len()));
        }
        let vars = self.bind(arguments, constants)?;
        for (param, Array { elem, shape, data }) in self.params.iter().zip(arguments) {
            let declared = match &param.kind {
                ParamKind::Tensor { elem, shape, .. } => (*elem, extents(shape, &vars)),
                ParamKind::Scalar(var) => (self.vars[*var].elem, Some(Vec::new())),
            };
            if declared != (*elem, Some(shape.clone())) {
                return Err(format!("`{}` cannot be {elem}{shape:?}", param.name));
            }
            if Some(data.len()) != volume(shape) || data.iter().any(|value| value.elem != *elem) {
                return Err(format!("the elements of `{}` are not those of {elem}{shape:?}", param.name));
            }
        }
        self.requirements.iter().try_for_each(|requirement| require(requirement, &vars))?;
        Ok(vars)
    }

    fn bind(&self, arguments: &[Array], constants: &[Scalar]) -> Result<Vec<u64>, String> {
        let mut constants = constants.iter().copied();
        let mut vars = Vec::new();
        for (number, var) in self.vars.iter().enumerate() {
            let value = match var.kind {
                VarKind::Declared { param, axis } => {
                    arguments[param].shape.get(axis).map(|&size| Scalar::int(Elem::I64, size as i128))
                }
                VarKind::Usize | VarKind::Scalar => {
                    let param = self.params.iter().position(|param| param.kind == ParamKind::Scalar(number));
                    param.and_then(|param| arguments[param].data.first().copied())
                }
                VarKind::ConstSize | VarKind::Constant => constants.next(),
            };
            let is_size = !matches!(var.kind, VarKind::Scalar | VarKind::Constant);
            match value {
                Some(value) if value.elem == var.elem && !(is_size && value.as_int() < 0) => {
                    vars.push(value.bits);
                }
                _ => return Err(format!("`{}` has no valid value", var.name)),
            }
        }
        Ok(vars)
    }
}

fn require(requirement: &Requirement, vars: &[u64]) -> Result<(), String> {
    if requirement.unless_empty.iter().any(|size| size.evaluate(vars).is_some_and(|size| size <= 0)) {
        return Ok(());
    }
    let (a, b, holds): (_, _, fn(i64, i64) -> bool) = match &requirement.test {
        Test::Extent(a) => (a, a, |a, _| (0..=MAX_SIZE).contains(&a)),
        Test::Equal(a, b) => (a, b, |a, b| a == b),
        Test::Less(a, b) => (a, b, |a, b| a < b),
        Test::AtMost(a, b) => (a, b, |a, b| a <= b),
    };
    let show = |value: Option<i64>| value.map_or("undefined".to_owned(), |value| value.to_string());
    match (a.evaluate(vars), b.evaluate(vars)) {
        (Some(a), Some(b)) if holds(a, b) => Ok(()),
        (a, b) => Err(requirement.message.replace("{0}", &show(a)).replace("{1}", &show(b))),
    }
}

/// The value of a size, if an axis can be that long.
fn extent(size: &Size, vars: &[u64]) -> Option<usize> {
    size.evaluate(vars).filter(|&size| size <= MAX_SIZE)?.try_into().ok()
}

fn extents(sizes: &[Size], vars: &[u64]) -> Option<Vec<usize>> {
    sizes.iter().map(|size| extent(size, vars)).collect()
}

/// The number of elements, unless it overflows.
fn volume(shape: &[usize]) -> Option<usize> {
    if shape.contains(&0) { Some(0) } else { shape.iter().try_fold(1usize, |n, &size| n.checked_mul(size)) }
}
