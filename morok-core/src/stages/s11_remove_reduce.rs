//! Stage 11 turns reductions and folds into accumulators: set before the loop, updated in it, read after it.

use super::{Kernel, Stage, forbid_ops};
use crate::ir::reduction::Slot;
use crate::ir::{DType, Id, IdMap, Ir, Op, OpSet};
use crate::scalar::{Reducer, Scalar};
use crate::target::Target;

const LOOPS: OpSet = OpSet::REDUCE.union(OpSet::PICK).union(OpSet::of(&[Op::Fold, Op::Carry(0)]));

pub(super) const STAGE: Stage = Stage {
    name: "remove_reduce",
    run,
    holds: |ir, kernel, _| forbid_ops(ir, kernel, "a reduction or a fold is left", LOOPS),
};

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    let vector = if target.gpu.is_some() { 1 } else { target.lanes };
    // Each old reduction or fold, to the place in `results` of its final values.
    let (mut places, mut results) = (IdMap::<usize>::default(), Vec::<Vec<Id>>::new());
    kernel.sink = ir.transform(kernel.sink, LOOPS, |ir, old, src| match ir[old].op {
        Op::Carry(_) => accumulator(ir, src[0], &src[2..], &src[1..2]),
        Op::Reduce(_) | Op::Fold => {
            let new = ir.with_sources(old, src);
            let (effect, finals) = if ir[old].op == Op::Fold { fold(ir, src) } else { reduce(ir, new) };
            places.insert(old, results.len());
            results.push(finals);
            effect
        }
        Op::Pick(slot) => {
            let (reduce, lanes) = (ir[old].src[0], ir[old].dtype.lanes);
            let finals = &mut results[places.get(reduce).unwrap_or_default()];
            if ir[finals[slot as usize]].dtype.lanes != lanes {
                *finals = horizontal(ir, &ir.slots(reduce), finals, lanes as usize, vector);
            }
            finals[slot as usize]
        }
        _ => ir.with_sources(old, src),
    });
}

/// The value of a new accumulator inside `ranges`. It is set to `init` anew for each iteration of `outer`.
fn accumulator(ir: &mut Ir, init: Id, outer: &[Id], ranges: &[Id]) -> Id {
    let (dtype, id) = (ir[init].dtype, ir.fresh());
    let register = ir.node(Op::Reg(id), DType::pointer(dtype.elem()).with_lanes(dtype.lanes), &[]);
    let place = ir.after(register, outer);
    let set = ir.node(Op::Store, DType::VOID, &[place, init]);
    let place = ir.after(register, &[&[set], ranges].concat());
    ir.node(Op::Load, dtype, &[place])
}

/// The loop that replaces accumulators by their steps, beside other effects, and their values after it.
fn close(ir: &mut Ir, current: &[Id], steps: &[Id], mut effects: Vec<Id>, ranges: &[Id]) -> (Id, Vec<Id>) {
    for (&value, &step) in current.iter().zip(steps) {
        // Every accumulator is read before any is written.
        let place = ir.after(ir.storage(ir[value].src[0]), current);
        effects.push(ir.node(Op::Store, DType::VOID, &[place, step]));
    }
    let body = ir.group(&effects);
    let end = ir.end(body, ranges);
    let read = |&value: &Id| {
        // The first store is named too, in case the loop turns out to be empty and is removed.
        let [register, set, ..] = ir[ir[value].src[0]].src[..] else {
            unreachable!("an accumulator is read after it is set")
        };
        let place = ir.after(register, &[set, end]);
        ir.node(Op::Load, ir[value].dtype, &[place])
    };
    (end, current.iter().map(read).collect())
}

fn reduce(ir: &mut Ir, reduce: Id) -> (Id, Vec<Id>) {
    let (slots, terms, ranges, outer) =
        (ir.slots(reduce), ir.body(reduce).to_vec(), ir.closed(reduce).to_vec(), ir.live(reduce).to_vec());
    if ranges.is_empty() {
        return (reduce, terms);
    }
    let mut current = Vec::new();
    for (&slot, &term) in slots.iter().zip(&terms) {
        let dtype = ir[term].dtype;
        // Adding to -0.0 changes nothing, so the first addition of a short sum, once unrolled, costs nothing.
        let is_short = matches!(ranges[..], [range] if ir.as_int(ir.extent(range)).is_some_and(|extent| (1..=8).contains(&extent)));
        let identity = match slot {
            Slot::Value(Reducer::Sum) if is_short && dtype.is_float() => {
                ir.filled(dtype, Scalar::float(dtype.elem(), -0.0))
            }
            _ => ir.identity(slot, dtype),
        };
        current.push(accumulator(ir, identity, &outer, &ranges));
    }
    let steps = ir.combine(&slots, &current, &terms, true);
    close(ir, &current, &steps, Vec::new(), &ranges)
}

fn fold(ir: &mut Ir, src: &[Id]) -> (Id, Vec<Id>) {
    let [effect, proceed, ref values @ .., range] = *src else {
        unreachable!("a fold has an effect, a condition and a range")
    };
    let (current, steps) = values.split_at(values.len() / 2);
    let mut effects = vec![effect];
    if !ir.is_true(proceed) {
        effects.insert(0, ir.node(Op::Exit, DType::VOID, &[proceed, range]));
    }
    // A lane that has stopped keeps its values while the others go on.
    let steps: Vec<Id> =
        steps.iter().zip(current).map(|(&step, &value)| ir.select(proceed, step, value)).collect();
    close(ir, current, &steps, effects, &[range])
}

/// Folds runs of neighbouring lanes, by halves, until `lanes` are left. It works on the vectors behind a `GEP`,
/// and fills each step up to whole ones of `vector` lanes, so that all combine whole registers.
fn horizontal(ir: &mut Ir, slots: &[Slot], terms: &[Id], lanes: usize, vector: u32) -> Vec<Id> {
    let width = i64::from(ir[terms[0]].dtype.lanes);
    let (mut values, order): (Vec<Id>, Vec<i64>) = match ir[terms[0]].op {
        Op::Gep(list) if terms.iter().all(|&term| ir[term].op == Op::Gep(list)) => {
            (terms.iter().map(|&term| ir[term].src[0]).collect(), ir.values(list).to_vec())
        }
        _ => (terms.to_vec(), (0..width).collect()),
    };
    let mut runs: Vec<Vec<i64>> = order.chunks(order.len() / lanes).map(<[i64]>::to_vec).collect();
    let pick = |ir: &mut Ir, values: &[Id], lanes: &[i64]| {
        values.iter().map(|&value| ir.gep(value, lanes)).collect::<Vec<Id>>()
    };
    let mut odd_ones = Vec::new();
    while runs[0].len() > 1 {
        if runs[0].len() % 2 == 1 {
            let last: Vec<i64> = runs.iter_mut().filter_map(Vec::pop).collect();
            odd_ones.push(pick(ir, &values, &last));
        }
        let half = runs[0].len() / 2;
        let mut pairs: Vec<(i64, i64, usize)> = runs
            .iter()
            .enumerate()
            .flat_map(|(at, run)| (0..half).map(move |lane| (run[lane], run[lane + half], at)))
            .collect();
        pairs.sort_unstable();
        let (mut low, mut high): (Vec<i64>, Vec<i64>) = pairs.iter().map(|pair| (pair.0, pair.1)).unzip();
        let (all, apart) = (ir[values[0]].dtype.lanes, low[0] ^ high[0]);
        while all.is_multiple_of(vector) && !low.len().is_multiple_of(vector as usize) {
            high.push((low.len() as i64 ^ apart) % i64::from(all));
            low.push(low.len() as i64);
        }
        let (low, high) = (pick(ir, &values, &low), pick(ir, &values, &high));
        values = ir.combine(slots, &low, &high, false);
        runs.iter_mut().for_each(Vec::clear);
        pairs.iter().zip(0..).for_each(|(pair, lane)| runs[pair.2].push(lane));
    }
    let values = pick(ir, &values, &runs.concat());
    odd_ones.iter().fold(values, |values, odd| ir.combine(slots, &values, odd, false))
}
