//! Gives registers to the values of a loop, and writes its routine.
//!
//! Accumulators keep theirs throughout, and so do as many constants and given values as the rest leave room for.
//! Any other value has one from its instruction to its last reader, unless it must make way and wait in the block.

use super::FULL;
use super::body::{Place, Stream};
use super::encode::{Code, Opcode, Operand, Register, Replaced, When};
use super::pair::{Full, Loop, Value};

const VECTOR_REGISTERS: usize = 16;
/// The most that one instruction needs: a blend's three operands and its result.
const WORKING_REGISTERS: usize = 4;

/// The general registers, for the System V convention: `rdi`, `rax` and `r11`.
const BLOCK: Register = 7;
const COUNT: Register = 0;
const ADDRESS: Register = 11;
/// Those of the streams. The caller expects the ones after [`FREE_POINTERS`] to be kept.
const POINTERS: [Register; 12] = [1, 2, 6, 8, 9, 10, 3, 5, 12, 13, 14, 15];
const FREE_POINTERS: usize = 6;

/// The block of memory that a routine is called with: the words, the accumulators, the given values, and room
/// for values that wait. It is aligned for full registers.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    accumulators: usize,
    pub(super) bytes: i32,
}

impl Layout {
    /// The number of iterations.
    pub(super) const COUNT: i32 = 0;
    /// A store bypasses the caches if its address has none of these bits.
    pub(super) const FORBIDDEN_BITS: i32 = 8;
    const VECTORS: i32 = (16 + 8 * POINTERS.len()).next_multiple_of(FULL as usize) as i32;

    /// The first value of a stream's pointer.
    pub(super) fn stream(number: usize) -> i32 {
        16 + 8 * number as i32
    }

    /// Holds the first value before the call, and the last after it.
    pub(super) fn accumulator(self, number: usize) -> i32 {
        Self::VECTORS + FULL * number as i32
    }

    pub(super) fn given(self, number: usize) -> i32 {
        self.accumulator(self.accumulators + number)
    }
}

/// The code of a loop, if there are enough registers for its accumulators and streams.
pub(super) fn routine(paired: &Loop, streams: &[Stream], bypasses: bool) -> Option<(Vec<u8>, Layout)> {
    let accumulators = paired.accumulators.len();
    (accumulators + WORKING_REGISTERS <= VECTOR_REGISTERS && streams.len() <= POINTERS.len()).then_some(())?;
    let write = |resident| Writer::new(paired).routine(streams, bypasses, resident);
    let spare = VECTOR_REGISTERS - write(0).used.max(accumulators + WORKING_REGISTERS);
    let writer = write(spare);
    Some((writer.code.0, writer.layout))
}

struct Writer<'a> {
    paired: &'a Loop,
    code: Code,
    layout: Layout,
    /// For each value: its last reader, or the number of values if it is needed after them all.
    last_reader: Vec<usize>,
    /// Where in memory it is, if anywhere.
    homes: Vec<Option<Operand>>,
    /// The value in each register. Those below `reserved` are given to no other.
    holders: [Option<Full>; VECTOR_REGISTERS],
    reserved: usize,
    /// The number of registers that have been used.
    used: usize,
}

fn memory(place: Place) -> Operand {
    Operand::Memory(POINTERS[place.stream], place.offset)
}

impl<'a> Writer<'a> {
    fn new(paired: &'a Loop) -> Self {
        let (count, accumulators) = (paired.values.len(), paired.accumulators.len());
        let mut last_reader = vec![0; count];
        for (reader, value) in paired.values.iter().enumerate() {
            if let Value::Apply(_, operands) = value {
                operands.iter().for_each(|&operand| last_reader[operand] = reader);
            }
        }
        let stored = paired.stores.iter().map(|store| store.value);
        stored
            .chain(paired.accumulators.iter().map(|own| own.next))
            .for_each(|root| last_reader[root] = count);
        let mut layout = Layout { accumulators, bytes: 0 };
        layout.bytes = layout.given(paired.given.len());
        let home = |value: &Value| match *value {
            Value::Constant(number) => Some(Operand::Code((number + 1) * FULL as usize)),
            Value::Given(number) => Some(Operand::Memory(BLOCK, layout.given(number))),
            Value::Memory(place) => Some(memory(place)),
            _ => None,
        };
        let (homes, holders) = (paired.values.iter().map(home).collect(), [None; VECTOR_REGISTERS]);
        Self {
            paired,
            code: Code::default(),
            layout,
            last_reader,
            homes,
            holders,
            reserved: accumulators,
            used: 0,
        }
    }

    /// Writes the whole routine, with up to `resident` constants and given values in registers of their own.
    fn routine(mut self, streams: &[Stream], bypasses: bool, resident: usize) -> Self {
        let start = self.code.jump(When::Always);
        self.code.align(FULL as usize);
        self.code.0.extend(self.paired.constants.as_flattened());
        self.code.land(start);
        let saved = POINTERS[..streams.len()].get(FREE_POINTERS..).unwrap_or_default();
        saved.iter().for_each(|&pointer| self.code.push(pointer));
        for (number, &pointer) in POINTERS[..streams.len()].iter().enumerate() {
            self.code.load(pointer, Operand::Memory(BLOCK, Layout::stream(number)));
        }
        self.move_accumulators(Opcode::LOAD);
        self.settle(resident);
        self.code.load(COUNT, Operand::Memory(BLOCK, Layout::COUNT));
        self.code.test(COUNT, Operand::Register(COUNT));
        let (empty, enter) = (self.code.jump(When::NotPositive), self.code.jump(When::Always));
        self.code.align(2 * FULL as usize);
        self.code.land(enter);

        let head = self.code.0.len();
        self.iteration(bypasses);
        for (stream, pointer) in streams.iter().zip(POINTERS).filter(|(stream, _)| stream.step != 0) {
            self.code.offset(pointer, pointer, stream.step);
        }
        self.code.decrement(COUNT);
        let again = self.code.jump(When::NotZero);
        self.code.aim(again, head);

        self.move_accumulators(Opcode::STORE);
        self.code.land(empty);
        saved.iter().rev().for_each(|&pointer| self.code.pop(pointer));
        self.code.leave();
        self
    }

    /// Loads or stores them all. Each has the register of its number.
    fn move_accumulators(&mut self, opcode: Opcode) {
        for number in 0..self.paired.accumulators.len() {
            self.code.vector(
                opcode,
                number as Register,
                0,
                Operand::Memory(BLOCK, self.layout.accumulator(number)),
            );
        }
    }

    /// Fills the registers that are reserved.
    fn settle(&mut self, mut resident: usize) {
        for (full, value) in self.paired.values.iter().enumerate() {
            match *value {
                Value::Carried(number) => self.holders[number] = Some(full),
                Value::Constant(_) | Value::Given(_) if resident > 0 => {
                    self.code.vector(Opcode::LOAD, self.reserved as Register, 0, self.operand(full));
                    (self.holders[self.reserved], self.last_reader[full]) = (Some(full), usize::MAX);
                    (self.reserved, resident) = (self.reserved + 1, resident - 1);
                }
                _ => {}
            }
        }
    }

    fn iteration(&mut self, bypasses: bool) {
        let paired = self.paired;
        paired.prefetches.iter().for_each(|&place| self.code.prefetch(memory(place)));
        for (full, value) in paired.values.iter().enumerate() {
            let result = match *value {
                Value::Fetch(opcode, place) => {
                    let result = self.destination(full, &[]);
                    self.code.vector(opcode, result, 0, memory(place));
                    result
                }
                Value::Apply(opcode, ref operands) => self.apply(full, opcode, operands),
                _ => continue,
            };
            self.release(full);
            self.holders[usize::from(result)] = Some(full);
        }
        for store in &paired.stores {
            let value = self.in_register(store.value, &[]);
            if bypasses && store.bypasses {
                self.store_past_caches(value, store.place);
            } else {
                self.code.vector(Opcode::STORE, value, 0, memory(store.place));
            }
        }
        // A value in the register of another accumulator is put aside before any is overwritten.
        let mut moves = Vec::new();
        for (number, accumulator) in paired.accumulators.iter().enumerate() {
            match self.register_of(accumulator.next).map(usize::from) {
                Some(register) if register == number => {}
                Some(register) if register < paired.accumulators.len() => {
                    moves.push((number, self.save(accumulator.next, register as Register)));
                }
                _ => moves.push((number, self.operand(accumulator.next))),
            }
        }
        moves
            .into_iter()
            .for_each(|(number, from)| self.code.vector(Opcode::LOAD, number as Register, 0, from));
    }

    fn store_past_caches(&mut self, value: Register, place: Place) {
        let address = Operand::Memory(ADDRESS, 0);
        self.code.offset(ADDRESS, POINTERS[place.stream], place.offset);
        self.code.test(ADDRESS, Operand::Memory(BLOCK, Layout::FORBIDDEN_BITS));
        let cached = self.code.jump(When::NotZero);
        self.code.vector(Opcode::STORE_PAST_CACHES, value, 0, address);
        let done = self.code.jump(When::Always);
        self.code.land(cached);
        self.code.vector(Opcode::STORE, value, 0, address);
        self.code.land(done);
    }

    /// Writes the instruction of a value, and gives the register of its result.
    fn apply(&mut self, full: Full, opcode: Opcode, operands: &[Full]) -> Register {
        let (opcode, second, last) = match *operands {
            [x] => (opcode, 0, x),
            [a, b] if opcode.commutes && self.register_of(a).is_none() => {
                (opcode, self.in_register(b, operands), a)
            }
            [a, b] => (opcode, self.in_register(a, operands), b),
            [a, b, mask] if opcode == Opcode::BLEND => (
                opcode.with_immediate(self.in_register(mask, operands) << 4),
                self.in_register(a, operands),
                b,
            ),
            _ => return self.multiply_add(full, opcode, operands),
        };
        // The result may take the register of an operand that ends here.
        let last = self.operand(last);
        self.release(full);
        let result = self.destination(full, operands);
        self.code.vector(opcode, result, second, last);
        result
    }

    /// The result replaces an operand that ends here, or else a copy of the addend.
    fn multiply_add(&mut self, full: Full, opcode: Opcode, operands: &[Full]) -> Register {
        let &[mut a, mut b, addend] = operands else { unreachable!("a multiply-add has three operands") };
        let ending = |this: &Self, x: Full| this.register_of(x).filter(|_| this.last_reader[x] == full);
        if ending(self, b).is_some() || self.register_of(a).is_none() {
            (a, b) = (b, a);
        }
        let (replaced, result, second, last) = match (ending(self, addend), ending(self, a)) {
            (Some(result), _) => (Replaced::Addend, result, self.in_register(a, operands), b),
            (None, Some(result)) => (Replaced::Factor, result, self.in_register(b, operands), addend),
            (None, None) => {
                let (second, result) = (self.in_register(a, operands), self.destination(full, operands));
                self.code.vector(Opcode::LOAD, result, 0, self.operand(addend));
                (Replaced::Addend, result, second, b)
            }
        };
        self.code.vector(opcode.replacing(replaced), result, second, self.operand(last));
        result
    }

    fn register_of(&self, full: Full) -> Option<Register> {
        self.holders.iter().position(|&holder| holder == Some(full)).map(|register| register as Register)
    }

    fn operand(&self, full: Full) -> Operand {
        let place = self.register_of(full).map(Operand::Register).or(self.homes[full]);
        place.expect("a value is kept until its last reader")
    }

    /// The register of a value, which is loaded if need be. Those of `kept` stay where they are.
    fn in_register(&mut self, full: Full, kept: &[Full]) -> Register {
        self.register_of(full).unwrap_or_else(|| {
            let register = self.vacant(kept);
            self.code.vector(Opcode::LOAD, register, 0, self.operand(full));
            self.holders[usize::from(register)] = Some(full);
            register
        })
    }

    /// Frees the registers of the values that nothing after this one reads.
    fn release(&mut self, full: Full) {
        for holder in &mut self.holders {
            holder.take_if(|held| self.last_reader[*held] <= full);
        }
    }

    /// A free register for a value: that of the accumulator that it is for, if possible.
    fn destination(&mut self, full: Full, kept: &[Full]) -> Register {
        match self.paired.accumulators.iter().position(|accumulator| accumulator.next == full) {
            Some(number) if self.holders[number].is_none() => number as Register,
            _ => self.vacant(kept),
        }
    }

    /// A free register that is not reserved. The value that is needed for longest makes way if there is none.
    fn vacant(&mut self, kept: &[Full]) -> Register {
        let candidates = (self.reserved..VECTOR_REGISTERS).rev();
        let register = candidates
            .filter(|&register| self.holders[register].is_none_or(|held| !kept.contains(&held)))
            .max_by_key(|&register| self.holders[register].map_or(usize::MAX, |held| self.last_reader[held]))
            .expect("an instruction has enough registers");
        if let Some(held) = self.holders[register].take() {
            self.save(held, register as Register);
        }
        self.used = self.used.max(register + 1);
        register as Register
    }

    /// The place in memory of a value that is in a register. It is stored in the block if it has none.
    fn save(&mut self, full: Full, register: Register) -> Operand {
        *self.homes[full].get_or_insert_with(|| {
            let home = Operand::Memory(BLOCK, self.layout.bytes);
            self.layout.bytes += FULL;
            self.code.vector(Opcode::STORE, register, 0, home);
            home
        })
    }
}
