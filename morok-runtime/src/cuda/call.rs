//! The path from a host function to its launches.

use morok_core::gpu::shown_offset;
use morok_core::sequence::{Addresses, Queue, Sequence, Shape};

use super::driver::{Address, Module};
use super::memory::Allocation;
use super::operand::Placed;
use super::variant::Choice;
use super::{Device, Operand};
use crate::arguments::{self as host, Signature};
use crate::call::Kernel;
use crate::launch::Stop;
use crate::{Backend, Error, Plan};

/// Checks the arguments, and queues the function on the device of its tensors, or on `device`.
///
/// # Safety
/// As for [`Kernel::call`].
pub(super) unsafe fn run(
    device: Option<&Device>,
    kernel: &'static Kernel,
    operands: &mut [Operand<'_>],
    vars: &mut [u64],
) -> Result<(), Error> {
    let signature = kernel.signature();
    let device = device.cloned().map_or_else(|| device_of(signature, operands), Ok)?;
    // SAFETY: all that is on a GPU is on this one, and the caller vouches for the rest.
    let outcome = unsafe { queue(&device, kernel, operands, vars) };
    #[cfg(feature = "cudarc")]
    let outcome = outcome.and(super::wrap::record_events(&device, operands));
    outcome.map_err(|error| blame(signature, error))
}

/// Everything that could be refused is reserved before the first launch, so that a refusal loses nothing.
///
/// # Safety
/// As for [`run`], and every resident operand must be on the device.
unsafe fn queue(
    device: &Device,
    kernel: &'static Kernel,
    operands: &mut [Operand<'_>],
    vars: &mut [u64],
) -> Result<(), Error> {
    let signature = kernel.signature();
    signature.check(&operands.iter().map_while(Operand::described).collect::<Vec<_>>(), vars)?;
    let mut placed = Vec::with_capacity(operands.len());
    for (slot, operand) in signature.slots.iter().zip(&mut *operands) {
        // SAFETY: the variables have passed the checks, and the caller vouches for the operand.
        placed.push(unsafe { Placed::new(device, signature, slot, operand, vars)? });
    }
    // The first check stopped at the first new result.
    let described: Vec<_> = placed.iter().map(Placed::described).collect();
    signature.check(&described, vars)?;

    let compiled = device.shared.functions.of(kernel);
    let choice = Choice::new(device, kernel, &compiled, (&described, vars))?;
    let (module, sequence) = choice.loaded()?;
    let (temporaries, scratch) = reserve(device, &sequence)?;
    let fault = Allocation::new(
        device,
        if sequence.can_fault() { shown_offset(signature.function.faults.len()) } else { 0 },
    )?;
    if sequence.can_fault() {
        const _: () = assert!(morok_core::gpu::NO_FAULT == u32::from_ne_bytes([0xff; 4]));
        // SAFETY: the word has just been allocated.
        unsafe { device.driver().fill(fault.address(), 0xff, size_of::<u32>())? };
    }

    let buffers = placed.iter().map(|placed| placed.first).chain(temporaries.iter().map(Allocation::address));
    let buffers: Vec<_> = buffers.collect();
    let memory = Addresses { buffers: &buffers, scratch: scratch.address(), fault: fault.address() };
    if let Some(fault) = sequence.run(memory, &choice.vars, &mut Stream { device, module })? {
        return Err(signature.stopped(Stop::Fault(fault)));
    }
    for ((placed, slot), operand) in placed.iter().zip(&signature.slots).zip(&*operands) {
        // SAFETY: it was made from this slot and operand.
        unsafe { placed.bring_back(slot, operand)? };
    }
    Ok(())
}

/// The temporaries and the scratch of a call.
fn reserve(device: &Device, sequence: &Sequence) -> Result<(Vec<Allocation>, Allocation), Error> {
    let temporaries = sequence.temporaries.iter().map(|&bytes| Allocation::new(device, bytes));
    Ok((temporaries.collect::<Result<_, _>>()?, Allocation::new(device, sequence.scratch_bytes())?))
}

/// Runs the sequence that its module was loaded with, on memory that suits that.
struct Stream<'a> {
    device: &'a Device,
    module: &'a dyn Module,
}

impl Queue for Stream<'_> {
    type Error = Error;

    fn launch(&mut self, number: usize, shape: Shape, arguments: &mut [u64]) -> Result<(), Error> {
        // SAFETY: the sequence gives each kernel the shape and arguments that it was compiled for.
        unsafe { self.module.launch(number, shape, arguments) }
    }

    fn read<const N: usize>(&mut self, address: Address) -> Result<[u8; N], Error> {
        let mut bytes = [0; N];
        // SAFETY: the sequence reads only its memory for faults.
        unsafe { self.device.copy_to_host(address, bytes.as_mut_ptr().cast(), N)? };
        Ok(bytes)
    }
}

/// What a companion does with the code for a call, which it does not run.
pub(super) type Companion<T> = fn(&Device, &Choice<'_>) -> Result<T, Error>;

/// The companion `explain`.
pub(super) fn explain(_: &Device, choice: &Choice<'_>) -> Result<Plan, Error> {
    let program = choice.program()?;
    let sequence = program.sequence(&choice.vars);
    let scratch_bytes =
        sequence.temporaries.iter().copied().fold(sequence.scratch_bytes(), usize::saturating_add);
    Ok(Plan { scratch_bytes, ..Plan::of(program, &choice.vars, Backend::Cuda) })
}

/// The companion `prepare`. The memory goes to the device's pool.
pub(super) fn prepare(device: &Device, choice: &Choice<'_>) -> Result<(), Error> {
    reserve(device, &choice.loaded()?.1).map(drop)
}

/// Runs a companion on the device of a call's tensors. There is an operand for each tensor parameter.
pub(super) fn dry<T>(
    kernel: &'static Kernel,
    operands: &[Operand<'_>],
    vars: &mut [u64],
    companion: Companion<T>,
) -> Result<T, Error> {
    let described: Vec<_> = operands.iter().map_while(Operand::described).collect();
    dry_on(&device_of(kernel.signature(), operands)?, kernel, &described, vars, companion)
}

/// The same, for operands that have been [described](Operand::described).
pub(super) fn dry_on<T>(
    device: &Device,
    kernel: &'static Kernel,
    described: &[host::Operand<'_>],
    vars: &mut [u64],
    companion: Companion<T>,
) -> Result<T, Error> {
    let (signature, compiled) = (kernel.signature(), device.shared.functions.of(kernel));
    signature.check(described, vars)?;
    let outcome = Choice::new(device, kernel, &compiled, (described, vars))
        .and_then(|choice| companion(device, &choice));
    outcome.map_err(|error| blame(signature, error))
}

/// The one device that a call's tensors are on.
fn device_of(signature: &Signature, operands: &[Operand<'_>]) -> Result<Device, Error> {
    let slots = signature.slots.iter().zip(operands);
    let mut residents = slots.filter_map(|(slot, operand)| Some((&slot.name, operand.as_resident()?.device)));
    let (first, device) = residents.next().expect("a call gets its device from a tensor");
    match residents.find(|&(_, other)| other != device) {
        None => Ok(device.clone()),
        Some((name, other)) => Err(Error::Cuda {
            kernel: Some(signature.lasting_name()),
            message: format!(
                "`{first}` is on {device:?}, but `{name}` is on another device, {other:?}; download one, and upload \
                 it to the other's device"
            ),
        }),
    }
}

/// Names the function in an error from the layers that do not know it.
#[cold]
pub(super) fn blame(signature: &Signature, mut error: Error) -> Error {
    match &mut error {
        Error::Cuda { kernel, .. }
        | Error::CudaOutOfMemory { kernel, .. }
        | Error::OutOfMemory { kernel, .. } => {
            *kernel = Some(signature.lasting_name());
        }
        Error::Internal { message } => *message = format!("`{}`: {message}", signature.name()),
        _ => {}
    }
    error
}
