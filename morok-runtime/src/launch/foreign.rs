//! Launches kernels that were compiled while the program ran, and so have the C calling convention.

use morok_core::Program;
use morok_core::ir::IdMap;
use morok_core::render::stack_bytes;

use super::formulas::Formulas;
use super::{Call, Frame, Launch, Run, Shown, Stop, count};
use crate::memory::{OutOfMemory, Room};

/// One task of a launch. It returns 0, or 1 more than the number of a fault, whose values it leaves in `shown`.
pub type ForeignTask =
    unsafe extern "C" fn(frame: *const Frame, task: i64, scratch: *mut u8, shown: *mut Shown) -> u32;

impl Run for ForeignTask {
    #[inline(always)]
    unsafe fn call(self, frame: &Frame, task: i64, scratch: *mut u8, shown: &mut Shown) -> u32 {
        // SAFETY: passed on to the caller.
        unsafe { self(frame, task, scratch, shown) }
    }
}

/// What it takes to run a program, without its IR. Each size is the number of a value of the formulas.
pub(crate) struct Launches {
    formulas: Formulas,
    /// The bytes in an element of each, and its shape.
    temporaries: Vec<(usize, Vec<usize>)>,
    launches: Vec<Planned>,
    stack_bytes: usize,
}

struct Planned {
    kernel: ForeignTask,
    undo: Option<ForeignTask>,
    tasks: usize,
    scratch: usize,
    parallel: Option<usize>,
}

impl Launches {
    /// `tasks` has the kernel of each of the program's launches, and its undo if it has one.
    pub(crate) fn new(
        program: &Program,
        tasks: impl IntoIterator<Item = (ForeignTask, Option<ForeignTask>)>,
    ) -> Self {
        let (mut formulas, mut numbers) = (Formulas::default(), IdMap::default());
        let mut add = |root| formulas.add(&program.ir, root, &mut numbers);
        let temporaries = (program.temporaries.iter())
            .map(|temporary| {
                (temporary.elem.bytes(), temporary.shape.iter().copied().map(&mut add).collect())
            })
            .collect();
        let launches = (program.launches.iter().zip(tasks))
            .map(|(launch, (kernel, undo))| Planned {
                kernel,
                undo,
                tasks: add(launch.kernel.tasks),
                scratch: add(launch.kernel.scratch),
                parallel: launch.kernel.plan.parallel.map(&mut add),
            })
            .collect();
        Self { formulas, temporaries, launches, stack_bytes: stack_bytes(program, true) }
    }

    /// Runs the program.
    ///
    /// # Safety
    /// The kernels must be the program's, and the buffers and variables must suit it.
    pub(crate) unsafe fn run(&self, buffers: &[*mut u8], vars: &[u64]) -> Option<Stop> {
        // SAFETY: passed on to the caller.
        unsafe { self.try_run(buffers, vars) }.unwrap_or_else(|shortage| Some(Stop::OutOfMemory(shortage)))
    }

    /// # Safety
    /// As for [`Self::run`].
    #[inline]
    unsafe fn try_run(&self, buffers: &[*mut u8], vars: &[u64]) -> Result<Option<Stop>, OutOfMemory> {
        let mut room = Room::new();
        let values = self.formulas.evaluate(vars, &mut room)?;
        let bytes = |(width, shape): &(usize, Vec<usize>)| {
            shape.iter().fold(*width, |bytes, &axis| bytes.saturating_mul(count(values[axis])))
        };
        let launch = |&Planned { kernel, undo, tasks, scratch, parallel }: &Planned| {
            let parallel = parallel.is_some_and(|parallel| values[parallel] != 0);
            Launch { kernel, undo, tasks: values[tasks], scratch: values[scratch], parallel }
        };
        let mut room = Room::<_, 16>::new();
        let temporaries = room.collect(self.temporaries.iter().map(bytes))?;
        let mut room = Room::<_, 16>::new();
        let launches = room.collect(self.launches.iter().map(launch))?;
        let mut room = Room::<_, 16>::new();
        let table = room.collect(temporaries.iter().map(|_| std::ptr::null_mut()))?;
        // SAFETY: passed on to the caller.
        let run = |call: &mut Call| unsafe { call.run_with(temporaries, table, launches) };
        Ok(Call::enter(buffers, vars, self.stack_bytes, run))
    }
}
