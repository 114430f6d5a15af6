//! Turns a kernel's linear form into instructions that need nothing looked up.

use super::region::Region;
use super::{Hazard, HazardKind, Simulator};
use crate::gpu::{MATRIX_WORDS, Parameter};
use crate::ir::{Id, IdMap, Ir, Op, print};
use crate::kernel::Kernel;
use crate::scalar::{Alu, Elem, Scalar};
use crate::sequence::Shape;

/// Where one scalar is among a block's values. That of thread `t` is at `first + t * step`.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub(super) first: usize,
    /// 1, or 0 if the value is the same in every thread.
    pub(super) step: usize,
    pub(super) elem: Elem,
}

/// A column for each lane.
pub(super) type Vector = Box<[Column]>;

/// The array that an `INDEX` is into, and its other sources.
pub(super) struct Place {
    /// `GLOBAL`, `LOCAL`, `SHARED`, `PRIVATE` or `TABLE`.
    pub(super) storage: Op,
    pub(super) region: usize,
    /// Where element 0 is in the region, and how much further on it is for each block and each thread.
    pub(super) base: usize,
    pub(super) per_block: usize,
    pub(super) per_thread: usize,
    /// The size of the array and its offset in bytes from there, unless it is a whole region.
    pub(super) window: Option<(Column, Column)>,
    pub(super) offset: Column,
    pub(super) gate: Column,
    pub(super) elem: Elem,
    pub(super) lanes: usize,
}

/// What is computed from scalars.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    Alu(Alu),
    Patch(Alu),
    Cast,
    /// The same bits.
    Copy,
}

pub(super) enum Action {
    /// Each lane's result, and its operands.
    Compute(Formula, Box<[(Column, Vector)]>),
    /// `end` is the number of the instruction that closes it.
    Loop {
        counter: Column,
        extent: Column,
        end: usize,
    },
    /// `start` is the number of the instruction that opens it.
    End {
        start: usize,
    },
    Exit {
        proceed: Column,
    },
    If {
        gate: Column,
        end: usize,
    },
    EndIf,
    Check {
        ok: Vector,
        fault: u32,
        shown: Vec<Column>,
    },
    Load {
        place: Place,
        to: Vector,
        fallback: Option<Vector>,
    },
    Store {
        place: Place,
        from: Vector,
    },
    Atomic {
        alu: Alu,
        place: Place,
        term: Column,
    },
    CopyAsync {
        to: Place,
        from: Place,
    },
    CopySquare {
        to: Place,
        from: Lines,
        /// The element, the line and the start.
        corner: [Column; 3],
    },
    Commit,
    Wait {
        pending: usize,
    },
    Barrier,
    Exchange {
        to: Vector,
        value: Vector,
        lane: Column,
    },
    Wmma {
        to: Vector,
        a: Vector,
        b: Vector,
        c: Vector,
    },
    LoadMatrix {
        place: Place,
        to: Vector,
        transposed: bool,
    },
    GroupProduct {
        to: Vector,
        c: Vector,
        steps: Vec<[Matrix; 2]>,
    },
    Await {
        to: Vector,
        value: Vector,
        pending: usize,
    },
}

/// A `MATRIX`, as its launch describes it.
pub(super) struct Lines {
    pub(super) region: usize,
    pub(super) base: usize,
    pub(super) length: i64,
    pub(super) count: i64,
    pub(super) pitch: i64,
}

/// An operand of a group's product.
pub(super) enum Matrix {
    Fragment(Vector),
    /// Its first element, and whether its lines are across the terms.
    Shared(Place, bool),
}

/// A kernel, bound to the arguments of one launch.
pub(super) struct Code {
    pub(super) instructions: Vec<(Id, Action)>,
    /// A block's values before it starts: the constants, the variables and the threads' numbers.
    pub(super) values: Vec<u64>,
    /// Where the block's number goes.
    pub(super) block_number: Column,
    /// The region and offset of the word for faults.
    pub(super) fault: Option<(usize, usize)>,
    /// Whether a thread ends at a fault.
    pub(super) faults_end_threads: bool,
}

/// Decodes a kernel, and adds its shared, private and constant memory to the simulator's regions.
pub(super) fn kernel(
    simulator: &mut Simulator,
    ir: &Ir,
    kernel: &Kernel,
    shape: Shape,
    arguments: &[u64],
) -> Result<Code, Hazard> {
    let parameters = kernel.parameters(ir);
    if parameters.len() + MATRIX_WORDS * kernel.matrices.len() != arguments.len() {
        return Err(
            HazardKind::Illegal.because(format_args!("{} arguments for {parameters:?}", arguments.len()))
        );
    }
    let matrices = kernel
        .matrices
        .iter()
        .copied()
        .zip(arguments[parameters.len()..].as_chunks().0.iter().copied())
        .collect();
    let arguments: Vec<_> = parameters.into_iter().zip(arguments.iter().copied()).collect();
    let fault = arguments.iter().find(|argument| argument.0 == Parameter::Fault);
    let code = Code {
        instructions: Vec::new(),
        values: vec![0],
        block_number: Column { first: 0, step: 0, elem: Elem::I64 },
        fault: fault.and_then(|&(_, address)| simulator.locate(address)),
        faults_end_threads: !kernel.is_collective(ir),
    };
    let shared = add(simulator, Region::of_a_block(shape.shared_bytes as usize));
    let mut decoder = Decoder {
        simulator,
        ir,
        threads: shape.threads as usize,
        arguments,
        matrices,
        shared,
        code,
        open: Vec::new(),
        known: IdMap::default(),
        vectors: Vec::new(),
        own_regions: IdMap::default(),
    };
    for &id in &kernel.order {
        decoder.node(id).ok_or_else(|| HazardKind::Illegal.because(print::operation(ir, id)))?;
    }
    Ok(decoder.code)
}

fn add(simulator: &mut Simulator, region: Region) -> usize {
    simulator.regions.push(region);
    simulator.regions.len() - 1
}

struct Decoder<'a> {
    simulator: &'a mut Simulator,
    ir: &'a Ir,
    threads: usize,
    arguments: Vec<(Parameter, u64)>,
    matrices: Vec<(Id, [u64; MATRIX_WORDS])>,
    /// The region of shared memory.
    shared: usize,
    code: Code,
    /// The loops and conditions that have not been closed.
    open: Vec<usize>,
    /// Where each node's value is among `vectors`.
    known: IdMap<usize>,
    vectors: Vec<Vector>,
    /// The region of each table and private array.
    own_regions: IdMap<usize>,
}

impl Decoder<'_> {
    /// Gives `None` if the node is not of the linear form.
    fn node(&mut self, id: Id) -> Option<()> {
        let ir = self.ir;
        let (node, here) = (&ir[id], self.code.instructions.len());
        let src = &*node.src;
        let action = match node.op {
            Op::Range { .. } => {
                self.open.push(here);
                Action::Loop { counter: self.fresh(id, false)[0], extent: self.scalar(src[0])?, end: 0 }
            }
            Op::If(_) => {
                self.open.push(here);
                Action::If { gate: self.scalar(src[0])?, end: 0 }
            }
            Op::End | Op::EndIf => {
                let start = self.open.pop()?;
                let (action, end) = match (node.op, &mut self.code.instructions[start].1) {
                    (Op::End, Action::Loop { end, .. }) => (Action::End { start }, end),
                    (Op::EndIf, Action::If { end, .. }) => (Action::EndIf, end),
                    _ => return None,
                };
                *end = here;
                action
            }
            Op::Exit if matches!(self.code.instructions[*self.open.last()?].1, Action::Loop { .. }) => {
                Action::Exit { proceed: self.scalar(src[0])? }
            }
            Op::Alu(alu) | Op::Rough(alu) => self.compute(id, Formula::Alu(alu))?,
            Op::Patch(alu) => self.compute(id, Formula::Patch(alu))?,
            Op::Cast => self.compute(id, Formula::Cast)?,
            Op::Bitcast => self.compute(id, Formula::Copy)?,
            Op::Check(fault) => {
                let checked = self.vector(src[0])?;
                self.bind(id, checked);
                let shown =
                    src[2..].iter().map(|&value| Some(self.vector(value)?[0])).collect::<Option<_>>()?;
                Action::Check { ok: self.vector(src[1])?, fault, shown }
            }
            Op::Load if ir[src[0]].op != Op::Index => {
                copy(&self.fresh(id, true), &self.vector(ir.storage(src[0]))?)
            }
            Op::Store if ir[src[0]].op != Op::Index => {
                copy(&self.vector(ir.storage(src[0]))?, &self.vector(src[1])?)
            }
            Op::Load => {
                let fallback = if let Some(&value) = src.get(1) { Some(self.vector(value)?) } else { None };
                Action::Load { place: self.place(src[0], false)?, to: self.fresh(id, true), fallback }
            }
            Op::Store => Action::Store { place: self.place(src[0], true)?, from: self.vector(src[1])? },
            Op::Atomic(alu) => {
                let place = self.place(src[0], true)?;
                let is_legal = matches!(place.storage, Op::Global(_) | Op::Local | Op::Shared)
                    && place.elem.bits() >= 32;
                is_legal.then_some(Action::Atomic { alu, place, term: self.scalar(src[1])? })?
            }
            Op::CopyAsync => {
                let (to, from) = (self.place(src[0], true)?, self.place(src[1], false)?);
                let is_legal = matches!((to.storage, from.storage), (Op::Shared, Op::Global(_) | Op::Local))
                    && ir[src[0]].dtype == ir[src[1]].dtype
                    && ir[src[0]].dtype.bytes() >= 4;
                is_legal.then_some(Action::CopyAsync { to, from })?
            }
            Op::CopySquare => {
                let [address, length, count, pitch] =
                    self.matrices.iter().find(|matrix| matrix.0 == src[1])?.1;
                let (region, base) = self.locate(address);
                let from =
                    Lines { region, base, length: length as i64, count: count as i64, pitch: pitch as i64 };
                let (to, corner) = (
                    self.place(src[0], true)?,
                    [self.scalar(src[2])?, self.scalar(src[3])?, self.scalar(src[4])?],
                );
                let is_legal = to.storage == Op::Shared
                    && base % 16 == 0
                    && pitch % 8 == 0
                    && (length | count) >> 32 == 0;
                is_legal.then_some(Action::CopySquare { to, from, corner })?
            }
            Op::Commit => Action::Commit,
            Op::Wait(pending) => Action::Wait { pending: pending as usize },
            Op::Barrier => Action::Barrier,
            Op::Exchange => Action::Exchange {
                value: self.vector(src[0])?,
                lane: self.scalar(src[1])?,
                to: self.fresh(id, true),
            },
            Op::Wmma => {
                let (a, b, c) = (self.vector(src[0])?, self.vector(src[1])?, self.vector(src[2])?);
                Action::Wmma { a, b, c, to: self.fresh(id, true) }
            }
            Op::LoadMatrix(transposed) => {
                let place = self.place(src[0], false)?;
                let is_legal = place.storage == Op::Shared && place.lanes * place.elem.bytes() == 16;
                is_legal.then_some(Action::LoadMatrix { place, to: self.fresh(id, true), transposed })?
            }
            Op::GroupProduct([left, right]) => {
                let step = |&[a, b]: &[Id; 2]| Some([self.matrix(a, left)?, self.matrix(b, right)?]);
                let steps = src[1..].as_chunks().0.iter().map(step).collect::<Option<_>>()?;
                Action::GroupProduct { steps, c: self.vector(src[0])?, to: self.fresh(id, true) }
            }
            Op::Await(pending) => Action::Await {
                value: self.vector(src[0])?,
                to: self.fresh(id, true),
                pending: pending as usize,
            },
            Op::Splat | Op::Vectorize | Op::Gep(_) | Op::Shuffle(_) => return self.rearrange(id),
            Op::Const(_) | Op::Var(..) | Op::Special | Op::ThreadId | Op::Reg(_) => {
                return self.vector(id).map(drop);
            }
            Op::Global(_) | Op::Local | Op::Shared | Op::Private(_) | Op::Table(_) | Op::Index => {
                return Some(());
            }
            Op::Matrix | Op::Prefetch | Op::After | Op::Group | Op::Sink => return Some(()),
            _ => return None,
        };
        self.code.instructions.push((id, action));
        Some(())
    }

    fn matrix(&mut self, id: Id, is_across: bool) -> Option<Matrix> {
        if self.ir[id].op != Op::Index {
            return self.vector(id).map(Matrix::Fragment);
        }
        let place = self.place(id, false).filter(|place| place.storage == Op::Shared)?;
        self.ir.is_true(self.ir.gate(id)).then_some(Matrix::Shared(place, is_across))
    }

    /// A vector's lanes are those of its sources, and need no instruction.
    fn rearrange(&mut self, id: Id) -> Option<()> {
        let (ir, mut all) = (self.ir, Vec::new());
        for &source in &ir[id].src {
            all.extend(self.vector(source)?);
        }
        let lanes = match ir[id].op {
            Op::Gep(list) | Op::Shuffle(list) => {
                ir.values(list).iter().map(|&lane| all.get(lane as usize).copied()).collect::<Option<_>>()?
            }
            Op::Splat => vec![all[0]; ir[id].dtype.lanes as usize].into(),
            _ => all.into(),
        };
        self.bind(id, lanes);
        Some(())
    }

    fn compute(&mut self, id: Id, formula: Formula) -> Option<Action> {
        let sources: Vec<Vector> =
            self.ir[id].src.iter().map(|&source| self.vector(source)).collect::<Option<_>>()?;
        let results = self.fresh(id, sources.iter().flatten().any(|column| column.step != 0));
        let operands = |lane: usize| sources.iter().map(|source| source[lane % source.len()]).collect();
        Some(Action::Compute(
            formula,
            (0..results.len()).map(|lane| (results[lane], operands(lane))).collect(),
        ))
    }

    fn bind(&mut self, id: Id, vector: Vector) {
        self.known.insert(id, self.vectors.len());
        self.vectors.push(vector);
    }

    /// New columns for a node.
    fn fresh(&mut self, id: Id, varies: bool) -> Vector {
        let (dtype, values) = (self.ir[id].dtype, &mut self.code.values);
        let column = |_| {
            let first = values.len();
            values.extend_from_slice(&vec![0; if varies { self.threads } else { 1 }]);
            Column { first, step: usize::from(varies), elem: dtype.elem() }
        };
        let vector: Vector = (0..dtype.lanes).map(column).collect();
        self.bind(id, vector.clone());
        vector
    }

    fn constant(&mut self, elem: Elem, bits: u64) -> Column {
        self.code.values.push(Scalar::from_bits(elem, bits).bits);
        Column { first: self.code.values.len() - 1, step: 0, elem }
    }

    /// The columns of a node that has been decoded, or that needs no instruction.
    fn vector(&mut self, id: Id) -> Option<Vector> {
        if let Some(at) = self.known.get(id) {
            return Some(self.vectors[at].clone());
        }
        let elem = self.ir[id].dtype.elem();
        let column = match self.ir[id].op {
            Op::Const(bits) => self.constant(elem, bits),
            Op::Var(var, _) => self.constant(elem, self.argument(Parameter::Var(var))?),
            Op::Special => Column { elem, ..self.code.block_number },
            Op::ThreadId => {
                let first = self.code.values.len();
                self.code.values.extend(0..self.threads as u64);
                Column { first, step: 1, elem }
            }
            Op::Reg(_) => return Some(self.fresh(id, true)),
            _ => return None,
        };
        self.bind(id, [column].into());
        Some([column].into())
    }

    fn scalar(&mut self, id: Id) -> Option<Column> {
        if let [column] = *self.vector(id)? { Some(column) } else { None }
    }

    fn argument(&self, parameter: Parameter) -> Option<u64> {
        self.arguments.iter().find(|argument| argument.0 == parameter).map(|argument| argument.1)
    }

    fn place(&mut self, index: Id, is_written: bool) -> Option<Place> {
        let ir = self.ir;
        let (id, dtype) = (ir.storage(index), ir[index].dtype);
        let (storage, width) = (&ir[id], dtype.elem().bytes());
        if ir[index].op != Op::Index || ![1, 2, 4, 8, 16].contains(&dtype.bytes()) {
            return None;
        }
        let (mut per_block, mut per_thread, mut window) = (0, 0, None);
        let (region, base) = match storage.op {
            Op::Global(buffer) => self.pointer(Parameter::Buffer(buffer))?,
            Op::Local => {
                per_block = self.argument(Parameter::ScratchBytes)? as usize;
                self.pointer(Parameter::Scratch)?
            }
            Op::Shared => (self.shared, 0),
            Op::Private(_) => {
                per_thread = (ir.as_int(storage.src[0])? as usize * width).next_multiple_of(16);
                window = Some((self.scalar(storage.src[0])?, self.constant(Elem::I64, 0)));
                let len = per_thread * self.threads;
                (self.own_region(id, || Region::of_a_block(len)), 0)
            }
            Op::Table(list) => {
                let mut bytes = vec![0; ir.values(list).len() * width];
                for (bytes, &bits) in bytes.chunks_mut(width).zip(ir.values(list)) {
                    Scalar::from_bits(dtype.elem(), bits as u64).write(bytes);
                }
                (self.own_region(id, || Region::constant(&bytes)), 0)
            }
            _ => return None,
        };
        if let Op::Local | Op::Shared = storage.op {
            window = Some((self.scalar(storage.src[0])?, self.scalar(storage.src[1])?));
        }
        if is_written || !matches!(storage.op, Op::Global(_) | Op::Table(_)) {
            self.simulator.regions[region].watch(width);
        }
        let (offset, gate) = (self.scalar(ir[index].src[1])?, self.scalar(ir.gate(index))?);
        let (storage, elem, lanes) = (storage.op, dtype.elem(), dtype.lanes as usize);
        Some(Place { storage, region, base, per_block, per_thread, window, offset, gate, elem, lanes })
    }

    /// The region and offset of a pointer argument. One that points to nothing is an error only if it is followed.
    fn pointer(&mut self, parameter: Parameter) -> Option<(usize, usize)> {
        Some(self.locate(self.argument(parameter)?))
    }

    fn locate(&mut self, address: u64) -> (usize, usize) {
        let place = self.simulator.locate(address).filter(|&(region, _)| region < self.shared);
        place.unwrap_or_else(|| (add(self.simulator, Region::default()), 0))
    }

    fn own_region(&mut self, id: Id, region: impl FnOnce() -> Region) -> usize {
        let number = self.own_regions.get(id).unwrap_or_else(|| add(self.simulator, region()));
        self.own_regions.insert(id, number);
        number
    }
}

fn copy(to: &[Column], from: &[Column]) -> Action {
    Action::Compute(Formula::Copy, to.iter().zip(from).map(|(&to, &from)| (to, [from].into())).collect())
}
