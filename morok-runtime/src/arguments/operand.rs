//! A tensor argument or result, without its Rust type.

use crate::Error;
use crate::tensor::{Layout, Storage};

/// The elements of one buffer of a call. Making one is safe, because only an unsafe call follows its pointer.
pub struct Operand<'a> {
    /// The element whose subscripts are all zero.
    data: *mut u8,
    form: Form<'a>,
}

enum Form<'a> {
    /// Rank 1, with this length.
    Flat(usize),
    /// Row-major, with this shape.
    Dense(&'a [usize]),
    /// Not row-major.
    Strided(&'a Layout),
    /// Another library's array, which has no layout to borrow. It may be row-major.
    Foreign(Layout),
    /// A result, which the call allocates and leaves here.
    New(&'a mut Option<Storage>),
}

impl<'a> Operand<'a> {
    /// Row-major elements, or a plain array or scalar.
    #[inline]
    pub fn dense<T>(data: *const T, shape: &'a [usize]) -> Self {
        Self { data: data as *mut u8, form: Form::Dense(shape) }
    }

    #[inline]
    pub(crate) fn flat<T>(data: *const T, len: usize) -> Self {
        Self { data: data as *mut u8, form: Form::Flat(len) }
    }

    #[inline]
    pub(crate) fn strided<T>(data: *const T, layout: &'a Layout) -> Self {
        let form = if layout.is_contiguous() { Form::Dense(&layout.shape) } else { Form::Strided(layout) };
        Self { data: data as *mut u8, form }
    }

    #[inline]
    #[allow(dead_code, reason = "only some features have such arrays")]
    pub(crate) fn foreign<T>(data: *const T, layout: Layout) -> Self {
        Self { data: data as *mut u8, form: Form::Foreign(layout) }
    }

    #[inline]
    pub(crate) fn new(storage: &'a mut Option<Storage>) -> Self {
        Self { data: std::ptr::null_mut(), form: Form::New(storage) }
    }

    #[inline]
    pub(crate) fn data(&self) -> *mut u8 {
        self.data
    }

    /// The shape, which a new result has once it is allocated.
    #[inline]
    pub(crate) fn shape(&self) -> Option<&[usize]> {
        match &self.form {
            Form::Flat(len) => Some(std::slice::from_ref(len)),
            Form::Dense(shape) => Some(shape),
            Form::Strided(layout) => Some(&layout.shape),
            Form::Foreign(layout) => Some(&layout.shape),
            Form::New(storage) => storage.as_ref().map(|storage| &*storage.shape),
        }
    }

    /// The layout, unless it is row-major.
    #[inline]
    pub(crate) fn layout(&self) -> Option<&Layout> {
        match &self.form {
            Form::Strided(layout) => Some(layout),
            Form::Foreign(layout) if !layout.is_contiguous() => Some(layout),
            _ => None,
        }
    }

    /// The stride of each axis, unless it is row-major.
    #[inline]
    pub(crate) fn strides(&self) -> Option<&[isize]> {
        self.layout().map(Layout::strides)
    }

    /// Gives a new result its memory.
    #[inline]
    pub(crate) fn allocate(&mut self, storage: impl FnOnce() -> Result<Storage, Error>) -> Result<(), Error> {
        if let Form::New(place) = &mut self.form {
            self.data = place.insert(storage()?).data.as_ptr();
        }
        Ok(())
    }
}
