//! The candidates for a nest. Each form offers what is legal, and leaves it to the price to say what pays.

mod tiles;

use super::Form;
use crate::access::{Dots, Step, Survey, lane_bytes};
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
/// The rows of results that a transpose writes before it goes back for the next run, and the length of that.
const TRANSPOSE_TILE: [f64; 2] = [256.0, 1024.0];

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
            for rows in
                [None].into_iter().chain(unrolled.into_iter().chain(self.chains_beside(lanes)).map(Some))
            {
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

    /// Rows whose folds run side by side, where the lanes are too few for several vectors to hide each step's wait.
    fn chains_beside(&self, lanes: Id) -> Vec<Width> {
        let (ir, survey) = (&*self.ir, self.survey);
        let [.., rows, last] = *ir.closed(self.nest) else { return Vec::new() };
        let is_chain = |&child: &Id| ir[child].op == Op::Fold && ir.varies(child, rows);
        let is_wanted = last == lanes
            && !self.has_rows
            && ir[self.nest].op == Op::End
            && survey.extent(lanes) < f64::from(2 * self.target.lanes)
            && survey.extent(rows) > SHORT_AXIS
            && survey.obstacle(rows).is_none()
            && survey.children(ir, self.nest).iter().any(is_chain);
        let counts = self.values(Knob::Rows, &[2, 4]).into_iter().filter(|&count| is_wanted && count > 1);
        counts.map(|count| Self::rows(rows, count, true)).collect()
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
        let is_grouped =
            |&id: &Id| [terms, range].map(|range| survey.step(id, range)) == [1, count].map(Step::Constant);
        (ir.slots(reduce).iter().all(|slot| slot.is_plain())
            && survey.accesses(ir, reduce).iter().any(is_grouped))
        .then(|| {
            let lanes =
                Width { range, factor: self.target.lanes, lanes: self.target.lanes, is_padded: false };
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
