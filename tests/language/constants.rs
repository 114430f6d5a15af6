//! Constants from outside the block: an expression over them has the value that Rust gives it.

use morok::kernel;

use crate::support::*;

const SEED: u64 = 0x9E37_79B9_7F4A_7C15;
const OTHER: u64 = 0xBF58_476D_1CE4_E5B9;
const HUGE: u128 = 1 << 100;
const TILE: u32 = 64;
const BYTE: u8 = 200;
const DEBT: i16 = -300;
const RATE: f32 = 44_100.5;
const SECONDS: f32 = 0.1;
const PRECISE: f64 = 0.1;
const SKIP: usize = 2;

/// Each expression, added to every element of a tensor, has the value that it has in Rust.
macro_rules! as_in_rust {
    ($($name:ident: $elem:ty = $value:expr;)+) => {
        at_sizes!(
            [N],
            fixed = [[19]],
            more = [],
            fn filled(x: &Tensor<u8, N>) -> ($(Tensor<$elem, N>,)+) {
                ($(x.map(|_| $value),)+)
            },
            {
                let ($($name,)+) = filled(&whole::<u8>([N], 0))?;
                $(assert_eq!($name.as_slice(), vec![$value; N], stringify!($value));)+
            }
        );
    };
}

#[test]
#[allow(clippy::unnecessary_cast)]
fn expressions_have_the_types_and_values_of_rust() -> Outcome {
    as_in_rust! {
        high: u32 = (SEED >> 32) as u32;
        same: bool = SEED == OTHER;
        phase: bool = SEED % 4 == 1;
        log: u32 = 31 - TILE.leading_zeros();
        samples: f32 = (RATE * SECONDS) as f32;
        widened: f64 = (RATE * 0.1 + SECONDS).sqrt() as f64;
        ordered: bool = SECONDS > 0.1 || PRECISE < 0.1;
        inverse: i64 = !BYTE as i64 + (BYTE << 1) as i64 + BYTE.wrapping_add(100) as i64;
        ones: f32 = (DEBT.count_ones() + TILE.rotate_right(7).trailing_zeros()) as f32;
        least: u64 = (SEED.min(OTHER) / 3 + (HUGE >> 98) as u64) ^ (HUGE > 7) as u64;
        floor: i32 = SKIP.saturating_sub(5) as i32 + (-DEBT / 7) as i32;
    }
    assert_eq!(((SEED >> 32) as u32, 31 - TILE.leading_zeros()), (2_654_435_769, 6));
    Ok(())
}

#[test]
fn any_integer_type_is_an_index() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[19]],
        more = [[47]],
        fn read(x: &Tensor<i64, N>) -> (Tensor<i64, { N - SKIP }>, Tensor<i64, N>) {
            let tile = TILE;
            (
                tensor(|i| x[i + SKIP] + x[SEED % 4] + x[!BYTE >> 4] + DEBT),
                tensor(|i| x[i] * 2 * tile + (i * SEED as usize >> 60) + (i >= 2 * SKIP) as i64),
            )
        },
        {
            let x = whole::<i64>([N], 0);
            let (shifted, hashed) = read(&x)?;
            assert_elements(&shifted, [N - 2], |[i]| x[[i + 2]] + x[[1]] + x[[3]] - 300);
            let hash = |i: usize| ((i as u64).wrapping_mul(SEED) >> 60) as i64;
            assert_elements(&hashed, [N], |[i]| x[[i]] * 128 + hash(i) + i64::from(i >= 4));
        }
    );
    Ok(())
}

#[test]
fn a_constant_keeps_its_value_through_a_variable_and_a_cast() {
    const TIE: i64 = (257 << 52) + 1;
    kernel!(
        const SHIFT: u32 = 32;

        fn through(count: u32) -> (u64, u64, f64, bf16, u32) {
            let (seed, skip, precise) = (SEED, SKIP, PRECISE);
            (seed >> count, skip as u64, (precise * 3.0) as f64, TIE as bf16, (SEED >> SHIFT) as u32)
        }
    );
    let tie = bf16::from_f32((258_i64 << 52) as f32);
    assert_eq!(through(60), (9, 2, PRECISE * 3.0, tie, 2_654_435_769));
}

#[test]
fn a_size_may_be_cast_from_any_expression() -> Outcome {
    kernel!(
        fn ramp() -> Tensor<i64, { (TILE / 16 + 1) as usize }> {
            tensor(|i| i)
        }
    );
    assert_eq!(ramp()?, vector(0..5));
    Ok(())
}

#[test]
fn a_comparison_of_sizes_still_proves_a_bound() -> Outcome {
    const LEN: usize = 3;
    kernel!(
        fn fifth(x: &Tensor<i32, LEN>) -> (i32, Tensor<i32, { LEN % 2 }>, Tensor<i32, { LEN >> 1 }>) {
            (if LEN > 4 { x[4] } else { -1 }, x.narrow(0, LEN / 2 * 2, LEN % 2), x.narrow(0, 0, LEN >> 1))
        }
    );
    assert_eq!(fifth(&[1, 2, 3])?, (-1, vector([3]), vector([1])));
    Ok(())
}
