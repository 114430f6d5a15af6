//! Contractions: reductions whose outputs form rows and columns, with each read reused along one of the two.
//!
//! A block takes a tile of the outputs, and walks through the terms a slice at a time. [`staging`] brings each slice of
//! the operands into shared memory ahead of its use, and [`registers`] or [`tensor_cores`] adds it into accumulators:
//! on Hopper by [`groups`] of warps, and otherwise in the [`fragments`] of each.
//! Whatever is done to an operand happens on its way in, and whatever is done to the result on its way out.
//! Where one contraction's results are another's operand, [`fused`] keeps them in registers.

mod chain;
mod fragments;
mod fused;
mod groups;
mod packing;
mod registers;
mod scores;
mod source;
mod staging;
mod tensor_cores;

pub(super) use chain::Chain;

use super::flat::{self, Point};
use super::nest::{Root, accesses, contiguous_last, is_leaf, most, size, varies_with_any};
use super::{Mapper, PROCESSORS, power_above};
use crate::access::Roles;
use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Reducer};
use crate::target::Gpu;

/// With this many rows or columns or fewer, or this many terms, tiles do not pay.
const FEW_OUTPUTS: f64 = 8.0;
const FEW_TERMS: f64 = 16.0;
/// The most operands that are staged.
const MOST_OPERANDS: usize = 4;
/// The most terms that one accumulator of floats takes. A longer sum is in blocks of these.
const LONGEST_SUM: i64 = 1 << 14;
/// The rows of tiles that neighbouring blocks go down before they move across, so that they share operands in the
/// cache.
const BAND: i64 = 8;

pub(super) struct Contraction {
    reduce: Id,
    /// The loops of its rows, and those of its columns.
    sides: [Vec<Id>; 2],
    /// The root's other loops.
    batch: Vec<Id>,
    /// The loops over its terms.
    depth: Vec<Id>,
    terms: Vec<Id>,
    /// The largest parts of the terms that read memory and vary with just one side, each with that side.
    operands: Vec<(Id, usize)>,
    /// Whether it is the sum of the product of two operands, a row's and then a column's, so that zeros can pad them.
    is_product: bool,
}

impl Contraction {
    /// A reduction with these sides, whose operands have yet to be found.
    fn new(ir: &Ir, root: &Root, reduce: Id, sides: [Vec<Id>; 2]) -> Self {
        let batch = root
            .ranges
            .iter()
            .copied()
            .filter(|range| !sides.iter().any(|side| side.contains(range)))
            .collect();
        let (depth, terms) = (ir.closed(reduce).to_vec(), ir.body(reduce).to_vec());
        Self { reduce, sides, batch, depth, terms, operands: Vec::new(), is_product: false }
    }

    pub fn of(ir: &mut Ir, root: &Root, reduce: Id) -> Option<Self> {
        let depth = ir.closed(reduce);
        if !matches!(ir[reduce].op, Op::Reduce(_))
            || !depth.iter().all(|&range| ir.is_fixed(ir.extent(range)))
            || size(ir, depth) <= FEW_TERMS
            || !is_leaf(ir, reduce)
        {
            return None;
        }
        let sides = sides(ir, root, reduce)?;
        let mut contraction = Self::new(ir, root, reduce, sides);
        if contraction.factorise(ir).is_none() {
            contraction.find_operands(ir);
        }
        (1..=MOST_OPERANDS).contains(&contraction.operands.len()).then_some(contraction)
    }

    /// The contraction that is the only nest of a root.
    fn alone_in(ir: &mut Ir, root: &Root) -> Option<Self> {
        let [reduce] = ir.find(root.body, OpSet::CLOSERS)[..] else { return None };
        Self::of(ir, root, reduce).filter(|_| root.is_pure(ir))
    }

    /// The side of a node that can be an operand.
    fn side_of(&self, ir: &Ir, id: Id) -> Option<usize> {
        let is_operand = ir[id].dtype.is_data()
            && !ir[id].dtype.is_index()
            && ir.reaches(id, OpSet::of(&[Op::Index]))
            && varies_with_any(ir, id, &self.depth);
        match self.sides.each_ref().map(|side| is_operand && varies_with_any(ir, id, side)) {
            [true, false] => Some(0),
            [false, true] => Some(1),
            _ => None,
        }
    }

    fn find_operands(&mut self, ir: &mut Ir) {
        let (all, mut found) = (ir.node(Op::Group, DType::VOID, &self.terms), Vec::new());
        ir.walk(all, |id| {
            let side = self.side_of(ir, id);
            found.extend(side.map(|side| (id, side)));
            side.is_none() && varies_with_any(ir, id, &self.depth)
        });
        self.operands = found;
    }

    /// Sees a sum of products as one, also under a condition that is the same for all the outputs of a tile.
    fn factorise(&mut self, ir: &mut Ir) -> Option<()> {
        let &[term] = &self.terms[..] else { return None };
        let is_uniform = |id: Id| !self.sides.iter().any(|side| varies_with_any(ir, id, side));
        let (condition, product) = match (ir[term].op, &ir[term].src[..]) {
            (Op::Alu(Alu::Select), &[condition, product, zero])
                if ir.is_zero(zero) && is_uniform(condition) =>
            {
                (condition, product)
            }
            _ => (ir.bool(true), term),
        };
        let (a, b) = ir
            .as_binary(product, Alu::Mul)
            .filter(|_| ir.slots(self.reduce) == [Slot::Value(Reducer::Sum)])?;
        let factors = match (self.side_of(ir, a)?, self.side_of(ir, b)?) {
            (0, 1) => [a, b],
            (1, 0) => [b, a],
            _ => return None,
        };
        let factors = factors.map(|factor| {
            let zero = ir.zero(ir[factor].dtype);
            let factor = ir.select(condition, factor, zero);
            ir.simplify(factor)
        });
        if factors.map(|factor| self.side_of(ir, factor)) != [Some(0), Some(1)] {
            return None;
        }
        self.terms = vec![ir.mul(factors[0], factors[1])];
        (self.operands, self.is_product) = (vec![(factors[0], 0), (factors[1], 1)], true);
        Some(())
    }

    pub fn uses_tensor_cores(&self, ir: &mut Ir, gpu: Gpu) -> bool {
        tensor_cores::factors(ir, gpu, self).is_some()
    }

    /// Whether it is summed in passes, which take a second set of accumulators.
    fn has_passes(&self, ir: &Ir) -> bool {
        ir.drifts(self.reduce) && most(ir, &self.depth) > LONGEST_SUM as f64
    }

    /// The rows and columns of a block's tile: powers of two in a range, as large as leaves enough blocks.
    fn tile(&self, ir: &Ir, smallest: i64, largest: i64) -> [i64; 2] {
        let extents = self.sides.each_ref().map(|side| size(ir, side));
        let mut tile = extents.map(|extent| power_above(extent).clamp(smallest, largest));
        loop {
            let along = |at: usize| (extents[at] / tile[at] as f64).ceil();
            let (blocks, longer) =
                (size(ir, &self.batch) * along(0) * along(1), usize::from(tile[1] > tile[0]));
            // Smaller tiles reuse less, so the last halving needs a better reason.
            if tile[longer] <= 32 || blocks >= if tile[longer] > 64 { PROCESSORS } else { PROCESSORS / 2.0 } {
                return tile;
            }
            tile[longer] /= 2;
        }
    }
}

/// The two sets of a root's loops that the reads of a reduction tell apart, if there are such. The columns are the set
/// that the result is written along.
fn sides(ir: &Ir, root: &Root, reduce: Id) -> Option<[Vec<Id>; 2]> {
    let mut writes = accesses(ir, root.body);
    writes.retain(|&id| !ir.is_read(id));
    let roles = Roles::of(ir, reduce, &contiguous_last(ir, &root.ranges, &writes));
    roles.widest(FEW_OUTPUTS, |range| size(ir, &[range])).map(|sides| sides.map(<[Id]>::to_vec))
}

/// Whether a root will be mapped to tensor cores.
pub(super) fn uses_tensor_cores(ir: &mut Ir, gpu: Gpu, root: &Root) -> bool {
    Contraction::alone_in(ir, root).is_some_and(|contraction| contraction.uses_tensor_cores(ir, gpu))
        || Chain::of(ir, gpu, root).is_some()
}

/// One block of a contraction's kernel.
struct Block {
    /// The ranges of the grid.
    grid: Vec<Id>,
    /// The ranges of its threads.
    locals: Vec<Id>,
    /// The number of a thread, and how many there are.
    thread: Id,
    threads: i64,
    batch: Point,
    /// Its first row and column.
    corner: [Id; 2],
}

/// A stretch of the terms that one set of accumulators takes.
struct Pass {
    /// The number of its first slice, and how many it has.
    first: Id,
    slices: Id,
    /// The loops round it.
    outer: Vec<Id>,
}

impl Mapper<'_> {
    pub(super) fn contraction(&mut self, root: &Root) -> Option<Id> {
        if let Some(contraction) = Contraction::alone_in(self.ir, root) {
            return Some(
                self.tensor_cores(root, &contraction).unwrap_or_else(|| self.registers(root, &contraction)),
            );
        }
        let chain = Chain::of(self.ir, self.gpu, root)?;
        Some(self.fused(root, &chain))
    }

    /// The grid for a tile, with blocks whose threads have these digits.
    fn block(&mut self, contraction: &Contraction, tile: [i64; 2], digits: &[(i64, AxisKind)]) -> Block {
        let mut grid: Vec<Id> =
            contraction.batch.iter().map(|&range| self.blocks(self.ir.extent(range), 1)).collect();
        let pairs = contraction.batch.iter().copied().zip(grid.iter().copied()).collect();
        let [rows, columns] = contraction.sides.each_ref().map(|side| flat::count(self.ir, side));
        let down = self.ir.div_ceil(rows, tile[0]);
        let band = if self.ir.is_multiple(down, BAND) { BAND } else { 1 };
        let [bands, across] = [self.blocks(rows, tile[0] * band), self.blocks(columns, tile[1])];
        let within = self.counter(band, AxisKind::Global);
        grid.extend([bands, across, within]);
        let down = self.ir.affine(bands, band, within);
        let corner = [self.ir.mul(down, tile[0]), self.ir.mul(across, tile[1])];
        let locals: Vec<Id> = digits.iter().map(|&(extent, kind)| self.counter(extent, kind)).collect();
        let extents: Vec<Id> = digits.iter().map(|digit| self.ir.int(digit.0)).collect();
        let (thread, threads) =
            (self.ir.flatten(&locals, &extents), digits.iter().map(|digit| digit.0).product());
        Block { grid, locals, thread, threads, batch: Point { pairs, active: self.ir.bool(true) }, corner }
    }

    /// The accumulators after all the terms, which are in slices of `depth`. `run` gives those of one pass, and
    /// they are copies of the reduction's, in turn.
    fn passes(
        &mut self,
        contraction: &Contraction,
        block: &Block,
        depth: i64,
        run: impl FnOnce(&mut Self, Pass) -> Vec<Id>,
    ) -> Vec<Id> {
        let (slots, ir) = (self.ir.slots(contraction.reduce), &mut *self.ir);
        let terms = flat::count(ir, &contraction.depth);
        let slices = ir.div_ceil(terms, depth);
        if !contraction.has_passes(ir) {
            let pass = Pass { first: ir.int(0), slices: ir.simplify(slices), outer: block.grid.clone() };
            return run(self, pass);
        }
        let count = ir.div_ceil(slices, LONGEST_SUM / depth);
        let (pass, ir) = (self.range(count, AxisKind::Reduce), &mut *self.ir);
        let first = ir.mul(pass, LONGEST_SUM / depth);
        let left = ir.sub(slices, first);
        let slices = ir.clamp(left, 0, LONGEST_SUM / depth);
        let partial = run(self, Pass { first, slices, outer: [&block.grid[..], &[pass]].concat() });
        let total = self.ir.reduce(&slots.repeat(partial.len() / slots.len()), &partial, &[pass]);
        self.ir.results(total)
    }
}

impl Block {
    /// The kernel's nest.
    fn close(&self, ir: &mut Ir, body: Id, lanes: &[Id]) -> Id {
        ir.end(body, &[&self.grid[..], &self.locals, lanes].concat())
    }
}
