//! Morok's candidates for a workload.

use harness::measure::in_place;
use harness::values::{Number, Results};
use morok::{Plan, Tensor};
use peers::Candidate;

pub struct Ours {
    /// The allocating call, with sizes known at build time.
    pub call: Box<dyn Candidate>,
    /// The same, into existing storage.
    pub into: Box<dyn Candidate>,
    /// The allocating call, with sizes known at run time.
    pub aot: Box<dyn Candidate>,
    /// The same, through the JIT.
    pub jit: Box<dyn Candidate>,
    /// The seconds of its first call, and those of them that were spent compiling.
    pub first: (f64, f64),
    pub plan: Plan,
}

/// Makes a module for each workload, with what the list says of its inputs and the function that prepares [`Ours`].
macro_rules! modules {
    ($($name:ident $_sizes:tt ($element:ident; $($arg:ident: $shape:tt),*) -> $_result:ty { $($_body:tt)* })*) => {$(
        pub mod $name {
            use super::{Ours, Storage, overwriting};
            use harness::values::{Results, tensor};
            use kernels::$name::*;

            pub type Element = $element;
            pub const SHAPES: &[&[usize]] = &[$(&$shape),*];

            pub fn prepare(inputs: &[peers::Input]) -> crate::Result<Ours> {
                let [$($arg),*] = inputs else { return Err("the wrong number of inputs".into()) };
                $(let $arg = std::rc::Rc::new(tensor::<Element>($arg)?);)*
                // The shapes never change, so once these calls have succeeded only memory can run out.
                let (plan, out, _) = (fixed::explain($(&*$arg),*)?, fixed($(&*$arg),*)?, aot($(&*$arg),*)?);
                let (start, before) = (std::time::Instant::now(), morok::jit::stats().time);
                jit($(&*$arg),*)?;
                Ok(Ours {
                    first: (start.elapsed().as_secs_f64(), (morok::jit::stats().time - before).as_secs_f64()),
                    plan,
                    jit: {
                        $(let $arg = $arg.clone();)*
                        peers::candidate(move || jit($(&*$arg),*).unwrap(), |results| results.outputs())
                    },
                    call: {
                        $(let $arg = $arg.clone();)*
                        peers::candidate(move || fixed($(&*$arg),*).unwrap(), |results| results.outputs())
                    },
                    into: {
                        $(let $arg = $arg.clone();)*
                        overwriting(out, move |out| fixed::into(out.destination(), $(&*$arg),*).unwrap())
                    },
                    aot: peers::candidate(move || aot($(&*$arg),*).unwrap(), |results| results.outputs()),
                })
            }
        }
    )*};
}

workloads::list!(modules, f32);

/// A candidate that writes over the same results each time.
pub fn overwriting<'a, R: Storage + 'a>(
    results: R,
    write: impl FnMut(&mut R) + 'a,
) -> Box<dyn Candidate + 'a> {
    in_place(results, R::spoil, write)
}

/// What `into` writes to.
pub trait Storage: Results {
    type Destination<'a>
    where
        Self: 'a;

    /// The first argument of `into`.
    fn destination(&mut self) -> Self::Destination<'_>;
    /// Makes every element wrong, so that the check sees any that `into` leaves alone.
    fn spoil(&mut self);
}

impl<T: Number> Storage for Tensor<T> {
    type Destination<'a> = &'a mut Self;

    fn destination(&mut self) -> &mut Self {
        self
    }

    fn spoil(&mut self) {
        self.as_mut_slice().fill(T::of(f32::NEG_INFINITY));
    }
}

impl Storage for f64 {
    type Destination<'a> = &'a mut Self;

    fn destination(&mut self) -> &mut Self {
        self
    }

    fn spoil(&mut self) {
        *self = Self::NEG_INFINITY;
    }
}

impl<R: Storage + 'static> Storage for (R, R) {
    type Destination<'a> = (&'a mut R, &'a mut R);

    fn destination(&mut self) -> Self::Destination<'_> {
        (&mut self.0, &mut self.1)
    }

    fn spoil(&mut self) {
        self.0.spoil();
        self.1.spoil();
    }
}
