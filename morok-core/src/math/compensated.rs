//! Sums that keep what their roundings lose. The graph and the IR both build them, each through its own `alu`.

use crate::scalar::Alu;

/// `a + b - sum` exactly, where `sum` is `a + b` rounded. It is NaN if one of them is not finite.
pub fn lost_in_sum<V: Copy>(a: V, b: V, sum: V, mut alu: impl FnMut(Alu, &[V]) -> V) -> V {
    let from_b = alu(Alu::Sub, &[sum, a]);
    let from_a = alu(Alu::Sub, &[sum, from_b]);
    let lost = [alu(Alu::Sub, &[a, from_a]), alu(Alu::Sub, &[b, from_b])];
    alu(Alu::Add, &lost)
}

/// A sum with all that it has lost put back, unless that is NaN: an infinite sum stays so.
pub fn corrected<V: Copy>(sum: V, lost: V, mut alu: impl FnMut(Alu, &[V]) -> V) -> V {
    let choice = [alu(Alu::Eq, &[lost, lost]), alu(Alu::Add, &[sum, lost]), sum];
    alu(Alu::Select, &choice)
}
