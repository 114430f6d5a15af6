//! Chooses a candidate for each nest of a kernel, and gives the actions that those take.

use super::propose::Mapping;
use super::rank::Ranking;
use super::regroup::regroup;
use super::reshape::reshape;
use super::{Action, Candidate, Decision, Form, Plan, checks, fission, idle, pairs};
use crate::access::{Survey, table};
use crate::cost::{Quote, Width};
use crate::ir::reduction::Slot;
use crate::ir::{Axis, Id, IdMap, Ir, Op, OpSet};
use crate::rewrite::{Direction, narrow, rewrite};
use crate::scalar::Elem;
use crate::target::Target;
use crate::tuning::Knob;

/// Turns the chosen candidates into actions.
pub(super) struct Chooser<'a> {
    pub ir: &'a mut Ir,
    pub target: &'a Target,
    pub survey: &'a Survey,
    pub plan: &'a mut Plan,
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

/// A kernel whose narrow integers make the most of the registers.
fn narrowed(ir: &mut Ir, target: &Target, sink: Id) -> Id {
    let sums = pairs::narrow_sums(ir, sink);
    let paired = pairs::pair_terms(ir, target, sums);
    let factors = pairs::narrow_factors(ir, paired);
    let narrow = rewrite(ir, factors, &[narrow::RULES], Direction::TopDown);
    if narrow == sink { sink } else { ir.simplify(narrow) }
}

/// Merges and splits the loops of a kernel, and fills in its plan. `decisions` counts those of its function so far.
pub fn choose(
    ir: &mut Ir,
    sink: Id,
    plan: &mut Plan,
    target: &Target,
    threaded: bool,
    decisions: &mut u32,
) -> Id {
    let sink = if target.has_narrow_lanes { narrowed(ir, target, sink) } else { sink };
    let checked = checks::check_first(ir, sink);
    let masked = idle::mask_terms(ir, checked, &target.machine);
    let masked = idle::stop_early(ir, masked, plan, &target.machine);
    let sink = if masked == sink { sink } else { ir.simplify(masked) };
    let ranking = regroup(ir, sink, plan, target);
    let ranking = reshape(ir, plan, target, ranking);
    let mut ranking = fission::split(ir, plan, target, ranking);
    let (sink, chosen) = (ranking.sink, decide(ir, &mut ranking, plan, target, decisions));
    for read in ir.find(sink, OpSet::of(&[Op::Index])) {
        let found = table(ir, target, read).and_then(|(length, _)| Some((ir[read].src[0], length?)));
        plan.tables.extend(found.filter(|found| !plan.tables.contains(found)));
    }
    let root = Some(&ir[sink].src[..])
        .and_then(|effects| if let [nest] = effects { Some(*nest) } else { None })
        .filter(|&nest| ir[nest].op == Op::End && threaded);
    let mut chooser = Chooser {
        ir,
        target,
        survey: &ranking.survey,
        plan,
        factors: IdMap::default(),
        blocked: IdMap::default(),
        in_registers: IdMap::default(),
        root,
        tasks: None,
    };
    for (nest, mapping) in chosen {
        chooser.map(nest, &mapping);
    }
    let reductions = chooser.ir.find(sink, OpSet::REDUCE);
    if reductions.iter().any(|&reduce| chooser.ir.steady_mask(reduce).is_some()) {
        chooser.plan.skips = true;
        chooser.plan.note("a reduction is skipped where no lane wants it".into());
    }
    for nest in reductions {
        chooser.block_sums(nest);
        chooser.block_positions(nest);
    }
    chooser.threads();
    // Loops are arranged and shared out before they are widened, and scratch is laid out last.
    plan.actions.sort_by_key(|action| match action {
        Action::Tile { .. } | Action::Compensate(_) | Action::Swap(..) | Action::Lift { .. } => 0,
        Action::Thread { .. } => 1,
        Action::PadTo { .. } | Action::Widen { .. } => 2,
        Action::StageRows { .. } | Action::Stage { .. } | Action::Prefetch { .. } | Action::Stream { .. } => {
            3
        }
    });
    sink
}

/// The candidate for each nest that does not vary with the lanes of another, outer nests first. The plan gains the
/// decisions, and their price.
fn decide(
    ir: &mut Ir,
    ranking: &mut Ranking,
    plan: &mut Plan,
    target: &Target,
    decisions: &mut u32,
) -> Vec<(Id, Mapping)> {
    let (mut chosen, mut quote) = (Vec::new(), Quote { sink: ranking.sink, nests: Vec::new() });
    let mut nests: Vec<(Id, Vec<Width>)> =
        ranking.survey.nests(ir, None).into_iter().rev().map(|nest| (nest, Vec::new())).collect();
    while let Some((nest, mut widths)) = nests.pop() {
        let (ranked, survey) = (ranking.of(ir, target, nest, &widths), &ranking.survey);
        let steps = |range: Id| {
            survey.extent(range)
                / widths.iter().find(|width| width.range == range).map_or(1.0, |width| width.factor.into())
        };
        let runs: f64 = survey
            .scopes
            .chain(survey.scopes.of(ir, nest))
            .into_iter()
            .map(|range| steps(range).max(1.0))
            .product();
        let is_forced = ir.options.tuning.get(Knob::Nest).is_none_or(|number| number == *decisions);
        let at = ir
            .options
            .tuning
            .get(Knob::Candidate)
            .filter(|_| is_forced)
            .map_or(0, |rank| rank as usize % ranked.len());
        // The price of a nest has those of the best candidates inside it.
        plan.price.add(&ranked[at].1, runs);
        plan.price.add(&ranked[0].1, if survey.scopes.of(ir, nest).is_some() { -runs } else { 0.0 });
        if ranked.len() > 1 {
            let axis = |range: Id| ir.axis(range).expect("a closer lists only ranges");
            let candidate = |(mapping, each): &(Mapping, _)| {
                let [lanes, rows] = [mapping.lanes, mapping.rows]
                    .map(|width| width.map(|width| (axis(width.range), width.factor)));
                let mut candidate = Candidate { form: mapping.form, lanes, rows, price: Default::default() };
                candidate.price.add(each, runs);
                candidate
            };
            let (axes, candidates) =
                (ir.closed(nest).iter().copied().map(axis).collect(), ranked.iter().map(candidate).collect());
            plan.decisions.push(Decision { number: *decisions, axes, candidates, chosen: at });
            *decisions += 1;
        }
        let mapping = ranked[at].0.clone();
        quote.nests.push((nest, mapping.layout.clone(), runs));
        widths.extend(mapping.rows.into_iter().chain(mapping.lanes));
        let (mut inside, mut apart) = (survey.children(ir, nest), Vec::new());
        while let Some(child) = inside.pop() {
            match mapping.lanes {
                Some(lanes) if ir.varies(child, lanes.range) => inside.extend(survey.children(ir, child)),
                _ => apart.push((child, widths.clone())),
            }
        }
        nests.extend(apart);
        chosen.push((nest, mapping));
    }
    plan.quote = Some(quote);
    chosen
}

impl Chooser<'_> {
    pub fn axis(&self, range: Id) -> Axis {
        self.ir.axis(range).expect("a closer lists only ranges")
    }

    pub fn factor(&self, range: Id) -> u32 {
        self.factors.get(range).unwrap_or(1)
    }

    /// Adds the actions for a width, and gives the axis of its lanes or rows.
    pub fn widen(&mut self, Width { range, factor, lanes, is_padded }: Width) -> Axis {
        self.factors.insert(range, factor);
        let pad = is_padded || self.ir[self.ir.extent(range)].max < i128::from(factor);
        self.plan.widen(self.axis(range), factor, lanes > 1, pad)
    }

    /// Records that these settings bear on the function.
    pub fn heed(&mut self, knobs: &[Knob]) {
        knobs.iter().for_each(|&knob| _ = self.ir.options.tuning.ask(knob));
    }

    fn map(&mut self, nest: Id, mapping: &Mapping) {
        let Some(lanes) = mapping.lanes else { return self.defer(nest, mapping.rows) };
        match mapping.form {
            Form::Contraction { .. } => self.contraction(nest, lanes, mapping),
            Form::Columns => self.columns(nest, lanes, mapping),
            Form::Transpose => self.transpose(nest, lanes, mapping),
            Form::Groups => self.groups(lanes, mapping.rows.expect("groups have terms")),
            Form::Scalar | Form::Vectors | Form::Stencil => self.vectorise(nest, lanes, mapping),
        }
    }

    /// Leaves the lanes to the nests inside.
    fn defer(&mut self, nest: Id, rows: Option<Width>) {
        let Some(&last) = self.ir.closed(nest).last() else { return };
        let is_leaf = self.survey.children(self.ir, nest).is_empty();
        match self.survey.obstacle(last) {
            Some(why)
                if is_leaf
                    || self.ir.reaches(self.ir.extent(last), OpSet::MEMORY)
                    || self.has_uneven_loop(nest, last) =>
            {
                self.plan
                    .note(format!("the loop over {} is scalar: {why}", self.plan.label(self.axis(last))));
            }
            Some(_) => {}
            None if is_leaf => {
                let label = self.plan.label(self.axis(last));
                self.plan.note(format!(
                    "the loop over {label} is scalar: its elements are too few or too scattered for vectors"
                ));
            }
            None => self.heed(&[Knob::Rows]),
        }
        rows.into_iter().for_each(|rows| _ = self.widen(rows));
    }

    /// Whether a nest has one inside whose length is read from data at each iteration of a loop.
    fn has_uneven_loop(&self, nest: Id, range: Id) -> bool {
        let is_uneven = |&inner: &Id| {
            self.ir.varies(inner, range) && self.ir.reaches(self.ir.extent(inner), OpSet::MEMORY)
        };
        self.survey.children(self.ir, nest).iter().any(|&child| self.ir.closed(child).iter().any(is_uneven))
    }

    fn vectorise(&mut self, nest: Id, lanes: Width, mapping: &Mapping) {
        self.heed(&[Knob::Vectors]);
        mapping.rows.into_iter().for_each(|rows| _ = self.widen(rows));
        let along = self.widen(lanes);
        let accesses = self.survey.accesses(self.ir, nest);
        let gathers = accesses.iter().filter(|&&id| !self.survey.step(id, lanes.range).is_adjacent()).count();
        if gathers > 0 {
            let label = self.plan.label(self.axis(lanes.range));
            self.plan.note(format!(
                "{gathers} of the accesses along {label} are not contiguous, and move a lane at a time"
            ));
        }
        if accesses.iter().any(|&id| self.survey.access(id).leader != id) && self.ir.closed(nest).len() > 1 {
            self.heed(&[Knob::Rows]);
        }
        if let Some(rows) = mapping.rows.filter(|_| mapping.form == Form::Stencil) {
            let suits = self.has_whole_lines(nest, rows.range, lanes.factor);
            self.stream(nest, along, suits);
        } else if self.ir.closed(nest).last() == Some(&lanes.range) {
            let suits = self.has_long_runs(nest, lanes.range);
            self.stream(nest, along, suits);
            self.prefetch(nest, lanes.range, along);
        }
    }

    fn groups(&mut self, lanes: Width, Width { range, factor, .. }: Width) {
        self.widen(lanes);
        self.factors.insert(range, factor);
        // With the last axis of all, the terms change fastest from lane to lane, in a border too.
        self.plan.actions.push(Action::Widen {
            axis: self.axis(range),
            factor,
            vector: false,
            inner: Axis::MAX,
        });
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
