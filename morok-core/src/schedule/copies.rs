//! Computes a product that is too large to store once for each way in which it is read: by rows, by columns, or here and there.
//!
//! Each copy takes its terms in the order that suits it, so they may differ in the last bits. That is allowed only where
//! nothing but sums can tell.

use super::{Read, Scheduler};
use crate::graph::{NodeId, Op};
use crate::ir::Id;
use crate::scalar::Alu;

/// A read of less than this share of the elements computes those for itself.
const SPARSE: f64 = 0.1;
/// The most copies that compute every element.
const MOST_COPIES: usize = 3;
/// In register tiles, this many times the price of an element's traffic takes no longer than that. A dearer product is stored
/// at a greater size, up to `MOST_STORED` times the usual.
const CHEAP: f64 = 12.0;
const MOST_STORED: f64 = 16.0;

/// What a node has of the value that is copied.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Share {
    Nothing,
    /// It comes from one element.
    One,
    /// It combines several, of which two could be copies of the same.
    Several,
}

impl Scheduler<'_> {
    /// The reads of a node in groups, each of which can do without its being stored, if it should be copied for them.
    pub(super) fn readers_of_copies(&mut self, id: NodeId, reads: &[Read]) -> Option<Vec<Vec<Read>>> {
        (reads.len() > 1 && self.machine.chain_rows.is_some() && self.is_vast(id)).then_some(())?;
        let shape = self.extents(&self.axes_of(id)?);
        let (mut groups, mut sparse) = (Vec::<(Vec<(usize, Id)>, Vec<Read>)>::new(), Vec::new());
        for &read in reads {
            if self.evaluations(id, &[read]) < SPARSE {
                sparse.push(vec![read]);
                continue;
            }
            let mut rows = self.shared_loops(&[read], &shape);
            rows.retain(|pair| self.drafts[read.kernel].ranges.contains(&pair.1));
            rows.first()?;
            match groups.iter_mut().find(|group| group.0 == rows) {
                Some(group) => group.1.push(read),
                None => groups.push((rows, vec![read])),
            }
        }
        (groups.len() <= MOST_COPIES && groups.len() + sparse.len() > 1).then_some(())?;
        let mut sums = self.graph.cone(id, |source| source == id || self.is_vast(source));
        sums.retain(|&source| self.rounds(source) && self.is_vast(source));
        let pays = |sum: NodeId| {
            let dearness =
                (self.facts(sum).cost / (CHEAP * self.machine.memory_traffic)).clamp(1.0, MOST_STORED);
            self.function.is_vast(sum, dearness * self.machine.vast_elements)
        };
        (!sums.is_empty() && sums.into_iter().all(|sum| pays(sum) && self.is_only_summed(sum)))
            .then(|| groups.into_iter().map(|group| group.1).chain(sparse).collect())
    }

    fn is_vast(&self, id: NodeId) -> bool {
        self.function.is_vast(id, self.machine.vast_elements)
    }

    /// Whether a node reaches the results only through sums, and by steps that turn a small difference into a small one.
    fn is_only_summed(&self, copied: NodeId) -> bool {
        let mut shares = vec![Share::Nothing; self.graph.nodes().len()];
        shares[copied.0 as usize] = Share::One;
        for (at, node) in self.graph.nodes().iter().enumerate().skip(copied.0 as usize + 1) {
            let own = Vec::from_iter(node.sources.iter().map(|source| shares[source.0 as usize]));
            let most = own.iter().copied().max().unwrap_or(Share::Nothing);
            let are_several = own.iter().filter(|&&share| share != Share::Nothing).count() > 1;
            let is_smooth = match node.op {
                _ if most == Share::Nothing || self.rounds(NodeId(at as u32)) => continue,
                Op::Alu(Alu::Add | Alu::Sub | Alu::Mul | Alu::Neg | Alu::Abs | Alu::Exp | Alu::Select) => {
                    true
                }
                Op::Alu(Alu::Max | Alu::Min | Alu::Maximum | Alu::Minimum) => true,
                Op::Alu(Alu::Div) => own[1] != Share::Several,
                Op::Alu(_) | Op::Cast => most == Share::One && !are_several,
                Op::At { .. } | Op::Tensor | Op::Move(_) | Op::Contiguous | Op::Reduce(_) => true,
                _ => false,
            };
            if !is_smooth || !node.elem.is_float() {
                return false;
            }
            shares[at] = if are_several { Share::Several } else { most };
        }
        self.function.outputs.iter().all(|output| shares[output.node.0 as usize] == Share::Nothing)
    }
}
