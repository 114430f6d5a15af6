//! The JIT, through the runtime, with guard zones round every buffer.

use morok::__private::{Callable, Operand};
use morok::{Error, Input, Output, View, ViewMut};
use morok_core::graph::Function;

use super::buffers;
use crate::{Case, Counts, Failure, Placed, Setup};

pub fn run(case: &Case, setup: &Setup, function: Function, counts: &mut Counts) -> Result<(), Failure> {
    let callable = if setup.known_run.is_some() { Callable::new } else { Callable::symbolic }(function);
    for run in case.served(setup) {
        // More than the widest vector, and often no multiple of it.
        let mut operands = case.operands(setup, run, 64 + setup.seed as usize % 3, 1);
        let mut views: Vec<Bytes> = buffers(case, &mut operands).into_iter().map(Bytes::new).collect();
        let mut described: Vec<Operand> = views.iter_mut().map(Bytes::operand).collect();
        // SAFETY: each operand points to exclusive elements of its type, and the evaluator has made the variables.
        let ending = match unsafe { callable.call(&mut described, &mut case.expected(run).vars.clone()) } {
            Ok(()) => Ok(()),
            Err(Error::Fault { message, .. }) => Err(message),
            Err(error) => return Err(Failure::new("compile error", error)),
        };
        case.judge((setup, run), ending, operands, counts)?;
    }
    Ok(())
}

/// An operand has no element type, so a view of bytes gives it its first element, shape and strides.
enum Bytes<'a> {
    Read(View<'a, u8>),
    Written(ViewMut<'a, u8>),
}

impl<'a> Bytes<'a> {
    fn new((buffer, is_written): (&'a mut Placed, bool)) -> Self {
        let (origin, shape, strides) =
            (buffer.origin * buffer.elem.bytes(), buffer.shape.clone(), buffer.strides.clone());
        let view = match is_written {
            true => ViewMut::strided(buffer.bytes(), origin, shape, strides).map(Self::Written),
            false => View::strided(buffer.bytes(), origin, shape, strides).map(Self::Read),
        };
        view.expect("bytes are no further apart than elements")
    }

    fn operand(&mut self) -> Operand<'_> {
        match self {
            Self::Read(view) => Input::operand(&*view),
            Self::Written(view) => Output::operand_mut(view),
        }
    }
}
