use morok::safetensors::Loaded;
use morok::{Element, Tensor, bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

type Outcome = Result<(), Box<dyn std::error::Error>>;

morok::kernel!(
    fn row_sums<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M> {
        x.sum_axis(1)
    }
);

#[test]
fn only_misaligned_tensors_are_copied() -> Outcome {
    let data: Vec<u8> = (1..=6).flat_map(|n| (n as f32).to_le_bytes()).collect();
    let file = safetensors::serialize([("x", TensorView::new(Dtype::F32, vec![2, 3], &data)?)], None)?;
    let mut borrowed = 0;
    let mut buffer = vec![0; file.len() + 4];
    for shift in 0..4 {
        let bytes = &mut buffer[shift..shift + file.len()];
        bytes.copy_from_slice(&file);
        let stored = SafeTensors::deserialize(bytes)?.tensor("x")?;
        let loaded = Loaded::<f32>::new(&stored)?;
        assert_eq!(row_sums(&loaded)?.as_slice(), [6.0, 15.0]);
        assert_eq!(Tensor::<f32>::try_from(&stored)?.as_slice(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
        borrowed += usize::from(std::ptr::addr_eq(&loaded.view()[[0, 0]], stored.data().as_ptr()));
    }
    assert_eq!(borrowed, 1);
    Ok(())
}

fn is_stored_as<T: Element>(value: T, dtype: Dtype, bytes: &[u8]) -> Outcome {
    let file = safetensors::serialize([("x", &Tensor::full([1], value))], None)?;
    let stored = SafeTensors::deserialize(&file)?.tensor("x")?;
    assert_eq!((stored.dtype(), stored.data()), (dtype, bytes));
    assert_eq!(Loaded::<T>::new(&stored)?.view().to_vec(), [value]);
    Ok(())
}

#[test]
fn every_element_type_is_saved_and_loaded() -> Outcome {
    macro_rules! check {
        ($($value:expr => $dtype:ident),*) => {$( is_stored_as($value, Dtype::$dtype, &($value).to_le_bytes())?; )*};
    }
    check!(200u8 => U8, 300u16 => U16, 70_000u32 => U32, u64::MAX - 1 => U64);
    check!(-2i8 => I8, -300i16 => I16, -70_000i32 => I32, i64::MIN + 1 => I64);
    check!(f16::PI => F16, bf16::PI => BF16, 0.1f32 => F32, 0.1f64 => F64);
    is_stored_as(true, Dtype::BOOL, &[1])
}

#[test]
fn views_are_saved_in_row_major_order() -> Outcome {
    let x = Tensor::from_vec([2, 3], vec![1u8, 2, 3, 4, 5, 6])?;
    let file = safetensors::serialize(
        [("t", x.t()), ("row", x.index_axis(0, 1)?), ("none", x.narrow(1, 3, 0)?)],
        None,
    )?;
    let file = SafeTensors::deserialize(&file)?;
    for (name, shape, data) in
        [("t", &[3, 2][..], &[1, 4, 2, 5, 3, 6][..]), ("row", &[3], &[4, 5, 6]), ("none", &[2, 0], &[])]
    {
        let stored = file.tensor(name)?;
        assert_eq!((stored.shape(), stored.data()), (shape, data));
    }
    Ok(())
}

#[test]
fn other_types_and_bad_booleans_are_errors() -> Outcome {
    let integers = TensorView::new(Dtype::I32, vec![1], &[0; 4])?;
    let message = "the tensor is stored as I32, not as `f32`";
    assert_eq!(Loaded::<f32>::new(&integers).unwrap_err().to_string(), message);
    assert_eq!(Tensor::<f32>::try_from(&integers).unwrap_err().to_string(), message);
    assert!(Loaded::<bool>::new(&TensorView::new(Dtype::BOOL, vec![2], &[1, 2])?).is_err());
    Ok(())
}
