//! Sizes as values and values as sizes, and the requirements on them.

use std::collections::{HashMap, HashSet};

use super::Builder;
use super::bounds::NO_WRAP;
use crate::graph::{Atom, MAX_SIZE, NodeId, Op, Requirement, Size, Test, VarKind};
use crate::scalar::{Alu, Elem, Scalar};

/// The most operations without a formula that may lie one inside another in a size.
const MOST_NESTED: usize = 32;

#[derive(Default)]
pub(super) struct Sizes {
    /// The nodes that may serve as sizes although, as values, they might wrap or fail.
    formulas: HashMap<NodeId, Formula>,
    /// The operation that gave each `usize`, what one without a formula is as a size, in a sketch and out of one, and how many
    /// of those are being worked out.
    operations: HashMap<NodeId, (Alu, [NodeId; 2])>,
    opaque: HashMap<(NodeId, bool), Option<Size>>,
    depth: usize,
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

    /// The formula of a quotient that is rounded up.
    pub(super) fn rounded_up(&self, a: NodeId, b: NodeId) -> Option<Formula> {
        let (a, b) = (self.formula(a)?, self.formula(b)?);
        let size = a.size.checked_add(&b.size)?.plus(-1)?.checked_div(&b.size)?;
        let mut unsigned = [a.unsigned, b.unsigned, vec![a.size, b.size]].concat();
        unsigned.retain(|size| self.bounds.range(size).low < 0);
        Some(Formula { size, unsigned })
    }

    /// Uses an `i64` or `usize` scalar as a size, if it depends only on sizes and integer parameters.
    pub fn as_size(&mut self, node: NodeId) -> Option<Size> {
        let Some(Formula { size, unsigned }) = self.formula(node) else {
            let bits = self.bits(node);
            let form = self.bounds.analyse(&self.function.graph, bits).form;
            let (nodes, is_checked) = (form.nodes(), matches!(self[bits].op, Op::Check(_)));
            if nodes.is_empty() && !is_checked {
                return Some(form);
            }
            let with_parts = |builder: &mut Self| {
                nodes
                    .into_iter()
                    .try_fold(form, |form, part| form.with_node(part, &builder.opaque_size(part)?))
            };
            return self.opaque_size(node).or_else(|| (!is_checked).then(|| with_parts(self))?);
        };
        unsigned.into_iter().for_each(|size| self.require_natural(size));
        Some(size)
    }

    /// The size by which one integer exceeds another if no arithmetic in them wraps, if there is such a size.
    pub fn apart_unless_wrapped(&mut self, low: NodeId, high: NodeId) -> Option<Size> {
        let [low, high] = [low, high].map(|node| self.bounds.analyse(&self.function.graph, node).form);
        high.checked_sub(&low).filter(|gap| gap.nodes().is_empty())
    }

    /// Notes the operation that gave a `usize`, in case that has no formula and is used as a size.
    pub(super) fn note_operation(&mut self, value: NodeId, alu: Alu, operands: [NodeId; 2]) {
        for node in [value, self.bits(value)] {
            if operands.iter().all(|&operand| operand < node) && self.function.graph.free(node).is_empty() {
                self.sizes.operations.entry(node).or_insert((alu, operands));
            }
        }
    }

    /// The size for an operation on sizes that has no formula, since it is or follows a minimum, a maximum or a shift.
    fn opaque_size(&mut self, node: NodeId) -> Option<Size> {
        let (alu, [a, b]) = match (&self[node].op, &self[node].sources[..]) {
            _ if self.sizes.operations.contains_key(&node) => self.sizes.operations[&node],
            (&Op::Alu(alu @ (Alu::Min | Alu::Max | Alu::Shr)), &[a, b]) if self[node].elem == Elem::I64 => {
                (alu, [a, b])
            }
            _ => return None,
        };
        if let Some(known) = self.sizes.opaque.get(&(node, self.sketching)) {
            return known.clone();
        }
        // A long chain is no size, and must not exhaust the stack.
        self.sizes.depth += 1;
        let operands =
            (self.sizes.depth < MOST_NESTED).then(|| Some((self.as_size(a)?, self.as_size(b)?))).flatten();
        self.sizes.depth -= 1;
        let size = operands.and_then(|(a, b)| match alu {
            Alu::Add => a.checked_add(&b),
            Alu::Sub => a.checked_sub(&b),
            Alu::Mul => a.checked_mul(&b),
            Alu::Div => a.checked_div(&b),
            Alu::Rem => a.checked_rem(&b),
            Alu::Min => a.checked_min(&b),
            Alu::Max => a.checked_add(&b)?.checked_sub(&a.checked_min(&b)?),
            Alu::Shl | Alu::Shr => {
                let factor = Size::constant(1 << b.as_constant().filter(|count| (0..63).contains(count))?);
                self.require_natural(a.clone());
                if alu == Alu::Shl { a.checked_mul(&factor) } else { a.checked_div(&factor) }
            }
            _ => None,
        });
        self.sizes.opaque.insert((node, self.sketching), size.clone());
        size
    }

    fn require_natural(&mut self, size: Size) {
        let message = format!("`{}` is {{1}}, but it is used as a size", self.show(&size));
        self.require(Test::AtMost(Size::constant(0), size), Vec::new(), message);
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
