//! Stage 3 removes `r % c` by making `r` two ranges, where `c` divides its extent. It may be a run-time size.

use super::{Kernel, Stage};
use crate::ir::{AxisKind, Id, Ir, Op, OpSet};
use crate::rewrite::Poly;
use crate::scalar::Alu;
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "split_ranges",
    run,
    holds: |ir, kernel, _| {
        remainder(ir, kernel.sink)
            .map_or(Ok(()), |(range, ..)| Err((range, "a range that could be split is left")))
    },
};

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    // A remainder shows its range only once the casts round it are gone.
    while ir.reaches(kernel.sink, OpSet::alus(&[Alu::Rem])) {
        kernel.sink = ir.simplify(kernel.sink);
        let Some((range, count, divisor)) = remainder(ir, kernel.sink) else { break };
        let Some(closer) = ir
            .find(kernel.sink, OpSet::CLOSERS)
            .into_iter()
            .find(|&closer| ir.closed(closer).contains(&range))
        else {
            break;
        };
        let (outer, inner) = (ir.range_like(range, count), ir.range_like(range, divisor));
        let counter = ir.affine(outer, divisor, inner);
        let split = ir.recount(closer, range, counter, &[outer, inner]);
        kernel.sink = ir.replace(kernel.sink, &[(closer, split)]);
    }
}

/// A range that is taken modulo a proper divisor of its extent, the quotient, and that divisor.
fn remainder(ir: &mut Ir, sink: Id) -> Option<(Id, Id, Id)> {
    ir.find(sink, OpSet::alus(&[Alu::Rem])).into_iter().find_map(|id| {
        let (range, divisor) = (ir[id].src[0], ir[id].src[1]);
        let Op::Range { kind: AxisKind::Loop | AxisKind::Reduce, .. } = ir[range].op else { return None };
        let extent = ir.extent(range);
        let count = Poly::of(ir, extent)?.exact_quotient(ir, divisor)?;
        let count = ir.simplify(count);
        let is_proper = |id: Id| ir[id].min >= 0 && ir[id].max > 1 && ir.is_fixed(id);
        (is_proper(count) && is_proper(divisor)).then_some((range, count, divisor))
    })
}
