//! The numbers that the checks run over.

use std::sync::LazyLock;

use morok_core::scalar::Elem;

use crate::arithmetic::{from_float, limits, wrap};

/// The greatest of the small integers.
pub static REACH: LazyLock<i128> = LazyLock::new(|| match std::env::var("MOROK_REACH") {
    Ok(text) => text.parse().ok().filter(|&reach| reach >= 2).expect("MOROK_REACH is a number from 2 up"),
    Err(_) => 4,
});

/// Each once, in order.
pub fn distinct(values: impl IntoIterator<Item = i128>) -> Vec<i128> {
    let mut values: Vec<i128> = values.into_iter().collect();
    values.sort_unstable();
    values.dedup();
    values
}

/// The small integers and the ends of a type, or the special floats.
pub fn constants(elem: Elem) -> Vec<i128> {
    if elem.is_float() {
        let [least, normal, power, greatest] = match elem {
            Elem::F32 => [f32::from_bits(1), f32::MIN_POSITIVE, 2f32.powi(127), f32::MAX].map(f64::from),
            _ => [f64::from_bits(1), f64::MIN_POSITIVE, 2f64.powi(1023), f64::MAX],
        };
        let sizes = [0.0, least, normal, 0.5, 1.0, 3.0, power, greatest, f64::INFINITY];
        let values = sizes.into_iter().flat_map(|size| [size, -size]).chain([f64::NAN]);
        return values.map(|value| from_float(elem, value)).collect();
    }
    let (min, max) = limits(elem);
    let ends = [min, min + 1, max / 2, max / 2 + 1, max - 1, max];
    distinct((-*REACH..=*REACH).chain(ends).map(|value| wrap(elem, value)))
}

/// The constants, and the values on both sides of each end of a narrower type.
pub fn of_type(elem: Elem) -> Vec<i128> {
    if elem.is_float() {
        return constants(elem);
    }
    let (min, max) = limits(elem);
    let ends = [7, 8, 15, 16, 31, 32].map(|bits| 1 << bits).map(|end: i128| [end - 1, end, -end, -end - 1]);
    distinct(ends.concat().into_iter().filter(|value| (min..=max).contains(value)).chain(constants(elem)))
}

/// All of `0..=max` if that is short, and otherwise its ends.
pub fn up_to(max: i128) -> Vec<i128> {
    if max <= 8 * *REACH {
        return (0..=max).collect();
    }
    distinct((0..=*REACH).chain([max / 2, max - 1, max]))
}
