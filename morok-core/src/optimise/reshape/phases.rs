//! Splits a loop whose counter is divided in a subscript into one over the quotients and one over the remainders.

use super::{Reshaper, with_own_axes};
use crate::access::stride;
use crate::ir::{Id, Ir, OpSet};
use crate::rewrite::Interior;
use crate::scalar::Alu;
use crate::schedule::SHORT_AXIS;

const DIVISIONS: OpSet = OpSet::alus(&[Alu::Div, Alu::Rem]);

pub(super) fn split(reshaper: &mut Reshaper<'_>, nest: Id) -> Option<Id> {
    (reshaper.ir.reaches(nest, DIVISIONS) && reshaper.ir.slots(nest).iter().all(|slot| slot.is_plain()))
        .then_some(())?;
    let range = reshaper.ir.closed(nest).iter().copied().rfind(|&range| reshaper.is_long(range, 1.0))?;
    reshaper.survey.obstacle(range).is_none().then_some(())?;
    let divisor = divisor(reshaper.ir, nest, range)?;
    let (nest, range) = reshaper.in_tiles(nest, range, divisor)?;
    let (axis, ir, plan) = (reshaper.ir.axis(range)?, &mut *reshaper.ir, &mut *reshaper.plan);
    let mut whole = Interior::new(ir, nest, range);
    whole.trim(ir, divisor);
    let border = plan.labelled_axis(format!("the end of {}", plan.label(axis)));
    let nest = whole.split(ir, border, |ir, rest| with_own_axes(ir, plan, rest));
    let phases = plan.labelled_axis(format!("phases of {}", plan.label(axis)));
    Some(ir.each_loop(nest, axis, |ir, closer, range| {
        let (count, divisor) = (ir.div(ir.extent(range), divisor), ir.int(divisor));
        let kind = ir.axis_kind(range).expect("a closer lists only ranges");
        let (quotient, remainder) = (ir.range_like(range, count), ir.range(divisor, phases, kind));
        let counter = ir.affine(quotient, divisor, remainder);
        ir.recount(closer, range, counter, &[quotient, remainder])
    }))
}

/// The least constant that a loop's counter is divided by. One that is too large to unroll must divide it with no offset.
fn divisor(ir: &Ir, nest: Id, range: Id) -> Option<i64> {
    let of = |id: Id| {
        let (dividend, divisor) = (ir[id].src[0], ir.as_int(ir[id].src[1])?);
        let is_plain =
            ir[id].dtype.is_index() && ir[dividend].min >= 0 && stride(ir, dividend, range) == Some(1);
        (is_plain && (2..=1 << 16).contains(&divisor) && (dividend == range || divisor as f64 <= SHORT_AXIS))
            .then_some(divisor)
    };
    ir.find(nest, DIVISIONS).into_iter().filter_map(of).min()
}
