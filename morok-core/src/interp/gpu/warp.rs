//! The operations that the 32 threads of a warp do together.
//!
//! The layouts are those of the PTX manual, under "Warp Level Matrix Multiply-Accumulate Instructions". There a
//! thread's *group* is its lane divided by 4, and its *place* in the group is the remainder.

use super::access::By;
use super::arithmetic::Width;
use super::block::Block;
use super::decode::{Column, Place};
use super::region::Touch;
use super::{Hazard, HazardKind};
use crate::scalar::{Elem, Scalar};

pub(super) const WARP: usize = 32;

/// The row and column of element `i` of a fragment, given its thread's group and place.
pub(super) type Layout = fn(group: usize, place: usize, i: usize) -> (usize, usize);

/// One form of `mma`: a 16 × `depth` matrix times the transpose of an 8 × `depth` one.
pub(super) struct Form {
    depth: usize,
    pub(super) a: Layout,
    b: Layout,
}

/// `m16n8k16`, for `f16` and `bf16`.
pub(super) const HALVES: Form = Form {
    depth: 16,
    a: |group, place, i| (group + [0, 0, 8, 8, 0, 0, 8, 8][i], 2 * place + [0, 1, 0, 1, 8, 9, 8, 9][i]),
    b: |group, place, i| (group, 2 * place + [0, 1, 8, 9][i]),
};

/// `m16n8k8`, for `tf32`.
const TF32: Form = Form {
    depth: 8,
    a: |group, place, i| (group + [0, 8, 0, 8][i], place + [0, 0, 4, 4][i]),
    b: |group, place, i| (group, place + [0, 4][i]),
};

/// The addend and the result of both.
pub(super) const ACCUMULATOR: Layout =
    |group, place, i| (group + [0, 0, 8, 8][i], 2 * place + [0, 1, 0, 1][i]);

impl Block<'_> {
    /// The first thread of each warp that is running, all of which must be whole.
    fn warps(&self) -> Result<Vec<usize>, Hazard> {
        let first = |threads: &[usize]| match *threads {
            [first, .., last] if threads.len() == WARP && first % WARP == 0 && last == first + WARP - 1 => {
                Ok(first)
            }
            _ => Err(HazardKind::Divergence
                .because(format_args!("only a part of warp {} arrives", threads[0] / WARP))),
        };
        self.active.chunks(WARP).map(first).collect()
    }

    /// `shfl.sync.idx`.
    pub(super) fn exchange(&mut self, to: &[Column], value: &[Column], lane: Column) -> Result<(), Hazard> {
        for first in self.warps()? {
            for (to, &value) in to.iter().zip(value) {
                let mut thread = first;
                while thread < first + WARP {
                    self.values[to.first + thread] =
                        self.get(value, first + self.get(lane, thread) as usize % WARP);
                    thread += 1;
                }
            }
        }
        Ok(())
    }

    /// `mma.sync`.
    pub(super) fn multiply(
        &mut self,
        to: &[Column],
        a: &[Column],
        b: &[Column],
        c: &[Column],
    ) -> Result<(), Hazard> {
        let form = match (a[0].elem, a.len(), b.len(), c.len()) {
            (Elem::F16 | Elem::Bf16, 8, 4, 4) => HALVES,
            (Elem::F32, 4, 2, 4) => TF32,
            _ => return Err(HazardKind::Illegal.because("no instruction has such fragments")),
        };
        for first in self.warps()? {
            let (a, b) = (self.gather(first, a, form.a), self.gather(first, b, form.b));
            for lane in 0..WARP {
                for (i, (to, &c)) in to.iter().zip(c).enumerate() {
                    let (row, column) = ACCUMULATOR(lane / 4, lane % 4, i);
                    self.values[to.first + first + lane] =
                        accumulate(self.get(c, first + lane), form.depth, &a[row], &b[column]);
                }
            }
        }
        Ok(())
    }

    /// The matrix of factors that a warp holds.
    pub(super) fn gather(&self, first: usize, fragment: &[Column], layout: Layout) -> [[Factor; 16]; 16] {
        let mut matrix = [[Factor::default(); 16]; 16];
        for (i, &element) in fragment.iter().enumerate() {
            let mut lane = 0;
            while lane < WARP {
                let ((row, column), bits) = (layout(lane / 4, lane % 4, i), self.get(element, first + lane));
                matrix[row][column] = Factor::of(element.elem, bits);
                lane += 1;
            }
        }
        matrix
    }

    /// `ldmatrix.x4`. Lanes `8 * m` to `8 * m + 7` name the rows of matrix `m`, each eight values of 16 bits. Of each
    /// matrix a thread gets the values `2 * place` and `2 * place + 1` of the row, or column, of its group.
    pub(super) fn load_matrices(
        &mut self,
        place: &Place,
        to: &[Column],
        transposed: bool,
    ) -> Result<(), Hazard> {
        let (bytes, width) = (place.elem.bytes(), Width::of(place.elem));
        for first in self.warps()? {
            let mut rows = [0; WARP];
            for (thread, row) in (first..).zip(&mut rows) {
                if self.get(place.gate, thread) == 0 {
                    return Err(HazardKind::Illegal.because("`ldmatrix` has no gate"));
                }
                *row = self.reach((place, bytes), Touch::Read, thread, By::Warp)?;
            }
            for lane in 0..WARP {
                let (mut registers, mut value) = ([0; 16], 0);
                while value < 8 {
                    let (matrix, along, across) = (value / 2, 2 * (lane % 4) + value % 2, lane / 4);
                    let (row, column) = if transposed { (along, across) } else { (across, along) };
                    let (memory, at) =
                        (&self.regions[place.region].bytes, rows[8 * matrix + row] + 2 * column);
                    (registers[2 * value], registers[2 * value + 1]) = (memory[at], memory[at + 1]);
                    value += 1;
                }
                for (to, element) in to.iter().zip(registers.chunks(bytes)) {
                    self.values[to.first + first + lane] = width.wrap(Scalar::read(place.elem, element).bits);
                }
            }
        }
        Ok(())
    }
}

/// An element as tensor cores take it.
#[derive(Clone, Copy, Default)]
pub(super) struct Factor {
    value: f64,
    /// The power of two of its leading digit, or 0.
    scale: f64,
}

fn scale_of(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}

impl Factor {
    pub(super) fn of(elem: Elem, bits: u64) -> Self {
        let value = match elem {
            Elem::F32 => to_tf32(f32::from_bits(bits as u32)) as f64,
            Elem::Bf16 => f32::from_bits((bits as u32) << 16) as f64,
            elem => Scalar { elem, bits }.as_float(),
        };
        Self { value, scale: scale_of(value) }
    }
}

/// The bits of an `f32` plus one step of products. The manual leaves the rounding open. Hopper cuts each term off 25 bits
/// below the greatest exponent, and then the sum to an `f32`, so a long sum drifts toward zero.
pub(super) fn accumulate(bits: u64, depth: usize, row: &[Factor; 16], column: &[Factor; 16]) -> u64 {
    let before = f32::from_bits(bits as u32) as f64;
    let (mut exact, mut greatest, mut k) = (before, scale_of(before), 0);
    while k < depth {
        let scale = row[k].scale * column[k].scale;
        exact += row[k].value * column[k].value;
        greatest = if scale > greatest { scale } else { greatest };
        k += 1;
    }
    if greatest == 0.0 || !(exact as f32).is_finite() {
        return (exact as f32).to_bits().into();
    }
    let per_unit = (1 << 25) as f64 / greatest;
    let mut units = (before * per_unit) as i64;
    while k > 0 {
        k -= 1;
        units += (row[k].value * column[k].value * per_unit) as i64;
    }
    let sum = units as f64 / per_unit;
    u64::from((sum as f32).to_bits()) - u64::from(f64::from(sum as f32).abs() > sum.abs())
}

/// `cvt.rna.tf32.f32`: rounds to 10 bits of fraction, with ties away from zero.
fn to_tf32(value: f32) -> f32 {
    if value.is_finite() { f32::from_bits((value.to_bits() + 0x1000) & !0x1fff) } else { value }
}
