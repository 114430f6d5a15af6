//! Builds vectors, and moves their lanes about.

use morok_core::ir::{DType, Id, Op};
use morok_core::scalar::Elem;
use smallvec::smallvec;

use super::combine::ZERO;
use super::{Parts, Selector, is_float, log};
use crate::jit::x86::code::{Inst, Memory, Value};
use crate::jit::x86::forms::*;

/// The 32-bit words in 16 bytes. The cheapest shuffles stay within such *groups*.
const GROUP: usize = 4;
const GROUP_BYTES: usize = 16;
/// With more rounds of shuffles than this, narrow lanes move one at a time.
const MOST_ROUNDS: usize = 4;

/// Four numbers of two bits as an immediate.
fn selection(picks: impl Iterator<Item = usize>) -> i32 {
    picks.take(4).zip([0, 2, 4, 6]).map(|(pick, shift)| (pick as i32 & 3) << shift).sum()
}

impl Selector<'_> {
    /// The place in their families of the forms that split and join vectors of this length.
    fn halving(&self, length: u8) -> usize {
        if self.has_evex() { usize::from(length / 32) } else { 0 }
    }

    pub(super) fn high_half(&mut self, x: Value, length: u8) -> Value {
        self.pure(Inst::new(&EXTRACT_HALF[self.halving(length)], length, &[x]).with(1))
    }

    pub(super) fn join(&mut self, halves: [Value; 2], length: u8) -> Value {
        self.pure(Inst::new(&INSERT_HALF[self.halving(length)], length, &halves).with(1))
    }

    /// So many registers, from groups of 16 bytes.
    pub(super) fn join_groups(&mut self, mut vectors: Vec<Value>, count: usize) -> Vec<Value> {
        let mut length = 32;
        while vectors.len() > count {
            vectors = vectors.chunks(2).map(|halves| self.join([halves[0], halves[1]], length)).collect();
            length *= 2;
        }
        vectors
    }

    /// The 16 bytes of a vector with this number.
    pub(super) fn group(&mut self, mut x: Value, group: usize) -> Value {
        for length in [64, 32].into_iter().filter(|length| group & usize::from(length / 32) != 0) {
            x = self.high_half(x, length);
        }
        x
    }

    /// A scalar as the bits of a lane.
    fn as_lane(&mut self, scalar: Value, elem: Elem) -> Value {
        if elem == Elem::Bool { self.pure(Inst::new(&NEG, 4, &[scalar])) } else { scalar }
    }

    /// A vector with a scalar in its first lane.
    fn in_vector(&mut self, scalar: Value, elem: Elem) -> Value {
        if is_float(elem) {
            scalar
        } else {
            self.pure(Inst::new(&TO_VECTOR[usize::from(elem.bytes() == 8)], 16, &[scalar]))
        }
    }

    pub(super) fn splat(&mut self, id: Id) -> Parts {
        let (dtype, scalar) = (self.ir[id].dtype, self.value(self.ir[id].src[0]));
        let lane = self.as_lane(scalar, dtype.elem());
        let first = self.in_vector(lane, dtype.elem());
        smallvec![self.apply(&BROADCAST[log(self.lane_bytes(dtype))], &[first]); self.count(dtype)]
    }

    /// One lane of a vector, as a scalar.
    pub(super) fn lane(&mut self, vector: Id, lane: usize) -> Value {
        let dtype = self.ir[vector].dtype;
        if dtype.is_bool() {
            let bits = self.mask_bits(vector);
            let shifted = self.pure(
                Inst::new(&SHIFT_CONSTANT[1], 8, &[bits.value]).with(lane as i32 * i32::from(bits.each)),
            );
            return self.pure(Inst::new(&LOGIC_CONSTANT[0], 4, &[shifted]).with(1));
        }
        let parts = self.parts(vector);
        self.lane_of(&parts, dtype, lane)
    }

    pub(super) fn lane_of(&mut self, vector: &[Value], dtype: DType, lane: usize) -> Value {
        let (offset, width) = (lane * usize::from(self.lane_bytes(dtype)), usize::from(self.width));
        let (part, offset, elem) = (vector[offset / width], offset % width, dtype.elem());
        if !is_float(elem) {
            return self.pure(Self::scalar_load(elem).at(Memory::home(part).plus(offset)));
        }
        match (self.group(part, offset / 16), offset % 16 / 4) {
            (group, 0) => group,
            (group, word) => self.pure(Inst::new(&PICK_IN_GROUPS, 16, &[group]).with(selection(word..))),
        }
    }

    /// A `VECTORIZE`, which is a shuffle if its lanes come from a few vectors.
    pub(super) fn vectorize(&mut self, id: Id) -> Parts {
        let (ir, node) = (self.ir, &self.ir[id]);
        let is_narrow = node.dtype.elem().is_int() && node.dtype.elem().bytes() < 4;
        let pick = |&source: &Id| match ir[source].op {
            Op::Gep(list) if ir[ir[source].src[0]].dtype == node.dtype || is_narrow => {
                Some((ir[source].src[0], ir.values(list)[0] as usize))
            }
            _ => None,
        };
        if let Some(picks) = node.src.iter().map(pick).collect::<Option<Vec<_>>>() {
            if self.lane_bytes(node.dtype) >= 4 && picks.iter().all(|pick| ir[pick.0].dtype == node.dtype) {
                return self.shuffle(&picks, node.dtype);
            }
            if is_narrow && let Some(vector) = self.shuffle_bytes(&picks, node.dtype) {
                return smallvec![vector];
            }
        }
        let scalars: Vec<Value> = node.src.iter().map(|&source| self.value(source)).collect();
        self.load_together(&scalars, node.dtype).unwrap_or_else(|| self.assemble(&scalars, node.dtype))
    }

    /// A vector of these scalars.
    pub(super) fn assemble(&mut self, scalars: &[Value], dtype: DType) -> Parts {
        let (elem, long) = (dtype.elem(), self.lane_bytes(dtype));
        // Narrow elements are put side by side first, which an instruction can do from memory.
        let bytes = elem.bytes() as u8;
        let mut vectors = Vec::new();
        for scalars in scalars.chunks(usize::from(16 / bytes)) {
            let lanes: Vec<Value> = scalars.iter().map(|&scalar| self.as_lane(scalar, elem)).collect();
            let form =
                [(Elem::F32, &INSERT_F32), (Elem::F64, &INSERT_F64)].into_iter().find(|pair| pair.0 == elem);
            let (form, shift) = form.map_or((&INSERT[log(bytes)], 0), |pair| (pair.1, 4));
            let first = self.in_vector(lanes[0], elem);
            let insert = |vector, (at, &lane): (usize, &Value)| {
                self.pure(Inst::new(form, 16, &[vector, lane]).with((at as i32) << shift))
            };
            vectors.push(lanes.iter().enumerate().skip(1).fold(first, insert));
        }
        self.join_groups(vectors, self.count(dtype))
            .into_iter()
            .map(|vector| self.extend(vector, [bytes, long], elem.is_signed() || dtype.is_bool()))
            .collect()
    }

    /// A vector of these lanes of other vectors of its type.
    pub(super) fn shuffle(&mut self, picks: &[(Id, usize)], dtype: DType) -> Parts {
        let (each, words) = (usize::from(self.lane_bytes(dtype) / 4), usize::from(self.width / 4));
        let mut all = Vec::new();
        for &(vector, lane) in picks {
            let parts = self.parts(vector);
            all.extend((lane * each..(lane + 1) * each).map(|word| (parts[word / words], word % words)));
        }
        all.chunks(words).map(|picks| self.pick(picks)).collect()
    }

    /// A vector of narrow integers from these lanes of others, whose lanes may have any width. Each round brings to every group
    /// one of the groups that it needs, and picks bytes within those.
    fn shuffle_bytes(&mut self, picks: &[(Id, usize)], dtype: DType) -> Option<Value> {
        let (bytes, long) = (dtype.elem().bytes(), usize::from(self.lane_bytes(dtype)));
        let places: Vec<(Value, usize)> = picks
            .iter()
            .map(|&(vector, lane)| {
                (self.value(vector), lane * usize::from(self.lane_bytes(self.ir[vector].dtype)))
            })
            .collect();
        let group_of = |&(source, byte): &(Value, usize)| (source, byte / GROUP_BYTES);
        let needed = |places: &[(Value, usize)]| {
            let mut groups = Vec::from_iter(places.iter().map(group_of));
            groups.sort_unstable();
            groups.dedup();
            groups
        };
        let needed: Vec<_> = places.chunks(GROUP_BYTES / long).map(needed).collect();
        let rounds = needed.iter().map(Vec::len).max().filter(|&rounds| rounds <= MOST_ROUNDS)?;
        // A signed element goes to the top of its lane, from where a shift extends it.
        let spare = if dtype.elem().is_signed() { long - bytes } else { 0 };
        let mut picked = Vec::new();
        for round in 0..rounds {
            let groups = needed.iter().map(|groups| groups[round.min(groups.len() - 1)]);
            let words =
                groups.flat_map(|(source, group)| (0..GROUP).map(move |word| (source, group * GROUP + word)));
            let whole = self.pick(&Vec::from_iter(words));
            let numbers = self.filled(self.width, 1, |at| {
                let (place, byte) = (&places[at / long], (at % long).checked_sub(spare));
                let is_here = needed[at / GROUP_BYTES].get(round) == Some(&group_of(place));
                byte.filter(|&byte| is_here && byte < bytes)
                    .map_or(ZERO, |byte| (place.1 % GROUP_BYTES + byte) as u64)
            });
            picked.push(self.apply(&PICK_BYTES, &[whole, numbers]));
        }
        let lanes = picked.into_iter().reduce(|a, b| self.apply(&VLOGIC[1], &[a, b]))?;
        Some(self.shift(2, long as u8, lanes, 8 * spare as u32))
    }

    /// A register of these 32-bit words of other registers.
    pub(super) fn pick(&mut self, picks: &[(Value, usize)]) -> Value {
        let (a, count) = (picks[0].0, picks.len());
        let Some(b) = picks.iter().map(|pick| pick.0).rfind(|&source| source != a) else {
            return self.permute(a, &picks.iter().map(|pick| pick.1).collect::<Vec<_>>());
        };
        let is = |pattern: &dyn Fn(usize) -> (Value, usize)| (0..count).all(|at| picks[at] == pattern(at));
        let (start, low) = (|at: usize| at / GROUP * GROUP, |at: usize| picks[at % GROUP].1 % GROUP);
        if let Some(half) =
            (0..2).find(|half| is(&|at| ([a, b][at % 2], start(at) + 2 * half + at % GROUP / 2)))
        {
            return self.apply(&INTERLEAVE[half], &[a, b]);
        }
        if is(&|at| ([a, b][at % GROUP / 2], start(at) + low(at))) {
            return self.apply_with(&PICK_PAIRS, &[a, b], selection((0..).map(low)));
        }
        if is(&|at| ([a, b][2 * at / count], at % (count / 2))) {
            return self.join([a, b], self.width);
        }
        let group = |at: usize| picks[start(at)].1 / GROUP;
        if !self.has_evex() && is(&|at| ([a, b][at / GROUP], group(at) * GROUP + at % GROUP)) {
            return self.apply_with(&PICK_GROUPS, &[a, b], (group(0) | (2 + group(GROUP)) << 4) as i32);
        }
        // The words that do not come from `b` are brought together first.
        let is_pair = picks.iter().all(|pick| [a, b].contains(&pick.0));
        if !is_pair {
            let rest: Vec<_> = picks.iter().map(|&pick| if pick.0 == b { picks[0] } else { pick }).collect();
            let rest = self.pick(&rest);
            return self.pick(
                &(0..count)
                    .map(|at| if picks[at].0 == b { picks[at] } else { (rest, at) })
                    .collect::<Vec<_>>(),
            );
        }
        if self.has_evex() {
            let numbers =
                self.filled(64, 4, |at| (picks[at].1 + count * usize::from(picks[at].0 == b)) as u64);
            return self.apply(&PICK_OF_TWO, &[a, numbers, b]);
        }
        // Two words of each group of either source can be gathered in one step, as can words that are in different places.
        let of = |source: Value| picks.iter().filter(move |pick| pick.0 == source).map(|pick| pick.1);
        let used = [a, b].map(|source| of(source).fold(0u8, |bits, word| bits | 1 << (word % GROUP)));
        let sides = |is_b: &dyn Fn(usize) -> bool| (0..count).map(|at| i32::from(is_b(at)) << at).sum();
        let (together, words): (Value, Vec<usize>) = if of(a).all(|word| of(b).all(|other| other != word)) {
            let sides = sides(&|at| of(b).any(|word| word == at));
            (self.apply_with(&PICK_BY_SIDE, &[a, b], sides), picks.iter().map(|pick| pick.1).collect())
        } else if used.iter().all(|bits| bits.count_ones() <= 2) {
            let chosen = used.map(|bits| [bits.trailing_zeros() as usize, bits.ilog2() as usize]);
            let place = |&(source, word): &(Value, usize)| {
                let side = usize::from(source == b);
                start(word) + 2 * side + usize::from(word % GROUP != chosen[side][0])
            };
            (
                self.apply_with(&PICK_PAIRS, &[a, b], selection(chosen.into_iter().flatten())),
                picks.iter().map(place).collect(),
            )
        } else {
            let own = |source: Value| {
                (0..count).map(|at| if picks[at].0 == source { picks[at].1 } else { at }).collect::<Vec<_>>()
            };
            let moved = [a, b].map(|source| self.permute(source, &own(source)));
            return self.apply_with(&PICK_BY_SIDE, &moved, sides(&|at| picks[at].0 == b));
        };
        self.permute(together, &words)
    }

    /// These words of one register.
    fn permute(&mut self, x: Value, words: &[usize]) -> Value {
        let is = |pattern: &dyn Fn(usize) -> usize| (0..words.len()).all(|at| words[at] == pattern(at));
        if is(&|at| at) {
            x
        } else if is(&|at| at / GROUP * GROUP + words[at % GROUP] % GROUP) {
            self.apply_with(&PICK_IN_GROUPS, &[x], selection(words.iter().copied()))
        } else if is(&|at| at / 8 * 8 + words[at % 8 / 2 * 2] % 8 / 2 * 2 + at % 2) {
            self.apply_with(&PICK_LONGS, &[x], selection(words.iter().step_by(2).map(|word| word / 2)))
        } else {
            let numbers = self.filled(self.width, 4, |at| words[at] as u64);
            self.apply(&PICK, &[numbers, x])
        }
    }
}
