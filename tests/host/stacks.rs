//! Long kernels and large arrays, on threads with small stacks.

use morok::{Backend, kernel};

const SMALL: usize = 128 << 10;

kernel!(
    #[morok(aot)]
    fn squash<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        let mut y = x;
        for _ in 0..400 {
            y = y.tanh();
        }
        y
    }

    fn squash_plain(x: &[f32; 16]) -> [f32; 16] {
        let mut y = x;
        for _ in 0..100 {
            y = y.tanh();
        }
        y
    }

    fn peak(x: &[f32; 30000]) -> f32 {
        x.cumsum(0).max()
    }

    fn accumulate(x: &[f32; 30000]) -> [f32; 30000] {
        x.cumsum(0).flip(0)
    }
);

fn on_a_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(SMALL);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

#[track_caller]
fn assert_squashed(values: &[f32], times: usize) {
    let exact = (0..times).fold(1.0, |y, _| f64::tanh(y));
    assert!(values.iter().all(|&y| (f64::from(y) / exact - 1.0).abs() < 1e-4), "{} {exact}", values[0]);
}

#[test]
fn a_long_kernel_runs_on_its_caller_and_on_workers() {
    let x = vec![1.0; 4099];
    let plan = on_a_small_stack(|| squash::explain(&x)).unwrap();
    if plan.backend() == Backend::Interpreter {
        return println!("skipped: MOROK_BACKEND chooses the interpreter");
    }
    assert!(plan.to_string().contains("shared by the pool"), "{plan}");
    assert_squashed(on_a_small_stack(|| squash(&x[..19])).unwrap().as_slice(), 400);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).stack_size(SMALL).build().unwrap();
    assert_squashed(pool.install(|| squash(&x)).unwrap().as_slice(), 400);
}

#[test]
fn a_long_kernel_on_plain_arrays_runs() {
    assert_squashed(&on_a_small_stack(|| squash_plain(&[1.0; 16])), 100);
}

/// Each value of the first half is needed in the second, so all of them are spilled.
#[cfg(feature = "syntax")]
#[test]
fn a_kernel_with_many_live_values_runs_through_the_jit() {
    const VALUES: usize = 4000;
    let mut text = String::from("fn f<N>(x: &Tensor<u32, N>) -> Tensor<u32, N> { let v0 = x;");
    text.extend((1..=VALUES).map(|n| format!("let v{n} = v{} * v{0} + 1;", n - 1)));
    text += &format!("let y = v{VALUES};");
    text.extend((0..VALUES).rev().map(|n| format!("let y = y * v{n} + 1;")));
    let program = morok::Program::parse(&(text + "y }")).unwrap();
    let step = |a: u32, b: u32| a.wrapping_mul(b).wrapping_add(1);
    let values: Vec<u32> = std::iter::successors(Some(3), |&v| Some(step(v, v))).take(VALUES + 1).collect();
    let expected = values.into_iter().rev().reduce(step).unwrap();
    let call = || program.call::<morok::Tensor<u32>>("f", (&[3u32; 64],));
    let thread = std::thread::Builder::new().stack_size(48 << 10);
    let y = std::thread::scope(|scope| thread.spawn_scoped(scope, call).unwrap().join().unwrap());
    assert_eq!(y.unwrap().as_slice(), [expected; 64]);
}

#[test]
fn large_temporaries_of_plain_arrays_are_not_on_the_stack() {
    static ONES: [f32; 30000] = [1.0; 30000];
    assert_eq!(on_a_small_stack(|| peak(&ONES)), 30000.0);
    let mut sums = vec![0.0; 30000];
    on_a_small_stack(|| accumulate::into(sums.as_mut_array().unwrap(), &ONES));
    assert!(sums.iter().rev().zip(1u16..).all(|(&sum, count)| sum == f32::from(count)));
}
