//! Makes a scatter kernels that clear its places, and then add to them atomically.
//!
//! The order of atomic additions varies from run to run, so only integers give the same sum in each. Floats are added as
//! [fixed-point numbers](super::fixed), unless the function has `fast_math`.

use super::cuts::Cutter;
use super::fixed::Fixed;
use super::histogram::FEW_PLACES;
use super::nest::most;
use crate::ir::{AxisKind, DType, Id, Ir, Move, Op, OpSet};
use crate::scalar::{Alu, Elem};

/// The nests that replace a scatter, each with its note.
type Nests = Vec<(Id, &'static str)>;

/// A scatter, in a kernel that has passed no stage.
struct Scatter {
    /// Its loops, its term, and the `INDEX` that the term is added to.
    ranges: Vec<Id>,
    term: Id,
    place: Id,
    /// The flat buffer of its result.
    result: Id,
    /// The nest that clears the result, and the store in that.
    clear: Id,
    zeroing: Id,
}

impl Scatter {
    /// A write in place may have an `AFTER` too, but does not read through it.
    fn of(ir: &Ir, sink: Id) -> Option<Self> {
        ir.find(sink, OpSet::of(&[Op::Store])).into_iter().find_map(|store| {
            let (place, (old, term)) = (ir[store].src[0], ir.as_binary(ir[store].src[1], Alu::Add)?);
            let after = *ir[ir[place].src[0]].src.first()?;
            let is_global = matches!(ir[ir.storage(after)].op, Op::Global(_));
            (ir[after].op == Op::After && is_global && ir[old].src == ir[place].src).then(|| {
                let (result, clear) = (ir[after].src[0], ir[after].src[1]);
                let zeroing = if ir[clear].op == Op::End { ir[clear].src[0] } else { clear };
                Self { ranges: ir.only_ranges(&ir[after].src[2..]), term, place, result, clear, zeroing }
            })
        })
    }

    /// The view of the result that it adds to.
    fn view(&self, ir: &Ir) -> Id {
        ir[self.place].src[0]
    }

    /// The subscripts and the gate of a term.
    fn target(&self, ir: &mut Ir) -> Vec<Id> {
        let mut target = ir[self.place].src[1..].to_vec();
        for axis in 0..target.len() - 1 {
            // This changes no subscript that passes the gate, and lets the mapping see how few places there are.
            if let Some(extent @ 1..=FEW_PLACES) = ir.as_int(ir[self.view(ir)].src[axis + 1]) {
                target[axis] = ir.clamp(target[axis], 0, extent - 1);
            }
        }
        target
    }

    /// The nest that combines a value with a view at a target, for each term and each iteration of some more loops.
    fn each_term(&self, ir: &mut Ir, alu: Alu, (view, target): (Id, &[Id]), value: Id, more: &[Id]) -> Id {
        // Each iteration must add its term, even where neither that nor its place depends on the loop.
        let (ranges, mut pairs) = ([&self.ranges[..], more].concat(), Vec::new());
        let flat = ir.after(ir[view].src[0], &ranges);
        let view = ir.with_source(view, 0, flat);
        let place = ir.node(Op::Index, ir[flat].dtype, &[&[view], target].concat());
        let effect = ir.node(Op::Atomic(alu), DType::VOID, &[place, value]);
        for range in ranges {
            let extent = ir.copy(&[ir.extent(range)], &pairs)[0];
            pairs.push((range, ir.range(extent, 0, AxisKind::Loop)));
        }
        let effect = ir.copy(&[effect], &pairs)[0];
        ir.end(effect, &pairs.iter().map(|pair| pair.1).collect::<Vec<_>>())
    }

    /// The subscripts and the gate of a place, in the nests of [`Self::each_place`].
    fn cell(&self, ir: &Ir) -> Vec<Id> {
        ir[ir[self.zeroing].src[0]].src[1..].to_vec()
    }

    /// The nest that has some effects for each place.
    fn each_place(&self, ir: &mut Ir, effects: &[Id]) -> Id {
        let all = ir.group(effects);
        if self.clear == self.zeroing { all } else { ir.with_source(self.clear, 0, all) }
    }

    /// The nest that stores a value in each place of the result.
    fn finish(&self, ir: &mut Ir, value: Id) -> Id {
        let store = ir.with_source(self.zeroing, 1, value);
        self.each_place(ir, &[store])
    }
}

/// The element of a view at some subscripts and a gate.
fn read(ir: &mut Ir, view: Id, at: &[Id]) -> Id {
    ir.node(Op::Index, DType::value(ir[view].dtype.elem()), &[&[view], at].concat())
}

fn clear(ir: &mut Ir, view: Id, at: &[Id]) -> Id {
    let place = ir.node(Op::Index, ir[view].dtype, &[&[view], at].concat());
    let zero = ir.zero(DType::value(ir[view].dtype.elem()));
    ir.node(Op::Store, DType::VOID, &[place, zero])
}

/// Some subscripts and their gate, with one more subscript.
fn and_then(at: &[Id], last: Id) -> Vec<Id> {
    let (gate, subscripts) = at.split_last().expect("there is a gate");
    [subscripts, &[last, *gate]].concat()
}

const CLEARS: &str = "clears the result of a scatter";
const ADDS: &str = "adds the scatter's terms atomically";

impl Cutter<'_> {
    /// What replaces a kernel that has passed no stage, if it is a scatter.
    pub(super) fn scatter(&mut self, sink: Id) -> Option<Nests> {
        let scatter = Scatter::of(self.ir, sink)?;
        let (dtype, target) = (self.ir[scatter.term].dtype, scatter.target(self.ir));
        Some(if dtype.is_float() && !self.ir.options.fast_math {
            self.in_fixed_point(&scatter, &target)
        } else if dtype.bytes() < 4 {
            self.in_words(&scatter, &target)
        } else {
            let view = self.ir.with_source(scatter.view(self.ir), 0, scatter.result);
            vec![
                (scatter.clear, CLEARS),
                (scatter.each_term(self.ir, Alu::Add, (view, &target), scatter.term, &[]), ADDS),
            ]
        })
    }

    /// A view of a new temporary that has the shape of the result, and then some more axes.
    fn beside(&mut self, scatter: &Scatter, elem: Elem, more: &[Id]) -> Id {
        let rank = self.ir[scatter.place].src.len() - 2;
        let shape = [&self.ir[scatter.view(self.ir)].src[1..=rank], more].concat();
        let flat = self.temporary(elem, &shape);
        self.ir.node(Op::Move(Move::Reshape), self.ir[flat].dtype, &[&[flat], &shape[..]].concat())
    }

    /// There are no narrower atomics, and sums that wrap have the same low bits at any width.
    fn in_words(&mut self, scatter: &Scatter, target: &[Id]) -> Nests {
        let (sums, ir) = (self.beside(scatter, Elem::I32, &[]), &mut *self.ir);
        let (cell, term) = (scatter.cell(ir), ir.cast(scatter.term, DType::value(Elem::I32)));
        let (zeroing, sum) = (clear(ir, sums, &cell), read(ir, sums, &cell));
        let sum = ir.cast(sum, ir[scatter.term].dtype);
        vec![
            (scatter.each_place(ir, &[zeroing]), CLEARS),
            (scatter.each_term(ir, Alu::Add, (sums, target), term, &[]), ADDS),
            (scatter.finish(ir, sum), "narrows the sums of the scatter"),
        ]
    }

    fn in_fixed_point(&mut self, scatter: &Scatter, target: &[Id]) -> Nests {
        let fixed = Fixed::for_terms(most(self.ir, &scatter.ranges));
        let count = self.ir.int(fixed.digits);
        let (scales, sums) =
            (self.beside(scatter, Elem::I32, &[]), self.beside(scatter, Elem::I64, &[count]));
        let (cell, ir) = (scatter.cell(self.ir), &mut *self.ir);
        let cells: Vec<Vec<Id>> = (0..fixed.digits).map(|digit| and_then(&cell, ir.int(digit))).collect();
        let mut zeroings = vec![clear(ir, scales, &cell)];
        zeroings.extend(cells.iter().map(|cell| clear(ir, sums, cell)));
        let exponent = Fixed::exponent(ir, scatter.term);
        let measure = scatter.each_term(ir, Alu::Max, (scales, target), exponent, &[]);

        let (which, scale) = (ir.range(count, 0, AxisKind::Loop), read(ir, scales, target));
        let (digit, mut target) = (fixed.digit(ir, scatter.term, scale, which), and_then(target, which));
        let (gate, is_due) = (target.len() - 1, ir.with_integer(Alu::Ne, digit, 0));
        target[gate] = ir.and(target[gate], is_due);
        let add = scatter.each_term(ir, Alu::Add, (sums, &target), digit, &[which]);
        // The kernel before has made the checks, and this one would wait for the host to read its verdict.
        let add = ir.transform(add, OpSet::CHECK, |ir, old, src| match ir[old].op {
            Op::Check(_) => src[0],
            _ => ir.with_sources(old, src),
        });

        let (scale, digits) =
            (read(ir, scales, &cell), Vec::from_iter(cells.iter().map(|cell| read(ir, sums, cell))));
        let sum = fixed.value(ir, &digits, scale);
        vec![
            (scatter.each_place(ir, &zeroings), CLEARS),
            (measure, "finds the greatest term of each place of a scatter"),
            (add, "adds the scatter's terms atomically, in fixed point so that their order does not matter"),
            (scatter.finish(ir, sum), "rounds the sums of the scatter"),
        ]
    }
}
