//! How an operand of a contraction lies in global memory, and so in what pieces it can be fetched.

use super::Contraction;
use crate::gpu::flat::{self, Point};
use crate::gpu::nest::{is_contiguous, is_global, reads};
use crate::ir::{AxisKind, Id, Ir, Op, OpSet};
use crate::scalar::Alu;
use crate::target::Gpu;

/// How an operand lies in global memory.
#[derive(Clone)]
pub(super) struct Source {
    pub value: Id,
    /// 0 for a left operand, and 1 for a right.
    pub side: usize,
    /// The loops along its side, and those over its terms.
    pub ranges: [Vec<Id>; 2],
    /// Whether it is contiguous along the terms, and not along its side.
    pub along_terms: bool,
    /// How many consecutive elements one access can take.
    pub width: i64,
    /// If it can be copied in bulk, its `MATRIX`, and where that starts for each of the batch.
    pub matrix: Option<(Id, Id)>,
}

impl Source {
    pub fn new(ir: &mut Ir, gpu: Gpu, contraction: &Contraction, mut value: Id, side: usize) -> Self {
        let ranges =
            [&contraction.sides[side], &contraction.depth].map(|ranges| merged(ir, &mut value, ranges));
        let mut reads = reads(ir, value);
        reads.retain(|&read| is_global(ir, read));
        let [by_side, by_terms] = ranges.each_ref().map(|ranges| {
            reads.iter().copied().rfind(|&read| is_contiguous(ir, read, ranges[ranges.len() - 1]))
        });
        let along_terms = by_side.is_none() && by_terms.is_some();
        let width = by_side.or(by_terms).filter(|_| gpu.aligned).and_then(|read| {
            let widest = Gpu::ALIGNMENT / i64::from(ir[read].dtype.bytes().max(ir[value].dtype.bytes()));
            let ranges = &ranges[usize::from(along_terms)];
            [8, 4, 2].into_iter().find(|&width| width <= widest && is_vector(ir, read, ranges, width))
        });
        let matrix = match &ranges {
            _ if !gpu.has_group_products() || width != Some(8) => None,
            [by_side, by_terms] if along_terms => matrix(ir, value, by_terms, by_side),
            [by_side, by_terms] => matrix(ir, value, by_side, by_terms),
        };
        Self { value, side, ranges, along_terms, width: width.unwrap_or(1), matrix }
    }

    /// Whether it can be copied asynchronously in the widest pieces.
    pub fn is_streamed(&self, ir: &Ir, gpu: Gpu) -> bool {
        self.copied_bytes(ir, gpu) == Some(Gpu::ALIGNMENT)
    }

    /// The bytes of an asynchronous copy of it, if it can have those.
    pub fn copied_bytes(&self, ir: &Ir, gpu: Gpu) -> Option<i64> {
        let bytes = self.width * i64::from(ir[self.value].dtype.bytes());
        let is_plain = is_global(ir, self.value) && !ir[self.value].dtype.is_bool();
        (gpu.has_tensor_cores() && is_plain && bytes >= 4).then_some(bytes)
    }
}

/// One loop in place of several, if a value can be rewritten over it without a division.
fn merged(ir: &mut Ir, value: &mut Id, ranges: &[Id]) -> Vec<Id> {
    let count = flat::count(ir, ranges);
    let whole = ir.range(count, 0, AxisKind::Loop);
    let point = Point::at(ir, ranges, whole);
    let copy = ir.copy(&[*value], &point.pairs)[0];
    let copy = ir.simplify(copy);
    let divides = |&id: &Id| ir[id].dtype.is_index() && ir.varies(id, whole);
    if ranges.len() == 1 || ir.find(copy, OpSet::alus(&[Alu::Div, Alu::Rem])).iter().any(divides) {
        return ranges.to_vec();
    }
    *value = copy;
    vec![whole]
}

/// Whether each `width` iterations of some loops read an aligned vector, all or none of it.
pub(super) fn is_vector(ir: &mut Ir, read: Id, ranges: &[Id], width: i64) -> bool {
    let count = flat::count(ir, ranges);
    // One more unit than there is keeps the masks from folding away.
    let units = ir.add(count, 1);
    let unit = ir.range(units, 0, AxisKind::Loop);
    let mut first = None;
    (0..width).all(|lane| {
        let at = ir.int(lane);
        let point = Point::in_vector(ir, ranges, unit, width, at);
        let place = ir.copy(&[ir[read].src[1], ir.gate(read)], &point.pairs);
        let (start, gate) = (ir.sub(place[0], lane), ir.and(place[1], point.active));
        let found = [ir.simplify(start), ir.simplify(gate)];
        *first.get_or_insert(found) == found && ir.is_multiple(found[0], width)
    })
}

/// The `MATRIX` that a plain read of aligned half floats is, with its start in units of 8 elements, if it is one. The
/// loops are those along its lines and those from line to line.
fn matrix(ir: &mut Ir, read: Id, along: &[Id], down: &[Id]) -> Option<(Id, Id)> {
    let (&[element], &[line], &[buffer, offset, gate]) = (along, down, &ir[read].src[..]) else {
        return None;
    };
    if !ir.is_read(read)
        || !ir.is_true(gate)
        || !matches!(ir[buffer].op, Op::Global(_))
        || !ir[read].dtype.elem().is_half()
    {
        return None;
    }
    let [first, second] = [0, 1].map(|number| {
        let pairs = [(element, ir.int(0)), (line, ir.int(number))];
        ir.copy(&[offset], &pairs)[0]
    });
    let (pitch, start) = (ir.sub(second, first), ir.div(first, 8));
    let rest = ir.affine(line, pitch, element);
    let [pitch, first, start, linear] = [pitch, first, start, ir.add(first, rest)].map(|id| ir.simplify(id));
    // Coordinates have 31 bits, and a tile may reach past the end.
    let fits = |&id: &Id| ir[id].min >= 0 && ir[id].max <= 1 << 30 && !ir.reaches(id, OpSet::MEMORY);
    let [length, lines] = [element, line].map(|range| ir.extent(range));
    let suits = [length, lines, pitch, start].iter().all(fits)
        && ir.is_fixed(pitch)
        && linear == ir.simplify(offset)
        && [first, pitch].into_iter().all(|id| ir.is_multiple(id, 8));
    suits.then(|| (ir.node(Op::Matrix, ir[buffer].dtype, &[buffer, length, lines, pitch]), start))
}
