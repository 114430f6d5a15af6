//! Loads, stores, atomic additions and asynchronous copies.

use super::arithmetic::Width;
use super::block::{Block, Copies, PendingCopy};
use super::decode::{Column, Place};
use super::region::{Objection, SEVERAL, Stamp, THREAD_BITS, Touch};
use super::{Hazard, HazardKind};
use crate::ir::Op;
use crate::scalar::{Alu, Scalar};

/// What a thread's access is a part of.
#[derive(Clone, Copy)]
pub(super) enum By {
    Thread,
    Warp,
}

impl Block<'_> {
    /// Checks and records one thread's access to elements of `width` bytes, and gives its offset in the region.
    #[inline(always)]
    pub(super) fn reach(
        &mut self,
        (place, width): (&Place, usize),
        touch: Touch,
        thread: usize,
        by: By,
    ) -> Result<usize, Hazard> {
        let (offset, len) = (self.get(place.offset, thread) as i64 as i128, place.lanes * width);
        let mut at = (place.base + self.number * place.per_block + thread * place.per_thread) as i128;
        let mut inside = true;
        if let Some((size, start)) = place.window {
            inside = offset >= 0 && offset + place.lanes as i128 <= self.get(size, thread) as i64 as i128;
            at += self.get(start, thread) as i64 as i128;
        }
        at += offset * width as i128;
        let region = &mut self.regions[place.region];
        let verdict = if !inside || at < 0 || at + len as i128 > region.len as i128 {
            Err((HazardKind::Stray, None))
        } else if at as usize & (len - 1) != 0 {
            Err((HazardKind::Misaligned, None))
        } else {
            let who = if let By::Thread = by { thread as Stamp } else { SEVERAL };
            region.touch(touch, (at as usize, len, width), self.clock, who)
        };
        match verdict {
            Ok(()) => Ok(at as usize),
            Err(objection) => Err(self.report(place, touch, thread, objection)),
        }
    }

    #[cold]
    fn report(&self, place: &Place, touch: Touch, thread: usize, (kind, earlier): Objection) -> Hazard {
        let verb = |touch: Touch| ["writes", "reads", "adds to", "copies to"][touch as usize];
        let array = match place.storage {
            Op::Global(buffer) => format!("buffer {buffer}"),
            Op::Local => "scratch".into(),
            Op::Shared => "shared memory".into(),
            Op::Private(_) => "a private array".into(),
            _ => "a table".into(),
        };
        let conflict =
            earlier.map_or_else(String::new, |(touch, stamp)| match stamp & ((1 << THREAD_BITS) - 1) {
                _ if stamp < self.clock.block => format!(", which another block {}", verb(touch)),
                SEVERAL => format!(", which another thread {} with no barrier between", verb(touch)),
                other => format!(", which thread {other} {} with no barrier between", verb(touch)),
            });
        let (offset, Place { elem, lanes, .. }) = (self.get(place.offset, thread) as i64, place);
        kind.because(format_args!(
            "thread {thread} {} {lanes} `{elem}` at element {offset} of {array}{conflict}",
            verb(touch)
        ))
    }

    pub(super) fn load(
        &mut self,
        place: &Place,
        to: &[Column],
        fallback: Option<&[Column]>,
    ) -> Result<(), Hazard> {
        let (bytes, width) = (place.elem.bytes(), Width::of(place.elem));
        self.each_thread(|block, thread| {
            let at = match (block.get(place.gate, thread), fallback) {
                (0, None) => return Err(HazardKind::Illegal.because("a gated load has no fallback")),
                (0, Some(_)) => 0,
                _ => block.reach((place, bytes), Touch::Read, thread, By::Thread)?,
            };
            let mut lane = 0;
            while lane < to.len() {
                block.values[to[lane].first + thread] = match fallback {
                    Some(fallback) if block.get(place.gate, thread) == 0 => block.get(fallback[lane], thread),
                    _ => width.wrap(block.regions[place.region].get(at + lane * bytes, bytes)),
                };
                lane += 1;
            }
            Ok(())
        })
    }

    pub(super) fn store(&mut self, place: &Place, from: &[Column]) -> Result<(), Hazard> {
        let bytes = place.elem.bytes();
        self.each_thread(|block, thread| {
            let (at, mut lane) = (block.reach((place, bytes), Touch::Write, thread, By::Thread)?, 0);
            while lane < from.len() {
                let bits = block.get(from[lane], thread);
                block.regions[place.region].set(at + lane * bytes, bytes, bits);
                lane += 1;
            }
            Ok(())
        })
    }

    pub(super) fn combine(&mut self, alu: Alu, place: &Place, term: Column) -> Result<(), Hazard> {
        let (elem, bytes) = (place.elem, place.elem.bytes());
        self.each_thread(|block, thread| {
            let at = block.reach((place, bytes), Touch::Add, thread, By::Thread)?;
            let operands = [block.regions[place.region].get(at, bytes), block.get(term, thread)];
            let sum = alu.apply(&operands.map(|bits| Scalar::from_bits(elem, bits)));
            block.regions[place.region].set(at, bytes, sum.bits);
            Ok(())
        })
    }

    /// The bytes move at once, but nothing may touch them until their thread has waited for them.
    pub(super) fn start_copy(&mut self, to: &Place, from: &Place) -> Result<(), Hazard> {
        let (bytes, len) = (to.elem.bytes(), to.elem.bytes() * to.lanes);
        self.copies.resize_with(self.threads, Copies::default);
        self.each_thread(|block, thread| {
            let mut data = [0; 16];
            if block.get(from.gate, thread) != 0 {
                let at = block.reach((from, bytes), Touch::Read, thread, By::Thread)?;
                data[..len].copy_from_slice(&block.regions[from.region].bytes[at..at + len]);
            }
            let at = block.reach((to, bytes), Touch::StartCopy, thread, By::Thread)?;
            block.regions[to.region].bytes[at..at + len].copy_from_slice(&data[..len]);
            let Copies { pending, batches } = &mut block.copies[thread];
            pending.push_back(PendingCopy { batch: *batches, region: to.region, at, len });
            Ok(())
        })
    }

    pub(super) fn commit(&mut self) {
        self.copies.resize_with(self.threads, Copies::default);
        self.active.iter().for_each(|&thread| self.copies[thread].batches += 1);
    }

    /// Ends the copies of all but the `latest` batches. Those in no batch are not waited for.
    pub(super) fn wait(&mut self, latest: usize) {
        for thread in self.active.clone() {
            while let Some(Copies { pending, batches }) = self.copies.get_mut(thread)
                && let Some(copy) = pending.pop_front_if(|copy| copy.batch + latest < *batches)
            {
                self.finish(&copy, thread);
            }
        }
    }

    pub(super) fn finish(&mut self, copy: &PendingCopy, thread: usize) {
        self.regions[copy.region].finish_copy(copy.at, copy.len, self.clock.now | thread as Stamp);
    }

    #[inline(always)]
    fn each_thread(
        &mut self,
        mut work: impl FnMut(&mut Self, usize) -> Result<(), Hazard>,
    ) -> Result<(), Hazard> {
        let active = std::mem::take(&mut self.active);
        let (threads, mut next) = (active.as_slice(), 0);
        while next < threads.len() {
            work(self, threads[next])?;
            next += 1;
        }
        self.active = active;
        Ok(())
    }
}
