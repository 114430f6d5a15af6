//! Stage 17 runs the target's own rules, while operations are still whole.

use super::{Kernel, Stage, settled};
use crate::ir::Ir;
use crate::rewrite::{Direction, rewrite};
use crate::target::Target;

pub(super) const STAGE: Stage =
    Stage { name: "pre_matcher", run, holds: |ir, kernel, target| settled(ir, kernel, target, run) };

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    kernel.sink = rewrite(ir, kernel.sink, &[target.rules], Direction::TopDown);
}
