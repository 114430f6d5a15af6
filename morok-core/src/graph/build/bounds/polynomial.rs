//! The algebra on [`Size`] that proofs need. Here an atom may also stand for the value of a node.

use crate::graph::{Atom, NodeId, Size};

/// Atoms from this number up stand for nodes. They never reach a finished graph.
const FIRST_NODE: usize = 1 << 24;

impl Atom {
    pub(super) fn node(&self) -> Option<NodeId> {
        match *self {
            Self::Var(var) => var.checked_sub(FIRST_NODE).map(|id| NodeId(id as u32)),
            _ => None,
        }
    }

    /// An order in which every atom comes after those that it is made from.
    fn rank(&self) -> (usize, usize) {
        match self {
            Self::Var(var) => (*var, 0),
            Self::Div(a, b) | Self::Rem(a, b) | Self::Min(a, b) => {
                let ranks = a.factors().chain(b.factors()).map(Self::rank);
                ranks.fold((0, 0), |(latest, depth), rank| (latest.max(rank.0), depth.max(rank.1 + 1)))
            }
        }
    }
}

impl Size {
    pub(super) fn of_node(node: NodeId) -> Self {
        Self::var(FIRST_NODE + node.0 as usize)
    }

    pub(super) fn of_atom(atom: &Atom) -> Option<Self> {
        Self::from_terms(vec![(vec![atom.clone()], 1)])
    }

    /// The atoms of every term, without those nested in them.
    pub(super) fn factors(&self) -> impl Iterator<Item = &Atom> {
        self.terms().iter().flat_map(|(atoms, _)| atoms)
    }

    /// The nodes that it mentions, at any depth.
    pub(in crate::graph::build) fn nodes(&self) -> Vec<NodeId> {
        let mut nodes = Vec::new();
        for atom in self.factors() {
            match atom {
                Atom::Var(_) => nodes.extend(atom.node()),
                Atom::Div(a, b) | Atom::Rem(a, b) | Atom::Min(a, b) => {
                    nodes.extend([a.nodes(), b.nodes()].concat())
                }
            }
        }
        nodes
    }

    pub(super) fn latest_atom(&self) -> Option<&Atom> {
        self.factors().max_by_key(|atom| atom.rank())
    }

    /// `c` and `rest` such that `self` is `c * atom + rest`, and `rest` has no such factor.
    pub(super) fn split(&self, atom: &Atom) -> Option<(Self, Self)> {
        let (mut with, mut without) = (Vec::new(), Vec::new());
        for (atoms, coefficient) in self.terms() {
            let mut atoms = atoms.clone();
            match atoms.iter().position(|other| other == atom) {
                Some(position) => {
                    atoms.remove(position);
                    with.push((atoms, *coefficient));
                }
                None => without.push((atoms, *coefficient)),
            }
        }
        Some((Self::from_terms(with)?, Self::from_terms(without)?))
    }

    /// `self` with `value` in place of `atom`, at any depth.
    pub(super) fn substitute(&self, atom: &Atom, value: &Self) -> Option<Self> {
        let mut total = Self::constant(0);
        for (atoms, coefficient) in self.terms() {
            let mut product = Self::constant(*coefficient);
            for factor in atoms {
                product = product.checked_mul(&match factor {
                    _ if factor == atom => value.clone(),
                    Atom::Var(var) => Self::var(*var),
                    Atom::Div(a, b) => a.substitute(atom, value)?.checked_div(&b.substitute(atom, value)?)?,
                    Atom::Rem(a, b) => a.substitute(atom, value)?.checked_rem(&b.substitute(atom, value)?)?,
                    Atom::Min(a, b) => a.substitute(atom, value)?.checked_min(&b.substitute(atom, value)?)?,
                })?;
            }
            total = total.checked_add(&product)?;
        }
        Some(total)
    }

    /// `self` with a size in place of a node.
    pub(in crate::graph::build) fn with_node(&self, node: NodeId, value: &Self) -> Option<Self> {
        self.substitute(&Atom::Var(FIRST_NODE + node.0 as usize), value)
    }

    pub(super) fn negated(&self) -> Option<Self> {
        self.checked_mul(&Self::constant(-1))
    }

    pub(crate) fn plus(&self, constant: i64) -> Option<Self> {
        self.checked_add(&Self::constant(constant))
    }

    /// What is not negative exactly when `self < other`.
    pub(in crate::graph::build) fn gap_below(&self, other: &Self) -> Option<Self> {
        other.checked_sub(self)?.plus(-1)
    }

    /// The constant term, and the others.
    pub(in crate::graph::build) fn offset(&self) -> (i64, Self) {
        match self.terms() {
            [(atoms, constant), rest @ ..] if atoms.is_empty() => {
                (*constant, Self::from_terms(rest.to_vec()).unwrap_or_default())
            }
            _ => (0, self.clone()),
        }
    }
}
