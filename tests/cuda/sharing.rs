//! Streams and slices that are shared with cudarc. Without a GPU these run under the emulator.

use morok::cuda::cudarc::driver::CudaContext;
use morok::cuda::{CudaView, CudaViewMut, Device};

use crate::driver::axpy;
use crate::support::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn is_skipped() -> bool {
    if !has_driver() {
        eprintln!("skipped here: it needs a driver, and runs again under the emulator");
    }
    !has_driver()
}

#[test]
fn slices_of_cudarc_are_used_where_they_are() -> Outcome {
    if is_skipped() {
        return Ok(());
    }
    let context = CudaContext::new(0)?;
    let another = Device::from_stream(context.new_stream()?)?;
    for stream in [context.default_stream(), context.per_thread_stream(), context.new_stream()?] {
        let gpu = Device::from_stream(stream.clone())?;
        let (x, mut y) =
            (stream.clone_htod(&[0.0f32, 1.0, 2.0, 3.0, 4.0, 5.0])?, stream.clone_htod(&[1.0f32; 7])?);
        let sums = axpy(
            &mut CudaViewMut::strided(&gpu, &mut y, 1, [2, 3], [1, 2])?,
            10.0,
            &CudaView::from_slice(&gpu, [2, 3], &x)?,
        )?;
        assert_eq!(stream.clone_dtoh(&y)?, [1.0, 1.0, 31.0, 11.0, 41.0, 21.0, 51.0]);
        assert_eq!(stream.clone_dtoh(&sums.into_slice()?)?, [33.0, 123.0]);
        assert!(gpu.zeros::<f32>([0])?.into_slice()?.is_empty());

        assert_eq!(CudaView::strided(&gpu, &x.slice(1..), 4, [2], [-3])?.download()?.as_slice(), [5.0, 2.0]);
        assert_eq!(CudaViewMut::from_slice(&gpu, [7], &mut y)?.download()?[2], 31.0);
        assert_says(CudaView::from_slice(&gpu, [7], &x), &["7 elements", "has 6"]);
        assert_says(CudaView::strided(&gpu, &x, 1, [2], [5]), &["the data has 6"]);
        assert_says(CudaViewMut::strided(&gpu, &mut y, 0, [2, 2], [1, 1]), &["overlap"]);
        assert_says(CudaView::from_slice(&another, [6], &x), &["another stream", "from_stream"]);
    }
    Ok(())
}

#[test]
fn a_stream_has_one_device() -> Outcome {
    if is_skipped() {
        return Ok(());
    }
    let context = CudaContext::new(0)?;
    assert_eq!(Device::new(0)?, Device::new(0)?);
    assert_eq!(Device::new(0)?, Device::from_stream(context.per_thread_stream())?);
    let stream = context.new_stream()?;
    assert_ne!(Device::new(0)?, Device::from_stream(stream.clone())?);
    // It keeps what it has compiled, even while nothing refers to it.
    let (gpu, x) = (Device::from_stream(stream.clone())?, ramp([2, 2]));
    axpy(&mut gpu.upload(&x)?, 1.0, &gpu.upload(&x)?)?;
    drop(gpu);
    assert_eq!(Device::from_stream(stream)?.counts().loads.get(), 1);
    assert_says(Device::new(usize::MAX), &["no GPU 18446744073709551615", "nvidia-smi"]);
    Ok(())
}

#[test]
fn a_slice_is_ordered_with_the_streams_of_any_handle() -> Outcome {
    if is_skipped() {
        return Ok(());
    }
    let (gpu, own) = (Device::apart(0)?, CudaContext::new(0)?.new_stream()?);
    let x = gpu.upload(&ramp([2, 3]))?;
    let sums = axpy(&mut gpu.zeros([2, 3])?, 2.0, &x)?.into_slice()?;
    assert_eq!(own.clone_dtoh(&sums)?, [6.0, 24.0]);
    // Its memory must last until the other stream has read it.
    let copy = own.clone_dtod(&sums)?;
    drop(sums);
    gpu.synchronize()?;
    assert_eq!(own.clone_dtoh(&copy)?, [6.0, 24.0]);
    Ok(())
}

#[test]
fn streams_share_the_memory_of_their_gpu() -> Outcome {
    if std::env::var_os("EMULATOR_MIB").is_none() {
        eprintln!("skipped here: it needs a GPU to itself, and runs again under the emulator");
        return Ok(());
    }
    let context = CudaContext::new(0)?;
    let all = context.total_mem()?;
    let in_use = || context.synchronize().and(context.mem_get_info()).map(|(room, _)| all - room);
    let mut devices = Vec::new();
    for _ in 0..3 {
        let gpu = Device::from_stream(context.new_stream()?)?;
        gpu.zeros::<u8>([all / 4])?;
        devices.push(gpu);
    }
    assert_eq!(in_use()?, all / 4);
    // What another stream keeps, or has yet to free, makes way.
    devices[1].zeros::<u8>([all / 4])?;
    assert_eq!(devices[0].zeros::<u8>([all])?.len(), all);
    devices[2].zeros::<u8>([all / 8])?;
    assert_eq!(in_use()?, all / 8);
    drop(devices);
    assert_eq!(in_use()?, 0);
    Ok(())
}
