//! A float that goes through a 64-bit integer and back, as the whole part of a coordinate does, stays a float.

use super::{Rewriter, Rule};
use crate::graph::{Node, NodeId, Op};
use crate::scalar::{Alu, Elem, Scalar};

pub(super) const PART: Rule = rule!("whole-part": Op::Cast => |rewriter, node| whole_part(rewriter, node));

fn whole_part(rewriter: &mut Rewriter<'_>, node: &Node) -> Option<NodeId> {
    let integer = &rewriter[node.sources[0]];
    let (Op::Cast, through @ (Elem::I64 | Elem::U64), &[x]) =
        (&integer.op, integer.elem, &integer.sources[..])
    else {
        return None;
    };
    (matches!(node.elem, Elem::F32 | Elem::F64) && rewriter[x].elem == node.elem).then_some(())?;
    let [least, greatest] =
        [Scalar::lowest(through), Scalar::highest(through)].map(|end| rewriter.constant(end.cast(node.elem)));
    let whole = rewriter.alu(Alu::Trunc, &[x]);
    let whole = rewriter.alu(Alu::Max, &[whole, least]);
    let whole = rewriter.alu(Alu::Min, &[whole, greatest]);
    // A NaN gives 0, and so does a negative zero.
    let magnitude = rewriter.alu(Alu::Abs, &[x]);
    let (one, zero) = (rewriter.number(node.elem, 1.0), rewriter.number(node.elem, 0.0));
    let choice =
        [rewriter.alu(Alu::Le, &[one, if through == Elem::U64 { x } else { magnitude }]), whole, zero];
    Some(rewriter.alu(Alu::Select, &choice))
}
