//! How indices pass through a movement operation, for the scheduler and for stage 1.

use crate::ir::{Id, Ir, Move};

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
