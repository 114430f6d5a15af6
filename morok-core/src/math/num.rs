//! Values with operators, so that an expansion reads as a formula. Each operator emits one primitive.

use std::cell::RefCell;
use std::ops;

use super::Emit;
use crate::scalar::{Alu, Elem, Scalar};

/// Emits a formula of the operands.
pub fn build<E: Emit>(
    emit: &mut E,
    operands: &[E::Value],
    formula: &dyn for<'a> Fn(&[Num<'a>]) -> Num<'a>,
) -> E::Value {
    let numbered = RefCell::new(Numbered { emit, values: operands.to_vec() });
    let nums: Vec<_> = (0..operands.len()).map(|id| Num::new(&numbered, id)).collect();
    let result = formula(&nums).id;
    numbered.into_inner().values[result]
}

/// Names an emitter's values by number, so that formulas need no type parameter.
struct Numbered<'e, E: Emit> {
    emit: &'e mut E,
    values: Vec<E::Value>,
}

impl<E: Emit> Numbered<'_, E> {
    fn push(&mut self, make: impl FnOnce(&mut E, &[E::Value]) -> E::Value) -> usize {
        let value = make(self.emit, &self.values);
        self.values.push(value);
        self.values.len() - 1
    }
}

/// The values with these one to three numbers, padded with the last.
fn lookup<V: Copy>(values: &[V], ids: &[usize]) -> [V; 3] {
    [values[ids[0]], values[ids[ids.len() / 2]], values[ids[ids.len() - 1]]]
}

impl<E: Emit> Emit for Numbered<'_, E> {
    type Value = usize;

    fn has_fma(&self) -> bool {
        self.emit.has_fma()
    }

    fn fast_math(&self) -> bool {
        self.emit.fast_math()
    }

    fn elem(&self, id: usize) -> Elem {
        self.emit.elem(self.values[id])
    }

    fn constant(&mut self, value: Scalar) -> usize {
        self.push(|emit, _| emit.constant(value))
    }

    fn alu(&mut self, op: Alu, ids: &[usize]) -> usize {
        self.push(|emit, values| emit.alu(op, &lookup(values, ids)[..ids.len()]))
    }

    fn cast(&mut self, id: usize, to: Elem) -> usize {
        self.push(|emit, values| emit.cast(values[id], to))
    }

    fn bitcast(&mut self, id: usize, to: Elem) -> usize {
        self.push(|emit, values| emit.bitcast(values[id], to))
    }

    fn patch(&mut self, op: Alu, rare: usize, usual: usize, ids: &[usize]) -> usize {
        self.push(|emit, values| {
            emit.patch(op, values[rare], values[usual], &lookup(values, ids)[..ids.len()])
        })
    }
}

/// One polynomial at each precision, lowest power first. A precision that never uses it is empty.
pub struct Table {
    /// For `fast_math`, in either type.
    pub fast: &'static [f64],
    /// For `f32`.
    pub single: &'static [f64],
    /// For `f64`.
    pub double: &'static [f64],
}

/// An emitted value of any type.
#[derive(Clone, Copy)]
pub struct Num<'a> {
    emit: &'a RefCell<dyn Emit<Value = usize> + 'a>,
    id: usize,
    /// The type.
    pub elem: Elem,
}

/// A [`Num`], or a literal that takes the type of the value it meets.
pub trait Operand<'a>: Copy {
    /// The operand as a value of `other`'s type.
    fn like(self, other: Num<'a>) -> Num<'a>;
}

impl<'a> Operand<'a> for Num<'a> {
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn like(self, other: Num<'a>) -> Num<'a> {
        other.constant(Scalar::float(other.elem, self))
    }
}

impl<'a> Operand<'a> for i64 {
    fn like(self, other: Num<'a>) -> Num<'a> {
        other.constant(Scalar::int(other.elem, self.into()))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $alu:ident,)*) => {$(
        impl<'a, T: Operand<'a>> ops::$trait<T> for Num<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Alu::$alu, other)
            }
        }

        impl<'a> ops::$trait<Num<'a>> for f64 {
            type Output = Num<'a>;

            fn $method(self, other: Num<'a>) -> Num<'a> {
                self.like(other).binary(Alu::$alu, other)
            }
        }
    )*};
}

operators! {
    Add add Add,
    Sub sub Sub,
    Mul mul Mul,
    Div div Div,
    Rem rem Rem,
    BitAnd bitand And,
    BitOr bitor Or,
    BitXor bitxor Xor,
    Shl shl Shl,
    Shr shr Shr,
}

impl ops::Neg for Num<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Alu::Neg)
    }
}

impl ops::Not for Num<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Alu::Not)
    }
}

impl<'a> Num<'a> {
    fn new(emit: &'a RefCell<dyn Emit<Value = usize> + 'a>, id: usize) -> Self {
        Self { emit, id, elem: emit.borrow().elem(id) }
    }

    fn derive(self, make: impl FnOnce(&mut dyn Emit<Value = usize>) -> usize) -> Self {
        let id = make(&mut *self.emit.borrow_mut());
        Self::new(self.emit, id)
    }

    pub fn has_fma(self) -> bool {
        self.emit.borrow().has_fma()
    }

    pub fn fast_math(self) -> bool {
        self.emit.borrow().fast_math()
    }

    pub fn constant(self, value: Scalar) -> Self {
        self.derive(|emit| emit.constant(value))
    }

    pub fn unary(self, op: Alu) -> Self {
        self.derive(|emit| emit.alu(op, &[self.id]))
    }

    pub fn binary(self, op: Alu, other: impl Operand<'a>) -> Self {
        let other = other.like(self);
        self.derive(|emit| emit.alu(op, &[self.id, other.id]))
    }

    pub fn cast(self, to: Elem) -> Self {
        if self.elem == to { self } else { self.derive(|emit| emit.cast(self.id, to)) }
    }

    pub fn bitcast(self, to: Elem) -> Self {
        if self.elem == to { self } else { self.derive(|emit| emit.bitcast(self.id, to)) }
    }

    /// The bits of a 32- or 64-bit value, as an unsigned integer.
    pub fn bits(self) -> Self {
        self.bitcast(self.by_width(Elem::U32, Elem::U64))
    }

    /// The float with these bits.
    pub fn bits_to_float(self) -> Self {
        self.bitcast(self.by_width(Elem::F32, Elem::F64))
    }

    /// This value, but libm's `op(x)` where `rare` holds.
    pub fn patch(self, rare: Self, op: Alu, x: Self) -> Self {
        self.derive(|emit| emit.patch(op, rare.id, self.id, &[x.id]))
    }

    /// `then` where this `bool` holds, else `otherwise`.
    pub fn select(self, then: impl Operand<'a>, otherwise: Self) -> Self {
        let then = then.like(otherwise);
        self.derive(|emit| emit.alu(Alu::Select, &[self.id, then.id, otherwise.id]))
    }

    pub fn lt(self, other: impl Operand<'a>) -> Self {
        self.binary(Alu::Lt, other)
    }

    pub fn le(self, other: impl Operand<'a>) -> Self {
        self.binary(Alu::Le, other)
    }

    pub fn gt(self, other: impl Operand<'a>) -> Self {
        other.like(self).lt(self)
    }

    pub fn eq(self, other: impl Operand<'a>) -> Self {
        self.binary(Alu::Eq, other)
    }

    pub fn ne(self, other: impl Operand<'a>) -> Self {
        self.binary(Alu::Ne, other)
    }

    pub fn abs(self) -> Self {
        self.unary(Alu::Abs)
    }

    pub fn sqrt(self) -> Self {
        self.unary(Alu::Sqrt)
    }

    pub fn trunc(self) -> Self {
        self.unary(Alu::Trunc)
    }

    /// A float negated where `other` has its sign bit set.
    pub fn times_sign_of(self, other: Self) -> Self {
        (self.bits() ^ (other.bits() & self.bits_of(-0.0))).bits_to_float()
    }

    /// The greater of a float and a bound, in one instruction. A NaN stays.
    pub fn at_least(self, bound: impl Operand<'a>) -> Self {
        let bound = bound.like(self);
        self.lt(bound).select(bound, self)
    }

    /// The lesser of a float and a bound, in one instruction. A NaN stays.
    pub fn at_most(self, bound: impl Operand<'a>) -> Self {
        let bound = bound.like(self);
        bound.lt(self).select(bound, self)
    }

    /// A float clamped to `-bound..=bound`. A NaN stays.
    pub fn within(self, bound: f64) -> Self {
        self.at_least(-bound).at_most(bound)
    }

    /// `self * factor + addend`, rounded once or twice as the target prefers.
    pub fn mul_add(self, factor: impl Operand<'a>, addend: impl Operand<'a>) -> Self {
        let (factor, addend) = (factor.like(self), addend.like(self));
        if self.has_fma() {
            self.derive(|emit| emit.alu(Alu::MulAdd, &[self.id, factor.id, addend.id]))
        } else {
            self * factor + addend
        }
    }

    /// The first choice for a 32-bit value, the second for a 64-bit one.
    pub fn by_width<T>(self, single: T, double: T) -> T {
        if self.elem.bits() == 32 { single } else { double }
    }

    /// The number of bits below the exponent in a float of this width.
    pub fn fraction_bits(self) -> i64 {
        self.by_width(23, 52)
    }

    /// The exponent bias in a float of this width, which is also its greatest exponent.
    pub fn bias(self) -> i64 {
        self.by_width(127, 1023)
    }

    /// The bits of a constant as a float of this width.
    pub fn bits_of(self, value: f64) -> i64 {
        Scalar::float(self.by_width(Elem::F32, Elem::F64), value).bits as i64
    }

    /// The leading half of a float's digits. The product of two such halves is exact.
    pub fn upper_half(self) -> Self {
        (self.bits() & (-1 << (self.fraction_bits() / 2 + 1))).bits_to_float()
    }

    /// The coefficients that suit this value's precision.
    pub fn coefficients(self, table: &Table) -> &'static [f64] {
        if self.fast_math() { table.fast } else { self.by_width(table.single, table.double) }
    }

    /// A table's polynomial at this value.
    pub fn poly(self, table: &Table) -> Self {
        self.series(self.coefficients(table))
    }

    /// The polynomial with these coefficients, lowest power first, at this value.
    pub fn series(self, coefficients: &[f64]) -> Self {
        let horner = |x: Self, top: Self, rest: &[f64]| rest.iter().rfold(top, |sum, &c| sum.mul_add(x, c));
        let (&top, rest) = coefficients.split_last().expect("a polynomial has a coefficient");
        if coefficients.len() <= 10 {
            return horner(self, top.like(self), rest);
        }
        // Odd and even powers run side by side, which halves the latency. The first terms decide the
        // rounding error, so they stay in order.
        let (first, later) = coefficients.split_at(3);
        let square = self * self;
        let [even, odd] = [0, 1].map(|parity| {
            let half: Vec<_> = later[parity..].iter().copied().step_by(2).collect();
            square.series(&half)
        });
        horner(self, odd.mul_add(self, even), first)
    }

    /// `x + x^3 P(x^2)`, where `x` is this value and `P` the table's polynomial.
    pub fn odd_series(self, table: &Table) -> Self {
        let square = self * self;
        (self * square).mul_add(square.poly(table), self)
    }
}

/// A float rounded to an integer by adding a number so large that no fraction is left.
///
/// The low bits of the sum are then the integer plus an offset, with no conversion.
#[derive(Clone, Copy)]
pub struct Rounded<'a> {
    sum: Num<'a>,
    shifter: f64,
}

impl<'a> Rounded<'a> {
    /// Rounds `x`.
    pub fn new(x: Num<'a>, offset: i64) -> Self {
        let shifter = Self::shifter(x, offset);
        Self { sum: x + shifter, shifter }
    }

    /// Rounds `x * factor`.
    pub fn product(x: Num<'a>, factor: impl Operand<'a>, offset: i64) -> Self {
        let shifter = Self::shifter(x, offset);
        Self { sum: x.mul_add(factor, shifter), shifter }
    }

    fn shifter(x: Num<'a>, offset: i64) -> f64 {
        ((3 << (x.fraction_bits() - 1)) + offset) as f64
    }

    /// The integer, as a float.
    pub fn value(self) -> Num<'a> {
        self.sum - self.shifter
    }

    /// Minus the integer, as a float.
    pub fn negated(self) -> Num<'a> {
        self.shifter - self.sum
    }

    /// An unsigned integer whose low bits are the integer plus the offset.
    pub fn low_bits(self) -> Num<'a> {
        self.sum.bits()
    }

    /// `2^(integer + offset - bias)`. One step below the normal range it is 0, and one step above, infinity.
    pub fn power_of_two(self) -> Num<'a> {
        (self.low_bits() << self.sum.fraction_bits()).bits_to_float()
    }

    /// `x * 2^(integer + offset - 2 * bias)`, in two steps, which reach the subnormals and infinity. At the
    /// bottom of the range the factors are 0, so nothing underflows.
    pub fn scale(self, x: Num<'a>) -> Num<'a> {
        let bits = self.low_bits();
        let first = bits >> 1 << x.fraction_bits();
        let second = (bits << x.fraction_bits()) - first;
        x * first.bits_to_float() * second.bits_to_float()
    }
}

/// `2^exponent`, for the exponent of a normal `f64`.
pub fn two_to(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
