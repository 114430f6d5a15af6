//! Products that have a normal form or go tile by tile, and near misses of those.

use morok_core::scalar::Elem;

use super::Generator;
use crate::value::{Class, Dim, Kind, Value, list, volume};

impl Generator {
    /// A product of matrices of bytes, or of some of their bits. Its terms may come in groups.
    pub(super) fn byte_product(&mut self, source: &Value) -> Value {
        let [.., rows, terms] = &source.shape[..] else { unreachable!("it has two axes") };
        let columns = self.dim(volume(&[rows.clone(), terms.clone()]).div_ceil(4));
        let group = Dim::literal(self.random.pick(&[1, 1, 4, 8, 6]));
        let [a, b] = [(rows, "i"), (&columns, "j")].map(|(side, index)| {
            let elem = self.random.pick(&[Elem::U8, Elem::I8, Elem::I8, Elem::I16]);
            let mut axes = [(side.clone(), index), (terms.clone(), "b"), (group.clone(), "k")];
            axes.rotate_left(usize::from(self.random.chance(30)));
            let bytes = self.param(&axes.clone().map(|axis| axis.0), (elem, Kind::Exact));
            let bits = self.random.pick(&["$", "$", "$", "($ & 15)", "($ >> 4)", "($ ^ 85)"]);
            bytes
                .then(&format!("$[[{}]]", list(axes.map(|axis| axis.1))))
                .then(bits)
                .shaped(Vec::new())
                .converted(Elem::I32, Kind::Exact)
                .then(self.random.pick(&["$", "$", "($ - 8)", "($ - 128)"]))
        });
        let sum = match self.random.chance(50) {
            true => format!("sum([{terms}, {group}], |b, k| $ * #)"),
            false => format!("sum([{terms}], |b| (b as i32 + 2) * sum([{group}], |k| $ * #))"),
        };
        a.join(&format!("tensor([{rows}, {columns}], |i, j| {sum})"), &b).shaped(vec![rows.clone(), columns])
    }

    /// A mask on two indices.
    fn index_mask(&self, [i, j]: [&str; 2]) -> String {
        self.random
            .pick(&["# <= $", "# < $", "$ + 1 < #", "(# <= $ && # + 5 > $)", "($ + #) % 3 == 0"])
            .replace('$', i)
            .replace('#', j)
    }

    /// A reduction for each pair of rows, which may not mind their order, and may be wanted only under a mask.
    pub(super) fn pairs_of_rows(&mut self, source: &Value) -> Value {
        let [.., rows, columns] = &source.shape[..] else { unreachable!("it has two axes") };
        let rows = if rows.greatest() * volume(&source.shape) <= 16 * self.budget {
            rows.clone()
        } else {
            self.shape(1, self.budget / 4).remove(0)
        };
        let ty = self.summable_type(source);
        let (matrix, reduction) = (
            self.param(&[rows.clone(), columns.clone()], ty),
            self.plain_reduction(ty, std::slice::from_ref(columns)),
        );
        let [a, b] = ["$[[i, k]]", "$[[j, k]]"].map(|form| matrix.then(form).shaped(Vec::new()));
        let term = match self.random.below(5) {
            0 => a.plus('-', b).squared(),
            1 => a.plus(self.random.pick(&['+', '-']), b),
            2 => a.clone().times(b).plus('+', a),
            _ => a.times(b),
        };
        let mut body = reduction.of(term, &format!("{}([{columns}], |k| $)", reduction.name));
        if self.random.chance(40) {
            body = body.then(&format!(
                "(if {} {{ $ }} else {{ {} }})",
                self.index_mask(["i", "j"]),
                Value::number(ty.0, 0)
            ));
        }
        let all = body.then(&format!("tensor([{rows}, {rows}], |i, j| $)")).shaped(vec![rows.clone(), rows]);
        if volume(&all.shape) <= self.budget { all } else { self.total(all, 1) }
    }

    /// A matrix product that leaves some terms out. If those are infinite or NaN, none may show.
    pub(super) fn masked_product(&mut self, source: &Value) -> Value {
        let [.., rows, inner] = &source.shape[..] else { unreachable!("it has two axes") };
        let is_special = !self.program.fast_math && self.random.chance(60);
        let ty = if is_special {
            (self.random.pick(&[Elem::F32, Elem::F64]), Kind::Exact)
        } else {
            self.summable_type(source)
        };
        let columns = self.dim(volume(&[rows.clone(), inner.clone()]).div_ceil(4));
        let [a, b] = [([rows, inner], "$[[i, k]]"), ([inner, &columns], "$[[k, j]]")].map(|(shape, form)| {
            let element = self.param(&shape.map(Dim::clone), ty).then(form).shaped(Vec::new());
            if is_special { element.tamed(4.0) } else { element }
        });
        let mut conditions = vec![self.index_mask(["i", "k"]), self.index_mask(["j", "k"])];
        conditions.extend([&a, &b].map(|factor| factor.clone().converted(Elem::Bool, Kind::Exact).text));
        let mask = self.random.order(4)[..self.random.between(1, 2) as usize]
            .iter()
            .map(|&at| &conditions[at][..])
            .collect::<Vec<_>>();
        let (mask, term) =
            (mask.join(self.random.pick(&[" && ", " && ", " || "])), a.times(b).addend(inner.greatest()));
        let zero = Value::number(ty.0, 0);
        let sum = format!("(sum([{inner}], |k| if {mask} {{ $ }} else {{ {zero} }}) + {zero})");
        let class = if is_special { Class::Exact } else { term.summed(inner.greatest()) };
        term.then(&format!("tensor([{rows}, {columns}], |i, j| {sum})"))
            .classed(class)
            .shaped(vec![rows.clone(), columns])
    }

    /// A product that is only reduced, along one of its axes or both, or that weighs the rows of another.
    pub(super) fn chain(&mut self) -> Value {
        let ty = (self.random.pick(&[Elem::F32, Elem::F32, Elem::F64]), Kind::Whole);
        let side = self.budget.isqrt().clamp(6, 24);
        let [rows, columns] =
            [(); 2].map(|()| self.amount(if self.random.chance(20) { 1 } else { side / 2 }, side));
        let (columns, depth) =
            (if self.random.chance(40) { rows.clone() } else { columns }, self.amount(4, 6));
        let [a, b] = [&rows, &columns].map(|dim| self.param(&[dim.clone(), depth.clone()], ty).within(2.0));
        let term = a.then("$[[i, k]]").shaped(Vec::new()).times(b.then("$[[j, k]]").shaped(Vec::new()));
        let product = format!("tensor([{rows}, {columns}], |i, j| sum([{depth}], |k| {term}))");
        let scores = term
            .named("s")
            .classed(term.summed(depth.greatest()))
            .shaped(vec![rows.clone(), columns.clone()]);
        let mut along = |scores: &Value, axis: usize| {
            let reduction = self.plain_reduction(ty, &scores.shape[axis..=axis]);
            let rest = reduction.of(scores.clone(), &format!("$.{}_axis({axis})", reduction.name));
            self.total(rest.shaped(vec![scores.shape[1 - axis].clone()]), 0)
        };
        let running = scores.then("$.cumsum(1)").classed(scores.summed(columns.greatest()));
        let (by_rows, by_columns, of_running) = (along(&scores, 1), along(&scores, 0), along(&running, 1));
        let value = match self.random.below(8) {
            0 => by_rows,
            1 | 2 => by_rows.plus('+', by_columns),
            3 => of_running,
            4 => self.reduced(&scores),
            _ => {
                let mask = self
                    .random
                    .pick(&["true", "j <= i", "j <= i + 9", "j == 0 || j % 8 >= 5", "j + 2 >= #"])
                    .replace('#', &columns.to_string());
                let masked = format!(
                    "select(tensor([{rows}, {columns}], |i, j| {mask}), 0.25 * $, {}::NEG_INFINITY)",
                    ty.0
                );
                let roundings = 64.0 + 4.0 * columns.greatest() as f64;
                let weights = scores.then(&masked).then("$.softmax(1)");
                weights
                    .then(&format!("$.matmul({b})"))
                    .classed(Class::near(ty.0, 2.0, 6.0 * self.laxity(), 2.0 * roundings))
                    .shaped(vec![rows, depth])
            }
        };
        value.then(&format!("({{ let s = {product}; $ }})"))
    }
}
