//! How values are held, and the small pieces that every operation is built from.

use std::ops::Deref;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{AbiParam, Endianness, Inst, InstBuilder, MemFlagsData, Signature, Type, Value};
use morok_core::ir::{DType, Id};
use morok_core::scalar::Elem;

use super::{LANES, Lowering};

/// The flags of an access that is in bounds, and aligned only for its elements.
pub(super) const TRUSTED: MemFlagsData = MemFlagsData::new().with_notrap();

/// The registers of a value: two for a vector of 64-bit lanes, one for any other, or none for an effect.
#[derive(Clone, Copy)]
pub(super) struct Parts {
    values: [Value; 2],
    len: usize,
}

impl Parts {
    pub(super) fn of(len: usize, mut part: impl FnMut(usize) -> Value) -> Self {
        let mut parts = Self { len, ..Self::default() };
        (0..len).for_each(|at| parts.values[at] = part(at));
        parts
    }

    pub(super) fn map(self, mut change: impl FnMut(Value) -> Value) -> Self {
        Self::of(self.len, |at| change(self.values[at]))
    }
}

impl Default for Parts {
    fn default() -> Self {
        Self { values: [Value::from_u32(0); 2], len: 0 }
    }
}

impl From<Value> for Parts {
    fn from(value: Value) -> Self {
        Self { values: [value; 2], len: 1 }
    }
}

impl Deref for Parts {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values[..self.len]
    }
}

/// The type of the registers that hold a value.
pub(super) fn register_type(dtype: DType) -> Type {
    let lane = match dtype.elem() {
        _ if dtype.lanes == 16 => I8,
        _ if dtype.lanes == 8 => I16,
        Elem::Bool if dtype.lanes == 1 => I8,
        Elem::F32 => F32,
        Elem::F64 => F64,
        Elem::I64 | Elem::U64 => I64,
        _ => I32,
    };
    if dtype.lanes == 1 { lane } else { filling(lane) }
}

/// The vector of these lanes that fills a register.
pub(super) fn filling(lane: Type) -> Type {
    lane.by(128 / lane.bits()).expect("a register holds a whole number of lanes")
}

/// The number of registers that hold a value.
pub(super) fn parts(dtype: DType) -> usize {
    if dtype.lanes > 1 && dtype.elem().bytes() == 8 { 2 } else { 1 }
}

/// The bits of a register with these in its lanes, each cut to size.
fn register_bits(ty: Type, lane: impl Fn(usize) -> u64) -> u128 {
    let (width, count) = (ty.lane_bits() as usize, ty.lane_count() as usize);
    (0..count).fold(0, |bits, at| bits | u128::from(lane(at) << (64 - width) >> (64 - width)) << (at * width))
}

impl Lowering<'_> {
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.builder.func.dfg.value_type(value)
    }

    /// The value of a node, in the registers that its type has.
    pub(super) fn value(&mut self, id: Id) -> Parts {
        self.in_parts(id, parts(self.ir[id].dtype))
    }

    pub(super) fn scalar(&mut self, id: Id) -> Value {
        self.value(id)[0]
    }

    /// The value of a node in `count` registers. A mask has the lanes of what was compared to make it, and is
    /// converted only if its reader has others.
    pub(super) fn in_parts(&mut self, id: Id, count: usize) -> Parts {
        let dtype = self.ir[id].dtype;
        let is_mask = dtype.is_bool() && dtype.lanes > 1;
        if let Some(lanes) = self.known_lanes(id) {
            let ty = if is_mask && count == 2 { filling(I64) } else { register_type(dtype) };
            let lane = |at: usize| if is_mask { lanes[at % LANES].wrapping_neg() } else { lanes[at % LANES] };
            return Parts::of(count, |part| self.hoisted(ty, register_bits(ty, |at| lane(2 * part + at))));
        }
        let held = self.values.get(id).expect("definitions precede uses");
        match (held.len(), count) {
            (1, 2) => self.widen(held[0], true),
            (2, 1) => self.narrow(held).into(),
            _ => held,
        }
    }

    /// An integer node as an `i64`.
    pub(super) fn wide(&mut self, id: Id) -> Value {
        if let Some(value) = self.known_scalar(id) {
            return self.builder.ins().iconst(I64, value.bits as i64);
        }
        let value = self.scalar(id);
        self.extend(value, self.ir[id].dtype.elem().is_signed(), self.scopes.len() - 1)
    }

    /// An integer as an `i64`, computed inside `depth` of the open loops.
    pub(super) fn extend(&mut self, value: Value, is_signed: bool, depth: usize) -> Value {
        match self.type_of(value) {
            I64 => value,
            _ if is_signed => self.at(depth).ins().sextend(I64, value),
            _ => self.at(depth).ins().uextend(I64, value),
        }
    }

    /// Where to add an instruction so that it runs inside only `depth` of the open loops.
    pub(super) fn at(&mut self, depth: usize) -> FuncCursor<'_> {
        match self.scopes.get(depth + 1).and_then(|inner| inner.edges) {
            Some((entry, _)) => FuncCursor::new(self.builder.func).at_inst(entry),
            None => self.builder.cursor(),
        }
    }

    /// These bits, in every lane if the type is a vector.
    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.hoisted(ty, register_bits(ty, |_| bits))
    }

    /// A constant. It is made before the innermost loop while that has registers to spare, and otherwise on
    /// the spot, which costs no more than reloading it would.
    fn hoisted(&mut self, ty: Type, bits: u128) -> Value {
        if ty.is_int() {
            return self.builder.ins().iconst(ty, bits as i64);
        }
        let depth = self.scopes.len() - 1;
        let is_same = |&&(other, value): &&(u128, Value)| other == bits && self.type_of(value) == ty;
        if let Some(&(_, value)) = self.scopes[depth].constants.iter().find(is_same) {
            return value;
        }
        let is_kept = self.scopes[depth].spare_registers > 0;
        let mut cursor = self.at(depth - usize::from(is_kept));
        let value = match ty {
            F32 => cursor.ins().f32const(Ieee32::with_bits(bits as u32)),
            F64 => cursor.ins().f64const(Ieee64::with_bits(bits as u64)),
            _ => {
                let data = cursor.func.dfg.constants.insert(bits.to_le_bytes()[..].into());
                cursor.ins().vconst(ty, data)
            }
        };
        if is_kept {
            self.scopes[depth].spare_registers -= 1;
            self.scopes[depth].constants.push((bits, value));
        }
        value
    }

    /// The same bits as another type, which costs nothing between vectors.
    pub(super) fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty {
            return value;
        }
        self.disguise(value, ty)
    }

    /// The same, also to its own type. Cranelift merges nothing from behind this into the reader.
    pub(super) fn disguise(&mut self, value: Value, ty: Type) -> Value {
        self.builder.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), value)
    }

    /// The bits of a float, or of each lane, as an integer.
    pub(super) fn bits(&mut self, value: Value) -> Value {
        self.reinterpret(value, self.type_of(value).as_int())
    }

    /// `a` where the scalar or mask `condition` holds, and else `b`.
    pub(super) fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        let (ty, mask_type) = (self.type_of(a), self.type_of(condition));
        if !mask_type.is_vector() {
            return self.builder.ins().select(condition, a, b);
        }
        let (a, b) = (self.reinterpret(a, mask_type), self.reinterpret(b, mask_type));
        let ins = self.builder.ins();
        let chosen = if self.host.blends && mask_type.lane_type() != I16 {
            ins.blendv(condition, a, b)
        } else {
            ins.bitselect(condition, a, b)
        };
        self.reinterpret(chosen, ty)
    }

    /// Compares an integer, or each lane, with a constant.
    pub(super) fn compare_with(&mut self, condition: IntCC, x: Value, bits: u64) -> Value {
        let constant = self.constant(self.type_of(x), bits);
        self.builder.ins().icmp(condition, x, constant)
    }

    pub(super) fn and_with(&mut self, x: Value, bits: u64) -> Value {
        let constant = self.constant(self.type_of(x), bits);
        self.builder.ins().band(x, constant)
    }

    pub(super) fn add_to(&mut self, x: Value, bits: u64) -> Value {
        let constant = self.constant(self.type_of(x), bits);
        self.builder.ins().iadd(x, constant)
    }

    /// Shifts an integer, or each lane: left by a positive count, and else right, bringing in zeros.
    pub(super) fn shift(&mut self, x: Value, count: i64) -> Value {
        let by = self.builder.ins().iconst(I32, count.abs());
        if count > 0 { self.builder.ins().ishl(x, by) } else { self.builder.ins().ushr(x, by) }
    }

    /// Whether a scalar condition holds, or some lane of a mask.
    pub(super) fn any(&mut self, condition: Value) -> Value {
        if self.type_of(condition).is_vector() { self.builder.ins().vany_true(condition) } else { condition }
    }

    /// Whether a scalar condition holds, or every lane of a mask.
    pub(super) fn all(&mut self, condition: Value) -> Value {
        if !self.type_of(condition).is_vector() {
            return condition;
        }
        let lanes = self.builder.ins().vhigh_bits(I32, condition);
        self.compare_with(IntCC::Equal, lanes, (1 << self.type_of(condition).lane_count()) - 1)
    }

    /// Calls a C function through a register, so that it may lie anywhere.
    pub(super) fn call(&mut self, function: *const (), arguments: &[Value], results: &[Type]) -> Inst {
        let signature = self.builder.import_signature(Signature {
            params: arguments.iter().map(|&argument| AbiParam::new(self.type_of(argument))).collect(),
            returns: results.iter().copied().map(AbiParam::new).collect(),
            call_conv: self.host.isa.default_call_conv(),
        });
        let address = self.builder.ins().iconst(I64, function.expose_provenance() as i64);
        self.builder.ins().call_indirect(signature, address, arguments)
    }
}
