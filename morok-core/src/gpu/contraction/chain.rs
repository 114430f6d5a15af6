//! Recognises two products in a chain: `Σⱼ w(i, j) · v(j, d)`, where the weight is a function of `Σₖ q(i, k) · r(j,
//! k)`.
//!
//! The weight may be `exp(x - m)`, where `m` is the greatest `x` of its row, times or over something that is the same
//! along the row, such as the sum of those exponentials. No other reduction along the row can be fused.

use super::Contraction;
use super::tensor_cores::halves;
use crate::access::stride;
use crate::gpu::nest::{Root, inside, is_leaf, most, reads, size, varies_with_any};
use crate::ir::reduction::Slot;
use crate::ir::{Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Reducer};
use crate::schedule::{Hidden, Span};
use crate::target::Gpu;

/// The most terms of the first product, and the most columns of the second, which a warp's registers must hold.
const WIDEST: f64 = 128.0;

pub(in crate::gpu) struct Chain {
    pub(super) first: Contraction,
    pub(super) second: Contraction,
    /// `q`, `r` and `v`, as half floats.
    pub(super) operands: [Id; 3],
    /// The weight as an `f32`, or if it is an exponential, the `x` of that.
    pub(super) score: Id,
    pub(super) exponential: Option<Exponential>,
}

pub(super) struct Exponential {
    /// What the exponential is multiplied or divided by.
    pub factor: Option<(Alu, Id)>,
    /// The results of the reductions that are its sum along the row.
    pub totals: Vec<Id>,
}

/// The one range and the one term of a reduction with this reducer.
fn single(ir: &Ir, reduce: Id, reducer: Reducer) -> Option<(Id, Id)> {
    let [term, range] = ir[reduce].src[..] else { return None };
    (ir.slots(reduce) == [Slot::Value(reducer)]).then_some((range, term))
}

/// The one nest inside another.
fn nested(ir: &Ir, nest: Id) -> Option<Id> {
    let mut nests = inside(ir, nest);
    nests.retain(|&id| ir[id].op.is_closer());
    if let [only] = nests[..] { Some(only) } else { None }
}

impl Chain {
    pub fn of(ir: &mut Ir, gpu: Gpu, root: &Root) -> Option<Self> {
        let mut others = root.nests(ir);
        let outer = others.pop_if(|_| gpu.has_tensor_cores() && root.is_pure(ir))?;
        // The sum of the exponentials may come after the product that it divides.
        let outer = match others.last_mut() {
            Some(last) if ir.live(*last).len() > ir.live(outer).len() => std::mem::replace(last, outer),
            _ => outer,
        };
        let ((along, term), inner) = (single(ir, outer, Reducer::Sum)?, nested(ir, outer)?);
        let (a, b) = ir.as_binary(term, Alu::Mul)?;
        let (weight, value) = if ir.reaches(a, OpSet::REDUCE) { (a, b) } else { (b, a) };
        let is_shared = |range: Id| {
            ir.varies(value, range)
                || reads(ir, inner).iter().any(|&read| ir.varies(read, along) && ir.varies(read, range))
        };
        let rows: Vec<Id> = root.used_by(ir, weight).into_iter().filter(|&range| !is_shared(range)).collect();
        let columns: Vec<Id> =
            root.used_by(ir, value).into_iter().filter(|&range| !ir.varies(weight, range)).collect();
        let is_fixed = |&range: &Id| ir.is_fixed(ir.extent(range));
        if ir.reaches(value, OpSet::CLOSERS)
            || !matches!(ir[inner].op, Op::Reduce(_))
            || !is_leaf(ir, inner)
            || !ir.closed(inner).iter().chain([&along]).all(is_fixed)
            || [&rows[..], &columns, &[along]].iter().any(|ranges| size(ir, ranges) <= super::FEW_OUTPUTS)
            || [&columns[..], ir.closed(inner)].iter().any(|ranges| most(ir, ranges) > WIDEST)
            || !varies_with_any(ir, value, &[along])
        {
            return None;
        }
        let mut first = Contraction::new(ir, root, inner, [rows.clone(), vec![along]]);
        first.factorise(ir)?;
        let [q, r] = halves(ir, [first.operands[0].0, first.operands[1].0])?;
        let [narrow, v] = halves(ir, [weight, value])?;
        if ir[narrow].op != Op::Cast || ir[ir[narrow].src[0]].dtype != ir[weight].dtype {
            return None;
        }
        let second = Contraction::new(ir, root, outer, [rows, columns]);
        let mut chain =
            Self { first, second, operands: [q, r, v], score: ir[narrow].src[0], exponential: None };
        if !others.is_empty() {
            chain.find_exponential(ir, root, others)?;
        }
        Some(chain)
    }

    /// The score that gives no weight.
    pub(super) fn weightless(&self, ir: &mut Ir) -> Id {
        ir.float_like(self.score, if self.exponential.is_some() { f64::NEG_INFINITY } else { 0.0 })
    }

    /// The mask outside which the score gives no weight, and the score inside it.
    pub(super) fn masked_score(&self, ir: &mut Ir) -> (Id, Id) {
        let nothing = self.weightless(ir);
        let (mask, score) = match (ir[self.score].op, &ir[self.score].src[..]) {
            (Op::Alu(Alu::Select), &[mask, score, other]) if other == nothing => (mask, score),
            (Op::Alu(Alu::Select), &[mask, other, score]) if other == nothing => (ir.not(mask), score),
            _ => (ir.bool(true), self.score),
        };
        (ir.simplify(mask), score)
    }

    /// The spans of a row outside any of which a mask on indices leaves no weight. Each limit is linear in the row.
    pub(super) fn spans(&self, ir: &mut Ir) -> Vec<Span> {
        let (&[row], (mask, _)) = (&self.second.sides[0][..], self.masked_score(ir)) else {
            return Vec::new();
        };
        let mut spans = Span::of_clauses(ir, mask, self.second.depth[0]);
        spans.retain(|span| span.limits().all(|limit| stride(ir, limit, row).is_some()));
        spans
    }

    /// The values that the weights multiply, if a mask lets some be skipped.
    pub fn hidden(&self, ir: &mut Ir) -> Option<Hidden> {
        let spans = Some(self.spans(ir)).filter(|spans| !spans.is_empty() && !ir.options.fast_math)?;
        let values = ir.cast(self.operands[2], ir[self.score].dtype);
        Hidden::new(ir, self.second.reduce, 0, values, spans)
    }

    /// Accounts for the other nests of the root, as the greatest score and the sums of the exponentials.
    fn find_exponential(&mut self, ir: &mut Ir, root: &Root, mut others: Vec<Id>) -> Option<()> {
        let (weight, is_constant) = (self.score, |id: Id| !varies_with_any(ir, id, &self.second.depth));
        let (power, factor) = match (ir[weight].op, &ir[weight].src[..]) {
            (Op::Alu(alu @ (Alu::Mul | Alu::Div)), &[power, factor]) if is_constant(factor) => {
                (power, Some((alu, factor)))
            }
            (Op::Alu(Alu::Mul), &[factor, power]) if is_constant(factor) => (power, Some((Alu::Mul, factor))),
            _ => (weight, None),
        };
        let (Op::Alu(Alu::Exp), &[shifted]) = (ir[power].op, &ir[power].src[..]) else { return None };
        let (score, greatest) = ir.as_binary(shifted, Alu::Sub)?;
        let maximum = others.remove(others.iter().position(|&nest| ir[greatest].src[..] == [nest])?);
        if !self.reduces(ir, maximum, Reducer::Max, score)
            || !others.iter().all(|&nest| self.reduces(ir, nest, Reducer::Sum, power))
        {
            return None;
        }
        // The greatest score is kept only as well as the exponentials need it.
        let is_outside = |id: Id| id != self.second.reduce && !others.contains(&id);
        let mut users = [root.body].into_iter().chain(factor.map(|factor| factor.1));
        if users.any(|user| ir.walk(user, is_outside).contains(&greatest)) {
            return None;
        }
        let totals = others.into_iter().map(|nest| ir.results(nest)[0]).collect();
        (self.score, self.exponential) = (score, Some(Exponential { factor, totals }));
        Some(())
    }

    /// Whether a nest reduces `wanted` along the row, in loops of its own.
    fn reduces(&self, ir: &mut Ir, nest: Id, reducer: Reducer, wanted: Id) -> bool {
        let (Some((range, term)), Some(inner)) = (single(ir, nest, reducer), nested(ir, nest)) else {
            return false;
        };
        let (own, first) = ([&[range], ir.closed(inner)].concat(), self.first.reduce);
        let pairs: Vec<(Id, Id)> =
            own.iter().copied().zip([&self.second.depth[..], &self.first.depth].concat()).collect();
        if ir[inner].op != ir[first].op
            || own.len() != 1 + self.first.depth.len()
            || pairs.iter().any(|&(a, b)| ir.extent(a) != ir.extent(b))
        {
            return false;
        }
        let product = ir.copy(&[ir[inner].src[0]], &pairs)[0];
        let results = (ir.results(inner)[0], ir.results(first)[0]);
        let term = ir.copy(&[term], &[pairs[0], results])[0];
        ir.simplify(product) == ir[first].src[0] && ir.simplify(term) == wanted
    }
}
