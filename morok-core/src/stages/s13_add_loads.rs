//! Stage 13 wraps each `INDEX` that stands for a value in a `LOAD`.

use super::{Kernel, Stage, forbid};
use crate::ir::{DType, Ir, Op, OpSet};
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "add_loads",
    run,
    holds: |ir, kernel, _| forbid(ir, kernel, "an INDEX is used as a value", |id| ir.is_read(id)),
};

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    kernel.sink = ir.transform(kernel.sink, OpSet::of(&[Op::Index]), |ir, old, src| {
        if !ir.is_read(old) {
            return ir.with_sources(old, src);
        }
        let dtype = ir[old].dtype;
        let place = ir.node(Op::Index, DType::pointer(dtype.elem()).with_lanes(dtype.lanes), src);
        ir.node(Op::Load, dtype, &[place])
    });
}
