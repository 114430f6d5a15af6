//! Keeps skipping from hiding a NaN.
//!
//! Zero times a factor that is not finite is NaN, also where a mask made the zero. So before a kernel skips such
//! products, another finds the first and the last factor of each sum that is not finite. If one of the two lies outside
//! the mask, the sum is NaN, whichever terms its tile ran over.

use super::Span;
use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem, Reducer, Scalar};
use crate::schedule::{Nest, Temporaries};

/// What only its own kernel can compute.
const LOCAL: OpSet = OpSet::of(&[Op::Carry(0), Op::After]).union(OpSet::CLOSERS).union(OpSet::BUFFER);

/// A factor of the terms of a sum, which outside any of some spans is multiplied by zero or NaN.
pub(crate) struct Hidden {
    sum: Id,
    range: Id,
    factor: Id,
    spans: Vec<Span>,
}

impl Hidden {
    /// Such a factor of one slot of a reduction over one range, if an earlier kernel can compute it.
    pub fn new(ir: &mut Ir, reduce: Id, slot: usize, factor: Id, spans: Vec<Span>) -> Option<Self> {
        let is_known = ir.live(factor).iter().all(|&range| ir.is_fixed(ir.extent(range)));
        (is_known && !ir.reaches(factor, LOCAL)).then(|| Self {
            sum: ir.results(reduce)[slot],
            range: ir.closed(reduce)[0],
            factor,
            spans,
        })
    }

    /// `root`, with each sum NaN where its factor makes it so. `kernels` gains those that must run first.
    pub fn reveal(
        ir: &mut Ir,
        factors: &[Self],
        root: Id,
        temporaries: &mut Temporaries,
        kernels: &mut Vec<Nest>,
    ) -> Id {
        ir.transform(root, OpSet::PICK, |ir, old, src| {
            let value = ir.with_sources(old, src);
            let Some(hidden) = factors.iter().find(|hidden| hidden.sum == old) else { return value };
            let (kernel, is_spoilt) = hidden.search(ir, temporaries);
            kernels.push(kernel);
            let nan = ir.float_like(value, f64::NAN);
            ir.select(is_spoilt, nan, value)
        })
    }

    /// The kernel that looks for factors that are not finite, and whether it has found one outside a span.
    fn search(&self, ir: &mut Ir, temporaries: &mut Temporaries) -> (Nest, Id) {
        let extent = ir.extent(self.range);
        let dtype = DType::value(if ir.fits(extent, Elem::I32) { Elem::I32 } else { Elem::I64 });
        let range = ir.range(extent, 0, AxisKind::Reduce);
        let factor = ir.copy(&[self.factor], &[(self.range, range)])[0];
        let (magnitude, infinity) = (ir.alu(Alu::Abs, &[factor]), ir.float_like(factor, f64::INFINITY));
        let (is_finite, position) = (ir.lt(magnitude, infinity), ir.cast(range, dtype));

        // The limits of each side that has any, with the reducer that finds the factor furthest beyond them.
        let of_side = |side: fn(&Span) -> &Option<Vec<Id>>| Vec::from_iter(self.spans.iter().flat_map(side));
        let mut sides =
            vec![(Reducer::Min, of_side(|span| &span.from)), (Reducer::Max, of_side(|span| &span.below))];
        sides.retain(|side| !side.1.is_empty());
        let slots: Vec<Slot> = sides.iter().map(|side| Slot::Value(side.0)).collect();
        let term = |&slot: &Slot| {
            let nowhere = ir.identity(slot, dtype);
            ir.select(is_finite, nowhere, position)
        };
        let terms: Vec<Id> = slots.iter().map(term).collect();
        let reduce = ir.reduce(&slots, &terms, &[range]);
        let note = "finds the factors that are not finite, which spoil a sum even where a mask skips them";
        let (kernel, found) = temporaries.hoist(ir, reduce, note);

        let mut is_spoilt = ir.constant(Scalar::bool(false));
        for ((reducer, spans), found) in sides.into_iter().zip(found) {
            for limits in spans {
                let (widest, none) =
                    if reducer == Reducer::Min { (Alu::Min, extent) } else { (Alu::Max, ir.int(0)) };
                let limit = limits.iter().fold(none, |a, &b| ir.alu(widest, &[a, b]));
                let limit = ir.clamp(limit, 0, extent);
                let limit = ir.cast(limit, dtype);
                let is_outside =
                    if reducer == Reducer::Min { ir.lt(found, limit) } else { ir.le(limit, found) };
                is_spoilt = ir.or(is_spoilt, is_outside);
            }
        }
        (kernel, is_spoilt)
    }
}
