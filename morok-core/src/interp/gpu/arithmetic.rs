//! Arithmetic for many threads at once. [`Alu::apply`] defines it; the common operations have loops of their own,
//! which are many times quicker in an unoptimised build.

use super::decode::{Column, Formula};
use crate::scalar::{Alu, Elem, Scalar};

/// The bits that an element type has.
#[derive(Clone, Copy)]
pub(super) struct Width {
    mask: u64,
    /// The sign bit of a signed integer, or else 0.
    sign: u64,
}

impl Width {
    pub(super) fn of(elem: Elem) -> Self {
        let bits = elem.bits();
        Self { mask: u64::MAX >> (64 - bits), sign: u64::from(elem.is_signed()) << (bits - 1) }
    }

    /// The low bits, extended as [`Scalar::bits`] is.
    #[inline(always)]
    pub(super) fn wrap(self, bits: u64) -> u64 {
        (bits & self.mask ^ self.sign).wrapping_sub(self.sign)
    }
}

/// An operand of some neighbouring threads.
#[derive(Clone, Copy)]
enum Operand<'a> {
    Shared(u64),
    Own(&'a [u64]),
}

/// Computes one scalar for each of some threads, which are in ascending order.
pub(super) fn compute(
    formula: Formula,
    to: Column,
    operands: &[Column],
    threads: &[usize],
    values: &mut [u64],
) {
    let Some(&first) = threads.first() else { return };
    let count = threads.len();
    let are_neighbours = count > 1 && threads[count - 1] - first < count;

    /// Gives each thread the value of an expression of the bits of its operands.
    macro_rules! each {
        (|$($name:ident: $operand:literal),*| $value:expr) => {{
            $(let $name = operands[$operand];)*
            let mut next = 0;
            // This is the usual case, in a form that an optimised build vectorises.
            if are_neighbours $(&& $name.first < to.first)* {
                let (before, after) = values.split_at_mut(to.first);
                let results = &mut after[first..first + count];
                $(let $name = match $name.step {
                    0 => Operand::Shared(before[$name.first]),
                    _ => Operand::Own(&before[$name.first + first..][..count]),
                };)*
                while next < count {
                    $(let $name = match $name {
                        Operand::Own(each) => each[next],
                        Operand::Shared(all) => all,
                    };)*
                    results[next] = $value;
                    next += 1;
                }
            }
            while next < count {
                let thread = threads[next];
                $(let $name = values[$name.first + thread * $name.step];)*
                values[to.first + thread] = $value;
                next += 1;
            }
        }};
    }
    /// The same, for operands that are `f32`.
    macro_rules! floats {
        (|$($name:ident: $operand:literal),*| $value:expr) => {
            each!(|$($name: $operand),*| {
                $(let $name = f32::from_bits($name as u32);)*
                $value as u64
            })
        };
    }

    let (from, width) = (operands[0].elem, Width::of(to.elem));
    let (is_float, is_int) = (matches!(from, Elem::F32), !from.is_float());
    // The values of these types are those of their bits as an `i64`.
    let is_narrow = is_int && !matches!(from, Elem::U64);
    let counts = u64::from(from.bits() - 1);
    match formula {
        Formula::Copy if are_neighbours && operands[0].step == 1 && from as u8 == to.elem as u8 => {
            let start = operands[0].first + first;
            values.copy_within(start..start + count, to.first + first);
        }
        Formula::Copy => each!(|a: 0| width.wrap(a)),
        Formula::Cast if is_int && to.elem.is_int() => each!(|a: 0| width.wrap(a)),
        Formula::Cast if matches!((from, to.elem), (Elem::Bf16, Elem::F32)) => each!(|a: 0| a << 16),
        Formula::Cast => each!(|a: 0| Scalar { elem: from, bits: a }.cast(to.elem).bits),
        Formula::Alu(Alu::Select) => each!(|c: 0, a: 1, b: 2| if c != 0 { a } else { b }),
        Formula::Alu(Alu::And) => each!(|a: 0, b: 1| a & b),
        Formula::Alu(Alu::Or) => each!(|a: 0, b: 1| a | b),
        Formula::Alu(Alu::Xor) => each!(|a: 0, b: 1| a ^ b),
        Formula::Alu(Alu::Add) if is_int => each!(|a: 0, b: 1| width.wrap(a.wrapping_add(b))),
        Formula::Alu(Alu::Sub) if is_int => each!(|a: 0, b: 1| width.wrap(a.wrapping_sub(b))),
        Formula::Alu(Alu::Mul) if is_int => each!(|a: 0, b: 1| width.wrap(a.wrapping_mul(b))),
        Formula::Alu(Alu::Shl) => each!(|a: 0, b: 1| width.wrap(a << (b & counts))),
        Formula::Alu(Alu::Shr) if is_narrow => each!(|a: 0, b: 1| (a as i64 >> (b & counts)) as u64),
        Formula::Alu(Alu::Eq) if is_int => each!(|a: 0, b: 1| (a == b) as u64),
        Formula::Alu(Alu::Ne) if is_int => each!(|a: 0, b: 1| (a != b) as u64),
        Formula::Alu(Alu::Lt) if is_narrow => each!(|a: 0, b: 1| ((a as i64) < b as i64) as u64),
        Formula::Alu(Alu::Le) if is_narrow => each!(|a: 0, b: 1| (a as i64 <= b as i64) as u64),
        Formula::Alu(Alu::Min) if is_narrow => each!(|a: 0, b: 1| if (b as i64) < a as i64 { b } else { a }),
        Formula::Alu(Alu::Max) if is_narrow => each!(|a: 0, b: 1| if (a as i64) < b as i64 { b } else { a }),
        Formula::Alu(Alu::Add) if is_float => floats!(|a: 0, b: 1| (a + b).to_bits()),
        Formula::Alu(Alu::Sub) if is_float => floats!(|a: 0, b: 1| (a - b).to_bits()),
        Formula::Alu(Alu::Mul) if is_float => floats!(|a: 0, b: 1| (a * b).to_bits()),
        Formula::Alu(Alu::MulAdd) if is_float => floats!(|a: 0, b: 1, c: 2| a.mul_add(b, c).to_bits()),
        Formula::Alu(Alu::Lt) if is_float => floats!(|a: 0, b: 1| a < b),
        Formula::Alu(Alu::MulAdd) if matches!(from, Elem::F64) => {
            each!(|a: 0, b: 1, c: 2| f64::from_bits(a).mul_add(f64::from_bits(b), f64::from_bits(c)).to_bits())
        }
        Formula::Alu(alu) => match operands.len() {
            1 => each!(|a: 0| alu.apply(&[Scalar { elem: from, bits: a }]).bits),
            2 => {
                each!(|a: 0, b: 1| alu.apply(&[Scalar { elem: from, bits: a }, Scalar { elem: from, bits: b }]).bits)
            }
            _ => each!(|a: 0, b: 1, c: 2| alu.apply(&[a, b, c].map(|bits| Scalar { elem: from, bits })).bits),
        },
        Formula::Patch(alu) => {
            let rare: Vec<usize> = threads
                .iter()
                .copied()
                .filter(|thread| values[operands[0].first + thread * operands[0].step] != 0)
                .collect();
            each!(|usual: 1| usual);
            compute(Formula::Alu(alu), to, &operands[2..], &rare, values);
        }
    }
}
