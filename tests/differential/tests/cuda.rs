//! Generated programs through the runtime's CUDA back end, which also renders them.

#[path = "../../cuda/support.rs"]
mod gpu;

use morok::__private::{Kernel, Operand};
use morok::Error;
use morok_differential::back_end::buffers;
use morok_differential::{BackEnd, Case, Counts, Failure, Program, Setup};

#[test]
fn gpu_seeds_agree_with_the_evaluator() {
    crate::check_seeds(480..520, check_on_the_device);
}

#[cfg(target_os = "linux")]
#[test]
fn rerun_gpu_seeds_under_the_emulator() {
    if let Some(emulator) = gpu::emulator::Emulator::build("differential") {
        crate::rerun::rerun("gpu_seeds", &emulator.variables());
    }
}

fn check_on_the_device(program: &Program) -> Result<Counts, Failure> {
    let (device, mut counts) = (gpu::gpu(), Counts::default());
    let (case, mut setup) = (Case::new(program, &mut counts)?, Setup::new(program.seed, BackEnd::Gpu));
    // The runtime compiles for the sizes of each call, and copies the operands in row-major order.
    (setup.known_run, setup.is_strided) = (None, false);
    case.attempt(&setup, |function| {
        let kernel = &*Box::leak(Box::new(Kernel::new(function.to_text().leak(), None, &[])));
        case.served(&setup).into_iter().try_for_each(|run| {
            let mut operands = case.operands(&setup, run, 0, 1);
            let mut described = (buffers(&case, &mut operands).into_iter())
                .map(|(buffer, _)| Operand::dense(buffer.bytes().as_mut_ptr(), &buffer.shape));
            // SAFETY: each operand has the elements of its parameter or result to itself, and the variables are those
            // that the evaluator made of the same arguments.
            let ending =
                match unsafe { device.offload(kernel, &mut described, &mut case.expected(run).vars.clone()) }
                {
                    Ok(()) => Ok(()),
                    Err(Error::Fault { message, .. }) => Err(message),
                    Err(error) => return Err(Failure::new("error", error)),
                };
            case.judge((&setup, run), ending, operands, &mut counts)
        })
    })?;
    Ok(counts)
}
