//! The shapes of computation that the optimiser treats specially, which chance alone would rarely write.

use morok_core::scalar::Elem;

use super::{Generator, Scope, Type};
use crate::value::{Class, Dim, Kind, Value, list, volume, whole_limit};

impl Generator {
    /// A tensor of exactly this shape: stored, transposed or computed.
    fn operand(&mut self, shape: &[Dim], ty: Type) -> Value {
        let scope = Scope::of(shape);
        let mut value = self.data(&scope, ty);
        if value.shape != shape && self.random.chance(85) {
            value = self.param(shape, ty);
        }
        if self.random.chance(25) {
            value = self.operation(&scope, value, ty.1, 0);
        }
        value.filling(shape)
    }

    fn with_epilogue(&mut self, mut value: Value, kind: Kind) -> Value {
        for _ in 0..self.random.pick(&[0, 0, 1, 2]) {
            value = self.operation(&Scope::of(&value.shape), value, kind, 0);
        }
        value
    }

    /// A product of the last axes of `source` with a vector or a matrix, in one of its spellings.
    pub(super) fn contraction(&mut self, source: &Value) -> Value {
        let (ty, rank) = (self.summable_type(source), source.shape.len());
        let (outer, inner) = (&source.shape[..rank - 1], &source.shape[rank - 1]);
        let terms = inner.greatest();
        let mut left = source.clone().converted(ty.0, ty.1);
        if self.random.chance(25) {
            left = self.operation(&Scope::of(&left.shape), left, ty.1, 0);
        }
        let batch = if rank > 2 && self.random.chance(50) { rank - 2 } else { 0 };
        // A product is cheap for its number of terms.
        let columns =
            self.shape(usize::from(batch > 0 || self.random.chance(85)), volume(&source.shape).div_ceil(4));
        let right = self.operand(&[&outer[..batch], std::slice::from_ref(inner), &columns].concat(), ty);
        let (left, right) = (left.factor(terms), right.factor(terms));
        let mut class = left.clone().shaped(Vec::new()).times(right.clone().shaped(Vec::new())).summed(terms);

        let shape = [outer, &columns].concat();
        let text = match self.random.below(10) {
            0..2 => {
                let (rows, column) = (&"abcdefg"[..rank - 1], &"z"[..columns.len()]);
                format!("einsum(\"{rows}y,{}y{column}->{rows}{column}\", {left}, {right})", &rows[..batch])
            }
            2..6 if !shape.is_empty() => {
                let (left, right) = (self.bind(left), self.bind(right));
                let (scope, names) = self.enter(&Scope::default(), &shape);
                let (scope, k) = self.enter(&scope, std::slice::from_ref(inner));
                let (rows, column) = names.split_at(rank - 1);
                let a = left.then(&format!("$[[{}]]", list([rows, &k].concat()))).shaped(Vec::new());
                let b = right
                    .then(&format!("$[[{}]]", list([&rows[..batch], &k, column].concat())))
                    .shaped(Vec::new());
                let term = match self.random.below(10) {
                    0..2 => a.plus('-', b).factor(terms).squared(),
                    2..4 => a.times(b).then(&format!(
                        "(if {} {{ $ }} else {{ {} }})",
                        self.condition(&scope, 0),
                        Value::number(ty.0, 0)
                    )),
                    _ => a.times(b),
                };
                class = term.summed(terms);
                format!("tensor([{}], |{}| sum([{inner}], |{}| {term}))", list(&shape), list(&names), k[0])
            }
            _ => format!("{left}.matmul({right})"),
        };
        self.with_epilogue(Value::scalar(text, ty.0, class).shaped(shape), ty.1)
    }

    /// An `einsum` of one to three operands, with diagonals, an implied result and `...`.
    pub(super) fn einsum(&mut self, source: &Value) -> Value {
        let ty = self.summable_type(source);
        // The extent of each letter, and the letters of each operand.
        let (mut dims, mut operands) = (Vec::<Dim>::new(), vec![Vec::new()]);
        for dim in &source.shape {
            let same = dims.iter().position(|other| other == dim).filter(|_| self.random.chance(30));
            operands[0].push(same.unwrap_or(dims.len()));
            dims.extend(same.is_none().then(|| dim.clone()));
        }
        for _ in 0..self.random.pick(&[0, 1, 1, 1, 2]) {
            let mut letters = self.random.order(dims.len());
            letters.truncate(self.random.between(1, 3) as usize);
            if dims.len() < 8 && self.random.chance(50) {
                letters.insert(self.random.below(letters.len() + 1), dims.len());
                dims.push(self.dim(volume(&dims).div_ceil(2)));
            }
            operands.push(letters);
        }
        let uses = |letter: usize| operands.iter().flatten().filter(|&&other| other == letter).count();
        let is_implied = self.random.chance(25);
        let kept: Vec<usize> = match is_implied {
            true => (0..dims.len()).filter(|&letter| uses(letter) == 1).collect(),
            false => self.random.order(dims.len()).into_iter().filter(|_| self.random.chance(55)).collect(),
        };
        let shape_of = |letters: &[usize]| Vec::from_iter(letters.iter().map(|&letter| dims[letter].clone()));
        let terms =
            volume(&shape_of(&Vec::from_iter((0..dims.len()).filter(|letter| !kept.contains(letter)))));
        // A GPU may round a product of two operands, as an operand of the third.
        let limit = (whole_limit(ty.0) / terms.next_power_of_two() as f64).cbrt().min(16.0);
        let mut values = vec![source.clone().converted(ty.0, ty.1).within(limit)];
        values.extend(operands[1..].iter().map(|letters| self.operand(&shape_of(letters), ty).within(limit)));
        let product = values[1..].iter().fold(values[0].class, |class, value| class.times(ty.0, value.class));
        let class = values[0].clone().classed(product).summed(terms);

        let spell = |letters: &[usize]| {
            String::from_iter(letters.iter().map(|&letter| char::from(b'a' + letter as u8)))
        };
        let mut specification = operands.iter().map(|letters| spell(letters)).collect::<Vec<_>>().join(",");
        if !is_implied {
            specification += &format!("->{}", spell(&kept));
        }
        if kept.contains(&0) && uses(0) == 1 && self.random.chance(40) {
            specification = specification.replace('a', "...");
        }
        Value::scalar(format!("einsum(\"{specification}\", {})", list(values)), ty.0, class)
            .shaped(shape_of(&kept))
    }

    /// A product or a running sum that meets infinities and NaNs. Under a mask they must show whatever the tiles are.
    pub(super) fn special_sums(&mut self, source: &Value) -> Value {
        let ty = (self.random.pick(&[Elem::F32, Elem::F32, Elem::F64, Elem::F16, Elem::Bf16]), Kind::Exact);
        let (mut left, rank) = (self.operand(&source.shape, ty).tamed(4.0), source.shape.len());
        if self.random.chance(25) {
            return left.then(&format!("($.cumsum({}) + 0.0)", self.random.below(rank)));
        }
        if rank > 1 && self.random.chance(50) {
            let (mask, shape) = (
                self.random.pick(&["k <= i", "k > i + 1", "k <= i && k + 3 > i"]),
                &source.shape[rank - 2..],
            );
            left = left.then(&format!("select(tensor([{}], |i, k| {mask}), $, 0.0)", list(shape)));
        }
        let columns = self.shape(usize::from(self.random.chance(85)), volume(&source.shape).div_ceil(4));
        let right = self.operand(&[&source.shape[rank - 1..], &columns].concat(), ty).tamed(4.0);
        left.named(format!("({left}.matmul({right}) + 0.0)"))
            .shaped([&source.shape[..rank - 1], &columns].concat())
    }

    /// Compares a value that rounds with itself, read in other loops. However it rounds, the answers are exact.
    pub(super) fn self_comparison(&mut self, source: &Value) -> Value {
        let (elem, rank) = (self.random.pick(&[Elem::F32, Elem::F32, Elem::F64]), source.shape.len());
        let terms = self.operand(&source.shape, (elem, Kind::Whole)).within(64.0);
        let value = self.random.pick(&[
            "x * 0.37 + x.flip(@) * 0.11",
            "(x * 0.37).tanh() * x - x",
            "(x * 0.05).softmax(@)",
            "(x * 0.37).sum_keepdim(@).broadcast(#)",
            "(x * x.flip(@)).mean_keepdim(@) * 0.37 + x",
            "(x * 0.0001 + 1.0).prod_keepdim(@).broadcast(#)",
            "(x * 0.37).cumsum(@) * 0.11 + x",
        ]);
        let value = value.replace('@', &self.random.below(rank).to_string());
        let value = value.replace('#', &format!("[{}]", list(&source.shape)));
        let comparison = self.random.pick(&[
            "y == y.max_keepdim(@)",
            "y == y.min_keepdim(@)",
            "y == y.contiguous()",
            "y.flip(@) == y.flip(@).contiguous()",
        ]);
        let (axis, mut shape) = (self.random.below(rank), source.shape.clone());
        let reduction = if comparison.contains("keepdim") { "any" } else { "all" };
        let answer = format!("({comparison}).{reduction}_keepdim(@)").replace('@', &axis.to_string());
        shape[axis] = Dim::literal(1);
        terms.then(&format!("({{ let x = $; let y = {value}; {answer} }})")).typed(Elem::Bool).shaped(shape)
    }

    /// More parts than are chosen among at each element.
    pub(super) fn many_parts(&mut self, source: &Value) -> Value {
        let (axis, count) = (self.random.below(source.shape.len()), self.random.between(17, 20) as usize);
        let parts = (0..count).map(|_| self.random.pick(&["x", "x", "x.flip(0)", "x.flip(-1)"]));
        let mut shape = source.shape.clone();
        shape[axis] = shape[axis].by('*', count);
        source.then(&format!("({{ let x = $; concat({axis}, [{}]) }})", list(parts))).shaped(shape)
    }

    /// A weighted sum over a window of the last one or two axes, written out or as a reduction.
    pub(super) fn stencil(&mut self, source: &Value) -> Value {
        let (ty, rank) = (self.summable_type(source), source.shape.len());
        let first = rank - self.random.between(1, rank.min(2) as i64) as usize;
        let window: Vec<Dim> =
            (first..rank).map(|_| Dim::literal(self.random.pick(&[2, 3, 3, 3, 5]))).collect();
        let fits =
            source.shape[first..].iter().zip(&window).all(|(dim, width)| dim.least() + 1 >= width.least());
        let (is_padded, stride) = (!fits || self.random.chance(40), self.random.pick(&[1, 1, 1, 2]));
        let mut shape = source.shape.clone();
        for (dim, width) in shape[first..].iter_mut().zip(&window) {
            *dim = dim.by('-', if is_padded { 0 } else { width.least() - 1 }).by('/', stride);
        }
        let (scope, names) = self.enter(&Scope::default(), &shape);
        let outside = self.literal((source.elem, source.class.kind()));
        let tap = |offsets: &[String]| {
            let shifted = names[first..].iter().zip(offsets);
            let shifted = shifted
                .map(|(index, offset)| format!("{stride} * {index} + {offset} - {}", u8::from(is_padded)));
            let place = list(names[..first].iter().cloned().chain(shifted));
            let form = if is_padded {
                format!("$.get([{place}]).unwrap_or({outside})")
            } else {
                format!("$[[{place}]]")
            };
            source
                .then(&form)
                .shaped(Vec::new())
                .classed(source.class.or(outside.class))
                .converted(ty.0, ty.1)
        };
        let body = if volume(&shape) * volume(&window) > 4 * self.budget || self.random.chance(50) {
            let mut taps = (0..self.random.between(2, 5)).map(|_| {
                tap(&window
                    .iter()
                    .map(|width| self.random.below(width.least()).to_string())
                    .collect::<Vec<_>>())
            });
            let first = taps.next().expect("there are at least two taps");
            taps.fold(first, |sum, tap| sum.plus(self.random.pick(&['+', '+', '-']), tap))
        } else {
            let (_, offsets) = self.enter(&scope, &window);
            let weight = self.param(&window, ty).then(&format!("$[[{}]]", list(&offsets))).shaped(Vec::new());
            let term = tap(&offsets).times(weight).addend(volume(&window));
            term.then(&format!("sum([{}], |{}| $)", list(&window), list(&offsets)))
                .classed(term.summed(volume(&window)))
        };
        self.with_epilogue(self.tabulated(&body, &names, &shape), ty.1)
    }

    /// Reduces an axis, and broadcasts the result back over it, once or more.
    pub(super) fn row_wise(&mut self, source: &Value) -> Value {
        let rank = source.shape.len();
        let axis = if self.random.chance(70) { rank - 1 } else { self.random.below(rank) };
        let (ty, mut rows) = (self.summable_type(source), source.clone());
        for _ in 0..self.random.between(1, 2) {
            rows = self.bind(rows.converted(ty.0, ty.1));
            let mut reduction = self.reduction(ty, &source.shape[axis..=axis]);
            while reduction.name.starts_with("arg") {
                reduction = self.reduction(ty, &source.shape[axis..=axis]);
            }
            let terms = if self.random.chance(40) { rows.clone().squared() } else { rows.clone() };
            let total =
                reduction.of(terms, &format!("$.{}_keepdim({})", reduction.name, self.axis(axis, rank)));
            rows = if self.random.chance(70) { rows.plus('-', total) } else { rows.times(total) };
        }
        self.with_epilogue(rows, ty.1)
    }

    /// A softmax, which may be masked and may go on into a product, as in attention.
    pub(super) fn softmax(&mut self, source: &Value) -> Value {
        let elem = if source.elem == Elem::F64 { Elem::F64 } else { Elem::F32 };
        let multiplies = source.shape.len() > 1 && self.random.chance(40);
        let scores = if multiplies { self.contraction(source) } else { source.clone() };
        let mut scores = scores.converted(elem, Kind::Near).within(8.0);
        let (rank, error) = (scores.shape.len(), scores.class.limits().1);
        let axis = if self.random.chance(75) { rank - 1 } else { self.random.below(rank) };
        let (written, count) = (self.axis(axis, rank), scores.shape[axis].greatest() as f64);
        // The roundings of a difference up to 16, of each exponential and its rescaling, and of the sum.
        let (roundings, error) = (64.0 + count, error + self.laxity());
        if self.random.chance(20) {
            return scores.then(&format!("$.log_softmax({written})")).classed(Class::near(
                elem,
                32.0,
                3.0 * error,
                roundings,
            ));
        }
        if axis > 0 && axis == rank - 1 && self.random.chance(50) {
            let mask = format!(
                "tensor([{}], |i, j| j <= i + {})",
                list(&scores.shape[rank - 2..]),
                self.random.below(3)
            );
            scores = scores.then(&format!("select({mask}, $, {elem}::NEG_INFINITY)"));
        }
        let weights = scores.then(&format!("$.softmax({written})")).classed(Class::near(
            elem,
            1.0,
            3.0 * error,
            roundings,
        ));
        if self.random.chance(50) { self.contraction(&weights) } else { weights }
    }
}
