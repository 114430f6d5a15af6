//! Chooses the lanes of each vector. Those that are computed from one another have the same, and the most that their types
//! and operations allow.

use super::Splitter;
use crate::access::lane_bytes;
use crate::ir::{Id, IdMap, Op};

/// Sets of nodes, each known by one of its members.
#[derive(Default)]
struct Families(IdMap<Id>);

impl Families {
    fn head(&mut self, id: Id) -> Id {
        let mut head = id;
        while let Some(next) = self.0.get(head) {
            head = next;
        }
        if head != id {
            self.0.insert(id, head);
        }
        head
    }

    fn join(&mut self, a: Id, b: Id) {
        let (a, b) = (self.head(a), self.head(b));
        if a != b {
            self.0.insert(a.max(b), a.min(b));
        }
    }
}

impl Splitter<'_> {
    /// The lanes of the vectors that a node is made of.
    pub(super) fn width_of(&self, id: Id) -> u32 {
        self.widths.get(id).unwrap_or(self.usual)
    }

    pub(super) fn choose_widths(&mut self, nodes: &[Id]) {
        let (ir, mut families, mut needs) = (&*self.ir, Families::default(), Vec::new());
        if !nodes.iter().any(|&id| {
            ir[id].dtype.is_int() && ir[id].dtype.elem().bytes() < 4
                || ir[id].dtype.is_bool() && ir[id].op == Op::Load
        }) {
            return;
        }
        for &id in nodes {
            let node = &ir[id];
            match node.op {
                Op::Exit => needs.push((node.src[0], 4)),
                // Narrow lanes have no masks.
                Op::Load | Op::Store => {
                    let (place, value) = (node.src[0], if node.op == Op::Load { id } else { node.src[1] });
                    if ir[place].op != Op::Index {
                        families.join(value, ir.storage(place));
                        needs.push((ir.storage(place), 1));
                    } else if ir[ir.gate(place)].dtype.lanes > 1 && ir[ir.gate(place)].op != Op::Splat {
                        needs.extend([(value, 4), (ir.gate(place), 4)]);
                    }
                }
                // Lanes that are folded go on in ordinary vectors once they no longer fill a register.
                Op::Gep(_) if ir[node.src[0]].dtype.lanes > node.dtype.lanes => needs.extend(
                    (node.dtype.bytes() < 4 * self.usual && self.vectors.contains(id)).then_some((id, 4)),
                ),
                Op::Repack => {}
                Op::Index | Op::After => continue,
                _ if self.vectors.contains(id) => {
                    let is_vector =
                        |source: &&Id| self.vectors.contains(**source) && ir[**source].op != Op::Splat;
                    node.src.iter().filter(is_vector).for_each(|&source| families.join(id, source));
                }
                _ => {}
            }
            if self.vectors.contains(id) {
                let fitting =
                    [1, 2].into_iter().find(|bytes| node.dtype.lanes.is_multiple_of(self.usual * 4 / bytes));
                needs.push((id, lane_bytes(ir, id).max(fitting.unwrap_or(4))));
            }
        }
        let mut bytes = IdMap::default();
        for &(id, needed) in &needs {
            let head = families.head(id);
            bytes.insert(head, needed.max(bytes.get(head).unwrap_or(1)));
        }
        for (id, _) in needs {
            self.widths.insert(id, self.usual * 4 / bytes.get(families.head(id)).unwrap_or(4));
        }
    }
}
