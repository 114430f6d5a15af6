//! Stage 14 splits wide vectors into the target's, and finds the accesses that are contiguous.
//!
//! It works on demand, from the stores: a wide node is built only in the pieces that something asks for, each
//! a whole vector or a single lane. A contiguous access asks for one lane of its offset, so the other lanes of
//! the index arithmetic are never built.

use super::{Kernel, Stage, forbid};
use crate::ir::{DType, Id, IdMap, IntMap, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem};
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "devectorize",
    run,
    holds: |ir, kernel, target| {
        forbid(ir, kernel, "a vector is not of the target's width, or an access is not contiguous", |id| {
            ![1, target.lanes].contains(&ir[id].dtype.lanes)
                || ir[id].op == Op::Index && ir[ir[id].src[1]].dtype.lanes > 1
        })
    },
};

const VECTORS: OpSet = OpSet::of(&[Op::Splat, Op::Vectorize]).union(OpSet::VCONST).union(OpSet::GEP);

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    let mut splitter = Splitter {
        ir,
        width: target.lanes,
        vectors: IdMap::default(),
        built: IntMap::default(),
        missing: Vec::new(),
    };
    splitter.mark_vectors(kernel.sink);
    let mut stack = vec![(kernel.sink, Piece::Whole)];
    while let Some(&(id, piece)) = stack.last() {
        if splitter.known(id, piece).is_some() {
            stack.pop();
        } else if let Some(new) = splitter.build(id, piece) {
            splitter.built.insert(piece.key(id), new);
            stack.pop();
        } else {
            stack.extend(splitter.missing.drain(..).rev());
        }
    }
    let sink = splitter.known(kernel.sink, Piece::Whole).unwrap_or(kernel.sink);
    kernel.sink = ir.simplify(sink);
}

#[derive(Clone, Copy, Debug)]
enum Piece {
    /// A node that is not a vector.
    Whole,
    /// The target's vector that starts at this lane.
    Vector(u32),
    Lane(u32),
}

impl Piece {
    fn key(self, id: Id) -> u64 {
        let piece = match self {
            Self::Whole => 0,
            Self::Vector(first) => 2 * first + 1,
            Self::Lane(lane) => 2 * lane + 2,
        };
        (id.0 as u64) << 32 | piece as u64
    }
}

/// How the offsets of the lanes of one vector relate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Run {
    Forwards,
    Backwards,
    Scattered,
}

struct Splitter<'a> {
    ir: &'a mut Ir,
    width: u32,
    /// The wide nodes that are computed as vectors. A lane of any other is computed as a scalar.
    vectors: IdMap<()>,
    built: IntMap<Id>,
    /// The pieces that the one being built is waiting for.
    missing: Vec<(Id, Piece)>,
}

impl Splitter<'_> {
    fn mark_vectors(&mut self, sink: Id) {
        let ir = &*self.ir;
        for id in ir.walk(sink, |id| ir.reaches(id, VECTORS)).into_iter().rev() {
            let (node, is_vector) = (&ir[id], self.vectors.contains(id));
            let sources = match node.op {
                Op::Store | Op::Exit => &node.src[..2],
                Op::Load if ir[node.src[0]].op != Op::Index => std::slice::from_ref(&id),
                Op::Index if is_vector && self.run(node.src[1], 0) == Run::Scattered => &node.src[1..],
                Op::Index if is_vector => &node.src[2..],
                // A broadcast of rows takes them one at a time.
                Op::Gep(list) if matches!(ir.values(list), [first, second, ..] if first == second) => &[],
                Op::Gep(_) => &node.src[..],
                _ if is_vector => &node.src[..],
                _ => &[],
            };
            for &source in sources {
                if self.is_whole_vectors(source) {
                    self.vectors.insert(source, ());
                }
            }
        }
    }

    fn is_whole_vectors(&self, id: Id) -> bool {
        self.ir[id].dtype.lanes.is_multiple_of(self.width)
    }

    /// How much an integer exceeds its value in the first of some lanes, in each, if that is constant.
    fn steps(&self, id: Id, lanes: &[i64], fuel: &mut u32) -> Option<Vec<i64>> {
        let (ir, node) = (&*self.ir, &self.ir[id]);
        if matches!(node.op, Op::Splat)
            || lanes[0] == lanes[lanes.len() - 1] && lanes.iter().all(|&lane| lane == lanes[0])
        {
            return Some(vec![0; lanes.len()]);
        }
        *fuel = fuel.checked_sub(1).filter(|_| node.dtype.is_int() && node.dtype.elem().bits() == 64)?;
        let picked = |list| lanes.iter().map(|&lane| ir.values(list)[lane as usize]).collect::<Vec<i64>>();
        match node.op {
            Op::VConst(list) => Some(picked(list))
                .map(|values| values.iter().map(|value| value.wrapping_sub(values[0])).collect()),
            Op::Gep(list) => self.steps(node.src[0], &picked(list), fuel),
            Op::Cast => self.steps(node.src[0], lanes, fuel),
            Op::Alu(alu @ (Alu::Add | Alu::Sub)) => {
                let (a, b) = (self.steps(node.src[0], lanes, fuel)?, self.steps(node.src[1], lanes, fuel)?);
                a.iter()
                    .zip(b)
                    .map(|(a, b)| if alu == Alu::Add { a.checked_add(b) } else { a.checked_sub(b) })
                    .collect()
            }
            Op::Alu(Alu::Mul) => {
                let (a, b) = (node.src[0], node.src[1]);
                match ir.as_int(b).map(|scale| (a, scale)).or_else(|| Some((b, ir.as_int(a)?))) {
                    Some((other, scale)) => {
                        self.steps(other, lanes, fuel)?.iter().map(|step| step.checked_mul(scale)).collect()
                    }
                    None => self.uniform(&[a, b], lanes, fuel),
                }
            }
            Op::Alu(_) => self.uniform(&node.src, lanes, fuel),
            _ => None,
        }
    }

    /// No steps, if none of these has any.
    fn uniform(&self, operands: &[Id], lanes: &[i64], fuel: &mut u32) -> Option<Vec<i64>> {
        let none = Some(vec![0; lanes.len()]);
        if operands.iter().all(|&operand| self.steps(operand, lanes, fuel) == none) { none } else { None }
    }

    fn lanes(&self, first: u32) -> Vec<i64> {
        (i64::from(first)..i64::from(first + self.width)).collect()
    }

    fn run(&self, offset: Id, first: u32) -> Run {
        match self.steps(offset, &self.lanes(first), &mut 128) {
            Some(steps) if steps.iter().zip(0..).all(|(&step, lane)| step == lane) => Run::Forwards,
            Some(steps) if steps.iter().zip(0..).all(|(&step, lane)| step == -lane) => Run::Backwards,
            _ => Run::Scattered,
        }
    }

    fn known(&self, id: Id, piece: Piece) -> Option<Id> {
        if self.ir[id].dtype.lanes == 1 && !self.ir.reaches(id, VECTORS) {
            Some(id)
        } else {
            self.built.get(piece.key(id))
        }
    }

    /// Some pieces, or `None` after listing those that are not built yet. A scalar stands for all its lanes.
    fn need(&mut self, wanted: impl IntoIterator<Item = (Id, Piece)>) -> Option<Vec<Id>> {
        let mut pieces = Vec::new();
        for (id, piece) in wanted {
            let piece = if self.ir[id].dtype.lanes == 1 { Piece::Whole } else { piece };
            match self.known(id, piece) {
                Some(built) => pieces.push(built),
                None => self.missing.push((id, piece)),
            }
        }
        self.missing.is_empty().then_some(pieces)
    }

    fn one(&mut self, id: Id, piece: Piece) -> Option<Id> {
        Some(self.need([(id, piece)])?[0])
    }

    /// The pieces that make up a wide node.
    fn pieces(&self, id: Id) -> Vec<Piece> {
        let lanes = 0..self.ir[id].dtype.lanes;
        if self.is_whole_vectors(id) {
            lanes.step_by(self.width as usize).map(Piece::Vector).collect()
        } else {
            lanes.map(Piece::Lane).collect()
        }
    }

    fn build(&mut self, id: Id, piece: Piece) -> Option<Id> {
        let (op, dtype, src) = (self.ir[id].op, self.ir[id].dtype, self.ir[id].src.to_vec());
        let narrow = dtype.with_lanes(if let Piece::Vector(_) = piece { self.width } else { 1 });
        match (op, piece) {
            (Op::Store, _) if self.ir[src[1]].dtype.lanes > 1 => return self.store(&src),
            (Op::Store, _) if src.len() > 2 => {
                return self
                    .need([(src[0], piece), (src[1], piece)])
                    .map(|src| self.ir.node(op, dtype, &src));
            }
            (Op::Exit, _) if self.ir[src[0]].dtype.lanes > 1 => {
                let mut pieces = self.need(
                    self.pieces(src[0]).into_iter().map(|piece| (src[0], piece)).chain([(src[1], piece)]),
                )?;
                let range = pieces.pop()?;
                let any = pieces.into_iter().reduce(|a, b| self.ir.or(a, b))?;
                return Some(self.ir.node(op, dtype, &[any, range]));
            }
            (Op::Splat, _) => {
                return self.one(src[0], piece).map(|scalar| self.ir.splat(scalar, narrow.lanes));
            }
            (Op::VConst(list), Piece::Lane(lane)) => {
                return Some(self.ir.node(
                    Op::Const(self.ir.values(list)[lane as usize] as u64),
                    narrow,
                    &[],
                ));
            }
            (Op::VConst(list), Piece::Vector(first)) => {
                let values = self.ir.values(list)[first as usize..][..self.width as usize].to_vec();
                let list = self.ir.list(&values);
                return Some(self.ir.node(Op::VConst(list), narrow, &[]));
            }
            (Op::Vectorize, Piece::Lane(lane)) => return self.one(src[lane as usize], piece),
            (Op::Vectorize, Piece::Vector(first)) => return self.assemble(id, first),
            (Op::Gep(list), Piece::Whole) => {
                return self.one(src[0], Piece::Lane(self.ir.values(list)[0] as u32));
            }
            (Op::Gep(list), Piece::Lane(lane)) => {
                return self.one(src[0], Piece::Lane(self.ir.values(list)[lane as usize] as u32));
            }
            (Op::Gep(list), Piece::Vector(first)) => {
                let lanes = &self.ir.values(list)[first as usize..][..self.width as usize];
                let start = lanes[0] as u32;
                return if start.is_multiple_of(self.width)
                    && self.is_whole_vectors(src[0])
                    && lanes == self.lanes(start)
                {
                    self.one(src[0], Piece::Vector(start))
                } else {
                    self.assemble(id, first)
                };
            }
            (Op::Reg(_), _) => {
                let register = Op::Reg(self.ir.fresh());
                return Some(self.ir.node(register, narrow, &[]));
            }
            // Index arithmetic is cheaper to redo for one lane than to take out of a vector.
            (_, Piece::Lane(lane))
                if dtype.is_data()
                    && self.vectors.contains(id)
                    && self.ir.reaches(id, OpSet::of(&[Op::Load])) =>
            {
                let (vector, lane) =
                    (self.one(id, Piece::Vector(lane - lane % self.width))?, lane % self.width);
                return Some(if self.ir[vector].op == Op::Vectorize {
                    self.ir[vector].src[lane as usize]
                } else {
                    self.ir.gep(vector, &[lane.into()])
                });
            }
            (Op::Load, Piece::Vector(first)) if self.ir[src[0]].op == Op::Index => {
                return self.load(src[0], first, narrow);
            }
            (Op::Alu(Alu::Lt), Piece::Vector(first)) if self.ir[src[0]].dtype.is_index() => {
                if let Some(steps) = self.steps_between(src[0], src[1], first) {
                    return self.mask(src[0], src[1], first, &steps);
                }
            }
            _ => {}
        }
        let src = self.need(src.iter().map(|&source| (source, piece)))?;
        Some(self.ir.node(op, narrow, &src))
    }

    /// A vector from its lanes.
    fn assemble(&mut self, id: Id, first: u32) -> Option<Id> {
        let lanes = self.need((first..first + self.width).map(|lane| (id, Piece::Lane(lane))))?;
        Some(self.vectorize(&lanes))
    }

    fn vectorize(&mut self, lanes: &[Id]) -> Id {
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.ir.splat(lanes[0], self.width);
        }
        self.ir.node(Op::Vectorize, self.ir[lanes[0]].dtype.with_lanes(self.width), lanes)
    }

    /// The steps of `a - b`, if they are small and neither side can have wrapped between one lane and the next.
    fn steps_between(&self, a: Id, b: Id, first: u32) -> Option<Vec<i64>> {
        let lanes = self.lanes(first);
        let steps = |id: Id| {
            self.steps(id, &lanes, &mut 128).filter(|steps| {
                steps.iter().all(|&step| step == 0)
                    || !self.ir.reaches(id, OpSet::of(&[Op::Cast]))
                    || self.ir.is_modest(id)
            })
        };
        let (left, right) = (steps(a)?, steps(b)?);
        let small = |(a, b): (&i64, i64)| a.checked_sub(b).filter(|step| step.unsigned_abs() < 1 << 30);
        left.iter()
            .zip(right)
            .map(small)
            .collect::<Option<_>>()
            .filter(|_| self.ir.is_modest(a) || self.ir.is_modest(b))
    }

    /// `a < b` as `steps < b₀ - a₀`, which is small enough for narrow lanes however wide the indices are.
    fn mask(&mut self, a: Id, b: Id, first: u32, steps: &[i64]) -> Option<Id> {
        let b_is_modest = self.ir.is_modest(b);
        let [a, b] = self.need([(a, Piece::Lane(first)), (b, Piece::Lane(first))])?[..] else { return None };
        let (ir, least, most) = (&mut *self.ir, *steps.iter().min()?, *steps.iter().max()? + 1);
        if least + 1 == most {
            let less = ir.lt(a, b);
            return Some(ir.splat(less, self.width));
        }
        let mut gap = ir.sub(b, a);
        if !ir.fits(gap, Elem::I64) {
            // The side with no useful bounds is brought near the other first, so that nothing wraps.
            let (wild, tame, low, high) =
                if b_is_modest { (a, b, -most, -least) } else { (b, a, least, most) };
            let (low, high) = (ir.add(tame, low), ir.add(tame, high));
            let near = ir.clamp(wild, low, high);
            gap = if b_is_modest { ir.sub(b, near) } else { ir.sub(near, a) };
        }
        let (gap, list) = (ir.clamp(gap, least, most), ir.list(steps));
        let steps = ir.node(Op::VConst(list), DType::INDEX.with_lanes(self.width), &[]);
        Some(ir.lt(steps, gap))
    }

    /// The place of one vector of a wide `INDEX` whose lanes are consecutive. Its lanes are in the order of memory.
    fn contiguous(&mut self, index: Id, first: u32, run: Run) -> Option<Id> {
        let [buffer, offset, gate] = self.ir[index].src[..] else { return None };
        let lowest = if run == Run::Forwards { first } else { first + self.width - 1 };
        let mut src =
            self.need([(buffer, Piece::Whole), (offset, Piece::Lane(lowest)), (gate, Piece::Vector(first))])?;
        src[2] = self.in_memory_order(src[2], run);
        Some(self.ir.node(Op::Index, self.ir[index].dtype.with_lanes(self.width), &src))
    }

    fn in_memory_order(&mut self, vector: Id, run: Run) -> Id {
        if run == Run::Forwards || self.ir[vector].dtype.lanes == 1 {
            return vector;
        }
        self.ir.gep(vector, &(0..i64::from(self.width)).rev().collect::<Vec<_>>())
    }

    fn load(&mut self, index: Id, first: u32, dtype: DType) -> Option<Id> {
        let run = self.run(self.ir[index].src[1], first);
        if run == Run::Scattered {
            let places = self.need((first..first + self.width).map(|lane| (index, Piece::Lane(lane))))?;
            let lanes: Vec<Id> =
                places.iter().map(|&place| self.ir.node(Op::Load, dtype.with_lanes(1), &[place])).collect();
            return Some(self.vectorize(&lanes));
        }
        let place = self.contiguous(index, first, run)?;
        let vector = self.ir.node(Op::Load, dtype, &[place]);
        Some(self.in_memory_order(vector, run))
    }

    fn store(&mut self, src: &[Id]) -> Option<Id> {
        let (place, value, is_memory) = (src[0], src[1], self.ir[src[0]].op == Op::Index);
        let mut stores = Vec::new();
        for piece in self.pieces(value) {
            let run = match piece {
                Piece::Vector(first) if is_memory => Some((first, self.run(self.ir[place].src[1], first))),
                _ => None,
            };
            match run {
                Some((first, Run::Scattered)) => (first..first + self.width).for_each(|lane| {
                    stores.push(self.need([place, value].map(|id| (id, Piece::Lane(lane)))))
                }),
                Some((first, run)) => {
                    let (place, rest) = (
                        self.contiguous(place, first, run),
                        self.need(src[1..].iter().map(|&id| (id, piece))),
                    );
                    stores.push(place.zip(rest).map(|(place, rest)| {
                        [&[place, self.in_memory_order(rest[0], run)], &rest[1..]].concat()
                    }));
                }
                None => stores.push(self.need([(place, piece), (value, piece)])),
            }
        }
        let stores: Vec<Vec<Id>> = stores.into_iter().collect::<Option<_>>()?;
        let stores: Vec<Id> = stores.iter().map(|src| self.ir.node(Op::Store, DType::VOID, src)).collect();
        Some(self.ir.group(&stores))
    }
}
