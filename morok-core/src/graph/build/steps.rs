//! How many values a range has, and how far each is from its start.

use super::Builder;
use crate::graph::NodeId;
use crate::scalar::{Alu, Elem, Scalar};

/// Sums of a few numbers that are no further from zero than this stay within an `i64`.
const MODEST: i128 = 1 << 60;

/// The distances `first + step * k` for each `k` below `count`, as the bits of `i64`s.
#[derive(Clone, Copy)]
pub struct Steps {
    first: NodeId,
    step: NodeId,
    /// It is not positive if there are none, and `i64::MAX` if there are more.
    pub count: NodeId,
}

impl Builder {
    /// The steps from one `i64` or `u64` to another, after each `step_by` with its positive stride, and each `rev`. The count
    /// of an axis is a formula, which the requirements keep from overflowing.
    pub fn steps(
        &mut self,
        ends: [NodeId; 2],
        inclusive: bool,
        adapters: &[Option<NodeId>],
        is_axis: bool,
    ) -> Steps {
        let spans = Vec::from_iter(
            ends.iter()
                .chain(adapters.iter().flatten())
                .map(|&node| self.bounds.analyse(&self.function.graph, node).range),
        );
        let is_bare = !inclusive && adapters.iter().all(Option::is_none);
        let is_formula = spans.iter().all(|span| span.magnitude() <= MODEST)
            || is_bare && spans.iter().all(|span| span.low >= 0 && span.high <= i64::MAX.into())
            || is_bare && self.is_zero(ends[0]) && self[ends[1]].elem == Elem::I64
            || is_axis && spans[0].low <= i64::MAX.into();
        let ([zero, one], less) = ([0, 1].map(|value| self.usize_constant(value)), i128::from(!inclusive));
        // Either `count` is the number of values, or it is the position of the last as a `u64`.
        let mut count = if is_formula {
            let gap =
                if self.is_zero(ends[0]) { ends[1] } else { self.usize_binary(Alu::Sub, ends[1], ends[0]) };
            let count = if inclusive { self.usize_binary(Alu::Add, gap, one) } else { gap };
            self.saturated(count)
        } else {
            let [start, end] = ends.map(|end| self.cast(end, Elem::U64));
            let gap = self.alu(Alu::Sub, &[end, start]);
            self.with_number(Alu::Sub, gap, less as f64)
        };
        let (mut first, mut step) = (zero, one);
        for &adapter in adapters {
            let Some(stride) = adapter else {
                let last =
                    if is_formula { self.alu(Alu::Sub, &[count, one]) } else { self.cast(count, Elem::I64) };
                first = self.offset(Steps { first, step, count }, last);
                step = self.alu(Alu::Neg, &[step]);
                continue;
            };
            count = if is_formula {
                let more = self.usize_binary(Alu::Sub, stride, one);
                let more = self.usize_binary(Alu::Add, count, more);
                let count = self.usize_binary(Alu::Div, more, stride);
                self.saturated(count)
            } else {
                let stride = self.cast(stride, Elem::U64);
                self.alu(Alu::Div, &[count, stride])
            };
            let stride = self.cast(stride, Elem::I64);
            step = self.alu(Alu::Mul, &[step, stride]);
        }
        if !is_formula {
            let has_any = self.usize_binary(if inclusive { Alu::Le } else { Alu::Lt }, ends[0], ends[1]);
            let most = self.constant(Scalar::int(Elem::U64, i128::from(i64::MAX) - 1));
            let last = self.alu(Alu::Min, &[count, most]);
            let last = self.cast(last, Elem::I64);
            let all = self.alu(Alu::Add, &[last, one]);
            count = self.alu(Alu::Select, &[has_any, all, zero]);
        }
        Steps { first, step, count }
    }

    /// The distance of the value at a position from the start.
    pub fn offset(&mut self, Steps { first, step, .. }: Steps, k: NodeId) -> NodeId {
        match self.as_constant(step).map(|step| step.as_int()) {
            Some(1) if self.is_zero(first) => k,
            Some(1) => self.alu(Alu::Add, &[first, k]),
            Some(-1) => self.alu(Alu::Sub, &[first, k]),
            _ => {
                let steps = self.alu(Alu::Mul, &[step, k]);
                self.alu(Alu::Add, &[first, steps])
            }
        }
    }

    fn is_zero(&self, node: NodeId) -> bool {
        self.as_constant(node).is_some_and(|value| value.bits == 0)
    }
}
