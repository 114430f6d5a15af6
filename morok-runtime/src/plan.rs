//! What the companions `explain` and `source` deal in.

use std::fmt;

use morok_core::ir::evaluate::MOST_THREADS;
use morok_core::{Explanation, Program};

use crate::threads::pool_size;

/// What a call would run, from the companion `explain`.
///
/// `Display` shows each loop nest and how it is run. That text is for people, and changes between versions.
///
/// ```
/// morok::kernel! {
///     fn double<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> { x * 2.0 }
/// }
///
/// let plan = double::explain(&[1.0; 100])?;
/// assert_eq!((plan.kernels(), plan.scratch_bytes()), (1, 0));
/// println!("{plan}");
/// # Ok::<(), morok::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) text: String,
    pub(crate) kernels: usize,
    pub(crate) tasks: usize,
    pub(crate) scratch_bytes: usize,
    pub(crate) backend: Backend,
}

impl Plan {
    /// That of a call of a program with these variables, in the current pool.
    pub(crate) fn of(program: &Program, vars: &[u64], backend: Backend) -> Self {
        let pool = program.uses_pool.then(|| pool_size().min(MOST_THREADS as usize) as u64);
        let Explanation { text, kernels, tasks, scratch_bytes } =
            program.plan(&[vars, pool.as_slice()].concat());
        Self { text, kernels, tasks, scratch_bytes, backend }
    }

    /// The number of loop nests that run one after another.
    pub fn kernels(&self) -> usize {
        self.kernels
    }

    /// The number of tasks of the loop nest that has the most work, in the current pool. That is how many threads can
    /// share it. On a GPU it is the number of blocks.
    pub fn tasks(&self) -> usize {
        self.tasks
    }

    /// The memory that the call needs besides its arguments and results: its temporaries, the copies of strided
    /// arguments, and the scratch of one worker.
    pub fn scratch_bytes(&self) -> usize {
        self.scratch_bytes
    }

    /// What would run it.
    pub fn backend(&self) -> Backend {
        self.backend
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// What runs a call.
///
/// ```
/// morok::kernel! {
///     fn double<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> { x * 2.0 }
/// }
///
/// assert_ne!(double::explain(&[1.0; 100])?.backend(), morok::Backend::Cuda);
/// # Ok::<(), morok::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Backend {
    /// Rust that was generated at build time.
    Rust,
    /// Machine code that is generated at run time.
    Jit,
    /// The IR interpreter, which `MOROK_BACKEND=interp` chooses.
    Interpreter,
    /// An NVIDIA GPU.
    Cuda,
}

/// A language for the companion `source`.
///
/// ```
/// morok::kernel! {
///     fn double<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> { x * 2.0 }
/// }
///
/// assert!(double::source(morok::Target::Rust)?.contains("fn "));
/// # Ok::<(), morok::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Rust, for the best instruction set that this machine has. Run-time sizes are symbolic in it.
    Rust,
    /// CUDA C++. It needs the feature `cuda`, but no GPU.
    Cuda,
    /// Cranelift's IR, as the JIT makes it once every run-time size is symbolic. It needs the feature `jit`.
    Cranelift,
}
