//! Runs a [`Chain`] on tensor cores without storing its weights, as attention needs.
//!
//! A warp keeps its rows of the first product's left operand in registers. For each slice it computes the scores, turns
//! them into weights where they lie, and multiplies again: fragments of results have the layout of a left operand.
//! Exponentials are taken from the greatest score so far, and the sums are rescaled whenever that rises. Slices that a
//! mask on indices rules out are skipped.

use super::chain::{Chain, Exponential};
use super::fragments::{FRAGMENT, Patch, SQUARE, elements, multiply};
use super::staging::{self, Layout, Slice, Source, Staged, Window};
use super::{Block, Pass};
use crate::gpu::flat::{self, Point, instantiate};
use crate::gpu::nest::{Root, most, size};
use crate::gpu::{Mapper, PROCESSORS, power_above};
use crate::ir::{AxisKind, DType, Id, Ir, Op};
use crate::scalar::{Alu, Elem, Scalar};
use crate::target::Gpu;

const WARPS: i64 = 4;
/// The weights of a row in a slice.
const SLICE: i64 = 64;

fn number(ir: &mut Ir, value: f64) -> Id {
    ir.constant(Scalar::float(Elem::F32, value))
}

/// `exp(a - b)`, for a result that will be rounded to a half float.
fn exp_of_difference(ir: &mut Ir, a: Id, b: Id) -> Id {
    let (difference, scale) = (ir.sub(a, b), number(ir, std::f64::consts::LOG2_E));
    let power = ir.mul(difference, scale);
    ir.alu(Alu::Exp2, &[power])
}

/// The greater of two numbers, or `a` if `b` is NaN. A NaN score spoils its row through its exponential.
fn greater(ir: &mut Ir, a: Id, b: Id) -> Id {
    let rises = ir.lt(a, b);
    ir.select(rises, b, a)
}

struct Fused<'a> {
    chain: &'a Chain,
    block: Block,
    /// The warp's scores in a slice, and its results.
    scores: Patch,
    results: Patch,
}

impl Mapper<'_> {
    pub(super) fn fused(&mut self, root: &Root, chain: &Chain) -> Id {
        let (ir, gpu, second) = (&mut *self.ir, self.gpu, &chain.second);
        let [terms, columns] = [&chain.first.depth, &second.sides[1]].map(|ranges| most(ir, ranges) as i64);
        let [deep, wide] = [terms, columns].map(|length| power_above(length as f64).max(SQUARE));
        // Two squares of rows halve the reads of shared memory, if there are the registers and the blocks for them.
        let blocks =
            size(ir, &second.batch) * (size(ir, &second.sides[0]) / (2 * WARPS * SQUARE) as f64).floor();
        let squares = if deep + wide <= 2 * SLICE && blocks >= PROCESSORS { 2 } else { 1 };
        let (height, stages) = (WARPS * squares * SQUARE, if deep + wide <= 2 * SLICE { 3 } else { 2 });
        let block =
            self.block(second, [height, wide], &[(WARPS, AxisKind::Local), (Gpu::WARP, AxisKind::Warp)]);

        let (zero, ir) = (self.ir.int(0), &mut *self.ir);
        let mut stage = |at: usize, contraction, start: Id, shape: [i64; 2], moves: usize, stages: i64| {
            let source = Source::new(ir, gpu, contraction, chain.operands[at], at.min(1));
            Staged::new(ir, gpu, source, Layout::Swizzled, Window { start, shape, moves }, stages)
        };
        let left = stage(0, &chain.first, block.corner[0], [height, deep], 1, 1);
        let staged = [
            stage(1, &chain.first, zero, [SLICE, deep], 0, stages),
            stage(2, second, zero, [wide, SLICE], 1, stages),
        ];
        let (corner, lane) = ([ir.mul(block.locals[0], squares * SQUARE), zero], block.locals[1]);
        let [scores, results] = [SLICE, columns].map(|width| Patch {
            corner,
            squares: [squares, (width + SQUARE - 1) / SQUARE],
            lane,
        });
        let fused = Fused { chain, block, scores, results };
        let (pass, is_trimmed) = fused.pass(ir, height);
        let ring = left.whole(ir, &fused.block);
        let held: Vec<Vec<Id>> = (0..(terms + SQUARE - 1) / SQUARE)
            .map(|step| fused.scores.load(ir, &left, ring, zero, step))
            .collect();

        let mut inits = vec![ir.zero(FRAGMENT); fused.results.fragments()];
        if chain.exponential.is_some() {
            inits.extend([number(ir, f64::NEG_INFINITY), number(ir, 0.0)].repeat(2 * squares as usize));
        }
        let finals = self.pipeline((&fused.block, &pass), &staged, (&inits, &[]), |mapper, slice| {
            fused.slice(mapper.ir, &pass, &held, &staged, slice)
        });
        self.plan.note(format!(
            "two contractions in a chain, in tiles of {height}×{SLICE} that stay in registers, and {}",
            staging::describe(&staged)
        ));
        if chain.exponential.is_some() {
            self.plan.note("the exponentials are rescaled by a running maximum".into());
        }
        if is_trimmed {
            self.plan.note("slices that a mask rules out are skipped".into());
        }
        let body = fused.epilogue(self.ir, root, &finals);
        fused.block.close(self.ir, body, &[])
    }
}

impl Fused<'_> {
    /// The slices in which some row of the block has a weight, and whether a mask has a say in that.
    fn pass(&self, ir: &mut Ir, height: i64) -> (Pass, bool) {
        let (second, spans) = (&self.chain.second, self.chain.spans(ir));
        let (mut start, mut end) = (ir.int(0), ir.extent(second.depth[0]));
        // A limit is linear in the row, so the first and the last of the block have its extremes.
        let extremes = |ir: &mut Ir, limit: Id| {
            [0, height - 1].map(|offset| {
                let row = (second.sides[0][0], ir.add(self.block.corner[0], offset));
                ir.copy(&[limit], &[&self.block.batch.pairs[..], &[row]].concat())[0]
            })
        };
        for span in &spans {
            for &limit in span.below.iter().flatten() {
                let [top, bottom] = extremes(ir, limit);
                let highest = ir.max(top, bottom);
                end = ir.min(end, highest);
            }
            for &limit in span.from.iter().flatten() {
                let [top, bottom] = extremes(ir, limit);
                let lowest = ir.min(top, bottom);
                start = ir.max(start, lowest);
            }
        }
        let (first, end) = (ir.div(start, SLICE), ir.max(end, 0));
        let last = ir.div_ceil(end, SLICE);
        let slices = ir.sub(last, first);
        let slices = ir.max(slices, 0);
        (
            Pass { first: ir.simplify(first), slices: ir.simplify(slices), outer: self.block.grid.clone() },
            !spans.is_empty(),
        )
    }

    /// Combines a value over the four threads that share a row.
    fn across_row(&self, ir: &mut Ir, value: Id, combine: fn(&mut Ir, Id, Id) -> Id) -> Id {
        [1, 2].into_iter().fold(value, |value, bit| {
            let bit = ir.int(bit);
            let partner = ir.alu(Alu::Xor, &[self.scores.lane, bit]);
            let other = ir.exchange(value, partner);
            combine(ir, value, other)
        })
    }

    /// One slice. The accumulators are the fragments of the results, then for each of the thread's rows the
    /// greatest score and the thread's part of the sum of the exponentials.
    fn slice(
        &self,
        ir: &mut Ir,
        pass: &Pass,
        held: &[Vec<Id>],
        staged: &[Staged; 2],
        slice: Slice,
    ) -> (Id, Vec<Id>) {
        let (chain, zeros) = (self.chain, vec![ir.zero(FRAGMENT); self.scores.fragments()]);
        let (first, products) = multiply(ir, zeros, held.len() as i64, &[slice.prefetch], |ir, step| {
            [
                held[step as usize].clone(),
                self.scores.load(ir, &staged[0], slice.rings[0], slice.number, step),
            ]
        });
        let (products, start) = (elements(ir, &products), ir.add(pass.first, slice.number));
        let corner = [self.block.corner[0], ir.mul(start, SLICE)];
        let [rows, mut columns] = self.scores.points(ir, &chain.first.sides, corner);
        if ir.is_multiple(ir.extent(chain.second.depth[0]), SLICE) {
            columns.iter_mut().for_each(|column| column.active = ir.bool(true));
        }
        let (fragments, running) = slice.accumulators.split_at(self.results.fragments());
        let (mut sums, mut running) = (elements(ir, fragments), running.to_vec());
        let mut weights = products.clone();
        for (down, row) in rows.iter().enumerate() {
            let score =
                |(across, column)| self.score(ir, [row, column], products[self.scores.element(down, across)]);
            let mut own: Vec<Id> = columns.iter().enumerate().map(score).collect();
            if chain.exponential.is_some() {
                let scale = self.exponentiate(ir, &mut own, &mut running[2 * down..]);
                for across in 0..4 * self.results.squares[1] as usize {
                    let sum = &mut sums[self.results.element(down, across)];
                    *sum = ir.mul(*sum, scale);
                }
            }
            own.into_iter()
                .enumerate()
                .for_each(|(across, weight)| weights[self.scores.element(down, across)] = weight);
        }
        let half = ir[chain.operands[2]].dtype;
        let weights: Vec<Id> = weights.into_iter().map(|weight| ir.cast(weight, half)).collect();
        let squares: Vec<Id> =
            weights.chunks(8).map(|square| ir.node(Op::Vectorize, half.with_lanes(8), square)).collect();
        let fragments = sums.chunks(4).map(|sums| ir.node(Op::Vectorize, FRAGMENT, sums)).collect();
        let (second, fragments) = multiply(ir, fragments, SLICE / SQUARE, &[], |ir, step| {
            let left =
                squares.iter().copied().skip(step as usize).step_by((SLICE / SQUARE) as usize).collect();
            [left, self.results.load(ir, &staged[1], slice.rings[1], slice.number, step)]
        });
        // The exponentials are summed before they are packed, so that only the halves stay in registers.
        let statistics = ir.node(Op::Group, DType::VOID, &running);
        (ir.group(&[first, statistics, second]), [fragments, running].concat())
    }

    /// The score at a point, given the first product there. Beyond the end of the row it gives no weight.
    fn score(&self, ir: &mut Ir, [row, column]: [&Point; 2], product: Id) -> Id {
        let value = (ir.results(self.chain.first.reduce)[0], product);
        let score = instantiate(ir, &[self.chain.score], &[&self.block.batch, row, column], &[value])[0];
        let nothing = self.chain.weightless(ir);
        ir.select(column.active, score, nothing)
    }

    /// Turns a row's scores into exponentials, updates its greatest score and its sum, and gives what earlier sums
    /// must be multiplied by.
    fn exponentiate(&self, ir: &mut Ir, scores: &mut [Id], running: &mut [Id]) -> Id {
        let greatest = scores.iter().fold(running[0], |greatest, &score| greater(ir, greatest, score));
        let greatest = self.across_row(ir, greatest, greater);
        // While all the scores are minus infinity their weights are zero, for a later one may be finite.
        let (lowest, zero) = (number(ir, f64::NEG_INFINITY), number(ir, 0.0));
        let is_lowest = ir.eq(greatest, lowest);
        let base = ir.select(is_lowest, zero, greatest);
        scores.iter_mut().for_each(|score| *score = exp_of_difference(ir, *score, base));
        let (scale, added) = (
            exp_of_difference(ir, running[0], base),
            scores[1..].iter().fold(scores[0], |sum, &weight| ir.add(sum, weight)),
        );
        (running[0], running[1]) = (greatest, ir.fused(running[1], scale, added));
        scale
    }

    fn epilogue(&self, ir: &mut Ir, root: &Root, finals: &[Id]) -> Id {
        let (second, (fragments, running)) = (&self.chain.second, finals.split_at(self.results.fragments()));
        let (result, sums, length) =
            (ir.results(second.reduce)[0], elements(ir, fragments), flat::count(ir, &second.depth));
        let ([rows, columns], has_terms) =
            (self.results.points(ir, &second.sides, self.block.corner), ir.lt(0, length));
        let mut effects = Vec::new();
        for (down, row) in rows.iter().enumerate() {
            let (mut values, mut scale) = (Vec::new(), number(ir, 1.0));
            if let Some(Exponential { factor, totals }) = &self.chain.exponential {
                // If the greatest score is minus infinity, every difference from it is NaN.
                let [lowest, nan, one] = [f64::NEG_INFINITY, f64::NAN, 1.0].map(|value| number(ir, value));
                let is_lowest = ir.eq(running[2 * down], lowest);
                let is_undefined = ir.and(is_lowest, has_terms);
                scale = ir.select(is_undefined, nan, one);
                let total = self.across_row(ir, running[2 * down + 1], |ir, a, b| ir.add(a, b));
                let total = ir.mul(total, scale);
                values = totals.iter().map(|&own| (own, total)).collect();
                if let Some((alu, factor)) = *factor {
                    let factor = instantiate(ir, &[factor], &[&self.block.batch, row], &values)[0];
                    let scaled = ir.alu(alu, &[scale, factor]);
                    scale = ir.select(has_terms, scaled, one);
                }
            }
            for (across, column) in columns.iter().enumerate() {
                let sum = ir.mul(sums[self.results.element(down, across)], scale);
                let values = [&values[..], &[(result, sum)]].concat();
                effects.extend(instantiate(ir, &[root.body], &[&self.block.batch, row, column], &values));
            }
        }
        ir.group(&effects)
    }
}
