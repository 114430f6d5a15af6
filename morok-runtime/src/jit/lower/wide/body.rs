//! Reads one iteration of a loop as a graph of instructions, with the short loops inside it written out.

use std::collections::BTreeMap;

use morok_core::ir::{DType, Id, IdMap, Ir, Op};
use morok_core::scalar::{Alu, Elem};

use super::super::LANES;
use super::super::address::summands;
use super::super::control::{WRITTEN_TRIPS, split_loop};
use super::encode::Opcode;
use super::offset::Offset;

/// The most nodes to read, which also bounds the depth of the graph.
const FUEL: usize = 2000;

/// Accesses that are further apart than this have pointers of their own, so that each offset fits an instruction.
const MOST_DISPLACEMENT: u64 = 1 << 30;

/// A vector of the kernel, by its place in [`Body::nodes`]. A scalar stands for the vector that it fills.
pub(super) type Vector = usize;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Node {
    /// The bits of each lane.
    Constant([u64; LANES]),
    /// A value from outside the loop.
    Given(Id),
    /// An accumulator, as the last iteration left it.
    Carried(Id),
    Load(Place),
    /// One element, loaded into every lane.
    Broadcast(Place),
    Apply(Opcode, Vec<Vector>),
}

/// A pointer that moves by a constant in each iteration. All its numbers are bytes.
pub(super) struct Stream {
    pub(super) storage: Id,
    /// It starts this far into the storage, and further by these multiples of values from outside the loop.
    pub(super) origin: i64,
    pub(super) terms: Vec<(Id, i64)>,
    pub(super) step: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) stream: usize,
    pub(super) offset: i32,
}

#[derive(Clone, Copy)]
pub(super) struct Store {
    pub(super) place: Place,
    pub(super) value: Vector,
    /// Whether it bypasses the caches where [`Body::bypass`] holds.
    pub(super) bypasses: bool,
}

/// An iteration. Its loads may all go before its stores.
#[derive(Default)]
pub(super) struct Body {
    /// The bytes in every element: 4 or 8.
    pub(super) width: usize,
    pub(super) nodes: Vec<Node>,
    numbers: BTreeMap<Node, Vector>,
    pub(super) streams: Vec<Stream>,
    /// In their order.
    pub(super) stores: Vec<Store>,
    pub(super) bypass: Option<Id>,
    pub(super) prefetches: Vec<Place>,
    /// Each accumulator, with its next value.
    pub(super) accumulators: Vec<(Id, Vector)>,
}

/// The bits of each lane of a value from outside the loop, if they are known.
type Known<'a> = &'a dyn Fn(Id) -> Option<[u64; LANES]>;

impl Body {
    /// The body of a loop, unless it does something that a routine cannot.
    pub(super) fn of(ir: &Ir, range: Id, nodes: &[Id], known: Known<'_>) -> Option<Self> {
        let is_vector_store = |id: &&Id| ir[**id].op == Op::Store && ir[ir[**id].src[1]].dtype.lanes > 1;
        let stored = ir[ir[*nodes.iter().take(FUEL).find(is_vector_store)?].src[1]].dtype;
        let mut reader = Reader {
            ir,
            known,
            body: Self { width: Some(stored.elem().bytes()).filter(|&width| width >= 4)?, ..Self::default() },
            vectors: IdMap::default(),
            offsets: BTreeMap::from([(range, Some(Offset::counter()))]),
            registers: BTreeMap::new(),
            fuel: FUEL,
        };
        reader.statements(nodes)?;
        reader.finish(nodes)
    }

    pub(super) fn add(&mut self, node: Node) -> Vector {
        *self.numbers.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }

    /// How many of Cranelift's registers hold a vector.
    pub(super) fn parts(&self) -> usize {
        self.width / 4
    }

    /// The value, and which of its registers, that is each half of the full register of a pair.
    pub(super) fn halves(&self, [low, high]: [Id; 2]) -> [(Id, usize); 2] {
        [(low, 0), (high, self.parts() - 1)]
    }
}

/// What an iteration has done with an accumulator.
#[derive(Clone, Copy)]
struct Register {
    value: Vector,
    /// Whether it was read before it was set. If not, it belongs to a loop inside.
    is_carried: bool,
    is_read: bool,
}

struct Reader<'a> {
    ir: &'a Ir,
    known: Known<'a>,
    body: Body,
    /// Each node that has been read has an entry in `offsets`, and here if it is a vector that can be computed.
    vectors: IdMap<Option<Vector>>,
    offsets: BTreeMap<Id, Option<Offset>>,
    registers: BTreeMap<Id, Register>,
    fuel: usize,
}

impl Reader<'_> {
    fn statements(&mut self, mut nodes: &[Id]) -> Option<()> {
        while let [id, rest @ ..] = nodes {
            (self.fuel, nodes) = (self.fuel.checked_sub(1)?, rest);
            if let Op::Range { .. } = self.ir[*id].op {
                let inner;
                (inner, nodes) = split_loop(self.ir, rest);
                for trip in 0..self.ir.as_int(self.ir.extent(*id)).filter(|&trips| trips <= WRITTEN_TRIPS)? {
                    self.offsets.insert(*id, Some(Offset::constant(trip)));
                    self.statements(inner)?;
                }
            } else {
                let (vector, offset) = (self.statement(*id)?, self.as_offset(*id));
                self.vectors.insert(*id, vector);
                self.offsets.insert(*id, offset);
            }
        }
        Some(())
    }

    /// Reads a node, unless it has an effect that a routine cannot have. A value that it cannot compute is no
    /// obstacle until something needs it.
    fn statement(&mut self, id: Id) -> Option<Option<Vector>> {
        let (ir, node) = (self.ir, &self.ir[id]);
        match node.op {
            Op::If(_) | Op::Exit | Op::Check(_) | Op::Call(_) | Op::Reg(_) => return None,
            Op::Prefetch => {
                let place = self.place(ir.storage(node.src[0]), node.src[1]);
                self.body.prefetches.extend(place);
            }
            Op::Store if ir[node.src[0]].op == Op::Index => self.store(&node.src)?,
            Op::Store => {
                let value = self.vector(node.src[1])?;
                let register = Register { value, is_carried: false, is_read: false };
                self.registers.entry(ir.storage(node.src[0])).or_insert(register).value = value;
            }
            Op::Load if ir[node.src[0]].op == Op::Index => return self.load(id).map(Some),
            Op::Load => {
                let id = ir.storage(node.src[0]);
                let value = self.body.add(Node::Carried(id));
                let register =
                    self.registers.entry(id).or_insert(Register { value, is_carried: true, is_read: true });
                register.is_read = true;
                return Some(Some(register.value));
            }
            _ => return Some(self.compute(id)),
        }
        Some(None)
    }

    fn finish(mut self, nodes: &[Id]) -> Option<Body> {
        let (ir, mut registers) = (self.ir, std::mem::take(&mut self.registers));
        // The vectors of one value are stored one after another, so this order has them side by side.
        for store in nodes.iter().filter(|&&id| ir[id].op == Op::Store) {
            let id = ir.storage(ir[*store].src[0]);
            match registers.remove(&id) {
                Some(Register { value, is_carried: true, .. }) if self.is_whole(ir[id].dtype) => {
                    self.body.accumulators.push((id, value));
                }
                Some(Register { is_carried: false, is_read: true, .. }) | None => {}
                Some(_) => return None,
            }
        }
        registers.is_empty().then_some(self.body)
    }

    /// Whether a type is a vector of the loop's elements.
    fn is_whole(&self, dtype: DType) -> bool {
        dtype.lanes as usize == LANES && dtype.elem().bytes() == self.body.width
    }

    /// Whether a register can hold a value of this type.
    fn fits(&self, dtype: DType) -> bool {
        dtype.is_data()
            && dtype.lanes as usize <= LANES
            && (dtype.is_bool() || dtype.elem().bytes() == self.body.width)
    }

    fn vector(&mut self, id: Id) -> Option<Vector> {
        let dtype = Some(self.ir[id].dtype).filter(|&dtype| self.fits(dtype))?;
        let lanes = match self.ir.as_scalar(id) {
            Some(value) => Some([value.bits; LANES]),
            None if self.offsets.contains_key(&id) => return self.vectors.get(id).flatten(),
            None => (self.known)(id),
        };
        Some(match lanes {
            Some(lanes) if dtype.is_bool() => self.body.constant(lanes.map(u64::wrapping_neg)),
            Some(lanes) => self.body.constant(lanes),
            None => self.body.add(Node::Given(id)),
        })
    }

    fn compute(&mut self, id: Id) -> Option<Vector> {
        let (ir, node) = (self.ir, &self.ir[id]);
        let is_known = matches!(node.op, Op::Alu(_) | Op::Cast | Op::Bitcast | Op::Splat);
        (is_known && self.fits(node.dtype)).then_some(())?;
        let operands = node.src.iter().map(|&source| self.vector(source)).collect::<Option<Vec<_>>>()?;
        let from: Elem = ir[*node.src.last()?].dtype.elem();
        match node.op {
            Op::Alu(alu) => self.body.alu(alu, from, &operands),
            Op::Cast => self.body.cast(operands[0], from, node.dtype.elem()),
            _ => Some(operands[0]),
        }
    }

    fn offset(&self, id: Id) -> Option<Offset> {
        match (self.ir.as_int(id), self.offsets.get(&id)) {
            (Some(value), _) => Some(Offset::constant(value)),
            (None, Some(offset)) => offset.clone(),
            (None, None) => {
                Some((self.known)(id).map_or(Offset::outside(id), |lanes| Offset::constant(lanes[0] as i64)))
            }
        }
    }

    /// A node of the loop as an offset, if it is one.
    fn as_offset(&self, id: Id) -> Option<Offset> {
        let dtype = Some(self.ir[id].dtype).filter(|dtype| dtype.is_int() && dtype.lanes == 1)?;
        if let Some(summands) = summands(self.ir, id) {
            let add = |sum: Offset, (id, scale)| Some(sum.plus(&self.offset(id)?, scale));
            return summands.into_iter().try_fold(Offset::default(), add);
        }
        let (a, b) = self.ir.as_binary(id, Alu::Mul).filter(|_| dtype.elem().bits() == 64)?;
        self.offset(a)?.times(&self.offset(b)?)
    }

    fn place(&mut self, storage: Id, offset: Id) -> Option<Place> {
        (!self.offsets.contains_key(&storage)).then_some(())?;
        let bytes = self.ir[storage].dtype.elem().bytes() as i64;
        let Offset { constant, step, terms } = Offset::default().plus(&self.offset(offset)?, bytes);
        let (step, terms) = (i32::try_from(step).ok()?, Vec::from_iter(terms));
        let streams = &mut self.body.streams;
        let is_near = |stream: &Stream| {
            (stream.storage, stream.step, &stream.terms) == (storage, step, &terms)
                && constant.wrapping_sub(stream.origin).unsigned_abs() <= MOST_DISPLACEMENT
        };
        let stream = streams.iter().position(is_near).unwrap_or_else(|| {
            streams.push(Stream { storage, origin: constant, terms, step });
            streams.len() - 1
        });
        Some(Place { stream, offset: constant.wrapping_sub(streams[stream].origin) as i32 })
    }

    /// The place of an access that always happens, to elements of the loop's size.
    fn access(&mut self, index: Id) -> Option<Place> {
        let ir = self.ir;
        (ir.is_true(ir.gate(index)) && ir[index].dtype.elem().bytes() == self.body.width).then_some(())?;
        self.place(ir.storage(index), ir[index].src[1])
    }

    fn load(&mut self, id: Id) -> Option<Vector> {
        let (place, body) = (self.access(self.ir[id].src[0])?, &mut self.body);
        let may_overlap = |store: &Store| {
            let (own, other) = (&body.streams[place.stream], &body.streams[store.place.stream]);
            let is_apart = place.stream == store.place.stream
                && place.offset.abs_diff(store.place.offset) as usize >= LANES * body.width;
            own.storage == other.storage && !is_apart
        };
        (!body.stores.iter().any(may_overlap)).then_some(())?;
        Some(body.add(if self.ir[id].dtype.lanes == 1 { Node::Broadcast(place) } else { Node::Load(place) }))
    }

    fn store(&mut self, src: &[Id]) -> Option<()> {
        self.is_whole(self.ir[src[1]].dtype).then_some(())?;
        let (place, value, bypass) = (self.access(src[0])?, self.vector(src[1])?, src.get(2).copied());
        if let Some(when) = bypass {
            let is_outside = self.ir.as_scalar(when).is_some() || !self.offsets.contains_key(&when);
            (is_outside && *self.body.bypass.get_or_insert(when) == when).then_some(())?;
        }
        self.body.stores.push(Store { place, value, bypasses: bypass.is_some() });
        Some(())
    }
}
