//! Translates the linear form of a kernel to Cranelift's IR.
//!
//! Cranelift's optimiser is off: the stages have already shared and hoisted every value, and it would triple
//! the time of a compilation. What is left for a back end, which is addresses and constants, is placed here.
//!
//! A scalar `bool` is an `i8` that holds 0 or 1. Any other type narrower than 32 bits fills an `i32`, or a
//! lane of that size, extended as its type says. A vector of 64-bit elements takes two registers.

mod address;
mod alu;
mod cast;
mod check;
mod control;
mod emit;
mod lanes;
mod memory;
mod routines;

use std::mem::offset_of;

use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{AbiParam, Block, Function, InstBuilder, StackSlot, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use morok_core::ir::{DType, Id, IdMap, Ir, Op};
use morok_core::scalar::{Elem, Scalar};
use morok_core::{Kernel, Program};

use super::host::Host;
use crate::launch::Frame;
use address::Address;
use control::{Counter, Scope};
use emit::{Parts, TRUSTED, register_type};
pub(super) use routines::substitutes;

/// The lanes of a vector, unless they are narrow.
const LANES: usize = 4;

/// The constant data that a program's code points to.
pub(super) type Tables = Vec<Box<[u64]>>;

/// Fills `function` with a [`ForeignTask`](crate::launch::ForeignTask) that runs one task of the kernel.
pub(super) fn lower(
    host: &Host,
    program: &Program,
    kernel: &Kernel,
    function: &mut Function,
    tables: &mut Tables,
) {
    function.signature.call_conv =
        if cfg!(target_arch = "x86_64") { CallConv::SystemV } else { host.isa.default_call_conv() };
    function.signature.params = vec![AbiParam::new(I64); 4];
    function.signature.returns = vec![AbiParam::new(I32)];
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(function, &mut context);
    let (entry, leave) = (builder.create_block(), builder.create_block());
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let code = builder.append_block_param(leave, I32);
    let &[frame, task, scratch, shown] = builder.block_params(entry) else {
        unreachable!("a task has four parameters")
    };
    let mut lowering = Lowering {
        host,
        ir: &program.ir,
        operands: program.buffers.len(),
        tables,
        builder,
        frame,
        task,
        scratch,
        shown,
        leave,
        registers_in_all: program.target.registers,
        sink: None,
        scopes: vec![Scope::default()],
        skips: Vec::new(),
        values: IdMap::default(),
        known: IdMap::default(),
        depths: IdMap::default(),
        counters: IdMap::default(),
        registers: IdMap::default(),
        addresses: IdMap::default(),
    };
    lowering.statements(&kernel.order);
    let success = lowering.builder.ins().iconst(I32, 0);
    lowering.builder.ins().jump(leave, &[success.into()]);
    lowering.enter(leave);
    lowering.builder.ins().return_(&[code]);
    lowering.builder.finalize(host.isa.frontend_config());
}

struct Lowering<'a> {
    host: &'a Host,
    ir: &'a Ir,
    /// The number of buffers that are not temporaries.
    operands: usize,
    tables: &'a mut Tables,
    builder: FunctionBuilder<'a>,
    frame: Value,
    task: Value,
    scratch: Value,
    /// Where a failed check leaves its values.
    shown: Value,
    /// Returns its parameter.
    leave: Block,
    /// The number of vector registers.
    registers_in_all: u32,
    /// Where idle lanes store.
    sink: Option<StackSlot>,
    /// The function's body, and then each loop that is open.
    scopes: Vec<Scope>,
    /// The end of each `IF` that is open.
    skips: Vec<Block>,
    values: IdMap<Parts>,
    /// The bits in each lane of the values that have turned out constant. They are made where they are used.
    known: IdMap<[u64; LANES]>,
    /// The number of loops round each node.
    depths: IdMap<usize>,
    counters: IdMap<Option<Counter>>,
    /// The first variable of each accumulator. Any second one follows it.
    registers: IdMap<u32>,
    addresses: IdMap<Option<Address>>,
}

impl Lowering<'_> {
    fn statement(&mut self, id: Id) {
        let ir = self.ir;
        let (node, elem) = (&ir[id], ir[id].dtype.elem());
        let value = match node.op {
            Op::Const(_) | Op::After | Op::Barrier | Op::Group | Op::Sink | Op::Local => return,
            Op::If(_) => {
                let (gate, skip) = (self.scalar(node.src[0]), self.builder.create_block());
                self.skips.push(skip);
                return self.proceed_if(gate, skip, &[]);
            }
            Op::EndIf => {
                let skip = self.skips.pop().expect("an ENDIF has its IF");
                self.builder.ins().jump(skip, &[]);
                return self.enter(skip);
            }
            Op::Exit => {
                let (_, exit) = self.scopes[self.scopes.len() - 1].edges.expect("an EXIT is in a loop");
                let proceed = self.scalar(node.src[0]);
                let proceed = self.any(proceed);
                return self.proceed_if(proceed, exit, &[]);
            }
            Op::Check(fault) => {
                self.check(fault, node.src[1], &node.src[2..]);
                self.value(node.src[0])
            }
            Op::Global(buffer) => match (buffer as usize).checked_sub(self.operands) {
                None => self.frame_entry(offset_of!(Frame, operands), buffer as usize).into(),
                Some(temporary) => self.frame_entry(offset_of!(Frame, temporaries), temporary).into(),
            },
            Op::Var(var, _) => {
                let bits = match ir.options.pool == Some(var) {
                    true => self.builder.ins().load(I64, TRUSTED, self.frame, offset_of!(Frame, pool) as i32),
                    false => self.frame_entry(offset_of!(Frame, vars), var as usize),
                };
                self.low_bits(bits, elem).into()
            }
            Op::Special => self.low_bits(self.task, elem).into(),
            Op::Table(list) => self.table(elem, ir.values(list)).into(),
            Op::Reg(_) => return self.declare(id),
            Op::Index => {
                let address = self.address(ir.storage(id), node.src[1]);
                self.addresses.insert(id, Some(address));
                return;
            }
            // Cranelift has no such hint.
            Op::Prefetch => return,
            Op::Load if ir[node.src[0]].op == Op::Index => self.load(id),
            Op::Load => {
                let first = self.accumulator(node.src[0]);
                Parts::of(emit::parts(node.dtype), |part| self.builder.use_var(first(part)))
            }
            Op::Store if ir[node.src[0]].op == Op::Index => return self.store(id),
            Op::Store => {
                let (first, value) = (self.accumulator(node.src[0]), self.value(node.src[1]));
                return (0..value.len()).for_each(|part| self.builder.def_var(first(part), value[part]));
            }
            _ => match self.fold(id) {
                Some(lanes) => {
                    self.known.insert(id, lanes);
                    return;
                }
                None if ir.as_scalar(id).is_some() => return,
                None => self.compute(id),
            },
        };
        self.values.insert(id, value);
    }

    /// A node that has no effect and reads no memory.
    fn compute(&mut self, id: Id) -> Parts {
        let ir = self.ir;
        let (node, dtype) = (&ir[id], ir[id].dtype);
        match node.op {
            Op::Alu(alu) => self.alu(alu, id),
            Op::Patch(alu) => self.patch(alu, id),
            Op::Cast => {
                let x = self.value(node.src[0]);
                self.cast(x, ir[node.src[0]].dtype.elem(), dtype.elem())
            }
            Op::Bitcast | Op::Repack => self.value(node.src[0]).map(|x| self.bitcast(x, dtype)),
            Op::Splat => self.splat(node.src[0], dtype),
            Op::Vectorize => self.gather(id),
            Op::Gep(list) => {
                let vector = self.value(node.src[0]);
                self.lane(vector, dtype.elem(), ir.values(list)[0] as usize).into()
            }
            Op::Shuffle(list) => {
                let sources = [self.value(node.src[0]), self.value(node.src[1])];
                self.shuffle(sources, std::array::from_fn(|lane| ir.values(list)[lane] as usize))
            }
            op => unreachable!("stage 19 leaves no {op:?}"),
        }
    }

    /// The lanes of a value that is computed from constants alone, as the masks of known tails are.
    fn fold(&self, id: Id) -> Option<[u64; LANES]> {
        let (ir, node) = (self.ir, &self.ir[id]);
        if node.dtype.lanes as usize > LANES
            || node.src.iter().any(|&source| self.known_lanes(source).is_none())
        {
            return None;
        }
        let mut lanes = [0; LANES];
        for (lane, bits) in lanes.iter_mut().enumerate() {
            let operand = |&source: &Id| {
                Some(Scalar { elem: ir[source].dtype.elem(), bits: self.known_lanes(source)?[lane] })
            };
            let operands: Vec<Scalar> = node.src.iter().filter_map(operand).collect();
            *bits = match node.op {
                Op::Splat => operands[0].bits,
                Op::Vectorize => operands[lane].bits,
                Op::Alu(alu) => alu.apply(&operands).bits,
                Op::Cast => operands[0].cast(node.dtype.elem()).bits,
                _ => return None,
            };
        }
        Some(lanes)
    }

    /// The bits in each lane of a node that is constant here. A scalar is the same in all.
    fn known_lanes(&self, id: Id) -> Option<[u64; LANES]> {
        self.ir.as_scalar(id).map(|value| [value.bits; LANES]).or_else(|| self.known.get(id))
    }

    /// The value of a node that is one constant in all its lanes here.
    fn known_scalar(&self, id: Id) -> Option<Scalar> {
        let lanes = self.known_lanes(id).filter(|lanes| *lanes == [lanes[0]; LANES])?;
        Some(Scalar { elem: self.ir[id].dtype.elem(), bits: lanes[0] })
    }

    /// An entry of one of the frame's tables.
    fn frame_entry(&mut self, field: usize, number: usize) -> Value {
        let table = self.builder.ins().load(I64, TRUSTED, self.frame, field as i32);
        self.builder.ins().load(I64, TRUSTED, table, number as i32 * 8)
    }

    /// The scalar whose bits, extended, are an `i64`.
    fn low_bits(&mut self, bits: Value, elem: Elem) -> Value {
        let ty = register_type(DType::value(elem));
        let int = if ty.bits() == 64 { bits } else { self.builder.ins().ireduce(ty.as_int(), bits) };
        if ty == I8 { int } else { self.reinterpret(int, ty) }
    }

    /// The address of constant data, which lives as long as the code.
    fn table(&mut self, elem: Elem, values: &[i64]) -> Value {
        let mut words = vec![0u64; (values.len() * elem.bytes()).div_ceil(8)].into_boxed_slice();
        for (at, &bits) in values.iter().enumerate() {
            let (byte, spare) = (at * elem.bytes(), 64 - elem.bits());
            words[byte / 8] |= (bits as u64) << spare >> spare << (byte % 8 * 8);
        }
        self.tables.push(words);
        let address = self.tables[self.tables.len() - 1].as_ptr().expose_provenance();
        self.builder.ins().iconst(I64, address as i64)
    }

    fn declare(&mut self, register: Id) {
        let dtype = self.ir[register].dtype;
        let ty = register_type(dtype);
        let zero = self.constant(ty, 0);
        for part in 0..emit::parts(dtype) {
            let variable = self.builder.declare_var(ty);
            self.builder.def_var(variable, zero);
            if part == 0 {
                self.registers.insert(register, variable.as_u32());
            }
        }
    }

    /// The variable for each part of an accumulator.
    fn accumulator(&self, place: Id) -> impl Fn(usize) -> Variable + use<> {
        let first = self.registers.get(self.ir.storage(place)).expect("definitions precede uses");
        move |part| Variable::from_u32(first + part as u32)
    }
}
