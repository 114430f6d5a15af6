//! Rust's operations on `usize`. Operands have one shape, or rank 0.

use super::{Builder, Interval, Reach};
use crate::graph::NodeId;
use crate::graph::build::arithmetic::CLAMP_ORDER;
use crate::scalar::{Alu, Elem, Scalar};

impl Builder {
    /// An operator, or a method that is one [`Alu`] and takes another `usize`.
    pub fn usize_binary(&mut self, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        let value = match alu {
            Alu::Add | Alu::Sub | Alu::Mul => {
                let bits = [a, b].map(|x| self.bits(x));
                let wrapped = self.alu(alu, &bits);
                self.polynomial(wrapped, alu, a, b)
            }
            Alu::Div | Alu::Rem | Alu::DivEuclid | Alu::RemEuclid => {
                let value = self.division(alu, a, b);
                self.derived(value, alu, a, b)
            }
            Alu::Min | Alu::Max => self.extreme(alu, a, b),
            Alu::SaturatingAdd | Alu::SaturatingSub => self.saturating(alu, a, b),
            Alu::Shl | Alu::Shr => self.usize_shift(alu, a, b),
            Alu::And | Alu::Or | Alu::Xor => self.bitwise(alu, a, b),
            _ => return self.comparison(alu, a, b),
        };
        self.note_operation(value, alu, [a, b]);
        value
    }

    /// `a.div_ceil(b)`.
    pub fn usize_div_ceil(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let (quotient, rest) = (self.usize_binary(Alu::Div, a, b), self.usize_binary(Alu::Rem, a, b));
        let zero = self.usize_constant(0);
        let [is_above, rises] = [rest, b].map(|x| self.comparison(Alu::Lt, zero, x));
        let (is_alike, is_inexact) =
            (self.compare(Alu::Eq, is_above, rises), self.comparison(Alu::Ne, rest, zero));
        let is_short = self.and(is_alike, is_inexact);
        let more = self.cast(is_short, Elem::I64);
        let value = self.usize_binary(Alu::Add, quotient, more);
        if let Some(formula) = self.rounded_up(a, b).filter(|_| self.as_constant(value).is_none()) {
            self.set_formula(value, formula);
        }
        value
    }

    /// `x.clamp(low, high)`.
    pub fn usize_clamp(&mut self, x: NodeId, low: NodeId, high: NodeId) -> NodeId {
        if !self.is_unsigned(low) && !self.is_unsigned(high) {
            let x = self.saturated(x);
            return self.clamp(x, low, high);
        }
        let raised = self.extreme(Alu::Max, x, low);
        let (value, ok) = (self.extreme(Alu::Min, raised, high), self.comparison(Alu::Le, low, high));
        self.check(value, ok, &[low, high], CLAMP_ORDER.to_owned())
    }

    /// `x.abs()`.
    pub fn usize_abs(&mut self, x: NodeId) -> NodeId {
        if self.is_unsigned(x) {
            return x;
        }
        let (magnitude, most) = (self.alu(Alu::Abs, &[x]), self.span(x).magnitude());
        if most <= i64::MAX.into() {
            return self.within(magnitude, Interval::new(0, most));
        }
        self.restored(magnitude, Reach::Natural)
    }

    /// `x` to the power of a `u32`.
    pub fn usize_pow(&mut self, x: NodeId, exponent: NodeId) -> NodeId {
        if let Some(n) = self.as_constant(exponent) {
            return self.pow_constant(x, n.bits.into(), |builder, a, b| builder.usize_binary(Alu::Mul, a, b));
        }
        self.usize_total(&[x], &|builder, x| match builder[x[0]].elem {
            Elem::F64 => builder.powi(x[0], exponent),
            _ => builder.pow(x[0], exponent),
        })
    }

    /// The value of a sum, a difference or a product, given its bits.
    fn polynomial(&mut self, wrapped: NodeId, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        let (x, y) = (self.span(a), self.span(b));
        let span = match alu {
            Alu::Add => x.add(y),
            Alu::Sub => x.add(y.mul(Interval::new(-1, -1))),
            _ => x.mul(y),
        };
        let value = if span.is_within(Interval::of_type(Elem::I64)) || self.cannot_wrap(wrapped, [a, b]) {
            let lows = [a, b].map(|x| self.low(x));
            let value = if lows == [a, b].map(|x| self.bits(x)) { wrapped } else { self.alu(alu, &lows) };
            self.within(value, span.meet(Interval::of_type(Elem::I64)))
        } else if span.low >= 0
            || (alu == Alu::Mul && a == b)
            || (alu != Alu::Sub && self.is_never_negative(a) && self.is_never_negative(b))
        {
            self.restored(wrapped, Reach::Natural)
        } else {
            let ends = self.ends_of(alu, [a, b]);
            self.settled_on_entry(wrapped, ends).unwrap_or_else(|| {
                let ok = self.fits(wrapped, alu, a, b);
                self.unless_wrapped(wrapped, ok)
            })
        };
        self.with_bits(value, wrapped);
        self.derived(value, alu, a, b)
    }

    /// Whether the requirements so far keep an operation on `i64`s from wrapping.
    fn cannot_wrap(&mut self, wrapped: NodeId, [a, b]: [NodeId; 2]) -> bool {
        // Constants have been folded, so their result shows nothing of it.
        if [a, b].iter().all(|&x| self.as_constant(self.usizes.bits.get(&x).copied().unwrap_or(x)).is_some())
        {
            return false;
        }
        let mut known = |x: NodeId| self.bounds.analyse(&self.function.graph, x);
        let [result, x, y] = [wrapped, a, b].map(&mut known);
        !result.value.nodes().contains(&wrapped)
            && [(a, x), (b, y)]
                .iter()
                .all(|(node, known)| !self.is_unsigned(*node) && known.form == known.value)
    }

    /// Notes where a value comes from, so that it can serve as a size or be bounded on entry.
    fn derived(&mut self, value: NodeId, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        if ![a, b].contains(&value) && self.plain_size(value).is_none() {
            self.usizes.origins.entry(value).or_insert((alu, [a, b]));
            if let Some(formula) = self.combine_formulas(alu, &[a, b]) {
                self.set_formula(value, formula);
            }
        }
        value
    }

    /// Whether an `i64` holds a sum, a difference or a product. Where the operands have bounds, those decide it.
    fn fits(&mut self, wrapped: NodeId, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        if alu == Alu::Sub && self.is_unsigned(a) {
            let (looks_negative, is_negative) = (self.is_negative(wrapped), self.comparison(Alu::Lt, a, b));
            return self.compare(Alu::Eq, looks_negative, is_negative);
        }
        let (a, b) = (self.signed(a), self.signed(b));
        if alu == Alu::Mul {
            return self.product_fits(wrapped, a, b);
        }
        let [least, greatest] =
            [Scalar::lowest(Elem::I64), Scalar::highest(Elem::I64)].map(|end| self.constant(end));
        let [below, above] = [Alu::Min, Alu::Max].map(|side| self.with_number(side, b, 0.0));
        let (least, greatest) = match alu {
            Alu::Add => (self.alu(Alu::Sub, &[least, below]), self.alu(Alu::Sub, &[greatest, above])),
            _ => (self.alu(Alu::Add, &[least, above]), self.alu(Alu::Add, &[greatest, below])),
        };
        self.is_between(least, a, greatest)
    }

    fn product_fits(&mut self, wrapped: NodeId, a: NodeId, b: NodeId) -> NodeId {
        let is_within = |builder: &mut Self, x: NodeId, least: i64, greatest: i64| {
            let [least, greatest] = [least, greatest].map(|end| builder.usize_constant(end.into()));
            builder.is_between(least, x, greatest)
        };
        for (x, factor) in [(a, b), (b, a)] {
            if let Some(factor @ 1..) = self.as_constant(factor).map(|factor| factor.bits as i64) {
                return is_within(self, x, i64::MIN / factor, i64::MAX / factor);
            }
        }
        let are_small = [a, b].map(|x| is_within(self, x, i32::MIN.into(), i32::MAX.into()));
        let floats = [a, b].map(|x| self.cast(x, Elem::F64));
        let estimate = self.alu(Alu::Mul, &floats);
        let (are_small, is_near) = (self.and(are_small[0], are_small[1]), self.is_near(wrapped, estimate));
        self.or(are_small, is_near)
    }

    fn is_between(&mut self, least: NodeId, x: NodeId, greatest: NodeId) -> NodeId {
        let (above, below) = (self.alu(Alu::Le, &[least, x]), self.alu(Alu::Le, &[x, greatest]));
        self.and(above, below)
    }

    /// `<`, `<=`, `==` or `!=`. With one `u64` it is made of comparisons of `i64`s, from which bounds follow.
    /// A large constant must not decide it here, or the other side would lose its check.
    fn comparison(&mut self, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        if self.is_unsigned(a) == self.is_unsigned(b) {
            return self.alu(alu, &[a, b]);
        }
        let (lows, side) = ([a, b].map(|x| self.low(x)), usize::from(self.is_unsigned(b)));
        let if_small = self.alu(alu, &lows);
        if matches!(alu, Alu::Eq | Alu::Ne) && self.span(lows[1 - side]).low >= 0 {
            if_small
        } else if alu == Alu::Ne || (alu != Alu::Eq && side == 1) {
            let is_large = self.is_negative(lows[side]);
            self.alu(Alu::Or, &[is_large, if_small])
        } else {
            let is_small = self.is_not_negative(lows[side]);
            self.alu(Alu::And, &[is_small, if_small])
        }
    }

    /// The result of an operation on `u64`s that is no larger than the largest of its operands.
    fn bounded_by(&mut self, result: NodeId, operands: &[NodeId]) -> NodeId {
        let is_wide = operands.iter().any(|&x| self.is_unsigned(x) && self.reach(x) == Reach::Wide);
        if !is_wide && self.as_constant(result).is_none() {
            self.usizes.grown.insert(result);
        }
        self.narrowed(result)
    }

    fn division(&mut self, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        let is_quotient = matches!(alu, Alu::Div | Alu::DivEuclid);
        if !self.is_unsigned(a) && !self.is_unsigned(b) {
            let (x, y, value) = (self.span(a), self.span(b), self.divide(alu, a, b));
            let span = if is_quotient { x.div(y) } else { x.rem(y) };
            let is_truncated = matches!(alu, Alu::Div | Alu::Rem);
            return if is_truncated && span.high <= i64::MAX.into() {
                self.within(value, span)
            } else {
                value
            };
        }
        match [a, b].map(|x| self.reach(x)) {
            [Reach::Natural, Reach::Signed] | [Reach::Signed, Reach::Natural] => {
                let (a, b) = (self.signed(a), self.signed(b));
                self.divide(alu, a, b)
            }
            [Reach::Signed, _] => self.by_wide(alu, a, b),
            [_, Reach::Signed] => {
                let magnitude = self.usize_abs(b);
                let value = self.division(alu, a, magnitude);
                if is_quotient { self.with_sign_of(value, b) } else { value }
            }
            _ => {
                let [x, y] = [a, b].map(|x| self.unsigned(x));
                let result = self.divide(if is_quotient { Alu::Div } else { Alu::Rem }, x, y);
                self.bounded_by(result, &[a])
            }
        }
    }

    /// A quotient or a remainder of an `i64` by a `u64`.
    fn by_wide(&mut self, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        let b = self.low(b);
        // Only `i64::MIN` is as far from zero as a large divisor can be, and it has the same bits.
        let cancels = self.alu(Alu::Eq, &[a, b]);
        let [least, zero, minus_one] = [i64::MIN, 0, -1].map(|value| self.usize_constant(value.into()));
        let is_least = self.alu(Alu::Eq, &[a, least]);
        let cancels = self.and(cancels, is_least);
        let if_large = match alu {
            Alu::Div => self.alu(Alu::Select, &[cancels, minus_one, zero]),
            Alu::Rem => self.alu(Alu::Select, &[cancels, zero, a]),
            Alu::DivEuclid => self.with_number(Alu::Shr, a, 63.0),
            _ => {
                let (is_negative, raised) = (self.is_negative(a), self.alu(Alu::Add, &[a, b]));
                self.alu(Alu::Select, &[is_negative, raised, a])
            }
        };
        let (is_large, if_small) = (self.is_negative(b), self.divide(alu, a, b));
        let value = self.alu(Alu::Select, &[is_large, if_large, if_small]);
        if alu == Alu::RemEuclid { self.unsigned(value) } else { value }
    }

    /// A `u64`, negated where an `i64` is negative.
    fn with_sign_of(&mut self, magnitude: NodeId, sign: NodeId) -> NodeId {
        let (low, is_negative) = (self.low(magnitude), self.is_negative(sign));
        let negated = self.alu(Alu::Neg, &[low]);
        let bits = self.alu(Alu::Select, &[is_negative, negated, low]);
        if !self.is_unsigned(magnitude) {
            return bits;
        }
        let (is_zero, is_positive) = (self.with_number(Alu::Eq, low, 0.0), self.not(is_negative));
        let ok = self.or(is_zero, is_positive);
        let checked = self.in_reach(bits, ok, Reach::Wide);
        let value = self.unsigned(checked);
        self.with_bits(value, bits)
    }

    fn extreme(&mut self, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        let (large, small) = if self.is_unsigned(b) { (b, a) } else { (a, b) };
        if self.is_unsigned(small) {
            let result = self.alu(alu, &[a, b]);
            return self.bounded_by(result, &[a, b]);
        }
        if self.is_unsigned(large) && alu == Alu::Max {
            let (is_less, low) = (self.comparison(Alu::Lt, large, small), self.low(large));
            let bits = self.alu(Alu::Select, &[is_less, small, low]);
            let result = self.unsigned(bits);
            return self.bounded_by(result, &[large]);
        }
        let operands = [a, b].map(|x| self.saturated(x));
        let ([x, y], value) = (operands.map(|x| self.span(x)), self.alu(alu, &operands));
        let pick = if alu == Alu::Min { i128::min } else { i128::max };
        self.within(value, Interval::new(pick(x.low, y.low), pick(x.high, y.high)))
    }

    /// A sum or a difference, kept from 0 to `usize::MAX`.
    fn saturating(&mut self, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        let (zero, adds) = (self.number(Elem::I64, 0.0), alu == Alu::SaturatingAdd);
        let (x, y) = (self.span(a), self.span(b));
        if x.add(if adds { y } else { y.mul(Interval::new(-1, -1)) }).is_within(Interval::of_type(Elem::I64))
        {
            let exact = self.usize_binary(if adds { Alu::Add } else { Alu::Sub }, a, b);
            return self.extreme(Alu::Max, exact, zero);
        }
        // Each operand is its part above zero, less its part below.
        let [[a_above, a_below], [b_above, b_below]] = [a, b].map(|x| {
            let mut parts = [x, zero];
            if !self.is_never_negative(x) {
                let negative = self.alu(Alu::Min, &[x, zero]);
                parts = [self.alu(Alu::Max, &[x, zero]), self.alu(Alu::Neg, &[negative])];
            }
            parts.map(|part| self.unsigned(part))
        });
        let sides = if adds {
            [[a_above, b_above], [a_below, b_below]]
        } else {
            [[a_above, b_below], [a_below, b_above]]
        };
        let [gain, loss] = sides.map(|[x, y]| self.unless_zero(Alu::SaturatingAdd, x, y));
        let result = self.unless_zero(Alu::SaturatingSub, gain, loss);
        self.narrowed(result)
    }

    /// A saturating operation on `u64`s, without an operand that changes nothing.
    fn unless_zero(&mut self, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        match [a, b].map(|x| self.as_constant(x).is_some_and(|value| value.bits == 0)) {
            [_, true] => a,
            [true, _] if alu == Alu::SaturatingAdd => b,
            _ => self.alu(alu, &[a, b]),
        }
    }

    fn usize_shift(&mut self, alu: Alu, x: NodeId, count: NodeId) -> NodeId {
        let count = self.bits(count);
        if alu == Alu::Shr {
            let (span, result) = (self.span(x), self.shift(alu, x, count));
            return match self.is_unsigned(x) {
                true => self.bounded_by(result, &[x]),
                false => self.within(result, span.hull(Interval::new(0, 0))),
            };
        }
        let (bits, one) = (self.bits(x), self.number(Elem::I64, 1.0));
        let (wrapped, factor) = (self.shift(alu, bits, count), self.shift(alu, one, count));
        let factor = self.as_usize(factor);
        self.polynomial(wrapped, Alu::Mul, x, factor)
    }

    fn bitwise(&mut self, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        let bits = [a, b].map(|x| self.bits(x));
        let wrapped = self.alu(alu, &bits);
        let mask = [a, b]
            .into_iter()
            .find(|&x| alu == Alu::And && !self.is_unsigned(x) && self.is_never_negative(x));
        if let Some(mask) = mask {
            let most = self.span(mask).high;
            return self.within(wrapped, Interval::new(0, most));
        }
        if self.is_unsigned(a) || self.is_unsigned(b) {
            return self.as_usize(wrapped);
        }
        let value = self.alu(alu, &[a, b]);
        self.with_bits(value, wrapped)
    }
}
