//! Views: their strides, their bounds and their copies.

use std::collections::HashSet;

use morok::{Tensor, View, ViewMut};

use crate::{message, ramp};

#[test]
fn movements_pick_the_right_elements() {
    let t = Tensor::from_fn([2, 3], |[i, j]| (10 * i + j) as i32);
    assert_eq!((t.t().shape(), t.t().to_vec()), (&[3, 2][..], vec![0, 10, 1, 11, 2, 12]));
    assert_eq!(t.permute([1, 0]).unwrap(), t.t());
    assert_eq!(t.narrow(1, 1, 2).unwrap().to_vec(), [1, 2, 11, 12]);
    assert_eq!(t.narrow(1, 3, 0).unwrap().shape(), [2, 0]);
    assert_eq!(t.index_axis(1, 2).unwrap().to_vec(), [2, 12]);
    assert_eq!(t.step_by(1, 2).unwrap().to_vec(), [0, 2, 10, 12]);
    assert_eq!(t.step_by(1, usize::MAX).unwrap().flip(1).unwrap().to_vec(), [0, 10]);
    assert_eq!(t.flip(0).unwrap().to_vec(), [10, 11, 12, 0, 1, 2]);
    assert_eq!(t.reshape([6]).unwrap().t()[4], 11);
    assert_eq!(t.narrow(1, 0, 1).unwrap().broadcast([1, 2, 2]).unwrap().to_vec(), [0, 0, 10, 10]);

    let cube = Tensor::from_fn([2, 3, 4], |[i, j, k]| (100 * i + 10 * j + k) as i32);
    assert_eq!(cube.permute([2, 0, 1]).unwrap()[[3, 1, 2]], 123);
    assert_eq!(cube.t()[[1, 3, 2]], 123);
}

#[test]
fn mutable_views_write_through() {
    let mut data = [0; 6];
    let mut view = ViewMut::from_slice([2, 3], &mut data).unwrap();
    view.view_mut().t()[[2, 0]] = 1;
    view.view_mut().index_axis(0, 1).unwrap().flip(0).unwrap()[0] = 2;
    let mut corner = view.permute([1, 0]).unwrap().narrow(0, 0, 1).unwrap().reshape([2]).unwrap();
    corner[1] = 3;
    assert_eq!(corner.to_tensor().as_slice(), [0, 3]);
    assert_eq!(data, [0, 0, 1, 3, 0, 2]);
}

#[test]
fn bad_movements_are_errors() {
    let t = Tensor::<u8>::zeros([2, 3]);
    assert_eq!(message(t.narrow(2, 0, 1)), "shape [2, 3] has no axis 2");
    assert_eq!(message(t.narrow(1, 2, 2)), "cannot take 2 elements from 2 on axis 1, which has size 3");
    assert!(t.narrow(1, 2, usize::MAX).is_err() && t.narrow(1, usize::MAX, 2).is_err());
    assert_eq!(message(t.index_axis(0, 2)), "index 2 is out of bounds on axis 0, which has size 2");
    assert_eq!(message(t.permute([1, 1])), "[1, 1] is not a permutation of the axes of shape [2, 3]");
    assert!(t.permute([0]).is_err() && t.permute([0, 1, 2]).is_err());
    assert_eq!(message(t.step_by(0, 0)), "the step on axis 0 must not be 0");
    assert_eq!(message(t.reshape([4])), "shape [4] has 4 elements, but the data has 6");
    assert!(message(t.t().reshape([6])).contains("without a copy"));
    assert_eq!(message(t.view().broadcast([2, 6])), "cannot broadcast shape [2, 3] to [2, 6]");
    assert!(t.view().broadcast([3]).is_err());
}

#[test]
fn there_is_a_stride_for_each_axis() {
    let data = ramp(6);
    assert_eq!(View::strided(&data, 3, [2, 3], [-3, 1]).unwrap().to_vec(), [3.0, 4.0, 5.0, 0.0, 1.0, 2.0]);
    assert_eq!(message(View::strided(&data, 0, [2, 3], [1])), "shape [2, 3] and strides [1] differ in rank");
}

/// Every triple of these values.
fn triples<T: Copy>(values: &[T]) -> Vec<[T; 3]> {
    let n = values.len();
    (0..n * n * n).map(|at| [values[at / n / n], values[at / n % n], values[at % n]]).collect()
}

#[test]
fn every_small_layout_agrees_with_its_formula() {
    const OFFSET: isize = 9;
    let mut data: Vec<i64> = (0..24).collect();
    for shape in triples(&[0, 1, 2, 3]) {
        for strides in triples(&[-3, -1, 0, 1, 2, 3, 6]) {
            let mut positions = Vec::new();
            for n in 0..shape.iter().product() {
                let index = [n / shape[2] / shape[1], n / shape[2] % shape[1], n % shape[2]];
                positions
                    .push((OFFSET + (0..3).map(|a| index[a] as isize * strides[a]).sum::<isize>()) as i64);
            }
            let inside = positions.iter().all(|at| (0..24).contains(at));
            let distinct = positions.iter().collect::<HashSet<_>>().len() == positions.len();
            let mutable = ViewMut::strided(&mut data, OFFSET as usize, shape, strides).is_ok();
            assert_eq!(mutable, inside && distinct, "{shape:?} {strides:?}");

            let view = View::strided(&data, OFFSET as usize, shape, strides);
            assert_eq!(view.is_ok(), inside, "{shape:?} {strides:?}");
            let Ok(view) = view else { continue };
            assert_eq!(view.to_vec(), positions, "{shape:?} {strides:?}");
            assert_eq!(view.is_contiguous(), positions.windows(2).all(|pair| pair[1] == pair[0] + 1));

            let evenly_spaced = positions.windows(3).all(|w| w[2] - w[1] == w[1] - w[0]);
            assert_eq!(view.reshape([positions.len()]).is_ok(), evenly_spaced, "{shape:?} {strides:?}");
            let [a, b, c] = shape;
            for other in [&[a * b, c][..], &[a, 1, b * c], &[c, a, b], &[a * b * c]] {
                if let Ok(reshaped) = view.reshape(other) {
                    assert!(reshaped.iter().eq(&positions), "{shape:?} {strides:?} as {other:?}");
                }
            }
        }
    }
}

#[test]
fn a_large_permuted_copy_is_exact_at_every_width() {
    macro_rules! check {
        ($($type:ty),*) => {$(
            let value = |i: usize, j: usize, k: usize| (i * 7919 + j * 131 + k) as $type;
            let t = Tensor::from_fn([67, 3, 70], |[i, j, k]| value(i, j, k));
            let copy = t.permute([2, 1, 0]).unwrap().flip(0).unwrap().to_tensor();
            assert_eq!(copy, Tensor::from_fn([70, 3, 67], |[k, j, i]| value(i, j, 69 - k)));
            // Rows a power of two apart take another path.
            let t = Tensor::from_fn([67, 512], |[i, k]| value(i, 0, k));
            let copy = t.narrow(1, 1, 70).unwrap().t().to_tensor();
            assert_eq!(copy, Tensor::from_fn([70, 67], |[k, i]| value(i, 0, k + 1)));
        )*};
    }
    check!(u8, i16, f32, u64);
}
