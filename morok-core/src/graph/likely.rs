//! The likely sizes of a graph's axes and loops, for cost models.

use super::{Atom, Function, Graph, Known, MAX_SIZE, NodeId, Op, ParamKind, Size, VarKind};

/// What the cost models take an extent read from data to be.
pub const TYPICAL_DATA: f64 = 16.0;

/// The extent of a loop that only its condition ends. No loop lives to count this far.
pub const ENDLESS: i64 = 1 << 55;

impl Graph {
    /// The extent of an index, if it is a size.
    pub fn size_of_index(&self, index: NodeId) -> Option<Size> {
        match (&self[index].op, &self[*self[index].sources.first()?].op) {
            (Op::Index(_), Op::Size(size)) => Some(size.clone()),
            (Op::Index(_), Op::Const(value)) => Some(Size::constant(value.bits as i64)),
            _ => None,
        }
    }
}

impl Function {
    /// The likely value of a size, and at least 1.
    pub fn likely(&self, size: &Size) -> f64 {
        if let Some(&(_, likely)) = self.options.likely.iter().find(|pair| pair.0 == *size) {
            return (likely as f64).max(1.0);
        }
        let atom = |atom: &Atom| match atom {
            Atom::Var(var) => self.options.typical_size(*var),
            Atom::Div(a, b) => self.likely(a) / self.likely(b),
            Atom::Rem(_, b) => self.likely(b),
            Atom::Min(a, b) => self.likely(a).min(self.likely(b)),
        };
        let term = |(atoms, coefficient): &(Vec<Atom>, i64)| {
            *coefficient as f64 * atoms.iter().map(atom).product::<f64>()
        };
        size.terms().iter().map(term).sum::<f64>().max(1.0)
    }

    /// A bound on the magnitude of a size.
    pub fn most(&self, size: &Size) -> f64 {
        let atom = |atom: &Atom| match *atom {
            Atom::Var(var) => match self.options.known.get(var) {
                Some(&(Known::Exactly(most) | Known::Multiple { most, .. })) => (most as f64).abs(),
                _ if matches!(self.vars[var].kind, VarKind::Declared { .. }) => MAX_SIZE as f64,
                _ => u64::MAX as f64,
            },
            Atom::Div(ref dividend, _) | Atom::Rem(ref dividend, _) => self.most(dividend),
            Atom::Min(ref a, ref b) => self.most(a).max(self.most(b)),
        };
        size.terms()
            .iter()
            .map(|(atoms, scale)| (*scale as f64).abs() * atoms.iter().map(atom).product::<f64>())
            .sum()
    }

    /// The likely number of values of an index. A carry counts as having one.
    pub fn likely_extent(&self, index: NodeId) -> f64 {
        match self.graph.size_of_index(index) {
            Some(size) if size.as_constant() == Some(ENDLESS) => TYPICAL_DATA,
            Some(size) => self.likely(&size),
            None if matches!(self.graph[index].op, Op::Carry(_)) => 1.0,
            None => TYPICAL_DATA,
        }
    }

    /// The same for some indices together.
    pub fn likely_count(&self, indices: &[NodeId]) -> f64 {
        indices.iter().map(|&index| self.likely_extent(index)).product()
    }

    /// Whether a node is likely to have more than `most` values, and far more than any parameter. Where a size could be any,
    /// so has one with more axes of that size than any parameter, as a table of pairs does.
    pub fn is_vast(&self, id: NodeId, most: f64) -> bool {
        let free = self.graph.free(id).iter().filter_map(|&index| self.graph.size_of_index(index));
        let own: Vec<Size> = free.chain(self.graph[id].shape.iter().cloned()).collect();
        let shapes = self.params.iter().filter_map(|param| match &param.kind {
            ParamKind::Tensor { shape, .. } => Some(shape),
            ParamKind::Scalar(_) => None,
        });
        let elements = |shape: &Vec<Size>| shape.iter().map(|size| self.likely(size)).product::<f64>();
        let is_squared = |var: usize| {
            let count = |shape: &Vec<Size>| shape.iter().filter(|&size| *size == Size::var(var)).count();
            self.options.is_open(var) && count(&own) > shapes.clone().map(count).fold(1, usize::max)
        };
        self.likely_elements(id) > shapes.clone().map(|shape| 2.0 * elements(shape)).fold(most, f64::max)
            || (0..self.vars.len()).any(is_squared)
    }

    /// The likely number of values that a node takes, over its free indices and its shape.
    pub fn likely_elements(&self, id: NodeId) -> f64 {
        self.likely_count(self.graph.free(id))
            * self.graph[id].shape.iter().map(|size| self.likely(size)).product::<f64>()
    }
}
