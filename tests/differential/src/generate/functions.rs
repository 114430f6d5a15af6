//! The elementary functions, which a compiler approximates.

use morok_core::scalar::Elem;

use super::{Generator, Scope};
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

/// The same with two operands. The slope is the sum of the two.
const SMOOTH_OF_TWO: [(&str, f64, f64); 4] = [
    ("($ / (#.abs() + 1.0))", 5.0, 4.0),
    ("$.hypot(#)", 2.0, 5.7),
    ("$.atan2(# + 5.0)", 2.0, 1.4),
    ("($ + 5.0).powf(# * 0.25)", 6.0, 9.0),
];

const FUNCTIONS: &str =
    "cbrt exp exp2 exp_m1 ln log2 log10 ln_1p sin cos tan asin acos atan sinh cosh tanh erf erfc rsqrt";
const ACTIVATIONS: &str = "sigmoid gelu gelu_tanh silu softplus";

impl Generator {
    /// A function of a finite value, which stays so.
    pub(super) fn smooth(&mut self, scope: &Scope, operand: Value, depth: usize) -> Value {
        let (operand, takes_two) = (operand.within(4.0), self.random.chance(20));
        let (form, slope, bound) = self.random.pick(if takes_two { &SMOOTH_OF_TWO } else { &SMOOTH });
        let (value, error) = if takes_two {
            let other = self.expr(scope, (operand.elem, Kind::Near), depth).within(4.0);
            (operand.join(form, &other), operand.class.or(other.class).limits().1)
        } else {
            (operand.then(form), operand.class.limits().1)
        };
        // The form may round its operand, which is then at most 9, before the function does its worst.
        let rounded = Class::near(operand.elem, 9.0, error, 1.0).limits().1;
        value.classed(Class::near(operand.elem, bound, slope * rounded + self.laxity() * bound, 9.0))
    }

    /// The relative error that `fast_math` adds to a function.
    pub(super) fn laxity(&self) -> f64 {
        if self.program.fast_math { 1e-4 } else { 0.0 }
    }

    /// A result that is a function of any floats, special ones too.
    pub(super) fn function(&mut self, source: &Value) {
        let scope = Scope::of(&source.shape);
        let elem =
            self.random.pick(&[Elem::F32, Elem::F32, Elem::F32, Elem::F64, Elem::F64, Elem::F16, Elem::Bf16]);
        let mut operand = |elem, depth| self.expr(&scope, (elem, Kind::Exact), depth);
        let (first, second, exponent) =
            (operand(elem, 1).filling(&source.shape), operand(elem, 0), operand(Elem::I32, 0));
        let method = |names: &str| format!("$.{}()", self.random.pick(&names.split(' ').collect::<Vec<_>>()));
        let choice = self.random.below(100);
        let value = match choice {
            0..15 => first.then(&method(ACTIVATIONS)),
            15..35 => first.join(self.random.pick(&["$.powf(#)", "$.hypot(#)", "$.atan2(#)"]), &second),
            35..40 => first.join("$.powi(#)", &exponent),
            40..45 => first.then(&format!("$.powi({})", self.random.between(-3, 9))),
            _ => first.then(&method(FUNCTIONS)),
        };
        self.bind(value.classed(Class::Function { is_activation: choice < 15 }));
        self.values.pop();
    }
}
