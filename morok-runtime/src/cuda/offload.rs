//! `MOROK_OFFLOAD`, which runs calls on CPU tensors on a GPU, so that any test of a kernel is also one of the
//! CUDA back end.

use std::sync::OnceLock;

use super::operand::described_copy;
use super::{Device, Operand, call};
use crate::arguments::{self as host};
use crate::call::Kernel;
use crate::settings;
use crate::{Error, Plan};

/// The device that the variable names, if it is set.
#[inline]
pub(crate) fn device() -> Result<Option<&'static Device>, Error> {
    static DEVICE: OnceLock<Result<Option<Device>, Error>> = OnceLock::new();
    let open = || match settings::choice("MOROK_OFFLOAD", &["gpu", "simulator", "simulator+nvrtc"])? {
        None => Ok(None),
        Some("gpu") => Device::new(0).map(Some),
        Some("simulator") => Ok(Some(Device::simulated())),
        Some(_) => Device::simulation(super::Simulation { compiles: true, ..Default::default() }).map(Some),
    };
    DEVICE.get_or_init(open).as_ref().map(Option::as_ref).map_err(Error::clone)
}

impl Device {
    /// Copies operands to the device, runs a function there, and copies back what it has written.
    ///
    /// # Safety
    /// As for [`Kernel::call`].
    #[doc(hidden)]
    pub unsafe fn offload(
        &self,
        kernel: &'static Kernel,
        operands: &mut dyn Iterator<Item = host::Operand<'_>>,
        vars: &mut [u64],
    ) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe { call::run(Some(self), kernel, &mut operands.map(Operand::Host).collect::<Vec<_>>(), vars) }
    }

    /// Runs a companion for such a call.
    fn dry_offload<T>(
        &self,
        kernel: &'static Kernel,
        operands: &[host::Operand<'_>],
        vars: &mut [u64],
        companion: call::Companion<T>,
    ) -> Result<T, Error> {
        call::dry_on(
            self,
            kernel,
            &operands.iter().map_while(described_copy).collect::<Vec<_>>(),
            vars,
            companion,
        )
    }

    /// The plan of such a call.
    pub(crate) fn explain_offload(
        &self,
        kernel: &'static Kernel,
        operands: &[host::Operand<'_>],
        vars: &mut [u64],
    ) -> Result<Plan, Error> {
        self.dry_offload(kernel, operands, vars, call::explain)
    }

    /// Prepares it.
    pub(crate) fn prepare_offload(
        &self,
        kernel: &'static Kernel,
        operands: &[host::Operand<'_>],
        vars: &mut [u64],
    ) -> Result<(), Error> {
        self.dry_offload(kernel, operands, vars, call::prepare)
    }
}
