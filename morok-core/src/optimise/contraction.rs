//! Register tiles, cache tiles and packing for reductions that sit inside a vectorised loop.

use super::choose::Chooser;
use super::lanes::{Contraction, MIN_REUSE};
use super::{Action, call, rows};
use crate::access::stride;
use crate::ir::{Id, Op, OpSet, Routine};
use crate::tuning::Knob;

/// The rows of an operand that one pass of an unpacked reduction walks together. Each is a memory stream.
const STREAMED_TERMS: i64 = 8;
/// The most rows of outputs in a cache tile. Packing costs about six rows' work.
const TILE_ROWS: u32 = 528;
/// The fewest tiles to cut a large contraction into, for threads to share.
const MIN_TILES: i64 = 8;
/// The shortest side that a tile is cut down to for their sake.
const NARROWEST_TILE: i64 = 64;

/// From this many elements between terms, each has a cache line of its own, and those may share few sets.
const FAR_STRIDE: i64 = 64;

impl Chooser<'_> {
    /// The bytes of the widest accumulator of a reduction, as registers hold it.
    fn accumulator_bytes(&self, reduce: Id) -> i64 {
        self.ir
            .body(reduce)
            .iter()
            .map(|&term| self.ir[term].dtype.elem().bytes().max(4) as i64)
            .max()
            .unwrap_or(4)
    }

    fn terms(&self, reduce: Id) -> f64 {
        self.ir.closed(reduce).iter().map(|&range| self.survey.extent(range)).product()
    }

    /// Whether a reduction can be moved outside the loops of the nest that it sits in.
    fn can_lift(&self, nest: Id, reduce: Id) -> bool {
        let ir = &*self.ir;
        ir[nest].op == Op::End
            && matches!(ir[reduce].op, Op::Reduce(_))
            && ir
                .closed(nest)
                .iter()
                .chain(ir.closed(reduce))
                .all(|&range| !ir.reaches(ir.extent(range), OpSet::MEMORY))
            && ir
                .closed(reduce)
                .iter()
                .all(|&range| ir.closed(reduce).iter().all(|&other| !ir.varies(ir.extent(range), other)))
            && self.survey.children(ir, nest).contains(&reduce)
    }

    /// The vectors in a row of the register tile, and its rows: the shape with the fewest cycles for each output.
    fn register_tile(&self, reduce: Id, rows: Id, lanes: Id) -> (u32, u32) {
        let (height, width) = (self.survey.extent(rows), self.survey.extent(lanes));
        let (each, slots) = (self.accumulator_bytes(reduce) as u32 / 4, self.ir.body(reduce).len() as u32);
        // One register holds the broadcast. A tile that leaves no other free makes the allocator spill an accumulator.
        let spare = 2;
        let shapes = (1..=4).flat_map(|vectors| (1..=14).map(move |rows| (vectors, rows)));
        let fits = |&(vectors, rows): &(u32, u32)| {
            (vectors * each) * (rows * slots + 1) + spare <= self.target.registers
                && f64::from(rows) <= height
        };
        let cycles = |&(vectors, rows): &(u32, u32)| {
            let (registers, tall) = (f64::from(vectors * each), f64::from(rows));
            // Two multiply-adds or two loads a cycle, four cycles of latency, and a little for the loop and the cache.
            let step = (registers * tall / 2.0).max((registers + tall) / 2.0).max(4.0)
                + 0.2 * registers
                + 0.05 * tall;
            step * (height / tall).ceil() * (width / f64::from(vectors * self.target.lanes)).ceil()
        };
        shapes.filter(fits).min_by(|a, b| cycles(a).total_cmp(&cycles(b))).unwrap_or((1, 1))
    }

    /// The size of the tiles that cut a loop most evenly: none over `most`, each a multiple of `multiple`, and no
    /// fewer than `fewest`.
    fn even_tiles(&mut self, range: Id, most: i64, multiple: u32, fewest: Id) -> Id {
        let (ir, multiple) = (&mut *self.ir, i64::from(multiple));
        let most = (most / multiple).max(1) * multiple;
        if !ir.is_invariant(ir.extent(range)) {
            return ir.int(most);
        }
        let count = ir.div_ceil(ir.extent(range), most);
        let count = ir.max(count, fewest);
        let size = ir.div_ceil(ir.extent(range), count);
        let size = ir.div_ceil(size, multiple);
        let size = ir.clamp(size, 1, most / multiple);
        let size = ir.mul(size, multiple);
        ir.simplify(size)
    }

    pub fn contraction(&mut self, nest: Id, lanes: Id, Contraction { reduce, rows }: Contraction) {
        let (routine, bytes) = (self.routine(reduce, rows, lanes), self.accumulator_bytes(reduce));
        let (height, width) = routine.map(|routine| (routine.rows, routine.columns)).unwrap_or_else(|| {
            let (vectors, height) = self.register_tile(reduce, rows, lanes);
            (self.tuned(Knob::TileRows, height), self.tuned(Knob::TileVectors, vectors) * self.target.lanes)
        });
        let shared: Vec<Id> = self
            .survey
            .accesses(self.ir, reduce)
            .into_iter()
            .filter(|&id| self.ir.varies(id, lanes))
            .collect();
        let is_awkward = shared.iter().any(|&id| {
            stride(self.ir, self.ir[id].src[1], lanes) != Some(1) || !self.ir.is_true(self.ir.gate(id))
        });
        let is_small = self.terms(reduce) * self.survey.extent(lanes) * bytes as f64
            <= self.target.l1_bytes as f64 / 2.0;
        let packs = self.survey.extent(rows) >= MIN_REUSE && (is_awkward || !is_small);
        let packs = routine.is_some() || self.ir.options.tuning.decide(Knob::Pack, packs);
        let mut note = format!("a contraction, in register tiles of {height}×{width}");
        // Tiles would keep a small product on plain arrays from folding into its caller.
        let folds = self.ir.options.inline && is_small;
        if !folds && self.ir.closed(nest).contains(&rows) && self.can_lift(nest, reduce) {
            let depth = if packs || is_small || is_awkward {
                self.target.l1_bytes / 8 / bytes / 4
            } else {
                2 * STREAMED_TERMS
            };
            let depth = self.tuned(Knob::Depth, depth.min(2 * self.target.machine.tile_block) as u32);
            self.cache_tiles(nest, reduce, [(rows, height), (lanes, width)], depth.into(), &mut note);
        }
        self.in_registers.insert(reduce, ());
        let tall = (height > 1).then(|| self.widen(rows, height, false, true));
        let along = self.widen(lanes, width, true, true);
        if self.stages_rows(reduce, lanes, width, routine.is_some()) {
            self.plan.actions.push(Action::StageRows { along, width: self.target.lanes });
            note += ", with the broadcast operand packed";
        }
        if packs {
            self.plan.actions.push(Action::Stage {
                along,
                across: self.axis(rows),
                block: self.target.lanes,
            });
            note += ", with the vectorised operand packed";
        }
        if routine.is_some() {
            self.plan.actions.push(Action::Call { along, rows: tall });
            note += ", by a routine with full-width vectors";
        }
        self.plan.note(note);
    }

    /// Whether to compute into scratch what the rows of a contraction broadcast, if it is masked, computed, or far
    /// apart from one term to the next. A routine can only read in even steps, so then it is not a matter of cost.
    fn stages_rows(&mut self, reduce: Id, lanes: Id, width: u32, is_called: bool) -> bool {
        let (ir, terms) = (&*self.ir, self.ir.closed(reduce));
        let is_plain = |id: Id| ir.is_read(id) && ir.is_true(ir.gate(id));
        let is_near = |id: Id| {
            stride(ir, ir[id].src[1], terms[terms.len() - 1]).is_some_and(|step| step.abs() < FAR_STRIDE)
        };
        let is_reused = self.survey.extent(lanes) >= 3.0 * f64::from(width) && self.terms(reduce) >= 16.0;
        let is_worth = |id: Id| if is_plain(id) { is_reused && !is_near(id) } else { is_reused || is_called };
        rows::operands(ir, reduce, lanes).into_iter().any(is_worth)
    }

    /// The routine for a contraction's register tile, if the target has one and there is enough work for it.
    fn routine(&mut self, reduce: Id, rows: Id, lanes: Id) -> Option<Routine> {
        let (left, _) = call::factors(self.ir, reduce, lanes).filter(|_| self.target.routines)?;
        let (height, most) = (self.survey.extent(rows), f64::from(Routine::MOST_ROWS));
        (height >= most && self.survey.extent(lanes) >= 8.0 && self.terms(reduce) >= 8.0).then_some(())?;
        let even = (height / (height / most).ceil()).ceil() as u32;
        Routine::new(self.ir[left].dtype.elem(), self.tuned(Knob::TileRows, even).min(Routine::MOST_ROWS))
    }

    /// Tiles a contraction so that `depth` terms of the vectorised operand stay in the second-level cache.
    fn cache_tiles(
        &mut self,
        nest: Id,
        reduce: Id,
        [(rows, height), (lanes, width)]: [(Id, u32); 2],
        depth: i64,
        note: &mut String,
    ) {
        // The terms are cut along the outermost loop that leaves no more than a tile's worth inside it.
        let (mut cut, mut later) = (self.ir.closed(reduce)[0], 1.0);
        for &range in self.ir.closed(reduce)[1..].iter().rev() {
            if later * self.survey.extent(range) > 1.5 * depth as f64
                || self.ir[self.ir.extent(range)].max > 1 << 14
            {
                cut = range;
                break;
            }
            later *= self.survey.extent(range);
        }
        let most_terms = self
            .ir
            .closed(reduce)
            .iter()
            .map(|&range| self.ir[self.ir.extent(range)].max as f64)
            .product::<f64>();
        let lifts = most_terms > 1.5 * depth as f64;
        let held = if lifts {
            depth.max(self.target.machine.tile_block)
        } else {
            (most_terms as i64).max(self.target.machine.tile_block / 2)
        };
        let widest = self.target.l2_bytes / 2 / held / self.accumulator_bytes(reduce);
        let widest = self.tuned(Knob::BlockColumns, widest as u32).into();
        let tallest = i64::from(self.tuned(Knob::BlockRows, TILE_ROWS));
        let others = self
            .ir
            .closed(nest)
            .iter()
            .filter(|range| ![rows, lanes].contains(range))
            .map(|&range| self.ir.extent(range));
        let mut counts: Vec<Id> = others.collect();
        // Narrower tiles cost less than shorter ones, which repeat the packing, so the columns are cut first.
        counts.push(self.ir.div_ceil(self.ir.extent(rows), tallest));
        let fewest = self.tiles_for_threads(nest, lanes, &counts);
        let wide = self.even_tiles(lanes, widest, width, fewest);
        counts.pop();
        counts.push(self.ir.div_ceil(self.ir.extent(lanes), wide));
        let fewest = self.tiles_for_threads(nest, rows, &counts);
        let tiles = [(rows, self.even_tiles(rows, tallest, height, fewest)), (lanes, wide)];
        self.tile_nest(nest, &tiles);
        if lifts {
            let one = self.ir.int(1);
            let size = self.even_tiles(cut, (depth as f64 / later) as i64, 1, one);
            self.lift(reduce, cut, size, Some(depth), &[rows, lanes]);
            *note += ", adding into a tile of accumulators";
        }
    }

    /// How many tiles a loop should have for threads to share, beside loops with these numbers of iterations.
    fn tiles_for_threads(&mut self, nest: Id, range: Id, counts: &[Id]) -> Id {
        let ir = &mut *self.ir;
        if self.root != Some(nest) || !counts.iter().all(|&count| ir.is_invariant(count)) {
            return ir.int(1);
        }
        let counts: Vec<Id> = counts.iter().map(|&count| ir.clamp(count, 1, MIN_TILES)).collect();
        let (wanted, others) = (ir.int(MIN_TILES), ir.product(&counts));
        let (wanted, most) = (ir.div_ceil(wanted, others), ir.div(ir.extent(range), NARROWEST_TILE));
        ir.clamp(wanted, 1, most)
    }

    /// Tiles one loop of a reduction, and moves the loop over tiles, with those round it, outside these output loops.
    /// `block` is the roundings in a tile, unless another loop round the tiles keeps them few.
    fn lift(&mut self, reduce: Id, cut: Id, size: Id, block: Option<i64>, over: &[Id]) {
        let axis = self.plan.tile(self.axis(cut), size);
        if let Some(block) = block.filter(|_| self.ir.drifts(reduce)) {
            let terms = self.most_steps(self.ir.closed(reduce));
            self.plan.compensate(vec![axis], terms, block);
        }
        let over: Vec<_> = over.iter().map(|&range| (self.axis(range), self.plan.new_axis())).collect();
        // The JIT pairs the vectors of a target with routines.
        let vectors = if self.target.routines { 2 } else { 1 };
        self.plan.widen(over[over.len() - 1].1, vectors * self.target.lanes, true, true);
        self.plan.actions.push(Action::Lift { axis, over });
        self.blocked
            .insert(reduce, 1 + self.ir.closed(reduce).iter().take_while(|&&range| range != cut).count());
    }

    /// Plans a nest whose reduction strides through memory while its lanes are contiguous, as a sum of columns
    /// does, so that it walks along a few rows at a time. Says whether it is such a nest.
    pub fn outer_reduction(&mut self, nest: Id, lanes: Id, reduce: Id) -> bool {
        if !self.can_lift(nest, reduce) || self.ir.closed(nest).last() != Some(&lanes) {
            return false;
        }
        let (first, bytes) = (self.ir.closed(reduce)[0], self.accumulator_bytes(reduce));
        let strides = |&id: &Id| {
            let offset = self.ir[id].src[1];
            stride(self.ir, offset, lanes) == Some(1)
                && stride(self.ir, offset, first).is_none_or(|stride| stride.saturating_abs() >= 64)
        };
        let is_large =
            self.terms(reduce) * self.survey.extent(lanes) * bytes as f64 > self.target.l1_bytes as f64;
        let is_long = self.survey.extent(first) > 2.0 * STREAMED_TERMS as f64
            && self.terms(reduce) < 4.0 * self.survey.extent(first);
        if !is_large
            || !is_long
            || !self.survey.accesses(self.ir, reduce).iter().any(strides)
            || !self.survey.children(self.ir, reduce).is_empty()
        {
            return false;
        }
        let light =
            self.survey.weight(self.ir, reduce) * self.ir.body(reduce).len() as f64 * bytes as f64 <= 32.0;
        let width = self.target.lanes * if light { 4 } else { 1 };
        let one = self.ir.int(1);
        let size = self.even_tiles(lanes, self.target.l1_bytes / 4 / bytes, width, one);
        self.tile_nest(nest, &[(lanes, size)]);
        let steps = self.target.machine.sum_block / 2;
        if self.ir.drifts(reduce) && self.most_steps(&[first]) > (STREAMED_TERMS * steps) as f64 {
            let rows = self.ir.int(STREAMED_TERMS * steps);
            self.lift(reduce, first, rows, Some(steps), &[lanes]);
        }
        let terms = self.ir.int(STREAMED_TERMS);
        self.lift(reduce, first, terms, None, &[lanes]);
        // A border is not lifted, so it walks its few columns from top to bottom. Many of those are better masked.
        let is_narrow = self.survey.extent(lanes) < 8.0 * f64::from(width);
        self.widen(lanes, width, true, is_narrow);
        self.plan.note(format!("the reduction strides through memory, so it adds {STREAMED_TERMS} rows at a time into a tile of accumulators"));
        true
    }
}
