//! Turns rows of scratch into tiles of rows, for values that a contraction makes or takes.
//!
//! A contraction is fast only across many rows, but a chain such as attention should not hold all of them. So the
//! kernel's loop over rows is cut into tiles, and each such buffer is filled for a whole tile before it is read.
//! A tile is also what a mask can rule out terms for, since all its rows must have loops of one length.

use super::blocks::in_blocks;
use super::kernels::Draft;
use super::masks::Trim;
use super::overlap::Bands;
use super::{Hidden, Scheduler, Temporaries};
use crate::ir::evaluate::trips;
use crate::ir::{AxisKind, Id, IdMap, Ir, Op, OpSet};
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
                self.tile_rows(nest, (rows, height.into()), buffers, trim.as_ref(), &mut draft.notes)
            }
            (None, Some(trim)) => trim.apply(self.ir, nest, &[]),
            (None, None) => nest,
        }
    }

    /// A nest in which these buffers, each of which has a row for every value of `rows`, have a tile of rows instead.
    fn tile_rows(
        &mut self,
        nest: Id,
        (rows, height): (Id, i64),
        mut buffers: Vec<Op>,
        trim: Option<&Trim>,
        notes: &mut Vec<String>,
    ) -> Id {
        let ir = &mut *self.ir;
        let axis = ir.parts_of(rows, "tiles");
        let cut = ir.tiles(rows, height, axis);
        let (tile, row, counter) = (cut.tile, cut.part, cut.counter);
        let ends = [0, height - 1].map(|row| ir.affine(tile, height, row));
        let body = trim.map_or(ir[nest].src[0], |trim| trim.apply(ir, ir[nest].src[0], &ends));
        let mut body = ir.replace(body, &[(rows, counter)]);
        let mut ranges = ir.closed(nest).to_vec();
        let at = ranges.iter().take_while(|&&range| range != rows).count();
        ranges.splice(at..=at, [tile, row]);
        if let Some(blocked) = in_blocks(ir, self.machine, body, &ranges[..at + 2], &mut buffers) {
            notes.push("long rows of scratch are taken a block of columns at a time".into());
            body = blocked;
        }
        let body = widen(ir, body, &buffers, row, height);
        ir.end(body, &ranges)
    }
}

/// Gives some buffers a row for every value of `row`, and fills them all in nests of their own.
fn widen(ir: &mut Ir, body: Id, buffers: &[Op], row: Id, height: i64) -> Id {
    let stride_of = |ir: &mut Ir, buffer: Id| match ir.as_int(ir[buffer].src[0]) {
        Some(1) => ir[buffer].src[0],
        _ => ir.add(ir[buffer].src[0], ROW_PADDING),
    };
    let mut fills = IdMap::default();
    ir.transform(body, OpSet::BUFFER, |ir, old, src| {
        let (new, buffer) = (ir.with_sources(old, src), ir.storage(old));
        if !buffers.contains(&ir[buffer].op) {
            return new;
        }
        let stride = stride_of(ir, buffer);
        match ir[old].op {
            Op::Index => {
                let offset = ir.affine(row, stride, src[1]);
                ir.with_source(new, 1, offset)
            }
            Op::Bufferize => {
                let fill = fills.get(src[1]).unwrap_or_else(|| for_each_row(ir, src[1], row));
                fills.insert(src[1], fill);
                ir.bufferize(src[0], fill)
            }
            _ => {
                let (size, mut outer) = (ir.mul(stride, height), ir.live(new).to_vec());
                outer.retain(|&range| range != row);
                ir.buffer(ir[old].dtype, size, &outer)
            }
        }
    })
}

/// An effect for all the rows of a tile. A loop over blocks of columns stays outermost.
fn for_each_row(ir: &mut Ir, effect: Id, row: Id) -> Id {
    if let [block] = *ir.closed(effect)
        && ir.axis_kind(block) == Some(AxisKind::Ordered)
    {
        let parts = ir[ir[effect].src[0]].src.to_vec();
        let parts: Vec<Id> = parts.into_iter().map(|part| for_each_row(ir, part, row)).collect();
        let parts = ir.group(&parts);
        return ir.end(parts, &[block]);
    }
    let twin = ir.range_like(row, ir.extent(row));
    let effect = ir.copy(&[effect], &[(row, twin)])[0];
    let body = if ir[effect].op != Op::End { effect } else { ir[effect].src[0] };
    ir.end(body, &[&[twin], ir.closed(effect)].concat())
}
