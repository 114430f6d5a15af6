//! The parts of the code generator that only large calls reach: register tiles, stores past the caches and launches.

use morok::{Tensor, kernel};

use crate::rerun::rerun;
use crate::{Outcome, compilations, turn, whole};

#[test]
fn products_have_every_number_of_rows_in_their_last_tile() -> Outcome {
    macro_rules! check {
        ($($float:ident),*) => {$({
            kernel!(
                fn affine<M, K, N>(a: &Tensor<$float, M, K>, b: &Tensor<$float, K, N>) -> Tensor<$float, M, N> {
                    ((a + 1.0).matmul(b) - 2.0).relu()
                }
            );
            for (m, k, n) in [(13, 20, 33), (8, 300, 16), (3, 17, 70), (34, 1, 40), (35, 40, 37), (36, 33, 48), (40, 0, 40)] {
                let matrix = |rows, columns| {
                    Tensor::from_vec([rows, columns], whole(rows * columns).into_iter().map($float::from).collect())
                };
                let (a, b) = (matrix(m, k)?, matrix(k, n)?);
                let expected = |[i, j]: [usize; 2]| {
                    ((0..k).map(|k| (a[[i, k]] + 1.0) * b[[k, j]]).sum::<$float>() - 2.0).max(0.0)
                };
                assert_eq!(affine(&a, &b)?, Tensor::from_fn([m, n], expected), "{m} by {k} by {n}");
            }
        })*};
    }
    let Some(_turn) = turn() else { return Ok(()) };
    check!(f32, f64);
    Ok(())
}

#[test]
fn a_large_output_is_written_past_the_caches_at_any_alignment() -> Outcome {
    kernel!(
        fn ramp(count: usize) -> Tensor<i32, count> {
            tensor(|i| i as i32)
        }
    );
    const COUNT: usize = (4 << 20) + 3;
    let Some(_turn) = turn() else { return Ok(()) };
    let expected: Vec<i32> = (0..COUNT as i32).collect();
    // With these sizes before it, the code is symbolic and decides on each call whether to stream.
    for count in 2..40 {
        assert_eq!(ramp(count)?.as_slice(), &expected[..count]);
    }
    for start in 1..=4 {
        let mut memory = vec![-1; COUNT + 5];
        ramp::into(&mut memory[start..][..COUNT], COUNT)?;
        assert!(
            memory[start..][..COUNT] == expected && [memory[start - 1], memory[start + COUNT]] == [-1; 2]
        );
    }
    let plan = ramp::explain(COUNT)?.to_string();
    assert_eq!(plan.contains("past the caches"), plan.contains("avx"), "{plan}");
    Ok(())
}

#[test]
fn the_work_of_a_launch_may_come_from_arithmetic_on_floats() {
    kernel!(
        fn repeat<N>(x: &Tensor<f32, N>, side: f32) -> Tensor<f32, N> {
            let area = side * side;
            let terms = (area + 1.0) as i64 + (side.to_bits() >> 30) as i64;
            tensor([N], |i| sum([terms], |k| x[i] * area + k as f32))
        }
    );
    let Some(_turn) = turn() else { return };
    let x = whole(3000);
    let count = compilations(|| {
        assert_eq!(repeat(&x, 2.0)?.to_vec(), x.iter().map(|x| 24.0 * x + 15.0).collect::<Vec<_>>());
        Ok(())
    });
    assert_eq!(count, 1);
}

#[test]
fn rerun_for_sse2() {
    rerun("past_the_caches", &[("MOROK_ISA", "sse2"), ("MOROK_DEBUG", "verify")]);
}
