//! Stage 18 replaces the operations that the target lacks or runs slowly.

use super::{Kernel, Stage, forbid};
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::math::{self, Emit};
use crate::rewrite::{Direction, rewrite, strength};
use crate::scalar::{Alu, Elem, Scalar};
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "decompositions",
    run,
    holds: |ir, kernel, target| {
        forbid(ir, kernel, "the target lacks an operation", |id| match ir[id].op {
            _ if ir[id].dtype.lanes > target.lanes => false,
            Op::Alu(alu) if is_native(target, alu, ir[id].dtype) => false,
            Op::Alu(alu) => !math::is_primitive(alu, ir[ir[id].src[alu.arity() - 1]].dtype.elem()),
            Op::Cast => !math::is_primitive_cast(ir[ir[id].src[0]].dtype.elem(), ir[id].dtype.elem()),
            op => op == Op::Fused,
        })
    },
};

/// Whether a function is left whole, to be made of a GPU's instructions for powers of two and for reciprocals.
fn is_native(target: &Target, alu: Alu, dtype: DType) -> bool {
    target.gpu.is_some()
        && dtype.elem() == Elem::F32
        && matches!(alu, Alu::Exp | Alu::Exp2 | Alu::Sigmoid | Alu::Silu | Alu::GeluTanh)
}

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    let sink = rewrite(ir, kernel.sink, &[strength::RULES], Direction::TopDown);
    kernel.sink = ir.transform(sink, OpSet::ALU.union(OpSet::of(&[Op::Cast, Op::Fused])), |ir, old, src| {
        let (op, dtype) = (ir[old].op, ir[old].dtype);
        let new = match op {
            Op::Fused if target.fma => Some(ir.alu(Alu::MulAdd, src)),
            Op::Fused => Some(ir.affine(src[0], src[1], src[2])),
            // Stage 14 leaves a vector of bytes whole only if the target has all its operations.
            _ if dtype.lanes > target.lanes => None,
            Op::Alu(alu) if is_native(target, alu, dtype) => None,
            Op::Alu(alu) => {
                let emitter = &mut Emitter { ir, target };
                math::expand(emitter, alu, src).or_else(|| emitter.bare_operation(alu, src))
            }
            Op::Cast => {
                let emitter = &mut Emitter { ir, target };
                math::expand_cast(emitter, src[0], dtype.elem())
                    .or_else(|| emitter.bare_cast(src[0], dtype.elem()))
            }
            _ => None,
        };
        match new {
            Some(new) => ir.splat(new, dtype.lanes),
            None => ir.with_sources(old, src),
        }
    });
}

/// Lets the expansions in [`math`] build nodes.
struct Emitter<'a> {
    ir: &'a mut Ir,
    target: &'a Target,
}

impl Emitter<'_> {
    fn bare_operation(&mut self, alu: Alu, operands: &[Id]) -> Option<Id> {
        let is_vector = operands.iter().any(|&operand| self.ir[operand].dtype.lanes > 1);
        (self.target.is_bare && is_vector).then(|| math::bare::operation(self, alu, operands))?
    }

    fn bare_cast(&mut self, value: Id, to: Elem) -> Option<Id> {
        let from = Some(self.ir[value].dtype).filter(|_| self.target.is_bare)?;
        // Signed integers convert sooner.
        if from.elem() == Elem::U64 && to.is_float() && self.ir.fits(value, Elem::I64) {
            let signed = self.cast(value, Elem::I64);
            return Some(self.cast(signed, to));
        }
        math::bare::cast(self, value, to, from.lanes > 1)
    }
}

impl Emit for Emitter<'_> {
    type Value = Id;

    fn has_fma(&self) -> bool {
        self.target.fma
    }

    fn fast_math(&self) -> bool {
        self.ir.options.fast_math
    }

    fn elem(&self, value: Id) -> Elem {
        self.ir[value].dtype.elem()
    }

    fn constant(&mut self, value: Scalar) -> Id {
        self.ir.constant(value)
    }

    fn alu(&mut self, op: Alu, operands: &[Id]) -> Id {
        self.bare_operation(op, operands).unwrap_or_else(|| self.ir.alu(op, operands))
    }

    fn cast(&mut self, value: Id, to: Elem) -> Id {
        self.bare_cast(value, to).unwrap_or_else(|| self.ir.cast(value, DType::value(to)))
    }

    fn bitcast(&mut self, value: Id, to: Elem) -> Id {
        self.ir.lanewise(Op::Bitcast, DType::value(to), &[value])
    }

    fn patch(&mut self, op: Alu, rare: Id, usual: Id, operands: &[Id]) -> Id {
        self.ir.lanewise(Op::Patch(op), self.ir[usual].dtype, &[&[rare, usual], operands].concat())
    }
}
