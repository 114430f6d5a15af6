//! Sums of products on tensor cores. Each warp holds a tile of 16×8 fragments, and loads its operands by `ldmatrix`.
//!
//! A step takes 32 bytes of terms: 16 half floats, or 8 `f32` under `tf32`. Both operands are loaded in squares of 16
//! rows by one step, as four matrices of 8 rows by 16 bytes. A square of the left operand is one fragment. One of the
//! right is two, side by side.

use super::staging::{self, Layout, Slice, Source, Staged};
use super::{Block, Contraction};
use crate::gpu::Mapper;
use crate::gpu::flat::Point;
use crate::gpu::nest::{Root, size};
use crate::ir::{AxisKind, DType, Id, Ir, Op};
use crate::scalar::{Alu, Elem};
use crate::target::Gpu;

/// The rows of a square.
const SQUARE: i64 = 16;
/// The bytes of terms in a step.
const STEP_BYTES: i64 = 32;
/// The most shared memory that a stage may have if there are to be four.
const SMALL_STAGE: i64 = 16 << 10;
const FRAGMENT: DType = DType::value(Elem::F32).with_lanes(4);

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

/// The two factors in a type that tensor cores may multiply.
fn factors(ir: &mut Ir, contraction: &Contraction) -> Option<[Id; 2]> {
    let [(a, _), (b, _)] = contraction.operands[..] else { return None };
    if !contraction.is_product || ir[a].dtype.elem() != Elem::F32 {
        return None;
    }
    let halves = [Elem::Bf16, Elem::F16]
        .into_iter()
        .find_map(|elem| Some([as_half(ir, a, elem, 4)?, as_half(ir, b, elem, 4)?]));
    halves.or(ir.options.tf32.then_some([a, b]))
}

/// Where a warp's fragments are in its block's tile.
struct Warp {
    /// Its first row and column.
    corner: [Id; 2],
    /// How many squares it has down and across.
    squares: [i64; 2],
    lane: Id,
}

impl Mapper<'_> {
    pub(super) fn tensor_cores(&mut self, root: &Root, contraction: &Contraction) -> Option<Id> {
        let (ir, gpu) = (&mut *self.ir, self.gpu);
        let factors = factors(ir, contraction).filter(|_| gpu.has_tensor_cores())?;
        let (sources, dtype) =
            ([0, 1].map(|side| Source::new(ir, gpu, contraction, factors[side], side)), ir[factors[0]].dtype);
        let (tile, step) =
            (contraction.tile(ir, 2 * SQUARE, 8 * SQUARE), STEP_BYTES / i64::from(dtype.bytes()));
        // Large warp tiles read least from shared memory, but leave no registers for bringing in operands piecemeal.
        let is_streamed = sources.iter().all(|source| source.copied_bytes(ir, gpu) == Some(Gpu::ALIGNMENT));
        let warps = if is_streamed || tile[0] * tile[1] <= 4096 {
            [2, 2]
        } else if tile[0] > tile[1] {
            [4, 2]
        } else {
            [2, 4]
        };
        let depth =
            step * if is_streamed && size(ir, &contraction.depth) > 4.0 * step as f64 { 4 } else { 2 };
        let stages =
            if (tile[0] + tile[1]) * depth * i64::from(dtype.bytes()) <= SMALL_STAGE { 4 } else { 3 };
        let staged = sources
            .map(|source| Staged::new(ir, gpu, source, Layout::Swizzled, [tile[source.side], depth], stages));
        self.plan.note(format!(
            "a contraction, in tiles of {}×{}×{depth} with {}×{} accumulators in each warp, and {}",
            tile[0],
            tile[1],
            tile[0] / warps[0],
            tile[1] / warps[1],
            staging::describe(&staged)
        ));

        let digits = [(warps[0], AxisKind::Local), (warps[1], AxisKind::Local), (Gpu::WARP, AxisKind::Warp)];
        let block = self.block(contraction, tile, &digits);
        let warp = Warp {
            corner: [0, 1].map(|side| self.ir.mul(block.locals[side], tile[side] / warps[side])),
            squares: [0, 1].map(|side| tile[side] / warps[side] / SQUARE),
            lane: block.locals[2],
        };
        let inits = vec![self.ir.zero(FRAGMENT); (2 * warp.squares[0] * warp.squares[1]) as usize];
        let results = self.passes(contraction, &block, depth, |mapper, pass| {
            let fragments =
                mapper.pipeline((contraction, &block, &pass), &staged, (&inits, &[]), |mapper, slice| {
                    warp.multiply(mapper.ir, &staged, depth / step, slice)
                });
            let elements = fragments.into_iter().flat_map(|fragment| (0..4).map(move |at| (fragment, at)));
            elements.map(|(fragment, at)| mapper.ir.gep(fragment, &[at])).collect()
        });
        let body = warp.epilogue(self.ir, root, contraction, &block, &results);
        Some(block.close(self.ir, body, &[]))
    }
}

impl Warp {
    /// One square of an operand, as the 16 bytes that this thread holds.
    fn load(&self, ir: &mut Ir, staged: &Staged, ring: Id, slice: Id, [square, step]: [i64; 2]) -> Id {
        let (Source { value, side, along_terms, .. }, piece) = (staged.source, staged.piece(ir));
        let (dtype, always) = (ir[value].dtype.with_lanes(piece as u32), ir.bool(true));
        // The first row and term of a matrix, given the two bits of its number. The left operand's go down first.
        let start = |ir: &mut Ir, low: Id, high: Id| {
            let (down, along) = if side == 0 { (low, high) } else { (high, low) };
            let first = ir.add(self.corner[side], square * SQUARE);
            (ir.affine(down, 8, first), ir.affine(along, piece, 2 * step * piece))
        };
        if !along_terms && dtype.elem() == Elem::F32 {
            // `ldmatrix` transposes only 16-bit elements.
            let element = |matrix: i64| {
                let bits = (ir.int(matrix % 2), ir.int(matrix / 2));
                let ((row, term), group, member) =
                    (start(ir, bits.0, bits.1), ir.div(self.lane, 4), ir.rem(self.lane, 4));
                let (row, term) = (ir.add(row, group), ir.add(term, member));
                let offset = staged.offset(ir, slice, row, term);
                ir.read(ring, offset, always)
            };
            let elements = [0, 1, 2, 3].map(element);
            return ir.node(Op::Vectorize, dtype, &elements);
        }
        let (matrix, line) = (ir.div(self.lane, 8), ir.rem(self.lane, 8));
        let bits = (ir.rem(matrix, 2), ir.div(matrix, 2));
        let (row, term) = start(ir, bits.0, bits.1);
        let (row, term) = if along_terms { (ir.add(row, line), term) } else { (row, ir.add(term, line)) };
        let offset = staged.offset(ir, slice, row, term);
        let place =
            ir.node(Op::Index, DType::pointer(dtype.elem()).with_lanes(dtype.lanes), &[ring, offset, always]);
        ir.node(Op::LoadMatrix(!along_terms), dtype, &[place])
    }

    /// Adds a slice into the fragments, which are in row-major order. The loads of each step come a step early.
    fn multiply(&self, ir: &mut Ir, staged: &[Staged; 2], steps: i64, slice: Slice) -> (Id, Vec<Id>) {
        let load = |ir: &mut Ir, step: i64| {
            [0, 1].map(|side| -> Vec<Id> {
                let square =
                    |square| self.load(ir, &staged[side], slice.rings[side], slice.number, [square, step]);
                (0..self.squares[side]).map(square).collect()
            })
        };
        let (mut fragments, mut next) = (slice.accumulators.clone(), load(ir, 0));
        let mut order = [next.concat(), vec![slice.prefetch]].concat();
        let half = staged[1].piece(ir) / 2;
        for step in 0..steps {
            let [left, right] = next.clone();
            if step + 1 < steps {
                next = load(ir, step + 1);
                order.extend(next.concat());
            }
            for (at, fragment) in fragments.iter_mut().enumerate() {
                let (row, column) = (at / (2 * right.len()), at % (2 * right.len()));
                let first = half * (column % 2) as i64;
                let right = ir.gep(right[column / 2], &(first..first + half).collect::<Vec<_>>());
                *fragment = ir.node(Op::Wmma, FRAGMENT, &[left[row], right, *fragment]);
            }
            order.extend(&fragments);
        }
        (ir.node(Op::Group, DType::VOID, &order), fragments)
    }

    /// The root's body for every element of the fragments. A thread has two neighbours in a row, and the two that are eight
    /// rows below.
    fn epilogue(
        &self,
        ir: &mut Ir,
        root: &Root,
        contraction: &Contraction,
        block: &Block,
        results: &[Id],
    ) -> Id {
        let (group, member, zero) = (ir.div(self.lane, 4), ir.rem(self.lane, 4), ir.int(0));
        let (top, pairs) = (ir.add(self.corner[0], group), ir.div(self.corner[1], 2));
        let (left, across) = (ir.add(pairs, member), 2 * self.squares[1]);
        let column = |at: i64| {
            let position = [ir.add(left, at / 2 * 4), ir.int(at % 2)];
            block.point(ir, contraction, 1, position, 2)
        };
        let (columns, mut effects): (Vec<Point>, _) = ((0..2 * across).map(column).collect(), Vec::new());
        for down in 0..2 * self.squares[0] {
            let row = ir.add(top, 8 * down);
            let row = block.point(ir, contraction, 0, [row, zero], 1);
            for (column, at) in columns.iter().zip(0..) {
                let result = results[((down / 2 * across + at / 2) * 4 + down % 2 * 2 + at % 2) as usize];
                effects.push(block.epilogue(ir, root, contraction.reduce, [&row, column], &[result]));
            }
        }
        ir.group(&effects)
    }
}
