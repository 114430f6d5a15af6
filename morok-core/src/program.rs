//! A function that has been compiled.

use std::sync::Arc;

use crate::ir::{Id, Ir, Op};
use crate::kernel::Kernel;
use crate::optimise::Decision;
use crate::schedule::Temporary;
use crate::target::{Target, Timing};
use crate::tuning::Knob;

/// A function, compiled for one target.
#[derive(Clone, Debug)]
pub struct Program {
    /// The arena that holds its nodes.
    pub ir: Arc<Ir>,
    /// What it was compiled for.
    pub target: Target,
    /// The function's name.
    pub name: String,
    /// The names of the parameters' and outputs' buffers. The temporaries follow them.
    pub buffers: Vec<String>,
    /// The number of the function's faults.
    pub faults: usize,
    /// The tensors that one kernel stores for another.
    pub temporaries: Vec<Temporary>,
    /// Its kernels, in the order that they run.
    pub launches: Vec<CompiledKernel>,
    /// Whether the size of the pool decides how some of its results are shared out.
    pub uses_pool: bool,
}

impl Program {
    /// The knobs that bear on it. Setting one may bring others into play.
    pub fn knobs(&self) -> Vec<Knob> {
        self.ir.options.tuning.asked()
    }

    /// Its kernels, each followed by the one that undoes it, if any.
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.launches.iter().flat_map(|launch| [&launch.kernel].into_iter().chain(&launch.undo))
    }

    /// Whether its code needs VNNI, beside the features that its target always has.
    pub fn needs_vnni(&self) -> bool {
        let is_dot = |&id: &Id| matches!(self.ir[id].op, Op::Alu(alu) if alu.is_dot());
        self.target.has_vnni() && self.kernels().any(|kernel| kernel.order.iter().any(is_dot))
    }

    /// What was chosen for each nest that had a choice, on a CPU.
    pub fn decisions(&self) -> impl Iterator<Item = &Decision> {
        self.launches.iter().flat_map(|launch| &launch.kernel.plan.decisions)
    }

    /// The cycles that the same choices would be ranked by, under the constants of each of some targets.
    pub fn scores(&self, targets: &[Target]) -> Vec<f64> {
        let mut scores = vec![0.0; targets.len()];
        for quote in self.launches.iter().filter_map(|launch| launch.kernel.plan.quote.as_ref()) {
            for ((score, price), target) in
                scores.iter_mut().zip(quote.prices(&self.ir, targets)).zip(targets)
            {
                *score += price.score(target);
            }
        }
        scores
    }

    /// The seconds that the model expects a call to take on one core of a CPU, at the sizes that it was planned for.
    pub fn seconds(&self) -> f64 {
        self.launches.iter().map(|launch| launch.kernel.plan.price.cycles()).sum::<f64>() / Timing::CLOCK
    }
}

/// One kernel of a program.
#[derive(Clone, Debug)]
pub struct CompiledKernel {
    /// The kernel, after every stage.
    pub kernel: Kernel,
    /// The kernel that puts back what it overwrites, if the call can fail afterwards. On a CPU it is one task, and
    /// borrows the scratch of one of the kernel's.
    pub undo: Option<Kernel>,
    /// Its graph once the loops had their final shape.
    pub loops: Id,
    /// Why the scheduler made it as it is.
    pub notes: Vec<String>,
}
