//! Stage 16 simplifies the integers that now have widths. They wrap, so the index algebra no longer applies to
//! them: only constants, identities and bounds do.

use super::{Kernel, Stage, settled};
use crate::ir::Ir;
use crate::target::Target;

pub(super) const STAGE: Stage =
    Stage { name: "post_index_symbolic", run, holds: |ir, kernel, target| settled(ir, kernel, target, run) };

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    kernel.sink = ir.simplify(kernel.sink);
}
