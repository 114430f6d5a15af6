//! Steps the threads of one block through a kernel.

use std::collections::VecDeque;

use super::decode::{Action, Code, Column};
use super::group::Products;
use super::region::{Clock, Region, THREAD_BITS};
use super::{Hazard, HazardKind, arithmetic};
use crate::gpu::shown_offset;
use crate::graph::MOST_SHOWN;
use crate::ir::{Ir, print};

/// An asynchronous copy that has not been waited for.
pub(super) struct PendingCopy {
    /// The number of batches that its thread had made before it started.
    pub(super) batch: usize,
    pub(super) region: usize,
    pub(super) at: usize,
    pub(super) len: usize,
}

/// The asynchronous copies of one thread, oldest first.
#[derive(Default)]
pub(super) struct Copies {
    pub(super) pending: VecDeque<PendingCopy>,
    pub(super) batches: usize,
}

pub(super) struct Block<'a> {
    ir: &'a Ir,
    code: &'a Code,
    pub(super) regions: &'a mut [Region],
    pub(super) values: Box<[u64]>,
    pub(super) number: usize,
    pub(super) threads: usize,
    /// The threads that run the next instruction, in order.
    pub(super) active: Vec<usize>,
    /// For each loop and condition that is open, the instruction that closes it, and the threads that came to it if
    /// some of those have since been left out.
    open: Vec<(usize, Option<Vec<usize>>)>,
    pub(super) clock: Clock,
    pub(super) copies: Vec<Copies>,
    pub(super) products: Products,
}

impl<'a> Block<'a> {
    pub(super) fn new(ir: &'a Ir, code: &'a Code, regions: &'a mut [Region], threads: usize) -> Self {
        let (values, clock) = (code.values.clone().into(), Clock::default());
        Self {
            ir,
            code,
            regions,
            values,
            number: 0,
            threads,
            active: vec![],
            open: vec![],
            clock,
            copies: vec![],
            products: Products::default(),
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, column: Column, thread: usize) -> u64 {
        self.values[column.first + thread * column.step]
    }

    /// Runs the block with this number.
    pub(super) fn run(&mut self, number: u32) -> Result<(), Hazard> {
        (self.number, self.active) = (number as usize, (0..self.threads).collect());
        self.values[self.code.block_number.first] = number.into();
        self.clock.now += 1 << THREAD_BITS;
        self.clock.block = self.clock.now;
        let (instructions, mut at) = (&self.code.instructions[..], 0);
        while at < instructions.len() {
            let (id, action) = &instructions[at];
            at = self.step(at, action).map_err(|hazard| {
                let operation = print::operation(self.ir, *id);
                hazard.kind.because(format_args!("in block {number}, at `{operation}`, {}", hazard.detail))
            })?;
        }
        if std::mem::take(&mut self.products).are_running() {
            return Err(HazardKind::Illegal.because(format_args!("block {number} ends before its products")));
        }
        // The copies of a thread that has ended are no concern of the next block's.
        for (thread, copies) in std::mem::take(&mut self.copies).into_iter().enumerate() {
            copies.pending.iter().for_each(|copy| self.finish(copy, thread));
        }
        Ok(())
    }

    /// Runs the instruction with this number, and gives the number of the next.
    fn step(&mut self, at: usize, action: &Action) -> Result<usize, Hazard> {
        match action {
            Action::Compute(formula, lanes) => {
                let mut lane = 0;
                while lane < lanes.len() {
                    let (to, operands) = &lanes[lane];
                    let threads = if to.step == 0 { &[0] } else { self.active.as_slice() };
                    arithmetic::compute(*formula, *to, operands, threads, &mut self.values);
                    lane += 1;
                }
            }
            &Action::Loop { counter, extent, end } => {
                self.values[counter.first] = 0;
                self.open.push((end, None));
                return Ok(self.keep(at, extent, |extent| extent as i64 > 0));
            }
            &Action::End { start } => {
                let Action::Loop { counter, extent, .. } = self.code.instructions[start].1 else {
                    unreachable!("the decoder pairs each `END` with a loop")
                };
                let count = self.values[counter.first] + 1;
                self.values[counter.first] = count;
                return Ok(self.keep(start, extent, |extent| extent as i64 > count as i64));
            }
            &Action::Exit { proceed } => return Ok(self.keep(at, proceed, |proceed| proceed != 0)),
            &Action::If { gate, end } => {
                self.open.push((end, None));
                return Ok(self.keep(at, gate, |gate| gate != 0));
            }
            Action::EndIf => return Ok(self.close()),
            Action::Check { ok, fault, shown } => return self.check(at, ok, *fault, shown),
            Action::Load { place, to, fallback } => self.load(place, to, fallback.as_deref())?,
            Action::Store { place, from } => self.store(place, from)?,
            Action::Atomic { alu, place, term } => self.combine(*alu, place, *term)?,
            Action::CopyAsync { to, from } => self.start_copy(to, from)?,
            Action::CopySquare { to, from, corner } => self.copy_square(to, from, *corner)?,
            Action::Commit => self.commit(),
            Action::Wait { pending } => self.wait(*pending),
            Action::Barrier if self.active.len() == self.threads => self.clock.now += 1 << THREAD_BITS,
            Action::Barrier => {
                let (arrived, all) = (self.active.len(), self.threads);
                return Err(HazardKind::Divergence.because(format_args!("{arrived} of {all} threads arrive")));
            }
            Action::Exchange { to, value, lane } => self.exchange(to, value, *lane)?,
            Action::Wmma { to, a, b, c } => self.multiply(to, a, b, c)?,
            Action::GroupProduct { to, c, steps } => self.start_product(to, c, steps)?,
            Action::Await { to, value, pending } => self.await_products(to, value, *pending)?,
            Action::LoadMatrix { place, to, transposed } => self.load_matrices(place, to, *transposed)?,
        }
        Ok(at + 1)
    }

    /// Leaves out of the innermost loop or condition the threads whose value fails a test. Gives the instruction
    /// after `at`, or if no thread is left, the one after that loop or condition.
    fn keep(&mut self, at: usize, column: Column, test: impl Fn(u64) -> bool) -> usize {
        if column.step == 0 {
            return if test(self.values[column.first]) { at + 1 } else { self.close() };
        }
        let (before, mut count) = (self.active.as_slice(), 0);
        while count < before.len() && test(self.values[column.first + before[count]]) {
            count += 1;
        }
        if count == before.len() {
            return at + 1;
        }
        let (mut kept, mut next) = (Box::<[usize]>::from(before), count);
        while next < before.len() {
            kept[count] = before[next];
            count += test(self.values[column.first + before[next]]) as usize;
            next += 1;
        }
        if count == 0 {
            return self.close();
        }
        let before = std::mem::replace(&mut self.active, kept[..count].to_vec());
        if let Some((_, entered)) = self.open.last_mut() {
            entered.get_or_insert(before);
        }
        at + 1
    }

    /// Leaves the innermost loop or condition, and any round it whose threads have all ended. Gives the next
    /// instruction.
    fn close(&mut self) -> usize {
        while let Some((end, entered)) = self.open.pop() {
            if let Some(entered) = entered {
                self.active = entered;
            }
            if !self.active.is_empty() {
                return end + 1;
            }
        }
        self.code.instructions.len()
    }

    fn check(&mut self, at: usize, ok: &[Column], fault: u32, shown: &[Column]) -> Result<usize, Hazard> {
        let fails = |&thread: &usize| ok.iter().any(|&ok| self.get(ok, thread) == 0);
        let failed: Vec<usize> = self.active.iter().copied().filter(fails).collect();
        if failed.is_empty() {
            return Ok(at + 1);
        }
        let fits = |&(region, at): &(usize, usize)| {
            at + shown_offset(fault as usize + 1) <= self.regions[region].len
        };
        let place = self.code.fault.filter(fits);
        let (region, word) =
            place.ok_or_else(|| HazardKind::Stray.because("there is no room for a fault"))?;
        if u64::from(fault) < self.regions[region].get(word, 4) {
            let bits = |at: usize| shown.get(at).map_or(0, |&column| self.get(column, failed[0]));
            let words: [u64; MOST_SHOWN] = std::array::from_fn(bits);
            let region = &mut self.regions[region];
            region.set(word, 4, fault.into());
            region.define(word + shown_offset(fault as usize), words.map(u64::to_ne_bytes).as_flattened());
        }
        if self.code.faults_end_threads {
            let outer = self.open.iter_mut().filter_map(|(_, entered)| entered.as_mut());
            for threads in outer.chain([&mut self.active]) {
                threads.retain(|thread| failed.binary_search(thread).is_err());
            }
        }
        Ok(if self.active.is_empty() { self.close() } else { at + 1 })
    }
}
