//! Where a view's elements lie. All of it is safe arithmetic on positions.

use morok_core::graph::MAX_RANK;

use super::shape::Shape;
use crate::Error;

/// Maps each index to the position `offset + Σ index * stride`, counted in elements.
///
/// A layout derived from another reaches only positions that the other reaches and, except by
/// [`Self::broadcast`], none more often. The stride of an axis of size 1 may be anything, as may the strides
/// and offset of an empty layout, so the arithmetic wraps.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) shape: Shape,
    strides: [isize; MAX_RANK],
    offset: isize,
}

/// The size and stride of one axis.
type Axis = (usize, isize);

impl Layout {
    pub(crate) fn row_major(shape: Shape) -> Self {
        let (mut strides, mut stride) = ([0; MAX_RANK], 1);
        for (slot, &size) in strides.iter_mut().zip(shape.iter()).rev() {
            *slot = stride;
            stride *= size as isize;
        }
        Self { shape, strides, offset: 0 }
    }

    /// The layout of another library's array, from its element whose subscripts are all zero.
    #[cfg(any(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
    #[inline]
    pub(crate) fn foreign(sizes: &[usize], strides: &[isize]) -> Result<Self, Error> {
        let mut layout = Self { shape: Shape::new(sizes)?, strides: [0; MAX_RANK], offset: 0 };
        layout.strides[..sizes.len()].copy_from_slice(strides);
        Ok(layout)
    }

    /// A layout whose positions are all below `len`.
    pub(crate) fn strided(
        len: usize,
        offset: usize,
        sizes: &[usize],
        strides: &[isize],
    ) -> Result<Self, Error> {
        let mut layout = Self { shape: Shape::new(sizes)?, strides: [0; MAX_RANK], offset: offset as isize };
        if strides.len() != sizes.len() {
            return Err(Error::layout(format_args!(
                "shape {sizes:?} and strides {strides:?} differ in rank"
            )));
        }
        layout.strides[..strides.len()].copy_from_slice(strides);
        let (back, forward) = layout.reach();
        let (first, last) = (offset as i128 - back, offset as i128 + forward);
        if layout.shape.count() > 0 && (first < 0 || last >= len as i128) {
            return Err(Error::layout(format_args!(
                "shape {sizes:?} with strides {strides:?} from offset {offset} reaches elements {first} to \
                 {last}, but the data has {len}"
            )));
        }
        Ok(layout)
    }

    pub(crate) fn strides(&self) -> &[isize] {
        &self.strides[..self.shape.len()]
    }

    /// The position of the element whose subscripts are all zero, or zero if there is none.
    #[inline]
    pub(crate) fn start(&self) -> isize {
        if self.shape.contains(&0) { 0 } else { self.offset }
    }

    /// The position of the element at `index`, if there is one.
    #[inline]
    pub(super) fn position(&self, index: &[usize]) -> Option<isize> {
        self.shape.position(index)?;
        Some(index.iter().zip(&self.strides).fold(self.offset, |at, (&i, &stride)| at + i as isize * stride))
    }

    /// The position of every element, in row-major order.
    pub(super) fn positions(self) -> impl ExactSizeIterator<Item = isize> + Clone {
        let mut index = [0; MAX_RANK];
        (0..self.shape.count()).map(move |_| {
            let index = &mut index[..self.shape.len()];
            let position = self.position(index).expect("the index is within the shape");
            self.shape.advance(index);
            position
        })
    }

    /// Whether the elements are adjacent and in row-major order.
    #[inline]
    pub(crate) fn is_contiguous(&self) -> bool {
        let step =
            |next: isize, (size, stride): Axis| (size == 1 || stride == next).then(|| next * size as isize);
        self.axes().rev().try_fold(1, step).is_some() || self.shape.contains(&0)
    }

    /// Fails if two indices have one position. The layout must be in bounds.
    pub(crate) fn check_distinct(&self) -> Result<(), Error> {
        if self.is_nested() || !self.repeats_a_position()? {
            return Ok(());
        }
        Err(Error::layout(format_args!(
            "a mutable view with shape {:?} and strides {:?} would overlap itself",
            &*self.shape,
            self.strides()
        )))
    }

    /// Whether each axis steps over all that the finer ones span, which rules out overlap.
    fn is_nested(&self) -> bool {
        let mut axes = [(0, 1); MAX_RANK];
        for (slot, (size, stride)) in axes.iter_mut().zip(self.axes()) {
            *slot = (stride.unsigned_abs(), size);
        }
        axes.sort_unstable();
        let step = |span: usize, (stride, size): (usize, usize)| {
            (size == 1 || stride > span).then(|| span + stride * (size - 1))
        };
        self.shape.contains(&0) || axes.into_iter().try_fold(0, step).is_some()
    }

    /// Decides overlap for interleaved axes, by marking each position.
    fn repeats_a_position(&self) -> Result<bool, Error> {
        let (back, forward) = self.reach();
        let (first, words) = (self.offset - back as isize, (back + forward) as usize / 64 + 1);
        let mut seen: Vec<u64> = Vec::new();
        seen.try_reserve_exact(words).map_err(|_| crate::memory::OutOfMemory(words * 8))?;
        seen.resize(words, 0);
        Ok(self.positions().any(|position| {
            let at = (position - first) as usize;
            let (word, bit) = (&mut seen[at / 64], 1 << (at % 64));
            std::mem::replace(word, *word | bit) & bit != 0
        }))
    }

    /// How far the positions go below the offset, and how far above it.
    fn reach(&self) -> (i128, i128) {
        let spans = self.axes().map(|(size, stride)| size.saturating_sub(1) as i128 * stride as i128);
        spans.fold((0, 0), |(back, forward), span| (back - span.min(0), forward + span.max(0)))
    }

    pub(crate) fn t(&self) -> Self {
        let rank = self.shape.len();
        if rank < 2 {
            return *self;
        }
        self.select((0..rank - 2).chain([rank - 1, rank - 2]))
    }

    pub(crate) fn permute(&self, order: &[usize]) -> Result<Self, Error> {
        let rank = self.shape.len();
        if order.len() != rank || !(0..rank).all(|axis| order.contains(&axis)) {
            return Err(Error::layout(format_args!(
                "{order:?} is not a permutation of the axes of shape {:?}",
                &*self.shape
            )));
        }
        Ok(self.select(order.iter().copied()))
    }

    pub(crate) fn narrow(&self, axis: usize, start: usize, len: usize) -> Result<Self, Error> {
        let size = self.size(axis)?;
        if start > size || len > size - start {
            return Err(Error::layout(format_args!(
                "cannot take {len} elements from {start} on axis {axis}, which has size {size}"
            )));
        }
        Ok(self.slice(axis, start, len, 1))
    }

    pub(crate) fn step_by(&self, axis: usize, step: usize) -> Result<Self, Error> {
        let size = self.size(axis)?;
        if step == 0 {
            return Err(Error::layout(format_args!("the step on axis {axis} must not be 0")));
        }
        Ok(self.slice(axis, 0, size.div_ceil(step), step as isize))
    }

    pub(crate) fn flip(&self, axis: usize) -> Result<Self, Error> {
        let size = self.size(axis)?;
        Ok(self.slice(axis, size.saturating_sub(1), size, -1))
    }

    pub(crate) fn index_axis(&self, axis: usize, index: usize) -> Result<Self, Error> {
        let size = self.size(axis)?;
        if index >= size {
            return Err(Error::layout(format_args!(
                "index {index} is out of bounds on axis {axis}, which has size {size}"
            )));
        }
        Ok(self.slice(axis, index, 1, 1).select((0..self.shape.len()).filter(|&other| other != axis)))
    }

    pub(crate) fn broadcast(&self, sizes: &[usize]) -> Result<Self, Error> {
        let mut layout = Self { shape: Shape::new(sizes)?, strides: [0; MAX_RANK], offset: self.offset };
        let misfit = || Error::layout(format_args!("cannot broadcast shape {:?} to {sizes:?}", &*self.shape));
        let added = sizes.len().checked_sub(self.shape.len()).ok_or_else(misfit)?;
        for (axis, (size, stride)) in (added..).zip(self.axes()) {
            if size == sizes[axis] {
                layout.strides[axis] = stride;
            } else if size != 1 {
                return Err(misfit());
            }
        }
        Ok(layout)
    }

    pub(crate) fn reshape(&self, sizes: &[usize]) -> Result<Self, Error> {
        let shape = Shape::with_count(sizes, self.shape.count())?;
        let mut layout = Self { offset: self.offset, ..Self::row_major(shape) };
        if self.is_contiguous() {
            return Ok(layout);
        }
        // From the innermost axis outwards, each new axis is cut from a run of evenly spaced elements, which
        // grows by the next old axis whenever it does not divide.
        let mut old = self.axes().rev().filter(|&(size, _)| size != 1);
        let (mut run, mut stride) = (1, 1isize);
        for (slot, &size) in layout.strides.iter_mut().zip(sizes).rev() {
            while run % size != 0 {
                match old.next() {
                    Some(axis) if run == 1 => (run, stride) = axis,
                    Some((more, step)) if stride.checked_mul(run as isize) == Some(step) => run *= more,
                    _ => {
                        return Err(Error::layout(format_args!(
                            "a view with shape {:?} and strides {:?} cannot take shape {sizes:?} without a \
                             copy; call `to_tensor` first",
                            &*self.shape,
                            self.strides()
                        )));
                    }
                }
            }
            *slot = stride;
            (run, stride) = (run / size, stride.wrapping_mul(size as isize));
        }
        Ok(layout)
    }

    #[inline]
    fn axes(&self) -> impl DoubleEndedIterator<Item = Axis> {
        self.shape.iter().copied().zip(self.strides)
    }

    fn size(&self, axis: usize) -> Result<usize, Error> {
        let missing = || Error::layout(format_args!("shape {:?} has no axis {axis}", &*self.shape));
        self.shape.get(axis).copied().ok_or_else(missing)
    }

    /// Keeps `len` elements of one axis, `step` apart from `start` on.
    fn slice(&self, axis: usize, start: usize, len: usize, step: isize) -> Self {
        let stride = self.strides[axis];
        let offset = self.offset.wrapping_add(stride.wrapping_mul(start as isize));
        let replace = |(n, old)| if n == axis { (len, stride.wrapping_mul(step)) } else { old };
        Self::from_axes(offset, self.axes().enumerate().map(replace))
    }

    /// Keeps these axes, in this order.
    fn select(&self, axes: impl Iterator<Item = usize>) -> Self {
        Self::from_axes(self.offset, axes.map(|axis| (self.shape[axis], self.strides[axis])))
    }

    fn from_axes(offset: isize, axes: impl Iterator<Item = Axis>) -> Self {
        let (mut sizes, mut strides, mut rank) = ([0; MAX_RANK], [0; MAX_RANK], 0);
        for axis in axes {
            (sizes[rank], strides[rank]) = axis;
            rank += 1;
        }
        Self { shape: Shape::new(&sizes[..rank]).expect("a part of a shape is a shape"), strides, offset }
    }
}
