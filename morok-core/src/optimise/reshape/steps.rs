//! Lets the folds and scans of many rows run side by side in vectors, although each walks along its own row.
//!
//! They go a band of rows and a tile of steps at a time, and the accumulators wait in scratch from one tile to the next. What
//! is contiguous along the steps is transposed into scratch or out of it. If nothing is, the band is wide and the tile short.

use super::{Reshaper, with_own_axes};
use crate::access::Step;
use crate::ir::{AxisKind, DType, Id, Ir, Op, OpSet};
use crate::optimise::Plan;
use crate::target::Timing;

/// The most values that are transposed.
const MOST_VALUES: usize = 8;

/// The rows in a band that is transposed. Each is a memory stream, and should have long runs.
const BAND: i64 = 16;
/// The steps in a tile that needs no transposes. Each is a memory stream.
const STREAMED_STEPS: i64 = 8;

pub(super) fn transposed(reshaper: &mut Reshaper<'_>, nest: Id) -> Option<Id> {
    in_tiles(reshaper, nest, true)
}

pub(super) fn in_order(reshaper: &mut Reshaper<'_>, nest: Id) -> Option<Id> {
    in_tiles(reshaper, nest, false)
}

fn in_tiles(reshaper: &mut Reshaper<'_>, nest: Id, transposes: bool) -> Option<Id> {
    let (ir, survey) = (&*reshaper.ir, reshaper.survey);
    let ([fold], Some(&rows)) = (&survey.children(ir, nest)[..], ir.closed(nest).last()) else { return None };
    let (fold, steps) = (*fold, ir.closed(*fold)[0]);
    let is_plain = ir[nest].op == Op::End
        && ir[fold].op == Op::Fold
        && ir.is_true(ir[fold].src[1])
        && ir.varies(fold, rows)
        && (ir[nest].src[0] == fold || ir[ir[fold].src[0]].src.is_empty())
        && survey.children(ir, fold).is_empty()
        && survey.obstacle(rows).is_none()
        && [rows, steps].iter().all(|&range| ir.is_fixed(ir.extent(range)))
        && reshaper.is_long(steps, 1.0)
        && survey.extent(rows) >= f64::from(reshaper.target.lanes);
    is_plain.then_some(())?;
    let is_along = |&id: &Id| {
        !survey.step(id, rows).is_adjacent() && survey.step(id, steps).is_adjacent() && ir.varies(id, steps)
    };
    let mut accesses = survey.accesses(ir, fold);
    accesses.retain(is_along);
    accesses.retain(|&id| !ir.reaches(id, OpSet::of(&[Op::Carry(0), Op::After])));
    let (reads, places): (Vec<Id>, Vec<Id>) = accesses.iter().partition(|&&id| ir.is_read(id));
    let backwards =
        Vec::from_iter(accesses.iter().copied().filter(|&id| survey.step(id, steps) == Step::Constant(-1)));
    let mut stores = survey.body(Some(steps)).to_vec();
    stores.retain(|&id| ir[id].op == Op::Store && places.contains(&ir[id].src[0]));
    (accesses.len() <= MOST_VALUES && accesses.is_empty() != transposes).then_some(())?;

    let bytes: i64 = accesses.iter().map(|&id| ir[id].dtype.elem().bytes() as i64).sum();
    let (lanes, target) = (i64::from(reshaper.target.lanes), reshaper.target);
    let [height, length] = if transposes {
        [BAND.min(2 * lanes), (target.l2_bytes / 8 / bytes / BAND / lanes).max(1) * lanes]
    } else {
        let share = (survey.extent(rows) / Timing::CORES) as i64 / lanes;
        [share.clamp(1, (target.l1_bytes / 32 / lanes).max(1)) * lanes, STREAMED_STEPS]
    };
    let [band, mut tile] = [(rows, height), (steps, length)].map(|(range, size)| {
        let axis = reshaper.plan.tiles_of(reshaper.ir.axis(range).unwrap_or_default());
        reshaper.ir.tiles(range, size, axis)
    });
    let (ir, plan) = (&mut *reshaper.ir, &mut *reshaper.plan);
    // There is a tile even if there are no steps, so that the accumulators are always set.
    let count = ir.max(ir.extent(tile.tile), 1);
    tile.tile = ir.range(count, ir.axis(tile.tile)?, AxisKind::Ordered);
    let size = ir.int(length);
    tile.part = ir.part_of(steps, tile.tile, size);
    tile.counter = ir.affine(tile.tile, length, tile.part);
    let (time, step) = (tile.tile, tile.part);

    let mut outer = ir.live(fold).to_vec();
    outer.retain(|&range| range != rows);
    outer.push(band.tile);
    let (always, size, offset) = (ir.bool(true), ir.int(length * height), ir.affine(step, height, band.part));
    let counters = [(rows, band.counter), (steps, tile.counter)];
    let (mut pairs, tiled) = (Vec::new(), [&outer[..], &[time]].concat());
    for read in reads {
        let (buffer, value) = (ir.buffer(ir[read].dtype, size, &tiled), ir.copy(&[read], &counters)[0]);
        let fill = ir.write(buffer, offset, always, value);
        let fill = pass(ir, plan, fill, [band.part, step], backwards.contains(&read));
        let filled = ir.bufferize(buffer, fill);
        pairs.push((read, ir.read(filled, offset, always)));
    }
    let mut written = Vec::new();
    for store in stores {
        let place = ir[store].src[0];
        let buffer = ir.buffer(ir[place].dtype, size, &tiled);
        pairs.push((place, ir.node(Op::Index, ir[place].dtype, &[buffer, offset, always])));
        written.push((ir.copy(&[place], &counters)[0], buffer, backwards.contains(&place)));
    }
    let (carries, started, each) =
        (ir[fold].src[2..][..(ir[fold].src.len() - 3) / 2].to_vec(), ir.lt(0, time), ir.int(height));
    let mut states = Vec::new();
    for carry in carries {
        let (state, init) =
            (ir.buffer(ir[carry].dtype, each, &outer), ir.copy(&[ir[carry].src[0]], &counters[..1])[0]);
        let so_far = ir.read(state, band.part, started);
        let init = ir.select(started, so_far, init);
        pairs.push((carry, ir.with_sources(carry, &[&[init, step], &tiled[..], &[band.part]].concat())));
        states.push(state);
    }
    let body: Vec<Id> = ir.body(fold).to_vec().into_iter().map(|root| ir.replace(root, &pairs)).collect();
    let body = ir.copy(&body, &counters);
    let inner = ir.node(Op::Fold, DType::VOID, &[&body[..], &[step]].concat());
    let mut effects = vec![inner];
    for (&state, last) in states.iter().zip(ir.finals(inner)) {
        effects.push(ir.write(state, band.part, always, last));
    }
    let effects = ir.group(&effects);
    let run = ir.end(effects, &[band.part]);
    let run = ir.renew(run);
    let (run, mut effects) = (with_own_axes(ir, plan, run), Vec::new());
    for (place, buffer, is_backwards) in written {
        let filled = ir.bufferize(buffer, run);
        let value = ir.read(filled, offset, always);
        let store = ir.node(Op::Store, DType::VOID, &[place, value]);
        effects.push(pass(ir, plan, store, [band.part, step], is_backwards));
    }
    let effects = ir.group(&[&[run], &effects[..]].concat());
    let (all, mut ranges) = (ir.end(effects, &[time]), ir.closed(nest).to_vec());
    ranges.splice(ranges.len() - 1.., [band.tile]);
    if ir[nest].src[0] == fold {
        return Some(ir.end(all, &ranges));
    }
    let mut pairs = Vec::new();
    for (state, last) in states.into_iter().zip(ir.finals(fold)) {
        let filled = ir.bufferize(state, all);
        pairs.push((last, ir.read(filled, band.part, always)));
    }
    let rest = ir.replace(ir[nest].src[0], &pairs);
    let rest = ir.copy(&[rest], &counters[..1])[0];
    let rest = ir.end(rest, &[band.part]);
    Some(ir.end(rest, &ranges))
}

/// A nest for an effect over a band and a tile, with loops of its own that need no order.
fn pass(ir: &mut Ir, plan: &mut Plan, effect: Id, ranges: [Id; 2], is_backwards: bool) -> Id {
    let pairs = ranges.map(|range| {
        (
            range,
            ir.range(ir.extent(range), plan.axis_like(ir.axis(range).unwrap_or_default()), AxisKind::Loop),
        )
    });
    let (last, [rows, (steps, step)]) = (ir.sub(ir.extent(ranges[1]), 1), pairs);
    let step = if is_backwards { ir.sub(last, step) } else { step };
    let effect = ir.copy(&[effect], &[rows, (steps, step)])[0];
    ir.end(effect, &pairs.map(|pair| pair.1))
}
