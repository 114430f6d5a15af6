//! Lowers a reduction over threads: a butterfly of shuffles within each warp, then shared memory between warps.
//!
//! Every thread of a group ends with the result, and the order of the operations depends only on the sizes.

use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, DType, Id, Ir, Op};
use crate::scalar::Alu;
use crate::target::Gpu;

/// The kernel without `GroupReduce` ranges.
pub(super) fn lower(ir: &mut Ir, sink: Id) -> Id {
    let locals = ir.ranges_of(sink, AxisKind::is_in_block);
    ir.replace_reductions(sink, |ir, reduce| {
        let group =
            *ir.closed(reduce).last().filter(|&&range| ir.axis_kind(range) == Some(AxisKind::GroupReduce))?;
        let at = locals.iter().position(|&local| ir.axis(local) == ir.axis(group))?;
        let (slots, terms) = (ir.slots(reduce), ir.body(reduce).to_vec());
        let terms = ir.copy(&terms, &[(group, locals[at])]);
        Some(Group::new(ir, &locals, at).reduce(ir, &slots, &terms))
    })
}

/// The threads whose numbers differ only in one digit. Its extent and stride are powers of two.
struct Group {
    thread: Id,
    threads: i64,
    stride: i64,
    members: i64,
}

impl Group {
    fn new(ir: &mut Ir, locals: &[Id], at: usize) -> Self {
        let extents: Vec<Id> = locals.iter().map(|&range| ir.extent(range)).collect();
        let thread = ir.flatten(locals, &extents);
        let product = |extents: &[Id]| extents.iter().map(|&extent| ir[extent].max as i64).product();
        Self {
            thread,
            threads: product(&extents),
            stride: product(&extents[at + 1..]),
            members: product(&extents[at..=at]),
        }
    }

    fn reduce(&self, ir: &mut Ir, slots: &[Slot], terms: &[Id]) -> Vec<Id> {
        let (mut values, mut distance, end) = (terms.to_vec(), self.stride, self.stride * self.members);
        while distance < end.min(Gpu::WARP) {
            let mask = ir.int(distance);
            let partner = ir.alu(Alu::Xor, &[self.thread, mask]);
            let others: Vec<Id> = values.iter().map(|&value| ir.exchange(value, partner)).collect();
            values = ir.combine(slots, &values, &others, false);
            distance *= 2;
        }
        if distance == end {
            values
        } else {
            self.between_warps(ir, slots, &values, distance, end / distance)
        }
    }

    /// Combines the values of `count` threads that are `distance` apart. Each thread has a word of its own for each
    /// value, so no access has a conflict of banks.
    fn between_warps(
        &self,
        ir: &mut Ir,
        slots: &[Slot],
        values: &[Id],
        distance: i64,
        count: i64,
    ) -> Vec<Id> {
        let all = ir.node(Op::Group, DType::VOID, values);
        let (lanes, mut outer): (Vec<Id>, Vec<Id>) =
            ir.live(all).iter().partition(|&&range| ir.is_lanes(range));
        outer.retain(|&range| !ir.axis_kind(range).is_some_and(AxisKind::is_in_block));
        let extents: Vec<Id> = lanes.iter().map(|&range| ir.extent(range)).collect();
        let (lane, width, always) = (ir.flatten(&lanes, &extents), ir.product(&extents), ir.bool(true));
        let (size, own) = (ir.mul(width, self.threads), ir.affine(lane, self.threads, self.thread));
        let size = ir.simplify(size);
        let buffers: Vec<Id> = values.iter().map(|&value| ir.buffer(ir[value].dtype, size, &outer)).collect();
        let stores: Vec<Id> = buffers
            .iter()
            .zip(values)
            .map(|(&buffer, &value)| ir.write(buffer, own, always, value))
            .collect();
        let fill = ir.group(&stores);
        let (group, within) = (ir.div(self.thread, distance * count), ir.rem(self.thread, distance));
        let first = ir.affine(group, distance * count, within);
        let first = ir.affine(lane, self.threads, first);
        let mut totals: Option<Vec<Id>> = None;
        for member in 0..count {
            let offset = ir.add(first, member * distance);
            let read = |&buffer: &Id| {
                let filled = ir.bufferize(buffer, fill);
                ir.read(filled, offset, always)
            };
            let next: Vec<Id> = buffers.iter().map(read).collect();
            totals = Some(totals.map(|totals| ir.combine(slots, &totals, &next, false)).unwrap_or(next));
        }
        totals.unwrap_or_default()
    }
}
