//! Everything that binds an index: `tensor`, reductions, folds, scans and `scatter_add`.

use morok_core::scalar::Elem;

use super::{Generator, INDEX, Scope, Type};
use crate::value::{Class, Dim, Kind, Value, list, tuple, volume};

/// The bound of an accumulator that holds whole numbers.
const ACCUMULATOR_BOUND: f64 = 64.0;

/// A reduction whose result does not depend on the order of its terms.
pub(super) struct Reduction {
    pub name: &'static str,
    /// The type to generate its terms in.
    pub terms: Type,
    extents: Vec<Dim>,
}

impl Reduction {
    /// Reduces `term`, by a form that has `$` for it.
    pub fn of(&self, term: Value, form: &str) -> Value {
        let count = volume(&self.extents);
        if matches!(self.name, "sum" | "prod") && term.elem.is_float() && self.terms.1 == Kind::Exact {
            return term.tamed(if self.name == "sum" { 8.0 } else { 1.0 }).then(form).then("($ + 0.0)");
        }
        let term = match self.name {
            "sum" | "mean" => term.addend(count),
            "prod" => term.within(if count > 10 { 1.0 } else { 2.0 }),
            _ => term,
        };
        let (total, (bound, error)) = (term.then(form), term.class.limits());
        let total = match self.name {
            "argmax" | "argmin" => return total.typed(Elem::I64),
            _ if !term.elem.is_float() => return total,
            "sum" => return total.classed(term.summed(count)),
            "prod" => return total.classed(Class::whole(bound.powi(count.min(10) as i32))),
            // Either zero may win.
            _ if term.class == Class::Exact => return total.then("($ + 0.0)"),
            "mean" => total.classed(Class::near(term.elem, bound, error, count as f64 + 1.0)),
            _ => total,
        };
        let may_be_empty = self.extents.iter().any(|dim| dim.least() == 0);
        if may_be_empty { total.then(&format!("$.max(-{bound:?}).min({bound:?})")) } else { total }
    }
}

impl Generator {
    /// A reduction over these extents that gives this type.
    pub(super) fn reduction(&self, (elem, kind): Type, extents: &[Dim]) -> Reduction {
        let has_best =
            matches!(extents, [dim] if dim.least() > 0 || (self.program.risky && !dim.is_literal()));
        let (names, terms): (&[_], _) = match kind {
            _ if elem == Elem::Bool => (&["any", "all"], (elem, kind)),
            _ if elem == Elem::I64 && has_best && self.random.chance(60) => {
                let terms = self.sharp_type();
                (&["argmax", "argmin"], if terms.0 == Elem::Bool { INDEX } else { terms })
            }
            Kind::Exact if elem.is_float() => {
                (&["max", "min", "max", "min", "sum", "sum", "prod"], (elem, kind))
            }
            // The mean of nothing is a NaN.
            Kind::Near if self.program.fast_math && extents.iter().any(|dim| dim.least() == 0) => {
                (&["sum"], (elem, kind))
            }
            Kind::Near => (&["sum", "sum", "mean", "max", "min"], (elem, kind)),
            _ => (&["sum", "sum", "sum", "sum", "prod", "max", "min"], (elem, kind)),
        };
        Reduction { name: self.random.pick(names), terms, extents: extents.to_vec() }
    }

    /// The scope inside loops over these extents, and the names of their indices.
    pub(super) fn enter(&mut self, scope: &Scope, extents: &[Dim]) -> (Scope, Vec<String>) {
        let names: Vec<String> = extents.iter().map(|_| self.name("i")).collect();
        let mut inner = Scope { shape: Vec::new(), ..scope.clone() };
        inner.indices.extend(names.iter().cloned().zip(extents.iter().cloned()));
        (inner, names)
    }

    /// The written extents and their comma, which may be left out if the subscripts so far imply them.
    pub(super) fn extents(&self, names: &[String], extents: impl IntoIterator<Item: ToString>) -> String {
        let is_implied = |name: &String| {
            let mut uses = self.alone.iter().filter(|(index, _)| index == name).peekable();
            uses.peek().is_some() && uses.all(|(_, agrees)| *agrees)
        };
        if names.iter().all(is_implied) && self.random.chance(70) {
            String::new()
        } else {
            format!("[{}], ", list(extents))
        }
    }

    /// An extent for a reduction or a fold, and its text.
    fn loop_extent(&mut self, scope: &Scope) -> (Dim, String) {
        match (self.random.below(100), self.random.recent(&scope.indices)) {
            (0..10, _) if scope.work() * 4 <= self.budget => {
                (Dim::varying(6), format!("{} % 7", self.data(scope, INDEX)))
            }
            (10..22, Some((index, dim))) if scope.work() * dim.greatest() <= self.budget => {
                (Dim::varying(dim.greatest() + 1), format!("{index} + {}", self.random.between(-1, 1)))
            }
            _ => {
                let dim = self.dim(scope.work());
                (dim.clone(), dim.text)
            }
        }
    }

    /// A scalar that takes a loop to compute.
    pub(super) fn looped(&mut self, scope: &Scope, ty: Type, depth: usize) -> Value {
        match self.random.below(100) {
            0..25 => self.fold(scope, ty, depth),
            25..40 => {
                let shape = self.shape(self.random.pick(&[1, 1, 2]), scope.work());
                let reduction = self.reduction(ty, &shape);
                let terms =
                    self.expr(&Scope { shape: shape.clone(), ..scope.clone() }, reduction.terms, depth);
                reduction.of(terms.filling(&shape), &format!("$.{}()", reduction.name)).shaped(Vec::new())
            }
            40..48 => {
                let shape = self.shape(1, scope.work());
                let inner = self.comprehension(scope, &shape, ty, depth);
                self.element(scope, &inner)
            }
            _ => {
                let (mut extents, mut texts) = <(Vec<_>, Vec<_>)>::from_iter([self.loop_extent(scope)]);
                if self.random.chance(20) {
                    extents.push(self.dim(scope.work() * volume(&extents)));
                    texts.push(extents[1].text.clone());
                }
                let reduction = self.reduction(ty, &extents);
                let (inner, names) = self.enter(scope, &extents);
                let term =
                    self.expr(&inner, reduction.terms, depth + 1 - usize::from(inner.indices.len() > 2));
                reduction.of(
                    term,
                    &format!("{}({}|{}| $)", reduction.name, self.extents(&names, texts), list(&names)),
                )
            }
        }
    }

    pub(super) fn comprehension(&mut self, scope: &Scope, shape: &[Dim], ty: Type, depth: usize) -> Value {
        let (inner, names) = self.enter(scope, shape);
        let body = self.expr(&inner, ty, depth);
        self.tabulated(&body, &names, shape)
    }

    /// The tensor of a scalar.
    pub(super) fn tabulated(&self, body: &Value, names: &[String], shape: &[Dim]) -> Value {
        body.then(&format!("tensor({}|{}| $)", self.extents(names, shape), list(names)))
            .shaped(shape.to_vec())
    }

    /// A scalar variable whose class every step must keep to.
    pub(super) fn accumulator(&mut self, (elem, kind): Type) -> Value {
        Value::scalar(
            self.name("a"),
            elem,
            if kind == Kind::Exact { Class::Exact } else { Class::Whole(ACCUMULATOR_BOUND) },
        )
    }

    /// The first value of an accumulator.
    pub(super) fn initial(&mut self, scope: &Scope, accumulator: &Value) -> Value {
        self.expr(scope, (accumulator.elem, accumulator.class.kind()), 0).within(ACCUMULATOR_BOUND)
    }

    /// The next value of an accumulator.
    pub(super) fn step(&mut self, scope: &Scope, accumulator: &Value, depth: usize) -> Value {
        let kind = accumulator.class.kind();
        let step = match accumulator.elem != Elem::Bool && self.random.chance(60) {
            true => self
                .operation(scope, accumulator.clone(), kind, 0)
                .plus('+', self.expr(scope, (accumulator.elem, kind), depth)),
            false => self.operation(scope, accumulator.clone(), kind, depth),
        };
        step.within(ACCUMULATOR_BOUND)
    }

    /// One to three accumulators, the first of this type, and their first values.
    fn accumulators(&mut self, scope: &Scope, ty: Type) -> (Vec<Value>, String) {
        let others = (0..self.random.pick(&[0, 0, 0, 1, 1, 2])).map(|_| self.sharp_type());
        let types: Vec<Type> = [ty].into_iter().chain(others).collect();
        let accumulators: Vec<Value> = types.into_iter().map(|ty| self.accumulator(ty)).collect();
        let initial = tuple(accumulators.iter().map(|accumulator| self.initial(scope, accumulator)));
        (accumulators, initial)
    }

    fn steps(&mut self, scope: &Scope, accumulators: &[Value], depth: usize) -> String {
        let scope = scope.with(accumulators);
        tuple(accumulators.iter().map(|accumulator| self.step(&scope, accumulator, depth)))
    }

    fn fold(&mut self, scope: &Scope, ty: Type, depth: usize) -> Value {
        let (dim, extent) = self.loop_extent(scope);
        let (accumulators, initial) = self.accumulators(scope, ty);
        let (inner, names) = self.enter(scope, std::slice::from_ref(&dim));
        let (pattern, steps) = (tuple(&accumulators), self.steps(&inner, &accumulators, depth));
        let step = format!("|{pattern}, {}| {steps}", names[0]);
        let fold = if self.random.chance(30) {
            let repeats = scope.repeats.max(1) * dim.greatest();
            let exit = self.condition(&Scope { repeats, ..inner.with(&accumulators) }, 0);
            let exit = format!("if {exit} {{ {}; }}", self.random.pick(&["break", "continue"]));
            let (k, assign) = (&names[0], format!("{pattern} = {steps};"));
            let body = self.random.pick(&[format!("{exit} {assign}"), format!("{assign} {exit}"), assign]);
            let whole = match self.random.below(4) {
                0 => format!("for {k} in (0..({extent}) as i64).rev() {{ {body} }}"),
                1 => format!(
                    "let mut next = 0i64; while next < ({extent}) as i64 {{ let {k} = next; next += 1; {body} }}"
                ),
                _ => format!("for {k} in 0..({extent}) as i64 {{ {body} }}"),
            };
            let mutable = tuple(accumulators.iter().map(|accumulator| format!("mut {accumulator}")));
            format!("({{ let {mutable} = {initial}; {whole} {pattern} }})")
        } else if self.random.chance(35) {
            let repeats = scope.repeats.max(1) * dim.greatest();
            let limit = self.condition(&Scope { repeats, ..scope.with(&accumulators) }, 0);
            let moving = self.random.pick(&accumulators).converted(Elem::Bool, Kind::Exact);
            format!("fold_while({extent}, {initial}, |{pattern}| !{moving} || {limit}, {step})")
        } else {
            format!("fold({extent}, {initial}, {step})")
        };
        accumulators[0].named(if accumulators.len() == 1 { fold } else { fold + ".0" })
    }

    pub(super) fn scan(&mut self, source: &Value) {
        let (shape, rank) = (&source.shape, source.shape.len());
        let (outer, mut names) = self.enter(&Scope::default(), &shape[..rank - 1]);
        let (accumulators, initial) = self.accumulators(&outer, self.type_after(source));
        let (inner, last) = self.enter(&outer, &shape[rank - 1..]);
        let initial = format!("|{}| {initial}", list(&names));
        names.extend(last);
        let steps = self.steps(&inner, &accumulators, 1);
        let scan = format!(
            "scan([{}], {initial}, |{}, {}| {steps})",
            list(shape.iter().map(|dim| {
                self.random.pick(&["$", "$", "$", "0..$", "(0..$).rev()"]).replace('$', &dim.text)
            })),
            tuple(&accumulators),
            list(&names)
        );
        let results: Vec<Value> = accumulators.into_iter().map(|value| value.shaped(shape.clone())).collect();
        self.define(&results, |pattern| format!("let {pattern} = {scan};"));
    }

    pub(super) fn scan_axis(&mut self, source: &Value) -> Value {
        self.scan_along(source, self.random.below(source.shape.len()))
    }

    pub(super) fn scan_along(&mut self, source: &Value, axis: usize) -> Value {
        let (written, count) = (self.axis(axis, source.shape.len()), source.shape[axis].greatest());
        if source.class.kind() == Kind::Near || self.random.chance(50) {
            let (elem, kind) = self.summable_type(source);
            let terms = source.clone().converted(elem, kind).addend(count);
            return terms.then(&format!("$.cumsum({written})")).classed(terms.summed(count));
        }
        let accumulator = self.accumulator((source.elem, source.class.kind()));
        let element = source.named(self.name("t")).shaped(Vec::new());
        let initial = self.initial(&Scope::default(), &accumulator);
        let scope = Scope::of(&source.shape).per_element().with(&[accumulator.clone(), element.clone()]);
        let step = self.step(&scope, &accumulator, 1);
        source
            .then(&format!("$.scan_axis({written}, {initial}, |{accumulator}, {element}| {step})"))
            .classed(accumulator.class)
    }

    pub(super) fn scatter_add(&mut self, source: &Value) -> Value {
        let (mut loops, mut texts) =
            (source.shape.clone(), Vec::from_iter(source.shape.iter().map(Dim::to_string)));
        if self.random.chance(20) {
            let (dim, text) = self.loop_extent(&Scope { repeats: volume(&loops), ..Scope::default() });
            loops.push(dim);
            texts.push(text);
        }
        let (scope, names) = self.enter(&Scope::default(), &loops);
        let mut shape = self.shape(self.random.pick(&[1, 1, 2]), 1);
        let mut place = Vec::new();
        for dim in &mut shape {
            if dim.least() == 0 && !scope.indices.iter().any(|index| index.1 == *dim) {
                *dim = dim.by('+', 1);
            }
            place.push(self.safe_subscript(&scope, dim));
        }
        let ((elem, kind), count) = (self.summable_type(source), volume(&loops));
        let term = self.element(&scope, source).converted(elem, kind);
        let term =
            if self.random.chance(50) { self.operation(&scope, term, kind, 0) } else { term }.addend(count);
        let form = format!(
            "scatter_add([{}], {}|{}| ([{}], $))",
            list(&shape),
            self.extents(&names, texts),
            list(&names),
            list(&place)
        );
        term.then(&form).classed(term.summed(count)).shaped(shape)
    }
}
