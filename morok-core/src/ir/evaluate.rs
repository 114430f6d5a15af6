//! Evaluates the indices that describe a launch: task counts, scratch sizes and the shapes of temporaries.

use super::{DType, Id, IdMap, Ir, Op, OpSet};
use crate::graph::TYPICAL_DATA;
use crate::scalar::{Alu, Elem, Scalar};

/// The value of a node that depends only on the call's variables. Sums and products saturate, so that a
/// size too large to count is too large to allocate. A pool that `vars` leaves off has one thread.
pub fn size(ir: &Ir, root: Id, vars: &[u64]) -> i64 {
    let mut values = IdMap::<i64>::default();
    for id in ir.topological(root) {
        let node = &ir[id];
        let of = |at: usize| values.get(node.src[at]).unwrap_or_default();
        let value = match node.op {
            Op::Const(bits) => bits as i64,
            Op::Var(var, _) => ir.variable(var, vars) as i64,
            Op::Alu(Alu::Add) if node.dtype.is_index() => of(0).saturating_add(of(1)),
            Op::Alu(Alu::Mul) if node.dtype.is_index() => of(0).saturating_mul(of(1)),
            Op::Alu(alu) => {
                let operand = |at| Scalar::from_bits(ir[node.src[at]].dtype.elem(), of(at) as u64);
                alu.apply(&(0..node.src.len()).map(operand).collect::<Vec<_>>()).bits as i64
            }
            Op::Cast => {
                Scalar::from_bits(ir[node.src[0]].dtype.elem(), of(0) as u64).cast(node.dtype.elem()).bits
                    as i64
            }
            Op::Bitcast => Scalar::from_bits(node.dtype.elem(), of(0) as u64).bits as i64,
            _ => 0,
        };
        values.insert(id, value);
    }
    values.get(root).unwrap_or_default()
}

pub use crate::graph::ENDLESS;

/// A likely value of an index, for cost models.
pub fn estimate(ir: &Ir, root: Id) -> f64 {
    if let Some(value) = ir.as_int(root) {
        return value as f64;
    }
    if let Op::Var(var, _) = ir[root].op {
        return ir.options.typical_size(var as usize);
    }
    let mut values = IdMap::<f64>::default();
    let is_formula = |id: Id| {
        matches!(ir[id].op, Op::Alu(_) | Op::Range { .. } | Op::Const(_) | Op::Var(..))
            && ir[id].dtype.is_int()
    };
    for id in ir.walk(root, is_formula) {
        let node = &ir[id];
        let of = |at: usize| values.get(node.src[at]).unwrap_or(TYPICAL_DATA);
        let value = match node.op {
            Op::Const(bits) => bits as i64 as f64,
            Op::Range { .. } => ((of(0) - 1.0) / 2.0).floor().max(0.0),
            Op::Alu(Alu::Add) => of(0) + of(1),
            Op::Alu(Alu::Sub) => of(0) - of(1),
            Op::Alu(Alu::Mul) => of(0) * of(1),
            Op::Alu(Alu::Div | Alu::DivEuclid) => (of(0) / of(1).max(1.0)).floor(),
            Op::Alu(Alu::Min) => of(0).min(of(1)),
            Op::Alu(Alu::Max) => of(0).max(of(1)),
            Op::Alu(Alu::Select) => of(1).max(of(2)),
            Op::Var(var, _) => ir.options.typical_size(var as usize),
            _ => TYPICAL_DATA,
        };
        let value = ir.likely.get(id).unwrap_or(value);
        let value =
            if ir.fits(id, Elem::I64) { value.clamp(node.min as f64, node.max as f64) } else { value };
        values.insert(id, value);
    }
    values.get(root).unwrap_or(TYPICAL_DATA)
}

/// The likely number of iterations of a range, and at least 1.
pub fn trips(ir: &Ir, range: Id) -> f64 {
    let extent = ir.extent(range);
    if ir[extent].min >= ENDLESS.into() { TYPICAL_DATA } else { estimate(ir, extent).max(1.0) }
}

/// The most threads that a pool is counted as having.
pub const MOST_THREADS: i64 = 1024;

impl Ir {
    /// The number of threads in the caller's pool, from 1 to [`MOST_THREADS`]. It may decide how results are shared out,
    /// and never the order of a reduction.
    pub(crate) fn pool(&mut self) -> Id {
        let Some(var) = self.options.pool else { return self.int(1) };
        let threads = self.node(Op::Var(var, MOST_THREADS), DType::INDEX, &[]);
        self.max(threads, 1)
    }

    /// Whether a node depends on [`Self::pool`].
    pub(crate) fn uses_pool(&self, id: Id) -> bool {
        let is_pool = |&var: &Id| matches!(self[var].op, Op::Var(var, _) if Some(var) == self.options.pool);
        self.find(id, OpSet::VAR).iter().any(is_pool)
    }

    /// Whether an extent is a number of tasks that suits the pool, and not the share of one.
    pub(crate) fn follows_pool(&self, extent: Id) -> bool {
        self.is_fixed(extent) && self.uses_pool(extent)
    }

    /// The bits of a variable in a call.
    pub(crate) fn variable(&self, var: u32, vars: &[u64]) -> u64 {
        if self.options.pool == Some(var) && vars.len() <= var as usize { 1 } else { vars[var as usize] }
    }

    /// Whether an index depends on a size that could have any magnitude, so that its estimate means little.
    pub(crate) fn is_open(&self, id: Id) -> bool {
        let is_open = |&id: &Id| matches!(self[id].op, Op::Var(var, _) if self.options.is_open(var as usize));
        self.find(id, OpSet::of(&[Op::Var(0, 0)])).iter().any(is_open)
    }

    /// The greatest value of an index that a plan must suit. It may be exceeded, at some cost in speed.
    pub(crate) fn likely_most(&self, id: Id) -> f64 {
        let most = self[id].max as f64;
        if self.as_int(id).is_some() || self.is_open(id) {
            most
        } else {
            most.min(estimate(self, id) * 4.0 / 3.0)
        }
    }
}
