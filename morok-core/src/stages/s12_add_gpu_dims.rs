//! Stage 12 replaces the parallel ranges with the number of the task, taken apart into one digit for each.

use super::{Kernel, Stage, forbid};
use crate::ir::{AxisKind, DType, IdMap, Ir, Op, OpSet};
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "add_gpu_dims",
    run,
    holds: |ir, kernel, _| {
        forbid(ir, kernel, "a parallel range is left", |id| ir.axis_kind(id) == Some(AxisKind::Thread))
    },
};

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    let mut parallel = ir.find(kernel.sink, OpSet::RANGE);
    parallel.retain(|&range| ir.axis_kind(range) == Some(AxisKind::Thread));
    if parallel.is_empty() {
        return;
    }
    parallel.sort_by_key(|&range| ir.axis(range));
    let counts: Vec<_> = parallel.iter().map(|&range| ir.extent(range)).collect();
    let tasks = ir.product(&counts);
    kernel.tasks = ir.simplify(tasks);
    let (mut rest, mut digits) = (ir.node(Op::Special, DType::INDEX, &[kernel.tasks]), IdMap::default());
    for (at, &range) in parallel.iter().enumerate().rev() {
        digits.insert(range, if at == 0 { rest } else { ir.rem(rest, counts[at]) });
        rest = ir.div(rest, counts[at]);
    }
    kernel.sink = ir.transform(kernel.sink, OpSet::RANGE, |ir, old, src| match digits.get(old) {
        Some(digit) => digit,
        None if ir[old].op == Op::End => ir.end(src[0], &src[1..]),
        None => ir.with_sources(old, src),
    });
}
