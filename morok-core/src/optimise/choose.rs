//! Chooses the actions for a kernel, nest by nest.

use super::lanes::{self, Choice};
use super::memory::LINE;
use super::regroup::regroup;
use super::survey::{Survey, price};
use super::{Action, Plan, fission};
use crate::access::stride;
use crate::ir::reduction::Slot;
use crate::ir::{Axis, Id, IdMap, Ir, Op, OpSet};
use crate::scalar::Elem;
use crate::schedule::SHORT_AXIS;
use crate::target::Target;
use crate::tuning::Knob;

/// The rows of a reduction that are walked at once, to keep several memory streams going.
const STREAMED_ROWS: u32 = 4;

/// The most code, in additions, that is repeated only so that its vectors can be paired.
const PAIRED_WEIGHT: f64 = 400.0;

pub(super) struct Chooser<'a> {
    pub ir: &'a mut Ir,
    pub target: &'a Target,
    pub survey: Survey,
    pub plan: Plan,
    choices: IdMap<Choice>,
    /// The factor of each range that is widened.
    factors: IdMap<u32>,
    /// How many of the outer loops of a reduction are already in blocks.
    pub blocked: IdMap<usize>,
    /// Reductions whose accumulators are a whole register tile.
    pub in_registers: IdMap<()>,
    /// The nest that threads can share, and its loops that they can, if they have been rearranged.
    pub root: Option<Id>,
    pub tasks: Option<Vec<(Axis, Id, Option<Id>)>>,
}

/// Merges and splits the loops of a kernel whose ranges have the axes `0..axes`, and plans the result.
pub fn choose(ir: &mut Ir, sink: Id, axes: Axis, target: &Target, threaded: bool) -> (Id, Plan) {
    let (mut sink, mut plan) = (regroup(ir, sink, target), Plan { axes, ..Plan::default() });
    let mut survey = Survey::new(ir, sink);
    let mut choices = lanes::choose(ir, &survey, target);
    let split = fission::split(ir, sink, &mut plan, target, &survey, &choices);
    if split != sink {
        sink = ir.simplify(split);
        survey = Survey::new(ir, sink);
        choices = lanes::choose(ir, &survey, target);
    }
    let root = Some(&ir[sink].src[..])
        .and_then(|effects| if let [nest] = effects { Some(*nest) } else { None })
        .filter(|&nest| ir[nest].op == Op::End);
    let mut chooser = Chooser {
        ir,
        target,
        survey,
        plan,
        choices,
        factors: IdMap::default(),
        blocked: IdMap::default(),
        in_registers: IdMap::default(),
        root,
        tasks: None,
    };
    for nest in chooser.survey.nests(chooser.ir, None) {
        chooser.nest(nest, 1);
    }
    for nest in chooser.ir.find(sink, OpSet::REDUCE) {
        chooser.block_sums(nest);
        chooser.block_positions(nest);
    }
    if threaded {
        chooser.threads();
    }
    // Loops are arranged and shared out before they are widened, and scratch is laid out last.
    chooser.plan.actions.sort_by_key(|action| match action {
        Action::Tile { .. } | Action::Compensate(_) | Action::Swap(..) | Action::Lift { .. } => 0,
        Action::Thread { .. } => 1,
        Action::PadTo { .. } | Action::Widen { .. } => 2,
        Action::StageRows { .. }
        | Action::Stage { .. }
        | Action::Call { .. }
        | Action::Prefetch { .. }
        | Action::Stream { .. } => 3,
    });
    (sink, chooser.plan)
}

impl Chooser<'_> {
    pub fn axis(&self, range: Id) -> Axis {
        self.ir.axis(range).expect("a closer lists only ranges")
    }

    /// The schedule's value for a knob, or else the cost model's.
    pub fn tuned(&mut self, knob: Knob, usual: u32) -> u32 {
        self.ir.options.tuning.ask(knob).unwrap_or(usual)
    }

    pub fn factor(&self, range: Id) -> u32 {
        self.factors.get(range).unwrap_or(1)
    }

    pub fn widen(&mut self, range: Id, factor: u32, vector: bool, pad: bool) -> Axis {
        self.factors.insert(range, factor);
        let pad = pad || self.ir[self.ir.extent(range)].max < i128::from(factor);
        self.plan.widen(self.axis(range), factor, vector, pad)
    }

    /// Plans a nest that is inside no vectorised loop, and inside a register tile of `rows`.
    fn nest(&mut self, nest: Id, rows: u32) {
        let Some(lanes) = self.choices.get(nest).and_then(|choice| choice.lanes) else {
            return self.defer(nest, rows);
        };
        match lanes::contraction(self.ir, &self.survey, nest, lanes) {
            Some(found) if rows == 1 => self.contraction(nest, lanes, found),
            _ => self.vectorise(nest, lanes, rows),
        }
        // A nest inside that is the same in every lane can have lanes of its own.
        let mut inside = self.survey.children(self.ir, nest);
        while let Some(child) = inside.pop() {
            if self.ir.varies(child, lanes) {
                inside.extend(self.survey.children(self.ir, child));
            } else {
                self.nest(child, self.rows_round(child));
            }
        }
    }

    /// The size of the register tile that a nest varies with.
    fn rows_round(&self, nest: Id) -> u32 {
        self.ir.live(nest).iter().map(|&range| self.factor(range)).product()
    }

    /// Leaves the lanes to the nests inside.
    fn defer(&mut self, nest: Id, rows: u32) {
        let children = self.survey.children(self.ir, nest);
        let Some(&last) = self.ir.closed(nest).last() else { return };
        let is_vectorised =
            |child: &Id| self.choices.get(*child).is_some_and(|choice| choice.lanes.is_some());
        if !children.iter().any(is_vectorised)
            && (children.is_empty() || self.survey.obstacle(last).is_some())
        {
            let why = self
                .survey
                .obstacle(last)
                .unwrap_or("vectors would not be faster for so few elements, or such scattered ones");
            self.plan.note(format!("axis {} is scalar: {why}", self.axis(last)));
        }
        let is_row = |child: Id| {
            let is_leaf = self.survey.children(self.ir, child).is_empty() && self.ir.body(child).len() == 1;
            self.ir[child].op != Op::End && self.ir.varies(child, last) && is_leaf && is_vectorised(&child)
        };
        let is_light =
            matches!(children[..], [child] if is_row(child)) && self.survey.weight(self.ir, nest) <= 12.0;
        if rows == 1
            && self.share_short_axis(nest, None) == 1
            && is_light
            && self.ir[nest].op == Op::End
            && self.survey.obstacle(last).is_none()
            && self.survey.extent(last) >= 2.0 * f64::from(STREAMED_ROWS)
        {
            let rows = self.tuned(Knob::Rows, STREAMED_ROWS);
            if rows > 1 {
                self.widen(last, rows, false, true);
            }
        }
        for child in children {
            self.nest(child, self.rows_round(child));
        }
    }

    /// Unrolls a short loop of a nest whole if much of the work inside is the same along it, and gives its
    /// extent, or else 1.
    fn share_short_axis(&mut self, nest: Id, lanes: Option<Id>) -> u32 {
        let (ir, survey) = (&*self.ir, &self.survey);
        let is_short = |&range: &Id| {
            Some(range) != lanes
                && survey.obstacle(range).is_none()
                && ir.as_int(ir.extent(range)).is_some_and(|extent| extent as f64 <= SHORT_AXIS)
        };
        let shares_work = |&range: &Id| {
            let is_repeated = |&&(id, scope): &&(Id, Id)| {
                !ir.varies(id, range) && survey.scopes.depth(Some(scope)) > survey.scopes.depth(Some(range))
            };
            let repeated: f64 = survey
                .inside(ir, nest)
                .iter()
                .filter(is_repeated)
                .map(|&(id, scope)| price(ir, id) * survey.runs(Some(scope)))
                .sum();
            repeated >= 0.4 * survey.work(ir, nest)
        };
        let Some(range) = ir.closed(nest).iter().copied().filter(is_short).find(shares_work) else {
            return 1;
        };
        let extent = survey.extent(range) as u32;
        self.widen(range, extent, false, false);
        self.plan.note(format!(
            "axis {} is unrolled, since most of the work is the same along it",
            self.axis(range)
        ));
        extent
    }

    fn vectorise(&mut self, nest: Id, lanes: Id, rows: u32) {
        let rows = if rows == 1 { self.share_short_axis(nest, Some(lanes)) } else { rows };
        let is_store = self.ir[nest].op == Op::End;
        let varying: Vec<Id> = self
            .survey
            .children(self.ir, nest)
            .into_iter()
            .filter(|&child| self.ir.varies(child, lanes))
            .collect();
        let is_gather = |&id: &Id| !matches!(stride(self.ir, self.ir[id].src[1], lanes), Some(-1..=1));
        let gathers: Vec<Id> = self.survey.accesses(self.ir, nest).into_iter().filter(is_gather).collect();
        let has_own_plan = rows == 1
            && is_store
            && match varying[..] {
                [] => {
                    self.bytes(nest, lanes)
                        || self.transpose(nest, lanes)
                        || gathers.is_empty() && self.stencil(nest, lanes)
                }
                [child] => self.outer_reduction(nest, lanes, child) || self.bytes(nest, lanes),
                _ => self.bytes(nest, lanes),
            };
        if has_own_plan {
            return;
        }
        let accumulators = if is_store { varying } else { vec![nest] };
        let vectors = if gathers.is_empty() { self.step(nest, lanes, rows, &accumulators) } else { 1 };
        let vectors = self.tuned(Knob::Vectors, vectors);
        let inner = self.widen(lanes, vectors * self.target.lanes, true, false);
        if !gathers.is_empty() {
            self.plan.note(format!(
                "{} of the accesses along axis {} are not contiguous, and move a lane at a time",
                gathers.len(),
                self.axis(lanes)
            ));
        }
        if self.ir.closed(nest).last() == Some(&lanes) {
            let always = self.ir.bool(true);
            self.stream(nest, inner, always);
            self.prefetch(nest, lanes, inner);
        }
    }

    /// The vectors in one step of a loop. Several accumulators hide the latency of a chain of additions. Without any,
    /// a step is a cache line if nothing else would unroll the loop, or if it may be long enough to bypass the caches.
    fn step(&self, nest: Id, lanes: Id, rows: u32, accumulators: &[Id]) -> u32 {
        let (ir, width) = (&*self.ir, self.target.lanes);
        let terms = accumulators.iter().flat_map(|&nest| ir.body(nest)).filter(|&&id| ir[id].dtype.is_data());
        let registers: usize = terms.map(|&id| ir[id].dtype.elem().bytes().div_ceil(4)).sum();
        let weight = self.survey.weight(ir, nest);
        let by_lines = !self.target.unrolls
            || 4.0 * self.survey.runs(Some(lanes)) > self.target.l2_bytes as f64
            || ir[ir.extent(lanes)].min != ir[ir.extent(lanes)].max;
        // A target with routines has registers of twice its width, for which the JIT pairs vectors.
        let pairs = self.target.routines && weight <= PAIRED_WEIGHT;
        let fits = |&vectors: &u32| {
            (vectors * rows) as usize * registers <= self.target.registers as usize / 2
                && (f64::from(vectors * rows) * weight <= 64.0 || pairs && vectors == 2)
                && self.survey.extent(lanes) >= f64::from(2 * vectors * width)
                && (!accumulators.is_empty() || by_lines && (vectors * width * 4) as usize <= LINE)
        };
        [4, 2].into_iter().find(fits).unwrap_or(1)
    }

    /// Tiles some loops of a nest, and makes them its innermost, in this order.
    pub fn tile_nest(&mut self, nest: Id, tiles: &[(Id, Id)]) {
        let ranges = self.ir.closed(nest).to_vec();
        let mut order: Vec<Axis> = ranges.iter().map(|&range| self.axis(range)).collect();
        let untiled = ranges.iter().filter(|&&range| tiles.iter().all(|tile| tile.0 != range));
        let mut outer: Vec<(Axis, Id, Option<Id>)> =
            untiled.map(|&range| (self.axis(range), self.ir.extent(range), Some(range))).collect();
        for &(range, size) in tiles {
            let count = self.ir.div_ceil(self.ir.extent(range), size);
            let (axis, count) = (self.axis(range), self.ir.simplify(count));
            if self.ir[count].max > 1 {
                let tiles = self.plan.tile(axis, size);
                order.insert(order.iter().take_while(|&&other| other != axis).count(), tiles);
                outer.push((tiles, count, None));
            }
        }
        let wanted: Vec<Axis> =
            outer.iter().map(|entry| entry.0).chain(tiles.iter().map(|tile| self.axis(tile.0))).collect();
        for (at, &axis) in wanted.iter().enumerate() {
            if order[at] != axis {
                self.plan.actions.push(Action::Swap(order[at], axis));
                let from = order.iter().take_while(|&&other| other != axis).count();
                order.swap(at, from);
            }
        }
        if self.root == Some(nest) {
            self.tasks = Some(outer);
        }
    }

    /// Cuts a search whose positions need 64 bits into blocks, if it has lanes or rows. Within one they take half the
    /// registers.
    fn block_positions(&mut self, reduce: Id) {
        let [range] = *self.ir.closed(reduce) else { return };
        let is_wide = |(slot, &term): (Slot, &Id)| {
            slot == Slot::Position && self.ir[term].dtype.elem() == Elem::I64 && self.ir[term].op == Op::Cast
        };
        let is_tiled =
            |action: &Action| matches!(*action, Action::Tile { axis, .. } if axis == self.axis(range));
        if self.factor(range) > 1
            && self.ir.slots(reduce).into_iter().zip(self.ir.body(reduce)).any(is_wide)
            && !self.plan.actions.iter().any(is_tiled)
        {
            let size = self.ir.int(self.target.machine.tile_block.pow(2) * i64::from(self.factor(range)));
            self.plan.tile(self.axis(range), size);
        }
    }

    /// The most steps that some loops can take together.
    pub fn most_steps(&self, ranges: &[Id]) -> f64 {
        let steps = |&range: &Id| self.ir[self.ir.extent(range)].max / i128::from(self.factor(range));
        ranges.iter().map(|range| steps(range).max(1) as f64).product()
    }

    /// Cuts a floating-point sum into blocks, whose totals are added so precisely that its length does not matter.
    fn block_sums(&mut self, reduce: Id) {
        let machine = &self.target.machine;
        let (block, most) = match self.in_registers.contains(reduce) {
            true => (machine.tile_block, 2 * machine.tile_block),
            false => (machine.sum_block, machine.sum_block),
        };
        let ranges = self.ir.closed(reduce)[self.blocked.get(reduce).unwrap_or(0)..].to_vec();
        let is_long = |&at: &usize| self.most_steps(&ranges[at..]) > most as f64;
        let Some(at) = (0..ranges.len()).rfind(is_long).filter(|_| self.ir.drifts(reduce)) else { return };
        let steps = (block as f64 / self.most_steps(&ranges[at + 1..])).max(1.0) as i64;
        let size = self.ir.int(steps * i64::from(self.factor(ranges[at])));
        let mut axes: Vec<Axis> = ranges[..at].iter().map(|&range| self.axis(range)).collect();
        axes.push(self.plan.tile(self.axis(ranges[at]), size));
        let terms = self.most_steps(&ranges);
        self.plan.compensate(axes, terms, block);
    }
}
