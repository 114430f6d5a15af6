//! What the mappings and the stages work on.

use crate::ir::{Id, Ir, print};
use crate::optimise::Plan;

/// A kernel on its way through the stages.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The root of its graph.
    pub sink: Id,
    /// The optimiser's actions.
    pub plan: Plan,
    /// The bytes of scratch that a task needs, from stage 10. It is a multiple of 64.
    pub scratch: Id,
    /// The number of tasks, from stage 12. On a GPU they are the blocks of a grid of one dimension, and are within its
    /// limit. A kernel that has none must not be launched.
    pub tasks: Id,
    /// The threads in a block of one dimension, from stage 12. On a CPU it is 1.
    pub threads: u32,
    /// The bytes of shared memory that a block needs, from stage 10. They are dynamic, and may be more than 48 KiB.
    pub shared: u32,
    /// The linear form, from stage 21.
    pub order: Vec<Id>,
    /// The `MATRIX` nodes in that.
    pub matrices: Vec<Id>,
}

impl Kernel {
    /// A kernel that has passed no stage.
    pub fn new(ir: &mut Ir, sink: Id) -> Self {
        Self {
            sink,
            plan: Plan::default(),
            scratch: ir.int(0),
            tasks: ir.int(1),
            threads: 1,
            shared: 0,
            order: Vec::new(),
            matrices: Vec::new(),
        }
    }

    /// The IR as text.
    pub fn listing(&self, ir: &Ir) -> String {
        if self.order.is_empty() { print::graph(ir, self.sink) } else { print::list(ir, &self.order) }
    }
}
