//! Stage 15 gives each index a width: `i32` if its bounds and those of its operands fit, else `i64`.

use super::{Kernel, Stage, forbid};
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::scalar::{Elem, Scalar};
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "lower_index_dtype",
    run,
    holds: |ir, kernel, _| forbid(ir, kernel, "an index has no width", |id| ir[id].dtype.is_index()),
};

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    kernel.sink = ir.transform(kernel.sink, OpSet::ANY, |ir, old, src| {
        let (op, dtype) = (ir[old].op, ir[old].dtype);
        let is_index = |ir: &Ir, at: usize| ir[ir[old].src[at]].dtype.is_index();
        if !(dtype.is_index() || matches!(op, Op::Alu(_)) && is_index(ir, 0)) {
            // A cast from an index may now be to the width that it already has.
            return if let Op::Cast = op { ir.cast(src[0], dtype) } else { ir.with_sources(old, src) };
        }
        let fits = |id: &Id| !ir[*id].dtype.is_index() || ir.fits(*id, Elem::I32);
        let width =
            DType::value(if fits(&old) && ir[old].src.iter().all(fits) { Elem::I32 } else { Elem::I64 });
        if let Op::Cast = op {
            return ir.cast(src[0], width);
        }
        let src: Vec<Id> = (0..src.len())
            .map(|at| if is_index(ir, at) { resized(ir, src[at], width) } else { src[at] })
            .collect();
        ir.node(op, if dtype.is_index() { width.with_lanes(dtype.lanes) } else { dtype }, &src)
    });
}

fn resized(ir: &mut Ir, id: Id, width: DType) -> Id {
    match ir.as_int(id) {
        Some(value) => {
            ir.filled(width.with_lanes(ir[id].dtype.lanes), Scalar::int(width.elem(), value.into()))
        }
        None => ir.cast(id, width),
    }
}
