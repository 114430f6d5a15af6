//! Loops and branches.
//!
//! Cranelift unrolls nothing, so short loops are written out here and small ones repeated. Neither changes the
//! order of any operation.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, BlockArg, Inst, InstBuilder, Value};
use morok_core::ir::evaluate::trips;
use morok_core::ir::{Id, Ir, Op, OpSet};

use super::address::Sums;
use super::emit::{Parts, parts};
use super::{LANES, Lowering};
use crate::jit::linear::split_loop;

/// A loop is written out if it has no more iterations than this, nor all of them a greater [`weight`].
const WRITTEN_TRIPS: i64 = 16;
const WRITTEN_WEIGHT: usize = 96;

/// Any other innermost loop does up to this many iterations at a time, of up to this weight together.
const REPEATS: usize = 4;
const REPEATED_WEIGHT: usize = 40;

/// The vector registers that a loop needs for the values on their way through it.
const WORKING_REGISTERS: usize = 5;

/// The function's body, or a loop that is open.
#[derive(Default)]
pub(super) struct Scope {
    /// The branch into the loop, before which goes what it hoists, and the block after it.
    pub(super) edges: Option<(Inst, Block)>,
    /// How many more constants may keep a register while the loop runs.
    pub(super) spare_registers: usize,
    /// The constants that do, by their bits.
    pub(super) constants: Vec<(u128, Value)>,
    pub(super) sums: Sums,
}

/// A loop's `i64` counter, and how far past it the iteration that is being translated is.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub(super) value: Value,
    pub(super) ahead: i64,
}

/// Roughly the instructions of some nodes, not counting index arithmetic. It is `None` if they leave their loop,
/// or have a loop that is not written out.
fn weight(ir: &Ir, mut nodes: &[Id]) -> Option<usize> {
    /// An access under a mask, or a patch, has a second path.
    const BRANCHING: usize = 16;
    let mut total = 0;
    while let [id, rest @ ..] = nodes {
        let node = &ir[*id];
        nodes = rest;
        total += match node.op {
            Op::Exit => return None,
            Op::Range { .. } => {
                let body;
                (body, nodes) = split_loop(ir, rest);
                written_weight(ir, *id, body)?
            }
            Op::Index if ir[ir.gate(*id)].dtype.lanes > 1 && !ir.is_true(ir.gate(*id)) => BRANCHING,
            Op::Index => parts(node.dtype),
            Op::Patch(_) => BRANCHING,
            Op::Load | Op::Store => 0,
            _ if node.dtype.is_float() || node.dtype.is_data() && node.dtype.lanes > 1 => parts(node.dtype),
            _ => usize::from(node.dtype.is_data() && ir.reaches(*id, OpSet::MEMORY)),
        };
    }
    Some(total)
}

/// The weight of all the iterations of a loop, if it is written out.
fn written_weight(ir: &Ir, range: Id, body: &[Id]) -> Option<usize> {
    let trips = ir.as_int(ir.extent(range)).filter(|&trips| trips <= WRITTEN_TRIPS)?;
    Some(weight(ir, body)?.max(1) * trips.max(0) as usize).filter(|&weight| weight <= WRITTEN_WEIGHT)
}

impl Lowering<'_> {
    /// Translates whole loops, and the nodes between them.
    pub(super) fn statements(&mut self, mut nodes: &[Id]) {
        while let [id, rest @ ..] = nodes {
            nodes = rest;
            if let Op::Range { .. } = self.ir[*id].op {
                let body;
                (body, nodes) = split_loop(self.ir, rest);
                self.range(*id, body);
            } else {
                self.statement(*id);
                self.depths.insert(*id, self.scopes.len() - 1);
            }
        }
    }

    fn range(&mut self, range: Id, body: &[Id]) {
        let (ir, known) =
            (self.ir, self.known_scalar(self.ir.extent(range)).map(|extent| extent.bits as i64));
        if let Some(trips) = known.filter(|_| written_weight(ir, range, body).is_some()) {
            for trip in 0..trips {
                self.known.insert(range, [trip as u64; LANES]);
                self.statements(body);
            }
            return;
        }
        let repeats = match weight(ir, body) {
            Some(weight) if trips(ir, range) >= 4.0 * REPEATS as f64 => {
                1 << (REPEATED_WEIGHT / weight.max(1)).clamp(1, REPEATS).ilog2()
            }
            _ => 1,
        };
        let (zero, extent) = (self.builder.ins().iconst(I64, 0), self.wide(ir.extent(range)));
        let whole = match known {
            Some(extent) => self.builder.ins().iconst(I64, extent.max(0) / repeats * repeats),
            None if repeats == 1 => extent,
            None => {
                let natural = self.builder.ins().smax(extent, zero);
                self.and_with(natural, -repeats as u64)
            }
        };
        self.count(range, body, [zero, whole], repeats, known.is_some_and(|extent| extent >= repeats));
        if repeats > 1 && known.is_none_or(|extent| extent % repeats != 0) {
            self.count(range, body, [whole, extent], 1, false);
        }
    }

    /// A loop over `start..end` that does `repeats` iterations at a time, and has its test at the end.
    fn count(&mut self, range: Id, body: &[Id], [start, end]: [Value; 2], repeats: i64, is_entered: bool) {
        let (head, exit) = (self.builder.create_block(), self.builder.create_block());
        let value = self.builder.append_block_param(head, I64);
        let entry = if is_entered {
            self.builder.ins().jump(head, &[start.into()])
        } else {
            let runs = self.builder.ins().icmp(IntCC::SignedLessThan, start, end);
            self.builder.ins().brif(runs, head, &[start.into()], exit, &[])
        };
        self.builder.switch_to_block(head);
        let spare_registers = self.spare_registers(body);
        self.scopes.push(Scope { edges: Some((entry, exit)), spare_registers, ..Scope::default() });
        self.depths.insert(range, self.scopes.len() - 1);
        for ahead in 0..repeats {
            let wide = if ahead == 0 { value } else { self.builder.ins().iadd_imm_s(value, ahead) };
            let counter = self.low_bits(wide, self.ir[range].dtype.elem());
            self.values.insert(range, counter.into());
            self.counters.insert(range, Some(Counter { value, ahead }));
            self.statements(body);
        }
        self.scopes.pop();
        let next = self.builder.ins().iadd_imm_s(value, repeats);
        let more = self.builder.ins().icmp(IntCC::SignedLessThan, next, end);
        self.builder.ins().brif(more, head, &[next.into()], exit, &[]);
        self.builder.seal_block(head);
        self.enter(exit);
    }

    /// The registers that a loop can give to constants. One with a loop inside it has none.
    fn spare_registers(&self, body: &[Id]) -> usize {
        let ir = self.ir;
        let is_innermost = weight(ir, body).is_some() || !body.iter().any(|&id| ir[id].op == Op::End);
        let accumulators = body
            .iter()
            .map(|&id| &ir[id])
            .filter(|node| node.op == Op::Store && ir[node.src[0]].op != Op::Index);
        let taken =
            WORKING_REGISTERS + accumulators.map(|store| parts(ir[store.src[1]].dtype)).sum::<usize>();
        if is_innermost { (self.registers_in_all as usize).saturating_sub(taken) } else { 0 }
    }

    /// Goes on in a block to which every branch has been made.
    pub(super) fn enter(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    pub(super) fn proceed_if(&mut self, condition: Value, otherwise: Block, arguments: &[BlockArg]) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, next, &[], otherwise, arguments);
        self.enter(next);
    }

    /// The result of `usual` if the condition holds, and else that of `rare`, which is kept out of the way.
    pub(super) fn either(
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
}
