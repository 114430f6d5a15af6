//! The floating-point mode of a thread: how it rounds, and whether it flushes subnormal numbers to zero.

/// The control bits of MXCSR on x86-64, and of FPCR on AArch64. Other architectures have one mode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FloatMode(u32);

impl FloatMode {
    /// The mode that a process starts in, and that Rust assumes.
    pub(crate) const USUAL: Self = Self(register::USUAL);

    /// This thread's.
    #[inline]
    pub(crate) fn current() -> Self {
        Self(register::get() & register::CONTROL)
    }

    /// Does some work in this mode, and gives the thread its own back, even after a panic.
    pub(crate) fn during<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(u32);

        impl Drop for Restore {
            fn drop(&mut self) {
                register::set(self.0);
            }
        }

        /// The optimiser does not know that arithmetic depends on the mode, but cannot move it out of a call.
        #[inline(never)]
        fn apart<T>(work: impl FnOnce() -> T) -> T {
            work()
        }

        let _restore = (Self::current() != self).then(|| {
            let own = Restore(register::get());
            register::set(self.0);
            own
        });
        apart(work)
    }
}

#[cfg(all(target_arch = "x86_64", not(miri)))]
mod register {
    use std::arch::asm;

    /// The lower bits record exceptions.
    pub const CONTROL: u32 = !0x3f;
    pub const USUAL: u32 = 0x1f80;

    #[inline]
    pub fn get() -> u32 {
        let mut bits = 0;
        // SAFETY: it writes only that variable.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn set(bits: u32) {
        // SAFETY: the bits are the usual ones or those of a thread, so none is reserved.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(all(target_arch = "aarch64", not(miri)))]
mod register {
    use std::arch::asm;

    pub const CONTROL: u32 = !0;
    pub const USUAL: u32 = 0;

    #[inline]
    pub fn get() -> u32 {
        let bits: u64;
        // SAFETY: any program may read the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits as u32
    }

    pub fn set(bits: u32) {
        // SAFETY: the bits are the usual ones or those of a thread, so none is reserved.
        unsafe { asm!("msr fpcr, {}", in(reg) u64::from(bits), options(nostack, preserves_flags)) };
    }
}

#[cfg(any(miri, not(any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod register {
    pub const CONTROL: u32 = 0;
    pub const USUAL: u32 = 0;

    pub fn get() -> u32 {
        0
    }

    pub fn set(_bits: u32) {}
}
