//! Stage 4 normalises the graph: constants, identities, like terms, and what bounds decide.

use super::{Kernel, Stage, settled};
use crate::ir::Ir;
use crate::target::Target;

pub(super) const STAGE: Stage =
    Stage { name: "initial_symbolic", run, holds: |ir, kernel, target| settled(ir, kernel, target, run) };

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    kernel.sink = ir.simplify(kernel.sink);
}
