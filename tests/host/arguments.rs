//! Every form that a parameter or result can take.

use std::rc::Rc;
use std::sync::Arc;

use morok::{Device, Error, Input, Tensor, View, ViewMut, bf16, f16, kernel};

use crate::kernels::{axpy, double, summary, total};

#[test]
fn an_input_is_a_tensor_a_view_or_a_slice_behind_any_pointer() -> Result<(), Error> {
    let mut data = vec![1.0, 2.0, 3.0];
    let mut tensor = Tensor::from(data.clone());
    macro_rules! check {
        ($($argument:expr),*) => {$(assert_eq!(total($argument)?, 6.0);)*};
    }
    check!(&tensor, &&tensor, &&&tensor, &mut tensor, &&mut tensor, &tensor.view(), &tensor.view_mut());
    check!(&Box::new(tensor.clone()), &Arc::new(tensor.clone()), &Rc::new(tensor.view()));
    check!(&data, &data[..], &&data[..], &mut data[..], &[1.0, 2.0, 3.0], &data.clone().into_boxed_slice());
    check!(&Arc::<[f32]>::from(&data[..]), &View::from_slice([3], &data)?);
    Ok(())
}

#[test]
fn a_mutable_parameter_takes_the_mutable_forms() -> Result<(), Error> {
    let mut data = vec![0.0; 2];
    let x = [1.0, 2.0];
    axpy(&mut data, 1.0, &x)?;
    axpy(&mut data[..], 2.0, &x)?;
    axpy(&mut &mut data, 4.0, &x)?;
    axpy(&mut ViewMut::from_slice([2], &mut data)?, 8.0, &x)?;
    let mut array = [data[0], data[1]];
    axpy(&mut array, 16.0, &x)?;
    let mut boxed = Box::new(Tensor::from(array.to_vec()));
    axpy(&mut boxed, 32.0, &x)?;
    let tensor = &mut *boxed;
    axpy(tensor, 64.0, &x)?;
    assert_eq!(tensor.as_slice(), [127.0, 254.0]);
    Ok(())
}

#[test]
fn callers_can_be_generic_and_take_function_pointers() -> Result<(), Error> {
    fn quadruple<D: Device>(x: &impl Input<f32, Device = D>) -> Result<D::Tensor<f32>, Error> {
        double(&double(x)?)
    }
    assert_eq!(quadruple(&[1.0])?[0], 4.0);
    let pointer: fn(&[f32]) -> Result<Tensor<f32>, Error> = double;
    assert_eq!(pointer(&[1.5])?[0], 3.0);
    Ok(())
}

#[test]
fn scalars_of_every_type_arrive_whole() -> Result<(), Error> {
    macro_rules! check {
        ($($type:ident: $value:expr),*) => {$({
            kernel!(fn spread(first: &Tensor<$type>, rest: $type) -> Tensor<$type, 2> {
                tensor([2], |i| if i == 0 { first[[]] } else { rest })
            });
            assert_eq!(spread(&Tensor::zeros([]), $value)?.as_slice(), [$type::default(), $value]);
        })*};
    }
    check!(bool: true, u8: 200, u16: 60_000, u32: u32::MAX, u64: u64::MAX - 1);
    check!(i8: -100, i16: i16::MIN, i32: -7, i64: i64::MIN + 1);
    check!(f16: f16::from_f32(-1.5), bf16: bf16::from_f32(3e20), f32: -0.1, f64: 1e-310);
    Ok(())
}

#[test]
fn results_may_be_tensors_scalars_arrays_and_nested_tuples() -> Result<(), Error> {
    let (shifted, sum, range) = summary(&[3.0, -1.0, 2.0])?;
    assert_eq!((shifted.as_slice(), sum, range), (&[4.0, 0.0, 3.0][..], 4.0, [-1.0, 3.0]));
    assert_eq!(shifted.as_slice().as_ptr().addr() % 64, 0);

    kernel!(
        fn nested<N>(
            x: &Tensor<i32, N>,
            weights: &[i32; 2],
            by_value: [i32; 2],
        ) -> (Tensor<i32>, (bool, (i32,))) {
            (x.sum() * weights[1], (N > 1, (by_value[0],)))
        }
    );
    assert_eq!(nested(&[1, 2], &[0, 10], [7, 0])?, (Tensor::full([], 30), (true, (7,))));
    Ok(())
}

#[test]
fn a_usize_parameter_is_a_size() -> Result<(), Error> {
    kernel!(
        fn count(n: usize) -> Tensor<i64, n> {
            tensor(|i| i)
        }

        fn triangle(n: usize) -> i64 {
            sum([n], |k| k + 1)
        }
    );
    assert_eq!(count(3)?.as_slice(), [0, 1, 2]);
    assert_eq!(count(0)?.shape(), [0]);
    assert_eq!(triangle(100)?, 5050);
    Ok(())
}

#[test]
fn const_generics_are_fixed_by_arrays_or_written_with_the_device() -> Result<(), Error> {
    kernel!(
        fn head<N, const K: usize>(x: &Tensor<f32, N>) -> Tensor<f32, K> {
            x.narrow(0, 0, K)
        }

        fn weigh<M, const N: usize>(x: &Tensor<f32, M, N>, weights: &[f32; N]) -> Tensor<f32, M> {
            (x * weights).sum_axis(1)
        }

        fn steps<const N: usize, const STEP: i32>() -> Tensor<i32, N> {
            tensor(|i| i as i32 * STEP)
        }
    );
    assert_eq!(head::<2, _>(&[1.0, 2.0, 3.0])?.as_slice(), [1.0, 2.0]);
    assert!(head::<4, _>(&[1.0, 2.0, 3.0]).is_err());
    assert_eq!(weigh(&Tensor::full([1, 2], 2.0), &[3.0, 4.0])?[0], 14.0);
    assert_eq!(steps::<3, -2, _>()?.as_slice(), [0, -2, -4]);
    let mut out = [0; 2];
    steps::into::<2, 5, _>(&mut out)?;
    assert_eq!(out, [0, 5]);
    assert!(steps::explain::<2, 5, _>()?.kernels() > 0);
    Ok(())
}

#[test]
fn constants_come_from_the_block_and_from_outside() -> Result<(), Error> {
    const WIDTH: usize = 2;
    const GAIN: f32 = 1.5;
    const HUGE: f64 = 1e30;
    const WIDE: u64 = 0x1_0000_0105;
    const HALF: f16 = f16::from_f32_const(0.5);
    kernel!(
        const ROWS: usize = 1;

        fn scale(x: &Tensor<f32, ROWS, WIDTH>) -> Tensor<f32, ROWS, WIDTH> {
            x * GAIN + WIDTH as f32 + HALF as f32
        }

        fn casts() -> (i16, u8, f32, f64) {
            (HUGE as i16, WIDE as u8, WIDE as f32, std::f64::consts::PI)
        }
    );
    assert_eq!(scale(&Tensor::full([ROWS, WIDTH], 2.0))?.as_slice(), [5.5, 5.5]);
    assert_eq!(
        crate::message(scale(&Tensor::zeros([1, 3]))),
        "`scale`: axis 1 of `x` has size 3, but must have size 2 (`WIDTH`)"
    );
    assert_eq!(casts(), (i16::MAX, 5, WIDE as f32, std::f64::consts::PI));
    Ok(())
}
