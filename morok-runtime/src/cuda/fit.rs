//! What the code for a GPU may assume beyond its variant: that the buffers are aligned, and roughly how large each size
//! is that the variant leaves open. With a bound, indices fit in 32 bits and rows in registers, and the plan suits the call.

use std::sync::OnceLock;

use morok_core::Gpu;
use morok_core::graph::{Assumptions, Function, Known, VarKind};

use crate::arguments::Operand;

/// Rows of this many elements of any type but bytes are a whole number of the widest accesses.
const ROUND: i64 = 8;
/// The least bound.
const SHORT: u64 = 32;
/// Up to here each bound is twice the last, and from here on four times.
const FINE: u64 = 256;
/// After this many fits, a variant's new ones have no bounds, so there are at most three more.
const MOST_BOUNDED: usize = 24;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Fit {
    /// Whether every buffer starts at a multiple of the widest access.
    pub is_aligned: bool,
    /// Each open size's variable, and what is known of it.
    sizes: Vec<(usize, Known)>,
}

impl Fit {
    /// The operands' pointers are their addresses on the device. Those that are left off are aligned.
    fn of(
        (function, assumptions): (&Function, &Assumptions),
        operands: &[Operand<'_>],
        vars: &[u64],
    ) -> Self {
        let is_aligned =
            operands.iter().all(|operand| operand.data().addr().is_multiple_of(Gpu::ALIGNMENT as usize));
        let is_open = |&var: &usize| {
            matches!(function.vars[var].kind, VarKind::Declared { .. })
                && !matches!(assumptions.values[var], Known::Exactly(_))
        };
        let class = |var: usize| {
            let power = vars[var].next_power_of_two().max(SHORT);
            let (most, about) = match () {
                () if power <= FINE => (power, power / 4 * 3),
                () if power.ilog2() % 2 == FINE.ilog2() % 2 => (power, power / 2),
                () => (2 * power, power),
            };
            let of = if is_aligned && vars[var].is_multiple_of(ROUND as u64) { ROUND } else { 1 };
            (var, Known::Multiple { of, most: most as i64, about: about as i64 })
        };
        Self { is_aligned, sizes: (0..function.vars.len()).filter(is_open).map(class).collect() }
    }

    /// The same without bounds, and with multiples only if all the sizes are such.
    fn unbounded(&self, function: &Function) -> Self {
        let are_round =
            self.sizes.iter().all(|(_, known)| matches!(known, Known::Multiple { of: ROUND, .. }));
        let round = |&(var, _): &(usize, Known)| {
            (
                var,
                Known::Multiple {
                    of: ROUND,
                    most: i64::MAX,
                    about: function.options.typical_size(var) as i64,
                },
            )
        };
        Self {
            is_aligned: self.is_aligned,
            sizes: self.sizes.iter().filter(|_| are_round).map(round).collect(),
        }
    }

    /// A variant's assumptions, with these.
    pub fn refine(&self, assumptions: &Assumptions) -> Assumptions {
        let mut assumptions = assumptions.clone();
        self.sizes.iter().for_each(|&(var, known)| assumptions.values[var] = known);
        assumptions
    }
}

/// The fits of one variant, each with its code. None is ever removed, so a call gets the code that it got before.
pub(super) struct Fits<T>(OnceLock<Box<(Fit, T, Self)>>);

impl<T> Default for Fits<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T: Default> Fits<T> {
    /// The fit of a call.
    pub fn select(
        &self,
        variant: (&Function, &Assumptions),
        operands: &[Operand<'_>],
        vars: &[u64],
    ) -> (&Fit, &T) {
        let (mut wanted, mut link, mut passed) = (Fit::of(variant, operands, vars), self, 0);
        loop {
            if passed == MOST_BOUNDED {
                wanted = wanted.unbounded(variant.0);
            }
            let (fit, code, next) =
                &**link.0.get_or_init(|| Box::new((wanted.clone(), T::default(), Self::default())));
            if *fit == wanted {
                return (fit, code);
            }
            (link, passed) = (next, passed + 1);
        }
    }
}
