//! Makes candidates and rows of the modules of the `suites` crate.

use crate::Result;
use harness::measure::in_place;
use harness::values::Results;
use morok::{Error, Plan, Tensor};
use peers::Candidate;

/// A kernel with run-time sizes, and with static ones.
pub struct Forms<'a> {
    pub jit: Form<'a>,
    pub fixed: Form<'a>,
}

impl<'a> Forms<'a> {
    /// Both, as the peers of another spelling.
    pub fn rivals(self, name: &str) -> Vec<Rival<'a>> {
        vec![self.jit.rival(&format!("{name}, JIT")), self.fixed.rival(&format!("{name}, static"))]
    }
}

/// A call that has succeeded once. Its arguments never change, so from then on only memory can run out.
pub struct Form<'a> {
    pub plan: Plan,
    pub call: Box<dyn Candidate + 'a>,
}

impl<'a> Form<'a> {
    pub fn returning<R: Results + 'a>(plan: Plan, call: impl Fn() -> Result<R, Error> + 'a) -> Result<Self> {
        call()?;
        Ok(Self { plan, call: peers::candidate(move || call().unwrap(), |results| results.outputs()) })
    }

    /// A call that changes a copy of `start`.
    pub fn changing(
        start: &'a Tensor<f32>,
        explain: impl Fn(&mut Tensor<f32>) -> Result<Plan, Error>,
        call: impl Fn(&mut Tensor<f32>) -> Result<(), Error> + 'a,
    ) -> Result<Self> {
        let mut state = start.clone();
        let plan = explain(&mut state)?;
        call(&mut state)?;
        let reset = |state: &mut Tensor<f32>| state.as_mut_slice().copy_from_slice(start.as_slice());
        Ok(Self { plan, call: in_place(state, reset, move |state| call(state).unwrap()) })
    }

    pub fn rival(self, name: &str) -> Rival<'a> {
        Rival { name: name.to_owned(), call: self.call }
    }
}

/// A peer that runs in this process.
pub struct Rival<'a> {
    pub name: String,
    pub call: Box<dyn Candidate + 'a>,
}

/// The [`Forms`] of a call. The sizes that `jit` takes as parameters follow a `;`, and the tensor that a kernel
/// changes stands in brackets before its other arguments.
macro_rules! forms {
    ($suite:ident::$name:ident $([$start:ident])? ($($arg:ident),* $(; $($size:ident),*)?)) => {{
        use suites::$suite::$name as kernel;
        $crate::suite::forms::Forms {
            jit: forms!(@kernel::jit $([$start])? ($($arg,)* $($(kernel::$size,)*)?))?,
            fixed: forms!(@kernel::fixed $([$start])? ($($arg,)*))?,
        }
    }};
    (@$kernel:ident::$form:ident ($($args:tt)*)) => {
        $crate::suite::forms::Form::returning($kernel::$form::explain($($args)*)?, move || $kernel::$form($($args)*))
    };
    (@$kernel:ident::$form:ident [$start:ident] ($($args:tt)*)) => {
        $crate::suite::forms::Form::changing(
            $start,
            |state| $kernel::$form::explain(state, $($args)*),
            move |state| $kernel::$form(state, $($args)*),
        )
    };
}

/// A [`Kernel`](super::Kernel): its call as for `forms!` but with a value for each argument, its tolerance, and any
/// rivals. Statements that must come before those stand in braces.
macro_rules! row {
    (
        $suite:ident::$name:ident $([$start:ident = $start_value:expr])?
            ($($arg:ident = $value:expr),* $(; $($size:ident),*)?),
        $tolerance:expr $(, $({ $($before:tt)* })? => $rivals:expr)?
    ) => {
        $crate::suite::Kernel {
            name: stringify!($name),
            tolerance: $tolerance,
            trial: |time| {
                use suites::$suite::$name::*;
                use $crate::suite::arguments::Argument;

                $(let $start = $start_value;)?
                $(let $arg = $value;)*
                $($($($before)*)?)?
                time($crate::suite::Trial {
                    inputs: vec![$($start.input(),)? $($arg.input(),)* $($($size.input()),*)?],
                    ours: forms!($suite::$name $([$start])? ($($arg),* $(; $($size),*)?)),
                    rivals: std::iter::empty()$(.chain($rivals))?.collect(),
                })
            },
        }
    };
}

pub(super) use {forms, row};
