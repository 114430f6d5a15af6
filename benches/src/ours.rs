//! Morok's candidates for a workload.

use morok::{Element, Plan, Tensor};
use peers::{Candidate, Input, Outputs};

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

/// Makes the function that prepares [`Ours`] for a module of the `kernels` crate.
macro_rules! ours {
    ($kernel:ident($($arg:ident),*): $element:ty) => {
        |inputs| {
            use kernels::$kernel::{aot, fixed, jit};
            use $crate::ours::{Ours, Overwrite, Results};

            let mut inputs = inputs.iter();
            $(let $arg = std::rc::Rc::new($crate::ours::tensor::<$element>(inputs.next().ok_or("too few shapes")?)?);)*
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
                    Overwrite::boxed(out, move |out| fixed::into(out.destination(), $(&*$arg),*).unwrap())
                },
                aot: peers::candidate(move || aot($(&*$arg),*).unwrap(), |results| results.outputs()),
            })
        }
    };
}

pub(crate) use ours;

pub fn tensor<T: Element + From<f32>>(input: &Input) -> Result<Tensor<T>, morok::Error> {
    let mut tensor = Tensor::<T>::try_zeros(&input.shape[..])?;
    tensor.as_mut_slice().iter_mut().zip(&input.values).for_each(|(x, &value)| *x = value.into());
    Ok(tensor)
}

/// A candidate that writes over the same results each time.
pub struct Overwrite<R, F>(R, F);

impl<R: Results + 'static, F: FnMut(&mut R) + 'static> Overwrite<R, F> {
    pub fn boxed(results: R, write: F) -> Box<dyn Candidate> {
        Box::new(Self(results, write))
    }
}

impl<R: Results, F: FnMut(&mut R)> Candidate for Overwrite<R, F> {
    fn run(&mut self) {
        self.1(std::hint::black_box(&mut self.0));
    }

    fn outputs(&mut self) -> Outputs {
        self.0.spoil();
        self.run();
        self.0.outputs()
    }
}

/// What a kernel returns.
pub trait Results {
    type Destination<'a>
    where
        Self: 'a;

    /// The first argument of `into`.
    fn destination(&mut self) -> Self::Destination<'_>;
    /// Makes every element wrong, so that the check sees any that `into` leaves alone.
    fn spoil(&mut self);
    fn outputs(&self) -> Outputs;
}

/// The element type of a result.
pub trait Number: Element {
    const WRONG: Self;
    fn widen(self) -> f64;
}

impl Number for f32 {
    const WRONG: Self = Self::NAN;

    fn widen(self) -> f64 {
        self.into()
    }
}

impl Number for i64 {
    const WRONG: Self = Self::MIN;

    fn widen(self) -> f64 {
        self as f64
    }
}

impl<T: Number> Results for Tensor<T> {
    type Destination<'a> = &'a mut Self;

    fn destination(&mut self) -> &mut Self {
        self
    }

    fn spoil(&mut self) {
        self.as_mut_slice().fill(T::WRONG);
    }

    fn outputs(&self) -> Outputs {
        vec![self.as_slice().iter().map(|x| x.widen()).collect()]
    }
}

impl Results for f64 {
    type Destination<'a> = &'a mut Self;

    fn destination(&mut self) -> &mut Self {
        self
    }

    fn spoil(&mut self) {
        *self = Self::NAN;
    }

    fn outputs(&self) -> Outputs {
        vec![vec![*self]]
    }
}

impl<R: Results + 'static> Results for (R, R) {
    type Destination<'a> = (&'a mut R, &'a mut R);

    fn destination(&mut self) -> Self::Destination<'_> {
        (&mut self.0, &mut self.1)
    }

    fn spoil(&mut self) {
        self.0.spoil();
        self.1.spoil();
    }

    fn outputs(&self) -> Outputs {
        self.0.outputs().into_iter().chain(self.1.outputs()).collect()
    }
}
