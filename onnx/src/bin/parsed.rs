//! Serves the kernels whose text is in the current folder, through `Program::parse`.

use morok::Program;
use morok::jit::AnyTensor;
use morok_onnx::{Outcome, Value, serve};

fn main() -> Outcome<()> {
    serve(|name, inputs| {
        let program = Program::parse(&std::fs::read_to_string(format!("{name}.rs"))?)?;
        let arguments: Vec<_> = inputs.iter().map(Value::argument).collect();
        let results: Vec<AnyTensor> = program.call(name, arguments)?;
        Ok(results.into_iter().map(Value::from).collect())
    })
}
