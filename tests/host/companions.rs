//! `into`, `explain` and `source`.

use morok::{Error, Target, Tensor, kernel};

use crate::kernels::{add, axpy, double, summary, total};

#[test]
fn into_takes_any_mutable_storage() -> Result<(), Error> {
    let mut data = [f32::NAN; 4];
    double::into(&mut data[1..3], &[1.0, 2.0])?;
    assert!(data[0].is_nan() && data[1..3] == [2.0, 4.0] && data[3].is_nan());
    let mut sum = f32::NAN;
    total::into(&mut sum, &[1.0, 2.0])?;
    assert_eq!(sum, 3.0);
    Ok(())
}

#[test]
fn into_takes_a_tuple_for_several_results() -> Result<(), Error> {
    let (mut shifted, mut sum, mut range) = (Tensor::full([2], 9.0), 9.0, [9.0; 2]);
    summary::into((&mut shifted, &mut sum, &mut range), &[5.0, 1.0])?;
    assert_eq!((shifted.as_slice(), sum, range), (&[6.0, 2.0][..], 6.0, [1.0, 5.0]));
    Ok(())
}

#[test]
fn explain_checks_its_arguments_and_runs_nothing() -> Result<(), Error> {
    let a = Tensor::zeros([100, 100]);
    let plan = add::explain(&a, &a)?;
    assert_eq!((plan.kernels(), plan.scratch_bytes()), (1, 0));
    assert!(plan.to_string().contains("vector"), "{plan}");
    assert!(matches!(add::explain(&a, &[0.0]), Err(Error::Rank { .. })));

    let mut y = [1.0];
    axpy::explain(&mut y, 2.0, &[3.0])?;
    assert_eq!(y, [1.0]);
    Ok(())
}

#[test]
fn source_is_in_each_language_whose_feature_is_on() -> Result<(), Error> {
    let source = add::source(Target::Rust)?;
    assert!(source.contains("unsafe fn") && source.contains("add_f32"), "{source}");
    for (target, is_on, word) in [
        (Target::Cuda, cfg!(feature = "cuda"), "__global__"),
        (Target::Cranelift, cfg!(feature = "jit"), "fadd"),
    ] {
        match add::source(target) {
            Ok(source) => assert!(is_on && source.contains(word), "{source}"),
            Err(error) => assert!(!is_on && matches!(error, Error::Unsupported { .. }), "{error}"),
        }
    }
    Ok(())
}

#[test]
fn the_companions_can_have_another_name() -> Result<(), Error> {
    mod negate {}
    kernel!(
        #[morok(companions = Negate)]
        fn negate<N>(x: &Tensor<i32, N>) -> Tensor<i32, N> {
            -x
        }
    );
    let mut out = [0];
    Negate::into(&mut out, &negate(&[3])?)?;
    assert_eq!(out, [3]);
    Ok(())
}

#[test]
fn a_plan_gives_the_tasks_of_its_largest_kernel() -> Result<(), Error> {
    kernel! {
        fn shifted<M, N>(a: &Tensor<f32, M>, b: &Tensor<f32, N>) -> (Tensor<f32, M>, Tensor<f32, N>) { (a + 1.0, b + 1.0) }

        #[morok(threads = 1)]
        fn alone<N>(a: &Tensor<f32, N>) -> Tensor<f32, N> { a + 1.0 }
    }

    let (short, long) = (Tensor::zeros([100]), Tensor::zeros([1 << 22]));
    assert_eq!((shifted::explain(&short, &short)?.tasks(), alone::explain(&long)?.tasks()), (1, 1));
    for plan in [shifted::explain(&short, &long)?, shifted::explain(&long, &short)?] {
        assert!(plan.kernels() == 2 && plan.tasks() >= 16, "{plan}");
        assert!(plan.to_string().contains(&format!("{} tasks", plan.tasks())), "{plan}");
    }
    Ok(())
}
