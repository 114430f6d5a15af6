//! Register tiles, cache tiles and packing for reductions that sit inside a vectorised loop.

use super::Action;
use super::choose::Chooser;
use super::propose::{Mapping, STAGED_REUSE, STREAMED_TERMS};
use crate::cost::Width;
use crate::ir::Id;
use crate::tuning::Knob;

/// The fewest tiles to cut a contraction into, for threads to share.
const FEWEST_TILES: i64 = 8;
/// The shortest side that a tile is cut down to for their sake. In a pool of more than so many threads, its rows are
/// cut to half of that.
const NARROWEST_TILE: i64 = 64;
const LARGE_POOL: i64 = 16;
/// A contraction has some terms for each that a plain reduction has in the same time.
const FAST_TERMS: f64 = 16.0;

impl Chooser<'_> {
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

    pub fn contraction(
        &mut self,
        nest: Id,
        lanes: Width,
        Mapping { rows, reductions, layout, .. }: &Mapping,
    ) {
        let rows = rows.expect("a contraction has rows");
        self.heed(&[Knob::TileRows, Knob::TileVectors, Knob::Pack]);
        if let [(_, tallest), (_, widest), ref terms @ ..] = layout.tiles[..] {
            self.heed(&[Knob::Depth, Knob::BlockRows, Knob::BlockColumns]);
            let staged = if layout.stages_rows { STAGED_REUSE * i64::from(lanes.factor) } else { 0 };
            let sides = [(rows, tallest as i64), (lanes, widest as i64)];
            self.cache_tiles(nest, reductions[0], sides, NARROWEST_TILE.max(staged));
            if let (&[(cut, most)], Some((reduce, depth))) = (terms, layout.lifted) {
                let one = self.ir.int(1);
                let size = self.even_tiles(cut, most as i64, 1, one);
                self.lift(reduce, cut, size, Some(depth as i64), &[rows.range, lanes.range]);
                self.plan.note("the contraction adds into a tile of accumulators".into());
            }
        }
        reductions.iter().for_each(|&reduce| _ = self.in_registers.insert(reduce, ()));
        if rows.factor > 1 {
            self.widen(rows);
        }
        let along = self.widen(lanes);
        self.plan.note(format!("the contraction has register tiles of {}×{}", rows.factor, lanes.factor));
        if layout.stages_rows {
            self.plan.actions.push(Action::StageRows { along, width: self.target.lanes });
            self.plan.note("what its rows broadcast is computed into scratch first".into());
        }
        if layout.packs_across.is_some() {
            self.plan.actions.push(Action::Stage {
                along,
                across: self.axis(rows.range),
                block: self.target.lanes,
            });
        }
    }

    /// Cuts the rows and the columns of a contraction into tiles that are no longer than these, and enough for the pool.
    /// The columns are not cut below `narrowest` for its sake.
    fn cache_tiles(
        &mut self,
        nest: Id,
        reduce: Id,
        [(rows, tallest), (lanes, widest)]: [(Width, i64); 2],
        narrowest: i64,
    ) {
        let wanted = self.wanted_tiles(reduce, FAST_TERMS, FEWEST_TILES);
        let mut counts = self.other_extents(nest, &[rows.range, lanes.range]);
        // Narrower tiles cost less than shorter ones, which repeat the packing, so the columns are cut first.
        counts.push(self.ir.div_ceil(self.ir.extent(rows.range), tallest));
        let narrowest = self.ir.int(narrowest);
        let fewest = self.tiles_for_threads(nest, lanes.range, &counts, wanted, narrowest);
        let wide = self.even_tiles(lanes.range, widest, lanes.factor, fewest);
        counts.pop();
        counts.push(self.ir.div_ceil(self.ir.extent(lanes.range), wide));
        let [half, whole] = [NARROWEST_TILE / 2, NARROWEST_TILE].map(|rows| self.ir.int(rows));
        let is_large = self.ir.lt(2 * LARGE_POOL, wanted);
        let shortest = self.ir.select(is_large, half, whole);
        let fewest = self.tiles_for_threads(nest, rows.range, &counts, wanted, shortest);
        let tiles =
            [(rows.range, self.even_tiles(rows.range, tallest, rows.factor, fewest)), (lanes.range, wide)];
        self.tile_nest(nest, &tiles);
    }

    fn other_extents(&self, nest: Id, ranges: &[Id]) -> Vec<Id> {
        self.ir
            .closed(nest)
            .iter()
            .filter(|range| !ranges.contains(range))
            .map(|&range| self.ir.extent(range))
            .collect()
    }

    /// The tiles to aim for: no fewer than `fewest`, and two for each thread of the pool if the reduction is large. So
    /// many of its terms take the time of an ordinary one.
    fn wanted_tiles(&mut self, reduce: Id, speed: f64, fewest: i64) -> Id {
        let last = self.ir.closed(reduce).last().copied();
        let terms: f64 = self
            .survey
            .scopes
            .chain(last)
            .into_iter()
            .map(|range| self.ir.likely_most(self.ir.extent(range)))
            .product();
        if self.root.is_none() || self.target.machine.many_terms.is_none_or(|many| terms < speed * many) {
            return self.ir.int(fewest);
        }
        let pool = self.ir.pool();
        let twice = self.ir.mul(pool, 2);
        self.ir.max(twice, fewest)
    }

    /// How many tiles a loop should have for threads to share, beside loops with these numbers of iterations.
    fn tiles_for_threads(&mut self, nest: Id, range: Id, counts: &[Id], wanted: Id, shortest: Id) -> Id {
        let ir = &mut *self.ir;
        if self.root != Some(nest) || !counts.iter().all(|&count| ir.is_invariant(count)) {
            return ir.int(1);
        }
        let counts: Vec<Id> = counts.iter().map(|&count| ir.clamp(count, 1, wanted)).collect();
        let others = ir.product(&counts);
        let (wanted, most) = (ir.div_ceil(wanted, others), ir.div(ir.extent(range), shortest));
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
        let over: Vec<_> =
            over.iter().map(|&range| (self.axis(range), self.plan.axis_like(self.axis(range)))).collect();
        self.plan.widen(over[over.len() - 1].1, self.target.lanes, true, true);
        self.plan.actions.push(Action::Lift { axis, over });
        self.blocked
            .insert(reduce, 1 + self.ir.closed(reduce).iter().take_while(|&&range| range != cut).count());
    }

    /// Has a reduction that strides through memory, as a sum of columns does, walk along a few rows at a time.
    pub fn columns(&mut self, nest: Id, lanes: Width, Mapping { reductions, layout, .. }: &Mapping) {
        let (reduce, &[(_, longest), (first, _)]) = (reductions[0], &layout.tiles[..]) else {
            unreachable!("the columns and the rows have tiles")
        };
        self.heed(&[Knob::Vectors]);
        let (wanted, counts) = (self.wanted_tiles(reduce, 4.0, 1), self.other_extents(nest, &[lanes.range]));
        let shortest = self.ir.int(4 * NARROWEST_TILE);
        let fewest = self.tiles_for_threads(nest, lanes.range, &counts, wanted, shortest);
        let size = self.even_tiles(lanes.range, longest as i64, lanes.factor, fewest);
        self.tile_nest(nest, &[(lanes.range, size)]);
        let steps = self.target.machine.sum_block / 2;
        if self.ir.drifts(reduce) && self.most_steps(&[first]) > (STREAMED_TERMS * steps) as f64 {
            let rows = self.ir.int(STREAMED_TERMS * steps);
            self.lift(reduce, first, rows, Some(steps), &[lanes.range]);
        }
        let terms = self.ir.int(STREAMED_TERMS);
        self.lift(reduce, first, terms, None, &[lanes.range]);
        self.widen(lanes);
    }
}
