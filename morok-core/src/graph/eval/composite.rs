//! What each composite gives. Nothing here is shared with the rules that expand them.

use super::machine::Cell;
use super::movement::position;
use super::reduce::reduce;
use crate::graph::{Composite, Contraction, Size};
use crate::scalar::{Alu, Elem, Reducer, Scalar};

/// The elements of an operand, and its shape.
pub(super) type Operand<'a> = (&'a [Cell], &'a [usize]);

/// The elements of the result, which has this type and this many of them, unless an operand is too small.
pub(super) fn evaluate(
    composite: &Composite,
    operands: &[Operand<'_>],
    (elem, len): (Elem, usize),
    (vars, fast_math): (&[u64], bool),
) -> Option<Vec<Cell>> {
    let (cells, shape) = operands[0];
    let widened = |cell: &Cell| Cell { value: cell.value.cast(elem), ..*cell };
    // The line along an axis whose first element is the `number`-th such.
    let line = |axis: usize, number: usize| {
        let step: usize = shape[axis + 1..].iter().product();
        (0..shape[axis]).map(move |at| (number / step * shape[axis] + at) * step + number % step)
    };
    let by_lines = |axis: usize, work: &dyn Fn(Vec<Cell>) -> Vec<Cell>| {
        let mut result: Vec<Cell> = cells.iter().map(widened).collect();
        for number in 0..len.checked_div(shape[axis]).unwrap_or(0) {
            let new = work(line(axis, number).map(|at| result[at]).collect());
            line(axis, number).zip(new).for_each(|(at, cell)| result[at] = cell);
        }
        result
    };
    Some(match *composite {
        Composite::Reduce(reducer, None) => vec![total(reducer, elem, cells.iter().map(widened))],
        Composite::Reduce(reducer, Some(axis)) => (0..len)
            .map(|number| total(reducer, elem, line(axis, number).map(|at| widened(&cells[at]))))
            .collect(),
        Composite::Contract(ref contraction) => contract(contraction, operands, elem, vars)?,
        Composite::Softmax(axis) => by_lines(axis, &|line| softmax(line, elem, false)),
        Composite::LogSoftmax(axis) => by_lines(axis, &|line| softmax(line, elem, true)),
        Composite::Cumsum(axis) => by_lines(axis, &|line| cumsum(line, elem, fast_math)),
    })
}

fn total(reducer: Reducer, elem: Elem, terms: impl Iterator<Item = Cell>) -> Cell {
    let mut faulty = false;
    let value = reduce(reducer, elem, terms.inspect(|term| faulty |= term.faulty).map(|term| term.value));
    Cell { value, faulty }
}

fn apply(alu: Alu, a: Cell, b: Cell) -> Cell {
    Cell { value: alu.apply(&[a.value, b.value]), faulty: a.faulty || b.faulty }
}

fn softmax(line: Vec<Cell>, elem: Elem, logarithm: bool) -> Vec<Cell> {
    let greatest = total(Reducer::Max, elem, line.iter().copied());
    let shifted = line.into_iter().map(|x| apply(Alu::Sub, x, greatest));
    let weights = shifted.clone().map(|x| apply(Alu::Exp, x, x));
    let sum = total(Reducer::Sum, elem, weights.clone());
    if logarithm {
        return shifted.map(|x| apply(Alu::Sub, x, apply(Alu::Ln, sum, sum))).collect();
    }
    weights.map(|weight| apply(Alu::Div, weight, sum)).collect()
}

fn cumsum(line: Vec<Cell>, elem: Elem, fast_math: bool) -> Vec<Cell> {
    let wide = if elem.is_float() { Elem::F64 } else { elem };
    let (mut sum, mut error) = (Cell { value: Scalar::zero(wide), faulty: false }, 0.0);
    let step = |term: Cell| {
        let (a, b) = (sum.value.as_float(), term.value.as_float());
        sum = apply(Alu::Add, sum, Cell { value: term.value.cast(wide), ..term });
        error += if a.abs() < b.abs() { b - (a + b) + a } else { a - (a + b) + b };
        let is_corrected = elem == Elem::F64 && !fast_math && error.is_finite();
        Cell {
            value: if is_corrected { Scalar::float(elem, a + b + error) } else { sum.value.cast(elem) },
            ..sum
        }
    };
    line.into_iter().map(step).collect()
}

fn contract(
    contraction: &Contraction,
    operands: &[Operand<'_>],
    elem: Elem,
    vars: &[u64],
) -> Option<Vec<Cell>> {
    let extent = |size: &Size| usize::try_from(size.evaluate(vars)?).ok();
    let extents: Vec<usize> = contraction.sizes.iter().map(extent).collect::<Option<_>>()?;
    let summed: Vec<usize> = contraction.summed().collect();
    let count =
        |labels: &[usize]| super::volume(&labels.iter().map(|&label| extents[label]).collect::<Vec<_>>());
    // Gives these labels the values that they have at a place in row-major order.
    let set = |values: &mut [usize], labels: &[usize], mut place: usize| {
        for &label in labels.iter().rev() {
            (values[label], place) = (place % extents[label], place / extents[label]);
        }
    };
    let product = |values: &[usize]| {
        let factor = |(&(cells, shape), labels): (&Operand<'_>, &Vec<usize>)| {
            let subscript =
                |(&label, &size): (&usize, &usize)| if size == 1 { 0 } else { values[label] as i128 };
            let cell = cells[position(shape, labels.iter().zip(shape).map(subscript))?];
            Some(Cell { value: cell.value.cast(elem), ..cell })
        };
        operands.iter().zip(&contraction.operands).map(factor).reduce(|a, b| Some(apply(Alu::Mul, a?, b?)))?
    };
    let mut values = vec![0; extents.len()];
    let element = |place: usize| {
        set(&mut values, &contraction.result, place);
        let term = |place: usize| {
            set(&mut values, &summed, place);
            product(&values)
        };
        let terms: Vec<Cell> = (0..count(&summed)?).map(term).collect::<Option<_>>()?;
        Some(if summed.is_empty() { terms[0] } else { total(Reducer::Sum, elem, terms.into_iter()) })
    };
    (0..count(&contraction.result)?).map(element).collect()
}
