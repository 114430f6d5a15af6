//! The benchmark's workloads in other Rust libraries, written as their users would write them.

#[cfg(feature = "candle")]
mod candle;
#[cfg(feature = "faer")]
mod faer;
#[cfg(feature = "ndarray")]
mod ndarray;

use std::hint::black_box;

/// One argument of a workload.
pub struct Input {
    /// The type of the elements, as Rust writes it.
    pub element: String,
    /// The sizes of the axes. A scalar has none.
    pub shape: Vec<usize>,
    /// The elements, in row-major order. Their type holds each exactly.
    pub values: Vec<f32>,
}

/// The elements of each result, in row-major order.
pub type Outputs = Vec<Vec<f64>>;

/// One implementation of a workload, holding its arguments.
pub trait Candidate {
    /// Runs it, and drops the results.
    fn run(&mut self);
    /// Runs it, and converts the results.
    fn outputs(&mut self) -> Outputs;
}

/// The candidate that `call` runs, whose results `read` converts.
pub fn candidate<'a, R: 'a>(
    call: impl FnMut() -> R + 'a,
    read: impl Fn(R) -> Outputs + 'a,
) -> Box<dyn Candidate + 'a> {
    struct Closures<C, D>(C, D);

    impl<R, C: FnMut() -> R, D: Fn(R) -> Outputs> Candidate for Closures<C, D> {
        fn run(&mut self) {
            black_box(self.0());
        }

        fn outputs(&mut self) -> Outputs {
            self.1(self.0())
        }
    }

    Box::new(Closures(call, read))
}

/// Prepares a workload by name, unless the library has no natural way to write it.
pub type Library = fn(&str, &[Input]) -> Option<Box<dyn Candidate>>;

macro_rules! library {
    ($feature:literal, $module:ident) => {{
        #[cfg(feature = $feature)]
        let library: Option<Library> = Some($module::prepare);
        #[cfg(not(feature = $feature))]
        let library = None;
        ($feature, library)
    }};
}

/// Every library by the name of its feature, with `None` if that is off.
pub const LIBRARIES: [(&str, Option<Library>); 3] =
    [library!("faer", faer), library!("ndarray", ndarray), library!("candle", candle)];
