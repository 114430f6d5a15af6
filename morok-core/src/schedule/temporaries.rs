//! Makes temporaries for the results of reductions, and lets those whose lives do not overlap share a buffer.

use super::{Nest, Schedule, Temporary};
use crate::ir::{AxisKind, DType, Id, Ir, Op, OpSet};

const GLOBAL: OpSet = OpSet::of(&[Op::Global(0)]);

/// The temporaries of a schedule.
pub(crate) struct Temporaries<'a> {
    pub all: &'a mut Vec<Temporary>,
    /// The number of the first one's buffer.
    pub first: u32,
}

impl Temporaries<'_> {
    /// A kernel that stores the results of a reduction over some ranges, and reads of those at other indices.
    pub fn store(
        &mut self,
        ir: &mut Ir,
        reduce: Id,
        ranges: &[Id],
        indices: &[Id],
        note: &str,
    ) -> (Nest, Vec<Id>) {
        let (shape, always): (Vec<Id>, Id) =
            (ranges.iter().map(|&range| ir.extent(range)).collect(), ir.bool(true));
        let (written, read) = (ir.flatten(ranges, &shape), ir.flatten(indices, &shape));
        let (mut stores, mut reads) = (Vec::new(), Vec::new());
        for result in ir.results(reduce) {
            let elem = ir[result].dtype.elem();
            let buffer = ir.node(Op::Global(self.first + self.all.len() as u32), DType::pointer(elem), &[]);
            self.all.push(Temporary { elem, shape: shape.clone() });
            stores.push(ir.write(buffer, written, always, result));
            reads.push(ir.read(buffer, read, always));
        }
        let stores = ir.group(&stores);
        let body = ir.end(stores, ranges);
        (Nest { sink: ir.node(Op::Sink, DType::VOID, &[body]), undo: None, notes: vec![note.into()] }, reads)
    }

    /// A kernel that stores all the results of a reduction, and reads of them that can take their place.
    pub fn hoist(&mut self, ir: &mut Ir, reduce: Id, note: &str) -> (Nest, Vec<Id>) {
        let indices = ir.live(reduce).to_vec();
        let (copy, ranges) = detached(ir, reduce, &indices);
        self.store(ir, copy, &ranges, &indices, note)
    }
}

/// A copy of a reduction for a kernel of its own, and the loops that take the place of these there.
pub(super) fn detached(ir: &mut Ir, reduce: Id, outer: &[Id]) -> (Id, Vec<Id>) {
    let twin = |&range: &Id| (range, ir.range(ir.extent(range), ir.axis(range).unwrap_or(0), AxisKind::Loop));
    let pairs: Vec<(Id, Id)> = outer.iter().map(twin).collect();
    (ir.copy(&[reduce], &pairs)[0], pairs.iter().map(|pair| pair.1).collect())
}

/// Renumbers the temporaries, of which `first` is the first, so that they need the fewest buffers.
pub fn share(ir: &mut Ir, schedule: &mut Schedule, first: u32) {
    if schedule.temporaries.len() < 2 {
        return;
    }
    let used = |ir: &Ir, sink: Id| -> Vec<(Id, usize)> {
        let number = |id: Id| {
            if let Op::Global(buffer) = ir[id].op {
                Some((id, buffer.checked_sub(first)? as usize))
            } else {
                None
            }
        };
        ir.find(sink, GLOBAL).into_iter().filter_map(number).collect()
    };
    let mut last_use = vec![0; schedule.temporaries.len()];
    for (at, kernel) in schedule.kernels.iter().enumerate() {
        // What an undo kernel reads is wanted until the call ends.
        for (sink, until) in [(Some(kernel.sink), at), (kernel.undo, usize::MAX)] {
            for (_, temporary) in sink.map(|sink| used(ir, sink)).unwrap_or_default() {
                last_use[temporary] = last_use[temporary].max(until);
            }
        }
    }
    let old = std::mem::take(&mut schedule.temporaries);
    let (mut slots, mut busy_until) = (vec![None; old.len()], Vec::new());
    for (at, kernel) in schedule.kernels.iter_mut().enumerate() {
        for sink in [Some(&mut kernel.sink), kernel.undo.as_mut()].into_iter().flatten() {
            let mut pairs = Vec::new();
            for (id, temporary) in used(ir, *sink) {
                let slot = *slots[temporary].get_or_insert_with(|| {
                    let free = (0..busy_until.len())
                        .find(|&slot| busy_until[slot] < at && schedule.temporaries[slot] == old[temporary]);
                    let slot = free.unwrap_or(busy_until.len());
                    if free.is_none() {
                        schedule.temporaries.push(old[temporary].clone());
                        busy_until.push(0);
                    }
                    busy_until[slot] = last_use[temporary];
                    slot
                });
                pairs.push((id, ir.node(Op::Global(first + slot as u32), ir[id].dtype, &[])));
            }
            *sink = ir.replace(*sink, &pairs);
        }
    }
}
