//! The operations and types of the IR.

use super::List;
use crate::scalar::{Alu, Elem};

/// What a node holds in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Nothing: the node is an effect, or is read only by `PICK`.
    Void,
    /// An integer with no width yet. It never wraps where its value matters.
    Index,
    /// An element.
    Value(Elem),
    /// The place of an element.
    Pointer(Elem),
}

/// The type of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DType {
    /// What each lane holds.
    pub kind: Kind,
    /// 1 for a scalar.
    pub lanes: u32,
}

impl DType {
    /// The type of an effect.
    pub const VOID: Self = Self { kind: Kind::Void, lanes: 1 };
    /// A scalar index.
    pub const INDEX: Self = Self { kind: Kind::Index, lanes: 1 };
    /// A scalar `bool`.
    pub const BOOL: Self = Self::value(Elem::Bool);

    /// A scalar.
    pub const fn value(elem: Elem) -> Self {
        Self { kind: Kind::Value(elem), lanes: 1 }
    }

    /// One place.
    pub const fn pointer(elem: Elem) -> Self {
        Self { kind: Kind::Pointer(elem), lanes: 1 }
    }

    /// The same kind with this many lanes.
    pub const fn with_lanes(self, lanes: u32) -> Self {
        Self { kind: self.kind, lanes }
    }

    /// The element type held or pointed to. An index counts as an `i64`.
    pub const fn elem(self) -> Elem {
        match self.kind {
            Kind::Value(elem) | Kind::Pointer(elem) => elem,
            Kind::Index | Kind::Void => Elem::I64,
        }
    }

    /// The size of all the lanes in memory.
    pub const fn bytes(self) -> u32 {
        self.elem().bytes() as u32 * self.lanes
    }

    /// Whether the lanes are indices.
    pub const fn is_index(self) -> bool {
        matches!(self.kind, Kind::Index)
    }

    /// Whether the lanes are indices or elements.
    pub const fn is_data(self) -> bool {
        matches!(self.kind, Kind::Index | Kind::Value(_))
    }

    /// Whether the lanes are indices or integers.
    pub const fn is_int(self) -> bool {
        self.is_data() && self.elem().is_int()
    }

    /// Whether the lanes are floats.
    pub const fn is_float(self) -> bool {
        self.is_data() && self.elem().is_float()
    }

    /// Whether the lanes are `bool`s.
    pub const fn is_bool(self) -> bool {
        matches!(self.kind, Kind::Value(Elem::Bool))
    }

    pub(super) const fn code(self) -> u64 {
        let kind = match self.kind {
            Kind::Void => 0,
            Kind::Index => 1,
            Kind::Value(elem) => 16 + elem as u64,
            Kind::Pointer(elem) => 32 + elem as u64,
        };
        kind | (self.lanes as u64) << 8
    }
}

/// Names a loop for the optimiser's actions. Copies of a loop share its axis.
pub type Axis = u32;

/// How the iterations of a range run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AxisKind {
    /// A serial loop whose iterations are independent.
    Loop,
    /// A serial loop whose iterations must keep their order.
    Ordered,
    /// A serial loop over the terms of a reduction.
    Reduce,
    /// Tasks for worker threads.
    Thread,
    /// Lanes that hold different outputs.
    Upcast,
    /// Lanes that hold different terms of a reduction.
    Unroll,
    /// The blocks of a GPU's grid.
    Global,
    /// Threads of a block. Each such range is a digit of the thread's number, and higher axes vary faster.
    Local,
    /// The 32 threads of a warp, which are the last of those digits.
    Warp,
    /// Terms of a reduction, one from each thread along the `Local` or `Warp` range that has the same axis.
    GroupReduce,
}

impl AxisKind {
    /// Every kind.
    pub const ALL: [Self; 10] = [
        Self::Loop,
        Self::Ordered,
        Self::Reduce,
        Self::Thread,
        Self::Upcast,
        Self::Unroll,
        Self::Global,
        Self::Local,
        Self::Warp,
        Self::GroupReduce,
    ];

    /// Whether its iterations are tasks: for worker threads, or for the blocks of a GPU.
    pub const fn is_task(self) -> bool {
        matches!(self, Self::Thread | Self::Global)
    }

    /// Whether its iterations are threads of one block.
    pub const fn is_in_block(self) -> bool {
        matches!(self, Self::Local | Self::Warp)
    }

    /// The name in printed IR.
    pub const fn name(self) -> &'static str {
        ["loop", "ordered", "reduce", "thread", "upcast", "unroll", "global", "local", "warp", "group"]
            [self as usize]
    }
}

/// A change of indices. Its node's sources are `[x, shape…]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// The same elements in row-major order.
    Reshape,
    /// Axis `n` of the result is the list's `n`-th axis of the source.
    Permute(List),
    /// Adds leading axes, and stretches those of size 1.
    Expand,
    /// Takes a part of this axis. Two more sources give the start and the step.
    Shrink(u32),
    /// Reverses this axis.
    Flip(u32),
    /// Flat storage as a tensor with any strides. One more source for each axis gives them.
    Strided,
}

/// An operation. Each variant lists its sources in brackets; a closer's ranges come last, outermost first.
///
/// On a GPU every thread runs the whole linear form. A *collective* operation is one that all the threads of a warp,
/// or for `BARRIER` of the block, must reach together. A block that has one of a warp's is whole warps. There, a
/// *lane* is a thread's number modulo 32, and an *element* is what other operations call a lane of a vector.
///
/// A GPU computes only on scalars. Vectors are built, picked from, loaded, stored and given to the operations that
/// say so. An access has a scalar gate, and is of 1, 2, 4, 8 or 16 bytes at an address that is a multiple of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// `[]`: a scalar with these bits.
    Const(u64),
    /// `[]`: a vector of these integers.
    VConst(List),
    /// `[]`: constant data, as the bits of each element.
    Table(List),
    /// `[]`: this buffer of the call.
    Global(u32),
    /// `[]`: this variable of the call. An index lies between 0 and the given bound.
    Var(u32, i64),
    /// `[size, outer…]`: scratch with no place yet, of which each iteration of `outer` has its own.
    Buffer(u32),
    /// `[buffer, effect]`: the scratch, once the effect has filled it.
    Bufferize,
    /// `[size, byte offset]`: a part of the worker's scratch. On a GPU that is the block's, in global memory.
    Local,
    /// `[size, byte offset]`: a part of the block's shared memory, which starts undefined at a multiple of 16 bytes.
    Shared,
    /// `[size]`: an array of constant size that each thread of a GPU has for itself. It starts undefined, at a
    /// multiple of 16 bytes.
    Private(u32),
    /// `[]`: an accumulator.
    Reg(u32),
    /// `[extent, order?]`: a counter over `0..extent`.
    Range {
        /// Tells ranges apart.
        id: u32,
        /// The name that actions know it by.
        axis: Axis,
        /// How it runs.
        kind: AxisKind,
    },
    /// `[count]`: the number of the task, which on a GPU is that of the block.
    Special,
    /// `[count]`: the number of the thread in its block.
    ThreadId,
    /// See [`Move`].
    Move(Move),
    /// `[buffer, indices…, gate]`: a place, or as a value what is there. A false gate forbids the access,
    /// and gives zero. A vector with a scalar offset is that many consecutive elements.
    Index,
    /// `[place, fallback?]`: what is at an `INDEX` or in an accumulator.
    Load,
    /// `[place, value, streaming?]`: a write, which bypasses the caches if the `bool` `streaming` holds.
    Store,
    /// `[buffer, offset]`: a hint that the element will be read soon. It need not be in bounds.
    Prefetch,
    /// `[place, after…]`: the place, once those nodes have run.
    After,
    /// `[effect]`: makes the effect visible to every reader of the scratch. On a GPU it is collective, and orders all
    /// that the block's threads did to memory before it with all that they and their `GROUP_PRODUCT`s do after it.
    Barrier,
    /// `[place, value]`: combines a scalar with an `INDEX` of global or shared memory in one indivisible step, which orders
    /// nothing else. It is the `Add` of `f64` or of integers of 32 or 64 bits, or the `Max` of `i32`.
    Atomic(Alu),
    /// `[x, from]`, collective: the scalar `x` of the lane `from & 31`, as by `shfl.sync.idx`. It orders no memory.
    Exchange,
    /// `[a, b, c]`, collective: `a * b + c` for matrices that a warp holds in fragments, whose elements are in the
    /// order of the PTX manual. `c` and the result are `f32x4`.
    ///
    /// | `a` | `b` | Instruction |
    /// |---|---|---|
    /// | `f16x8` or `bf16x8` | `f16x4` or `bf16x4` | `mma.sync.aligned.m16n8k16.row.col.f32` |
    /// | `f32x4` | `f32x2` | `cvt.rna.tf32.f32` on each, then `mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32` |
    Wmma,
    /// `[c, a, b, a, b, …]`, collective for a *group* of four warps: starts adding the product of each `a` of 64×16 half
    /// floats and the `b` of 16×`n` after it to `c`, as one batch of `wgmma.mma_async.sync.aligned.m64nNk16.f32`. Each
    /// warp has 16 rows, and a thread's `c` is its parts of `n / 8` fragments of a `WMMA`, end to end.
    ///
    /// An `a` is a fragment, as for `WMMA`, that is made in the same loop: NVIDIA's assembler may give away the registers of
    /// one from outside. Or it is, as a `b` always is, an ungated `INDEX` of its first element in
    /// shared memory. Such a matrix lies in squares of 64 lines of 128 bytes, with one square after another for each 64
    /// of its rows or columns. Bits 7 to 9 of an address are XORed into bits 4 to 6. A line runs along the terms, or
    /// across them if the operand's flag is set.
    ///
    /// Until an `AWAIT` has covered the batch, its operands are in use, and its result may only be moved or be a `c`.
    GroupProduct([bool; 2]),
    /// `[x, after…]`, collective for a group: the result `x` of a `GROUP_PRODUCT`, once those nodes have run and all but
    /// this many of the latest batches have ended: `wgmma.wait_group`.
    Await(u32),
    /// `[place]`, collective: `ldmatrix.sync.aligned.m8n8.x4.shared.b16`, with `.trans` if the flag is set. The place
    /// is an ungated `INDEX` of 16 bytes of shared memory. The result is a vector of its type: the bytes of the four
    /// registers, in order.
    LoadMatrix(bool),
    /// `[to, from]`: starts a copy from an `INDEX` of global memory to one of shared memory, of the same type and of 4,
    /// 8 or 16 bytes: `cp.async`. If the gate of `from` is false, nothing is read and zeros are written. The gate of
    /// `to` is that of a store. The copy ends at some time before the `WAIT` that covers it.
    CopyAsync,
    /// `[buffer, length, lines, pitch]`: lines of half floats in global memory, each `pitch` elements after the last. The
    /// three are known before the kernel runs, and the pitch is a multiple of 8.
    Matrix,
    /// `[to, matrix, element, line, start]`: starts a copy of 64 elements of each of 64 lines to an `INDEX` of shared memory,
    /// as a square of a `GROUP_PRODUCT`: `cp.async.bulk.tensor`. The matrix lies `8 * start` elements into its buffer,
    /// and is zeros beyond its ends. Only thread 0 may pass the gate. The copy ends as a `COPY_ASYNC` does.
    CopySquare,
    /// `[effect]`: makes one batch, which may be empty, of the thread's copies that are in none:
    /// `cp.async.commit_group`.
    Commit,
    /// `[effect]`: waits until all but this many of the thread's latest batches have ended: `cp.async.wait_group`.
    /// Other threads see the copies only after a `BARRIER` that follows.
    Wait(u32),
    /// `[operands…]`.
    Alu(Alu),
    /// `[operands…]`: `Exp2` or `Max` of `f32`, as one instruction of a GPU. A power may be zero if it would be subnormal,
    /// and the greater of two zeros may be either.
    Rough(Alu),
    /// `[x]`.
    Cast,
    /// `[x]`.
    Bitcast,
    /// `[vector]`: the bits of a vector of `u8` or `i16` as one of `i32`, with the first of each lane's parts lowest.
    Repack,
    /// `[numbers, vector]`: for each of some `i32`, that lane of a vector of them, counting round and round.
    Lookup,
    /// `[a, b, c]`: `a * b + c` for floats, rounded once if the target has an instruction for that, and else twice. No
    /// other product fuses with an addition, and no rule takes this one apart or folds it.
    Fused,
    /// `[rare, usual, operands…]`: `usual`, or in the rare lanes the scalar library's result.
    Patch(Alu),
    /// `[x, ok, shown…]`: `x`, recording this fault unless `ok` holds in every lane, with the values `shown` of the
    /// first in which it fails. A task then ends, and so does a thread of a GPU unless its kernel has a collective
    /// operation. Accesses have gates of their own, so it is safe for such a thread to go on.
    Check(u32),
    /// `[scalar]`: a vector with that in every lane.
    Splat,
    /// `[scalars…]`: a vector of those.
    Vectorize,
    /// `[vector]`: these lanes of it.
    Gep(List),
    /// `[a, b]`: these lanes of the two vectors laid end to end.
    Shuffle(List),
    /// `[terms…, ranges…]`: an accumulator for each of the listed [slots](super::reduction::Slot).
    Reduce(List),
    /// `[effect, proceed, carries…, steps…, range]`: a loop that carries values while `proceed` holds.
    Fold,
    /// `[init, range, outer…]`: this accumulator of the fold over `range`, before the step.
    Carry(u32),
    /// `[reduce or fold]`: the final value of this accumulator.
    Pick(u32),
    /// `[proceed, range]`: leaves the loop if no lane of `proceed` holds.
    Exit,
    /// `[effect, ranges…]`: runs the effect for every value of the ranges.
    End,
    /// `[effects…]`: all of them, in no order.
    Group,
    /// `[gate]`: skips to its `ENDIF` unless the gate holds. Only in the linear form, where nothing else holds back a
    /// write whose place has a scalar gate.
    If(u32),
    /// `[if]`.
    EndIf,
    /// `[indices…, gate]`: a value that the scheduler has yet to lower.
    Pending(u64),
    /// `[effects…]`: the root of a kernel.
    Sink,
}

/// The tag of the first ALU operation.
const FIRST_ALU: u32 = 55;
const _: () = assert!(FIRST_ALU as usize + Alu::ALL.len() <= 128, "every tag needs a bit of an OpSet");

impl Op {
    /// A small number for the operation, and its argument.
    pub(super) const fn code(self) -> (u32, u64) {
        match self {
            Self::Alu(alu) => (FIRST_ALU + alu as u32, 0),
            Self::Const(bits) => (0, bits),
            Self::VConst(list) => (1, list.0 as u64),
            Self::Table(list) => (2, list.0 as u64),
            Self::Global(buffer) => (3, buffer as u64),
            Self::Var(var, _) => (4, var as u64),
            Self::Buffer(id) => (5, id as u64),
            Self::Bufferize => (6, 0),
            Self::Local => (7, 0),
            Self::Reg(id) => (8, id as u64),
            Self::Range { id, .. } => (9, id as u64),
            Self::Special => (10, 0),
            Self::Move(Move::Reshape) => (11, 0),
            Self::Move(Move::Expand) => (11, 1),
            Self::Move(Move::Permute(list)) => (11, 2 | (list.0 as u64) << 8),
            Self::Move(Move::Shrink(axis)) => (11, 3 | (axis as u64) << 8),
            Self::Move(Move::Flip(axis)) => (11, 4 | (axis as u64) << 8),
            Self::Move(Move::Strided) => (11, 5),
            Self::Index => (12, 0),
            Self::Load => (13, 0),
            Self::Store => (14, 0),
            Self::After => (15, 0),
            Self::Barrier => (16, 0),
            Self::Cast => (17, 0),
            Self::Bitcast => (18, 0),
            Self::Fused => (19, 0),
            Self::Patch(alu) => (20, alu as u64),
            Self::Check(fault) => (21, fault as u64),
            Self::Splat => (22, 0),
            Self::Vectorize => (23, 0),
            Self::Gep(list) => (24, list.0 as u64),
            Self::Reduce(list) => (25, list.0 as u64),
            Self::Fold => (26, 0),
            Self::Carry(slot) => (27, slot as u64),
            Self::Pick(slot) => (28, slot as u64),
            Self::Exit => (29, 0),
            Self::End => (30, 0),
            Self::Group => (31, 0),
            Self::If(id) => (32, id as u64),
            Self::EndIf => (33, 0),
            Self::Pending(key) => (34, key),
            Self::Sink => (35, 0),
            Self::Prefetch => (37, 0),
            Self::Shuffle(list) => (36, list.0 as u64),
            Self::Repack => (38, 0),
            Self::Lookup => (54, 0),
            Self::Shared => (39, 0),
            Self::Private(id) => (40, id as u64),
            Self::ThreadId => (41, 0),
            Self::Atomic(alu) => (42, alu as u64),
            Self::Exchange => (43, 0),
            Self::Wmma => (44, 0),
            Self::LoadMatrix(transposed) => (45, transposed as u64),
            Self::CopyAsync => (46, 0),
            Self::Commit => (47, 0),
            Self::Wait(pending) => (48, pending as u64),
            Self::GroupProduct([a, b]) => (49, a as u64 | (b as u64) << 1),
            Self::Await(pending) => (50, pending as u64),
            Self::Rough(alu) => (51, alu as u64),
            Self::Matrix => (52, 0),
            Self::CopySquare => (53, 0),
        }
    }

    /// Whether the operation closes ranges.
    pub const fn is_closer(self) -> bool {
        matches!(self, Self::End | Self::Reduce(_) | Self::Fold)
    }
}

/// A set of operations, whatever their arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OpSet(pub(crate) u128);

#[expect(missing_docs, reason = "each is the set of the operation of that name")]
impl OpSet {
    pub const ANY: Self = Self(u128::MAX);
    pub const ALU: Self = Self(u128::MAX << FIRST_ALU);
    pub const ATOMIC: Self = Self::of(&[Op::Atomic(Alu::Add)]);
    pub const BUFFER: Self = Self::of(&[Op::Buffer(0)]);
    pub const CHECK: Self = Self::of(&[Op::Check(0)]);
    pub const GEP: Self = Self::of(&[Op::Gep(List(0))]);
    pub const GROUP_PRODUCT: Self = Self::of(&[Op::GroupProduct([false; 2])]);
    pub const PENDING: Self = Self::of(&[Op::Pending(0)]);
    pub const PICK: Self = Self::of(&[Op::Pick(0)]);
    pub const RANGE: Self = Self::of(&[Op::Range { id: 0, axis: 0, kind: AxisKind::Loop }]);
    pub const REDUCE: Self = Self::of(&[Op::Reduce(List(0))]);
    pub const VAR: Self = Self::of(&[Op::Var(0, 0)]);
    pub const VCONST: Self = Self::of(&[Op::VConst(List(0))]);

    /// The operations that close ranges.
    pub const CLOSERS: Self = Self::of(&[Op::End, Op::Fold]).union(Self::REDUCE);
    /// The operations that only a running kernel can do: they touch memory or an accumulator, or may fail.
    pub const MEMORY: Self = Self::of(&[Op::Index, Op::Load, Op::Carry(0), Op::Check(0)]);

    /// The operations whose rounding is the target's. Only its kernels may compute them, or a value would have two.
    pub const INEXACT: Self = {
        use Alu::*;
        Self::of(&[Op::Fused, Op::Rough(Exp2)])
            .union(Self::alus(&[Cbrt, Hypot, Powf, Exp, Exp2, ExpM1, Ln, Log2, Log10, Ln1p]))
            .union(Self::alus(&[Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh]))
            .union(Self::alus(&[Erf, Erfc, Sigmoid, Gelu, GeluTanh, Silu, Softplus]))
    };

    /// The operations that write to the place that is their first source.
    pub const WRITES: Self = Self::of(&[Op::Store, Op::CopyAsync, Op::CopySquare]).union(Self::ATOMIC);
    /// The operations that threads of a GPU must reach together.
    pub const COLLECTIVE: Self =
        Self::of(&[Op::Barrier, Op::Exchange, Op::Wmma, Op::LoadMatrix(false), Op::Await(0)])
            .union(Self::GROUP_PRODUCT);

    /// The set of these.
    pub const fn of(ops: &[Op]) -> Self {
        let (mut bits, mut at) = (0, 0);
        while at < ops.len() {
            bits |= 1 << ops[at].code().0;
            at += 1;
        }
        Self(bits)
    }

    /// The set of these ALU operations.
    pub const fn alus(alus: &[Alu]) -> Self {
        let (mut bits, mut at) = (0, 0);
        while at < alus.len() {
            bits |= 1 << (FIRST_ALU + alus[at] as u32);
            at += 1;
        }
        Self(bits)
    }

    /// The operations in either set.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the sets share an operation.
    #[inline(always)]
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
