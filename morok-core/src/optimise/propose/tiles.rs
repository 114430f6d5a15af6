//! The candidates that keep a tile of accumulators for the reductions in a nest: columns, and contractions.

use super::{Mapping, Proposer, STAGED_REUSE, STREAMED_TERMS};
use crate::access::{Roles, Step, is_seldom};
use crate::cost::{Layout, Width};
use crate::ir::{AxisKind, Id, Ir, Op, OpSet};
use crate::optimise::{Form, rows};
use crate::tuning::Knob;

/// The most rows of outputs in a cache tile. Packing costs about six rows' work.
const TILE_ROWS: u32 = 528;
/// From this many elements between terms, each has a cache line of its own, and those may share few sets.
const FAR_STRIDE: f64 = 64.0;

impl Proposer<'_> {
    /// The innermost reductions in the nest that vary with a loop, the one with the most terms first.
    pub(super) fn leaves(&self, lanes: Id) -> Vec<Id> {
        let (ir, survey) = (&*self.ir, self.survey);
        let is_leaf = |&id: &Id| {
            matches!(ir[id].op, Op::Reduce(_))
                && ir.varies(id, lanes)
                && survey.children(ir, id).is_empty()
                && !is_seldom(ir, id)
        };
        let mut leaves: Vec<Id> =
            survey.inside(ir, self.nest).into_iter().map(|pair| pair.0).filter(is_leaf).collect();
        leaves.sort_by(|&a, &b| self.terms(b).total_cmp(&self.terms(a)));
        leaves
    }

    fn terms(&self, reduce: Id) -> f64 {
        self.ir.closed(reduce).iter().map(|&range| self.survey.extent(range)).product()
    }

    /// The reductions in the nest that hold another, as that over the groups of a quantised product does. The outermost is first.
    fn reductions_round(&self, reduce: Id) -> Vec<Id> {
        let (ir, survey) = (&*self.ir, self.survey);
        let loops = survey.scopes.chain(survey.scopes.of(ir, reduce));
        let holds = |&id: &Id| {
            matches!(ir[id].op, Op::Reduce(_)) && ir.closed(id).iter().any(|range| loops.contains(range))
        };
        survey.inside(ir, self.nest).into_iter().map(|pair| pair.0).filter(holds).collect()
    }

    /// Whether a reduction can be moved outside the loops of the nest.
    fn can_lift(&self, reduce: Id) -> bool {
        let (ir, terms) = (&*self.ir, self.ir.closed(reduce));
        ir[self.nest].op == Op::End
            && ir
                .closed(self.nest)
                .iter()
                .chain(terms)
                .all(|&range| !ir.reaches(ir.extent(range), OpSet::MEMORY))
            && terms.iter().all(|&range| terms.iter().all(|&other| !ir.varies(ir.extent(range), other)))
            && self.survey.children(ir, self.nest).contains(&reduce)
    }

    /// A walk along a few rows at a time, for a reduction that steps from row to row of what the lanes run along.
    pub(super) fn columns(&self, range: Id) -> Vec<Mapping> {
        let (ir, mut varying) = (&*self.ir, self.survey.children(self.ir, self.nest));
        varying.retain(|&child| ir.varies(child, range) && !is_seldom(ir, child));
        let [reduce] = varying[..] else { return Vec::new() };
        let is_legal = self.leaves(range) == [reduce]
            && self.can_lift(reduce)
            && ir.closed(self.nest).last() == Some(&range);
        let Some(&first) = ir
            .closed(reduce)
            .first()
            .filter(|&&first| is_legal && self.survey.extent(first) > STREAMED_TERMS as f64)
        else {
            return Vec::new();
        };
        let length = (self.target.l1_bytes / 4 / accumulator_bytes(ir, reduce)) as f64;
        let tiles = vec![(range, length), (first, STREAMED_TERMS as f64)];
        let lifted = Some((reduce, STREAMED_TERMS as f64 * self.terms(reduce) / self.survey.extent(first)));
        let mapping = |lanes: Width| Mapping {
            reductions: vec![reduce],
            layout: Layout { tiles: tiles.clone(), lifted, ..Layout::default() },
            // A border is not lifted, so it walks its few columns from top to bottom. Many of those are better masked.
            ..Mapping::new(
                Form::Columns,
                Some(Width { is_padded: self.survey.extent(range) < f64::from(8 * lanes.factor), ..lanes }),
                None,
            )
        };
        self.vectors(range, &[1, 4]).filter(|width| width.lanes == self.target.lanes).map(mapping).collect()
    }

    /// Register tiles, for reductions whose operands are each reused along the lanes or along some rows.
    pub(super) fn contractions(&self, lanes: Id) -> Vec<Mapping> {
        let (ir, survey, reductions) = (&*self.ir, self.survey, self.leaves(lanes));
        let Some(&reduce) = reductions.first() else { return Vec::new() };
        let outside = survey.scopes.depth(survey.scopes.of(ir, self.nest)) as usize;
        let loops = &survey.scopes.chain(survey.scopes.of(ir, reduce))[outside..];
        let is_free = |&range: &Id| survey.obstacle(range).is_none();
        let rows = Roles::of(ir, reduce, loops)
            .opposite(lanes)
            .filter(is_free)
            .max_by(|&a, &b| survey.extent(a).total_cmp(&survey.extent(b)));
        let is_ordered = loops.iter().any(|&range| ir.axis_kind(range) == Some(AxisKind::Ordered));
        let Some(rows) = rows.filter(|_| !is_ordered) else { return Vec::new() };

        let height = survey.extent(rows);
        // The tallest tile that is no taller than `most`, and that cuts the rows evenly.
        let even = |most: u32| (height / (height / f64::from(most)).ceil()).ceil() as u32;
        let (mut shapes, tallest) = (Vec::new(), if self.target.is_fallback { 4 } else { 14 });
        let each = accumulator_bytes(ir, reduce) as u32 / 4;
        let slots: u32 = reductions.iter().map(|&reduce| ir.body(reduce).len() as u32).max().unwrap_or(1);
        for vectors in self.values(Knob::TileVectors, &[1, 2, 3, 4]) {
            // One register holds the broadcast. A tile that leaves no other free makes the allocator spill an accumulator.
            let most =
                (((self.target.registers - 2) / (vectors * each)).saturating_sub(1) / slots).min(tallest);
            let is_set = self.tuning.get(Knob::TileVectors).is_some();
            if is_set
                || vectors == 1
                || most > 0 && f64::from((vectors - 1) * self.target.lanes) < survey.extent(lanes)
            {
                let tall = self.tuning.get(Knob::TileRows).unwrap_or(even(most.max(1)));
                // One tile of rows has no others to share a packed operand with.
                let is_one_tile = ir.as_int(ir.extent(rows)).is_some_and(|height| height <= tall.into());
                shapes.extend(
                    self.values(Knob::Pack, if is_one_tile { &[0] } else { &[0, 1] })
                        .into_iter()
                        .map(|packs| (tall, vectors * self.target.lanes, packs != 0)),
                );
            }
        }
        let mapping = |(tall, wide, packs): (u32, u32, bool)| {
            let lanes = Width { range: lanes, factor: wide, lanes: self.target.lanes, is_padded: true };
            let rows = Self::rows(rows, tall, true);
            let stages_rows = self.stages_rows(reduce, lanes);
            let mut layout =
                Layout { packs_across: packs.then_some(rows.range), stages_rows, ..Layout::default() };
            self.cache_tiles(&reductions, [rows.range, lanes.range], &mut layout);
            Mapping {
                reductions: reductions.clone(),
                layout,
                ..Mapping::new(Form::Contraction { packs }, Some(lanes), Some(rows))
            }
        };
        shapes.into_iter().map(mapping).collect()
    }

    /// Whether to compute into scratch what the rows of a contraction broadcast, if it is masked, computed, or far
    /// apart from one term to the next.
    fn stages_rows(&self, reduce: Id, lanes: Width) -> bool {
        let (ir, terms) = (&*self.ir, self.ir.closed(reduce));
        let is_plain = |id: Id| ir.is_read(id) && ir.is_true(ir.gate(id));
        let is_near = |id: Id| match self.survey.step(id, terms[terms.len() - 1]) {
            step @ (Step::Constant(_) | Step::Symbolic(_)) => {
                step.likely().is_some_and(|step| step.abs() < FAR_STRIDE)
            }
            _ => false,
        };
        let is_reused = self.survey.extent(lanes.range) >= STAGED_REUSE as f64 * f64::from(lanes.factor)
            && self.terms(reduce) >= 16.0;
        let is_worth = |id: Id| is_reused && !(is_plain(id) && is_near(id));
        rows::operands(ir, reduce, lanes.range).into_iter().any(is_worth)
    }

    /// Gives a contraction tiles, in which some terms of the vectorised operand stay in the second-level cache.
    fn cache_tiles(&self, reductions: &[Id], [rows, lanes]: [Id; 2], layout: &mut Layout) {
        let (ir, survey, machine, reduce) = (&*self.ir, self.survey, &self.target.machine, reductions[0]);
        let (bytes, terms) = (accumulator_bytes(ir, reduce), ir.closed(reduce));
        let around = self.reductions_round(reduce);
        let outermost = around.first().copied().unwrap_or(reduce);
        let is_small =
            self.terms(reduce) * survey.extent(lanes) * bytes as f64 <= self.target.l1_bytes as f64 / 2.0;
        // Tiles would keep a small product on plain arrays from folding into its caller.
        if ir.options.inline && is_small || !ir.closed(self.nest).contains(&rows) || !self.can_lift(outermost)
        {
            return;
        }
        let is_plain = |&id: &Id| {
            !ir.varies(id, lanes) || survey.step(id, lanes) == Step::Constant(1) && ir.is_true(ir.gate(id))
        };
        let is_streamed =
            layout.packs_across.is_none() && !is_small && survey.accesses(ir, reduce).iter().all(is_plain);
        let usual = if is_streamed {
            2 * STREAMED_TERMS
        } else {
            (self.target.l1_bytes / 32 / bytes).min(2 * machine.tile_block)
        };
        let depth = self.tuning.get(Knob::Depth).map_or(usual as f64, f64::from);
        // The terms are cut along the outermost loop that leaves no more than a tile's worth inside it.
        let (mut cut, mut later) = (terms[0], 1.0);
        for &range in terms[1..].iter().rev() {
            if later * survey.extent(range) > 1.5 * depth || ir[ir.extent(range)].max > 1 << 14 {
                cut = range;
                break;
            }
            later *= survey.extent(range);
        }
        let all = around.iter().flat_map(|&outer| ir.closed(outer)).chain(terms);
        let most_terms: f64 = all.map(|&range| ir.likely_most(ir.extent(range))).product();
        // Only one reduction can have the loops of the nest inside it.
        let lifts = most_terms > 1.5 * depth && reductions.len() == 1 && around.is_empty();
        let block = machine.tile_block as f64;
        let held =
            if lifts { depth.max(block) } else { (most_terms * reductions.len() as f64).max(block / 2.0) };
        let widest = (self.target.l2_bytes as f64 / 2.0 / held / bytes as f64).floor();
        let (tallest, widest) = (
            self.tuning.get(Knob::BlockRows).unwrap_or(TILE_ROWS),
            self.tuning.get(Knob::BlockColumns).map_or(widest, f64::from),
        );
        layout.tiles = vec![(rows, tallest.into()), (lanes, widest.max(1.0))];
        if lifts {
            layout.tiles.push((cut, (depth / later).floor().max(1.0)));
            layout.lifted = Some((reduce, depth));
        }
    }
}

/// The bytes of the widest accumulator of a reduction, as registers hold it.
fn accumulator_bytes(ir: &Ir, reduce: Id) -> i64 {
    ir.body(reduce).iter().map(|&term| ir[term].dtype.elem().bytes().max(4) as i64).max().unwrap_or(4)
}
