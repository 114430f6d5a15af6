//! Where values are, and the moves that bring them elsewhere.

use super::{Allocator, Held, Registers};
use crate::jit::x86::code::{BUFFER_BYTES, Value};
use crate::jit::x86::encode::{LINE, Place, RAX, RSP, Register, VECTORS};
use crate::jit::x86::forms::{MOV, MOV_CONSTANT, MOVE, STORE, STORE_INT, VLOGIC};

/// The frame starts with the buffer, two places for values on their way, and the caller's stack pointer.
const SPARE: i32 = BUFFER_BYTES.next_multiple_of(LINE) as i32;
const BORROWED: i32 = SPARE + LINE as i32;
pub const CALLERS_STACK: i32 = BORROWED + LINE as i32;
pub const FIRST_SLOT: i32 = CALLERS_STACK + 8;

pub fn on_stack(offset: i32) -> Place {
    Place::Memory(RSP, None, offset)
}

/// A part of the frame, and the last instruction that needs what it has.
pub struct Slot {
    offset: i32,
    bytes: u8,
    until: u32,
}

impl Allocator<'_> {
    pub(super) fn register(&self, value: Value) -> Option<Register> {
        self.registers
            .iter()
            .position(|held| held.is_some_and(|held| held.value == value))
            .map(|at| at as Register)
    }

    /// The place in memory that a value has, or is now given.
    pub(super) fn home(&mut self, value: Value) -> Place {
        let (at, bytes) = (value.0 as usize, self.code.bytes(value));
        if let Some(offset) = self.code.types[at].constant {
            return Place::Constants(offset);
        }
        on_stack(*self.homes[at].get_or_insert_with(|| {
            let until = self.lives.ends[at];
            if let Some(slot) = self.slots.iter_mut().find(|slot| slot.bytes == bytes && slot.until < self.at)
            {
                slot.until = until;
                return slot.offset;
            }
            let offset = (self.frame_bytes as usize).next_multiple_of(bytes.into()) as i32;
            self.frame_bytes = offset + i32::from(bytes);
            self.slots.push(Slot { offset, bytes, until });
            offset
        }))
    }

    pub(super) fn place(&mut self, value: Value) -> Place {
        self.register(value).map_or_else(|| self.home(value), Place::Register)
    }

    /// Makes sure that what a register holds is at its home too.
    pub(super) fn save(&mut self, register: Register) {
        if let Some(Held { value, is_saved: false }) = self.registers[usize::from(register)] {
            let home = self.home(value);
            self.copy(home, Place::Register(register), value);
            self.registers[usize::from(register)] = Some(Held { value, is_saved: true });
        }
    }

    /// Copies a value. Like everything here, it leaves the flags alone.
    pub(super) fn copy(&mut self, to: Place, from: Place, value: Value) {
        let (bytes, is_int) = (self.code.bytes(value), self.code.is_int(value));
        let small =
            self.code.as_int(value).filter(|&bits| i64::from(i32::MIN) <= bits && bits <= u32::MAX.into());
        match (to, from, small) {
            _ if to == from => {}
            (Place::Register(_), _, Some(bits)) => {
                self.out.add(&MOV_CONSTANT, if bits < 0 { 8 } else { 4 }, &[to], bits as i32)
            }
            (Place::Register(_), ..) if !is_int && self.code.is_zero(value) => {
                self.out.add(&VLOGIC[2], 16, &[to; 3], 0)
            }
            (Place::Register(_), ..) => {
                self.out.add(if is_int { &MOV } else { &MOVE }, bytes, &[to, from], 0)
            }
            (_, Place::Register(_), _) => {
                self.out.add(if is_int { &STORE_INT[3] } else { &STORE }, bytes, &[to, from], 0)
            }
            _ => {
                let (register, load, store, whole) = match is_int {
                    true => (Place::Register(RAX), &MOV, &STORE_INT[3], 8),
                    false => (Place::Register(VECTORS), &MOVE, &STORE, self.width),
                };
                self.out.add(store, whole, &[on_stack(BORROWED), register], 0);
                self.copy(register, from, value);
                self.copy(to, register, value);
                self.out.add(load, whole, &[register, on_stack(BORROWED)], 0);
            }
        }
    }

    /// Brings the registers to a state in which each of `params` has the value of its argument. Any other value that
    /// was defined before `span` and outlives it ends up in its register of that state, or else at its home.
    pub(super) fn conform(
        &mut self,
        state: &Registers,
        (params, args): (&[Value], &[Value]),
        span: [u32; 2],
    ) {
        let mut saves = Vec::new();
        for (held, register) in self.registers.iter().zip(0..) {
            let Some(Held { value, is_saved: false }) = *held else { continue };
            let lasts = self.lives.starts[value.0 as usize] < span[0] && !self.lives.ends_by(value, span[1]);
            if lasts && !state.contains(held) {
                saves.push(register);
            }
        }
        saves.into_iter().for_each(|register| self.save(register));
        let mut moves = Vec::new();
        for (held, register) in state.iter().zip(0..) {
            let Some(Held { value, .. }) = *held else { continue };
            let source = params.iter().position(|&param| param == value).map_or(value, |at| args[at]);
            let is_there = self.registers[usize::from(register)].is_some_and(|held| held.value == source);
            moves.extend((!is_there).then(|| (Place::Register(register), self.place(source), source)));
        }
        for (&param, &arg) in params.iter().zip(args) {
            if !state.iter().flatten().any(|held| held.value == param) {
                moves.push((self.home(param), self.place(arg), arg));
            }
        }
        moves.retain(|&(to, from, _)| to != from);
        while !moves.is_empty() {
            match moves.iter().position(|&(to, ..)| moves.iter().all(|&(_, from, _)| from != to)) {
                Some(ready) => {
                    let (to, from, value) = moves.swap_remove(ready);
                    self.copy(to, from, value);
                }
                // Only cycles are left. One is broken, and unwinds before the next.
                None => {
                    let (_, from, value) = moves[0];
                    self.copy(on_stack(SPARE), from, value);
                    moves[0].1 = on_stack(SPARE);
                }
            }
        }
        self.registers = *state;
    }
}
