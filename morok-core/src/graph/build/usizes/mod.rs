//! `usize` values, which run from `i64::MIN` to `u64::MAX` because a subtraction may go below zero.
//!
//! The node of one is an `i64` if that holds it, and a `u64` if it may be larger but is never negative. If it may be
//! either, it is one of them under a check that this is the right one.
//!
//! Its *bits* are the same whichever it is. They are all that a subscript, a cast to an integer or further `+ - *` needs,
//! so those read past every such check, which is dropped unless something else wants the value.

mod entry;
mod operations;

use std::collections::{HashMap, HashSet};

use super::Builder;
use super::bounds::Interval;
use crate::graph::{NodeId, Op, Requirement};
use crate::scalar::{Alu, Elem, Scalar};

const TOO_LARGE: &str = "`usize` arithmetic that can go below zero has left the range of `i64`";

#[derive(Default)]
pub(super) struct Usizes {
    /// The bits of each value that has a check.
    bits: HashMap<NodeId, NodeId>,
    /// The operation and the operands that gave a value.
    origins: HashMap<NodeId, (Alu, [NodeId; 2])>,
    /// The ranges that the analysis of bounds does not find, since it does not look into tensors.
    spans: HashMap<NodeId, Interval>,
    /// The `u64`s that are above `i64::MAX` only after `+ - *` has gone beyond it.
    grown: HashSet<NodeId>,
    /// The checks that are made on entry instead, if the function needs them.
    pub on_entry: HashMap<NodeId, Vec<Requirement>>,
}

/// Which values a `usize` can have. Each kind can hold those before it, if need be under a check.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It is never negative, and is large only by `+ - *`, for which an error would do.
    Natural,
    /// It may be negative.
    Signed,
    /// It may have any 64 bits, as a hash does.
    Wide,
}

/// Makes a node from others, whatever their element type is.
pub type Build<'b> = &'b dyn Fn(&mut Builder, &[NodeId]) -> NodeId;

impl Builder {
    /// A constant from `i64::MIN` to `u64::MAX`.
    pub fn usize_constant(&mut self, value: i128) -> NodeId {
        self.constant(Scalar::int(if value > i64::MAX.into() { Elem::U64 } else { Elem::I64 }, value))
    }

    /// Rust's `as usize`, of a number or of the bits of a `usize`.
    pub fn as_usize(&mut self, x: NodeId) -> NodeId {
        if self[x].elem.is_float() {
            let whole = self.cast(x, Elem::U64);
            return self.narrowed(whole);
        }
        let bits = self.cast(x, Elem::I64);
        if self.is_never_negative(bits) {
            return bits;
        }
        let value = self.unsigned(bits);
        if let Some(mut formula) = self.formula(bits).filter(|_| !self.usizes.grown.contains(&value)) {
            formula.unsigned.push(formula.size.clone());
            self.set_formula(value, formula);
        }
        value
    }

    /// The bits of any integer, as an `i64`.
    pub fn bits(&mut self, x: NodeId) -> NodeId {
        self.usizes.bits.get(&x).copied().unwrap_or_else(|| self.low(x))
    }

    /// Any integer as an `i64`, which is `i64::MAX` if it would be larger.
    pub fn saturated(&mut self, x: NodeId) -> NodeId {
        let low = self.low(x);
        if !self.is_unsigned(x) {
            return low;
        }
        let (is_large, greatest) = (self.is_negative(low), self.constant(Scalar::highest(Elem::I64)));
        let value = self.alu(Alu::Select, &[is_large, greatest, low]);
        if let Some(formula) = self.formula(x).filter(|_| self[value].op == Op::Alu(Alu::Select)) {
            self.set_formula(value, formula);
        }
        self.within(value, Interval::new(0, i64::MAX))
    }

    /// Which values a `usize` can have.
    pub fn reach(&mut self, x: NodeId) -> Reach {
        if !self.is_unsigned(x) {
            return if self.is_never_negative(x) { Reach::Natural } else { Reach::Signed };
        }
        if self.seen_through(x).any(|node| self.usizes.grown.contains(&node)) {
            Reach::Natural
        } else {
            Reach::Wide
        }
    }

    /// The bits from which [`Self::restored`] gives a value back. The call fails if there are none.
    pub fn stored(&mut self, x: NodeId, reach: Reach) -> NodeId {
        if reach == Reach::Signed {
            return self.signed(x);
        }
        let (low, ok) = (self.low(x), self.suits(x, reach));
        self.in_reach(low, ok, reach)
    }

    /// The value of this reach that has these bits.
    pub fn restored(&mut self, bits: NodeId, reach: Reach) -> NodeId {
        if reach == Reach::Signed {
            return bits;
        }
        let value = self.unsigned(bits);
        if reach == Reach::Natural && self.as_constant(value).is_none() {
            self.usizes.grown.insert(value);
        }
        self.narrowed(value)
    }

    /// A value whose every element is one of those of `parts`, as for a `select` or a `concat`.
    pub fn usize_assembly(&mut self, parts: &[NodeId], build: Build<'_>) -> NodeId {
        let lows: Vec<NodeId> = parts.iter().map(|&part| self.low(part)).collect();
        let bits: Vec<NodeId> = parts.iter().map(|&part| self.bits(part)).collect();
        let mut value = build(self, &lows);
        let wrapped = if bits == lows { value } else { build(self, &bits) };
        if parts.iter().any(|&part| self.is_unsigned(part)) {
            let reach = parts.iter().map(|&part| self.reach(part)).max().unwrap_or(Reach::Natural);
            let mut flags: Vec<NodeId> = parts.iter().map(|&part| self.suits(part, reach)).collect();
            if flags.iter().any(|&flag| self.as_truth(flag) != Some(true)) {
                for (flag, &part) in flags.iter_mut().zip(parts) {
                    *flag = self.broadcast(*flag, &self[part].shape.clone());
                }
                let ok = build(self, &flags);
                value = self.in_reach(value, ok, reach);
            }
            value = self.restored(value, reach);
        } else if let Some(span) = parts.iter().map(|&part| self.span(part)).reduce(Interval::hull) {
            // A gate that is false gives zero.
            self.within(value, span.hull(Interval::new(0, 0)));
        }
        self.with_bits(value, wrapped)
    }

    /// Sums or products of the elements of `parts`.
    pub fn usize_total(&mut self, parts: &[NodeId], build: Build<'_>) -> NodeId {
        let bits: Vec<NodeId> = parts.iter().map(|&part| self.bits(part)).collect();
        let wrapped = build(self, &bits);
        if parts.iter().all(|&part| self.is_never_negative(part)) {
            return self.restored(wrapped, Reach::Natural);
        }
        let floats: Vec<NodeId> = parts.iter().map(|&part| self.cast(part, Elem::F64)).collect();
        let estimate = build(self, &floats);
        let ok = self.is_near(wrapped, estimate);
        self.unless_wrapped(wrapped, ok)
    }

    /// Some bits, but the call fails unless `ok` says that a value of this reach has them.
    fn in_reach(&mut self, bits: NodeId, ok: NodeId, reach: Reach) -> NodeId {
        let message = match reach {
            Reach::Signed => format!("{TOO_LARGE}: it wraps to {{0}}"),
            _ => "a `usize` is below zero where it can also be above `i64::MAX`: it is {0}".to_owned(),
        };
        self.check(bits, ok, &[bits], message)
    }

    fn is_unsigned(&self, x: NodeId) -> bool {
        self[x].elem == Elem::U64
    }

    fn is_never_negative(&mut self, x: NodeId) -> bool {
        self.span(x).low >= 0 || (!self.sketching && self.is_natural(x))
    }

    fn is_negative(&mut self, bits: NodeId) -> NodeId {
        self.with_number(Alu::Lt, bits, 0.0)
    }

    fn is_not_negative(&mut self, bits: NodeId) -> NodeId {
        let zero = self.number(Elem::I64, 0.0);
        self.alu(Alu::Le, &[zero, bits])
    }

    /// Whether an `i64` is what an `f64` estimates. If it had wrapped, they would be 2^64 or more apart.
    fn is_near(&mut self, wrapped: NodeId, estimate: NodeId) -> NodeId {
        let found = self.cast(wrapped, Elem::F64);
        let error = self.alu(Alu::Sub, &[estimate, found]);
        let error = self.alu(Alu::Abs, &[error]);
        self.with_number(Alu::Lt, error, i64::MAX as f64)
    }

    /// Whether a value is kept by the node for this reach.
    fn suits(&mut self, x: NodeId, reach: Reach) -> NodeId {
        if if reach == Reach::Signed { !self.is_unsigned(x) } else { self.is_never_negative(x) } {
            return self.truth(true);
        }
        let low = self.low(x);
        self.is_not_negative(low)
    }

    /// A cast that undoes the opposite one.
    fn recast(&mut self, x: NodeId, elem: Elem) -> NodeId {
        match (&self[x].op, &self[x].sources[..]) {
            (Op::Cast, &[source])
                if self[source].elem == elem && self[x].elem.is_int() && self[x].elem.bits() == 64 =>
            {
                source
            }
            _ => self.cast(x, elem),
        }
    }

    /// The bits of a value, with its checks.
    fn low(&mut self, x: NodeId) -> NodeId {
        self.recast(x, Elem::I64)
    }

    fn unsigned(&mut self, bits: NodeId) -> NodeId {
        self.recast(bits, Elem::U64)
    }

    /// A `u64` as an `i64` if that holds it.
    fn narrowed(&mut self, x: NodeId) -> NodeId {
        let span = self.span(x);
        if span.high > i64::MAX.into() {
            return x;
        }
        let low = self.low(x);
        self.within(low, span)
    }

    /// A value as an `i64`. The call fails if it is too large.
    fn signed(&mut self, x: NodeId) -> NodeId {
        if !self.is_unsigned(x) {
            return x;
        }
        let (low, ends) = (self.low(x), self.ends(x));
        self.settled_on_entry(low, ends).unwrap_or_else(|| {
            let ok = self.is_not_negative(low);
            self.in_reach(low, ok, Reach::Signed)
        })
    }

    /// The value that some bits are as an `i64`, if `ok` holds.
    fn unless_wrapped(&mut self, wrapped: NodeId, ok: NodeId) -> NodeId {
        let value = self.in_reach(wrapped, ok, Reach::Signed);
        self.with_bits(value, wrapped)
    }

    fn with_bits(&mut self, value: NodeId, bits: NodeId) -> NodeId {
        if value != bits {
            self.usizes.bits.insert(value, bits);
        }
        value
    }

    /// A node, and those under it that have the same elements.
    fn seen_through(&self, x: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(x), |&node| match self[node].op {
            Op::Move(_) | Op::At { .. } | Op::Tensor | Op::Contiguous | Op::Check(_) => {
                Some(self[node].sources[0])
            }
            _ => None,
        })
        .take(32)
    }

    /// The range of a value.
    fn span(&mut self, x: NodeId) -> Interval {
        if let Some(value) = self.as_constant(x) {
            return Interval::new(value.as_int(), value.as_int());
        }
        let recorded = self.seen_through(x).find_map(|node| self.usizes.spans.get(&node).copied());
        let own = self.bounds.analyse(&self.function.graph, x).range;
        // A gate that is false gives zero.
        recorded.map_or(own, |span| own.meet(span.hull(Interval::new(0, 0))))
    }

    /// `x`, which is known to lie in a range.
    fn within(&mut self, x: NodeId, span: Interval) -> NodeId {
        self.usizes.spans.entry(x).and_modify(|known| *known = known.meet(span)).or_insert(span);
        x
    }
}
