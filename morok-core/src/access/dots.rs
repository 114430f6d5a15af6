//! Sums whose terms are narrow integers, or products of two. Each lane of their accumulators can take several at once.

use crate::ir::reduction::Slot;
use crate::ir::{Id, Ir, Op};
use crate::scalar::{Alu, Elem, Reducer};
use crate::target::Target;

/// The target's dot product of bytes and its operands in their order, if their bounds let it multiply two integers exactly.
pub(crate) fn byte_dot(ir: &Ir, target: &Target, [a, b]: [Id; 2]) -> Option<(Alu, [Id; 2])> {
    let alu = target.byte_dot?;
    let is_exact = |&[a, b]: &[Id; 2]| {
        ir.fits(a, if alu == Alu::DotSigned { Elem::I8 } else { Elem::U8 })
            && ir.fits(b, Elem::I8)
            && (alu != Alu::DotSmall || 2 * ir[a].max * ir[b].max.max(-ir[b].min) <= i16::MAX.into())
    };
    Some((alu, [[a, b], [b, a]].into_iter().find(is_exact)?))
}

/// The terms of such a reduction.
pub(crate) struct Dots {
    /// The one or two factors of each, before they are widened.
    pub factors: Vec<Vec<Id>>,
    /// The casts and products that make the terms of them.
    pub wide: Vec<Id>,
    /// The fewest bytes that hold every factor as the target multiplies it.
    pub bytes: u32,
}

impl Dots {
    pub fn of(ir: &Ir, target: &Target, reduce: Id) -> Option<Self> {
        let slots = Some(ir.slots(reduce)).filter(|slots| !slots.is_empty())?;
        let mut dots = Self { factors: Vec::new(), wide: Vec::new(), bytes: 1 };
        for (slot, &term) in slots.into_iter().zip(ir.body(reduce)) {
            (slot == Slot::Value(Reducer::Sum) && matches!(ir[term].dtype.elem(), Elem::I32 | Elem::U32))
                .then_some(())?;
            let widened = ir.as_binary(term, Alu::Mul).map_or(vec![term], |(a, b)| vec![a, b]);
            let narrow = |&id: &Id| {
                let source = *ir[id].src.first().filter(|_| ir[id].op == Op::Cast)?;
                let dtype = ir[source].dtype;
                (!dtype.is_float() && dtype.elem().bytes() <= 2 && ir.fits(source, Elem::I16))
                    .then_some(source)
            };
            let factors: Vec<Id> = widened.iter().map(narrow).collect::<Option<_>>()?;
            let has_bytes = factors.iter().all(|&id| ir[id].dtype.elem().bytes() == 1)
                && match factors[..] {
                    [a, b] => byte_dot(ir, target, [a, b]).is_some(),
                    _ => ir[factors[0]].min >= 0,
                };
            dots.bytes = dots.bytes.max(if has_bytes { 1 } else { 2 });
            dots.wide.extend(widened.into_iter().chain([term]));
            dots.factors.push(factors);
        }
        Some(dots)
    }
}
