//! How indices pass through a movement operation, for the scheduler and for stage 1.

use super::{Direction, Rule, rewrite};
use crate::ir::{Id, Ir, Move, Op, OpSet};

const RULES: &[Rule] =
    &[Rule::new("index-through-movement", OpSet::of(&[Op::Index]), index_through_movement)];

/// A graph in which each access goes straight to its storage, with one offset.
pub fn flattened(ir: &mut Ir, root: Id) -> Id {
    rewrite(ir, root, &[RULES], Direction::BottomUp)
}

/// A read of a broadcast loses a subscript, and so may leave a loop that is empty. It needs no gate for that, since each
/// other subscript is within its axis wherever its own ranges run.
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

/// The indices into the source for these indices into the result. `from` is the source's shape; `to` is the
/// result's, followed for a shrink by its start and step, and for strided storage by its strides.
pub fn source_indices(ir: &mut Ir, movement: Move, from: &[Id], to: &[Id], indices: &[Id]) -> Vec<Id> {
    let mut source = indices.to_vec();
    match movement {
        Move::Reshape => return reshape(ir, from, to, indices),
        Move::Strided => {
            let (zero, strides) = (ir.int(0), &to[indices.len()..]);
            return vec![
                indices
                    .iter()
                    .zip(strides)
                    .fold(zero, |sum, (&index, &stride)| ir.affine(index, stride, sum)),
            ];
        }
        Move::Permute(axes) => {
            for (&axis, &index) in ir.values(axes).iter().zip(indices) {
                source[axis as usize] = index;
            }
        }
        Move::Expand => {
            source.drain(..indices.len() - from.len());
            for (index, &size) in source.iter_mut().zip(from) {
                if ir.as_int(size) == Some(1) {
                    *index = ir.int(0);
                }
            }
        }
        Move::Shrink(axis) => {
            let (start, step) = (to[indices.len()], to[indices.len() + 1]);
            source[axis as usize] = ir.affine(indices[axis as usize], step, start);
        }
        Move::Flip(axis) => {
            let last = ir.sub(to[axis as usize], 1);
            source[axis as usize] = ir.sub(last, indices[axis as usize]);
        }
    }
    source
}

/// Flattens and takes apart only the axes that change, so that the others need no division.
fn reshape(ir: &mut Ir, from: &[Id], to: &[Id], indices: &[Id]) -> Vec<Id> {
    let long = |ir: &Ir, shape: &[Id]| {
        (0..shape.len()).filter(|&axis| ir.as_int(shape[axis]) != Some(1)).collect::<Vec<_>>()
    };
    let (mut old, mut new) = (long(ir, from), long(ir, to));
    let mut source = vec![ir.int(0); from.len()];
    for _ in 0..2 {
        while let (Some(&a), Some(&b)) = (old.last(), new.last())
            && from[a] == to[b]
        {
            source[a] = indices[b];
            old.pop();
            new.pop();
        }
        old.reverse();
        new.reverse();
    }
    let (indices, shape): (Vec<Id>, Vec<Id>) = new.iter().map(|&axis| (indices[axis], to[axis])).unzip();
    let mut rest = ir.flatten(&indices, &shape);
    for (at, &axis) in old.iter().enumerate().rev() {
        source[axis] = if at == 0 { rest } else { ir.rem(rest, from[axis]) };
        rest = ir.div(rest, from[axis]);
    }
    source
}
