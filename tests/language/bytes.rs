//! Kernels that compute nothing wider than a byte, which keep a byte in each lane.

use morok::{Plan, kernel};

use crate::support::*;

/// A byte to a lane gives four times the lanes of `f32`. The portable target has no such vectors.
#[track_caller]
fn assert_packed(plan: &Plan) {
    if offloaded("the width of a vector") {
        return;
    }
    let text = plan.to_string();
    let is_packed = |line: &&str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["vector", "width:", lanes, "lanes", "of", _, "in", bits, "bits", target] => {
            target == "(portable)" || lanes.parse::<u32>().map(|lanes| 8 * lanes) == bits.parse()
        }
        _ => false,
    };
    let packed = text.lines().filter(is_packed).count();
    assert_eq!(packed, plan.kernels(), "{text}");
}

macro_rules! operations {
    ($test:ident, $byte:ident) => {
        operations!(@rows $test, $byte, |a, b|
            sum: $byte = a + b => a.wrapping_add(b);
            difference: $byte = -(a as i8) as $byte - b => a.wrapping_neg().wrapping_sub(b);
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
    (@rows $test:ident, $byte:ident, |$a:ident, $b:ident| $($name:ident: $elem:ident = $kernel:expr => $rust:expr;)+) => {
        #[test]
        fn $test() -> Outcome {
            kernel! {
                fn all<N>($a: &Tensor<$byte, N>, $b: &Tensor<$byte, N>) -> ($(Tensor<$elem, N>,)+) {
                    ($($kernel,)+)
                }
            }
            // Every value meets the edge values and some others, and the last few are a tail.
            let others = [0u8, 1, 2, 7, 100, 127, 128, 129, 200, 254, 255];
            let pairs = (0..=255u8).flat_map(|a| others.map(|b| (a as $byte, b as $byte)));
            let (left, right): (Vec<$byte>, Vec<$byte>) = pairs.skip(5).unzip();
            assert_packed(&all::explain(&left, &right)?);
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

#[test]
fn a_stencil_of_bools() -> Outcome {
    kernel!(
        fn life<H, W>(x: &Tensor<bool, H, W>) -> Tensor<bool, H, W> {
            tensor([H, W], |i, j| {
                let near = sum([3, 3], |p, q| x.get([i + p - 1, j + q - 1]).unwrap_or(false) as u8);
                near == 3 || near == 4 && x[[i, j]]
            })
        }
    );
    let x = Tensor::from_fn([5, 101], |[i, j]| (i * 7 + j * j) % 5 < 2);
    let alive = |i: usize, j: usize| x.get([i.wrapping_sub(1), j.wrapping_sub(1)]) == Some(&true);
    let next = Tensor::from_fn([5, 101], |[i, j]| {
        let near = (0..9).filter(|at| alive(i + at / 3, j + at % 3)).count();
        near == 3 || near == 4 && x[[i, j]]
    });
    assert_packed(&life::explain(&x)?);
    assert_eq!(life(&x)?, next);
    Ok(())
}
