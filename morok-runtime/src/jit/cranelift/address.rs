//! Turns offsets into addresses that cost a loop almost nothing.
//!
//! An offset is taken apart into multiples of other values. Those of each loop are added to the pointer in
//! that loop, and the constant is left to the instruction. The streams of an innermost loop then share one
//! index, and the vectors of a row one base.

use std::collections::BTreeMap;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use morok_core::ir::{Id, Op};

use super::Lowering;
use super::control::Counter;
use crate::jit::linear::summands;

/// The most nodes of an offset to take apart, since shared ones are visited again.
const FUEL: usize = 64;

/// Larger constants are added to the base, so that a lane's offset still fits an instruction.
const MOST_DISPLACEMENT: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) base: Value,
    pub(super) offset: i32,
}

/// A multiple of an integer, in bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Term {
    depth: usize,
    value: Value,
    is_signed: bool,
    scale: i64,
}

/// What one scope has computed for addresses.
#[derive(Default)]
pub(super) struct Sums {
    indices: BTreeMap<Vec<Term>, Value>,
    /// By the outer pointer and the index that was added to it.
    pointers: BTreeMap<(Value, Value), Value>,
}

impl Lowering<'_> {
    /// The place of an element. It must be asked for outside any `IF`.
    pub(super) fn address(&mut self, storage: Id, offset: Id) -> Address {
        let node = &self.ir[storage];
        let mut parts = vec![(offset, node.dtype.elem().bytes() as i64)];
        let (mut base, base_depth) = if let Op::Local = node.op {
            parts.push((node.src[1], 1));
            (self.scratch, 0)
        } else {
            (self.scalar(storage), self.depths.get(storage).unwrap_or(0))
        };
        let (terms, constant) = self.terms(parts);
        for terms in terms.chunk_by(|a, b| a.depth == b.depth) {
            let (index, depth) = (self.index(terms), terms[0].depth.max(base_depth));
            base = match self.scopes[depth].sums.pointers.get(&(base, index)) {
                Some(&pointer) => pointer,
                None => {
                    let pointer = self.at(depth).ins().iadd(base, index);
                    self.scopes[depth].sums.pointers.insert((base, index), pointer);
                    pointer
                }
            };
        }
        if constant.unsigned_abs() > MOST_DISPLACEMENT {
            return Address { base: self.builder.ins().iadd_imm_s(base, constant), offset: 0 };
        }
        Address { base, offset: constant as i32 }
    }

    /// A sum of multiples of nodes as terms, outermost first, and a constant. It wraps, as addresses do.
    fn terms(&mut self, mut parts: Vec<(Id, i64)>) -> (Vec<Term>, i64) {
        let (ir, mut scales, mut constant) = (self.ir, BTreeMap::<Id, i64>::new(), 0i64);
        let mut fuel = FUEL;
        while let Some((id, scale)) = parts.pop() {
            fuel = fuel.saturating_sub(1);
            if let Some(value) = self.known_scalar(id) {
                constant = constant.wrapping_add(scale.wrapping_mul(value.bits as i64));
            } else if let Some(summands) = summands(ir, id).filter(|_| fuel > 0) {
                parts.extend(summands.into_iter().map(|(id, by)| (id, scale.wrapping_mul(by))));
            } else {
                let total = scales.entry(id).or_default();
                *total = total.wrapping_add(scale);
            }
        }
        let mut terms = Vec::new();
        for (id, scale) in scales.into_iter().filter(|&(_, scale)| scale != 0) {
            let Counter { value, ahead } = self
                .counters
                .get(id)
                .flatten()
                .unwrap_or_else(|| Counter { value: self.scalar(id), ahead: 0 });
            let (depth, is_signed) = (self.depths.get(id).unwrap_or(0), ir[id].dtype.elem().is_signed());
            constant = constant.wrapping_add(scale.wrapping_mul(ahead));
            terms.push(Term { depth, value, is_signed, scale });
        }
        terms.sort_unstable();
        (terms, constant)
    }

    /// The sum of terms that belong to one scope.
    fn index(&mut self, terms: &[Term]) -> Value {
        let Term { depth, value, is_signed, scale } = terms[terms.len() - 1];
        if let Some(&index) = self.scopes[depth].sums.indices.get(terms) {
            return index;
        }
        let index = if let [earlier @ .., last] = terms
            && !earlier.is_empty()
        {
            let (earlier, last) = (self.index(earlier), self.index(&[*last]));
            self.at(depth).ins().iadd(earlier, last)
        } else {
            let (value, mut cursor) = (self.extend(value, is_signed, depth), self.at(depth));
            match scale {
                1 => value,
                _ if scale.count_ones() == 1 => {
                    let count = cursor.ins().iconst(I64, i64::from(scale.trailing_zeros()));
                    cursor.ins().ishl(value, count)
                }
                _ => cursor.ins().imul_imm_s(value, scale),
            }
        };
        self.scopes[depth].sums.indices.insert(terms.to_vec(), index);
        index
    }
}
