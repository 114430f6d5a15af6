//! Stage 10 gives each buffer of scratch its place, and makes its readers wait for the loops that fill it.

use super::{Kernel, Stage, forbid_ops};
use crate::ir::{DType, Ir, Op, OpSet};
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "add_local_buffers",
    run,
    holds: |ir, kernel, _| {
        forbid_ops(ir, kernel, "scratch has no place", OpSet::BUFFER.union(OpSet::of(&[Op::Bufferize])))
    },
};

/// Buffers start on cache lines.
const ALIGNMENT: i64 = 64;

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    let mut used = kernel.scratch;
    kernel.sink = ir.transform(kernel.sink, OpSet::BUFFER, |ir, old, src| match ir[old].op {
        Op::Buffer(_) => {
            let dtype = ir[old].dtype;
            let local = ir.node(Op::Local, dtype, &[src[0], used]);
            // A line is added to each, so that an empty buffer too has a place of its own.
            let bytes = ir.affine(src[0], dtype.elem().bytes() as i64, ALIGNMENT);
            let lines = ir.div(bytes, ALIGNMENT);
            let end = ir.affine(lines, ALIGNMENT, used);
            used = ir.simplify(end);
            ir.after(local, &src[1..])
        }
        Op::Bufferize => {
            let barrier = ir.node(Op::Barrier, DType::VOID, &[src[1]]);
            ir.after(src[0], &[barrier])
        }
        _ => ir.with_sources(old, src),
    });
    kernel.scratch = used;
}
