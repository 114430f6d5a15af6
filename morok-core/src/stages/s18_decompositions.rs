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

/// Whether an operation that is no primitive is left whole. A GPU makes some of its instructions for powers of two and for
/// reciprocals.
fn is_native(target: &Target, alu: Alu, dtype: DType) -> bool {
    let (is_cpu, bits) = (target.gpu.is_none(), dtype.elem().bits());
    match alu {
        Alu::Exp | Alu::Exp2 | Alu::Sigmoid | Alu::Silu | Alu::GeluTanh => {
            !is_cpu && dtype.elem() == Elem::F32
        }
        Alu::MulHigh if dtype.lanes == 1 => is_cpu && bits >= 32,
        Alu::MulHigh => target.is_bare && bits == 32,
        Alu::Dot => target.has_narrow_lanes && dtype.lanes > 1,
        _ => target.byte_dot == Some(alu) && dtype.lanes > 1,
    }
}

/// Has bytes in lanes of 16 bits computed as those.
fn fill_lanes(ir: &mut Ir, sink: Id, lanes: u32) -> Id {
    ir.transform(sink, OpSet::ALU, |ir, old, src| {
        let (Op::Alu(alu), dtype) = (ir[old].op, ir[old].dtype) else { return ir.with_sources(old, src) };
        let elem = ir[src[0]].dtype.elem();
        if dtype.lanes != lanes || !matches!(elem, Elem::U8 | Elem::I8) {
            return ir.with_sources(old, src);
        }
        let widened = |(at, &source): (usize, &Id)| match ir.as_scalar(source) {
            Some(count) if at == 1 && matches!(alu, Alu::Shl | Alu::Shr) => {
                ir.constant(Scalar::int(Elem::I16, count.as_int() & 7))
            }
            Some(value) => ir.constant(value.cast(Elem::I16)),
            None => ir.cast(source, DType::value(Elem::I16)),
        };
        let operands: Vec<Id> = src.iter().enumerate().map(widened).collect();
        let wide = match alu {
            Alu::SaturatingAdd | Alu::SaturatingSub => {
                let exact = ir.alu(if alu == Alu::SaturatingAdd { Alu::Add } else { Alu::Sub }, &operands);
                let low = ir.with_integer(Alu::Max, exact, elem.int_range().0 as i64);
                ir.with_integer(Alu::Min, low, elem.int_range().1 as i64)
            }
            _ => ir.alu(alu, &operands),
        };
        let narrow = ir.cast(wide, dtype);
        ir.splat(narrow, lanes)
    })
}

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    let (sink, own) = match target.gpu {
        Some(_) => (kernel.sink, &[][..]),
        None => (fill_lanes(ir, kernel.sink, 2 * target.lanes), strength::CPU_RULES),
    };
    let sink = rewrite(ir, sink, &[own, strength::RULES], Direction::TopDown);
    kernel.sink = ir.transform(sink, OpSet::ALU.union(OpSet::of(&[Op::Cast, Op::Fused])), |ir, old, src| {
        let (op, dtype) = (ir[old].op, ir[old].dtype);
        let new = match op {
            Op::Fused if target.fma => Some(ir.alu(Alu::MulAdd, src)),
            Op::Fused => Some(ir.affine(src[0], src[1], src[2])),
            // Stage 14 gives a vector narrow lanes only if the target has all its operations.
            _ if dtype.lanes > target.lanes
                && !(dtype.is_bool() && matches!(op, Op::Alu(Alu::Min | Alu::Max))) =>
            {
                None
            }
            Op::Alu(alu) if is_native(target, alu, dtype) => None,
            Op::Alu(alu) => {
                let emitter = &mut Emitter { ir, target };
                math::expand(emitter, alu, src).or_else(|| emitter.bare_operation(alu, src))
            }
            Op::Cast => {
                let emitter = &mut Emitter { ir, target };
                let has_avx = target.gpu.is_none() && dtype.lanes >= 8;
                (has_avx.then(|| math::expand_narrowing(emitter, src[0], dtype.elem())).flatten())
                    .or_else(|| math::expand_cast(emitter, src[0], dtype.elem()))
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
