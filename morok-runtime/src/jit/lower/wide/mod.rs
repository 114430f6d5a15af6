//! Runs innermost loops at the full width of AVX2, which Cranelift lacks.
//!
//! A loop whose body is only contiguous accesses and arithmetic on elements of one size becomes a routine of its
//! own. Two vectors of 32-bit lanes that go through the same operations share a register there, and a vector of
//! 64-bit lanes has one in place of two. Each lane does what it would have done in Cranelift's code, so the results
//! have the same bits. Any other loop is left to Cranelift.
//!
//! [`body`] reads the loop, [`select`] chooses its instructions, [`pair`] joins them two by two, [`allocate`] gives
//! them registers, and [`encode`] writes their bytes. This file makes the call.

mod allocate;
mod body;
mod encode;
mod offset;
mod pair;
mod select;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, ExtFuncData, ExternalName, InstBuilder, Signature, StackSlotData, StackSlotKind,
    UserExternalName, Value,
};
use cranelift_codegen::isa::CallConv;
use morok_core::ir::evaluate::trips;
use morok_core::ir::{Id, Op};

use super::emit::{Parts, TRUSTED, register_type};
use super::{LANES, Lowering};
use allocate::Layout;
use body::{Body, Stream};
use pair::Loop;

/// The namespace of the names by which a kernel calls its routines. The index is the routine's number.
pub(in crate::jit) const NAMESPACE: u32 = 1;

/// The instructions that a routine must be likely to save to be worth its call.
const CALL_COST: f64 = 64.0;

/// The bytes in a full register, and in one of Cranelift's.
const FULL: i32 = 32;
const HALF: i32 = 16;

impl Lowering<'_> {
    /// Translates a loop as the call of a routine, or else does nothing.
    pub(super) fn wide_loop(&mut self, range: Id, nodes: &[Id]) -> Option<()> {
        let likely_trips = Some(trips(self.ir, range)).filter(|&trips| self.host.has_avx2 && trips >= 4.0)?;
        let body = Body::of(self.ir, range, nodes, &|id| self.known_lanes(id))?;
        let paired = Loop::of(&body)?;
        (likely_trips * paired.saving as f64 >= CALL_COST).then_some(())?;
        let bypasses = body.bypass.filter(|&when| self.streams_if(when) != Some(false));
        let (code, layout) = allocate::routine(&paired, &body.streams, bypasses.is_some())?;

        // The stack is aligned for Cranelift's registers, and the block for full ones.
        let room = StackSlotData::new(StackSlotKind::ExplicitSlot, (layout.bytes + FULL) as u32, 4);
        let slot = self.builder.create_sized_stack_slot(room);
        let end = self.builder.ins().stack_addr(I64, slot, FULL - 1);
        let block = self.and_with(end, -i64::from(FULL) as u64);
        let count = self.wide(self.ir.extent(range));
        self.builder.ins().store(TRUSTED, count, block, Layout::COUNT);
        if let Some(when) = bypasses {
            let (wanted, aligned, never) =
                (self.scalar(when), self.constant(I64, FULL as u64 - 1), self.constant(I64, u64::MAX));
            let forbidden = self.select(wanted, aligned, never);
            self.builder.ins().store(TRUSTED, forbidden, block, Layout::FORBIDDEN_BITS);
            self.streams = true;
        }
        for (number, stream) in body.streams.iter().enumerate() {
            let start = self.start_of(stream);
            self.builder.ins().store(TRUSTED, start, block, Layout::stream(number));
        }
        for (number, &sources) in paired.given.iter().enumerate() {
            for (half, (source, part)) in (0..).zip(body.halves(sources)) {
                let value = self.filled_register(source, body.parts())[part];
                self.builder.ins().store(TRUSTED, value, block, layout.given(number) + half * HALF);
            }
        }
        let mut accumulators = Vec::new();
        for (number, accumulator) in paired.accumulators.iter().enumerate() {
            for (half, (register, part)) in (0..).zip(body.halves(accumulator.registers)) {
                let (variable, at) =
                    (self.accumulator(register)(part), layout.accumulator(number) + half * HALF);
                let value = self.builder.use_var(variable);
                self.builder.ins().store(TRUSTED, value, block, at);
                accumulators.push((variable, self.type_of(value), at));
            }
        }
        self.call_own(code, block);
        for (variable, ty, at) in accumulators {
            let value = self.builder.ins().load(ty, TRUSTED, block, at);
            self.builder.def_var(variable, value);
        }
        Some(())
    }

    /// A value in `count` of Cranelift's registers. A scalar fills them.
    fn filled_register(&mut self, id: Id, count: usize) -> Parts {
        let dtype = self.ir[id].dtype;
        if dtype.lanes > 1 {
            return self.in_parts(id, count);
        }
        let (scalar, vector) = (self.scalar(id), dtype.with_lanes(LANES as u32));
        let lane = self.as_lane(scalar, vector);
        let filled = self.builder.ins().splat(register_type(vector), lane);
        Parts::of(count, |_| filled)
    }

    /// The pointer of a stream in the first iteration.
    fn start_of(&mut self, stream: &Stream) -> Value {
        let node = &self.ir[stream.storage];
        let mut pointer = if node.op == Op::Local {
            let offset = self.wide(node.src[1]);
            self.builder.ins().iadd(self.scratch, offset)
        } else {
            self.scalar(stream.storage)
        };
        for &(id, bytes) in &stream.terms {
            let count = self.wide(id);
            let offset = self.builder.ins().imul_imm_s(count, bytes);
            pointer = self.builder.ins().iadd(pointer, offset);
        }
        self.builder.ins().iadd_imm_s(pointer, stream.origin)
    }

    /// Adds a routine to the kernel, and calls it. On every system, it may overwrite all the vector registers.
    fn call_own(&mut self, code: Vec<u8>, block: Value) {
        let name = UserExternalName::new(NAMESPACE, self.routines.len() as u32);
        self.routines.push(code);
        let name = ExternalName::user(self.builder.func.declare_imported_user_function(name));
        let signature = Signature { params: vec![AbiParam::new(I64)], ..Signature::new(CallConv::SystemV) };
        let signature = self.builder.import_signature(signature);
        let routine =
            self.builder.import_function(ExtFuncData { name, signature, colocated: false, patchable: false });
        self.builder.ins().call(routine, &[block]);
    }
}
