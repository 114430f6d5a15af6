//! Gives no tasks to the kernels that work only for empty results, and no memory to their temporaries.
//!
//! A tensor of shape `[0, 1 << 40]` costs its caller nothing, but a value for each of its columns would, and so would
//! a loop over them that has an empty one inside.

use std::collections::BTreeSet;

use super::Schedule;
use crate::ir::{Id, Ir, Op, OpSet};

/// A need with more cases than this is taken to arise whenever they all could, which keeps its formula short.
const MOST_CASES: usize = 4;

/// When something is needed: in any of these cases, each of which is some extents that are all positive.
#[derive(Clone, Default)]
struct Need(Vec<BTreeSet<Id>>);

impl Need {
    fn add(&mut self, case: BTreeSet<Id>) {
        if self.0.iter().any(|other| other.is_subset(&case)) {
            return;
        }
        self.0.retain(|other| !case.is_subset(other));
        self.0.push(case);
        if self.0.len() > MOST_CASES {
            self.0 = Vec::from_iter(self.0.drain(..).reduce(|a, b| &a & &b));
        }
    }

    /// Adds the cases of another need, for a tensor of this shape that has elements.
    fn add_unless_empty(&mut self, ir: &Ir, other: &Self, shape: &[Id]) {
        if shape.iter().all(|&extent| ir[extent].max > 0) {
            let doubtful = shape.iter().copied().filter(|&extent| ir[extent].min <= 0).collect();
            other.0.iter().for_each(|case| self.add(case | &doubtful));
        }
    }

    /// A count, or 0 for a call that does not have this need.
    fn limit(&self, ir: &mut Ir, count: Id) -> Id {
        let mut cases = Vec::new();
        for case in &self.0 {
            let Some(least) = case.iter().copied().reduce(|a, b| ir.min(a, b)) else { return count };
            cases.push(least);
        }
        let Some(most) = cases.into_iter().reduce(|a, b| ir.max(a, b)) else { return ir.int(0) };
        ir.unless_empty(count, most)
    }
}

/// For each kernel, 1 in the calls that need it and 0 in the others. It works back from the parameters and results, and
/// empties each temporary for the calls in which no kernel that uses it runs.
pub fn needs(ir: &mut Ir, schedule: &mut Schedule) -> Vec<Id> {
    let (always, first) = (Need(vec![BTreeSet::new()]), schedule.operands.len());
    let temporaries = schedule.temporaries.iter().map(|temporary| &temporary.shape);
    let shapes: Vec<&Vec<Id>> = schedule.operands.iter().chain(temporaries).collect();
    if shapes.iter().copied().flatten().all(|&extent| ir[extent].min > 0) {
        return vec![ir.int(1); schedule.kernels.len()];
    }
    let mut buffers = vec![always; first];
    buffers.resize(shapes.len(), Need::default());
    let number = |place: Id| if let Op::Global(buffer) = ir[place].op { Some(buffer as usize) } else { None };
    let mut kernels = vec![Need::default(); schedule.kernels.len()];
    for (nest, need) in schedule.kernels.iter().zip(&mut kernels).rev() {
        let writes = ir.find(nest.sink, OpSet::WRITES);
        for buffer in writes.into_iter().filter_map(|write| number(ir.storage(ir[write].src[0]))) {
            need.add_unless_empty(ir, &buffers[buffer], shapes[buffer]);
        }
        let sinks = [nest.sink].into_iter().chain(nest.undo);
        for buffer in sinks.flat_map(|sink| ir.find(sink, OpSet::of(&[Op::Global(0)]))).filter_map(number) {
            need.0.iter().for_each(|case| buffers[buffer].add(case.clone()));
        }
    }
    for (temporary, need) in schedule.temporaries.iter_mut().zip(&buffers[first..]) {
        if let Some(extent) = temporary.shape.first_mut() {
            *extent = need.limit(ir, *extent);
        }
    }
    let one = ir.int(1);
    kernels.iter().map(|need| need.limit(ir, one)).collect()
}
