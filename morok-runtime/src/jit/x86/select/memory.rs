//! Loads and stores.

use morok_core::ir::{DType, Id, Op, OpSet};
use morok_core::scalar::{Alu, Elem};
use smallvec::smallvec;

use super::{Held, Parts, Selector, is_float, log};
use crate::jit::x86::code::{Inst, Memory, Value};
use crate::jit::x86::encode::When;
use crate::jit::x86::forms::*;

/// What an access is allowed to touch.
enum Gate {
    Open,
    Shut,
    Scalar(Id),
    Mask(Id),
}

impl Selector<'_> {
    fn access(&mut self, index: Id) -> (Memory, Gate) {
        let (ir, gate) = (self.ir, self.ir.gate(index));
        let gate = match self.uniform(gate) {
            Some(0) => Gate::Shut,
            Some(_) => Gate::Open,
            None if ir[gate].op == Op::Splat => Gate::Scalar(ir[gate].src[0]),
            None if ir[gate].dtype.lanes == 1 => Gate::Scalar(gate),
            None => Gate::Mask(gate),
        };
        (self.address(ir.storage(index), ir[index].src[1]), gate)
    }

    pub(super) fn prefetch(&mut self, id: Id) {
        let memory = self.address(self.ir.storage(self.ir[id].src[0]), self.ir[id].src[1]);
        self.effect(Inst::new(&PREFETCH, 4, &[]).at(memory));
    }

    pub(super) fn scalar_load(elem: Elem) -> Inst {
        match (elem.bytes() as u8, elem.is_signed()) {
            (bytes, _) if is_float(elem) => Inst::new(&TO_VECTOR[log(bytes) - 2], 16, &[]),
            (bytes @ 4.., _) => Inst::new(&MOV, bytes, &[]),
            (bytes, true) => Inst::new(&SIGN_EXTEND[log(bytes)], 4, &[]),
            (bytes, false) => Inst::new(&ZERO_EXTEND[log(bytes)], 4, &[]),
        }
    }

    /// The bytes in memory of each register of a vector.
    fn part_bytes(&self, dtype: DType) -> u8 {
        (dtype.bytes() / self.count(dtype) as u32) as u8
    }

    pub(super) fn read(&mut self, memory: Memory, dtype: DType) -> Parts {
        if dtype.lanes == 1 {
            return smallvec![self.here(Self::scalar_load(dtype.elem()).at(memory))];
        }
        let bytes = self.part_bytes(dtype);
        let part = |part: usize| {
            let elements = self.read_low(memory.plus(part * usize::from(bytes)), bytes);
            self.unpack(elements, dtype)
        };
        (0..dtype.bytes() as usize / usize::from(bytes)).map(part).collect()
    }

    /// Reads 4 bytes or more into the low end of a vector register.
    pub(super) fn read_low(&mut self, memory: Memory, bytes: u8) -> Value {
        let load = if bytes < 16 {
            Inst::new(&TO_VECTOR[log(bytes) - 2], 16, &[])
        } else {
            Inst::new(&MOVE, bytes, &[])
        };
        self.here(load.at(memory))
    }

    /// A vector from its elements as they are in memory.
    fn unpack(&mut self, elements: Value, dtype: DType) -> Value {
        let bytes = self.lane_bytes(dtype);
        let lanes = self.extend(elements, [dtype.elem().bytes() as u8, bytes], dtype.elem().is_signed());
        let zero = self.repeated(8, 0);
        if dtype.is_bool() { self.apply(&ISUB[log(bytes)], &[zero, lanes]) } else { lanes }
    }

    /// The other way.
    pub(super) fn pack(&mut self, x: Value, dtype: DType) -> Value {
        let bytes = self.lane_bytes(dtype);
        let lanes = if dtype.is_bool() { self.with_bits(Alu::And, x, bytes, 1) } else { x };
        self.compact(lanes, [dtype.elem().bytes() as u8, bytes], dtype.elem().is_signed())
    }

    pub(super) fn load(&mut self, id: Id) -> Parts {
        let (ir, node, dtype) = (self.ir, &self.ir[id], self.ir[id].dtype);
        let ((memory, gate), count) = (self.access(node.src[0]), self.count(dtype));
        let fallback = node.src.get(1).map_or(Held::Known(smallvec![0]), |&fallback| self.held(fallback));
        let fallback = self.in_parts(fallback, dtype, count);
        // Parts of scratch may share their bytes.
        let storage = ir.storage(node.src[0]);
        let is_written = self.written.contains(storage) || ir[storage].op == Op::Local;
        if is_written {
            self.store_waiting();
        }
        match gate {
            Gate::Open => {
                let loaded = self.read(memory, dtype);
                if dtype.lanes == 1 {
                    let origin = (memory, is_written.then_some(self.stores));
                    self.loads.insert((loaded[0], dtype.elem().bytes()), origin);
                }
                loaded
            }
            Gate::Shut => fallback,
            // A branch on data may be hard to predict, so the load goes to zeros instead.
            Gate::Scalar(gate)
                if ir.reaches(gate, OpSet::MEMORY)
                    && fallback.iter().all(|&part| self.code.is_zero(part)) =>
            {
                let zeros = self.code.constant(self.width, vec![0; 2 * usize::from(self.width)]);
                let (test, place, idle) =
                    (self.test(gate), self.pointer(memory), self.pointer(Memory::home(zeros)));
                let pointer = self.choose(test, place, idle);
                self.read(Memory::at(pointer), dtype)
            }
            Gate::Scalar(gate) => {
                let test = self.test(gate);
                self.either(test, |this| this.read(memory, dtype), |_| fallback)
            }
            Gate::Mask(gate) => {
                let (loaded, bytes) = (self.read_masked(memory, dtype, gate), self.lane_bytes(dtype));
                if fallback.iter().all(|&part| self.code.is_zero(part)) {
                    return loaded;
                }
                let masks = self.in_parts(self.held(gate), ir[gate].dtype, count);
                (0..count)
                    .map(|part| self.blend(self.width, bytes, masks[part], [loaded[part], fallback[part]]))
                    .collect()
            }
        }
    }

    /// Whether one instruction moves the lanes of a mask.
    fn has_masked_moves(&self, dtype: DType) -> bool {
        self.has_evex() || dtype.elem().bytes() >= 4
    }

    /// The length of the masked move of one register of a vector. It is shorter if only the first lanes are known to be on,
    /// and so crosses fewer cache lines. It is 0 if none is.
    fn masked_length(&self, dtype: DType, gate: Id, part: usize) -> u8 {
        let (whole, each) = (self.part_bytes(dtype), dtype.lanes as usize / self.count(dtype));
        let Some(lanes) = self.known(gate) else { return whole };
        let last = lanes[part * each..][..each].iter().rposition(|&lane| lane == 1);
        last.map_or(0, |last| {
            ((last + 1) * dtype.elem().bytes()).next_power_of_two().max(16).min(whole.into()) as u8
        })
    }

    fn read_masked(&mut self, memory: Memory, dtype: DType, gate: Id) -> Parts {
        if let Some(runs) = self.runs(gate, dtype).filter(|_| !self.has_masked_moves(dtype)) {
            let mut groups = vec![self.filled(16, 8, |_| 0); (dtype.bytes() as usize).div_ceil(16)];
            for (start, bytes) in runs {
                let (place, group) = (memory.plus(start), &mut groups[start / 16]);
                *group = match bytes {
                    16.. => self.read_low(place, bytes),
                    _ => self.here(
                        Inst::new(&INSERT[log(bytes)], 16, &[*group])
                            .at(place)
                            .with(start as i32 % 16 / i32::from(bytes)),
                    ),
                };
            }
            let elements = self.join_groups(groups, 1)[0];
            return smallvec![self.unpack(elements, dtype)];
        }
        if !self.has_masked_moves(dtype) {
            let is_whole = self.all(gate);
            let by_lanes = |this: &mut Self| {
                let zeros = this.repeated(8, 0);
                this.write(Memory::BUFFER, &[zeros], dtype);
                this.copy_lanes([memory, Memory::BUFFER], dtype.elem(), gate);
                this.read(Memory::BUFFER, dtype)
            };
            return self.either(is_whole, |this| this.read(memory, dtype), by_lanes);
        }
        let (masks, bytes) =
            (self.in_parts(self.held(gate), self.ir[gate].dtype, self.count(dtype)), self.part_bytes(dtype));
        let part = |(part, mask): (usize, Value)| {
            let (memory, length) =
                (memory.plus(part * usize::from(bytes)), self.masked_length(dtype, gate, part));
            let (before, load) = match self.has_evex() {
                _ if length == 0 => return self.repeated(8, 0),
                true => {
                    let load = Inst::new(&GATED_LOAD[log(dtype.elem().bytes() as u8)], length, &[]);
                    (Some(self.gate(mask, self.lane_bytes(dtype))), load)
                }
                false => (None, Inst::new(&MASKED_LOAD, length, &[mask])),
            };
            // The zeros above a short load are part of its value.
            let elements = self.fresh(bytes.max(16), self.scopes.len() - 1);
            before.into_iter().for_each(|gate| self.effect(gate));
            self.effect(Inst { results: smallvec![elements], ..load.at(memory) });
            self.unpack(elements, dtype)
        };
        masks.into_iter().enumerate().map(part).collect()
    }

    /// Copies the elements that a mask has, one by one.
    fn copy_lanes(&mut self, places: [Memory; 2], elem: Elem, mask: Id) {
        let (bits, [from, to]) = (self.mask_bits(mask), places.map(|memory| self.pointer(memory)));
        let bytes = elem.bytes() as u8;
        let firsts = if bits.each == 1 {
            bits.value
        } else {
            self.pure(Inst::new(&LOGIC_CONSTANT[0], 4, &[bits.value]).with(0x5555_5555))
        };
        self.for_each_bit(firsts, |this, bit| {
            let lane = if bits.each == 1 {
                bit
            } else {
                this.pure(Inst::new(&SHIFT_CONSTANT[1], 4, &[bit]).with(1))
            };
            let [from, to] =
                [from, to].map(|pointer| Memory { index: Some((lane, bytes)), ..Memory::at(pointer) });
            let element = this.here(Self::scalar_load(elem).at(from));
            this.effect(Inst::new(&STORE_INT[log(bytes)], 4, &[element]).at(to));
        });
    }

    pub(super) fn write(&mut self, memory: Memory, value: &[Value], dtype: DType) -> Parts {
        let bytes = self.part_bytes(dtype);
        for (part, &x) in value.iter().enumerate() {
            let x = if dtype.lanes > 1 { self.pack(x, dtype) } else { x };
            self.write_low(memory.plus(part * usize::from(bytes)), x, bytes);
        }
        Parts::new()
    }

    /// Writes the low bytes of a register.
    pub(super) fn write_low(&mut self, memory: Memory, x: Value, bytes: u8) {
        let store = match bytes {
            _ if self.code.is_int(x) => Inst::new(&STORE_INT[log(bytes)], 4, &[x]),
            4 | 8 => Inst::new(&FROM_VECTOR[log(bytes) - 2], 16, &[x]),
            _ => Inst::new(&STORE, bytes, &[x]),
        };
        self.effect(store.at(memory));
    }

    pub(super) fn store(&mut self, id: Id) {
        let src = &self.ir[id].src;
        let ((memory, gate), value, dtype) = (self.access(src[0]), self.parts(src[1]), self.ir[src[1]].dtype);
        self.stores += 1;
        if matches!(gate, Gate::Shut) || matches!(gate, Gate::Open) && self.wait_to_store(memory, src[1]) {
            return;
        }
        self.store_waiting();
        let whole = |this: &mut Self| this.write_whole(memory, &value, dtype, src.get(2).copied());
        match gate {
            Gate::Open | Gate::Shut => _ = whole(self),
            Gate::Scalar(gate) => {
                let test = self.test(gate);
                self.either(test, whole, |_| Parts::new());
            }
            Gate::Mask(gate) if self.has_evex() && src.len() == 2 => {
                _ = self.write_masked(memory, &value, dtype, gate)
            }
            Gate::Mask(gate) if self.known(gate).is_some() => {
                _ = self.write_masked(memory, &value, dtype, gate)
            }
            // AMD's processors run AVX2's masked store in microcode, so it pays to test for a full mask first.
            Gate::Mask(gate) => {
                let is_whole = self.all(gate);
                self.either(is_whole, whole, |this| this.write_masked(memory, &value, dtype, gate));
            }
        }
    }

    fn write_masked(&mut self, memory: Memory, value: &[Value], dtype: DType, gate: Id) -> Parts {
        if let Some(runs) = self.runs(gate, dtype).filter(|_| !self.has_evex()) {
            for (start, bytes) in runs {
                let each = usize::from(self.part_bytes(dtype));
                let (x, at) = (self.pack(value[start / each], dtype), start % each);
                let piece = match (self.group(x, at / 16), at % 16 / 4) {
                    _ if bytes < 4 => {
                        self.pure(Inst::new(&ZERO_EXTEND[log(bytes)], 4, &[]).at(Memory::home(x).plus(at)))
                    }
                    (group, 0) => group,
                    (group, word) => {
                        self.pure(Inst::new(&PICK_IN_GROUPS, 16, &[group]).with((word | 3 << 2) as i32))
                    }
                };
                self.write_low(memory.plus(start), piece, bytes);
            }
            return Parts::new();
        }
        if !self.has_masked_moves(dtype) {
            self.write(Memory::BUFFER, value, dtype);
            self.copy_lanes([Memory::BUFFER, memory], dtype.elem(), gate);
            return Parts::new();
        }
        let (masks, bytes) =
            (self.in_parts(self.held(gate), self.ir[gate].dtype, value.len()), self.part_bytes(dtype));
        for (part, (&x, mask)) in value.iter().zip(masks).enumerate() {
            let (memory, x) = (memory.plus(part * usize::from(bytes)), self.pack(x, dtype));
            let bytes = self.masked_length(dtype, gate, part);
            if bytes == 0 {
                continue;
            } else if self.has_evex() {
                self.effect(self.gate(mask, self.lane_bytes(dtype)));
                self.effect(Inst::new(&GATED_STORE[log(dtype.elem().bytes() as u8)], bytes, &[x]).at(memory));
            } else {
                self.effect(Inst::new(&MASKED_STORE, bytes, &[mask, x]).at(memory));
            }
        }
        Parts::new()
    }

    /// If a mask is known, the start and the length of each piece of memory that it has. A piece starts at a multiple of its
    /// length, which is a power of two and at most a register's.
    fn runs(&self, gate: Id, dtype: DType) -> Option<Vec<(usize, u8)>> {
        let (lanes, each, mut runs) = (self.known(gate)?, dtype.elem().bytes(), Vec::new());
        let mut start = 0;
        while start < dtype.bytes() as usize {
            let is_on = |&bytes: &usize| {
                start % bytes == 0 && lanes[start / each..][..bytes / each].iter().all(|&lane| lane == 1)
            };
            let lengths = [32, 16, 8, 4, 2, 1]
                .into_iter()
                .filter(|bytes| (each..=self.part_bytes(dtype).into()).contains(bytes));
            let bytes = { lengths }.find(is_on);
            runs.extend(bytes.map(|bytes| (start, bytes as u8)));
            start += bytes.unwrap_or(each);
        }
        Some(runs)
    }

    /// Writes every lane: past the caches if `streaming` holds and the place is a multiple of 16.
    fn write_whole(&mut self, memory: Memory, value: &[Value], dtype: DType, streaming: Option<Id>) -> Parts {
        let (width, cached) = (self.width, |this: &mut Self| this.write(memory, value, dtype));
        let Some(wanted) = streaming
            .filter(|&when| self.uniform(when) != Some(0) && dtype.elem().bytes() >= 4 && dtype.lanes > 1)
        else {
            return cached(self);
        };
        self.code.streams = true;
        let in_pieces = |this: &mut Self, length: u8, otherwise: &dyn Fn(&mut Self) -> Parts| {
            let pointer = this.pointer(memory);
            let is_aligned =
                (Inst::new(&TEST_CONSTANT, 4, &[pointer]).with(i32::from(length) - 1), When::EQUAL);
            let stream = |this: &mut Self| {
                for start in (0..dtype.bytes() as usize).step_by(length.into()) {
                    let piece =
                        this.group(value[start / usize::from(width)], start % usize::from(width) / 16);
                    this.effect(Inst::new(&STREAM, length, &[piece]).at(memory.plus(start)));
                }
                Parts::new()
            };
            this.either(is_aligned, stream, otherwise)
        };
        let streamed = |this: &mut Self| in_pieces(this, width, &|this| in_pieces(this, 16, &cached));
        if self.uniform(wanted).is_some() {
            return streamed(self);
        }
        let (compare, when) = self.test(wanted);
        self.either((compare, !when), cached, streamed)
    }
}
