//! Makes candidates and rows of the modules of the `suites` crate.

use super::arguments::Argument;
use crate::Result;
use harness::values::Results;
use morok::{Error, Plan};
use peers::{Candidate, Outputs};
use std::hint::black_box;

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

/// A call that has succeeded once. Its sizes and subscripts never change, so from then on only memory can run out.
pub struct Form<'a> {
    pub plan: Plan,
    pub call: Box<dyn Candidate + 'a>,
}

impl<'a> Form<'a> {
    /// `arguments` is a tuple, which `each` lists.
    pub fn new<A: 'a, R: Results + 'a>(
        mut arguments: A,
        each: fn(&mut A) -> Vec<&mut dyn Argument>,
        explain: fn(&mut A) -> Result<Plan, Error>,
        call: fn(&mut A) -> Result<R, Error>,
    ) -> Result<Self> {
        let plan = explain(&mut arguments)?;
        call(&mut arguments)?;
        Ok(Self { plan, call: Box::new(Call { arguments, each, call }) })
    }

    pub fn rival(self, name: &str) -> Rival<'a> {
        Rival { name: name.to_owned(), call: self.call }
    }
}

/// Its outputs are what the kernel returns, then the arguments that it changes.
struct Call<A, R> {
    arguments: A,
    each: fn(&mut A) -> Vec<&mut dyn Argument>,
    call: fn(&mut A) -> Result<R, Error>,
}

impl<A, R: Results> Candidate for Call<A, R> {
    fn run(&mut self) {
        black_box((self.call)(&mut self.arguments).unwrap());
    }

    fn outputs(&mut self) -> Outputs {
        (self.each)(&mut self.arguments).into_iter().for_each(Argument::reset);
        let mut outputs = (self.call)(&mut self.arguments).unwrap().outputs();
        outputs.extend((self.each)(&mut self.arguments).iter().flat_map(|argument| argument.changes()));
        outputs
    }
}

/// A peer that runs in this process.
pub struct Rival<'a> {
    pub name: String,
    pub call: Box<dyn Candidate + 'a>,
}

/// The [`Forms`] of a call, each with its own clones of the arguments. The sizes that `jit` takes as parameters
/// follow a `;`.
macro_rules! forms {
    ($suite:ident::$name:ident($($arg:ident),* $(; $($size:ident),*)?)) => {{
        use suites::$suite::$name as kernel;
        $crate::suite::forms::Forms {
            jit: forms!(@kernel::jit($($arg),*; $($(kernel::$size),*)?))?,
            fixed: forms!(@kernel::fixed($($arg),*;))?,
        }
    }};
    (@$kernel:ident::$form:ident($($arg:ident),*; $($size:expr),*)) => {{
        use $crate::suite::arguments::Pass;
        $crate::suite::forms::Form::new(
            ($(Clone::clone(&$arg),)*),
            |($($arg,)*)| vec![$($arg),*],
            |($($arg,)*)| $kernel::$form::explain($($arg.pass(),)* $($size),*),
            |($($arg,)*)| $kernel::$form($($arg.pass(),)* $($size),*),
        )
    }};
}

/// A [`Kernel`](super::Kernel): its call as for `forms!` but with a value for each argument, its tolerance, and any
/// rivals. Statements that must come before those stand in braces.
macro_rules! row {
    (
        $suite:ident::$name:ident($($arg:ident = $value:expr),* $(; $($size:ident),*)?),
        $tolerance:expr $(, $({ $($before:tt)* })? => $rivals:expr)?
    ) => {
        $crate::suite::Kernel {
            name: stringify!($name),
            tolerance: $tolerance,
            trial: |time| {
                use suites::$suite::$name::*;
                use $crate::suite::arguments::Argument;

                $(let $arg = $value;)*
                $($($($before)*)?)?
                time($crate::suite::Trial {
                    inputs: vec![$($arg.input(),)* $($($size.input()),*)?],
                    ours: forms!($suite::$name($($arg),* $(; $($size),*)?)),
                    rivals: std::iter::empty()$(.chain($rivals))?.collect(),
                })
            },
        }
    };
}

pub(super) use {forms, row};
