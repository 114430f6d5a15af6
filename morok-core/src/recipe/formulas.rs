//! The sizes of a program's launches, as a list of operations that a call can evaluate quickly and with no allocation.
//!
//! They mean what [`size`] says.

use crate::ir::evaluate::size;
use crate::ir::{Id, IdMap, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem, Scalar};

#[derive(Default)]
pub(super) struct Formulas {
    /// Every value, of which the constants are final.
    pub initial: Vec<i64>,
    assignments: Vec<Assignment>,
}

/// Sets one value from earlier ones.
struct Assignment {
    operation: Operation,
    result: usize,
    operands: [usize; 3],
}

#[derive(Clone, Copy)]
enum Operation {
    Var(usize),
    Pool,
    /// On indices. The common ones take a short cut.
    Index(Alu),
    /// On scalars of this type.
    Alu(Alu, Elem),
    /// The same bits as this type.
    Bits(Elem),
    Cast {
        from: Elem,
        to: Elem,
    },
}

impl Formulas {
    /// Adds the values that a node still lacks, and gives the number of its own.
    pub(super) fn add(&mut self, ir: &Ir, root: Id, numbers: &mut IdMap<usize>) -> usize {
        for id in ir.walk(root, |id| !numbers.contains(id)) {
            let (node, result) = (&ir[id], self.initial.len());
            numbers.insert(id, result);
            if !ir.reaches(id, OpSet::of(&[Op::Var(0, 0)])) {
                self.initial.push(size(ir, id, &[]));
                continue;
            }
            let last = node.src.last().map_or(node.dtype, |&source| ir[source].dtype);
            let operation = match node.op {
                Op::Var(var, _) if ir.options.pool == Some(var) => Operation::Pool,
                Op::Var(var, _) => Operation::Var(var as usize),
                Op::Alu(alu) if last.is_index() => Operation::Index(alu),
                Op::Alu(alu) => Operation::Alu(alu, last.elem()),
                Op::Cast => Operation::Cast { from: last.elem(), to: node.dtype.elem() },
                Op::Bitcast => Operation::Bits(node.dtype.elem()),
                op => unreachable!("the size of a launch depends on {op:?}"),
            };
            let operand =
                |at: usize| node.src.get(at).and_then(|&source| numbers.get(source)).unwrap_or(result);
            self.assignments.push(Assignment { operation, result, operands: [0, 1, 2].map(operand) });
            self.initial.push(0);
        }
        numbers.get(root).expect("the root has a value")
    }

    /// Sets every value that is not a constant, for these variables and a pool of this size.
    #[inline]
    pub(super) fn evaluate(&self, vars: &[u64], pool: i64, values: &mut [i64]) {
        for &Assignment { operation, result, operands: [a, b, c] } in &self.assignments {
            let (a, b, c) = (values[a], values[b], values[c]);
            values[result] = match operation {
                Operation::Var(var) => vars[var] as i64,
                Operation::Pool => pool,
                Operation::Index(Alu::Add) => a.saturating_add(b),
                Operation::Index(Alu::Mul) => a.saturating_mul(b),
                Operation::Index(Alu::Div) if b > 0 => a / b,
                Operation::Index(Alu::Min) => a.min(b),
                Operation::Index(Alu::Max) => a.max(b),
                Operation::Index(Alu::Lt) => (a < b).into(),
                Operation::Index(alu) => apply(alu, Elem::I64, [a, b, c]),
                Operation::Alu(alu, elem) => apply(alu, elem, [a, b, c]),
                Operation::Bits(elem) => Scalar::from_bits(elem, a as u64).bits as i64,
                Operation::Cast { from, to } => Scalar::from_bits(from, a as u64).cast(to).bits as i64,
            };
        }
    }
}

/// Any operation. A condition is the same whatever its type is taken to be.
fn apply(alu: Alu, elem: Elem, operands: [i64; 3]) -> i64 {
    alu.apply(&operands.map(|bits| Scalar::from_bits(elem, bits as u64))).bits as i64
}
