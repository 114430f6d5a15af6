//! Tests of the graphs that the front end builds. They run in the naive evaluator, which also refuses any
//! graph that breaks a rule.

mod bounds;
mod explosions;
mod limits;
mod meaning;

use super::check_source;
use crate::graph::{Array, EvalError, Function};
use crate::scalar::{Elem, Scalar};

/// The last function of a block.
#[track_caller]
fn function(source: &str) -> Function {
    check_source(source).unwrap_or_else(|errors| panic!("{source}\n{errors}")).pop().unwrap()
}

/// Calls a function with a shape and numbers for each parameter. Gives the numbers of its results and then
/// of its `&mut` parameters, or its error.
#[track_caller]
fn call(function: &Function, args: &[(&[usize], &[f64])]) -> Result<Vec<Vec<f64>>, String> {
    use crate::graph::ParamKind;
    let kinds = || function.params.iter().map(|param| &param.kind);
    let arrays = kinds().zip(args).map(|(kind, (shape, data))| {
        let elem: Elem = match *kind {
            ParamKind::Tensor { elem, .. } => elem,
            ParamKind::Scalar(var) => function.vars[var].elem,
        };
        Array {
            elem,
            shape: shape.to_vec(),
            data: data.iter().map(|&value| Scalar::float(elem, value)).collect(),
        }
    });
    match function.evaluate(&arrays.collect::<Vec<_>>(), &[]) {
        Err(EvalError::Refused(message)) => Err(message),
        Err(error) => panic!("{error:?}\n{}", function.to_text()),
        Ok(done) if !done.faults.is_empty() => Err(function.describe(done.faults[0])),
        Ok(done) => {
            let written = kinds()
                .zip(&done.arguments)
                .filter(|(kind, _)| matches!(kind, ParamKind::Tensor { mutable: true, .. }));
            let results = done.outputs.iter().chain(written.map(|(_, array)| array));
            Ok(results.map(|array| array.data.iter().map(|value| value.as_float()).collect()).collect())
        }
    }
}

/// A small seeded generator.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }
}
