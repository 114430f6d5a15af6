//! What a value is where a mask on indices rules it out.

use crate::ir::{Id, IdMap, Ir, Op, OpSet};
use crate::rewrite::Poly;
use crate::scalar::{Alu, Elem, Scalar};

/// One number of each kind that arithmetic on the special floats tells apart.
const SAMPLES: [f64; 7] = [f64::NAN, 0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, 1.5, -1.5];

/// A set of those kinds, a bit for each.
type Kinds = u8;
const ANY: Kinds = 0x7f;
const ZERO_OR_NAN: Kinds = 0b111;
const ZERO: Kinds = 0b10;
const ORDINARY: Kinds = 0b110_0000;

/// The values of a range for which a mask may hold: from the least of some indices, and below the greatest of
/// others. `None` is no limit.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub from: Option<Vec<Id>>,
    pub below: Option<Vec<Id>>,
}

impl Span {
    pub const EMPTY: Self = Self { from: Some(Vec::new()), below: Some(Vec::new()) };

    pub fn hull(&self, other: &Self) -> Self {
        let both = |a: &Option<Vec<Id>>, b: &Option<Vec<Id>>| {
            let mut all = [a.as_deref()?, b.as_deref()?].concat();
            all.sort_unstable();
            all.dedup();
            Some(all)
        };
        Self { from: both(&self.from, &other.from), below: both(&self.below, &other.below) }
    }

    pub fn limits(&self) -> impl Iterator<Item = Id> {
        self.from.iter().chain(&self.below).flatten().copied()
    }

    /// The first value and the end that it has for any row of a tile. `corners` are the substitutions for the first and
    /// the last row: a limit is linear in the row, so those have its extremes.
    pub fn over_tile(&self, ir: &mut Ir, corners: &[Vec<(Id, Id)>]) -> [Option<Id>; 2] {
        [(&self.from, Alu::Min), (&self.below, Alu::Max)].map(|(limits, alu)| {
            let values: Vec<Id> = limits
                .as_ref()
                .map(|limits| corners.iter().flat_map(|pairs| ir.copy(limits, pairs)).collect())?;
            values.into_iter().reduce(|a, b| ir.alu(alu, &[a, b]))
        })
    }

    /// For each clause of a condition that bounds a range on one side, the span outside which it is false.
    pub fn of_clauses(ir: &mut Ir, condition: Id, range: Id) -> Vec<Self> {
        let mut spans = Vec::new();
        for clause in ir.conjuncts(condition) {
            if ir.reaches(clause, OpSet::MEMORY) {
                continue;
            }
            let clause = ir.simplify(clause);
            let less = ir.as_binary(clause, Alu::Lt).filter(|&(a, _)| ir[a].dtype.is_index());
            let Some(mut poly) = less.and_then(|(a, b)| Poly::difference(ir, a, b)) else { continue };
            // `scale * range + rest < 0`
            let scale = poly.coefficient(range);
            poly.terms.retain(|term| term.0 != range);
            let rest = poly.node(ir);
            match scale {
                _ if ir.varies(rest, range) || !ir.is_modest(rest) => {}
                1 => spans.push(Self { from: None, below: Some(vec![ir.sub(0, rest)]) }),
                -1 => spans.push(Self { from: Some(vec![ir.add(rest, 1)]), below: None }),
                _ => {}
            }
        }
        spans
    }

    /// A span outside which a condition is false, if it has one.
    fn of(ir: &mut Ir, condition: Id, range: Id) -> Option<Self> {
        let both = |a: Self, b: Self| Self { from: b.from.or(a.from), below: b.below.or(a.below) };
        Self::of_clauses(ir, condition, range).into_iter().reduce(both)
    }
}

/// Says that a value is the same for every value of a range outside a span.
#[derive(Clone, Debug)]
pub(super) struct Masked {
    pub span: Span,
    /// What it may be there.
    kinds: Kinds,
}

impl Masked {
    /// Whether adding it once is the same as adding it many times.
    pub fn is_zero_or_nan(&self) -> bool {
        self.kinds & !ZERO_OR_NAN == 0
    }
}

/// The values that vary with one range, and are masked along it.
pub(super) struct Values {
    range: Id,
    places: IdMap<usize>,
    masked: Vec<Masked>,
}

impl Values {
    /// Looks at the body of a loop. `stored` says what is known of the row that a `BUFFERIZE` holds.
    pub fn new(ir: &mut Ir, closer: Id, range: Id, stored: &[(Id, Masked)]) -> Self {
        let mut values = Self { range, places: IdMap::default(), masked: Vec::new() };
        for id in ir.walk(closer, |id| id == closer || ir.varies(id, range)) {
            if let Some(masked) = values.derive(ir, id, stored) {
                values.places.insert(id, values.masked.len());
                values.masked.push(masked);
            }
        }
        values
    }

    pub fn of(&self, ir: &Ir, id: Id) -> Option<Masked> {
        if ir.varies(id, self.range) {
            return Some(self.masked[self.places.get(id)?].clone());
        }
        let kinds = ir.as_scalar(id).map_or(ANY, |value| kind(value.cast(Elem::F64).as_float()));
        Some(Masked { span: Span::EMPTY, kinds })
    }

    fn derive(&self, ir: &mut Ir, id: Id, stored: &[(Id, Masked)]) -> Option<Masked> {
        let (op, src) = (ir[id].op, ir[id].src.to_vec());
        match op {
            Op::Index if reads_at(ir, id, self.range) => {
                stored.iter().find(|row| row.0 == src[0]).map(|row| row.1.clone())
            }
            Op::Cast if ir[src[0]].dtype.is_bool() => {
                Some(Masked { span: Span::of(ir, src[0], self.range)?, kinds: ZERO })
            }
            Op::Cast if ir[src[0]].dtype.is_float() && ir[id].dtype.is_float() => {
                self.of(ir, src[0]).filter(|masked| masked.kinds & ORDINARY == 0)
            }
            Op::Alu(Alu::Select) => {
                let opposite = ir.not(src[0]);
                [(src[0], src[2]), (opposite, src[1])].into_iter().find_map(|(condition, otherwise)| {
                    let otherwise = self.of(ir, otherwise)?;
                    Some(Masked {
                        span: Span::of(ir, condition, self.range)?.hull(&otherwise.span),
                        ..otherwise
                    })
                })
            }
            Op::Alu(alu @ (Alu::Add | Alu::Sub | Alu::Mul | Alu::Div | Alu::Neg | Alu::Exp | Alu::Exp2)) => {
                let (a, b) = (self.of(ir, src[0])?, self.of(ir, src[src.len() - 1])?);
                Some(Masked { span: a.span.hull(&b.span), kinds: apply(alu, a.kinds, b.kinds) })
            }
            _ => None,
        }
    }
}

/// Whether a node always reads the element of a row that a range counts.
pub(super) fn reads_at(ir: &mut Ir, id: Id, range: Id) -> bool {
    let [_, offset, gate] = ir[id].src[..] else { return false };
    ir.is_read(id) && ir.is_true(gate) && !ir.reaches(offset, OpSet::MEMORY) && ir.simplify(offset) == range
}

fn kind(value: f64) -> Kinds {
    let like = if value.is_finite() && value != 0.0 { 1.5f64.copysign(value) } else { value };
    1 << SAMPLES.iter().position(|sample| sample.to_bits() == like.to_bits()).unwrap_or(0)
}

/// The kinds that an operation may give. One with a single operand is given it twice.
fn apply(alu: Alu, a: Kinds, b: Kinds) -> Kinds {
    if a & ORDINARY != 0 && b & ORDINARY != 0 {
        return ANY;
    }
    let samples = |kinds: Kinds| SAMPLES.into_iter().filter(move |&sample| kind(sample) & kinds != 0);
    let pairs =
        samples(a).flat_map(|x| samples(b).map(move |y| [x, y].map(|value| Scalar::float(Elem::F64, value))));
    pairs.fold(0, |kinds, pair| kinds | kind(alu.apply(&pair[..alu.arity()]).as_float()))
}
