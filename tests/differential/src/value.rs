//! Expressions as text, with what is known of their values.
//!
//! The language lets a compiler reorder sums and approximate functions. A [`Class`] says how
//! far that can move a value, and the generator feeds an operation only classes on which it is predictable.

use morok_core::scalar::Elem;

/// How many calls, each with its own sizes and data, test one program.
pub const RUNS: usize = 3;

/// The size of an axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Dim {
    pub text: String,
    /// Its value in each run.
    pub values: [usize; RUNS],
}

impl Dim {
    pub fn literal(value: usize) -> Self {
        Self { text: value.to_string(), values: [value; RUNS] }
    }

    pub fn is_literal(&self) -> bool {
        self.text.parse::<usize>().is_ok()
    }

    /// The extent of a loop that depends on data or on indices, and is at most `greatest`.
    pub fn varying(greatest: usize) -> Self {
        Self { text: String::new(), values: std::array::from_fn(|run| if run == 0 { greatest } else { 0 }) }
    }

    pub fn is_size(&self) -> bool {
        !self.text.is_empty()
    }

    pub fn stretches(&self) -> bool {
        self.text == "1"
    }

    pub fn least(&self) -> usize {
        self.values.into_iter().fold(usize::MAX, usize::min)
    }

    pub fn greatest(&self) -> usize {
        self.values.into_iter().fold(0, usize::max)
    }

    /// The text without its outer brackets.
    pub fn formula(&self) -> &str {
        self.text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(&self.text)
    }

    /// `self + other`, or the same with `-`, `*`, `/` or `%`.
    pub fn with(&self, operator: char, other: &Self) -> Self {
        let values = std::array::from_fn(|run| match (operator, self.values[run], other.values[run]) {
            ('+', a, b) => a + b,
            ('-', a, b) => a - b,
            ('*', a, b) => a * b,
            ('/', a, b) => a / b,
            (_, a, b) => a % b,
        });
        match (operator, &other.text[..]) {
            _ if self.is_literal() && other.is_literal() => Self::literal(values[0]),
            ('+' | '-', "0") | ('*' | '/', "1") => self.clone(),
            _ => Self { text: format!("({self} {operator} {other})"), values },
        }
    }

    /// The same with a number.
    pub fn lesser(&self, other: &Self) -> Self {
        let values = std::array::from_fn(|run| self.values[run].min(other.values[run]));
        match (self.is_literal(), other.is_literal()) {
            _ if self == other => self.clone(),
            (true, true) => Self::literal(values[0]),
            (true, _) => Self { text: format!("({other}.min({self}))"), values },
            _ => Self { text: format!("({self}.min({other}))"), values },
        }
    }

    pub fn by(&self, operator: char, number: usize) -> Self {
        self.with(operator, &Self::literal(number))
    }
}

impl std::fmt::Display for Dim {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

/// No run has more elements than this in the shape, even if its empty axes are left out.
pub fn volume(shape: &[Dim]) -> usize {
    shape.iter().map(|dim| dim.greatest().max(1)).product()
}

/// The items, separated by commas.
pub fn list(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The items as a tuple, or the only item.
pub fn tuple(items: impl IntoIterator<Item: ToString, IntoIter: ExactSizeIterator>) -> String {
    let items = items.into_iter();
    if items.len() == 1 { list(items) } else { format!("({})", list(items)) }
}

/// What every correct compiler's value has in common with the evaluator's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    /// The bits, except for the sign and payload of a NaN. Integers and `bool`s are always exact.
    Exact,
    /// A whole number up to this power of two, so that sums are exact in any order. A zero has either sign.
    Whole(f64),
    /// A finite number up to `bound`, within `error` of the true value. Only continuous functions take it.
    Near { bound: f64, error: f64 },
    /// An elementary function of exact values, which may be special. Nothing takes it: it is only ever a result.
    Function { is_activation: bool },
}

/// The classes that a context accepts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// `Exact`.
    Exact,
    /// `Whole`.
    Whole,
    /// `Whole` and `Near`; only for `f32` and `f64`.
    Near,
}

impl Class {
    pub fn whole(bound: f64) -> Self {
        Self::Whole((bound.ceil() as u64).next_power_of_two() as f64)
    }

    /// A result up to `bound` that inherits `error` and adds this many roundings of its own.
    pub fn near(elem: Elem, bound: f64, error: f64, roundings: f64) -> Self {
        let epsilon = if elem == Elem::F64 { f64::EPSILON } else { f32::EPSILON.into() };
        let bound = bound.max(1.0);
        Self::Near { bound, error: error + roundings * epsilon * bound }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Exact => Kind::Exact,
            Self::Whole(_) => Kind::Whole,
            Self::Near { .. } | Self::Function { .. } => Kind::Near,
        }
    }

    /// The bound on the true value, and on the error.
    pub fn limits(self) -> (f64, f64) {
        match self {
            Self::Exact | Self::Function { .. } => (f64::INFINITY, 0.0),
            Self::Whole(bound) => (bound, 0.0),
            Self::Near { bound, error } => (bound, error),
        }
    }

    /// The class of a value that is one or the other. Both are exact, or neither is.
    pub fn or(self, other: Self) -> Self {
        let ((a, a_error), (b, b_error)) = (self.limits(), other.limits());
        match (self, other) {
            (Self::Whole(_), Self::Whole(_)) => Self::Whole(a.max(b)),
            _ if self.kind() == Kind::Exact => Self::Exact,
            _ => Self::Near { bound: a.max(b), error: a_error.max(b_error) },
        }
    }

    /// The class of a product of numbers of this type.
    pub fn times(self, elem: Elem, other: Self) -> Self {
        let ((a, a_error), (b, b_error)) = (self.limits(), other.limits());
        match self.or(other).kind() {
            Kind::Exact => Self::Exact,
            Kind::Whole => Self::whole(a * b),
            Kind::Near => Self::near(elem, a * b, (a + a_error) * b_error + b * a_error, 1.0),
        }
    }

    /// Whether a value of this class may stand in for one of the other.
    pub fn is_within(self, other: Self) -> bool {
        (self.kind() == Kind::Exact) == (other.kind() == Kind::Exact) && self.or(other) == other
    }
}

/// The greatest bound of a `Whole` of this type, with room for one more addition.
pub fn whole_limit(elem: Elem) -> f64 {
    if elem.is_half() { 16_384.0 } else { 4_194_304.0 }
}

/// An expression that can be an operand or a receiver without more brackets.
#[derive(Clone, Debug)]
pub struct Value {
    pub text: String,
    pub elem: Elem,
    pub shape: Vec<Dim>,
    pub class: Class,
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

impl Value {
    pub fn scalar(text: impl ToString, elem: Elem, class: Class) -> Self {
        Self { text: text.to_string(), elem, shape: Vec::new(), class }
    }

    /// A literal, which for a `bool` tells whether the number is other than zero.
    pub fn number(elem: Elem, number: impl std::fmt::Display) -> String {
        let digits = number.to_string();
        match elem {
            Elem::Bool => (digits != "0").to_string(),
            _ if elem.is_half() => format!("({digits}f32 as {elem})"),
            _ if digits.starts_with('-') => format!("({digits}{elem})"),
            _ => format!("{digits}{elem}"),
        }
    }

    /// Its type, as a signature or a `let` has it.
    pub fn type_name(&self) -> String {
        let size = |dim: &Dim| {
            if dim.formula() == dim.text { dim.text.clone() } else { format!("{{ {} }}", dim.formula()) }
        };
        match &self.shape[..] {
            [] => self.elem.to_string(),
            shape => format!("Tensor<{}, {}>", self.elem, list(shape.iter().map(size))),
        }
    }

    /// The same type, shape and class under other text.
    pub fn named(&self, text: impl ToString) -> Self {
        Self { text: text.to_string(), ..self.clone() }
    }

    /// The form with this value in the place of each `$`.
    pub fn then(&self, form: &str) -> Self {
        self.named(form.replace('$', &self.text))
    }

    /// The form with this value for each `$` and the other for each `#`, broadcast together.
    pub fn join(&self, form: &str, other: &Self) -> Self {
        let (long, short) = if self.shape.len() < other.shape.len() { (other, self) } else { (self, other) };
        let mut shape = long.shape.clone();
        for (dim, other) in shape.iter_mut().rev().zip(short.shape.iter().rev()) {
            if dim.stretches() {
                *dim = other.clone();
            }
        }
        self.named(form.replace('$', &self.text).replace('#', &other.text)).shaped(shape)
    }

    pub fn shaped(self, shape: Vec<Dim>) -> Self {
        Self { shape, ..self }
    }

    pub fn classed(self, class: Class) -> Self {
        Self { class, ..self }
    }

    /// An exact value of another type.
    pub fn typed(self, elem: Elem) -> Self {
        Self { elem, class: Class::Exact, ..self }
    }

    /// Stretched to the whole of a shape.
    pub fn filling(self, shape: &[Dim]) -> Self {
        if self.shape == shape {
            self
        } else {
            self.then(&format!("$.broadcast([{}])", list(shape))).shaped(shape.to_vec())
        }
    }

    pub fn permuted(&self, axes: &[usize]) -> Self {
        let shape = axes.iter().map(|&axis| self.shape[axis].clone()).collect();
        self.then(&format!("$.permute([{}])", list(axes))).shaped(shape)
    }

    /// Exact floats as whole numbers up to `limit`, infinities and NaNs, whose sums and products are the same in any
    /// order but for the sign of a zero.
    pub fn tamed(self, limit: f64) -> Self {
        // A half that is too large to be finite stays a finite `f32` until it is rounded.
        let other = if self.elem.bits() == 16 { format!("t as {}", self.elem) } else { "t".to_owned() };
        let tame = format!("t.clamp(-{limit:?}, {limit:?}).trunc()");
        let form = format!("({{ let t = $; select(t.is_finite(), {tame}, {other}) }})");
        self.then(&form).classed(Class::Exact)
    }

    /// No greater than `limit`, if its class has a bound.
    pub fn within(self, limit: f64) -> Self {
        let limit = f64::from(1 << (limit.max(1.0) as u32).ilog2());
        match self.class {
            Class::Whole(bound) if bound > limit => {
                self.then(&format!("$.clamp(-{limit:?}, {limit:?})")).classed(Class::Whole(limit))
            }
            Class::Near { bound, error } if bound > limit => {
                let scale = limit / (bound.ceil() as u64).next_power_of_two() as f64;
                self.then(&format!("($ * {scale:?})"))
                    .classed(Class::Near { bound: limit, error: error * scale })
            }
            _ => self,
        }
    }

    /// Whether [`Value::converted`] can give this kind.
    pub fn converts_to(&self, kind: Kind) -> bool {
        self.class.kind() != Kind::Near || kind == Kind::Near
    }

    /// Something of this type and kind that depends on the value.
    pub fn converted(self, elem: Elem, kind: Kind) -> Self {
        let cast = |value: Self| {
            if value.elem == elem { value } else { Self { elem, ..value.then(&format!("($ as {elem})")) } }
        };
        match (kind, self.class) {
            _ if elem == Elem::Bool && self.elem != elem => {
                self.then(&format!("($ > {})", Self::number(self.elem, 1))).typed(elem)
            }
            _ if !elem.is_float() => cast(self).typed(elem),
            (Kind::Exact, Class::Whole(_)) => cast(self.then("($ + 0.0)").classed(Class::Exact)),
            (Kind::Exact, _) => cast(self),
            (_, Class::Whole(_)) => cast(self.within(whole_limit(elem))),
            (_, Class::Near { .. }) if self.elem == elem => self,
            (_, Class::Near { bound, error }) => cast(self).classed(Class::near(elem, bound, error, 1.0)),
            _ if self.elem == Elem::Bool => cast(self).classed(Class::Whole(1.0)),
            _ if self.elem.is_int() => cast(self.then("($ % 7)")).classed(Class::Whole(8.0)),
            _ => cast(self.then("($ as i32 % 7)").typed(Elem::I32)).classed(Class::Whole(8.0)),
        }
    }

    /// The sum, or with `-` the difference, of numbers of one kind.
    pub fn plus(self, operator: char, other: Self) -> Self {
        let limit = whole_limit(self.elem) / 2.0;
        let (a, b) = (self.within(limit), other.within(limit));
        let ((a_bound, a_error), (b_bound, b_error)) = (a.class.limits(), b.class.limits());
        let class = match a.class.or(b.class).kind() {
            Kind::Exact => Class::Exact,
            Kind::Whole => Class::whole(a_bound + b_bound),
            Kind::Near => Class::near(a.elem, a_bound + b_bound, a_error + b_error, 1.0),
        };
        a.join(&format!("($ {operator} #)"), &b).classed(class)
    }

    /// Small enough to be a factor of each of this many terms of a sum.
    pub fn factor(self, terms: usize) -> Self {
        let limit = (whole_limit(self.elem) / terms.next_power_of_two() as f64).sqrt();
        self.within(limit)
    }

    /// The product of numbers of one kind.
    pub fn times(self, other: Self) -> Self {
        let (a, b) = (self.factor(1), other.factor(1));
        a.join("($ * #)", &b).classed(a.class.times(a.elem, b.class))
    }

    pub fn squared(self) -> Self {
        let base = self.factor(1);
        let form = if base.elem.is_float() { "$.powi(2)" } else { "$.pow(2)" };
        base.then(form).classed(base.clone().times(base).class)
    }

    /// Small enough for this many of it to be summed.
    pub fn addend(self, terms: usize) -> Self {
        let limit = whole_limit(self.elem) / terms.next_power_of_two() as f64;
        self.within(limit)
    }

    /// The class of a sum of this many such values.
    pub fn summed(&self, terms: usize) -> Class {
        let terms = terms as f64;
        match self.class {
            Class::Whole(bound) => Class::whole(bound * terms),
            Class::Near { bound, error } => Class::near(self.elem, bound * terms, error * terms, terms),
            exact => exact,
        }
    }
}
