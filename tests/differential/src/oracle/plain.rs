//! What the plain side calls where the language promises something that Rust has no operator for.

use std::cell::Cell;

pub use morok::{bf16, f16};

/// What an element has met that the language treats apart.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    /// `usize` arithmetic beyond `i64`, for which the call may fail.
    pub is_beyond: bool,
    /// A `usize` below zero, for which Rust's value is not the promised one.
    pub is_below_zero: bool,
}

thread_local! {
    pub(super) static MARKS: Cell<Marks> = Cell::default();
}

/// The exact result of `+ - *` on `usize`s, if an `i128` holds it.
fn noted(a: usize, b: usize, exact: Option<i128>) -> i128 {
    let values = [a as i128, b as i128, exact.unwrap_or(i128::MAX)];
    let is_beyond = values.iter().any(|&value| i64::try_from(value).is_err());
    MARKS.set(Marks { is_beyond: is_beyond || MARKS.get().is_beyond, ..MARKS.get() });
    values[2]
}

/// `a + b`.
pub fn add(a: usize, b: usize) -> usize {
    noted(a, b, Some(a as i128 + b as i128));
    a.wrapping_add(b)
}

/// `a * b`.
pub fn mul(a: usize, b: usize) -> usize {
    noted(a, b, (a as i128).checked_mul(b as i128));
    a.wrapping_mul(b)
}

/// `a << count`, which is a product.
pub fn shl(a: usize, count: u32) -> usize {
    mul(a, 1usize.wrapping_shl(count))
}

/// `a - b`, where the value goes on as a `usize`.
pub fn sub(a: usize, b: usize) -> usize {
    if difference(a, b) < 0 {
        MARKS.set(Marks { is_below_zero: true, ..MARKS.get() });
    }
    a.wrapping_sub(b)
}

/// `a - b`, which may be below zero. Below `i64::MIN` it is Rust's value.
pub fn difference(a: usize, b: usize) -> i128 {
    let exact = noted(a, b, Some(a as i128 - b as i128));
    if exact < i64::MIN.into() { a.wrapping_sub(b) as i128 } else { exact }
}

/// An `f32` from which a half rounds as it would from the number itself: an inexact one has an odd last bit.
fn odd(nearest: f32, number: Option<std::cmp::Ordering>) -> f32 {
    match number {
        Some(std::cmp::Ordering::Less) if nearest.to_bits().is_multiple_of(2) => nearest.next_down(),
        Some(std::cmp::Ordering::Greater) if nearest.to_bits().is_multiple_of(2) => nearest.next_up(),
        _ => nearest,
    }
}

/// A float on its way to a half.
pub fn float_for_half(value: f64) -> f32 {
    odd(value as f32, value.partial_cmp(&f64::from(value as f32)))
}

/// An integer on its way to a half.
pub fn integer_for_half(value: i128) -> f32 {
    odd(value as f32, Some(value.cmp(&(value as f32 as i128))))
}
