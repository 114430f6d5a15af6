//! Prints IR, a node to a line: `name = OP[argument] source, source : type`.
//!
//! Constants stand inline, with their type unless they are indices or `bool`s. Names follow the order of the
//! lines, so equal graphs print alike whatever their ids are.

use std::fmt::Write;

use super::{DType, Id, IdMap, Ir, Kind, Move, Op};
use crate::scalar::{Alu, Elem, Scalar};

/// The operations that have no argument, by name.
pub(super) const PLAIN: &[(&str, Op)] = &[
    ("BUFFERIZE", Op::Bufferize),
    ("DEFINE_LOCAL", Op::Local),
    ("DEFINE_SHARED", Op::Shared),
    ("SPECIAL", Op::Special),
    ("THREAD_ID", Op::ThreadId),
    ("ATOMIC_ADD", Op::Atomic(Alu::Add)),
    ("ATOMIC_MAX", Op::Atomic(Alu::Max)),
    ("EXCHANGE", Op::Exchange),
    ("WMMA", Op::Wmma),
    ("LOAD_MATRIX", Op::LoadMatrix(false)),
    ("LOAD_TRANSPOSED", Op::LoadMatrix(true)),
    ("COPY_ASYNC", Op::CopyAsync),
    ("MATRIX", Op::Matrix),
    ("COPY_SQUARE", Op::CopySquare),
    ("COMMIT", Op::Commit),
    ("RESHAPE", Op::Move(Move::Reshape)),
    ("EXPAND", Op::Move(Move::Expand)),
    ("INDEX", Op::Index),
    ("LOAD", Op::Load),
    ("STORE", Op::Store),
    ("PREFETCH", Op::Prefetch),
    ("STRIDED", Op::Move(Move::Strided)),
    ("AFTER", Op::After),
    ("BARRIER", Op::Barrier),
    ("CAST", Op::Cast),
    ("BITCAST", Op::Bitcast),
    ("REPACK", Op::Repack),
    ("LOOKUP", Op::Lookup),
    ("FUSED", Op::Fused),
    ("SPLAT", Op::Splat),
    ("VECTORIZE", Op::Vectorize),
    ("FOLD", Op::Fold),
    ("EXIT", Op::Exit),
    ("END", Op::End),
    ("GROUP", Op::Group),
    ("ENDIF", Op::EndIf),
    ("SINK", Op::Sink),
];

/// The graph under `root`.
pub fn graph(ir: &Ir, root: Id) -> String {
    lines(ir, &ir.topological(root), false)
}

/// A linear form, indented by its loops.
pub fn list(ir: &Ir, order: &[Id]) -> String {
    lines(ir, order, true)
}

fn lines(ir: &Ir, order: &[Id], indented: bool) -> String {
    let (mut text, mut names, mut count, mut depth) = (String::new(), IdMap::<u32>::default(), 0, 0usize);
    for &id in order.iter().filter(|&&id| !matches!(ir[id].op, Op::Const(_))) {
        let node = &ir[id];
        names.insert(id, count);
        depth = depth.saturating_sub(usize::from(indented && matches!(node.op, Op::End | Op::EndIf)));
        let _ = write!(text, "{:indent$}v{count} = {}", "", operation(ir, id), indent = depth * 2);
        let shown = node.src.len()
            - usize::from(
                node.op == Op::Index && ir.is_true(ir.gate(id)) && ir[ir.gate(id)].dtype.lanes == 1,
            );
        for (at, &source) in node.src[..shown].iter().enumerate() {
            text.push_str(if at == 0 { " " } else { ", " });
            let _ = match (ir[source].op, names.get(source)) {
                (Op::Const(bits), _) => write!(text, "{}", constant(bits, ir[source].dtype)),
                (_, Some(name)) => write!(text, "v{name}"),
                (_, None) => write!(text, "?"),
            };
        }
        if node.dtype != DType::VOID {
            let _ = write!(text, " : {}", node.dtype);
        }
        text.push('\n');
        count += 1;
        depth += usize::from(indented && matches!(node.op, Op::Range { .. } | Op::If(_)));
    }
    text
}

fn constant(bits: u64, dtype: DType) -> String {
    let value = Scalar { elem: dtype.elem(), bits };
    match dtype.kind {
        Kind::Index | Kind::Value(Elem::Bool) => value.to_string(),
        _ => format!("{value}:{dtype}"),
    }
}

/// The name of a node's operation, with its argument.
pub fn operation(ir: &Ir, id: Id) -> String {
    let numbers = |list| ir.values(list).iter().map(i64::to_string).collect::<Vec<_>>().join(" ");
    match ir[id].op {
        Op::Const(bits) => format!("CONST[{}]", constant(bits, ir[id].dtype)),
        Op::VConst(list) => format!("VCONST[{}]", numbers(list)),
        Op::Table(list) => format!("TABLE[{}]", numbers(list)),
        Op::Global(buffer) => format!("DEFINE_GLOBAL[{buffer}]"),
        Op::Var(var, 0) => format!("DEFINE_VAR[{var}]"),
        Op::Var(var, max) => format!("DEFINE_VAR[{var} {max}]"),
        Op::Buffer(_) => "BUFFER".into(),
        Op::Reg(_) => "DEFINE_REG".into(),
        Op::Private(_) => "DEFINE_PRIVATE".into(),
        Op::Wait(pending) => format!("WAIT[{pending}]"),
        Op::GroupProduct([a, b]) => format!("GROUP_PRODUCT[{a} {b}]"),
        Op::Await(pending) => format!("AWAIT[{pending}]"),
        Op::Rough(alu) => format!("ROUGH[{}]", alu.name()),
        Op::Range { axis, kind, .. } => format!("RANGE[{axis} {}]", kind.name()),
        Op::Move(Move::Permute(list)) => format!("PERMUTE[{}]", numbers(list)),
        Op::Move(Move::Shrink(axis)) => format!("SHRINK[{axis}]"),
        Op::Move(Move::Flip(axis)) => format!("FLIP[{axis}]"),
        Op::Alu(alu) => alu.name().to_uppercase(),
        Op::Patch(alu) => format!("PATCH[{}]", alu.name()),
        Op::Check(fault) => format!("CHECK[{fault}]"),
        Op::Gep(list) => format!("GEP[{}]", numbers(list)),
        Op::Shuffle(list) => format!("SHUFFLE[{}]", numbers(list)),
        Op::Reduce(_) => {
            format!("REDUCE[{}]", ir.slots(id).iter().map(|slot| slot.name()).collect::<Vec<_>>().join(" "))
        }
        Op::Carry(slot) => format!("CARRY[{slot}]"),
        Op::Pick(slot) => format!("PICK[{slot}]"),
        Op::If(_) => "IF".into(),
        Op::Pending(key) => format!("PENDING[{key}]"),
        op => PLAIN.iter().find(|plain| plain.1 == op).map_or("?", |plain| plain.0).into(),
    }
}

impl std::fmt::Display for DType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind {
            Kind::Void => f.write_str("void"),
            Kind::Index => f.write_str("int"),
            Kind::Value(elem) => write!(f, "{elem}"),
            Kind::Pointer(elem) => write!(f, "*{elem}"),
        }?;
        if self.lanes == 1 { Ok(()) } else { write!(f, "x{}", self.lanes) }
    }
}
