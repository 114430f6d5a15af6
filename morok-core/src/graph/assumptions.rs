//! What code that is compiled for one call may take for granted, beyond the function's own signature.

use super::{Composite, Function, Node, Op, Param, ParamKind, Size, Var, VarKind};
use crate::scalar::{Alu, Elem, Reducer};

/// Facts about the calls that some code will serve.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Assumptions {
    /// What is known of each variable.
    pub values: Vec<Known>,
    /// The likely values of some sizes that are formulas, such as `N - k`.
    pub likely: Vec<(Size, i64)>,
    /// For each buffer of the call, `None` if it is row-major, or else the stride of each axis. A strided buffer
    /// is passed as the place of its element `[0, …]`, so offsets into it may be negative.
    pub strides: Vec<Option<Vec<Stride>>>,
}

/// What is known of a variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Known {
    /// It has these bits.
    Exactly(i64),
    /// It may have any value. The cost models take it to be this one.
    About(i64),
    /// It is a size that is a multiple of `of`, and at most `most`. The cost models take it to be `about`.
    Multiple {
        /// A positive factor.
        of: i64,
        /// A bound.
        most: i64,
        /// A likely value.
        about: i64,
    },
    /// It may have any value.
    #[default]
    Nothing,
}

/// The distance between neighbours along an axis, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stride {
    /// This one.
    Exactly(i64),
    /// That of this other axis, times its length. Following such axes never leads in a circle.
    Spans(usize),
    /// The call supplies it, as one more `i64` variable after the function's own and those of earlier strides.
    Given,
}

impl Function {
    /// The variables that are the lengths of rows of narrow integers, if it may have sums of their products. Rows that are
    /// whole words are read as those.
    pub fn rows_of_narrow_factors(&self) -> Vec<usize> {
        let is_product = |node: &Node| match node.op {
            Op::Reduce(Reducer::Sum) => self.graph[node.sources[0]].op == Op::Alu(Alu::Mul),
            ref op => matches!(op, Op::Composite(Composite::Contract(_))),
        };
        let has_products = self.graph.nodes().iter().any(|node| node.elem == Elem::I32 && is_product(node));
        let is_row = |var: usize, param: &Param| {
            matches!(&param.kind, ParamKind::Tensor { elem, shape, .. }
                if elem.is_int() && elem.bytes() < 4 && shape.last() == Some(&Size::var(var)))
        };
        (0..self.vars.len())
            .filter(|&var| has_products && self.params.iter().any(|param| is_row(var, param)))
            .collect()
    }

    /// The function for calls that meet some assumptions. It is only for compiling: its text leaves them out.
    pub fn specialised(&self, assumptions: &Assumptions) -> Self {
        let mut function = self.clone();
        function.strides.clear();
        function.options.known.clone_from(&assumptions.values);
        let is_input =
            |&param: &usize| matches!(self.params[param].kind, ParamKind::Tensor { mutable: false, .. });
        let inputs: Vec<usize> =
            (0..self.params.len()).filter(is_input).map(|param| self.param_buffer(param)).collect();
        function.options.likely.clone_from(&assumptions.likely);
        for (buffer, (strides, shape)) in assumptions.strides.iter().zip(self.buffer_shapes()).enumerate() {
            let own = |stride: &Stride| match *stride {
                // Such an axis has one element at most, so any stride will do. A store's offset must use each of its
                // loops, or the lanes and threads beyond their ends would not be kept from it.
                Stride::Exactly(0) if !inputs.contains(&buffer) => Size::constant(1),
                Stride::Exactly(value) => Size::constant(value),
                Stride::Spans(_) => Size::constant(0),
                Stride::Given => {
                    function.vars.push(Var { name: "stride".into(), elem: Elem::I64, kind: VarKind::Scalar });
                    Size::var(function.vars.len() - 1)
                }
            };
            let sizes: Vec<Size> = strides.iter().flatten().map(own).collect();
            let spanned = |strides: &[Stride], mut axis: usize| {
                let mut lengths = Size::constant(1);
                while let Stride::Spans(inner) = strides[axis] {
                    (lengths, axis) = (lengths.checked_mul(&shape[inner])?, inner);
                }
                lengths.checked_mul(&sizes[axis])
            };
            let all = |strides: &Vec<Stride>| {
                (0..strides.len())
                    .map(|axis| spanned(strides, axis).expect("a stride spans plain sizes"))
                    .collect()
            };
            function.strides.push(strides.as_ref().map(all));
        }
        function
    }
}
