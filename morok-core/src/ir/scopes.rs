//! The tree of loops that a graph implies.

use super::{Id, IdMap, Ir};

#[derive(Clone, Copy, Debug, Default)]
struct Scope {
    parent: Option<Id>,
    depth: u32,
}

/// The loop round each loop. A node runs in the innermost loop whose counter it uses.
#[derive(Clone, Debug, Default)]
pub struct Scopes(IdMap<Scope>);

impl Scopes {
    /// The tree for these nodes, which are in topological order and include every closer.
    pub fn new(ir: &Ir, order: &[Id]) -> Self {
        let mut scopes = Self::default();
        for &closer in order.iter().rev() {
            if ir[closer].op.is_closer() {
                scopes.nest(scopes.of(ir, closer), ir.closed(closer));
            }
        }
        scopes
    }

    /// Records ranges that lie one inside another, within `parent`.
    pub fn nest(&mut self, mut parent: Option<Id>, ranges: &[Id]) {
        for &range in ranges {
            let depth = self.depth(parent) + 1;
            self.0.insert(range, Scope { parent, depth });
            parent = Some(range);
        }
    }

    /// The number of loops down to this one, itself included.
    pub fn depth(&self, scope: Option<Id>) -> u32 {
        match scope {
            Some(range) => self.0.get(range).unwrap_or_default().depth,
            None => 0,
        }
    }

    /// The loop that a node runs in. For a range, that is its own.
    pub fn of(&self, ir: &Ir, id: Id) -> Option<Id> {
        let (live, mut at) = (ir.live(id), 0);
        let (mut innermost, mut deepest) = (None, 0);
        while at < live.len() {
            if let Some(scope) = self.0.get(live[at])
                && scope.depth > deepest
            {
                (innermost, deepest) = (Some(live[at]), scope.depth);
            }
            at += 1;
        }
        innermost
    }

    /// The loop round a loop.
    pub fn parent(&self, range: Id) -> Option<Id> {
        self.0.get(range)?.parent
    }

    /// The nodes in `order`, arranged so that each loop is one stretch from its range to its closer. Within a
    /// loop they keep their order. Every closer must have one range.
    pub fn arrange(&self, ir: &Ir, order: &[Id]) -> Vec<Id> {
        let bodies = self.bodies(ir, order);
        let (mut arranged, mut stack) = (Vec::with_capacity(order.len()), vec![(None, 0)]);
        while let Some((scope, at)) = stack.pop() {
            let body = bodies.of(scope);
            let loop_at = body[at..]
                .iter()
                .position(|&id| ir[id].op.is_closer())
                .map_or(body.len(), |offset| at + offset);
            arranged.extend(&body[at..loop_at]);
            match body.get(loop_at) {
                Some(&closer) => {
                    let range = ir.closed(closer)[0];
                    arranged.push(range);
                    stack.extend([(scope, loop_at), (Some(range), 0)]);
                }
                None => {
                    if let Some((outer, closer)) = stack.last_mut() {
                        arranged.push(bodies.of(*outer)[*closer]);
                        *closer += 1;
                    }
                }
            }
        }
        arranged
    }

    /// The nodes in `order`, other than ranges, by the loop that they run in.
    pub fn bodies(&self, ir: &Ir, order: &[Id]) -> Bodies {
        let mut bodies = Bodies { numbers: IdMap::default(), nodes: vec![Vec::new()] };
        for &id in order {
            if ir.axis(id).is_some() {
                bodies.numbers.insert(id, bodies.nodes.len());
                bodies.nodes.push(Vec::new());
            } else {
                let number = bodies.number(self.of(ir, id));
                bodies.nodes[number].push(id);
            }
        }
        bodies
    }

    /// A loop and those round it, outermost first.
    pub fn chain(&self, scope: Option<Id>) -> Vec<Id> {
        let mut chain: Vec<Id> = std::iter::successors(scope, |&range| self.parent(range)).collect();
        chain.reverse();
        chain
    }
}

/// The nodes that run in each loop, and in no loop inside it.
#[derive(Clone, Debug)]
pub struct Bodies {
    numbers: IdMap<usize>,
    nodes: Vec<Vec<Id>>,
}

impl Bodies {
    fn number(&self, scope: Option<Id>) -> usize {
        scope.and_then(|range| self.numbers.get(range)).unwrap_or(0)
    }

    /// The nodes of a loop, or of none.
    pub fn of(&self, scope: Option<Id>) -> &[Id] {
        &self.nodes[self.number(scope)]
    }
}
