//! The buffers of a call on a GPU, and how each gets there.

use std::ptr::without_provenance;
use std::slice;

use super::driver::Address;
use super::memory::Allocation;
use super::tensor::Storage;
use super::{Device, Event};
use crate::Error;
use crate::arguments::{self as host, Access, Signature, Slot};
use crate::memory::{Fill, Scratch};
use crate::tensor::{Layout, Shape, copy};

/// A tensor argument or result, without its Rust type.
pub enum Operand<'a> {
    /// Elements on a GPU.
    Resident(Resident<'a>),
    /// Elements in the CPU's memory, of which the call makes a copy.
    Host(host::Operand<'a>),
    /// A result, which the call allocates on its GPU and leaves here.
    New(&'a mut Option<Storage>),
}

/// See [`Operand::Resident`].
pub struct Resident<'a> {
    pub(super) device: &'a Device,
    /// The element whose subscripts are all zero.
    first: Address,
    layout: &'a Layout,
    /// What must be recorded once the call's work is queued.
    #[cfg_attr(not(feature = "cudarc"), expect(dead_code))]
    pub(super) event: Option<&'a Event>,
}

impl<'a> Operand<'a> {
    pub(super) fn resident(
        device: &'a Device,
        first: Address,
        layout: &'a Layout,
        event: Option<&'a Event>,
    ) -> Self {
        Self::Resident(Resident { device, first, layout, event })
    }

    pub(super) fn as_resident(&self) -> Option<&Resident<'a>> {
        if let Self::Resident(resident) = self { Some(resident) } else { None }
    }

    /// The operand as the checks on entry take it, unless it has yet to be allocated.
    pub(super) fn described(&self) -> Option<host::Operand<'_>> {
        match self {
            Self::Resident(resident) => Some(described(resident.first, resident.layout)),
            Self::Host(operand) => described_copy(operand),
            Self::New(_) => None,
        }
    }
}

/// What the copy of an operand in the CPU's memory will be like: row-major and aligned.
pub(super) fn described_copy<'a>(operand: &'a host::Operand<'_>) -> Option<host::Operand<'a>> {
    Some(host::Operand::dense(without_provenance::<u8>(0), operand.shape()?))
}

/// An operand whose pointer is an address on the GPU, and is never followed.
fn described(first: Address, layout: &Layout) -> host::Operand<'_> {
    host::Operand::strided(without_provenance::<u8>(first as usize), layout)
}

/// Where an operand is while its kernels run.
pub(super) struct Placed {
    pub(super) first: Address,
    layout: Layout,
    /// The copy of an operand that is in the CPU's memory.
    copy: Option<Allocation>,
}

impl Placed {
    /// Allocates a new result, and copies to the GPU what is not there.
    ///
    /// # Safety
    /// The operand must be valid for the slot's access, and the variables must have passed the checks.
    pub(super) unsafe fn new(
        device: &Device,
        signature: &Signature,
        slot: &Slot,
        operand: &mut Operand<'_>,
        vars: &[u64],
    ) -> Result<Self, Error> {
        match operand {
            Operand::Resident(resident) => {
                Ok(Self { first: resident.first, layout: *resident.layout, copy: None })
            }
            Operand::New(place) => {
                let storage =
                    place.insert(Storage::new(device, signature.result_shape(slot, vars)?, slot.width)?);
                Ok(Self { first: storage.allocation.address(), layout: storage.layout, copy: None })
            }
            Operand::Host(operand) => {
                operand.allocate(|| signature.allocate(slot, vars, Fill::Uninit))?;
                let shape = Shape::new(operand.shape().expect("the result has been allocated"))?;
                let Storage { allocation, layout } = Storage::new(device, shape, slot.width)?;
                if slot.access != Access::Write {
                    // SAFETY: the caller vouches for the operand.
                    unsafe { upload(operand, slot.width, &allocation)? };
                }
                Ok(Self { first: allocation.address(), layout, copy: Some(allocation) })
            }
        }
    }

    pub(super) fn described(&self) -> host::Operand<'_> {
        described(self.first, &self.layout)
    }

    /// Waits for what the call has written to the copy of an operand, and brings it back.
    ///
    /// # Safety
    /// This must have been made from the operand and the slot.
    pub(super) unsafe fn bring_back(&self, slot: &Slot, operand: &Operand<'_>) -> Result<(), Error> {
        let (Some(copy), Operand::Host(operand), Access::Update | Access::Write) =
            (&self.copy, operand, slot.access)
        else {
            return Ok(());
        };
        let bytes = slot.bytes(&self.layout.shape);
        // SAFETY: the copy, the scratch and the operand each hold these bytes, and the operand is exclusive.
        unsafe {
            let Some(layout) = operand.layout() else {
                return copy.device.copy_to_host(self.first, operand.data(), bytes);
            };
            let packed = Scratch::new(bytes)?;
            copy.device.copy_to_host(self.first, packed.start(), bytes)?;
            copy::unpack(slot.width, layout, packed.start(), operand.data());
        }
        Ok(())
    }
}

/// Queues the copying of elements of `width` bytes to the GPU, in row-major order.
///
/// # Safety
/// The operand must be valid for reads, and the destination must have room.
pub(super) unsafe fn upload(from: &host::Operand<'_>, width: usize, to: &Allocation) -> Result<(), Error> {
    let bytes = from.shape().map_or(0, |shape| shape.iter().product::<usize>() * width);
    if bytes == 0 {
        return Ok(());
    }
    // SAFETY: the scratch has room for the elements, and the caller vouches for the rest.
    unsafe {
        let send = |data| to.device.driver().upload(slice::from_raw_parts(data, bytes), to.address());
        let Some(layout) = from.layout() else { return send(from.data()) };
        let packed = Scratch::new(bytes)?;
        copy::pack(width, layout, from.data(), packed.start());
        send(packed.start())
    }
}
