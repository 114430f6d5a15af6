//! The results of a function that is called by its name.

use std::fmt;

use morok_core::graph::Node;
use morok_core::scalar::Elem;

use super::for_tuples;
use crate::tensor::Storage;
use crate::{Element, Tensor};

/// A result whose element type the caller does not know. A scalar has rank 0.
///
/// ```
/// # mod morok { pub use morok_runtime::{*, program as jit}; }
/// use morok::jit::{AnyTensor, Program};
///
/// let program = Program::parse("fn positive<N>(x: &Tensor<f32, N>) -> Tensor<bool, N> { x > 0.0 }")?;
/// let result = program.call::<Vec<AnyTensor>>("positive", (&[1.0f32, -1.0],))?.remove(0);
/// assert_eq!((result.element_type(), result.shape()), ("bool", &[2][..]));
/// assert!(result.downcast::<bool>().is_ok_and(|tensor| tensor[0]));
/// # Ok::<(), morok::Error>(())
/// ```
pub struct AnyTensor {
    storage: Storage,
    elem: Elem,
}

impl AnyTensor {
    /// # Safety
    /// The storage must be filled with elements of this type.
    pub(super) unsafe fn new(storage: Storage, elem: Elem) -> Self {
        Self { storage, elem }
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.storage.shape
    }

    /// The name of the element type, such as `"f32"`.
    pub fn element_type(&self) -> &'static str {
        self.elem.name()
    }

    /// The tensor, if `T` is its element type, and else itself again.
    #[allow(clippy::result_large_err, reason = "it is no larger than the tensor")]
    pub fn downcast<T: Element>(self) -> Result<Tensor<T>, Self> {
        // SAFETY: the storage is filled with elements of this type.
        if self.elem == T::ELEM { Ok(unsafe { Tensor::from_storage(self.storage) }) } else { Err(self) }
    }
}

impl fmt::Debug for AnyTensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AnyTensor({}, {:?})", self.elem, self.shape())
    }
}

/// What the results of a call can be taken as: a [`Tensor`], a scalar, a tuple of those, or a `Vec<AnyTensor>`
/// for any results at all. A plain array is taken as a tensor.
///
/// The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "results cannot be taken as `{Self}`",
    note = "use a `Tensor`, a scalar, a tuple of those, or `Vec<AnyTensor>`"
)]
pub trait Results: Take {}

impl<R: Take> Results for R {}

/// The hidden side of [`Results`].
pub trait Take: Sized {
    /// Adds what it is made of.
    #[doc(hidden)]
    fn expect(parts: &mut Vec<Part>);

    /// Takes its parts, which have passed [`check`].
    #[doc(hidden)]
    fn take(results: &mut dyn Iterator<Item = AnyTensor>) -> Self;
}

/// What a caller expects of the next result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Tensor(Elem),
    Scalar(Elem),
    /// Nothing, and nothing of those after it.
    Rest,
}

/// Whether these results can be taken as an `R`, or why not.
pub(super) fn check<R: Take>(results: &[&Node]) -> Result<(), String> {
    let mut expected = Vec::new();
    R::expect(&mut expected);
    let part = |node: &&Node| if node.shape.is_empty() { Part::Scalar } else { Part::Tensor }(node.elem);
    let found: Vec<Part> = results.iter().map(part).collect();
    let (named, has_rest) =
        expected.strip_suffix(&[Part::Rest]).map_or((&*expected, false), |named| (named, true));
    let fits =
        |(&expected, node): (&Part, &&Node)| expected == part(node) || expected == Part::Tensor(node.elem);
    if (named.len() == found.len() || has_rest && named.len() < found.len())
        && named.iter().zip(results).all(fits)
    {
        return Ok(());
    }
    Err(format!("the result is `{}`, but is taken as `{}`", show(&found), show(&expected)))
}

fn show(parts: &[Part]) -> String {
    let name = |part: &Part| match part {
        Part::Tensor(elem) => format!("Tensor<{elem}>"),
        Part::Scalar(elem) => elem.to_string(),
        Part::Rest => "Vec<AnyTensor>".into(),
    };
    let list = parts.iter().map(name).collect::<Vec<_>>().join(", ");
    if parts.len() == 1 { list } else { format!("({list})") }
}

impl<T: Element> Take for Tensor<T> {
    fn expect(parts: &mut Vec<Part>) {
        parts.push(Part::Tensor(T::ELEM));
    }

    fn take(results: &mut dyn Iterator<Item = AnyTensor>) -> Self {
        results.next().and_then(|tensor| tensor.downcast().ok()).expect("the results have been checked")
    }
}

impl<T: Element> Take for T {
    fn expect(parts: &mut Vec<Part>) {
        parts.push(Part::Scalar(T::ELEM));
    }

    fn take(results: &mut dyn Iterator<Item = AnyTensor>) -> Self {
        Tensor::<T>::take(results).as_slice()[0]
    }
}

impl Take for Vec<AnyTensor> {
    fn expect(parts: &mut Vec<Part>) {
        parts.push(Part::Rest);
    }

    fn take(results: &mut dyn Iterator<Item = AnyTensor>) -> Self {
        results.collect()
    }
}

macro_rules! tuple {
    () => {
        impl Take for () {
            fn expect(_: &mut Vec<Part>) {}

            fn take(_: &mut dyn Iterator<Item = AnyTensor>) {}
        }
    };
    ($($type:ident $value:ident,)+) => {
        impl<$($type: Take),+> Take for ($($type,)+) {
            fn expect(parts: &mut Vec<Part>) {
                $($type::expect(parts);)+
            }

            fn take(results: &mut dyn Iterator<Item = AnyTensor>) -> Self {
                ($($type::take(results),)+)
            }
        }
    };
}

for_tuples!(tuple);
