use candle_core::Device::Cpu;
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{DType, Result, Tensor, Var};
use morok::candle::{CustomOp, Inputs, Operation};
use morok::{Device, Error};

morok::kernel!(
    fn dense<M, K, N>(
        x: &Tensor<f32, M, K>,
        w: &Tensor<f32, K, N>,
        bias: &Tensor<f32, N>,
    ) -> Tensor<f32, M, N> {
        (x.matmul(w) + bias).relu()
    }

    fn take_rows<M, N, R>(x: &Tensor<f32, M, N>, rows: &Tensor<u32, R>) -> Tensor<f32, R, N> {
        tensor(|r, j| x[[rows[r], j]])
    }

    fn best<M, N>(x: &Tensor<f32, M, N>) -> Tensor<u32, M> {
        x.argmax_axis(1) as u32
    }
);

macro_rules! operation {
    ($name:ident -> $output:ty, |$inputs:ident| $body:expr) => {
        struct $name;

        impl Operation for $name {
            type Output = $output;

            fn run<D: Device>(
                &self,
                $inputs: &impl Inputs<D>,
            ) -> std::result::Result<D::Tensor<$output>, Error> {
                $body
            }
        }
    };
}

operation!(Best -> u32, |inputs| best(&inputs.get(0)?));
operation!(TakeRows -> f32, |inputs| take_rows(&inputs.get(0)?, &inputs.get(1)?));
operation!(Dense -> f32, |inputs| dense(&inputs.get(0)?, &inputs.get(1)?, &inputs.get(2)?));
operation!(DenseRows -> f32, |inputs| take_rows(&Dense.run(inputs)?, &inputs.get(3)?));

/// Small whole numbers, whose sums are exact in any order.
fn matrix(rows: usize, columns: usize) -> Result<Tensor> {
    let elements = (0..rows * columns).map(|n| (n * 37 % 101) as f32 - 50.0);
    Tensor::from_iter(elements, &Cpu)?.reshape((rows, columns))
}

#[test]
fn custom_operations_take_any_layout() -> Result<()> {
    let x = matrix(9, 23)?.narrow(0, 2, 7)?.narrow(1, 3, 17)?;
    let (w, bias) = (matrix(10, 17)?.t()?, Tensor::new(&[3.0f32], &Cpu)?.broadcast_as(10)?);
    let rows = Tensor::new(&[6u32, 0, 6, 2], &Cpu)?;
    let expected = x.contiguous()?.matmul(&w)?.broadcast_add(&bias)?.relu()?;
    let expected_rows = expected.index_select(&rows, 0)?.to_vec2::<f32>()?;

    assert_eq!(x.apply_op3(&w, &bias, CustomOp(Dense))?.to_vec2::<f32>()?, expected.to_vec2::<f32>()?);
    assert_eq!(expected.apply_op2(&rows, CustomOp(TakeRows))?.to_vec2::<f32>()?, expected_rows);
    assert_eq!(x.apply_op1(CustomOp(Best))?.to_vec1::<u32>()?, x.argmax(1)?.to_vec1::<u32>()?);
    assert_eq!(DenseRows.apply(&[&x, &w, &bias, &rows])?.to_vec2::<f32>()?, expected_rows);
    Ok(())
}

#[test]
fn failures_reach_the_caller() -> Result<()> {
    let x = matrix(2, 3)?;
    let failures = [
        (Best.apply(&[&x.to_dtype(DType::F64)?]), "input 0 holds `f64`, but must hold `f32`"),
        (Best.apply(&[]), "needs input 0, but was given 0"),
        (x.apply_op1(CustomOp(TakeRows)), "needs input 1, but was given 1"),
        (x.apply_op2(&Tensor::new(&[2u32], &Cpu)?, CustomOp(TakeRows)), "`take_rows`"),
        (Dense.apply(&[&x, &x, &x.get(0)?]), "axis 0 of `w` has size 2, but must have size 3"),
    ];
    for (result, message) in failures {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }

    let variable = Var::from_tensor(&x)?;
    let rows = variable.apply_op2(&Tensor::new(&[1u32], &Cpu)?, CustomOp(TakeRows))?;
    assert!(rows.sum_all()?.backward().unwrap_err().to_string().contains("TakeRows"));
    Ok(())
}

#[test]
fn tensors_become_candles_without_an_offset() -> Result<()> {
    // Tensors that are alive together have different paddings.
    let all = [(); 8].map(|()| morok::Tensor::from_fn([2, 32], |[i, j]| (100 * i + j) as f32));
    for ours in all {
        let (elements, theirs) = (ours.to_vec(), Tensor::try_from(ours)?);
        assert_eq!((theirs.dims(), theirs.layout().start_offset()), (&[2, 32][..], 0));
        let quantized = QTensor::quantize(&theirs, GgmlDType::F16)?;
        assert_eq!(quantized.dequantize(&Cpu)?.flatten_all()?.to_vec1::<f32>()?, elements);
    }

    assert_eq!(Tensor::try_from(morok::Tensor::full([], 1.5f32))?.to_scalar::<f32>()?, 1.5);
    assert_eq!(Tensor::try_from(morok::Tensor::<f32>::zeros([3, 0]))?.dims(), [3, 0]);
    Ok(())
}
