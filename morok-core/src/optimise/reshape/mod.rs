//! Other shapes for the loops of a kernel. Each is built wherever it is legal, and kept if it lowers the kernel's price.

mod edges;
mod order;
mod phases;
mod steps;
mod written;

use super::rank::Ranking;
use super::{Form, Plan};
use crate::access::Survey;
use crate::ir::{Id, IdMap, Ir, Op, OpSet};
use crate::rewrite::merge_ranges;
use crate::target::Target;
use crate::tuning::Knob;

/// A new shape must be likely to take no more than this share of the time, since it has more code and more loops.
pub(super) const MOST_KEPT: f64 = 0.85;

/// Gives a nest another shape.
type Shape = fn(&mut Reshaper<'_>, Id) -> Option<Id>;

/// Each shape, after what `explain` says of it, and whether it is tried on a nest that would have register tiles.
const SHAPES: [(&str, Shape, bool); 6] = [
    ("loops are put in the order of their strides", order::by_strides, false),
    (
        "the edges have loops of their own, so that the interior needs no clamp, wrap or mask",
        edges::apart,
        false,
    ),
    ("a loop is split by the divisor in its subscripts", phases::split, false),
    ("short loops are written out", written::out, true),
    ("columns take a few steps at a time, so that memory is walked in order", steps::in_order, false),
    (
        "bands of rows are transposed into scratch, so that their steps run side by side",
        steps::transposed,
        false,
    ),
];

struct Reshaper<'a> {
    ir: &'a mut Ir,
    plan: &'a mut Plan,
    target: &'a Target,
    survey: &'a Survey,
}

/// The kernel in its cheapest shape.
pub(super) fn reshape(ir: &mut Ir, plan: &mut Plan, target: &Target, mut ranking: Ranking) -> Ranking {
    for (note, shape, replaces_tiles) in
        SHAPES.into_iter().filter(|_| !target.is_fallback && !ir.options.inline).collect::<Vec<_>>()
    {
        let (sink, mut own_plan) = (ranking.sink, plan.clone());
        let (mut nests, mut pairs) = (ranking.survey.nests(ir, None), Vec::new());
        // A nest that is replaced takes those inside it along as they are.
        while let Some(nest) = nests.pop() {
            let is_tiled = !replaces_tiles
                && matches!(ranking.best(ir, target, nest).form, Form::Contraction { .. } | Form::Transpose);
            let mut reshaper = Reshaper { ir, plan: &mut own_plan, target, survey: &ranking.survey };
            match if is_tiled { None } else { shape(&mut reshaper, nest) } {
                Some(new) => pairs.push((nest, new)),
                None => nests.extend(ranking.survey.children(ir, nest)),
            }
        }
        if pairs.is_empty() {
            continue;
        }
        pairs.sort_unstable();
        let new = pairs.iter().rev().fold(sink, |sink, &pair| ir.replace(sink, &[pair]));
        let new = ir.simplify(new);
        let new = merge_ranges(ir, new, OpSet::CLOSERS);
        let mut other = Ranking::new(ir, new);
        let [old, new] = [&mut ranking, &mut other].map(|ranking| ranking.price(ir, target));
        // The data may well be nearer than the model has it, and then the instructions set the pace.
        let pays = new.cycles() <= MOST_KEPT * old.cycles()
            || new.cycles() <= old.cycles() && 2.0 * new.arithmetic <= old.arithmetic;
        if ir.options.tuning.decide(Knob::Reshape, pays) {
            (ranking, *plan) = (other, own_plan);
            plan.note(note.into());
        }
    }
    ranking
}

/// A nest in which every loop has an axis of its own, so that it can be mapped unlike the one that it is a copy of.
fn with_own_axes(ir: &mut Ir, plan: &mut Plan, nest: Id) -> Id {
    let mut own = IdMap::<()>::default();
    let is_inside = |id: Id| id == nest || ir.live(id).iter().any(|range| !ir.live(nest).contains(range));
    for closer in ir.walk(nest, is_inside) {
        ir.closed(closer).iter().for_each(|&range| _ = own.insert(range, ()));
    }
    ir.transform(nest, OpSet::RANGE, |ir, old, src| match ir[old].op {
        Op::Range { axis, kind, .. } if own.contains(old) => ir.range(src[0], plan.axis_like(axis), kind),
        _ => ir.with_sources(old, src),
    })
}

impl Reshaper<'_> {
    /// Whether a loop has so many times the iterations of a short one, and its length is not read from data.
    fn is_long(&self, range: Id, times: f64) -> bool {
        self.survey.extent(range) >= times * f64::from(self.target.machine.short_loop)
            && !self.ir.reaches(self.ir.extent(range), OpSet::MEMORY.union(OpSet::INEXACT))
    }

    /// A nest whose loop is about to become two, and that loop. One that threads would have shared is cut into tiles first.
    fn in_tiles(&mut self, nest: Id, range: Id, multiple: i64) -> Option<(Id, Id)> {
        let size = (self.target.l1_bytes / 8 / multiple).max(1) * multiple;
        let is_shared = self.ir[nest].op == Op::End
            && self.ir.is_invariant(nest)
            && self.ir.is_fixed(self.ir.extent(range));
        let is_first = self.ir.closed(nest)[0] == range;
        if !is_shared
            || self.ir.likely_most(self.ir.extent(range)) < size as f64 * if is_first { 0.0 } else { 4.0 }
        {
            return Some((nest, range));
        }
        let others = self.survey.runs(self.ir.closed(nest).last().copied()) / self.survey.runs(Some(range));
        let size = ((size as f64 / others) as i64 / multiple).max(1) * multiple;
        let axis = self.plan.tiles_of(self.ir.axis(range).unwrap_or_default());
        let cut = self.ir.tiles(range, size, axis);
        let nest = self.ir.recount(nest, range, cut.counter, &[cut.tile, cut.part]);
        // Simplifying a formula of the loop would otherwise give it another range.
        let [nest, part] = [nest, cut.part].map(|id| self.ir.simplify(id));
        self.ir.closed(nest).contains(&part).then_some((nest, part))
    }
}
