//! Hash maps keyed by integers.
//!
//! Cargo builds this crate unoptimised for the macro, where the standard maps take about a microsecond for
//! each look-up. These make no calls on the way to a hit.

use super::Id;

const VACANT: u64 = u64::MAX;

/// A map from integers below `u64::MAX` to small values.
#[derive(Clone, Debug)]
pub struct IntMap<V> {
    slots: Box<[(u64, V)]>,
    len: usize,
}

impl<V: Copy + Default> Default for IntMap<V> {
    fn default() -> Self {
        Self::with_slots(32)
    }
}

impl<V: Copy + Default> IntMap<V> {
    fn with_slots(slots: usize) -> Self {
        Self { slots: [(VACANT, V::default())].repeat(slots).into_boxed_slice(), len: 0 }
    }

    #[inline(always)]
    fn find(&self, key: u64) -> usize {
        let mask = self.slots.len() - 1;
        let mut at = ((key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask;
        while self.slots[at].0 != key && self.slots[at].0 != VACANT {
            at = (at + 1) & mask;
        }
        at
    }

    /// The value for a key.
    pub fn get(&self, key: u64) -> Option<V> {
        let slot = &self.slots[self.find(key)];
        if slot.0 == key { Some(slot.1) } else { None }
    }

    /// Sets the value for a key, and says whether the key is new.
    pub fn insert(&mut self, key: u64, value: V) -> bool {
        let at = self.find(key);
        let new = self.slots[at].0 == VACANT;
        self.slots[at] = (key, value);
        self.len += new as usize;
        if self.len * 2 > self.slots.len() {
            self.grow();
        }
        new
    }

    fn grow(&mut self) {
        let mut larger = Self::with_slots(self.slots.len() * 4);
        let mut at = 0;
        while at < self.slots.len() {
            if self.slots[at].0 != VACANT {
                let place = larger.find(self.slots[at].0);
                larger.slots[place] = self.slots[at];
            }
            at += 1;
        }
        self.slots = larger.slots;
    }
}

/// A map from nodes to small values.
#[derive(Clone, Debug)]
pub struct IdMap<V>(IntMap<V>);

impl<V: Copy + Default> Default for IdMap<V> {
    fn default() -> Self {
        Self(IntMap::default())
    }
}

impl<V: Copy + Default> IdMap<V> {
    /// An empty one that has room for so many, which is a power of two.
    pub fn with_room(count: usize) -> Self {
        Self(IntMap::with_slots(2 * count))
    }

    /// The value for a node.
    #[inline(always)]
    pub fn get(&self, id: Id) -> Option<V> {
        self.0.get(id.0 as u64)
    }

    /// Whether a node has a value.
    #[inline(always)]
    pub fn contains(&self, id: Id) -> bool {
        self.0.slots[self.0.find(id.0 as u64)].0 != VACANT
    }

    /// Sets the value for a node, and says whether it had none.
    #[inline(always)]
    pub fn insert(&mut self, id: Id, value: V) -> bool {
        self.0.insert(id.0 as u64, value)
    }
}

impl IdMap<Id> {
    /// What a node maps to, or else the node.
    #[inline(always)]
    pub fn or_same(&self, id: Id) -> Id {
        match self.get(id) {
            Some(new) => new,
            None => id,
        }
    }
}
