//! The types of literals and outside constants, which come from their uses.
//!
//! What is learnt lasts from one run through a function to the next. Until a type is known, its default is
//! used; a run counts only if no type that it used has changed by its end.

use std::collections::HashMap;

use crate::graph::build::Reach;
use crate::scalar::Elem;

/// An element type, or the unknown type of some literals and constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ty {
    Known(Elem),
    /// An index, a size or any other `usize`. It serves as an `i64`, and gives one where it meets one.
    Usize,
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
    /// Whether it is an `i64` if nothing is preferred either, because a Rust constant may have any width.
    is_wide: bool,
}

#[derive(Default)]
pub(super) struct Types {
    unknowns: Vec<Unknown>,
    by_position: HashMap<u32, usize>,
    /// The type that each unknown was first given in this run.
    used: HashMap<usize, Elem>,
    /// How each `usize` accumulator is kept, by the position of its start and its place there. `None` is as an `i64`.
    accumulators: HashMap<(u32, usize), Option<Reach>>,
    /// Whether this run has kept one in a way that a step did not suit.
    has_misjudged: bool,
}

impl Types {
    /// The type of the token at this position.
    pub fn of_token(&mut self, position: u32, kind: Kind) -> Ty {
        Ty::Unknown(*self.by_position.entry(position).or_insert_with(|| {
            self.unknowns.push(Unknown { link: None, kind, preferred: None, is_wide: false });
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
            Ty::Usize => Elem::I64,
            Ty::Unknown(n) => {
                let Unknown { kind, preferred, is_wide, .. } = self.unknowns[n];
                let integer = if is_wide { Elem::I64 } else { Elem::I32 };
                let default = if kind == Kind::Float { Elem::F64 } else { integer };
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
        let (used, has_misjudged) = (std::mem::take(&mut self.used), std::mem::take(&mut self.has_misjudged));
        !has_misjudged && used.into_iter().all(|(n, elem)| self.elem(Ty::Unknown(n)) == elem)
    }

    /// The way to keep an accumulator that suits a value of this reach, and all that it has been given before.
    pub fn keep(&mut self, accumulator: (u32, usize), reach: Option<Reach>) -> Option<Reach> {
        let kept = self.accumulators.entry(accumulator).or_insert(reach);
        *kept = kept.zip(reach).map(|(a, b)| a.max(b));
        *kept
    }

    /// Has the run repeated.
    pub fn unsettle(&mut self) {
        self.has_misjudged = true;
    }

    pub fn is_usize(&mut self, ty: Ty) -> bool {
        self.resolve(ty) == Ty::Usize
    }

    /// Whether no use has decided a type.
    pub fn is_open(&mut self, ty: Ty) -> bool {
        matches!(self.resolve(ty), Ty::Unknown(_))
    }

    /// Whether a use has decided a type, or has at least taken it as an index.
    pub fn is_wanted(&mut self, ty: Ty) -> bool {
        !matches!(self.resolve(ty), Ty::Unknown(n) if self.unknowns[n].preferred.is_none())
    }

    /// Makes a type `i64` rather than `i32`, if it is an integer and nothing else decides.
    pub fn widen_default(&mut self, ty: Ty) {
        if let Ty::Unknown(n) = self.resolve(ty) {
            self.unknowns[n].is_wide = true;
        }
    }

    /// The type of an operation on two that have been unified. It is written as unknown only if both are, which shows
    /// that a value is made of literals and constants alone.
    pub fn join(&mut self, a: Ty, b: Ty) -> Ty {
        match a {
            _ if self.is_usize(a) != self.is_usize(b) => Ty::Known(Elem::I64),
            Ty::Unknown(_) => b,
            _ => a,
        }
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
            Ty::Usize => kind.admits(Elem::I64),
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
            (Ty::Usize, Ty::Known(Elem::I64)) | (Ty::Known(Elem::I64), Ty::Usize) => true,
            (other, Ty::Unknown(n)) | (Ty::Unknown(n), other) => {
                let Unknown { kind, preferred, is_wide, .. } = self.unknowns[n];
                let fits = self.restrict(other, kind);
                if fits {
                    preferred.into_iter().for_each(|elem| self.prefer(other, elem));
                    if is_wide {
                        self.widen_default(other);
                    }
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
