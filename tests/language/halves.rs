//! Half floats compute in `f32`, but whatever tests one sees it as it would be stored.

use crate::support::*;

#[test]
fn a_test_sees_what_would_be_stored() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[19]],
        more = [[1], [47]],
        fn scaled(
            g: &Tensor<f16, N>,
            s: f16,
        ) -> (Tensor<f16, N>, bool, bool, Tensor<f16, N>, Tensor<u16, N>) {
            let y = g * s;
            (y, y.is_finite().all(), y.is_infinite().any(), select(y < f16::INFINITY, y, 0.0), y.to_bits())
        },
        {
            for at in [0, N - 1] {
                let g = vector((0..N).map(|i| f16::of(if i == at { 300.0 } else { 1.0 })));
                let (y, is_finite, is_infinite, kept, bits) = scaled(&g, f16::of(1024.0))?;
                assert_eq!((y[[at]], is_finite, is_infinite), (f16::INFINITY, false, true));
                assert_equal(&kept, &map(&y, |y| if y.is_finite() { y } else { f16::ZERO }));
                assert_equal(&bits, &map(&y, f16::to_bits));
            }
        }
    );
    Ok(())
}

#[test]
fn a_half_equals_the_literal_that_it_was_made_from() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[19]],
        more = [[47]],
        fn compare(
            x: &mut Tensor<f16, N>,
            mask: &Tensor<bf16, N>,
        ) -> (Tensor<bool, N>, Tensor<bool, N>, bool) {
            *x = 0.1;
            (x == 0.1, mask == -1e9, (x < 0.1).any() || (x > 0.1).any() || (mask != -1e9).any())
        },
        {
            let (tenths, masked, differs) =
                compare(&mut Tensor::zeros([N]), &Tensor::full([N], bf16::of(-1e9)))?;
            assert_eq!((tenths, masked, differs), (Tensor::full([N], true), Tensor::full([N], true), false));
        }
    );
    Ok(())
}

#[test]
fn the_greatest_is_found_among_the_rounded() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[19]],
        more = [[47]],
        fn best(x: &Tensor<bf16, N>, step: &Tensor<bf16, N>) -> (Tensor<bf16, N>, Tensor<bool, N>, i64, i64) {
            let y = x + step;
            (y, y == y.max(), y.argmax(), argmin(|k| -y[k]))
        },
        {
            // Every sum is different, and all but the first round to the same half.
            let x = vector((0..N).map(|i| bf16::of(if i == 0 { 128.0 } else { 256.0 })));
            let (y, is_greatest, first, again) =
                best(&x, &vector((0..N).map(|i| bf16::of(i as f64 / 64.0))))?;
            assert_eq!((y, is_greatest), (x, vector((0..N).map(|i| i > 0))));
            assert_eq!((first, again), (1, 1));
        }
    );
    Ok(())
}

#[test]
fn arithmetic_and_casts_see_the_unrounded_value() -> Outcome {
    table! {
        |a: f16, b: f16| vec![(f16::of(300.0), f16::of(1024.0))], fixed = [], assert_same_value;
        back: f16 = a * b / b => a;
        float: f32 = (a * b) as f32 => a.to_f32() * b.to_f32();
        integer: i32 = (a * b) as i32 => 307_200;
        rounded: i32 = (a * b) as f16 as i32 => i32::MAX;
    }
    Ok(())
}
