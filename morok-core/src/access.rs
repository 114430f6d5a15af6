//! How an access moves along a loop, which the scheduler and the mappings of every target ask.

use crate::ir::{Id, Ir, Op};
use crate::scalar::Alu;

/// How much an offset grows with each step of a range, if that is a constant.
pub fn stride(ir: &Ir, offset: Id, range: Id) -> Option<i64> {
    fn of(ir: &Ir, id: Id, range: Id, fuel: &mut u32) -> Option<i64> {
        if id == range || !ir.varies(id, range) {
            return Some(i64::from(id == range));
        }
        *fuel = fuel.checked_sub(1)?;
        let src = &ir[id].src;
        match ir[id].op {
            Op::Alu(Alu::Add) => of(ir, src[0], range, fuel)?.checked_add(of(ir, src[1], range, fuel)?),
            Op::Alu(Alu::Sub) => of(ir, src[0], range, fuel)?.checked_sub(of(ir, src[1], range, fuel)?),
            Op::Alu(Alu::Mul) => match ir.as_int(src[0]) {
                Some(scale) => of(ir, src[1], range, fuel)?.checked_mul(scale),
                None => of(ir, src[0], range, fuel)?.checked_mul(ir.as_int(src[1])?),
            },
            Op::Cast if ir[src[0]].dtype.is_int() && ir[src[0]].dtype.elem().bits() == 64 => {
                of(ir, src[0], range, fuel)
            }
            _ => None,
        }
    }
    of(ir, offset, range, &mut 128)
}

/// How much an offset grows from one value of a range to the next, whether or not that is a constant.
pub fn growth(ir: &mut Ir, offset: Id, range: Id) -> Id {
    let next = ir.add(range, 1);
    let later = ir.copy(&[offset], &[(range, next)])[0];
    let difference = ir.sub(later, offset);
    ir.simplify(difference)
}
