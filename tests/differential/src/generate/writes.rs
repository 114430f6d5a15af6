//! Writes to `&mut` parameters.

use morok_core::scalar::Elem;

use super::{Generator, Scope};
use crate::program::Passing;
use crate::value::{Kind, Value};

impl Generator {
    /// A write to all or part of a `&mut` parameter, which the right side may read.
    pub(super) fn write(&mut self, source: &Value) {
        let written = self.program.params.iter().enumerate().filter(|(_, param)| param.written.is_some());
        // Parameters come first among the values, in their order.
        let number = match self.random.recent(written) {
            Some((number, _)) if self.random.chance(60) => number,
            _ => {
                self.param(if self.random.chance(94) { &source.shape } else { &[] }, self.type_after(source));
                self.program.params.len() - 1
            }
        };
        let target = self.values[number].clone();
        let (star, place) = self.place(&target);
        let is_wide = matches!(target.elem, Elem::F32 | Elem::F64) && target.class.kind() != Kind::Exact;
        let ty = (
            target.elem,
            if is_wide && !source.converts_to(Kind::Whole) { Kind::Near } else { target.class.kind() },
        );

        let (mut overlapping, rank) = (vec![place.clone()], place.shape.len());
        overlapping.extend((rank > 0).then(|| place.then(&format!("$.flip({})", self.random.below(rank)))));
        overlapping.extend(self.aligned(&place, &place.shape));
        let mut scope =
            Scope::of(&place.shape).with(&overlapping[..self.random.below(overlapping.len() + 1)]);
        let value = if rank > 0 && self.random.chance(25) {
            scope.shape.clear();
            self.comprehension(&scope, &place.shape, ty, 2)
        } else {
            self.expr(&scope, ty, self.random.below(3))
        };
        let (operator, value) = match self.random.below(10) {
            _ if ty.0 == Elem::Bool => ("=", value),
            0..2 if ty.0.is_int() => {
                (self.random.pick(&["*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>="]), value.then("($ | 1)"))
            }
            0 if ty.1 == Kind::Exact => (self.random.pick(&["*=", "/="]), value),
            0..4 if target.class.limits().0 <= 1024.0 || ty.1 == Kind::Exact => {
                let value = value.within(1024.0);
                let class = place.clone().plus('+', value.clone()).class;
                (self.random.pick(&["+=", "-="]), value.classed(class))
            }
            _ => ("=", value),
        };
        let text = match (self.random.below(100), self.generics(&place)) {
            (0..12, Some(generics)) if rank > 0 => {
                let (name, ty) = (self.name("call"), place.type_name());
                self.helper(
                    &format!("{name}{generics}(to: &mut {ty}, from: &{ty})"),
                    &format!("*to {operator} from;"),
                );
                format!("{name}({place}, {});", value.clone().filling(&place.shape))
            }
            _ => format!("{star}{place} {operator} {value};"),
        };
        let text = match self.random.chance(15) {
            true => format!("if {} {{ {text} }}", self.condition(&Scope::default(), 1)),
            false => text,
        };
        let class = target.class.or(value.class);
        let param = &mut self.program.params[number];
        (self.values[number].class, param.written, param.passing) = (class, Some(class), Passing::Tensor);
        self.push(text, Vec::new());
        if self.random.chance(30) {
            self.bind(self.values[number].clone());
        }
    }
}
