//! `Display` and `Debug` for tensors and views.

use std::fmt::{self, Debug, Display, Formatter};

use super::{Tensor, View, ViewMut};

/// `Display` abridges a tensor that would have more entries than this.
const ABRIDGE_ABOVE: usize = 1000;

/// The entries that an abridged axis keeps at each end.
const EDGE: usize = 3;

/// Writes nested brackets, a row to a line. The formatter's width and precision apply to each element.
fn nested<T: Display>(view: View<'_, T>, depth: usize, abridge: bool, f: &mut Formatter<'_>) -> fmt::Result {
    let Some(&size) = view.shape().first() else { return view[[]].fmt(f) };
    let separate = |f: &mut Formatter<'_>| match view.rank() {
        1 => f.write_str(", "),
        rank => write!(f, ",{}{}", "\n".repeat(rank - 1), " ".repeat(depth + 1)),
    };
    let skipped = if abridge && size > 2 * EDGE { EDGE..size - EDGE } else { size..size };
    f.write_str("[")?;
    for index in (0..skipped.start).chain(skipped.end..size) {
        if index > 0 {
            separate(f)?;
        }
        if index == skipped.end {
            f.write_str("...")?;
            separate(f)?;
        }
        nested(view.index_axis(0, index).map_err(|_| fmt::Error)?, depth + 1, abridge, f)?;
    }
    f.write_str("]")
}

struct Elements<'a, T>(View<'a, T>);

impl<T: Debug> Debug for Elements<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter()).finish()
    }
}

macro_rules! formats {
    ($($name:literal: $type:ty),*) => {$(
        /// Nested brackets, a row to a line, abridged above 1,000 elements. A width or precision applies to
        /// each element.
        impl<T: Display> Display for $type {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                let entries: usize = self.shape().iter().take_while(|&&size| size > 0).product();
                nested(self.view(), 0, entries > ABRIDGE_ABOVE, f)
            }
        }

        impl<T: Debug> Debug for $type {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                f.debug_struct($name).field("shape", &self.shape()).field("data", &Elements(self.view())).finish()
            }
        }
    )*};
}

formats!("Tensor": Tensor<T>, "View": View<'_, T>, "ViewMut": ViewMut<'_, T>);
