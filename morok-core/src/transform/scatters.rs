//! A scatter takes its terms as they lie in memory. Those that add to the same places, as the sums and the counts of a
//! grouping do, become one with a short last axis.

use super::{Rewriter, Rule};
use crate::graph::{Graph, MAX_RANK, Node, NodeId, Op, Size};
use crate::scalar::{Alu, Elem};
use crate::schedule::{SHORT_AXIS, dense_index};

/// The fewest terms for each place, to pay for taking the results apart.
const TERMS_A_PLACE: f64 = 4.0;
/// The most later scatters that are looked at.
const MOST_TRIED: usize = 8;

pub(super) const TOGETHER: Rule =
    rule!("scatters-together": Op::ScatterAdd => |rewriter, node| together(rewriter, node));

pub(super) const IN_ORDER: Rule =
    rule!("scatter-along-memory": Op::ScatterAdd => |rewriter, node| along_memory(rewriter, node));

/// Makes the index along which the terms lie side by side the last. That keeps the order at each place if it, or each index
/// after it, is a subscript by itself.
fn along_memory(rewriter: &mut Rewriter<'_>, node: &Node) -> Option<NodeId> {
    let (first, graph) = (2 + node.shape.len(), rewriter.graph());
    let (subscripts, indices) = node.sources[2..].split_at(node.shape.len());
    let dense = dense_index(&rewriter.function, &node.sources[..1], indices)?;
    let (&index, later) = indices[dense..].split_first()?;
    let keeps_order = subscripts.contains(&index) || later.iter().all(|index| subscripts.contains(index));
    let are_sizes = indices.iter().all(|&index| graph.size_of_index(index).is_some());
    let is_long = rewriter.function.likely_extent(index) > SHORT_AXIS;
    (!later.is_empty() && keeps_order && are_sizes && is_long).then(|| {
        let mut sources = node.sources.clone();
        sources[first + dense..].rotate_left(1);
        rewriter.node(Op::ScatterAdd, node.elem, node.shape.clone(), sources)
    })
}

fn together(rewriter: &mut Rewriter<'_>, node: &Node) -> Option<NodeId> {
    let (rank, graph, function) = (node.shape.len(), rewriter.graph(), &rewriter.function);
    let (subscripts, indices) = node.sources[2..].split_at(rank);
    let sizes: Vec<Size> = indices.iter().map(|&index| graph.size_of_index(index)).collect::<Option<_>>()?;
    let (terms, places) = (
        function.likely_count(indices),
        node.shape.iter().map(|size| function.likely(size)).product::<f64>(),
    );
    let pays = terms >= (TERMS_A_PLACE * places).max(rewriter.target.machine.chunk_terms as f64 / 8.0);
    // Rows are added in vectors.
    (pays && rank < MAX_RANK && !subscripts.contains(indices.last()?)).then_some(())?;
    let most_terms: f64 = sizes.iter().map(|size| function.most(size)).product();
    let fits_floats = |graph: &Graph, value: NodeId| {
        graph[value].elem.is_float() || greatest(graph, value) * most_terms <= 2f64.powi(53)
    };

    let (mut values, mut gate, mut others) = (vec![node.sources[0]], node.sources[1], Vec::new());
    let is_alike = |(_, other): &(NodeId, &Node)| {
        other.op == node.op && other.shape == node.shape && other.sources.len() == node.sources.len()
    };
    for (old, _) in Vec::from_iter(rewriter.later().filter(is_alike).take(MOST_TRIED)) {
        let Some(sources) = rewriter.sources_ahead(old).filter(|_| (values.len() as f64) < SHORT_AXIS) else {
            continue;
        };
        let (sources, own) = sources.split_at(2 + rank);
        if !own
            .iter()
            .zip(&sizes)
            .all(|(&index, size)| rewriter.graph().size_of_index(index).as_ref() == Some(size))
        {
            continue;
        }
        let renamed =
            |&source: &NodeId| rewriter.substitute(source, own.iter().copied().zip(indices.iter().copied()));
        let (sources, graph): (Vec<NodeId>, _) = (sources.iter().map(renamed).collect(), rewriter.graph());
        let all = || values.iter().chain(&sources[..1]);
        let is_exact =
            all().all(|&value| graph[value].elem.is_int()) || all().all(|&value| fits_floats(graph, value));
        let is_closed = all()
            .chain(&sources[1..])
            .chain([&gate])
            .all(|&id| graph.free(id).iter().all(|index| indices.contains(index)));
        if is_exact
            && is_closed
            && sources[2..] == *subscripts
            && without_checks(graph, sources[1]) == without_checks(graph, node.sources[1])
        {
            gate = rewriter.and(gate, sources[1]);
            values.push(sources[0]);
            others.push(old);
        }
    }
    (!others.is_empty()).then_some(())?;

    let elems: Vec<Elem> = values.iter().map(|&value| rewriter[value].elem).collect();
    let elem = match elems.iter().any(|elem| elem.is_float()) {
        true => Elem::F64,
        false => Some(elems[0]).filter(|first| elems.iter().all(|elem| elem == first)).unwrap_or(Elem::I64),
    };
    let count = Size::constant(values.len() as i64);
    let (part, mut term) = (rewriter.axis_index(&count), rewriter.cast(values[0], elem));
    for (at, &value) in values.iter().enumerate().skip(1) {
        let choice = [rewriter.with_number(Alu::Lt, part, at as f64), term, rewriter.cast(value, elem)];
        term = rewriter.alu(Alu::Select, &choice);
    }
    let (shape, sources) = (
        [&node.shape[..], &[count]].concat(),
        [&[term, gate], subscripts, &[part], indices, &[part]].concat(),
    );
    let all = rewriter.node(Op::ScatterAdd, elem, shape, sources);
    let result = |(at, own): (usize, Elem)| {
        let (places, part) = (rewriter.axis_indices(&node.shape), rewriter.number(Elem::I64, at as f64));
        let total = rewriter.at(all, &[&places[..], &[part]].concat());
        let whole = rewriter.cast(total, if own.is_int() { Elem::I64 } else { own });
        let total = rewriter.cast(whole, own);
        rewriter.tensor(total, &places)
    };
    let results: Vec<NodeId> = elems.into_iter().enumerate().map(result).collect();
    others.into_iter().zip(&results[1..]).for_each(|(old, &new)| rewriter.promise(old, new));
    Some(results[0])
}

/// A bound on the magnitude of an integer.
fn greatest(graph: &Graph, id: NodeId) -> f64 {
    let (least, most) = graph[id].elem.int_range();
    match (&graph[id].op, &graph[id].sources[..]) {
        (Op::Const(value), _) => value.as_int().abs() as f64,
        // A negative value may wrap to a large one.
        (Op::Cast, &[source])
            if !graph[source].elem.is_float() && (least < 0 || !graph[source].elem.is_signed()) =>
        {
            greatest(graph, source).min(most.max(-least) as f64)
        }
        _ => most.max(-least) as f64,
    }
}

fn without_checks(graph: &Graph, mut id: NodeId) -> NodeId {
    while let Op::Check(_) = graph[id].op {
        id = graph[id].sources[0];
    }
    id
}
