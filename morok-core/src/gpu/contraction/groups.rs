//! Products by groups of four warps, which Hopper's tensor cores need for their full rate.
//!
//! They read their operands from shared memory by themselves, and run while the threads go on to fetch later slices. A
//! thread's accumulators are one long vector, with the layout of a row of [`fragments`](super::fragments).

use super::Contraction;
use super::fragments::SQUARE;
use super::source::Source;
use super::staging::{LINE, Ring, Staged};
use crate::gpu::nest::size;
use crate::ir::{DType, Id, Ir, Op};
use crate::target::Gpu;

/// The warps in a group.
pub(super) const WARPS: i64 = 4;
/// The multiprocessors that the blocks are counted against.
const PROCESSORS: f64 = 132.0;
/// What a row or a column of a tile costs to bring in, beside an output's cost of 1 to multiply.
const FETCH: i64 = 48;

/// Whether groups should multiply a contraction: it fills more than half of their smallest tile, and these operands
/// are half floats that can be streamed. Large tiles leave no registers for bringing them in piecemeal.
pub(super) fn suit(ir: &Ir, gpu: Gpu, contraction: &Contraction, sources: &[Source]) -> bool {
    gpu.has_group_products()
        && contraction.sides.iter().all(|side| size(ir, side) > (LINE / 2) as f64)
        && sources.iter().all(|source| ir[source.value].dtype.elem().is_half() && source.is_streamed(ir, gpu))
}

/// The tile with which the last block ends soonest.
pub(super) fn tile(ir: &Ir, contraction: &Contraction) -> [i64; 2] {
    let widest = if contraction.has_passes(ir) { 2 * LINE } else { 4 * LINE };
    let tiles =
        [[2, 4], [2, 2], [1, 4], [1, 2], [2, 1], [1, 1]].map(|squares| squares.map(|count| count * LINE));
    let time = |tile: &[i64; 2]| {
        let along = |at: usize| (size(ir, &contraction.sides[at]) / tile[at] as f64).ceil();
        let waves = (size(ir, &contraction.batch) * along(0) * along(1) / PROCESSORS).ceil();
        waves * (tile[0] * tile[1] + FETCH * (tile[0] + tile[1])) as f64
    };
    let fitting = tiles.into_iter().filter(|tile| tile[1] <= widest);
    fitting.min_by(|a, b| time(a).total_cmp(&time(b))).expect("the smallest tile fits")
}

/// The ring for slices of this size. A product is still running while the next starts, so two slots are in use, and at
/// least two more should be on their way. Beyond that, it is better to leave room for a second block.
pub(super) fn ring(gpu: Gpu, slice_bytes: i64, slices: f64) -> Ring {
    let room = i64::from(gpu.shared_bytes - Gpu::BARRIER_BYTES) / slice_bytes;
    let stages = if room >= 8 { room / 2 } else { room }.min(6).min(slices.ceil() as i64 + 1);
    Ring { stages: stages.max(3), lag: 1 }
}

/// The first row of the group that has a row.
pub(super) fn first_row(ir: &mut Ir, row: Id) -> Id {
    let group = ir.div(row, LINE);
    ir.mul(group, LINE)
}

/// Where each step of a slice starts in a ring, for the rows or columns from `first` on.
pub(super) fn places(
    ir: &mut Ir,
    staged: &Staged,
    (ring, slice): (Id, Id),
    first: Id,
    steps: i64,
) -> Vec<Id> {
    let place = |step: i64| {
        let (term, always) = (ir.int(step * SQUARE), ir.bool(true));
        let offset = staged.offset(ir, slice, first, term);
        ir.node(Op::Index, DType::pointer(ir[ring].dtype.elem()), &[ring, offset, always])
    };
    (0..steps).map(place).collect()
}

/// Starts adding the products of the operands of each step to some sums. `across` says of each operand in shared memory
/// whether its lines are across the terms.
pub(super) fn multiply(ir: &mut Ir, sums: Id, [left, right]: [&[Id]; 2], across: [bool; 2]) -> Id {
    let steps = left.iter().zip(right).flat_map(|(&a, &b)| [a, b]);
    ir.node(Op::GroupProduct(across), ir[sums].dtype, &[sums].into_iter().chain(steps).collect::<Vec<_>>())
}

/// Some sums, after other nodes and once at most `pending` products are running.
pub(super) fn wait(ir: &mut Ir, sums: Id, after: &[Id], pending: i64) -> Id {
    ir.node(Op::Await(pending as u32), ir[sums].dtype, &[&[sums], after].concat())
}
