//! Measures the memory bandwidth and peak arithmetic of this machine, on all threads.

use harness::measure::best_mean;
use rayon::prelude::*;
use std::hint::black_box;
use std::time::Duration;

pub struct Machine {
    pub threads: usize,
    pub instructions: &'static str,
    /// Bytes a second, reading only.
    pub read: f64,
    /// Bytes a second, counting both directions of a copy that bypasses the cache.
    pub copy: f64,
    pub flops: f64,
}

/// The elements of each buffer, which is far larger than any cache.
const LEN: usize = 1 << 27;
/// The elements of one task.
const CHUNK: usize = 1 << 20;
/// The places that a task reads from at once.
const STREAMS: usize = 4;
/// Enough independent sums to hide the latency of the arithmetic, and few enough to stay in registers.
const SUMS: usize = 12;
const STEPS: usize = 1 << 20;

/// The inner loops, for one instruction set. The caller must check that the processor has it.
struct Probes {
    name: &'static str,
    lanes: usize,
    read: unsafe fn(&[f32; CHUNK]),
    copy: unsafe fn(&[f32; CHUNK], &mut [f32; CHUNK]),
    multiply: unsafe fn(),
}

macro_rules! probes {
    ($isa:ident, $(#[$features:meta])? |$x:ident, $y:ident| $multiply_add:expr) => {{
        use morok_runtime::simd::$isa::*;

        $(#[$features])?
        unsafe fn read(from: &[f32; CHUNK]) {
            let mut sums = [splat_f32(0.0); STREAMS];
            for at in (0..CHUNK / STREAMS).step_by(LANES) {
                for (stream, sum) in sums.iter_mut().enumerate() {
                    let offset = (stream * CHUNK / STREAMS + at) as i64;
                    // SAFETY: each stream stays in its own share of the chunk.
                    *sum = add_f32(*sum, unsafe { load_f32(from.as_ptr(), offset) });
                }
            }
            black_box(sums);
        }

        $(#[$features])?
        unsafe fn copy(from: &[f32; CHUNK], to: &mut [f32; CHUNK]) {
            for at in (0..CHUNK as i64).step_by(LANES) {
                // SAFETY: both chunks are a whole number of vectors, and the fence follows.
                unsafe { stream_f32(to.as_mut_ptr(), at, load_f32(from.as_ptr(), at)) };
            }
            fence();
        }

        $(#[$features])?
        unsafe fn multiply() {
            let ($y, mut sums) = black_box((splat_f32(0.5), [splat_f32(1.0); SUMS]));
            for _ in 0..STEPS {
                for sum in &mut sums {
                    let $x = *sum;
                    *sum = $multiply_add;
                }
            }
            black_box(sums);
        }

        Probes { name: stringify!($isa), lanes: LANES, read, copy, multiply }
    }};
}

fn best_probes() -> Probes {
    #[cfg(target_arch = "x86_64")]
    if morok_runtime::simd::is_supported("avx512") {
        probes!(
            avx512,
            #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
            |x, y| mul_add_f32(x, y, y)
        )
    } else if morok_runtime::simd::is_supported("avx2") {
        probes!(
            avx2,
            #[target_feature(enable = "avx2,fma,f16c")]
            |x, y| mul_add_f32(x, y, y)
        )
    } else {
        probes!(
            sse2,
            #[target_feature(enable = "sse2")]
            |x, y| add_f32(mul_f32(x, y), y)
        )
    }
    #[cfg(not(target_arch = "x86_64"))]
    probes!(portable, |x, y| mul_add_f32(x, y, y))
}

impl Machine {
    pub fn measure(budget: Duration) -> Self {
        let (probes, threads) = (best_probes(), rayon::current_num_threads());
        let (from, mut to) = (morok::Tensor::full([LEN], 1.0f32), morok::Tensor::full([LEN], 0.0f32));
        let (from, to) = (from.as_slice().as_chunks().0, to.as_mut_slice().as_chunks_mut().0);
        // SAFETY: `best_probes` checked the instruction set.
        let [read, copy, multiply] = unsafe {
            [
                best_mean(budget, || from.par_iter().for_each(|chunk| (probes.read)(chunk))),
                best_mean(budget, || from.par_iter().zip(&mut *to).for_each(|(a, b)| (probes.copy)(a, b))),
                best_mean(budget, || drop(rayon::broadcast(|_| (probes.multiply)()))),
            ]
        };
        let bytes = (LEN * size_of::<f32>()) as f64;
        let flops = (threads * STEPS * SUMS * probes.lanes * 2) as f64 / multiply;
        Self { threads, instructions: probes.name, read: bytes / read, copy: 2.0 * bytes / copy, flops }
    }
}
