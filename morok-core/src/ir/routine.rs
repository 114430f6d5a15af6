//! The routines that JIT code calls for the register tiles of products.

use crate::scalar::Elem;

/// Sets `sums[r * columns + j]` to the sum over `k < terms` of `left_r[k * left_step] * right[k * right_step + j]`,
/// with fused multiply-adds in order of `k`, from zero.
///
/// The sources of its `CALL` are `[sums, terms, left_step, right, right_step, left_0, …]`. The tensors are scalar
/// `INDEX` places, of which only the address matters; the rest are integers, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Routine {
    /// `f32` or `f64`.
    pub elem: Elem,
    /// From 1 to [`Self::MOST_ROWS`].
    pub rows: u32,
    /// As many as fill [`Self::ROW_BYTES`].
    pub columns: u32,
}

impl Routine {
    /// The most rows that fit the registers.
    pub const MOST_ROWS: u32 = 6;
    /// The size of a row: two 256-bit registers.
    pub const ROW_BYTES: u32 = 64;

    /// The routine for this many rows, if there is one.
    pub fn new(elem: Elem, rows: u32) -> Option<Self> {
        (matches!(elem, Elem::F32 | Elem::F64) && (1..=Self::MOST_ROWS).contains(&rows)).then(|| Self {
            elem,
            rows,
            columns: Self::ROW_BYTES / elem.bytes() as u32,
        })
    }
}
