//! For a GPU, merges scalar accesses into vectors: those with one buffer and one gate, whose offsets follow one another
//! from a multiple of their number. It does not matter where they came from, so the taps of a stencil merge too.

use std::collections::BTreeMap;

use crate::ir::{DType, Id, IdMap, Ir, Op, OpSet};
use crate::scalar::Alu;
use crate::target::Gpu;

pub(super) fn merge(ir: &mut Ir, sink: Id, gpu: Gpu) -> Id {
    let (loads, mut lanes) = (ir.find(sink, OpSet::of(&[Op::Load])), IdMap::<(i64, u32)>::default());
    for run in runs(ir, &loads, gpu) {
        run.iter().zip(0..).for_each(|(&load, lane)| _ = lanes.insert(load, (lane, run.len() as u32)));
    }
    ir.transform(sink, OpSet::of(&[Op::Load, Op::Store]), |ir, old, src| match (ir[old].op, lanes.get(old)) {
        (_, Some((lane, width))) => {
            let place = widened(ir, src[0], lane, width);
            let vector = ir.node(Op::Load, ir[old].dtype.with_lanes(width), &[place]);
            ir.gep(vector, &[lane])
        }
        (Op::Group | Op::Sink, _) => {
            let effects = merge_stores(ir, src, gpu);
            ir.with_sources(old, &effects)
        }
        _ => ir.with_sources(old, src),
    })
}

/// Effects that have no order among themselves, with a vector store in place of the first of each run.
fn merge_stores(ir: &mut Ir, effects: &[Id], gpu: Gpu) -> Vec<Id> {
    let stores: Vec<Id> = effects.iter().copied().filter(|&id| ir[id].op == Op::Store).collect();
    let (mut merged, mut seen) = (IdMap::default(), IdMap::<()>::default());
    for run in runs(ir, &stores, gpu) {
        let (values, width): (Vec<Id>, _) =
            (run.iter().map(|&store| ir[store].src[1]).collect(), run.len() as u32);
        let place = widened(ir, ir[run[0]].src[0], 0, width);
        let vector = ir.node(Op::Vectorize, ir[values[0]].dtype.with_lanes(width), &values);
        let store = ir.node(Op::Store, DType::VOID, &[place, vector]);
        run.iter().for_each(|&scalar| _ = merged.insert(scalar, store));
    }
    effects.iter().map(|&id| merged.or_same(id)).filter(|&id| seen.insert(id, ())).collect()
}

/// An offset in normal form, as its variable part and its constant.
fn parts(ir: &mut Ir, offset: Id) -> (Id, i64) {
    match (ir.as_int(offset), ir.as_binary(offset, Alu::Add)) {
        (Some(constant), _) => (ir.int(0), constant),
        (_, Some((base, last))) => ir.as_int(last).map_or((offset, 0), |constant| (base, constant)),
        _ => (offset, 0),
    }
}

/// The vector of which a place is this lane.
fn widened(ir: &mut Ir, place: Id, lane: i64, width: u32) -> Id {
    let (base, constant) = parts(ir, ir[place].src[1]);
    let first = ir.add(base, constant - lane);
    let src = [ir[place].src[0], ir.simplify(first), ir.gate(place)];
    ir.node(Op::Index, ir[place].dtype.with_lanes(width), &src)
}

/// The longest runs among some loads or stores, each in the order of memory.
fn runs(ir: &mut Ir, accesses: &[Id], gpu: Gpu) -> Vec<Vec<Id>> {
    let mut families: BTreeMap<[Id; 3], BTreeMap<i64, Id>> = BTreeMap::new();
    for &access in accesses {
        let place = ir[access].src[0];
        let is_aligned = match ir[ir.storage(place)].op {
            Op::Global(_) => gpu.aligned,
            op => matches!(op, Op::Shared | Op::Local),
        };
        if ir[place].op == Op::Index && is_aligned {
            let (base, constant) = parts(ir, ir[place].src[1]);
            families.entry([ir[place].src[0], base, ir.gate(place)]).or_default().insert(constant, access);
        }
    }
    let mut runs = Vec::new();
    for ([buffer, base, _], members) in families.into_iter().filter(|family| family.1.len() > 1) {
        let bytes = ir[buffer].dtype.elem().bytes() as i64;
        let mut widths = vec![16, 8, 4, 2];
        widths
            .retain(|&width| (4..=Gpu::ALIGNMENT).contains(&(width * bytes)) && ir.is_multiple(base, width));
        let mut free = i64::MIN;
        for &first in members.keys() {
            let from = |width: i64| members.range(first..first.saturating_add(width)).map(|member| *member.1);
            let is_run =
                |&&width: &&i64| first >= free && first % width == 0 && from(width).count() as i64 == width;
            if let Some(&width) = widths.iter().find(is_run) {
                runs.push(from(width).collect());
                free = first + width;
            }
        }
    }
    runs
}
