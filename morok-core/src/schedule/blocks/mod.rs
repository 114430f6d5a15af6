//! Takes long rows of scratch a block of columns at a time, so that a chain needs no more room for more columns.
//!
//! Every reduction and fold that reads such a row moves into one loop over the blocks, and keeps its accumulators in
//! scratch between them. One that needs the result of another cannot, unless it is a sum of a softmax: see [`online`].

mod online;
mod rows;

use crate::ir::{AxisKind, DType, Id, IdMap, Ir, Op, OpSet, Precise};
use crate::target::Machine;
use online::Running;
use rows::Rows;

/// A row's `body`, which the loops `outer` are round, in blocks. `buffers` gains the scratch that this takes.
pub(super) fn in_blocks(
    ir: &mut Ir,
    machine: &Machine,
    mut body: Id,
    outer: &[Id],
    buffers: &mut Vec<Op>,
) -> Option<Id> {
    let mut rows = Rows::find(ir, body, outer, buffers).filter(|rows| rows.bytes > machine.chain_bytes)?;
    for rewrite in [online::one_by_one, online::divide_last] {
        body = rewrite(ir, &rows, body);
        rows = Rows::find(ir, body, outer, buffers)?;
    }
    let mut maxima = Vec::new();
    for &reader in &rows.readers {
        let can_move = |&range: &Id| {
            outer.contains(&range)
                || ir.is_fixed(ir.extent(range)) && ir.axis_kind(range) != Some(AxisKind::Ordered)
        };
        ir.live(reader).iter().all(can_move).then_some(())?;
        let is_free = !rows.is_needed_by(ir, ir.body(reader));
        maxima.push(if is_free { None } else { Some(online::maximum_of(ir, &rows, reader, outer)?) });
    }
    let mut pass = Pass::new(ir, &rows, machine.chain_columns, outer);
    let all = ir.node(Op::Group, DType::VOID, &rows.readers);
    ir.transform(all, OpSet::BUFFER, |ir, old, src| {
        let new = ir.with_sources(old, src);
        let new = pass.in_block(ir, &rows, old, new);
        if let Some(at) = rows.readers.iter().position(|&reader| reader == old) {
            let running = maxima.contains(&Some(old));
            pass.add_reader(ir, (old, new), maxima[at], running);
        }
        new
    });
    buffers.extend(pass.buffers.iter().map(|&buffer| ir[buffer].op));
    Some(pass.finish(ir, body))
}

/// The loop over the blocks.
struct Pass<'a> {
    outer: &'a [Id],
    block: Id,
    /// The columns of a block, and the first of this one.
    width: Id,
    start: Id,
    /// Whether an earlier block has stored the accumulators, and whether no later one will.
    has_started: Id,
    is_last: Id,
    /// What each block does, and the scratch of that.
    updates: Vec<Id>,
    buffers: Vec<Id>,
    totals: Vec<Total>,
    running: Vec<(Id, Running)>,
    parts: IdMap<Id>,
}

/// Where the loop leaves the accumulators of a reduction or a fold.
struct Total {
    reader: Id,
    buffers: Vec<Id>,
    offset: Id,
    precise: Option<Precise>,
}

impl<'a> Pass<'a> {
    fn new(ir: &mut Ir, rows: &Rows, width: i64, outer: &'a [Id]) -> Self {
        let (extent, axis) = (ir.extent(rows.columns), ir.parts_of(rows.columns, "blocks"));
        // Without columns, one empty block stores the first values.
        let count = ir.div_ceil(extent, width);
        let count = ir.max(count, 1);
        let count = ir.simplify(count);
        let (block, width) = (ir.range(count, axis, AxisKind::Ordered), ir.int(width));
        let (start, has_started, next) = (ir.mul(block, width), ir.lt(0, block), ir.add(block, 1));
        let is_last = ir.le(count, next);
        let (updates, buffers, totals, running, parts) = Default::default();
        Self { outer, block, width, start, has_started, is_last, updates, buffers, totals, running, parts }
    }

    /// New scratch for a row, and for each iteration of `more`.
    fn buffer(&mut self, ir: &mut Ir, like: Id, size: Id, more: &[Id]) -> Id {
        self.buffers.push(ir.buffer(ir[like].dtype, size, &[self.outer, more].concat()));
        self.buffers[self.buffers.len() - 1]
    }

    /// What a node becomes in a block, given its copy over what its sources have become.
    fn in_block(&mut self, ir: &mut Ir, rows: &Rows, old: Id, new: Id) -> Id {
        match ir[old].op {
            Op::Buffer(_) if rows.holds(ir, old) => self.buffer(ir, old, self.width, &[self.block]),
            Op::Index if rows.holds(ir, ir[old].src[0]) => {
                let column = rows.column_of(ir, old).expect("the rows are read in order");
                let offset = ir.sub(column, self.start);
                ir.with_source(new, 1, offset)
            }
            Op::Pick(_) => self.parts.get(ir[old].src[0]).unwrap_or(new),
            _ if rows.readers.contains(&old) || rows.is_fill(ir, old) => {
                let range = ir.closed(new)[0];
                let part = ir.part_of(range, self.block, self.width);
                let counter = ir.add(self.start, part);
                ir.recount(new, range, counter, &[part])
            }
            _ => new,
        }
    }

    /// Has each block update a reader's accumulators. They are rescaled if they are sums under a running `maximum`.
    fn add_reader(&mut self, ir: &mut Ir, (reader, part): (Id, Id), maximum: Option<Id>, is_running: bool) {
        let mut inner = ir.live(reader).to_vec();
        inner.retain(|range| !self.outer.contains(range));
        let shape: Vec<Id> = inner.iter().map(|&range| ir.extent(range)).collect();
        let (size, offset) = (ir.product(&shape), ir.flatten(&inner, &shape));
        let precise = (ir[part].op != Op::Fold).then(|| {
            let results = ir.results(part);
            Precise::new(ir, &ir.slots(part), &results)
        });
        let carries = || ir[part].src[2..][..(ir[part].src.len() - 3) / 2].to_vec();
        let values = precise.as_ref().map_or_else(carries, |precise| precise.terms.clone());

        let scale = self.running.iter().find(|own| Some(own.0) == maximum).map(|own| own.1.scale);
        let (mut buffers, mut so_far) = (Vec::new(), Vec::new());
        for (at, &value) in values.iter().enumerate() {
            buffers.push(self.buffer(ir, value, size, &[]));
            let mut stored = ir.read(buffers[at], offset, self.has_started);
            if let Some(scale) = scale {
                let scale = ir.cast(scale, ir[value].dtype);
                stored = ir.mul(stored, scale);
            }
            let first = match &precise {
                Some(precise) => ir.identity(precise.slots[at], ir[value].dtype),
                None => ir[value].src[0],
            };
            so_far.push(ir.select(self.has_started, stored, first));
        }
        let mut updated = match &precise {
            Some(precise) => ir.combine(&precise.slots, &so_far, &values, true),
            None => {
                let resumed = |(&carry, &first): (&Id, &Id)| (carry, ir.with_source(carry, 0, first));
                let pairs: Vec<(Id, Id)> = values.iter().zip(&so_far).map(resumed).collect();
                let fold = ir.replace(part, &pairs);
                ir.finals(fold)
            }
        };
        if is_running {
            let one = ir.int(1);
            let places = [(); 2].map(|()| self.buffer(ir, values[0], one, &[self.block]));
            let running = Running::new(ir, places, [so_far[0], updated[0]], self.is_last);
            updated[0] = running.maximum;
            self.parts.insert(reader, running.shift);
            self.running.push((reader, running));
        }

        let always = ir.bool(true);
        let store = |(&buffer, value): (&Id, Id)| ir.write(buffer, offset, always, value);
        let stores: Vec<Id> = buffers.iter().zip(updated).map(store).collect();
        let twin =
            |&range: &Id| (range, ir.range(ir.extent(range), ir.axis(range).unwrap_or(0), AxisKind::Loop));
        let pairs: Vec<(Id, Id)> = inner.iter().map(twin).collect();
        let update = ir.group(&stores);
        let update = ir.copy(&[update], &pairs)[0];
        self.updates.push(ir.end(update, &Vec::from_iter(pairs.iter().map(|pair| pair.1))));
        self.totals.push(Total { reader, buffers, offset, precise });
    }

    /// `body`, with what the loop leaves in place of the readers' results.
    fn finish(self, ir: &mut Ir, body: Id) -> Id {
        let updates = ir.node(Op::Group, DType::VOID, &self.updates);
        let (fill, always, mut pairs) = (ir.end(updates, &[self.block]), ir.bool(true), Vec::new());
        for Total { reader, buffers, offset, precise } in self.totals {
            let read = |buffer: Id| {
                let filled = ir.bufferize(buffer, fill);
                ir.read(filled, offset, always)
            };
            let totals: Vec<Id> = buffers.into_iter().map(read).collect();
            pairs.extend(match precise {
                Some(precise) => ir.results(reader).into_iter().zip(precise.rounded(ir, &totals)),
                None => ir.finals(reader).into_iter().zip(totals),
            });
        }
        ir.replace(body, &pairs)
    }
}
