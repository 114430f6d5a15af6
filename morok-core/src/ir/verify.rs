//! The invariants that hold after every stage. Each stage adds its own.
//!
//! - Every node has the sources that its operation needs, and their types agree.
//! - Every range is closed, by exactly one node, and nothing uses it outside that node.
//! - In a linear form, definitions precede uses, and loops and conditions nest.

use super::{AxisKind, DType, Id, IdMap, Ir, Kind, Op, print};
use crate::graph::MOST_SHOWN;
use crate::scalar::{Alu, Elem};

/// A broken invariant, and the node that breaks it.
pub type Violation = (Id, &'static str);

/// Says what is wrong, and shows the node.
pub fn describe(ir: &Ir, (id, what): Violation) -> String {
    let listing = print::graph(ir, id);
    let lines: Vec<&str> = listing.lines().collect();
    format!("{what}, at the last of:\n{}", lines[lines.len().saturating_sub(12)..].join("\n"))
}

/// Checks the graph under `root`.
pub fn graph(ir: &Ir, root: Id) -> Result<(), Violation> {
    let mut closed = IdMap::<()>::default();
    for id in ir.topological(root) {
        if !is_well_typed(ir, id) {
            return Err((id, "the sources do not suit the operation"));
        }
        if ir[id].op == Op::Fold && !starts_anew(ir, id) {
            return Err((id, "a fold runs in a loop that does not reset its accumulators"));
        }
        for &range in ir.closed(id) {
            if ir.axis(range).is_none() || !closed.insert(range, ()) {
                return Err((
                    id,
                    "a closer lists something that is no range, or a range that another closes",
                ));
            }
        }
    }
    ir.live(root).first().map_or(Ok(()), |&range| Err((range, "a range is used outside its loop")))
}

/// Whether each accumulator of a fold depends on every loop that the fold does. The threads of a block have their own,
/// and a loop of one iteration needs no reset.
fn starts_anew(ir: &Ir, fold: Id) -> bool {
    let state = &ir.body(fold)[2..];
    let runs_once = |range: Id| {
        ir[range].max < 1 || matches!(ir.axis_kind(range), Some(AxisKind::Local | AxisKind::Warp))
    };
    let is_reset =
        |&carry: &Id| ir.live(fold).iter().all(|&range| runs_once(range) || ir.varies(carry, range));
    state[..state.len() / 2].iter().all(is_reset)
}

/// Checks a linear form.
pub fn list(ir: &Ir, order: &[Id]) -> Result<(), Violation> {
    let (mut defined, mut open) = (IdMap::<()>::default(), Vec::new());
    for &id in order {
        let node = &ir[id];
        if !node.src.iter().all(|&source| defined.contains(source) || matches!(ir[source].op, Op::Const(_))) {
            return Err((id, "a use precedes its definition"));
        }
        match node.op {
            Op::Range { .. } | Op::If(_) => open.push(id),
            Op::End | Op::EndIf if open.pop().as_ref() != node.src.last() => {
                return Err((id, "blocks do not nest"));
            }
            _ => {}
        }
        if !ir.live(id).iter().all(|range| open.contains(range)) {
            return Err((id, "a node stands outside a loop that it uses"));
        }
        defined.insert(id, ());
    }
    open.first().map_or(Ok(()), |&id| Err((id, "a block is never closed")))
}

fn is_well_typed(ir: &Ir, id: Id) -> bool {
    let dtype = ir[id].dtype;
    let src: Vec<DType> = ir[id].src.iter().map(|&source| ir[source].dtype).collect();
    let mask = DType::BOOL.with_lanes(dtype.lanes);
    let is_pointer = |dtype: &DType| matches!(dtype.kind, Kind::Pointer(_));
    let is_counter = |dtype: &DType| dtype.is_int() && dtype.lanes == 1;
    let holds = |place: &DType, value: &DType| {
        is_pointer(place) && *value == DType::value(place.elem()).with_lanes(place.lanes)
    };
    match (ir[id].op, &src[..]) {
        (Op::Const(_) | Op::Var(..), []) => dtype.is_data() && dtype.lanes == 1,
        (Op::VConst(list), []) => dtype.is_int() && ir.values(list).len() == dtype.lanes as usize,
        (Op::Table(_) | Op::Global(_) | Op::Reg(_), []) => is_pointer(&dtype),
        (Op::Buffer(_), [size, ..]) | (Op::Local | Op::Shared, [size, _]) | (Op::Private(_), [size]) => {
            is_pointer(&dtype) && is_counter(size)
        }
        (Op::Bufferize, [place, DType::VOID]) | (Op::After | Op::Move(_), [place, ..]) => {
            is_pointer(place) && *place == dtype
        }
        (Op::Range { .. }, [extent] | [extent, _]) | (Op::Special | Op::ThreadId, [extent]) => {
            is_counter(extent) && *extent == dtype
        }
        (Op::Index, [buffer, indices @ .., gate]) => {
            let suits = |source: &DType| source.lanes == 1 || source.lanes == dtype.lanes;
            is_pointer(buffer)
                && buffer.elem() == dtype.elem()
                && indices.iter().all(|index| index.is_int() && suits(index))
                && gate.is_bool()
                && suits(gate)
        }
        (Op::Prefetch, [buffer, offset]) => is_pointer(buffer) && is_counter(offset),
        (Op::Load, [place]) => holds(place, &dtype),
        (Op::Load, [place, fallback]) => holds(place, &dtype) && *fallback == dtype,
        (Op::Store, [place, value] | [place, value, DType::BOOL]) => {
            holds(place, value) && dtype == DType::VOID
        }
        (Op::Atomic(Alu::Max), [place, value]) => holds(place, value) && *value == DType::value(Elem::I32),
        (Op::Atomic(Alu::Add), [place, value]) => {
            holds(place, value) && value.lanes == 1 && value.elem().bits() >= 32 && value.elem() != Elem::F32
        }
        (Op::Exchange, [value, from]) => *value == dtype && is_counter(&from.with_lanes(1)),
        (Op::Wmma, [a, b, c]) => {
            (a.bytes(), b.bytes()) == (16, 8)
                && a.is_float()
                && a.elem() != Elem::F64
                && a.kind == b.kind
                && [*c, dtype] == [DType::value(Elem::F32).with_lanes(4); 2]
        }
        (Op::GroupProduct(_), [c, steps @ ..]) => {
            let (pairs, odd) = steps.as_chunks();
            let suits = |&[a, b]: &[DType; 2]| {
                b == DType::pointer(steps[0].elem())
                    && b.elem().is_half()
                    && a == steps[0]
                    && (a == b || a == DType::value(b.elem()).with_lanes(8))
            };
            let is_fresh = |&a: &Id| ir[a].op == Op::Index || ir.same_live(a, id);
            *c == dtype
                && ir[id].src[1..].iter().all(is_fresh)
                && dtype.kind == Kind::Value(Elem::F32)
                && (4..=128).step_by(4).any(|lanes| lanes == dtype.lanes)
                && (!pairs.is_empty() && odd.is_empty() && pairs.iter().all(suits))
        }
        (Op::Await(_), [x, ..]) => *x == dtype,
        (Op::Rough(alu @ (Alu::Exp2 | Alu::Max)), _) => {
            src.len() == alu.arity() && src.iter().all(|source| *source == dtype) && dtype.elem() == Elem::F32
        }
        (Op::LoadMatrix(_), [place]) => holds(place, &dtype) && dtype.bytes() == 16,
        (Op::CopyAsync, [to, from]) => is_pointer(to) && to == from && [4, 8, 16].contains(&to.bytes()),
        (Op::Matrix, [buffer, _, _, _]) => {
            *buffer == dtype
                && is_pointer(buffer)
                && dtype.elem().is_half()
                && src[1..].iter().all(is_counter)
        }
        (Op::CopySquare, [to, matrix, _, _, _]) => {
            to == matrix && ir[ir[id].src[1]].op == Op::Matrix && src[2..].iter().all(is_counter)
        }
        (Op::Alu(Alu::Select), [condition, a, b]) => {
            *condition == mask && *a == dtype && *b == dtype && dtype.is_data()
        }
        (Op::Alu(alu), [first, ..]) => {
            src.len() == alu.arity()
                && first.is_data()
                && src.iter().all(|source| source == first)
                && dtype == if alu.is_comparison() { DType::BOOL.with_lanes(first.lanes) } else { *first }
        }
        (Op::Cast, [from]) => from.is_data() && dtype.is_data() && from.lanes == dtype.lanes,
        (Op::Repack, [from]) => from.bytes() == dtype.bytes() && from.is_int() && dtype.elem() == Elem::I32,
        (Op::Lookup, [numbers, table]) => *numbers == dtype && *table == dtype && dtype.elem() == Elem::I32,
        (Op::Bitcast, [from]) => from.lanes == dtype.lanes && from.elem().bits() == dtype.elem().bits(),
        (Op::Fused, [_, _, _]) => dtype.is_float() && src.iter().all(|source| *source == dtype),
        (Op::Patch(_), [rare, rest @ ..]) => {
            *rare == mask && rest.len() > 1 && rest.iter().all(|source| *source == dtype)
        }
        (Op::Check(_), [value, ok, shown @ ..]) => {
            let can_show = |number: &DType| number.is_data() && number.lanes == dtype.lanes;
            *value == dtype && *ok == mask && shown.len() <= MOST_SHOWN && shown.iter().all(can_show)
        }
        (Op::Splat, [scalar]) => *scalar == dtype.with_lanes(1) && dtype.lanes > 1,
        (Op::Vectorize, _) => {
            src.len() == dtype.lanes as usize && src.iter().all(|lane| *lane == dtype.with_lanes(1))
        }
        (Op::Gep(list), [from]) => {
            let lanes = ir.values(list);
            from.kind == dtype.kind
                && lanes.len() == dtype.lanes as usize
                && lanes.iter().all(|lane| (0..from.lanes as i64).contains(lane))
        }
        (Op::Shuffle(list), [a, b]) => {
            *a == dtype && *b == dtype && ir.values(list).len() == dtype.lanes as usize
        }
        (Op::Reduce(list), _) => {
            src.len() >= ir.values(list).len() && src.iter().all(|source| source.is_data())
        }
        (Op::Fold, [DType::VOID, proceed, values @ .., _]) => {
            let (carries, steps) = values.split_at(values.len() / 2);
            proceed.is_bool() && carries == steps
        }
        (Op::Carry(_), [init, _, ..]) => *init == dtype,
        (Op::Pick(slot), [DType::VOID]) => {
            let of = ir[id].src[0];
            let first = if ir[of].op == Op::Fold { 2 } else { 0 };
            ir.body(of).get(first + slot as usize).is_some_and(|&term| ir[term].dtype.kind == dtype.kind)
        }
        (Op::Exit, [proceed, _]) => proceed.is_bool(),
        (Op::End, [DType::VOID, _, ..])
        | (Op::Barrier | Op::Commit | Op::Wait(_) | Op::EndIf, [DType::VOID])
        | (Op::If(_), [DType::BOOL])
        | (Op::Group | Op::Sink, _) => dtype == DType::VOID,
        _ => false,
    }
}
