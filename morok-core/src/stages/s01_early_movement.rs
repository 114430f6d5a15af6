//! Stage 1 folds movement operations into the indices that read through them, and flattens those to one offset.

use super::{Kernel, Stage, forbid};
use crate::ir::{Id, Ir, Move, Op, OpSet};
use crate::rewrite::movement::source_indices;
use crate::rewrite::{Direction, Rule, rewrite};
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "early_movement",
    run,
    holds: |ir, kernel, _| {
        forbid(ir, kernel, "a movement or an unflattened INDEX is left", |id| match ir[id].op {
            Op::Index => ir[id].src.len() != 3,
            op => matches!(op, Op::Move(_)),
        })
    },
};

const RULES: &[Rule] =
    &[Rule::new("index-through-movement", OpSet::of(&[Op::Index]), index_through_movement)];

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    kernel.sink = rewrite(ir, kernel.sink, &[RULES], Direction::BottomUp);
}

fn index_through_movement(ir: &mut Ir, id: Id) -> Option<Id> {
    let [view, ref indices @ .., gate] = ir[id].src[..] else { return None };
    let Op::Move(movement) = ir[view].op else { return None };
    let (indices, source, to) = (indices.to_vec(), ir[view].src[0], ir[view].src[1..].to_vec());
    let indices = match shape(ir, source) {
        None if movement == Move::Strided => source_indices(ir, movement, &[], &to, &indices),
        // Row-major storage has one offset, whatever shapes it is seen through.
        None => vec![ir.flatten(&indices, &to)],
        Some(_) if movement == Move::Reshape && ir[source].op == Op::Move(Move::Reshape) => {
            let direct = ir.with_source(view, 0, ir[source].src[0]);
            return Some(ir.with_source(id, 0, direct));
        }
        Some(from) => source_indices(ir, movement, &from, &to, &indices),
    };
    Some(ir.with_sources(id, &[&[source], &indices[..], &[gate]].concat()))
}

/// The shape of a view. Flat storage has none.
fn shape(ir: &Ir, view: Id) -> Option<Vec<Id>> {
    let src = &ir[view].src;
    match ir[view].op {
        Op::Move(Move::Shrink(_)) => Some(src[1..src.len() - 2].to_vec()),
        Op::Move(Move::Strided) => Some(src[1..=src.len() / 2].to_vec()),
        Op::Move(_) => Some(src[1..].to_vec()),
        _ => None,
    }
}
