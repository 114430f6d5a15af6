//! For a GPU, splits every vector into its lanes. Only the operands and results of a warp's matrix operations and of
//! asynchronous copies stay whole.

use crate::ir::{DType, Id, IdMap, Ir, Op};

pub(super) fn split(ir: &mut Ir, sink: Id) -> Id {
    let mut splitter = Splitter { ir, whole: IdMap::default(), firsts: IdMap::default(), lanes: Vec::new() };
    for id in splitter.ir.topological(sink) {
        splitter.node(id);
    }
    splitter.whole.or_same(sink)
}

struct Splitter<'a> {
    ir: &'a mut Ir,
    /// The nodes that are not split.
    whole: IdMap<Id>,
    /// For each that is, where its lanes start in `lanes`.
    firsts: IdMap<usize>,
    lanes: Vec<Id>,
}

impl Splitter<'_> {
    /// One lane of an old node. A scalar stands for all its lanes.
    fn lane(&mut self, old: Id, lane: usize) -> Id {
        match self.firsts.get(old) {
            Some(first) => self.lanes[first + lane],
            None if self.ir[old].dtype.lanes == 1 => self.whole.or_same(old),
            None => self.ir.gep(self.whole.or_same(old), &[lane as i64]),
        }
    }

    fn all_lanes(&mut self, old: Id) -> Vec<Id> {
        (0..self.ir[old].dtype.lanes as usize).map(|lane| self.lane(old, lane)).collect()
    }

    /// An old node as one vector.
    fn vector(&mut self, old: Id) -> Id {
        self.whole.get(old).unwrap_or_else(|| {
            let lanes = self.all_lanes(old);
            self.ir.node(Op::Vectorize, self.ir[old].dtype, &lanes)
        })
    }

    /// The new nodes that stand for some old ones, each once.
    fn parts(&mut self, old: &[Id]) -> Vec<Id> {
        let (mut parts, mut seen) = (Vec::new(), IdMap::<()>::default());
        for &id in old {
            let own = self.whole.get(id).map_or_else(|| self.all_lanes(id), |whole| vec![whole]);
            parts.extend(own.into_iter().filter(|&part| seen.insert(part, ())));
        }
        parts
    }

    fn node(&mut self, id: Id) {
        let (op, dtype, src) = (self.ir[id].op, self.ir[id].dtype, self.ir[id].src.to_vec());
        let whole = match op {
            Op::Wmma | Op::GroupProduct(_) => src.iter().map(|&source| self.vector(source)).collect(),
            Op::Await(_) => [vec![self.vector(src[0])], self.parts(&src[1..])].concat(),
            Op::Index if self.ir[src[1]].dtype.lanes == 1 => self.ir.mapped_sources(id, &self.whole).into(),
            Op::LoadMatrix(_) | Op::CopyAsync => self.ir.mapped_sources(id, &self.whole).into(),
            Op::Gep(_) if self.whole.contains(src[0]) && self.is_words(id) => vec![self.vector(src[0])],
            Op::Group | Op::Sink => self.parts(&src),
            Op::Store if self.ir[src[1]].dtype.lanes > 1 => {
                let stores: Vec<Id> =
                    (0..self.ir[src[1]].dtype.lanes as usize).map(|lane| self.copy(id, lane)).collect();
                let all = self.ir.group(&stores);
                self.whole.insert(id, all);
                return;
            }
            Op::After => return self.after(id, &src),
            _ => {
                let lanes: Vec<Id> = (0..dtype.lanes as usize).map(|lane| self.copy(id, lane)).collect();
                return self.set(id, &lanes);
            }
        };
        let new = self.ir.node(op, dtype, &whole);
        self.whole.insert(id, new);
    }

    /// Whether a `GEP` picks several consecutive lanes that are whole registers.
    fn is_words(&self, gep: Id) -> bool {
        let (Op::Gep(list), dtype) = (self.ir[gep].op, self.ir[gep].dtype) else { return false };
        let lanes = self.ir.values(list);
        dtype.bytes() == 8
            && lanes[0] % i64::from(dtype.lanes) == 0
            && lanes.iter().zip(lanes[0]..).all(|(&a, b)| a == b)
    }

    fn set(&mut self, old: Id, lanes: &[Id]) {
        if let [scalar] = *lanes {
            self.whole.insert(old, scalar);
        } else {
            self.firsts.insert(old, self.lanes.len());
            self.lanes.extend(lanes);
        }
    }

    /// Every lane of a place waits for every lane of what the whole did. One `GROUP` keeps that from being quadratic.
    fn after(&mut self, id: Id, src: &[Id]) {
        let mut awaited = self.parts(&src[1..]);
        if awaited.len() > src.len() + 4 {
            awaited = vec![self.ir.node(Op::Group, DType::VOID, &awaited)];
        }
        let places = self.all_lanes(src[0]);
        let wait = |place| self.ir.node(Op::After, self.ir[place].dtype, &[&[place], &awaited[..]].concat());
        let lanes: Vec<Id> = places.into_iter().map(wait).collect();
        self.set(id, &lanes);
    }

    /// One lane of an operation that treats its lanes alike, or moves them.
    fn copy(&mut self, id: Id, lane: usize) -> Id {
        let (op, dtype) = (self.ir[id].op, self.ir[id].dtype.with_lanes(1));
        match op {
            Op::VConst(list) => self.ir.node(Op::Const(self.ir.values(list)[lane] as u64), dtype, &[]),
            Op::Gep(list) => self.lane(self.ir[id].src[0], self.ir.values(list)[lane] as usize),
            Op::Splat => self.lane(self.ir[id].src[0], 0),
            Op::Vectorize => self.lane(self.ir[id].src[lane], 0),
            Op::Reg(_) => {
                let register = Op::Reg(self.ir.fresh());
                self.ir.node(register, dtype, &[])
            }
            _ => {
                let mut src = self.ir[id].src.clone();
                for source in &mut src {
                    *source = self.lane(*source, lane);
                }
                self.ir.node(op, dtype, &src)
            }
        }
    }
}
