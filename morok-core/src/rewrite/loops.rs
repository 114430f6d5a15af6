//! Rules about loops: those of one iteration or none, and what being inside one proves.

use super::Rule;
use crate::ir::{AxisKind, Id, Ir, Op, OpSet};
use crate::scalar::Alu;

pub(super) const RULES: &[Rule] = &[
    Rule::new("single-iteration", OpSet::RANGE, single_iteration),
    Rule::new("no-iterations", OpSet::of(&[Op::End]).union(OpSet::PICK), no_iterations),
    Rule::new("drop-removed-ranges", OpSet::of(&[Op::End]).union(OpSet::REDUCE), drop_removed_ranges),
    Rule::new("single-term", OpSet::PICK, single_term),
    Rule::new("gate-implied-by-loop", OpSet::of(&[Op::Index]), gate_implied_by_loop),
    Rule::new("flat-group", OpSet::of(&[Op::Group, Op::Sink]), flat_group),
];

/// An ordered loop stays, since carries and exits name it.
fn single_iteration(ir: &mut Ir, id: Id) -> Option<Id> {
    (ir.as_int(ir.extent(id)) == Some(1)
        && ir.axis_kind(id) != Some(AxisKind::Ordered)
        && ir[id].dtype.is_index())
    .then(|| ir.int(0))
}

fn no_iterations(ir: &mut Ir, id: Id) -> Option<Id> {
    let closer = if let Op::Pick(_) = ir[id].op { ir[id].src[0] } else { id };
    let is_empty = |&range: &Id| ir.axis(range).is_some() && ir[ir.extent(range)].max <= 0;
    if !ir.closed(closer).iter().any(is_empty) {
        return None;
    }
    Some(match (ir[id].op, ir[closer].op) {
        (Op::Pick(slot), Op::Fold) => ir[ir[closer].src[2 + slot as usize]].src[0],
        (Op::Pick(slot), _) => ir.identity(ir.slots(closer)[slot as usize], ir[id].dtype),
        _ => ir.group(&[]),
    })
}

fn drop_removed_ranges(ir: &mut Ir, id: Id) -> Option<Id> {
    let ranges = ir.only_ranges(ir.closed(id));
    Some(if ir[id].op == Op::End { ir.end(ir[id].src[0], &ranges) } else { ir.with_ranges(id, &ranges) })
}

fn single_term(ir: &mut Ir, id: Id) -> Option<Id> {
    let (Op::Pick(slot), reduce) = (ir[id].op, ir[id].src[0]) else { return None };
    if !matches!(ir[reduce].op, Op::Reduce(_)) || !ir.closed(reduce).is_empty() {
        return None;
    }
    Some(ir[reduce].src[slot as usize]).filter(|&term| ir[term].dtype == ir[id].dtype)
}

/// An access whose offset uses a range runs only if that range is not empty.
fn gate_implied_by_loop(ir: &mut Ir, id: Id) -> Option<Id> {
    let [_, offset, gate] = ir[id].src[..] else { return None };
    let is_implied = |&clause: &Id| {
        let Some((_, size)) = ir.as_binary(clause, Alu::Lt).filter(|&(zero, _)| ir.is_zero(zero)) else {
            return false;
        };
        let is_size = |extent: Id| {
            extent == size
                || ir.as_binary(extent, Alu::Max).is_some_and(|(x, zero)| x == size && ir.is_zero(zero))
        };
        ir.live(offset).iter().any(|&range| is_size(ir.extent(range)))
    };
    let (implied, kept): (Vec<Id>, Vec<Id>) = ir.conjuncts(gate).into_iter().partition(is_implied);
    (!implied.is_empty()).then(|| {
        let gate = ir.all(&kept);
        ir.with_source(id, 2, gate)
    })
}

fn flat_group(ir: &mut Ir, id: Id) -> Option<Id> {
    let parts =
        |&effect: &Id| if ir[effect].op == Op::Group { ir[effect].src.to_vec() } else { vec![effect] };
    let effects: Vec<Id> = ir[id].src.iter().flat_map(parts).collect();
    let is_one_effect = matches!(effects[..], [effect] if !ir[effect].dtype.is_data());
    Some(if ir[id].op == Op::Group && is_one_effect { effects[0] } else { ir.with_sources(id, &effects) })
}
