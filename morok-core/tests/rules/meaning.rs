//! What a graph means. This uses neither the compiler's arithmetic nor its interpreter, and checks each value against
//! its node's bounds.

use std::collections::BTreeSet;

use morok_core::ir::reduction::Slot;
use morok_core::ir::{Id, Ir, Kind, Move, Op, OpSet, print};
use morok_core::scalar::{Alu, Elem, Reducer};

use crate::arithmetic::{cast, from_float, limits, on_floats, on_integers, wrap};
use crate::values;

/// The number that a variable, a range or an accumulator keeps when its node is rebuilt.
pub fn key(ir: &Ir, id: Id) -> u32 {
    match ir[id].op {
        Op::Var(var, _) => 3 * var,
        Op::Range { id, .. } => 3 * id + 1,
        _ => key(ir, ir[id].src[1]) + 1,
    }
}

/// What running a graph did, apart from giving a value.
#[derive(Debug, Default)]
pub struct Effects {
    /// An index left the range of `i64` or was divided by zero, or a subscript left its axis. No program uses such a
    /// value.
    pub is_undefined: bool,
    /// The value depends on a check that failed.
    pub must_fail: bool,
    /// Some check failed.
    pub fails: bool,
    /// The storage and offset of each place that was read or written.
    pub accesses: BTreeSet<(Id, i128)>,
    /// The same for each write, with its value.
    pub writes: BTreeSet<(Id, i128, i128)>,
}

/// A graph, ready to run.
pub struct Meaning<'a> {
    ir: &'a Ir,
    root: Id,
    /// Its accesses and checks. Each runs wherever the ranges that it uses have values, needed or not.
    eager: Vec<Id>,
    bound: Vec<(u32, i128)>,
    /// What a sum of floats starts from. Either zero is allowed.
    pub zero: f64,
    pub effects: Effects,
}

impl<'a> Meaning<'a> {
    pub fn new(ir: &'a Ir, root: Id) -> Self {
        let eager = ir.find(root, OpSet::of(&[Op::Index, Op::Check(0)]));
        Self { ir, root, eager, bound: Vec::new(), zero: 0.0, effects: Effects::default() }
    }

    /// One lane of the value, given those of the variables and open ranges by their [`key`]s.
    pub fn run(&mut self, point: &[(u32, i128)], lane: usize) -> i128 {
        self.bound.clear();
        self.bound.extend_from_slice(point);
        if !self.eager.is_empty() {
            self.effects = Effects::default();
            self.run_eager();
        }
        self.effects.is_undefined = false;
        self.value(self.root, lane)
    }

    fn run_eager(&mut self) {
        let (ir, before) = (self.ir, (self.effects.must_fail, self.effects.is_undefined));
        for id in self.eager.clone() {
            if ir.live(id).iter().all(|&range| self.lookup(range).is_some()) {
                for lane in 0..ir[id].dtype.lanes as usize {
                    if ir[id].op != Op::Index {
                        self.effects.fails |= self.value(ir[id].src[1], lane) == 0;
                    } else if let Some(place) = self.place(id, lane) {
                        self.effects.accesses.insert(place);
                    }
                }
            }
        }
        (self.effects.must_fail, self.effects.is_undefined) = before;
    }

    fn lookup(&self, id: Id) -> Option<i128> {
        let (key, bound, mut at) = (key(self.ir, id), &self.bound[..], 0);
        while at < bound.len() && bound[at].0 != key {
            at += 1;
        }
        if at < bound.len() { Some(bound[at].1) } else { None }
    }

    fn value(&mut self, id: Id, lane: usize) -> i128 {
        let (ir, node) = (self.ir, &self.ir[id]);
        let exact = self.exact(id, if node.dtype.lanes == 1 { 0 } else { lane });
        let (value, is_integer) = match node.dtype.kind {
            Kind::Index => {
                self.effects.is_undefined |= exact != exact as i64 as i128;
                (exact as i64 as i128, true)
            }
            Kind::Value(elem) => (wrap(elem, exact), !elem.is_float()),
            _ => (exact, false),
        };
        if is_integer && !self.effects.is_undefined && (value < node.min || value > node.max) {
            panic!("{value} is outside {}..={}, the bounds of\n{}", node.min, node.max, print::graph(ir, id));
        }
        value
    }

    /// A value before it wraps.
    fn exact(&mut self, id: Id, lane: usize) -> i128 {
        let (ir, node) = (self.ir, &self.ir[id]);
        let src = &node.src[..];
        match node.op {
            Op::Const(bits) => bits as i64 as i128,
            Op::Var(..) | Op::Range { .. } | Op::Carry(_) => self.lookup(id).expect("a leaf has no value"),
            Op::Alu(Alu::Select) => {
                let chosen = if self.value(src[0], lane) != 0 { src[1] } else { src[2] };
                self.value(chosen, lane)
            }
            Op::Alu(alu) => {
                let x = self.value(src[0], lane);
                let y = if src.len() > 1 { self.value(src[1], lane) } else { x };
                self.effects.is_undefined |= y == 0
                    && node.dtype.is_index()
                    && matches!(alu, Alu::Div | Alu::Rem | Alu::DivEuclid | Alu::RemEuclid);
                apply(alu, ir[src[0]].dtype.elem(), x, y)
            }
            Op::Cast => cast(ir[src[0]].dtype.elem(), node.dtype.elem(), self.value(src[0], lane)),
            Op::Bitcast | Op::Splat => self.value(src[0], lane),
            Op::VConst(list) => ir.values(list)[lane].into(),
            Op::Vectorize => self.value(src[lane], 0),
            Op::Gep(list) => self.value(src[0], ir.values(list)[lane] as usize),
            Op::Check(_) => {
                self.effects.must_fail |= self.value(src[1], lane) == 0;
                self.value(src[0], lane)
            }
            Op::Index => self.read(id, lane).unwrap_or(0),
            Op::Load => match self.read(src[0], lane) {
                Some(value) => value,
                None => src.get(1).map_or(0, |&fallback| self.value(fallback, lane)),
            },
            Op::Pick(0) if ir[src[0]].op == Op::Fold => self.fold(src[0]),
            Op::Pick(0) => self.reduce(src[0], lane),
            Op::Reduce(_) => self.reduce(id, lane),
            _ => {
                self.effect(id);
                0
            }
        }
    }

    fn effect(&mut self, id: Id) {
        let (ir, src) = (self.ir, &self.ir[id].src[..]);
        match ir[id].op {
            Op::Store => {
                for lane in 0..ir[src[0]].dtype.lanes as usize {
                    if let Some((storage, offset)) = self.place(src[0], lane) {
                        let value = self.value(src[1], lane);
                        self.effects.writes.insert((storage, offset, value));
                    }
                }
            }
            Op::End => self.each(&src[1..], &mut |this| this.effect(src[0])),
            Op::Group | Op::Sink => src.iter().for_each(|&effect| _ = self.value(effect, 0)),
            _ => panic!("`{}` has no meaning here", print::operation(ir, id)),
        }
    }

    /// Runs a nest of loops. A counter that has become a value is no loop.
    fn each(&mut self, ranges: &[Id], body: &mut dyn FnMut(&mut Self)) {
        let Some((&range, inner)) = ranges.split_first() else { return body(self) };
        if self.ir.axis(range).is_none() {
            return self.each(inner, body);
        }
        for counter in 0..self.extent(range) {
            self.bound.push((key(self.ir, range), counter));
            self.run_eager();
            self.each(inner, body);
            self.bound.pop();
        }
    }

    fn extent(&mut self, range: Id) -> i128 {
        let extent = self.value(self.ir[range].src[0], 0);
        assert!(extent < 1000, "a closed range must be short");
        extent
    }

    fn reduce(&mut self, reduce: Id, lane: usize) -> i128 {
        let (ir, term) = (self.ir, self.ir[reduce].src[0]);
        let elem = ir[term].dtype.elem();
        let float = |value: f64| from_float(elem, value);
        let (alu, mut total) = match (ir.slots(reduce)[0], elem.is_float()) {
            (Slot::Value(Reducer::Sum), true) => (Alu::Add, float(self.zero)),
            (Slot::Value(Reducer::Prod), true) => (Alu::Mul, float(1.0)),
            (Slot::Value(Reducer::Max), true) => (Alu::Maximum, float(f64::NEG_INFINITY)),
            (Slot::Value(Reducer::Min), true) => (Alu::Minimum, float(f64::INFINITY)),
            (Slot::Value(Reducer::Sum), false) => (Alu::Add, 0),
            (Slot::Value(Reducer::Prod), false) => (Alu::Mul, 1),
            (Slot::Value(Reducer::Max), false) => (Alu::Max, limits(elem).0),
            (Slot::Value(Reducer::Min), false) => (Alu::Min, limits(elem).1),
            (slot, _) => panic!("`{}` has no meaning here", slot.name()),
        };
        self.each(&ir[reduce].src[1..], &mut |this| {
            total = wrap(elem, apply(alu, elem, total, this.value(term, lane)));
        });
        total
    }

    fn fold(&mut self, fold: Id) -> i128 {
        let [_, _, carry, step, range] = self.ir[fold].src[..] else { panic!("a fold has one accumulator") };
        let mut value = self.value(self.ir[carry].src[0], 0);
        for counter in 0..self.extent(range) {
            self.bound.extend([(key(self.ir, range), counter), (key(self.ir, carry), value)]);
            self.run_eager();
            value = self.value(step, 0);
            self.bound.truncate(self.bound.len() - 2);
        }
        value
    }

    /// What is at an `INDEX`, if its gate is open. A buffer holds the constants of its type, over and over.
    fn read(&mut self, index: Id, lane: usize) -> Option<i128> {
        let (storage, offset) = self.place(index, lane)?;
        if let Op::Table(list) = self.ir[storage].op {
            let entry = usize::try_from(offset).ok().and_then(|at| self.ir.values(list).get(at));
            self.effects.is_undefined |= entry.is_none();
            return entry.map(|&bits| bits.into());
        }
        let contents = values::constants(self.ir[storage].dtype.elem());
        Some(contents[(offset + 1).rem_euclid(contents.len() as i128) as usize])
    }

    /// The storage and offset of an `INDEX`, if its gate is open.
    fn place(&mut self, index: Id, lane: usize) -> Option<(Id, i128)> {
        let ir = self.ir;
        let [mut view, ref subscripts @ .., gate] = ir[index].src[..] else { panic!("an INDEX has a gate") };
        if self.value(gate, lane) == 0 {
            return None;
        }
        let mut at = self.all(subscripts, lane);
        if let [offset] = *subscripts {
            at[0] += if ir[offset].dtype.lanes == 1 { lane as i128 } else { 0 };
        }
        while let Op::Move(movement) = ir[view].op {
            at = self.through(view, movement, at);
            view = ir[view].src[0];
        }
        assert_eq!(at.len(), 1, "storage has one offset");
        Some((view, at[0]))
    }

    fn all(&mut self, ids: &[Id], lane: usize) -> Vec<i128> {
        ids.iter().map(|&id| self.value(id, lane)).collect()
    }

    /// The shape of a view, and its other arguments. Storage has one endless axis.
    fn shape(&mut self, view: Id) -> (Vec<i128>, Vec<i128>) {
        let Op::Move(movement) = self.ir[view].op else { return (vec![i64::MAX.into()], Vec::new()) };
        let mut shape = self.all(&self.ir[view].src[1..], 0);
        let others = match movement {
            Move::Shrink(_) => 2,
            Move::Strided => shape.len() / 2,
            _ => 0,
        };
        let others = shape.split_off(shape.len() - others);
        (shape, others)
    }

    /// The subscripts in a view's source of its element at `at`.
    fn through(&mut self, view: Id, movement: Move, mut at: Vec<i128>) -> Vec<i128> {
        let ((shape, others), (from, _)) = (self.shape(view), self.shape(self.ir[view].src[0]));
        assert_eq!(at.len(), shape.len(), "a view has a subscript for each axis");
        self.effects.is_undefined |= at.iter().zip(&shape).any(|(at, &size)| !(0..size).contains(at));
        match movement {
            Move::Reshape => {
                let flat = at.iter().zip(&shape).fold(0, |flat, (at, size)| flat * size + at);
                let digit = |axis: usize| flat / from[axis + 1..].iter().product::<i128>() % from[axis];
                at = (0..from.len()).map(digit).collect();
            }
            Move::Permute(axes) => {
                let axes = self.ir.values(axes);
                let subscript = |axis| at[axes.iter().position(|&other| other == axis).unwrap()];
                at = (0..axes.len() as i64).map(subscript).collect();
            }
            Move::Expand => {
                at = at[at.len() - from.len()..].iter().zip(&from).map(|(at, size)| at % size).collect();
            }
            Move::Shrink(axis) => at[axis as usize] = others[0] + others[1] * at[axis as usize],
            Move::Flip(axis) => at[axis as usize] = shape[axis as usize] - 1 - at[axis as usize],
            Move::Strided => at = vec![at.iter().zip(&others).map(|(at, stride)| at * stride).sum()],
        }
        at
    }
}

fn apply(alu: Alu, elem: Elem, x: i128, y: i128) -> i128 {
    match if elem.is_float() { on_floats(alu, elem, x, y) } else { on_integers(alu, elem, x, y) } {
        Some(value) => value,
        None => panic!("`{}` of `{elem}` has no meaning here", alu.name()),
    }
}
