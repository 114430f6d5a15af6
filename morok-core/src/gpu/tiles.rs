//! Gives each block a tile of outputs, and first copies to shared memory what its threads could not read well: an
//! operand that is contiguous the other way, or that the taps of a stencil read many times.

use super::flat::{Point, instantiate};
use super::nest::{Root, accesses, contiguous_last, is_contiguous, is_leaf, reads, size, varies_with_any};
use super::{BLOCK, BUSY_THREADS, Mapper};
use crate::ir::{AxisKind, Id, Ir, Op, OpSet};
use crate::target::Gpu;

/// The shortest side of a transpose that is worth a tile.
const SHORTEST_SIDE: f64 = 12.0;
/// The most shared memory for a block, which leaves room for several on a multiprocessor.
const MOST_BYTES: i64 = 36 << 10;

/// What is copied to shared memory.
struct Staged {
    operand: Id,
    /// For each side of the tile, the loop over the taps that widen it, and whether they go backwards.
    taps: [Option<(Id, bool)>; 2],
    /// Whether it is contiguous down the tile, not across it.
    is_transposed: bool,
}

/// The loops that a tile's sides run along, down and across, and their lengths. A tile of one row has no first loop.
struct Tile {
    ranges: [Option<Id>; 2],
    sides: [i64; 2],
}

impl Staged {
    /// The rows and columns that it needs for a tile.
    fn cells(&self, ir: &Ir, tile: &Tile) -> [i64; 2] {
        [0, 1].map(|at| tile.sides[at] + self.taps[at].map_or(0, |taps| ir[taps.0].max as i64))
    }

    /// The distance between rows. Where threads go down a column, one more word puts each in another bank.
    fn pitch(&self, ir: &Ir, tile: &Tile) -> i64 {
        let word = (4 / i64::from(ir[self.operand].dtype.bytes())).max(1);
        self.cells(ir, tile)[1] + if self.is_transposed { word } else { 0 }
    }

    fn bytes(&self, ir: &Ir, tile: &Tile) -> i64 {
        self.cells(ir, tile)[0] * self.pitch(ir, tile) * i64::from(ir[self.operand].dtype.bytes())
    }
}

impl Mapper<'_> {
    pub(super) fn tiles(&mut self, root: &Root) -> Option<Id> {
        let ir = &mut *self.ir;
        if !root.is_pure(ir) || root.must_end_at_faults(ir) {
            return None;
        }
        let mut writes = accesses(ir, root.body);
        writes.retain(|&id| !ir.is_read(id));
        let ranges = contiguous_last(ir, &root.ranges, &writes);
        let (tile, staged, note) = match ir.find(root.body, OpSet::CLOSERS)[..] {
            [] => transpose(ir, root, &ranges)?,
            [reduce] => stencil(ir, reduce, &ranges)?,
            _ => return None,
        };
        if staged.is_empty() || staged.iter().map(|staged| staged.bytes(ir, &tile)).sum::<i64>() > MOST_BYTES
        {
            return None;
        }
        self.plan
            .note(format!("{note}, in tiles of {}×{} through shared memory", tile.sides[0], tile.sides[1]));
        Some(self.apply_tiles(root, &tile, &staged))
    }

    fn apply_tiles(&mut self, root: &Root, tile: &Tile, staged: &[Staged]) -> Id {
        let others: Vec<Id> =
            root.ranges.iter().copied().filter(|&range| !tile.ranges.contains(&Some(range))).collect();
        let mut grid: Vec<Id> = others.iter().map(|&range| self.blocks(self.ir.extent(range), 1)).collect();
        let batch = Point {
            pairs: others.into_iter().zip(grid.iter().copied()).collect(),
            active: self.ir.bool(true),
        };
        let corner = [0, 1].map(|at| {
            let Some(range) = tile.ranges[at] else { return self.ir.int(0) };
            grid.push(self.blocks(self.ir.extent(range), tile.sides[at]));
            self.ir.mul(grid[grid.len() - 1], tile.sides[at])
        });
        let thread = self.counter(BLOCK, AxisKind::Local);

        let (mut buffers, mut fills) = (Vec::new(), Vec::new());
        for staged in staged {
            let size = self.ir.int(staged.cells(self.ir, tile)[0] * staged.pitch(self.ir, tile));
            buffers.push(self.ir.buffer(self.ir[staged.operand].dtype, size, &grid));
            fills.push(self.fill(tile, staged, buffers[buffers.len() - 1], &batch, corner, thread));
        }
        let fill = self.ir.group(&fills);
        let lane = self.counter(tile.sides[0] * tile.sides[1] / BLOCK, AxisKind::Upcast);

        let ir = &mut *self.ir;
        let cell = ir.affine(lane, BLOCK, thread);
        let cell = [ir.div(cell, tile.sides[1]), ir.rem(cell, tile.sides[1])];
        let mut values = Vec::new();
        for (staged, buffer) in staged.iter().zip(buffers) {
            // The loops of the outputs stand in for the cell until the body is copied, so that the copy includes this.
            let [row, column] = [0, 1].map(|at| {
                let own = tile.ranges[at].map_or(cell[at], |range| ir.sub(range, corner[at]));
                match staged.taps[at] {
                    Some((taps, true)) => {
                        let tap = ir.sub(ir[taps].max as i64, taps);
                        ir.add(own, tap)
                    }
                    Some((taps, false)) => ir.add(own, taps),
                    None => own,
                }
            });
            let offset = ir.affine(row, staged.pitch(ir, tile), column);
            let (filled, always) = (ir.bufferize(buffer, fill), ir.bool(true));
            values.push((staged.operand, ir.read(filled, offset, always)));
        }
        let body = ir.replace(root.body, &values);
        let [down, across] = [0, 1].map(|at| {
            let position = ir.add(corner[at], cell[at]);
            Point::at(ir, tile.ranges[at].as_slice(), position)
        });
        let body = instantiate(ir, &[body], &[&batch, &down, &across], &[])[0];
        ir.end(body, &[&grid[..], &[thread, lane]].concat())
    }

    /// The loop in which a block copies an operand, with neighbouring threads on neighbouring elements.
    fn fill(
        &mut self,
        tile: &Tile,
        staged: &Staged,
        buffer: Id,
        batch: &Point,
        corner: [Id; 2],
        thread: Id,
    ) -> Id {
        let cells = staged.cells(self.ir, tile);
        let steps = (cells[0] * cells[1] + BLOCK - 1) / BLOCK;
        let step = self.counter(steps, if steps <= 16 { AxisKind::Upcast } else { AxisKind::Loop });
        let ir = &mut *self.ir;
        let number = ir.affine(step, BLOCK, thread);
        let cell = if staged.is_transposed {
            [ir.rem(number, cells[0]), ir.div(number, cells[0])]
        } else {
            [ir.div(number, cells[1]), ir.rem(number, cells[1])]
        };
        let exists = ir.lt(number, cells[0] * cells[1]);
        let mut point = Point { pairs: Vec::new(), active: exists };
        for at in 0..2 {
            let Some(range) = tile.ranges[at] else { continue };
            let (position, mut end) = (ir.add(corner[at], cell[at]), ir.extent(range));
            if let Some((taps, backwards)) = staged.taps[at] {
                let last = ir[taps].max as i64;
                end = ir.add(end, last);
                point.pairs.push((taps, ir.int(if backwards { last } else { 0 })));
            }
            let is_inside = ir.lt(position, end);
            point.active = ir.and(point.active, is_inside);
            point.pairs.push((range, position));
        }
        let value = instantiate(ir, &[staged.operand], &[batch, &point], &[])[0];
        let offset = ir.affine(cell[0], staged.pitch(ir, tile), cell[1]);
        let store = ir.write(buffer, offset, exists, value);
        ir.end(store, &[step])
    }
}

type Choice = (Tile, Vec<Staged>, &'static str);

fn transpose(ir: &Ir, root: &Root, ranges: &[Id]) -> Option<Choice> {
    let (&across, others) = ranges.split_last()?;
    let mut awkward = accesses(ir, root.body);
    awkward.retain(|&read| {
        let is_plain = ir[read].src[1..].iter().all(|&source| !ir.reaches(source, OpSet::MEMORY));
        ir.is_read(read) && is_plain && ir.varies(read, across) && !is_contiguous(ir, read, across)
    });
    let down = *contiguous_last(ir, others, &awkward).last()?;
    awkward.retain(|&read| is_contiguous(ir, read, down));
    let shortest = size(ir, &[down]).min(size(ir, &[across]));
    let bytes: u32 = awkward.iter().map(|&read| ir[read].dtype.bytes()).sum();
    let is_large = shortest >= 256.0 && size(ir, ranges) >= 16.0 * BUSY_THREADS && bytes <= 4;
    let tile = Tile {
        ranges: [Some(down), Some(across)],
        sides: [if is_large { 2 * Gpu::WARP } else { Gpu::WARP }; 2],
    };
    let staged = awkward.into_iter().map(|operand| Staged { operand, taps: [None; 2], is_transposed: true });
    (shortest >= SHORTEST_SIDE).then(|| (tile, staged.collect(), "a transpose"))
}

fn stencil(ir: &mut Ir, reduce: Id, ranges: &[Id]) -> Option<Choice> {
    let ((&across, others), taps) = (ranges.split_last()?, ir.closed(reduce).to_vec());
    let is_constant = |&range: &Id| ir.as_int(ir.extent(range)).is_some();
    if !matches!(ir[reduce].op, Op::Reduce(_)) || !is_leaf(ir, reduce) || !taps.iter().all(is_constant) {
        return None;
    }
    let down = others.last().copied().filter(|&down| size(ir, &[down]) >= SHORTEST_SIDE);
    let mut staged = Vec::new();
    for operand in reads(ir, reduce) {
        let found = [down, Some(across)].map(|range| taps_along(ir, operand, range?, &taps));
        let used: Vec<Id> = found.iter().flatten().map(|taps| taps.0).collect();
        let unused: Vec<Id> = taps.iter().copied().filter(|range| !used.contains(range)).collect();
        let is_plain = ir[operand].src[1..].iter().all(|&source| !ir.reaches(source, OpSet::MEMORY));
        if is_plain
            && size(ir, &used) >= 8.0
            && used.len() + unused.len() == taps.len()
            && is_contiguous(ir, operand, across)
            && !varies_with_any(ir, operand, &unused)
        {
            staged.push(Staged { operand, taps: found, is_transposed: false });
        }
    }
    let tile = match down.filter(|_| staged.iter().any(|staged| staged.taps[0].is_some())) {
        Some(down) => Tile { ranges: [Some(down), Some(across)], sides: [Gpu::WARP; 2] },
        None => Tile { ranges: [None, Some(across)], sides: [1, 4 * BLOCK] },
    };
    (2.0 * size(ir, &[across]) >= tile.sides[1] as f64).then_some((tile, staged, "a stencil"))
}

/// The loop over taps of which a step does to a read just what a step of `range` does, or its opposite.
fn taps_along(ir: &mut Ir, read: Id, range: Id, taps: &[Id]) -> Option<(Id, bool)> {
    let candidates = taps.iter().flat_map(|&taps| [(taps, false), (taps, true)]);
    candidates.into_iter().find(|&(taps, backwards)| {
        let pairs = [(range, ir.add(range, 1)), (taps, ir.add(taps, if backwards { 1 } else { -1 }))];
        let shifted = ir.copy(&[read], &pairs)[0];
        ir.varies(read, taps) && ir.varies(read, range) && ir.simplify(shifted) == read
    })
}
