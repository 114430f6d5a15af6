//! Operations on general registers, and conditions.

use morok_core::ir::{Id, Op};
use morok_core::scalar::{Alu, Elem};

use super::{Selector, is_float, log};
use crate::jit::x86::code::{Inst, Kind, Memory, Value};
use crate::jit::x86::encode::When;
use crate::jit::x86::forms::*;

/// An instruction that sets the flags, and the condition on them.
pub(super) type Test = (Inst, When);

/// The length of the instructions on scalars of this type.
pub(super) fn length(elem: Elem) -> u8 {
    elem.bytes().max(4) as u8
}

impl Selector<'_> {
    /// An integer or a pointer, extended to 64 bits.
    pub(super) fn wide(&mut self, id: Id) -> Value {
        if let Some(bits) = self.uniform(id) {
            return self.int(bits as i64);
        }
        let (value, node) = (self.value(id), &self.ir[id]);
        let is_whole = !node.dtype.is_int() || node.dtype.elem().bytes() == 8 || node.min >= 0;
        if is_whole { value } else { self.pure(Inst::new(&SIGN_EXTEND[2], 8, &[value])) }
    }

    /// A constant that can be the immediate of an instruction of this length.
    fn small(&self, value: Value, length: u8) -> Option<i32> {
        let bits = self.code.as_int(value)?;
        if length == 4 { Some(bits as i32) } else { bits.try_into().ok() }
    }

    pub(super) fn sum(&self, a: Value, b: Value, length: u8) -> Inst {
        match (self.small(a, length), self.small(b, length)) {
            (_, Some(offset)) => Inst::new(&LEA, length, &[]).at(Memory { offset, ..Memory::at(a) }),
            (Some(offset), _) => Inst::new(&LEA, length, &[]).at(Memory { offset, ..Memory::at(b) }),
            _ => Inst::new(&ADD, length, &[a, b]),
        }
    }

    pub(super) fn compare(&self, a: Value, b: Value, length: u8, when: When) -> Test {
        match self.small(b, length) {
            Some(constant) => (Inst::new(&CMP_CONSTANT, length, &[a]).with(constant), when),
            None => (Inst::new(&CMP, length, &[a, b]), when),
        }
    }

    /// `a` if the test holds, and else `b`.
    pub(super) fn choose(&mut self, (compare, When(when)): Test, a: Value, b: Value) -> Value {
        self.pure_after(Some(compare), Inst::new(&CMOV[usize::from(when)], 8, &[b, a]))
    }

    pub(super) fn as_bit(&mut self, test: Test) -> Value {
        let (one, zero) = (self.int(1), self.int(0));
        self.choose(test, one, zero)
    }

    /// The test that a comparison of scalars is, if one will do.
    pub(super) fn comparison(&mut self, id: Id) -> Option<Test> {
        let (Op::Alu(alu), &[a, b]) = (self.ir[id].op, &self.ir[id].src[..]) else { return None };
        let elem = Some(self.ir[a].dtype.elem()).filter(|_| alu.is_comparison())?;
        let (a, b) = (self.value(a), self.value(b));
        let (less, greater) =
            if elem.is_signed() { (When::LESS, When::GREATER) } else { (When::BELOW, When::ABOVE) };
        if is_float(elem) {
            let when = [(Alu::Lt, greater), (Alu::Le, !less)].into_iter().find(|pair| pair.0 == alu)?.1;
            return Some((Inst::new(&FCMP_FLAGS[usize::from(elem == Elem::F64)], 16, &[b, a]), when));
        }
        let is_reversed = self.code.as_int(a).is_some();
        let ((a, b), (less, greater)) =
            if is_reversed { ((b, a), (greater, less)) } else { ((a, b), (less, greater)) };
        let when = match alu {
            Alu::Lt => less,
            Alu::Le => !greater,
            Alu::Eq => When::EQUAL,
            _ => !When::EQUAL,
        };
        Some(self.compare(a, b, length(elem), when))
    }

    /// The test of a scalar `bool`.
    pub(super) fn test(&mut self, id: Id) -> Test {
        let (node, value) = (&self.ir[id], self.value(id));
        let loop_depth = self.scopes.iter().rposition(|scope| !scope.inductions.is_empty()).unwrap_or(0);
        // One from outside the loop takes one register as it is.
        let own = match node.op {
            _ if self.depth(value) < loop_depth || self.uniform(id).is_some() => None,
            Op::Alu(Alu::Not) => Some(self.test(node.src[0])).map(|(compare, when)| (compare, !when)),
            Op::Gep(list) => {
                let bits = self.mask_bits(node.src[0]);
                let bit = 1i64 << (self.ir.values(list)[0] * i64::from(bits.each));
                (bit <= 1 << 31)
                    .then(|| (Inst::new(&TEST_CONSTANT, 4, &[bits.value]).with(bit as i32), !When::EQUAL))
            }
            _ => self.comparison(id),
        };
        own.unwrap_or_else(|| (Inst::new(&CMP_CONSTANT, 4, &[value]), !When::EQUAL))
    }

    pub(super) fn on_scalars(&mut self, alu: Alu, id: Id) -> Value {
        let (ir, src) = (self.ir, &self.ir[id].src[..]);
        let last = src[src.len() - 1];
        let (elem, a, b) =
            (ir[last].dtype.elem(), self.value(src[src.len().saturating_sub(2)]), self.value(last));
        let (length, greater) = (length(elem), if elem.is_signed() { When::GREATER } else { When::ABOVE });
        let (small, direction) =
            (self.small(b, length), usize::from(alu == Alu::Shr) << usize::from(elem.is_signed()));
        let inst = match (alu, small) {
            (Alu::Select, _) => {
                let test = self.test(src[0]);
                return self.choose(test, a, b);
            }
            (Alu::Lt | Alu::Le | Alu::Eq | Alu::Ne, _) => {
                let test = self.comparison(id).expect("integers compare in one test");
                return self.as_bit(test);
            }
            (Alu::Min, _) => return self.choose(self.compare(a, b, length, greater), b, a),
            (Alu::Max, _) => return self.choose(self.compare(a, b, length, !greater), b, a),
            (Alu::Abs, _) if ir[last].min >= 0 => return a,
            (Alu::Abs, _) => {
                let (negated, zero) = (self.pure(Inst::new(&NEG, length, &[a])), self.int(0));
                return self.choose(self.compare(a, zero, length, When::LESS), negated, a);
            }
            (Alu::Div | Alu::Rem, _) => return self.divide(alu, [a, b], [src[0], last]),
            (Alu::MulHigh, _) => Inst::of(Kind::Double(elem.is_signed().into(), length, true), &[a, b]),
            (Alu::Add, _) => self.sum(a, b, length),
            (Alu::Sub, _) => Inst::new(&SUB, length, &[a, b]),
            (Alu::Mul, Some(by)) => Inst::new(&MUL_CONSTANT, length, &[a]).with(by),
            (Alu::Mul, None) => Inst::new(&MUL, length, &[a, b]),
            (Alu::Neg, _) => Inst::new(&NEG, length, &[a]),
            (Alu::Not, _) => {
                Inst::new(&LOGIC_CONSTANT[2], length, &[a]).with(if elem == Elem::Bool { 1 } else { -1 })
            }
            (Alu::And | Alu::Or | Alu::Xor, Some(bits)) => {
                Inst::new(&LOGIC_CONSTANT[logic(alu)], length, &[a]).with(bits)
            }
            (Alu::And | Alu::Or | Alu::Xor, None) => Inst::new(&LOGIC[logic(alu)], length, &[a, b]),
            (Alu::Shl | Alu::Shr, Some(count)) => {
                Inst::new(&SHIFT_CONSTANT[direction], length, &[a]).with(count & 63)
            }
            (Alu::Shl | Alu::Shr, None) => Inst::new(&SHIFT[direction], length, &[a, b]),
            (Alu::CountOnes, _) => Inst::new(&POPCNT, length, &[a]),
            (Alu::LeadingZeros, _) => Inst::new(&LZCNT, length, &[a]),
            _ => unreachable!("stage 18 leaves no `{}` on `{elem}`", alu.name()),
        };
        self.pure(inst)
    }

    /// A quotient or remainder of scalars that have the types and the bounds of these nodes.
    pub(super) fn divide(&mut self, alu: Alu, [a, b]: [Value; 2], nodes: [Id; 2]) -> Value {
        let [dividend, divisor] = nodes.map(|id| &self.ir[id]);
        let is_signed = dividend.min < 0 || divisor.min < 0;
        let is_short = !is_signed && dividend.max.max(divisor.max) <= u32::MAX.into();
        let length = if is_short { 4 } else { length(dividend.dtype.elem()) };
        let kind = Kind::Double(2 + usize::from(is_signed), length, alu == Alu::Rem);
        if divisor.min > 0 || divisor.max < -1 {
            return self.pure(Inst::of(kind, &[a, b]));
        }
        // It divides by 1 in place of 0 and -1. Their remainder is then right, and their quotient is `a * b`.
        let (one, two) = (self.int(1), self.int(2));
        let next = if is_signed { self.pure(self.sum(b, one, length)) } else { b };
        let traps = self.compare(next, if is_signed { two } else { one }, length, When::BELOW);
        let safe = self.choose(traps.clone(), one, b);
        let (result, product) =
            (self.pure(Inst::of(kind, &[a, safe])), self.pure(Inst::new(&MUL, length, &[a, b])));
        if alu == Alu::Rem { result } else { self.choose(traps, product, result) }
    }

    /// The low bits of an integer, as a scalar of this type.
    pub(super) fn wrap_scalar(&mut self, x: Value, to: Elem) -> Value {
        match (to.bytes() as u8, to.is_signed()) {
            (8, _) => x,
            (4, _) => self.pure(Inst::new(&MOV, 4, &[x])),
            (bytes, true) => self.pure(Inst::new(&SIGN_EXTEND[log(bytes)], 4, &[x])),
            (bytes, false) => self.pure(Inst::new(&ZERO_EXTEND[log(bytes)], 4, &[x])),
        }
    }
}

/// The place of a bitwise operation in its families.
pub(super) fn logic(alu: Alu) -> usize {
    [Alu::And, Alu::Or].iter().position(|&other| other == alu).unwrap_or(2)
}
