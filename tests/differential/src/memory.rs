//! The memory of an operand: its strides, and guard zones that must stay as they are.

use morok::{Element, Tensor, View, ViewMut};
use morok_core::graph::Array;
use morok_core::scalar::{Elem, Scalar};

use crate::compare::Failure;
use crate::random::Random;

/// Where an operand's elements go. All distances are in elements.
#[derive(Clone, Copy)]
pub(crate) struct Placing<'a> {
    /// The room on each side.
    pub guard: usize,
    /// The element `[0, …]` is at a multiple of this.
    pub alignment: usize,
    /// Permutes, steps, pads and reverses the axes. It makes the same choices for any sizes.
    pub random: Option<&'a Random>,
    /// An axis along which the elements are all alike, and which then has the stride 0.
    pub repeated: Option<usize>,
}

/// An array in memory.
#[derive(Clone)]
pub struct Placed {
    /// Words, so that any element is aligned.
    words: Vec<u64>,
    /// The number of elements that there is room for.
    room: usize,
    /// The type of the elements.
    pub elem: Elem,
    /// The size of each axis.
    pub shape: Vec<usize>,
    /// The distance between neighbours along each axis, in elements.
    pub strides: Vec<isize>,
    /// The position of the element `[0, …]`.
    pub(crate) origin: usize,
}

/// What guards and gaps hold. As a float it is a NaN, so that a stray read shows in a sum.
fn filler(elem: Elem) -> Scalar {
    if elem == Elem::Bool { Scalar::bool(true) } else { Scalar::from_bits(elem, !0x1a) }
}

impl Placed {
    pub(crate) fn new(array: &Array, placing: Placing) -> Self {
        let below = |limit: usize| placing.random.map_or(0, |random| random.below(limit));
        let (elem, shape) = (array.elem, array.shape.clone());
        let (mut axes, mut strides): (Vec<usize>, _) =
            ((0..shape.len()).rev().collect(), vec![0; shape.len()]);
        let (mut span, mut before) = (1 + below(4) / 3 * (1 + below(2)), 0);
        while !axes.is_empty() {
            let axis = axes.remove(below(axes.len()) * below(2));
            if placing.random.is_some() && placing.repeated == Some(axis) {
                continue;
            }
            let is_reversed = below(4) == 3;
            strides[axis] = if is_reversed { -(span as isize) } else { span as isize };
            before += if is_reversed { span * shape[axis].saturating_sub(1) } else { 0 };
            span *= shape[axis].max(1) + below(2);
        }
        let origin = (placing.guard + before).next_multiple_of(placing.alignment);
        let room = origin - before + if array.data.is_empty() { 0 } else { span } + placing.guard;
        let room = room.max(origin);
        let mut placed =
            Self { words: vec![0; (room * elem.bytes()).div_ceil(8)], room, elem, shape, strides, origin };
        placed.bytes().chunks_mut(elem.bytes()).for_each(|bytes| filler(elem).write(bytes));
        let (offsets, bytes) = (placed.offsets(), placed.bytes());
        offsets.into_iter().zip(&array.data).for_each(|(at, value)| value.write(&mut bytes[at..]));
        placed
    }

    /// The first byte of each element, in row-major order.
    fn offsets(&self) -> Vec<usize> {
        let mut offsets = vec![self.origin * self.elem.bytes()];
        for (&size, &stride) in self.shape.iter().zip(&self.strides) {
            let step = stride * self.elem.bytes() as isize;
            let along =
                |&start: &usize| (0..size as isize).map(move |at| start.wrapping_add_signed(at * step));
            offsets = offsets.iter().flat_map(along).collect();
        }
        offsets
    }

    /// The elements, if nothing else has changed.
    pub(crate) fn into_array(mut self) -> Result<Array, Failure> {
        let (elem, offsets) = (self.elem, self.offsets());
        let bytes = self.bytes();
        // A `bool` is read as a byte, so that one that is neither 0 nor 1 shows.
        let read = |bytes: &[u8]| match elem {
            Elem::Bool => Scalar::from_bits(elem, bytes[0].into()),
            _ => Scalar::read(elem, bytes),
        };
        let data = offsets.iter().map(|&at| read(&bytes[at..])).collect();
        offsets.iter().for_each(|&at| filler(elem).write(&mut bytes[at..]));
        match bytes.chunks(elem.bytes()).position(|bytes| read(bytes) != filler(elem)) {
            Some(at) => Err(Failure::new(
                "stray write",
                format!(
                    "{} elements from the first of {elem}{:?}",
                    at as isize - self.origin as isize,
                    self.shape
                ),
            )),
            None => Ok(Array { elem, shape: self.shape, data }),
        }
    }

    /// All of the memory.
    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the words cover this many bytes, and any bytes make a word.
        unsafe {
            std::slice::from_raw_parts_mut(self.words.as_mut_ptr().cast(), self.room * self.elem.bytes())
        }
    }

    fn elements<T: Element>(&mut self) -> &mut [T] {
        assert_eq!(std::any::type_name::<T>().rsplit("::").next(), Some(self.elem.name()));
        // SAFETY: the words are aligned for any element, and cover this many valid ones of this type.
        unsafe { std::slice::from_raw_parts_mut(self.words.as_mut_ptr().cast(), self.room) }
    }

    /// The array as an input.
    pub fn view<T: Element>(&mut self) -> View<'_, T> {
        let (origin, shape, strides) = (self.origin, self.shape.clone(), self.strides.clone());
        View::strided(self.elements(), origin, shape, strides).expect("the elements are inside the memory")
    }

    /// The array as an output.
    pub fn view_mut<T: Element>(&mut self) -> ViewMut<'_, T> {
        let (origin, shape, strides) = (self.origin, self.shape.clone(), self.strides.clone());
        ViewMut::strided(self.elements(), origin, shape, strides).expect("the elements are apart")
    }

    /// A scalar, or a row-major array as a plain one.
    pub fn plain<P: Plain>(&mut self) -> &mut P {
        let (origin, count) = (self.origin, self.shape.iter().product());
        let elements = &mut self.elements::<P::Element>()[origin..][..count];
        assert_eq!(size_of_val(elements), size_of::<P>());
        // SAFETY: a `P` consists of these elements, and has their size.
        unsafe { &mut *elements.as_mut_ptr().cast() }
    }

    /// Takes the elements of a new result, which must have this shape.
    pub fn store<T: Element>(&mut self, result: Tensor<T>) {
        assert_eq!(result.shape(), self.shape, "the shape of a result");
        let (offsets, elements) = (self.offsets(), self.elements::<T>());
        offsets.into_iter().zip(result.iter()).for_each(|(at, value)| elements[at / size_of::<T>()] = *value);
    }
}

/// An element, or nested arrays of them.
///
/// # Safety
/// A value must consist of `Element`s, and nothing else.
pub unsafe trait Plain {
    type Element: Element;
}

macro_rules! plain {
    ($($elem:ty)*) => {$(
        // SAFETY: it is one element.
        unsafe impl Plain for $elem {
            type Element = Self;
        }
    )*};
}

plain!(bool u8 u16 u32 u64 i8 i16 i32 i64 morok::f16 morok::bf16 f32 f64);

// SAFETY: an array has no padding.
unsafe impl<P: Plain, const N: usize> Plain for [P; N] {
    type Element = P::Element;
}
