//! Serves the kernels of a generated file, which has their `kernel!` block and a function `call`.

use morok_onnx::{Outcome, Value, serve};

include!(env!("MOROK_ONNX_KERNELS"));

fn main() -> Outcome<()> {
    serve(call)
}
