//! Spellings that graph rules and loop shapes give a normal form, and near misses of those.

use morok_core::graph::MAX_RANK;
use morok_core::scalar::Elem;

use super::loops::Reduction;
use super::{Generator, Scope, Type};
use crate::program::Passing;
use crate::value::{Dim, Kind, Value, list, volume};

impl Generator {
    /// Adds a statement of one such kind.
    pub(super) fn normal_form(&mut self) {
        let choice = self.random.below(31);
        let source = self.tensor(if (13..21).contains(&choice) { 2 } else { 1 });
        let value = match choice {
            0..4 => self.windows(&source),
            4..6 => self.phases(&source),
            6..8 if source.shape.len() < MAX_RANK => self.convolution(&source),
            8..10 => return self.update(&source),
            10 => self.narrow_sum(&source),
            11 => self.search(&source),
            12 | 13 => self.nested_sums(&source),
            14 | 15 => self.pairs_of_rows(&source),
            16 | 17 => self.masked_product(&source),
            18 | 19 => self.recurrence(&source),
            20 => self.byte_product(&source),
            23 => self.upsampled(&source),
            24 => self.lookup(&source),
            21 | 22 => self.chained_scans(&source),
            25..29 => self.chain(),
            _ => return self.groups(&source),
        };
        self.bind(value);
    }

    /// A reduction that gives the type of its terms.
    pub(super) fn plain_reduction(&self, ty: Type, extents: &[Dim]) -> Reduction {
        let mut reductions = std::iter::repeat_with(|| self.reduction(ty, extents));
        reductions.find(|reduction| !reduction.name.starts_with("arg")).expect("there is no end to them")
    }

    /// Reads a tensor at places that may be past the ends of its last axes, under one of the rules for edges.
    fn beyond_edges(&mut self, source: &Value, inside: &[String], places: &[String]) -> Value {
        let axes = &source.shape[inside.len()..];
        let rule =
            self.random.pick(&["$.clamp(0, # - 1)", "$.max(0).min(# - 1)", "$.rem_euclid(#)", "$.abs() % #"]);
        if axes.iter().any(|dim| dim.least() == 0) || self.random.chance(35) {
            let outside = self.literal((source.elem, source.class.kind()));
            let form = format!("$.get([{}]).unwrap_or({outside})", list([inside, places].concat()));
            return source.then(&form).shaped(Vec::new()).classed(source.class.or(outside.class));
        }
        let kept = |(place, dim): (&String, &Dim)| {
            rule.replace('$', &format!("({place})")).replace('#', &format!("({dim} as i64)"))
        };
        let all = inside.iter().cloned().chain(places.iter().zip(axes).map(kept));
        source.then(&format!("$[[{}]]", list(all))).shaped(Vec::new())
    }

    /// Windows over one or two of the last axes of a tensor: the outer indices, the window, its indices, and an element.
    fn sliding(&mut self, source: &Value, lengths: &[usize]) -> (Vec<String>, Vec<Dim>, Vec<String>, Value) {
        let rank = source.shape.len();
        let first = rank - self.random.between(1, rank.min(2) as i64) as usize;
        let mut window = Vec::new();
        for _ in first..rank {
            let most = (8 * self.budget / volume(&source.shape) / volume(&window)).max(2);
            let length = self.random.pick(lengths).min(most);
            window.push(self.amount(if self.random.chance(30) { 0 } else { length }, length));
        }
        let (scope, names) = self.enter(&Scope::default(), &source.shape);
        let (_, taps) = self.enter(&scope, &window);
        let place = |(index, tap): (&String, &String)| {
            format!("{index} {} {tap} - {}", self.random.pick(&['+', '+', '-']), self.random.below(4))
        };
        let places: Vec<String> = names[first..].iter().zip(&taps).map(place).collect();
        let element = self.beyond_edges(source, &names[..first], &places);
        (names, window, taps, element)
    }

    /// A sum or an extreme over each window.
    fn windows(&mut self, source: &Value) -> Value {
        let order = self.random.order(source.shape.len());
        let source = if self.random.chance(30) { source.permuted(&order) } else { source.clone() };
        let (names, window, taps, element) =
            self.sliding(&source, &[1, 2, 3, 3, 4, 5, 7, 9, 24, 33, 50, 131]);
        let reduction = self.plain_reduction(self.type_after(&source), &window);
        let form = format!("{}([{}], |{}| $)", reduction.name, list(&window), list(&taps));
        let body = reduction.of(element.converted(reduction.terms.0, reduction.terms.1), &form);
        self.tabulated(&body, &names, &source.shape)
    }

    /// Several weighted sums over each window.
    fn convolution(&mut self, source: &Value) -> Value {
        let ty = self.summable_type(source);
        let (mut names, window, taps, element) = self.sliding(source, &[2, 3, 3, 4, 5]);
        let filters = self.dim((volume(&source.shape) * volume(&window)).div_ceil(16));
        let (filter, terms) = (self.name("i"), volume(&window));
        let weights = self.param(&[std::slice::from_ref(&filters), &window].concat(), ty);
        let weight = weights.then(&format!("$[[{filter}, {}]]", list(&taps))).shaped(Vec::new());
        let term = element.converted(ty.0, ty.1).times(weight).addend(terms);
        let sum =
            term.then(&format!("sum([{}], |{}| $)", list(&window), list(&taps))).classed(term.summed(terms));
        let (mut shape, at) = (source.shape.clone(), self.random.below(names.len() + 1));
        shape.insert(at, filters);
        names.insert(at, filter);
        let all = self.tabulated(&sum, &names, &shape);
        if volume(&shape) <= self.budget { all } else { self.total(all, at) }
    }

    /// A weighted sum over the last axis of a tensor, with zeros put between its elements.
    fn upsampled(&mut self, source: &Value) -> Value {
        let (ty, rank) = (self.summable_type(source), source.shape.len());
        let (step, taps) = (self.random.pick(&[2, 2, 3]), Dim::literal(self.random.pick(&[1, 2, 3, 4, 5])));
        let (scope, mut names) = self.enter(&Scope::default(), &source.shape);
        let (_, tap) = self.enter(&scope, std::slice::from_ref(&taps));
        let place = format!(
            "({} {} {} + {})",
            names[rank - 1],
            self.random.pick(&['+', '-']),
            tap[0],
            self.random.below(3)
        );
        let index = std::mem::replace(&mut names[rank - 1], format!("{place} / {step}"));
        let zero = Value::number(ty.0, 0);
        let element = self
            .param(&source.shape, ty)
            .then(&format!("$.get([{}]).unwrap_or({zero})", list(&names)))
            .shaped(Vec::new());
        let weight =
            self.param(std::slice::from_ref(&taps), ty).then(&format!("$[{}]", tap[0])).shaped(Vec::new());
        let kept = format!("(if {place} % {step} == 0 {{ $ }} else {{ {zero} }})");
        let term = if self.random.chance(50) {
            element.then(&kept).times(weight)
        } else {
            element.times(weight).then(&kept)
        };
        let term = term.addend(taps.greatest());
        names[rank - 1] = index;
        let sum = term.then(&format!("sum([{taps}], |{}| $)", tap[0])).classed(term.summed(taps.greatest()));
        sum.then(&format!("tensor([{}], |{}| $)", list(&source.shape), list(&names)))
            .shaped(source.shape.clone())
    }

    /// A small table, read at subscripts from data, some of which may miss it.
    fn lookup(&mut self, source: &Value) -> Value {
        let (length, ty) = (self.random.pick(&[1, 3, 8, 16, 17, 40, 64, 100, 256]), self.sharp_type());
        let table = self.param(&[Dim::literal(length)], ty);
        let at =
            self.param(&source.shape, (self.random.pick(&[Elem::U8, Elem::U16, Elem::U32]), Kind::Exact));
        let outside = self.literal(ty);
        let read = match self.random.chance(50) {
            true => format!("$[t as i64 % {length}]"),
            false => format!("$.get([t as i64 % {} - 1]).unwrap_or({outside})", length + 2),
        };
        table
            .then(&format!("{at}.map(|t| {read})"))
            .classed(table.class.or(outside.class))
            .shaped(source.shape.clone())
    }

    /// A tensor reduced along an axis.
    pub(super) fn total(&mut self, value: Value, axis: usize) -> Value {
        let mut shape = value.shape.clone();
        let reduction = self.plain_reduction((value.elem, value.class.kind()), &[shape.remove(axis)]);
        reduction.of(value, &format!("$.{}_axis({axis})", reduction.name)).shaped(shape)
    }

    /// An axis that is stretched, thinned, or woven from copies of itself, and may then be reduced.
    fn phases(&mut self, source: &Value) -> Value {
        let rank = source.shape.len();
        let axis = if self.random.chance(70) { rank - 1 } else { self.random.below(rank) };
        let (dim, by) = (&source.shape[axis], self.random.pick(&[2, 2, 3, 4, 8]));
        let (_, names) = self.enter(&Scope::default(), &source.shape);
        let (index, mut shape) = (&names[axis], source.shape.clone());
        let read = |place: String| {
            let all = names.iter().map(|name| if name == index { &place } else { name });
            source.then(&format!("$[[{}]]", list(all))).shaped(Vec::new())
        };
        let offset = self.random.below(by);
        let body = match self.random.below(4) {
            0 => read(format!("({index} + {offset}) / {by} % {dim}")),
            1 => read(format!("{index} / {by}")),
            2 if volume(&shape) * by <= self.budget => {
                shape[axis] = dim.by('*', by);
                let [own, other] =
                    [format!("{index} / {by}"), format!("{dim} - 1 - {index} / {by}")].map(read);
                own.join(&format!("(if {index} % {by} == {offset} {{ $ }} else {{ # }})"), &other)
            }
            _ => {
                shape[axis] = dim.by('/', by);
                read(format!("{by} * {index} + {offset}"))
            }
        };
        let all = body.then(&format!("tensor([{}], |{}| $)", list(&shape), list(&names))).shaped(shape);
        if self.random.chance(30) { self.total(all, axis) } else { all }
    }

    /// A scatter that is added to a parameter, or taken from one.
    fn update(&mut self, source: &Value) {
        let terms = self.scatter_add(source);
        let terms = if terms.class.limits().0 <= 1e6 { terms } else { terms.within(1024.0) };
        let (number, target) =
            (self.program.params.len(), self.param(&terms.shape, (terms.elem, terms.class.kind())));
        let (class, param) =
            (target.clone().plus('+', terms.clone()).class, &mut self.program.params[number]);
        (self.values[number].class, param.written, param.passing) = (class, Some(class), Passing::Tensor);
        self.push(format!("*{target} {} {terms};", self.random.pick(&["+=", "-="])), Vec::new());
    }

    /// Sums of narrow integers or of their products, in a wider type.
    fn narrow_sum(&mut self, source: &Value) -> Value {
        let wide = self.random.pick(&[Elem::I32, Elem::I32, Elem::U32, Elem::I64, Elem::U16]);
        let [a, b] = [(); 2].map(|()| {
            let narrow = self.random.pick(&[Elem::U8, Elem::I8, Elem::I16, Elem::U16]);
            self.param(&source.shape, (narrow, Kind::Exact)).converted(wide, Kind::Exact)
        });
        let term = a.join(
            self.random.pick(&["$", "($ * #)", "($ * #)", "(($ - #) * ($ - #))", "($.max(#) - $.min(#))"]),
            &b,
        );
        let shape = source.shape[..source.shape.len() - 1].to_vec();
        if self.random.chance(50) {
            term.then("$.sum_axis(-1)").shaped(shape)
        } else {
            term.then("$.sum()").shaped(Vec::new())
        }
    }

    /// Scans of scans, most of them along one axis, which may then be reduced along it.
    fn chained_scans(&mut self, source: &Value) -> Value {
        let rank = source.shape.len();
        let axis = self.random.below(rank);
        let first = self.scan_along(source, axis);
        let first = self.bind(first);
        let mut value =
            self.scan_along(&first, if self.random.chance(80) { axis } else { self.random.below(rank) });
        if value.elem == first.elem && value.elem != Elem::Bool && value.class.kind() == first.class.kind() {
            value = value.plus('-', first);
        }
        if self.random.chance(40) {
            let (_, names) = self.enter(&Scope::default(), &value.shape);
            let (mut places, order) = (names.clone(), self.random.order(rank));
            if self.random.chance(50) {
                places[axis] = format!("{} - 1 - {}", value.shape[axis], names[axis]);
            }
            let (shape, names) = order
                .iter()
                .map(|&at| (value.shape[at].clone(), names[at].clone()))
                .unzip::<_, _, Vec<_>, Vec<_>>();
            let element = self.bind(value).then(&format!("$[[{}]]", list(places)));
            return element.then(&format!("tensor([{}], |{}| $)", list(&shape), list(names))).shaped(shape);
        }
        if self.random.chance(70) { self.total(value, axis) } else { value }
    }

    /// Scatters of several types to the same few places, or to runs of places that overlap.
    fn groups(&mut self, source: &Value) {
        let (scope, names) = self.enter(&Scope::default(), &source.shape);
        let mut places = Dim::literal(self.random.pick(&[1, 2, 3, 5]));
        let mut place = self.safe_subscript(&scope, &places);
        if let ([.., rows, columns], [.., row, column]) = (&source.shape[..], &names[..])
            && self.random.chance(40)
        {
            let hop = self.random.pick(&[0, 1, 2, 5]);
            (places, place) = (rows.by('*', hop).with('+', columns), format!("{row} * {hop} + {column}"));
        }
        let count = volume(&source.shape);
        for _ in 0..self.random.between(1, 3) {
            let (elem, kind) = self.summable_type(source);
            let term = self.element(&scope, source).converted(elem, kind).addend(count);
            let form = format!(
                "scatter_add([{places}], [{}], |{}| ([{place}], $))",
                list(&source.shape),
                list(&names)
            );
            self.bind(term.then(&form).classed(term.summed(count)).shaped(vec![places.clone()]));
        }
    }

    /// An `any` or an `all` that few elements or none decide.
    fn search(&mut self, source: &Value) -> Value {
        let numbers = self.param(&source.shape, (Elem::I32, Kind::Exact));
        let (modulus, (test, name)) =
            (self.random.pick(&[7, 101, 997]), self.random.pick(&[("==", "any"), ("!=", "all")]));
        let found = numbers.then(&format!("($ % {modulus} {test} 5)")).typed(Elem::Bool);
        let shape = source.shape[..source.shape.len() - 1].to_vec();
        match self.random.chance(50) {
            true => found.then(&format!("$.{name}_axis(-1)")).shaped(shape),
            false => found.then(&format!("$.{name}()")).shaped(Vec::new()),
        }
    }

    /// Reductions of reductions, of which some are the same kind.
    fn nested_sums(&mut self, source: &Value) -> Value {
        let (elem, kind) = self.summable_type(source);
        let mut value = source.clone().converted(elem, kind);
        while !value.shape.is_empty() && self.random.chance(85) {
            value = self.total(value.clone(), self.random.below(value.shape.len()));
        }
        value
    }

    /// A scan along any axis, forwards or backwards, and an operation on its results.
    fn recurrence(&mut self, source: &Value) -> Value {
        let flip = format!("$.flip({})", self.random.below(source.shape.len()));
        let flip = if self.random.chance(30) { &flip } else { "$" };
        let steps = self.scan_axis(&source.then(flip)).then(flip);
        self.operation(&Scope::of(&steps.shape), steps.clone(), steps.class.kind(), 0)
    }
}
