//! Chooses the instructions for each node of a kernel.
//!
//! An instruction that only computes is made once, and in the outermost loop that has its operands. Whatever turns out
//! not to be needed is removed later, so nothing here has to look ahead.
//!
//! | Value | Is held |
//! |---|---|
//! | A scalar integer, half float or `bool` | In a general register. One of up to 32 bits is extended to 32 as its type says, and zeros follow |
//! | A scalar float | In the first lane of a vector register |
//! | A vector | In lanes that fill a register, or two for 64-bit elements. A narrower element is extended as its type says |
//! | A vector of `bool` | As all ones or all zeros in each lane. It has the lanes of what was compared, until a reader needs others |

mod address;
mod cast;
mod combine;
mod control;
mod floats;
mod lanes;
mod memory;
mod scalars;
mod vectors;

use std::collections::HashMap;
use std::mem::offset_of;

use morok_core::ir::{DType, Id, IdMap, Ir, Op};
use morok_core::scalar::{Alu, Elem, Scalar};
use morok_core::{Kernel, Program};
use smallvec::{SmallVec, smallvec};

use super::code::{Code, Inst, Kind, Memory, Value};
use super::form::{File, Form};
use super::forms::{LEA, MOV, PICK};
use crate::launch::Frame;
use combine::Waiting;
use control::Scope;

/// The registers of a value.
type Parts = SmallVec<[Value; 2]>;

#[derive(Clone)]
enum Held {
    /// The bits in each lane, or in all.
    Known(SmallVec<[u64; 1]>),
    Parts(Parts),
}

struct Selector<'a> {
    ir: &'a Ir,
    /// The number of buffers that are not temporaries.
    operands: usize,
    /// The bytes in a vector register.
    width: u8,
    has_vnni: bool,
    code: Code,
    /// The task's frame, its number, its scratch, and where a failed check leaves its values.
    parameters: [Value; 4],
    /// The function's body, and then each loop and path that is open.
    scopes: Vec<Scope>,
    /// For each value, the depth and the number of the scope that defines it. Constants have the first.
    origins: Vec<(usize, u32)>,
    scopes_opened: u32,
    computed: HashMap<(Option<Inst>, Inst), Value>,
    /// The place in `held` of each node's value, and of what each accumulator has now.
    places: IdMap<usize>,
    held: Vec<Held>,
    /// The complement of some masks.
    complements: HashMap<Value, Value>,
    /// For some masks that nothing has used yet, the comparison that sets the gate to them, and the size of their lanes.
    comparisons: HashMap<Value, (Inst, u8)>,
    /// For some vectors, the short one that they were extended from, and the size of its lanes.
    compacts: HashMap<Value, (Value, u8)>,
    /// The conditions that a check has found to hold, each with the number of its scope.
    checked: HashMap<Value, u32>,
    /// The storage that the kernel writes, and the stores that it has made so far or put off.
    written: IdMap<()>,
    stores: u32,
    waiting: Vec<Waiting>,
    /// Where each scalar was loaded from, and if that is written, after how many stores. The key has its bytes there, since a
    /// cast to a wider type may keep its register.
    loads: HashMap<(Value, usize), (Memory, Option<u32>)>,
}

pub fn select(program: &Program, kernel: &Kernel) -> Code {
    let mut code = Code::default();
    let parameters = [(); 4].map(|()| code.value(8));
    let mut selector = Selector {
        ir: &program.ir,
        operands: program.buffers.len(),
        width: 4 * program.target.lanes as u8,
        has_vnni: program.target.has_vnni(),
        code,
        parameters,
        scopes: vec![Scope::default()],
        origins: Vec::new(),
        scopes_opened: 0,
        computed: HashMap::new(),
        places: IdMap::default(),
        held: Vec::new(),
        complements: HashMap::new(),
        comparisons: HashMap::new(),
        compacts: HashMap::new(),
        checked: HashMap::new(),
        written: IdMap::default(),
        stores: 0,
        waiting: Vec::new(),
        loads: HashMap::new(),
    };
    for store in kernel.order.iter().map(|&id| &program.ir[id]).filter(|node| node.op == Op::Store) {
        selector.written.insert(program.ir.storage(store.src[0]), ());
    }
    selector.effect(Inst { results: parameters[..].into(), ..Inst::of(Kind::Start, &[]) });
    selector.statements(&kernel.order);
    selector.store_waiting();
    selector.effect(Inst::of(Kind::Return(0), &[]));
    selector.code.insts = selector.scopes.remove(0).insts;
    selector.code
}

/// The index in a family of the form for lanes of this size.
fn log(bytes: u8) -> usize {
    bytes.ilog2() as usize
}

/// Whether a scalar of this type is held in a vector register.
fn is_float(elem: Elem) -> bool {
    matches!(elem, Elem::F32 | Elem::F64)
}

impl Selector<'_> {
    fn statement(&mut self, id: Id) {
        let ir = self.ir;
        let (node, elem, [frame, task, ..]) = (&ir[id], ir[id].dtype.elem(), self.parameters);
        let held = match node.op {
            Op::Const(_) | Op::After | Op::Barrier | Op::Group | Op::Sink | Op::Local | Op::Reg(_) => return,
            // An access finds its own address, and a store tests its own gate.
            Op::Index | Op::If(_) | Op::EndIf => return,
            Op::Exit => return self.exit(node.src[0]),
            Op::Prefetch => return self.prefetch(id),
            Op::Check(fault) => {
                let value = self.held(node.src[0]);
                self.check(fault, node.src[1], &node.src[2..]);
                value
            }
            Op::Global(buffer) => match (buffer as usize).checked_sub(self.operands) {
                None => self.frame_entry(offset_of!(Frame, operands), buffer as usize, Elem::U64),
                Some(temporary) => self.frame_entry(offset_of!(Frame, temporaries), temporary, Elem::U64),
            },
            Op::Var(var, _) if ir.options.pool == Some(var) => {
                Held::Parts(self.read(Memory::at(frame).plus(offset_of!(Frame, pool)), node.dtype))
            }
            Op::Var(var, _) => self.frame_entry(offset_of!(Frame, vars), var as usize, elem),
            Op::Special => Held::Parts(smallvec![task]),
            Op::Table(list) => {
                let bytes = |bits: &i64| bits.to_le_bytes().into_iter().take(elem.bytes());
                let table =
                    self.code.constant(16, ir.values(list).iter().flat_map(bytes).chain([0; 16]).collect());
                Held::Parts(smallvec![self.pure(Inst::new(&LEA, 8, &[]).at(Memory::home(table)))])
            }
            Op::Load if ir[node.src[0]].op == Op::Index => Held::Parts(self.load(id)),
            Op::Load => self.accumulator(ir.storage(node.src[0])).unwrap_or(Held::Known(smallvec![0])),
            Op::Store if ir[node.src[0]].op == Op::Index => return self.store(id),
            Op::Store => return self.hold(ir.storage(node.src[0]), self.held(node.src[1])),
            _ => self.fold(id).unwrap_or_else(|| Held::Parts(self.compute(id))),
        };
        self.hold(id, held);
    }

    /// A node that has no effect and reads no memory.
    fn compute(&mut self, id: Id) -> Parts {
        let node = &self.ir[id];
        match node.op {
            Op::Alu(alu) => {
                let elem = self.ir[node.src[node.src.len() - 1]].dtype.elem();
                match (is_float(elem), node.dtype.lanes) {
                    (true, _) => self.on_floats(alu, id),
                    (false, 1) => smallvec![self.on_scalars(alu, id)],
                    (false, _) => self.on_vectors(alu, id),
                }
            }
            Op::Patch(alu) => self.patch(alu, id),
            Op::Cast => self.cast(id),
            Op::Bitcast => self.bitcast(id),
            Op::Repack => self.parts(node.src[0]),
            Op::Lookup => {
                let args = [0, 1].map(|at| self.value(node.src[at]));
                smallvec![self.apply(&PICK, &args)]
            }
            Op::Splat => self.splat(id),
            Op::Vectorize => self.vectorize(id),
            Op::Gep(list) => smallvec![self.lane(node.src[0], self.ir.values(list)[0] as usize)],
            Op::Shuffle(list) => {
                let (lanes, picks) = (i64::from(node.dtype.lanes), self.ir.values(list).iter());
                let picks: Vec<_> =
                    picks.map(|pick| (node.src[(pick / lanes) as usize], (pick % lanes) as usize)).collect();
                self.shuffle(&picks, node.dtype)
            }
            op => unreachable!("stage 19 leaves no {op:?}"),
        }
    }

    /// The value of a node that constants decide here, as they do in a loop that is written out.
    fn fold(&self, id: Id) -> Option<Held> {
        let (ir, node) = (self.ir, &self.ir[id]);
        match (node.op, &node.src[..]) {
            (Op::Alu(Alu::Select), &[condition, a, b]) if self.uniform(condition).is_some() => {
                return Some(self.held(if self.uniform(condition)? == 1 { a } else { b }));
            }
            (Op::Alu(alu @ (Alu::And | Alu::Or)), &[a, b]) if node.dtype.is_bool() => {
                let mut pairs = [(a, b), (b, a)].into_iter();
                if let Some((bits, (known, other))) =
                    pairs.find_map(|pair| Some((self.uniform(pair.0)?, pair)))
                {
                    return Some(self.held(if (bits == 1) == (alu == Alu::And) { other } else { known }));
                }
            }
            _ => {}
        }
        let sources: SmallVec<[_; 3]> =
            node.src.iter().map(|&source| self.known(source)).collect::<Option<_>>()?;
        let lane = |lane: usize| {
            let of = |at: usize| Scalar {
                elem: ir[node.src[at]].dtype.elem(),
                bits: sources[at][lane % sources[at].len()],
            };
            Some(match node.op {
                Op::Splat => of(0).bits,
                Op::Vectorize => of(lane).bits,
                Op::Gep(list) => sources[0][ir.values(list)[0] as usize % sources[0].len()],
                Op::Shuffle(list) => {
                    let (pick, lanes) = (ir.values(list)[lane] as usize, node.dtype.lanes as usize);
                    sources[pick / lanes][pick % lanes % sources[pick / lanes].len()]
                }
                Op::Alu(alu) => alu.apply(&(0..sources.len()).map(of).collect::<SmallVec<[_; 3]>>()).bits,
                Op::Cast => of(0).cast(node.dtype.elem()).bits,
                Op::Bitcast => of(0).bitcast(node.dtype.elem()).bits,
                _ => return None,
            })
        };
        let is_even = !matches!(node.op, Op::Vectorize | Op::Shuffle(_))
            && sources.iter().all(|lanes| lanes.len() == 1);
        let mut lanes: SmallVec<[u64; 1]> =
            (0..if is_even { 1 } else { node.dtype.lanes as usize }).map(lane).collect::<Option<_>>()?;
        if lanes.iter().all(|&bits| bits == lanes[0]) {
            lanes.truncate(1);
        }
        Some(Held::Known(lanes))
    }

    fn hold(&mut self, id: Id, held: Held) {
        self.places.insert(id, self.held.len());
        self.held.push(held);
    }

    fn held(&self, id: Id) -> Held {
        match self.ir[id].op {
            Op::Const(bits) => Held::Known(smallvec![bits]),
            _ => self.held[self.places.get(id).expect("definitions precede uses")].clone(),
        }
    }

    fn known(&self, id: Id) -> Option<SmallVec<[u64; 1]>> {
        let holds = |part: &Value| {
            self.checked
                .get(part)
                .is_some_and(|&number| self.scopes.iter().any(|scope| scope.number == number))
        };
        match self.held(id) {
            Held::Known(lanes) => Some(lanes),
            Held::Parts(parts) => {
                (self.ir[id].dtype.is_bool() && parts.iter().all(holds)).then(|| smallvec![1])
            }
        }
    }

    /// The bits of a node that is one constant in all its lanes here.
    fn uniform(&self, id: Id) -> Option<u64> {
        self.known(id).filter(|lanes| lanes.len() == 1).map(|lanes| lanes[0])
    }

    /// The size of the lanes that hold a vector of this type.
    fn lane_bytes(&self, dtype: DType) -> u8 {
        (self.width / dtype.lanes as u8).max(dtype.elem().bytes() as u8)
    }

    /// The number of registers that hold a value of this type.
    fn count(&self, dtype: DType) -> usize {
        if dtype.lanes > 1 && dtype.elem().bytes() == 8 { 2 } else { 1 }
    }

    fn parts(&mut self, id: Id) -> Parts {
        self.in_parts(self.held(id), self.ir[id].dtype, self.count(self.ir[id].dtype))
    }

    /// The one register of a node.
    fn value(&mut self, id: Id) -> Value {
        self.parts(id)[0]
    }

    /// A value in so many registers. Only a mask has a choice.
    fn in_parts(&mut self, held: Held, dtype: DType, count: usize) -> Parts {
        let lanes = match held {
            Held::Parts(parts) if parts.len() == count => return parts,
            Held::Parts(parts) if count == 2 => return self.widen(parts[0], true),
            Held::Parts(parts) => return smallvec![self.narrow(&parts)],
            Held::Known(lanes) => lanes,
        };
        match (dtype.lanes as usize, dtype.elem()) {
            (1, elem) if is_float(elem) => smallvec![self.filled(16, elem.bytes() as u8, |_| lanes[0])],
            (1, elem) => smallvec![self.int(if elem.bytes() == 8 {
                lanes[0] as i64
            } else {
                (lanes[0] as u32).into()
            })],
            (all, elem) => {
                let bits = |lane: usize| {
                    lanes[lane % lanes.len()].wrapping_mul(if elem == Elem::Bool { u64::MAX } else { 1 })
                };
                let (each, width) = (all / count, self.width);
                (0..count)
                    .map(|part| self.filled(width, width / each as u8, |lane| bits(part * each + lane)))
                    .collect()
            }
        }
    }

    /// A constant in a general register.
    fn int(&mut self, bits: i64) -> Value {
        self.code.constant(8, bits.to_le_bytes().into())
    }

    /// A constant vector of this length, with these bits in its lanes of this size.
    fn filled(&mut self, length: u8, bytes: u8, bits: impl Fn(usize) -> u64) -> Value {
        let lane = |lane: usize| bits(lane).to_le_bytes().into_iter().take(bytes.into());
        self.code.constant(length, (0..usize::from(length / bytes)).flat_map(lane).collect())
    }

    /// An entry of one of the frame's tables.
    fn frame_entry(&mut self, field: usize, number: usize, elem: Elem) -> Held {
        let table = self.pure(Inst::new(&MOV, 8, &[]).at(Memory::at(self.parameters[0]).plus(field)));
        Held::Parts(self.read(Memory::at(table).plus(8 * number), DType::value(elem)))
    }

    /// The number of scopes round the definition of a value.
    fn depth(&self, value: Value) -> usize {
        self.origins.get(value.0 as usize).map_or(0, |origin| origin.0)
    }

    /// Whether the scope that defines a value is still open.
    fn is_at_hand(&self, value: Value) -> bool {
        let (depth, number) = self.origins.get(value.0 as usize).copied().unwrap_or_default();
        self.scopes.get(depth).is_some_and(|scope| scope.number == number)
    }

    /// A new value of this size, which the scope at this depth defines.
    fn fresh(&mut self, bytes: u8, depth: usize) -> Value {
        let value = self.code.value(bytes);
        self.origins.resize(value.0 as usize, (0, 0));
        self.origins.push((depth, self.scopes[depth].number));
        value
    }

    /// Adds an instruction that defines nothing.
    fn effect(&mut self, inst: Inst) {
        self.scopes.last_mut().expect("the body is open").insts.push(inst);
    }

    /// Adds an instruction, after any that sets the flags or the gate for it, to the scope at this depth.
    fn define(&mut self, before: Option<Inst>, mut inst: Inst, depth: usize) -> Value {
        let bytes = match inst.kind {
            Kind::Form(form, length, _) if form.operands()[0].file == File::Vector => {
                form.operands()[0].bytes(length).max(16)
            }
            _ => 8,
        };
        let result = self.fresh(bytes, depth);
        inst.results.push(result);
        self.scopes[depth].insts.extend(before.into_iter().chain([inst]));
        result
    }

    /// The result of an instruction that reads memory that may change.
    fn here(&mut self, inst: Inst) -> Value {
        self.define(None, inst, self.scopes.len() - 1)
    }

    fn pure(&mut self, inst: Inst) -> Value {
        self.pure_after(None, inst)
    }

    /// The result of one that depends only on its operands, and on those of any that prepares it.
    fn pure_after(&mut self, before: Option<Inst>, inst: Inst) -> Value {
        let key = (before, inst);
        if let Some(&value) = self.computed.get(&key).filter(|&&value| self.is_at_hand(value)) {
            return value;
        }
        let depths = key.0.iter().chain([&key.1]).flat_map(Inst::reads).map(|value| self.depth(value));
        let value = self.define(
            key.0.clone(),
            key.1.clone(),
            depths.fold(self.scopes[self.scopes.len() - 1].floor, usize::max),
        );
        self.computed.insert(key, value);
        value
    }

    /// The result of a form on whole vectors.
    fn apply(&mut self, form: &'static Form, args: &[Value]) -> Value {
        self.apply_with(form, args, 0)
    }

    fn apply_with(&mut self, form: &'static Form, args: &[Value], immediate: i32) -> Value {
        self.pure(Inst::new(form, self.width, args).with(immediate))
    }

    /// Whether there are mask registers, and the other additions of AVX-512.
    fn has_evex(&self) -> bool {
        self.width == 64
    }
}
