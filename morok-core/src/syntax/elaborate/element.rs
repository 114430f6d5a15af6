//! The methods that work element by element.

use super::Elaborator;
use super::infer::{Kind, Ty};
use super::value::{Arg, Array, Hint, Value, all};
use crate::graph::NodeId;
use crate::graph::build::Builder;
use crate::scalar::{Alu, Elem};
use crate::syntax::ast::Method;
use crate::syntax::diagnostic::{Checked, Site, with_help};

/// The types that an operation works on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Domain {
    Any,
    Number,
    /// Floats and signed integers.
    Signed,
    Float,
    Int,
    /// Integers and `bool`.
    Bits,
}

/// What a method takes after its receiver.
#[derive(Clone, Copy)]
enum Takes {
    /// This many values of the receiver's type.
    Same(usize),
    /// An exponent or a count of this type.
    Count(Elem),
}

#[derive(Clone, Copy)]
enum Build {
    Alu(Alu),
    With(fn(&mut Builder, &[NodeId]) -> NodeId),
}

struct Elementwise {
    name: &'static str,
    domain: Domain,
    takes: Takes,
    build: Build,
    /// The type of the result, if it is not the receiver's.
    gives: Option<Elem>,
    is_in_std: bool,
}

const fn direct(domain: Domain, alu: Alu) -> Elementwise {
    renamed(alu.name(), domain, alu)
}

const fn renamed(name: &'static str, domain: Domain, alu: Alu) -> Elementwise {
    Elementwise {
        name,
        domain,
        takes: Takes::Same(alu.arity() - 1),
        build: Build::Alu(alu),
        gives: None,
        is_in_std: true,
    }
}

const fn expanded(
    name: &'static str,
    domain: Domain,
    args: usize,
    build: fn(&mut Builder, &[NodeId]) -> NodeId,
) -> Elementwise {
    Elementwise {
        name,
        domain,
        takes: Takes::Same(args),
        build: Build::With(build),
        gives: None,
        is_in_std: true,
    }
}

impl Elementwise {
    const fn giving(self, elem: Elem) -> Self {
        Self { gives: Some(elem), ..self }
    }

    const fn beyond_std(self) -> Self {
        Self { is_in_std: false, ..self }
    }

    const fn counted_by(self, elem: Elem) -> Self {
        Self { takes: Takes::Count(elem), ..self }
    }
}

/// `on_floats` if the first operand is a float, and else `on_integers`.
fn by_type(builder: &mut Builder, on_floats: Alu, on_integers: Alu, x: &[NodeId]) -> NodeId {
    builder.alu(if builder[x[0]].elem.is_float() { on_floats } else { on_integers }, x)
}

fn against_infinity(builder: &mut Builder, comparison: Alu, x: NodeId) -> NodeId {
    let magnitude = builder.alu(Alu::Abs, &[x]);
    builder.with_number(comparison, magnitude, f64::INFINITY)
}

const METHODS: &[Elementwise] = {
    use Domain::{Float, Int, Number, Signed};
    &[
        direct(Signed, Alu::Abs),
        direct(Signed, Alu::Signum),
        direct(Number, Alu::Min),
        direct(Number, Alu::Max),
        direct(Float, Alu::Copysign),
        direct(Float, Alu::Sqrt),
        direct(Float, Alu::Cbrt),
        direct(Float, Alu::Powf),
        direct(Float, Alu::Exp),
        direct(Float, Alu::Exp2),
        direct(Float, Alu::ExpM1),
        direct(Float, Alu::Ln),
        direct(Float, Alu::Log2),
        direct(Float, Alu::Log10),
        direct(Float, Alu::Ln1p),
        direct(Float, Alu::Sin),
        direct(Float, Alu::Cos),
        direct(Float, Alu::Tan),
        direct(Float, Alu::Asin),
        direct(Float, Alu::Acos),
        direct(Float, Alu::Atan),
        direct(Float, Alu::Atan2),
        direct(Float, Alu::Sinh),
        direct(Float, Alu::Cosh),
        direct(Float, Alu::Tanh),
        direct(Float, Alu::Hypot),
        direct(Float, Alu::Floor),
        direct(Float, Alu::Ceil),
        direct(Float, Alu::Round),
        direct(Float, Alu::RoundTiesEven),
        direct(Float, Alu::Trunc),
        direct(Float, Alu::MulAdd),
        direct(Float, Alu::Erf).beyond_std(),
        direct(Float, Alu::Erfc).beyond_std(),
        direct(Float, Alu::Sigmoid).beyond_std(),
        direct(Float, Alu::Gelu).beyond_std(),
        direct(Float, Alu::GeluTanh).beyond_std(),
        direct(Float, Alu::Silu).beyond_std(),
        direct(Float, Alu::Softplus).beyond_std(),
        direct(Int, Alu::SaturatingAdd),
        direct(Int, Alu::SaturatingSub),
        direct(Int, Alu::CountOnes).giving(Elem::U32),
        direct(Int, Alu::LeadingZeros).giving(Elem::U32),
        renamed("wrapping_add", Int, Alu::Add),
        renamed("wrapping_sub", Int, Alu::Sub),
        renamed("wrapping_mul", Int, Alu::Mul),
        renamed("wrapping_neg", Int, Alu::Neg),
        expanded("maximum", Number, 1, |b, x| by_type(b, Alu::Maximum, Alu::Max, x)).beyond_std(),
        expanded("minimum", Number, 1, |b, x| by_type(b, Alu::Minimum, Alu::Min, x)).beyond_std(),
        expanded("clamp", Number, 2, |b, x| b.clamp(x[0], x[1], x[2])),
        expanded("relu", Number, 0, |b, x| b.relu(x[0])).beyond_std(),
        expanded("div_euclid", Number, 1, |b, x| b.divide(Alu::DivEuclid, x[0], x[1])),
        expanded("rem_euclid", Number, 1, |b, x| b.divide(Alu::RemEuclid, x[0], x[1])),
        expanded("div_ceil", Int, 1, |b, x| b.div_ceil(x[0], x[1])),
        expanded("recip", Float, 0, |b, x| b.recip(x[0])),
        expanded("rsqrt", Float, 0, |b, x| {
            let root = b.alu(Alu::Sqrt, x);
            b.recip(root)
        })
        .beyond_std(),
        expanded("fract", Float, 0, |b, x| {
            let whole = b.alu(Alu::Trunc, x);
            b.alu(Alu::Sub, &[x[0], whole])
        }),
        expanded("to_degrees", Float, 0, |b, x| b.with_number(Alu::Mul, x[0], 1f64.to_degrees())),
        expanded("to_radians", Float, 0, |b, x| b.with_number(Alu::Mul, x[0], 1f64.to_radians())),
        expanded("is_nan", Float, 0, |b, x| b.alu(Alu::Ne, &[x[0], x[0]])).giving(Elem::Bool),
        expanded("is_finite", Float, 0, |b, x| against_infinity(b, Alu::Lt, x[0])).giving(Elem::Bool),
        expanded("is_infinite", Float, 0, |b, x| against_infinity(b, Alu::Eq, x[0])).giving(Elem::Bool),
        expanded("powi", Float, 1, |b, x| b.powi(x[0], x[1])).counted_by(Elem::I32),
        expanded("pow", Int, 1, |b, x| b.pow(x[0], x[1])).counted_by(Elem::U32),
        expanded("rotate_left", Int, 1, |b, x| b.shift(Alu::RotateLeft, x[0], x[1])).counted_by(Elem::U32),
        expanded("rotate_right", Int, 1, |b, x| {
            let count = b.alu(Alu::Neg, &x[1..]);
            b.shift(Alu::RotateLeft, x[0], count)
        })
        .counted_by(Elem::U32),
        expanded("trailing_zeros", Int, 0, |b, x| {
            let (below, clear) = (b.with_number(Alu::Sub, x[0], 1.0), b.not(x[0]));
            let zeros = b.alu(Alu::And, &[below, clear]);
            b.alu(Alu::CountOnes, &[zeros])
        })
        .giving(Elem::U32),
    ]
};

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|method| method.name).chain(["to_bits"])
}

/// Whether a method works element by element: `x.max(y)` does, and `x.max()` does not.
pub(super) fn is_elementwise(name: &str, args: usize) -> bool {
    names().any(|known| known == name) && (args > 0 || !matches!(name, "max" | "min"))
}

/// What matters of a method of `std` when rustc is to evaluate it.
pub(in crate::syntax) struct InStd {
    /// Whether it changes the type, and to which if that is always the same.
    pub gives: Option<Option<Elem>>,
    /// Whether its arguments have the type of its receiver.
    pub takes_own_type: bool,
    /// Whether its result depends on the width of an integer.
    pub by_width: bool,
    /// Whether it is a `const fn` of the integers.
    pub is_const: bool,
}

/// A call of a method that `std` has too.
pub(in crate::syntax) fn in_std(method: &Method) -> Option<InStd> {
    let name = method.name.as_str();
    let entry = METHODS.iter().find(|entry| entry.name == name);
    (entry.map_or(name == "to_bits", |entry| entry.is_in_std) && arguments(name) == method.args.len()).then(
        || InStd {
            gives: entry.map_or(Some(None), |entry| entry.gives.map(Some)),
            takes_own_type: entry.is_some_and(|entry| matches!(entry.takes, Takes::Same(_))),
            by_width: entry.is_some_and(|entry| entry.domain == Domain::Int),
            is_const: !matches!(name, "min" | "max" | "clamp")
                && entry.is_none_or(|entry| entry.domain != Domain::Float),
        },
    )
}

/// The number of parameters of a function such as `f32::max`, if there is one of this name.
pub(in crate::syntax) fn associated_arity(elem: Elem, name: &str) -> Option<usize> {
    (name == "from_bits" && elem.is_float() || is_elementwise(name, 1)).then(|| arguments(name) + 1)
}

/// Whether a method's result has the shape of its receiver, broadcasting aside.
pub(super) fn keeps_shape(method: &Method) -> bool {
    is_elementwise(&method.name, method.args.len())
        || matches!(
            &*method.name,
            "map" | "contiguous" | "flip" | "cumsum" | "scan_axis" | "softmax" | "log_softmax"
        )
}

/// The unsigned type that is as wide as a float.
fn bits_type(float: Elem) -> Elem {
    [Elem::U16, Elem::U32].into_iter().find(|bits| bits.bytes() == float.bytes()).unwrap_or(Elem::U64)
}

impl<'a> Elaborator<'a> {
    /// Requires a type to be one that the operation `name` works on.
    pub(super) fn expect_domain(&mut self, ty: Ty, domain: Domain, name: &str, site: Site) -> Checked<()> {
        let elem = self.types.elem(ty);
        let (fits, works_on) = match domain {
            Domain::Any => return Ok(()),
            Domain::Number => (elem != Elem::Bool, "numbers"),
            Domain::Signed => (elem.is_float() || elem.is_signed(), "floats and signed integers"),
            Domain::Float => (self.types.restrict(ty, Kind::Float), "floats"),
            Domain::Int => (self.types.restrict(ty, Kind::Int), "integers"),
            Domain::Bits => (!elem.is_float(), "integers and `bool`"),
        };
        if fits {
            return Ok(());
        }
        let help = match (name, domain) {
            ("pow", _) if elem.is_float() => "use `.powi(n)` or `.powf(y)`",
            ("powi" | "powf", _) if elem.is_int() => "use `.pow(n)`, or convert it first, as in `(x as f32)`",
            (_, Domain::Float) => "convert it first, as in `(x as f32)`",
            _ => "convert it first, as in `(x as i32)`",
        };
        let message = format!("`{name}` works on {works_on}, but this is {}", self.types.show(ty));
        Err(self.report(site, with_help(message, help)))
    }

    pub(super) fn elementwise_method(
        &mut self,
        receiver: &Arg<'a>,
        method: &'a Method,
        hint: Hint<'_>,
    ) -> Checked<Value<'a>> {
        self.arity(method, arguments(&method.name)..=arguments(&method.name), "")?;
        let args = self.hinted_args(&method.args, |_| hint)?;
        self.elementwise(receiver, method, &args)
    }

    /// `f32::max(a, b)`, `f32::from_bits(x)` and the like. Gives `None` if the type has no such function.
    pub(super) fn associated(
        &mut self,
        elem: Elem,
        method: &'a Method,
        hint: Hint<'_>,
    ) -> Option<Checked<Value<'a>>> {
        let from_bits = method.name == "from_bits";
        associated_arity(elem, &method.name).map(|count| {
            self.arity(method, count..=count, "")?;
            let args = self.hinted_args(&method.args, |_| hint)?;
            let first = self.array(&args[0])?;
            let ty = Ty::Known(if from_bits { bits_type(elem) } else { elem });
            self.expect_type(first, ty, args[0].site)?;
            if !from_bits {
                let first = Value::from(self.converted(first, ty)).at(args[0].site);
                return self.elementwise(&first, method, &args[1..]);
            }
            let bits = self.computed(first);
            Ok(Array::of(self.builder.bitcast(bits, elem), elem).into())
        })
    }

    fn elementwise(&mut self, receiver: &Arg<'a>, method: &Method, args: &[Arg<'a>]) -> Checked<Value<'a>> {
        let x = self.array(receiver)?;
        let Some(entry) = METHODS.iter().find(|entry| entry.name == method.name) else {
            return self.bits_of(x, method);
        };
        self.expect_domain(x.ty, entry.domain, entry.name, method.site)?;
        let mut arrays = vec![(x, receiver.site)];
        arrays.extend(all(args.iter().map(|arg| {
            let array = self.array(arg)?;
            match entry.takes {
                Takes::Same(_) => self.expect_type(array, x.ty, arg.site).map(|()| (array, arg.site)),
                Takes::Count(elem) => self.count(array, elem, arg.site).map(|array| (array, arg.site)),
            }
        }))?);
        let same = if let Takes::Same(count) = entry.takes { count + 1 } else { 1 };
        let ty = self.joint_type(&arrays[..same].iter().map(|array| array.0).collect::<Vec<_>>());
        if entry.gives == Some(Elem::Bool) {
            arrays[0].0 = self.compared(x);
        }
        let mut operands = self.operands(&arrays, &format!("apply `{}` to", entry.name))?;
        if matches!(entry.domain, Domain::Int | Domain::Signed) {
            self.presume_types(&operands[..same], ty, entry.domain == Domain::Int);
        }
        let is_usize = self.types.is_usize(ty);
        if arrays[..same].iter().any(|array| self.types.is_usize(array.0.ty)) {
            if let Some(node) = self.usize_method(entry.name, &operands, is_usize) {
                return Ok(self.converted(Array { node, ty: Ty::Usize }, ty).into());
            }
            operands[..same].iter_mut().for_each(|operand| *operand = self.builder.bits(*operand));
        }
        let node = match entry.build {
            Build::Alu(alu) => self.builder.alu(alu, &operands),
            Build::With(build) => build(&mut self.builder, &operands),
        };
        Ok(Value::from(match entry.gives {
            Some(elem) => Array::of(self.builder.cast(node, elem), elem),
            None => Array { node: if is_usize { self.builder.as_usize(node) } else { node }, ty },
        }))
    }

    /// An exponent or a count. The variable of an unrolled loop will do, although it is an index.
    fn count(&mut self, array: Array, elem: Elem, site: Site) -> Checked<Array> {
        let (least, greatest) = elem.int_range();
        match self.builder.as_constant(array.node) {
            Some(value) if value.elem.is_int() && (least..=greatest).contains(&value.as_int()) => {
                self.types.prefer(array.ty, elem)
            }
            _ => self.expect_type(array, Ty::Known(elem), site)?,
        }
        Ok(Array::of(self.builder.cast(array.node, elem), elem))
    }

    fn bits_of(&mut self, x: Array, method: &Method) -> Checked<Value<'a>> {
        self.expect_domain(x.ty, Domain::Float, &method.name, method.site)?;
        let float = self.rounded(x);
        let elem = bits_type(self.builder[float].elem);
        Ok(Array::of(self.builder.bitcast(float, elem), elem).into())
    }
}

/// The number of arguments that a method takes after its receiver.
fn arguments(name: &str) -> usize {
    match METHODS.iter().find(|entry| entry.name == name).map(|entry| entry.takes) {
        Some(Takes::Same(count)) => count,
        Some(Takes::Count(_)) => 1,
        None => 0,
    }
}
