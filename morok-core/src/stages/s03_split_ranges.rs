//! Stage 3 removes `r % c` by making `r` two ranges, where `c` divides its extent.

use super::{Kernel, Stage};
use crate::ir::{AxisKind, Id, Ir, Op, OpSet};
use crate::scalar::Alu;
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "split_ranges",
    run,
    holds: |ir, kernel, _| {
        remainder(ir, kernel.sink)
            .map_or(Ok(()), |(range, _)| Err((range, "a range that could be split is left")))
    },
};

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    // A remainder shows its range only once the casts round it are gone.
    while ir.reaches(kernel.sink, OpSet::alus(&[Alu::Rem])) {
        kernel.sink = ir.simplify(kernel.sink);
        let Some((range, divisor)) = remainder(ir, kernel.sink) else { break };
        let Some(closer) = ir
            .find(kernel.sink, OpSet::CLOSERS)
            .into_iter()
            .find(|&closer| ir.closed(closer).contains(&range))
        else {
            break;
        };
        let (count, divisor) = (ir.div(ir.extent(range), divisor), ir.int(divisor));
        let count = ir.simplify(count);
        let (outer, inner) = (ir.range_like(range, count), ir.range_like(range, divisor));
        let counter = ir.affine(outer, divisor, inner);
        let split = ir.recount(closer, range, counter, &[outer, inner]);
        kernel.sink = ir.replace(kernel.sink, &[(closer, split)]);
    }
}

/// A range that is taken modulo a proper divisor of its extent, and that divisor.
fn remainder(ir: &Ir, sink: Id) -> Option<(Id, i64)> {
    ir.find(sink, OpSet::alus(&[Alu::Rem])).into_iter().find_map(|id| {
        let (range, divisor) = (ir[id].src[0], ir.as_int(ir[id].src[1])?);
        let Op::Range { kind: AxisKind::Loop | AxisKind::Reduce, .. } = ir[range].op else { return None };
        let extent = ir.as_int(ir.extent(range))?;
        (1 < divisor && divisor < extent && extent % divisor == 0).then_some((range, divisor))
    })
}
