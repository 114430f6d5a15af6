//! Tensors without elements whose other axes are huge. A failure here is a call that never ends, or has no memory.

use morok::kernel;

use crate::support::*;
use crate::turn;

const HUGE: usize = 1 << 40;
const SHAPES: [[usize; 2]; 2] = [[0, HUGE], [HUGE, 0]];

#[test]
fn the_host_has_nothing_to_do() {
    for shape in SHAPES {
        let x = Tensor::from_fn(shape, |_| -> u8 { unreachable!() });
        assert_eq!((x.clone(), x.t().to_vec(), x.view().iter().len()), (Tensor::full(shape, 1), vec![], 0));
        assert!(format!("{x} {x:?}").len() < 100);
    }
}

#[test]
fn empty_results_cost_nothing() -> Outcome {
    let _turn = turn();
    at_sizes!(
        [M, N],
        fixed = [],
        more = [[0, HUGE], [HUGE, 0]],
        fn chains(x: &Tensor<f32, M, N>) -> (Tensor<f32, M, N>, Tensor<f32, N, M>) {
            (x.softmax(0).softmax(1).cumsum(0), x.t().matmul(x).matmul(x.t()))
        },
        {
            let (a, b) = chains(&Tensor::zeros([M, N]))?;
            assert_eq!([a.shape(), b.shape()], [[M, N], [N, M]]);
        }
    );
    kernel!(
        fn down(x: &Tensor<f32, 0, 1099511627776>) -> Tensor<f32, 0, 1099511627776> {
            x.cumsum(0)
        }
    );
    assert_eq!(down(&Tensor::zeros([0, HUGE]))?.shape(), [0, HUGE]);
    Ok(())
}

#[test]
fn the_other_results_and_writes_are_still_made() -> Outcome {
    kernel!(
        fn centre<M, N>(x: &mut Tensor<i32, M, N>, calls: &mut Tensor<i32, 1>, by: i32) -> (i32, i32) {
            *x -= x.max_keepdim(0);
            *calls += 12 / by;
            ((x - x.min_keepdim(0)).sum(), max([M, N], |i, j| x[[i, j]] + i as i32))
        }
    );
    let _turn = turn();
    let mut calls = [0];
    for shape in SHAPES {
        assert_eq!(centre(&mut Tensor::zeros(shape), &mut calls, 4)?, (0, i32::MIN));
        assert_fault(centre(&mut Tensor::zeros(shape), &mut calls, 0));
    }
    let mut x = matrix([[1, 5], [4, 3]]);
    assert_eq!(centre(&mut x, &mut calls, 12)?, (5, 1));
    assert_eq!((x, calls), (matrix([[-3, 0], [0, -2]]), [7]));
    Ok(())
}

#[test]
fn a_reduction_does_not_walk_along_empty_rows() -> Outcome {
    let _turn = turn();
    at_sizes!(
        [M, N],
        fixed = [[1099511627776, 0]],
        more = [],
        fn over_rows(x: &Tensor<f32, M, N>) -> (f32, f32, f32, i64, f32, f32, Tensor<f32, 2>) {
            (
                x.mean_axis(1).sum(),
                ((x * x).sum_axis(1) + 0.5).sum(),
                x.prod_axis(1).max(),
                x.min_axis(1).argmax(),
                (-x.exp().prod_axis(1)).prod(),
                x.softmax(1).sum(),
                scatter_add([2], |i, j| ([(i + j) % 2], x[[i, j]])),
            )
        },
        {
            let (mean, halves, greatest, first, sign, shares, bins) = over_rows(&Tensor::zeros([M, N]))?;
            assert!(mean.is_nan());
            assert_eq!((halves, greatest, first, sign, shares), (HUGE as f32 / 2.0, 1.0, 0, 1.0, 0.0));
            assert_eq!(bins, vector([0.0; 2]));
        }
    );
    Ok(())
}

#[test]
fn no_rows_need_no_scratch() -> Outcome {
    kernel!(
        fn shares<M, N>(x: &Tensor<f32, M, N>) -> f32 {
            x.softmax(1).sum()
        }
    );
    let _turn = turn();
    assert_eq!([shares(&Tensor::zeros([0, HUGE]))?, shares(&Tensor::zeros([3, 4096]))?], [0.0, 3.0]);
    Ok(())
}

#[test]
fn a_temporary_is_kept_for_any_result_that_has_elements() -> Outcome {
    kernel!(
        fn spread<N>(x: &Tensor<i32, N>, a: usize, b: usize) -> (Tensor<i32, a, N>, Tensor<i32, N, b>) {
            let sums = x.cumsum(0);
            (sums.broadcast([a, N]), sums.unsqueeze(1).broadcast([N, b]))
        }
    );
    let _turn = turn();
    for (a, b) in all_pairs(&[0, 2]) {
        let (rows, columns) = spread(&[1, 2, 3], a, b)?;
        assert_elements(&rows, [a, 3], |[_, j]| [1, 3, 6][j]);
        assert_elements(&columns, [3, b], |[i, _]| [1, 3, 6][i]);
    }
    Ok(())
}
