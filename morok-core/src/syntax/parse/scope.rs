//! Which binding each name stands for.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::Span;

use crate::syntax::ast::{Local, Slot};

/// The variables of one function.
#[derive(Default)]
pub(super) struct Scope {
    pub locals: Vec<Local>,
    /// The bindings in scope, oldest first.
    visible: Vec<Slot>,
    by_name: HashMap<String, Vec<Slot>>,
    /// For each open closure, its first slot and the earlier ones that it uses.
    closures: Vec<(Slot, BTreeSet<Slot>)>,
    pub loops: Vec<OpenLoop>,
}

/// A loop whose body is being read.
pub(super) struct OpenLoop {
    pub first_slot: Slot,
    pub assigned: BTreeSet<Slot>,
    pub has_break: bool,
    /// The closures that are open round it.
    closures: usize,
}

impl Scope {
    pub fn bind(&mut self, local: Local) -> Slot {
        let slot = self.locals.len();
        self.by_name.entry(local.name.clone()).or_default().push(slot);
        self.visible.push(slot);
        self.locals.push(local);
        slot
    }

    /// A point that [`Self::leave`] can return to.
    pub fn mark(&self) -> usize {
        self.visible.len()
    }

    pub fn leave(&mut self, mark: usize) {
        for slot in self.visible.drain(mark..) {
            self.by_name.get_mut(&self.locals[slot].name).and_then(Vec::pop);
        }
    }

    /// The latest binding of a name, preferring those that the same macro expansion wrote.
    pub fn resolve(&mut self, name: &str, span: Span) -> Option<Slot> {
        let slot = match self.by_name.get(name)?[..] {
            [] => return None,
            [only] => only,
            ref several @ [.., latest] => {
                let context = expansion(span);
                let same = |slot: &Slot| expansion(self.locals[*slot].site.first) == context;
                several.iter().rev().copied().find(same).unwrap_or(latest)
            }
        };
        for (_, captures) in self.closures.iter_mut().rev().take_while(|(first, _)| slot < *first) {
            captures.insert(slot);
        }
        Some(slot)
    }

    /// Whether a binding since `mark` has this one's name, from the same expansion.
    pub fn repeats(&self, mark: usize, local: &Local) -> bool {
        let Some(&first) = self.visible.get(mark) else { return false };
        let namesakes = self.by_name.get(&local.name).into_iter().flatten().rev();
        namesakes
            .take_while(|&&slot| slot >= first)
            .any(|&slot| expansion(self.locals[slot].site.first) == expansion(local.site.first))
    }

    /// The names in scope, latest first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.visible.iter().rev().map(|&slot| self.locals[slot].name.as_str())
    }

    pub fn open_loop(&mut self) {
        let (first_slot, closures) = (self.locals.len(), self.closures.len());
        self.loops.push(OpenLoop { first_slot, assigned: BTreeSet::new(), has_break: false, closures });
    }

    /// The loop that a `break` would leave. A closure cannot leave one outside it.
    pub fn innermost_loop(&mut self) -> Option<&mut OpenLoop> {
        self.loops.last_mut().filter(|open| open.closures == self.closures.len())
    }

    pub fn note_changes(&mut self, slots: &[Slot]) {
        for open in &mut self.loops {
            open.assigned.extend(slots.iter().filter(|&&slot| slot < open.first_slot));
        }
    }

    pub fn open_closure(&mut self) {
        self.closures.push((self.locals.len(), BTreeSet::new()));
    }

    /// Ends a closure, and gives the variables from outside that it used.
    pub fn close_closure(&mut self) -> Vec<Slot> {
        self.closures.pop().into_iter().flat_map(|(_, captures)| captures).collect()
    }
}

/// The macro expansion that wrote a token. Stable Rust shows it only in a span's `Debug` form, which is
/// `#7 bytes(…)`. Under any other form this gives `None`, and names are matched by spelling alone.
fn expansion(span: Span) -> Option<u32> {
    format!("{span:?}").strip_prefix('#')?.split(' ').next()?.parse().ok()
}
