//! Stage 21 puts the nodes in a list. Each goes in the innermost loop that it depends on, which hoists
//! invariants; definitions come first, and the rest just before they are needed.

use super::{Kernel, Stage};
use crate::ir::{Ir, Op, Scopes};
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "linearize",
    run,
    holds: |_, kernel, _| {
        if kernel.order.last() == Some(&kernel.sink) {
            Ok(())
        } else {
            Err((kernel.sink, "the list does not end at the SINK"))
        }
    },
};

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    let (mut definitions, mut rest) = (Vec::new(), Vec::new());
    for id in ir.topological(kernel.sink) {
        match ir[id].op {
            Op::Global(buffer) => definitions.push((0, buffer, id)),
            Op::Var(var, _) => definitions.push((1, var, id)),
            Op::Reg(_) => definitions.push((2, definitions.len() as u32, id)),
            Op::Const(_) => {}
            _ => rest.push(id),
        }
    }
    definitions.sort_unstable();
    kernel.order = definitions
        .into_iter()
        .map(|definition| definition.2)
        .chain(Scopes::new(ir, &rest).arrange(ir, &rest))
        .collect();
}
