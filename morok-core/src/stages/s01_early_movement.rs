//! Stage 1 folds movement operations into the indices that read through them, and flattens those to one offset.

use super::{Kernel, Stage, forbid};
use crate::ir::{Ir, Op};
use crate::rewrite::movement::flattened;
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "early_movement",
    run,
    holds: |ir, kernel, _| {
        forbid(ir, kernel, "a movement or an unflattened INDEX is left", |id| match ir[id].op {
            Op::Index => ir[id].src.len() != 3,
            op => matches!(op, Op::Move(_)),
        })
    },
};

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    kernel.sink = flattened(ir, kernel.sink);
}
