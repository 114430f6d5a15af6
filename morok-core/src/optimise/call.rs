//! The action that hands the register tile of a product to a routine.

use crate::access::growth;
use crate::ir::reduction::Slot;
use crate::ir::{Axis, AxisKind, DType, Id, Ir, Op, OpSet, Routine};
use crate::scalar::{Alu, Reducer};

/// The factors of a reduction that is a sum of products, the one that varies with `lanes` last.
pub(super) fn factors(ir: &Ir, reduce: Id, lanes: Id) -> Option<(Id, Id)> {
    let (a, b) = ir.as_binary(*ir.body(reduce).first()?, Alu::Mul)?;
    let (left, right) = if ir.varies(a, lanes) { (b, a) } else { (a, b) };
    (ir.slots(reduce) == [Slot::Value(Reducer::Sum)] && !ir.varies(left, lanes)).then_some((left, right))
}

/// Replaces each innermost sum of products that varies along these lanes and rows, if a routine can do it.
pub(super) fn call(ir: &mut Ir, sink: Id, along: Axis, rows: Option<Axis>) -> Id {
    let sink = ir.simplify(sink);
    ir.transform(sink, OpSet::PICK, |ir, old, src| {
        let id = ir.with_sources(old, src);
        let called = if let Op::Pick(0) = ir[id].op { tile(ir, src[0], along, rows) } else { None };
        called.unwrap_or(id)
    })
}

/// An operand that is read in even steps: its buffer, its offset, and how that grows with each term.
struct Walk {
    buffer: Id,
    offset: Id,
    step: Id,
}

impl Walk {
    fn of(ir: &mut Ir, operand: Id, terms: Id) -> Option<Self> {
        let [buffer, offset, gate] = ir[operand].src[..] else { return None };
        if !ir.is_read(operand) || !ir.is_true(gate) || ir.varies(buffer, terms) {
            return None;
        }
        let step = growth(ir, offset, terms);
        let is_even = ir.live(step).iter().all(|&range| range != terms && !ir.is_lanes(range));
        (is_even && !ir.reaches(offset, OpSet::MEMORY)).then_some(Self { buffer, offset, step })
    }

    /// The place of the element at these values of some ranges.
    fn place(&self, ir: &mut Ir, pairs: &[(Id, Id)]) -> Id {
        let (offset, always) = (ir.copy(&[self.offset], pairs)[0], ir.bool(true));
        let offset = ir.simplify(offset);
        ir.node(Op::Index, ir[self.buffer].dtype, &[self.buffer, offset, always])
    }
}

/// The result of a reduction, read from the tile that a routine fills.
fn tile(ir: &mut Ir, reduce: Id, along: Axis, rows: Option<Axis>) -> Option<Id> {
    let lanes_of = |axis| ir.live(reduce).iter().copied().find(|&id| ir.is_lanes(id) && ir.axis(id) == axis);
    let (lanes, rows) = (lanes_of(Some(along))?, lanes_of(rows));
    let (&terms, outside) = ir.closed(reduce).split_last()?;
    let (outside, (left, right)) = (outside.to_vec(), factors(ir, reduce, lanes)?);
    let height = rows.map_or(Some(1), |rows| ir.as_int(ir.extent(rows)))?;
    let routine = Routine::new(ir[left].dtype.elem(), height as u32)?;
    let mut outer = ir.live(ir[reduce].src[0]).to_vec();
    outer.retain(|&range| range != lanes && Some(range) != rows && range != terms);
    outer.extend(ir.live(ir.extent(terms)));
    if ir.as_int(ir.extent(lanes)) != Some(routine.columns.into())
        || ir.axis_kind(terms) != Some(AxisKind::Reduce)
        || outer.iter().any(|&range| ir.is_lanes(range))
        || rows.is_some_and(|rows| ir.varies(right, rows))
    {
        return None;
    }
    let right = Walk::of(ir, right, terms)?;
    let across = growth(ir, right.offset, lanes);
    (ir.as_int(across) == Some(1)).then_some(())?;
    let left = Walk::of(ir, left, terms)?;

    let (zero, always, dtype) = (ir.int(0), ir.bool(true), DType::value(routine.elem));
    let size = ir.int((routine.rows * routine.columns).into());
    let sums = ir.buffer(dtype, size, &outer);
    let mut src =
        vec![ir.node(Op::Index, ir[sums].dtype, &[sums, zero, always]), ir.extent(terms), left.step];
    src.extend([right.place(ir, &[(terms, zero), (lanes, zero)]), right.step]);
    for row in 0..height {
        let pairs: Vec<(Id, Id)> =
            rows.map(|rows| (rows, ir.int(row))).into_iter().chain([(terms, zero)]).collect();
        src.push(left.place(ir, &pairs));
    }
    let call = ir.node(Op::Call(routine), DType::VOID, &src);
    let (filled, offset) =
        (ir.bufferize(sums, call), ir.affine(rows.unwrap_or(zero), i64::from(routine.columns), lanes));
    let sum = ir.read(filled, offset, always);
    let total = ir.reduce(&ir.slots(reduce), &[sum], &outside);
    Some(ir.results(total)[0])
}
