//! The accumulators of a `REDUCE`: their identities, and how two sets of them combine.

use super::{DType, Id, IdMap, Ir, Op, OpSet};
use crate::math;
use crate::scalar::{Alu, Elem, Reducer, Scalar};

/// One accumulator of a reduction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The terms folded so far. For `ArgMax` and `ArgMin`, the best of them.
    Value(Reducer),
    /// Where the term in the slot before this one was found.
    Position,
    /// What the roundings of the sum in the slot before this one have lost.
    Error,
    /// The power of two that the product in the slot before this one leaves out. That product is kept in `1..2`, but
    /// for its sign, unless it is zero, infinite or NaN.
    Exponent,
}

impl Slot {
    const COMPANIONS: [Self; 3] = [Self::Position, Self::Error, Self::Exponent];

    /// Every slot, in the order of their codes.
    pub fn all() -> impl Iterator<Item = Self> {
        Reducer::ALL.into_iter().map(Self::Value).chain(Self::COMPANIONS)
    }

    /// The number that stands for the slot in a node's list.
    pub fn code(self) -> i64 {
        let first = Reducer::ALL.len() as i64;
        match self {
            Self::Value(reducer) => reducer as i64,
            Self::Position => first,
            Self::Error => first + 1,
            Self::Exponent => first + 2,
        }
    }

    /// Whether it matters how often a term is taken.
    pub fn counts(self) -> bool {
        matches!(self, Self::Value(Reducer::Sum | Reducer::Prod) | Self::Error | Self::Exponent)
    }

    /// Its value before any term.
    pub fn identity(self, elem: Elem) -> Scalar {
        match self {
            Self::Value(Reducer::Sum) | Self::Position | Self::Error | Self::Exponent => Scalar::zero(elem),
            Self::Value(Reducer::Prod) => Scalar::one(elem),
            Self::Value(Reducer::Max | Reducer::ArgMax) => Scalar::lowest(elem),
            Self::Value(Reducer::Min | Reducer::ArgMin) => Scalar::highest(elem),
        }
    }

    /// Whether it is an accumulator that needs no other.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Value(Reducer::Sum | Reducer::Max | Reducer::Min))
    }

    /// The name in printed IR.
    pub fn name(self) -> &'static str {
        match self {
            Self::Value(reducer) => reducer.name(),
            Self::Position => "position",
            Self::Error => "error",
            Self::Exponent => "exponent",
        }
    }
}

impl Ir {
    /// The slots of a `REDUCE`.
    pub fn slots(&self, reduce: Id) -> Vec<Slot> {
        let Op::Reduce(list) = self[reduce].op else { return Vec::new() };
        let slot = |&code: &i64| match Reducer::ALL.get(code as usize) {
            Some(&reducer) => Slot::Value(reducer),
            None => Slot::COMPANIONS[code as usize - Reducer::ALL.len()],
        };
        self.values(list).iter().map(slot).collect()
    }

    /// A reduction.
    pub fn reduce(&mut self, slots: &[Slot], terms: &[Id], ranges: &[Id]) -> Id {
        let list = self.list(&slots.iter().map(|slot| slot.code()).collect::<Vec<_>>());
        self.node(Op::Reduce(list), DType::VOID, &[terms, &self.only_ranges(ranges)].concat())
    }

    /// The results of a reduction that has no lanes yet.
    pub fn results(&mut self, reduce: Id) -> Vec<Id> {
        (0..self.body(reduce).len())
            .map(|slot| self.node(Op::Pick(slot as u32), self[self[reduce].src[slot]].dtype, &[reduce]))
            .collect()
    }

    /// The accumulators of a fold over `range`, which start as `inits` in each iteration of the loops `outer`.
    pub fn carries(&mut self, inits: &[Id], range: Id, outer: &[Id]) -> Vec<Id> {
        let outer = self.only_ranges(outer);
        let carry = |(&init, slot)| {
            self.node(Op::Carry(slot), self[init].dtype, &[&[init, range], &outer[..]].concat())
        };
        inits.iter().zip(0..).map(carry).collect()
    }

    /// A fold that runs to the end of its range.
    pub fn fold(&mut self, effect: Id, carries: &[Id], steps: &[Id], range: Id) -> Id {
        let always = self.bool(true);
        self.node(Op::Fold, DType::VOID, &[&[effect, always], carries, steps, &[range]].concat())
    }

    /// The accumulators of a fold, after it.
    pub fn finals(&mut self, fold: Id) -> Vec<Id> {
        let slots = 0..(self[fold].src.len() - 3) / 2;
        slots
            .map(|slot| self.node(Op::Pick(slot as u32), self[self[fold].src[2 + slot]].dtype, &[fold]))
            .collect()
    }

    /// Gives the readers of a reduction, anywhere under `root`, these values instead of its results.
    pub fn replace_results(&mut self, root: Id, reduce: Id, values: &[Id]) -> Id {
        let pairs: Vec<(Id, Id)> = self.results(reduce).into_iter().zip(values.iter().copied()).collect();
        self.replace(root, &pairs)
    }

    /// The same for every reduction under `root` that `results` gives values for, sources first.
    pub fn replace_reductions(
        &mut self,
        root: Id,
        mut results: impl FnMut(&mut Self, Id) -> Option<Vec<Id>>,
    ) -> Id {
        let (mut firsts, mut values) = (IdMap::<usize>::default(), Vec::new());
        self.transform(root, OpSet::REDUCE, |ir, old, src| {
            let new = ir.with_sources(old, src);
            match ir[old].op {
                Op::Pick(slot) => {
                    return firsts.get(src[0]).map_or(new, |first| values[first + slot as usize]);
                }
                Op::Reduce(_) => {
                    if let Some(own) = results(ir, new) {
                        firsts.insert(new, values.len());
                        values.extend(own);
                    }
                }
                _ => {}
            }
            new
        })
    }

    /// The value of an accumulator before any term.
    pub fn identity(&mut self, slot: Slot, dtype: DType) -> Id {
        self.filled(dtype, slot.identity(dtype.elem()))
    }

    /// If one mask that no step changes decides whether a reduction's terms count: that, and the terms without it.
    pub fn steady_mask(&self, reduce: Id) -> Option<(Id, Vec<Id>)> {
        let (ir, slots, terms) = (self, self.slots(reduce), self.body(reduce));
        let mask = *ir[*terms[..slots.len()].first()?]
            .src
            .first()
            .filter(|&&mask| ir.varies_within(mask, reduce))?;
        let kept = |(&term, slot): (&Id, Slot)| {
            let (Op::Alu(Alu::Select), &[condition, a, b]) = (ir[term].op, &ir[term].src[..]) else {
                return None;
            };
            let identity = Some(slot.identity(ir[term].dtype.elem()));
            (condition == mask && slot.is_plain()).then_some(())?;
            [(a, b), (b, a)]
                .into_iter()
                .position(|pair| ir.as_scalar(pair.1) == identity)
                .map(|side| ([a, b][side], side))
        };
        let (kept, sides): (Vec<Id>, Vec<usize>) =
            terms.iter().zip(slots).map(kept).collect::<Option<Vec<_>>>()?.into_iter().unzip();
        sides.iter().all(|&side| side == sides[0]).then_some((mask, kept))
    }

    /// Combines two sets of accumulators. `in_order` says that the positions in `b` follow those in `a`.
    pub fn combine(&mut self, slots: &[Slot], a: &[Id], b: &[Id], in_order: bool) -> Vec<Id> {
        let (mut combined, mut takes_b) = (Vec::new(), None);
        for (at, slot) in slots.iter().enumerate() {
            let dtype = self[a[at]].dtype;
            let alu = match slot {
                Slot::Value(Reducer::Sum) => {
                    combined.push(self.accumulate(a[at], b[at]));
                    continue;
                }
                Slot::Error => {
                    let [x, y, sum] = [a[at - 1], b[at - 1], combined[at - 1]];
                    let lost = math::lost_in_sum(x, y, sum, |alu, operands| self.alu(alu, operands));
                    let more = self.add(b[at], lost);
                    combined.push(self.add(a[at], more));
                    continue;
                }
                Slot::Exponent => {
                    let (halved, carry) = self.below_two(combined[at - 1]);
                    let carry = self.cast(carry, dtype);
                    let more = self.add(b[at], carry);
                    combined[at - 1] = halved;
                    combined.push(self.add(a[at], more));
                    continue;
                }
                Slot::Value(reducer) if !reducer.is_position() => reducer.alu(dtype.elem()),
                Slot::Value(reducer) => {
                    let mut wins = self.beats(*reducer, b[at], a[at]);
                    if !in_order {
                        let loses = self.beats(*reducer, a[at], b[at]);
                        let (holds, earlier) = (self.not(loses), self.lt(b[at + 1], a[at + 1]));
                        let tie = self.and(holds, earlier);
                        wins = self.or(wins, tie);
                    }
                    takes_b = Some(wins);
                    Alu::Select
                }
                Slot::Position => Alu::Select,
            };
            combined.push(match takes_b {
                Some(takes_b) if alu == Alu::Select => self.select(takes_b, b[at], a[at]),
                _ => self.alu(alu, &[a[at], b[at]]),
            });
        }
        combined
    }

    /// `sum + term`. A term that is a product is not rounded first, with a mask or without, so that a border adds as
    /// its interior does.
    fn accumulate(&mut self, sum: Id, term: Id) -> Id {
        let (mut product, mut masks) = (term, Vec::new());
        while let (Op::Alu(Alu::Select), &[mask, kept, zero]) = (self[product].op, &self[product].src[..])
            && self.is_zero(zero)
        {
            masks.push((mask, zero));
            product = kept;
        }
        let Some(factors) = self.as_binary(product, Alu::Mul).filter(|_| self[term].dtype.is_float()) else {
            return self.add(sum, term);
        };
        let [a, b] = <[Id; 2]>::from(factors)
            .map(|factor| masks.iter().fold(factor, |factor, &(mask, zero)| self.select(mask, factor, zero)));
        self.fused(a, b, sum)
    }

    /// Whether `a` is strictly better than `b`. NaN beats every number.
    fn beats(&mut self, reducer: Reducer, a: Id, b: Id) -> Id {
        let (low, high) = if reducer == Reducer::ArgMax { (b, a) } else { (a, b) };
        if self[a].dtype.is_bool() {
            let unset = self.not(low);
            return self.and(unset, high);
        }
        if !self[a].dtype.is_float() {
            return self.lt(low, high);
        }
        let no_better = self.le(high, low);
        let (better_or_nan, beatable) = (self.not(no_better), self.eq(b, b));
        self.and(better_or_nan, beatable)
    }
}
