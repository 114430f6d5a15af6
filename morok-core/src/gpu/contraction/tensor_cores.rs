//! Sums of products on tensor cores: of half floats, or of `f32` under `tf32`.

use super::fragments::{Patch, SQUARE, STEP_BYTES, elements, multiply};
use super::source::Source;
use super::staging::{self, LINE, Layout, Ring, Slice, Staged, Window};
use super::{Contraction, groups};
use crate::gpu::Mapper;
use crate::gpu::flat::instantiate;
use crate::gpu::nest::{Root, size};
use crate::ir::{AxisKind, DType, Id, Ir, Op};
use crate::scalar::{Alu, Elem};
use crate::target::Gpu;

/// The most shared memory that a stage may have if there are to be four.
const SMALL_STAGE: i64 = 16 << 10;
/// The most choices that a half float is looked for behind.
const CHOICES: u32 = 4;

/// The half float that an `f32` is exactly. `choices` is how many may be looked through.
fn as_half(ir: &mut Ir, id: Id, elem: Elem, choices: u32) -> Option<Id> {
    match (ir[id].op, &ir[id].src[..]) {
        (Op::Cast, &[half]) if ir[half].dtype.elem() == elem => Some(half),
        // Bytes, which quantised weights are, have few enough digits.
        (Op::Cast, &[byte]) if ir[byte].dtype.bytes() == 1 => Some(ir.cast(id, DType::value(elem))),
        (Op::Const(_), _) => {
            let value = ir.as_scalar(id).filter(|value| value.cast(elem).cast(Elem::F32) == *value)?;
            Some(ir.constant(value.cast(elem)))
        }
        (Op::Alu(Alu::Select), &[condition, a, b]) => {
            let choices = choices.checked_sub(1)?;
            let (a, b) = (as_half(ir, a, elem, choices)?, as_half(ir, b, elem, choices)?);
            let chosen = ir.select(condition, a, b);
            Some(ir.simplify(chosen))
        }
        _ => None,
    }
}

/// The two factors of a product as half floats, if they are such or may be rounded to such.
pub(super) fn halves(ir: &mut Ir, factors: [Id; 2]) -> Option<[Id; 2]> {
    if ir[factors[0]].dtype.elem() != Elem::F32 {
        return None;
    }
    [Elem::Bf16, Elem::F16].into_iter().find_map(|elem| {
        let may_round = ir.product_type == Some(elem);
        let [a, b] = factors.map(|id| {
            as_half(ir, id, elem, CHOICES).or_else(|| may_round.then(|| ir.cast(id, DType::value(elem))))
        });
        Some([a?, b?])
    })
}

/// The two factors of a contraction in a type that a GPU's tensor cores may multiply.
pub(super) fn factors(ir: &mut Ir, gpu: Gpu, contraction: &Contraction) -> Option<[Id; 2]> {
    let (true, &[(a, _), (b, _)]) =
        (gpu.has_tensor_cores() && contraction.is_product, &contraction.operands[..])
    else {
        return None;
    };
    halves(ir, [a, b]).or((ir.options.tf32 && ir[a].dtype.elem() == Elem::F32).then_some([a, b]))
}

/// How a block does its part.
struct Shape {
    tile: [i64; 2],
    /// How many warps there are down and across it.
    warps: [i64; 2],
    /// The terms in a slice.
    depth: i64,
    ring: Ring,
    layout: Layout,
}

impl Shape {
    fn new(ir: &Ir, gpu: Gpu, contraction: &Contraction, sources: &[Source; 2]) -> Self {
        let (bytes, terms) = (i64::from(ir[sources[0].value].dtype.bytes()), size(ir, &contraction.depth));
        if groups::suit(ir, gpu, contraction, sources) {
            let tile = groups::tile(ir, contraction);
            let ring = groups::ring(gpu, (tile[0] + tile[1]) * LINE * bytes, terms / LINE as f64);
            return Self { tile, warps: [tile[0] / SQUARE, 1], depth: LINE, ring, layout: Layout::Squares };
        }
        let (tile, step) = (contraction.tile(ir, 2 * SQUARE, 8 * SQUARE), STEP_BYTES / bytes);
        // Large warp tiles read least from shared memory, but leave no registers for bringing in operands piecemeal, or
        // for the sums of passes.
        let is_streamed = sources.iter().all(|source| source.is_streamed(ir, gpu));
        let warps = match () {
            () if is_streamed && !contraction.has_passes(ir) || tile[0] * tile[1] <= 64 * 64 => [2, 2],
            () if tile[0] > tile[1] => [4, 2],
            () => [2, 4],
        };
        let depth = step * if is_streamed && terms > 4.0 * step as f64 { 4 } else { 2 };
        let stages = if (tile[0] + tile[1]) * depth * bytes <= SMALL_STAGE { 4 } else { 3 };
        Self { tile, warps, depth, ring: Ring { stages, lag: 0 }, layout: Layout::Swizzled }
    }
}

impl Mapper<'_> {
    pub(super) fn tensor_cores(&mut self, root: &Root, contraction: &Contraction) -> Option<Id> {
        let (ir, gpu) = (&mut *self.ir, self.gpu);
        let factors = factors(ir, gpu, contraction)?;
        let sources = [0, 1].map(|side| Source::new(ir, gpu, contraction, factors[side], side));
        let Shape { tile, warps, depth, ring, layout } = Shape::new(ir, gpu, contraction, &sources);
        let steps = depth * i64::from(ir[factors[0]].dtype.bytes()) / STEP_BYTES;
        let digits = [(warps[0], AxisKind::Local), (warps[1], AxisKind::Local), (Gpu::WARP, AxisKind::Warp)];
        let block = self.block(contraction, tile, &digits);
        let staged = sources.map(|source| {
            let window =
                Window { start: block.corner[source.side], shape: [tile[source.side], depth], moves: 1 };
            Staged::new(self.ir, gpu, source, layout, window, ring)
        });
        self.plan.note(format!(
            "a contraction, in tiles of {}×{}×{depth} with {}×{} accumulators in each warp, and {}",
            tile[0],
            tile[1],
            tile[0] / warps[0],
            tile[1] / warps[1],
            staging::describe(&staged)
        ));

        let patch = Patch {
            corner: [0, 1].map(|side| self.ir.mul(block.locals[side], tile[side] / warps[side])),
            squares: [0, 1].map(|side| tile[side] / warps[side] / SQUARE),
            lane: block.locals[2],
            is_grouped: layout == Layout::Squares,
        };
        let inits = patch.zeros(self.ir);
        let results = self.passes(contraction, &block, depth, |mapper, pass| {
            let mut sums = mapper.pipeline((&block, &pass), &staged, (&inits, &[]), |mapper, slice| {
                accumulate(mapper.ir, &patch, &staged, steps, slice)
            });
            if patch.is_grouped {
                sums[0] = groups::wait(mapper.ir, sums[0], &[], 0);
            }
            elements(mapper.ir, &sums)
        });
        let (ir, mut effects) = (&mut *self.ir, Vec::new());
        let result = ir.results(contraction.reduce)[0];
        for row in patch.outputs(ir, (gpu, root), (&contraction.sides, block.corner), &results) {
            for (column, value) in &row.results {
                let points = [&block.batch, &row.point, column];
                effects.extend(instantiate(ir, &[root.body], &points, &[(result, *value)]));
            }
        }
        let body = ir.group(&effects);
        Some(block.close(ir, body, &[]))
    }
}

/// Adds a slice into a patch's accumulators, and gives the effect that orders that, and their next values.
fn accumulate(ir: &mut Ir, patch: &Patch, staged: &[Staged; 2], steps: i64, slice: Slice) -> (Id, Vec<Id>) {
    if !patch.is_grouped {
        return multiply(ir, slice.accumulators, steps, &[slice.prefetch], |ir, step| {
            [0, 1].map(|side| patch.load(ir, &staged[side], slice.rings[side], slice.number, step))
        });
    }
    let [left, right] = [0, 1].map(|side| {
        let first = groups::first_row(ir, patch.corner[side]);
        groups::places(ir, &staged[side], (slice.rings[side], slice.number), first, steps)
    });
    let across = staged.each_ref().map(|staged| !staged.source.along_terms);
    let sums = groups::multiply(ir, slice.accumulators[0], [&left, &right], across);
    let sums = groups::wait(ir, sums, &[slice.prefetch], 1);
    (ir.node(Op::Group, DType::VOID, &[sums]), vec![sums])
}
