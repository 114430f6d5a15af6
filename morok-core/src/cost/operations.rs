//! The cycles that a nest's instructions take: their number at their real widths, their chains, and their tails.

use super::{Apart, Layout, Model, Price, Width, work_of};
use crate::access::{Step, can_shuffle, is_seldom, table};
use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, Id, IdMap, Op, OpSet};
use crate::scalar::{Alu, Reducer};
use crate::target::Timing;

/// A loop that is known to have no more steps than this is soon entered and left.
const FEW_STEPS: f64 = 4.0;

/// The instructions of one step of a loop, in additions for the first two.
#[derive(Clone, Copy, Default)]
struct Counts {
    arithmetic: f64,
    integer: f64,
    loads: f64,
    stores: f64,
    /// The registers for pointers and integers that last from one step to the next.
    pointers: f64,
    /// The vectors that it reads.
    vectors: f64,
    /// The scalars that it reads into every lane.
    broadcasts: f64,
}

const SPILL: Counts = Counts {
    arithmetic: 0.0,
    integer: 0.0,
    loads: 1.0,
    stores: 1.0,
    pointers: 0.0,
    vectors: 0.0,
    broadcasts: 0.0,
};

impl Counts {
    fn add(&mut self, other: Self, times: f64) {
        self.arithmetic += other.arithmetic * times;
        self.integer += other.integer * times;
        self.loads += other.loads * times;
        self.stores += other.stores * times;
    }

    fn total(self) -> f64 {
        self.arithmetic + self.integer + self.loads + self.stores
    }
}

/// How a loop is stepped through.
struct Steps {
    whole: f64,
    /// What its border is worth in whole steps.
    border: f64,
    /// The share of its vectors that pass its end.
    masked: f64,
}

/// Adds up a nest, loop by loop.
pub(super) struct Tally<'a> {
    model: Model<'a>,
    layout: &'a Layout,
    pub price: Price,
    pub apart: Apart,
    /// One access of each set that share their cache lines, and whether any of the set writes.
    pub streams: Vec<(Id, bool)>,
}

impl<'a> Tally<'a> {
    pub fn new(model: Model<'a>, layout: &'a Layout) -> Self {
        Self { model, layout, price: Price::default(), apart: Vec::new(), streams: Vec::new() }
    }

    /// Adds a nest that is entered so many times.
    pub fn nest(&mut self, nest: Id, entries: f64) {
        let Model { ir, survey, target } = self.model;
        let (ranges, loops, mut runs) = (ir.closed(nest), &target.timing.loops, entries);
        // A mask that no step changes is applied after them all.
        let free = ir.steady_mask(nest).map_or(&[][..], |_| ir.body(nest));
        for (at, &range) in ranges.iter().enumerate() {
            let (is_last, Steps { whole, border, .. }) = (at + 1 == ranges.len(), self.steps(range));
            let is_short = ir.as_int(ir.extent(range)).is_some() && whole <= FEW_STEPS;
            self.price.arithmetic += runs * if is_short { loops.short_entry } else { loops.entry };
            runs *= whole + border;

            let mut counts = Counts::default();
            for &id in survey.body(Some(range)).iter().filter(|id| !free.contains(id)) {
                if !ir[id].op.is_closer() {
                    self.node(id, &mut counts);
                } else if is_seldom(ir, id) {
                    counts.integer += loops.step;
                } else if self.layout.lanes().is_some_and(|lanes| ir.varies(id, lanes.range)) {
                    self.nest(id, runs);
                } else {
                    self.apart.push((id, runs));
                }
            }
            let chain = if is_last { self.accumulate(nest, entries, &mut counts) } else { 0.0 };
            self.price.code += counts.total();
            let mut step = Counts { integer: if is_short { 0.0 } else { loops.step }, ..Counts::default() };
            step.add(counts, 1.0);
            step.arithmetic += counts.broadcasts * target.timing.accesses.broadcast;
            step.loads += (counts.pointers - loops.pointers).max(0.0) * loops.pointer;
            let room = f64::from(target.registers);
            step.add(SPILL, loops.spill * (loops.alive * counts.vectors + loops.working - room).max(0.0));
            let rows: f64 = self.layout.widths.iter().map(|width| f64::from(width.factor)).product();
            step.add(step, if self.layout.lanes().is_none() { loops.scalar_row * (rows - 1.0) } else { 0.0 });
            let visit =
                self.layout.lifted.filter(|lifted| lifted.0 == nest).map_or(f64::MAX, |lifted| lifted.1);
            let (busy, length) =
                (self.cycles(step), visit.min(runs / entries.max(f64::MIN_POSITIVE)) * step.total());
            self.price.arithmetic += runs * busy;
            // The chains of short loops run side by side.
            self.price.latency +=
                runs * (chain * (length / target.timing.units.window).min(1.0) - busy).max(0.0);
        }
    }

    fn cycles(&self, counts: Counts) -> f64 {
        let units = &self.model.target.timing.units;
        let each = [
            counts.arithmetic * units.arithmetic,
            counts.integer * units.integer,
            counts.loads * units.load,
            counts.stores * units.store,
        ];
        let busiest = each.into_iter().fold(counts.total() * units.issue, f64::max);
        busiest + units.contention * (each.iter().sum::<f64>() - busiest).max(0.0)
    }

    fn steps(&self, range: Id) -> Steps {
        let Model { ir, survey, target } = self.model;
        let extent = survey.extent(range);
        let Some(Width { factor, lanes, is_padded, .. }) = self.layout.width(range) else {
            return Steps { whole: extent, border: 0.0, masked: 0.0 };
        };
        let (factor, each) = (f64::from(factor), f64::from(lanes.min(target.lanes)));
        // A length that is not known leaves any remainder.
        let is_full_tile = !ir.is_invariant(ir.extent(range)) && extent == ir[ir.extent(range)].max as f64;
        let is_known = ir.as_int(ir.extent(range)).is_some() || extent < factor || is_full_tile;
        let left = if is_known { extent % factor } else { (factor - 1.0) / 2.0 };
        let whole = ((extent - left) / factor).max(0.0);
        let is_uneven =
            |length: f64| if is_known { f64::from(left % length > 0.0) } else { 1.0 - 1.0 / length };
        if is_padded {
            let all = whole + is_uneven(factor);
            return Steps { whole: all, border: 0.0, masked: is_uneven(factor) / all.max(1.0) };
        }
        let vectors = if is_known { (left / each).ceil() } else { (left + (each - 1.0) / 2.0) / each };
        let share = f64::from(lanes) / factor;
        Steps {
            whole,
            border: vectors * share,
            masked: is_uneven(each) * share / (whole + vectors * share).max(share),
        }
    }

    /// The copies of a node that the rows of register tiles make, and the vectors of each, if it has lanes.
    fn copies(&self, id: Id) -> (f64, Option<Width>) {
        let (mut rows, mut lanes) = (1.0, None);
        for width in self.layout.widths.iter().filter(|width| self.model.ir.varies(id, width.range)) {
            if width.lanes > 1 {
                rows *= lanes.replace(*width).map_or(1.0, |other: Width| f64::from(other.factor));
            } else {
                rows *= f64::from(width.factor);
            }
        }
        (rows, lanes)
    }

    /// The registers that a value of this type fills in one row of a step.
    fn registers(&self, id: Id, lanes: Option<Width>) -> f64 {
        let (ir, dtype) = (self.model.ir, self.model.ir[id].dtype);
        let is_wide = if dtype.is_index() { ir[id].max >= 1 << 48 } else { dtype.elem().bytes() == 8 };
        lanes.map_or(1.0, |lanes| {
            f64::from(lanes.factor.div_ceil(lanes.lanes)) * if is_wide { 2.0 } else { 1.0 }
        })
    }

    fn node(&mut self, id: Id, counts: &mut Counts) {
        let (ir, node, costs) = (self.model.ir, &self.model.ir[id], &self.model.target.timing.operations);
        if node.op == Op::Index {
            return self.access(id, counts);
        }
        let (rows, lanes) = self.copies(id);
        let rows = (rows - self.layout.shared * (rows - 1.0)) * self.copied(id).unwrap_or(1.0);
        let operand = if matches!(node.op, Op::Alu(alu) if alu.is_comparison()) { node.src[0] } else { id };
        let (dtype, is_formula, is_vector) =
            (ir[operand].dtype, !ir.reaches(id, OpSet::MEMORY), lanes.is_some());
        let is_long = || is_vector && dtype.is_int() && !dtype.is_index() && dtype.elem().bytes() == 8;
        let work = match node.op {
            Op::Pick(_) => return,
            Op::Cast => match [ir[node.src[0]].dtype, dtype] {
                [from, to] if from.is_index() || to.is_index() => return,
                [from, to] if !is_vector && (from.elem().is_half() || to.elem().is_half()) => {
                    costs.scalar_half
                }
                [from, to] if to.elem().is_half() || from.is_float() && to.is_int() => costs.conversion,
                [from, _] if from.elem().is_half() => costs.widening,
                _ => 1.0,
            },
            Op::Alu(Alu::Div | Alu::Rem | Alu::DivEuclid | Alu::RemEuclid)
                if !is_formula && ir.as_int(node.src[1]).is_some() =>
            {
                let is_narrow = lanes.is_some_and(|lanes| lanes.lanes > self.model.target.lanes);
                let is_shift = ir.as_int(node.src[1]).is_some_and(|by| by.count_ones() == 1);
                if is_shift || is_narrow { 2.0 } else { costs.constant_division }
            }
            Op::Alu(Alu::Div | Alu::Rem | Alu::DivEuclid | Alu::RemEuclid) if dtype.is_int() => {
                let by_formula =
                    if ir.as_int(node.src[1]).is_some() { costs.index_division } else { costs.wrapping };
                let each = if is_formula { by_formula } else { costs.division };
                counts.integer += rows * lanes.map_or(1.0, |lanes| lanes.factor.into()) * each;
                return;
            }
            Op::Alu(Alu::Add | Alu::Sub | Alu::Mul) if dtype.is_index() => {
                if is_vector {
                    costs.vector_offset
                } else {
                    costs.offset
                }
            }
            Op::Alu(_) if is_formula && is_vector && node.dtype.is_bool() => costs.mask,
            Op::Alu(_) if is_formula && !is_vector && !dtype.is_float() => costs.formula,
            Op::Alu(_) if is_formula && dtype.is_index() => costs.vector_formula,
            Op::Alu(Alu::Min | Alu::Max | Alu::Select) if !is_vector => costs.choice,
            Op::Alu(Alu::Mul) if is_long() => costs.long_product,
            Op::Alu(Alu::Min | Alu::Max | Alu::Lt | Alu::Le) if is_long() => costs.long_order,
            Op::Alu(alu) if alu.cost() > 3 => {
                work_of(ir, id) * if is_vector { costs.function } else { costs.scalar_function }
            }
            _ => work_of(ir, id),
        };
        *if is_vector || dtype.is_float() { &mut counts.arithmetic } else { &mut counts.integer } +=
            rows * self.registers(operand, lanes) * work;
    }

    fn access(&mut self, id: Id, counts: &mut Counts) {
        let (Model { ir, survey, target }, layout) = (self.model, self.layout);
        let (access, is_read, (mut rows, lanes)) = (survey.access(id), ir.is_read(id), self.copies(id));
        match self.streams.iter_mut().find(|stream| stream.0 == access.leader) {
            Some(stream) => stream.1 |= !is_read,
            None => self.streams.push((access.leader, !is_read)),
        }
        let copied = self.copied(id);
        let is_staged = copied.is_some();
        let is_apart = |width: &&Width| match access.step(width.range) {
            // The rows that fill up a last step repeat another's, so each has an offset of its own.
            Step::Constant(step) => {
                step != 0
                    && width.lanes == 1
                    && width.is_padded
                    && self.steps(width.range).masked > 0.0
                    && !is_staged
            }
            _ => !is_staged,
        };
        let pointers: f64 =
            layout.widths.iter().filter(is_apart).map(|width| f64::from(width.factor)).product();
        counts.pointers += if access.leader == id { pointers } else { 0.0 };
        rows -= if is_read { layout.shared * (rows - 1.0) } else { 0.0 };
        let mut clauses = ir.conjuncts(ir.gate(id));
        clauses.retain(|&clause| !ir.is_fixed(clause) && !matches!(ir[clause].op, Op::Check(_)));
        let (costs, registers) = (&target.timing.accesses, self.registers(id, lanes));
        let (is_gated, has_data_mask) =
            (!clauses.is_empty(), clauses.iter().any(|&clause| ir.reaches(clause, OpSet::MEMORY)));
        // The accesses, and the shuffles that gather or scatter their lanes.
        let (mut moves, mut shuffles) = (registers, 0.0);
        if let Some(lanes) = lanes {
            let (each, step) = (f64::from(lanes.factor), access.step(lanes.range));
            let is_across = |width: &Width| width.lanes > 1 && access.step(width.range) == Step::Constant(1);
            // A loop that is padded has its mask in every step.
            let is_padded = lanes.is_padded && self.steps(lanes.range).masked > 0.0;
            let (bytes, is_masked) = (ir[id].dtype.elem().bytes() as f64, is_padded || has_data_mask);
            // The emitter picks narrow elements out of 16 bytes at a time, and may do that thrice.
            let furthest = if bytes < 4.0 && target.is_bare {
                12.0 * f64::from(target.lanes) / f64::from(lanes.lanes) / bytes
            } else {
                4.0
            };
            let is_shuffled = match step {
                _ if !can_shuffle(target, ir[id].dtype.elem(), is_masked) => false,
                // Only the emitter shuffles narrow lanes.
                _ if lanes.lanes > target.lanes && !target.is_bare => false,
                Step::Constant(step) if is_read => step.abs() >= 2 && step.abs() as f64 <= furthest,
                Step::Constant(step) => layout.widths.iter().any(|rows| {
                    i64::from(rows.factor) == step
                        && access.step(rows.range) == Step::Constant(1)
                        && rows.lanes == 1
                }),
                _ => false,
            };
            match step {
                Step::Constant(0 | 1) => {}
                Step::Constant(-1) => shuffles = registers,
                Step::Constant(step)
                    if self.group().is_some_and(|terms| {
                        i64::from(terms.factor) == step && access.step(terms.range) == Step::Constant(1)
                    }) => {}
                _ if layout.widths.iter().any(is_across) => {
                    shuffles = costs.transpose * registers + costs.block / rows
                }
                Step::Constant(step) if is_shuffled => {
                    let windows = (step.abs() as f64 * each * bytes / f64::from(4 * target.lanes))
                        .ceil()
                        .max(registers);
                    // AVX-512 picks from two registers with one instruction.
                    let each = if target.lanes == 16 && bytes >= 4.0 { 1.0 } else { costs.shuffled_window };
                    (moves, shuffles) = (if is_read { windows } else { registers }, each * windows)
                }
                Step::Constant(_) | Step::Symbolic(_) => {
                    (moves, shuffles) = (each, costs.strided_lane * each)
                }
                Step::Periodic(_) => (moves, shuffles) = (each, costs.formula_lane * each),
                Step::Clamped(_) => (moves, shuffles) = (each, costs.clamped_lane * each),
                Step::Data => match table(ir, target, id) {
                    Some((_, parts)) => shuffles = registers * (3.0 * parts - 1.0),
                    None => (moves, shuffles) = (each, costs.data_lane * each),
                },
            }
            let is_by_lane = moves > registers && !is_shuffled;
            if bytes < f64::from(4 * target.lanes / lanes.lanes) {
                shuffles += registers * if is_read { costs.narrow_read } else { costs.narrow_write };
            }
            shuffles += if is_by_lane && bytes < 4.0 { costs.narrow_lane * each } else { 0.0 };
            // The edges of narrow lanes are left to ordinary vectors.
            let at_edge = each * (f64::from(target.lanes) / f64::from(lanes.lanes)).min(1.0);
            if (is_gated || is_padded) && is_by_lane {
                shuffles += costs.guarded_lane * each;
            } else if has_data_mask {
                shuffles += costs.data_mask * registers;
            } else if clauses.iter().any(|&clause| ir.varies(clause, lanes.range)) {
                shuffles += (2.0 * each / survey.extent(lanes.range)).min(1.0) * costs.edge_lane * at_edge;
            } else if is_gated {
                shuffles += costs.guard * registers;
            }
            // The emitter moves a few lanes that it knows as a short vector.
            let is_short = target.is_bare
                && step == Step::Constant(1)
                && can_shuffle(target, ir[id].dtype.elem(), true)
                && ir.as_int(ir.extent(lanes.range)).is_some_and(|extent| extent as f64 * bytes <= 32.0);
            shuffles +=
                self.steps(lanes.range).masked * if is_short { 1.0 } else { costs.masked_lane * at_edge };
            if let Some(share) = copied {
                // It is copied with transposes in registers where those serve.
                let copy = match moves > registers {
                    true if !is_gated && access.steps.iter().any(|step| step.1 == Step::Constant(1)) => {
                        costs.transposed_vector * registers
                    }
                    _ => shuffles + moves + costs.packed_vector * registers + costs.packed_row,
                };
                (moves, shuffles) = (registers, copy * share);
            }
            counts.vectors += if is_read { rows * registers } else { 0.0 };
        } else {
            counts.integer +=
                rows * (costs.address + copied.unwrap_or(1.0) * if is_gated { costs.guard } else { 0.0 });
            moves += copied.map_or(0.0, |share| share * costs.staged);
            counts.broadcasts += if layout.lanes().is_some() { rows } else { 0.0 };
        }
        counts.arithmetic += rows * shuffles;
        if is_read {
            counts.loads += rows * moves;
        } else {
            let apart = rows * if moves > registers { moves } else { 1.0 };
            counts.stores += rows * moves * (1.0 + target.timing.units.apart * apart.log2());
        }
    }

    /// The loop of a reduction whose terms lie in the lanes of the loop round it.
    fn group(&self) -> Option<Width> {
        let is_terms = |width: &Width| {
            width.lanes == 1 && self.model.ir.axis_kind(width.range) == Some(AxisKind::Reduce)
        };
        self.layout.widths.iter().copied().find(is_terms)
    }

    /// If a node is part of an operand of a contraction that is computed into scratch first, the share of the steps for
    /// which that is done.
    fn copied(&self, id: Id) -> Option<f64> {
        let (Model { ir, survey, .. }, layout) = (self.model, self.layout);
        let lanes = layout.lanes()?.range;
        let across =
            if ir.varies(id, lanes) { layout.packs_across } else { layout.stages_rows.then_some(lanes) };
        let across = across.filter(|&across| super::memory::is_packed(self.model, id, across))?;
        let length = layout.tiles.iter().find(|tile| tile.0 == across).map_or(f64::MAX, |tile| tile.1);
        Some(
            (layout.width(across).map_or(1.0, |width| width.factor.into())
                / length.min(survey.extent(across)))
            .min(1.0),
        )
    }

    /// Adds what a step does to its accumulators, and what is done to them afterwards. Gives the length of their chain.
    fn accumulate(&mut self, nest: Id, entries: f64, counts: &mut Counts) -> f64 {
        let Model { ir, survey, target } = self.model;
        let (Timing { units, loops, operations: costs, .. }, ranges) = (target.timing, ir.closed(nest));
        if ir[nest].op == Op::Fold {
            return self.longest_chain(ranges[ranges.len() - 1]);
        }
        let own = self.layout.lanes().filter(|lanes| ranges.contains(&lanes.range));
        let (rows, lanes) = (self.copies(nest).0, own.or(self.copies(nest).1));
        let (mut chain, mut held, mut folding) = (0f64, 0.0, 0.0);
        let terms = ir.steady_mask(nest).map_or_else(|| ir.body(nest).to_vec(), |unmasked| unmasked.1);
        for (slot, term) in ir.slots(nest).into_iter().zip(terms) {
            let (is_float, registers) = (ir[term].dtype.is_float(), rows * self.registers(term, lanes));
            let is_fused = match ir[term].op {
                Op::Alu(Alu::Mul) if is_float => target.fma,
                Op::Alu(Alu::Mul) => target.has_vnni() && own.is_some_and(|own| own.lanes > target.lanes),
                Op::Alu(alu) => target.has_vnni() && alu.is_dot(),
                _ => false,
            };
            let is_long = lanes.is_some() && ir[term].dtype.elem().bytes() == 8;
            // The work, and the wait for it in additions of floats.
            let (work, wait) = match slot {
                Slot::Value(Reducer::Sum) if is_fused => (costs.fused, 1.15),
                Slot::Value(Reducer::Max | Reducer::Min) if is_float => (costs.extreme, 1.0),
                Slot::Value(Reducer::Max | Reducer::Min) if is_long => (costs.long_order, 1.0),
                Slot::Value(Reducer::Max | Reducer::Min) if lanes.is_none() => (costs.choice, 0.6),
                Slot::Value(Reducer::ArgMax | Reducer::ArgMin) => (costs.search, 1.5),
                Slot::Exponent | Slot::Error => (costs.rescaling, 2.5),
                _ => (1.0, if is_float { 1.0 } else { 0.3 }),
            };
            if lanes.is_some() || is_float {
                (counts.arithmetic, held) = (counts.arithmetic + work * registers, held + registers);
            } else {
                (counts.integer, counts.pointers) =
                    (counts.integer + work * registers, counts.pointers + registers);
            }
            (chain, folding) = (chain.max(wait * units.latency), folding + work.max(1.0));
        }
        let room = f64::from(target.registers);
        let operands = if rows > 1.0 { held / rows } else { 0.0 };
        let spilt = (held + operands + loops.working - room).clamp(0.0, held);
        counts.add(SPILL, loops.spill * spilt);
        if let Some(lanes) = own {
            let stages = f64::from(lanes.factor / lanes.lanes) + 2.0 * f64::from(lanes.lanes.ilog2());
            self.price.arithmetic += entries * rows * stages * loops.fold * (1.0 + folding) / 2.0;
        }
        if let Some(terms) = self.group().filter(|terms| ranges.contains(&terms.range)) {
            // Each two vectors take two shuffles to become one, and what a whole group shares is spread over its lanes.
            let is_spread = |&id: &Id| {
                lanes.is_some_and(|lanes| ir.varies(id, lanes.range))
                    && !ir.varies(id, terms.range)
                    && ir.reaches(id, OpSet::MEMORY)
            };
            let spread = survey
                .body(Some(terms.range))
                .iter()
                .flat_map(|&id| ir[id].src.iter().copied())
                .filter(is_spread)
                .count();
            let each = (2.0 + folding) * held + spread as f64 * target.timing.accesses.shuffled_window;
            self.price.arithmetic += entries * f64::from(terms.factor - 1) * each * units.arithmetic;
        }
        if let Some((_, terms)) = self.layout.lifted.filter(|lifted| lifted.0 == nest) {
            let visits = (ranges.iter().map(|&range| survey.extent(range)).product::<f64>() / terms).ceil();
            self.price.arithmetic +=
                entries * (visits + 0.5) * (held * (units.load + units.store) + loops.entry);
        }
        chain
    }

    /// The cycles from a fold's accumulators to their next values.
    fn longest_chain(&self, range: Id) -> f64 {
        let (ir, mut waits, mut longest) = (self.model.ir, IdMap::<f64>::default(), 0f64);
        for &id in self.model.survey.body(Some(range)) {
            let before = ir[id].src.iter().filter_map(|&source| waits.get(source)).reduce(f64::max);
            let Some(before) = before.or(matches!(ir[id].op, Op::Carry(_)).then_some(0.0)) else { continue };
            let each = if ir[id].dtype.is_float() { self.model.target.timing.units.latency } else { 1.0 };
            let wait = before + each * work_of(ir, id).powf(0.8);
            waits.insert(id, wait);
            longest = longest.max(wait);
        }
        longest
    }
}
