//! Interned sets of ranges, so that every node can know which loops it runs in.

use super::{Id, IntMap};

/// Names a set. Equal sets have equal names, and 0 is the empty set.
pub(super) type Set = u32;

#[derive(Clone, Debug)]
pub(super) struct Sets {
    members: Vec<Box<[Id]>>,
    /// A set and an id above all its members, to the set that has that id too.
    extended: IntMap<Set>,
    unions: IntMap<Set>,
}

impl Default for Sets {
    fn default() -> Self {
        Self { members: vec![Box::default()], extended: IntMap::default(), unions: IntMap::default() }
    }
}

impl Sets {
    pub(super) fn members(&self, set: Set) -> &[Id] {
        &self.members[set as usize]
    }

    /// Adds an id that is above every member.
    pub(super) fn extend(&mut self, set: Set, id: Id) -> Set {
        let key = (set as u64) << 32 | id.0 as u64;
        self.extended.get(key).unwrap_or_else(|| {
            let new = self.members.len() as Set;
            self.members.push([self.members(set), &[id]].concat().into());
            self.extended.insert(key, new);
            new
        })
    }

    pub(super) fn union(&mut self, a: Set, b: Set) -> Set {
        if a == b || b == 0 {
            return a;
        }
        if a == 0 {
            return b;
        }
        let key = (a as u64) << 32 | b as u64;
        if let Some(set) = self.unions.get(key) {
            return set;
        }
        let mut members = [self.members(a), self.members(b)].concat();
        members.sort_unstable();
        members.dedup();
        let set = self.intern(&members);
        self.unions.insert(key, set);
        set
    }

    pub(super) fn without(&mut self, set: Set, removed: &[Id]) -> Set {
        let mut members = self.members(set).to_vec();
        members.retain(|member| !removed.contains(member));
        self.intern(&members)
    }

    fn intern(&mut self, sorted: &[Id]) -> Set {
        sorted.iter().fold(0, |set, &id| self.extend(set, id))
    }
}
