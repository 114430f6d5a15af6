//! Gives values their registers, and writes the instructions, in one pass.
//!
//! When registers run out, the value that is next needed last goes to the stack. Each loop decides afresh what stays in
//! registers while it runs. An instruction reads the rest, constants included, straight from memory where it can.

mod flow;
mod live;
mod moves;

use smallvec::SmallVec;

use super::code::{Base, Code, Inst, Kind, Memory, Value};
use super::encode::{Assembler, GATE, LINE, Label, Place, RAX, RDI, RDX, RSP, Register, VECTORS};
use super::form::{File, First, Form};
use super::forms::*;
use flow::{Branch, Loop};
use live::Lives;
use moves::{CALLERS_STACK, FIRST_SLOT, Slot, on_stack};

/// Those of the System V convention.
const PARAMETERS: [Register; 4] = [RDI, 6, RDX, 1];
const PRESERVED: [Register; 6] = [3, 5, 12, 13, 14, 15];

/// The stack may have a guard page, which a frame must not step over.
const PAGE: i32 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Held {
    value: Value,
    /// Whether its home has it too. That of a value in no register always does.
    is_saved: bool,
}

type Registers = [Option<Held>; 48];

struct Allocator<'a> {
    code: &'a Code,
    lives: Lives,
    out: Assembler,
    /// The bytes in a vector register. There are half as many registers.
    width: u8,
    /// The instruction that is being written, and the registers that it has taken.
    at: u32,
    taken: u64,
    registers: Registers,
    homes: Vec<Option<i32>>,
    /// The register in which a loop would like each value.
    hints: Vec<Option<Register>>,
    slots: Vec<Slot>,
    frame_bytes: i32,
    loops: Vec<Loop>,
    branches: Vec<Branch>,
    epilogue: Label,
}

/// The bytes of a function, and its listing if that is asked for.
pub fn assemble(code: &Code, width: u8, lists: bool) -> (Vec<u8>, String) {
    let mut out = Assembler::new(lists);
    let [prologue, body, epilogue] = [(); 3].map(|()| out.label());
    // The size of the frame is known only at the end.
    out.jump(None, prologue);
    out.bind(body);
    let mut allocator = Allocator {
        code,
        lives: Lives::new(code),
        out,
        width,
        at: 0,
        taken: 0,
        registers: [None; _],
        homes: vec![None; code.types.len()],
        hints: vec![None; code.types.len()],
        slots: Vec::new(),
        frame_bytes: FIRST_SLOT,
        loops: Vec::new(),
        branches: Vec::new(),
        epilogue,
    };
    for (inst, at) in code.insts.iter().zip(0..) {
        (allocator.at, allocator.taken) = (at, 0);
        allocator.write(inst);
    }
    let Allocator { mut out, frame_bytes, .. } = allocator;
    let (rax, rsp) = (Place::Register(RAX), Place::Register(RSP));
    out.bind(epilogue);
    if code.streams {
        out.add(&SFENCE, 4, &[], 0);
    }
    out.add(&MOV, 8, &[rsp, on_stack(CALLERS_STACK)], 0);
    PRESERVED.iter().rev().for_each(|&register| out.add(&POP, 8, &[Place::Register(register)], 0));
    out.add(&VZEROUPPER, 16, &[], 0);
    out.add(&RET, 4, &[], 0);

    out.bind(prologue);
    PRESERVED.iter().for_each(|&register| out.add(&PUSH, 8, &[Place::Register(register)], 0));
    out.add(&MOV, 8, &[rax, rsp], 0);
    for done in (0..frame_bytes).step_by(PAGE as usize / 2) {
        out.add(&LEA, 8, &[rsp, on_stack(-(frame_bytes - done).min(PAGE / 2))], 0);
        out.add(&STORE_INT[3], 8, &[on_stack(0), rax], 0);
    }
    out.add(&LOGIC_CONSTANT[0], 8, &[rsp], -(LINE as i32));
    out.add(&STORE_INT[3], 8, &[on_stack(CALLERS_STACK), rax], 0);
    out.jump(None, body);
    out.finish(&code.constants)
}

impl Allocator<'_> {
    fn write(&mut self, inst: &Inst) {
        match inst.kind {
            Kind::Form(form, length, immediate) => self.form(inst.clone(), form, length, immediate),
            Kind::Double(which, length, is_high) => self.double(inst, which, length, is_high),
            Kind::Call => {
                let function = self.home(inst.args[0]);
                (0..self.registers.len() as Register).for_each(|register| self.evict(register, self.at + 1));
                self.out.add(&MOV, 8, &[Place::Register(RDI), Place::Register(RSP)], 0);
                self.out.add(&VZEROUPPER, 16, &[], 0);
                self.out.add(&CALL, 8, &[function], 0);
            }
            Kind::Start => inst
                .results
                .iter()
                .zip(PARAMETERS)
                .for_each(|(&value, register)| self.hold(register, value, false)),
            Kind::Return(code) => {
                self.out.add(&MOV_CONSTANT, 4, &[Place::Register(RAX)], code as i32);
                if self.at as usize + 1 < self.code.insts.len() {
                    self.out.jump(None, self.epilogue);
                }
            }
            Kind::Enter(skip) => self.enter(inst, skip),
            Kind::Leave(when) => self.leave(inst, when),
            Kind::Again(when) => self.again(inst, when),
            Kind::If(when) => self.branch(when),
            Kind::Else => self.otherwise(inst),
            Kind::Join => {
                self.join(inst, matches!(self.code.insts[self.at as usize - 1].kind, Kind::Return(_)))
            }
        }
    }

    /// The registers that can hold a value.
    fn file(&self, value: Value) -> impl Iterator<Item = Register> + Clone + use<> {
        let all = if self.code.is_int(value) { 0..VECTORS } else { VECTORS..VECTORS + self.width / 2 };
        all.filter(|&register| register != RSP)
    }

    fn is_free(&self, register: Register) -> bool {
        self.registers[usize::from(register)]
            .is_none_or(|held| self.lives.ends[held.value.0 as usize] < self.at)
    }

    fn hold(&mut self, register: Register, value: Value, is_saved: bool) {
        self.registers[usize::from(register)] = Some(Held { value, is_saved });
    }

    /// Empties a register, saving what it has if an instruction from this one on needs that.
    fn evict(&mut self, register: Register, from: u32) {
        if self.registers[usize::from(register)]
            .is_some_and(|held| self.lives.ends[held.value.0 as usize] >= from)
        {
            self.save(register);
        }
        self.registers[usize::from(register)] = None;
    }

    /// How many instructions later a value is next read.
    fn distance(&self, value: Value) -> u32 {
        let next = self.lives.next_use(value, self.at);
        let Some(&Loop { span: [enter, again], .. }) = self.loops.last() else {
            return next.map_or(u32::MAX, |next| next - self.at);
        };
        let first = self
            .lives
            .next_use(value, enter + 1)
            .filter(|&first| first <= again && !self.lives.ends_by(value, again));
        match (next, first) {
            (Some(next), _) if next <= again => next - self.at,
            (_, Some(first)) => again - self.at + first - enter,
            _ => next.map_or(u32::MAX, |next| u32::MAX / 4 + next),
        }
    }

    /// A register for a value that is not taken and holds nothing. Those that the loop will want back come last.
    fn vacant(&self, value: Value) -> Option<Register> {
        let is_vacant = |&register: &Register| self.taken >> register & 1 == 0 && self.is_free(register);
        let is_spare = |register: &Register| {
            is_vacant(register)
                && self.loops.last().is_none_or(|open| open.state[usize::from(*register)].is_none())
        };
        let at_head = self
            .loops
            .last()
            .and_then(|open| open.state.iter().position(|held| held.is_some_and(|held| held.value == value)));
        let wish = self.hints[value.0 as usize].or(at_head.map(|register| register as Register));
        wish.filter(is_vacant)
            .or_else(|| self.file(value).find(is_spare))
            .or_else(|| self.file(value).find(is_vacant))
    }

    /// Takes a register for a value, and empties it.
    fn take(&mut self, value: Value) -> Register {
        let register = self.vacant(value).unwrap_or_else(|| {
            let wait = |&register: &Register| {
                let held = self.registers[usize::from(register)].expect("none is vacant");
                self.distance(held.value).saturating_mul(if held.is_saved { 2 } else { 1 })
            };
            self.file(value)
                .filter(|register| self.taken >> register & 1 == 0)
                .max_by_key(wait)
                .expect("few are taken")
        });
        self.evict(register, self.at);
        self.taken |= 1 << register;
        register
    }

    fn load(&mut self, value: Value) -> Register {
        self.register(value).unwrap_or_else(|| {
            let (register, home) = (self.take(value), self.home(value));
            self.copy(Place::Register(register), home, value);
            self.hold(register, value, true);
            register
        })
    }

    fn address(&mut self, Memory { base, index, offset }: Memory) -> Place {
        let index = index.map(|(value, scale)| (self.load(value), scale));
        match base {
            Base::Pointer(pointer) => Place::Memory(self.load(pointer), index, offset),
            Base::Buffer => Place::Memory(RSP, index, offset),
            Base::Home(value) => {
                self.register(value).into_iter().for_each(|register| self.save(register));
                match self.home(value) {
                    Place::Memory(base, _, start) => Place::Memory(base, None, start + offset),
                    Place::Constants(start) => Place::Constants(start + offset),
                    Place::Register(_) => unreachable!("a home is in memory"),
                }
            }
        }
    }

    /// Orders the arguments so that one that is overwritten is no longer needed, and one in memory can stay there.
    fn arrange(&self, inst: &mut Inst, form: &'static Form) -> &'static Form {
        let is_held = |value: Value| self.register(value).is_some();
        let is_spent = |value: Value| is_held(value) && self.lives.ends_by(value, self.at);
        let args = inst.args.clone();
        if let Some([factor_last, addend_last]) = replacing_factor(form).filter(|_| !is_spent(args[0]))
            && let Some(spent) = (1..args.len()).find(|&at| is_spent(args[at]))
        {
            let other = args.get(3 - spent).copied();
            let is_addend_last = other.is_some() && !is_held(args[0]);
            let rest = if is_addend_last { [other, Some(args[0])] } else { [Some(args[0]), other] };
            inst.args = [args[spent]].into_iter().chain(rest.into_iter().flatten()).collect();
            return if is_addend_last { addend_last } else { factor_last };
        }
        if let [.., a, b] = args[..] {
            let overwrites = form.first == First::Updated && args.len() == 2;
            if if overwrites { !is_spent(a) && is_spent(b) } else { !is_held(a) && is_held(b) } {
                inst.commute();
            }
        }
        form
    }

    fn form(&mut self, mut inst: Inst, form: &'static Form, length: u8, immediate: i32) {
        let form = self.arrange(&mut inst, form);
        self.taken = inst
            .reads()
            .filter_map(|value| self.register(value))
            .fold(0, |taken, register| taken | 1 << register);
        let (memory, updates) =
            (inst.memory.map(|memory| self.address(memory)), form.first == First::Updated);
        let mut places = SmallVec::<[Place; 4]>::new();
        for (argument, &value) in inst.args.iter().enumerate() {
            let fits =
                inst.foldable().is_some_and(|(at, bytes)| at == argument && bytes <= self.code.bytes(value));
            let end = self.loops.last().map_or(u32::MAX, |open| open.span[1]);
            let is_worth_loading = || {
                self.lives.next_use(value, self.at + 1).is_some_and(|next| next < end)
                    && self.vacant(value).is_some()
            };
            let stays = updates && argument == 0 || fits && !is_worth_loading();
            places.push(if stays { self.place(value) } else { Place::Register(self.load(value)) });
        }
        if let [result] = inst.results[..] {
            let is_spent = |this: &Self, value: Value| this.lives.ends_by(value, this.at);
            let register = match places.first() {
                Some(&Place::Register(register)) if updates && is_spent(self, inst.args[0]) => register,
                Some(&first) if updates => {
                    let register = self.take(result);
                    self.copy(Place::Register(register), first, inst.args[0]);
                    register
                }
                _ => {
                    for value in
                        inst.reads().filter(|&value| is_spent(self, value)).collect::<SmallVec<[Value; 4]>>()
                    {
                        self.register(value)
                            .into_iter()
                            .for_each(|register| self.registers[usize::from(register)] = None);
                    }
                    self.taken = 0;
                    self.take(result)
                }
            };
            self.hold(register, result, false);
            places.insert_many(0, (!updates).then_some(Place::Register(register)));
            places[0] = Place::Register(register);
        }
        for (at, operand) in form.operands().iter().enumerate() {
            match memory {
                _ if operand.file == File::Mask => places.insert(at, Place::Register(GATE)),
                Some(place) if operand.allows_memory => places.insert(at, place),
                _ => {}
            }
        }
        self.out.add(form, length, &places, immediate);
    }

    fn double(&mut self, inst: &Inst, which: usize, length: u8, is_high: bool) {
        let ([rax, rdx], [a, b]) = ([RAX, RDX].map(Place::Register), [0, 1].map(|at| inst.args[at]));
        self.evict(RAX, self.at);
        self.evict(RDX, self.at);
        let (first, second) = (self.place(a), self.place(b));
        self.copy(rax, first, a);
        match which {
            2 => self.out.add(&LOGIC[2], 4, &[rdx, rdx], 0),
            3 => {
                self.out.add(&MOV, 8, &[rdx, rax], 0);
                self.out.add(&SHIFT_CONSTANT[2], length, &[rdx], i32::from(length) * 8 - 1);
            }
            _ => {}
        }
        self.out.add(&DOUBLE[which], length, &[second], 0);
        self.hold(if is_high { RDX } else { RAX }, inst.results[0], false);
    }
}
