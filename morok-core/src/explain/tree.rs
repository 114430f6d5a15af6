//! The loops of a kernel, under the names that its source has for them.

use std::fmt::Write;

use crate::ir::evaluate::{ENDLESS, size};
use crate::ir::{AxisKind, Bodies, Id, Ir, Op, OpSet};
use crate::optimise::Plan;

pub(super) struct Tree<'a> {
    pub ir: &'a Ir,
    pub bodies: Bodies,
    pub vars: &'a [u64],
    pub plan: &'a Plan,
}

impl Tree<'_> {
    /// Writes the nests in a loop. One that has no iterations for these variables is left out.
    pub fn loops(&self, scope: Option<Id>, depth: usize, text: &mut String) {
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
    pub fn work(&self, scope: Option<Id>) -> f64 {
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
        let label = match self.plan.labels.get(axis as usize) {
            None if kind == AxisKind::Unroll => " over the terms of a group".into(),
            None => " over both borders".into(),
            Some(label) if label.is_empty() => String::new(),
            Some(label) => format!(" over {label}"),
        };
        Some(match kind {
            AxisKind::Loop => format!("loop{label}: {count}"),
            AxisKind::Ordered => format!("loop{label}, in order: {count}"),
            AxisKind::Reduce => format!("reduce{label}: {count}"),
            AxisKind::Upcast | AxisKind::Unroll => {
                format!("{count} at a time{}", label.replacen(" over", ", along", 1))
            }
            AxisKind::Global => format!("blocks{label}: {count}"),
            AxisKind::Local | AxisKind::Warp => format!("threads{label}: {count}"),
            AxisKind::GroupReduce => format!("reduce across threads{label}: {count}"),
            AxisKind::Thread => format!("tasks{label}: {count}"),
        })
    }
}
