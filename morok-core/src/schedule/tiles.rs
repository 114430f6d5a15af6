//! Turns rows of scratch into tiles of rows, for values that a contraction makes or takes.
//!
//! A contraction is fast only across many rows, but a chain such as attention should not hold all of them. So the
//! kernel's loop over rows is cut into tiles, and each such buffer is filled for a whole tile before it is read.
//! A tile is also what a mask can rule out terms for, since all its rows must have loops of one length.

use super::kernels::Draft;
use super::masks::Trim;
use super::overlap::Bands;
use super::{Hidden, Scheduler, Temporaries};
use crate::ir::evaluate::trips;
use crate::ir::{AxisKind, Id, Ir, Op, OpSet};
use crate::tuning::Knob;

/// Keeps the rows of a tile from being a power of two apart, where they would compete for the same sets of the cache.
const ROW_PADDING: i64 = 16;

impl Scheduler<'_> {
    /// A kernel's nest, cut into tiles of rows if its scratch or its masks call for that.
    pub(super) fn in_tiles(&mut self, mut nest: Id, draft: &mut Draft) -> Id {
        let Some(usual) = self.machine.chain_rows else { return nest };
        if let Some(Bands { rows, tile, row, counter, .. }) = draft.bands {
            return self.ir.recount(nest, rows, counter, &[tile, row]);
        }
        let (tiled, buffers) =
            draft.tiled.take().map_or((None, Vec::new()), |tiled| (Some(tiled.0), tiled.1));
        let is_tall = |ir: &Ir, rows: Id| {
            ir.axis_kind(rows) == Some(AxisKind::Loop) && trips(ir, rows) > f64::from(usual)
        };
        let trim = Trim::find(self.ir, self.machine, nest, tiled)
            .filter(|trim| trim.rows.is_none_or(|rows| is_tall(self.ir, rows)));
        if let Some(trim) = &trim {
            let mut temporaries =
                Temporaries { all: &mut self.temporaries, first: self.function.first_temporary() };
            nest = Hidden::reveal(self.ir, &trim.hidden, nest, &mut temporaries, &mut draft.before);
            draft.notes.push("terms that a mask rules out are skipped".into());
        }
        match (tiled.or(trim.as_ref().and_then(|trim| trim.rows)), trim) {
            (Some(rows), trim) => {
                let height = self.ir.options.tuning.ask(Knob::Chain).unwrap_or(usual);
                tile_rows(self.ir, nest, rows, height.into(), &buffers, trim.as_ref())
            }
            (None, Some(trim)) => trim.apply(self.ir, nest, &[]),
            (None, None) => nest,
        }
    }
}

/// A nest in which these buffers, each of which has a row for every value of `rows`, have a tile of rows instead.
fn tile_rows(ir: &mut Ir, nest: Id, rows: Id, height: i64, buffers: &[Op], trim: Option<&Trim>) -> Id {
    let axis = ir.parts_of(rows, "tiles");
    let cut = ir.tiles(rows, height, axis);
    let (tile, row, counter) = (cut.tile, cut.part, cut.counter);
    let ends = [0, height - 1].map(|row| ir.affine(tile, height, row));
    let body = trim.map_or(ir[nest].src[0], |trim| trim.apply(ir, ir[nest].src[0], &ends));
    let mut body = ir.replace(body, &[(rows, counter)]);
    // A buffer that another is filled from comes first, so that it is not copied along with that one.
    let is_waiting = |ir: &Ir, id: Id| buffers.contains(&ir[ir[id].src[0]].op);
    while let Some(filled) =
        ir.find(body, OpSet::of(&[Op::Bufferize])).into_iter().find(|&id| is_waiting(ir, id))
    {
        body = widen(ir, body, filled, row, height);
    }
    let ranges: Vec<Id> = ir
        .closed(nest)
        .iter()
        .flat_map(|&range| if range == rows { vec![tile, row] } else { vec![range] })
        .collect();
    ir.end(body, &ranges)
}

/// Gives one buffer a row for every value of `row`, and fills them all in a nest of its own.
fn widen(ir: &mut Ir, body: Id, filled: Id, row: Id, height: i64) -> Id {
    let (old, fill) = (ir[filled].src[0], ir[filled].src[1]);
    let stride = ir.add(ir[old].src[0], ROW_PADDING);
    let (size, outer) = (
        ir.mul(stride, height),
        ir.live(old).iter().copied().filter(|&range| range != row).collect::<Vec<_>>(),
    );
    let new = ir.buffer(ir[old].dtype, size, &outer);
    let redirect = |ir: &mut Ir, root: Id, from: Id, to: Id| {
        ir.transform(root, OpSet::BUFFER, |ir, id, src| match (ir[id].op, src) {
            (Op::Index, &[_, offset, gate]) if ir[id].src[0] == from => {
                let offset = ir.affine(row, stride, offset);
                ir.with_sources(id, &[to, offset, gate])
            }
            _ => ir.with_sources(id, src),
        })
    };
    let (fill, twin) = (redirect(ir, fill, old, new), ir.range_like(row, ir.extent(row)));
    let fill = ir.copy(&[fill], &[(row, twin)])[0];
    let ranges = [&[twin], ir.closed(fill)].concat();
    let fill = ir.end(ir[fill].src[0], &ranges);
    let tile = ir.bufferize(new, fill);
    redirect(ir, body, filled, tile)
}
