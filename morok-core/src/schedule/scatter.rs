//! Lowers a scatter, and shares a large one among threads without letting them change its sums.
//!
//! | Tasks are cut by | Each has |
//! |---|---|
//! | The outer indices that are subscripts themselves | Places that no other touches |
//! | Chunks of the terms, whose number depends on the sizes alone | A copy of the places. A second kernel adds the copies |
//! | Owners, as many as the pool can use | A range of the places. It looks at every term, and adds its own in their order |

use super::{SHORT_AXIS, Scheduler, Site};
use crate::graph::{Graph, NodeId, Op as GraphOp, Size};
use crate::ir::evaluate::estimate;
use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, DType, Id, Move, Op};
use crate::scalar::{Alu, Reducer};

/// The fewest terms that a copy must have for each of its places, to repay clearing and adding it.
const TERMS_A_PLACE: i64 = 8;
const FEW_CHUNKS: i64 = 4;
/// The most places in all the copies.
const MOST_COPIED: i64 = 1 << 21;
/// In a smaller pool, owners lose more by looking at each subscript than they gain, unless it is that of a long row.
const FEWEST_OWNERS: i64 = 8;
const LONG_ROW: f64 = 32.0;

/// The part of a scatter that one task does. The default is all of it.
#[derive(Default)]
pub(super) struct Share {
    /// The values of its first indices, which are subscripts themselves.
    pub leads: Vec<Id>,
    /// The number of its chunk of the next index, and the length of one.
    pub chunk: Option<(Id, Id)>,
    /// The axis that it owns a range of, its number, and how many owners there are.
    pub owner: Option<(usize, Id, Id)>,
    /// How it adds to what the places hold already, if it does not start from zeros.
    pub update: Option<Update>,
}

/// A scatter that goes straight into a parameter.
#[derive(Clone, Copy)]
pub(super) struct Update {
    /// An addition or a subtraction.
    pub alu: Alu,
    /// The terms, in the parameter's type.
    pub value: NodeId,
    /// The gate without its checks, and a `bool` that a kernel has stored once they have passed.
    pub gate: NodeId,
    pub passed: Id,
}

/// If an integer is an index or its negative, plus what does not depend on that: whether it rises with the index.
fn rises(graph: &Graph, sum: NodeId, index: NodeId) -> Option<bool> {
    match (&graph[sum].op, &graph[sum].sources[..]) {
        (GraphOp::Alu(Alu::Add | Alu::Sub), &[a, b]) if !graph.uses(b, &[index]) => rises(graph, a, index),
        (&GraphOp::Alu(alu @ (Alu::Add | Alu::Sub)), &[a, b]) if !graph.uses(a, &[index]) => {
            Some(rises(graph, b, index)? == (alu == Alu::Add))
        }
        _ => (sum == index).then_some(true),
    }
}

impl Scheduler<'_> {
    /// The effect that clears a share of some places and adds its terms to them. Those of chunks have an axis for the
    /// chunk before the scatter's own.
    pub(super) fn scatter(&mut self, id: NodeId, site: &Site, place: Id, share: &Share) -> Id {
        let (graph, node) = (self.graph, &self.graph[id]);
        let (subscripts, indices) = node.sources[2..].split_at(node.shape.len());
        let ((leads, indices), dtype) =
            (indices.split_at(share.leads.len()), DType::value(self.ir[place].dtype.elem()));
        let mut site = site.with(leads, &share.leads);
        let copy = Vec::from_iter(share.chunk.map(|chunk| chunk.0));
        // Loops that are opened here are inside all those of the share.
        let tasks = [&share.leads[..], &copy, &Vec::from_iter(share.owner.map(|owner| owner.1))].concat();
        site.bound.extend(tasks.iter().map(|&task| (id, task)));

        let (mut extents, marker, mut owned) = (self.extents(&node.shape), self.marker(&site), None);
        if let Some((axis, owner, owners)) = share.owner {
            let length = self.ir.div_ceil(extents[axis], owners);
            let first = self.ir.mul(owner, length);
            let left = self.ir.sub(extents[axis], first);
            let part = self.ir.clamp(left, 0, length);
            (extents[axis], owned) = (self.ir.simplify(part), Some((axis, first, length, owners)));
        }
        let lead_of = |axis: usize| leads.iter().position(|&lead| lead == subscripts[axis]);
        let own: Vec<usize> = (0..extents.len()).filter(|&axis| lead_of(axis).is_none()).collect();
        let lengths: Vec<Id> = own.iter().map(|&axis| extents[axis]).collect();
        let loops = self.ranges(self.scopes.of(self.ir, marker), &lengths, AxisKind::Loop);
        let mut cells: Vec<Id> =
            (0..extents.len()).map(|axis| lead_of(axis).map_or(marker, |at| share.leads[at])).collect();
        own.iter().zip(&loops).for_each(|(&axis, &range)| cells[axis] = range);
        if let Some((axis, first, ..)) = owned {
            cells[axis] = self.ir.add(first, cells[axis]);
        }
        let (zero, always) = (self.ir.zero(dtype), self.ir.bool(true));
        let clear = self.store(place, &[&copy[..], &cells].concat(), always, zero);
        let clear = if share.update.is_some() { self.ir.group(&[]) } else { self.ir.end(clear, &loops) };

        // On a CPU, a short last axis is written out, which leaves the loop before it the innermost.
        let is_axis = |last: &NodeId| {
            subscripts.split_last().is_some_and(|(own, others)| {
                own == last && others.iter().all(|&other| !graph.uses(other, &[*last]))
            })
        };
        let channels = indices.last().filter(|last| indices.len() > 1 && is_axis(last));
        let channels = channels.and_then(|&last| Some((last, graph.size_of_index(last)?.as_constant()?)));
        let channels = channels.filter(|&(_, count)| {
            (1.0..=SHORT_AXIS).contains(&(count as f64)) && self.machine.many_terms.is_some()
        });
        let indices = &indices[..indices.len() - usize::from(channels.is_some())];
        let (mut ranges, mut is_own) = (Vec::new(), always);
        for (at, &index) in indices.iter().enumerate() {
            // Two values of an index that is itself a subscript never meet, so they need no order. Nor do those of the last
            // index, if it is a term of one.
            let is_last_term = at + 1 == indices.len()
                && subscripts.iter().any(|&subscript| rises(graph, subscript, index).is_some());
            let kind =
                if subscripts.contains(&index) || is_last_term { AxisKind::Loop } else { AxisKind::Ordered };
            let opened;
            let chunk = share.chunk.filter(|_| at == 0);
            let run = owned.take_if(|owned| chunk.is_none() && self.runs_along(id, owned.0) == Some(index));
            (site, opened) = match (chunk, run) {
                (Some((chunk, length)), _) => {
                    let first = self.ir.mul(chunk, length);
                    self.open_part(index, &site, [first, length], kind)
                }
                (_, Some((axis, first, length, _))) => {
                    let zero = self.ir.int(0);
                    let start = self.subscript(subscripts[axis], &site.with(&[index], &[zero]), false);
                    let gap = self.ir.sub(first, start);
                    let (first, before) = (self.ir.max(gap, 0), self.ir.min(gap, 0));
                    let length = self.ir.add(length, before);
                    self.open_part(index, &site, [first, length], kind)
                }
                _ => self.open(&[index], &site, |_| kind),
            };
            ranges.extend(opened);
            let is_known = |&(axis, ..): &(usize, Id, Id, Id)| {
                !indices[at + 1..].iter().any(|later| graph.free(subscripts[axis]).contains(later))
            };
            let Some((axis, first, length, owners)) = owned.take_if(|owned| is_known(owned)) else {
                continue;
            };
            let subscript = self.subscript(subscripts[axis], &site, false);
            let (offset, is_alone) = (self.ir.sub(subscript, first), self.ir.lt(owners, 2));
            let is_within = self.ir.within(offset, length);
            is_own = self.ir.or(is_alone, is_within);
            if at + 1 < indices.len() {
                // A loop of one iteration or none skips a whole row that is another's.
                let ([none, one], marker) = ([0, 1].map(|count| self.ir.int(count)), self.marker(&site));
                let count = self.ir.select(std::mem::replace(&mut is_own, always), one, none);
                let count = self.simplify_unless_pending(count);
                let once = self.ranges(self.scopes.of(self.ir, marker), &[count], AxisKind::Ordered)[0];
                site.bound.push((id, once));
                ranges.push(once);
            }
        }
        let Update { alu, value, gate, passed } = share.update.unwrap_or(Update {
            alu: Alu::Add,
            value: node.sources[0],
            gate: node.sources[1],
            passed: always,
        });
        let (flat, shape) = (self.ir[place].src[0], self.ir[place].src.to_vec());
        let current = self.ir.after(flat, &[&[clear], &ranges[..]].concat());
        let current = self.ir.with_sources(place, &[&[current], &shape[1..]].concat());
        let sites = match channels {
            Some((last, count)) => {
                (0..count).map(|channel| site.with(&[last], &[self.ir.int(channel)])).collect()
            }
            None => vec![site],
        };
        let add = |site: &Site| {
            let (value, gate) = (self.read(value, site, &[]), self.read(gate, site, &[]));
            let gate =
                [passed, site.gate, is_own].into_iter().fold(gate, |gate, clause| self.ir.and(gate, clause));
            let mut target = copy.clone();
            target.extend(subscripts.iter().map(|&subscript| self.subscript(subscript, site, false)));
            let old = self.index(dtype, current, &target, gate);
            let sum = self.ir.alu(alu, &[old, value]);
            self.store(current, &target, gate, sum)
        };
        let updates: Vec<Id> = sites.iter().map(add).collect();
        let update = self.ir.group(&updates);
        let update = self.ir.end(update, &ranges);
        self.ir.group(&[clear, update])
    }

    /// The last index of a scatter, if it steps through neighbouring places on an axis, by a formula that is proved to stay
    /// within them. An owner then needs to look only at the values that are its own.
    fn runs_along(&self, id: NodeId, axis: usize) -> Option<NodeId> {
        let (graph, sources) = (self.graph, &self.graph[id].sources);
        let (subscript, &last) = (sources[2 + axis], sources.last()?);
        let is_proved =
            matches!(graph[sources[1]].op, GraphOp::Const(_)) && self.facts(subscript).formula.is_some();
        (is_proved && rises(graph, subscript, last) == Some(true)).then_some(last)
    }

    /// Opens a loop over the values of an index from `first` on, but no more than `length`, and binds that.
    fn open_part(
        &mut self,
        index: NodeId,
        site: &Site,
        [first, length]: [Id; 2],
        kind: AxisKind,
    ) -> (Site, Vec<Id>) {
        let (extent, marker) = (self.extent_of_index(index, site), self.marker(site));
        let left = self.ir.sub(extent, first);
        let part = self.ir.min(left, length);
        let part = self.ir.max(part, 0);
        let part = self.simplify_unless_pending(part);
        self.size_names.insert(part, self.size_names.get(&extent).cloned().unwrap_or_default());
        let range = self.ranges(self.scopes.of(self.ir, marker), &[part], kind)[0];
        self.name(range, index);
        (site.with(&[index], &[self.ir.add(first, range)]), vec![range])
    }

    /// Fills the empty kernel of a scatter with tasks, if it has the work for them. Says whether it did.
    pub(super) fn share_scatter(
        &mut self,
        id: NodeId,
        site: &Site,
        place: Id,
        update: Option<Update>,
    ) -> bool {
        let (graph, node, options) = (self.graph, &self.graph[id], &self.function.options);
        let (subscripts, indices) = node.sources[2..].split_at(node.shape.len());
        let sizes: Option<Vec<Size>> = indices.iter().map(|&index| graph.size_of_index(index)).collect();
        let many = self.machine.many_terms.filter(|_| !options.single_thread && !options.inline);
        let (Some(sizes), Some(many)) = (sizes, many) else { return false };
        let (extents, shape) = (self.extents(&sizes), self.extents(&node.shape));
        let likely_most = |this: &Self, extents: &[Id]| {
            extents.iter().map(|&extent| this.ir.likely_most(extent)).product::<f64>()
        };
        if 4.0 * likely_most(self, &extents) < many {
            return false;
        }
        // Only the first axes lead, since the tasks of any other would share cache lines.
        let leads = |&at: &usize| {
            let is_own = |axis: usize| (subscripts[axis] == indices[at]) == (axis == at);
            node.shape.get(at) == Some(&sizes[at]) && (0..shape.len()).all(is_own)
        };
        let led: Vec<usize> = (0..indices.len()).take_while(leads).collect();
        let ((outer, inner), own) = (
            extents.split_at(led.len()),
            Vec::from_iter((0..shape.len()).filter(|axis| !led.contains(axis))),
        );
        let mut share = Share { leads: self.ranges(None, outer, AxisKind::Loop), update, ..Share::default() };
        indices.iter().zip(share.leads.clone()).for_each(|(&index, range)| self.name(range, index));
        let (mut tasks, mut count, mut target) = (share.leads.clone(), self.ir.product(outer), place);
        count = self.ir.clamp(count, 1, self.machine.most_chunks);
        let has_few_tasks = |this: &Self, count: Id| {
            this.ir.is_open(count) || 2.0 * estimate(this.ir, count) < this.machine.most_chunks as f64
        };

        let places = self.ir.product(&own.iter().map(|&axis| shape[axis]).collect::<Vec<_>>());
        let can_copy = update.is_none()
            && !self.ir.is_open(places)
            && 2.0 * self.function.likely_elements(id) <= MOST_COPIED as f64;
        if !inner.is_empty()
            && has_few_tasks(self, count)
            && can_copy
            && let Some(chunks) = self.chunks(inner, &shape, places, count)
        {
            let axis = self.ir.new_label("chunks of the terms".into());
            let (chunk, length) =
                (self.ir.range(chunks, axis, AxisKind::Loop), self.ir.div_ceil(inner[0], chunks));
            (share.chunk, count) = (Some((chunk, self.ir.simplify(length))), self.ir.mul(count, chunks));
            tasks.push(chunk);
            target = self.copies(id, chunks, place);
        }
        let is_scattered = |&&axis: &&usize| {
            !indices.contains(&subscripts[axis])
                && graph.free(subscripts[axis]).iter().any(|index| indices[led.len()..].contains(index))
        };
        if let Some(&axis) = own.iter().find(is_scattered).filter(|_| has_few_tasks(self, count)) {
            let (pool, one) = (self.ir.pool(), self.ir.int(1));
            let last =
                indices.iter().rposition(|index| graph.free(subscripts[axis]).contains(index)).unwrap_or(0);
            let row = if self.runs_along(id, axis).is_some() { last } else { last + 1 };
            let is_short =
                extents[row..].iter().map(|&extent| estimate(self.ir, extent)).product::<f64>() < LONG_ROW;
            let (is_small, owners) =
                (self.ir.lt(pool, if is_short { FEWEST_OWNERS } else { 0 }), self.ir.div_ceil(pool, count));
            let owners = self.ir.select(is_small, one, owners);
            let owners = self.ir.clamp(owners, 1, shape[axis]);
            let (owners, label) =
                (self.ir.simplify(owners), self.ir.new_label("owners of the places".into()));
            tasks.push(self.ir.range(owners, label, AxisKind::Loop));
            share.owner = Some((axis, tasks[tasks.len() - 1], owners));
        }
        self.scopes.nest(None, &self.ir.only_ranges(&tasks));
        let effect = self.scatter(id, site, target, &share);
        let draft = &mut self.drafts[site.kernel];
        (draft.ranges, draft.effects) = (tasks, vec![effect]);
        true
    }

    /// The number of chunks for terms with these extents, beside so many other tasks, if there may be several.
    fn chunks(&mut self, extents: &[Id], shape: &[Id], places: Id, others: Id) -> Option<Id> {
        let (ir, machine) = (&mut *self.ir, self.machine);
        let (terms, all) = (ir.product(extents), ir.product(shape));
        let fewest = ir.mul(places, TERMS_A_PLACE.min(machine.chunk_terms / 4));
        let (fewest, all) = (ir.max(fewest, machine.chunk_terms / 2), ir.max(all, 1));
        // A few chunks pay with fewer terms than many do.
        let (many, four) = (ir.div(terms, fewest), ir.mul(terms, FEW_CHUNKS));
        let few = ir.div(four, fewest);
        let few = ir.min(few, FEW_CHUNKS);
        let wanted = ir.max(many, few);
        let limits = [(ir.int(machine.most_chunks), others), (ir.int(MOST_COPIED), all)];
        let chunks = limits.into_iter().fold(ir.min(extents[0], wanted), |chunks, (a, b)| {
            let most = ir.div(a, b);
            ir.min(chunks, most)
        });
        let chunks = ir.max(chunks, 1);
        let chunks = ir.simplify(chunks);
        (ir.likely_most(chunks) >= 2.0).then_some(chunks)
    }

    /// A temporary with a copy of a scatter's places for each chunk. A kernel after its own adds them into `place`.
    fn copies(&mut self, id: NodeId, chunks: Id, place: Id) -> Id {
        let (node, first) = (&self.graph[id], self.function.first_temporary());
        let shape = [vec![chunks], self.extents(&node.shape)].concat();
        let buffer =
            self.ir.node(Op::Global(first + self.temporaries.len() as u32), DType::pointer(node.elem), &[]);
        let copies =
            self.ir.node(Op::Move(Move::Reshape), self.ir[buffer].dtype, &[&[buffer], &shape[..]].concat());
        self.temporaries.push(super::Temporary { elem: node.elem, shape });
        let ((site, ranges), axis) =
            (self.draft(Self::time(id) + 1, &node.shape), self.ir.new_label("the copies".into()));
        let chunk = self.ir.range(chunks, axis, AxisKind::Reduce);
        let term = self.index(DType::value(node.elem), copies, &[&[chunk], &ranges[..]].concat(), site.gate);
        let total = self.ir.reduce(&[Slot::Value(Reducer::Sum)], &[term], &[chunk]);
        let total = self.ir.results(total)[0];
        self.add_store(site.kernel, place, total);
        self.note(site.kernel, "adds up the copies of a scatter's places".into());
        copies
    }
}
