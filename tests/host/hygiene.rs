//! The macros mean the same wherever they are used, and whatever is named there.

use morok::{Error, kernel};

#[expect(dead_code, non_camel_case_types, non_upper_case_globals, unused_macros)]
mod shadowed {
    #![no_implicit_prelude]

    macro_rules! units {
        ($($name:ident)*) => {$(struct $name;)*};
    }
    units!(Result Option Ok Err Some None String Vec Sized Default Tensor Error Device Input Output Cpu);
    units!(Plan Target Kernel Call Frame Launch Value F32 I32 u8 u32 i64 u64 usize f32);
    units!(out vars call frame task scratch target buffers result0 run bytes kernel0 v0 b0);
    const add_f32: () = ();
    mod core {}
    mod std {}
    mod morok {}
    mod sse2 {}
    mod avx2 {}
    macro_rules! option_env {
        () => {};
    }

    ::morok::kernel!(
        pub fn shift<N>(x: &Tensor<f32, N>, by: f32) -> (Tensor<f32, N>, f32) {
            (x + by, x.sum())
        }
    );

    #[::morok::compile]
    pub fn pick(x: &[f32; 2], at: usize) -> f32 {
        x[at]
    }
}

#[test]
fn shadowed_names_change_nothing() -> Result<(), Error> {
    let (shifted, sum) = shadowed::shift(&[1.0, 2.0], 0.5)?;
    assert_eq!((shifted.as_slice(), sum), (&[1.5, 2.5][..], 3.0));
    assert_eq!(shadowed::pick(&[1.0, 2.0], 1), 2.0);
    Ok(())
}

#[test]
fn parameters_may_have_any_name() -> Result<(), Error> {
    kernel!(
        fn names(t0: i32, kernel: i32, int: i32) -> i32 {
            (t0 + kernel) * (t0 + kernel) + t0 * int
        }

        fn r#loop<N>(
            out: &Tensor<i32, N>,
            r#type: i32,
            _: i32,
            _: u8,
            __vars: i32,
            __out: i32,
        ) -> Tensor<i32, N> {
            out * r#type + __vars - __out
        }
    );
    assert_eq!(names(2, 3, 4), 33);
    let mut out = [0];
    r#loop::into(&mut out, &[2], 10, 0, 0, 4, 1)?;
    assert_eq!(out, [23]);
    Ok(())
}

#[test]
fn macro_rules_can_write_a_kernel() -> Result<(), Error> {
    macro_rules! scaler {
        ($(#[$attribute:meta])* $vis:vis $name:ident, $type:ty, $len:expr, $other:ident, $e:expr) => {
            kernel!($(#[$attribute])* $vis fn $name(x: &Tensor<$type, $len>, $other: [$type; $len]) -> Tensor<$type, $len> {
                x * $e + $other
            });
        };
    }
    scaler!(#[doc = "Scales."] pub(crate) five, i32, 1 + 1, x, 2 + 3);
    assert_eq!(five(&[1, 2], [0, 100])?.as_slice(), [5, 110]);
    Ok(())
}

#[test]
fn the_attribute_takes_a_relative_path_to_the_crate() -> Result<(), Error> {
    use morok as renamed;
    const OFFSET: i32 = 3;

    #[renamed::compile(crate = renamed)]
    #[morok(threads = 1)]
    fn offset<N>(x: &Tensor<i32, N>) -> Tensor<i32, N> {
        x + OFFSET
    }
    assert_eq!(offset(&[1])?[0], 4);
    Ok(())
}

#[test]
fn cfg_chooses_between_functions_and_silences_errors() {
    kernel!(
        #[cfg(test)]
        fn chosen() -> i32 {
            1
        }

        #[cfg(not(test))]
        fn absent() -> i32 {
            true
        }
    );
    #[expect(non_camel_case_types)]
    struct absent(i32);
    assert_eq!(chosen(), absent(1).0);
}

/// What other architectures get, run on this one.
#[test]
fn the_portable_code_runs_here_too() -> Result<(), Error> {
    morok::__private::for_other!(morok {
        fn row_sums<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M> {
            (x * x).sum_axis(1)
        }
    });
    match row_sums(&morok::Tensor::full([2, 11], 3.0)) {
        Err(Error::Unsupported { .. }) if std::env::var_os("MOROK_ISA").is_some() => {
            println!("skipped: MOROK_ISA asks for another instruction set");
        }
        sums => assert_eq!(sums?.as_slice(), [99.0; 2]),
    }
    Ok(())
}
