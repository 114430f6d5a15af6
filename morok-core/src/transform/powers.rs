//! Powers with a small constant exponent, as products and roots.

use super::{Rewriter, Rule};
use crate::graph::{NodeId, Op};
use crate::scalar::Alu;

/// Up to this exponent, the roundings stay within 4 ULP.
const GREATEST: f64 = 3.0;

pub(super) const CONSTANT: Rule = rule!("constant-power": Op::Alu(Alu::Powf) => |rewriter, node| power(rewriter, node.sources[0], node.sources[1]));

fn power(rewriter: &mut Rewriter<'_>, x: NodeId, exponent: NodeId) -> Option<NodeId> {
    let exponent = rewriter.as_constant(exponent)?.as_float();
    let (size, has_root) = (exponent.abs(), exponent.fract() != 0.0);
    (size <= GREATEST && size > 0.0 && (2.0 * size).fract() == 0.0).then_some(())?;
    let mut base = x;
    if has_root {
        // Such powers of -0 and of minus infinity are those of their magnitudes.
        let (is_lowest, magnitude) =
            (rewriter.with_number(Alu::Eq, x, f64::NEG_INFINITY), rewriter.alu(Alu::Abs, &[x]));
        let unsigned = rewriter.with_number(Alu::Add, x, 0.0);
        base = rewriter.alu(Alu::Select, &[is_lowest, magnitude, unsigned]);
    }
    let mut factors = vec![base; size as usize];
    factors.extend(has_root.then(|| rewriter.alu(Alu::Sqrt, &[base])));
    // Dividing step by step overflows or underflows only if the power does.
    let (first, alu) =
        if exponent < 0.0 { (rewriter.recip(factors[0]), Alu::Div) } else { (factors[0], Alu::Mul) };
    Some(factors[1..].iter().fold(first, |power, &factor| rewriter.alu(alu, &[power, factor])))
}
