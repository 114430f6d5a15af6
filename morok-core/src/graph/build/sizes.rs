//! Sizes as values and values as sizes, and the requirements on them.

use std::collections::{HashMap, HashSet};

use super::Builder;
use super::bounds::NO_WRAP;
use crate::graph::{Atom, MAX_SIZE, NodeId, Op, Requirement, Size, Test, VarKind};
use crate::scalar::{Alu, Elem, Scalar};

#[derive(Default)]
pub(super) struct Sizes {
    /// The nodes that may serve as sizes although, as values, they might wrap or fail.
    formulas: HashMap<NodeId, Formula>,
    /// The inequalities required so far, by their margin without its constant, and by when they are waived.
    /// Each has its constant and its place among the requirements.
    inequalities: HashMap<(Size, Vec<Size>), (i64, usize)>,
    /// The other requirements so far, each with when it is waived.
    others: HashSet<(Test, Vec<Size>)>,
}

/// What a node is when it is used as a size.
#[derive(Clone)]
pub(super) struct Formula {
    pub size: Size,
    /// The sizes that went through `as usize`, and so must not be negative.
    pub unsigned: Vec<Size>,
}

impl Builder {
    /// The value of a size that the requirements keep from overflowing.
    pub fn size(&mut self, size: &Size) -> NodeId {
        match size.as_constant() {
            Some(value) => self.constant(Scalar::int(Elem::I64, value.into())),
            None => self.node(Op::Size(size.clone()), Elem::I64, Vec::new(), Vec::new()),
        }
    }

    /// The size that a node simply is.
    pub(crate) fn plain_size(&self, node: NodeId) -> Option<Size> {
        match &self[node].op {
            Op::Size(size) => Some(size.clone()),
            Op::Const(value) if value.elem.is_int() => value.as_int().try_into().ok().map(Size::constant),
            _ => None,
        }
    }

    pub(super) fn formula(&self, node: NodeId) -> Option<Formula> {
        let plain = |size| Formula { size, unsigned: Vec::new() };
        let mut inner = node;
        if matches!(self[node].op, Op::Cast) && self[node].elem == Elem::I64 {
            inner = self[node].sources[0];
        }
        match self[inner].op {
            Op::Var(var) if self[node].elem == Elem::U64 => {
                Some(Formula { size: Size::var(var), unsigned: vec![Size::var(var)] })
            }
            Op::Var(var) if self[inner].elem.is_int() => Some(plain(Size::var(var))),
            Op::Size(_) | Op::Const(_) => self.plain_size(inner).map(plain),
            _ => {
                let of_usize = || self.sizes.formulas.get(&inner).filter(|_| self[inner].elem == Elem::U64);
                self.sizes.formulas.get(&node).or_else(of_usize).cloned()
            }
        }
    }

    pub(super) fn set_formula(&mut self, node: NodeId, formula: Formula) {
        self.sizes.formulas.insert(node, formula);
    }

    /// An operation that gives an `i64` scalar. Arithmetic on sizes gives a size.
    pub(super) fn size_arithmetic(&mut self, alu: Alu, operands: Vec<NodeId>) -> NodeId {
        let formula = self.combine_formulas(alu, &operands);
        if let Some(formula) = &formula
            && operands.iter().all(|&operand| matches!(self[operand].op, Op::Size(_) | Op::Const(_)))
            && self.bounds.is_total(&formula.size)
        {
            return self.size(&formula.size);
        }
        let node = self.node(Op::Alu(alu), Elem::I64, Vec::new(), operands);
        self.sizes.formulas.extend(formula.map(|formula| (node, formula)));
        node
    }

    pub(super) fn combine_formulas(&mut self, alu: Alu, operands: &[NodeId]) -> Option<Formula> {
        let combine = match alu {
            Alu::Add => Size::checked_add,
            Alu::Sub | Alu::Neg => Size::checked_sub,
            Alu::Mul => Size::checked_mul,
            Alu::Div => Size::checked_div,
            Alu::Rem => Size::checked_rem,
            _ => return None,
        };
        let right = self.formula(operands[operands.len() - 1])?;
        let mut left = match alu {
            Alu::Neg => Formula { size: Size::constant(0), unsigned: Vec::new() },
            _ => self.formula(operands[0])?,
        };
        left.unsigned.extend(right.unsigned);
        self.work += left.size.atoms().max(1) * right.size.atoms().max(1) + left.unsigned.len();
        left.unsigned.sort();
        left.unsigned.dedup();
        Some(Formula { size: combine(&left.size, &right.size)?, ..left })
    }

    /// Uses an `i64` or `usize` scalar as a size, if it depends only on sizes and integer parameters.
    pub fn as_size(&mut self, node: NodeId) -> Option<Size> {
        let Some(Formula { size, unsigned }) = self.formula(node) else {
            let node = self.bits(node);
            let known = self.bounds.analyse(&self.function.graph, node);
            return Some(known.form)
                .filter(|form| form.nodes().is_empty() && !matches!(self[node].op, Op::Check(_)));
        };
        for size in unsigned {
            let message = format!("`{}` is {{1}}, but it is used as a size", self.show(&size));
            self.require(Test::AtMost(Size::constant(0), size), Vec::new(), message);
        }
        Some(size)
    }

    /// Requires that a size can be the length of an axis. Gives `false` if it never can.
    pub fn require_extent(&mut self, size: &Size) -> bool {
        if let Some(value) = size.as_constant() {
            return (0..=MAX_SIZE).contains(&value);
        }
        let message = format!("the size `{}` is {{0}}, but a size must be from 0 to 2^48", self.show(size));
        self.require(Test::Extent(size.clone()), Vec::new(), message);
        true
    }

    /// Requires that a size can be evaluated.
    pub(super) fn require_total(&mut self, size: &Size) {
        if !self.bounds.is_total(size) {
            let message = format!("the size `{}` is {{0}}, which is too large", self.show(size));
            self.require(Test::AtMost(size.clone(), Size::constant(NO_WRAP)), Vec::new(), message);
        }
    }

    /// Requires two sizes to be equal, with a message in which they are `{0}` and `{1}`. Gives `false` if
    /// they are different declared names, or differ by a constant.
    pub fn agree(&mut self, a: &Size, b: &Size, message: impl FnOnce(&Self) -> String) -> bool {
        if a == b {
            return true;
        }
        let declared = |size: &Size| {
            matches!(size.terms(), [(atoms, 1)] if matches!(atoms[..], [Atom::Var(var)]
                if matches!(self.function.vars[var].kind, VarKind::Declared { .. })))
        };
        if (declared(a) && declared(b)) || a.checked_sub(b).is_some_and(|gap| gap.as_constant().is_some()) {
            return false;
        }
        let message = message(self);
        self.require(Test::Equal(a.clone(), b.clone()), Vec::new(), message);
        true
    }

    /// Adds a requirement, unless it follows from those so far.
    pub fn require(&mut self, test: Test, mut unless_empty: Vec<Size>, message: String) {
        if self.sketching {
            return;
        }
        let (margins, sizes) = match &test {
            Test::Extent(a) => (vec![Some(a.clone()), Size::constant(MAX_SIZE).checked_sub(a)], [a, a]),
            Test::Equal(a, b) => (vec![a.checked_sub(b), b.checked_sub(a)], [a, b]),
            Test::Less(a, b) => (vec![a.gap_below(b)], [a, b]),
            Test::AtMost(a, b) => (vec![b.checked_sub(a)], [a, b]),
        };
        unless_empty.retain(|extent| !self.proves(extent.plus(-1), &[]));
        unless_empty.sort();
        unless_empty.dedup();
        let entered: Vec<Size> = unless_empty.iter().filter_map(|extent| extent.plus(-1)).collect();
        let evaluable = sizes.iter().all(|size| self.bounds.is_total(size));
        if evaluable && margins.iter().all(|margin| self.proves(margin.clone(), &entered)) {
            return;
        }
        if unless_empty.is_empty() {
            margins.iter().flatten().for_each(|margin| self.bounds.assume(margin.clone()));
        }
        let (message, requirements) = (self.located(&message), &mut self.function.requirements);
        if let ([Some(margin)], true) = (&margins[..], evaluable) {
            // Of the inequalities that an unrolled loop makes, only the tightest is kept.
            let (constant, rest) = margin.offset();
            let key = (rest, unless_empty.clone());
            let entry = self.sizes.inequalities.entry(key).or_insert((constant, requirements.len()));
            if let Some(earlier) = requirements.get_mut(entry.1) {
                if constant < entry.0 {
                    entry.0 = constant;
                    *earlier = Requirement { test, unless_empty, message };
                }
                return;
            }
        } else if self.sizes.others.contains(&(test.clone(), Vec::new()))
            || !self.sizes.others.insert((test.clone(), unless_empty.clone()))
        {
            return;
        }
        requirements.push(Requirement { test, unless_empty, message });
    }

    pub(super) fn proves(&self, goal: Option<Size>, facts: &[Size]) -> bool {
        self.bounds.proves(&self.function.graph, goal, facts)
    }

    /// A size as the user would write it.
    pub fn show(&self, size: &Size) -> String {
        self.function.show(size)
    }

    /// A shape as the user would write it.
    pub fn show_shape(&self, shape: &[Size]) -> String {
        format!("[{}]", shape.iter().map(|size| self.show(size)).collect::<Vec<_>>().join(", "))
    }
}
