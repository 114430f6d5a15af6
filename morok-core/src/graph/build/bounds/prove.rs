//! Proofs that a polynomial is not negative, by eliminating its atoms from the latest to the earliest.

use super::Bounds;
use crate::graph::{Atom, Graph, NodeId, Op, Size};
use crate::scalar::Alu;

/// The number of goals that one proof may try, and the longest chain of them.
const FUEL: u32 = 120;
const MAX_DEPTH: u32 = 16;

/// The number of comparisons that are read from one condition.
const MAX_CLAUSES: usize = 32;

impl Bounds {
    /// Whether `goal` is provably not negative, given `facts`. Its nodes have been analysed.
    pub fn proves(&self, graph: &Graph, goal: Option<Size>, facts: &[Size]) -> bool {
        let Some(goal) = goal else { return false };
        let range = self.range(&goal);
        if range.low >= 0 || range.high < 0 {
            return range.low >= 0;
        }
        let mut facts = facts.to_vec();
        for &index in &mentioned(graph, &goal) {
            facts.extend(self.not_empty(graph, index));
        }
        facts.extend_from_slice(&self.assumed);
        Proof { bounds: self, graph, facts, used: Vec::new(), fuel: FUEL, depth: 0 }.holds(Some(goal))
    }

    /// What follows from an index having a value at all.
    pub fn not_empty(&self, graph: &Graph, index: NodeId) -> Vec<Size> {
        let Some(extent) = self.known.get(&graph[index].sources[0]).map(|known| &known.value) else {
            return Vec::new();
        };
        let mut facts = Vec::from_iter(extent.plus(-1));
        if let [(factors, 1..)] = extent.terms() {
            let positive = factors.iter().filter(|factor| self.atom_range(factor).low >= 0);
            facts.extend(positive.filter_map(|factor| Size::of_atom(factor)?.plus(-1)));
        }
        facts.dedup();
        facts
    }

    /// What follows from an analysed condition being true, or being false.
    pub fn implied(&self, graph: &Graph, condition: NodeId, truth: bool) -> Vec<Size> {
        let mut facts = Vec::new();
        let mut stack = vec![(condition, truth)];
        for _ in 0..MAX_CLAUSES {
            let Some((id, truth)) = stack.pop() else { break };
            let (Op::Alu(alu), sources) = (&graph[id].op, &graph[id].sources) else { continue };
            match (alu, truth) {
                (Alu::Not, _) => stack.push((sources[0], !truth)),
                (Alu::And, true) | (Alu::Or, false) => {
                    stack.extend(sources.iter().map(|&side| (side, truth)))
                }
                _ if alu.is_comparison() && graph[sources[0]].elem.is_int() => {
                    let (a, b) = (&self.known[&sources[0]].value, &self.known[&sources[1]].value);
                    let at_least = |low: &Size, high: &Size| self.proves(graph, high.checked_sub(low), &[]);
                    match (alu, truth) {
                        (Alu::Lt, true) => facts.push(a.gap_below(b)),
                        (Alu::Lt, false) => facts.push(a.checked_sub(b)),
                        (Alu::Le, true) => facts.push(b.checked_sub(a)),
                        (Alu::Le, false) => facts.push(b.gap_below(a)),
                        (Alu::Eq, true) | (Alu::Ne, false) => {
                            facts.extend([a.checked_sub(b), b.checked_sub(a)])
                        }
                        // Unequal, so strictly ordered if they are ordered at all. Proofs about other nodes
                        // could lead back here, and are not tried.
                        _ if !only_indices(graph, a) || !only_indices(graph, b) => {}
                        _ if at_least(a, b) => facts.push(a.gap_below(b)),
                        _ if at_least(b, a) => facts.push(b.gap_below(a)),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        facts.into_iter().flatten().collect()
    }
}

/// The indices that a polynomial depends on.
pub(in crate::graph::build) fn mentioned(graph: &Graph, form: &Size) -> Vec<NodeId> {
    let mut indices: Vec<NodeId> =
        form.nodes().into_iter().flat_map(|node| graph.free(node)).copied().collect();
    indices.retain(|&node| matches!(graph[node].op, Op::Index(_)));
    indices.sort_unstable();
    indices.dedup();
    indices
}

/// Whether a polynomial mentions only variables, and indices whose extents are sizes.
fn only_indices(graph: &Graph, form: &Size) -> bool {
    form.nodes().into_iter().all(|node| {
        matches!(graph[node].op, Op::Index(_))
            && matches!(graph[graph[node].sources[0]].op, Op::Size(_) | Op::Const(_))
    })
}

struct Proof<'a> {
    bounds: &'a Bounds,
    graph: &'a Graph,
    facts: Vec<Size>,
    /// The facts that the current chain of goals has spent.
    used: Vec<usize>,
    fuel: u32,
    depth: u32,
}

impl Proof<'_> {
    fn holds(&mut self, goal: Option<Size>) -> bool {
        let Some(goal) = goal else { return false };
        let range = self.bounds.range(&goal);
        if range.low >= 0 || range.high < 0 || self.fuel == 0 || self.depth == MAX_DEPTH {
            return range.low >= 0;
        }
        self.fuel -= 1;
        self.depth += 1;
        let proved = self.facts.contains(&goal) || self.eliminate(&goal) == Some(true);
        self.depth -= 1;
        proved
    }

    fn is_positive(&mut self, size: &Size) -> bool {
        self.holds(size.plus(-1))
    }

    /// Tries each fact that bounds the goal's latest atom on the side that matters.
    fn eliminate(&mut self, goal: &Size) -> Option<bool> {
        let atom = goal.latest_atom()?;
        let (mut scale, _) = goal.split(atom)?;
        let rising = self.holds(Some(scale.clone()));
        if !rising {
            scale = scale.negated()?;
            if !self.holds(Some(scale.clone())) {
                return Some(false);
            }
        }
        let step =
            |proof: &mut Self, fact: &Size| proof.apply(goal, atom, &scale, rising, fact) == Some(true);
        for n in 0..self.facts.len() {
            if !self.used.contains(&n) && self.facts[n].factors().any(|factor| factor == atom) {
                self.used.push(n);
                let proved = step(self, &self.facts[n].clone());
                self.used.pop();
                if proved {
                    return Some(true);
                }
            }
        }
        let definition = self.definition(atom).unwrap_or_default();
        if definition.iter().flatten().any(|fact| step(self, fact)) || self.by_cases(goal, atom) == Some(true)
        {
            return Some(true);
        }
        let range = self.bounds.atom_range(atom);
        let end = Size::constant(i64::try_from(if rising { range.low } else { range.high }).ok()?);
        let itself = Size::of_atom(atom)?;
        Some(step(self, &if rising { itself.checked_sub(&end) } else { end.checked_sub(&itself) }?))
    }

    /// Cancels `atom` between the goal, in which its coefficient has the magnitude `scale`, and a fact.
    fn apply(&mut self, goal: &Size, atom: &Atom, scale: &Size, rising: bool, fact: &Size) -> Option<bool> {
        let (weight, _) = fact.split(atom)?;
        let weight = if rising { weight } else { weight.negated()? };
        if weight == *scale && weight.as_constant().is_none() {
            return Some(self.holds(goal.checked_sub(fact)));
        }
        // For integers, `weight * goal > -weight` is enough.
        let slack = weight.checked_mul(&goal.plus(1)?)?.plus(-1)?;
        Some(self.is_positive(&weight) && self.holds(slack.checked_sub(&scale.checked_mul(fact)?)))
    }

    /// The facts that relate an atom to those it is made from.
    fn definition(&mut self, atom: &Atom) -> Option<Vec<Option<Size>>> {
        let itself = Size::of_atom(atom)?;
        let floor = |a: &Size, b: &Size| {
            let product = itself.checked_mul(b)?;
            Some(vec![a.checked_sub(&product), a.gap_below(&product.checked_add(b)?)])
        };
        let mut facts = Vec::new();
        match atom {
            Atom::Div(a, b) if self.holds(Some(a.clone())) && self.holds(Some(b.clone())) => {
                if self.is_positive(b) {
                    facts = floor(a, b)?;
                }
                facts.extend([a.checked_sub(&itself), Some(itself)]);
            }
            Atom::Div(..) => {}
            Atom::Min(a, b) => facts.extend([a, b].map(|side| side.checked_sub(&itself))),
            Atom::Rem(a, b) => {
                if self.is_positive(b) {
                    facts.push(itself.gap_below(b));
                }
                if self.holds(Some(a.clone())) {
                    facts.extend([a.checked_sub(&itself), Some(itself)]);
                }
            }
            Atom::Var(_) => {
                let (id, bounds) = (atom.node()?, self.bounds);
                let node = &self.graph[id];
                let value = |n: usize| bounds.known.get(&node.sources[n]).map(|known| &known.value);
                match node.op {
                    Op::Index(_) => facts.push(itself.gap_below(value(0)?)),
                    Op::Reduce(reducer) if reducer.is_position() => {
                        let extent = &bounds.known[&self.graph[node.sources[1]].sources[0]].value;
                        facts.push(itself.gap_below(extent).filter(|_| self.is_positive(extent)));
                    }
                    Op::Alu(Alu::Min) => facts.extend([0, 1].map(|n| value(n)?.checked_sub(&itself))),
                    Op::Alu(Alu::Max) => facts.extend([0, 1].map(|n| itself.checked_sub(value(n)?))),
                    Op::Alu(Alu::And) => {
                        for side in [value(0)?, value(1)?] {
                            if self.holds(Some(side.clone())) {
                                facts.extend([side.checked_sub(&itself), Some(itself.clone())]);
                            }
                        }
                    }
                    Op::Alu(Alu::RemEuclid) if self.is_positive(value(1)?) => {
                        facts.push(itself.gap_below(value(1)?))
                    }
                    Op::Alu(Alu::DivEuclid) if self.is_positive(value(1)?) => {
                        facts = floor(value(0)?, value(1)?)?
                    }
                    Op::Alu(Alu::Shr) => facts = floor(value(0)?, &bounds.shift_factor(self.graph, id)?)?,
                    _ => {}
                }
            }
        }
        Some(facts)
    }

    /// Proves the goal for each of the two values that an atom chooses between.
    fn by_cases(&mut self, goal: &Size, atom: &Atom) -> Option<bool> {
        Some(self.cases(atom)?.into_iter().all(|(value, facts)| {
            let before = self.facts.len();
            self.facts.extend(facts);
            let proved = self.holds(goal.substitute(atom, &value));
            self.facts.truncate(before);
            proved
        }))
    }

    /// Those values, each with what holds when it is chosen.
    fn cases(&self, atom: &Atom) -> Option<[(Size, Vec<Size>); 2]> {
        let ordered = |low: &Size, high: &Size| Vec::from_iter(high.checked_sub(low));
        if let Atom::Min(a, b) = atom {
            return Some([(a.clone(), ordered(a, b)), (b.clone(), ordered(b, a))]);
        }
        let (node, bounds, graph) = (&self.graph[atom.node()?], self.bounds, self.graph);
        let known = |n: usize| bounds.known.get(&node.sources[n]);
        Some(match node.op {
            Op::Alu(Alu::Select) if node.elem.is_int() => {
                let implied = |truth| bounds.implied(graph, node.sources[0], truth);
                [(known(1)?.value.clone(), implied(true)), (known(2)?.value.clone(), implied(false))]
            }
            Op::Alu(alu @ (Alu::Min | Alu::Max)) => {
                let (a, b) = (known(0)?.value.clone(), known(1)?.value.clone());
                let (a_is_less, b_is_less) = (ordered(&a, &b), ordered(&b, &a));
                if alu == Alu::Min {
                    [(a, a_is_less), (b, b_is_less)]
                } else {
                    [(a, b_is_less), (b, a_is_less)]
                }
            }
            Op::Alu(Alu::Abs) if known(0)?.range.low > node.elem.int_range().0 => {
                [known(0)?.value.clone(), known(0)?.value.negated()?]
                    .map(|value| (value.clone(), vec![value]))
            }
            _ => return None,
        })
    }
}
