//! What rendered code calls to run its kernels: memory for temporaries, threads, and recovery from a fault.

#[cfg(feature = "jit")]
mod foreign;
mod inline;
mod threads;

#[cfg(feature = "jit")]
pub use foreign::ForeignTask;
#[cfg(feature = "jit")]
pub(crate) use foreign::Launches;
pub use inline::{InlineCall, buffer};

use std::convert::Infallible;

use morok_core::execute::{self, Request, execute};
use morok_core::graph::{Fault, MOST_SHOWN};
use morok_core::ir::evaluate::MOST_THREADS;
use morok_core::recipe::count;

use crate::memory::{ALIGN, OutOfMemory, with_scratch};
use crate::stack;
use crate::threads::{pool_size, with_team};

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
pub type Launch<K = Task> = execute::Launch<K>;

/// One step of a call.
pub type Step<K = Task> = execute::Step<K>;

/// The buffers and variables of a call, as its kernels see them.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Frame {
    /// The tensor parameters, then the outputs.
    pub(crate) operands: *const *mut u8,
    operand_count: usize,
    pub(crate) temporaries: *const *mut u8,
    pub(crate) vars: *const u64,
    /// The threads that its tasks are cut for.
    pub(crate) pool: i64,
}

// SAFETY: the tables are only read, and the tasks of a launch write to disjoint elements of the buffers.
unsafe impl Sync for Frame {}

impl Frame {
    #[inline(always)]
    fn new(operands: &[*mut u8], vars: &[u64]) -> Self {
        let temporaries = std::ptr::null();
        Self {
            operands: operands.as_ptr(),
            operand_count: operands.len(),
            temporaries,
            vars: vars.as_ptr(),
            pool: 1,
        }
    }

    /// The threads that the call's tasks are cut for.
    #[inline(always)]
    pub fn pool(&self) -> i64 {
        self.pool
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
    purpose: Purpose,
    stop: Option<Stop>,
}

/// Why a call is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Run,
    /// To get all that a run would need. No kernel runs, and no buffer is touched.
    Prepare,
}

impl Call {
    /// Runs a function, on a stack that has room for it.
    #[inline]
    pub(crate) fn enter(
        buffers: &[*mut u8],
        vars: &[u64],
        stack_bytes: usize,
        purpose: Purpose,
        run: impl FnOnce(&mut Self),
    ) -> Option<Stop> {
        let mut call = Self { frame: Frame::new(buffers, vars), stack_bytes, purpose, stop: None };
        stack::with_room(stack_bytes, || run(&mut call)).err().map(Stop::OutOfMemory).or(call.stop)
    }

    /// The parameters, outputs and variables.
    #[inline]
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// Lets the call's tasks be cut for the current pool, if it has work for threads.
    #[inline]
    pub fn count_pool(&mut self, has_work: bool) {
        if has_work {
            self.frame.pool = pool_size().min(MOST_THREADS as usize) as i64;
        }
    }

    /// Reserves temporaries of these sizes and all scratch, and only then takes the steps.
    ///
    /// # Safety
    /// The kernels must be sound to run so, on this call's frame.
    #[inline]
    pub unsafe fn run<const N: usize>(&mut self, temporaries: &[usize; N], steps: &[Step]) {
        // SAFETY: passed on to the caller.
        unsafe { self.run_with(temporaries, &mut [std::ptr::null_mut(); N], steps) }
    }

    unsafe fn run_with(&mut self, temporaries: &[usize], table: &mut [*mut u8], steps: &[Step<impl Run>]) {
        let threads = threads::available(steps);
        let arena = Arena::new(temporaries, steps, threads);
        let mut work = |memory: *mut u8| {
            // SAFETY: the memory is the arena's, and the caller vouches for the kernels.
            unsafe {
                let (frame, scratch) = arena.place(self.frame, table, memory);
                match threads {
                    _ if self.purpose == Purpose::Prepare => None,
                    1 => in_order(&frame, steps, scratch),
                    _ => with_team(threads, self.stack_bytes, |team| {
                        let run =
                            |launch: &Launch<_>| threads::run_on(launch, team, threads, &frame, scratch);
                        in_order_with(run, &frame, steps, scratch)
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
    fn new(temporaries: &'a [usize], steps: &[Step<impl Run>], threads: usize) -> Self {
        let mut bytes = 0;
        for step in steps {
            bytes = scratch_stride(step.launch()).saturating_mul(workers(step.launch(), threads)).max(bytes);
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

/// How many of `threads` would take tasks.
#[inline(always)]
fn workers<K>(launch: &Launch<K>, threads: usize) -> usize {
    count(launch.tasks).min(if launch.parallel { threads } else { 1 })
}

#[inline(always)]
fn scratch_stride<K>(launch: &Launch<K>) -> usize {
    padded(count(launch.scratch))
}

/// Runs every task on this thread, and gives the least fault, from the first task that meets it. A fault does not
/// stop the other tasks, so that the one reported does not depend on the threads.
#[inline(always)]
unsafe fn run_here(launch: &Launch<impl Run>, frame: &Frame, scratch: *mut u8) -> Option<Fault> {
    let mut least: Option<Fault> = None;
    for task in 0..launch.tasks {
        // SAFETY: the caller vouches for the kernel, the frame and the scratch.
        if let Some(fault) = unsafe { launch.kernel.run(frame, task, scratch) } {
            least = least.filter(|least| least.number <= fault.number).or(Some(fault));
        }
    }
    least
}

/// Takes the steps on this thread, up to the first fault.
#[inline(always)]
unsafe fn in_order<K: Run>(frame: &Frame, steps: &[Step<K>], scratch: *mut u8) -> Option<Fault> {
    // SAFETY: the caller vouches for the kernels, the frame and the scratch.
    unsafe {
        in_order_with(
            #[inline(always)]
            |launch: &Launch<K>| run_here(launch, frame, scratch),
            frame,
            steps,
            scratch,
        )
    }
}

/// As [`in_order`], where `run` runs all the tasks of a launch.
#[inline(always)]
unsafe fn in_order_with<K: Run>(
    run: impl Fn(&Launch<K>) -> Option<Fault>,
    frame: &Frame,
    steps: &[Step<K>],
    scratch: *mut u8,
) -> Option<Fault> {
    let Ok(fault) = execute::<K, Infallible>(
        steps,
        #[inline(always)]
        |request| match request {
            Request::Run(launch) => Ok(run(launch)),
            // SAFETY: the caller vouches for the kernel and the frame, and for scratch for a task of each launch.
            Request::Undo(undo) => Ok(unsafe { undo.run(frame, 0, scratch) }),
        },
    );
    fault
}

#[cfg(test)]
mod tests;
