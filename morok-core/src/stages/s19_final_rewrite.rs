//! Stage 19 leaves only forms that a renderer can print: vectors are built from scalars, a `GEP` picks one
//! lane, a gated load has its fallback, and an `END` closes one range.

use super::{Kernel, Stage, forbid};
use crate::ir::{Id, Ir, Op, OpSet};
use crate::rewrite::{Direction, Rule, rewrite};
use crate::scalar::Scalar;
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "final_rewrite",
    run,
    holds: |ir, kernel, target| {
        forbid(ir, kernel, "a form that cannot be rendered is left", |id| match ir[id].op {
            Op::VConst(_) => true,
            Op::Gep(_) => ir[id].dtype.lanes > 1 && target.gpu.is_none(),
            Op::Load => lacks_fallback(ir, id),
            Op::End => ir.closed(id).len() > 1,
            _ => false,
        })
    },
};

const RULES: &[Rule] = &[
    Rule::new("constant-lanes", OpSet::VCONST, constant_lanes),
    Rule::new("lane-of-built-vector", OpSet::GEP, lane_of_built_vector),
    Rule::new("load-fallback", OpSet::of(&[Op::Load]), load_fallback),
    Rule::new("one-range-an-end", OpSet::of(&[Op::End]), one_range_an_end),
];

/// On a GPU, what is left of these picks whole registers.
const CPU_RULES: &[Rule] = &[Rule::new("shuffle-by-lanes", OpSet::GEP, shuffle_by_lanes)];

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    let own = if target.gpu.is_some() { &[] } else { CPU_RULES };
    kernel.sink = rewrite(ir, kernel.sink, &[RULES, own], Direction::TopDown);
}

fn constant_lanes(ir: &mut Ir, id: Id) -> Option<Id> {
    let (Op::VConst(list), dtype) = (ir[id].op, ir[id].dtype) else { return None };
    let lanes: Vec<Id> = ir
        .values(list)
        .to_vec()
        .into_iter()
        .map(|value| ir.filled(dtype.with_lanes(1), Scalar::int(dtype.elem(), value.into())))
        .collect();
    Some(ir.node(Op::Vectorize, dtype, &lanes))
}

fn lane_of_built_vector(ir: &mut Ir, id: Id) -> Option<Id> {
    let (Op::Gep(list), vector) = (ir[id].op, &ir[ir[id].src[0]]) else { return None };
    match (vector.op, ir.values(list)) {
        (Op::Splat, [_]) => Some(vector.src[0]),
        (Op::Vectorize, &[lane]) => Some(vector.src[lane as usize]),
        _ => None,
    }
}

fn shuffle_by_lanes(ir: &mut Ir, id: Id) -> Option<Id> {
    let (Op::Gep(list), dtype, vector) = (ir[id].op, ir[id].dtype, ir[id].src[0]) else { return None };
    (dtype.lanes > 1).then(|| {
        let lanes: Vec<Id> =
            ir.values(list).to_vec().into_iter().map(|lane| ir.gep(vector, &[lane])).collect();
        ir.node(Op::Vectorize, dtype, &lanes)
    })
}

fn lacks_fallback(ir: &Ir, load: Id) -> bool {
    matches!(ir[load].src[..], [place] if ir[place].op == Op::Index && !ir.is_true(ir.gate(place)))
}

fn load_fallback(ir: &mut Ir, id: Id) -> Option<Id> {
    lacks_fallback(ir, id).then(|| {
        let zero = ir.zero(ir[id].dtype);
        ir.with_sources(id, &[ir[id].src[0], zero])
    })
}

fn one_range_an_end(ir: &mut Ir, id: Id) -> Option<Id> {
    let src = ir[id].src.to_vec();
    let [effect, ref outer @ .., innermost] = src[..] else { return None };
    (!outer.is_empty()).then(|| {
        let inner = ir.end(effect, &[innermost]);
        ir.end(inner, outer)
    })
}
