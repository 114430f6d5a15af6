//! The statements of a body.

use morok_core::scalar::Elem;

use super::{Generator, Scope, Type};
use crate::value::{Dim, Kind, Value, list, tuple, volume};

impl Generator {
    /// Adds a statement, or a few, that usually build on a recent one.
    pub(super) fn statement(&mut self) {
        if self.random.chance(15) {
            return self.normal_form();
        }
        let choice = self.random.below(118);
        let source = self.tensor(if (62..74).contains(&choice) && self.random.chance(85) { 2 } else { 1 });
        let (scope, ty) = (Scope::of(&source.shape), self.type_after(&source));
        let value = match choice {
            0..12 => self.operation(&scope, source.converted(ty.0, ty.1), ty.1, self.random.below(3)),
            12..24 => (0..self.random.between(1, 4)).fold(source, |value, _| self.movement(&value)),
            24..26 => return self.declared_tensor(&self.shape_after(&source), ty),
            26..38 => {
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
            84..88 => self.assignments(&source),
            88..92 => self.call(&source),
            92..95 => self.einsum(&source),
            95..98 if !self.program.fast_math => return self.function(&source),
            98..101 if !self.program.fast_math => self.special_sums(&source),
            95..102 => return self.siblings(&source),
            114..117 => self.self_comparison(&source),
            117 if 8 * volume(&source.shape) <= self.budget => self.many_parts(&source),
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

    pub(super) fn reduced(&mut self, source: &Value) -> Value {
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
        if finds_position
            && rank > 1
            && suffix == "()"
            && source.elem != Elem::Bool
            && extents.iter().all(|dim| dim.least() > 0)
        {
            return source
                .then(self.random.pick(&["$.argmax()", "$.argmin()"]))
                .typed(Elem::I64)
                .shaped(shape);
        }
        let reduction =
            self.reduction(if finds_position { super::INDEX } else { self.type_after(source) }, &extents);
        let (elem, kind) = reduction.terms;
        let mut terms = source.clone().converted(elem, kind);
        if self.random.chance(40) {
            terms = self.operation(&Scope::of(&source.shape), terms, kind, 0);
        }
        reduction.of(terms, &format!("$.{}{suffix}", reduction.name)).shaped(shape)
    }

    /// Many results from one tensor, which between them have more streams than a loop may walk.
    fn siblings(&mut self, source: &Value) {
        for _ in 0..self.random.between(3, 8) {
            let ty = self.type_after(source);
            let value = match self.random.below(10) {
                0..3 => self.reduced(source),
                3 => self.view(source),
                _ => self.operation(&Scope::of(&source.shape), source.clone().converted(ty.0, ty.1), ty.1, 0),
            };
            self.bind(value);
        }
        self.most_outputs = 9;
    }

    /// A `tensor` whose extents come from the type of its `let`, where its subscripts allow.
    fn declared_tensor(&mut self, shape: &[Dim], ty: Type) {
        let (inner, names) = self.enter(&Scope::default(), shape);
        let body = self.expr(&inner, ty, 1).shaped(shape.to_vec());
        let agree = self.alone.iter().all(|(index, agrees)| *agrees || !names.contains(index));
        let extents = if agree { String::new() } else { format!("[{}], ", list(shape)) };
        self.define(std::slice::from_ref(&body), |name| {
            format!("let {name}: {} = tensor({extents}|{}| {body});", body.type_name(), list(&names))
        });
    }
}
