//! What the mappings ask about a kernel: its parallel loops, the nests in them, their work and their accesses.

use super::PROCESSORS;
use crate::access::stride;
use crate::ir::evaluate::trips;
use crate::ir::{AxisKind, Id, Ir, Op, OpSet};
use crate::target::Gpu;

const INDEX: OpSet = OpSet::of(&[Op::Index]);
/// What more rows than this all read is better read by neighbouring threads at once than shared out among them.
const MANY_READERS: f64 = 32.0;

/// The outermost loops of a kernel, whose iterations are independent and counted before it runs, and their body.
#[derive(Clone)]
pub(super) struct Root {
    pub ranges: Vec<Id>,
    pub body: Id,
}

impl Root {
    pub fn of(ir: &mut Ir, sink: Id) -> Self {
        // Equal indices are one node only in normal form, which numbering the axes has upset.
        let sink = ir.simplify(sink);
        let effects = ir[sink].src.to_vec();
        let mut root = Self { ranges: Vec::new(), body: ir.group(&effects) };
        while ir[root.body].op == Op::End {
            let ranges = ir.closed(root.body).to_vec();
            let is_parallel = |range: &&Id| {
                ir.axis_kind(**range) == Some(AxisKind::Loop) && ir.is_fixed(ir.extent(**range))
            };
            let (parallel, serial) = ranges.split_at(ranges.iter().take_while(is_parallel).count());
            root.ranges.extend(parallel);
            root.body = ir.end(ir[root.body].src[0], serial);
            if !serial.is_empty() {
                break;
            }
        }
        root
    }

    /// The nests that lie in no loop but the root's, sources first.
    pub fn nests(&self, ir: &Ir) -> Vec<Id> {
        let mut nests = ir.find(self.body, OpSet::CLOSERS);
        nests.retain(|&nest| self.holds(ir, nest));
        nests
    }

    /// Whether a node lies in no loop but the root's.
    pub fn holds(&self, ir: &Ir, id: Id) -> bool {
        ir.live(id).iter().all(|range| self.ranges.contains(range))
    }

    /// The root's loops that a node uses.
    pub fn used_by(&self, ir: &Ir, id: Id) -> Vec<Id> {
        self.ranges.iter().copied().filter(|&range| ir.varies(id, range)).collect()
    }

    /// How many of the root's loops a node lies in.
    pub fn depth_of(&self, ir: &Ir, id: Id) -> usize {
        self.ranges.iter().rposition(|&range| ir.varies(id, range)).map_or(0, |at| at + 1)
    }

    /// Whether it has no scratch and no scatter, so that its body can be copied and moved at will.
    pub fn is_pure(&self, ir: &Ir) -> bool {
        !ir.reaches(self.body, OpSet::BUFFER) && !self.scatters(ir)
    }

    /// Whether it has a scatter, to global memory or to scratch.
    pub fn scatters(&self, ir: &Ir) -> bool {
        let is_scratch = |&after: &Id| matches!(ir[ir.storage(after)].op, Op::Buffer(_));
        ir.reaches(self.body, OpSet::ATOMIC)
            || ir.find(self.body, OpSet::of(&[Op::After])).iter().any(is_scratch)
    }

    /// Whether a thread that meets a fault must end, since bad data could keep one of its loops going. Such a kernel
    /// can have no collective operation.
    pub fn must_end_at_faults(&self, ir: &Ir) -> bool {
        let follows_data = |&nest: &Id| {
            ir[nest].op == Op::Fold && !ir.is_true(ir[nest].src[1])
                || ir.closed(nest).iter().any(|&range| ir.reaches(ir.extent(range), OpSet::MEMORY))
        };
        ir.reaches(self.body, OpSet::CHECK) && ir.find(self.body, OpSet::CLOSERS).iter().any(follows_data)
    }
}

/// The likely number of iterations of some loops.
pub(super) fn size(ir: &Ir, ranges: &[Id]) -> f64 {
    ranges.iter().map(|&range| trips(ir, range)).product()
}

/// The greatest number of them.
pub(super) fn most(ir: &Ir, ranges: &[Id]) -> f64 {
    ranges.iter().map(|&range| ir[ir.extent(range)].max as f64).product()
}

/// The iterations to plan for in some loops inside others. A length that is not known may be far beyond its estimate,
/// which with few rows would be ruinous.
pub(super) fn planned_size(ir: &Ir, ranges: &[Id], rows: &[Id]) -> f64 {
    if most(ir, rows) <= PROCESSORS { most(ir, ranges) } else { size(ir, ranges) }
}

pub(super) fn varies_with_any(ir: &Ir, id: Id, ranges: &[Id]) -> bool {
    ranges.iter().any(|&range| ir.varies(id, range))
}

/// The nodes in the loops of a nest, at any depth.
pub(super) fn inside(ir: &Ir, nest: Id) -> Vec<Id> {
    let mut nodes = ir.walk(nest, |id| id == nest || !ir.varies_within(id, nest));
    nodes.pop();
    nodes
}

/// Whether a nest has no other in it, and no scratch.
pub(super) fn is_leaf(ir: &Ir, nest: Id) -> bool {
    !inside(ir, nest).iter().any(|&id| ir[id].own.meets(OpSet::CLOSERS.union(OpSet::BUFFER)))
}

/// The size of the code of some nodes, in additions.
pub(super) fn weight(ir: &Ir, nodes: &[Id]) -> f64 {
    nodes.iter().map(|&id| price(ir, id)).sum()
}

/// The likely work of running a nest once, in additions.
pub(super) fn work(ir: &Ir, nest: Id) -> f64 {
    let runs = |id: Id| -> f64 {
        ir.live(id).iter().filter(|&&range| !ir.varies(nest, range)).map(|&range| trips(ir, range)).product()
    };
    inside(ir, nest).into_iter().map(|id| price(ir, id) * runs(id)).sum()
}

fn price(ir: &Ir, id: Id) -> f64 {
    match ir[id].op {
        Op::Alu(alu) if !ir[id].dtype.is_index() => f64::from(alu.cost()),
        Op::Fused => 1.0,
        Op::Index => 2.0,
        _ => 0.0,
    }
}

/// The reads under a node.
pub(super) fn reads(ir: &Ir, root: Id) -> Vec<Id> {
    ir.find(root, INDEX).into_iter().filter(|&id| ir.is_read(id)).collect()
}

/// Whether a node is an access to global memory.
pub(super) fn is_global(ir: &Ir, id: Id) -> bool {
    ir[id].op == Op::Index && matches!(ir[ir.storage(id)].op, Op::Global(_))
}

/// The accesses to global memory under a node.
pub(super) fn accesses(ir: &Ir, root: Id) -> Vec<Id> {
    ir.find(root, INDEX).into_iter().filter(|&id| is_global(ir, id)).collect()
}

/// Those that are in the loops of a nest.
pub(super) fn accesses_inside(ir: &Ir, nest: Id) -> Vec<Id> {
    inside(ir, nest).into_iter().filter(|&id| is_global(ir, id)).collect()
}

/// Whether an access moves to a neighbouring element with each step of a range.
pub(super) fn is_contiguous(ir: &Ir, access: Id, range: Id) -> bool {
    matches!(stride(ir, ir[access].src[1], range), Some(1 | -1))
}

/// The likely number of elements that an access touches in a whole kernel.
fn footprint(ir: &Ir, access: Id) -> f64 {
    size(ir, ir.live(access))
}

/// The loops, with the one last along which the most is contiguous. A write counts for a little more than a read.
pub(super) fn contiguous_last(ir: &Ir, ranges: &[Id], accesses: &[Id]) -> Vec<Id> {
    let traffic = |&range: &Id| -> f64 {
        let along = accesses.iter().filter(|&&access| is_contiguous(ir, access, range));
        along.map(|&access| footprint(ir, access) * if ir.is_read(access) { 1.0 } else { 1.5 }).sum()
    };
    let best = ranges.iter().copied().max_by(|a, b| traffic(a).total_cmp(&traffic(b)));
    ranges.iter().copied().filter(|&range| Some(range) != best).chain(best).collect()
}

/// Which way the accesses in the nests of some rows are contiguous.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    /// Along the nests' own loops, so that neighbouring threads should share a row.
    Along,
    /// From one row to the next, so that neighbouring threads should have neighbouring rows.
    Across,
    /// Neither, or all the rows read the same.
    Neither,
}

pub(super) fn direction(ir: &Ir, nests: &[Id], rows: &[Id]) -> Direction {
    let (mut along, mut across) = (0.0, 0.0);
    let readers = |access: Id| -> f64 {
        rows.iter().filter(|&&row| !ir.varies(access, row)).map(|&row| trips(ir, row)).product()
    };
    for &nest in nests {
        for access in accesses_inside(ir, nest) {
            let is_along = |ranges: &[Id]| ranges.iter().any(|&range| is_contiguous(ir, access, range));
            if is_along(rows) {
                across += footprint(ir, access);
            } else if is_along(ir.closed(nest)) && readers(access) <= MANY_READERS {
                along += footprint(ir, access);
            }
        }
    }
    match () {
        () if along > across => Direction::Along,
        () if across > 0.0 => Direction::Across,
        () => Direction::Neither,
    }
}

/// How many iterations of a loop a thread should take together, for the sake of wide accesses. `None` if no access is
/// contiguous along it.
pub(super) fn vector_width(ir: &mut Ir, gpu: Gpu, accesses: &[Id], range: Id) -> Option<i64> {
    let mut leading: Vec<Id> = accesses.iter().copied().filter(|&id| is_contiguous(ir, id, range)).collect();
    let widest = leading.iter().map(|&id| i64::from(ir[id].dtype.bytes())).max()?;
    // Narrow reads that are a few elements apart still share cache lines, but such writes each cost a transaction.
    if leading.iter().any(|&id| !ir.is_read(id)) {
        leading.retain(|&id| !ir.is_read(id));
    }
    let suits = |ir: &mut Ir, width: i64| {
        let is_aligned = |ir: &mut Ir, offset: Id| {
            let backwards = stride(ir, offset, range) == Some(-1);
            let first = ir.int(if backwards { width - 1 } else { 0 });
            let lowest = ir.copy(&[offset], &[(range, first)])[0];
            ir.is_multiple(lowest, width)
        };
        ir.is_multiple(ir.extent(range), width) && leading.iter().any(|&id| is_aligned(ir, ir[id].src[1]))
    };
    let fits = |&width: &i64| gpu.aligned && width * widest <= Gpu::ALIGNMENT;
    Some([16, 8, 4, 2].into_iter().filter(fits).find(|&width| suits(ir, width)).unwrap_or(1))
}
