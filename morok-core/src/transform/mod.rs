//! Rewrites a function's graph by named rules, before it is scheduled.

/// A rule for the nodes whose operation matches a pattern.
macro_rules! rule {
    ($name:literal: $pattern:pat => |$rewriter:ident, $node:ident| $replacement:expr) => {
        $crate::transform::Rule {
            name: $name,
            #[allow(unused_variables, reason = "the pattern also serves the replacement")]
            matches: |node| matches!(node.op, $pattern),
            apply: |$rewriter, $node| match $node.op {
                $pattern => $replacement.into(),
                _ => None,
            },
        }
    };
}

mod expand;
mod masks;
mod padding;
mod phases;
mod powers;
mod recurrences;
mod rewriter;
mod rows;
mod scans;
mod scatters;
mod searches;
mod signs;
mod sliding;
mod sums;
mod symmetry;
mod whole;
mod windows;

pub use rewriter::Rewriter;

use std::borrow::Cow;
use std::fmt::Write;

use crate::graph::{Function, Node, NodeId};
use crate::target::Target;

/// A named rewrite of one node.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// The name in traces and errors.
    pub name: &'static str,
    /// Whether it may be for a node.
    pub matches: fn(&Node) -> bool,
    /// Builds the node's replacement, which has its type and shape, if it has one. The node's sources are already the
    /// rewriter's.
    pub apply: fn(&mut Rewriter<'_>, &Node) -> Option<NodeId>,
}

/// Some rules that are tried together. It does not look again at what they have built.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// The name in traces and errors.
    pub name: &'static str,
    /// The rules, in the order that they are tried.
    pub rules: &'static [Rule],
    /// Whether a GPU's mapper can use what they build.
    pub suits_gpu: bool,
}

/// The passes in their order.
pub const PASSES: [Pass; 12] = [
    Pass { name: "split_composites", rules: expand::INTO_COMPOSITES, suits_gpu: true },
    Pass { name: "expand_composites", rules: expand::INTO_INDICES, suits_gpu: true },
    Pass { name: "normal_forms", rules: &[powers::CONSTANT, sums::NESTED, whole::PART], suits_gpu: true },
    Pass {
        name: "shared_work",
        rules: &[windows::SHARED, symmetry::HALF, phases::DENSE, searches::START],
        suits_gpu: false,
    },
    Pass { name: "masked_products", rules: &[masks::ONTO_FACTORS], suits_gpu: false },
    Pass { name: "convolutions", rules: &[padding::COPY], suits_gpu: false },
    Pass { name: "byte_products", rules: &[signs::MIXED], suits_gpu: false },
    Pass { name: "scans", rules: &[scans::REARRANGED, scans::EPILOGUE], suits_gpu: false },
    Pass { name: "recurrences", rules: &[recurrences::IN_SCAN, recurrences::IN_FOLD], suits_gpu: false },
    Pass { name: "totals", rules: &[rows::FIRST], suits_gpu: false },
    Pass { name: "scatter_orders", rules: &[scatters::IN_ORDER], suits_gpu: false },
    Pass { name: "scatters", rules: &[scatters::TOGETHER], suits_gpu: false },
];

/// The function after every pass. `trace` gets its graph before them, and each use of a rule and the graph after each.
///
/// # Errors
///
/// If a rule builds a node that is malformed, or is no replacement for the old one.
pub fn transform<'a>(
    function: &'a Function,
    target: &Target,
    mut trace: Option<&mut String>,
) -> Result<Cow<'a, Function>, String> {
    let mut function = Cow::Borrowed(function);
    if let Some(trace) = &mut trace {
        let _ = writeln!(trace, "== graph ({}) ==\n{}", function.name, function.to_text());
    }
    for Pass { name, rules, .. } in PASSES.into_iter().filter(|pass| pass.suits_gpu || target.gpu.is_none()) {
        if !function.graph.nodes().iter().any(|node| rules.iter().any(|rule| (rule.matches)(node))) {
            continue;
        }
        let rewritten =
            rewrite(&function, rules, target).map_err(|what| format!("in pass {name}, {what}"))?;
        let Some((new, uses)) = rewritten else { continue };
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

/// Gives each node to the first rule that takes it, sources first, so that writes keep their order. It is `None` if no rule
/// takes any.
///
/// # Errors
///
/// As for [`transform`].
pub fn rewrite(
    function: &Function,
    rules: &[Rule],
    target: &Target,
) -> Result<Option<(Function, Vec<Use>)>, String> {
    let (mut rewriter, mut uses) = (Rewriter::new(function, target), Vec::new());
    while let Some((id, node)) = rewriter.next_node() {
        let mut matching = rules.iter().filter(|rule| (rule.matches)(&node));
        let new = match matching.find_map(|rule| Some((rule.name, (rule.apply)(&mut rewriter, &node)?))) {
            Some((name, new)) if (rewriter[new].elem, &rewriter[new].shape) != (node.elem, &node.shape) => {
                return Err(format!("rule {name} replaces `{node}` by `{}`", rewriter[new]));
            }
            Some((name, new)) => {
                uses.push((name, id));
                new
            }
            None => rewriter.node(node.op, node.elem, node.shape, node.sources),
        };
        rewriter.replace_by(new);
    }
    (!uses.is_empty()).then(|| Ok((rewriter.finish()?, uses))).transpose()
}
