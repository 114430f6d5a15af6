//! Stage 14 splits wide vectors into the target's, and finds the accesses that are contiguous.
//!
//! It works on demand, from the stores: a wide node is built only in the pieces that something asks for, each
//! a whole vector or a single lane. A contiguous access asks for one lane of its offset, so the other lanes of
//! the index arithmetic are never built.
//!
//! A GPU computes on scalars, so there it splits everything, and then merges neighbouring accesses.

mod access;
mod lanes;
mod runs;
mod scalars;
mod shuffles;
mod tables;
mod widths;

use super::{Kernel, Stage, forbid};
use crate::ir::{Id, IdMap, IntMap, Ir, Op, OpSet};
use crate::scalar::Alu;
use crate::target::Target;
use lanes::{Lanes, Run};

pub(super) const STAGE: Stage = Stage {
    name: "devectorize",
    run,
    holds: |ir, kernel, target| {
        if target.gpu.is_some() {
            return forbid(ir, kernel, "a GPU cannot do this with a vector", |id| {
                let is_words = ir[id].own.meets(ON_GPU) && [4, 8, 16].contains(&ir[id].dtype.bytes());
                ir[id].dtype.lanes > 1 && !is_words && !ir[id].own.meets(LONG_ON_GPU)
            });
        }
        forbid(ir, kernel, "a vector is not of the target's width, or an access is not contiguous", |id| {
            let (dtype, most) = (ir[id].dtype, if target.has_narrow_lanes { 4 } else { 1 });
            let is_whole =
                [2, 4].into_iter().any(|times| times <= most && dtype.lanes == times * target.lanes);
            !([1, target.lanes].contains(&dtype.lanes) || is_whole && dtype.bytes() <= 4 * target.lanes)
                || ir[id].op == Op::Index && ir[ir[id].src[1]].dtype.lanes > 1
        })
    },
};

const VECTORS: OpSet = OpSet::of(&[Op::Splat, Op::Vectorize]).union(OpSet::VCONST).union(OpSet::GEP);

const LOADS: OpSet = OpSet::of(&[Op::Load]);

/// The operations that give vectors on a GPU.
const ON_GPU: OpSet =
    OpSet::of(&[Op::Index, Op::Load, Op::Vectorize, Op::Wmma, Op::LoadMatrix(false)]).union(OpSet::GEP);
/// Those that may give more than 16 bytes.
const LONG_ON_GPU: OpSet = OpSet::of(&[Op::Vectorize, Op::Await(0)]).union(OpSet::GROUP_PRODUCT);

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    if let Some(gpu) = target.gpu {
        let scalar = scalars::split(ir, kernel.sink);
        let scalar = ir.simplify(scalar);
        kernel.sink = runs::merge(ir, scalar, gpu);
        return;
    }
    let mut written = IdMap::default();
    ir.find(kernel.sink, OpSet::WRITES)
        .into_iter()
        .map(|store| ir.storage(ir[store].src[0]))
        .filter(|&storage| ir[storage].op != Op::Local)
        .for_each(|storage| _ = written.insert(storage, ()));
    let mut splitter = Splitter {
        ir,
        target,
        written,
        tables: &kernel.plan.tables,
        width: target.lanes,
        usual: target.lanes,
        widths: IdMap::default(),
        vectors: IdMap::default(),
        built: IntMap::default(),
        missing: Vec::new(),
    };
    let nodes = splitter.ir.walk(kernel.sink, |id| splitter.ir.reaches(id, VECTORS));
    splitter.mark_vectors(&nodes);
    if target.has_narrow_lanes {
        splitter.choose_widths(&nodes);
    }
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
    /// A node that is not split.
    Whole,
    /// The lanes of one of the target's vectors.
    Vector(Lanes),
    Lane(u32),
}

impl Piece {
    fn key(self, id: Id) -> u64 {
        let piece = match self {
            Self::Whole => 0,
            Self::Vector(Lanes { first, step, count }) => count.ilog2() << 29 | step << 16 | (2 * first + 1),
            Self::Lane(lane) => 2 * lane + 2,
        };
        (id.0 as u64) << 32 | piece as u64
    }
}

struct Splitter<'a> {
    ir: &'a mut Ir,
    target: &'a Target,
    /// The buffers of the call that the kernel writes.
    written: IdMap<()>,
    /// Those that may fit in registers, with their lengths.
    tables: &'a [(Id, Id)],
    /// The lanes of the vectors that are being built.
    width: u32,
    /// Those of 32 bits in a register, and those of the nodes that may have more.
    usual: u32,
    widths: IdMap<u32>,
    /// The wide nodes that are computed as vectors. A lane of any other is computed as a scalar.
    vectors: IdMap<()>,
    built: IntMap<Id>,
    /// The pieces that the one being built is waiting for.
    missing: Vec<(Id, Piece)>,
}

impl Splitter<'_> {
    fn mark_vectors(&mut self, nodes: &[Id]) {
        let ir = &*self.ir;
        for &id in nodes.iter().rev() {
            let (node, is_vector) = (&ir[id], self.vectors.contains(id));
            let sources = match node.op {
                Op::Store | Op::Exit => &node.src[..2],
                Op::Load if ir[node.src[0]].op != Op::Index => std::slice::from_ref(&id),
                Op::Index if is_vector && self.run(node.src[1], self.starting_at(0)) == Run::Scattered => {
                    &node.src[1..]
                }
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

    /// Whether these lanes are one of the vectors that make up a wide node.
    fn is_aligned(&self, id: Id, lanes: Lanes) -> bool {
        lanes.step == 1 && lanes.first.is_multiple_of(self.width) && self.is_whole_vectors(id)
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
            lanes.step_by(self.width as usize).map(|first| Piece::Vector(self.starting_at(first))).collect()
        } else {
            lanes.map(Piece::Lane).collect()
        }
    }

    /// The vectors of a node that hold some neighbouring lanes. Its own may have more or fewer.
    fn covering(&self, id: Id, lanes: Lanes) -> Vec<(Id, Piece)> {
        let count = self.width_of(id);
        if count == lanes.count || self.ir[id].dtype.lanes == 1 {
            return vec![(id, Piece::Vector(lanes))];
        }
        let firsts = (lanes.first / count * count..lanes.first + lanes.count).step_by(count as usize);
        firsts.map(|first| (id, Piece::Vector(Lanes { first, step: 1, count }))).collect()
    }

    fn build(&mut self, id: Id, piece: Piece) -> Option<Id> {
        let (op, dtype, src) = (self.ir[id].op, self.ir[id].dtype, self.ir[id].src.to_vec());
        self.width = match (piece, op) {
            (Piece::Vector(lanes), _) => lanes.count,
            (_, Op::Store) if self.ir[src[0]].op != Op::Index => self.width_of(self.ir.storage(src[0])),
            (_, Op::Store) => self.width_of(src[1]),
            (_, Op::Exit) => self.usual,
            _ => self.width_of(id),
        };
        let narrow = match piece {
            Piece::Whole => dtype,
            Piece::Vector(_) => dtype.with_lanes(self.width),
            Piece::Lane(_) => dtype.with_lanes(1),
        };
        match (op, piece) {
            (Op::Store, _) if self.ir[src[1]].dtype.lanes > 1 => {
                return self.store(&src);
            }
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
            (Op::VConst(list), Piece::Vector(lanes)) => {
                let list = self.ir.list(&self.picked(list, &self.numbers(lanes)));
                return Some(self.ir.node(Op::VConst(list), narrow, &[]));
            }
            (Op::Vectorize, Piece::Lane(lane)) => return self.one(src[lane as usize], piece),
            (Op::Vectorize, Piece::Vector(lanes)) => return self.assemble(id, lanes),
            (Op::Gep(list), Piece::Whole) => {
                return self.one(src[0], Piece::Lane(self.ir.values(list)[0] as u32));
            }
            (Op::Gep(list), Piece::Lane(lane)) => {
                return self.one(src[0], Piece::Lane(self.ir.values(list)[lane as usize] as u32));
            }
            (Op::Gep(list), Piece::Vector(lanes)) => {
                let picked = self.picked(list, &self.numbers(lanes));
                let source =
                    Lanes { first: picked[0] as u32, step: (picked[1] - picked[0]).max(1) as u32, ..lanes };
                let agrees = self.width_of(src[0]) == self.width || self.ir[src[0]].op == Op::Splat;
                return if picked == self.numbers(source) && agrees {
                    self.one(src[0], Piece::Vector(source))
                } else if self.is_one_narrow_vector(src[0], &picked) {
                    self.out_of_narrow_lanes(src[0], &picked)
                } else if let Some(mask) =
                    self.spread_mask(id).filter(|_| picked[0] != picked[picked.len() - 1])
                {
                    self.one(mask, piece)
                } else {
                    self.assemble(id, lanes)
                };
            }
            // What comes from memory is computed in one set of vectors, and any other is made from their lanes.
            (_, Piece::Vector(lanes)) if !self.is_aligned(id, lanes) && self.ir.reaches(id, LOADS) => {
                return self.assemble(id, lanes);
            }
            (Op::Reg(_), _) => {
                let register = Op::Reg(self.ir.fresh());
                return Some(self.ir.node(register, narrow, &[]));
            }
            // Index arithmetic is cheaper to redo for one lane than to take out of a vector.
            (_, Piece::Lane(lane))
                if dtype.is_data() && self.vectors.contains(id) && self.ir.reaches(id, LOADS) =>
            {
                let (vector, lane) = (
                    self.one(id, Piece::Vector(self.starting_at(lane - lane % self.width)))?,
                    lane % self.width,
                );
                return Some(if self.ir[vector].op == Op::Vectorize {
                    self.ir[vector].src[lane as usize]
                } else {
                    self.ir.gep(vector, &[lane.into()])
                });
            }
            (Op::Repack, Piece::Vector(Lanes { first, count, .. })) => {
                let each = self.ir[src[0]].dtype.lanes / dtype.lanes;
                let parts = self.one(
                    src[0],
                    Piece::Vector(Lanes { first: first * each, step: 1, count: count * each }),
                )?;
                return Some(self.ir.node(op, narrow, &[parts]));
            }
            (Op::After, Piece::Vector(lanes)) => {
                let awaited = Vec::from_iter(src[1..].iter().flat_map(|&id| self.covering(id, lanes)));
                let src = self.need([(src[0], piece)].into_iter().chain(awaited))?;
                return Some(self.ir.node(op, narrow, &src));
            }
            (Op::Load, Piece::Vector(lanes)) if self.ir[src[0]].op == Op::Index => {
                return self.load(id, lanes);
            }
            (Op::Alu(Alu::Lt), Piece::Vector(lanes)) if self.ir[src[0]].dtype.is_index() => {
                if let Some(steps) = self.steps_between(src[0], src[1], lanes) {
                    return self.mask(src[0], src[1], lanes, &steps);
                }
            }
            _ => {}
        }
        let src = self.need(src.iter().map(|&source| (source, piece)))?;
        Some(self.ir.node(op, narrow, &src))
    }

    /// A vector from its lanes.
    fn assemble(&mut self, id: Id, lanes: Lanes) -> Option<Id> {
        let scalars = self.scalars(id, lanes)?;
        Some(self.vectorize(&scalars))
    }

    fn scalars(&mut self, id: Id, lanes: Lanes) -> Option<Vec<Id>> {
        self.need(self.numbers(lanes).into_iter().map(|lane| (id, Piece::Lane(lane as u32))))
    }

    fn vectorize(&mut self, lanes: &[Id]) -> Id {
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.ir.splat(lanes[0], self.width);
        }
        self.ir.node(Op::Vectorize, self.ir[lanes[0]].dtype.with_lanes(self.width), lanes)
    }
}
