//! The tensors of a safetensors file, as arguments. The feature `safetensors` enables it.
//!
//! [`Loaded`] reads one. Tensors and views can be saved as they are.

use std::borrow::Cow;

use morok_core::scalar::Elem;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use crate::device::argument;
use crate::{Cpu, Element, Error, Tensor, View};

/// The format is little-endian.
const SWAPPED: bool = cfg!(target_endian = "big");

/// A tensor of a file: borrowed if its bytes are aligned for `T`, and else copied. The format promises no
/// alignment, and nor does a `Vec<u8>`. Pass it to a kernel as it is.
///
/// ```
/// # mod morok { pub use morok_runtime::{Tensor, interop::safetensors}; }
/// use morok::Tensor;
/// use morok::safetensors::Loaded;
///
/// let bytes = safetensors::serialize([("bias", &Tensor::from(vec![0.5f32, 1.5]))], None)?;
/// let file = safetensors::SafeTensors::deserialize(&bytes)?;
/// let bias = Loaded::<f32>::new(&file.tensor("bias")?)?;
/// assert_eq!(bias.view().to_vec(), [0.5, 1.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub enum Loaded<'a, T: Element> {
    /// The file's own bytes.
    Borrowed(View<'a, T>),
    /// A copy of them.
    Copied(Tensor<T>),
}

impl<'a, T: Element> Loaded<'a, T> {
    /// Borrows or copies the tensor.
    ///
    /// # Errors
    /// If its elements are not of type `T`, its rank is above 8, a `bool` is neither 0 nor 1, or there is no
    /// memory.
    pub fn new(stored: &TensorView<'a>) -> Result<Self, Error> {
        if SWAPPED || !stored.data().as_ptr().cast::<T>().is_aligned() {
            return Tensor::try_from(stored).map(Self::Copied);
        }
        check_type::<T>(stored)?;
        View::from_bytes(stored.shape(), stored.data()).map(Self::Borrowed)
    }

    /// The elements.
    pub fn view(&self) -> View<'_, T> {
        match self {
            Self::Borrowed(view) => *view,
            Self::Copied(tensor) => tensor.view(),
        }
    }
}

argument!([] Loaded<'_, T>, Cpu, |loaded| match loaded {
    Loaded::Borrowed(view) => view.operand(),
    Loaded::Copied(tensor) => tensor.operand(),
});

/// Copies from any alignment. It fails where [`Loaded::new`] does.
impl<T: Element> TryFrom<&TensorView<'_>> for Tensor<T> {
    type Error = Error;

    fn try_from(stored: &TensorView<'_>) -> Result<Self, Error> {
        check_type::<T>(stored)?;
        Self::from_bytes(stored.shape(), &convert_order::<T>(stored.data().into()))
    }
}

impl<T: Element> safetensors::View for View<'_, T> {
    fn dtype(&self) -> Dtype {
        dtype::<T>()
    }

    fn shape(&self) -> &[usize] {
        View::shape(self)
    }

    fn data(&self) -> Cow<'_, [u8]> {
        if !self.is_contiguous() {
            return bytes(self.to_tensor().as_slice()).into_owned().into();
        }
        // SAFETY: the view borrows this many adjacent elements.
        bytes(unsafe { std::slice::from_raw_parts(self.first(), self.len()) })
    }

    fn data_len(&self) -> usize {
        self.len() * size_of::<T>()
    }
}

impl<T: Element> safetensors::View for &Tensor<T> {
    fn dtype(&self) -> Dtype {
        dtype::<T>()
    }

    fn shape(&self) -> &[usize] {
        Tensor::shape(self)
    }

    fn data(&self) -> Cow<'_, [u8]> {
        bytes(self.as_slice())
    }

    fn data_len(&self) -> usize {
        size_of_val(self.as_slice())
    }
}

/// The elements as a file holds them.
fn bytes<T: Element>(elements: &[T]) -> Cow<'_, [u8]> {
    // SAFETY: no element type has padding.
    let bytes = unsafe { std::slice::from_raw_parts(elements.as_ptr().cast::<u8>(), size_of_val(elements)) };
    convert_order::<T>(bytes.into())
}

/// From the machine's byte order to the format's, or back.
fn convert_order<T>(mut bytes: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    if SWAPPED {
        bytes.to_mut().chunks_exact_mut(size_of::<T>()).for_each(<[u8]>::reverse);
    }
    bytes
}

fn check_type<T: Element>(stored: &TensorView<'_>) -> Result<(), Error> {
    match stored.dtype() {
        found if found == dtype::<T>() => Ok(()),
        found => Err(Error::layout(format_args!("the tensor is stored as {found}, not as `{}`", T::ELEM))),
    }
}

fn dtype<T: Element>() -> Dtype {
    match T::ELEM {
        Elem::Bool => Dtype::BOOL,
        Elem::U8 => Dtype::U8,
        Elem::U16 => Dtype::U16,
        Elem::U32 => Dtype::U32,
        Elem::U64 => Dtype::U64,
        Elem::I8 => Dtype::I8,
        Elem::I16 => Dtype::I16,
        Elem::I32 => Dtype::I32,
        Elem::I64 => Dtype::I64,
        Elem::F16 => Dtype::F16,
        Elem::Bf16 => Dtype::BF16,
        Elem::F32 => Dtype::F32,
        Elem::F64 => Dtype::F64,
    }
}
