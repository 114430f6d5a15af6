//! Turns offsets into addresses that cost a loop almost nothing.
//!
//! An offset is taken apart into multiples of other values. Those of outer loops are added to the pointer there, and the
//! constant is left to the instruction. What grows with the innermost counter becomes an *induction*, which the loop steps
//! and all accesses with that step share.

use std::collections::BTreeMap;

use morok_core::ir::{Id, Op};
use morok_core::scalar::Alu;

use super::Selector;
use crate::jit::linear::summands;
use crate::jit::x86::code::{Inst, Memory, Value};
use crate::jit::x86::forms::{LEA, MUL, MUL_CONSTANT, SHIFT_CONSTANT};

/// The most nodes of an offset to take apart, since shared ones are visited again.
const FUEL: usize = 64;

/// Larger constants are added to the base, so that a lane's offset still fits an instruction.
const MOST_DISPLACEMENT: u64 = 1 << 30;

/// A sum of multiples of values. It wraps, as addresses do.
#[derive(Default)]
struct Sum {
    scales: BTreeMap<Value, i64>,
    constant: i64,
}

impl Sum {
    fn add(&mut self, value: Option<Value>, scale: i64) {
        let total = value.map_or(&mut self.constant, |value| self.scales.entry(value).or_default());
        *total = total.wrapping_add(scale);
    }
}

impl Selector<'_> {
    /// The place of an element.
    pub(super) fn address(&mut self, storage: Id, offset: Id) -> Memory {
        let (node, depth) = (&self.ir[storage], self.scopes.len() - 1);
        let bytes = node.dtype.elem().bytes() as i64;
        let mut parts = vec![(offset, bytes, None)];
        parts.extend((node.op == Op::Local).then(|| (node.src[1], 1, None)));
        let mut base = if node.op == Op::Local { self.parameters[2] } else { self.wide(storage) };
        let (mut sum, step) = self.take_apart(parts);
        if sum.constant.unsigned_abs() > MOST_DISPLACEMENT {
            let constant = self.int(std::mem::take(&mut sum.constant));
            sum.add(Some(constant), 1);
        }
        let mut terms: Vec<(Value, i64)> = sum.scales.into_iter().filter(|term| term.1 != 0).collect();
        terms.sort_by_key(|term| self.depth(term.0));
        if let Some(induction) = self.induction(step, bytes) {
            terms.insert(terms.partition_point(|term| self.depth(term.0) < depth), induction);
        }
        let last = terms.pop_if(|term| self.depth(term.0) == depth);
        for term in terms {
            base = self.plus(base, term);
        }
        Memory { index: last.map(|term| self.scaled(term)), offset: sum.constant as i32, ..Memory::at(base) }
    }

    /// Some multiples of nodes, each perhaps times a value, as a sum and what that gains at each step of the innermost loop.
    fn take_apart(&mut self, mut parts: Vec<(Id, i64, Option<Value>)>) -> (Sum, Sum) {
        let (ir, depth, mut fuel) = (self.ir, self.scopes.len() - 1, FUEL);
        let (mut sum, mut step) = (Sum::default(), Sum::default());
        let counter = self.scopes[depth].inductions.first().map(|induction| induction.0);
        while let Some((id, scale, factor)) = parts.pop() {
            fuel = fuel.saturating_sub(1);
            if let Some(bits) = self.uniform(id) {
                sum.add(factor, scale.wrapping_mul(bits as i64));
            } else if let Some(summands) = summands(ir, id).filter(|_| fuel > 0) {
                parts.extend(summands.into_iter().map(|(id, by)| (id, scale.wrapping_mul(by), factor)));
            } else if let Some((varying, fixed)) = self.as_stride(id).filter(|_| fuel > 0) {
                let product = |factor| self.pure(Inst::new(&MUL, 8, &[factor, fixed]));
                parts.push((varying, scale, Some(factor.map_or(fixed, product))));
            } else {
                match (self.wide(id), factor) {
                    (value, _) if Some(value) == counter => step.add(factor, scale),
                    (value, None) => sum.add(Some(value), scale),
                    (value, Some(factor)) => {
                        sum.add(Some(self.pure(Inst::new(&MUL, 8, &[value, factor]))), scale)
                    }
                }
            }
        }
        (sum, step)
    }

    /// The factors of a product that does not wrap, if only the first changes in the innermost loop.
    fn as_stride(&mut self, id: Id) -> Option<(Id, Value)> {
        let (node, (a, b)) = (&self.ir[id], self.ir.as_binary(id, Alu::Mul)?);
        let is_exact =
            node.dtype.elem().bytes() == 8 || (node.min, node.max) != node.dtype.elem().int_range();
        let [first, second] = [a, b].map(|id| self.wide(id));
        match [first, second].map(|value| self.depth(value) == self.scopes.len() - 1) {
            [true, false] if is_exact => Some((a, second)),
            [false, true] if is_exact => Some((b, first)),
            _ => None,
        }
    }

    /// A multiple of an induction that has this step, unless that is zero.
    fn induction(&mut self, step: Sum, bytes: i64) -> Option<(Value, i64)> {
        let (depth, mut terms) = (self.scopes.len() - 1, step.scales.into_iter().filter(|term| term.1 != 0));
        let (wanted, scale) = match terms.next() {
            None if step.constant == 0 => return None,
            None => {
                let serves = |&(value, own): &(Value, Value)| {
                    let own = self.code.as_int(own)?;
                    [1, 2, 4, 8]
                        .into_iter()
                        .find(|&scale| own.wrapping_mul(scale) == step.constant)
                        .map(|scale| (value, scale))
                };
                if let Some(found) = self.scopes[depth].inductions.iter().find_map(serves) {
                    return Some(found);
                }
                let scale = if step.constant % bytes == 0 { bytes } else { 1 };
                (self.int(step.constant / scale), scale)
            }
            Some((value, scale)) => {
                let (first, constant) =
                    (self.times(value, scale), (step.constant != 0).then(|| (self.int(step.constant), 1)));
                (terms.chain(constant).fold(first, |sum, term| self.plus(sum, term)), 1)
            }
        };
        let found = self.scopes[depth]
            .inductions
            .iter()
            .find(|induction| induction.1 == wanted)
            .map(|induction| induction.0);
        let value = found.unwrap_or_else(|| self.fresh(8, depth));
        self.scopes[depth].inductions.extend(found.is_none().then_some((value, wanted)));
        Some((value, scale))
    }

    /// A multiple of a value, with a scale that an address can have.
    fn scaled(&mut self, (value, scale): (Value, i64)) -> (Value, u8) {
        let own = 1 << scale.trailing_zeros().min(3);
        (self.times(value, scale / own), own as u8)
    }

    fn plus(&mut self, base: Value, term: (Value, i64)) -> Value {
        let index = Some(self.scaled(term));
        self.pure(Inst::new(&LEA, 8, &[]).at(Memory { index, ..Memory::at(base) }))
    }

    /// A multiple of a 64-bit value.
    pub(super) fn times(&mut self, value: Value, by: i64) -> Value {
        match (self.code.as_int(value), i32::try_from(by)) {
            _ if by == 1 => value,
            (Some(bits), _) => self.int(bits.wrapping_mul(by)),
            _ if by.count_ones() == 1 => {
                self.pure(Inst::new(&SHIFT_CONSTANT[0], 8, &[value]).with(by.trailing_zeros() as i32))
            }
            (_, Ok(by)) => self.pure(Inst::new(&MUL_CONSTANT, 8, &[value]).with(by)),
            _ => {
                let by = self.int(by);
                self.pure(Inst::new(&MUL, 8, &[value, by]))
            }
        }
    }

    /// An address as a value.
    pub(super) fn pointer(&mut self, memory: Memory) -> Value {
        match memory.registers().next() {
            Some(base) if memory == Memory::at(base) => base,
            _ => self.pure(Inst::new(&LEA, 8, &[]).at(memory)),
        }
    }
}
