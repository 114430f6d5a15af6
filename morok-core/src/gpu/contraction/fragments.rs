//! The fragments in which a warp holds matrices for its tensor cores.
//!
//! Results are in fragments of 16×8. A thread has two neighbours in a row of each, and the two that are eight rows
//! below. A step takes 32 bytes of terms: 16 half floats, or 8 `f32`. Both operands are loaded in squares of 16
//! rows by one step, as four matrices of 8 rows by 16 bytes. A square of the left operand is one fragment. One of
//! the right is two, side by side.

use super::source::{Source, is_vector};
use super::staging::Staged;
use crate::gpu::flat::Point;
use crate::gpu::nest::{Root, accesses};
use crate::ir::{DType, Id, Ir, Op};
use crate::scalar::{Alu, Elem};
use crate::target::Gpu;

/// The rows of a square.
pub(super) const SQUARE: i64 = 16;
/// The bytes of terms in a step.
pub(super) const STEP_BYTES: i64 = 32;
/// What a thread holds of a fragment of results.
const FRAGMENT: DType = DType::value(Elem::F32).with_lanes(4);

/// A warp's part of its block's tile of results. Its fragments are in row-major order.
pub(super) struct Patch {
    /// Its first row and column in the tile.
    pub corner: [Id; 2],
    /// How many squares it has down and across.
    pub squares: [i64; 2],
    pub lane: Id,
    /// Whether the warp is one of a [group](super::groups), whose accumulators are one vector.
    pub is_grouped: bool,
}

/// The results that a thread has in one row, each with its column.
pub(super) struct Row {
    pub point: Point,
    pub results: Vec<(Point, Id)>,
}

impl Patch {
    /// How many results a thread has.
    fn len(&self) -> usize {
        (8 * self.squares[0] * self.squares[1]) as usize
    }

    /// The accumulators that have these [`elements`].
    pub fn accumulators(&self, ir: &mut Ir, elements: &[Id]) -> Vec<Id> {
        let dtype = if self.is_grouped { FRAGMENT.with_lanes(self.len() as u32) } else { FRAGMENT };
        elements.chunks(dtype.lanes as usize).map(|lanes| ir.node(Op::Vectorize, dtype, lanes)).collect()
    }

    pub fn zeros(&self, ir: &mut Ir) -> Vec<Id> {
        let zero = ir.zero(FRAGMENT.with_lanes(1));
        self.accumulators(ir, &vec![zero; self.len()])
    }

    /// The results that a thread writes, given its [`elements`]. A pair of narrow ones would fill only half of a sector
    /// of memory with those of the threads beside it, so neighbours first trade pairs, to have four in a row.
    pub fn outputs(
        &self,
        ir: &mut Ir,
        (gpu, root): (Gpu, &Root),
        (sides, corner): (&[Vec<Id>; 2], [Id; 2]),
        elements: &[Id],
    ) -> Vec<Row> {
        let [rows, mut columns] = self.points(ir, sides, corner);
        let trades = gpu.aligned
            && accesses(ir, root.body)
                .into_iter()
                .any(|id| !ir.is_read(id) && ir[id].dtype.bytes() < 4 && is_vector(ir, id, &sides[1], 4));
        let (parity, partner) = (ir.rem(self.lane, 2), ir.with_integer(Alu::Xor, self.lane, 1));
        let is_even = ir.lt(parity, 1);
        if trades {
            let (left, member) = (ir.add(corner[1], self.corner[1]), ir.rem(self.lane, 4));
            let half = ir.div(member, 2);
            let unit = ir.affine(parity, 2, half);
            for (column, across) in columns.iter_mut().zip(0..) {
                let position = [ir.add(unit, across / 4 * 4), ir.int(across % 4)];
                *column = Point::beyond(ir, &sides[1], left, position, 4);
            }
        }
        let row = |(down, point): (usize, Point)| {
            let mut values: Vec<Id> =
                (0..columns.len()).map(|across| elements[self.element(down, across)]).collect();
            for at in (0..values.len()).filter(|at| trades && at % 4 < 2) {
                let (first, second) = (values[at], values[at + 2]);
                let given = ir.select(is_even, second, first);
                let taken = ir.exchange(given, partner);
                (values[at], values[at + 2]) =
                    (ir.select(is_even, first, taken), ir.select(is_even, taken, second));
            }
            Row { point, results: columns.iter().cloned().zip(values).collect() }
        };
        rows.into_iter().enumerate().map(row).collect()
    }

    /// The rows and the columns that a thread has, in a tile that starts at `corner`.
    pub fn points(&self, ir: &mut Ir, sides: &[Vec<Id>; 2], corner: [Id; 2]) -> [Vec<Point>; 2] {
        let (group, member, zero) = (ir.div(self.lane, 4), ir.rem(self.lane, 4), ir.int(0));
        let [top, left] = [0, 1].map(|side| ir.add(corner[side], self.corner[side]));
        let row = |down: i64| {
            let row = ir.add(group, 8 * down);
            Point::beyond(ir, &sides[0], top, [row, zero], 1)
        };
        let rows = (0..2 * self.squares[0]).map(row).collect();
        let column = |across: i64| {
            let position = [ir.add(member, across / 2 * 4), ir.int(across % 2)];
            Point::beyond(ir, &sides[1], left, position, 2)
        };
        [rows, (0..4 * self.squares[1]).map(column).collect()]
    }

    /// Which of the [`elements`] of the fragments is in one of those rows and one of those columns.
    pub fn element(&self, down: usize, across: usize) -> usize {
        (down / 2 * 2 * self.squares[1] as usize + across / 2) * 4 + down % 2 * 2 + across % 2
    }

    /// The squares of an operand for one step of a slice, each as the 16 bytes that this thread holds.
    pub fn load(&self, ir: &mut Ir, staged: &Staged, ring: Id, slice: Id, step: i64) -> Vec<Id> {
        (0..self.squares[staged.source.side])
            .map(|square| self.square(ir, staged, ring, slice, [square, step]))
            .collect()
    }

    fn square(&self, ir: &mut Ir, staged: &Staged, ring: Id, slice: Id, [square, step]: [i64; 2]) -> Id {
        let (&Source { value, side, along_terms, .. }, piece) = (&staged.source, staged.piece(ir));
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
}

/// The scalars of some accumulators, in turn.
pub(super) fn elements(ir: &mut Ir, accumulators: &[Id]) -> Vec<Id> {
    let lanes = 0..i64::from(ir[accumulators[0]].dtype.lanes);
    let all = accumulators.iter().flat_map(|&vector| lanes.clone().map(move |at| (vector, at)));
    all.map(|(vector, at)| ir.gep(vector, &[at])).collect()
}

/// Adds some steps into a patch's fragments. `load` gives the squares of both operands for a step. The effect that this
/// gives with the new fragments puts the loads of each step a step early, and `early` after the first.
pub(super) fn multiply(
    ir: &mut Ir,
    mut fragments: Vec<Id>,
    steps: i64,
    early: &[Id],
    mut load: impl FnMut(&mut Ir, i64) -> [Vec<Id>; 2],
) -> (Id, Vec<Id>) {
    let mut next = load(ir, 0);
    let mut order = [&next.concat()[..], early].concat();
    for step in 0..steps {
        let [left, right] = next.clone();
        if step + 1 < steps {
            next = load(ir, step + 1);
            order.extend(next.concat());
        }
        let half = i64::from(ir[right[0]].dtype.lanes / 2);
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
