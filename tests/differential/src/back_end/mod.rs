//! Runs a case on each back end.

mod interpreter;
mod jit;
pub mod rustc;

use morok_core::graph::{Param, ParamKind};
use morok_core::scalar::Scalar;

use crate::case::Ending;
use crate::{BackEnd, Case, Counts, Failure, Placed, Program, Setup};

/// Checks a program on some of the back ends that compile at run time, each set up as its seed says.
pub fn check(program: &Program, back_ends: &[BackEnd]) -> Result<Counts, Failure> {
    let mut counts = Counts::default();
    let case = Case::new(program, &mut counts)?;
    for &back_end in back_ends {
        run(&case, &Setup::new(program.seed, back_end), &mut counts)?;
    }
    Ok(counts)
}

/// Compiles a case as a setup says, and judges each run that the code serves.
pub fn run(case: &Case, setup: &Setup, counts: &mut Counts) -> Result<(), Failure> {
    case.attempt(setup, |function| match setup.back_end {
        BackEnd::Interpreter | BackEnd::Gpu => interpreter::run(case, setup, function, counts),
        BackEnd::Jit => jit::run(case, setup, function, counts),
        BackEnd::Rustc => unreachable!("rustc compiles its programs in batches"),
    })
}

/// The operands that are buffers of a call, each with whether it is written.
pub fn buffers<'a>(case: &Case, operands: &'a mut [Placed]) -> Vec<(&'a mut Placed, bool)> {
    let buffer = |(number, operand)| match case.function.params.get(number) {
        Some(Param { kind: ParamKind::Scalar(_), .. }) => None,
        Some(Param { kind: ParamKind::Tensor { mutable, .. }, .. }) => Some((operand, *mutable)),
        None => Some((operand, true)),
    };
    operands.iter_mut().enumerate().filter_map(buffer).collect()
}

/// Fails unless two calls both fail, each perhaps at another of their faults, or leave the same bits or NaNs in the same
/// places. `how` tells the second apart.
fn same_bits(first: (&Ending, &[Placed]), second: (&Ending, &[Placed]), how: &str) -> Result<(), Failure> {
    if first.0.is_ok() != second.0.is_ok() {
        return Err(Failure::new("another ending", format!("{:?}, but {:?} {how}", first.0, second.0)));
    }
    for (number, (a, b)) in first.1.iter().zip(second.1).enumerate().filter(|_| first.0.is_ok()) {
        let (a, b) = (a.clone().into_array()?, b.clone().into_array()?);
        let is_nan = |value: &Scalar| value.elem.is_float() && value.as_float().is_nan();
        if let Some((a, b)) = a.data.iter().zip(&b.data).find(|(a, b)| a != b && !(is_nan(a) && is_nan(b))) {
            return Err(Failure::new("other bits", format!("operand {number} has {a}, but {b} {how}")));
        }
    }
    Ok(())
}
