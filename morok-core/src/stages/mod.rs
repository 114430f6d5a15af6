//! The 22 stages that take a loop nest to a linear form that a renderer can print.

mod s01_early_movement;
mod s02_load_collapse;
mod s03_split_ranges;
mod s04_initial_symbolic;
mod s05_simplify_ranges;
mod s06_split_store;
mod s07_apply_opts;
mod s08_post_opt_symbolic;
mod s09_expander;
mod s10_add_local_buffers;
mod s11_remove_reduce;
mod s12_add_gpu_dims;
mod s13_add_loads;
mod s14_devectorize;
mod s15_lower_index_dtype;
mod s16_post_index_symbolic;
mod s17_pre_matcher;
mod s18_decompositions;
mod s19_final_rewrite;
mod s20_add_control_flow;
mod s21_linearize;
mod s22_cleanup_if;

use crate::ir::verify::{self, Violation};
use crate::ir::{Id, IdMap, Ir, OpSet};
use crate::kernel::Kernel;
use crate::target::Target;

/// The pipeline.
pub const STAGES: [Stage; 22] = [
    s01_early_movement::STAGE,
    s02_load_collapse::STAGE,
    s03_split_ranges::STAGE,
    s04_initial_symbolic::STAGE,
    s05_simplify_ranges::STAGE,
    // The optimiser chooses its actions here. The stages above do not look at the target.
    s06_split_store::STAGE,
    s07_apply_opts::STAGE,
    s08_post_opt_symbolic::STAGE,
    s09_expander::STAGE,
    s10_add_local_buffers::STAGE,
    s11_remove_reduce::STAGE,
    s12_add_gpu_dims::STAGE,
    s13_add_loads::STAGE,
    s14_devectorize::STAGE,
    s15_lower_index_dtype::STAGE,
    s16_post_index_symbolic::STAGE,
    s17_pre_matcher::STAGE,
    s18_decompositions::STAGE,
    s19_final_rewrite::STAGE,
    s20_add_control_flow::STAGE,
    s21_linearize::STAGE,
    s22_cleanup_if::STAGE,
];

/// The number of stages that run once for all targets.
pub(crate) const SHARED_STAGES: usize = 5;

/// The number of stages after which the loops have their final shape.
pub(crate) const LOOP_STAGES: usize = 8;

/// The number of stages after which every rounding is settled, so that knowing more of the sizes changes no bit.
pub(crate) const SETTLED_STAGES: usize = 11;

/// One step of the pipeline.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    /// The name in traces and errors.
    pub name: &'static str,
    /// Does the work.
    pub run: fn(&mut Ir, &mut Kernel, &Target),
    /// What the verifier checks after it, beyond what always holds.
    pub holds: fn(&mut Ir, &Kernel, &Target) -> Result<(), Violation>,
}

impl Stage {
    /// Checks a kernel that has just passed this stage.
    pub fn verify(&self, ir: &mut Ir, kernel: &Kernel, target: &Target) -> Result<(), String> {
        verify::graph(ir, kernel.sink)
            .and_then(|()| verify::list(ir, &kernel.order))
            .and_then(|()| (self.holds)(ir, kernel, target))
            .map_err(|violation| verify::describe(ir, violation))
    }
}

/// Fails if the kernel has a node that `is_wrong` accepts.
fn forbid(
    ir: &Ir,
    kernel: &Kernel,
    what: &'static str,
    is_wrong: impl Fn(Id) -> bool,
) -> Result<(), Violation> {
    ir.topological(kernel.sink).into_iter().find(|&id| is_wrong(id)).map_or(Ok(()), |id| Err((id, what)))
}

/// Fails if the kernel has one of these operations.
fn forbid_ops(ir: &Ir, kernel: &Kernel, what: &'static str, ops: OpSet) -> Result<(), Violation> {
    forbid(ir, kernel, what, |id| ir[id].own.meets(ops))
}

/// Fails if running a stage again would change the kernel.
fn settled(
    ir: &mut Ir,
    kernel: &Kernel,
    target: &Target,
    run: fn(&mut Ir, &mut Kernel, &Target),
) -> Result<(), Violation> {
    // What the arena remembers would make the second run agree with the first.
    let (remembered, mut again) = (ir.simplified.take(), kernel.clone());
    run(ir, &mut again, target);
    ir.simplified = remembered;
    let mut kept = IdMap::<()>::default();
    for id in ir.topological(again.sink) {
        kept.insert(id, ());
    }
    forbid(ir, kernel, "running the stage again changes a node", |id| !kept.contains(id))
}
