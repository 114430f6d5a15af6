//! Which schedules fit a function. Users commit them, so none may come to fit fewer.

use super::{Composite, Function, NodeId, Op};
use crate::tuning::{Knob, Tuning};

impl Function {
    /// Why it can have no use for a knob. Only what the user wrote decides that, and no target or cost
    /// model, so a schedule that fits does so on every machine and in every release.
    pub fn misfit(&self, knob: Knob) -> Option<String> {
        let graph = &self.graph;
        let is_contraction = |id: NodeId| {
            let axes = graph.free(id).len() + graph[id].shape.len();
            match &graph[id].op {
                Op::Reduce(_) | Op::Composite(Composite::Reduce(..)) => axes >= 2,
                Op::Composite(Composite::Contract(labels)) => axes >= 2 && labels.summed().next().is_some(),
                Op::Composite(Composite::Softmax(_) | Composite::LogSoftmax(_)) => axes > 2,
                _ => false,
            }
        };
        let (name, function_name) = (knob.name(), &self.name);
        match knob {
            Knob::Task if self.options.single_thread => {
                Some(format!("`{name}` divides work among threads, but `{function_name}` has `threads = 1`"))
            }
            Knob::Chain
            | Knob::TileRows
            | Knob::TileVectors
            | Knob::Depth
            | Knob::BlockRows
            | Knob::BlockColumns
            | Knob::Pack
                if !(0..graph.nodes().len() as u32).map(NodeId).any(is_contraction) =>
            {
                Some(format!(
                    "`{name}` is for a contraction, such as a matrix product, but `{function_name}` has no \
                     reduction whose result has two axes or more"
                ))
            }
            _ => None,
        }
    }

    /// Why a schedule does not fit it.
    pub fn schedule_misfit(&self, tuning: &Tuning) -> Option<String> {
        tuning.settings().find_map(|(knob, _)| self.misfit(knob))
    }
}
