//! Kernels that compute nothing wider than 8 or 16 bits, which have lanes of that size.

use morok::{Plan, kernel};

use crate::support::*;

/// Checks that each lane has so many bits. The portable target has no such vectors.
#[track_caller]
fn assert_packed(plan: &Plan, each: u32) {
    if offloaded("the width of a vector") {
        return;
    }
    let text = plan.to_string();
    let is_packed = |line: &&str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["vector", "width:", lanes, "lanes", "of", _, "in", bits, "bits", target] => {
            target == "(portable)" || lanes.parse::<u32>().map(|lanes| each * lanes) == bits.parse()
        }
        _ => false,
    };
    let packed = text.lines().filter(is_packed).count();
    assert_eq!(packed, plan.kernels(), "{text}");
}

macro_rules! operations {
    ($test:ident, $byte:ident) => {
        operations!(@rows $test, $byte, $byte::BITS, |a, b|
            sum: $byte = a + b => a.wrapping_add(b);
            difference: $byte = !a + 1 - b => a.wrapping_neg().wrapping_sub(b);
            product: $byte = a * b => a.wrapping_mul(b);
            logic: $byte = (a & b) ^ (!a | b) => (a & b) ^ (!a | b);
            shifts: $byte = (a << 3) ^ (b >> 5) ^ (a >> 1) => (a << 3) ^ (b >> 5) ^ (a >> 1);
            spread: $byte = a.max(b) - a.min(b) => a.max(b).wrapping_sub(a.min(b));
            above: $byte = a.saturating_add(b) => a.saturating_add(b);
            below: $byte = a.saturating_sub(b) => a.saturating_sub(b);
            chosen: $byte = select(a < b, a, (a != b) as $byte) => if a < b { a } else { (a != b) as $byte };
            ordered: bool = (a <= b) ^ (a == 7) => (a <= b) ^ (a == 7);
        );
    };
    (@rows $test:ident, $byte:ident, $bits:expr, |$a:ident, $b:ident| $($name:ident: $elem:ident = $kernel:expr => $rust:expr;)+) => {
        #[test]
        fn $test() -> Outcome {
            kernel! {
                #[morok(aot)]
                fn all<N>($a: &Tensor<$byte, N>, $b: &Tensor<$byte, N>) -> ($(Tensor<$elem, N>,)+) {
                    ($($kernel,)+)
                }
            }
            // Every value meets the edge values and some others, and the last few are a tail.
            let others = [0u8, 1, 2, 7, 100, 127, 128, 129, 200, 254, 255];
            let spread = |x: u8| (u16::from(x) * 257) as $byte;
            let pairs = (0..=255u8).flat_map(|a| others.map(|b| (spread(a), spread(b)))).cycle().take(8448);
            let (left, right): (Vec<$byte>, Vec<$byte>) = pairs.skip(5).unzip();
            assert_packed(&all::explain(&left, &right)?, $bits);
            let ($($name,)+) = all(&left, &right)?;
            for (i, (&$a, &$b)) in left.iter().zip(&right).enumerate() {
                $(assert_eq!($name[[i]], $rust, "{} of {:?}", stringify!($name), ($a, $b));)+
            }
            Ok(())
        }
    };
}

operations!(unsigned_bytes, u8);
operations!(signed_bytes, i8);
operations!(unsigned_words, u16);
operations!(signed_words, i16);

macro_rules! divisions {
    ($($test:ident: $int:ident),*) => {$(
        operations!(@rows $test, $int, 16, |a, b|
            quotients: $int = (a / 3) ^ (b / 7) ^ (a / 4) => (a / 3) ^ (b / 7) ^ (a / 4);
            remainders: $int = (a % 10) ^ (b % 8) => (a % 10) ^ (b % 8);
            floors: $int = a.div_euclid(5) ^ b.rem_euclid(9) => a.div_euclid(5) ^ b.rem_euclid(9);
            bounded: $int = a.saturating_add(b / 3) << 1 => a.saturating_add(b / 3) << 1;
            ordered: bool = a / 3 < b => a / 3 < b;
        );
    )*};
}

divisions!(divisions_of_u8: u8, divisions_of_i8: i8, divisions_of_u16: u16, divisions_of_i16: i16);

operations!(@rows a_rounded_mean_stays_in_bytes, u8, 8, |a, b|
    mean: u8 = ((a as u16 + b as u16 + 1) >> 1) as u8 => (a as u16 + b as u16).div_ceil(2) as u8;
);

operations!(@rows wide_arithmetic_on_bytes_needs_only_16_bits, u8, 16, |a, b|
    grey: u8 = ((77 * a as i32 + 179 * b as i32 + 128) >> 8) as u8 => ((77 * a as i32 + 179 * b as i32 + 128) >> 8) as u8;
    sharp: u8 = (3 * a as i32 - 2 * b as i32).clamp(0, 255) as u8 => (3 * a as i32 - 2 * b as i32).clamp(0, 255) as u8;
    apart: i8 = ((a as i64 - b as i64).abs() / 3) as i8 => ((a as i64 - b as i64).abs() / 3) as i8;
);

#[test]
fn products_of_narrow_integers_do_not_saturate() -> Outcome {
    kernel!(
        #[morok(aot)]
        fn product<M, K, N>(a: &Tensor<i16, M, K>, b: &Tensor<i16, K, N>) -> Tensor<i32, M, N> {
            (a as i32).matmul(b as i32)
        }
    );
    let ends = [i16::MIN, i16::MIN, i16::MAX, -1, 255, i16::MIN + 1, 0];
    for terms in [2, 7, 12] {
        let a = Tensor::from_fn([9, terms], |[i, k]| ends[i * k % 7]);
        let b = Tensor::from_fn([terms, 37], |[k, j]| ends[(j + k * (j / 7)) % 7]);
        let sum = |[i, j]: [usize; 2]| {
            (0..terms).map(|k| a[[i, k]] as i32 * b[[k, j]] as i32).fold(0, i32::wrapping_add)
        };
        assert_eq!(product(&a, &b)?, Tensor::from_fn([9, 37], sum));
    }
    Ok(())
}

macro_rules! byte_products {
    ($($test:ident: $left:ident & $mask:literal, $right:ident;)*) => {$(
        #[test]
        fn $test() -> Outcome {
            kernel!(
                fn product<M, K, N>(a: &Tensor<$left, M, K>, b: &Tensor<$right, N, K>) -> Tensor<i32, M, N> {
                    ((a & $mask) as i32).matmul((b as i32).t())
                }
                #[morok(aot)]
                fn built<M, K, N>(a: &Tensor<$left, M, K>, b: &Tensor<$right, N, K>) -> Tensor<i32, M, N> {
                    product(a, b)
                }
            );
            let ends = [0x80u8, 0x80, 0x7f, 0xff, 0xff, 0x81, 0];
            for [rows, terms, columns] in [[1, 200, 3], [9, 7, 37], [70, 64, 67]] {
                let a = Tensor::from_fn([rows, terms], |[i, k]| ends[(i + i * k) % 7] as $left);
                let b = Tensor::from_fn([columns, terms], |[j, k]| ends[(j + k * (j / 7)) % 7] as $right);
                let sum = |[i, j]: [usize; 2]| (0..terms).map(|k| (a[[i, k]] & $mask) as i32 * b[[j, k]] as i32).sum();
                let expected = Tensor::from_fn([rows, columns], sum);
                assert_eq!(product(&a, &b)?, expected);
                assert_eq!(built(&a, &b)?, expected);
            }
            Ok(())
        }
    )*};
}

byte_products! {
    products_of_signed_bytes_do_not_saturate: i8 & -2, i8;
    products_of_mixed_bytes_do_not_saturate: u8 & 254, i8;
    products_of_seven_bits_and_a_byte_do_not_saturate: u8 & 127, i8;
}

#[test]
fn a_stencil_of_bools() -> Outcome {
    kernel!(
        #[morok(aot)]
        fn life<H, W>(x: &Tensor<bool, H, W>) -> Tensor<bool, H, W> {
            tensor([H, W], |i, j| {
                let near = sum([3, 3], |p, q| x.get([i + p - 1, j + q - 1]).unwrap_or(false) as u8);
                near == 3 || near == 4 && x[[i, j]]
            })
        }
    );
    let x = Tensor::from_fn([5, 1001], |[i, j]| (i * 7 + j * j) % 5 < 2);
    let alive = |i: usize, j: usize| x.get([i.wrapping_sub(1), j.wrapping_sub(1)]) == Some(&true);
    let next = Tensor::from_fn([5, 1001], |[i, j]| {
        let near = (0..9).filter(|at| alive(i + at / 3, j + at % 3)).count();
        near == 3 || near == 4 && x[[i, j]]
    });
    assert_packed(&life::explain(&x)?, 8);
    assert_eq!(life(&x)?, next);
    Ok(())
}
