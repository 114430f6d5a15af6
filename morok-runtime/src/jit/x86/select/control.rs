//! Loops, branches and checks.

use morok_core::ir::{DType, Id, Op, OpSet};
use morok_core::scalar::Elem;
use smallvec::smallvec;

use super::scalars::Test;
use super::{Held, Parts, Selector, is_float, log};
use crate::jit::linear::split_loop;
use crate::jit::x86::code::{Inst, Kind, Memory, Value, Values};
use crate::jit::x86::encode::When;
use crate::jit::x86::forms::{CLEAR_LOWEST, LOGIC_CONSTANT, STORE, STORE_INT, TZCNT};

/// A loop is written out if it has no more iterations than this, nor all of them a greater [weight](Selector::weight).
const WRITTEN_TRIPS: u64 = 16;
const WRITTEN_WEIGHT: usize = 256;

#[derive(Default)]
pub(super) struct Scope {
    pub number: u32,
    pub insts: Vec<Inst>,
    /// The depth of the innermost path of a branch. Nothing is moved out of that.
    pub floor: usize,
    /// If it is a loop, the multiples of its counter, each with its step. The first is the counter itself.
    pub inductions: Vec<(Value, Value)>,
    /// And the accumulators that it carries.
    carried: Vec<Id>,
}

impl Selector<'_> {
    /// Translates whole loops, and the nodes between them.
    pub(super) fn statements(&mut self, mut nodes: &[Id]) {
        while let [id, rest @ ..] = nodes {
            nodes = rest;
            if let Op::Range { .. } = self.ir[*id].op {
                let body;
                (body, nodes) = split_loop(self.ir, rest);
                self.range(*id, body);
            } else {
                self.statement(*id);
            }
        }
    }

    /// Roughly the instructions of so many copies of a loop's body, unless it must stay a loop.
    fn weight(&self, trips: u64, mut nodes: &[Id]) -> Option<usize> {
        let (ir, mut total) = (self.ir, 0);
        while let [id, rest @ ..] = nodes {
            let node = &ir[*id];
            nodes = rest;
            total += match node.op {
                Op::Exit => return None,
                Op::Range { .. } => {
                    let body;
                    (body, nodes) = split_loop(ir, rest);
                    self.weight(ir.as_int(ir.extent(*id))?.max(0) as u64, body)?
                }
                Op::Index if !ir.is_true(ir.gate(*id)) => 2 * self.count(node.dtype),
                Op::Index => self.count(node.dtype),
                Op::Patch(_) | Op::Check(_) => 4,
                Op::Load | Op::Store | Op::Splat => 0,
                _ if node.dtype.is_data() && (node.dtype.lanes > 1 || node.dtype.is_float()) => {
                    self.count(node.dtype)
                }
                _ => usize::from(node.dtype.is_data() && ir.reaches(*id, OpSet::MEMORY)),
            };
        }
        (trips <= WRITTEN_TRIPS).then(|| total * trips as usize).filter(|&weight| weight <= WRITTEN_WEIGHT)
    }

    fn open(&mut self, is_path: bool) -> usize {
        let (depth, floor) = (self.scopes.len(), self.scopes[self.scopes.len() - 1].floor);
        self.scopes_opened += 1;
        self.scopes.push(Scope {
            number: self.scopes_opened,
            floor: if is_path { depth } else { floor },
            ..Scope::default()
        });
        depth
    }

    /// What an accumulator has, if it has been set.
    pub(super) fn accumulator(&self, register: Id) -> Option<Held> {
        let held = self.held[self.places.get(register)?].clone();
        let is_stale =
            matches!(&held, Held::Parts(parts) if !parts.iter().all(|&part| self.is_at_hand(part)));
        (!is_stale).then_some(held)
    }

    /// The registers of what some accumulators have.
    fn carried(&mut self, registers: &[Id]) -> Values {
        registers.iter().flat_map(|&register| self.parts(register)).collect()
    }

    /// Gives each of some accumulators new values, which the scope at this depth defines.
    fn renew(&mut self, registers: &[Id], depth: usize) -> Values {
        let mut all = Values::new();
        for &register in registers {
            let dtype = self.ir[register].dtype;
            let bytes = if dtype.lanes > 1 {
                self.width
            } else if is_float(dtype.elem()) {
                16
            } else {
                8
            };
            let parts: Parts = (0..self.count(dtype)).map(|_| self.fresh(bytes, depth)).collect();
            all.extend(parts.iter().copied());
            self.hold(register, Held::Parts(parts));
        }
        all
    }

    fn range(&mut self, range: Id, body: &[Id]) {
        let (ir, extent) = (self.ir, self.ir.extent(range));
        let known = self.uniform(extent).map(|bits| (bits as i64).max(0) as u64);
        let never_leaves = || !body.iter().any(|&id| ir[id].op == Op::Exit && ir[id].src[1] == range);
        if let Some(trips) =
            known.filter(|&trips| trips <= 1 && never_leaves() || self.weight(trips, body).is_some())
        {
            for trip in 0..trips {
                self.hold(range, Held::Known(smallvec![trip]));
                self.statements(body);
            }
            return;
        }
        let writes = body.iter().filter(|&&id| ir[id].op == Op::Store && ir[ir[id].src[0]].op != Op::Index);
        let mut carried: Vec<Id> = writes.map(|&id| ir.storage(ir[id].src[0])).collect();
        carried.sort_unstable();
        carried.dedup();
        carried.retain(|&register| self.accumulator(register).is_some());
        let (trips, mut firsts, [zero, one]) =
            (self.wide(extent), self.carried(&carried), [0, 1].map(|bits| self.int(bits)));
        self.store_waiting();
        let depth = self.open(false);
        let (mut params, counter) = (self.renew(&carried, depth), self.fresh(8, depth));
        self.scopes[depth].inductions.push((counter, one));
        self.scopes[depth].carried.clone_from(&carried);
        self.hold(range, Held::Parts(smallvec![counter]));
        self.statements(body);
        self.store_waiting();

        let (mut nexts, inductions) = (self.carried(&carried), self.scopes[depth].inductions.clone());
        let mut again = None;
        for &(value, step) in &inductions {
            let sum = self.sum(value, step, 8);
            let next = self.here(sum);
            // If one that addresses use can end the loop, the counter may not be needed.
            let fits = |&step: &i64| step > 0 && ir[extent].max * i128::from(step) < 1 << 62;
            if let Some(step) = self.code.as_int(step).filter(|step| value == counter || fits(step)) {
                again = Some((next, step));
            }
            firsts.push(zero);
            params.push(value);
            nexts.push(next);
        }
        let (next, step) = again.expect("a loop has its counter");
        let end = self.times(trips, step);
        let (compare, when) = self.compare(next, end, 8, When::LESS);
        let mut insts = self.scopes.pop().expect("the loop is open").insts;
        // An early exit passes on the inductions too, which were not all known then.
        let mut nesting = 0;
        for inst in &mut insts {
            nesting += i32::from(matches!(inst.kind, Kind::Enter(_)))
                - i32::from(matches!(inst.kind, Kind::Again(_)));
            if nesting == 0 && matches!(inst.kind, Kind::Leave(_)) {
                inst.args.extend(inductions.iter().map(|induction| induction.0));
            }
        }
        let mut lasts = self.renew(&carried, depth - 1);
        lasts.extend(inductions.iter().map(|_| self.fresh(8, depth - 1)));
        let is_entered = known.is_some_and(|trips| trips > 0) || ir[extent].min > 0;
        let (guard, skip) = (!is_entered).then(|| self.compare(trips, zero, 8, !When::GREATER)).unzip();
        let enter = Inst { results: params, ..Inst::of(Kind::Enter(skip), &firsts) };
        let again = Inst { results: lasts, ..Inst::of(Kind::Again(when), &nexts) };
        self.scopes[depth - 1]
            .insts
            .extend(guard.into_iter().chain([enter]).chain(insts).chain([compare, again]));
    }

    pub(super) fn exit(&mut self, proceed: Id) {
        self.store_waiting();
        let ((compare, goes_on), carried) =
            (self.any(proceed), self.scopes[self.scopes.len() - 1].carried.clone());
        let values = self.carried(&carried);
        self.effect(compare);
        self.effect(Inst::of(Kind::Leave(!goes_on), &values));
    }

    /// The result of `usual` if the test holds, and else that of `rare`, which is kept out of the way.
    pub(super) fn either(
        &mut self,
        (compare, when): Test,
        usual: impl FnOnce(&mut Self) -> Parts,
        rare: impl FnOnce(&mut Self) -> Parts,
    ) -> Parts {
        let mut insts = vec![compare, Inst::of(Kind::If(when), &[])];
        let depth = self.open(true);
        let first = usual(self);
        insts.extend(self.scopes.remove(depth).insts.into_iter().chain([Inst::of(Kind::Else, &first)]));
        self.open(true);
        let second = rare(self);
        insts.extend(self.scopes.remove(depth).insts);
        let sizes: Vec<u8> =
            first.iter().zip(&second).map(|(&a, &b)| self.code.bytes(a).min(self.code.bytes(b))).collect();
        let results: Parts = sizes.into_iter().map(|bytes| self.fresh(bytes, depth - 1)).collect();
        insts.push(Inst { results: results[..].into(), ..Inst::of(Kind::Join, &second) });
        self.scopes[depth - 1].insts.extend(insts);
        results
    }

    /// Runs `visit` with the number of each bit that is set, from the lowest.
    pub(super) fn for_each_bit(&mut self, bits: Value, visit: impl FnOnce(&mut Self, Value)) {
        let (depth, zero) = (self.open(true), self.int(0));
        let left = self.fresh(8, depth);
        let bit = self.pure(Inst::new(&TZCNT, 8, &[left]));
        visit(self, bit);
        let next = self.pure(Inst::new(&CLEAR_LOWEST, 8, &[left]));
        let ((guard, skip), (compare, when)) =
            (self.compare(bits, zero, 8, When::EQUAL), self.compare(next, zero, 8, !When::EQUAL));
        let enter = Inst { results: smallvec![left], ..Inst::of(Kind::Enter(Some(skip)), &[bits]) };
        let again =
            Inst { results: smallvec![self.fresh(8, depth - 1)], ..Inst::of(Kind::Again(when), &[next]) };
        let body = self.scopes.remove(depth).insts;
        self.scopes[depth - 1].insts.extend([guard, enter].into_iter().chain(body).chain([compare, again]));
    }

    /// Ends the task with this fault unless `ok` holds in every lane.
    pub(super) fn check(&mut self, fault: u32, ok: Id, shown: &[Id]) {
        if self.uniform(ok) == Some(1) {
            return;
        }
        let holds = self.all(ok);
        let fail = |this: &mut Self| {
            for (at, &id) in shown.iter().enumerate() {
                let bits = this.first_failing(ok, id);
                this.effect(
                    Inst::new(&STORE_INT[3], 8, &[bits]).at(Memory::at(this.parameters[3]).plus(8 * at)),
                );
            }
            this.effect(Inst::of(Kind::Return(fault + 1), &[]));
            Parts::new()
        };
        self.either(holds, |_| Parts::new(), fail);
        // The accesses that it guards need not test it again.
        if let Held::Parts(parts) = self.held(ok) {
            self.checked
                .extend(parts.into_iter().map(|part| (part, self.scopes[self.scopes.len() - 1].number)));
        }
    }

    /// The bits of a number in the first lane where a mask is off.
    fn first_failing(&mut self, mask: Id, id: Id) -> Value {
        let (dtype, parts) = (self.ir[id].dtype, self.parts(id));
        if dtype.lanes == 1 {
            return if is_float(dtype.elem()) { self.float_bits(parts[0], dtype.elem()) } else { parts[0] };
        }
        for (part, &value) in parts.iter().enumerate() {
            self.effect(
                Inst::new(&STORE, self.width, &[value])
                    .at(Memory::BUFFER.plus(part * usize::from(self.width))),
            );
        }
        let (bits, bytes) = (self.mask_bits(mask), self.lane_bytes(dtype));
        let off = self.pure(Inst::new(&LOGIC_CONSTANT[2], 8, &[bits.value]).with(-1));
        let lane = self.pure(Inst::new(&TZCNT, 8, &[off]));
        let elem = [Elem::U8, Elem::U16, Elem::U32, Elem::U64][log(bytes)];
        self.read(Memory { index: Some((lane, bytes / bits.each)), ..Memory::BUFFER }, DType::value(elem))[0]
    }
}
