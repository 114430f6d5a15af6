//! The workloads in candle-core.

use crate::{Candidate, Input, candidate};
use candle_core::{D, DType, Device, Result, Tensor};

type Function = fn(&[Tensor]) -> Result<Vec<Tensor>>;

pub fn prepare(workload: &str, inputs: &[Input]) -> Option<Box<dyn Candidate>> {
    let function: Function = match workload {
        "add" => |t| Ok(vec![(&t[0] + &t[1])?]),
        "gelu_chain" => |t| Ok(vec![((&t[0] * &t[1])? + &t[2])?.gelu()?]),
        "moments" => |t| Ok(vec![t[0].sum_all()?, t[0].sqr()?.sum_all()?]),
        "two_writes" => |t| Ok(vec![(&t[0] + 1.0)?, (&t[0] * 2.0)?]),
        "column_sum" => |t| Ok(vec![t[0].sum(0)?]),
        "transpose" => |t| Ok(vec![t[0].t()?.contiguous()?]),
        "softmax" => |t| Ok(vec![softmax(&t[0])?]),
        "layernorm" => |t| Ok(vec![layernorm(&t[0], &t[1], &t[2])?]),
        "blur" => |t| Ok(vec![blur_axis(&blur_axis(&t[0], 1)?, 0)?]),
        "matvec" => |t| Ok(vec![t[0].matmul(&t[1].unsqueeze(1)?)?]),
        "matmul" | "matmul_odd" => |t| Ok(vec![t[0].matmul(&t[1])?]),
        "linear_gelu" => |t| Ok(vec![t[0].matmul(&t[1])?.broadcast_add(&t[2])?.gelu()?]),
        "attention" => |t| Ok(vec![attention(&t[0], &t[1], &t[2])?]),
        "conv_relu" => |t| Ok(vec![t[0].conv2d(&t[1], 1, 1, 1, 1)?.relu()?]),
        "nearest" => |t| Ok(vec![t[0].unsqueeze(1)?.broadcast_sub(&t[1])?.sqr()?.sum(2)?.argmin(1)?]),
        "nbody" => |t| Ok(vec![nbody(&t[0], &t[1])?]),
        _ => return None,
    };
    let dtype = if workload == "moments" { DType::F64 } else { DType::F32 };
    let upload =
        |input: &Input| Tensor::from_slice(&input.values, &*input.shape, &Device::Cpu)?.to_dtype(dtype);
    let read = |t: &Tensor| t.to_dtype(DType::F64)?.flatten_all()?.to_vec1();
    let tensors = inputs.iter().map(upload).collect::<Result<Vec<_>>>().expect("values fill their shape");
    Some(candidate(
        move || function(&tensors).expect("the shapes agree"),
        move |results| results.iter().map(read).collect::<Result<_>>().expect("any tensor converts"),
    ))
}

fn softmax(x: &Tensor) -> Result<Tensor> {
    let e = x.broadcast_sub(&x.max_keepdim(D::Minus1)?)?.exp()?;
    e.broadcast_div(&e.sum_keepdim(D::Minus1)?)
}

fn layernorm(x: &Tensor, gain: &Tensor, bias: &Tensor) -> Result<Tensor> {
    let d = x.broadcast_sub(&x.mean_keepdim(1)?)?;
    d.broadcast_div(&(d.sqr()?.mean_keepdim(1)? + 1e-5)?.sqrt()?)?.broadcast_mul(gain)?.broadcast_add(bias)
}

fn blur_axis(x: &Tensor, axis: usize) -> Result<Tensor> {
    let len = x.dim(axis)? - 2;
    (x.narrow(axis, 0, len)? + x.narrow(axis, 1, len)? + x.narrow(axis, 2, len)?)? / 3.0
}

fn attention(q: &Tensor, k: &Tensor, v: &Tensor) -> Result<Tensor> {
    let (_, _, tokens, depth) = q.dims4()?;
    let scores = (q.matmul(&k.t()?)? / (depth as f64).sqrt())?;
    let causal = Tensor::tril2(tokens, DType::F32, q.device())?.log()?;
    softmax(&scores.broadcast_add(&causal)?)?.matmul(v)
}

fn nbody(p: &Tensor, mass: &Tensor) -> Result<Tensor> {
    let d = p.unsqueeze(1)?.broadcast_sub(&p.unsqueeze(2)?)?;
    let r2 = (d.sqr()?.sum(0)? + 0.01)?;
    d.broadcast_mul(&mass.broadcast_div(&(&r2 * r2.sqrt()?)?)?)?.sum(2)
}
