//! Describes what a call would run.

use std::fmt::Write;

use crate::ir::evaluate::{ENDLESS, size};
use crate::ir::{AxisKind, Bodies, Id, Ir, Op, OpSet, Scopes};
use crate::program::{Launch, Program};

/// What a call would run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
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
    /// What a call with these variables would run.
    pub fn plan(&self, vars: &[u64]) -> Plan {
        let value = |id: Id| size(&self.ir, id, vars).max(0) as usize;
        let bytes = self.temporaries.iter().map(|temporary| temporary.bytes(&self.ir, vars));
        // Every block of a GPU has its scratch at once.
        let workers =
            |launch: &Launch| if self.target.gpu.is_some() { value(launch.kernel.tasks) } else { 1 };
        let scratch =
            self.launches.iter().map(|launch| value(launch.kernel.scratch).saturating_mul(workers(launch)));
        let scratch = scratch.max().unwrap_or(0);
        let (mut text, mut heaviest) = (String::new(), (0.0, 0));
        for (number, launch) in self.launches.iter().enumerate() {
            let _ = writeln!(text, "kernel {number} of `{}`: {}", self.name, launch.notes.join("; "));
            let (ir, order) = (&*self.ir, self.ir.topological(launch.loops));
            let tree = Tree { ir, bodies: Scopes::new(ir, &order).bodies(ir, &order), vars };
            tree.loops(None, 1, &mut text);
            self.describe(launch, &order, vars, &mut text);
            let work = tree.work(None);
            if work > heaviest.0 {
                heaviest = (work, self.tasks(launch, vars));
            }
        }
        Plan {
            text,
            kernels: self.launches.len(),
            tasks: heaviest.1,
            scratch_bytes: bytes.fold(scratch, usize::saturating_add),
        }
    }

    /// The tasks of a kernel that can run at once.
    fn tasks(&self, Launch { kernel, .. }: &Launch, vars: &[u64]) -> usize {
        let is_shared = kernel.plan.parallel.is_some_and(|parallel| size(&self.ir, parallel, vars) != 0);
        let tasks = size(&self.ir, kernel.tasks, vars).max(0) as usize;
        if is_shared || self.target.gpu.is_some() { tasks } else { tasks.min(1) }
    }

    fn describe(&self, launch: &Launch, order: &[Id], vars: &[u64], text: &mut String) {
        let (ir, kernel) = (&*self.ir, &launch.kernel);
        if self.target.gpu.is_some() {
            text.push_str(&crate::gpu::describe(ir, kernel, vars));
        } else {
            let width = kernel.order.iter().map(|&id| ir[id].dtype.lanes).max().unwrap_or(1);
            let _ = if width > 1 {
                writeln!(text, "  vector width: {width} lanes ({})", self.target.name)
            } else {
                writeln!(text, "  vector width: 1 (scalar)")
            };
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

struct Tree<'a> {
    ir: &'a Ir,
    bodies: Bodies,
    vars: &'a [u64],
}

impl Tree<'_> {
    /// Writes the nests in a loop. One that has no iterations for these variables is left out.
    fn loops(&self, scope: Option<Id>, depth: usize, text: &mut String) {
        for &closer in self.bodies.of(scope).iter().filter(|&&id| self.ir[id].op.is_closer()) {
            let mut depth = depth;
            for &range in self.ir.closed(closer) {
                let Some(line) = self.line(range) else { break };
                let _ = writeln!(text, "{:indent$}{line}", "", indent = depth * 2);
                depth += usize::from(!self.ir.is_lanes(range));
                self.loops(Some(range), depth, text);
            }
        }
    }

    /// The operations in one iteration of a loop, roughly. Each loop in it counts as running at least once.
    fn work(&self, scope: Option<Id>) -> f64 {
        let body = self.bodies.of(scope);
        let nest = |&closer: &Id| {
            let trips = |range: Id| size(self.ir, self.ir.extent(range), self.vars).max(1) as f64;
            let ranges = self.ir.closed(closer).iter().rev();
            ranges.fold(0.0, |inner, &range| trips(range) * (self.work(Some(range)) + inner))
        };
        body.len() as f64 + body.iter().filter(|&&id| self.ir[id].op.is_closer()).map(nest).sum::<f64>()
    }

    fn line(&self, range: Id) -> Option<String> {
        let (ir, extent) = (self.ir, self.ir.extent(range));
        let Op::Range { axis, kind, .. } = ir[range].op else { return None };
        // A range counts as 0 here, which gives the extent of the first tile.
        let first = size(ir, extent, self.vars);
        let count = match () {
            () if first >= ENDLESS => "until its condition fails".into(),
            () if ir.reaches(extent, OpSet::MEMORY) => "a number read from data".into(),
            () if ir.is_invariant(extent) => (first > 0).then(|| first.to_string())?,
            () => format!("{first} at first"),
        };
        let axis = if axis == u32::MAX { "both borders".into() } else { format!("axis {axis}") };
        Some(match kind {
            AxisKind::Loop => format!("loop over {axis}: {count}"),
            AxisKind::Ordered => format!("loop over {axis}, in order: {count}"),
            AxisKind::Reduce => format!("reduce over {axis}: {count}"),
            AxisKind::Upcast | AxisKind::Unroll => format!("{count} at a time"),
            AxisKind::Global => format!("blocks along {axis}: {count}"),
            AxisKind::Local | AxisKind::Warp => format!("threads along {axis}: {count}"),
            AxisKind::GroupReduce => format!("reduce over the threads along {axis}: {count}"),
            AxisKind::Thread => format!("tasks along {axis}: {count}"),
        })
    }
}
