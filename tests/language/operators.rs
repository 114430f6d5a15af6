//! Every operator and method on every element type, at the values where implementations differ.

use std::fmt::Arguments;

use crate::support::*;

macro_rules! integers {
    ($($test:ident: $int:ident, fixed = $fixed:tt;)+) => {$(
        #[test]
        fn $test() -> Outcome {
            let small = [0, 1, 2, 7, -1, -7, $int::BITS.into(), 0x5a3c_96e1_7b2d_c48f_i64].map(|n| n as $int);
            let edges = [$int::MIN, $int::MAX, $int::MAX / 2 + 1];
            table! {
                |a: $int, b: $int| all_pairs(&[&small[..], &edges].concat()),
                fixed = $fixed, assert_same_value;
                add: $int = a + b => a.wrapping_add(b);
                sub: $int = a - b => a.wrapping_sub(b);
                mul: $int = a * b => a.wrapping_mul(b);
                div: $int = select(b != 0, a / b, 9) => if b != 0 { a.wrapping_div(b) } else { 9 };
                rem: $int = select(b == 0, 9, a % b) => if b != 0 { a.wrapping_rem(b) } else { 9 };
                div_euclid: $int = a.div_euclid(b | 1) => a.wrapping_div_euclid(b | 1);
                rem_euclid: $int = a.rem_euclid(b | 1) => a.wrapping_rem_euclid(b | 1);
                by_constants: $int = (a / 7) ^ (a % 10) ^ (b / 4) ^ (b % 8)
                    => (a / 7) ^ (a % 10) ^ (b / 4) ^ (b % 8);
                bitwise: $int = (!a & b) | (a ^ 21) => (!a & b) | (a ^ 21);
                shl: $int = a << b => a.wrapping_shl(b as u32);
                shr: $int = a >> b => a.wrapping_shr(b as u32);
                rotate: $int = a.rotate_left(b as u32) => a.rotate_left(b as u32);
                ones: u32 = a.count_ones() => a.count_ones();
                zeros: u32 = a.leading_zeros() => a.leading_zeros();
                pow: $int = a.pow(3) ^ a.pow(b as u32) => a.wrapping_pow(3) ^ a.wrapping_pow(b as u32);
                wrapping: $int = a.wrapping_add(b).wrapping_mul(a).wrapping_sub(b)
                    => a.wrapping_add(b).wrapping_mul(a).wrapping_sub(b);
                saturating_add: $int = a.saturating_add(b) => a.saturating_add(b);
                saturating_sub: $int = a.saturating_sub(b) => a.saturating_sub(b);
                min: $int = a.min(b) => a.min(b);
                max: $int = a.max(b) => a.max(b);
                clamp: $int = a.clamp(2, 100) => a.clamp(2, 100);
                order: u8 = (a == b) as u8 + 2 * (a != b) as u8 + 4 * (a < b) as u8 + 8 * (a <= b) as u8
                    + 16 * (a > b) as u8 + 32 * (a >= b) as u8 => comparisons(a, b);
            }
            Ok(())
        }
    )+};
}

/// The six comparisons, as bits.
fn comparisons<T: PartialOrd>(a: T, b: T) -> u8 {
    [a == b, a != b, a < b, a <= b, a > b, a >= b]
        .into_iter()
        .rev()
        .fold(0, |bits, holds| bits * 2 + u8::from(holds))
}

integers! {
    on_u8: u8, fixed = [[47]];
    on_u16: u16, fixed = [];
    on_u32: u32, fixed = [];
    on_u64: u64, fixed = [];
    on_i8: i8, fixed = [];
    on_i16: i16, fixed = [];
    on_i32: i32, fixed = [[47]];
    on_i64: i64, fixed = [];
}

#[test]
fn signs_of_integers() -> Outcome {
    table! {
        |a: i8, b: i64| vec![(i8::MIN, i64::MIN), (-5, -5), (0, 0), (1, 1 << 32), (i8::MAX, i64::MAX)],
        fixed = [[47]], assert_same_value;
        neg: i8 = -a => a.wrapping_neg();
        abs: i8 = a.abs() => a.wrapping_abs();
        signum: i8 = a.signum() => a.signum();
        wide_neg: i64 = -b => b.wrapping_neg();
        wide_abs: i64 = b.abs() => b.wrapping_abs();
        wide_signum: i64 = b.signum() => b.signum();
        negative_divisor: i64 = b / -1 + b % -3 + b.div_euclid(-4)
            => b.wrapping_neg().wrapping_add(b % -3).wrapping_add(b.div_euclid(-4));
        mixed_shift: i64 = b << a => b.wrapping_shl(a as u32);
    }
    Ok(())
}

#[test]
fn on_bool() -> Outcome {
    table! {
        |a: bool, b: bool| all_pairs(&[false, true]), fixed = [[47]], assert_same_value;
        and: bool = a & !b => a & !b;
        or: bool = a | b => a | b;
        xor: bool = a ^ b => a ^ b;
        lazy: bool = tensor(|i| a[i] && b[i] || !a[i] && !b[i]) => a == b;
        chosen: bool = select(a, b, !b) => a == b;
        order: u8 = (a == b) as u8 + 2 * (a != b) as u8 + 4 * (a < b) as u8 + 8 * (a <= b) as u8
            + 16 * (a > b) as u8 + 32 * (a >= b) as u8 => comparisons(a, b);
    }
    Ok(())
}

const SPECIAL: [f64; 13] = [
    0.0,
    -0.0,
    1.0,
    -0.5,
    2.5,
    -3.7,
    0.499_999_97,
    8_388_609.0,
    1e-40,
    3e38,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

macro_rules! floats {
    ($($test:ident: $float:ident, $bits:ident, fixed = $fixed:tt;)+) => {$(
        #[test]
        fn $test() -> Outcome {
            let values = [&SPECIAL.map($float::of)[..], &[$float::from_bits(3), $float::MIN]].concat();
            let nan_wins = |a: $float, b: $float, other| {
                if a.is_nan() || b.is_nan() { $float::NAN } else { other }
            };
            table! {
                |a: $float, b: $float| all_pairs(&values), fixed = $fixed, assert_same_value;
                add: $float = a + b => a + b;
                sub: $float = a - b => a - b;
                mul: $float = a * b => a * b;
                div: $float = a / b => a / b;
                third: $float = a / 3.0 => a / 3.0;
                rem: $float = a % b => a % b;
                div_euclid: $float = a.div_euclid(b) => a.div_euclid(b);
                rem_euclid: $float = a.rem_euclid(b) => a.rem_euclid(b);
                neg: $float = -a => -a;
                abs: $float = a.abs() => a.abs();
                signum: $float = a.signum() => a.signum();
                copysign: $float = a.copysign(b) => a.copysign(b);
                recip: $float = a.recip() => a.recip();
                sqrt: $float = a.sqrt() => a.sqrt();
                floor: $float = a.floor() => a.floor();
                ceil: $float = a.ceil() => a.ceil();
                round: $float = a.round() => a.round();
                even: $float = a.round_ties_even() => a.round_ties_even();
                trunc: $float = a.trunc() => a.trunc();
                fract: $float = a.fract() => a.fract();
                mul_add: $float = a.mul_add(b, -1.0) => a.mul_add(b, -1.0);
                // `std` lets either zero win, and adding zero hides which did.
                min: $float = a.min(b) + 0.0 => a.min(b) + 0.0;
                max: $float = a.max(b) + 0.0 => a.max(b) + 0.0;
                minimum: $float = a.minimum(b) + 0.0 => nan_wins(a, b, a.min(b) + 0.0);
                maximum: $float = a.maximum(b) + 0.0 => nan_wins(a, b, a.max(b) + 0.0);
                clamp: $float = a.clamp(-1.0, 2.0) => a.clamp(-1.0, 2.0);
                nan: bool = a.is_nan() => a.is_nan();
                finite: bool = a.is_finite() => a.is_finite();
                infinite: bool = a.is_infinite() => a.is_infinite();
                bits: $bits = a.to_bits() => a.to_bits();
                halved: $float = $float::from_bits(a.to_bits() >> 1) => $float::from_bits(a.to_bits() >> 1);
                order: u8 = (a == b) as u8 + 2 * (a != b) as u8 + 4 * (a < b) as u8 + 8 * (a <= b) as u8
                    + 16 * (a > b) as u8 + 32 * (a >= b) as u8 => comparisons(a, b);
            }
            Ok(())
        }
    )+};
}

floats! {
    on_f32: f32, u32, fixed = [[47]];
    on_f64: f64, u64, fixed = [];
}

macro_rules! halves {
    ($($test:ident: $half:ident;)+) => {$(
        #[test]
        fn $test() -> Outcome {
            let values = [&SPECIAL.map($half::of)[..], &[$half::from_bits(3), $half::MAX]].concat();
            let (wide, narrow) = ($half::to_f32, $half::from_f32);
            table! {
                |a: $half, b: $half| all_pairs(&values), fixed = [], assert_same_value;
                add: $half = a + b => narrow(wide(a) + wide(b));
                rounded_once: $half = (a + b) / b - a => narrow((wide(a) + wide(b)) / wide(b) - wide(a));
                mul: $half = a * b => narrow(wide(a) * wide(b));
                methods: $half = (-a.abs().sqrt()).floor() => narrow((-wide(a).abs().sqrt()).floor());
                chosen: $half = select(a < b, a, 1.5) => if a < b { a } else { narrow(1.5) };
                nan: bool = a.is_nan() => a.is_nan();
                order: u8 = (a == b) as u8 + 2 * (a != b) as u8 + 4 * (a < b) as u8 + 8 * (a <= b) as u8
                    + 16 * (a > b) as u8 + 32 * (a >= b) as u8 => comparisons(wide(a), wide(b));
            }
            Ok(())
        }
    )+};
}

halves! {
    on_f16: f16;
    on_bf16: bf16;
}

/// Within the promised 4 ULP of a reference that is itself good to half a unit in `f32`, and to one in `f64`.
#[track_caller]
fn assert_within_ulps<T: Number>(actual: T, expected: f64, what: Arguments<'_>) {
    let rounded = T::of(expected).real();
    let ulps = match size_of::<T>() {
        4 => (actual.real() as f32).to_bits().abs_diff((rounded as f32).to_bits()).into(),
        _ => actual.real().to_bits().abs_diff(rounded.to_bits()).saturating_sub(1),
    };
    let is_special = !rounded.is_finite() || expected == 0.0;
    let agrees = if is_special { is_same(actual.real(), rounded) } else { ulps <= 4 };
    assert!(agrees, "{what} is {actual:?}, not {expected:?}");
}

#[track_caller]
fn assert_activation<T: Number>(actual: T, expected: f64, what: Arguments<'_>) {
    assert!(
        (actual.real() - expected).abs() <= 1e-6 * expected.abs().max(1.0),
        "{what} is {actual:?}, not {expected:?}"
    );
}

macro_rules! functions {
    ($($test:ident: $float:ident;)+) => {$(
        #[test]
        fn $test() -> Outcome {
            let values = [&SPECIAL[..], &[0.03, -0.9, 0.7, 20.3, -60.0]].concat();
            let pairs = |values: &[f64]| {
                let others = values.iter().cycle().skip(1).step_by(5);
                values.iter().zip(others).map(|(&a, &b)| ($float::of(a), $float::of(b))).collect()
            };
            table! {
                |a: $float, b: $float| pairs(&values), fixed = [], assert_within_ulps;
                cbrt: $float = a.cbrt() => a.real().cbrt();
                cube: $float = a.powi(3) => a.real().powi(3);
                inverse: $float = a.powi(-1) => a.real().powi(-1);
                powf: $float = a.powf(b) => a.real().powf(b.real());
                exp: $float = a.exp() => a.real().exp();
                exp2: $float = a.exp2() => a.real().exp2();
                exp_m1: $float = a.exp_m1() => a.real().exp_m1();
                ln: $float = a.ln() => a.real().ln();
                log2: $float = a.log2() => a.real().log2();
                log10: $float = a.log10() => a.real().log10();
                ln_1p: $float = a.ln_1p() => a.real().ln_1p();
                sin: $float = a.sin() => a.real().sin();
                cos: $float = a.cos() => a.real().cos();
                tan: $float = a.tan() => a.real().tan();
                asin: $float = a.asin() => a.real().asin();
                acos: $float = a.acos() => a.real().acos();
                atan: $float = a.atan() => a.real().atan();
                atan2: $float = a.atan2(b) => a.real().atan2(b.real());
                sinh: $float = a.sinh() => a.real().sinh();
                cosh: $float = a.cosh() => a.real().cosh();
                tanh: $float = a.tanh() => a.real().tanh();
                hypot: $float = a.hypot(b) => a.real().hypot(b.real());
                rsqrt: $float = a.rsqrt() => a.real().sqrt().recip();
                erf: $float = a.erf() => libm::erf(a.real());
                erfc: $float = a.erfc() => libm::erfc(a.real());
            }
            let finite: Vec<f64> = values.into_iter().filter(|value| value.abs() < 100.0).collect();
            table! {
                |a: $float, b: $float| pairs(&finite), fixed = [], assert_activation;
                sigmoid: $float = a.sigmoid() => 1.0 / (1.0 + (-a.real()).exp());
                relu: $float = b.relu() => b.real().max(0.0);
                gelu: $float = a.gelu() => 0.5 * a.real() * (1.0 + libm::erf(a.real() / 2f64.sqrt()));
                gelu_tanh: $float = a.gelu_tanh() => gelu_tanh_of(a.real());
                silu: $float = a.silu() => a.real() / (1.0 + (-a.real()).exp());
                softplus: $float = a.softplus() => a.real().exp().ln_1p();
            }
            Ok(())
        }
    )+};
}

functions! {
    functions_of_f32: f32;
    functions_of_f64: f64;
}

#[test]
fn powers_may_come_from_data() -> Outcome {
    let exponents = [0, 1, 2, -1, -3, 7, 200, -200, i32::MAX, i32::MIN];
    table! {
        |a: f32, b: i32| [2.0, -1.0, 0.0, -0.5].into_iter().flat_map(|a| exponents.map(|b| (a, b))).collect(),
        fixed = [], assert_same_value;
        power: f32 = a.powi(b) => f64::from(a).powf(b.into()) as f32;
    }
    Ok(())
}

#[test]
fn constants_fold_as_they_would_run() {
    morok::kernel!(
        fn integers() -> (u8, i32, i32, i8, i32, u32) {
            (200u8 + 100, -7 / 2, -7 % 2, i8::MIN / -1, 1 << 33, 300.7 as u8 as u32)
        }
        fn floats() -> (f32, f32, f32, f32, f32) {
            (f32::INFINITY * 0.0, -2.0 * 0.0, f32::NAN.max(1.0), 16777216.0 + 1.0, 2049.0f32 as f16 as f32)
        }
    );
    assert_eq!(integers(), (44, -3, -1, i8::MIN, 2, 255));
    assert_same(&vector(<[f32; 5]>::from(floats())), &vector([f32::NAN, -0.0, 1.0, 16_777_216.0, 2048.0]));
}
