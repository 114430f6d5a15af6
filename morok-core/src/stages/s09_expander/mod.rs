//! Stage 9 turns `Upcast` and `Unroll` ranges into lanes.
//!
//! A node gets a lane for each combination of the lane ranges that it uses. They are ordered by axis, the last
//! fastest, and a `GEP` aligns a source that uses fewer. On a GPU it first lowers the reductions over threads.

mod dots;
mod groups;

use super::{Kernel, Stage, forbid};
use crate::ir::{AxisKind, Id, IdMap, Ir, Op, OpSet};
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "expander",
    run,
    holds: |ir, kernel, _| {
        forbid(ir, kernel, "a range of lanes or a group is left", |id| {
            ir.is_lanes(id) || ir.axis_kind(id) == Some(AxisKind::GroupReduce)
        })
    },
};

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    if target.gpu.is_some() {
        kernel.sink = groups::lower(ir, kernel.sink);
    }
    let order = ir.walk(kernel.sink, |id| ir.reaches(id, OpSet::RANGE));
    let mut expander = Expander { ir, target, map: IdMap::default() };
    for id in order {
        let new = expander.node(id);
        expander.map.insert(id, new);
    }
    kernel.sink = expander.map.or_same(kernel.sink);
}

struct Expander<'a> {
    ir: &'a mut Ir,
    target: &'a Target,
    map: IdMap<Id>,
}

impl Expander<'_> {
    /// The lane ranges among these, in the order of their axes.
    fn lanes_among(&self, ranges: &[Id]) -> Vec<Id> {
        let mut lanes = Vec::new();
        for &range in ranges {
            if self.ir.is_lanes(range) {
                lanes.push(range);
            }
        }
        if lanes.len() > 1 {
            lanes.sort_by_key(|&range| (self.ir.axis(range), range));
        }
        lanes
    }

    fn extent(&self, range: Id) -> i64 {
        self.ir.as_int(self.ir.extent(range)).unwrap_or(1)
    }

    fn width(&self, axes: &[Id]) -> u32 {
        axes.iter().map(|&range| self.extent(range)).product::<i64>() as u32
    }

    /// For each lane over `to`, the lane over `from` that has the same values of the ranges.
    fn alignment(&self, from: &[Id], to: &[Id]) -> Vec<i64> {
        let mut lanes = vec![0];
        for &range in to {
            let stride = from
                .iter()
                .position(|&other| other == range)
                .map_or(0, |at| i64::from(self.width(&from[at + 1..])));
            let (extent, outer) = (self.extent(range), std::mem::take(&mut lanes));
            for base in outer {
                lanes.extend((0..extent).map(|step| base + step * stride));
            }
        }
        lanes
    }

    /// An old value, with a lane for each combination of `axes`.
    fn aligned(&mut self, old: Id, axes: &[Id]) -> Id {
        let (new, own) = (self.map.or_same(old), self.lanes_among(self.ir.live(old)));
        if own == axes {
            new
        } else if own.is_empty() {
            self.ir.splat(new, self.width(axes))
        } else {
            self.ir.gep(new, &self.alignment(&own, axes))
        }
    }

    /// What a node must wait for: the effects among these, and the loops that the values among them use.
    fn dependencies(&self, nodes: &[Id]) -> Vec<Id> {
        let mut kept = Vec::new();
        for id in nodes {
            let needed =
                if self.ir[*id].dtype.is_data() { self.ir.live(*id) } else { std::slice::from_ref(id) };
            for new in needed.iter().filter(|&&id| !self.ir.is_lanes(id)).map(|&id| self.map.or_same(id)) {
                if !kept.contains(&new) {
                    kept.push(new);
                }
            }
        }
        kept
    }

    fn node(&mut self, id: Id) -> Id {
        let (op, dtype, src) = (self.ir[id].op, self.ir[id].dtype, self.ir[id].src.to_vec());
        let axes = self.lanes_among(self.ir.live(id));
        let wide = dtype.with_lanes(dtype.lanes * self.width(&axes));
        match op {
            Op::Range { .. } if self.ir.is_lanes(id) => {
                let list = self.ir.list(&(0..self.extent(id)).collect::<Vec<_>>());
                self.ir.node(Op::VConst(list), wide, &[])
            }
            Op::End => {
                let src = self.ir.mapped_sources(id, &self.map);
                self.ir.end(src[0], &src[1..])
            }
            Op::After | Op::Buffer(_) => {
                let src = [vec![self.map.or_same(src[0])], self.dependencies(&src[1..])].concat();
                self.ir.node(op, dtype, &src)
            }
            Op::Carry(_) => {
                let (init, range) = (self.aligned(src[0], &axes), self.map.or_same(src[1]));
                self.ir.node(op, wide, &[vec![init, range], self.dependencies(&src[2..])].concat())
            }
            Op::Reduce(_) => self.reduce(id, &axes),
            _ if axes.is_empty() => self.ir.rebuilt(id, &self.map),
            Op::Store => {
                let (place, value) = (self.place(src[0], &axes), self.aligned(src[1], &axes));
                let streaming = src.get(2).map(|&when| self.map.or_same(when));
                self.ir.node(op, dtype, &[place, value].into_iter().chain(streaming).collect::<Vec<_>>())
            }
            Op::Index => self.place(id, &axes),
            _ => {
                let mut new = self.ir.mapped_sources(id, &self.map);
                for at in 0..self.ir.body(id).len() {
                    if self.ir[src[at]].dtype.is_data() {
                        new[at] = self.aligned(src[at], &axes);
                    }
                }
                self.ir.node(op, if dtype.is_data() { wide } else { dtype }, &new)
            }
        }
    }

    /// An `INDEX` with an offset for each lane. A gate that is the same in all of them stays a scalar.
    fn place(&mut self, id: Id, axes: &[Id]) -> Id {
        let [buffer, offset, gate] = self.ir[id].src[..] else {
            unreachable!("stage 1 flattens every INDEX")
        };
        let gate = if self.lanes_among(self.ir.live(gate)).is_empty() {
            self.map.or_same(gate)
        } else {
            self.aligned(gate, axes)
        };
        let src = [self.map.or_same(buffer), self.aligned(offset, axes), gate];
        self.ir.node(Op::Index, self.ir[id].dtype.with_lanes(self.width(axes)), &src)
    }

    /// A reduction with an accumulator for each lane. If it closes lanes, a second one with no ranges folds them:
    /// its terms have the lanes of each result side by side.
    fn reduce(&mut self, id: Id, kept: &[Id]) -> Id {
        let (terms, slots) = (self.ir.body(id).to_vec(), self.ir.slots(id));
        let folded = self.lanes_among(self.ir.closed(id));
        let all = self.lanes_among(&[kept, &folded].concat());
        let dots = self.dots(id, &all);
        let (terms, each) =
            dots.unwrap_or_else(|| (terms.iter().map(|&term| self.aligned(term, &all)).collect(), 1));
        let loops = self.ir.only_ranges(&self.ir.mapped_sources(id, &self.map)[terms.len()..]);
        let reduce = self.ir.reduce(&slots, &terms, &loops);
        if folded.is_empty() {
            return reduce;
        }
        let order = self.alignment(&all, &[kept, &folded].concat()).into_iter().step_by(each as usize);
        let order: Vec<i64> = order.map(|lane| lane / i64::from(each)).collect();
        let results = if loops.is_empty() { terms } else { self.ir.results(reduce) };
        let terms: Vec<Id> = results.into_iter().map(|result| self.ir.gep(result, &order)).collect();
        self.ir.reduce(&slots, &terms, &[])
    }
}
