//! Which of a function's variables are sizes.

use std::collections::BTreeSet;

use super::{Atom, Function, Movement, NodeId, Op, Size, VarKind};

impl Function {
    /// The extents and steps of a self.
    pub fn extents(&self) -> BTreeSet<Size> {
        let (graph, mut sizes) = (&self.graph, BTreeSet::new());
        for node in graph.nodes() {
            sizes.extend(node.shape.iter().cloned());
            match &node.op {
                Op::Move(Movement::Slice { step, .. }) => _ = sizes.insert(step.clone()),
                Op::Index(_) => sizes.extend(self.extent(node.sources[0])),
                _ => {}
            }
        }
        sizes
    }

    /// The size that a node is, if it is one.
    pub fn extent(&self, node: NodeId) -> Option<Size> {
        match &self.graph[node].op {
            Op::Size(extent) => Some(extent.clone()),
            &Op::Var(var) => Some(Size::var(var)),
            Op::Const(extent) => Some(Size::constant(extent.bits as i64)),
            _ => None,
        }
    }

    /// The declared sizes, and the `usize` values that are extents or steps rather than mere offsets or numbers.
    pub fn size_variables(&self) -> Vec<usize> {
        let (all, kind) = (self.extents(), |var: usize| self.vars[var].kind);
        let mut is_size: Vec<bool> =
            (0..self.vars.len()).map(|var| matches!(kind(var), VarKind::Declared { .. })).collect();
        let mut sizes: Vec<&Size> = all.iter().collect();
        while let Some(size) = sizes.pop() {
            for atom in size.terms().iter().flat_map(|(atoms, _)| atoms) {
                match atom {
                    Atom::Var(var) => is_size[*var] = true,
                    Atom::Div(a, b) | Atom::Rem(a, b) | Atom::Min(a, b) => sizes.extend([a, b]),
                }
            }
        }
        (0..is_size.len())
            .filter(|&var| is_size[var] && !matches!(kind(var), VarKind::Scalar | VarKind::Constant))
            .collect()
    }

    /// Whether the JIT gets every call of it, if it can run.
    pub fn prefers_jit(&self) -> bool {
        let is_from_the_call = |&var: &usize| self.vars[var].kind != VarKind::ConstSize;
        !self.options.aot && !self.options.inline && self.size_variables().iter().any(is_from_the_call)
    }
}
