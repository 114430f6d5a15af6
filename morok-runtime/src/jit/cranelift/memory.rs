//! Loads and stores.
//!
//! Cranelift has no masked moves. An access that must not happen is sent to harmless memory instead, which
//! takes no branch.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I16, I16X8, I32, I32X4, I64, I64X2};
use cranelift_codegen::ir::{InstBuilder, StackSlotData, StackSlotKind, Type, Value};
use morok_core::ir::{DType, Id};
use morok_core::scalar::Elem;

use super::address::Address;
use super::emit::{Parts, TRUSTED, parts, register_type};
use super::{LANES, Lowering};

/// What an idle load reads.
static ZEROS: [u64; LANES] = [0; LANES];

const REGISTER_BYTES: i32 = 16;

impl Address {
    fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as i32, ..self }
    }
}

impl Lowering<'_> {
    fn place(&self, index: Id) -> Address {
        self.addresses.get(index).flatten().expect("definitions precede uses")
    }

    fn pointer(&mut self, Address { base, offset }: Address) -> Value {
        if offset == 0 { base } else { self.builder.ins().iadd_imm_s(base, i64::from(offset)) }
    }

    /// The address if the scalar `gate` is not zero, and else `idle`.
    fn gated(&mut self, gate: Value, address: Address, idle: Value) -> Address {
        let pointer = self.pointer(address);
        Address { base: self.builder.ins().select(gate, pointer, idle), offset: 0 }
    }

    fn zeros(&mut self) -> Value {
        self.builder.ins().iconst(I64, ZEROS.as_ptr().expose_provenance() as i64)
    }

    /// The place of each lane of a masked vector, or a place in `idle` for one that is off.
    fn lane_places(&mut self, mask: Value, address: Address, idle: Value, elem: Elem) -> [Address; LANES] {
        let (lanes, base) = (self.builder.ins().vhigh_bits(I32, mask), self.pointer(address));
        std::array::from_fn(|lane| {
            let is_on = self.and_with(lanes, 1 << lane);
            self.gated(is_on, Address { base, offset: 0 }, idle).plus(lane * elem.bytes())
        })
    }

    /// Takes one of three ways, as all, some or none of the lanes of a mask hold.
    fn by_mask(
        &mut self,
        mask: Value,
        all: impl FnOnce(&mut Self) -> Parts,
        some: impl FnOnce(&mut Self) -> Parts,
        none: impl FnOnce(&mut Self) -> Parts,
    ) -> Parts {
        let is_whole = self.all(mask);
        self.either(is_whole, all, |this| {
            let any = this.any(mask);
            let is_empty = this.compare_with(IntCC::Equal, any, 0);
            this.either(is_empty, none, some)
        })
    }

    pub(super) fn load(&mut self, id: Id) -> Parts {
        let (ir, node) = (self.ir, &self.ir[id]);
        let (address, gate, dtype) = (self.place(node.src[0]), ir.gate(node.src[0]), node.dtype);
        let (elem, scalar) = (dtype.elem(), dtype.with_lanes(1));
        if self.known_lanes(gate) == Some([1; LANES]) {
            return self.read(address, dtype);
        }
        let loaded = if ir[gate].dtype.lanes == 1 {
            let (gate, zeros) = (self.scalar(gate), self.zeros());
            let address = self.gated(gate, address, zeros);
            self.read(address, dtype)
        } else if let Some(mask) = self.known_lanes(gate) {
            self.read_lanes(address, dtype, mask)
        } else {
            let mask = self.scalar(gate);
            let by_lanes = |this: &mut Self| {
                let zeros = this.zeros();
                let scalars =
                    this.lane_places(mask, address, zeros, elem).map(|place| this.read(place, scalar)[0]);
                this.vectorize(&scalars, dtype)
            };
            let none = |this: &mut Self| Parts::of(parts(dtype), |_| this.constant(register_type(dtype), 0));
            self.by_mask(mask, |this| this.read(address, dtype), by_lanes, none)
        };
        match node.src.get(1) {
            Some(&fallback) if !ir.is_zero(fallback) => {
                let count = if ir[gate].dtype.lanes == 1 { 1 } else { loaded.len() };
                let (gate, fallback) = (self.in_parts(gate, count), self.value(fallback));
                Parts::of(loaded.len(), |part| self.select(gate[part % count], loaded[part], fallback[part]))
            }
            _ => loaded,
        }
    }

    /// Reads the lanes of a mask that is known.
    fn read_lanes(&mut self, address: Address, dtype: DType, mask: [u64; LANES]) -> Parts {
        let scalar = dtype.with_lanes(1);
        let scalars: [Value; LANES] = std::array::from_fn(|lane| match mask[lane] {
            0 => self.constant(register_type(scalar), 0),
            _ => self.read(address.plus(lane * dtype.elem().bytes()), scalar)[0],
        });
        self.vectorize(&scalars, dtype)
    }

    fn read(&mut self, Address { base, offset }: Address, dtype: DType) -> Parts {
        let (ty, elem) = (register_type(dtype), dtype.elem());
        if elem.bytes() >= 4 || dtype.bytes() == 16 && !dtype.is_bool() {
            return Parts::of(parts(dtype), |part| {
                self.read_register(ty, base, offset + part as i32 * REGISTER_BYTES)
            });
        }
        let ins = self.builder.ins();
        let value = match (ty, elem.bytes(), elem.is_signed()) {
            (I8 | I8X16, ..) => self.read_register(ty, base, offset),
            (I16X8, _, true) => ins.sload8x8(TRUSTED, base, offset),
            (I16X8, _, false) => ins.uload8x8(TRUSTED, base, offset),
            (I32, 1, true) => ins.sload8(I32, TRUSTED, base, offset),
            (I32, 1, false) => ins.uload8(I32, TRUSTED, base, offset),
            (I32, _, true) => ins.sload16(I32, TRUSTED, base, offset),
            (I32, _, false) => ins.uload16(I32, TRUSTED, base, offset),
            (_, 2, true) => ins.sload16x4(TRUSTED, base, offset),
            (_, 2, false) => ins.uload16x4(TRUSTED, base, offset),
            (_, _, is_signed) => {
                let word = ins.load(I32, TRUSTED, base, offset);
                let word = self.builder.ins().scalar_to_vector(I32X4, word);
                let bytes = self.reinterpret(word, I8X16);
                (0..2).fold(bytes, |x, _| {
                    if is_signed {
                        self.builder.ins().swiden_low(x)
                    } else {
                        self.builder.ins().uwiden_low(x)
                    }
                })
            }
        };
        if dtype.is_bool() { self.compare_with(IntCC::NotEqual, value, 0).into() } else { value.into() }
    }

    /// Before AVX, a vector in memory must be aligned to be an operand. Cranelift forgets that for some instructions, such
    /// as `cmpps`, so there it is kept from merging a load into any.
    fn read_register(&mut self, ty: Type, base: Value, offset: i32) -> Value {
        let value = self.builder.ins().load(ty, TRUSTED, base, offset);
        if ty.is_vector() && !self.host.has_avx { self.disguise(value, ty) } else { value }
    }

    /// A store, which never bypasses the caches. If its gate is a scalar, it is already inside an `IF`.
    pub(super) fn store(&mut self, id: Id) {
        let (ir, src) = (self.ir, &self.ir[id].src);
        let (address, gate, dtype) = (self.place(src[0]), ir.gate(src[0]), ir[src[1]].dtype);
        let (value, elem) = (self.value(src[1]), dtype.elem());
        let write_lane = |this: &mut Self, place: Address, lane: usize| {
            let scalar = this.lane(value, elem, lane);
            this.write(place, scalar.into(), dtype.with_lanes(1));
        };
        let known = self.known_lanes(gate);
        if ir[gate].dtype.lanes == 1 || known == Some([1; LANES]) {
            self.write(address, value, dtype);
        } else if let Some(mask) = known {
            for lane in (0..LANES).filter(|&lane| mask[lane] != 0) {
                write_lane(self, address.plus(lane * elem.bytes()), lane);
            }
        } else {
            let mask = self.scalar(gate);
            let by_lanes = |this: &mut Self| {
                let room = StackSlotData::new(StackSlotKind::ExplicitSlot, size_of_val(&ZEROS) as u32, 3);
                let sink = *this.sink.get_or_insert_with(|| this.builder.create_sized_stack_slot(room));
                let sink = this.builder.ins().stack_addr(I64, sink, 0);
                for (lane, place) in this.lane_places(mask, address, sink, elem).into_iter().enumerate() {
                    write_lane(this, place, lane);
                }
                Parts::default()
            };
            let whole = |this: &mut Self| this.write(address, value, dtype);
            self.by_mask(mask, whole, by_lanes, |_| Parts::default());
        }
    }

    fn write(&mut self, Address { base, offset }: Address, value: Parts, dtype: DType) -> Parts {
        let (ty, elem) = (register_type(dtype), dtype.elem());
        for (&part, at) in value.iter().zip(0..) {
            let part = if dtype.is_bool() && ty.is_vector() { self.and_with(part, 1) } else { part };
            let part = match (ty, elem.bytes()) {
                (I32, 1) => self.builder.ins().ireduce(I8, part),
                (I32, 2) => self.builder.ins().ireduce(I16, part),
                (I32X4, 1 | 2) | (I16X8, 1) => self.side_by_side(part, elem),
                _ => part,
            };
            self.builder.ins().store(TRUSTED, part, base, offset + at * REGISTER_BYTES);
        }
        Parts::default()
    }

    /// The narrow elements of a vector, as one integer. They are in range, so nothing saturates.
    fn side_by_side(&mut self, x: Value, elem: Elem) -> Value {
        let is_quarter = elem.bytes() == 1 && self.type_of(x) == I32X4;
        let x = if is_quarter { self.builder.ins().snarrow(x, x) } else { x };
        let x = if elem.is_signed() {
            self.builder.ins().snarrow(x, x)
        } else {
            self.builder.ins().unarrow(x, x)
        };
        let whole = self.reinterpret(x, if is_quarter { I32X4 } else { I64X2 });
        self.builder.ins().extractlane(whole, 0)
    }
}
