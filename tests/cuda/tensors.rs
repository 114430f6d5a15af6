//! Moving tensors to and from a GPU, their views, and its memory.

use std::sync::Arc;

use morok::cuda::{CudaTensor, CudaView, Device, Simulation};
use morok::{Element, Error, Tensor, View, bf16, f16, kernel};

use crate::support::*;

kernel!(
    fn double<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        x * 2.0
    }
    fn add_to<M, N>(y: &mut Tensor<f32, M, N>, x: &Tensor<f32, M, N>) {
        *y += x;
    }
);

#[test]
fn every_type_comes_back_as_it_went() -> Outcome {
    fn check<T: Element>(gpu: &Device, values: [T; 2]) -> Outcome {
        let x = Tensor::from_fn([3, 5], |[i, j]| values[i * j % 2]);
        let on_gpu = gpu.upload(&x)?;
        assert_eq!((on_gpu.shape(), on_gpu.download()?), (x.shape(), x.clone()));
        assert_eq!(on_gpu.t().download()?, Tensor::from_fn([5, 3], |[j, i]| x[[i, j]]));
        assert_eq!(gpu.zeros::<T>([2, 3])?.download()?, Tensor::full([2, 3], T::default()));
        Ok(())
    }
    let gpu = gpu();
    macro_rules! numbers {
        ($($elem:ty),*) => { $(check(&gpu, [<$elem>::MIN, <$elem>::MAX])?;)* };
    }
    numbers!(u8, u16, u32, u64, i8, i16, i32, i64, f16, bf16, f32, f64);
    check(&gpu, [false, true])
}

#[test]
fn any_input_can_be_uploaded() -> Outcome {
    let gpu = gpu();
    assert_eq!(gpu.upload(&[1, 2, 3])?.download()?.as_slice(), [1, 2, 3]);
    assert_eq!(gpu.upload(&Arc::new(vec![1u8, 2]))?.download()?.as_slice(), [1, 2]);
    assert_eq!(
        gpu.upload(&View::strided(&[1, 2, 3, 4], 3, [2, 2], [-1, -2])?)?.download()?.as_slice(),
        [4, 2, 3, 1]
    );
    assert_eq!(gpu.upload(&Tensor::full([], 7.0))?.to_tensor()?.download()?, Tensor::full([], 7.0));
    assert_eq!(gpu.upload(&ramp([3, 0]))?.t().to_tensor()?.download()?.shape(), [0, 3]);
    Ok(())
}

#[test]
fn views_reach_the_same_elements_as_on_the_cpu() -> Outcome {
    let (gpu, x) = (gpu(), ramp([6, 8]));
    let on_gpu = gpu.upload(&x)?;
    macro_rules! check {
        ($(|$x:ident| $view:expr;)*) => {$(
            let expected = { let $x = &x; $view };
            let view: CudaView<f32> = { let $x = &on_gpu; $view };
            assert_eq!(view.download()?, expected.to_tensor(), "{}", stringify!($view));
            let doubled = Tensor::from_vec(expected.shape(), expected.iter().map(|x| x * 2.0).collect())?;
            assert_eq!(double(&view)?.download()?, doubled, "{}", stringify!($view));
        )*};
    }
    check! {
        |x| x.view();
        |x| x.t();
        |x| x.narrow(0, 2, 3)?;
        |x| x.narrow(1, 1, 4)?;
        |x| x.narrow(1, 4, 4)?;
        |x| x.narrow(1, 8, 0)?;
        |x| x.flip(0)?;
        |x| x.flip(1)?.step_by(1, 3)?;
        |x| x.reshape([48])?.narrow(0, 1, 40)?.reshape([5, 8])?;
        |x| x.reshape([2, 3, 8])?.permute([2, 0, 1])?.index_axis(2, 1)?;
        |x| x.index_axis(0, 2)?.broadcast([5, 8])?;
    }
    assert_says(on_gpu.narrow(1, 7, 2), &["axis 1", "size 8"]);
    assert_eq!(on_gpu.into_shape([4, 12])?.download()?, ramp([4, 12]));
    Ok(())
}

#[test]
fn a_mutable_view_changes_only_its_own_elements() -> Outcome {
    let gpu = gpu();
    let (mut y, x) = (gpu.upload(&ramp([6, 8]))?, gpu.upload(&ramp([3, 6]))?);
    add_to(&mut y.view_mut().narrow(1, 1, 5)?.step_by(1, 2)?.flip(0)?.t(), &x)?;
    let added = |i: usize, j: usize| if j % 2 == 1 && j < 6 { j / 2 * 6 + 5 - i } else { 0 };
    assert_eq!(y.download()?, Tensor::from_fn([6, 8], |[i, j]| (i * 8 + j + added(i, j)) as f32));

    let mut out = gpu.zeros::<f32>([6, 4])?;
    double::into(&mut out.view_mut().narrow(1, 1, 3)?.t(), &x)?;
    assert_eq!(
        out.download()?,
        Tensor::from_fn([6, 4], |[i, j]| if j > 0 { (12 * (j - 1) + 2 * i) as f32 } else { 0.0 })
    );
    Ok(())
}

#[test]
fn dropped_tensors_are_reused() -> Outcome {
    let gpu = own_gpu();
    let x = gpu.upload(&ramp([20, 30]))?;
    double(&double(&x)?)?;
    let before = gpu.counts().allocations.get();
    for _ in 0..10 {
        assert_eq!(double(&double(&x)?)?.download()?[[19, 29]], 4.0 * 599.0);
    }
    // What a reused block held does not show.
    assert_eq!(gpu.zeros::<f32>([20, 30])?.download()?, Tensor::zeros([20, 30]));
    assert_eq!(gpu.counts().allocations.get(), before);
    gpu.release_memory()?;
    double(&x)?;
    assert_eq!(gpu.counts().allocations.get(), before + 1);
    Ok(())
}

#[test]
fn every_pool_is_emptied_at_once() -> Outcome {
    // Other tests count on their pools, so this one runs in a process of its own.
    if std::env::var_os("ALONE").is_none() {
        crate::rerun::rerun("tensors::every_pool", &[("ALONE", "1")]);
        return Ok(());
    }
    let devices = [own_gpu(), own_gpu()];
    let allocations = |gpu: &Device| gpu.zeros::<u8>([4096]).map(|_| gpu.counts().allocations.get());
    for expected in [1, 2] {
        for gpu in &devices {
            assert_eq!([allocations(gpu)?, allocations(gpu)?], [expected; 2]);
        }
        morok::release_memory();
    }
    Ok(())
}

#[test]
fn a_lack_of_memory_is_an_error_that_loses_nothing() -> Outcome {
    kernel!(
        fn outer<N>(count: &mut Tensor<i32, 1>, x: &Tensor<f32, N>) -> Tensor<f32, N, N> {
            *count += 1;
            tensor(|i, j| x[i] * x[j])
        }
    );
    let gpu = gpu();
    let (mut count, one) = (gpu.zeros::<i32>([1])?, gpu.upload(&[1.0])?);
    let refused = outer(&mut count, &one.view().broadcast([1 << 20])?);
    assert!(matches!(refused, Err(Error::CudaOutOfMemory { kernel: Some("outer"), .. })), "{refused:?}");
    assert_says(refused, &["4398046511104", "drop tensors"]);
    assert_eq!(count.download()?.as_slice(), [0]);
    assert!(matches!(gpu.zeros::<f64>([1 << 62]), Err(Error::CudaOutOfMemory { .. })));
    assert!(matches!(gpu.zeros::<u8>([1 << 62, 4]), Err(Error::Layout { .. })));
    assert_eq!(outer(&mut count, &one)?.download()?.as_slice(), [1.0]);
    Ok(())
}

#[test]
fn the_pool_makes_way_for_a_large_tensor() -> Outcome {
    let gpu = Device::simulation(Simulation { memory_bytes: 1 << 20, ..Simulation::default() })?;
    let small = gpu.zeros::<u8>([1 << 17])?;
    assert!(matches!(gpu.zeros::<u8>([1 << 20]), Err(Error::CudaOutOfMemory { .. })));
    drop(small);
    assert_eq!(gpu.zeros::<u8>([1 << 20])?.len(), 1 << 20);
    Ok(())
}

#[test]
fn threads_share_a_device_and_its_tensors() -> Outcome {
    let gpu = own_gpu();
    let x = gpu.upload(&ramp([9, 11]))?;
    let results: Vec<CudaTensor<f32>> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..4).map(|_| scope.spawn(|| double(&double(&x)?))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Result<_, _>>()
    })?;
    assert_eq!(gpu.counts().loads.get(), 1);
    drop((x, gpu));
    for result in results {
        assert_eq!(result.download()?, Tensor::from_fn([9, 11], |[i, j]| (44 * i + 4 * j) as f32));
    }
    Ok(())
}
