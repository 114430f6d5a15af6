//! What the cost model expects of a kernel on a CPU, and what else it could have chosen.

use std::fmt::Write;

use crate::cost::{Limit, Price};
use crate::ir::{Id, Ir, Op};
use crate::kernel::Kernel;
use crate::optimise::{Candidate, Form, Plan};
use crate::target::{Target, Timing};

/// The runners-up that are shown.
const RUNNERS_UP: usize = 3;

/// The registers that a kernel computes in, for the type that most of its loads of vectors have.
pub(super) fn width(ir: &Ir, kernel: &Kernel, target: &Target) -> String {
    let is_vector = |id: &Id| ir[*id].dtype.lanes > 1 && ir[*id].dtype.is_data() && !ir[*id].dtype.is_bool();
    let vectors: Vec<_> = kernel
        .order
        .iter()
        .copied()
        .filter(is_vector)
        .filter(|&id| ir[id].op == Op::Load && matches!(ir[ir.storage(ir[id].src[0])].op, Op::Global(_)))
        .map(|id| ir[id].dtype)
        .collect();
    let commonest = vectors
        .iter()
        .copied()
        .max_by_key(|dtype| (dtype.lanes, vectors.iter().filter(|other| *other == dtype).count()));
    let Some(dtype) = commonest.or_else(|| {
        kernel.order.iter().copied().filter(is_vector).map(|id| ir[id].dtype).max_by_key(|dtype| dtype.lanes)
    }) else {
        return "1 (scalar)".into();
    };
    let bits = 32 * target.lanes;
    let each = dtype.elem().bits().max(bits / dtype.lanes);
    format!("{} lanes of {}, in {bits} bits ({})", bits / each, dtype.elem(), target.name)
}

/// Writes the predicted time, and each decision with its runners-up.
pub(super) fn describe(plan: &Plan, text: &mut String) {
    let limit = match plan.price.limit() {
        Limit::Arithmetic => "arithmetic",
        Limit::Latency => "each step's wait for the last",
        Limit::Caches => "the caches",
        Limit::Memory => "memory",
    };
    let _ = writeln!(text, "  predicted: {} on one core, bound by {limit}", time(&plan.price));
    for decision in &plan.decisions {
        let mut labels: Vec<String> = decision.axes.iter().map(|&axis| plan.label(axis)).collect();
        labels.dedup();
        let _ = writeln!(text, "  nest {}, over {}:", decision.number, labels.join("; "));
        for (at, candidate) in decision.candidates.iter().enumerate() {
            let mark = match at {
                _ if at != decision.chosen => "",
                0 => "chosen",
                _ => "forced",
            };
            if at <= RUNNERS_UP || at == decision.chosen {
                let _ = writeln!(
                    text,
                    "    {mark:6} {at:2}  {:>8}  {}",
                    time(&candidate.price),
                    candidate.words(plan)
                );
            }
        }
    }
}

impl Candidate {
    /// What it does, under the names that its plan has for the loops.
    pub fn words(&self, plan: &Plan) -> String {
        let Self { form, lanes, rows, .. } = self;
        let kind = match form {
            Form::Scalar => "no lanes here",
            Form::Vectors => "vectors",
            Form::Stencil => "a stencil whose rows share their reads",
            Form::Transpose => "blocks transposed in registers",
            Form::Groups => "vectors of whole groups of terms",
            Form::Columns => "a few rows at a time into a tile of accumulators",
            Form::Contraction { packs: true } => "a contraction, packed",
            Form::Contraction { .. } => "a contraction, read in place",
        };
        let sides: Vec<String> = [rows, lanes]
            .into_iter()
            .flatten()
            .map(|&(axis, count)| format!("{count} of {}", plan.label(axis)))
            .collect();
        if sides.is_empty() { kind.into() } else { format!("{kind}: {}", sides.join(" × ")) }
    }
}

/// A price in seconds, to two digits or so.
fn time(price: &Price) -> String {
    let seconds = price.cycles().max(0.0) / Timing::CLOCK;
    let (unit, scale) = [("s", 1.0), ("ms", 1e3), ("µs", 1e6)]
        .into_iter()
        .find(|unit| seconds * unit.1 >= 1.0)
        .unwrap_or(("ns", 1e9));
    format!("{:.*} {unit}", usize::from(seconds * scale < 10.0), seconds * scale)
}
