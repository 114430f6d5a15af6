//! Builds vectors, and moves their lanes about.

use std::cmp::Ordering;

use cranelift_codegen::ir::types::{I8, I8X16, I32, I32X4};
use cranelift_codegen::ir::{InstBuilder, Value};
use morok_core::ir::{DType, Id, Op};
use morok_core::scalar::Elem;

use super::emit::{Parts, filling, parts, register_type};
use super::{LANES, Lowering};

impl Lowering<'_> {
    /// A scalar as a lane of a vector of this type. A lane of a mask is all ones or all zeros.
    pub(super) fn as_lane(&mut self, scalar: Value, dtype: DType) -> Value {
        let (held, lane) = (self.type_of(scalar), register_type(dtype).lane_type());
        let scalar = match held.bits().cmp(&lane.bits()) {
            Ordering::Less => self.builder.ins().uextend(lane, scalar),
            Ordering::Greater => self.builder.ins().ireduce(lane, scalar),
            Ordering::Equal => scalar,
        };
        if dtype.is_bool() { self.builder.ins().ineg(scalar) } else { scalar }
    }

    pub(super) fn splat(&mut self, source: Id, dtype: DType) -> Parts {
        let scalar = self.scalar(source);
        let lane = self.as_lane(scalar, dtype);
        let vector = self.builder.ins().splat(register_type(dtype), lane);
        Parts::of(parts(dtype), |_| vector)
    }

    /// One lane of a vector, as a scalar.
    pub(super) fn lane(&mut self, vector: Parts, elem: Elem, lane: usize) -> Value {
        let each = self.type_of(vector[0]).lane_count() as usize;
        let scalar = self.builder.ins().extractlane(vector[lane / each], (lane % each) as u8);
        match (elem, self.type_of(scalar)) {
            (Elem::Bool, I8) => self.and_with(scalar, 1),
            (Elem::Bool, _) => {
                let bit = self.and_with(scalar, 1);
                self.builder.ins().ireduce(I8, bit)
            }
            _ if each <= LANES => scalar,
            _ if elem.is_signed() => self.builder.ins().sextend(I32, scalar),
            _ => self.builder.ins().uextend(I32, scalar),
        }
    }

    /// A vector of these scalars.
    pub(super) fn vectorize(&mut self, scalars: &[Value], dtype: DType) -> Parts {
        let lanes: Vec<Value> = scalars.iter().map(|&scalar| self.as_lane(scalar, dtype)).collect();
        let each = lanes.len() / parts(dtype);
        Parts::of(parts(dtype), |part| self.register(&lanes[part * each..][..each]))
    }

    fn register(&mut self, lanes: &[Value]) -> Value {
        let ty = filling(self.type_of(lanes[0]));
        let ins = self.builder.ins();
        let mut vector =
            if ty.lane_bits() < 32 { ins.splat(ty, lanes[0]) } else { ins.scalar_to_vector(ty, lanes[0]) };
        for (at, &lane) in lanes.iter().enumerate().skip(1) {
            vector = self.builder.ins().insertlane(vector, lane, at as u8);
        }
        vector
    }

    /// A `VECTORIZE`, which is a shuffle if its lanes come from one or two vectors.
    pub(super) fn gather(&mut self, id: Id) -> Parts {
        let (ir, node, mut vectors) = (self.ir, &self.ir[id], Vec::new());
        let pick = |&source: &Id| {
            let Op::Gep(list) = ir[source].op else { return None };
            let vector = Some(ir[source].src[0])
                .filter(|&vector| ir[vector].dtype.lanes as usize == LANES && node.src.len() == LANES)?;
            if !vectors.contains(&vector) {
                vectors.push(vector);
            }
            let number = vectors.iter().position(|&other| other == vector).filter(|&number| number < 2)?;
            Some(number * LANES + ir.values(list)[0] as usize)
        };
        if let Some(picks) = node.src.iter().map(pick).collect::<Option<Vec<usize>>>() {
            let sources = [self.value(vectors[0]), self.value(vectors[vectors.len() - 1])];
            return self.shuffle(sources, std::array::from_fn(|lane| picks[lane]));
        }
        let scalars: Vec<Value> = node.src.iter().map(|&source| self.scalar(source)).collect();
        self.vectorize(&scalars, node.dtype)
    }

    /// These lanes of two vectors laid end to end.
    pub(super) fn shuffle(&mut self, [a, b]: [Parts; 2], picks: [usize; LANES]) -> Parts {
        if a.len() == 1 {
            return self.shuffle_words(a[0], b[0], picks).into();
        }
        Parts::of(2, |part| {
            let [(first, low), (second, high)] = [picks[2 * part], picks[2 * part + 1]]
                .map(|pick| ([a, b][pick / LANES][pick / 2 % 2], pick % 2 * 2));
            self.shuffle_words(first, second, [low, low + 1, high + 4, high + 5])
        })
    }

    /// These 32-bit words of two registers laid end to end.
    pub(super) fn shuffle_words(&mut self, a: Value, b: Value, picks: [usize; 4]) -> Value {
        let sides = picks.map(|pick| pick / 4);
        // An SSE2 shuffle fills each half from one register, or interleaves the two. Cranelift has no other without SSSE3.
        let is_direct =
            sides[0] == sides[1] && sides[2] == sides[3] || picks == [0, 4, 1, 5] || picks == [2, 6, 3, 7];
        if cfg!(target_arch = "x86_64") && !is_direct {
            return self.shuffle_in_two_steps([a, b], picks);
        }
        let (ty, a, b) = (self.type_of(a), self.reinterpret(a, I8X16), self.reinterpret(b, I8X16));
        let bytes: [u8; 16] = std::array::from_fn(|byte| (picks[byte / 4] * 4 + byte % 4) as u8);
        let mask = self.builder.func.dfg.immediates.push(bytes[..].into());
        let shuffled = self.builder.ins().shuffle(a, b, mask);
        self.reinterpret(shuffled, ty)
    }

    /// The same, where a half takes a word from each register. The words of such halves are first brought together.
    fn shuffle_in_two_steps(&mut self, [a, b]: [Value; 2], picks: [usize; 4]) -> Value {
        let is_mixed = |lane: usize| picks[lane] / 4 != picks[lane ^ 1] / 4;
        let mut mixed: Vec<usize> = (0..4).filter(|&lane| is_mixed(lane)).map(|lane| picks[lane]).collect();
        mixed.sort_unstable();
        let words = std::array::from_fn(|lane| mixed[lane * mixed.len() / 4]);
        let together = self.shuffle_words(a, b, words);
        let rest = (0..4).find(|&lane| !is_mixed(lane)).map_or(together, |lane| [a, b][picks[lane] / 4]);
        let place = |lane: usize| match is_mixed(lane) {
            true => words.iter().position(|&word| word == picks[lane]).unwrap_or_default(),
            false => 4 + picks[lane] % 4,
        };
        self.shuffle_words(together, rest, std::array::from_fn(place))
    }

    /// Lanes, extended to twice their size.
    pub(super) fn widen(&mut self, x: Value, is_signed: bool) -> Parts {
        Parts::of(2, |part| match (part, is_signed) {
            (0, true) => self.builder.ins().swiden_low(x),
            (0, false) => self.builder.ins().uwiden_low(x),
            (_, true) => self.builder.ins().swiden_high(x),
            (_, false) => self.builder.ins().uwiden_high(x),
        })
    }

    /// The low halves of 64-bit lanes.
    pub(super) fn narrow(&mut self, x: Parts) -> Value {
        let halves = self.shuffle_words(x[0], x[1], [0, 2, 4, 6]);
        self.reinterpret(halves, I32X4)
    }

    /// Applies a scalar operation to the operands, or to each lane of them. It must keep the size of a lane.
    pub(super) fn by_lanes(
        &mut self,
        operands: &[Value],
        mut operation: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let ty = self.type_of(operands[0]);
        if !ty.is_vector() {
            return operation(self, operands);
        }
        let result = |lane: u8| {
            let scalars: Vec<Value> =
                operands.iter().map(|&x| self.builder.ins().extractlane(x, lane)).collect();
            operation(self, &scalars)
        };
        let lanes: Vec<Value> = (0..ty.lane_count() as u8).map(result).collect();
        self.register(&lanes)
    }
}
