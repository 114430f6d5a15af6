//! Operations on whole arrays. They stay whole in a graph, where rules and gradients can see them, until a rule
//! expands them into index notation.

use super::{Node, Size};
use crate::scalar::{Elem, Reducer};

/// An operation on whole arrays. Half floats among its operands are widened.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Composite {
    /// `[x]`: reduces one axis, or all of them. The reducer gives no position.
    Reduce(Reducer, Option<usize>),
    /// `[operands…]`: a sum of products.
    Contract(Contraction),
    /// `[x]`: the softmax along this axis.
    Softmax(usize),
    /// `[x]`: its logarithm.
    LogSoftmax(usize),
    /// `[x]`: the running sums along this axis. Those of floats are carried with twice their precision.
    Cumsum(usize),
}

/// A sum of products. Each axis of each operand has a label; those that the result lacks are summed over.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Contraction {
    /// The size of each label. An axis of the size 1 is stretched to it, and any other is required to agree.
    pub sizes: Vec<Size>,
    /// The labels of each operand.
    pub operands: Vec<Vec<usize>>,
    /// The labels of the result.
    pub result: Vec<usize>,
}

impl Contraction {
    /// The labels that are summed over.
    pub fn summed(&self) -> impl Iterator<Item = usize> {
        (0..self.sizes.len()).filter(|label| !self.result.contains(label))
    }

    fn takes(&self, operands: &[&Node]) -> bool {
        let mut labels = self.operands.iter().flatten().chain(&self.result);
        self.operands.iter().map(Vec::len).eq(operands.iter().map(|operand| operand.shape.len()))
            && labels.all(|&label| label < self.sizes.len())
    }
}

impl Composite {
    /// The type and the shape of its result, if it is defined on these operands.
    pub fn result(&self, operands: &[&Node]) -> Option<(Elem, Vec<Size>)> {
        let widened = |node: &Node| if node.elem.is_half() { Elem::F32 } else { node.elem };
        let (elem, mut shape) = (widened(operands.first()?), operands[0].shape.clone());
        let is_defined = match *self {
            Self::Contract(ref contraction) => {
                contraction.takes(operands).then_some(())?;
                shape = contraction.result.iter().map(|&label| contraction.sizes[label].clone()).collect();
                elem != Elem::Bool && operands.iter().all(|operand| widened(operand) == elem)
            }
            _ if operands.len() > 1 => false,
            Self::Reduce(reducer, axis) => {
                let axes = axis.map_or(0..shape.len(), |axis| axis..axis.saturating_add(1));
                (axes.end <= shape.len()).then(|| drop(shape.drain(axes)))?;
                matches!(reducer, Reducer::Max | Reducer::Min) || !reducer.is_position() && elem != Elem::Bool
            }
            Self::Softmax(axis) | Self::LogSoftmax(axis) => axis < shape.len() && elem.is_float(),
            Self::Cumsum(axis) => axis < shape.len() && elem != Elem::Bool,
        };
        is_defined.then_some((elem, shape))
    }
}
