//! Splits a loop body into several loops, tile by tile, so that what they share is still read from memory once.
//!
//! A body is split if it walks more memory streams than the machine can follow, if one part of it would keep the
//! rest scalar, or if it transposes more than a cache holds. Values pass from one loop to the next through a tile of scratch.

mod serial;
mod streams;
mod transpose;

use super::Plan;
use super::rank::Ranking;
use crate::access::Survey;
use crate::cost::work_of;
use crate::ir::evaluate::trips;
use crate::ir::{Axis, AxisKind, DType, Id, IdMap, Ir, Op, OpSet};
use crate::scalar::Elem;
use crate::target::Target;
use crate::tuning::Knob;

/// The most values that pass through scratch. A body that needs more is bound by its arithmetic.
const MOST_PASSED: usize = 16;

/// The kernel with every such body split. The plan gains the reasons, and the new axes.
pub(super) fn split(ir: &mut Ir, plan: &mut Plan, target: &Target, mut ranking: Ranking) -> Ranking {
    let by_memory = |fission: &mut Fission<'_>, nest: Id| {
        fission
            .by_transpose(nest)
            .or_else(|| fission.by_transposed_rows(nest))
            .or_else(|| fission.by_streams(nest))
    };
    ranking = each_nest(ir, plan, target, &mut ranking, by_memory).unwrap_or(ranking);
    let mut own_plan = plan.clone();
    if let Some(mut apart) =
        each_nest(ir, &mut own_plan, target, &mut ranking, |fission, nest| fission.by_serial_part(nest))
        && (ir.options.tuning.get(Knob::Reshape) == Some(1)
            || apart.price(ir, target).cycles() < ranking.price(ir, target).cycles())
    {
        (ranking, *plan) = (apart, own_plan);
    }
    ranking
}

/// The kernel with its nests split in some way, if any is.
fn each_nest(
    ir: &mut Ir,
    plan: &mut Plan,
    target: &Target,
    ranking: &mut Ranking,
    split: impl Fn(&mut Fission<'_>, Id) -> Option<Id>,
) -> Option<Ranking> {
    let (sink, mut lanes, mut nests) = (ranking.sink, IdMap::default(), ranking.survey.nests(ir, None));
    while let Some(nest) = nests.pop() {
        match ranking.best(ir, target, nest).lanes {
            Some(width) => _ = lanes.insert(nest, width.range),
            None => nests.extend(ranking.survey.children(ir, nest)),
        }
    }
    let survey = &ranking.survey;
    let mut fission = Fission { ir, plan, target, survey, lanes };
    let mut pairs = Vec::new();
    // A nest that is replaced takes those inside it along as they are.
    let mut nests = survey.nests(fission.ir, None);
    while let Some(nest) = nests.pop() {
        match split(&mut fission, nest) {
            Some(new) => pairs.push((nest, new)),
            None if fission.lanes(nest).is_none() => nests.extend(survey.children(fission.ir, nest)),
            None => {}
        }
    }
    pairs.sort_unstable();
    // One nest may use the results of another, so the later is replaced first and then updated like any other node.
    let new = pairs.iter().rev().fold(sink, |sink, &pair| ir.replace(sink, &[pair]));
    let new = Some(ir.simplify(new)).filter(|_| new != sink)?;
    Some(Ranking::new(ir, new))
}

struct Fission<'a> {
    ir: &'a mut Ir,
    plan: &'a mut Plan,
    target: &'a Target,
    survey: &'a Survey,
    /// The lanes that each nest would have as it is.
    lanes: IdMap<Id>,
}

/// A loop, cut into tiles.
#[derive(Clone, Copy)]
struct Tiles {
    range: Id,
    tile: Id,
}

impl Fission<'_> {
    fn lanes(&self, nest: Id) -> Option<Id> {
        self.lanes.get(nest)
    }

    /// The innermost loop of a nest, if it is long enough to split.
    fn innermost(&self, nest: Id) -> Option<Id> {
        let range = *self.ir.closed(nest).last()?;
        (!self.ir.reaches(self.ir.extent(range), OpSet::MEMORY.union(OpSet::INEXACT))
            && self.ir.live(self.ir.extent(range)).iter().all(|&other| {
                self.survey.scopes.depth(Some(other))
                    <= self.survey.scopes.depth(self.survey.scopes.of(self.ir, nest))
            })
            && trips(self.ir, range) >= f64::from(self.target.machine.short_loop))
        .then_some(range)
    }

    /// The work of each of some nodes with all that it uses among them, counting a shared one every time.
    fn costs(&self, nodes: &[Id]) -> IdMap<f64> {
        let mut costs = IdMap::default();
        for &id in nodes {
            let below: f64 = self.ir[id].src.iter().filter_map(|&source| costs.get(source)).sum();
            costs.insert(id, work_of(self.ir, id) + below);
        }
        costs
    }

    /// The iterations in a tile. A few streams of them fit the first-level cache.
    fn tile_length(&self) -> i64 {
        self.target.l1_bytes / 32
    }

    fn tiles(&mut self, range: Id) -> Tiles {
        let count = self.ir.div_ceil(self.ir.extent(range), self.tile_length());
        let (count, kind) = (self.ir.simplify(count), self.ir.axis_kind(range).unwrap_or(AxisKind::Loop));
        let axis = self.tiles_of(range);
        Tiles { range, tile: self.ir.range(count, axis, kind) }
    }

    /// A new axis for the tiles of a loop.
    fn tiles_of(&mut self, range: Id) -> Axis {
        self.plan.tiles_of(self.ir.axis(range).unwrap_or_default())
    }

    /// A new loop over a part of what another counts.
    fn range_like(&mut self, range: Id, extent: Id, kind: AxisKind) -> Id {
        let axis = self.plan.axis_like(self.ir.axis(range).unwrap_or_default());
        self.ir.range(extent, axis, kind)
    }

    /// A new loop over one tile, and the value that the whole loop's counter has in it.
    fn pass(&mut self, Tiles { range, tile }: Tiles, kind: AxisKind) -> (Id, Id) {
        let size = self.ir.int(self.tile_length());
        let part = self.ir.part_of(range, tile, size);
        let part = self.range_like(range, self.ir.extent(part), kind);
        (part, self.ir.affine(tile, self.tile_length(), part))
    }

    /// Copies nodes into a loop of their own. The loops inside them get axes of their own too.
    fn copy(&mut self, roots: &[Id], range: Id, counter: Id) -> Vec<Id> {
        let plan = &mut *self.plan;
        self.ir.copy_with(roots, &[(range, counter)], |ir, _, copy| match ir[copy].op {
            Op::Range { axis, kind, .. } => ir.range(ir.extent(copy), plan.axis_like(axis), kind),
            _ => copy,
        })
    }

    /// `roots`, with some values computed for a whole tile by loops before theirs. Each group has one loop, and may use
    /// the groups before it.
    fn through_scratch(&mut self, tiles: Tiles, roots: &[Id], groups: &[&[Id]]) -> Vec<Id> {
        let (always, size) = (self.ir.bool(true), self.ir.int(self.tile_length()));
        let start = self.ir.mul(tiles.tile, -self.tile_length());
        let (offset, mut pairs) = (self.ir.add(tiles.range, start), Vec::new());
        for &values in groups {
            let ((part, counter), ir) = (self.pass(tiles, AxisKind::Loop), &mut *self.ir);
            let mut outer: Vec<Id> =
                values.iter().flat_map(|&value| ir.live(value)).copied().chain([tiles.tile]).collect();
            outer.retain(|&range| range != tiles.range);
            let storable = |&value: &Id| {
                let current = ir.replace(value, &pairs);
                let integer = DType::value(if ir.fits(value, Elem::I32) { Elem::I32 } else { Elem::I64 });
                ir.cast(current, if ir[value].dtype.is_index() { integer } else { ir[value].dtype })
            };
            let current: Vec<Id> = values.iter().map(storable).collect();
            let (copies, ir) = (self.copy(&current, tiles.range, counter), &mut *self.ir);
            let buffers: Vec<Id> =
                copies.iter().map(|&copy| ir.buffer(ir[copy].dtype, size, &outer)).collect();
            let stores: Vec<Id> = buffers
                .iter()
                .zip(copies)
                .map(|(&buffer, copy)| ir.write(buffer, part, always, copy))
                .collect();
            let stores = ir.group(&stores);
            let fill = ir.end(stores, &[part]);
            for (&value, buffer) in values.iter().zip(buffers) {
                let filled = ir.bufferize(buffer, fill);
                let read = ir.read(filled, offset, always);
                pairs.push((value, ir.cast(read, ir[value].dtype)));
            }
        }
        roots.iter().map(|&root| self.ir.replace(root, &pairs)).collect()
    }

    /// An `END` nest whose innermost loop has become one for each of some effects.
    fn in_passes(&mut self, nest: Id, tiles: Tiles, effects: &[Id]) -> Id {
        let kind = self.ir.axis_kind(tiles.range).unwrap_or(AxisKind::Loop);
        let mut passes = Vec::new();
        for &effect in effects {
            let (part, counter) = self.pass(tiles, kind);
            let copy = self.copy(&[effect], tiles.range, counter)[0];
            passes.push(self.ir.end(copy, &[part]));
        }
        let (body, mut ranges) = (self.ir.group(&passes), self.ir.closed(nest).to_vec());
        ranges.splice(ranges.len() - 1.., [tiles.tile]);
        self.ir.end(body, &ranges)
    }

    /// Whether scratch can hold a node.
    fn is_storable(&self, id: Id) -> bool {
        let node = &self.ir[id];
        node.dtype.is_data() && !node.dtype.is_index() && !matches!(node.op, Op::Carry(_))
    }
}
