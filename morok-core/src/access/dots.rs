//! Sums whose terms are narrow integers, or products of two. Each lane of their accumulators can take several at once.

use crate::ir::reduction::Slot;
use crate::ir::{Id, Ir, Op};
use crate::scalar::{Alu, Elem, Reducer};

/// The terms of such a reduction.
pub(crate) struct Dots {
    /// The one or two factors of each, before they are widened.
    pub factors: Vec<Vec<Id>>,
    /// The casts and products that make the terms of them.
    pub wide: Vec<Id>,
    /// The fewest bytes that hold every factor as a `u8` or an `i16`.
    pub bytes: u32,
}

impl Dots {
    pub fn of(ir: &Ir, reduce: Id) -> Option<Self> {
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
            // Products of bytes take as many instructions as those of words.
            if factors.len() > 1 || ir[factors[0]].dtype.elem().bytes() > 1 || ir[factors[0]].min < 0 {
                dots.bytes = 2;
            }
            dots.wide.extend(widened.into_iter().chain([term]));
            dots.factors.push(factors);
        }
        Some(dots)
    }
}
