//! Stage 10 gives each buffer of scratch its place, and makes its readers wait for the loops that fill it.
//!
//! On a GPU, a buffer that varies with all the threads of a block is private to each, and needs no barrier. Any
//! other is the block's. Those that are small have private arrays or shared memory, and the rest have global
//! memory.

use super::{Kernel, Stage, forbid_ops};
use crate::ir::{AxisKind, DType, Id, IdMap, Ir, Op, OpSet};
use crate::target::{Gpu, Target};

pub(super) const STAGE: Stage = Stage {
    name: "add_local_buffers",
    run,
    holds: |ir, kernel, target| {
        if target.gpu.is_some_and(|gpu| kernel.shared > gpu.shared_bytes) {
            return Err((kernel.sink, "the shared memory does not fit"));
        }
        forbid_ops(ir, kernel, "scratch has no place", OpSet::BUFFER.union(OpSet::of(&[Op::Bufferize])))
    },
};

/// Buffers start on cache lines.
const ALIGNMENT: i64 = 64;
/// The bytes of all the private arrays of a thread. The driver reserves them for every thread that a GPU can hold.
const PRIVATE_BYTES: i64 = 1024;

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    if let Some(gpu) = target.gpu {
        return on_gpu(ir, kernel, gpu);
    }
    kernel.sink = ir.transform(kernel.sink, OpSet::BUFFER, |ir, old, src| match ir[old].op {
        Op::Buffer(_) => {
            let local = in_scratch(ir, kernel, ir[old].dtype, src[0]);
            ir.after(local, &src[1..])
        }
        Op::Bufferize => after_barrier(ir, src[0], src[1]),
        _ => ir.with_sources(old, src),
    });
}

/// A new part of a task's scratch.
fn in_scratch(ir: &mut Ir, kernel: &mut Kernel, dtype: DType, size: Id) -> Id {
    let local = ir.node(Op::Local, dtype, &[size, kernel.scratch]);
    // A line is added to each, so that an empty buffer too has a place of its own.
    let bytes = ir.affine(size, dtype.elem().bytes() as i64, ALIGNMENT);
    let lines = ir.div(bytes, ALIGNMENT);
    let end = ir.affine(lines, ALIGNMENT, kernel.scratch);
    kernel.scratch = ir.simplify(end);
    local
}

fn after_barrier(ir: &mut Ir, place: Id, effect: Id) -> Id {
    let barrier = ir.node(Op::Barrier, DType::VOID, &[effect]);
    ir.after(place, &[barrier])
}

fn on_gpu(ir: &mut Ir, kernel: &mut Kernel, gpu: Gpu) {
    let locals = ir.ranges_of(kernel.sink, AxisKind::is_in_block);
    let extents: Vec<Id> = locals.iter().map(|&range| ir.extent(range)).collect();
    let (thread, threads) = (ir.flatten(&locals, &extents), ir.product(&extents));
    let is_private = |ir: &Ir, buffer: Id| locals.iter().all(|&range| ir.varies(buffer, range));
    let (mut homes, mut private_bytes) = (IdMap::default(), 0);
    for buffer in ir.find(kernel.sink, OpSet::BUFFER) {
        let (dtype, size) = (ir[buffer].dtype, ir[buffer].src[0]);
        let bytes = ir.as_int(size).map_or(i64::MAX, |size| size.max(1).saturating_mul(dtype.bytes().into()));
        let home = if is_private(ir, buffer) && bytes <= PRIVATE_BYTES - private_bytes {
            private_bytes += bytes;
            let private = Op::Private(ir.fresh());
            ir.node(private, dtype, &[size])
        } else if is_private(ir, buffer) {
            let size = ir.mul(size, threads);
            in_scratch(ir, kernel, dtype, size)
        } else if bytes <= i64::from(gpu.shared_bytes - kernel.shared) {
            let offset = ir.int(kernel.shared.into());
            kernel.shared += (bytes as u32).next_multiple_of(Gpu::ALIGNMENT as u32);
            ir.node(Op::Shared, dtype, &[size, offset])
        } else {
            in_scratch(ir, kernel, dtype, size)
        };
        homes.insert(buffer, home);
    }
    if ir.reaches(kernel.sink, OpSet::of(&[Op::CopySquare])) {
        kernel.shared += Gpu::BARRIER_BYTES;
    }
    let has_rounds = super::s12_add_gpu_dims::has_rounds(ir, kernel);
    kernel.sink = ir.transform(kernel.sink, OpSet::BUFFER, |ir, old, src| {
        let buffer = ir.storage(old);
        let Some(home) = homes.get(buffer) else { return ir.with_sources(old, src) };
        let repeats = |&range: &Id| match ir.axis_kind(range) {
            Some(AxisKind::Global) => has_rounds,
            kind => !kind.is_some_and(AxisKind::is_in_block),
        };
        match ir[old].op {
            // What the last iteration left there may still be being read.
            Op::Buffer(_) if !is_private(ir, buffer) && ir.live(old).iter().any(repeats) => {
                let iteration = ir.node(Op::Group, DType::VOID, &src[1..]);
                after_barrier(ir, home, iteration)
            }
            Op::Buffer(_) => ir.after(home, &src[1..]),
            Op::Bufferize if is_private(ir, buffer) => ir.after(src[0], &src[1..]),
            Op::Bufferize => after_barrier(ir, src[0], src[1]),
            // The threads' elements alternate, so that their accesses coalesce.
            Op::Index if is_private(ir, buffer) && ir[home].op == Op::Local => {
                let offset = ir.affine(src[1], threads, thread);
                ir.with_sources(old, &[src[0], offset, src[2]])
            }
            _ => ir.with_sources(old, src),
        }
    });
}
