//! Which calls of a function go to the JIT.

use morok_core::graph::Function;

use crate::arguments::Operand;
use crate::arguments::sizes::Work;

/// Build-time code copies a strided operand with fewer elements sooner than anything could be compiled.
const STRIDED_ELEMENTS: usize = 1024;

/// From this many operations on, a call is too slow for Rust that has not been optimised.
const LARGE_WORK: f64 = 100_000.0;

pub(super) enum Route {
    Every,
    /// The calls with a large strided operand, and those with much work if that is given.
    Some(Option<Work>),
}

impl Route {
    /// `None` if no call does.
    pub(super) fn new(function: &Function, is_optimised: bool) -> Option<Self> {
        match function.options.aot {
            true => None,
            false if function.prefers_jit() => Some(Self::Every),
            false => Some(Self::Some((!is_optimised).then(|| Work::new(function)))),
        }
    }

    /// Whether a call that has passed its checks does.
    #[inline]
    pub(super) fn takes(&self, operands: &[Operand<'_>], vars: &[u64]) -> bool {
        let Self::Some(work) = self else { return true };
        let is_large = |operand: &Operand<'_>| {
            operand.layout().is_some_and(|layout| layout.shape.count() >= STRIDED_ELEMENTS)
        };
        operands.iter().any(is_large) || work.as_ref().is_some_and(|work| work.operations(vars) >= LARGE_WORK)
    }
}
