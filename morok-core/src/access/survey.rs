//! A kernel's tree of loops, and the accesses in it.

use super::{Step, step};
use crate::ir::evaluate::trips;
use crate::ir::{AxisKind, Bodies, Id, IdMap, Ir, Op, OpSet, Scopes};
use crate::scalar::Alu;

/// A read or a write.
pub struct Access {
    /// Its step along each loop that its place varies with.
    pub steps: Vec<(Id, Step)>,
    /// The first access of its buffer that moves as it does in the same loops. Such accesses share their cache lines.
    pub leader: Id,
}

impl Access {
    pub fn step(&self, range: Id) -> Step {
        self.steps.iter().find(|step| step.0 == range).map_or(Step::Constant(0), |step| step.1)
    }
}

pub struct Survey {
    pub scopes: Scopes,
    bodies: Bodies,
    /// Every node, sources first.
    pub order: Vec<Id>,
    /// The likely extent of each range, and the likely number of times that its body runs.
    counts: IdMap<(f64, f64)>,
    /// Why a range cannot be widened.
    obstacles: IdMap<&'static str>,
    /// The place of each `INDEX` in `accesses`.
    places: IdMap<usize>,
    accesses: Vec<Access>,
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
            places: IdMap::default(),
            accesses: Vec::new(),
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
            } else if ir.axis(id).is_some() && ir.follows_pool(ir.extent(id)) {
                survey.obstacles.insert(id, "each iteration is a task");
            } else if ir.axis(id).is_some() && ir[id].max <= 0 {
                // Its places may have lost its counter, and every lane would then write the same one.
                survey.obstacles.insert(id, "it has one iteration at most");
            }
        }
        let mut leaders: Vec<(Id, Option<Id>, Id)> = Vec::new();
        for &id in order.iter().filter(|&&id| ir[id].op == Op::Index) {
            let (offset, storage, scope) = (ir[id].src[1], ir.storage(id), survey.scopes.of(ir, id));
            let steps: Vec<(Id, Step)> =
                ir.live(offset).iter().map(|&range| (range, step(ir, offset, range))).collect();
            let is_alike = |other: &&(Id, Option<Id>, Id)| {
                (other.0, other.1) == (storage, scope) && survey.access(other.2).steps == steps
            };
            let leader = leaders.iter().rfind(is_alike).map_or(id, |other| other.2);
            leaders.extend((leader == id).then_some((storage, scope, id)));
            survey.places.insert(id, survey.accesses.len());
            survey.accesses.push(Access { steps, leader });
        }
        Self { order, ..survey }
    }

    /// What is known of an `INDEX`.
    pub fn access(&self, index: Id) -> &Access {
        &self.accesses[self.places.get(index).expect("a survey has every access of its kernel")]
    }

    /// How an `INDEX` moves along a loop.
    pub fn step(&self, index: Id, range: Id) -> Step {
        self.access(index).step(range)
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
}

/// Whether a nest runs only if a flag that a kernel has stored is set. Such a flag marks something rare.
pub fn is_seldom(ir: &Ir, nest: Id) -> bool {
    let is_flagged = |choice: Id| {
        let flag = ir[choice].src[0];
        ir.is_invariant(flag)
            && ir.reaches(flag, OpSet::MEMORY)
            && ir.is_zero(ir[choice].src[2])
            && ir.is_fixed(ir[choice].src[1])
    };
    ir.closed(nest)
        .iter()
        .any(|&range| ir.find(ir.extent(range), OpSet::alus(&[Alu::Select])).into_iter().any(is_flagged))
}
