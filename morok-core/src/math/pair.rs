//! Numbers of twice the precision, each held as the sum of two floats.

use super::num::Num;

/// `high + low`, where `low` is far smaller.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub high: Num<'a>,
    pub low: Num<'a>,
}

impl<'a> Pair<'a> {
    /// The exact sum, provided that `large` is zero or has at least the exponent of `small`.
    pub fn sum(large: Num<'a>, small: Num<'a>) -> Self {
        let high = large + small;
        Self { high, low: (large - high) + small }
    }

    /// The product, to twice the precision.
    pub fn product(a: Num<'a>, b: Num<'a>) -> Self {
        let high = a * b;
        if a.has_fma() {
            return Self { high, low: a.mul_add(b, -high) };
        }
        let (a1, b1) = (a.upper_half(), b.upper_half());
        let (a2, b2) = (a - a1, b - b1);
        Self { high, low: a1 * b1 - high + a1 * b2 + a2 * b1 + a2 * b2 }
    }

    /// The product with a float.
    pub fn times(self, factor: Num<'a>) -> Self {
        let Self { high, low } = Self::product(self.high, factor);
        Self { high, low: self.low.mul_add(factor, low) }
    }
}
