//! Recognises a term that slides: one that depends on two indices only through a sum or difference of them.

use std::collections::HashMap;

use crate::graph::{Function, Graph, NodeId, Op, Size};
use crate::scalar::{Alu, Elem};

/// The `a` for which a term depends on two indices `[t, k]` only through `t * |a| + k * a.signum()`, if there is one.
pub(super) fn slide(graph: &Graph, term: NodeId, indices: [NodeId; 2]) -> Option<i64> {
    let mut linear = HashMap::from([(indices[0], [1i64, 0]), (indices[1], [0, 1])]);
    let (mut uses, cone) = (Vec::new(), graph.cone(term, |id| graph.uses(id, &indices)));
    for id in cone.into_iter().filter(|id| graph.uses(*id, &indices) && !indices.contains(id)) {
        let node = &graph[id];
        let of = |at: usize| {
            linear
                .get(&node.sources[at])
                .copied()
                .or((!graph.uses(node.sources[at], &indices)).then_some([0; 2]))
        };
        let constant = |at: usize| {
            if let Op::Const(value) = graph[node.sources[at]].op { Some(value.bits as i64) } else { None }
        };
        let sum = |a: [i64; 2], b: [i64; 2], scale: i64| {
            [0, 1].map(|at| b[at].wrapping_mul(scale).wrapping_add(a[at]))
        };
        let own = match node.op {
            _ if !node.shape.is_empty() || !node.binds().is_empty() => return None,
            _ if node.elem != Elem::I64 => None,
            Op::Alu(Alu::Add) => of(0).zip(of(1)).map(|(a, b)| sum(a, b, 1)),
            Op::Alu(Alu::Sub) => of(0).zip(of(1)).map(|(a, b)| sum(a, b, -1)),
            Op::Alu(Alu::Mul) => (0..2).find_map(|at| Some(sum([0; 2], of(at)?, constant(1 - at)?))),
            _ => None,
        };
        match own {
            Some(own) => _ = linear.insert(id, own),
            None => uses.extend(node.sources.iter().filter_map(|source| linear.get(source))),
        }
    }
    uses.extend(linear.get(&term));
    let ratio =
        |&[a, b]: &[i64; 2]| a.checked_div(b).filter(|ratio| ratio.wrapping_mul(b) == a && *ratio != 0);
    let first = ratio(uses.first()?)?;
    uses.iter().all(|own| ratio(own) == Some(first)).then_some(first)
}

/// The number of places that `results` windows of `count` terms reach, with these distances between windows and between terms.
/// It is 0 if there are no windows or no terms.
pub(super) fn reach(
    function: &Function,
    [results, count]: [&Size; 2],
    [step, stride]: [i64; 2],
) -> Option<Size> {
    [results, count].iter().all(|size| function.most(size) < Size::SIGN_LIMIT as f64).then_some(())?;
    let span = |size: &Size, by: i64| size.checked_sub(&Size::constant(1))?.checked_mul(&Size::constant(by));
    let places = span(results, step)?.checked_add(&span(count, stride)?)?.checked_add(&Size::constant(1))?;
    places.checked_mul(&results.is_positive()?)?.checked_mul(&count.is_positive()?)
}
