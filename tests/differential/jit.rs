//! The programs through the JIT: for their exact sizes and for symbolic ones, row-major and strided, with guard
//! zones round every buffer.

use morok::__private::{Callable, Operand};
use morok::{Error, Output, ViewMut};
use morok_core::graph::{Array, Evaluation, Function, ParamKind};

use crate::compare::{
    Failure, Outcome, check_calls, expectations, from_bytes, function_of, to_bytes, unwritten,
};
use crate::program::Program;
use crate::random::Random;

/// The elements on each side of a buffer.
const GUARD: usize = 40;
/// What they hold, as do the gaps between strided elements.
const FILLER: u8 = 0xa5;

/// The seed chooses among the four ways, so that any stretch of seeds has them all.
pub fn check_jit(program: &Program) -> Result<(), Failure> {
    let (is_symbolic, is_strided) = (program.seed & 1 != 0, program.seed & 2 != 0);
    let function = function_of(program)?;
    let expected = expectations(program, &function)?;
    let callable = if is_symbolic { Callable::symbolic } else { Callable::new }(function.clone());
    check_calls(program, &function, &expected, &|arguments, expected| {
        call(
            &callable,
            &function,
            arguments,
            expected,
            is_strided.then(|| Random::new(program.seed)).as_ref(),
        )
    })
}

fn call(
    callable: &Callable,
    function: &Function,
    arguments: &[Array],
    expected: &Evaluation,
    layouts: Option<&Random>,
) -> Result<Outcome, Failure> {
    let place = |array: &Array, bytes: Vec<u8>| Buffer::new(array, &bytes, layouts);
    let mut inputs: Vec<Buffer> = arguments.iter().map(|array| place(array, to_bytes(array))).collect();
    let mut outputs: Vec<Buffer> =
        expected.outputs.iter().map(|array| place(array, unwritten(array))).collect();
    let tensors = inputs
        .iter_mut()
        .zip(&function.params)
        .filter(|(_, param)| matches!(param.kind, ParamKind::Tensor { .. }));
    let mut views: Vec<_> = tensors.map(|(buffer, _)| buffer).chain(&mut outputs).map(Buffer::view).collect();
    let mut operands: Vec<Operand> = views.iter_mut().map(Output::operand_mut).collect();
    // SAFETY: each operand points to exclusive elements of its type, and the evaluator has made the variables.
    let result = match unsafe { callable.call(&mut operands, &mut expected.vars.clone()) } {
        Ok(()) => Ok(()),
        Err(Error::Fault { message, .. }) => Err(message),
        Err(error) => return Err(Failure::new("compile error", error)),
    };
    let read = |buffers: Vec<Buffer>, like: &[Array]| -> Result<Vec<Array>, Failure> {
        buffers
            .into_iter()
            .zip(like)
            .map(|(buffer, like)| Ok(from_bytes(like, &buffer.into_elements()?)))
            .collect()
    };
    let outputs = read(outputs, &expected.outputs)?;
    Ok(Outcome { outputs: result.map(|()| outputs), arguments: read(inputs, arguments)? })
}

/// The memory of one operand.
struct Buffer {
    bytes: Vec<u8>,
    width: usize,
    shape: Vec<usize>,
    strides: Vec<isize>,
    /// The position of the element whose subscripts are all zero.
    origin: usize,
}

impl Buffer {
    /// Lays out row-major elements: as they are, or with `random` permuted, stepped, padded and reversed.
    fn new(like: &Array, elements: &[u8], random: Option<&Random>) -> Self {
        let below = |limit: usize| random.map_or(0, |random| random.below(limit));
        let (shape, width) = (like.shape.clone(), like.elem.bytes());
        let (mut axes, mut strides): (Vec<usize>, _) =
            ((0..shape.len()).rev().collect(), vec![0; shape.len()]);
        let (mut span, mut origin) = (1 + below(4) / 3, GUARD);
        while !axes.is_empty() {
            let axis = axes.remove(below(axes.len()));
            let is_reversed = below(4) == 3;
            strides[axis] = if is_reversed { -(span as isize) } else { span as isize };
            origin += if is_reversed { span * shape[axis].saturating_sub(1) } else { 0 };
            span *= shape[axis].max(1) + below(2);
        }
        let mut buffer =
            Self { bytes: vec![FILLER; (span + 2 * GUARD) * width], width, shape, strides, origin };
        for (at, element) in buffer.offsets().into_iter().zip(elements.chunks(width)) {
            buffer.bytes[at..at + width].copy_from_slice(element);
        }
        buffer
    }

    /// The first byte of each element, in row-major order.
    fn offsets(&self) -> Vec<usize> {
        let along = |positions: Vec<isize>, (&size, &stride): (&usize, &isize)| {
            positions
                .into_iter()
                .flat_map(|start| (0..size as isize).map(move |at| start + at * stride))
                .collect()
        };
        let positions = self.shape.iter().zip(&self.strides).fold(vec![self.origin as isize], along);
        positions.into_iter().map(|position| position as usize * self.width).collect()
    }

    /// An operand has no element type, so a view of bytes gives it its first element, shape and strides.
    fn view(&mut self) -> ViewMut<'_, u8> {
        ViewMut::strided(&mut self.bytes, self.origin * self.width, &self.shape, &self.strides).unwrap()
    }

    /// The row-major elements, if nothing else has changed.
    fn into_elements(mut self) -> Result<Vec<u8>, Failure> {
        let mut elements = Vec::new();
        for at in self.offsets() {
            elements.extend(
                self.bytes[at..at + self.width].iter_mut().map(|byte| std::mem::replace(byte, FILLER)),
            );
        }
        match self.bytes.iter().position(|&byte| byte != FILLER) {
            Some(at) => {
                Err(Failure::new("stray write", format!("at byte {at}, with strides {:?}", self.strides)))
            }
            None => Ok(elements),
        }
    }
}
