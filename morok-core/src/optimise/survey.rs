//! What the optimiser sees of a kernel: its tree of loops, its accesses, and their likely cost.

use crate::ir::evaluate::trips;
use crate::ir::{AxisKind, Bodies, Id, IdMap, Ir, Op, Scopes};
use crate::scalar::Alu;

pub(super) struct Survey {
    pub scopes: Scopes,
    bodies: Bodies,
    /// Every node, sources first.
    pub order: Vec<Id>,
    /// The likely extent of each range, and the likely number of times that its body runs.
    counts: IdMap<(f64, f64)>,
    /// Why a range cannot be widened.
    obstacles: IdMap<&'static str>,
}

impl Survey {
    pub fn new(ir: &Ir, sink: Id) -> Self {
        let order = ir.topological(sink);
        let scopes = Scopes::new(ir, &order);
        let mut survey = Self {
            bodies: scopes.bodies(ir, &order),
            scopes,
            order: Vec::new(),
            counts: IdMap::default(),
            obstacles: IdMap::default(),
        };
        for &id in order.iter().rev() {
            for &range in ir.closed(id) {
                let extent = trips(ir, range);
                survey.counts.insert(range, (extent, extent * survey.runs(survey.scopes.parent(range))));
            }
            let (obstacle, varying) = match ir[id].op {
                Op::Range { .. } => ("the length of an inner loop depends on it", ir.extent(id)),
                Op::Buffer(_) => ("each iteration has scratch of its own", id),
                _ => continue,
            };
            for &range in ir.live(varying) {
                survey.obstacles.insert(range, obstacle);
            }
            if ir.axis_kind(id) == Some(AxisKind::Ordered) {
                survey.obstacles.insert(id, "its iterations must keep their order");
            }
        }
        Self { order, ..survey }
    }

    /// The likely extent of a range.
    pub fn extent(&self, range: Id) -> f64 {
        self.counts.get(range).unwrap_or_default().0
    }

    /// The likely number of times that the body of a loop runs.
    pub fn runs(&self, scope: Option<Id>) -> f64 {
        scope.and_then(|range| self.counts.get(range)).map_or(1.0, |counts| counts.1)
    }

    pub fn obstacle(&self, range: Id) -> Option<&'static str> {
        self.obstacles.get(range)
    }

    /// The nodes that run in a loop and in none inside it.
    pub fn body(&self, scope: Option<Id>) -> &[Id] {
        self.bodies.of(scope)
    }

    /// The nests that lie directly in a loop.
    pub fn nests(&self, ir: &Ir, scope: Option<Id>) -> Vec<Id> {
        self.body(scope).iter().copied().filter(|&id| ir[id].op.is_closer()).collect()
    }

    /// The nests that lie directly in any loop of a nest.
    pub fn children(&self, ir: &Ir, nest: Id) -> Vec<Id> {
        ir.closed(nest).iter().flat_map(|&range| self.nests(ir, Some(range))).collect()
    }

    /// Every node in a nest, at any depth, with the loop that it runs in.
    pub fn inside(&self, ir: &Ir, nest: Id) -> Vec<(Id, Id)> {
        let (mut nodes, mut ranges) = (Vec::new(), ir.closed(nest).to_vec());
        while let Some(range) = ranges.pop() {
            for &id in self.body(Some(range)) {
                ranges.extend(ir.closed(id));
                nodes.push((id, range));
            }
        }
        nodes
    }

    /// The reads and writes in a nest, at any depth.
    pub fn accesses(&self, ir: &Ir, nest: Id) -> Vec<Id> {
        self.inside(ir, nest).into_iter().map(|pair| pair.0).filter(|&id| ir[id].op == Op::Index).collect()
    }

    /// The size of the code in a nest, in additions.
    pub fn weight(&self, ir: &Ir, nest: Id) -> f64 {
        self.inside(ir, nest).iter().map(|pair| price(ir, pair.0)).sum()
    }

    /// The likely work of a nest over the whole kernel, in additions.
    pub fn work(&self, ir: &Ir, nest: Id) -> f64 {
        self.inside(ir, nest).iter().map(|&(id, range)| price(ir, id) * self.runs(Some(range))).sum()
    }
}

/// The work of one node, in additions. Offsets that step evenly are free.
pub(super) fn price(ir: &Ir, id: Id) -> f64 {
    match ir[id].op {
        Op::Alu(Alu::Add | Alu::Sub | Alu::Mul) if ir[id].dtype.is_index() => 0.0,
        Op::Alu(alu) => f64::from(alu.cost()),
        Op::Fused | Op::Index | Op::Check(_) | Op::Pick(_) => 1.0,
        _ => 0.0,
    }
}
