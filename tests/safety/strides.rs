//! Strides at the ends of `isize`, and mutable views that would overlap themselves.

use morok::{View, ViewMut};

use crate::kernels::{add, divide};
use crate::support::*;
use crate::turn;

const EXTREMES: [isize; 6] = [isize::MIN, isize::MIN + 1, -(1 << 62), 1 << 61, 1 << 62, isize::MAX];

#[test]
fn an_extreme_stride_is_refused_where_it_is_taken() {
    let mut data = [0; 6];
    for (a, b) in all_pairs(&EXTREMES) {
        // Some of these wrap back into the data, or cancel.
        for (offset, size) in [(0, 2), (5, 3), (0, 5), (0, 9), (1 << 62, 2), (1 << 63, 2), (usize::MAX, 2)] {
            assert!(View::strided(&data, offset, [size], [a]).is_err());
            assert!(View::strided(&data, offset, [size, size], [a, b]).is_err());
            assert!(ViewMut::strided(&mut data, offset, [size, 1], [a, b]).is_err());
        }
    }
    assert!(View::strided(&data, usize::MAX, [2], [1]).is_err());
    assert!(View::strided(&data, 6, [1], [0]).is_err() && View::<i32>::strided(&[], 0, [], []).is_err());
}

#[test]
fn an_axis_of_length_1_may_have_any_stride() -> Outcome {
    let _turn = turn();
    let (data, mut out) = ([1, 2, 3, 4, 5], [0; 5]);
    for stride in EXTREMES {
        let x = View::strided(&data, 4, [1, 3], [stride, -2])?;
        let moved = x.flip(0)?.step_by(0, usize::MAX)?.t().reshape([3, 1, 1])?.index_axis(2, 0)?.t();
        assert_eq!((moved, x.broadcast([2, 3])?.to_vec()), (x, vec![5, 3, 1, 5, 3, 1]));
        assert_eq!((x.narrow(0, 1, 0)?.to_vec(), x.to_string()), (vec![], "[[5, 3, 1]]".into()));

        let mut y = ViewMut::strided(&mut out, 0, [1, 3], [stride, 2])?;
        add::into(&mut y, &x, &moved)?;
        divide(&mut y, &x)?;
        assert_eq!(out, [2, 0, 2, 0, 2]);
    }
    Ok(())
}

#[test]
fn an_empty_view_may_have_any_strides_and_offset() -> Outcome {
    let _turn = turn();
    for ((a, b), offset) in all_pairs(&EXTREMES).into_iter().zip([0, 1 << 63, usize::MAX].into_iter().cycle())
    {
        for shape in [[0, 3], [3, 0]] {
            let x = View::<i32>::strided(&[], offset, shape, [a, b])?.flip(0)?.flip(1)?;
            assert_eq!((x.get([0, 0]), x.iter().len(), x.to_tensor()), (None, 0, Tensor::zeros(shape)));
            assert!(x.step_by(0, 2)?.step_by(1, 2)?.reshape([5, 0])?.index_axis(0, 4)?.is_empty());
            assert_eq!(add(&x, &x)?.shape(), shape);
            divide(&mut ViewMut::strided(&mut [], offset, shape, [a, b])?, &x)?;
        }
    }
    Ok(())
}

/// `tests/host/views.rs` tries every small layout.
#[test]
fn a_mutable_view_never_overlaps_itself() -> Outcome {
    let mut data = vec![0u8; 30_000];
    let mut make =
        |offset, shape: [usize; 2], strides| ViewMut::strided(&mut data, offset, shape, strides).map(drop);
    // The axes interleave, and first meet after 101 steps of one and 103 of the other.
    make(0, [101, 150], [103, 101])?;
    make(15_000, [140, 103], [-103, 101])?;
    for (offset, shape, strides) in [
        (0, [102, 104], [103, 101]),
        (15_000, [102, 104], [-103, 101]),
        (0, [1 << 60, 2], [0, 1]),
        (1, [2, 2], [1, -1]),
    ] {
        let message = make(offset, shape, strides).unwrap_err().to_string();
        assert!(message.contains("would overlap itself"), "{message}");
    }
    Ok(())
}
