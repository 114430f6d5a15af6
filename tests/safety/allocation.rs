//! A failure of each allocation that a call makes.

use std::alloc::Layout;

use morok::{ViewMut, kernel};

use crate::allocator::rationed;
use crate::kernels::{add, divide};
use crate::support::*;
use crate::turn;

/// A square of this many rows is too large for the stack, and has enough work for threads unless it is interpreted.
fn side() -> usize {
    shrunk(500, 130)
}

/// Refuses a call its first allocation and all later ones, then all from the second, and so on until it succeeds.
/// Each failure must be an `Err` that leaves the state as it was. Gives their number.
fn failures<S: Clone + PartialEq + Send + Sync>(state: &S, call: impl Fn(&mut S) -> Outcome + Sync) -> usize {
    // The interpreter's own lists, like those of any compilation, abort if they fail. Its buffers must not.
    // So does the job that rayon is given, which is two pointers.
    let counts: fn(Layout) -> bool = if interpreted() {
        |layout| layout.size() >= 64 << 10 && layout.align() <= 4
    } else {
        |layout| layout != Layout::new::<[usize; 2]>()
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    // A worker allocates when it first looks for work.
    pool.broadcast(|_| rayon::yield_now());
    pool.install(|| {
        let mut expected = state.clone();
        call(&mut expected).unwrap();
        let fails = |&grants: &usize| {
            let mut tried = state.clone();
            let outcome = rationed(grants, counts, || call(&mut tried));
            match outcome {
                Ok(()) => assert!(tried == expected),
                Err(Error::OutOfMemory { kernel: Some(_), .. }) => assert!(tried == *state),
                Err(ref error) => panic!("{error}"),
            }
            outcome.is_err()
        };
        (0..).take_while(fails).count()
    })
}

#[test]
fn results_and_temporaries() {
    kernel!(
        fn turn_over<N>(
            count: &mut Tensor<i32, 1>,
            y: &mut Tensor<i32, N, N>,
        ) -> (Tensor<i32, N, N>, Tensor<i32, N, N>) {
            *count += 1;
            *y = y.t();
            (y + 1, y - 1)
        }
    );
    let _turn = turn();
    let state = ([0], whole::<i32>([side(), side()], 0));
    assert!(failures(&state, |(count, y)| turn_over(count, y).map(drop)) >= 3);
}

#[test]
fn copies_of_strided_arguments_and_of_what_is_overwritten() {
    let _turn = turn();
    let (y, by) = (whole::<i32>([side(), side()], 0), Tensor::full([side(), side()], 2));
    assert!(failures(&y, |y| divide(&mut y.view_mut().t(), &by)) >= 1);
    assert!(failures(&(), |()| add(&y.t(), &by).map(drop)) >= 1);
}

/// The lists that describe such a call are too long for the stack.
#[test]
fn a_call_with_many_kernels() {
    kernel!(
        fn stir(y: &mut Tensor<i32, 2>) {
            for _ in 0..9 {
                *y = y.flip(0) + y[0];
            }
        }
    );
    let _turn = turn();
    let mut y = [1, 0];
    assert!(stir::explain(&mut y).unwrap().kernels() > 16);
    failures(&y, stir);
    stir(&mut y).unwrap();
    assert_eq!(y, (0..9).fold([1, 0], |[a, b], _| [b + a, a + a]));
}

#[test]
fn constructors_and_views() {
    let _turn = turn();
    let (x, mut data) = (Tensor::full([2, 3], 1u8), [0; 20]);
    let errors = rationed(
        0,
        |_| true,
        || {
            [
                Tensor::<u8>::try_zeros([3]).err(),
                Tensor::try_full([3], 1u8).err(),
                Tensor::try_from_fn([3], |[i]| i as u8).err(),
                Tensor::from_slice([6], x.as_slice()).err(),
                Tensor::<u8>::from_bytes([6], x.as_slice()).err(),
                x.t().try_to_tensor().err(),
                // It marks each place to see whether these axes meet.
                ViewMut::strided(&mut data, 0, [3, 2], [2, 3]).err(),
            ]
        },
    );
    assert!(errors.iter().all(|error| matches!(error, Some(Error::OutOfMemory { .. }))), "{errors:?}");
}

#[test]
#[should_panic(expected = "out of memory")]
fn zeros_panics_without_memory() {
    let _turn = turn();
    Tensor::<f64>::zeros([isize::MAX as usize]);
}
