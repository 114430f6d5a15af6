//! What the companions `explain` and `source` deal in.

use std::fmt;

/// What a call would run, from the companion `explain`.
///
/// `Display` shows each loop nest and how it is run. That text is for people, and changes between versions.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) text: String,
    pub(crate) kernels: usize,
    pub(crate) scratch_bytes: usize,
    pub(crate) backend: Backend,
}

impl Plan {
    /// The number of loop nests that run one after another.
    pub fn kernels(&self) -> usize {
        self.kernels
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Backend {
    /// Rust that was generated at build time.
    Rust,
    /// Machine code that is generated at run time. This version has no such back end.
    Jit,
    /// The IR interpreter, which `MOROK_BACKEND=interp` chooses.
    Interpreter,
    /// An NVIDIA GPU. This version has no such back end.
    Cuda,
}

/// A language for the companion `source`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Rust, for the instruction set that a call would use.
    Rust,
    /// CUDA C++. This version answers with an error.
    Cuda,
}
