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
mod emit;
mod lanes;
mod memory;

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{AbiParam, Block, BlockArg, Function, Inst, InstBuilder, StackSlot, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use morok_core::ir::{DType, Id, IdMap, Ir, Op};
use morok_core::scalar::{Elem, Scalar};
use morok_core::{Program, stages::Kernel};

use super::host::Host;
use super::patch::Mark;
use crate::launch::Frame;
use address::{Address, Sums};
use emit::{Parts, TRUSTED, register_type};

/// The lanes of a vector, unless it has a byte in each.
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
    function.signature.call_conv = host.isa.default_call_conv();
    function.signature.params = vec![AbiParam::new(I64); 3];
    function.signature.returns = vec![AbiParam::new(I32)];
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(function, &mut context);
    let (entry, leave) = (builder.create_block(), builder.create_block());
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let code = builder.append_block_param(leave, I32);
    let &[frame, task, scratch] = builder.block_params(entry) else {
        unreachable!("a task has three parameters")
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
        leave,
        streams: false,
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
    for (at, &id) in kernel.order.iter().enumerate() {
        lowering.statement(id, &kernel.order[at + 1..]);
        lowering.depths.insert(id, lowering.scopes.len() - 1);
    }
    let success = lowering.builder.ins().iconst(I32, 0);
    lowering.builder.ins().jump(leave, &[success.into()]);
    lowering.enter(leave);
    if lowering.streams {
        lowering.builder.ins().fence();
    }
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
    /// Returns its parameter.
    leave: Block,
    /// Whether some store bypasses the caches, and so needs a fence.
    streams: bool,
    /// Where idle lanes store.
    sink: Option<StackSlot>,
    /// The function's body, and then each loop that is open.
    scopes: Vec<Scope>,
    /// The end of each `IF` that is open.
    skips: Vec<Block>,
    values: IdMap<Parts>,
    /// The bits in each lane of the vectors that are constant. They are made where they are used.
    known: IdMap<[u64; LANES]>,
    /// The number of loops round each node.
    depths: IdMap<usize>,
    /// Each range's counter, as an `i64`.
    counters: IdMap<Option<Value>>,
    /// The first variable of each accumulator. Any second one follows it.
    registers: IdMap<u32>,
    addresses: IdMap<Option<Address>>,
}

#[derive(Default)]
struct Scope {
    control: Option<Loop>,
    /// How many more constants may keep a register while the loop runs.
    spare_registers: u32,
    /// The constants that do, by their bits.
    constants: Vec<(u128, Value)>,
    sums: Sums,
}

#[derive(Clone, Copy)]
struct Loop {
    /// The branch into it. What it hoists goes before that.
    entry: Inst,
    body: Block,
    exit: Block,
    counter: Value,
    extent: Value,
}

impl Lowering<'_> {
    fn statement(&mut self, id: Id, rest: &[Id]) {
        let ir = self.ir;
        let (node, elem) = (&ir[id], ir[id].dtype.elem());
        let value = match node.op {
            Op::Const(_) | Op::After | Op::Barrier | Op::Group | Op::Sink | Op::Local => return,
            Op::Range { .. } => self.open_loop(id, rest).into(),
            Op::End => return self.close_loop(),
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
                let (proceed, exit) = (self.value(node.src[0])[0], self.innermost().exit);
                let proceed = self.any(proceed);
                return self.proceed_if(proceed, exit, &[]);
            }
            Op::Check(fault) => {
                let ok = self.value(node.src[1])[0];
                let (ok, code) = (self.all(ok), self.builder.ins().iconst(I32, i64::from(fault) + 1));
                self.proceed_if(ok, self.leave, &[code.into()]);
                self.value(node.src[0])
            }
            Op::Global(buffer) => match (buffer as usize).checked_sub(self.operands) {
                None => self.frame_entry(offset_of!(Frame, operands), buffer as usize).into(),
                Some(temporary) => self.frame_entry(offset_of!(Frame, temporaries), temporary).into(),
            },
            Op::Var(var, _) => {
                let bits = self.frame_entry(offset_of!(Frame, vars), var as usize);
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
            Op::Prefetch if self.host.patches => {
                let Address { base, offset } = self.address(ir.storage(node.src[0]), node.src[1]);
                self.builder.ins().uload8(I32, Mark::Prefetch.flags(), base, offset);
                return;
            }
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
            Op::Call(routine) => return self.call_routine(routine, &node.src),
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
            Op::Bitcast => self.value(node.src[0]).map(|x| self.bitcast(x, dtype)),
            Op::Splat => {
                let scalar = self.scalar(node.src[0]);
                self.splat(scalar, dtype)
            }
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

    /// The lanes of a vector that is computed from constants alone, as the masks of known tails are.
    fn fold(&self, id: Id) -> Option<[u64; LANES]> {
        let (ir, node) = (self.ir, &self.ir[id]);
        let of = |source: Id, lane: usize| {
            let known =
                || Some(Scalar { elem: ir[source].dtype.elem(), bits: self.known.get(source)?[lane] });
            ir.as_scalar(source).or_else(known)
        };
        if node.dtype.lanes as usize != LANES || node.src.iter().any(|&source| of(source, 0).is_none()) {
            return None;
        }
        let mut lanes = [0; LANES];
        for (lane, bits) in lanes.iter_mut().enumerate() {
            let operands: Vec<Scalar> = node.src.iter().filter_map(|&source| of(source, lane)).collect();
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

    /// Opens a loop whose test is at its end, and gives its counter. `rest` is what follows the range.
    fn open_loop(&mut self, range: Id, rest: &[Id]) -> Value {
        let ir = self.ir;
        let (body, exit) = (self.builder.create_block(), self.builder.create_block());
        let counter = self.builder.append_block_param(body, I64);
        let (extent, zero) = (self.wide(ir[range].src[0]), self.builder.ins().iconst(I64, 0));
        let entry = if ir.as_int(ir[range].src[0]).is_some_and(|extent| extent > 0) {
            self.builder.ins().jump(body, &[zero.into()])
        } else {
            let runs = self.builder.ins().icmp(IntCC::SignedGreaterThan, extent, zero);
            self.builder.ins().brif(runs, body, &[zero.into()], exit, &[])
        };
        self.builder.switch_to_block(body);
        let control = Some(Loop { entry, body, exit, counter, extent });
        self.scopes.push(Scope { control, spare_registers: self.spare_registers(rest), ..Scope::default() });
        self.counters.insert(range, Some(counter));
        self.low_bits(counter, ir[range].dtype.elem())
    }

    /// The registers that a loop can give to constants. One with a loop or a call inside it has none.
    fn spare_registers(&self, body: &[Id]) -> u32 {
        /// What is left for the values on their way through the loop.
        const WORKING: u32 = 8;
        let (ir, mut spare) = (self.ir, self.host.target.registers - WORKING);
        for &id in body {
            match ir[id].op {
                Op::End => break,
                Op::Range { .. } | Op::Call(_) => return 0,
                Op::Store if ir[ir[id].src[0]].op != Op::Index => {
                    spare = spare.saturating_sub(emit::parts(ir[ir[id].src[1]].dtype) as u32);
                }
                _ => {}
            }
        }
        spare
    }

    fn close_loop(&mut self) {
        let Loop { body, exit, counter, extent, .. } = self.innermost();
        let next = self.builder.ins().iadd_imm_s(counter, 1);
        let more = self.builder.ins().icmp(IntCC::SignedLessThan, next, extent);
        self.builder.ins().brif(more, body, &[next.into()], exit, &[]);
        self.builder.seal_block(body);
        self.scopes.pop();
        self.enter(exit);
    }

    fn innermost(&self) -> Loop {
        self.scopes[self.scopes.len() - 1].control.expect("a loop is open")
    }

    /// Goes on in a block to which every branch has been made.
    fn enter(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    fn proceed_if(&mut self, condition: Value, otherwise: Block, arguments: &[BlockArg]) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, next, &[], otherwise, arguments);
        self.enter(next);
    }

    /// The result of `usual` if the condition holds, and else that of `rare`, which is kept out of the way.
    fn either(
        &mut self,
        condition: Value,
        usual: impl FnOnce(&mut Self) -> Parts,
        rare: impl FnOnce(&mut Self) -> Parts,
    ) -> Parts {
        let (aside, after) = (self.builder.create_block(), self.builder.create_block());
        let rejoin = |this: &mut Self, parts: Parts| {
            this.builder.ins().jump(after, &parts.iter().map(|&part| part.into()).collect::<Vec<BlockArg>>());
        };
        self.builder.set_cold_block(aside);
        self.proceed_if(condition, aside, &[]);
        let first = usual(self);
        let result = first.map(|part| self.builder.append_block_param(after, self.type_of(part)));
        rejoin(self, first);
        self.enter(aside);
        let second = rare(self);
        rejoin(self, second);
        self.enter(after);
        result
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
