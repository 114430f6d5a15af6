//! Where each element of a moved, padded or joined tensor comes from.

use super::{extents, volume};
use crate::graph::{Movement, Size};

/// The row-major position of a place, if it is inside the shape.
pub(super) fn position(shape: &[usize], place: impl IntoIterator<Item = i128>) -> Option<usize> {
    if shape.contains(&0) {
        return None;
    }
    let mut position = 0;
    for (&size, at) in shape.iter().zip(place) {
        position = position * size + usize::try_from(at).ok().filter(|&at| at < size)?;
    }
    Some(position)
}

/// Every place in a shape, in row-major order.
fn places(shape: &[usize]) -> impl Iterator<Item = Vec<i128>> {
    (0..volume(shape).unwrap_or(0)).map(|mut position| {
        let mut place = vec![0; shape.len()];
        for axis in (0..shape.len()).rev() {
            place[axis] = (position % shape[axis]) as i128;
            position /= shape[axis];
        }
        place
    })
}

/// The elements of shape `from`, moved to shape `to`; `None` if one would come from outside.
pub(super) fn moved<T: Copy>(
    elements: &[T],
    movement: &Movement,
    (from, to): (&[usize], &[usize]),
    vars: &[u64],
) -> Option<Vec<T>> {
    let element = |mut place: Vec<i128>| {
        match movement {
            Movement::Reshape => return Some(elements[position(to, place)?]),
            Movement::Permute(axes) => {
                for (&axis, at) in axes.iter().zip(place.clone()) {
                    place[axis] = at;
                }
            }
            Movement::Expand => {
                let kept = place[to.len() - from.len()..].iter().zip(from);
                place = kept.map(|(&at, &size)| if size == 1 { 0 } else { at }).collect();
            }
            Movement::Slice { axis, start, step } => {
                place[*axis] =
                    i128::from(start.evaluate(vars)?) + place[*axis] * i128::from(step.evaluate(vars)?);
            }
            Movement::Flip(axis) => place[*axis] = from[*axis] as i128 - 1 - place[*axis],
            Movement::Window(_) => return None,
        }
        Some(elements[position(from, place)?])
    };
    places(to).map(element).collect()
}

/// The elements of shape `from`, padded to shape `to`; `None` if they do not fit.
pub(super) fn padded<T: Copy>(
    elements: &[T],
    (before, fill): (&[Size], T),
    (from, to): (&[usize], &[usize]),
    vars: &[u64],
) -> Option<Vec<T>> {
    let before = extents(before, vars)?;
    let element = |place: Vec<i128>| {
        let inner = place.iter().zip(&before).map(|(&at, &before)| at - before as i128);
        position(from, inner).map_or(fill, |position| elements[position])
    };
    (0..to.len()).all(|axis| before[axis] + from[axis] <= to[axis]).then(|| places(to).map(element).collect())
}

/// Parts, each with its shape, joined to the shape `to`; `None` if they leave a gap.
pub(super) fn joined<T: Copy>(
    parts: &[(&[T], &[usize])],
    (axis, starts): (usize, &[Size]),
    to: &[usize],
    vars: &[u64],
) -> Option<Vec<T>> {
    let starts = extents(starts, vars)?;
    let element = |mut place: Vec<i128>| {
        let at = starts.iter().rposition(|&start| start as i128 <= place[axis])?;
        place[axis] -= starts[at] as i128;
        Some(parts[at].0[position(parts[at].1, place)?])
    };
    places(to).map(element).collect()
}
