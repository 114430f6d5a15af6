//! The products that a group of four warps does together, while its threads go on, and the bulk copies that feed them.
//!
//! A product is computed as it starts. Its threads get tickets for their sums, in the form of signalling NaNs, and an
//! `AWAIT` redeems those once it has covered the product. So a sum that is used too soon spoils the result. The operands
//! in shared memory are read again as the product ends, which finds any write to them in between.

use std::collections::VecDeque;

use super::block::{Block, Copies, PendingCopy};
use super::decode::{Column, Lines, Matrix, Place};
use super::region::{Clock, Objection, SEVERAL, Touch};
use super::warp::{ACCUMULATOR, Factor, HALVES, WARP, accumulate};
use super::{Hazard, HazardKind};

const GROUP: usize = 4 * WARP;
/// The bits that every ticket has. The low byte is the number of the sum, and the rest that of the product.
const TICKET: u64 = 0x7fa0_0000;
/// How many of the latest products can be redeemed.
const KEPT: usize = 4;

/// The rows of a left operand or the columns of a right one, each with the 16 terms of a step.
type Factors = Vec<[Factor; 16]>;

struct Product {
    ticket: u64,
    /// The first sum of every thread, then the second, and so on.
    sums: Vec<u64>,
    /// The region and the offset of each 16 bytes that it reads.
    pieces: Vec<(usize, usize)>,
    /// When it started, unless it has ended.
    start: Option<Clock>,
}

/// The latest products of a block, oldest first. All its groups do them in step.
#[derive(Default)]
pub(super) struct Products {
    latest: VecDeque<Product>,
    count: u64,
}

impl Products {
    pub(super) fn are_running(&self) -> bool {
        self.latest.iter().any(|product| product.start.is_some())
    }

    /// The product that some bits are a ticket of, and where its threads' sums start.
    fn of(&self, bits: u64, threads: usize) -> Option<(&Product, usize)> {
        let product = self.latest.iter().rfind(|product| product.ticket == bits & !0xff)?;
        Some((product, (bits & 0xff) as usize * threads))
    }
}

fn swizzled(address: usize) -> usize {
    address ^ (address >> 7 & 7) << 4
}

impl Block<'_> {
    /// `cp.async.bulk.tensor`. The bytes move at once, as those of other asynchronous copies do.
    pub(super) fn copy_square(
        &mut self,
        to: &Place,
        from: &Lines,
        corner: [Column; 3],
    ) -> Result<(), Hazard> {
        let ([element, line, start], (origin, array)) =
            (corner.map(|column| self.get(column, 0) as i64), self.origin(to, 0)?);
        if self.active != [0]
            || origin % 1024 != 0
            || origin + 8192 > array.end
            || (element | line | start) >> 31 != 0
        {
            return Err(
                HazardKind::Illegal.because("a bulk copy is not thread 0's, or its place is out of range")
            );
        }
        self.copies.resize_with(self.threads, Copies::default);
        let objection = |(kind, _): Objection| kind.because("a bulk copy touches it");
        for piece in 0..512 {
            let (element, line, mut data) = (element + piece % 8 * 8, line + piece / 8, [0; 16]);
            let len = if line < from.count { 2 * (from.length - element).clamp(0, 8) as usize } else { 0 };
            if len > 0 {
                let (at, source) = (
                    from.base + 2 * (8 * start + line * from.pitch + element) as usize,
                    &mut self.regions[from.region],
                );
                if at + len > source.len {
                    return Err(
                        HazardKind::Stray.because(format_args!("a bulk copy reads byte {at} of its buffer"))
                    );
                }
                source.touch(Touch::Read, (at, len, 2), self.clock, 0).map_err(objection)?;
                data[..len].copy_from_slice(&source.bytes[at..at + len]);
            }
            let (at, shared) = (swizzled(origin + 16 * piece as usize), &mut self.regions[to.region]);
            shared.touch(Touch::StartCopy, (at, 16, 2), self.clock, 0).map_err(objection)?;
            shared.bytes[at..at + 16].copy_from_slice(&data);
        }
        let Copies { pending, batches } = &mut self.copies[0];
        pending.push_back(PendingCopy { batch: *batches, region: to.region, at: origin, len: 8192 });
        Ok(())
    }

    fn check_groups(&self) -> Result<(), Hazard> {
        let are_whole = self.active.len() == self.threads && self.threads.is_multiple_of(GROUP);
        are_whole
            .then_some(())
            .ok_or_else(|| HazardKind::Divergence.because("only a part of a group arrives"))
    }

    /// `wgmma.mma_async`, for each step.
    pub(super) fn start_product(
        &mut self,
        to: &[Column],
        c: &[Column],
        steps: &[[Matrix; 2]],
    ) -> Result<(), Hazard> {
        self.check_groups()?;
        let (threads, mut sums, mut pieces) = (self.threads, Vec::new(), Vec::new());
        for &c in c {
            match self.products.of(self.get(c, 0), threads) {
                Some((product, first)) => sums.extend(&product.sums[first..first + threads]),
                None => sums.extend((0..threads).map(|thread| self.get(c, thread))),
            }
        }
        for [a, b] in steps {
            for first in (0..threads).step_by(GROUP) {
                let (a, b) = (
                    self.lines(a, first, 64, &mut pieces)?,
                    self.lines(b, first, 2 * to.len(), &mut pieces)?,
                );
                for (i, sums) in sums.chunks_mut(threads).enumerate() {
                    for (member, sum) in sums[first..first + GROUP].iter_mut().enumerate() {
                        let (row, column) = ACCUMULATOR(member % WARP / 4, member % 4, i % 4);
                        *sum = accumulate(*sum, 16, &a[member / WARP * 16 + row], &b[i / 4 * 8 + column]);
                    }
                }
            }
        }
        let Products { latest, count } = &mut self.products;
        if latest.len() == KEPT && latest.pop_front().is_some_and(|oldest| oldest.start.is_some()) {
            return Err(HazardKind::Illegal.because("too many products are running"));
        }
        *count += 1;
        let ticket = TICKET | (*count % 256) << 8;
        latest.push_back(Product { ticket, sums, pieces, start: Some(self.clock) });
        for (to, number) in to.iter().zip(0..) {
            self.values[to.first..][..threads].fill(ticket | number);
        }
        Ok(())
    }

    /// `wgmma.wait_group`.
    pub(super) fn await_products(
        &mut self,
        to: &[Column],
        value: &[Column],
        pending: usize,
    ) -> Result<(), Hazard> {
        self.check_groups()?;
        for at in 0..self.products.latest.len().saturating_sub(pending) {
            let product = &mut self.products.latest[at];
            let (start, pieces) = (product.start.take(), std::mem::take(&mut product.pieces));
            // Any write that follows the first of these reads races with it, and the second guards what is still to come.
            for clock in start.into_iter().flat_map(|start| [start, self.clock]).collect::<Vec<_>>() {
                pieces.iter().try_for_each(|&piece| self.read_piece(piece, clock))?;
            }
        }
        for (to, &value) in to.iter().zip(value) {
            let ended =
                self.products.of(self.get(value, 0), self.threads).filter(|pair| pair.0.start.is_none());
            for thread in 0..self.threads {
                self.values[to.first + thread] =
                    ended.map_or(self.get(value, thread), |(product, first)| product.sums[first + thread]);
            }
        }
        Ok(())
    }

    fn read_piece(&mut self, (region, at): (usize, usize), clock: Clock) -> Result<(), Hazard> {
        let touched = self.regions[region].touch(Touch::Read, (at, 16, 2), clock, SEVERAL);
        touched.map_err(|(kind, _)| kind.because(format_args!("a product reads byte {at} of shared memory")))
    }

    /// An operand of the group that starts at thread `first`.
    fn lines(
        &mut self,
        matrix: &Matrix,
        first: usize,
        count: usize,
        pieces: &mut Vec<(usize, usize)>,
    ) -> Result<Factors, Hazard> {
        let (place, is_across) = match matrix {
            Matrix::Shared(place, is_across) => (place, *is_across),
            Matrix::Fragment(fragment) => {
                let warps = (first..first + GROUP).step_by(WARP);
                return Ok(warps.flat_map(|warp| self.gather(warp, fragment, HALVES.a)).collect());
            }
        };
        if (first..first + GROUP)
            .any(|thread| self.get(place.offset, thread) != self.get(place.offset, first))
        {
            return Err(HazardKind::Divergence.because("the threads of a group name different operands"));
        }
        let (origin, array) = self.origin(place, first)?;
        let mut lines = vec![[Factor::default(); 16]; count];
        for number in 0..2 * count {
            let (line, term) =
                if is_across { (number / 16 * 8, number % 16) } else { (number / 2, number % 2 * 8) };
            let plain = origin
                + if is_across {
                    line / 64 * 8192 + term * 128 + line % 64 * 2
                } else {
                    line * 128 + term * 2
                };
            let at = swizzled(plain);
            if !array.contains(&at) {
                return Err(
                    HazardKind::Stray.because(format_args!("a product reads byte {at} of shared memory"))
                );
            }
            self.read_piece((place.region, at), self.clock)?;
            pieces.push((place.region, at));
            for next in 0..8 {
                let (line, term) = if is_across { (line + next, term) } else { (line, term + next) };
                lines[line][term] = Factor::of(place.elem, self.regions[place.region].get(at + 2 * next, 2));
            }
        }
        Ok(lines)
    }

    /// The address of an operand, and the addresses of its array.
    fn origin(&self, place: &Place, first: usize) -> Result<(usize, std::ops::Range<usize>), Hazard> {
        let (size, start) = place.window.expect("shared memory has arrays");
        let [size, start, offset] =
            [size, start, place.offset].map(|column| self.get(column, first) as usize);
        let origin = start.wrapping_add(offset.wrapping_mul(2));
        let array = start..(start + 2 * size).min(self.regions[place.region].len);
        match () {
            () if !array.contains(&origin) => {
                Err(HazardKind::Stray.because("an operand starts outside its array"))
            }
            () if origin % 16 != 0 || origin % 1024 >= 128 => {
                Err(HazardKind::Misaligned.because("an operand starts in the midst of a swizzle's pattern"))
            }
            () => Ok((origin, array)),
        }
    }
}
