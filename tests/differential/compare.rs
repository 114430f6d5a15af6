//! Judges a call by what the evaluator says of it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use morok_core::graph::{Array, EvalError, Evaluation, Function, ParamKind};
use morok_core::interp::{Buffer, Stop};
use morok_core::scalar::Scalar;
use morok_core::tuning::Tuning;
use morok_core::{Target, compile_verified, syntax};

use crate::program::Program;
use crate::value::{Class, RUNS};

/// What went wrong with a program.
#[derive(Debug)]
pub struct Failure {
    /// The kind of thing, which shrinking preserves.
    pub kind: &'static str,
    pub detail: String,
    /// The run in which it happened.
    pub run: Option<usize>,
}

impl Failure {
    pub fn new(kind: &'static str, detail: impl ToString) -> Self {
        Self { kind, detail: detail.to_string(), run: None }
    }
}

/// How a call ended.
pub struct Outcome {
    /// The results, or the message of the fault.
    pub outputs: Result<Vec<Array>, String>,
    /// What the arguments hold afterwards.
    pub arguments: Vec<Array>,
}

/// Something that calls a function, given its arguments and what the evaluator made of them.
pub type Caller<'a> = &'a dyn Fn(&[Array], &Evaluation) -> Result<Outcome, Failure>;

pub fn function_of(program: &Program) -> Result<Function, Failure> {
    let mut functions =
        syntax::check_source(&program.source()).map_err(|errors| Failure::new("rejected", errors))?;
    // The back ends that compile at run time get the function as text.
    Function::from_text(&functions.remove(0).to_text())
        .map_err(|error| Failure::new("unreadable text", error))
}

/// Tests the interpreted output of the 22 stages.
pub fn check_interpreted(program: &Program) -> Result<(), Failure> {
    check_lowered(program, &Tuning::default(), &[Target::SSE2, Target::AVX2])?;
    // Targets that are compiled together share one schedule, and this one is to have its own.
    check_lowered(program, &Tuning::default(), &[Target::TINY])
}

/// The same, with these choices in place of the optimiser's and for these targets.
pub fn check_lowered(program: &Program, tuning: &Tuning, targets: &[Target]) -> Result<(), Failure> {
    let check = || {
        let mut function = function_of(program)?;
        function.options.tuning = tuning.clone();
        let expected = expectations(program, &function)?;
        let compiled = compile_verified(&function, targets, None)
            .map_err(|error| Failure::new("compile error", error))?;
        compiled.iter().zip(targets).try_for_each(|(compiled, target)| {
            let call = |arguments: &[Array], expected: &Evaluation| {
                interpret(&function, compiled, arguments, expected)
            };
            check_calls(program, &function, &expected, &call).map_err(|failure| Failure {
                detail: format!("for {}, {}", target.name, failure.detail),
                ..failure
            })
        })
    };
    catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure::new("panic", message.unwrap_or_default()))
    })
}

/// What the evaluator says of each run; `None` if a risky program is refused on entry.
pub fn expectations(program: &Program, function: &Function) -> Result<Vec<Option<Evaluation>>, Failure> {
    let expectation = |run: usize| {
        let failure = |kind, detail| Err(Failure { kind, detail, run: Some(run) });
        match function.evaluate(&program.arguments(run), &[]) {
            Ok(expected) if !program.risky && !expected.faults.is_empty() => {
                failure("guarded fault raised", function.faults[expected.faults[0]].clone())
            }
            Ok(expected) => Ok(Some(expected)),
            Err(EvalError::Refused(_)) if program.risky => Ok(None),
            Err(EvalError::Refused(why)) => failure("valid call refused", why),
            Err(EvalError::Invalid(why)) => failure("invalid graph", why),
        }
    };
    (0..RUNS).map(expectation).collect()
}

/// Makes each call that is not refused on entry.
pub fn check_calls(
    program: &Program,
    function: &Function,
    expected: &[Option<Evaluation>],
    call: Caller,
) -> Result<(), Failure> {
    expected.iter().enumerate().try_for_each(|(run, expected)| {
        let Some(expected) = expected else { return Ok(()) };
        let arguments = program.arguments(run);
        call(&arguments, expected)
            .and_then(|outcome| judge(program, function, &arguments, expected, outcome))
            .map_err(|failure| Failure { run: Some(run), ..failure })
    })
}

fn judge(
    program: &Program,
    function: &Function,
    before: &[Array],
    expected: &Evaluation,
    outcome: Outcome,
) -> Result<(), Failure> {
    let outputs = match outcome.outputs {
        Ok(_) if expected.must_fail => {
            return Err(Failure::new("missed fault", &function.faults[expected.faults[0]]));
        }
        Ok(outputs) => outputs,
        Err(message) if !expected.faults.iter().any(|&fault| message.contains(&function.faults[fault])) => {
            return Err(Failure::new("false fault", message));
        }
        Err(message) if outcome.arguments != before => {
            return Err(Failure::new("argument changed by a failed call", message));
        }
        Err(_) => return Ok(()),
    };
    assert_eq!(outputs.len(), program.outputs.len());
    for ((value, expected), actual) in program.outputs.iter().zip(&expected.outputs).zip(&outputs) {
        compare(&value.text, value.class, expected, actual)?;
    }
    for ((param, expected), actual) in program.params.iter().zip(&expected.arguments).zip(&outcome.arguments)
    {
        compare(&param.value.text, param.written.unwrap_or(Class::Exact), expected, actual)?;
    }
    Ok(())
}

fn compare(name: &str, class: Class, expected: &Array, actual: &Array) -> Result<(), Failure> {
    if (expected.elem, &expected.shape) != (actual.elem, &actual.shape) {
        return Err(Failure::new("wrong type", format!("`{name}` is {}{:?}", actual.elem, actual.shape)));
    }
    let differs = |&at: &usize| !agree(class, expected.data[at], actual.data[at]);
    let wrong: Vec<usize> = (0..expected.data.len()).filter(differs).collect();
    let Some(&first) = wrong.first() else { return Ok(()) };
    let detail = format!(
        "{} elements of `{name}` differ, the first at offset {first}. From there:\nexpected {}\n but got {}",
        wrong.len(),
        show(expected, first),
        show(actual, first),
    );
    Err(Failure::new("wrong value", detail))
}

fn agree(class: Class, expected: Scalar, actual: Scalar) -> bool {
    let (a, b) = (expected.as_float(), actual.as_float());
    match class {
        Class::Exact | Class::Product => expected == actual || (a.is_nan() && b.is_nan()),
        Class::Whole(_) => a == b,
        // Each may be that far from the true value.
        Class::Near { error, .. } => (a - b).abs() <= 2.0 * error,
    }
}

/// The shape of an array, and some of its elements from an offset.
pub fn show(array: &Array, offset: usize) -> String {
    const SHOWN: usize = 20;
    let more = if array.data.len() > offset + SHOWN { ", …" } else { "" };
    format!("{:?}: [{}{more}]", array.shape, crate::value::list(array.data[offset..].iter().take(SHOWN)))
}

pub fn interpret(
    function: &Function,
    compiled: &morok_core::Program,
    arguments: &[Array],
    expected: &Evaluation,
) -> Result<Outcome, Failure> {
    let mut inputs: Vec<Vec<u8>> = arguments.iter().map(to_bytes).collect();
    let mut outputs: Vec<Vec<u8>> = expected.outputs.iter().map(unwritten).collect();
    let tensors = function.params.iter().zip(&mut inputs).filter_map(|(param, bytes)| match param.kind {
        ParamKind::Tensor { mutable: true, .. } => Some(Buffer::Write(bytes)),
        ParamKind::Tensor { .. } => Some(Buffer::Read(bytes)),
        ParamKind::Scalar(_) => None,
    });
    let mut buffers: Vec<Buffer> =
        tensors.chain(outputs.iter_mut().map(|bytes| Buffer::Write(bytes))).collect();
    let result = match compiled.interpret(&mut buffers, &expected.vars) {
        Ok(()) => Ok(()),
        Err(Stop::Fault(fault)) => Err(function.faults[fault].clone()),
        Err(Stop::OutOfMemory) => return Err(Failure::new("out of memory", "")),
        Err(Stop::Invalid(why)) => return Err(Failure::new("invalid program", why)),
    };
    let arrays = |like: &[Array], bytes: &[Vec<u8>]| {
        like.iter().zip(bytes).map(|(like, bytes)| from_bytes(like, bytes)).collect()
    };
    Ok(Outcome {
        outputs: result.map(|()| arrays(&expected.outputs, &outputs)),
        arguments: arrays(arguments, &inputs),
    })
}

/// Memory for a result in which an element that is never written shows, even where it should be zero.
pub fn unwritten(expected: &Array) -> Vec<u8> {
    to_bytes(expected).iter().map(|byte| byte ^ 0xc1).collect()
}

pub fn to_bytes(array: &Array) -> Vec<u8> {
    let mut bytes = vec![0; array.data.len() * array.elem.bytes()];
    bytes.chunks_mut(array.elem.bytes()).zip(&array.data).for_each(|(bytes, value)| value.write(bytes));
    bytes
}

pub fn from_bytes(like: &Array, bytes: &[u8]) -> Array {
    // A `bool` is read as a byte, so that one that is neither 0 nor 1 shows.
    let elem = like.elem;
    let read = |bytes: &[u8]| {
        if let [byte] = bytes { Scalar::from_bits(elem, (*byte).into()) } else { Scalar::read(elem, bytes) }
    };
    Array { data: bytes.chunks(elem.bytes()).map(read).collect(), ..like.clone() }
}
