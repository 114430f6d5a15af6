//! A piece of memory, and the record of who has touched each part of it.

use super::HazardKind;

/// When an access happened and which thread made it: a phase, followed by [`THREAD_BITS`] bits. A phase is
/// the time between two barriers of one block, and the phases of a launch are numbered from 1.
pub(super) type Stamp = u64;

pub(super) const THREAD_BITS: u32 = 11;

/// In place of a thread's number: more than one.
pub(super) const SEVERAL: Stamp = (1 << THREAD_BITS) - 1;

/// In place of the stamp of a write: an asynchronous copy that has not been waited for.
const UNFINISHED: Stamp = Stamp::MAX;

/// The time in a launch, as the stamps of thread 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Clock {
    /// When the block that is running started. Blocks run one after another, but count as simultaneous.
    pub(super) block: Stamp,
    pub(super) now: Stamp,
}

/// The ways to touch memory. Each of the first three indexes the stamps of a part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Touch {
    Write,
    Read,
    Add,
    StartCopy,
}

/// Why an access is wrong, and the stamp of the earlier one that it conflicts with, if that is why.
pub(super) type Objection = (HazardKind, Option<(Touch, Stamp)>);

#[derive(Default)]
pub(super) struct Region {
    pub(super) bytes: Box<[u8]>,
    /// How many of them may be used.
    pub(super) len: usize,
    pub(super) is_constant: bool,
    /// For global memory, whether each byte has been written. Any other memory is undefined for each block.
    defined: Option<Box<[bool]>>,
    /// While a kernel that writes it runs, the latest write, read and addition of each part.
    stamps: Box<[[Stamp; 3]]>,
    /// While it keeps stamps, the logarithm of the bytes in a part, which divide the size of every element in it.
    part: Option<u32>,
}

impl Region {
    pub(super) fn global(len: usize) -> Option<Self> {
        // A vector of zeros is quick to make, and aborts unless there is room.
        Vec::<u16>::new().try_reserve_exact(len).ok()?;
        Some(Self { defined: Some(vec![false; len].into()), ..Self::of_a_block(len) })
    }

    /// Memory that each block has anew.
    pub(super) fn of_a_block(len: usize) -> Self {
        Self { bytes: vec![0; len].into(), len, ..Self::default() }
    }

    pub(super) fn constant(bytes: &[u8]) -> Self {
        let defined = Some(vec![true; bytes.len()].into());
        Self { bytes: bytes.into(), len: bytes.len(), is_constant: true, defined, ..Self::default() }
    }

    pub(super) fn renew(&mut self, len: usize) {
        self.len = len.min(self.bytes.len());
        self.defined = Some(vec![false; self.len].into());
    }

    /// Writes bytes for the host.
    pub(super) fn define(&mut self, at: usize, bytes: &[u8]) {
        self.bytes[at..at + bytes.len()].copy_from_slice(bytes);
        if let Some(defined) = &mut self.defined {
            defined[at..at + bytes.len()].copy_from_slice(&vec![true; bytes.len()]);
        }
    }

    /// The first of `len` bytes, counted from `at`, that has not been written.
    pub(super) fn first_undefined(&self, at: usize, len: usize) -> Option<usize> {
        let defined = &self.defined.as_ref()?[at..at + len];
        // Comparing slices is quick even in an unoptimised build.
        if *defined == vec![true; len] { None } else { defined.iter().position(|&defined| !defined) }
    }

    /// Starts to keep stamps, for elements of this size among others.
    pub(super) fn watch(&mut self, width: usize) {
        if self.part.is_none_or(|part| width.ilog2() < part) {
            (self.part, self.stamps) = (Some(width.ilog2()), vec![[0; 3]; self.len.div_ceil(width)].into());
        }
    }

    pub(super) fn stop_watching(&mut self) {
        (self.part, self.stamps) = (None, Box::default());
    }

    /// Records that a thread touches some elements of `width` bytes, which are in bounds.
    #[inline]
    pub(super) fn touch(
        &mut self,
        touch: Touch,
        (at, len, width): (usize, usize, usize),
        clock: Clock,
        thread: Stamp,
    ) -> Result<(), Objection> {
        let (reads, writes) = (matches!(touch, Touch::Read | Touch::Add), !matches!(touch, Touch::Read));
        if writes && self.is_constant {
            return Err((HazardKind::Stray, None));
        }
        if let Some(shift) = self.part {
            let (mut part, end) = (at >> shift, (at + len) >> shift);
            while part < end {
                self.stamp(touch, part, clock, thread)?;
                part += 1;
            }
        }
        if let Some(defined) = &mut self.defined {
            let (mut byte, step) = (at, if writes { 1 } else { width });
            while byte < at + len {
                if reads && !defined[byte] {
                    return Err((HazardKind::Undefined, None));
                }
                defined[byte] = true;
                byte += step;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn stamp(&mut self, touch: Touch, part: usize, clock: Clock, thread: Stamp) -> Result<(), Objection> {
        let (is_global, own) = (self.defined.is_some(), clock.now | thread);
        let stamps = &mut self.stamps[part];
        // The stamps before this are of an earlier block's memory, or are no stamps at all.
        let relevant = if is_global { 1 } else { clock.block };
        if stamps[Touch::Write as usize] == UNFINISHED {
            return Err((HazardKind::UnfinishedCopy, None));
        }
        // Most reads are of shared memory that was written before the last barrier, and that others have read since.
        let is_settled = stamps[Touch::Write as usize] < clock.now && stamps[Touch::Add as usize] < clock.now;
        if matches!(touch, Touch::Read) && is_settled && stamps[Touch::Read as usize] == clock.now | SEVERAL {
            return Ok(());
        }
        let (kind, mut other) = (if let Touch::StartCopy = touch { Touch::Write } else { touch } as usize, 0);
        while other < 3 {
            let earlier = stamps[other];
            let commutes = other == kind && kind != Touch::Write as usize;
            let is_ordered =
                earlier >= clock.block && (earlier < clock.now || earlier == own && thread != SEVERAL);
            if earlier >= relevant && !commutes && !is_ordered {
                return Err((
                    HazardKind::Race,
                    Some(([Touch::Write, Touch::Read, Touch::Add][other], earlier)),
                ));
            }
            other += 1;
        }
        let earlier = stamps[kind];
        stamps[kind] = match touch {
            Touch::Write => own,
            Touch::StartCopy => UNFINISHED,
            _ if !is_global && stamps[Touch::Write as usize] < relevant => {
                return Err((HazardKind::Undefined, None));
            }
            // Nothing orders another block's access with anything that follows, so it is the one to remember.
            _ if earlier >= relevant && earlier < clock.block => earlier,
            _ if earlier >= clock.now && earlier != own => own | SEVERAL,
            _ => own,
        };
        Ok(())
    }

    /// Ends an asynchronous copy, which then counts as a write with this stamp.
    pub(super) fn finish_copy(&mut self, at: usize, len: usize, stamp: Stamp) {
        let shift = self.part.expect("shared memory is watched");
        for stamps in &mut self.stamps[at >> shift..(at + len) >> shift] {
            stamps[Touch::Write as usize] = stamp;
        }
    }

    /// The bits of the element of `width` bytes at `at`, extended with zeros.
    #[inline(always)]
    pub(super) fn get(&self, at: usize, width: usize) -> u64 {
        match self.bytes[at..at + width] {
            [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]) as u64,
            [a, b, c, d, e, f, g, h] => u64::from_ne_bytes([a, b, c, d, e, f, g, h]),
            [a, b] => u16::from_ne_bytes([a, b]) as u64,
            _ => self.bytes[at] as u64,
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, at: usize, width: usize, bits: u64) {
        match &mut self.bytes[at..at + width] {
            [a, b, c, d] => [*a, *b, *c, *d] = (bits as u32).to_ne_bytes(),
            [a, b, c, d, e, f, g, h] => [*a, *b, *c, *d, *e, *f, *g, *h] = bits.to_ne_bytes(),
            [a, b] => [*a, *b] = (bits as u16).to_ne_bytes(),
            bytes => bytes[0] = bits as u8,
        }
    }
}
