//! Functions on plain arrays and scalars, which are infallible.

use std::array::from_fn;

use morok::{Backend, Target, kernel};

kernel!(
    fn product(a: &[[f32; 4]; 4], b: &[[f32; 4]; 4]) -> [[f32; 4]; 4] {
        a.matmul(b)
    }

    fn cube<const N: usize>(a: &[[i32; N]; N]) -> [[i32; N]; N] {
        a.matmul(a).contiguous().matmul(a)
    }

    fn dot<const M: usize, const N: usize>(a: &[f64; M], b: [f64; N]) -> f64 {
        sum(|k| a[k] * b[k])
    }

    fn identity<const N: usize>() -> [[u8; N]; N] {
        tensor(|i, j| (i == j) as u8)
    }

    fn triangle<const N: usize>() -> i64 {
        sum([N], |k| k + 1)
    }

    fn quotient(a: i32, b: i32) -> (i32, i32) {
        (a / b, a % b)
    }

    fn pick(a: &[u16; 3], at: usize) -> u16 {
        a[at]
    }

    fn transpose(a: &mut [[i32; 2]; 2]) {
        *a = a.t();
    }
);

fn square<T: std::iter::Sum + std::ops::Mul<Output = T> + Copy, const N: usize>(
    a: &[[T; N]; N],
    b: &[[T; N]; N],
) -> [[T; N]; N] {
    from_fn(|i| from_fn(|j| (0..N).map(|k| a[i][k] * b[k][j]).sum()))
}

#[test]
fn a_product_and_its_companions() {
    let a = from_fn(|i| from_fn(|j| (4 * i + j) as f32));
    let b = from_fn(|i| from_fn(|j| i as f32 - 2.0 * j as f32));
    assert_eq!(product(&a, &b), square(&a, &b));
    let mut out = [[f32::NAN; 4]; 4];
    product::into(&mut out, &b, &a);
    assert_eq!(out, square(&b, &a));
    assert_eq!(product::explain(&a, &b).unwrap().backend(), Backend::Rust);
    assert!(product::source(Target::Rust).unwrap().contains("mul_f32"));
}

#[test]
fn temporaries_of_any_size_fit() {
    fn check<const N: usize>() {
        let a: [[i32; N]; N] = from_fn(|i| from_fn(|j| ((i * 7 + j * 3) % 5) as i32 - 2));
        assert_eq!(cube(&a), square(&square(&a, &a), &a));
    }
    check::<0>();
    check::<3>();
    check::<19>();
    check::<67>();
}

#[test]
fn const_generics_scalars_and_updates() {
    assert_eq!(dot(&[1.0, 2.0], [3.0, 4.0]), 11.0);
    assert_eq!(identity::<2>(), [[1, 0], [0, 1]]);
    assert_eq!(triangle::<10, _>(), 55);
    assert_eq!(quotient(-7, 2), (-3, -1));
    assert_eq!(pick(&[5, 6, 7], 2), 7);
    let mut a = [[1, 2], [3, 4]];
    transpose(&mut a);
    assert_eq!(a, [[1, 3], [2, 4]]);
}

/// The message with which `call` panics.
fn panic_of<T: std::fmt::Debug>(call: fn() -> T) -> String {
    *std::panic::catch_unwind(call).unwrap_err().downcast().unwrap()
}

#[test]
fn what_would_be_an_error_panics_with_its_message() {
    let division = panic_of(|| quotient(1, 0));
    assert!(division.starts_with("`quotient`: ") && division.contains("zero"), "{division}");
    let lengths = panic_of(|| dot(&[1.0; 5], [1.0; 7]));
    assert!(lengths.starts_with("`dot`: ") && lengths.contains('5') && lengths.contains('7'), "{lengths}");
    assert!(panic_of(|| pick(&[0; 3], 3)).starts_with("`pick`: "));
    assert!(panic_of(|| pick(&[0; 3], usize::MAX)).starts_with("`pick`: "));
}
