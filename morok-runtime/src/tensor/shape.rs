//! The sizes of a tensor's axes, and the subscripts that go with them.

use std::ops::Deref;

use morok_core::graph::MAX_RANK;

use crate::Error;

/// The size of each axis, held inline.
///
/// The product of the sizes that are not zero fits an `isize`, so no arithmetic on them overflows.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    sizes: [usize; MAX_RANK],
    rank: usize,
}

impl Shape {
    pub(crate) const SCALAR: Self = Self { sizes: [0; MAX_RANK], rank: 0 };

    #[inline]
    pub(crate) fn new(sizes: &[usize]) -> Result<Self, Error> {
        let rank = sizes.len();
        if rank > MAX_RANK {
            return Err(Error::layout(format_args!(
                "shape {sizes:?} has rank {rank}, but the limit is {MAX_RANK}"
            )));
        }
        let (mut shape, mut product) = (Self { rank, ..Self::SCALAR }, 1usize);
        for (slot, &size) in shape.sizes.iter_mut().zip(sizes) {
            *slot = size;
            product = product.saturating_mul(size.max(1));
        }
        if product > isize::MAX as usize {
            return Err(Error::layout(format_args!("shape {sizes:?} is too large: its sizes overflow")));
        }
        Ok(shape)
    }

    /// A shape that must have `count` elements.
    pub(crate) fn with_count(sizes: &[usize], count: usize) -> Result<Self, Error> {
        let shape = Self::new(sizes)?;
        match shape.count() {
            needed if needed == count => Ok(shape),
            needed => Err(Error::layout(format_args!(
                "shape {sizes:?} has {needed} elements, but the data has {count}"
            ))),
        }
    }

    /// The number of elements.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.iter().product()
    }

    /// The row-major position of the element at `index`, if there is one.
    #[inline]
    pub(super) fn position(&self, index: &[usize]) -> Option<usize> {
        let step = |position: usize, (&i, &size)| (i < size).then(|| position * size + i);
        if index.len() == self.rank { index.iter().zip(&self.sizes).try_fold(0, step) } else { None }
    }

    /// Moves `index` to the next element in row-major order, and from the last to the first.
    #[inline]
    pub(super) fn advance(&self, index: &mut [usize]) {
        for (i, &size) in index.iter_mut().zip(&self.sizes).rev() {
            *i += 1;
            if *i < size {
                return;
            }
            *i = 0;
        }
    }
}

impl Deref for Shape {
    type Target = [usize];

    #[inline]
    fn deref(&self) -> &[usize] {
        &self.sizes[..self.rank]
    }
}

/// A shape that [`Tensor::from_fn`](crate::Tensor::from_fn) can walk: an array of `usize`, whose indices
/// are arrays too, or a slice or vector, whose indices are slices.
///
/// The trait is sealed.
///
/// ```
/// # use morok_runtime as morok;
/// let shape = vec![2, 2];
/// let t = morok::Tensor::from_fn(&shape, |index| index.iter().sum::<usize>() as u8);
/// assert_eq!(t.as_slice(), [0, 1, 1, 2]);
/// ```
pub trait Indices: AsRef<[usize]> + Sealed {
    /// The subscripts of one element.
    type Index<'a>;

    #[doc(hidden)]
    fn index(subscripts: &[usize]) -> Self::Index<'_>;
}

pub trait Sealed {}

impl<const RANK: usize> Sealed for [usize; RANK] {}
impl Sealed for [usize] {}
impl Sealed for Vec<usize> {}
impl<S: Sealed + ?Sized> Sealed for &S {}

impl<const RANK: usize> Indices for [usize; RANK] {
    type Index<'a> = [usize; RANK];

    #[inline]
    fn index(subscripts: &[usize]) -> [usize; RANK] {
        std::array::from_fn(|axis| subscripts[axis])
    }
}

macro_rules! slice_indices {
    ($($shape:ty),*) => {$(
        impl Indices for $shape {
            type Index<'a> = &'a [usize];

            #[inline]
            fn index(subscripts: &[usize]) -> &[usize] {
                subscripts
            }
        }
    )*};
}

slice_indices!([usize], Vec<usize>);

impl<S: Indices + ?Sized> Indices for &S {
    type Index<'a> = S::Index<'a>;

    #[inline]
    fn index(subscripts: &[usize]) -> S::Index<'_> {
        S::index(subscripts)
    }
}
