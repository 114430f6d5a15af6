//! Loops and branches. The first path to reach a place says what the registers hold there, and the others follow it.

use super::{Allocator, Held, Registers};
use crate::jit::x86::code::{Inst, Value};
use crate::jit::x86::encode::{Label, Register, When};

/// The registers of each file that a loop's carried values leave for the others.
const WORKING: usize = 3;

pub struct Loop {
    pub span: [u32; 2],
    /// The registers at its head, and so after it too.
    pub state: Registers,
    head: Label,
    exit: Label,
}

#[derive(Clone, Copy)]
pub struct Branch {
    start: u32,
    /// The registers at the start of the other path, and then at the join.
    state: Registers,
    otherwise: Label,
    join: Label,
    /// Whether the other path does anything.
    is_used: bool,
}

impl Allocator<'_> {
    /// Puts a value in a register that a state has free, and in this one if it can.
    fn settle(&self, state: &mut Registers, held: Held, wish: Option<Register>) {
        let is_free = |&register: &Register| state[usize::from(register)].is_none();
        let is_idle = |register: &Register| is_free(register) && self.is_free(*register);
        let file = self.file(held.value);
        let register = wish.filter(is_free).or(file.clone().find(is_idle)).or(file.clone().find(is_free));
        state[usize::from(register.expect("a state has room"))] = Some(held);
    }

    pub(super) fn enter(&mut self, inst: &Inst, skip: Option<When>) {
        let (code, at) = (self.code, self.at);
        let (again, demand) = (self.lives.closers[at as usize], self.lives.demand(code, at));
        let (mut state, closer): (Registers, _) = ([None; _], &code.insts[again as usize]);
        for (file, pressure) in demand.pressure.into_iter().enumerate() {
            let is_own = |&value: &Value| code.is_int(value) == (file == 0);
            let room = if file == 0 { 15 } else { usize::from(self.width / 2) };
            let params =
                inst.results.iter().zip(&inst.args).filter(|pair| is_own(pair.0)).take(room - WORKING);
            // A carried value has its register at the head, even if it ends before the busiest instruction.
            let pressure = pressure.max(params.clone().count());
            let mut kept: Vec<Value> = demand.invariants.iter().copied().filter(is_own).collect();
            let is_crowded = pressure + kept.len() > room;
            let idle = self.registers.iter().flatten().map(|held| held.value);
            let idle = idle.filter(|&value| {
                is_own(&value) && !self.lives.ends_by(value, again) && !kept.contains(&value)
            });
            kept.extend(idle.collect::<Vec<_>>());
            // What is not kept passes through a register when it is needed.
            kept.truncate(room.saturating_sub(pressure + usize::from(is_crowded)));
            let mut all: Vec<(Held, Option<Register>)> = Vec::new();
            for &value in &kept {
                let register = self.register(value);
                let was_saved =
                    register.and_then(|at| self.registers[usize::from(at)]).is_none_or(|held| held.is_saved);
                all.push((Held { value, is_saved: was_saved || is_crowded }, register));
            }
            all.extend(
                params.map(|(&value, &first)| (Held { value, is_saved: false }, self.register(first))),
            );
            all.sort_by_key(|(_, wish)| wish.is_none());
            let mut rest = Vec::new();
            for (held, wish) in all {
                match wish.filter(|&register| state[usize::from(register)].is_none()) {
                    Some(register) => state[usize::from(register)] = Some(held),
                    None => rest.push(held),
                }
            }
            rest.into_iter().for_each(|held| self.settle(&mut state, held, None));
        }
        for ((&param, &next), &last) in inst.results.iter().zip(&closer.args).zip(&closer.results) {
            match state.iter().position(|held| held.is_some_and(|held| held.value == param)) {
                Some(register) => self.hints[next.0 as usize] = Some(register as Register),
                // It stays in memory, in a place that the last value goes on to have.
                None => {
                    self.home(last);
                    self.homes[param.0 as usize] = self.homes[last.0 as usize];
                }
            }
        }
        self.conform(&state, (&inst.results, &inst.args), [at, at]);
        let (head, exit) = (self.out.label(), self.out.label());
        skip.into_iter().for_each(|when| self.out.jump(Some(when), exit));
        if demand.is_innermost {
            self.out.align(32);
        }
        self.out.bind(head);
        self.loops.push(Loop { span: [at, again], state, head, exit });
    }

    /// Brings the registers to the state of the innermost loop's head, which carries these values.
    fn conform_to_head(&mut self, values: &[Value]) {
        let Loop { span, state, .. } = self.loops[self.loops.len() - 1];
        self.conform(&state, (&self.code.insts[span[0] as usize].results, values), span);
    }

    pub(super) fn leave(&mut self, inst: &Inst, when: When) {
        let (stub, before) = (self.out.label(), self.registers);
        self.out.jump(Some(when), stub);
        self.out.step_aside();
        self.out.bind(stub);
        self.conform_to_head(&inst.args);
        self.out.jump(None, self.loops[self.loops.len() - 1].exit);
        self.out.resume();
        self.registers = before;
    }

    pub(super) fn again(&mut self, inst: &Inst, when: When) {
        self.conform_to_head(&inst.args);
        let Loop { span, head, exit, .. } = self.loops.pop().expect("it closes a loop");
        self.out.jump(Some(when), head);
        self.out.bind(exit);
        let params = &self.code.insts[span[0] as usize].results;
        for held in self.registers.iter_mut().flatten() {
            held.value = params
                .iter()
                .position(|&param| param == held.value)
                .map_or(held.value, |at| inst.results[at]);
        }
    }

    pub(super) fn branch(&mut self, when: When) {
        let (otherwise, join) = (self.out.label(), self.out.label());
        self.out.jump(Some(!when), otherwise);
        self.branches.push(Branch { start: self.at, state: self.registers, otherwise, join, is_used: true });
    }

    pub(super) fn otherwise(&mut self, inst: &Inst) {
        let (join, last) = (self.lives.closers[self.at as usize], self.branches.len() - 1);
        let (results, Branch { start, state: before, otherwise, .. }) =
            (&self.code.insts[join as usize].results, self.branches[last]);
        let mut state = self.registers.map(|held| held.filter(|held| !self.lives.ends_by(held.value, join)));
        for (&value, &arg) in results.iter().zip(&inst.args) {
            if self.file(value).all(|register| state[usize::from(register)].is_some()) {
                let is_old = |register: &Register| {
                    state[usize::from(*register)].is_some_and(|held| !results.contains(&held.value))
                };
                let victim = self.file(value).find(is_old).expect("a branch has few results");
                state[usize::from(victim)] = None;
            }
            self.settle(&mut state, Held { value, is_saved: false }, self.register(arg));
        }
        self.conform(&state, (results, &inst.args), [start, join]);
        // If there is nothing to do on the other path, it is no more than a jump over this one.
        let agrees = |(now, then): (&Option<Held>, &Option<Held>)| now.is_none() || now == then;
        let stays = |held: &Held| {
            held.is_saved || self.lives.ends_by(held.value, join) || state.contains(&Some(*held))
        };
        let is_used = join > self.at + 1
            || !state.iter().zip(&before).all(agrees)
            || !before.iter().flatten().all(stays);
        if is_used {
            self.out.step_aside();
        }
        self.out.bind(otherwise);
        (self.branches[last].state, self.branches[last].is_used, self.registers) = (state, is_used, before);
    }

    pub(super) fn join(&mut self, inst: &Inst, has_returned: bool) {
        let Branch { start, state, join, is_used, .. } = self.branches.pop().expect("it closes a branch");
        if is_used {
            if !has_returned {
                self.conform(&state, (&inst.results, &inst.args), [start, self.at]);
                self.out.jump(None, join);
            }
            self.out.resume();
            self.out.bind(join);
        }
        self.registers = state;
    }
}
