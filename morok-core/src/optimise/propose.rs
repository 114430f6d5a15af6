//! The candidates for a nest. Each form offers what is legal, and leaves it to the price to say what pays.

use super::{Form, rows};
use crate::access::{Dots, Roles, Step, Survey, is_seldom, lane_bytes};
use crate::cost::{LINE, Layout, Width, work_of};
use crate::ir::{AxisKind, Id, Ir, Op, OpSet};
use crate::scalar::Elem;
use crate::schedule::SHORT_AXIS;
use crate::target::Target;
use crate::tuning::{Knob, Tuning};

/// The rows of an operand that one pass of an unpacked reduction walks together. Each is a memory stream.
pub(super) const STREAMED_TERMS: i64 = 8;
/// The register tiles that must share the rows which are computed into scratch.
pub(super) const STAGED_REUSE: i64 = 3;
/// The most rows of outputs in a cache tile. Packing costs about six rows' work.
const TILE_ROWS: u32 = 528;
/// The rows of results that a transpose writes before it goes back for the next run, and the length of that.
const TRANSPOSE_TILE: [f64; 2] = [256.0, 1024.0];
/// From this many elements between terms, each has a cache line of its own, and those may share few sets.
const FAR_STRIDE: f64 = 64.0;

/// The most terms of a reduction that can lie in the lanes of the loop round it.
pub(super) const SHORT_GROUP: i64 = 16;
/// The longest step of narrow lanes.
const MOST_NARROW_LANES: u32 = 64;

/// A candidate, in terms of the kernel's nodes.
#[derive(Clone, Debug)]
pub(super) struct Mapping {
    pub form: Form,
    pub lanes: Option<Width>,
    pub rows: Option<Width>,
    /// The reductions that it arranges, the one with the most terms first.
    pub reductions: Vec<Id>,
    /// Its tiles and its packing. Those widths are not yet in it.
    pub layout: Layout,
}

impl Mapping {
    fn new(form: Form, lanes: Option<Width>, rows: Option<Width>) -> Self {
        Self { form, lanes, rows, reductions: Vec::new(), layout: Layout::default() }
    }
}

pub(super) struct Proposer<'a> {
    pub ir: &'a mut Ir,
    pub survey: &'a Survey,
    pub target: &'a Target,
    /// The settings that narrow the candidates.
    pub tuning: &'a Tuning,
    pub nest: Id,
    /// Whether the nest is inside a register tile already.
    pub has_rows: bool,
}

impl Proposer<'_> {
    /// Every candidate, the plain scalar one first.
    pub fn all(mut self) -> Vec<Mapping> {
        let mut all = vec![Mapping::new(Form::Scalar, None, None)];
        all.extend(self.walked_rows().into_iter().map(|rows| Mapping::new(Form::Scalar, None, Some(rows))));
        let mut free = self.ir.closed(self.nest).to_vec();
        free.retain(|&range| self.survey.obstacle(range).is_none());
        for &lanes in free.iter().rev() {
            let unrolled = self.short_axis(Some(lanes));
            for rows in [None].into_iter().chain(unrolled.map(Some)) {
                all.extend(
                    self.vectors(lanes, &[1, 2, 4])
                        .map(|lanes| Mapping::new(Form::Vectors, Some(lanes), rows)),
                );
            }
            if !self.has_rows {
                all.extend(self.groups(lanes));
                all.extend(self.contractions(lanes));
            }
            if !self.has_rows && self.ir[self.nest].op == Op::End {
                all.extend(self.transposes(lanes).into_iter().chain(self.columns(lanes)));
                all.extend(self.stencils(lanes));
            }
        }
        all
    }

    /// The value that a setting has, or else the usual ones.
    fn values(&self, knob: Knob, usual: &[u32]) -> Vec<u32> {
        let usual = match knob {
            Knob::Rows if self.target.is_fallback => &[],
            Knob::Vectors | Knob::TileVectors if self.target.is_fallback => &usual[..1],
            _ => usual,
        };
        self.tuning.get(knob).map_or_else(|| usual.to_vec(), |value| vec![value])
    }

    /// Steps of so many vectors, but for those that the loop is too short to fill.
    fn vectors(&self, range: Id, usual: &[u32]) -> impl Iterator<Item = Width> + use<> {
        let (extent, most) = (self.survey.extent(range), self.ir[self.ir.extent(range)].max);
        let (mut all, narrow) =
            (Vec::new(), Some(self.most_lanes(range)).filter(|&lanes| lanes > self.target.lanes));
        for lanes in [self.target.lanes].into_iter().chain(narrow) {
            let fills = |&vectors: &u32| vectors == usual[0] || f64::from(vectors * lanes) <= extent;
            for vectors in
                self.values(Knob::Vectors, &usual.iter().copied().filter(fills).collect::<Vec<_>>())
            {
                all.push(Width {
                    range,
                    factor: vectors * lanes,
                    lanes,
                    is_padded: most < i128::from(vectors * lanes),
                });
            }
        }
        // Narrow lanes have no masks. A border has ordinary vectors, but a padded loop would not.
        all.retain(|width| {
            width.lanes == self.target.lanes || !width.is_padded && width.factor <= MOST_NARROW_LANES
        });
        all.into_iter()
    }

    fn rows(range: Id, factor: u32, is_padded: bool) -> Width {
        Width { range, factor, lanes: 1, is_padded }
    }

    /// A short loop, unrolled whole, so that what is the same along it is done once.
    fn short_axis(&self, lanes: Option<Id>) -> Option<Width> {
        let ir = &*self.ir;
        let whole = |&range: &Id| {
            let extent = ir
                .as_int(ir.extent(range))
                .filter(|&extent| (2.0..=SHORT_AXIS).contains(&(extent as f64)))?;
            (Some(range) != lanes && self.survey.obstacle(range).is_none())
                .then(|| Self::rows(range, extent as u32, false))
        };
        ir.closed(self.nest)
            .iter()
            .rev()
            .find_map(whole)
            .filter(|_| !self.has_rows && ir[self.nest].op == Op::End)
    }

    /// The rows that the nests inside could walk together.
    fn walked_rows(&self) -> Vec<Width> {
        let (ir, children) = (&*self.ir, self.survey.children(self.ir, self.nest));
        let last = ir.closed(self.nest).last().copied().filter(|&last| self.survey.obstacle(last).is_none());
        let is_row = |&child: &Id, last: Id| ir[child].op != Op::End && ir.varies(child, last);
        let mut all = Vec::from_iter(self.short_axis(None));
        if let Some(last) = last.filter(|&last| children.iter().any(|child| is_row(child, last)))
            && !self.has_rows
            && ir[self.nest].op == Op::End
        {
            let usual = if self.survey.extent(last) > SHORT_AXIS { &[2, 4][..] } else { &[] };
            all.extend(
                self.values(Knob::Rows, usual)
                    .into_iter()
                    .filter(|&rows| rows > 1)
                    .map(|rows| Self::rows(last, rows, true)),
            );
        }
        all
    }

    /// The most lanes that a register can have along a loop, apart from the masks that only its border has.
    fn most_lanes(&self, range: Id) -> u32 {
        let (ir, mut bytes) = (&*self.ir, if self.target.has_narrow_lanes { 1 } else { 4 });
        let dots = Dots::of(ir, self.target, self.nest);
        bytes = bytes.max(dots.as_ref().map_or(1, |dots| dots.bytes));
        for (id, _) in self.survey.inside(ir, self.nest) {
            if bytes < 4
                && dots.as_ref().is_none_or(|dots| !dots.wide.contains(&id))
                && ir.varies(id, range)
                && ir.reaches(id, OpSet::MEMORY)
            {
                let is_masked = ir[id].op == Op::Index
                    && ir.varies(ir.gate(id), range)
                    && ir.reaches(ir.gate(id), OpSet::MEMORY);
                bytes = bytes.max(if is_masked { 4 } else { lane_bytes(ir, id) });
            }
        }
        self.target.lanes * 4 / bytes
    }

    /// Vectors that have the terms of a short reduction in their lanes too, where those of the next iteration follow them in
    /// memory. The sums of a whole vector of groups are then folded together.
    fn groups(&self, range: Id) -> Option<Mapping> {
        let (ir, survey) = (&*self.ir, self.survey);
        let [reduce] = self.leaves(range)[..] else { return None };
        let [terms] = *ir.closed(reduce) else { return None };
        let count = ir.as_int(ir.extent(terms))?;
        ((2..=SHORT_GROUP).contains(&count) && count.count_ones() == 1).then_some(())?;
        let is_grouped = |&id: &Id| [terms, range].map(|range| survey.step(id, range)) == [1, count].map(Step::Constant);
        (ir.slots(reduce).iter().all(|slot| slot.is_plain()) && survey.accesses(ir, reduce).iter().any(is_grouped)).then(|| {
            let lanes = Width { range, factor: self.target.lanes, lanes: self.target.lanes, is_padded: false };
            Mapping::new(Form::Groups, Some(lanes), Some(Self::rows(terms, count as u32, false)))
        })
    }

    /// Blocks of one vector's side, or as wide as a cache line of the result.
    fn transposes(&self, range: Id) -> Vec<Mapping> {
        let Some((rows, reads)) = transposed_reads(self.ir, self.survey, self.target, self.nest, range)
        else {
            return Vec::new();
        };
        let (lanes, line) =
            (self.target.lanes, (LINE / self.ir[reads[0]].dtype.elem().bytes().max(4)) as u32);
        let mut widths = vec![lanes, line.clamp(lanes, 2 * lanes)];
        widths.dedup();
        // Scratch is in the cache already, and twice the rows might not stay there until their lines are used up.
        widths.truncate(if self.ir.is_invariant(self.nest) { 2 } else { 1 });
        let block = |factor: u32| {
            let [rows, lanes] = [(rows, lanes), (range, factor)].map(|(range, factor)| Width {
                range,
                factor,
                lanes,
                is_padded: true,
            });
            let tiles = vec![(lanes.range, TRANSPOSE_TILE[0]), (rows.range, TRANSPOSE_TILE[1])];
            Mapping {
                layout: Layout { tiles, ..Layout::default() },
                ..Mapping::new(Form::Transpose, Some(lanes), Some(rows))
            }
        };
        widths.into_iter().map(block).collect()
    }

    /// Several rows together, if each reads some of what the next one does.
    fn stencils(&mut self, lanes: Id) -> Vec<Mapping> {
        let (ir, survey) = (&mut *self.ir, self.survey);
        let [.., rows, last] = *ir.closed(self.nest) else { return Vec::new() };
        let mut reads = survey.accesses(ir, self.nest);
        reads.retain(|&id| ir.is_read(id) && ir.varies(id, rows) && ir.varies(id, lanes));
        let is_plain =
            last == lanes && survey.obstacle(rows).is_none() && survey.children(ir, self.nest).is_empty();
        if !is_plain || reads.iter().all(|&read| survey.access(read).leader == read) {
            return Vec::new();
        }
        let mut values = survey.body(Some(lanes)).to_vec();
        values.retain(|&id| ir.varies(id, rows) && ir.reaches(id, OpSet::MEMORY) && ir[id].dtype.is_data());
        let next_row = ir.add(rows, 1);
        let mut shared = ir.copy(&values, &[(rows, next_row)]);
        shared.iter_mut().chain(&mut values).for_each(|id| *id = ir.simplify(*id));
        shared.retain(|id| values.contains(id));
        let [shared, all] = [shared, values].map(|ids| ids.iter().map(|&id| work_of(ir, id)).sum::<f64>());
        let layout = Layout { shared: shared / all.max(1.0), ..Layout::default() };
        let line = ((LINE / ir[reads[0]].dtype.elem().bytes().max(4)) as u32 / self.target.lanes).max(1);
        let (most, mut all) = (ir[ir.extent(rows)].max, Vec::new());
        for height in
            self.values(Knob::Rows, &[3, 6]).into_iter().filter(|&height| height > 1 && shared > 0.0)
        {
            let rows = Some(Self::rows(rows, height, most < height.into()));
            let mapping =
                |lanes| Mapping { layout: layout.clone(), ..Mapping::new(Form::Stencil, Some(lanes), rows) };
            all.extend(self.vectors(lanes, &[1, line][..1 + usize::from(line > 1)]).map(mapping));
        }
        all
    }

    /// The innermost reductions in the nest that vary with a loop, the one with the most terms first.
    fn leaves(&self, lanes: Id) -> Vec<Id> {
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
        let holds = |&id: &Id| matches!(ir[id].op, Op::Reduce(_)) && ir.closed(id).iter().any(|range| loops.contains(range));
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
    fn columns(&self, range: Id) -> Vec<Mapping> {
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
    fn contractions(&self, lanes: Id) -> Vec<Mapping> {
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
        let is_reused =
            self.survey.extent(lanes.range) >= STAGED_REUSE as f64 * f64::from(lanes.factor) && self.terms(reduce) >= 16.0;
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
        if ir.options.inline && is_small || !ir.closed(self.nest).contains(&rows) || !self.can_lift(outermost) {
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

/// If a nest without inner loops is contiguous along `lanes` but for some reads, which are contiguous along another
/// of its loops: that loop, and those reads.
pub(super) fn transposed_reads(
    ir: &Ir,
    survey: &Survey,
    target: &Target,
    nest: Id,
    lanes: Id,
) -> Option<(Id, Vec<Id>)> {
    let mut reads = survey.accesses(ir, nest);
    reads.retain(|&id| !survey.step(id, lanes).is_adjacent());
    let is_block = |&range: &Id| {
        let is_along = |&id: &Id| {
            ir.is_read(id) && ir[id].dtype.elem() != Elem::Bool && survey.step(id, range) == Step::Constant(1)
        };
        range != lanes
            && survey.obstacle(range).is_none()
            && survey.extent(range) >= f64::from(target.lanes)
            && reads.iter().all(is_along)
    };
    let ranges = ir.closed(nest);
    let is_square = ranges.iter().all(|&range| {
        ir.axis_kind(range) == Some(AxisKind::Loop)
            && ranges.iter().all(|&other| !ir.varies(ir.extent(range), other))
    });
    let rows = ranges.iter().copied().find(is_block)?;
    (!reads.is_empty() && is_square && survey.children(ir, nest).is_empty()).then_some((rows, reads))
}
