//! Rewrites a function's graph by named rules, before it is scheduled.

mod expand;

use std::borrow::Cow;
use std::fmt::Write;

use crate::graph::build::Builder;
use crate::graph::{Function, Node, NodeId};

/// A named rewrite of one node.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// The name in traces and errors.
    pub name: &'static str,
    /// Whether it is for a node.
    pub matches: fn(&Node) -> bool,
    /// Builds the node's replacement, which has its type and shape. The node's sources are already the builder's.
    pub apply: fn(&mut Builder, &Node) -> NodeId,
}

/// The passes in their order, each with its name. A pass does not look again at what its own rules have built.
pub const PASSES: [(&str, &[Rule]); 2] =
    [("split_composites", expand::INTO_COMPOSITES), ("expand_composites", expand::INTO_INDICES)];

/// The function after every pass. `trace` gets its graph before them, and each use of a rule and the graph after each.
///
/// # Errors
///
/// If a rule builds a node that is malformed, or is no replacement for the old one.
pub fn transform<'a>(
    function: &'a Function,
    mut trace: Option<&mut String>,
) -> Result<Cow<'a, Function>, String> {
    let mut function = Cow::Borrowed(function);
    if let Some(trace) = &mut trace {
        let _ = writeln!(trace, "== graph ({}) ==\n{}", function.name, function.to_text());
    }
    for (name, rules) in PASSES {
        if !function.graph.nodes().iter().any(|node| rules.iter().any(|rule| (rule.matches)(node))) {
            continue;
        }
        let (new, uses) = rewrite(&function, rules).map_err(|what| format!("in pass {name}, {what}"))?;
        if let Some(trace) = &mut trace {
            let _ = writeln!(trace, "== pass {name} ({}) ==", new.name);
            uses.iter().for_each(|(rule, id)| _ = writeln!(trace, "rule {rule} on %{}", id.0));
            let _ = writeln!(trace, "{}", new.to_text());
        }
        function = Cow::Owned(new);
    }
    Ok(function)
}

/// The name of a rule, and the node of the old graph that it replaced.
pub type Use = (&'static str, NodeId);

/// Gives each node to the first rule that matches it, sources first, so that writes keep their order.
///
/// # Errors
///
/// As for [`transform`].
pub fn rewrite(function: &Function, rules: &[Rule]) -> Result<(Function, Vec<Use>), String> {
    let (mut builder, mut new_ids, mut uses) = (Builder::anew(function), Vec::new(), Vec::new());
    for (mut node, id) in function.graph.nodes().iter().cloned().zip((0..).map(NodeId)) {
        node.sources.iter_mut().for_each(|source| *source = new_ids[source.0 as usize]);
        let Some(rule) = rules.iter().find(|rule| (rule.matches)(&node)) else {
            new_ids.push(builder.node(node.op, node.elem, node.shape, node.sources));
            continue;
        };
        let new = (rule.apply)(&mut builder, &node);
        if (builder[new].elem, &builder[new].shape) != (node.elem, &node.shape) {
            return Err(format!("rule {} replaces `{node}` by `{}`", rule.name, builder[new]));
        }
        new_ids.push(new);
        uses.push((rule.name, id));
    }
    builder.function.outputs.iter_mut().for_each(|output| output.node = new_ids[output.node.0 as usize]);
    Ok((builder.finish()?, uses))
}
