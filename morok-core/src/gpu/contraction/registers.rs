//! Any contraction, in ordinary arithmetic: each thread of a rectangle of them holds a tile of accumulators.

use super::source::Source;
use super::staging::{self, Layout, Ring, Slice, Staged, Window};
use super::{Block, Contraction, Pass};
use crate::gpu::Mapper;
use crate::gpu::flat::{self, Point, instantiate, pad_terms};
use crate::gpu::nest::{Root, inside, weight};
use crate::ir::{AxisKind, Id};

/// The most threads along each side of a block.
const SIDE: i64 = 16;
/// The most consecutive rows or columns that a thread has, which it reads as one vector.
const RUN: i64 = 4;
/// The most terms in a slice.
const DEPTH: i64 = 16;
/// The most shared memory for a block, which lets two share a multiprocessor of any GPU that we serve.
const MOST_BYTES: i64 = 48 << 10;

impl Mapper<'_> {
    pub(super) fn registers(&mut self, root: &Root, contraction: &Contraction) -> Id {
        let (ir, gpu) = (&mut *self.ir, self.gpu);
        let bytes: u32 = contraction.terms.iter().map(|&term| ir[term].dtype.bytes().max(4)).sum();
        let code = weight(ir, &ir.topological(root.body));
        let is_light = code <= 100.0 && weight(ir, &inside(ir, contraction.reduce)) <= 24.0;
        let largest = match () {
            () if is_light && contraction.terms.len() == 1 && !contraction.has_passes(ir) => 8 * SIDE,
            () if bytes <= 16 && code <= 400.0 => 4 * SIDE,
            () => 2 * SIDE,
        };
        let tile = contraction.tile(ir, SIDE, largest);
        // Half the threads with a square of accumulators each read less shared memory for a product.
        let sides = [if bytes == 4 && tile == [4 * SIDE, 8 * SIDE] { SIDE / 2 } else { SIDE }, SIDE];
        let (block, ir) =
            (self.block(contraction, tile, &sides.map(|side| (side, AxisKind::Local))), &mut *self.ir);
        let sources: Vec<Source> = contraction
            .operands
            .iter()
            .map(|&(value, side)| Source::new(ir, gpu, contraction, value, side))
            .collect();
        let stage = |depth: i64| -> Vec<Staged> {
            let staged = |source: &Source| {
                let window =
                    Window { start: block.corner[source.side], shape: [tile[source.side], depth], moves: 1 };
                Staged::new(ir, gpu, source.clone(), Layout::Padded, window, Ring { stages: 2, lag: 0 })
            };
            sources.iter().map(staged).collect()
        };
        // The registers of the largest tile of `f64` leave no room for a second block.
        let room =
            if tile[0] * tile[1] * i64::from(bytes) > 1 << 16 { gpu.shared_bytes.into() } else { MOST_BYTES };
        let fits = |&depth: &i64| stage(depth).iter().map(|staged| staged.bytes(ir)).sum::<i64>() <= room;
        let depth = [DEPTH, DEPTH / 2].into_iter().find(fits).unwrap_or(DEPTH / 4);
        let staged = stage(depth);
        self.plan.note(format!(
            "a contraction, in tiles of {}×{}×{depth} with {}×{} accumulators in each thread, and {}",
            tile[0],
            tile[1],
            tile[0] / sides[0],
            tile[1] / sides[1],
            staging::describe(&staged)
        ));

        let mut lanes = Vec::new();
        let outputs = [0, 1].map(|side| {
            // Runs are a row of threads apart, so that neighbouring threads read neighbouring vectors.
            let run = RUN.min(tile[side] / sides[side]);
            let (which, lane) = (
                self.counter(tile[side] / sides[side] / run, AxisKind::Upcast),
                self.counter(run, AxisKind::Upcast),
            );
            lanes.extend([which, lane]);
            let unit = self.ir.affine(which, sides[side], block.locals[side]);
            let point =
                Point::beyond(self.ir, &contraction.sides[side], block.corner[side], [unit, lane], run);
            (self.ir.affine(unit, run, lane), point)
        });
        let slots = self.ir.slots(contraction.reduce);
        let identity = |(&slot, &term): (_, &Id)| self.ir.identity(slot, self.ir[term].dtype);
        let inits: Vec<Id> = slots.iter().zip(&contraction.terms).map(identity).collect();
        let results = self.passes(contraction, &block, depth, |mapper, pass| {
            let context = (contraction, &block, &pass);
            mapper.pipeline((&block, &pass), &staged, (&inits, &lanes), |mapper, slice| {
                mapper.accumulate(context, &staged, depth, &outputs, slice)
            })
        });
        let values: Vec<(Id, Id)> = self.ir.results(contraction.reduce).into_iter().zip(results).collect();
        let body =
            instantiate(self.ir, &[root.body], &[&block.batch, &outputs[0].1, &outputs[1].1], &values)[0];
        block.close(self.ir, body, &lanes)
    }

    /// Adds a slice into the accumulators. `outputs` are their row and column, in the tile and in the whole.
    fn accumulate(
        &mut self,
        (contraction, block, pass): (&Contraction, &Block, &Pass),
        staged: &[Staged],
        depth: i64,
        outputs: &[(Id, Point); 2],
        slice: Slice,
    ) -> (Id, Vec<Id>) {
        let (term, ir) = (self.counter(depth, AxisKind::Ordered), &mut *self.ir);
        let (always, mut operands) = (ir.bool(true), Vec::new());
        for ((staged, &ring), &(operand, side)) in staged.iter().zip(&slice.rings).zip(&contraction.operands)
        {
            let offset = staged.offset(ir, slice.number, outputs[side].0, term);
            operands.push((operand, ir.read(ring, offset, always)));
        }
        let (number, count) = (ir.add(pass.first, slice.number), flat::count(ir, &contraction.depth));
        let position = ir.affine(number, depth, term);
        let mut along = Point::at(ir, &contraction.depth, position);
        if contraction.is_product || ir.is_multiple(count, depth) {
            along.active = always;
        }
        let terms = instantiate(
            ir,
            &contraction.terms,
            &[&block.batch, &outputs[0].1, &outputs[1].1, &along],
            &operands,
        );
        let terms = pad_terms(ir, contraction.reduce, &terms, along.active);
        let outer = ir.live(slice.accumulators[0]).to_vec();
        let carries = ir.carries(&slice.accumulators, term, &outer);
        let (steps, nothing) =
            (ir.combine(&ir.slots(contraction.reduce), &carries, &terms, true), ir.group(&[]));
        let fold = ir.fold(nothing, &carries, &steps, term);
        (ir.group(&[slice.prefetch, fold]), ir.finals(fold))
    }
}
