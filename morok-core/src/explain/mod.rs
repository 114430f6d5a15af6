//! Describes what a call would run.

mod decisions;
mod tree;

use std::fmt::Write;

use crate::ir::evaluate::size;
use crate::ir::{Id, Op, OpSet, Scopes};
use crate::program::{CompiledKernel, Program};
use tree::Tree;

/// What a call would run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    /// Each loop nest, with the reasons for its shape.
    pub text: String,
    /// The number of kernels.
    pub kernels: usize,
    /// The tasks of the kernel that has the most work. On a GPU they are blocks.
    pub tasks: usize,
    /// The temporaries, and the scratch of one worker.
    pub scratch_bytes: usize,
}

impl Program {
    /// What a call with these variables would run. One more than the function has is the size of the pool.
    pub fn plan(&self, vars: &[u64]) -> Explanation {
        let value = |id: Id| size(&self.ir, id, vars).max(0) as usize;
        let bytes = self.temporaries.iter().map(|temporary| temporary.bytes(&self.ir, vars));
        // Every block of a GPU has its scratch at once.
        let workers =
            |launch: &CompiledKernel| if self.target.gpu.is_some() { value(launch.kernel.tasks) } else { 1 };
        let scratch =
            self.launches.iter().map(|launch| value(launch.kernel.scratch).saturating_mul(workers(launch)));
        let scratch = scratch.max().unwrap_or(0);
        let (mut text, mut heaviest) = (String::new(), (0.0, 0));
        for (number, launch) in self.launches.iter().enumerate() {
            let _ = writeln!(text, "kernel {number} of `{}`: {}", self.name, launch.notes.join("; "));
            let (ir, order) = (&*self.ir, self.ir.topological(launch.loops));
            let tree = Tree {
                ir,
                bodies: Scopes::new(ir, &order).bodies(ir, &order),
                vars,
                plan: &launch.kernel.plan,
            };
            tree.loops(None, 1, &mut text);
            self.describe(launch, &order, vars, &mut text);
            if self.target.gpu.is_none() {
                decisions::describe(&launch.kernel.plan, &mut text);
            }
            let work = tree.work(None);
            if work > heaviest.0 {
                heaviest = (work, self.tasks(launch, vars));
            }
        }
        Explanation {
            text,
            kernels: self.launches.len(),
            tasks: heaviest.1,
            scratch_bytes: bytes.fold(scratch, usize::saturating_add),
        }
    }

    /// The tasks of a kernel that can run at once.
    fn tasks(&self, CompiledKernel { kernel, .. }: &CompiledKernel, vars: &[u64]) -> usize {
        let is_shared = kernel.plan.parallel.is_some_and(|parallel| size(&self.ir, parallel, vars) != 0);
        let tasks = size(&self.ir, kernel.tasks, vars).max(0) as usize;
        if is_shared || self.target.gpu.is_some() { tasks } else { tasks.min(1) }
    }

    fn describe(&self, launch: &CompiledKernel, order: &[Id], vars: &[u64], text: &mut String) {
        let (ir, kernel) = (&*self.ir, &launch.kernel);
        if self.target.gpu.is_some() {
            text.push_str(&crate::gpu::describe(ir, kernel, vars));
        } else {
            let _ = writeln!(text, "  vector width: {}", decisions::width(ir, kernel, &self.target));
            let _ = match self.tasks(launch, vars) {
                0 | 1 => writeln!(text, "  threads: 1, the caller's"),
                tasks => writeln!(text, "  threads: {tasks} tasks, shared by the pool"),
            };
        }
        let streams = |reads: bool| {
            let writes = order.iter().filter(|&&id| ir[id].own.meets(OpSet::WRITES));
            let written: Vec<Id> = writes.map(|&id| ir[id].src[0]).collect();
            let accesses = order.iter().filter_map(|id| match ir[*id].op {
                Op::Index | Op::Matrix if written.contains(id) != reads => Some(&ir[*id].src[0]),
                _ => None,
            });
            let mut buffers: Vec<u32> = accesses
                .filter_map(
                    |&id| if let Op::Global(buffer) = ir[ir.storage(id)].op { Some(buffer) } else { None },
                )
                .collect();
            buffers.sort_unstable();
            buffers.dedup();
            let name = |&buffer: &u32| {
                self.buffers
                    .get(buffer as usize)
                    .cloned()
                    .unwrap_or_else(|| format!("temporary {}", buffer as usize - self.buffers.len()))
            };
            format!("{} ({})", buffers.len(), buffers.iter().map(name).collect::<Vec<_>>().join(", "))
                .replace(" ()", "")
        };
        let bypasses = order.iter().any(|&id| matches!(ir[id].src[..], [_, _, when] if ir[id].op == Op::Store && size(ir, when, vars) != 0));
        let _ = writeln!(
            text,
            "  memory streams: reads {}, writes {}{}",
            streams(true),
            streams(false),
            if bypasses { ", past the caches" } else { "" }
        );
        let scratch = size(ir, kernel.scratch, vars);
        if scratch > 0 {
            let _ = writeln!(text, "  scratch: {scratch} bytes for each worker");
        }
        for note in &kernel.plan.notes {
            let _ = writeln!(text, "  note: {note}");
        }
    }
}
