//! What a call reports when its data fails a check.

use super::{Function, Op};
use crate::scalar::Scalar;

/// The most values that a check shows.
pub const MOST_SHOWN: usize = 2;

/// A check that has failed. Of several, a call reports the one with the least number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    /// Its entry of [`Function::faults`].
    pub number: usize,
    /// The values that it shows, each in the low bits.
    pub shown: [u64; MOST_SHOWN],
}

impl Function {
    /// What went wrong, where, and with which values.
    pub fn describe(&self, fault: Fault) -> String {
        let check = self.graph.nodes().iter().find(|node| node.op == Op::Check(fault.number));
        let shown = check.map_or(&[][..], |check| &check.sources[2..]).iter().zip(fault.shown);
        shown.enumerate().fold(self.faults[fault.number].clone(), |message, (at, (&source, bits))| {
            let value = Scalar::from_bits(self.graph[source].elem, bits);
            let text = if value.as_float().is_nan() { "NaN".into() } else { value.to_string() };
            message.replacen(&format!("{{{at}}}"), &text, 1)
        })
    }
}
