//! The statements of a body.

use morok_core::scalar::Elem;

use super::{Generator, Scope};
use crate::program::Statement;
use crate::value::{Class, Dim, Kind, Value, list, tuple, volume};

impl Generator {
    /// Adds a statement, or a few, that usually build on a recent one.
    pub(super) fn statement(&mut self) {
        let choice = self.random.below(100);
        let source = self.tensor(if (62..74).contains(&choice) && self.random.chance(85) { 2 } else { 1 });
        let (scope, ty) = (Scope::of(&source.shape), self.type_after(&source));
        let value = match choice {
            0..12 => self.operation(&scope, source.converted(ty.0, ty.1), ty.1, self.random.below(3)),
            12..24 => (0..self.random.between(1, 4)).fold(source, |value, _| self.movement(&value)),
            24..38 => {
                let shape = self.shape_after(&source);
                self.comprehension(&Scope::default(), &shape, ty, self.random.between(1, 3) as usize)
            }
            38..40 => return self.tuple_of_tensors(&source),
            40..42 => self.looped(&Scope::default(), ty, 1),
            42..52 => self.reduced(&source),
            52..55 => self.scan_axis(&source),
            55..58 => return self.scan(&source),
            58..62 => self.scatter_add(&source),
            62..71 => self.contraction(&source),
            71..74 => self.softmax(&source),
            74..78 => self.row_wise(&source),
            78..84 => self.stencil(&source),
            84..87 => return self.unrolled(&source),
            87..90 => return self.call(&source),
            _ => return self.write(&source),
        };
        // Later statements may loop over the sizes that this one made.
        let new = value.shape.iter().find(|dim| !self.dims.contains(dim) && dim.text.len() < 20);
        self.dims.extend(new.cloned());
        self.bind(value);
    }

    /// A shape that shares axes with that of `source`, leaving room in the budget for inner loops.
    fn shape_after(&self, source: &Value) -> Vec<Dim> {
        let mut shape = source.shape.clone();
        match self.random.below(10) {
            0..4 if shape.len() > 1 => drop(shape.remove(self.random.below(shape.len()))),
            4 if shape.len() < 4 => {
                shape.insert(self.random.below(shape.len() + 1), self.dim(volume(&shape)))
            }
            5 => shape.reverse(),
            _ => {}
        }
        shape
    }

    fn tuple_of_tensors(&mut self, source: &Value) {
        let shape = self.shape_after(source);
        let (scope, names) = self.enter(&Scope::default(), &shape);
        let shared = self.expr(&scope, self.type_after(source), 2);
        let local = shared.named(self.name("t"));
        let scope = scope.with(std::slice::from_ref(&local));
        let parts = [(); 2].map(|()| self.expr(&scope, self.type_after(&local), 1).shaped(shape.clone()));
        let body = local.named(format!("{{ let {local} = {shared}; {} }}", tuple(&parts)));
        let tensors = self.tabulated(&body, &names, &shape);
        self.define(&parts, |pattern| format!("let {pattern} = {tensors};"));
    }

    fn reduced(&mut self, source: &Value) -> Value {
        let (rank, mut shape) = (source.shape.len(), source.shape.clone());
        let axis = self.random.below(rank);
        let written = self.axis(axis, rank);
        let (extents, suffix) = match self.random.below(10) {
            0..2 => (std::mem::take(&mut shape), "()".to_owned()),
            2..4 => {
                (vec![std::mem::replace(&mut shape[axis], Dim::literal(1))], format!("_keepdim({written})"))
            }
            _ => (vec![shape.remove(axis)], format!("_axis({written})")),
        };
        let finds_position = source.converts_to(Kind::Exact) && self.random.chance(20);
        let reduction =
            self.reduction(if finds_position { super::INDEX } else { self.type_after(source) }, &extents);
        let (elem, kind) = reduction.terms;
        let mut terms = source.clone().converted(elem, kind);
        if self.random.chance(40) {
            terms = self.operation(&Scope::of(&source.shape), terms, kind, 0);
        }
        reduction.of(terms, &format!("$.{}{suffix}", reduction.name)).shaped(shape)
    }

    fn unrolled(&mut self, source: &Value) {
        let scope = Scope::of(&source.shape);
        let state = self.accumulator(self.sharp_type()).shaped(source.shape.clone());
        let initial = self.initial(&scope, &state).filling(&source.shape);
        let counter = Value::scalar(self.name("r"), Elem::I64, Class::Exact);
        let flipped = state.then("$.flip(0)");
        let step = self.step(&scope.with(&[counter.clone(), flipped, state.clone()]), &state, 1);
        let range = format!("{}..{}", self.random.below(2), self.random.between(1, 4));
        self.bind(state.named(format!(
            "{{ let mut {state} = {initial}; for {counter} in {range} {{ {state} = {step}; }} {state} }}"
        )));
    }

    /// A call of a closure, or of a function of scalars, on tensors.
    fn call(&mut self, source: &Value) {
        let ty = self.type_after(source);
        let arguments = [
            source.clone().converted(ty.0, ty.1),
            self.expr(&Scope::of(&source.shape), self.sharp_type(), 1),
        ];
        let params = arguments.clone().map(|argument| argument.named(self.name("p")).shaped(Vec::new()));
        let scope =
            Scope { sealed: self.random.chance(50), ..Scope::of(&source.shape).per_element().with(&params) };
        let body = self.operation(&scope, params[0].clone(), ty.1, 2);
        let name = format!("{}_{}", self.name("call"), self.program.seed);
        let params = list(params.iter().map(|param| format!("{param}: {}", param.elem)));
        let call = body.named(format!("{name}({})", list(&arguments))).shaped(source.shape.clone());
        if scope.sealed {
            self.bind(call);
            let statement = self.program.statements.last_mut().expect("one was just added");
            statement.helper =
                format!("#[morok(helper)]\nfn {name}({params}) -> {} {{\n    {body}\n}}\n", body.elem);
        } else {
            self.bind(call.then(&format!("{{ let {name} = |{params}| {body}; $ }}")));
        }
    }

    /// A write to all or part of a `&mut` parameter, which the right side may read.
    fn write(&mut self, source: &Value) {
        let written = self.program.params.iter().enumerate().filter(|(_, param)| param.written.is_some());
        // Parameters come first among the values, in their order.
        let number = match self.random.recent(written) {
            Some((number, _)) if self.random.chance(60) => number,
            _ => {
                self.param(&source.shape, self.type_after(source));
                self.program.params.len() - 1
            }
        };
        let target = self.values[number].clone();
        let mut place = target.clone();
        for _ in 0..self.random.pick(&[0, 0, 1, 1, 2, 3]) {
            place = self.view(&place);
        }
        let is_wide = matches!(target.elem, Elem::F32 | Elem::F64) && target.class.kind() != Kind::Exact;
        let ty = (
            target.elem,
            if is_wide && !source.converts_to(Kind::Whole) { Kind::Near } else { target.class.kind() },
        );

        let mut overlapping =
            vec![place.clone(), place.then(&format!("$.flip({})", self.random.below(place.shape.len())))];
        overlapping.extend(self.aligned(&place, &place.shape));
        let mut scope =
            Scope::of(&place.shape).with(&overlapping[..self.random.below(overlapping.len() + 1)]);
        let value = if self.random.chance(25) {
            scope.shape.clear();
            self.comprehension(&scope, &place.shape, ty, 2)
        } else {
            self.expr(&scope, ty, self.random.below(3))
        };
        let (operator, value) = match self.random.below(10) {
            _ if ty.0 == Elem::Bool || target.class == Class::Product => ("=", value),
            0..2 if ty.0.is_int() => {
                self.random.pick(&[("*=", value.clone()), ("/=", value.then("($ | 1)"))])
            }
            0..4 if target.class.limits().0 <= 1024.0 || ty.1 == Kind::Exact => {
                let value = value.settled().within(1024.0);
                let class = place.clone().plus('+', value.clone()).class;
                (self.random.pick(&["+=", "-="]), value.classed(class))
            }
            _ => ("=", value),
        };
        let class = target.class.or(value.class);
        (self.values[number].class, self.program.params[number].written) = (class, Some(class));
        let text = format!("*{place} {operator} {value};");
        self.program.statements.push(Statement { text, helper: String::new(), defines: Vec::new() });
        if self.random.chance(30) {
            self.bind(self.values[number].clone());
        }
    }
}
