//! What rendered code calls to run its kernels: memory for temporaries, threads, and recovery from a fault.

#[cfg(feature = "jit")]
mod foreign;
#[cfg(feature = "jit")]
mod formulas;
mod inline;
mod threads;

#[cfg(feature = "jit")]
pub use foreign::ForeignTask;
#[cfg(feature = "jit")]
pub(crate) use foreign::Launches;
pub use inline::{InlineCall, buffer};

use morok_core::graph::{Fault, MOST_SHOWN};

use crate::memory::{ALIGN, OutOfMemory, with_scratch};
use crate::stack;
use crate::threads::with_team;

/// The values that a failed check shows.
type Shown = [u64; MOST_SHOWN];

/// One task of a launch. It returns 0, or 1 more than the number of a fault, whose values it leaves in `shown`.
type Task = unsafe fn(frame: &Frame, task: i64, scratch: *mut u8, shown: &mut Shown) -> u32;

/// A pointer to a kernel, with one calling convention or another.
pub trait Run: Copy + Sync {
    /// Calls it.
    ///
    /// # Safety
    /// The frame and the scratch must suit the kernel.
    unsafe fn call(self, frame: &Frame, task: i64, scratch: *mut u8, shown: &mut Shown) -> u32;

    /// Runs one task, and gives the fault that stopped it.
    ///
    /// # Safety
    /// As for [`Self::call`].
    #[inline(always)]
    unsafe fn run(self, frame: &Frame, task: i64, scratch: *mut u8) -> Option<Fault> {
        let mut shown = [0; MOST_SHOWN];
        // SAFETY: passed on to the caller.
        match unsafe { self.call(frame, task, scratch, &mut shown) } {
            0 => None,
            code => Some(Fault { number: code as usize - 1, shown }),
        }
    }
}

impl Run for Task {
    #[inline(always)]
    unsafe fn call(self, frame: &Frame, task: i64, scratch: *mut u8, shown: &mut Shown) -> u32 {
        // SAFETY: passed on to the caller.
        unsafe { self(frame, task, scratch, shown) }
    }
}

/// One loop nest, cut into independent tasks.
#[derive(Clone, Copy)]
pub struct Launch<K = Task> {
    /// Runs one task.
    pub kernel: K,
    /// The number of tasks.
    pub tasks: i64,
    /// Whether there is enough work for threads.
    pub parallel: bool,
    /// The bytes of private memory that a task, or the undo, needs.
    pub scratch: i64,
    /// Restores what the launch writes in `&mut` parameters, if it or a later one faults.
    pub undo: Option<K>,
}

/// The buffers and variables of a call, as its kernels see them.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Frame {
    /// The tensor parameters, then the outputs.
    pub(crate) operands: *const *mut u8,
    operand_count: usize,
    pub(crate) temporaries: *const *mut u8,
    pub(crate) vars: *const u64,
}

// SAFETY: the tables are only read, and the tasks of a launch write to disjoint elements of the buffers.
unsafe impl Sync for Frame {}

impl Frame {
    #[inline(always)]
    fn new(operands: &[*mut u8], vars: &[u64]) -> Self {
        let temporaries = std::ptr::null();
        Self { operands: operands.as_ptr(), operand_count: operands.len(), temporaries, vars: vars.as_ptr() }
    }

    /// The first element of buffer `number`.
    ///
    /// # Safety
    /// The call must have such a buffer. Temporaries exist only within its launches.
    #[inline(always)]
    pub unsafe fn buffer<T>(&self, number: usize) -> *mut T {
        // SAFETY: the caller vouches for the number, and the tables outlive the call.
        unsafe {
            if number < self.operand_count {
                *self.operands.add(number) as *mut T
            } else {
                *self.temporaries.add(number - self.operand_count) as *mut T
            }
        }
    }

    /// The value of variable `number`.
    ///
    /// # Safety
    /// The call must have such a variable.
    #[inline(always)]
    pub unsafe fn var<T: crate::Element>(&self, number: usize) -> T {
        // SAFETY: the caller vouches for the number, and the table outlives the call.
        T::from_var(unsafe { *self.vars.add(number) })
    }
}

/// The size of a buffer with these axes and elements of `width` bytes. It saturates, and is 0 if an axis is
/// not positive.
#[inline(always)]
pub fn bytes(width: usize, axes: &[i64]) -> usize {
    let mut total = width;
    for &axis in axes {
        total = total.saturating_mul(count(axis));
    }
    total
}

#[inline(always)]
fn count(value: i64) -> usize {
    usize::try_from(value.max(0)).unwrap_or(usize::MAX)
}

/// Why a call did not finish.
#[derive(Clone, Copy)]
pub(crate) enum Stop {
    /// A check has failed. `&mut` parameters have been restored.
    Fault(Fault),
    /// Nothing has run.
    OutOfMemory(OutOfMemory),
}

impl Stop {
    /// What the result of running launches in borrowed memory means.
    #[inline(always)]
    fn after(result: Result<Option<Fault>, OutOfMemory>) -> Option<Self> {
        match result {
            Ok(fault) => fault.map(Self::Fault),
            Err(shortage) => Some(Self::OutOfMemory(shortage)),
        }
    }
}

/// One call of a function with tensors or run-time sizes.
pub struct Call {
    frame: Frame,
    /// What each thread needs to run its kernels, as [`stack::with_room`] takes it.
    stack_bytes: usize,
    stop: Option<Stop>,
}

impl Call {
    /// Runs a function, on a stack that has room for it.
    #[inline]
    pub(crate) fn enter(
        buffers: &[*mut u8],
        vars: &[u64],
        stack_bytes: usize,
        run: impl FnOnce(&mut Self),
    ) -> Option<Stop> {
        let mut call = Self { frame: Frame::new(buffers, vars), stack_bytes, stop: None };
        stack::with_room(stack_bytes, || run(&mut call)).err().map(Stop::OutOfMemory).or(call.stop)
    }

    /// The parameters, outputs and variables.
    #[inline]
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// Reserves temporaries of these sizes and all scratch, and only then runs the launches in order.
    ///
    /// # Safety
    /// The kernels must be sound to run so, on this call's frame.
    #[inline]
    pub unsafe fn run<const N: usize>(&mut self, temporaries: &[usize; N], launches: &[Launch]) {
        // SAFETY: passed on to the caller.
        unsafe { self.run_with(temporaries, &mut [std::ptr::null_mut(); N], launches) }
    }

    unsafe fn run_with(
        &mut self,
        temporaries: &[usize],
        table: &mut [*mut u8],
        launches: &[Launch<impl Run>],
    ) {
        let threads = threads::available(launches);
        let arena = Arena::new(temporaries, launches, threads);
        let mut work = |memory: *mut u8| {
            // SAFETY: the memory is the arena's, and the caller vouches for the kernels.
            unsafe {
                let (frame, scratch) = arena.place(self.frame, table, memory);
                match threads {
                    1 => in_order(&frame, launches, scratch),
                    _ => with_team(threads, self.stack_bytes, |team| {
                        let run = |launch: &Launch<_>| launch.run_on(team, threads, &frame, scratch);
                        in_order_with(run, &frame, launches, scratch)
                    }),
                }
            }
        };
        self.stop = Stop::after(match arena.bytes {
            0 => Ok(work(std::ptr::without_provenance_mut(ALIGN))),
            bytes => with_scratch(bytes, &mut work),
        });
    }
}

/// The memory of a call: its temporaries, then scratch for each worker of its most demanding launch.
struct Arena<'a> {
    temporaries: &'a [usize],
    bytes: usize,
}

impl<'a> Arena<'a> {
    #[inline(always)]
    fn new(temporaries: &'a [usize], launches: &[Launch<impl Run>], threads: usize) -> Self {
        let mut bytes = 0;
        for launch in launches {
            bytes = launch.scratch_stride().saturating_mul(launch.workers(threads)).max(bytes);
        }
        for &temporary in temporaries {
            bytes = bytes.saturating_add(padded(temporary));
        }
        Self { temporaries, bytes }
    }

    /// Puts the temporaries in `memory`, and their addresses in `table`. Gives the frame that has them, and
    /// the start of the scratch.
    #[inline(always)]
    fn place(&self, frame: Frame, table: &mut [*mut u8], mut memory: *mut u8) -> (Frame, *mut u8) {
        for (address, &temporary) in table.iter_mut().zip(self.temporaries) {
            *address = memory;
            memory = memory.wrapping_add(padded(temporary));
        }
        (Frame { temporaries: table.as_ptr(), ..frame }, memory)
    }
}

#[inline(always)]
fn padded(bytes: usize) -> usize {
    bytes.saturating_add(ALIGN - 1) / ALIGN * ALIGN
}

impl<K: Run> Launch<K> {
    /// How many of `threads` would take tasks.
    #[inline(always)]
    fn workers(&self, threads: usize) -> usize {
        count(self.tasks).min(if self.parallel { threads } else { 1 })
    }

    #[inline(always)]
    fn scratch_stride(&self) -> usize {
        padded(count(self.scratch))
    }

    /// Runs every task on this thread, and gives the least fault, from the first task that meets it. A fault does not
    /// stop the other tasks, so that the one reported does not depend on the threads.
    #[inline(always)]
    unsafe fn run_here(&self, frame: &Frame, scratch: *mut u8) -> Option<Fault> {
        let mut least: Option<Fault> = None;
        for task in 0..self.tasks {
            // SAFETY: the caller vouches for the kernel, the frame and the scratch.
            if let Some(fault) = unsafe { self.kernel.run(frame, task, scratch) } {
                least = least.filter(|least| least.number <= fault.number).or(Some(fault));
            }
        }
        least
    }
}

/// Runs the launches on this thread, up to the first that faults.
#[inline(always)]
unsafe fn in_order<K: Run>(frame: &Frame, launches: &[Launch<K>], scratch: *mut u8) -> Option<Fault> {
    // SAFETY: the caller vouches for the kernels, the frame and the scratch.
    unsafe {
        in_order_with(
            #[inline(always)]
            |launch: &Launch<K>| launch.run_here(frame, scratch),
            frame,
            launches,
            scratch,
        )
    }
}

/// As [`in_order`], where `run` runs all the tasks of a launch.
#[inline(always)]
unsafe fn in_order_with<K: Run>(
    run: impl Fn(&Launch<K>) -> Option<Fault>,
    frame: &Frame,
    launches: &[Launch<K>],
    scratch: *mut u8,
) -> Option<Fault> {
    for (number, launch) in launches.iter().enumerate() {
        if let Some(fault) = run(launch) {
            // SAFETY: the caller vouches for the kernels, the frame and the scratch.
            unsafe { undo(frame, &launches[..=number], scratch) };
            return Some(fault);
        }
    }
    None
}

/// Undoes launches that have run, latest first.
#[inline(always)]
unsafe fn undo(frame: &Frame, launches: &[Launch<impl Run>], scratch: *mut u8) {
    for launch in launches.iter().rev() {
        if let (Some(undo), 1..) = (launch.undo, launch.tasks) {
            // SAFETY: the caller vouches for the kernel and the frame, and for scratch for a task of each launch.
            unsafe { undo.run(frame, 0, scratch) };
        }
    }
}

#[cfg(test)]
mod tests;
