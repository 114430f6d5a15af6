//! Operators and methods, which are written alike on scalars and on tensors.

use morok_core::scalar::Elem;

use super::{CONDITION, Generator, Scope, Type};
use crate::program::MARKS;
use crate::value::{Class, Kind, Value};

/// Continuous functions on `-4..=4`, each with bounds on its slope and on its value.
const SMOOTH: [(&str, f64, f64); 30] = [
    ("$.sin()", 1.0, 1.0),
    ("$.cos()", 1.0, 1.0),
    ("($ * 0.25).tan()", 0.9, 1.6),
    ("($ * 0.125).asin()", 0.2, 1.0),
    ("($ * 0.125).acos()", 0.2, 2.1),
    ("$.atan()", 1.0, 1.4),
    ("$.atan2(2.0)", 0.5, 1.2),
    ("$.sinh()", 28.0, 28.0),
    ("$.cosh()", 28.0, 28.0),
    ("$.tanh()", 1.0, 1.0),
    ("$.exp()", 55.0, 55.0),
    ("(-$.abs()).exp()", 1.0, 1.0),
    ("$.exp2()", 12.0, 16.0),
    ("$.exp_m1()", 55.0, 55.0),
    ("($ + 5.0).ln()", 1.0, 2.2),
    ("($ + 5.0).log2()", 1.5, 3.2),
    ("($ + 5.0).log10()", 0.5, 1.0),
    ("$.abs().ln_1p()", 1.0, 1.7),
    ("($ + 5.0).sqrt()", 0.5, 3.0),
    ("($ + 5.0).rsqrt()", 0.5, 1.0),
    ("($ + 5.0).cbrt()", 0.4, 2.1),
    ("($ + 5.0).powf(1.5)", 4.5, 27.0),
    ("$.hypot(3.0)", 1.0, 5.0),
    ("$.erf()", 1.2, 1.0),
    ("$.erfc()", 1.2, 2.0),
    ("$.sigmoid()", 0.25, 1.0),
    ("$.gelu()", 1.2, 4.0),
    ("$.gelu_tanh()", 1.2, 4.0),
    ("$.silu()", 1.2, 4.0),
    ("$.softplus()", 1.0, 4.1),
];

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
                let forms = ["$.min(#)", "$.max(#)", "$.minimum(#)", "$.maximum(#)"];
                let second = second(self);
                let form = self.random.pick(&forms[..if elem.is_float() { 4 } else { 2 }]);
                first.join(form, &second).classed(first.class.or(second.class))
            }
            _ if elem.is_int() => self.on_integers(scope, first, depth),
            53..65 => first.then(self.random.pick(&["(-$)", "$.abs()", "$.relu()", "$.clamp(-1.0, 1.0)"])),
            _ if kind == Kind::Exact => self.on_any_floats(scope, first, depth),
            _ if kind == Kind::Near => self.smooth(first),
            65..80 => first.then(self.random.pick(&["($ % 3.0)", "($ / 2.0).floor()", "($ * 0.25).round()"])),
            _ => first.squared(),
        }
    }

    pub(super) fn smooth(&self, operand: Value) -> Value {
        let (form, slope, bound) = self.random.pick(&SMOOTH);
        let operand = operand.within(4.0);
        // The form may round its operand, which is then at most 9, before the function does its worst.
        let rounded = Class::near(operand.elem, 9.0, operand.class.limits().1, 1.0);
        operand.then(form).classed(Class::near(operand.elem, bound, slope * rounded.limits().1, 9.0))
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
                    self.random.pick(&["($ & #)", "($ | #)", "($ ^ #)", &method, &method]),
                    &self.expr(scope, ty, depth),
                )
            }
            25..40 => {
                let form = self.random.pick(&[
                    "($ << #)",
                    "($ >> #)",
                    "($ >> (# as u8))",
                    "$.rotate_left(# as u32)",
                ]);
                first.join(form, &self.expr(scope, ty, depth))
            }
            40..50 if elem.is_signed() => first.then(self.random.pick(&["(-$)", "$.abs()", "$.signum()"])),
            40..62 => {
                let count = format!("($.{}() as {elem})", self.random.pick(&["count_ones", "leading_zeros"]));
                first.then(self.random.pick(&["(!$)", "$.pow(2)", "$.pow(5)", "$.clamp(1, 9)", &count]))
            }
            62..66 => {
                // `max` leaves no NaN, whose bits are not defined.
                let float = self.expr(scope, (self.random.pick(&[Elem::F32, Elem::F64]), Kind::Exact), depth);
                first.join(&format!("($ ^ (#.max(-9.0).to_bits() as {elem}))"), &float)
            }
            _ => self.division(scope, first),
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
            0..45 => {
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
                first.settled().then(&format!("$.{}()", self.random.pick(&methods)))
            }
            45..65 => first.join("($ / #)", &self.expr(scope, ty, depth)),
            65..75 => first.join("$.copysign(#.max(-1.0))", &self.expr(scope, ty, depth)),
            75..83 => {
                let form = self.random.pick(&["($ % #)", "$.rem_euclid(#)", "$.div_euclid(#)"]);
                first.join(form, &self.expr(scope, ty, depth).settled())
            }
            83..88 if ty.0 == Elem::F32 => {
                first.join("$.min(f32::from_bits(#))", &self.expr(scope, (Elem::U32, Kind::Exact), depth))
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
                format!("(f32::{constant} as {elem})")
            }
            2..6 if elem.is_float() => {
                Value::number(elem, self.random.pick(&["-0.0", "0.0", "0.5", "0.1", "-2.75", "1e10"]))
            }
            0..2 => Value::number(elem, self.random.pick(&[least, greatest, greatest / 2 + 1, 100])),
            _ => Value::number(elem, small),
        };
        Value::scalar(text, elem, Class::Exact)
    }
}
