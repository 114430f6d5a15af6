//! Offsets that grow evenly with a loop's counter.

use std::collections::BTreeMap;

use morok_core::ir::Id;

/// A sum of multiples. It wraps, as addresses do.
#[derive(Clone, Default)]
pub(super) struct Offset {
    pub(super) constant: i64,
    /// The multiple of the loop's counter.
    pub(super) step: i64,
    /// Those of values from outside the loop.
    pub(super) terms: BTreeMap<Id, i64>,
}

impl Offset {
    pub(super) fn constant(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }

    pub(super) fn counter() -> Self {
        Self { step: 1, ..Self::default() }
    }

    pub(super) fn outside(id: Id) -> Self {
        Self { terms: [(id, 1)].into(), ..Self::default() }
    }

    pub(super) fn as_constant(&self) -> Option<i64> {
        (self.step == 0 && self.terms.is_empty()).then_some(self.constant)
    }

    /// `self + other * scale`.
    pub(super) fn plus(mut self, other: &Self, scale: i64) -> Self {
        let add = |total: &mut i64, term: i64| *total = total.wrapping_add(term.wrapping_mul(scale));
        add(&mut self.constant, other.constant);
        add(&mut self.step, other.step);
        for (&id, &term) in &other.terms {
            add(self.terms.entry(id).or_default(), term);
        }
        self.terms.retain(|_, term| *term != 0);
        self
    }

    /// The product, if one of the two is a constant.
    pub(super) fn times(&self, other: &Self) -> Option<Self> {
        let (scale, scaled) = self.as_constant().zip(Some(other)).or(other.as_constant().zip(Some(self)))?;
        Some(Self::default().plus(scaled, scale))
    }
}
