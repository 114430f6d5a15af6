//! The arguments and results of the call that is explained or timed.

use std::ops::Range;

use crate::__private::Operand;
use crate::Tensor;
use morok_core::graph::{Function, MAX_SIZE, ParamKind, Size};
use morok_core::scalar::{Elem, Scalar};

use super::Result;

/// The floats in an input take this many values. With few digits most sums are exact in any order, so that a
/// result which jumps, as `argmin` does, is the same for every schedule.
const LEVELS: f64 = 16.0;

/// What a call is made with.
pub struct Values {
    /// The bits of each variable.
    pub vars: Vec<u64>,
    /// For each tensor parameter, the range of its elements, if one is given.
    pub ranges: Vec<Option<Range<f64>>>,
}

/// The shapes and variables of a call.
pub struct Call {
    /// The tensor parameters, then the results.
    slots: Vec<Slot>,
    inputs: usize,
    pub vars: Vec<u64>,
}

#[derive(PartialEq)]
struct Slot {
    name: String,
    elem: Elem,
    shape: Vec<usize>,
    is_written: bool,
    range: Option<Range<f64>>,
}

/// The elements of each buffer of a call, in memory like that of any tensor.
pub struct Memory(Vec<Tensor<u8>>);

impl Memory {
    pub(super) fn addresses(&mut self) -> Vec<*mut u8> {
        self.0.iter_mut().map(|bytes| bytes.as_mut_slice().as_mut_ptr()).collect()
    }
}

impl Call {
    pub fn new(function: &Function, Values { vars, ranges }: Values) -> Result<Self> {
        let slot = |name: String, elem, shape: &[Size], is_written, range| {
            let extent =
                |size: &Size| usize::try_from(size.evaluate(&vars).filter(|&size| size <= MAX_SIZE)?).ok();
            let shape = shape.iter().map(extent).collect::<Option<_>>();
            let shape =
                shape.ok_or(format!("with these values, a size of {name} is negative or too large"))?;
            Ok(Slot { name, elem, shape, is_written, range })
        };
        let (inputs, mut ranges) = (ranges.len(), ranges.into_iter());
        let params = function.params.iter().filter_map(|param| match &param.kind {
            ParamKind::Tensor { elem, shape, mutable } => Some((*elem, shape, *mutable)),
            ParamKind::Scalar(_) => None,
        });
        let results = function.outputs.iter().map(|output| &function.graph[output.node]);
        let slots = params
            .chain(results.map(|node| (node.elem, &node.shape, true)))
            .zip(function.buffer_names())
            .map(|((elem, shape, is_written), name)| {
                slot(name, elem, shape, is_written, ranges.next().flatten())
            })
            .collect::<Result<_>>()?;
        Ok(Self { slots, inputs, vars })
    }

    /// Whether another call has the same buffers.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.slots == other.slots
    }

    /// The bytes of all its buffers.
    pub fn bytes(&self) -> usize {
        self.slots.iter().map(Slot::bytes).sum()
    }

    /// Whether it has a `&mut` parameter.
    pub fn updates(&self) -> bool {
        self.slots[..self.inputs].iter().any(|slot| slot.is_written)
    }

    /// The tensor parameters with no elements behind them, which is enough to explain a call.
    pub fn shapes(&self) -> Vec<Operand<'_>> {
        self.slots[..self.inputs]
            .iter()
            .map(|slot| Operand::dense(std::ptr::null::<u8>(), &slot.shape))
            .collect()
    }

    pub fn operands(&self, memory: &mut Memory) -> Vec<Operand<'_>> {
        let buffers = self.slots.iter().zip(&mut memory.0);
        buffers.map(|(slot, bytes)| Operand::dense(bytes.as_mut_slice().as_mut_ptr(), &slot.shape)).collect()
    }

    /// Random inputs, the same every time, and room for the results.
    pub fn memory(&self) -> Result<Memory> {
        let shortest = self.slots.iter().flat_map(|slot| &slot.shape).filter(|&&size| size > 1).min();
        let limit = shortest.map_or(2, |&size| size.min(100)) as f64;
        let mut random = fastrand::Rng::with_seed(1);
        let buffers = self.slots.iter().enumerate().map(|(at, slot)| {
            let (elem, mut bytes) = (slot.elem, slot.allocate()?);
            let Range { start, end } = slot.range.clone().unwrap_or(match elem {
                Elem::Bool => 0.0..2.0,
                _ if elem.is_float() => 1.0 / LEVELS..1.0 + 1.0 / LEVELS,
                _ => 1.0..limit,
            });
            let levels = if elem.is_float() { LEVELS } else { end - start };
            for element in bytes.as_mut_slice().chunks_exact_mut(elem.bytes()).filter(|_| at < self.inputs) {
                let value = start + (random.f64() * levels).floor() * ((end - start) / levels);
                Scalar::float(elem, value).write(element);
            }
            Ok(bytes)
        });
        buffers.collect::<Result<_>>().map(Memory)
    }

    /// A copy of the buffers that a call writes.
    pub fn written(&self, memory: &Memory) -> Result<Memory> {
        let buffers = self.slots.iter().zip(&memory.0).filter(|(slot, _)| slot.is_written);
        let copy = |(slot, bytes): (&Slot, &Tensor<u8>)| {
            let mut copy = slot.allocate()?;
            copy.as_mut_slice().copy_from_slice(bytes.as_slice());
            Ok(copy)
        };
        buffers.map(copy).collect::<Result<_>>().map(Memory)
    }

    /// Puts back what the `&mut` parameters held when [`Self::written`] copied them, and if asked the results too.
    pub fn restore(&self, memory: &mut Memory, saved: &Memory, results: bool) {
        let buffers =
            self.slots.iter().zip(&mut memory.0).enumerate().filter(|(_, (slot, _))| slot.is_written);
        for ((at, (_, bytes)), saved) in buffers.zip(&saved.0) {
            if results || at < self.inputs {
                bytes.as_mut_slice().copy_from_slice(saved.as_slice());
            }
        }
    }

    /// Fails with the first element of what a call wrote that no order of its reductions can explain.
    pub fn compare(&self, memory: &Memory, expected: &Memory) -> Result<()> {
        let buffers = self.slots.iter().zip(&memory.0).filter(|(slot, _)| slot.is_written);
        buffers.zip(&expected.0).try_for_each(|((slot, found), expected)| {
            let (found, expected) = (found.as_slice(), expected.as_slice());
            let Some((at, found, expected)) = difference(slot.elem, found, expected) else { return Ok(()) };
            Err(format!("element {at} of {} is {found}, and not {expected}", slot.name))
        })
    }
}

impl Slot {
    fn bytes(&self) -> usize {
        self.shape.iter().fold(self.elem.bytes(), |bytes, &size| bytes.saturating_mul(size))
    }

    fn allocate(&self) -> Result<Tensor<u8>> {
        Tensor::try_zeros([self.bytes()])
            .map_err(|_| format!("there is no memory for {}, of shape {:?}", self.name, self.shape))
    }
}

fn difference(elem: Elem, found: &[u8], expected: &[u8]) -> Option<(usize, Scalar, Scalar)> {
    if found == expected {
        return None;
    }
    let [found, expected] = [found, expected]
        .map(|bytes| bytes.chunks_exact(elem.bytes()).map(|bytes| Scalar::read(elem, bytes)));
    let share = match elem {
        Elem::F64 => 1e-9,
        Elem::F32 => 1e-3,
        _ => 2e-2,
    };
    let largest = expected
        .clone()
        .map(|value| value.as_float().abs())
        .filter(|size| size.is_finite())
        .fold(0.0, f64::max);
    let is_near = |a: f64, b: f64| (a - b).abs() <= share * largest || a.is_nan() && b.is_nan();
    let differs = |&(_, (a, b)): &(usize, (Scalar, Scalar))| {
        a != b && !(elem.is_float() && is_near(a.as_float(), b.as_float()))
    };
    found.zip(expected).enumerate().find(differs).map(|(at, (found, expected))| (at, found, expected))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rounding_may_differ() {
        let at = |found: [f32; 3], expected: [f32; 3]| {
            let [found, expected] = [found, expected].map(|values| values.map(f32::to_ne_bytes).concat());
            difference(Elem::F32, &found, &expected).map(|difference| difference.0)
        };
        assert_eq!(at([100.001, -0.0, -f32::NAN], [100.0, 0.0, f32::NAN]), None);
        assert_eq!(at([100.0, 0.5, 0.0], [100.0, 0.0, 0.0]), Some(1));
        assert_eq!(at([f32::INFINITY, 1.0, 2.0], [f32::INFINITY, 1.0, 1.0]), Some(2));
        assert_eq!(at([1.0, 1.0, f32::NAN], [1.0; 3]), Some(2));
        let [a, b] = [i64::MAX, i64::MAX - 1].map(i64::to_ne_bytes);
        assert!(difference(Elem::I64, &a, &b).is_some());
    }
}
