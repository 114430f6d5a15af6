//! The cycles that a nest's cache lines take to move.
//!
//! For each level of the caches, some innermost loops touch no more than it holds. What those touch, with the loop just
//! outside them, is fetched once for each iteration of the rest.

use super::{LINE, Layout, Model, Width};
use crate::access::{Access, Step};
use crate::ir::{AxisKind, Id, Op};
use crate::target::{Caches, Timing};

/// Lines that are a multiple of this apart share one set of a cache.
const PAGE: u64 = 4096;

/// A loop, or a part of one that is tiled or widened.
#[derive(Clone, Copy)]
struct Level {
    range: Id,
    trips: f64,
    /// The iterations of the range from one trip to the next.
    scale: f64,
}

/// What an access touches in some loops.
#[derive(Clone, Copy)]
struct Footprint {
    runs: f64,
    /// The bytes from the start of each run to its end.
    length: f64,
    /// The room that they take in a cache, as a multiple of their own size.
    spread: f64,
}

impl Footprint {
    fn lines(self) -> f64 {
        self.runs * (self.length / LINE as f64).max(1.0)
    }
}

/// Whether a read is one that packing for reuse across a loop would copy.
pub(super) fn is_packed(Model { ir, .. }: Model<'_>, id: Id, across: Id) -> bool {
    !ir.varies(id, across) && ir.live(id).iter().any(|&range| ir.axis_kind(range) == Some(AxisKind::Reduce))
}

/// The traffic from each level, for one run of a nest that has these streams.
pub(super) fn traffic(model: Model<'_>, nest: Id, layout: &Layout, streams: &[(Id, bool)]) -> [f64; 3] {
    let Model { ir, survey, target } = model;
    let (timing, mut cycles) = (&target.timing.caches, [0.0; 3]);
    let capacities = [target.l1_bytes as f64, target.l2_bytes as f64, Timing::L3_BYTES];
    let around = survey.scopes.chain(survey.scopes.of(ir, nest));
    let factor = |range: &Id| layout.width(*range).map_or(1.0, |width| f64::from(width.factor));
    let entries: f64 = around.iter().map(|range| (survey.extent(*range) / factor(range)).max(1.0)).product();
    // A stream that only an outer loop moves takes little room beside the others.
    let deepest = streams.iter().map(|stream| ir.live(stream.0).len()).max().unwrap_or(0);
    let rivals = streams.iter().filter(|stream| ir.live(stream.0).len() == deepest).count() as f64;
    for &(id, is_written) in streams {
        let (access, bytes) = (survey.access(id), ir[id].dtype.elem().bytes() as f64);
        let levels = levels(model, id, layout);
        let mut footprints = footprints(access, bytes, &levels, timing);
        let is_packed = layout.packs_across.is_some_and(|across| is_packed(model, id, across));
        if is_packed {
            let mut elements = bytes;
            for (footprint, level) in footprints[1..].iter_mut().zip(&levels) {
                elements *= if ir.varies(id, level.range) { level.trips } else { 1.0 };
                *footprint = Footprint { runs: 1.0, length: elements, spread: 1.0 };
            }
        }
        let run = footprints
            .iter()
            .take_while(|footprint| footprint.runs <= timing.followed)
            .last()
            .map_or(bytes, |last| last.length);
        let halvings = |lanes: Width| (LINE as f64 / f64::from(lanes.factor) / bytes).log2().max(0.0);
        // Scratch is in the cache, where the rest of a line waits at no cost.
        let is_apart = layout.widths.len() > 1 && matches!(ir[ir.storage(id)].op, Op::Global(_));
        let halvings = layout.lanes().filter(|_| is_apart).map_or(0.0, halvings);
        let written = timing.written * (1.0 + timing.part * halvings);
        for (cache, capacity) in capacities.into_iter().enumerate() {
            let room = |footprint: &Footprint| footprint.lines() * LINE as f64 * footprint.spread.max(rivals);
            let held = footprints.iter().take_while(|footprint| room(footprint) <= capacity).count();
            let Some(fetched) = footprints.get(held) else { break };
            let lines = fetched.lines() * levels[held..].iter().map(|level| level.trips).product::<f64>();
            // Nothing foresees a line that was here, and has been pushed out.
            let run = if fetched.runs > 1.0 { run.min(fetched.length) } else { run };
            let lonely = (LINE as f64 / run).min(1.0).sqrt();
            let each = timing.lines[cache] + timing.misses[cache] * lonely;
            cycles[cache] += lines / entries * each * if is_written { written } else { 1.0 };
        }
    }
    cycles
}

/// The loops round an access as the layout would arrange them, innermost first.
fn levels(Model { ir, survey, .. }: Model<'_>, id: Id, layout: &Layout) -> Vec<Level> {
    let chain = survey.scopes.chain(survey.scopes.of(ir, id));
    let tile = |range: Id| {
        layout.tiles.iter().find(|tile| tile.0 == range).map(|tile| tile.1.min(survey.extent(range)))
    };
    let (mut tiles, mut parts, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    // The tiled loops of a nest become its innermost.
    let first = chain.iter().position(|&range| tile(range).is_some()).unwrap_or(chain.len());
    let is_outside = |&(at, range): &(usize, &Id)| {
        at < first || tile(*range).is_none() && ir.axis_kind(*range) == Some(AxisKind::Loop)
    };
    let (outside, inside): (Vec<_>, Vec<_>) = chain.iter().enumerate().partition(is_outside);
    let tiled = layout.tiles.iter().map(|tile| tile.0).filter(|range| chain.contains(range));
    let inside = tiled.chain(inside.into_iter().map(|pair| *pair.1).filter(|&range| tile(range).is_none()));
    for (range, is_inside) in
        outside.into_iter().map(|pair| (*pair.1, false)).chain(inside.map(|range| (range, true)))
    {
        let (extent, length) = (survey.extent(range), tile(range).unwrap_or(survey.extent(range)));
        let factor = layout.width(range).map_or(1.0, |width| f64::from(width.factor).min(length));
        tiles.push(Level { range, trips: extent / length, scale: length });
        if is_inside { &mut parts } else { &mut tiles }.push(Level {
            range,
            trips: length / factor,
            scale: factor,
        });
        steps.push(Level { range, trips: factor, scale: 1.0 });
    }
    [tiles, parts, steps].concat().into_iter().rev().filter(|level| level.trips > 1.0).collect()
}

/// What an access touches in none of some loops, in the first, in the first two, and so on.
fn footprints(access: &Access, bytes: f64, levels: &[Level], timing: &Caches) -> Vec<Footprint> {
    let mut all = vec![Footprint { runs: 1.0, length: bytes, spread: 1.0 }];
    // The distance of each loop so far, its trips, and the power of two in that distance. The nearest is first.
    let mut moves = Vec::<[f64; 3]>::new();
    for level in levels {
        let step = access.step(level.range);
        let distance = step.likely().map_or(f64::MAX, |step| step.abs() * bytes * level.scale);
        let period = match step {
            Step::Constant(_) => (1u64 << (distance as u64 | PAGE).trailing_zeros()) as f64,
            _ => distance.min(timing.spread * LINE as f64),
        };
        moves.insert(moves.partition_point(|other| other[0] < distance), [distance, level.trips, period]);
        let (mut footprint, mut scattered, mut shortest) = (all[0], 1.0, f64::MAX);
        for &[distance, trips, period] in &moves {
            match distance {
                f64::MAX => scattered *= trips,
                _ if distance <= 1.01 * footprint.length.max(LINE as f64) => {
                    footprint.length += (trips - 1.0) * distance
                }
                _ => (footprint.runs, shortest) = (footprint.runs * trips, shortest.min(period)),
            }
        }
        if footprint.runs > 1.0 {
            footprint.spread = (shortest / footprint.length.max(LINE as f64)).max(1.0);
        }
        all.push(Footprint { runs: footprint.runs * f64::min(scattered, timing.table), ..footprint });
    }
    all
}
