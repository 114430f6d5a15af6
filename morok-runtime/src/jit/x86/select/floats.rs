//! Operations on floats, as scalars and as vectors alike.

use std::mem::offset_of;

use morok_core::ir::{DType, Id, Op};
use morok_core::scalar::{Alu, Elem};
use smallvec::smallvec;

use super::{Parts, Selector};
use crate::jit::x86::code::{Inst, Kind, Memory, Value};
use crate::jit::x86::form::Form;
use crate::jit::x86::forms::*;
use crate::jit::x86::library::{Request, serve};

/// The immediates of comparisons. They are false of NaN, but for the last two.
pub(super) const EQUAL_TO: i32 = 0;
const LESS_THAN: i32 = 0x11;
pub(super) const AT_MOST: i32 = 0x12;
const UNORDERED: i32 = 3;
const UNEQUAL: i32 = 4;

impl Selector<'_> {
    /// The length of the instructions on floats of this type, and their place in a family.
    fn float_form(&self, dtype: DType) -> (u8, usize) {
        let is_long = usize::from(dtype.elem() == Elem::F64);
        if dtype.lanes == 1 { (16, 2 + is_long) } else { (self.width, is_long) }
    }

    pub(super) fn arithmetic(&mut self, family: &'static [Form], dtype: DType, args: &[Value]) -> Value {
        let (length, at) = self.float_form(dtype);
        self.pure(Inst::new(&family[at], length, args))
    }

    /// A mask, which for scalars is in the first lane.
    pub(super) fn compare_floats(&mut self, relation: i32, dtype: DType, args: [Value; 2]) -> Value {
        let (length, at) = self.float_form(dtype);
        if !self.has_evex() {
            return self.pure(Inst::new(&FCMP[at], length, &args).with(relation));
        }
        let compare = Inst::new(&FCMP_GATE[at], length, &args).with(relation);
        self.mask_from(compare, 4 << (at % 2), length)
    }

    pub(super) fn float_bits(&mut self, x: Value, elem: Elem) -> Value {
        self.pure(Inst::new(&FROM_VECTOR[usize::from(elem.bytes() == 8)], 16, &[x]))
    }

    pub(super) fn on_floats(&mut self, alu: Alu, id: Id) -> Parts {
        let (ir, src) = (self.ir, &self.ir[id].src[..]);
        let dtype = ir[src[src.len() - 1]].dtype;
        let ((length, at), bytes) = (self.float_form(dtype), dtype.elem().bytes() as u8);
        match alu {
            Alu::Select => return self.choose_floats(id),
            Alu::MulAdd => return self.multiply_add(id),
            Alu::Rem => {
                let lanes = self.int((1 << dtype.lanes) - 1);
                return self.call_library(alu, src, lanes);
            }
            Alu::Lt | Alu::Le if dtype.lanes == 1 => {
                let test = self.comparison(id).expect("an order is one test");
                return smallvec![self.as_bit(test)];
            }
            _ => {}
        }
        let (first, second) = (self.parts(src[0]), self.parts(src[src.len() - 1]));
        let bitwise = |this: &mut Self, which: usize, x: Value, is_sign: bool| {
            let bits = this.filled(length, bytes, |_| (1 << (8 * bytes - 1)) - u64::from(!is_sign));
            this.pure(Inst::new(&VLOGIC[which], length, &[x, bits]))
        };
        let each = |(a, b): (Value, Value)| match alu {
            Alu::Add => self.arithmetic(&FADD, dtype, &[a, b]),
            Alu::Sub => self.arithmetic(&FSUB, dtype, &[a, b]),
            Alu::Mul => self.arithmetic(&FMUL, dtype, &[a, b]),
            Alu::Div => self.arithmetic(&FDIV, dtype, &[a, b]),
            Alu::Sqrt => self.arithmetic(&SQRT, dtype, &[a, a][..1 + at / 2]),
            Alu::Neg => bitwise(self, 2, a, true),
            Alu::Abs => bitwise(self, 0, a, false),
            Alu::Copysign => {
                let parts = [bitwise(self, 0, a, false), bitwise(self, 0, b, true)];
                self.pure(Inst::new(&VLOGIC[1], length, &parts))
            }
            Alu::RoundTiesEven | Alu::Floor | Alu::Ceil | Alu::Trunc => {
                let mode = [Alu::RoundTiesEven, Alu::Floor, Alu::Ceil]
                    .iter()
                    .position(|&other| other == alu)
                    .unwrap_or(3);
                self.pure(
                    Inst::new(&ROUND[2 * usize::from(self.has_evex()) + at % 2], length, &[a])
                        .with(8 + mode as i32),
                )
            }
            Alu::Min | Alu::Max | Alu::Minimum | Alu::Maximum => {
                let ordered = self.arithmetic(
                    if matches!(alu, Alu::Min | Alu::Minimum) { &FMIN } else { &FMAX },
                    dtype,
                    &[b, a],
                );
                let is_nan = self.compare_floats(
                    UNORDERED,
                    dtype,
                    [if matches!(alu, Alu::Min | Alu::Max) { a } else { b }; 2],
                );
                self.blend(length, 4, is_nan, [b, ordered])
            }
            Alu::Lt | Alu::Le | Alu::Eq | Alu::Ne => {
                let mask = self.compare_floats(relation(alu), dtype, [a, b]);
                let bits = (dtype.lanes == 1).then(|| self.float_bits(mask, Elem::F32));
                bits.map_or(mask, |bits| self.pure(Inst::new(&LOGIC_CONSTANT[0], 4, &[bits]).with(1)))
            }
            _ => unreachable!("stage 18 leaves no `{}` on floats", alu.name()),
        };
        first.into_iter().zip(second).map(each).collect()
    }

    fn multiply_add(&mut self, id: Id) -> Parts {
        let (ir, dtype) = (self.ir, self.ir[id].dtype);
        let [a, b, c] = ir[id].src[..] else { unreachable!("it has three operands") };
        let negated = |id: Id| (ir[id].op == Op::Alu(Alu::Neg)).then(|| ir[id].src[0]);
        let (family, operands) = match [a, b, c].map(negated) {
            [Some(a), ..] => (&FNMADD, [c, a, b]),
            [_, Some(b), _] => (&FNMADD, [c, a, b]),
            [.., Some(c)] => (&FMSUB, [c, a, b]),
            _ => (&FMADD, [c, a, b]),
        };
        let operands = operands.map(|id| self.parts(id));
        (0..operands[0].len())
            .map(|part| self.arithmetic(family, dtype, &operands.each_ref().map(|parts| parts[part])))
            .collect()
    }

    fn choose_floats(&mut self, id: Id) -> Parts {
        let (ir, dtype) = (self.ir, self.ir[id].dtype);
        let [condition, a, b] = ir[id].src[..] else { unreachable!("it has three operands") };
        let (pairs, compared) =
            (self.parts(a).into_iter().zip(self.parts(b)), ir.as_binary(condition, Alu::Lt));
        if compared == Some((a, b)) || compared == Some((b, a)) {
            let family = if compared == Some((a, b)) { &FMIN } else { &FMAX };
            return pairs.map(|(a, b)| self.arithmetic(family, dtype, &[a, b])).collect();
        }
        let masks = match (ir[condition].op, &ir[condition].src[..]) {
            _ if dtype.lanes > 1 => {
                self.in_parts(self.held(condition), ir[condition].dtype, self.count(dtype))
            }
            (Op::Alu(alu), &[x, y]) if alu.is_comparison() && ir[x].dtype == dtype => {
                let args = [self.value(x), self.value(y)];
                smallvec![self.compare_floats(relation(alu), dtype, args)]
            }
            _ => {
                let bit = self.value(condition);
                let bits = self.pure(Inst::new(&NEG, 8, &[bit]));
                smallvec![self.pure(Inst::new(&TO_VECTOR[1], 16, &[bits]))]
            }
        };
        let length = self.float_form(dtype).0;
        masks.into_iter().zip(pairs).map(|(mask, (a, b))| self.blend(length, 4, mask, [a, b])).collect()
    }

    /// The usual value, or in the rare lanes the library's.
    pub(super) fn patch(&mut self, alu: Alu, id: Id) -> Parts {
        let src = &self.ir[id].src;
        let ((compare, is_rare), usual) = (self.any(src[0]), self.parts(src[1]));
        let patched = |this: &mut Self| {
            if this.ir[id].dtype.lanes == 1 {
                let lane = this.int(1);
                return this.call_library(alu, &src[2..], lane);
            }
            let lanes = this.mask_bits(src[0]).value;
            let exact = this.call_library(alu, &src[2..], lanes);
            let masks = this.in_parts(this.held(src[0]), this.ir[src[0]].dtype, exact.len());
            (0..exact.len())
                .map(|part| this.blend(this.width, 4, masks[part], [exact[part], usual[part]]))
                .collect()
        };
        self.either((compare, !is_rare), |_| usual.clone(), patched)
    }

    /// The library's result in the lanes that have a bit.
    fn call_library(&mut self, alu: Alu, operands: &[Id], lanes: Value) -> Parts {
        let dtype = self.ir[operands[0]].dtype;
        for (at, &operand) in operands.iter().enumerate() {
            let (value, each) = (self.parts(operand), offset_of!(Request, lanes) / 2);
            self.write(Memory::BUFFER.plus(at * each), &value, dtype);
        }
        let kind = self.int(alu as i64 | (dtype.elem().bytes() as i64) << 32);
        for (value, field) in [(lanes, offset_of!(Request, lanes)), (kind, offset_of!(Request, alu))] {
            self.effect(Inst::new(&STORE_INT[3], 8, &[value]).at(Memory::BUFFER.plus(field)));
        }
        let function = self.int((serve as *const ()).expose_provenance() as i64);
        self.effect(Inst::of(Kind::Call, &[function]));
        self.read(Memory::BUFFER, dtype)
    }
}

fn relation(alu: Alu) -> i32 {
    match alu {
        Alu::Lt => LESS_THAN,
        Alu::Le => AT_MOST,
        Alu::Eq => EQUAL_TO,
        _ => UNEQUAL,
    }
}
