//! Stores an operand of tensor cores once in the form that they want, where each block would otherwise gather it anew.
//!
//! In that form its terms are contiguous and padded with zeros to whole pieces, so it can be copied asynchronously. That
//! serves for rows of odd lengths, for operands that are computed, and for a convolution's image: its windows overlap, so
//! the copy has each pixel once, with the channels last.

use super::source::Source;
use super::{Contraction, tensor_cores};
use crate::gpu::cuts::Cutter;
use crate::gpu::flat::{Point, instantiate};
use crate::gpu::nest::{Root, size};
use crate::ir::evaluate::estimate;
use crate::ir::{AxisKind, Id, Ir, OpSet};
use crate::target::Gpu;

/// The fewest products that repay another launch.
const LEAST_WORK: f64 = (1 << 28) as f64;
/// How often blocks must fetch each element, since the copy reads and writes it once more.
const LEAST_FETCHES: f64 = 3.0;
/// The rows or columns that share one fetch of the other operand.
const TILE: f64 = 128.0;
/// The most that padding may lengthen the sum by.
const MOST_PADDING: f64 = 1.34;
/// The greatest step or dilation of windows that are seen to overlap.
const MOST_STEP: i64 = 4;

/// An operand as a function of one loop for each axis of its copy.
struct Grid {
    value: Id,
    /// Each loop, and where the contraction reads along it.
    axes: Vec<(Id, Id)>,
}

impl Grid {
    /// `inner` is the loop over terms that is to be last.
    fn new(ir: &mut Ir, value: Id, (outputs, depth): (&[Id], &[Id]), inner: Id) -> Self {
        let used =
            [outputs, depth].concat().into_iter().filter(|&range| range != inner && ir.varies(value, range));
        let mut grid = Self { value, axes: used.map(|range| (range, range)).collect() };
        for &tap in depth.iter().filter(|&&tap| tap != inner) {
            outputs.iter().any(|&output| grid.join(ir, output, tap) || grid.join(ir, tap, output));
        }
        grid.axes.push((inner, inner));
        grid
    }

    /// Makes two axes one, if a step along `coarse` is just a few along `fine`, and leaves no gap.
    fn join(&mut self, ir: &mut Ir, coarse: Id, fine: Id) -> bool {
        let [Some(a), Some(b)] =
            [coarse, fine].map(|range| self.axes.iter().position(|axis| axis.0 == range))
        else {
            return false;
        };
        let (zero, longest) = (ir.int(0), ir[ir.extent(fine)].min.clamp(1, MOST_STEP.into()) as i64);
        for step in 1..=longest {
            let position = ir.affine(coarse, step, fine);
            let moved = ir.copy(&[self.value], &[(coarse, zero), (fine, position)])[0];
            if ir.simplify(moved) != ir.simplify(self.value) {
                continue;
            }
            let last = ir.sub(ir.extent(coarse), 1);
            let extent = ir.affine(last, step, ir.extent(fine));
            let extent = ir.max(extent, 0);
            let extent = ir.simplify(extent);
            let joined = ir.range_like(coarse, extent);
            self.value = ir.copy(&[self.value], &[(coarse, zero), (fine, joined)])[0];
            self.axes[a.min(b)] = (joined, position);
            self.axes.remove(a.max(b));
            return true;
        }
        false
    }

    fn ranges(&self) -> Vec<Id> {
        self.axes.iter().map(|axis| axis.0).collect()
    }
}

/// A way to pack the operands of a contraction.
struct Packing {
    /// The loop over terms that comes last, and its extent in whole pieces.
    inner: Id,
    padded: Id,
    /// The operands that are stored.
    grids: [Option<Grid>; 2],
}

impl Packing {
    fn new(
        ir: &mut Ir,
        (gpu, root): (Gpu, &Root),
        Contraction { sides, depth, .. }: &Contraction,
        (factors, sources): ([Id; 2], &[Source; 2]),
        inner: Id,
    ) -> Option<Self> {
        let padded = ir.round_up(ir.extent(inner), Gpu::ALIGNMENT / i64::from(ir[factors[0]].dtype.bytes()));
        let padded = ir.simplify(padded);
        let (keeps_terms, mut grids) =
            (depth.last() == Some(&inner) && padded == ir.extent(inner), [None, None]);
        for (side, source) in sources.iter().enumerate() {
            let is_streamed = source.is_streamed(ir, gpu);
            if is_streamed && (keeps_terms || !source.along_terms) {
                continue;
            }
            let (grid, others) =
                (Grid::new(ir, factors[side], (&root.ranges, depth), inner), size(ir, &sides[1 - side]));
            let fetched = size(ir, &root.ranges) / others * size(ir, depth) * (others / TILE).ceil();
            if fetched >= LEAST_FETCHES * size(ir, &grid.ranges()) {
                grids[side] = Some(grid);
            } else if is_streamed {
                return None;
            }
        }
        let is_tight = estimate(ir, padded) <= MOST_PADDING * size(ir, &[inner]);
        (is_tight && grids.iter().any(Option::is_some)).then_some(Self { inner, padded, grids })
    }
}

impl Cutter<'_> {
    /// What is left of a kernel once the operands that are worth it have been packed.
    pub(in crate::gpu) fn pack_operands(&mut self, sink: Id) -> Id {
        if !self.gpu.has_tensor_cores() || !self.ir.reaches(sink, OpSet::REDUCE) {
            return sink;
        }
        let root = self.root(sink);
        let Some(body) = self.packed(&root) else { return sink };
        let body = self.ir.end(body, &root.ranges);
        self.sink(body)
    }

    fn packed(&mut self, root: &Root) -> Option<Id> {
        let (ir, gpu) = (&mut *self.ir, self.gpu);
        let contraction = Contraction::alone_in(ir, root).filter(|_| !ir.reaches(root.body, OpSet::CHECK))?;
        let factors = tensor_cores::factors(ir, gpu, &contraction)?;
        let Contraction { reduce, depth, .. } = &contraction;
        if size(ir, &root.ranges) * size(ir, depth) < LEAST_WORK || !gpu.aligned {
            return None;
        }
        let sources = [0, 1].map(|side| Source::new(ir, gpu, &contraction, factors[side], side));
        if sources.iter().all(|source| source.is_streamed(ir, gpu)) {
            return None;
        }
        let longest = depth.iter().copied().max_by(|&a, &b| size(ir, &[a]).total_cmp(&size(ir, &[b])))?;
        let packing = |inner| Packing::new(ir, (gpu, root), &contraction, (factors, &sources), inner);
        let Packing { inner, padded, grids } =
            [depth[depth.len() - 1], longest].into_iter().find_map(packing)?;

        let term = ir.range_like(inner, padded);
        let [a, b] = [0, 1].map(|side| {
            let factor = match &grids[side] {
                Some(grid) => self.pack(grid, term, depth),
                None => or_zero(self.ir, factors[side], inner, term),
            };
            self.ir.cast(factor, self.ir[contraction.terms[0]].dtype)
        });
        let ir = &mut *self.ir;
        let ranges: Vec<Id> = depth.iter().copied().filter(|&range| range != inner).chain([term]).collect();
        let product = ir.mul(a, b);
        let sum = ir.reduce(&ir.slots(*reduce), &[product], &ranges);
        let results = ir.results(sum);
        Some(ir.replace_results(root.body, *reduce, &results))
    }

    /// Adds the kernel that stores a grid, and gives the read of it. `term` runs along its padded last axis. If one
    /// of the loops over terms is empty, the operand's subscripts may not have been checked, so nothing is stored.
    fn pack(&mut self, grid: &Grid, term: Id, depth: &[Id]) -> Id {
        let (ir, last) = (&mut *self.ir, grid.axes.len() - 1);
        let mut extents: Vec<Id> =
            grid.axes[..last].iter().map(|axis| axis.0).chain([term]).map(|range| ir.extent(range)).collect();
        extents[0] =
            depth.iter().fold(extents[0], |extent, &range| ir.unless_empty(extent, ir.extent(range)));
        let loops: Vec<Id> = extents.into_iter().map(|extent| ir.range(extent, 0, AxisKind::Loop)).collect();
        let pairs: Vec<(Id, Id)> = grid.ranges().into_iter().zip(loops[..last].iter().copied()).collect();
        let value = ir.copy(&[grid.value], &pairs)[0];
        let value = or_zero(ir, value, grid.axes[last].0, loops[last]);
        let (body, stored) = self.store(&[value], &loops);
        let places = grid.axes[..last].iter().map(|axis| axis.1).chain([term]);
        let read = self.ir.copy(&stored, &loops.iter().copied().zip(places).collect::<Vec<_>>())[0];
        self.launch(&Root { ranges: loops, body }, "packs an operand, so that tensor cores can stream it");
        read
    }
}

/// A value at a position along one of its loops, or zero beyond the end of that.
fn or_zero(ir: &mut Ir, value: Id, range: Id, position: Id) -> Id {
    let (point, zero) = (Point::at(ir, &[range], position), ir.zero(ir[value].dtype));
    let value = instantiate(ir, &[value], &[&point], &[])[0];
    ir.select(point.active, value, zero)
}
