//! What can go wrong at run time.

use std::collections::BTreeSet;
use std::fmt;

use crate::fork::Lock;

/// Why a tensor or view could not be made, or a call failed.
///
/// After a failed call, `&mut` arguments hold what they held before.
///
/// ```
/// morok::kernel! {
///     fn double<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> { x * 2.0 }
/// }
///
/// let error = double(&morok::Tensor::zeros([2, 3])).unwrap_err();
/// assert!(matches!(error, morok::Error::Rank { parameter: "x", expected: 1, .. }));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// An argument has the wrong number of axes.
    #[non_exhaustive]
    Rank {
        /// The function that was called.
        kernel: &'static str,
        /// The parameter.
        parameter: &'static str,
        /// The rank that the signature declares.
        expected: usize,
        /// The shape of the argument.
        shape: Vec<usize>,
    },
    /// An axis of an argument has the wrong size.
    #[non_exhaustive]
    Size {
        /// The function that was called.
        kernel: &'static str,
        /// The parameter.
        parameter: &'static str,
        /// The axis.
        axis: usize,
        /// The size that the signature and the other arguments call for.
        expected: usize,
        /// The size of the argument.
        found: usize,
        /// Where the expected size comes from, in words, unless it is a constant.
        origin: Option<&'static str>,
    },
    /// The sizes and scalars of a call do not meet a condition that the function depends on.
    #[non_exhaustive]
    Requirement {
        /// The function that was called.
        kernel: &'static str,
        /// The condition, with the values that broke it.
        message: String,
    },
    /// The data made an operation fail, as a subscript out of bounds or an integer division by zero does.
    #[non_exhaustive]
    Fault {
        /// The function that was called.
        kernel: &'static str,
        /// The operation.
        message: String,
    },
    /// A shape, axis, range or stride does not suit the tensor or the data that it was given for.
    #[non_exhaustive]
    Layout {
        /// What does not fit.
        message: String,
    },
    /// Memory could not be allocated.
    #[non_exhaustive]
    OutOfMemory {
        /// The function that was called, if any.
        kernel: Option<&'static str>,
        /// The size of the request, if known. It saturates at `usize::MAX`.
        bytes: Option<usize>,
    },
    /// A back end, target or instruction set was asked for that this build or machine does not have.
    #[non_exhaustive]
    Unsupported {
        /// What was asked for, and what there is instead.
        message: String,
    },
    /// The GPU, its driver or NVRTC failed or is missing, or a call's tensors are on different GPUs.
    #[non_exhaustive]
    Cuda {
        /// The function that was called, if any.
        kernel: Option<&'static str>,
        /// What went wrong.
        message: String,
    },
    /// Memory could not be allocated on the GPU.
    #[non_exhaustive]
    CudaOutOfMemory {
        /// The function that was called, if any.
        kernel: Option<&'static str>,
        /// The size of the request.
        bytes: usize,
    },
    /// The text of a [`Program`](crate::program::Program) has mistakes.
    #[cfg(feature = "syntax")]
    #[non_exhaustive]
    Syntax {
        /// All of them, in the order of the text.
        mistakes: Vec<Mistake>,
    },
    /// A [`Program`](crate::program::Program) has no such function, or the function has other parameters or results.
    #[cfg(feature = "syntax")]
    #[non_exhaustive]
    Usage {
        /// What was given, and what there is.
        message: String,
    },
    /// Morok itself is at fault.
    #[non_exhaustive]
    Internal {
        /// What went wrong.
        message: String,
    },
}

/// One mistake in the text of a [`Program`](crate::program::Program).
///
/// ```
/// # mod morok { pub use morok_runtime::{*, program as jit}; }
/// let outcome = morok::jit::Program::parse("fn f(x: f32) -> f32 {\n    y\n}");
/// let Err(morok::Error::Syntax { mistakes, .. }) = outcome else { panic!("`y` is unknown") };
/// assert_eq!((mistakes[0].line, mistakes[0].column), (2, 5));
/// ```
#[cfg(feature = "syntax")]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Mistake {
    /// The line on which it starts, from 1.
    pub line: usize,
    /// The character of that line at which it starts, from 1.
    pub column: usize,
    /// What is wrong, and on a further line how to fix it if that is known.
    pub message: String,
}

#[cfg(feature = "syntax")]
impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.message)
    }
}

impl Error {
    pub(crate) fn layout(message: fmt::Arguments<'_>) -> Self {
        Self::Layout { message: message.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rank { kernel, parameter, expected, shape } => {
                let rank = shape.len();
                write!(
                    f,
                    "`{kernel}`: `{parameter}` has rank {rank} (shape {shape:?}), but must have rank {expected}"
                )
            }
            Self::Size { kernel, parameter, axis, expected, found, origin } => {
                write!(
                    f,
                    "`{kernel}`: axis {axis} of `{parameter}` has size {found}, but must have size {expected}"
                )?;
                origin.map_or(Ok(()), |origin| write!(f, " ({origin})"))
            }
            Self::Requirement { kernel, message } | Self::Fault { kernel, message } => {
                write!(f, "`{kernel}`: {message}")
            }
            Self::Layout { message } | Self::Unsupported { message } => f.write_str(message),
            Self::OutOfMemory { kernel, bytes } => {
                write_kernel(f, *kernel)?;
                f.write_str("out of memory")?;
                bytes.map_or(Ok(()), |bytes| write!(f, ": cannot allocate {bytes} bytes"))
            }
            Self::Cuda { kernel, message } => {
                write_kernel(f, *kernel)?;
                f.write_str(message)
            }
            Self::CudaOutOfMemory { kernel, bytes } => {
                write_kernel(f, *kernel)?;
                write!(
                    f,
                    "the GPU has no room for {bytes} more bytes; drop tensors that are no longer needed, or \
                     work in smaller batches"
                )
            }
            #[cfg(feature = "syntax")]
            Self::Syntax { mistakes } => {
                f.write_str(&mistakes.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
            }
            #[cfg(feature = "syntax")]
            Self::Usage { message } => f.write_str(message),
            Self::Internal { message } => write!(f, "internal error in Morok: {message}"),
        }
    }
}

fn write_kernel(f: &mut fmt::Formatter<'_>, kernel: Option<&str>) -> fmt::Result {
    kernel.map_or(Ok(()), |kernel| write!(f, "`{kernel}`: "))
}

impl std::error::Error for Error {}

/// A copy of a name for an error, which may outlive the function that it is about. Each is kept once.
#[cold]
pub(crate) fn lasting(name: &str) -> &'static str {
    static NAMES: Lock<BTreeSet<&'static str>> = Lock::new(BTreeSet::new());
    let mut names = NAMES.lock();
    names.get(name).copied().unwrap_or_else(|| {
        let name = String::from(name).leak();
        names.insert(name);
        name
    })
}
