//! Stage 12 replaces the parallel ranges with the number of the task, taken apart into one digit for each.
//!
//! On a GPU the tasks are blocks, and the ranges within a block are digits of the thread's number. Both have one
//! dimension, whose limit is the highest. If there could be too many tasks, each block takes several in turn.

use super::{Kernel, Stage, forbid};
use crate::ir::{AxisKind, DType, Id, IdMap, Ir, Op, OpSet};
use crate::target::{Gpu, Target};

pub(super) const STAGE: Stage = Stage {
    name: "add_gpu_dims",
    run,
    holds: |ir, kernel, target| {
        let is_too_large =
            ir[kernel.tasks].max > Gpu::MOST_BLOCKS.into() || i64::from(kernel.threads) > Gpu::MOST_THREADS;
        if target.gpu.is_some() && is_too_large {
            return Err((kernel.sink, "the launch is beyond the limits"));
        }
        let is_parallel = |kind: AxisKind| kind.is_task() || kind.is_in_block();
        forbid(ir, kernel, "a parallel range is left", |id| ir.axis_kind(id).is_some_and(is_parallel))
    },
};

/// The blocks of a grid that cannot have one for each task. A power of two is cheap to divide by.
const BLOCKS: i64 = 1 << 30;
/// The most blocks that have scratch in global memory. They are enough to fill a GPU.
const BLOCKS_WITH_SCRATCH: i64 = 2048;
/// The scratch that they may have in all, unless one needs more by itself.
const SCRATCH_BYTES: i64 = 256 << 20;

/// Whether a block of a GPU may take more than one task, once stage 10 has laid out the scratch.
pub(super) fn has_rounds(ir: &mut Ir, kernel: &Kernel) -> bool {
    let tasks = count(ir, &ir.ranges_of(kernel.sink, AxisKind::is_task));
    ir[tasks].max > if ir.is_zero(kernel.scratch) { Gpu::MOST_BLOCKS.into() } else { 1 }
}

fn count(ir: &mut Ir, ranges: &[Id]) -> Id {
    let extents: Vec<Id> = ranges.iter().map(|&range| ir.extent(range)).collect();
    let count = ir.product(&extents);
    ir.simplify(count)
}

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    let mut parallel = ir.ranges_of(kernel.sink, |kind| kind.is_task() || kind.is_in_block());
    if parallel.is_empty() {
        return;
    }
    let locals: Vec<Id> =
        parallel.extract_if(.., |range| !ir.axis_kind(*range).is_some_and(AxisKind::is_task)).collect();
    let (tasks, threads) = (count(ir, &parallel), count(ir, &locals));
    (kernel.tasks, kernel.threads) = (tasks, ir[threads].max as u32);
    let (task, round) = if target.gpu.is_some() && has_rounds(ir, kernel) {
        let (task, round) = in_rounds(ir, kernel);
        (task, Some(round))
    } else {
        (ir.node(Op::Special, DType::INDEX, &[tasks]), None)
    };
    let mut digits = IdMap::default();
    for (ranges, mut rest) in [(parallel, task), (locals, ir.node(Op::ThreadId, DType::INDEX, &[threads]))] {
        for (at, &range) in ranges.iter().enumerate().rev() {
            digits.insert(range, if at == 0 { rest } else { ir.rem(rest, ir.extent(range)) });
            rest = ir.div(rest, ir.extent(range));
        }
    }
    kernel.sink =
        ir.transform(kernel.sink, OpSet::RANGE, |ir, old, src| match (digits.get(old), ir[old].op, round) {
            (Some(digit), ..) => digit,
            (_, Op::End, _) => ir.end(src[0], &src[1..]),
            (_, Op::Sink, Some(round)) => {
                let body = ir.group(src);
                let body = ir.end(body, &[round]);
                ir.with_sources(old, &[body])
            }
            _ => ir.with_sources(old, src),
        });
}

/// Limits a grid, and gives the task of a block in each round, and the loop over its rounds.
fn in_rounds(ir: &mut Ir, kernel: &mut Kernel) -> (Id, Id) {
    let mut most = ir.int(BLOCKS);
    if !ir.is_zero(kernel.scratch) {
        let budget = ir.int(SCRATCH_BYTES);
        let affordable = ir.div(budget, kernel.scratch);
        most = ir.clamp(affordable, 1, BLOCKS_WITH_SCRATCH);
    }
    let (tasks, blocks) = (kernel.tasks, ir.min(kernel.tasks, most));
    kernel.tasks = ir.simplify(blocks);
    let block = ir.node(Op::Special, DType::INDEX, &[kernel.tasks]);
    let left = ir.sub(tasks, block);
    let left = ir.max(left, 0);
    let rounds = ir.div_ceil(left, most);
    let round = ir.range(rounds, kernel.plan.new_axis(), AxisKind::Loop);
    (ir.affine(round, most, block), round)
}
