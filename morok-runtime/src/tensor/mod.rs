//! Tensors and their views.

pub(crate) mod copy;
mod format;
mod layout;
pub(crate) mod methods;
mod owned;
mod shape;
mod storage;
mod view;

pub(crate) use layout::Layout;
pub use owned::Tensor;
pub use shape::Indices;
pub(crate) use shape::Shape;
pub(crate) use storage::Storage;
pub use view::{View, ViewMut};

use morok_core::scalar::Elem;

use crate::{Element, Error};

/// The shape `sizes`, if `bytes` are the elements of such a tensor.
fn shape_of_bytes<T: Element>(sizes: &[usize], bytes: &[u8]) -> Result<Shape, Error> {
    let shape = Shape::new(sizes)?;
    let needed = shape.count() as u128 * size_of::<T>() as u128;
    if needed != bytes.len() as u128 {
        return Err(Error::layout(format_args!(
            "shape {sizes:?} of `{}` takes {needed} bytes, but the data has {}",
            T::ELEM,
            bytes.len()
        )));
    }
    if T::ELEM == Elem::Bool
        && let Some(at) = bytes.iter().position(|&byte| byte > 1)
    {
        return Err(Error::layout(format_args!("byte {at} is {}, but a `bool` is 0 or 1", bytes[at])));
    }
    Ok(shape)
}

/// The value, for a method that is documented to panic with the error's message.
#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
