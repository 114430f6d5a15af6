//! A program with what the evaluator says of each of its runs, which every back end is then held to.

use std::panic::{AssertUnwindSafe, catch_unwind};

use morok_core::graph::{Array, EvalError, Evaluation, Fault, Function};
use morok_core::scalar::{Elem, Scalar};
use morok_core::syntax;

use crate::compare::{Failure, compare, loose_elements};
use crate::counts::Counts;
use crate::memory::{Placed, Placing};
use crate::program::Program;
use crate::random::Random;
use crate::setup::Setup;
use crate::value::{Class, RUNS};

/// A checked and evaluated program.
pub struct Case<'a> {
    pub(crate) program: &'a Program,
    /// Its graph, with no options but the program's own.
    pub function: Function,
    pub(crate) runs: Vec<Run>,
}

pub(crate) struct Run {
    pub arguments: Vec<Array>,
    /// `None` if a risky program is refused on entry.
    pub expected: Option<Evaluation>,
}

/// How a call ended: well, or with the message of a fault.
pub type Ending = Result<(), String>;

/// Turns a panic into a failure.
pub(crate) fn without_panic<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure::new("panic", message.unwrap_or_default()))
    })
}

impl Program {
    /// What the front end makes of it, read back from text, as the back ends that compile at run time get it.
    pub fn function(&self) -> Result<Function, Failure> {
        let functions =
            syntax::check_source(&self.text()).map_err(|errors| Failure::new("rejected", errors))?;
        Function::from_text(&functions[0].to_text()).map_err(|error| Failure::new("unreadable text", error))
    }
}

impl<'a> Case<'a> {
    /// Checks the program and evaluates each run.
    pub fn new(program: &'a Program, counts: &mut Counts) -> Result<Self, Failure> {
        let function = without_panic(|| program.function())?;
        let run = |run: usize| {
            let arguments = program.arguments(run);
            let expected = match function.evaluate(&arguments, &[]) {
                Ok(expected) => {
                    // The generator does not keep indices in the range of a `usize`. Plain Rust judges those faults.
                    let mut faults = expected.faults.iter().map(|&fault| function.describe(fault));
                    if let Some(fault) = faults.find(|fault| !program.risky && !fault.contains("`usize`")) {
                        return Err(Failure::new("guarded fault raised", fault));
                    }
                    Some(expected)
                }
                Err(EvalError::Refused(_)) if program.risky => None,
                Err(EvalError::Refused(why)) => return Err(Failure::new("valid call refused", why)),
                Err(EvalError::Invalid(why)) => return Err(Failure::new("invalid graph", why)),
            };
            Ok(Run { arguments, expected })
        };
        let runs =
            (0..RUNS).map(|number| without_panic(|| run(number)).map_err(|failure| failure.in_run(number)));
        let runs: Vec<Run> = runs.collect::<Result<_, _>>()?;
        counts.add("programs", 1);
        counts.add(
            "programs refused on entry in every run",
            runs.iter().all(|run| run.expected.is_none()).into(),
        );
        Ok(Self { program, function, runs })
    }

    /// The function with a setup's options.
    pub fn configured(&self, setup: &Setup) -> Function {
        setup.configured(
            &self.function,
            self.program.classes().any(|class| matches!(class, Class::Near { .. })),
        )
    }

    /// The runs that the evaluator accepts, and that code which is compiled as the setup says can serve.
    pub fn served(&self, setup: &Setup) -> Vec<usize> {
        let mut runs: Vec<usize> = (0..RUNS).filter(|&run| self.runs[run].expected.is_some()).collect();
        if let Some(known) = setup.known_run.filter(|_| !runs.is_empty()) {
            let known = if runs.contains(&known) { known } else { runs[0] };
            runs.retain(|&run| self.program.sizes.iter().all(|size| size.values[run] == size.values[known]));
        }
        runs
    }

    /// What the evaluator says of a run that it accepts.
    pub fn expected(&self, run: usize) -> &Evaluation {
        self.runs[run].expected.as_ref().expect("the run is not refused")
    }

    /// Memory for each argument of a run, scalars too, and then for each result. It has `guard` elements on each side,
    /// and starts at a multiple of `alignment` of them.
    pub fn operands(&self, setup: &Setup, run: usize, guard: usize, alignment: usize) -> Vec<Placed> {
        let (program, random) = (self.program, Random::new(setup.seed));
        let place = |array: &Array, repeated| {
            let random = Some(&random).filter(|random| setup.is_strided && random.chance(70));
            Placed::new(array, Placing { guard, alignment, random, repeated })
        };
        let Run { arguments, expected } = &self.runs[run];
        let repeated = |number: usize| program.params.get(number)?.repeated_axis();
        let arguments = arguments.iter().enumerate().map(|(number, array)| place(array, repeated(number)));
        let results = program.outputs.iter().enumerate().map(|(number, output)| {
            let shape: Vec<usize> = output.shape.iter().map(|dim| dim.values[run]).collect();
            let data = match expected {
                Some(expected) => expected.outputs[number].data.iter().map(unlike).collect(),
                None => vec![Scalar::zero(output.elem); shape.iter().product()],
            };
            place(&Array { elem: output.elem, shape, data }, None)
        });
        arguments.chain(results).collect()
    }

    /// Does a back end's work, and tells a failure how the back end was set up.
    pub fn attempt(
        &self,
        setup: &Setup,
        work: impl FnOnce(Function) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let function = self.configured(setup);
        let attribute = crate::source::attribute(&function.options);
        without_panic(|| work(function)).map_err(|failure| Failure {
            detail: format!("{}\n{setup}", failure.detail),
            attribute,
            ..failure
        })
    }

    /// Holds the end of a call, and what it has left in its [operands](Self::operands), to the evaluator's.
    pub fn judge(
        &self,
        (setup, run): (&Setup, usize),
        ending: Ending,
        operands: Vec<Placed>,
        counts: &mut Counts,
    ) -> Result<(), Failure> {
        let strides: Vec<Vec<isize>> = operands.iter().map(|operand| operand.strides.clone()).collect();
        let mut count = |what: &str, number| counts.add(format!("{}: {what}", setup.back_end.name()), number);
        count("calls compared", 1);
        count("calls that rightly failed", ending.is_err().into());
        let arrays = operands.into_iter().map(Placed::into_array).collect::<Result<Vec<_>, _>>();
        arrays.and_then(|arrays| self.compare(run, ending, &arrays, &mut count)).map_err(|mut failure| {
            if setup.is_strided {
                failure.detail += &format!("\nstrides {strides:?}");
            }
            failure.in_run(run)
        })
    }

    fn compare(
        &self,
        run: usize,
        ending: Ending,
        arrays: &[Array],
        count: &mut dyn FnMut(&str, usize),
    ) -> Result<(), Failure> {
        let Run { arguments: before, expected } = &self.runs[run];
        let (arguments, outputs) = arrays.split_at(before.len());
        // A size is in lower case as a `usize` parameter, and in upper case as a constant. rustc gives other places.
        let is_of = |message: &str, fault: Fault| {
            let wanted = self.function.describe(fault).to_lowercase();
            message.to_lowercase().contains(wanted.split_inclusive(", at ").next().unwrap_or_default())
        };
        let expected = match (ending, expected) {
            (Ok(()), None) => return Err(Failure::new("missed refusal", "the call succeeds")),
            (Ok(()), Some(expected)) if expected.must_fail => {
                return Err(Failure::new("missed fault", self.function.describe(expected.faults[0])));
            }
            (Ok(()), Some(expected)) => expected,
            (Err(message), Some(expected)) if !expected.faults.iter().any(|&at| is_of(&message, at)) => {
                return Err(Failure::new("false fault", message));
            }
            (Err(message), _) if arguments != before => {
                return Err(Failure::new("argument changed by a failed call", message));
            }
            (Err(_), _) => return Ok(()),
        };
        let params = self.program.params.iter().map(|param| (&param.value.text, param.written));
        let results = self.program.outputs.iter().map(|output| (&output.text, Some(output.class)));
        let params = params.zip(expected.arguments.iter().zip(arguments));
        for ((name, class), (expected, actual)) in
            results.zip(expected.outputs.iter().zip(outputs)).chain(params)
        {
            compare(name, class.unwrap_or(Class::Exact), expected, actual)?;
            if let Some(class) = class {
                count("elements compared", expected.data.len());
                count("elements whose tolerance is over 1%", loose_elements(class, expected));
            }
        }
        Ok(())
    }
}

/// Another value, so that an element that is never written shows, even where it should be zero.
fn unlike(value: &Scalar) -> Scalar {
    Scalar::from_bits(
        value.elem,
        value.bits ^ if value.elem == Elem::Bool { 1 } else { 0xc1c1_c1c1_c1c1_c1c1 },
    )
}
