//! Rust expressions for the nodes that only compute.
//!
//! In a vector, an integer narrower than 32 bits and the bits of a half float fill an `i32` lane, extended as
//! their type says, and an unsigned integer shares the lanes of the signed one of its size.

use std::borrow::Cow;

use crate::ir::{Id, IdMap, Ir, Op};
use crate::program::Program;
use crate::scalar::{Alu, Elem, Scalar};

/// The Rust type of a scalar. Half floats are their bits.
pub(super) fn scalar_type(elem: Elem) -> &'static str {
    if elem.is_half() { "u16" } else { elem.name() }
}

/// The type of a vector's lanes.
pub(super) fn lane(elem: Elem) -> Elem {
    match elem {
        Elem::Bool | Elem::F32 | Elem::F64 => elem,
        Elem::U64 | Elem::I64 => Elem::I64,
        _ => Elem::I32,
    }
}

/// The ending of the runtime's loads and stores for an element type.
pub(super) fn memory_suffix(elem: Elem) -> &'static str {
    if elem.bytes() >= 4 { lane(elem).name() } else { scalar_type(elem) }
}

/// A constant, in a form that can stand anywhere that a name can.
pub(super) fn literal(value: Scalar) -> String {
    let text = match value.elem {
        Elem::Bool => return (value.bits != 0).to_string(),
        Elem::F16 | Elem::Bf16 => format!("{}u16", grouped(&value.bits.to_string(), 3)),
        Elem::F32 | Elem::F64 if value.as_float().abs() < 1e4 && (value.as_float() * 8.0).fract() == 0.0 => {
            format!("{:?}{}", value.as_float(), value.elem)
        }
        // Clippy objects to a decimal that is long, or near a constant of `std`.
        Elem::F32 | Elem::F64 => {
            format!("{}::from_bits(0x{} /* {value} */)", value.elem, grouped(&format!("{:x}", value.bits), 4))
        }
        _ => format!(
            "{}{}{}",
            if value.as_int() < 0 { "-" } else { "" },
            grouped(&value.as_int().unsigned_abs().to_string(), 3),
            value.elem
        ),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}

/// Digits in groups, if there are many.
fn grouped(digits: &str, group: usize) -> String {
    let mut text = digits.to_owned();
    for at in (1..=(digits.len() - 1) / group).filter(|_| digits.len() > 4) {
        text.insert(digits.len() - at * group, '_');
    }
    text
}

/// The names of the values defined so far.
pub(super) struct Names<'a> {
    pub ir: &'a Ir,
    /// The target's lanes. A vector with more has narrow ones.
    lanes: u32,
    numbers: IdMap<usize>,
    names: Vec<String>,
}

impl<'a> Names<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { ir: &program.ir, lanes: program.target.lanes, numbers: IdMap::default(), names: Vec::new() }
    }

    pub fn define(&mut self, id: Id) -> &str {
        let prefix = match self.ir[id].op {
            Op::Global(_) | Op::Local | Op::Table(_) => "p",
            Op::Reg(_) => "acc",
            Op::Range { .. } => "i",
            _ => "v",
        };
        let number = self.names.len();
        self.numbers.insert(id, number);
        self.names.push(format!("{prefix}_{number}"));
        &self.names[number]
    }

    pub fn is_defined(&self, id: Id) -> bool {
        self.numbers.contains(id)
    }

    pub fn of(&self, id: Id) -> Cow<'_, str> {
        match self.ir[id].op {
            Op::Const(bits) => literal(Scalar { elem: self.ir[id].dtype.elem(), bits }).into(),
            _ => self.names[self.numbers.get(id).expect("definitions precede uses")].as_str().into(),
        }
    }

    /// The runtime's module for a vector, if it has narrow lanes.
    pub fn narrow(&self, id: Id) -> Option<&'static str> {
        [(2, "words"), (4, "packed")]
            .into_iter()
            .find(|pair| self.ir[id].dtype.lanes == pair.0 * self.lanes)
            .map(|pair| pair.1)
    }

    /// A scalar in every lane of a value like this node.
    pub fn splat(&self, scalar: &str, id: Id) -> String {
        match (self.ir[id].dtype.elem(), self.narrow(id)) {
            _ if self.ir[id].dtype.lanes == 1 => scalar.into(),
            (Elem::Bool, Some(module)) => format!("{module}::splat_bool({scalar})"),
            (_, Some(module)) => format!("{module}::splat({scalar} as _)"),
            (elem, None) => format!("splat_{}({})", lane(elem), to_lane(scalar, elem)),
        }
    }

    /// A vector with the narrow lanes of this module.
    fn narrow_value(&self, id: Id, module: &str) -> String {
        let (node, src) = (&self.ir[id], &self.ir[id].src[..]);
        let (last, to) = (src[src.len() - 1], node.dtype.elem());
        let elem = self.ir[last].dtype.elem();
        let count = self.ir.as_scalar(last).map_or(0, |count| count.bits % u64::from(elem.bits()));
        match node.op {
            Op::Alu(Alu::Shl) => format!("{module}::shl_by({}, {count})", self.of(src[0])),
            Op::Alu(Alu::Shr) => format!("{module}::shr_by_{elem}({}, {count})", self.of(src[0])),
            Op::Alu(Alu::Select) => format!("{module}::select({})", self.list(src)),
            Op::Alu(Alu::Abs) if !elem.is_signed() => self.of(last).into(),
            Op::Alu(alu) if minds_sign(alu) => format!("{module}::{}_{elem}({})", alu.name(), self.list(src)),
            Op::Alu(alu) => format!("{module}::{}({})", alu.name(), self.list(src)),
            Op::Vectorize => {
                let lanes: Vec<String> =
                    src.iter().map(|&source| format!("{} as _", self.of(source))).collect();
                let packed = format!("{module}::pack([{}])", lanes.join(", "));
                if to == Elem::Bool { format!("{module}::neg({packed})") } else { packed }
            }
            _ if elem == Elem::Bool => format!("{module}::from_bool({})", self.of(last)),
            _ if module == "words" && to.bytes() == 1 && !self.ir.fits(last, to) => {
                format!("words::wrap_{to}({})", self.of(last))
            }
            _ => self.of(last).into(),
        }
    }

    fn list(&self, ids: &[Id]) -> String {
        let mut text = String::new();
        for &id in ids {
            text.push_str(if text.is_empty() { "" } else { ", " });
            text.push_str(&self.of(id));
        }
        text
    }

    /// The expression for a node that has no effect and reads no memory.
    pub fn value(&self, id: Id) -> String {
        let (ir, node) = (self.ir, &self.ir[id]);
        let (elem, is_vector, src) = (node.dtype.elem(), node.dtype.lanes > 1, &node.src[..]);
        if let Some(module) = self.narrow(id).filter(|_| node.op != Op::Splat) {
            return self.narrow_value(id, module);
        }
        if let Op::Gep(list) = node.op
            && let Some(module) = self.narrow(src[0])
        {
            let picked = format!("{module}::unpack({})[{}]", self.of(src[0]), ir.values(list)[0]);
            return if elem == Elem::Bool {
                format!("{picked} != 0")
            } else {
                format!("{picked} as {}", scalar_type(elem))
            };
        }
        match node.op {
            Op::Splat => self.splat(&self.of(src[0]), id),
            Op::Alu(Alu::Select) if is_vector => {
                self.fast_extreme(id).unwrap_or_else(|| self.vector_alu(Alu::Select, src))
            }
            Op::Alu(alu) if is_vector => match ir.as_added_dot(id) {
                Some((dot @ (Alu::DotMixed | Alu::DotSigned), operands)) => {
                    format!("add_{}_i32({})", dot.name(), self.list(&operands))
                }
                _ if matches!(alu, Alu::DotMixed | Alu::DotSigned) => {
                    format!("add_{}_i32(splat_i32(0), {})", alu.name(), self.list(src))
                }
                _ => self.vector_alu(alu, src),
            },
            Op::Alu(alu) => self.scalar_alu(alu, src),
            Op::Cast if is_vector => vector_cast(&self.of(src[0]), ir[src[0]].dtype.elem(), elem),
            Op::Cast => scalar_cast(&self.of(src[0]), ir[src[0]].dtype.elem(), elem),
            Op::Repack => format!("packed::to_i32({})", self.of(src[0])),
            Op::Lookup => format!("look_up_i32({})", self.list(src)),
            Op::Bitcast => bitcast(&self.of(src[0]), ir[src[0]].dtype.elem(), elem, is_vector),
            Op::Vectorize => {
                // The lanes of a mask go through integers, since Rust passes an array of `bool` as one number.
                let held = if elem == Elem::Bool { Elem::U8 } else { elem };
                let lanes: Vec<String> = src.iter().map(|&source| to_lane(&self.of(source), held)).collect();
                let packed = format!("pack_{}([{}])", lane(held), lanes.join(", "));
                if elem == Elem::Bool { format!("lt_i32(splat_i32(0), {packed})") } else { packed }
            }
            Op::Gep(list) if elem == Elem::Bool => {
                format!("unpack_i32(i32_from_bool({}))[{}] != 0", self.of(src[0]), ir.values(list)[0])
            }
            Op::Gep(list) => {
                let picked = format!("unpack_{}({})[{}]", lane(elem), self.of(src[0]), ir.values(list)[0]);
                if lane(elem) == elem { picked } else { format!("{picked} as {}", scalar_type(elem)) }
            }
            Op::Shuffle(list) => format!("shuffle_{}({}, {:?})", lane(elem), self.list(src), ir.values(list)),
            Op::Patch(alu) => {
                let (rare, usual, x) = (self.of(src[0]), self.of(src[1]), self.of(src[2]));
                let exact = |x: &str| format!("libm::{}({x} as f64) as {elem}", alu.name());
                if !is_vector {
                    return format!("if {rare} {{ {} }} else {{ {usual} }}", exact(&x));
                }
                format!(
                    "if any_bool({rare}) {{ select_{elem}({rare}, pack_{elem}(unpack_{elem}({x}).map(|x| {})), {usual}) }} else {{ {usual} }}",
                    exact("x")
                )
            }
            op => unreachable!("stage 19 leaves no {op:?}"),
        }
    }

    /// A choice of the lesser or greater of two floats by one comparison, which is a single instruction.
    fn fast_extreme(&self, id: Id) -> Option<String> {
        let (node, elem) = (&self.ir[id], self.ir[id].dtype.elem());
        let (compared, chosen) = (self.ir.as_binary(node.src[0], Alu::Lt)?, (node.src[1], node.src[2]));
        let name =
            if compared == chosen { "min" } else { (compared == (chosen.1, chosen.0)).then_some("max")? };
        elem.is_float().then(|| format!("{name}_fast_{elem}({})", self.list(&node.src[1..])))
    }

    fn vector_alu(&self, alu: Alu, src: &[Id]) -> String {
        let elem = self.ir[src[src.len() - 1]].dtype.elem();
        let suffix = if minds_sign(alu) { elem } else { lane(elem) };
        match (alu, self.ir.as_scalar(src[src.len() - 1])) {
            (Alu::Shl | Alu::Shr, Some(count)) => format!(
                "{}_by_{suffix}({}, {})",
                alu.name(),
                self.of(src[0]),
                count.bits % u64::from(elem.bits())
            ),
            (Alu::Abs, _) if !elem.is_signed() && !elem.is_float() => self.of(src[0]).into(),
            (Alu::Select, _) => format!("select_{suffix}({})", self.list(src)),
            _ => format!("{}_{suffix}({})", alu.name(), self.list(src)),
        }
    }

    fn scalar_alu(&self, alu: Alu, src: &[Id]) -> String {
        let (elem, a, b) =
            (self.ir[src[src.len() - 1]].dtype.elem(), self.of(src[0]), self.of(src[src.len() - 1]));
        let (name, is_int) = (alu.name(), elem.is_int());
        let infix = |symbol: &str| format!("{a} {symbol} {b}");
        match alu {
            Alu::Select => format!("if {a} {{ {} }} else {{ {b} }}", self.of(src[1])),
            Alu::Add | Alu::Sub | Alu::Mul | Alu::Neg if is_int => {
                format!("{elem}::wrapping_{name}({})", self.list(src))
            }
            Alu::Div | Alu::Rem if is_int => format!("scalar::{name}_{elem}({a}, {b})"),
            Alu::MulHigh => {
                format!("(i128::wrapping_mul({a} as i128, {b} as i128) >> {}) as {elem}", elem.bits())
            }
            Alu::DivEuclid | Alu::RemEuclid => format!("{elem}::checked_{name}({a}, {b}).unwrap_or(0)"),
            Alu::Shl | Alu::Shr => format!("{elem}::wrapping_{name}({a}, {b} as u32)"),
            Alu::Abs if is_int && !elem.is_signed() => a.into(),
            Alu::Abs if is_int => format!("{elem}::wrapping_abs({a})"),
            Alu::CountOnes | Alu::LeadingZeros => format!("{elem}::{name}({a}) as {elem}"),
            Alu::Min if is_int => format!("if {b} < {a} {{ {b} }} else {{ {a} }}"),
            Alu::Max if is_int => format!("if {a} < {b} {{ {b} }} else {{ {a} }}"),
            Alu::Min | Alu::Max | Alu::Minimum | Alu::Maximum => format!("scalar::{name}_{elem}({a}, {b})"),
            Alu::Neg => format!("-{a}"),
            Alu::Not => format!("!{a}"),
            Alu::Add => infix("+"),
            Alu::Sub => infix("-"),
            Alu::Mul => infix("*"),
            Alu::Div => infix("/"),
            Alu::Rem => infix("%"),
            Alu::And => infix("&"),
            Alu::Or => infix("|"),
            Alu::Xor => infix("^"),
            Alu::Lt => infix("<"),
            Alu::Le => infix("<="),
            Alu::Eq => infix("=="),
            Alu::Ne => infix("!="),
            _ => format!("{elem}::{name}({})", self.list(src)),
        }
    }
}

/// Whether an operation on integers differs between signed and unsigned ones.
fn minds_sign(alu: Alu) -> bool {
    use Alu::{Div, Le, Lt, Max, Min, MulHigh, Rem, SaturatingAdd, SaturatingSub, Shr};
    matches!(alu, Lt | Le | Min | Max | Div | Rem | Shr | MulHigh | SaturatingAdd | SaturatingSub)
}

fn to_lane(scalar: &str, elem: Elem) -> String {
    if lane(elem) == elem { scalar.into() } else { format!("{scalar} as {}", lane(elem)) }
}

fn scalar_cast(x: &str, from: Elem, to: Elem) -> String {
    if from.is_half() || to.is_half() {
        format!("scalar::{to}_from_{from}({x})")
    } else {
        format!("{x} as {to}")
    }
}

fn vector_cast(x: &str, from: Elem, to: Elem) -> String {
    match (from.is_int(), to.is_int()) {
        (true, true) if to.bytes() < 4 => format!("wrap_{to}({x})"),
        (true, true) if lane(from) == lane(to) => x.into(),
        _ => format!("{to}_from_{from}({x})"),
    }
}

fn bitcast(x: &str, from: Elem, to: Elem, is_vector: bool) -> String {
    let is_wide_float = |elem: Elem| elem.is_float() && !elem.is_half();
    match (is_wide_float(from), is_wide_float(to), is_vector) {
        (true, false, true) => format!("to_bits_{from}({x})"),
        (false, true, true) => format!("from_bits_{to}({x})"),
        (true, false, false) => format!("{from}::to_bits({x}) as {to}"),
        (false, true, false) => format!("{to}::from_bits({x} as u{})", to.bits()),
        (false, false, false) => format!("{x} as {}", scalar_type(to)),
        (false, false, true) if to.bytes() < 4 => format!("wrap_{}({x})", scalar_type(to)),
        _ => x.into(),
    }
}
