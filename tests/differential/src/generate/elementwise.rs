//! Operators and methods, which are written alike on scalars and on tensors.

use morok_core::scalar::Elem;

use super::{CONDITION, Generator, Scope, Type};
use crate::program::MARKS;
use crate::value::{Class, Kind, Value};

impl Generator {
    /// An expression of this type, nested at most this deep.
    pub(super) fn expr(&mut self, scope: &Scope, ty: Type, depth: usize) -> Value {
        let value = match self.random.below(100) {
            _ if depth == 0 => self.leaf(scope, ty),
            0..12 => self.leaf(scope, ty),
            12..20 => self.expr(scope, self.sharp_type(), depth - 1).converted(ty.0, ty.1),
            20..30 => self.choice(scope, ty, depth - 1),
            30..34 => self.block(scope, ty, depth - 1),
            34..52 if scope.shape.is_empty() && !scope.sealed => self.looped(scope, ty, depth - 1),
            _ => {
                let first = self.expr(scope, ty, depth - 1);
                self.operation(scope, first, ty.1, depth - 1)
            }
        };
        self.program.marks.push((value.elem, value.class));
        value.then(&format!("{}{} ${}", MARKS[0], self.program.marks.len() - 1, MARKS[1]))
    }

    /// An operation on `first`, which is of this kind, that gives the same type and kind.
    pub(super) fn operation(&mut self, scope: &Scope, first: Value, kind: Kind, depth: usize) -> Value {
        let elem = first.elem;
        if elem == Elem::Bool {
            return self.logic(scope, first, depth);
        }
        let second = |generator: &mut Self| generator.expr(scope, (elem, kind), depth);
        match self.random.below(100) {
            0..30 => first.plus(self.random.pick(&['+', '+', '-']), second(self)),
            30..45 => first.times(second(self)),
            45..53 => {
                let path = format!("{elem}::max($, #)");
                let forms = ["$.min(#)", "$.max(#)", "$.min(&#)", &path, "$.minimum(#)", "$.maximum(#)"];
                let second = second(self);
                let form = self.random.pick(&forms[..if elem.is_float() { 6 } else { 4 }]);
                first.join(form, &second).classed(first.class.or(second.class))
            }
            _ if elem.is_int() => self.on_integers(scope, first, depth),
            53..65 => first.then(self.random.pick(&["(-$)", "$.abs()", "$.relu()", "$.clamp(-1.0, 1.0)"])),
            _ if kind == Kind::Exact => self.on_any_floats(scope, first, depth),
            _ if kind == Kind::Near => self.smooth(scope, first, depth),
            65..80 => first.then(self.random.pick(&["($ % 3.0)", "($ / 2.0).floor()", "($ * 0.25).round()"])),
            _ => first.squared(),
        }
    }

    fn logic(&mut self, scope: &Scope, first: Value, depth: usize) -> Value {
        let ty = self.sharp_type();
        let second = match self.random.below(10) {
            0 => return first.then("(!$)"),
            1 if ty.0.is_float() => {
                let form = self.random.pick(&["$.is_nan()", "$.is_finite()", "$.is_infinite()"]);
                self.expr(scope, ty, depth).then(form).typed(Elem::Bool)
            }
            _ => self.condition(scope, depth),
        };
        let forms = ["($ & #)", "($ | #)", "($ ^ #)", "($ == #)", "($ != #)", "($ && #)", "($ || #)"];
        let are_scalars = first.shape.is_empty() && second.shape.is_empty();
        first.join(self.random.pick(&forms[if are_scalars { 2..7 } else { 0..5 }]), &second)
    }

    /// A `bool`, which is usually a comparison.
    pub(super) fn condition(&mut self, scope: &Scope, depth: usize) -> Value {
        let form = self.random.pick(&["($ < #)", "($ <= #)", "($ > #)", "($ >= #)", "($ == #)", "($ != #)"]);
        let ty = self.sharp_type();
        let (a, b) = if !scope.indices.is_empty() && self.random.chance(45) {
            (self.affine(scope), self.affine(scope))
        } else if ty.0 == Elem::Bool || self.random.chance(15) {
            return self.expr(scope, CONDITION, depth);
        } else {
            (self.expr(scope, ty, depth), self.expr(scope, ty, 0))
        };
        a.join(form, &b).typed(Elem::Bool)
    }

    fn on_integers(&mut self, scope: &Scope, first: Value, depth: usize) -> Value {
        let (elem, ty) = (first.elem, (first.elem, Kind::Exact));
        match self.random.below(100) {
            0..25 => {
                let methods =
                    ["wrapping_add", "wrapping_sub", "wrapping_mul", "saturating_add", "saturating_sub"];
                let method = format!("$.{}(#)", self.random.pick(&methods));
                first.join(
                    self.random.pick(&[
                        "($ & #)",
                        "($ | #)",
                        "($ ^ #)",
                        &method,
                        &method,
                        "$.div_ceil(# | 1)",
                    ]),
                    &self.expr(scope, ty, depth),
                )
            }
            25..40 => {
                let form = self.random.pick(&[
                    "($ << #)",
                    "($ >> #)",
                    "($ >> (# as u8))",
                    "$.rotate_left(# as u32)",
                    "$.rotate_right(# as u32)",
                    "$.pow(# as u32)",
                ]);
                first.join(form, &self.expr(scope, ty, depth))
            }
            40..50 if elem.is_signed() => first.then(self.random.pick(&["(-$)", "$.abs()", "$.signum()"])),
            50..56 => self.on_usizes(scope, first, depth),
            40..62 => {
                let count = format!(
                    "($.{}() as {elem})",
                    self.random.pick(&["count_ones", "leading_zeros", "trailing_zeros"])
                );
                let index = format!("($ as usize as {elem})");
                let forms = [
                    "(!$)",
                    "$.pow(2)",
                    "$.pow(5)",
                    "$.clamp(1, 9)",
                    "$.wrapping_neg()",
                    &index,
                    &count,
                    &count,
                ];
                first.then(self.random.pick(&forms))
            }
            62..65 if self.program.risky && !scope.sealed => {
                first.join("$.clamp(#, 9)", &self.data(scope, ty))
            }
            62..65 => first.join("$.clamp(#.min(3), 9)", &self.expr(scope, ty, depth)),
            65..69 if !self.program.fast_math => {
                // `max` leaves no NaN, whose bits are not defined.
                let float = self.random.pick(&[Elem::F32, Elem::F32, Elem::F64, Elem::F16, Elem::Bf16]);
                let float = self.expr(scope, (float, Kind::Exact), depth);
                first.join(&format!("($ ^ (#.max(-9.0).to_bits() as {elem}))"), &float)
            }
            _ => self.division(scope, first),
        }
    }

    /// An integer by way of `usize`s, which never leave the values that a call must accept.
    fn on_usizes(&mut self, scope: &Scope, first: Value, depth: usize) -> Value {
        let elem = first.elem;
        let position =
            self.random.recent(&scope.indices).map_or("3usize".to_owned(), |index| index.0.to_string());
        let form = self.random.pick(&[
            "($ as usize % 7)",
            "($ as usize * 3 >> 61)",
            "($ as usize / (# as usize).max(1))",
            "($ as usize).min(@ + 1)",
            "($ as usize).saturating_sub(@)",
            "((# as usize) < @ || $ as usize >= # as usize)",
            "(($ as u8 as usize - @) / 2)",
            "(@ * 0x9E37_79B9_7F4A_7C15 % 1009 + $ as usize)",
            "(($ as usize + # as usize) as f32 * 1e-18)",
        ]);
        let form = format!("({} as {elem})", form.replace('@', &position));
        if form.contains('#') {
            first.join(&form, &self.expr(scope, (elem, Kind::Exact), depth))
        } else {
            first.then(&form)
        }
    }

    fn division(&mut self, scope: &Scope, dividend: Value) -> Value {
        let (elem, ty) = (dividend.elem, (dividend.elem, Kind::Exact));
        let form = self.random.pick(&[
            "($ / #)",
            "($ % #)",
            "($ / #)",
            "($ % #)",
            "$.div_euclid(#)",
            "$.rem_euclid(#)",
        ]);
        if self.program.risky && !scope.sealed && self.random.chance(70) {
            return dividend.join(form, &self.data(scope, ty));
        }
        match self.random.below(10) {
            0..5 => {
                let sign = if elem.is_signed() && self.random.chance(25) { -1 } else { 1 };
                let divisor = sign * self.random.pick(&[1, 2, 3, 4, 7, 8, 10, 64, 127]);
                dividend.then(&form.replace('#', &Value::number(elem, divisor)))
            }
            5..7 => dividend.join(form, &self.expr(scope, ty, 0).then("($ | 1)")),
            _ if scope.sealed => dividend,
            _ => {
                let divisor = self.data(scope, ty);
                let guard =
                    match divisor.shape.is_empty() && dividend.shape.is_empty() && self.random.chance(60) {
                        true => format!("(if # == 0 {{ 1 }} else {{ {form} }})"),
                        false => format!("select(# != 0, {form}, 0)"),
                    };
                dividend.join(&guard, &divisor)
            }
        }
    }

    /// The operations that are exact on every float.
    fn on_any_floats(&mut self, scope: &Scope, first: Value, depth: usize) -> Value {
        let ty = (first.elem, Kind::Exact);
        match self.random.below(100) {
            0..3 => first.then(self.random.pick(&["$.to_degrees()", "$.to_radians()"])),
            3..6 => first.join("$.clamp(#.min(2.0), 2.5)", &self.expr(scope, ty, depth)),
            6..9 if !first.shape.is_empty() => first.then(&format!("$.map({}::sqrt)", ty.0)),
            6..45 => {
                let methods = [
                    "sqrt",
                    "recip",
                    "signum",
                    "floor",
                    "ceil",
                    "round",
                    "round_ties_even",
                    "trunc",
                    "fract",
                ];
                first.then(&format!("$.{}()", self.random.pick(&methods)))
            }
            45..65 => first.join("($ / #)", &self.expr(scope, ty, depth)),
            65..75 => first.join("$.copysign(#.max(-1.0))", &self.expr(scope, ty, depth)),
            75..83 => {
                let form = self.random.pick(&["($ % #)", "$.rem_euclid(#)", "$.div_euclid(#)"]);
                first.join(form, &self.expr(scope, ty, depth))
            }
            83..88 => {
                let bits =
                    Elem::from_name(&format!("u{}", ty.0.bits())).expect("a float has an integer's size");
                first.join(
                    &format!("$.min({}::from_bits(#))", ty.0),
                    &self.expr(scope, (bits, Kind::Exact), depth),
                )
            }
            _ => {
                let rest = self.expr(scope, ty, depth).join("$, #", &self.expr(scope, ty, 0));
                first.join("$.mul_add(#)", &rest)
            }
        }
    }

    fn choice(&mut self, scope: &Scope, ty: Type, depth: usize) -> Value {
        let scalar_scope = Scope { shape: Vec::new(), ..scope.clone() };
        let branches = self.random.chance(if scope.shape.is_empty() { 60 } else { 15 });
        let condition = self.condition(if branches { &scalar_scope } else { scope }, depth);
        let (a, b) = (self.expr(scope, ty, depth), self.expr(scope, ty, depth));
        let both = a.join("$, #", &b).classed(a.class.or(b.class));
        if branches {
            both.named(format!(
                "(if {condition} {{ {} }} else {{ {} }})",
                a.filling(&both.shape),
                b.filling(&both.shape)
            ))
        } else {
            both.join("select(#, $)", &condition)
        }
    }

    /// An expression that uses a value under a name: in a block, or as the parameter of `map`.
    fn block(&mut self, scope: &Scope, ty: Type, depth: usize) -> Value {
        let shared = self.expr(scope, ty, depth);
        let maps = !shared.shape.is_empty() && self.random.chance(60);
        let (mut local, mut inner) = (shared.named(self.name("t")), scope.clone());
        if maps {
            (local.shape, inner) = (Vec::new(), scope.per_element());
        }
        let body = self.operation(&inner.with(std::slice::from_ref(&local)), local.clone(), ty.1, depth);
        if maps {
            body.then(&format!("{shared}.map(|{local}| $)")).shaped(shared.shape)
        } else {
            body.then(&format!("({{ let {local} = {shared}; $ }})"))
        }
    }

    pub(super) fn literal(&self, (elem, kind): Type) -> Value {
        let small = self.random.between(if elem.is_float() || elem.is_signed() { -3 } else { 0 }, 4);
        let (least, greatest) = elem.int_range();
        let text = match self.random.below(10) {
            _ if kind != Kind::Exact => {
                return Value::scalar(Value::number(elem, small), elem, Class::Whole(4.0));
            }
            0..2 if elem.is_float() => {
                let constant =
                    self.random.pick(&["INFINITY", "NEG_INFINITY", "NAN", "MIN", "MAX", "EPSILON"]);
                if self.random.chance(50) {
                    format!("(f32::{constant} as {elem})")
                } else {
                    format!("{elem}::{constant}")
                }
            }
            2..6 if elem.is_float() => {
                Value::number(elem, self.random.pick(&["-0.0", "0.0", "0.5", "0.1", "-2.75", "1e10"]))
            }
            0 if elem.is_int() => {
                format!("({elem}::{} as {elem})", self.random.pick(&["MIN", "MAX", "BITS"]))
            }
            0..2 => Value::number(elem, self.random.pick(&[least, greatest, greatest / 2 + 1, 100])),
            _ => Value::number(elem, small),
        };
        Value::scalar(text, elem, Class::Exact)
    }
}
