//! The rules that normalise a graph: constant folding, identities, and what bounds decide.
//!
//! No rule changes a NaN, an infinity, the sign of a zero or a rounding, except under `fast_math`; and none
//! discards a check that a result needs.

use super::engine::rewrite_remembering;
use super::{Direction, Rule, algebra, loops};
use crate::ir::{DType, Id, Ir, Kind, Op, OpSet};
use crate::scalar::{Alu, Elem, Scalar};

const CASTS: OpSet = OpSet::of(&[Op::Cast, Op::Bitcast]);
const ARITHMETIC: OpSet = OpSet::ALU.union(CASTS);
const LOGIC: OpSet = OpSet::alus(&[Alu::And, Alu::Or]);
const SELECT: OpSet = OpSet::alus(&[Alu::Select]);
const HAVE_IDENTITY: OpSet =
    OpSet::alus(&[Alu::Add, Alu::Sub, Alu::Mul, Alu::Div, Alu::And, Alu::Or, Alu::Xor, Alu::Shl, Alu::Shr]);

const RULES: &[Rule] = &[
    Rule::new("fold-constants", ARITHMETIC, fold_constants),
    Rule::new("known-by-bounds", ARITHMETIC, known_by_bounds),
    Rule::new("uniform-lanes", ARITHMETIC.union(OpSet::INEXACT), uniform_lanes),
    Rule::new("identity", HAVE_IDENTITY, identity),
    Rule::new("mask-clears-nothing", OpSet::alus(&[Alu::And]), mask_clears_nothing),
    Rule::new("difference-undone", OpSet::alus(&[Alu::Add]), difference_undone),
    Rule::new("fast-math", OpSet::alus(&[Alu::Add, Alu::Mul, Alu::Div]), fast_math),
    Rule::new("involution", OpSet::alus(&[Alu::Not, Alu::Neg]), involution),
    Rule::new("extreme-by-bounds", OpSet::alus(&[Alu::Min, Alu::Max]), extreme_by_bounds),
    Rule::new("repeated-clause", LOGIC, repeated_clause),
    Rule::new("opposite-clauses", LOGIC, opposite_clauses),
    Rule::new("decided-select", SELECT, decided_select),
    Rule::new("select-already-gated", SELECT, select_already_gated),
    Rule::new("lossless-cast", OpSet::of(&[Op::Cast]), lossless_cast),
    Rule::new("passed-check", OpSet::CHECK, passed_check),
    Rule::new("closed-gate", OpSet::of(&[Op::Index, Op::Load, Op::Store]), closed_gate),
    Rule::new("uniform-gate", OpSet::of(&[Op::Index]), uniform_gate),
    Rule::new("known-entry", OpSet::of(&[Op::Index]), known_entry),
];

/// The rules of the symbolic stages.
const SYMBOLIC: &[&[Rule]] = &[RULES, algebra::RULES, loops::RULES];

impl Ir {
    /// The normal form of a node under the symbolic rules. The arena remembers the answers, so a call costs time
    /// only for the nodes that are new.
    pub fn simplify(&mut self, id: Id) -> Id {
        let mut memo = self.simplified.take().unwrap_or_default();
        let simple = match memo.get(id) {
            Some(simple) => simple,
            None => rewrite_remembering(self, id, SYMBOLIC, Direction::TopDown, &mut memo),
        };
        self.simplified = Some(memo);
        simple
    }

    /// Whether one condition has every clause of another.
    pub(crate) fn implies(&self, stronger: Id, weaker: Id) -> bool {
        let known = self.conjuncts(stronger);
        self.conjuncts(weaker).iter().all(|clause| known.contains(clause))
    }

    /// Whether an index is provably a multiple of a factor.
    pub fn is_multiple(&mut self, index: Id, factor: i64) -> bool {
        // The length of a tile is one of several, each of which may be whole.
        if let Op::Alu(Alu::Min | Alu::Max) = self[index].op
            && let [a, b] = self[index].src[..]
            && self.is_multiple(a, factor)
            && self.is_multiple(b, factor)
        {
            return true;
        }
        let rest = self.rem(index, factor);
        let rest = self.simplify(rest);
        self.is_zero(rest)
    }
}

fn fold_constants(ir: &mut Ir, id: Id) -> Option<Id> {
    let node = &ir[id];
    let first = ir.as_scalar(node.src[0]).filter(|_| !node.own.meets(OpSet::INEXACT))?;
    let operands: Vec<Scalar> = node.src.iter().map(|&source| ir.as_scalar(source)).collect::<Option<_>>()?;
    let value = match node.op {
        Op::Alu(alu) => alu.apply(&operands),
        Op::Cast => first.cast(node.dtype.elem()),
        _ => first.bitcast(node.dtype.elem()),
    };
    (!node.dtype.is_index() || ir.fits(id, Elem::I64)).then(|| ir.filled(ir[id].dtype, value))
}

fn known_by_bounds(ir: &mut Ir, id: Id) -> Option<Id> {
    let node = &ir[id];
    if node.min != node.max
        || node.dtype.is_float()
        || ir.reaches(id, OpSet::CHECK)
        || !ir.fits(id, node.dtype.elem())
    {
        return None;
    }
    Some(ir.filled(node.dtype, Scalar::int(node.dtype.elem(), node.min)))
}

/// An operation on vectors that are the same in every lane is done once.
fn uniform_lanes(ir: &mut Ir, id: Id) -> Option<Id> {
    let node = &ir[id];
    if node.dtype.lanes == 1 || !node.src.iter().all(|&source| matches!(ir[source].op, Op::Splat)) {
        return None;
    }
    let (op, dtype) = (node.op, node.dtype);
    let src: Vec<Id> = node.src.iter().map(|&source| ir[source].src[0]).collect();
    let scalar = ir.node(op, dtype.with_lanes(1), &src);
    Some(ir.splat(scalar, dtype.lanes))
}

fn identity(ir: &mut Ir, id: Id) -> Option<Id> {
    let (Op::Alu(alu), a, b) = (ir[id].op, ir[id].src[0], ir[id].src[1]) else { return None };
    let (other, constant) = match ir.as_scalar(b) {
        Some(constant) => (a, constant),
        None if matches!(alu, Alu::Add | Alu::Mul | Alu::And | Alu::Or | Alu::Xor) => (b, ir.as_scalar(a)?),
        None => return None,
    };
    let elem = constant.elem;
    let neutral = match alu {
        Alu::Mul | Alu::Div => Scalar::one(elem),
        Alu::Add if elem.is_float() => Scalar::float(elem, -0.0),
        Alu::And if elem == Elem::Bool => Scalar::bool(true),
        Alu::And => Scalar::int(elem, -1),
        _ => Scalar::zero(elem),
    };
    (constant == neutral).then_some(other)
}

/// `x & (2^n - 1) → x`, if `x` has no other bits.
fn mask_clears_nothing(ir: &mut Ir, id: Id) -> Option<Id> {
    let (x, mask) = (ir[id].src[0], i128::from(ir.as_int(ir[id].src[1])?));
    (ir[id].dtype.is_int() && mask & (mask + 1) == 0 && ir[x].min >= 0 && ir[x].max <= mask).then_some(x)
}

/// `(x - y) + y → x`, for integers.
fn difference_undone(ir: &mut Ir, id: Id) -> Option<Id> {
    let (x, y) = ir.as_binary(ir[id].src[0], Alu::Sub)?;
    (ir[id].dtype.is_int() && y == ir[id].src[1] && !ir.reaches(y, OpSet::CHECK)).then_some(x)
}

/// `x*0 → 0`, `x + 0 → x` and `x/x → 1`.
fn fast_math(ir: &mut Ir, id: Id) -> Option<Id> {
    let (dtype, a, b) = (ir[id].dtype, ir[id].src[0], ir[id].src[1]);
    if !ir.options.fast_math || ir.is_settled || !dtype.is_float() || ir.reaches(id, OpSet::CHECK) {
        return None;
    }
    let zero = [a, b].into_iter().find(|&operand| ir.is_zero(operand));
    match ir[id].op {
        Op::Alu(Alu::Mul) => zero,
        Op::Alu(Alu::Add) => zero.map(|zero| if zero == a { b } else { a }),
        _ => (a == b).then(|| ir.filled(dtype, Scalar::one(dtype.elem()))),
    }
}

fn involution(ir: &mut Ir, id: Id) -> Option<Id> {
    let inner = ir[id].src[0];
    (ir[inner].op == ir[id].op).then(|| ir[inner].src[0])
}

fn extreme_by_bounds(ir: &mut Ir, id: Id) -> Option<Id> {
    let (a, b) = (ir[id].src[0], ir[id].src[1]);
    if !ir[id].dtype.is_int() || ir.reaches(id, OpSet::CHECK) {
        return None;
    }
    let (low, high) =
        if a == b || ir[a].max <= ir[b].min { (a, b) } else { (ir[b].max <= ir[a].min).then_some((b, a))? };
    Some(if ir[id].op == Op::Alu(Alu::Min) { low } else { high })
}

/// `a & b → a` if `a` has every clause of `b`, and `a | a → a`.
fn repeated_clause(ir: &mut Ir, id: Id) -> Option<Id> {
    let (a, b) = (ir[id].src[0], ir[id].src[1]);
    if a == b {
        return Some(a);
    }
    if ir[id].op != Op::Alu(Alu::And) || !ir[id].dtype.is_bool() {
        return None;
    }
    [(a, b), (b, a)].into_iter().find(|&(stronger, weaker)| ir.implies(stronger, weaker)).map(|pair| pair.0)
}

/// `a | !a → true` and `a & !a → false`.
fn opposite_clauses(ir: &mut Ir, id: Id) -> Option<Id> {
    let (a, b) = (ir[id].src[0], ir[id].src[1]);
    if !ir[id].dtype.is_bool() || ir.reaches(id, OpSet::CHECK) {
        return None;
    }
    let negates = |a: Id, b: Id| ir[a].op == Op::Alu(Alu::Not) && ir[a].src[0] == b;
    (negates(a, b) || negates(b, a))
        .then(|| ir.filled(ir[id].dtype, Scalar::bool(ir[id].op == Op::Alu(Alu::Or))))
}

fn decided_select(ir: &mut Ir, id: Id) -> Option<Id> {
    let [condition, a, b] = ir[id].src[..] else { return None };
    match ir.as_scalar(condition) {
        Some(value) => {
            let (taken, other) = if value.bits == 0 { (b, a) } else { (a, b) };
            can_go_unused(ir, other).then_some(taken)
        }
        None if a == b && !ir.reaches(condition, OpSet::CHECK) => Some(a),
        None if ir[condition].op == Op::Alu(Alu::Not) => Some(ir.select(ir[condition].src[0], b, a)),
        None => None,
    }
}

/// `WHERE(c, x, 0) → x` if `x` is a read whose gate implies `c`.
fn select_already_gated(ir: &mut Ir, id: Id) -> Option<Id> {
    let [condition, read, zero] = ir[id].src[..] else { return None };
    (ir.is_read(read) && ir.is_zero(zero) && ir.implies(ir.gate(read), condition)).then_some(read)
}

/// Skips a cast between integers that keeps every value.
fn lossless_cast(ir: &mut Ir, id: Id) -> Option<Id> {
    let (dtype, middle) = (ir[id].dtype, ir[id].src[0]);
    if ir[middle].dtype == dtype {
        return Some(middle);
    }
    let [first] = ir[middle].src[..] else { return None };
    let (from, through) = (ir[first].dtype, ir[middle].dtype);
    // An index that may not fit an `i64` is one whose value does not matter when it does not.
    let keeps = ir.fits(first, through.elem()) || through.is_index();
    (ir[middle].op == Op::Cast && from.is_int() && through.is_int() && keeps).then(|| ir.cast(first, dtype))
}

fn passed_check(ir: &mut Ir, id: Id) -> Option<Id> {
    ir.is_true(ir[id].src[1]).then(|| ir[id].src[0])
}

/// No result needs the checks of an unused value, but folding sizes in must not change which ones a call makes.
fn can_go_unused(ir: &Ir, id: Id) -> bool {
    !ir.is_settled || !ir.reaches(id, OpSet::CHECK)
}

/// A read under a false gate is zero, and a write is nothing.
fn closed_gate(ir: &mut Ir, id: Id) -> Option<Id> {
    let index = if ir[id].op == Op::Index { id } else { ir[id].src[0] };
    if ir[index].op != Op::Index || !ir.is_zero(ir.gate(index)) || !can_go_unused(ir, id) {
        return None;
    }
    match ir[id].dtype.kind {
        Kind::Void => Some(ir.node(Op::Group, DType::VOID, &[])),
        Kind::Value(_) => Some(ir.zero(ir[id].dtype)),
        _ => None,
    }
}

fn uniform_gate(ir: &mut Ir, id: Id) -> Option<Id> {
    let gate = ir.gate(id);
    (ir[gate].op == Op::Splat).then(|| ir.with_source(id, ir[id].src.len() - 1, ir[gate].src[0]))
}

/// A table read at a constant offset is a constant.
fn known_entry(ir: &mut Ir, id: Id) -> Option<Id> {
    let [table, offset, gate] = ir[id].src[..] else { return None };
    let Op::Table(list) = ir[table].op else { return None };
    let bits = *ir.values(list).get(usize::try_from(ir.as_int(offset)?).ok()?)? as u64;
    let dtype = ir[id].dtype;
    (ir.is_read(id) && dtype.lanes == 1).then(|| {
        let (value, zero) = (ir.node(Op::Const(bits), dtype, &[]), ir.zero(dtype));
        ir.select(gate, value, zero)
    })
}
