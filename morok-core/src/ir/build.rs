//! Constructors for nodes, and the matching accessors. None of them simplifies beyond dropping a true gate.

use super::{Axis, AxisKind, DType, Id, Ir, Kind, Op};
use crate::scalar::{Alu, Scalar};

macro_rules! binary {
    ($($name:ident $alu:ident $symbol:literal,)*) => {$(
        #[doc = concat!("`", $symbol, "`.")]
        pub fn $name(&mut self, a: impl Operand, b: impl Operand) -> Id {
            let (a, b) = (a.node(self, b.dtype(self)), b.node(self, a.dtype(self)));
            self.alu(Alu::$alu, &[a, b])
        }
    )*};
}

/// A node, or an integer that takes the type of the other operand.
pub trait Operand: Copy {
    /// The type, which for an integer is an index.
    fn dtype(self, ir: &Ir) -> DType;
    /// The node, given the type of the other operand.
    fn node(self, ir: &mut Ir, other: DType) -> Id;
}

impl Operand for Id {
    fn dtype(self, ir: &Ir) -> DType {
        ir[self].dtype
    }

    fn node(self, _: &mut Ir, _: DType) -> Id {
        self
    }
}

impl Operand for i64 {
    fn dtype(self, _: &Ir) -> DType {
        DType::INDEX
    }

    fn node(self, ir: &mut Ir, other: DType) -> Id {
        ir.filled(other.with_lanes(1), Scalar::int(other.elem(), self as i128))
    }
}

impl Ir {
    binary! {
        add Add "a + b",
        sub Sub "a - b",
        mul Mul "a * b",
        div Div "a / b",
        rem Rem "a % b",
        min Min "a.min(b)",
        max Max "a.max(b)",
        lt Lt "a < b",
        le Le "a <= b",
        eq Eq "a == b",
        or Or "a | b",
    }

    /// A constant index.
    pub fn int(&mut self, value: i64) -> Id {
        self.node(Op::Const(value as u64), DType::INDEX, &[])
    }

    /// A constant `bool`.
    pub fn bool(&mut self, value: bool) -> Id {
        self.node(Op::Const(value as u64), DType::BOOL, &[])
    }

    /// A constant scalar.
    pub fn constant(&mut self, value: Scalar) -> Id {
        self.node(Op::Const(value.bits), DType::value(value.elem), &[])
    }

    /// A constant float of the type that another node has.
    pub fn float_like(&mut self, other: Id, value: f64) -> Id {
        let dtype = self[other].dtype;
        self.filled(dtype, Scalar::float(dtype.elem(), value))
    }

    /// A node of this type with the value in every lane.
    pub fn filled(&mut self, dtype: DType, value: Scalar) -> Id {
        let scalar = self.node(Op::Const(value.bits), dtype.with_lanes(1), &[]);
        self.splat(scalar, dtype.lanes)
    }

    /// Zero in every lane.
    pub fn zero(&mut self, dtype: DType) -> Id {
        self.filled(dtype, Scalar { elem: dtype.elem(), bits: 0 })
    }

    /// Widens a scalar to this many lanes. A node that has them is returned as it is.
    pub fn splat(&mut self, id: Id, lanes: u32) -> Id {
        let dtype = self[id].dtype;
        if dtype.lanes == lanes { id } else { self.node(Op::Splat, dtype.with_lanes(lanes), &[id]) }
    }

    /// These lanes of a vector.
    pub fn gep(&mut self, id: Id, lanes: &[i64]) -> Id {
        let dtype = self[id].dtype;
        if lanes.len() == dtype.lanes as usize && lanes.iter().zip(0..).all(|(&lane, at)| lane == at) {
            return id;
        }
        if dtype.lanes == 1 {
            return self.splat(id, lanes.len() as u32);
        }
        let list = self.list(lanes);
        self.node(Op::Gep(list), dtype.with_lanes(lanes.len() as u32), &[id])
    }

    /// An ALU operation. Scalars among vectors are widened.
    pub fn alu(&mut self, alu: Alu, operands: &[Id]) -> Id {
        let kind = if alu.is_comparison() { DType::BOOL } else { self[operands[operands.len() - 1]].dtype };
        self.lanewise(Op::Alu(alu), kind, operands)
    }

    /// An ALU operation whose second operand is a constant integer.
    pub fn with_integer(&mut self, alu: Alu, x: Id, constant: i64) -> Id {
        let constant = constant.node(self, self[x].dtype);
        self.alu(alu, &[x, constant])
    }

    /// An operation on each lane, with as many as its widest operand has.
    pub fn lanewise(&mut self, op: Op, kind: DType, operands: &[Id]) -> Id {
        let (mut lanes, mut mixed, mut at) = (self[operands[0]].dtype.lanes, false, 1);
        while at < operands.len() {
            let other = self[operands[at]].dtype.lanes;
            mixed |= other != lanes;
            lanes = if other > lanes { other } else { lanes };
            at += 1;
        }
        if !mixed {
            return self.node(op, kind.with_lanes(lanes), operands);
        }
        let operands: Vec<Id> = operands.iter().map(|&operand| self.splat(operand, lanes)).collect();
        self.node(op, kind.with_lanes(lanes), &operands)
    }

    /// `a & b` for gates.
    pub fn and(&mut self, a: Id, b: Id) -> Id {
        let same_width = self[a].dtype.lanes == self[b].dtype.lanes;
        match (self.is_true(a), self.is_true(b)) {
            (true, _) if same_width => b,
            (_, true) if same_width => a,
            _ => self.alu(Alu::And, &[a, b]),
        }
    }

    /// The conjunction of gates.
    pub fn all(&mut self, clauses: &[Id]) -> Id {
        let always = self.bool(true);
        clauses.iter().fold(always, |all, &clause| self.and(all, clause))
    }

    /// `!a`.
    pub fn not(&mut self, a: Id) -> Id {
        self.alu(Alu::Not, &[a])
    }

    /// `a` where the condition holds, else `b`.
    pub fn select(&mut self, condition: Id, a: Id, b: Id) -> Id {
        if self.is_true(condition)
            && self[a].dtype == self[b].dtype
            && self[condition].dtype.lanes <= self[a].dtype.lanes
        {
            return a;
        }
        self.alu(Alu::Select, &[condition, a, b])
    }

    /// A count, or 0 where an extent is.
    pub fn unless_empty(&mut self, count: Id, extent: Id) -> Id {
        if self[extent].min > 0 {
            return count;
        }
        let flag = self.min(extent, 1);
        if self.as_int(count) == Some(1) { flag } else { self.mul(count, flag) }
    }

    /// `a / b`, rounded up, for `a >= 0` and `b > 0`.
    pub fn div_ceil(&mut self, a: Id, b: impl Operand) -> Id {
        let sum = self.add(a, b);
        let below = self.sub(sum, 1);
        self.div(below, b)
    }

    /// The least multiple of `multiple` that is not below `a`.
    pub fn round_up(&mut self, a: Id, multiple: i64) -> Id {
        let count = self.div_ceil(a, multiple);
        self.mul(count, multiple)
    }

    /// `a * b + c`.
    pub fn affine(&mut self, a: Id, b: impl Operand, c: impl Operand) -> Id {
        let product = self.mul(a, b);
        self.add(product, c)
    }

    /// The same for floats, with one rounding on a target that can.
    pub fn fused(&mut self, a: Id, b: Id, c: Id) -> Id {
        self.lanewise(Op::Fused, self[c].dtype, &[a, b, c])
    }

    /// `a.min(high).max(low)`.
    pub fn clamp(&mut self, a: Id, low: impl Operand, high: impl Operand) -> Id {
        let below = self.min(a, high);
        self.max(below, low)
    }

    /// Whether `0 <= index < size`.
    pub fn within(&mut self, index: Id, size: Id) -> Id {
        let (low, high) = (self.le(0, index), self.lt(index, size));
        self.and(low, high)
    }

    /// The product of indices.
    pub fn product(&mut self, factors: &[Id]) -> Id {
        let one = self.int(1);
        factors.iter().fold(one, |product, &factor| self.mul(product, factor))
    }

    /// The row-major offset of indices in a shape.
    pub fn flatten(&mut self, indices: &[Id], shape: &[Id]) -> Id {
        let Some((&first, rest)) = indices.split_first() else { return self.int(0) };
        rest.iter().zip(&shape[1..]).fold(first, |offset, (&index, &size)| self.affine(offset, size, index))
    }

    /// Converts each lane to another kind.
    pub fn cast(&mut self, id: Id, to: DType) -> Id {
        let dtype = self[id].dtype;
        if dtype.kind == to.kind { id } else { self.node(Op::Cast, to.with_lanes(dtype.lanes), &[id]) }
    }

    /// A new range.
    pub fn range(&mut self, extent: Id, axis: Axis, kind: AxisKind) -> Id {
        let id = self.fresh();
        self.node(Op::Range { id, axis, kind }, self[extent].dtype, &[extent])
    }

    /// The element at an offset, as a value.
    pub fn read(&mut self, buffer: Id, offset: Id, gate: Id) -> Id {
        self.node(Op::Index, DType::value(self[buffer].dtype.elem()), &[buffer, offset, gate])
    }

    /// Writes the element at an offset.
    pub fn write(&mut self, buffer: Id, offset: Id, gate: Id, value: Id) -> Id {
        let place = self.node(Op::Index, self[buffer].dtype, &[buffer, offset, gate]);
        self.node(Op::Store, DType::VOID, &[place, value])
    }

    /// The value that another thread of the warp has.
    pub fn exchange(&mut self, value: Id, lane: Id) -> Id {
        self.node(Op::Exchange, self[value].dtype, &[value, lane])
    }

    /// A place, once these nodes have run.
    pub fn after(&mut self, place: Id, nodes: &[Id]) -> Id {
        if nodes.is_empty() {
            place
        } else {
            self.node(Op::After, self[place].dtype, &[&[place], nodes].concat())
        }
    }

    /// New scratch, of which each iteration of the loops that `outer` uses has its own.
    pub fn buffer(&mut self, dtype: DType, size: Id, outer: &[Id]) -> Id {
        let id = self.fresh();
        self.node(Op::Buffer(id), DType::pointer(dtype.elem()), &[&[size], outer].concat())
    }

    /// Scratch, once an effect has filled it.
    pub fn bufferize(&mut self, buffer: Id, fill: Id) -> Id {
        self.node(Op::Bufferize, self[buffer].dtype, &[buffer, fill])
    }

    /// Runs an effect over ranges.
    pub fn end(&mut self, effect: Id, ranges: &[Id]) -> Id {
        let ranges = self.only_ranges(ranges);
        if ranges.is_empty() {
            effect
        } else {
            self.node(Op::End, DType::VOID, &[&[effect], &ranges[..]].concat())
        }
    }

    /// The counters that are ranges, without those that have become values.
    pub fn only_ranges(&self, counters: &[Id]) -> Vec<Id> {
        counters.iter().copied().filter(|&counter| self.axis(counter).is_some()).collect()
    }

    /// Several effects as one.
    pub fn group(&mut self, effects: &[Id]) -> Id {
        if let [effect] = effects { *effect } else { self.node(Op::Group, DType::VOID, effects) }
    }

    /// The same closer over other ranges.
    pub fn with_ranges(&mut self, closer: Id, ranges: &[Id]) -> Id {
        let src = [self.body(closer), ranges].concat();
        self.with_sources(closer, &src)
    }

    /// The node with one source replaced.
    pub fn with_source(&mut self, id: Id, at: usize, source: Id) -> Id {
        let mut src = self[id].src.to_vec();
        src[at] = source;
        self.with_sources(id, &src)
    }

    /// An `INDEX` or `CHECK` that has no effect where `condition` is false.
    pub fn gated(&mut self, id: Id, condition: Id) -> Id {
        if self[id].op == Op::Index {
            let gate = self.and(self.gate(id), condition);
            return self.with_source(id, self[id].src.len() - 1, gate);
        }
        let idle = self.not(condition);
        let ok = self.or(self[id].src[1], idle);
        self.with_source(id, 1, ok)
    }

    /// The value of a constant, or of a vector with one constant in every lane.
    pub fn as_scalar(&self, id: Id) -> Option<Scalar> {
        let node = &self[id];
        match node.op {
            Op::Const(bits) => Some(Scalar { elem: node.dtype.elem(), bits }),
            Op::Splat => self.as_scalar(node.src[0]),
            _ => None,
        }
    }

    /// The same, for an integer that an `i64` can hold.
    pub fn as_int(&self, id: Id) -> Option<i64> {
        let node = &self[id];
        match node.op {
            Op::Const(bits) if node.dtype.is_int() && node.max <= i64::MAX as i128 => Some(bits as i64),
            Op::Splat => self.as_int(node.src[0]),
            _ => None,
        }
    }

    /// Whether a `bool` is the constant `true`. Its bounds cannot tell, since a `CHECK` of `true` has them too.
    pub fn is_true(&self, id: Id) -> bool {
        self.as_scalar(id) == Some(Scalar::bool(true))
    }

    /// Whether a node is a constant with no bit set: `false`, 0 or +0.0.
    pub fn is_zero(&self, id: Id) -> bool {
        matches!(self.as_scalar(id), Some(Scalar { bits: 0, .. }))
    }

    /// Whether every value of a node is one of this integer type.
    pub fn fits(&self, id: Id, elem: crate::scalar::Elem) -> bool {
        let (min, max) = elem.int_range();
        min <= self[id].min && self[id].max <= max
    }

    /// The operands of a node that is this binary operation.
    pub fn as_binary(&self, id: Id, wanted: Alu) -> Option<(Id, Id)> {
        let node = &self[id];
        match node.op {
            Op::Alu(alu) if alu as u8 == wanted as u8 => Some((node.src[0], node.src[1])),
            _ => None,
        }
    }

    /// If a node adds a dot product to something: which, that addend, and its two operands.
    pub fn as_added_dot(&self, id: Id) -> Option<(Alu, [Id; 3])> {
        let (a, b) = self.as_binary(id, Alu::Add)?;
        [(a, b), (b, a)].into_iter().find_map(|(addend, dot)| match (self[dot].op, &self[dot].src[..]) {
            (Op::Alu(alu), &[a, b]) if alu.is_dot() => Some((alu, [addend, a, b])),
            _ => None,
        })
    }

    /// The terms of a conjunction. One that is too large to be a gate may be only partly taken apart.
    pub fn conjuncts(&self, id: Id) -> Vec<Id> {
        let (mut terms, mut stack, mut fuel) = (Vec::new(), vec![id], 64);
        while let Some(id) = stack.pop() {
            match self.as_binary(id, Alu::And) {
                Some((a, b)) if fuel > 0 => {
                    stack.extend([b, a]);
                    fuel -= 1;
                }
                _ if self.is_true(id) || terms.contains(&id) => {}
                _ => terms.push(id),
            }
        }
        terms
    }

    /// The extent of a range.
    pub fn extent(&self, range: Id) -> Id {
        self[range].src[0]
    }

    /// The kind of a node that is a range.
    pub fn axis_kind(&self, id: Id) -> Option<AxisKind> {
        if let Op::Range { kind, .. } = self[id].op { Some(kind) } else { None }
    }

    /// Whether a node is a range that becomes lanes rather than a loop.
    pub fn is_lanes(&self, id: Id) -> bool {
        matches!(self[id].op, Op::Range { kind: AxisKind::Upcast | AxisKind::Unroll, .. })
    }

    /// Whether an index is small enough that the sum or difference of two such cannot wrap.
    pub fn is_modest(&self, id: Id) -> bool {
        self[id].min > -(1 << 62) && self[id].max < 1 << 62
    }

    /// The axis of a node that is a range.
    pub fn axis(&self, id: Id) -> Option<Axis> {
        if let Op::Range { axis, .. } = self[id].op { Some(axis) } else { None }
    }

    /// The gate of an `INDEX`.
    pub fn gate(&self, index: Id) -> Id {
        self[index].src[self[index].src.len() - 1]
    }

    /// The storage behind a place.
    pub fn storage(&self, mut place: Id) -> Id {
        while matches!(self[place].op, Op::Index | Op::After | Op::Bufferize | Op::Move(_)) {
            place = self[place].src[0];
        }
        place
    }

    /// Whether a node is an `INDEX` that stands for the value at its place.
    pub fn is_read(&self, id: Id) -> bool {
        matches!(self[id].op, Op::Index) && matches!(self[id].dtype.kind, Kind::Value(_))
    }
}
