//! The interpreter's memory, which knows what has been written.

use super::{Buffer, Stop};
use crate::scalar::{Elem, Scalar};

pub(super) struct Memory<'a> {
    pub buffers: Vec<Storage<'a>>,
    /// For each buffer that the call supplies, the byte that its offsets count from.
    pub origins: &'a [usize],
    pub scratch: Storage<'a>,
}

impl<'a> Memory<'a> {
    /// The storage that holds an array.
    pub fn storage(&mut self, array: Array) -> Option<&mut Storage<'a>> {
        match array.buffer {
            Some(buffer) => self.buffers.get_mut(buffer),
            None => Some(&mut self.scratch),
        }
    }
}

/// Where the elements of a buffer, or of a part of scratch, are.
#[derive(Clone, Copy)]
pub(super) struct Array {
    /// `None` for scratch.
    pub buffer: Option<usize>,
    pub elem: Elem,
    /// The byte at which element 0 starts.
    pub origin: i64,
    /// The number of elements in a part of scratch. A buffer ends where its storage does.
    pub len: i64,
}

impl Array {
    /// The offset of an element in the storage, unless it is outside the array.
    pub fn byte(self, element: i64) -> Option<usize> {
        let byte = element.checked_mul(self.elem.bytes() as i64)?.checked_add(self.origin)?;
        usize::try_from(byte).ok().filter(|_| self.buffer.is_some() || (0..self.len).contains(&element))
    }
}

pub(super) enum Storage<'a> {
    Read(&'a [u8]),
    Write(&'a mut [u8]),
    /// The bytes, and for each whether an element that starts there has been written.
    Owned(Vec<u8>, Vec<bool>),
}

impl<'a> Storage<'a> {
    pub fn borrowed(buffer: &'a mut Buffer<'_>) -> Self {
        match buffer {
            Buffer::Read(bytes) => Self::Read(bytes),
            Buffer::Write(bytes) => Self::Write(bytes),
        }
    }

    pub fn owned(size: usize) -> Result<Self, Stop> {
        fn filled<T: Clone>(size: usize, value: T) -> Result<Vec<T>, Stop> {
            let mut values = Vec::new();
            values.try_reserve_exact(size).map_err(|_| Stop::OutOfMemory)?;
            values.resize(size, value);
            Ok(values)
        }
        Ok(Self::Owned(filled(size, 0)?, filled(size, false)?))
    }

    /// Makes it as if nothing had been written.
    pub fn forget(&mut self) {
        if let Self::Owned(_, written) = self {
            written.fill(false);
        }
    }

    /// The element at a byte offset, if it is there and has been written.
    pub fn read(&self, at: usize, elem: Elem) -> Option<Scalar> {
        let bytes = match self {
            Self::Read(bytes) => *bytes,
            Self::Write(bytes) => bytes,
            Self::Owned(bytes, written) => written.get(at)?.then_some(bytes)?,
        };
        Some(Scalar::read(elem, bytes.get(at..at.checked_add(elem.bytes())?)?))
    }

    /// Writes the element at a byte offset, if it is there and may be written.
    pub fn write(&mut self, at: usize, value: Scalar) -> Option<()> {
        let bytes = match self {
            Self::Read(_) => return None,
            Self::Write(bytes) => &mut **bytes,
            Self::Owned(bytes, written) => {
                *written.get_mut(at)? = true;
                bytes
            }
        };
        value.write(bytes.get_mut(at..at.checked_add(value.elem.bytes())?)?);
        Some(())
    }
}
