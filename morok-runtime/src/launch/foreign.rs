//! Launches kernels that were compiled while the program ran, and so have the C calling convention.

use morok_core::Program;
use morok_core::recipe::Recipe;
use morok_core::render::stack_bytes;

use super::{Call, Frame, Purpose, Run, Shown, Stop};
use crate::memory::{OutOfMemory, Room};
use crate::threads::pool_size;

/// One task of a launch. It returns 0, or 1 more than the number of a fault, whose values it leaves in `shown`.
#[cfg(not(target_arch = "x86_64"))]
pub type ForeignTask =
    unsafe extern "C" fn(frame: *const Frame, task: i64, scratch: *mut u8, shown: *mut Shown) -> u32;

/// One task of a launch, as on other processors. It has one calling convention on every system.
#[cfg(target_arch = "x86_64")]
pub type ForeignTask =
    unsafe extern "sysv64" fn(frame: *const Frame, task: i64, scratch: *mut u8, shown: *mut Shown) -> u32;

impl Run for ForeignTask {
    #[inline(always)]
    unsafe fn call(self, frame: &Frame, task: i64, scratch: *mut u8, shown: &mut Shown) -> u32 {
        // SAFETY: passed on to the caller.
        unsafe { self(frame, task, scratch, shown) }
    }
}

/// What it takes to run a program, without its IR.
pub(crate) struct Launches {
    recipe: Recipe,
    kernels: Vec<ForeignTask>,
    stack_bytes: usize,
}

impl Launches {
    /// There is a task for each of [`Program::kernels`].
    pub(crate) fn new(program: &Program, kernels: Vec<ForeignTask>) -> Self {
        Self { recipe: Recipe::new(program), kernels, stack_bytes: stack_bytes(program, true) }
    }

    /// Runs the program.
    ///
    /// # Safety
    /// The kernels must be the program's, and the buffers and variables must suit it.
    pub(crate) unsafe fn run(&self, buffers: &[*mut u8], vars: &[u64], purpose: Purpose) -> Option<Stop> {
        // SAFETY: passed on to the caller.
        unsafe { self.try_run(buffers, vars, purpose) }
            .unwrap_or_else(|shortage| Some(Stop::OutOfMemory(shortage)))
    }

    /// # Safety
    /// As for [`Self::run`].
    #[inline]
    unsafe fn try_run(
        &self,
        buffers: &[*mut u8],
        vars: &[u64],
        purpose: Purpose,
    ) -> Result<Option<Stop>, OutOfMemory> {
        let mut room = Room::<_, 256>::new();
        let measured = self.recipe.measure(vars, pool_size, room.copy(self.recipe.blank())?);
        let mut room = Room::<_, 16>::new();
        let temporaries = room.collect(measured.temporaries())?;
        let mut room = Room::<_, 16>::new();
        let steps = room.collect(measured.steps(|number| self.kernels[number]))?;
        let mut room = Room::<_, 16>::new();
        let table = room.collect(temporaries.iter().map(|_| std::ptr::null_mut()))?;
        Ok(Call::enter(buffers, vars, self.stack_bytes, purpose, |call| {
            call.frame.pool = measured.pool;
            // SAFETY: passed on to the caller.
            unsafe { call.run_with(temporaries, table, steps) }
        }))
    }
}
