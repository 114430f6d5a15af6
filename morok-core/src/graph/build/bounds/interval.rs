//! Numeric ranges of integers.

use crate::scalar::Elem;

/// The integers from `low` to `high`. Arithmetic saturates far outside the range of any element type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::graph::build) struct Interval {
    pub low: i128,
    pub high: i128,
}

/// An end at or beyond this stands for infinity.
const FAR: i128 = 1 << 120;

impl Interval {
    pub fn new(low: impl Into<i128>, high: impl Into<i128>) -> Self {
        let (low, high) = (low.into(), high.into());
        Self { low: low.clamp(-FAR, FAR >> 20), high: high.clamp(-FAR >> 20, FAR) }
    }

    pub fn of_type(elem: Elem) -> Self {
        let (low, high) = elem.int_range();
        Self { low, high }
    }

    pub fn is_within(self, outer: Self) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    pub fn contains(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn meet(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn add(self, other: Self) -> Self {
        let low = if self.low.min(other.low) <= -FAR { -FAR } else { self.low + other.low };
        Self::new(low, if self.high.max(other.high) >= FAR { FAR } else { self.high + other.high })
    }

    pub fn mul(self, other: Self) -> Self {
        let (a, b) = (self.low.saturating_mul(other.low), self.low.saturating_mul(other.high));
        let (c, d) = (self.high.saturating_mul(other.low), self.high.saturating_mul(other.high));
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// Truncating quotients, where that by zero is 0.
    pub fn div(self, divisor: Self) -> Self {
        if divisor.low > 0 && self.magnitude() < FAR {
            let (least, greatest) = (divisor.low, divisor.high);
            Self::new(
                (self.low / least).min(self.low / greatest),
                (self.high / least).max(self.high / greatest),
            )
        } else if divisor.low >= 0 {
            self.hull(Self::new(0, 0))
        } else {
            Self::new(-self.magnitude(), self.magnitude())
        }
    }

    /// Remainders of truncating division, where that by zero is 0.
    pub fn rem(self, divisor: Self) -> Self {
        let limit = if divisor.magnitude() < FAR { (divisor.magnitude() - 1).max(0) } else { FAR };
        self.hull(Self::new(0, 0)).meet(Self::new(-limit, limit))
    }

    pub fn magnitude(self) -> i128 {
        self.low.abs().max(self.high.abs())
    }
}
