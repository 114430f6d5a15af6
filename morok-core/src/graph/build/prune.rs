//! Drops what a finished function does not need.

use std::collections::{BTreeMap, HashSet};

use super::Builder;
use crate::graph::{Function, Graph, NodeId, Op};

impl Builder {
    /// The function, with only the nodes and faults that its outputs and writes need, in their order.
    ///
    /// # Errors
    ///
    /// With the first node whose type or shape was wrong.
    pub fn finish(self) -> Result<Function, String> {
        self.mistake.map_or(Ok(()), Err)?;
        let (mut function, mut on_entry) = (self.function, self.usizes.on_entry);
        let nodes = function.graph.nodes();
        let mut needed: Vec<bool> = nodes.iter().map(|node| node.op == Op::Write).collect();
        function.outputs.iter().for_each(|output| needed[output.node.0 as usize] = true);
        for (id, node) in nodes.iter().enumerate().rev() {
            if needed[id] {
                let is_on_entry = on_entry.contains_key(&NodeId(id as u32));
                let sources = if is_on_entry { &node.sources[..1] } else { &node.sources };
                sources.iter().for_each(|source| needed[source.0 as usize] = true);
            }
        }
        let (mut graph, mut indices) = (Graph::default(), 0);
        let mut faults = if self.keeps_faults { function.faults.clone() } else { Vec::new() };
        let mut new_ids = vec![NodeId(0); nodes.len()];
        let mut index_names = BTreeMap::new();
        let mut required = HashSet::new();
        let mut new_faults = vec![None; function.faults.len()];
        for (id, node) in nodes.iter().enumerate().filter(|(id, _)| needed[*id]) {
            let mut node = node.clone();
            node.sources.iter_mut().for_each(|source| *source = new_ids[source.0 as usize]);
            if let Some(requirements) = on_entry.remove(&NodeId(id as u32)) {
                for requirement in requirements {
                    if required.insert((requirement.test.clone(), requirement.unless_empty.clone())) {
                        function.requirements.push(requirement);
                    }
                }
                new_ids[id] = node.sources[0];
                continue;
            }
            match &mut node.op {
                Op::Index(number) => {
                    index_names.extend(function.index_names.remove(number).map(|name| (indices, name)));
                    (*number, indices) = (indices, indices + 1);
                }
                Op::Check(fault) if !self.keeps_faults => {
                    *fault = *new_faults[*fault].get_or_insert_with(|| {
                        faults.push(function.faults[*fault].clone());
                        faults.len() - 1
                    });
                }
                _ => {}
            }
            new_ids[id] = graph.add(node);
        }
        function.outputs.iter_mut().for_each(|output| output.node = new_ids[output.node.0 as usize]);
        Ok(Function { graph, faults, index_names, ..function })
    }
}
