//! Stage 7 applies the optimiser's actions.

use super::{Kernel, Stage, forbid};
use crate::ir::Ir;
use crate::optimise;
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "apply_opts",
    run,
    holds: |ir, kernel, _| {
        forbid(ir, kernel, "lanes have no constant extent, or decide the extent of a loop", |id| {
            ir.is_lanes(id) && ir.as_int(ir.extent(id)).is_none()
                || ir.axis(id).is_some() && ir.live(ir.extent(id)).iter().any(|&range| ir.is_lanes(range))
        })
    },
};

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    if let Some(gpu) = target.gpu {
        crate::gpu::map(ir, kernel, gpu);
    }
    kernel.sink = optimise::apply(ir, kernel.sink, &kernel.plan);
}
