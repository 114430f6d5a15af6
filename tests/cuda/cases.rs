//! Faults that other compilers for GPUs have shipped, at their full sizes.

use morok::{Tensor, f16, kernel};

use crate::support::*;

#[test]
fn an_axis_may_be_longer_than_a_grid_is_high() -> Outcome {
    kernel!(
        fn increment<A, B, C>(x: &Tensor<f32, A, B, C>) -> Tensor<f32, A, B, C> {
            x + 1.0
        }
    );
    let gpu = gpu();
    let ones = gpu.upload(&Tensor::full([70_001, 2, 2], 1.0))?;
    for order in [[0, 1, 2], [1, 0, 2], [2, 1, 0]] {
        let permuted = ones.permute(order)?;
        for x in [permuted, ones.reshape(permuted.shape())?] {
            assert!(increment(&x)?.download()? == Tensor::full(x.shape(), 2.0), "{:?}", x.strides());
        }
    }
    Ok(())
}

#[test]
fn a_sum_may_be_one_longer_than_a_warp() -> Outcome {
    kernel!(
        fn fixed(x: &Tensor<f32, 33>) -> f32 {
            x.sum()
        }
        fn any<N>(x: &Tensor<f32, N>) -> f32 {
            x.sum()
        }
    );
    let ones = gpu().upload(&[1.0; 1100])?;
    assert_eq!(fixed(&ones.narrow(0, 0, 33)?)?, 33.0);
    for len in [33, 0, 1, 31, 32, 129, 257, 1025, 65, 1100] {
        assert_eq!(any(&ones.narrow(0, 0, len)?)?, len as f32);
    }
    Ok(())
}

#[test]
fn a_row_may_be_longer_than_shared_memory() -> Outcome {
    kernel!(
        fn softmax(x: &Tensor<f32, 2, 65536>) -> Tensor<f32, 2, 65536> {
            x.softmax(-1)
        }
    );
    assert!(softmax(&gpu().zeros([2, 65536])?)?.download()? == Tensor::full([2, 65536], 1.0 / 65536.0));
    Ok(())
}

#[test]
fn a_view_may_start_between_two_vectors() -> Outcome {
    kernel!(
        fn double(x: &Tensor<f16, 8>) -> Tensor<f16, 8> {
            x * 2.0
        }
    );
    let gpu = gpu();
    let x = gpu.upload(&Tensor::from_fn([9], |[n]| f16::from_f32(n as f32)))?;
    let expected = Tensor::from_fn([8], |[n]| f16::from_f32(2.0 * (n + 1) as f32));
    assert_eq!(double(&x.narrow(0, 1, 8)?)?.download()?, expected);

    let mut out = gpu.zeros([11])?;
    double::into(&mut out.view_mut().narrow(0, 3, 8)?, &gpu.upload(&x.narrow(0, 1, 8)?.download()?)?)?;
    assert_eq!(out.narrow(0, 3, 8)?.download()?, expected);
    Ok(())
}

#[test]
fn an_empty_tensor_needs_no_launch() -> Outcome {
    kernel!(
        fn fixed(x: &Tensor<f32, 3, 0>) -> Tensor<f32, 3, 0> {
            x + 1.0
        }
        fn any<M, N>(x: &Tensor<f32, M, N>) -> (Tensor<f32, M, N>, Tensor<f32, M>) {
            (x + 1.0, x.prod_axis(1))
        }
    );
    let x = gpu().zeros([3, 0])?;
    assert_eq!(fixed(&x)?.download()?.shape(), [3, 0]);
    let (sums, products) = any(&x)?;
    assert_eq!((sums.download()?.shape(), products.download()?.as_slice()), (&[3, 0][..], &[1.0; 3][..]));
    Ok(())
}

#[test]
fn names_mean_nothing_to_cuda() -> Outcome {
    kernel!(
        fn r#typeof(t0: &Tensor<i32, 1>, kernel: i32, int: i32, shared: i32) -> Tensor<i32, 1> {
            (t0 + kernel) * (t0 + kernel) + t0 * int + shared
        }
    );
    assert_eq!(r#typeof(&gpu().upload(&[2])?, 3, 4, 0)?.download()?.as_slice(), [33]);
    Ok(())
}

/// These are left to CUDA's own functions, wholly or for large arguments.
#[test]
fn functions_hold_over_the_whole_range() -> Outcome {
    kernel!(
        fn functions<N>(x: &Tensor<f32, 1, N>) -> Tensor<f32, 6, N> {
            concat(0, [x.exp(), x.exp2(), x.sin(), x.sigmoid(), x.silu(), x.gelu_tanh()])
        }
    );
    let gpu = gpu();
    let step = if is_real(&gpu) { 4099 } else { 4_000_037 };
    let special = [f32::INFINITY, f32::NEG_INFINITY, f32::NAN, f32::MAX, f32::MIN];
    let near = (-2400..=2400).map(|n| n as f32 / 15.9);
    let x: Vec<_> = (0..=u32::MAX).step_by(step).map(f32::from_bits).chain(special).chain(near).collect();
    let results = functions(&gpu.upload(&x)?.reshape([1, x.len()])?)?.download()?;
    for (n, x) in x.into_iter().map(f64::from).enumerate() {
        let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
        let weighted = |weight: f64| if weight == 0.0 { 0.0 } else { x * weight };
        let cubic = (8.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3));
        let exact = [x.exp(), x.exp2(), x.sin(), sigmoid(x), weighted(sigmoid(x)), weighted(sigmoid(cubic))];
        for (function, exact) in exact.into_iter().enumerate() {
            let (actual, rounded) = (results[[function, n]], exact as f32);
            let ulp = f64::from(rounded.abs().next_up() - rounded.abs());
            let allowed = if function < 3 { 4.0 * ulp } else { 1e-6 * exact.abs().max(1.0) };
            let is_close = rounded.is_finite() && (f64::from(actual) - exact).abs() <= allowed;
            let is_same = actual == rounded || actual.is_nan() && rounded.is_nan();
            assert!(is_close || is_same, "function {function} of {x} is {actual}, not {exact}");
        }
    }
    Ok(())
}

#[test]
fn offsets_may_exceed_32_bits() -> Outcome {
    kernel!(
        fn increment(x: &mut Tensor<u8, 3, 1_073_741_824>) {
            *x += 1;
        }
        fn mark<N>(x: &mut Tensor<u8, 3, N>) {
            *x.narrow(0, 2, 1).narrow(1, 5, 1) = 7;
        }
    );
    let gpu = gpu();
    if !is_real(&gpu) {
        eprintln!("skipped: 3 GiB of elements need a real GPU");
        return Ok(());
    }
    let mut x = gpu.zeros([3, 1 << 30])?;
    mark(&mut x)?;
    increment(&mut x)?;
    assert_eq!(x.narrow(1, 4, 2)?.download()?.as_slice(), [1, 1, 1, 1, 1, 8]);
    assert_eq!(x.narrow(1, (1 << 30) - 1, 1)?.download()?.as_slice(), [1; 3]);
    Ok(())
}
