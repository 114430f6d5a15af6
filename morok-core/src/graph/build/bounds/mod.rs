//! What is known about integers: each as a polynomial, and the facts from which bounds are proved.
//!
//! A *fact* is a polynomial that is not negative. Proofs assume the function's requirements, and that each
//! index which the goal mentions is within its extent. Anything more must be passed in.

mod interval;
mod polynomial;
mod prove;

pub(super) use interval::Interval;
pub(super) use prove::mentioned;

use std::collections::HashMap;

use crate::graph::{Atom, Graph, NodeId, Op, Size};
use crate::scalar::{Alu, Elem};

/// A polynomial with more factors than this is not worth following.
const MAX_FACTORS: usize = 24;

/// Only this many requirements are used in proofs, so that the time for one proof is bounded.
const MAX_ASSUMED: usize = 64;

/// Proofs that an `i64` does not wrap aim for this bound, which leaves their own arithmetic some room.
pub(super) const NO_WRAP: i64 = 1 << 62;

/// What is known about an integer node, element by element.
#[derive(Clone)]
pub(super) struct Known {
    /// Equal to the node's value, up to wrapping at the width of its type.
    pub form: Size,
    /// Equal to its value. This is `form` if that cannot wrap, and else stands for the node itself.
    pub value: Size,
    pub range: Interval,
    /// None of the arithmetic that leads to it can wrap.
    exact: bool,
}

#[derive(Default)]
pub(super) struct Bounds {
    /// The range of each variable.
    pub vars: Vec<Interval>,
    assumed: Vec<Size>,
    known: HashMap<NodeId, Known>,
}

impl Bounds {
    /// Records a fact that the requirements ensure.
    pub fn assume(&mut self, fact: Size) {
        let (constant, rest) = fact.offset();
        if let [(atoms, sign @ (1 | -1))] = rest.terms()
            && let [Atom::Var(var)] = atoms[..]
        {
            let (range, constant) = (&mut self.vars[var], i128::from(constant));
            if *sign == 1 {
                range.low = range.low.max(-constant).min(range.high);
            } else {
                range.high = range.high.min(constant).max(range.low);
            }
        } else if self.assumed.len() < MAX_ASSUMED && !self.assumed.contains(&fact) {
            self.assumed.push(fact);
        }
    }

    /// The range of a polynomial whose nodes have been analysed.
    pub fn range(&self, size: &Size) -> Interval {
        size.terms().iter().fold(Interval::new(0, 0), |sum, term| sum.add(self.term_range(term)))
    }

    fn term_range(&self, (atoms, coefficient): &(Vec<Atom>, i64)) -> Interval {
        let coefficient = Interval::new(*coefficient, *coefficient);
        atoms.iter().fold(coefficient, |product, atom| product.mul(self.atom_range(atom)))
    }

    fn atom_range(&self, atom: &Atom) -> Interval {
        match atom {
            Atom::Var(var) => atom.node().map_or_else(|| self.vars[*var], |node| self.known[&node].range),
            Atom::Div(a, b) => self.range(a).div(self.range(b)),
            Atom::Rem(a, b) => self.range(a).rem(self.range(b)),
            Atom::Min(a, b) => {
                let (a, b) = (self.range(a), self.range(b));
                Interval::new(a.low.min(b.low), a.high.min(b.high))
            }
        }
    }

    /// Whether a size can be evaluated, in any order, with no overflow and no division by zero.
    pub fn is_total(&self, size: &Size) -> bool {
        let zero = Interval::new(0, 0);
        let sums = size.terms().iter().fold(zero, |sum, term| sum.add(self.term_range(term).hull(zero)));
        sums.is_within(Interval::of_type(Elem::I64))
            && size.factors().all(|atom| match atom {
                Atom::Var(_) => true,
                Atom::Min(a, b) => self.is_total(a) && self.is_total(b),
                Atom::Div(a, b) | Atom::Rem(a, b) => {
                    self.range(b).low > 0 && self.is_total(a) && self.is_total(b)
                }
            })
    }

    /// Analyses an integer or `bool` node, and the arithmetic that leads to it.
    pub fn analyse(&mut self, graph: &Graph, root: NodeId) -> Known {
        let mut stack = vec![root];
        while let Some(&node) = stack.last() {
            let before = stack.len();
            if !self.known.contains_key(&node) {
                stack.extend(
                    operands(graph, node).into_iter().filter(|operand| !self.known.contains_key(operand)),
                );
                if stack.len() > before {
                    continue;
                }
                let known = self.derive(graph, node);
                self.known.insert(node, known);
            }
            stack.pop();
        }
        self.known[&root].clone()
    }

    fn derive(&self, graph: &Graph, id: NodeId) -> Known {
        let node = &graph[id];
        let whole = Interval::of_type(node.elem);
        if let Op::Check(_) = node.op {
            return self.known[&node.sources[0]].clone();
        }
        let operands = operands(graph, id);
        let exact = matches!(node.op, Op::Index(_) | Op::Reduce(_))
            || operands.iter().all(|operand| self.known[operand].exact);
        let Some(form) = self.form(graph, id).filter(|form| form.factors().count() <= MAX_FACTORS) else {
            let range = self.opaque_range(graph, id).filter(|range| range.is_within(whole)).unwrap_or(whole);
            let exact = exact && !may_wrap(&node.op);
            return Known { form: Size::of_node(id), value: Size::of_node(id), range, exact };
        };
        let range = self.range(&form);
        if matches!(node.op, Op::Size(_)) || range.is_within(whole) {
            Known { value: form.clone(), form, range: range.meet(whole), exact }
        } else if node.elem == Elem::I64 && self.fits(graph, &form, &[]) {
            Known { value: form.clone(), form, range: range.meet(Interval::new(-NO_WRAP, NO_WRAP)), exact }
        } else {
            Known { form, value: Size::of_node(id), range: whole, exact: false }
        }
    }

    /// Whether a polynomial in indices and variables is provably far from overflowing an `i64`.
    fn fits(&self, graph: &Graph, form: &Size, facts: &[Size]) -> bool {
        (!facts.is_empty() || form.nodes().iter().all(|&node| matches!(graph[node].op, Op::Index(_))))
            && self.proves(graph, Size::constant(NO_WRAP).checked_sub(form), facts)
            && self.proves(graph, form.plus(NO_WRAP), facts)
    }

    fn form(&self, graph: &Graph, id: NodeId) -> Option<Size> {
        let node = &graph[id];
        let operand = |n: usize| self.known.get(&node.sources[n]);
        match &node.op {
            Op::Const(value) => Some(Size::constant(value.bits as i64)),
            Op::Size(size) => Some(size.clone()),
            _ if node.elem == Elem::Bool => None,
            Op::Var(var) => Some(Size::var(*var)),
            Op::Cast if graph[node.sources[0]].elem.bits() > node.elem.bits() => {
                Some(operand(0)?.form.clone())
            }
            Op::Cast => Some(operand(0)?.value.clone()),
            Op::Alu(Alu::Add) => operand(0)?.form.checked_add(&operand(1)?.form),
            Op::Alu(Alu::Sub) => operand(0)?.form.checked_sub(&operand(1)?.form),
            Op::Alu(Alu::Mul) => operand(0)?.form.checked_mul(&operand(1)?.form),
            Op::Alu(Alu::Neg) => operand(0)?.form.negated(),
            Op::Alu(Alu::Shl) => operand(0)?.form.checked_mul(&self.shift_factor(graph, id)?),
            Op::Alu(Alu::Div) => operand(0)?.value.checked_div(&operand(1)?.value),
            Op::Alu(Alu::Rem) => operand(0)?.value.checked_rem(&operand(1)?.value),
            _ => None,
        }
    }

    /// Two to the power of a shift's count, if that is a constant.
    fn shift_factor(&self, graph: &Graph, shift: NodeId) -> Option<Size> {
        let count = self.known[&graph[shift].sources[1]].value.as_constant()?
            & i64::from(graph[shift].elem.bits() - 1);
        (count < 63).then(|| Size::constant(1 << count))
    }

    /// The range of a node that is not a polynomial.
    fn opaque_range(&self, graph: &Graph, id: NodeId) -> Option<Interval> {
        let node = &graph[id];
        let range = |n: usize| self.known.get(&node.sources[n]).map(|known| known.range);
        let below = |limit: i128| Interval::new(0, (limit - 1).max(0));
        Some(match &node.op {
            Op::Index(_) => below(range(0)?.high),
            Op::Reduce(reducer) if reducer.is_position() => below(range(1)?.high + 1),
            Op::Table(table) => table
                .iter()
                .map(|entry| Interval::new(entry.as_int(), entry.as_int()))
                .reduce(Interval::hull)?,
            Op::At { .. } if is_table(graph, node.sources[0]) => range(0)?.hull(below(0)),
            Op::Alu(Alu::Select) => range(1)?.hull(range(2)?),
            Op::Alu(Alu::Abs) => Interval::new(0, range(0)?.magnitude()),
            Op::Alu(Alu::CountOnes | Alu::LeadingZeros) => Interval::new(0, node.elem.bits()),
            Op::Alu(alu) if alu.arity() == 2 => {
                let (a, b) = (range(0)?, range(1)?);
                match alu {
                    Alu::Min => Interval::new(a.low.min(b.low), a.high.min(b.high)),
                    Alu::Max => Interval::new(a.low.max(b.low), a.high.max(b.high)),
                    Alu::RemEuclid => below(b.magnitude()),
                    Alu::DivEuclid if b.low >= 0 => a.hull(below(0)),
                    Alu::Shr => match self.shift_factor(graph, id).and_then(|factor| factor.as_constant()) {
                        Some(factor) => {
                            Interval::new(a.low.div_euclid(factor.into()), a.high.div_euclid(factor.into()))
                        }
                        None => a.hull(below(0)),
                    },
                    Alu::And => {
                        below([a, b].iter().filter(|side| side.low >= 0).map(|side| side.high).min()? + 1)
                    }
                    Alu::Or | Alu::Xor if a.low >= 0 && b.low >= 0 => {
                        below(((a.high.max(b.high) + 1) as u128).next_power_of_two() as i128)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// Whether none of the arithmetic that leads to an analysed node can wrap, given these facts.
    pub fn is_exact(&self, graph: &Graph, root: NodeId, facts: &[Size]) -> bool {
        let mut stack = vec![root];
        for _ in 0..32 {
            let Some(id) = stack.pop() else { return true };
            let (node, known) = (&graph[id], &self.known[&id]);
            if known.exact {
                continue;
            }
            let sound = if known.form == Size::of_node(id) {
                !may_wrap(&node.op)
            } else {
                known.form == known.value || (node.elem == Elem::I64 && self.fits(graph, &known.form, facts))
            };
            if !sound {
                return false;
            }
            stack.extend(operands(graph, id));
        }
        false
    }

    /// The least and greatest values that a polynomial takes as its indices run over their extents, which
    /// are not empty. Gives `None` unless both are sizes, and both are reached.
    pub fn extremes(&self, graph: &Graph, form: &Size) -> Option<(Size, Size)> {
        let (mut least, mut greatest) = (form.clone(), form.clone());
        for index in form.nodes() {
            let Op::Index(_) = graph[index].op else { return None };
            let last =
                self.known[&graph[index].sources[0]].value.plus(-1).filter(|last| last.nodes().is_empty())?;
            let atom = Size::of_node(index).latest_atom()?.clone();
            let mut ends = [Size::constant(0), last];
            if !self.rises(form, index)? {
                ends.reverse();
            }
            least = least.substitute(&atom, &ends[0])?;
            greatest = greatest.substitute(&atom, &ends[1])?;
        }
        Some((least, greatest))
    }

    /// Whether a polynomial rises with an index that it mentions, or falls; `None` if it may do both.
    fn rises(&self, form: &Size, index: NodeId) -> Option<bool> {
        let mentions = |atom: &Atom| Size::of_atom(atom).is_some_and(|atom| atom.nodes().contains(&index));
        let mut direction = None;
        for (atoms, coefficient) in form.terms() {
            let (moving, fixed): (Vec<Atom>, Vec<Atom>) = atoms.iter().cloned().partition(mentions);
            let inner = match &moving[..] {
                [] => continue,
                [Atom::Var(_)] => true,
                [Atom::Div(a, b)] if b.nodes().is_empty() && self.range(b).low > 0 => self.rises(a, index)?,
                _ => return None,
            };
            let scale = self.term_range(&(fixed, *coefficient));
            let rises = inner == (scale.low >= 0);
            if (scale.low < 0 && scale.high > 0) || direction.replace(rises) == Some(!rises) {
                return None;
            }
        }
        direction
    }
}

fn may_wrap(op: &Op) -> bool {
    matches!(op, Op::Alu(Alu::Add | Alu::Sub | Alu::Mul | Alu::Neg | Alu::Shl))
}

fn is_table(graph: &Graph, id: NodeId) -> bool {
    matches!(graph[id].op, Op::Table(_))
}

/// The integer and `bool` sources from which something about a node follows.
fn operands(graph: &Graph, id: NodeId) -> Vec<NodeId> {
    let node = &graph[id];
    let sources = match node.op {
        Op::Alu(_) | Op::Cast | Op::Index(_) => &node.sources[..],
        Op::Check(_) => &node.sources[..1],
        Op::At { .. } if is_table(graph, node.sources[0]) => &node.sources[..1],
        Op::Reduce(reducer) if reducer.is_position() => &node.sources[1..],
        _ => &[],
    };
    sources.iter().copied().filter(|&source| !graph[source].elem.is_float()).collect()
}
