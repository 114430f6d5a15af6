//! Operations that only change indices.

use super::{Generator, INDEX, Scope};
use crate::value::{Dim, Value, list, volume};

impl Generator {
    /// One of the movements that can be written through.
    pub(super) fn view(&mut self, value: &Value) -> Value {
        let rank = value.shape.len();
        let axis = self.random.below(rank);
        let (written, dim, mut shape) = (self.axis(axis, rank), &value.shape[axis], value.shape.clone());
        let before = "..,".repeat(axis);
        let form = match self.random.below(13) {
            10 if rank > 1 && dim.least() > 0 => {
                let position = self.safe_subscript(&Scope::default(), dim);
                shape.remove(axis);
                format!("$[[{before}{position}]]")
            }
            11 if rank > 1 => {
                let columns = shape.remove(rank - 1);
                shape[rank - 2] = shape[rank - 2].lesser(&columns);
                "$.diagonal()".to_owned()
            }
            12 if rank < 4 => {
                shape.insert(axis, Dim::literal(1));
                format!("$.unsqueeze({axis})")
            }
            0..2 if rank > 1 => return value.permuted(&self.random.order(rank)),
            2 if rank > 1 => {
                shape.swap(rank - 2, rank - 1);
                "$.t()".to_owned()
            }
            0..5 => format!("$.flip({written})"),
            5..7 => {
                let step = self.amount(1, 4);
                shape[axis] = dim.with('+', &step).by('-', 1).with('/', &step);
                format!("$.step_by({written}, {step})")
            }
            _ => {
                let spare = self.random.below(dim.least().min(5) + 1);
                let (start, len) = match self.random.below(12) {
                    0..2 => (dim.by('/', 3).text, dim.by('/', 2)),
                    2 => (dim.by('%', 3).text, dim.with('-', &dim.by('%', 3))),
                    3..5 => (dim.by('-', spare).text, Dim::literal(spare)),
                    5..7 if self.program.risky => {
                        let starts = self.param(&[Dim::literal(2)], INDEX).then("$[1]");
                        let start = if self.random.chance(50) { starts } else { self.param(&[], INDEX) };
                        (start.text, dim.by('-', spare))
                    }
                    5..7 => {
                        let start = self.data(&Scope::default(), INDEX);
                        (format!("{start}.rem_euclid({})", spare + 1), dim.by('-', spare))
                    }
                    _ => (self.amount(0, spare).text, dim.by('-', spare)),
                };
                shape[axis] = len;
                match self.random.chance(50) && !start.contains('[') {
                    true => format!("$[[{before}({start}) as i64..({start}) as i64 + {}]]", shape[axis]),
                    false => format!("$.narrow({written}, {start}, {})", shape[axis]),
                }
            }
        };
        value.then(&form).shaped(shape)
    }

    pub(super) fn movement(&mut self, value: &Value) -> Value {
        let (rank, mut shape) = (value.shape.len(), value.shape.clone());
        let (axis, can_grow) = (self.random.below(rank), volume(&shape) * 2 <= self.budget);
        let ty = (value.elem, value.class.kind());
        let mut class = value.class;
        let form = match self.random.below(100) {
            0..22 => {
                shape = self.reshaped(shape, axis);
                match self.random.chance(10) {
                    true => {
                        format!("({{ let size = {}; $.reshape([size, {}]) }})", shape[0], list(&shape[1..]))
                    }
                    false => format!("$.reshape([{}])", list(&shape)),
                }
            }
            22..36 if can_grow => {
                let mut amounts = vec!["(0, 0)".to_owned(); rank];
                for axis in [axis, rank - 1] {
                    let [before, after] =
                        [(); 2].map(|()| self.amount(0, self.random.pick(&[1, 2, 2, 3, 9])));
                    amounts[axis] = format!("({before}, {after})");
                    shape[axis] = value.shape[axis].with('+', &before.with('+', &after));
                }
                if self.random.chance(35) && value.shape.iter().all(|dim| dim.least() > 0) {
                    let rule = self.random.pick(&["edge", "wrap", "mirror"]);
                    return value.then(&format!("$.pad_{rule}([{}])", list(amounts))).shaped(shape);
                }
                let fill = self.expr(&Scope::default(), ty, 0);
                class = class.or(fill.class);
                format!("$.pad([{}], {fill})", list(amounts))
            }
            36..46 if can_grow => {
                let mut parts = vec!["$".to_owned()];
                for _ in 0..self.random.between(1, 2) {
                    let mut other = value.shape.clone();
                    if self.random.chance(50) {
                        other[axis] = self.dim(volume(&shape) / shape[axis].greatest().max(1));
                    }
                    let part = self.expr(&Scope::of(&other), ty, self.random.below(2)).filling(&other);
                    (class, shape[axis]) = (class.or(part.class), shape[axis].with('+', &other[axis]));
                    parts.insert(self.random.below(parts.len() + 1), part.text);
                }
                format!("concat({}, [{}])", self.axis(axis, rank), list(parts))
            }
            46..54 if rank > 1 && shape[axis].stretches() => {
                shape.remove(axis);
                format!("$.squeeze({axis})")
            }
            46..54 if rank < 5 => {
                let axis = self.random.below(rank + 1);
                shape.insert(axis, self.dim(volume(&shape)));
                format!("$.unsqueeze({axis}).broadcast([{}])", list(&shape))
            }
            62..67 => format!("({{ let all = $; tensor([{}], |row| all[row]) }})", shape[0]),
            54..62 => "$.contiguous()".to_owned(),
            _ => return self.view(value),
        };
        value.then(&form).shaped(shape).classed(class)
    }

    /// Another shape with as many elements, which differs near this axis.
    fn reshaped(&self, mut shape: Vec<Dim>, axis: usize) -> Vec<Dim> {
        let dim = shape[axis].clone();
        let divisor =
            [4, 3, 2].into_iter().find(|divisor| dim.values.iter().all(|value| value % divisor == 0));
        match (self.random.below(3), divisor) {
            (0, Some(divisor)) if shape.len() < 5 => {
                shape[axis] = dim.by('/', divisor);
                shape.insert(axis + self.random.below(2), Dim::literal(divisor));
            }
            (1, _) if axis > 0 => {
                shape.remove(axis);
                shape[axis - 1] = shape[axis - 1].with('*', &dim);
            }
            _ if shape.len() == 1 => shape.insert(self.random.below(2), Dim::literal(1)),
            _ => shape = self.random.order(shape.len()).into_iter().map(|axis| shape[axis].clone()).collect(),
        }
        shape
    }
}
