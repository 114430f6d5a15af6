//! Shapes that must agree, and what to suggest when they do not.

use super::Elaborator;
use super::value::Array;
use crate::graph::Size;
use crate::syntax::diagnostic::{Checked, Site, with_help};

pub(super) fn is_one(size: &Size) -> bool {
    size.as_constant() == Some(1)
}

/// Whether two shapes plainly broadcast together.
fn broadcasts(a: &[Size], b: &[Size]) -> bool {
    a.iter().rev().zip(b.iter().rev()).all(|(a, b)| a == b || is_one(a) || is_one(b))
}

/// The method that would make a shape `fit`.
pub(super) fn remedy(shape: &[Size], fits: impl Fn(&[Size]) -> bool) -> Option<String> {
    let changed = |change: &dyn Fn(&mut Vec<Size>)| {
        let mut shape = shape.to_vec();
        change(&mut shape);
        fits(&shape)
    };
    let rank = shape.len();
    if rank >= 2 && changed(&|shape| shape.swap(rank - 2, rank - 1)) {
        return Some(".t()".to_owned());
    }
    let unsqueeze = (0..=rank).rev().find(|&axis| changed(&|shape| shape.insert(axis, Size::constant(1))));
    let squeeze = || (0..rank).find(|&axis| is_one(&shape[axis]) && changed(&|shape| _ = shape.remove(axis)));
    unsqueeze
        .map(|axis| format!(".unsqueeze({axis})"))
        .or_else(|| squeeze().map(|axis| format!(".squeeze({axis})")))
}

/// Whether a shape fits another only if a size turns out to be 1, though its axes would fit in other places.
fn is_misplaced(own: &[Size], shape: &[Size], fits: impl Fn(&[Size]) -> bool) -> bool {
    own.iter().rev().zip(shape.iter().rev()).any(|(own, wanted)| is_one(wanted) && !is_one(own))
        && remedy(own, fits).is_some()
}

impl Elaborator<'_> {
    /// An array with exactly this shape. Messages call it `what`.
    pub(super) fn expect_shape(
        &mut self,
        array: Array,
        shape: &[Size],
        site: Site,
        what: &str,
    ) -> Checked<Array> {
        let own = self.shape(array).to_vec();
        let fits = own.len() == shape.len()
            && !is_misplaced(&own, shape, |own| own == shape)
            && own.iter().zip(shape).enumerate().all(|(axis, (own, wanted))| {
                self.builder.agree(own, wanted, |builder| {
                    format!(
                        "{what} has size {{0}} on axis {axis}, but must have size {{1}} (`{}`)",
                        builder.show(wanted)
                    )
                })
            });
        if fits {
            return Ok(array.with(self.builder.conform(array.node, shape)));
        }
        let show = |shape: &[Size]| match shape {
            [] => "be a scalar".to_owned(),
            _ => format!("have shape {}", self.builder.show_shape(shape)),
        };
        let message = format!("{what} must {}, but it is {}", show(shape), self.kind_of(&array.into()));
        let help = match remedy(&own, |own| own == shape) {
            Some(method) => Some(format!("`{method}` would make it fit")),
            None if shape.is_empty() => Some("reduce it, as with `.sum()`, or take one element".to_owned()),
            None if own.len() < shape.len() && broadcasts(&own, shape) && !shape.iter().any(is_one) => {
                Some(format!("`.broadcast({})` would make it fit", self.builder.show_shape(shape)))
            }
            None => None,
        };
        Err(self.misfit(site, help.map_or(message.clone(), |help| with_help(message, help))))
    }

    /// Requires that an array broadcasts to this shape. `verb` says what is being done.
    pub(super) fn expect_broadcast(
        &mut self,
        array: Array,
        shape: &[Size],
        site: Site,
        verb: &str,
    ) -> Checked<()> {
        let own = self.shape(array).to_vec();
        let problem = |builder: &crate::graph::build::Builder| {
            format!("cannot {verb} shape {} to shape {}", builder.show_shape(&own), builder.show_shape(shape))
        };
        let would_fit = |own: &[Size]| {
            own.len() <= shape.len()
                && own.iter().rev().zip(shape.iter().rev()).all(|(a, b)| a == b || is_one(a))
        };
        let fits = own.len() <= shape.len()
            && !is_misplaced(&own, shape, would_fit)
            && own.iter().zip(shape.iter().enumerate().skip(shape.len() - own.len())).all(
                |(own, (axis, wanted))| {
                    is_one(own)
                        || self.builder.agree(own, wanted, |builder| {
                            format!("{}: axis {axis} has the sizes {{0}} and {{1}}", problem(builder))
                        })
                },
            );
        if fits {
            return Ok(());
        }
        let message = match remedy(&own, would_fit) {
            Some(method) => with_help(problem(&self.builder), format!("`{method}` would make it fit")),
            None => problem(&self.builder),
        };
        Err(self.misfit(site, message))
    }

    /// The shape that some arrays broadcast to. `verb` says what is being done with them.
    pub(super) fn joint_shape(&mut self, arrays: &[(Array, Site)], verb: &str) -> Checked<Vec<Size>> {
        let mut joint = Vec::new();
        let mut first = None;
        for &(array, site) in arrays {
            if joint.is_empty() {
                (joint, first) = (self.shape(array).to_vec(), Some(array.node));
            } else if !self.shape(array).is_empty() && self.shape(array) != joint {
                let names = [first.unwrap_or(array.node), array.node].map(|node| self.describe(node));
                let own = self.shape(array).to_vec();
                joint = self
                    .join(&joint, &own, verb, &names)
                    .map_err(|axis| self.clash(&joint, &own, axis, verb, site))?;
            }
        }
        Ok(joint)
    }

    /// Broadcasts the shapes of two named tensors together, or gives the axis on which they differ.
    pub(super) fn join(
        &mut self,
        a: &[Size],
        b: &[Size],
        verb: &str,
        names: &[String; 2],
    ) -> Result<Vec<Size>, usize> {
        let rank = a.len().max(b.len());
        let one = Size::constant(1);
        let mut joint = Vec::new();
        for axis in 0..rank {
            let [a, b] =
                [a, b].map(|shape| (axis + shape.len()).checked_sub(rank).map_or(&one, |axis| &shape[axis]));
            let message = |_: &_| {
                format!(
                    "cannot {verb} {} and {}: axis {axis} has the sizes {{0}} and {{1}}",
                    names[0], names[1]
                )
            };
            if !is_one(a) && !is_one(b) && !self.builder.agree(a, b, message) {
                return Err(axis);
            }
            joint.push(if is_one(a) || (!is_one(b) && b.as_constant().is_some()) { b } else { a }.clone());
        }
        Ok(joint)
    }

    fn clash(&mut self, a: &[Size], b: &[Size], axis: usize, verb: &str, site: Site) -> super::Reported {
        let (first, second) = (self.builder.show_shape(a), self.builder.show_shape(b));
        let mut message = format!("cannot {verb} shapes {first} and {second}: axis {axis} differs");
        let mut sides = [("second", b, a), ("first", a, b)];
        sides.sort_by_key(|(_, own, _)| own.len());
        for (side, own, other) in sides {
            // Only two vectors are likely to have been meant to gain an axis together.
            let fits = |own: &[Size]| broadcasts(own, other) && own.len() <= other.len().max(2);
            if let Some(method) = remedy(own, fits) {
                message = with_help(message, format!("`{method}` on the {side} would make them fit"));
                break;
            }
        }
        self.misfit(site, message)
    }
}
