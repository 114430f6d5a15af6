//! Lets a fold whose length differs from one output to the next be vectorised across them.

use crate::ir::evaluate::ENDLESS;
use crate::ir::{Id, Ir, Op, OpSet};

/// Makes each such length part of its fold's condition. Lanes that have finished then wait for the others.
pub(super) fn lengths_as_conditions(ir: &mut Ir, root: Id) -> Id {
    ir.transform(root, OpSet::of(&[Op::Fold]), |ir, old, src| {
        let (fold, Some(&range)) = (ir.with_sources(old, src), src.last()) else { return old };
        if ir[fold].op != Op::Fold || ir.is_invariant(ir.extent(range)) {
            return fold;
        }
        let endless = ir.int(ENDLESS);
        let step = ir.range_like(range, endless);
        let active = ir.lt(step, ir.extent(range));
        let mut src = ir.copy_masked(&src[..src.len() - 1], &[(range, step)], range, active);
        src[1] = ir.and(active, src[1]);
        src.push(step);
        ir.with_sources(fold, &src)
    })
}
