//! What both code generators ask of a kernel's linear form.

use morok_core::ir::{Id, Ir, Op};
use morok_core::scalar::Alu;

/// The body of the loop whose range precedes these nodes, and what follows its end.
pub(super) fn split_loop<'a>(ir: &Ir, nodes: &'a [Id]) -> (&'a [Id], &'a [Id]) {
    let mut depth = 1;
    let closes = |&id: &Id| {
        depth += i32::from(matches!(ir[id].op, Op::Range { .. })) - i32::from(matches!(ir[id].op, Op::End));
        depth == 0
    };
    let end = nodes.iter().position(closes).expect("a range has its END");
    (&nodes[..end], &nodes[end + 1..])
}

/// An integer as a sum of multiples of its operands, if that is its value once it is widened to 64 bits.
pub(super) fn summands(ir: &Ir, id: Id) -> Option<Vec<(Id, i64)>> {
    let (node, elem) = (&ir[id], ir[id].dtype.elem());
    let summands = match (node.op, &node.src[..]) {
        (Op::Alu(Alu::Add), &[a, b]) => vec![(a, 1), (b, 1)],
        (Op::Alu(Alu::Sub), &[a, b]) => vec![(a, 1), (b, -1)],
        (Op::Alu(Alu::Neg), &[a]) => vec![(a, -1)],
        (Op::Alu(Alu::Mul), &[a, b]) => {
            vec![ir.as_int(b).map(|by| (a, by)).or(ir.as_int(a).map(|by| (b, by)))?]
        }
        (Op::Alu(Alu::Shl), &[a, b]) => vec![(a, 1 << ir.as_int(b).filter(|by| (0..31).contains(by))?)],
        (Op::Cast, &[a]) if ir[a].dtype.is_int() => vec![(a, 1)],
        _ => return None,
    };
    if elem.bits() == 64 {
        return Some(summands);
    }
    let (mut least, mut most) = (0, 0);
    for &(operand, by) in &summands {
        let ends = [ir[operand].min, ir[operand].max].map(|end| end * i128::from(by));
        (least, most) = (least + ends[0].min(ends[1]), most + ends[0].max(ends[1]));
    }
    (elem.int_range().0 <= least && most <= elem.int_range().1).then_some(summands)
}
