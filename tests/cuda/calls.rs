//! What a call on a GPU takes, gives, waits for and compiles.

use morok::cuda::{Device, Simulation};
use morok::{Backend, Error, Input, Tensor, bf16, kernel};

use crate::support::*;

kernel!(
    fn add(a: &Tensor<f32, 10, 12>, b: &Tensor<f32, 10, 12>) -> Tensor<f32, 10, 12> {
        a + b
    }
    fn scaled<N>(x: &Tensor<f32, N>, by: f32) -> Tensor<f32, N> {
        x * by
    }
    fn summary<N>(
        x: &Tensor<f32, N>,
        weights: &[f32; 2],
        seen: &mut [i32; 1],
    ) -> (Tensor<f32, N>, f32, [f32; 2]) {
        *seen += N as i32;
        (x * weights[0] + weights[1], x.sum(), [x.min(), x.max()])
    }
    fn iota(n: usize) -> Tensor<i32, n> {
        tensor([n], |i| i as i32)
    }
);

#[test]
fn one_generic_function_serves_both_devices() -> Outcome {
    fn quadruple<D: morok::Device>(x: &impl Input<f32, Device = D>) -> Result<D::Tensor<f32>, Error> {
        scaled(&scaled(x, 2.0)?, 2.0)
    }
    assert_eq!(quadruple(&[1.0, 2.0])?.as_slice(), [4.0, 8.0]);
    assert_eq!(quadruple(&Box::new(gpu().upload(&[1.0, 2.0])?))?.download()?.as_slice(), [4.0, 8.0]);
    Ok(())
}

#[test]
fn scalars_and_plain_arrays_stay_on_the_cpu() -> Outcome {
    let gpu = gpu();
    let (x, mut seen) = (gpu.upload(&[3.0, -1.0, 2.0])?, [10]);
    let (y, total, range) = summary(&x, &[2.0, 0.5], &mut seen)?;
    assert_eq!(
        (y.download()?.as_slice(), total, range, seen),
        (&[6.5, -1.5, 4.5][..], 4.0, [-1.0, 3.0], [13])
    );

    let (mut y, mut total, mut range) = (gpu.zeros([3])?, 0.0, [0.0; 2]);
    summary::into((&mut y, &mut total, &mut range), &x, &[0.0, 1.0], &mut seen)?;
    assert_eq!((y.download()?.as_slice(), total, range, seen), (&[1.0; 3][..], 4.0, [-1.0, 3.0], [16]));
    Ok(())
}

#[test]
fn without_tensor_inputs_into_runs_where_its_result_is() -> Outcome {
    let mut out = gpu().zeros([4])?;
    iota::into(&mut out, 4)?;
    assert_eq!(out.download()?.as_slice(), [0, 1, 2, 3]);
    assert_says(iota::into(&mut out, 5), &["`iota`", "`out`", "size 4", "size 5"]);
    Ok(())
}

#[test]
fn arguments_are_checked_on_entry() -> Outcome {
    let (one, another) = (gpu(), own_gpu());
    let (a, b) = (one.zeros([10, 12])?, another.zeros([10, 12])?);
    assert_says(add(&a, &a.t()), &["`add`", "axis 0 of `b`", "size 12", "size 10"]);
    assert_says(scaled(&a, 1.0), &["rank 2"]);
    assert_says(add(&a, &b), &["`add`", "`a` is on", "`b` is on another device", "upload"]);
    assert_says(add::explain(&a, &b), &["another device"]);
    assert_says(add::into(&mut another.zeros([10, 12])?, &a, &a), &["`out` is on another device"]);
    Ok(())
}

#[test]
fn a_call_waits_only_for_a_scalar_or_a_check_on_its_data() -> Outcome {
    kernel!(
        fn total<N>(x: &Tensor<f32, N>) -> f32 {
            x.sum()
        }
        fn pick<N>(x: &Tensor<f32, N>, at: &Tensor<i32, 1>, weight: &[f32; 1]) -> Tensor<f32, 1> {
            tensor(|i| x[at[i]] * weight[0])
        }
        fn normalised<N>(x: &Tensor<f32, N>, weight: &[f32; 1]) -> Tensor<f32, N> {
            x.softmax(0) * weight[0]
        }
    );
    let gpu = own_gpu();
    let (x, at) = (gpu.upload(&ramp([300]))?, gpu.upload(&[7])?);
    let waits = |call: &dyn Fn() -> Outcome| {
        let before = gpu.counts().waits.get();
        call().map(|()| gpu.counts().waits.get() - before)
    };
    assert_eq!(waits(&|| normalised(&scaled(&x, 2.0)?, &[1.0]).map(drop))?, 0);
    assert_eq!(waits(&|| total(&x).map(drop))?, 1);
    assert_eq!(waits(&|| pick(&x, &at, &[1.0]).map(drop))?, 1);
    Ok(())
}

#[test]
fn a_fault_restores_every_mutable_argument() -> Outcome {
    kernel!(
        fn update<N>(
            a: &mut Tensor<i32, N>,
            b: &mut Tensor<i32, N>,
            calls: &mut [i32; 1],
            by: &Tensor<i32, N>,
        ) {
            *calls += 1;
            *a = a.flip(0) + 1;
            *b = (a.sum() + b) / by;
        }
    );
    let (gpu, mut calls) = (gpu(), [0]);
    let first = Tensor::from_fn([2, 300], |[i, j]| (1000 * i + j) as i32);
    let (mut a, mut b) = (gpu.upload(&first.index_axis(0, 0)?)?, gpu.upload(&first.t())?);
    for zero in [0, 157, 299] {
        let by = gpu.upload(&Tensor::from_fn([300], |[n]| i32::from(n != zero)))?;
        let failed = update(&mut a, &mut b.view_mut().index_axis(1, 1)?, &mut calls, &by);
        assert!(matches!(failed, Err(Error::Fault { kernel: "update", .. })), "{failed:?}");
        assert_eq!(
            (a.download()?, b.t().download()?, calls),
            (first.index_axis(0, 0)?.to_tensor(), first.clone(), [0])
        );
    }
    update(&mut a, &mut b.view_mut().index_axis(1, 1)?, &mut calls, &gpu.upload(&[1; 300])?)?;
    assert_eq!((a.download()?[0], b.download()?[[2, 1]], calls), (300, 150 * 301 + 1002, [1]));
    Ok(())
}

#[test]
fn static_sizes_are_compiled_by_the_macro() -> Outcome {
    let gpu = own_gpu();
    let (a, wide) = (gpu.upload(&ramp([10, 12]))?, gpu.upload(&ramp([121]))?);
    assert_eq!(add(&a, &a)?.download()?, Tensor::from_fn([10, 12], |[i, j]| (24 * i + 2 * j) as f32));
    assert_eq!((gpu.counts().compilations.get(), gpu.counts().loads.get()), (0, 1));

    // That code is only for aligned tensors.
    let shifted = wide.narrow(0, 1, 120)?.reshape([10, 12])?;
    assert_eq!(
        add(&a, &shifted)?.download()?,
        Tensor::from_fn([10, 12], |[i, j]| (24 * i + 2 * j + 1) as f32)
    );
    assert_eq!((gpu.counts().compilations.get(), gpu.counts().loads.get()), (1, 2));
    Ok(())
}

#[test]
fn many_sizes_and_scalars_take_few_compilations() -> Outcome {
    let gpu = own_gpu();
    let x = gpu.upload(&ramp([300]))?;
    for (start, len) in (0..=200).flat_map(|len| [(0, len), (len % 7, len)]) {
        let expected = Tensor::from_fn([len], |[n]| ((start + n) * len) as f32);
        assert_eq!(scaled(&x.narrow(0, start, len)?, len as f32)?.download()?, expected);
    }
    assert!(gpu.counts().loads.get() <= 20, "{}", gpu.counts().loads.get());
    Ok(())
}

#[test]
fn explain_shows_the_launch_and_older_gpus_do_without_tensor_cores() -> Outcome {
    kernel!(
        fn product<M, K, N>(a: &Tensor<bf16, M, K>, b: &Tensor<bf16, K, N>) -> Tensor<bf16, M, N> {
            a.matmul(b)
        }
    );
    let number = |i: usize, j: usize| ((i * 7 + j * 3) % 5) as f32 - 2.0;
    let a = Tensor::from_fn([64, 64], |[i, j]| bf16::from_f32(number(i, j)));
    let expected = Tensor::from_fn([64, 64], |[i, j]| {
        bf16::from_f32((0..64).map(|k| number(i, k) * number(k, j)).sum())
    });
    for (capability, shared_bytes) in [(90, 227 << 10), (75, 64 << 10)] {
        let gpu = Device::simulation(Simulation { capability, shared_bytes, ..Simulation::default() })?;
        let a = gpu.upload(&a)?;
        let plan = product::explain(&a, &a)?;
        let text = plan.to_string();
        assert_eq!((plan.backend(), plan.kernels()), (Backend::Cuda, 1));
        assert!(["grid", "block", "shared memory"].iter().all(|word| text.contains(word)), "{text}");
        assert_eq!(text.contains("mma"), capability >= 80, "{text}");
        assert_eq!(product(&a, &a)?.download()?, expected);
    }
    assert_says(
        Device::simulation(Simulation { capability: 52, ..Simulation::default() }),
        &["5.2", "6.0 or later"],
    );
    Ok(())
}
