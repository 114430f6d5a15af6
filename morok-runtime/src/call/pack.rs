//! Row-major copies of strided operands, which is all that rendered code takes.

use crate::arguments::{Access, Operand, Signature, Slot};
use crate::launch::{Purpose, Stop};
use crate::memory::{ALIGN, Fill, Scratch};
use crate::tensor::{Layout, copy};
use crate::{Error, Plan};

/// An operand that needs a copy.
struct Strided<'a> {
    buffer: usize,
    slot: &'a Slot,
    layout: &'a Layout,
    data: *mut u8,
    /// The room for the copy.
    bytes: usize,
}

fn strided<'a>(signature: &'a Signature, operands: &'a [Operand<'_>]) -> impl Iterator<Item = Strided<'a>> {
    signature.slots.iter().zip(operands).enumerate().filter_map(|(buffer, (slot, operand))| {
        let layout = operand.layout()?;
        let bytes = slot.bytes(&layout.shape).checked_next_multiple_of(ALIGN).unwrap_or(usize::MAX);
        Some(Strided { buffer, slot, layout, data: operand.data(), bytes })
    })
}

/// Calls `run` with each strided buffer replaced by a copy, and if it succeeds, writes the changed ones back.
///
/// # Safety
/// For a run, the operands must be valid for the access that the signature has to them.
#[inline(never)]
pub(super) unsafe fn around(
    signature: &Signature,
    operands: &[Operand<'_>],
    buffers: &mut [*mut u8],
    (fill, purpose): (Fill, Purpose),
    run: impl FnOnce(&[*mut u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let bytes = strided(signature, operands).fold(0, |total, operand| operand.bytes.saturating_add(total));
    let scratch = Scratch::new(bytes).map_err(|shortage| signature.stopped(Stop::OutOfMemory(shortage)))?;
    if purpose == Purpose::Prepare {
        return run(buffers);
    }
    let mut next = scratch.start();
    for Strided { buffer, slot, layout, data, bytes } in strided(signature, operands) {
        buffers[buffer] = next;
        // SAFETY: the scratch has aligned room for each copy, and the caller vouches for the operand.
        unsafe {
            match (slot.access, fill) {
                (Access::Write, Fill::Uninit) => {}
                (Access::Write, Fill::Zeros) => next.write_bytes(0, bytes),
                _ => copy::pack(slot.width, layout, data, next),
            }
            next = next.add(bytes);
        }
    }
    run(buffers)?;
    for Strided { buffer, slot, layout, data, .. } in strided(signature, operands) {
        if slot.access != Access::Read {
            // SAFETY: the call has initialised the copy, and the caller vouches for the operand.
            unsafe { copy::unpack(slot.width, layout, buffers[buffer], data) };
        }
    }
    Ok(())
}

/// Adds the copies to a plan.
pub(super) fn explain(signature: &Signature, operands: &[Operand<'_>], plan: &mut Plan) {
    for Strided { slot, layout, bytes, .. } in strided(signature, operands) {
        let back = if slot.access == Access::Read { "" } else { ", and back afterwards" };
        if !plan.text.ends_with('\n') {
            plan.text.push('\n');
        }
        plan.text += &format!(
            "`{}` has strides {:?}, so it is first copied to {bytes} bytes of scratch{back}\n",
            slot.name,
            layout.strides()
        );
        plan.scratch_bytes = plan.scratch_bytes.saturating_add(bytes);
    }
}
