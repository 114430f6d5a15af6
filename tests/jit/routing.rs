//! Which calls the JIT gets, and strided arguments in place.

use morok::{Backend, Tensor, View, kernel};

use crate::{Outcome, compilations, turn, whole};

kernel!(
    fn fixed(x: &Tensor<f32, 40, 40>) -> Tensor<f32, 40, 40> {
        x + 1.0
    }

    fn generic<const N: usize>(x: &Tensor<f32, N, N>) -> Tensor<f32, N, N> {
        x + 1.0
    }

    fn declared<N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N, N> {
        x + 1.0
    }

    #[morok(aot)]
    fn ahead<N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N, N> {
        x + 1.0
    }

    fn offset(x: &Tensor<f32, 40>, start: usize) -> Tensor<f32, 4> {
        x.narrow(0, start, 4)
    }
);

#[test]
fn run_time_sizes_are_compiled_unless_the_function_is_aot() -> Outcome {
    let Some(_turn) = turn() else { return Ok(()) };
    let (x, large) = (Tensor::full([40, 40], 1.0), Tensor::full([400, 400], 1.0));
    let count = compilations(|| {
        assert_eq!(declared::explain(&x)?.backend(), Backend::Jit);
        for plan in [
            fixed::explain(&x),
            generic::explain::<40, _>(&x),
            ahead::explain(&large.t()),
            offset::explain(&[0.0; 40], 3),
        ] {
            assert_eq!(plan?.backend(), Backend::Rust);
        }
        assert_eq!([fixed(&x)?[[39, 39]], ahead(&large.t())?[[399, 399]]], [2.0; 2]);
        Ok(())
    });
    assert_eq!(count, 0);
    Ok(())
}

#[test]
fn a_large_strided_argument_is_read_where_it_lies() -> Outcome {
    let Some(_turn) = turn() else { return Ok(()) };
    let (x, small) = (Tensor::from_vec([40, 40], whole(1600))?, Tensor::<f32>::zeros([4, 4]));
    let plan = fixed::explain(&x.t())?;
    assert_eq!((plan.backend(), plan.scratch_bytes()), (Backend::Jit, 0));
    assert!(plan.to_string().contains("`x` has strides [1, 40], and is used where it lies"), "{plan}");
    assert_eq!(fixed(&x.t())?, Tensor::from_fn([40, 40], |[i, j]| x[[j, i]] + 1.0));
    assert_eq!(generic::explain::<4, _>(&small.t())?.backend(), Backend::Rust);
    Ok(())
}

#[test]
fn each_value_of_a_const_generic_gets_its_own_answer() -> Outcome {
    fn check<const N: usize>() -> Outcome {
        let x = Tensor::from_vec([N, N], whole(N * N))?;
        assert_eq!(generic::<N, _>(&x.t())?, Tensor::from_fn([N, N], |[i, j]| x[[j, i]] + 1.0));
        Ok(())
    }
    let Some(_turn) = turn() else { return Ok(()) };
    assert_eq!(compilations(|| check::<33>().and(check::<50>()).and(check::<33>())), 2);
    Ok(())
}

#[test]
fn layouts_that_differ_only_in_long_strides_share_their_code() {
    kernel!(
        fn copy<A, B, C>(x: &Tensor<f32, A, B, C>) -> Tensor<f32, A, B, C> {
            x
        }
    );
    let Some(_turn) = turn() else { return };
    let (data, steps) = (whole(2000), [-43, -13, -2, 1, 3, 11, 47]);
    let count = compilations(|| {
        for number in 0..343 {
            let shape = [number % 3 + 5, number % 2 + 5, number % 4 + 5];
            let strides = [steps[number % 7], steps[number / 7 % 7], steps[number / 49]];
            let view = View::strided(&data, 1000, shape, strides)?;
            let at =
                |index: [usize; 3]| (0..3).map(|axis| index[axis] as isize * strides[axis]).sum::<isize>();
            assert_eq!(copy(&view)?, Tensor::from_fn(shape, |index| data[(1000 + at(index)) as usize]));
        }
        Ok(())
    });
    // A stride is 1, or spans an axis, or is any other.
    assert!(count <= 3 * 3 * 3, "{count}");
}

#[test]
fn an_unoptimised_build_compiles_its_large_static_kernels() -> Outcome {
    kernel!(
        fn square(x: &Tensor<f32, 64, 64>) -> Tensor<f32, 64, 64> {
            x.matmul(x)
        }
    );
    let Some(_turn) = turn() else { return Ok(()) };
    let x = Tensor::full([64, 64], 0.5);
    // The two profiles of this workspace differ in both.
    assert_eq!(
        square::explain(&x)?.backend(),
        if cfg!(debug_assertions) { Backend::Jit } else { Backend::Rust }
    );
    assert_eq!(square(&x)?, Tensor::full([64, 64], 16.0));
    Ok(())
}

#[test]
fn a_thread_with_a_small_stack_can_compile() {
    let Some(_turn) = turn() else { return };
    let call = || declared(&Tensor::full([7, 7], 2.0)).unwrap();
    let result = std::thread::Builder::new().stack_size(64 << 10).spawn(call).unwrap().join().unwrap();
    assert_eq!(result, Tensor::full([7, 7], 3.0));
}
