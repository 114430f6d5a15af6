//! Runs a [`Chain`] on tensor cores without storing its weights, as attention needs.
//!
//! A warp keeps its rows of the first product's left operand in registers, or its group in shared memory. For each
//! slice it computes the scores, turns them into weights where they lie, and multiplies again: fragments of results have
//! the layout of a left operand.
//!
//! Exponentials are taken from the greatest score so far, and the sums are rescaled whenever that rises. Slices that a
//! mask on indices rules out are skipped.

use super::chain::{Chain, Exponential};
use super::fragments::{Patch, SQUARE, elements, multiply};
use super::scores::{Scores, across_row, number};
use super::source::Source;
use super::staging::{self, LINE, Layout, Ring, Slice, Staged, Window};
use super::{Block, Pass, groups};
use crate::access::stride;
use crate::gpu::flat::{self, Point, instantiate};
use crate::gpu::nest::{Root, most, size};
use crate::gpu::{Mapper, PROCESSORS, power_above};
use crate::ir::{AxisKind, DType, Id, Ir, Op};
use crate::target::Gpu;

/// How a block does its part.
struct Shape {
    warps: i64,
    /// The squares of rows that a warp has.
    squares: i64,
    /// The weights of a row in a slice.
    slice: i64,
    /// The room in shared memory for the terms of the first product, and for the columns of the second.
    padded: [i64; 2],
    stages: i64,
    layout: Layout,
}

impl Shape {
    fn new(ir: &Ir, gpu: Gpu, chain: &Chain, lengths: [i64; 2], sources: &[Source]) -> Self {
        let (rows, batch) = (size(ir, &chain.second.sides[0]), size(ir, &chain.second.batch));
        let is_grouped = groups::suit(ir, gpu, &chain.first, sources);
        let padded =
            lengths.map(|length| power_above(length as f64).max(if is_grouped { LINE } else { SQUARE }));
        // Twice the rows halve the traffic of shared memory, if there are the blocks for them.
        let (is_narrow, is_tall) =
            (padded[0] + padded[1] <= 2 * LINE, batch * (rows / 128.0).floor() >= PROCESSORS);
        if is_grouped {
            let warps = groups::WARPS * if is_tall && !is_narrow { 2 } else { 1 };
            let slice = if size(ir, &chain.second.depth) > LINE as f64 { 2 * LINE } else { LINE };
            return Self { warps, squares: 1, slice, padded, stages: 2, layout: Layout::Squares };
        }
        let (squares, stages) = (if is_narrow && is_tall { 2 } else { 1 }, if is_narrow { 3 } else { 2 });
        Self { warps: 4, squares, slice: LINE, padded, stages, layout: Layout::Swizzled }
    }

    fn height(&self) -> i64 {
        self.warps * self.squares * SQUARE
    }
}

/// A left operand: for each step, the squares that a warp holds, or where its group finds them in shared memory.
struct Left {
    steps: Vec<Vec<Id>>,
    /// Whether its lines there are across the terms.
    is_across: bool,
}

struct Fused<'a> {
    chain: &'a Chain,
    shape: Shape,
    block: Block,
    formula: Scores,
    /// The warp's scores in a slice, and its results.
    scores: Patch,
    results: Patch,
}

impl Mapper<'_> {
    pub(super) fn fused(&mut self, root: &Root, chain: &Chain) -> Id {
        let (ir, gpu, second) = (&mut *self.ir, self.gpu, &chain.second);
        let [terms, columns] = [&chain.first.depth, &second.sides[1]].map(|ranges| most(ir, ranges) as i64);
        let sources = [(0, &chain.first), (1, &chain.first), (2, second)]
            .map(|(at, contraction)| Source::new(ir, gpu, contraction, chain.operands[at], at.min(1)));
        let shape = Shape::new(ir, gpu, chain, [terms, columns], &sources[1..]);
        let (Shape { warps, squares, slice, padded: [deep, wide], stages, layout }, height) =
            (&shape, shape.height());
        let mut block =
            self.block(second, [height, *wide], &[(*warps, AxisKind::Local), (Gpu::WARP, AxisKind::Warp)]);

        let (zero, ir) = (self.ir.int(0), &mut *self.ir);
        if later_rows_are_longer(ir, chain) {
            // The GPU is idle for less at the end if the longest blocks start first.
            let rows = flat::count(ir, &second.sides[0]);
            let end = ir.round_up(rows, height);
            let last = ir.sub(end, height);
            let corner = ir.sub(last, block.corner[0]);
            block.corner[0] = ir.simplify(corner);
        }
        let ([left, keys, values], whole) =
            (sources, Window { start: block.corner[0], shape: [height, *deep], moves: 1 });
        let left = Staged::new(ir, gpu, left, *layout, whole, Ring { stages: 1, lag: 0 });
        let staged =
            [(keys, [*slice, *deep], 0), (values, [*wide, *slice], 1)].map(|(source, shape, moves)| {
                Staged::new(
                    ir,
                    gpu,
                    source,
                    *layout,
                    Window { start: zero, shape, moves },
                    Ring { stages: *stages, lag: 0 },
                )
            });
        let [scores, results] = [*slice, columns].map(|width| Patch {
            corner: [ir.mul(block.locals[0], squares * SQUARE), zero],
            squares: [*squares, (width + SQUARE - 1) / SQUARE],
            lane: block.locals[1],
            is_grouped: *layout == Layout::Squares,
        });
        self.plan.note(format!(
            "two contractions in a chain, in tiles of {height}×{slice} that stay in registers, and {}",
            staging::describe(&staged)
        ));
        let (ir, mut inits) = (&mut *self.ir, Vec::new());
        inits.extend(results.zeros(ir));
        if chain.exponential.is_some() {
            inits.extend([number(ir, f64::NEG_INFINITY), number(ir, 0.0)].repeat(2 * *squares as usize));
            self.plan.note("the exponentials are rescaled by a running maximum".into());
        }
        let fused = Fused { chain, shape, block, formula: Scores::new(ir, chain), scores, results };
        let (pass, is_trimmed) = fused.pass(ir);
        if is_trimmed {
            self.plan.note("slices that a mask rules out are skipped".into());
        }
        let ring = left.whole(ir, &fused.block);
        let (steps, is_across) = ((terms + SQUARE - 1) / SQUARE, !left.source.along_terms);
        let held = if fused.scores.is_grouped {
            let first = groups::first_row(ir, fused.scores.corner[0]);
            groups::places(ir, &left, (ring, zero), first, steps)
                .into_iter()
                .map(|place| vec![place])
                .collect()
        } else {
            (0..steps).map(|step| fused.scores.load(ir, &left, ring, zero, step)).collect()
        };
        let held = Left { steps: held, is_across };
        let finals = self.pipeline((&fused.block, &pass), &staged, (&inits, &[]), |mapper, slice| {
            fused.slice(mapper, &pass, &held, &staged, slice)
        });
        let body = fused.epilogue(self.ir, (gpu, root), &finals);
        fused.block.close(self.ir, body, &[])
    }
}

/// Whether a mask lets each row run further than the one before.
fn later_rows_are_longer(ir: &mut Ir, chain: &Chain) -> bool {
    let spans = chain.spans(ir);
    let mut ends = spans.iter().flat_map(|span| span.below.iter().flatten());
    ends.any(|&end| stride(ir, end, chain.second.sides[0][0]).is_some_and(|growth| growth > 0))
}

impl Fused<'_> {
    /// The slices in which some row of the block has a weight, and whether a mask has a say in that.
    fn pass(&self, ir: &mut Ir) -> (Pass, bool) {
        let (height, slice) = (self.shape.height(), self.shape.slice);
        let (second, spans) = (&self.chain.second, self.chain.spans(ir));
        let (mut start, mut end) = (ir.int(0), ir.extent(second.depth[0]));
        let corners = [0, height - 1].map(|offset| {
            let row = (second.sides[0][0], ir.add(self.block.corner[0], offset));
            [&self.block.batch.pairs[..], &[row]].concat()
        });
        for span in &spans {
            let [lowest, highest] = span.over_tile(ir, &corners);
            end = highest.map_or(end, |highest| ir.min(end, highest));
            start = lowest.map_or(start, |lowest| ir.max(start, lowest));
        }
        let (first, end) = (ir.div(start, slice), ir.max(end, 0));
        let last = ir.div_ceil(end, slice);
        let slices = ir.sub(last, first);
        let slices = ir.max(slices, 0);
        (
            Pass { first: ir.simplify(first), slices: ir.simplify(slices), outer: self.block.grid.clone() },
            !spans.is_empty(),
        )
    }

    /// The accumulators of the results, and for each of the thread's rows the greatest score and the thread's part of
    /// the sum of the exponentials.
    fn parts<'a>(&self, accumulators: &'a [Id]) -> (&'a [Id], &'a [Id]) {
        let running = if self.chain.exponential.is_some() { 4 * self.shape.squares as usize } else { 0 };
        accumulators.split_at(accumulators.len() - running)
    }

    /// Adds the product of an operand and a slice to a patch's accumulators. The effect that it gives puts `early` just
    /// after the start of that.
    fn multiply(
        ir: &mut Ir,
        (patch, sums): (&Patch, Vec<Id>),
        left: &Left,
        (staged, ring, number): (&Staged, Id, Id),
        early: &[Id],
    ) -> (Id, Vec<Id>) {
        let steps = left.steps.len() as i64;
        if !patch.is_grouped {
            return multiply(ir, sums, steps, early, |ir, step| {
                [left.steps[step as usize].clone(), patch.load(ir, staged, ring, number, step)]
            });
        }
        let right = groups::places(ir, staged, (ring, number), patch.corner[1], steps);
        let sums = groups::multiply(
            ir,
            sums[0],
            [&left.steps.concat(), &right],
            [left.is_across, !staged.source.along_terms],
        );
        let sums = groups::wait(ir, sums, early, 0);
        (ir.node(Op::Group, DType::VOID, &[sums]), vec![sums])
    }

    /// One slice.
    fn slice(
        &self,
        mapper: &mut Mapper,
        pass: &Pass,
        held: &Left,
        staged: &[Staged; 2],
        slice: Slice,
    ) -> (Id, Vec<Id>) {
        let [keys, values] = [0, 1].map(|at| (&staged[at], slice.rings[at], slice.number));
        let (ir, (sums, running)) = (&mut *mapper.ir, self.parts(&slice.accumulators));
        let zeros = self.scores.zeros(ir);
        let (first, products) = Self::multiply(ir, (&self.scores, zeros), held, keys, &[slice.prefetch]);
        let (products, start) = (elements(ir, &products), ir.add(pass.first, slice.number));
        let corner = [self.block.corner[0], ir.mul(start, self.shape.slice)];
        let (mut weights, ir) = (self.scores(mapper, corner, &products), &mut *mapper.ir);

        let (mut sums, mut running) = (elements(ir, sums), running.to_vec());
        for (down, running) in running.chunks_mut(2).enumerate() {
            let row = |patch: &Patch| {
                Vec::from_iter((0..4 * patch.squares[1] as usize).map(|at| patch.element(down, at)))
            };
            let mut own: Vec<Id> = row(&self.scores).into_iter().map(|at| weights[at]).collect();
            let scale = self.formula.exponentiate(ir, self.scores.lane, &mut own, running);
            row(&self.scores).into_iter().zip(own).for_each(|(at, weight)| weights[at] = weight);
            row(&self.results).into_iter().for_each(|at| sums[at] = ir.mul(sums[at], scale));
        }
        let (half, steps) = (ir[self.chain.operands[2]].dtype, self.scores.squares[1] as usize);
        let weights: Vec<Id> = weights.into_iter().map(|weight| ir.cast(weight, half)).collect();
        let squares: Vec<Id> =
            weights.chunks(8).map(|square| ir.node(Op::Vectorize, half.with_lanes(8), square)).collect();
        let of_step = |step: usize| squares[step..].iter().copied().step_by(steps).collect();
        let left = Left { steps: (0..steps).map(of_step).collect(), is_across: false };
        let sums = self.results.accumulators(ir, &sums);
        let (second, sums) = Self::multiply(ir, (&self.results, sums), &left, values, &[]);
        // The exponentials are summed before they are packed, so that only the halves stay in registers.
        let statistics = ir.node(Op::Group, DType::VOID, &running);
        (ir.group(&[first, statistics, second]), [sums, running].concat())
    }

    /// A thread's scores in the slice that starts at `corner`, given the first product there. Beyond an edge of the mask
    /// or the end of the row they give no weight. Few slices meet one, so a loop of one iteration or none sees to that.
    fn scores(&self, mapper: &mut Mapper, corner: [Id; 2], products: &[Id]) -> Vec<Id> {
        let (ir, sides, batch) = (&mut *mapper.ir, &self.chain.first.sides, &self.block.batch);
        let is_whole = ir.is_multiple(ir.extent(self.chain.second.depth[0]), self.shape.slice);
        let settled = |ir: &mut Ir, column: Point| Point {
            active: if is_whole { ir.bool(true) } else { column.active },
            ..column
        };
        let [rows, columns] = self.scores.points(ir, sides, corner);
        let columns: Vec<Point> = columns.into_iter().map(|column| settled(ir, column)).collect();
        let (product, mut values, mut masks) =
            (ir.results(self.chain.first.reduce)[0], products.to_vec(), Vec::new());
        for (down, row) in rows.iter().enumerate() {
            for (across, column) in columns.iter().enumerate() {
                let (at, points) = (self.scores.element(down, across), [batch, row, column]);
                values[at] = instantiate(ir, &[self.formula.value], &points, &[(product, products[at])])[0];
                masks.push((at, self.formula.is_inside(ir, points)));
            }
        }

        let (top, mut corners) = (ir.add(corner[0], self.scores.corner[0]), Vec::new());
        for down in [0, self.shape.squares * SQUARE - 1] {
            for across in [0, self.shape.slice - 1] {
                let (row, column) = (ir.add(top, down), ir.add(corner[1], across));
                let (row, column) = (Point::at(ir, &sides[0], row), Point::at(ir, &sides[1], column));
                let column = settled(ir, column);
                corners.push(self.formula.is_inside(ir, [batch, &row, &column]));
            }
        }
        let (is_clear, [none, one]) = (ir.all(&corners), [0, 1].map(|count| ir.int(count)));
        if ir.is_true(is_clear) {
            return values;
        }
        let count = ir.select(is_clear, none, one);
        let (once, ir) = (mapper.range(count, AxisKind::Ordered), &mut *mapper.ir);
        let (outer, nothing) = (ir.live(products[0]).to_vec(), self.chain.weightless(ir));
        let (carries, effect) = (ir.carries(&values, once, &outer), ir.group(&[]));
        masks.into_iter().for_each(|(at, mask)| values[at] = ir.select(mask, carries[at], nothing));
        let fold = ir.fold(effect, &carries, &values, once);
        ir.finals(fold)
    }

    fn epilogue(&self, ir: &mut Ir, (gpu, root): (Gpu, &Root), finals: &[Id]) -> Id {
        let (second, (sums, running)) = (&self.chain.second, self.parts(finals));
        let (result, sums, length) =
            (ir.results(second.reduce)[0], elements(ir, sums), flat::count(ir, &second.depth));
        let (has_terms, mut effects) = (ir.lt(0, length), Vec::new());
        let rows = self.results.outputs(ir, (gpu, root), (&second.sides, self.block.corner), &sums);
        for (down, row) in rows.iter().enumerate() {
            let (mut values, mut scale) = (Vec::new(), number(ir, 1.0));
            if let Some(Exponential { factor, totals }) = &self.chain.exponential {
                // If the greatest score is minus infinity, every difference from it is NaN.
                let [lowest, nan, one] = [f64::NEG_INFINITY, f64::NAN, 1.0].map(|value| number(ir, value));
                let is_lowest = ir.eq(running[2 * down], lowest);
                let is_undefined = ir.and(is_lowest, has_terms);
                scale = ir.select(is_undefined, nan, one);
                let total = across_row(ir, self.scores.lane, running[2 * down + 1], |ir, a, b| ir.add(a, b));
                let total = ir.mul(total, scale);
                values = totals.iter().map(|&own| (own, total)).collect();
                if let Some((alu, factor)) = *factor {
                    let factor = instantiate(ir, &[factor], &[&self.block.batch, &row.point], &values)[0];
                    let scaled = ir.alu(alu, &[scale, factor]);
                    scale = ir.select(has_terms, scaled, one);
                }
            }
            for (column, sum) in &row.results {
                let values = [&values[..], &[(result, ir.mul(*sum, scale))]].concat();
                effects.extend(instantiate(
                    ir,
                    &[root.body],
                    &[&self.block.batch, &row.point, column],
                    &values,
                ));
            }
        }
        ir.group(&effects)
    }
}
