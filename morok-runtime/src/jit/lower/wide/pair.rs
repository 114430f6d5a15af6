//! Joins the vectors of a loop two by two, from its stores and accumulators down.
//!
//! A vector of 64-bit lanes fills a register already, and is its own partner.

use std::collections::BTreeMap;

use morok_core::ir::Id;

use super::body::{Body, Node, Place, Store, Vector};
use super::encode::Opcode;
use super::{FULL, HALF};

/// A full register's worth, by its place in [`Loop::values`].
pub(super) type Full = usize;

pub(super) enum Value {
    /// By its place in [`Loop::constants`], [`Loop::given`] or [`Loop::accumulators`].
    Constant(usize),
    Given(usize),
    Carried(usize),
    /// Memory, which an instruction may read as its operand.
    Memory(Place),
    /// What an instruction that only takes memory makes of some.
    Fetch(Opcode, Place),
    Apply(Opcode, Vec<Full>),
}

pub(super) struct Accumulator {
    pub(super) registers: [Id; 2],
    pub(super) next: Full,
}

/// An iteration in full registers: all its values, operands first, and then its stores.
#[derive(Default)]
pub(super) struct Loop {
    pub(super) values: Vec<Value>,
    pub(super) constants: Vec<[u8; FULL as usize]>,
    pub(super) given: Vec<[Id; 2]>,
    pub(super) accumulators: Vec<Accumulator>,
    pub(super) stores: Vec<Store>,
    pub(super) prefetches: Vec<Place>,
    /// Roughly how many fewer instructions it has than in Cranelift's registers.
    pub(super) saving: usize,
}

impl Loop {
    /// The loop, unless one of its vectors has no partner.
    pub(super) fn of(body: &Body) -> Option<Self> {
        let mut pairing = Pairing { body, paired: Self::default(), joined: BTreeMap::new() };
        let accumulators = pairing.neighbours(&body.accumulators)?;
        let unfinished =
            |&[low, high]: &[(Id, Vector); 2]| Accumulator { registers: [low.0, high.0], next: 0 };
        pairing.paired.accumulators = accumulators.iter().map(unfinished).collect();
        for [low, high] in pairing.neighbours(&body.stores)? {
            (pairing.is_next_to(low.place, high.place) && low.bypasses == high.bypasses).then_some(())?;
            let value = pairing.root([low.value, high.value])?;
            pairing.paired.stores.push(Store { value, ..low });
        }
        for (number, [low, high]) in accumulators.into_iter().enumerate() {
            pairing.paired.accumulators[number].next = pairing.root([low.1, high.1])?;
        }
        pairing.paired.saving += pairing.paired.stores.len();
        Some(Self { prefetches: body.prefetches.clone(), ..pairing.paired })
    }
}

struct Pairing<'a> {
    body: &'a Body,
    paired: Loop,
    joined: BTreeMap<[Vector; 2], Full>,
}

impl Pairing<'_> {
    fn is_whole(&self) -> bool {
        self.body.parts() == 2
    }

    /// Each item with the next.
    fn neighbours<T: Copy>(&self, items: &[T]) -> Option<Vec<[T; 2]>> {
        match items.as_chunks() {
            _ if self.is_whole() => Some(items.iter().map(|&item| [item; 2]).collect()),
            (pairs, []) => Some(pairs.to_vec()),
            _ => None,
        }
    }

    /// Whether two accesses make up one of a full register.
    fn is_next_to(&self, low: Place, high: Place) -> bool {
        self.is_whole() || high == Place { offset: low.offset + HALF, ..low }
    }

    fn add(&mut self, value: Value) -> Full {
        self.paired.values.push(value);
        self.paired.values.len() - 1
    }

    /// A value that is needed once stores may have changed memory, and so is read before them.
    fn root(&mut self, pair: [Vector; 2]) -> Option<Full> {
        let full = self.join(pair)?;
        Some(match self.paired.values[full] {
            Value::Memory(place) => self.add(Value::Fetch(Opcode::LOAD, place)),
            _ => full,
        })
    }

    fn join(&mut self, pair: [Vector; 2]) -> Option<Full> {
        if let Some(&full) = self.joined.get(&pair) {
            return Some(full);
        }
        let body = self.body;
        let value = match pair.map(|vector| &body.nodes[vector]) {
            [Node::Constant(low), Node::Constant(high)] => {
                let mut bytes =
                    low.iter().chain(high).flat_map(|lane| lane.to_le_bytes().into_iter().take(body.width));
                self.paired.constants.push(std::array::from_fn(|_| bytes.next().unwrap_or_default()));
                Value::Constant(self.paired.constants.len() - 1)
            }
            [&Node::Given(low), &Node::Given(high)] => {
                self.paired.given.push([low, high]);
                Value::Given(self.paired.given.len() - 1)
            }
            [&Node::Carried(low), &Node::Carried(high)] => {
                Value::Carried(self.paired.accumulators.iter().position(|own| own.registers == [low, high])?)
            }
            [&Node::Load(low), &Node::Load(high)] if self.is_next_to(low, high) => Value::Memory(low),
            [&Node::Load(low), &Node::Load(high)] if low == high => Value::Fetch(Opcode::LOAD_TWICE, low),
            [&Node::Broadcast(low), &Node::Broadcast(high)] if low == high => {
                Value::Fetch(Opcode::broadcast(self.is_whole()), low)
            }
            [Node::Apply(opcode, low), Node::Apply(other, high)] if opcode == other => {
                let operands = low.iter().zip(high).map(|(&low, &high)| self.join([low, high]));
                Value::Apply(*opcode, operands.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        let is_halved = pair[0] != pair[1] || self.is_whole();
        self.paired.saving += usize::from(is_halved && matches!(value, Value::Memory(_) | Value::Apply(..)));
        let full = self.add(value);
        self.joined.insert(pair, full);
        Some(full)
    }
}
