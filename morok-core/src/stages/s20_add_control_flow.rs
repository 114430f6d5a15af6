//! Stage 20 orders the loops: each `RANGE` gains the `END` of the loop before it, or else the range round it.

use super::{Kernel, Stage};
use crate::ir::{IdMap, Ir, Op, Scopes};
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "add_control_flow",
    run,
    holds: |ir, kernel, _| {
        let mut free = ir
            .topological(kernel.sink)
            .into_iter()
            .filter(|&id| ir.axis(id).is_some() && ir[id].src.len() == 1);
        free.nth(1).map_or(Ok(()), |range| Err((range, "two loops are neither nested nor ordered")))
    },
};

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    let order = ir.topological(kernel.sink);
    // Sibling loops come out in an order that their data allows, so no edge can make a cycle.
    let (mut map, mut previous) = (IdMap::default(), None);
    for id in Scopes::new(ir, &order).arrange(ir, &order) {
        let mut new = ir.rebuilt(id, &map);
        if let (Op::Range { .. }, Some(previous)) = (ir[id].op, previous) {
            new = ir.with_sources(new, &[ir.extent(new), previous]);
        }
        if let Op::Range { .. } | Op::End = ir[id].op {
            previous = Some(new);
        }
        map.insert(id, new);
    }
    kernel.sink = map.or_same(kernel.sink);
}
