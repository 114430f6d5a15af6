//! Settles on entry that arithmetic on indices and parameters stays in an `i64`, so that no loop has to check it.

use super::{Builder, Interval, TOO_LARGE};
use crate::graph::{Atom, MAX_SIZE, NodeId, Op, Requirement, Size, Test};
use crate::scalar::{Alu, Elem};

/// The most operations that are followed from one value.
const FUEL: u32 = 64;

/// The most sizes on each side of a value.
const MAX_ENDS: usize = 16;

/// A value is no less than one of the first sizes, and no greater than one of the second.
type Ends = [Vec<Size>; 2];

impl Builder {
    /// The value that some bits are as an `i64`, if the call can be refused on entry where it would not be.
    pub(super) fn settled_on_entry(&mut self, wrapped: NodeId, ends: Option<Ends>) -> Option<NodeId> {
        if self.sketching {
            return Some(wrapped);
        }
        let (ends, mut unless_empty) = (ends?.concat(), self.rectangle()?);
        unless_empty.extend_from_slice(&self[wrapped].shape);
        unless_empty.retain(|extent| extent.as_constant().is_none_or(|extent| extent <= 0));
        // It stands for the requirements until the function is finished.
        let (always, fault) = (self.truth(true), self.fault(TOO_LARGE.into(), Vec::new()));
        let mark = self.node(Op::Check(fault), Elem::I64, self[wrapped].shape.clone(), vec![wrapped, always]);
        let message = self.located(TOO_LARGE);
        let requirement = |end: Size| Requirement {
            test: Test::AtMost(end, Size::constant(i64::MAX)),
            unless_empty: unless_empty.clone(),
            message: message.clone(),
        };
        let doubtful = ends.into_iter().filter(|end| !self.bounds.is_total(end));
        self.usizes.on_entry.entry(mark).or_default().extend(doubtful.map(requirement));
        Some(mark)
    }

    pub(super) fn ends(&self, x: NodeId) -> Option<Ends> {
        self.follow(x, &mut { FUEL })
    }

    pub(super) fn ends_of(&self, alu: Alu, operands: [NodeId; 2]) -> Option<Ends> {
        self.combine_ends(alu, operands, &mut { FUEL })
    }

    fn follow(&self, x: NodeId, fuel: &mut u32) -> Option<Ends> {
        *fuel = fuel.checked_sub(1).filter(|_| !self.sketching)?;
        if let Some(&(alu, operands)) = self.usizes.origins.get(&x) {
            return self.combine_ends(alu, operands, fuel);
        }
        match self[x].op {
            Op::Index(_) => Some([vec![Size::constant(0)], vec![self.extent(x)?.plus(-1)?]]),
            Op::Move(_) | Op::Tensor | Op::Contiguous => self.follow(self[x].sources[0], fuel),
            _ => Some(either(vec![self.formula(x).filter(|formula| formula.unsigned.is_empty())?.size])),
        }
    }

    fn combine_ends(&self, alu: Alu, [a, b]: [NodeId; 2], fuel: &mut u32) -> Option<Ends> {
        let ([a_low, a_high], [b_low, b_high]) = (self.follow(a, fuel)?, self.follow(b, fuel)?);
        let cross = |left: &[Size], right: &[Size], operation: fn(&Size, &Size) -> Option<Size>| {
            let pairs = left.iter().flat_map(|x| right.iter().map(move |y| (x, y)));
            let mut ends: Vec<Size> = pairs
                .map(|(x, y)| {
                    let expanded = operation(x, y).filter(|size| self.bounds.is_total(size));
                    expanded.or_else(|| operation(&bracketed(x)?, &bracketed(y)?))
                })
                .collect::<Option<_>>()?;
            ends.sort();
            ends.dedup();
            Some(ends).filter(|ends| ends.len() <= MAX_ENDS)
        };
        let (all_a, all_b) = ([&a_low[..], &a_high].concat(), [&b_low[..], &b_high].concat());
        let is_natural = |ends: &[Size]| ends.iter().all(|end| self.bounds.range(end).low >= 0);
        let is_fixed = b_low == b_high && b_low.len() == 1;
        let is_axis = is_fixed && self.bounds.range(&b_low[0]).is_within(Interval::new(0, MAX_SIZE));
        Some(match alu {
            Alu::Add => {
                [cross(&a_low, &b_low, Size::checked_add)?, cross(&a_high, &b_high, Size::checked_add)?]
            }
            Alu::Sub => {
                [cross(&a_low, &b_high, Size::checked_sub)?, cross(&a_high, &b_low, Size::checked_sub)?]
            }
            Alu::Mul if is_natural(&a_low) && is_natural(&b_low) => {
                [cross(&a_low, &b_low, Size::checked_mul)?, cross(&a_high, &b_high, Size::checked_mul)?]
            }
            Alu::Mul => either(cross(&all_a, &all_b, Size::checked_mul)?),
            Alu::Div if is_fixed => either(cross(&all_a, &b_low, Size::checked_div)?),
            Alu::Rem if is_axis && is_natural(&a_low) => [vec![Size::constant(0)], vec![b_low[0].plus(-1)?]],
            _ => return None,
        })
    }
}

/// The ends of a value, of which it is not known which are on which side.
fn either(ends: Vec<Size>) -> Ends {
    [ends.clone(), ends]
}

/// A size as one factor. Multiplied out, the terms of `(a - b) * c` could overflow where it does not.
fn bracketed(size: &Size) -> Option<Size> {
    match size.terms() {
        [] | [_] => Some(size.clone()),
        _ => Size::from_terms(vec![(vec![Atom::Div(size.clone(), Size::constant(1))], 1)]),
    }
}
