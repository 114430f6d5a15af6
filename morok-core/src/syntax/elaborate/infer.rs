//! The types of literals and outside constants, which come from their uses.
//!
//! What is learnt lasts from one run through a function to the next. Until a type is known, its default is
//! used; a run counts only if no type that it used has changed by its end.

use std::collections::HashMap;

use crate::scalar::Elem;

/// An element type, or the unknown type of some literals and constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ty {
    Known(Elem),
    Unknown(usize),
}

/// What an unknown type may become.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Any,
    Int,
    Float,
}

impl Kind {
    fn admits(self, elem: Elem) -> bool {
        match self {
            Self::Any => true,
            Self::Int => elem.is_int(),
            Self::Float => elem.is_float(),
        }
    }
}

struct Unknown {
    /// The type that it has been found equal to.
    link: Option<Ty>,
    kind: Kind,
    /// What it becomes if no use decides.
    preferred: Option<Elem>,
}

#[derive(Default)]
pub(super) struct Types {
    unknowns: Vec<Unknown>,
    by_position: HashMap<u32, usize>,
    /// The type that each unknown was first given in this run.
    used: HashMap<usize, Elem>,
}

impl Types {
    /// The type of the token at this position.
    pub fn of_token(&mut self, position: u32, kind: Kind) -> Ty {
        Ty::Unknown(*self.by_position.entry(position).or_insert_with(|| {
            self.unknowns.push(Unknown { link: None, kind, preferred: None });
            self.unknowns.len() - 1
        }))
    }

    /// What a type has been found to be.
    pub fn resolve(&mut self, ty: Ty) -> Ty {
        let mut root = ty;
        while let Ty::Unknown(n) = root
            && let Some(next) = self.unknowns[n].link
        {
            root = next;
        }
        let mut step = ty;
        while let Ty::Unknown(n) = step
            && let Some(next) = &mut self.unknowns[n].link
        {
            step = std::mem::replace(next, root);
        }
        root
    }

    /// The element type as things stand.
    pub fn elem(&mut self, ty: Ty) -> Elem {
        match self.resolve(ty) {
            Ty::Known(elem) => elem,
            Ty::Unknown(n) => {
                let Unknown { kind, preferred, .. } = self.unknowns[n];
                let default = if kind == Kind::Float { Elem::F64 } else { Elem::I32 };
                preferred.filter(|&elem| kind.admits(elem)).unwrap_or(default)
            }
        }
    }

    /// The element type for a new literal or constant. The run must be repeated if it changes.
    pub fn commit(&mut self, ty: Ty) -> Elem {
        let elem = self.elem(ty);
        if let Ty::Unknown(n) = ty {
            self.used.entry(n).or_insert(elem);
        }
        elem
    }

    /// Ends a run, and tells whether it used the right types.
    pub fn settle(&mut self) -> bool {
        std::mem::take(&mut self.used).into_iter().all(|(n, elem)| self.elem(Ty::Unknown(n)) == elem)
    }

    /// Sets the type to use if nothing else decides. That of an index wins over others.
    pub fn prefer(&mut self, ty: Ty, elem: Elem) {
        if let Ty::Unknown(n) = self.resolve(ty) {
            let unknown = &mut self.unknowns[n];
            if unknown.kind.admits(elem) && unknown.preferred != Some(Elem::I64) {
                unknown.preferred = Some(elem);
            }
        }
    }

    /// Makes a type one of this kind, if it can be.
    pub fn restrict(&mut self, ty: Ty, kind: Kind) -> bool {
        match self.resolve(ty) {
            Ty::Known(elem) => kind.admits(elem),
            Ty::Unknown(n) => {
                let own = &mut self.unknowns[n].kind;
                if *own == Kind::Any {
                    *own = kind;
                }
                kind == Kind::Any || *own == kind
            }
        }
    }

    /// Makes two types equal, if they can be.
    pub fn unify(&mut self, a: Ty, b: Ty) -> bool {
        match (self.resolve(a), self.resolve(b)) {
            (a, b) if a == b => true,
            (other, Ty::Unknown(n)) | (Ty::Unknown(n), other) => {
                let Unknown { kind, preferred, .. } = self.unknowns[n];
                let fits = self.restrict(other, kind);
                if fits {
                    preferred.into_iter().for_each(|elem| self.prefer(other, elem));
                    self.unknowns[n].link = Some(other);
                }
                fits
            }
            _ => false,
        }
    }

    /// A type as messages name it.
    pub fn show(&mut self, ty: Ty) -> String {
        match self.resolve(ty) {
            Ty::Unknown(n) if self.unknowns[n].kind == Kind::Int => "an integer".to_owned(),
            Ty::Unknown(n) if self.unknowns[n].kind == Kind::Float => "a float".to_owned(),
            _ => format!("`{}`", self.elem(ty)),
        }
    }

    /// How to give a value of the type `found` the type `wanted`.
    pub fn conversion(&mut self, found: Ty, wanted: Ty) -> String {
        let is_literal = |ty| matches!(ty, Ty::Unknown(_));
        let (found, wanted) = (self.resolve(found), self.resolve(wanted));
        let (from, to) = (self.elem(found), self.elem(wanted));
        if to == Elem::Bool {
            format!("compare it, as in `x != {}`", if from.is_float() { "0.0" } else { "0" })
        } else if (is_literal(found) && from.is_int() && to.is_float())
            || (is_literal(wanted) && to.is_int() && from.is_float())
        {
            "write a float with a decimal point, as in `2.0`, or convert the integer with `as`".to_owned()
        } else if is_literal(wanted) {
            "convert it with `as`".to_owned()
        } else {
            format!("convert it with `as {to}`")
        }
    }
}
