//! What is compiled, how often, and for how long it is kept.

use std::sync::Barrier;

use morok::jit::{set_capacity, stats};
use morok::{Tensor, View, kernel};

use crate::{Outcome, compilations, turn, whole};

const USUAL_CAPACITY: usize = 32 << 20;

#[test]
fn every_length_gets_its_own_answer_from_a_few_compilations() {
    kernel!(
        fn total<N>(x: &Tensor<f32, N>) -> f32 {
            x.sum()
        }
    );
    let Some(_turn) = turn() else { return };
    let (ones, before) = ([1.0; 2000], stats());
    let count = compilations(|| {
        for len in [4, 9].into_iter().chain(0..=2000) {
            assert_eq!(total(&ones[..len])?, len as f32);
        }
        Ok(())
    });
    assert!((2..=6).contains(&count), "{count}");
    let after = stats();
    assert_eq!(after.hits - before.hits, 2003 - count);
    assert!(after.time > before.time && after.bytes > before.bytes);
}

#[test]
fn scalars_and_offsets_never_recompile() {
    kernel!(
        fn window<N>(x: &Tensor<f32, N>, start: usize, scale: f32, shift: i32) -> Tensor<f32, 3> {
            x.narrow(0, start, 3) * scale + shift as f32
        }
    );
    let Some(_turn) = turn() else { return };
    let data = whole(100);
    let count = compilations(|| {
        for step in 0..40 {
            let expected = data[2 * step..][..3].iter().map(|x| x * step as f32 - step as f32);
            let found = window(&data[step..][..50], step, step as f32, -(step as i32))?;
            assert_eq!(found.to_vec(), expected.collect::<Vec<_>>());
        }
        Ok(())
    });
    assert_eq!(count, 1);
}

#[test]
fn a_usize_that_is_a_size_has_a_few_classes() {
    kernel!(
        fn squares(count: usize) -> Tensor<i64, count> {
            tensor(|i| i * i)
        }
    );
    let Some(_turn) = turn() else { return };
    let count = compilations(|| {
        for count in 0..300 {
            assert_eq!(squares(count)?.to_vec(), (0..count as i64).map(|i| i * i).collect::<Vec<_>>());
        }
        Ok(())
    });
    assert!(count <= 6, "{count}");
}

#[test]
fn a_decode_loop_keeps_its_one_row_known() -> Outcome {
    kernel!(
        fn scores<T, L, D>(q: &Tensor<f32, T, D>, k: &Tensor<f32, L, D>) -> Tensor<f32, T, L> {
            q.matmul(k.t())
        }
    );
    let Some(_turn) = turn() else { return Ok(()) };
    let data = whole(300 * 8);
    let rows = |count: usize| View::from_slice([count, 8], &data[..count * 8]);
    let count = compilations(|| {
        scores(&rows(5)?, &rows(5)?)?;
        for length in 6..300 {
            let expected = |[_, l]: [usize; 2]| (0..8).map(|d| data[d] * data[l * 8 + d]).sum();
            assert_eq!(scores(&rows(1)?, &rows(length)?)?, Tensor::from_fn([1, length], expected));
        }
        Ok(())
    });
    assert!(count <= 6, "{count}");
    let plan = scores::explain(&rows(1)?, &rows(200)?)?.to_string();
    assert!(plan.contains("`T` = 1, `L` of about 256"), "{plan}");
    Ok(())
}

#[test]
fn a_call_keeps_its_bits_through_other_shapes_and_eviction() -> Outcome {
    kernel!(
        fn sums<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M> {
            x.sum_axis(1)
        }
    );
    let Some(_turn) = turn() else { return Ok(()) };
    let data: Vec<f32> = (1..4000).map(|at| 1.0 / at as f32).collect();
    let all = || -> Result<Vec<Tensor<f32>>, morok::Error> {
        let shapes = [[3, 1000], [40, 7], [9, 33], [2, 600], [50, 50], [17, 5], [64, 60]];
        shapes.iter().map(|&[m, n]| sums(&View::from_slice([m, n], &data[..m * n])?)).collect()
    };
    let first = all()?;
    set_capacity(0);
    set_capacity(USUAL_CAPACITY);
    assert_eq!(stats().bytes, 0);
    let count = compilations(|| {
        assert_eq!(all()?, first);
        Ok(())
    });
    assert!(count > 4, "{count}");
    Ok(())
}

#[test]
fn threads_that_race_compile_once() {
    kernel!(
        fn halve<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
            x / 2.0
        }
    );
    let Some(_turn) = turn() else { return };
    let start = Barrier::new(8);
    let call = || {
        start.wait();
        assert_eq!(halve(&[3.0; 21]).unwrap().as_slice(), [1.5; 21]);
    };
    assert_eq!(compilations(|| on_threads(8, |_| call())), 1);
}

#[test]
fn code_that_is_evicted_while_it_runs_still_finishes() {
    kernel!(
        fn count<N>(x: &Tensor<u32, N>, steps: i64) -> Tensor<u32, N> {
            tensor(|i| fold(steps, x[i], |state, _| state * 3 + 1))
        }
    );
    let Some(_turn) = turn() else { return };
    const STEPS: i64 = 2_000_000;
    let (expected, before) =
        ((0..STEPS).fold(5u32, |state, _| state.wrapping_mul(3).wrapping_add(1)), stats());
    set_capacity(0);
    // Each compilation evicts the code of the other threads.
    on_threads(3, |thread| {
        for _ in 0..5 {
            assert_eq!(count(&[5; 3][..=thread], STEPS).unwrap().to_vec(), vec![expected; thread + 1]);
        }
    })
    .unwrap();
    let after = stats();
    set_capacity(USUAL_CAPACITY);
    assert!(after.evictions >= before.evictions + 2 && after.bytes <= 8192, "{after:?}");
}

/// `MOROK_SHAPES=400` makes it short enough for valgrind.
#[test]
fn ten_thousand_shapes_from_eight_threads_keep_memory_flat() {
    kernel!(
        fn mix<M, N>(x: &Tensor<f32, M, N>, row: &Tensor<f32, N>) -> (Tensor<f32, M, N>, Tensor<f32, M>) {
            (x + row, x.sum_axis(1))
        }
    );
    let Some(_turn) = turn() else { return };
    let shapes = std::env::var("MOROK_SHAPES").map_or(10_000, |count| count.parse().unwrap());
    let check = |number: usize| -> Outcome {
        // Consecutive numbers give shapes that are far apart, and 10,000 give every one up to 100 by 100.
        let (m, n) = (number * 7919 % 10_000 / 100 + 1, number * 7919 % 100 + 1);
        let (x, row) = (Tensor::from_vec([m, n], whole(m * n))?, whole(n));
        let (shifted, sums) = mix(&x, &row)?;
        let rows = || x.as_slice().chunks(n);
        assert!(
            rows().flat_map(|x| x.iter().zip(&row).map(|(x, by)| x + by)).eq(shifted.to_vec()),
            "{m} by {n}"
        );
        assert!(rows().map(|x| x.iter().sum::<f32>()).eq(sums.to_vec()), "{m} by {n}");
        Ok(())
    };
    let run = |numbers: std::ops::Range<usize>| {
        compilations(|| {
            on_threads(8, |thread| numbers.clone().skip(thread).step_by(8).try_for_each(check).unwrap())
        })
    };
    let (early, resident) = (run(0..shapes / 4), resident_bytes());
    let late = run(shapes / 4..shapes);
    // The light calls have six classes of each size, and the others two.
    assert!(early + late <= 6 * 6 + 2 * 2 + 1, "{early} and then {late} compilations");
    assert_flat(resident);
}

#[test]
#[ignore = "takes minutes unless the build is optimised"]
fn ten_thousand_kernels_are_compiled_run_and_evicted_in_flat_memory() {
    compile_and_evict(10_000);
}

#[test]
fn kernels_are_compiled_run_and_evicted_in_flat_memory() {
    compile_and_evict(200);
}

fn compile_and_evict(kernels: usize) {
    kernel!(
        fn next<N>(x: &Tensor<i32, N>) -> Tensor<i32, N> {
            x + 1
        }
    );
    let Some(_turn) = turn() else { return };
    let run = |calls: usize| {
        compilations(|| {
            for len in (0..calls).map(|call| call % 2 + 1) {
                assert_eq!(next(&[6; 2][..len])?.as_slice(), &[7; 2][..len]);
            }
            Ok(())
        })
    };
    set_capacity(0);
    run(20);
    let (resident, mapped) = (resident_bytes(), executable_bytes());
    assert_eq!(run(kernels), kernels as u64);
    set_capacity(USUAL_CAPACITY);
    assert_eq!(executable_bytes(), mapped);
    assert_flat(resident);
}

fn on_threads(count: usize, work: impl Fn(usize) + Sync) -> Outcome {
    let work = &work;
    std::thread::scope(|scope| (0..count).for_each(|thread| drop(scope.spawn(move || work(thread)))));
    Ok(())
}

/// The memory that the process occupies, where the system tells.
fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<usize>().ok()? << 10)
}

/// The executable memory that no file backs, where the system tells.
fn executable_bytes() -> Option<usize> {
    let size = |line: &str| {
        let [range, "r-xp", _, _, "0"] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let (start, end) = range.split_once('-')?;
        Some(usize::from_str_radix(end, 16).ok()? - usize::from_str_radix(start, 16).ok()?)
    };
    Some(std::fs::read_to_string("/proc/self/maps").ok()?.lines().filter_map(size).sum())
}

#[track_caller]
fn assert_flat(before: Option<usize>) {
    match before.zip(resident_bytes()) {
        Some((before, after)) => assert!(after < before + (8 << 20), "from {before} bytes to {after}"),
        None => println!("skipped: this system does not tell how much memory a process has"),
    }
}
