//! A module of the suite `differential`, which runs generated programs on the GPU back end.

#[path = "support.rs"]
mod gpu;

use morok::__private::{Kernel, Operand};
use morok::Error;
use morok_core::graph::{Array, Evaluation, ParamKind};
use morok_core::tuning::Tuning;
use morok_core::{Gpu, Target};

use crate::check_seeds;
use crate::compare::{
    Failure, Outcome, check_calls, check_lowered, expectations, from_bytes, function_of, to_bytes, unwritten,
};
use crate::program::Program;

/// The code for any sizes, with the verifier run after each stage.
#[test]
fn simulated_seeds_agree_with_the_evaluator() {
    check_seeds(400..460, |program| check_lowered(program, &Tuning::default(), &[Target::cuda(Gpu::SM80)]));
    check_seeds(460..480, |program| {
        check_lowered(program, &Tuning::default(), &[Target::cuda(Gpu { aligned: false, ..Gpu::SM60 })])
    });
}

/// The code for the sizes of each call, through the runtime.
#[test]
fn gpu_seeds_agree_with_the_evaluator() {
    check_seeds(480..520, check_on_the_device);
}

#[cfg(target_os = "linux")]
#[test]
fn rerun_gpu_seeds_under_the_emulator() {
    if let Some(emulator) = gpu::emulator::Emulator::build("differential") {
        crate::rerun::rerun("gpu_seeds", &emulator.variables());
    }
}

fn check_on_the_device(program: &Program) -> Result<(), Failure> {
    let (function, device) = (function_of(program)?, gpu::gpu());
    let kernel = &*Box::leak(Box::new(Kernel::new(function.to_text().leak(), None, &[])));
    let call = |arguments: &[Array], expected: &Evaluation| {
        let mut inputs: Vec<_> = arguments.iter().map(to_bytes).collect();
        let mut outputs: Vec<_> = expected.outputs.iter().map(unwritten).collect();
        let is_tensor = function.params.iter().map(|param| matches!(param.kind, ParamKind::Tensor { .. }));
        let tensors =
            arguments.iter().zip(&mut inputs).zip(is_tensor).filter_map(|(pair, keep)| keep.then_some(pair));
        let mut operands = (tensors.chain(expected.outputs.iter().zip(&mut outputs)))
            .map(|(array, bytes)| Operand::dense(bytes.as_mut_ptr(), &array.shape));
        // SAFETY: each operand has the elements of its parameter or result to itself, and the variables are those
        // that the evaluator made of the same arguments.
        let result = unsafe { device.offload(kernel, &mut operands, &mut expected.vars.clone()) };
        let arrays = |like: &[Array], bytes: &[Vec<u8>]| {
            like.iter().zip(bytes).map(|(a, b)| from_bytes(a, b)).collect()
        };
        let outputs = match result {
            Ok(()) => Ok(arrays(&expected.outputs, &outputs)),
            Err(Error::Fault { message, .. }) => Err(message),
            Err(error) => return Err(Failure::new("error", error)),
        };
        Ok(Outcome { outputs, arguments: arrays(arguments, &inputs) })
    };
    check_calls(program, &function, &expectations(program, &function)?, &call)
}
