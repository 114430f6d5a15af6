//! The one executor. Every back end gives it the steps of a call, and a way to run one kernel.

use crate::graph::Fault;

/// One loop nest, cut into independent tasks. `K` is how a back end names a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Launch<K> {
    /// Runs one task.
    pub kernel: K,
    /// The number of tasks. With none, neither kernel runs.
    pub tasks: i64,
    /// Whether there is enough work for threads.
    pub parallel: bool,
    /// The bytes of private memory that a task, or the undo, needs.
    pub scratch: i64,
    /// Restores what the launch writes in `&mut` parameters, if it or a later one faults.
    pub undo: Option<K>,
}

/// One step of a call. Whatever decides which kernels run belongs here, so that no back end has to know of it.
#[derive(Clone, Copy, Debug)]
pub enum Step<K> {
    /// Runs every task of a kernel.
    Run(Launch<K>),
}

impl<K> Step<K> {
    /// The launch that it may make, for which memory must be reserved.
    #[inline(always)]
    pub fn launch(&self) -> &Launch<K> {
        let Self::Run(launch) = self;
        launch
    }
}

/// What the executor asks of a back end.
pub enum Request<'a, K> {
    /// Run every task of this launch, and give the least fault that they meet.
    Run(&'a Launch<K>),
    /// Run this kernel, which undoes a launch.
    Undo(&'a K),
}

/// Takes the steps in order. After a fault it undoes the launches so far, latest first, and gives the fault.
///
/// # Errors
///
/// With the first error of the back end.
#[inline(always)]
pub fn execute<K, E>(
    steps: &[Step<K>],
    mut back_end: impl FnMut(Request<'_, K>) -> Result<Option<Fault>, E>,
) -> Result<Option<Fault>, E> {
    for (number, step) in steps.iter().enumerate() {
        let fault = match step {
            Step::Run(launch) if launch.tasks > 0 => back_end(Request::Run(launch))?,
            Step::Run(_) => None,
        };
        if fault.is_some() {
            for done in steps[..=number].iter().rev() {
                if let Launch { undo: Some(undo), tasks: 1.., .. } = done.launch() {
                    back_end(Request::Undo(undo))?;
                }
            }
            return Ok(fault);
        }
    }
    Ok(None)
}
