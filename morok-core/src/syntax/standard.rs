//! The constants of `std`, for text that rustc does not see.

use crate::scalar::{Elem, Scalar};

/// The value of a path such as `std::f32::consts::PI`. The limits of the number types are the front end's own.
pub fn std_constant(path: &str) -> Option<Scalar> {
    let mut segments: Vec<&str> = path.trim_start_matches("::").split("::").collect();
    if let ["std" | "core", ..] = segments[..] {
        segments.remove(0);
    }
    let elem = Elem::from_name(segments.first()?)?;
    macro_rules! consts {
        ($wanted:expr, $($name:ident)*) => {
            match $wanted {
                $(stringify!($name) => Some(Scalar::float(elem, std::f64::consts::$name)),)*
                _ => None,
            }
        };
    }
    match (elem, &segments[1..]) {
        (Elem::F32 | Elem::F64, &["consts", name]) => consts!(
            name,
            E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 FRAC_1_PI FRAC_2_PI FRAC_1_SQRT_2
            FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8
        ),
        (Elem::F32, ["MIN_POSITIVE"]) => Some(Scalar::float(elem, f32::MIN_POSITIVE.into())),
        (Elem::F64, ["MIN_POSITIVE"]) => Some(Scalar::float(elem, f64::MIN_POSITIVE)),
        _ => None,
    }
}
