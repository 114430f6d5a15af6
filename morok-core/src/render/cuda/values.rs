//! CUDA expressions for the nodes that touch no memory.
//!
//! A half float is its bits. A vector is its bytes, in the 32-bit words that registers and instructions take,
//! except that the long ones of a group's products are arrays.

use super::{elem_of, products};
use crate::ir::{DType, Id, IdMap, Ir, Op};
use crate::scalar::{Alu, Elem, Scalar};

pub(super) fn type_name(dtype: DType) -> String {
    match dtype.bytes() {
        _ if dtype.lanes == 1 => dtype.elem().name().into(),
        2 => "u16".into(),
        4 => "u32".into(),
        8 => "uint2".into(),
        16 => "uint4".into(),
        _ => format!("Sums<{}>", dtype.lanes),
    }
}

/// The scalar in the low bits of an unsigned integer.
pub(super) fn from_bits(bits: &str, elem: Elem) -> String {
    match elem {
        Elem::Bool => format!("(u8){bits} != 0"),
        Elem::F32 => format!("__uint_as_float((u32){bits})"),
        Elem::F64 => format!("__longlong_as_double((i64){bits})"),
        _ => format!("({elem}){bits}"),
    }
}

/// The bits of a scalar, as an unsigned integer of its size.
pub(super) fn to_bits(value: &str, elem: Elem) -> String {
    match elem {
        Elem::F32 => format!("__float_as_uint({value})"),
        Elem::F64 => format!("(u64)__double_as_longlong({value})"),
        _ => format!("(u{}){value}", 8 * elem.bytes()),
    }
}

/// The same as [`from_bits`], for bits that have been computed.
fn reinterpreted(bits: &str, elem: Elem) -> String {
    match elem {
        Elem::F32 | Elem::F64 => format!("{elem}_with_bits({bits})"),
        _ => from_bits(bits, elem),
    }
}

/// A constant, in a form that can stand anywhere that a name can.
fn literal(value: Scalar) -> String {
    let (elem, number) = (value.elem, value.as_float());
    let text = match elem {
        Elem::Bool => value.to_string(),
        Elem::F32 if (number as f32).is_normal() || number == 0.0 => format!("{value}f"),
        Elem::F64 if number.is_normal() || number == 0.0 => value.to_string(),
        _ if elem.is_float() => from_bits(&format!("{:#x}", value.bits), elem),
        Elem::I32 | Elem::I64 if value == Scalar::lowest(elem) => {
            format!("{} - 1", literal(Scalar::int(elem, value.as_int() + 1)))
        }
        Elem::I32 => value.to_string(),
        Elem::U32 => format!("{value}u"),
        Elem::I64 => format!("{value}ll"),
        Elem::U64 => format!("{value}ull"),
        _ => format!("({elem}){value}"),
    };
    if text.starts_with(['-', '(']) { format!("({text})") } else { text }
}

/// The names of the values defined so far.
pub(super) struct Names<'a> {
    ir: &'a Ir,
    numbers: IdMap<u32>,
    count: u32,
}

impl<'a> Names<'a> {
    pub fn new(ir: &'a Ir) -> Self {
        Self { ir, numbers: IdMap::default(), count: 0 }
    }

    pub fn define(&mut self, id: Id) -> String {
        self.numbers.insert(id, self.count);
        self.count += 1;
        self.of(id)
    }

    pub fn of(&self, id: Id) -> String {
        let prefix = match self.ir[id].op {
            Op::Const(bits) => return literal(Scalar { elem: elem_of(self.ir, id), bits }),
            Op::Global(buffer) => return format!("buffer{buffer}"),
            Op::Local | Op::Shared | Op::Private(_) | Op::Table(_) => "p",
            Op::Reg(_) => "acc",
            Op::Range { .. } => "n",
            _ => "v",
        };
        format!("{prefix}{}", self.numbers.get(id).expect("definitions precede uses"))
    }

    /// The expression for a node that has no effect and reads no memory.
    pub fn value(&self, id: Id) -> String {
        let (ir, node) = (self.ir, &self.ir[id]);
        let (elem, src) = (node.dtype.elem(), &node.src[..]);
        let (first, from) = (self.of(src[0]), elem_of(ir, src[0]));
        let value = match node.op {
            Op::Alu(Alu::Select) => format!("{first} ? {} : {}", self.of(src[1]), self.of(src[2])),
            Op::Alu(alu) if from.is_float() => self.float(alu, src),
            Op::Alu(alu) => self.integer(alu, id),
            // The assembler would move a lone rounding to before the wait, and so run the products one at a time.
            Op::Cast
                if elem.is_half()
                    && matches!(ir[src[0]].src[..], [sums] if matches!(ir[sums].op, Op::Await(_))) =>
            {
                cast(&from_bits(&format!("apart<u32>({})", to_bits(&first, from)), from), from, elem)
            }
            Op::Cast => cast(&first, from, elem),
            Op::Bitcast => reinterpreted(&to_bits(&first, from), elem),
            Op::Patch(alu) => {
                format!("{first} ? ({elem})exact_{}({}) : {}", alu.name(), self.of(src[2]), self.of(src[1]))
            }
            Op::Splat => self.pack(&vec![src[0]; node.dtype.lanes as usize], node.dtype),
            Op::Vectorize => self.pack(src, node.dtype),
            Op::Gep(list) => self.pick(src[0], ir.values(list)[0] as usize, node.dtype),
            Op::Exchange => {
                let widen = if elem.bytes() < 4 { "(i32)" } else { "" };
                format!("__shfl_sync(0xffffffffu, {widen}{first}, (i32){} & 31)", self.of(src[1]))
            }
            Op::Wmma => {
                let kind = if from == Elem::F32 { "tf32" } else { from.name() };
                format!("mma_{kind}({first}, {}, {})", self.of(src[1]), self.of(src[2]))
            }
            Op::GroupProduct(_) => products::call(ir, id, self),
            Op::Await(pending) => format!("await_products<{pending}>({first})"),
            Op::Rough(Alu::Max) => format!("fmaxf({first}, {})", self.of(src[1])),
            Op::Rough(_) => format!("rough_exp2({first})"),
            op => unreachable!("the stages leave no {op:?} for a GPU"),
        };
        if may_be_extreme(ir, id) { format!("apart<{elem}>({value})") } else { value }
    }

    /// The address of an `INDEX`, without the constant that its offset ends in, and that constant. NVRTC makes one that
    /// is added last a part of the instruction.
    pub fn base(&self, index: Id) -> (String, i64) {
        let (ir, offset) = (self.ir, self.ir[index].src[1]);
        let sum = ir.as_binary(offset, Alu::Add).filter(|_| !may_wrap(ir, offset));
        let (base, constant) =
            sum.and_then(|(base, last)| Some((base, ir.as_int(last)?))).unwrap_or((offset, 0));
        (format!("{} + {}", self.of(ir.storage(index)), self.of(base)), constant)
    }

    /// The address of an `INDEX`.
    pub fn address(&self, index: Id) -> String {
        match self.base(index) {
            (base, 0) => base,
            (base, constant) => format!("{base} + {}", literal(Scalar::int(Elem::I64, constant.into()))),
        }
    }

    fn word(&self, vector: Id, at: usize) -> String {
        let field = if self.ir[vector].dtype.bytes() > 4 { [".x", ".y", ".z", ".w"][at] } else { "" };
        self.of(vector) + field
    }

    fn pack(&self, lanes: &[Id], dtype: DType) -> String {
        let (ir, size) = (self.ir, dtype.elem().bytes());
        if dtype.bytes() > 16 {
            return format!(
                "{{{{{}}}}}",
                lanes.iter().map(|&lane| self.of(lane)).collect::<Vec<_>>().join(", ")
            );
        }
        let bits = |&lane: &Id| {
            if self.ir.is_zero(lane) { "0u".into() } else { to_bits(&self.of(lane), dtype.elem()) }
        };
        let word = |lanes: &[Id]| match lanes {
            [lane] if size == 8 => format!("(u32){0}, (u32)((u64){0} >> 32)", bits(lane)),
            [lane] => bits(lane),
            &[low, high] if dtype.elem().is_half() && lanes.iter().all(|&lane| ir[lane].op == Op::Cast) => {
                format!("{}_pair({}, {})", dtype.elem(), self.of(ir[low].src[0]), self.of(ir[high].src[0]))
            }
            _ => {
                let shifted = |(at, lane)| format!("(u32){} << {}", bits(lane), 8 * size * at);
                lanes.iter().enumerate().map(shifted).collect::<Vec<_>>().join(" | ")
            }
        };
        vector(lanes.chunks((4 / size).max(1)).map(word), dtype)
    }

    /// One lane of a vector, or the whole words that start at that lane.
    fn pick(&self, source: Id, lane: usize, dtype: DType) -> String {
        let (elem, byte) = (dtype.elem(), lane * dtype.elem().bytes());
        let word = |at: usize| self.word(source, byte / 4 + at);
        match elem.bytes() {
            _ if self.ir[source].dtype.bytes() > 16 => format!("{}.at[{lane}]", self.of(source)),
            _ if dtype.lanes > 1 => vector((0..dtype.bytes() as usize / 4).map(word), dtype),
            8 => from_bits(&format!("((u64){} << 32 | {})", word(1), word(0)), elem),
            _ if byte % 4 == 0 => from_bits(&word(0), elem),
            _ => from_bits(&format!("({} >> {})", word(0), byte % 4 * 8), elem),
        }
    }

    fn float(&self, alu: Alu, src: &[Id]) -> String {
        let (a, b) = (self.of(src[0]), self.of(src[src.len() - 1]));
        let elem = elem_of(self.ir, src[0]);
        let (prefix, suffix) = if elem == Elem::F32 { ("f", "f") } else { ("d", "") };
        // The instructions for signs are arithmetic, and so may change the sign and the payload of a NaN.
        let (sign, bits) = (1u64 << (elem.bits() - 1), |value: &str| to_bits(value, elem));
        let magnitude = || format!("{} & {:#x}u", bits(&a), sign - 1);
        match alu {
            Alu::Add | Alu::Sub | Alu::Mul | Alu::Div => format!("__{prefix}{}_rn({a}, {b})", alu.name()),
            Alu::Sqrt => format!("__{prefix}sqrt_rn({a})"),
            Alu::MulAdd => format!("__fma{suffix}_rn({a}, {}, {b})", self.of(src[1])),
            Alu::Rem => format!("fmod{suffix}({a}, {b})"),
            Alu::Copysign => reinterpreted(&format!("({}) | ({} & {sign:#x}u)", magnitude(), bits(&b)), elem),
            Alu::Neg => reinterpreted(&format!("{} ^ {sign:#x}u", bits(&a)), elem),
            Alu::Abs => reinterpreted(&magnitude(), elem),
            Alu::Sigmoid | Alu::Silu | Alu::GeluTanh => format!("{}_f32({a})", alu.name()),
            Alu::Floor | Alu::Ceil | Alu::Trunc | Alu::Exp | Alu::Exp2 => {
                format!("{}{suffix}({a})", alu.name())
            }
            Alu::RoundTiesEven => format!("rint{suffix}({a})"),
            Alu::Min => format!("{b} < {a} || {a} != {a} ? {b} : {a}"),
            Alu::Max => format!("{b} > {a} || {a} != {a} ? {b} : {a}"),
            Alu::Minimum => format!("{b} < {a} || {b} != {b} ? {b} : {a}"),
            Alu::Maximum => format!("{b} > {a} || {b} != {b} ? {b} : {a}"),
            _ => format!("{a} {} {b}", symbol(alu)),
        }
    }

    fn integer(&self, alu: Alu, id: Id) -> String {
        let (ir, node) = (self.ir, &self.ir[id]);
        let (last, elem) = (node.src[node.src.len() - 1], elem_of(ir, node.src[0]));
        let (a, b, bits) = (self.of(node.src[0]), self.of(last), elem.bits());
        // Signed arithmetic lets the compiler fold constants into addresses, but is defined only if it cannot wrap.
        let may_wrap = elem.is_signed() && may_wrap(ir, id);
        let negated = format!("({elem})(0 - (u{bits}){a})");
        let count = ir.as_int(last).filter(|count| (0..i64::from(bits) - 1).contains(count));
        let wide = if bits == 64 { "ll" } else { "" };
        match (alu, count) {
            (Alu::Add | Alu::Sub | Alu::Mul, _) if may_wrap => {
                format!("({elem})((u{bits}){a} {} (u{bits}){b})", symbol(alu))
            }
            (Alu::Div | Alu::Rem, _) if ir[last].min <= 0 => {
                let by_minus_one = if alu == Alu::Div { &negated } else { "0" };
                let signed =
                    if ir[last].min < 0 { format!("{b} == -1 ? {by_minus_one} : ") } else { String::new() };
                format!("{b} == 0 ? 0 : {signed}{a} {} {b}", symbol(alu))
            }
            (Alu::Shl, Some(count)) if !may_wrap => {
                format!("{a} * {}", literal(Scalar::int(elem, 1 << count)))
            }
            (Alu::Shl, _) => format!("({elem})((u{bits}){a} << ({b} & {}))", bits - 1),
            (Alu::Shr, Some(count)) => format!("{a} >> {count}"),
            (Alu::Shr, _) => format!("{a} >> ({b} & {})", bits - 1),
            (Alu::Neg, _) => negated,
            (Alu::Abs, _) if elem.is_signed() => format!("{a} < 0 ? {negated} : {a}"),
            (Alu::Abs, _) => a,
            (Alu::Not, _) => format!("{}{a}", if elem == Elem::Bool { '!' } else { '~' }),
            (Alu::Min, _) => format!("{b} < {a} ? {b} : {a}"),
            (Alu::Max, _) => format!("{b} > {a} ? {b} : {a}"),
            (Alu::CountOnes, _) => format!("__popc{wide}({a})"),
            (Alu::LeadingZeros, _) => format!("__clz{wide}({a})"),
            _ => format!("{a} {} {b}", symbol(alu)),
        }
    }
}

/// Whether a node has every value of its type, as it does if its bounds are beyond them.
fn may_wrap(ir: &Ir, id: Id) -> bool {
    ir[id].dtype.is_int() && (ir[id].min, ir[id].max) == elem_of(ir, id).int_range()
}

/// Whether NVRTC could find a node to be the lesser or the greater of two integers.
fn may_be_extreme(ir: &Ir, id: Id) -> bool {
    let orders =
        |&id: &Id| matches!(ir[id].op, Op::Alu(Alu::Lt | Alu::Le)) && ir[ir[id].src[0]].dtype.is_int();
    ir[id].dtype.is_int()
        && match ir[id].op {
            Op::Alu(Alu::Min | Alu::Max) => true,
            Op::Alu(Alu::Select) if ir[id].src[1..].iter().all(|&arm| ir.as_scalar(arm).is_some()) => false,
            Op::Alu(Alu::Select) => ir.walk(ir[id].src[0], |id| ir[id].dtype.is_bool()).iter().any(orders),
            _ => false,
        }
}

fn vector(words: impl Iterator<Item = String>, dtype: DType) -> String {
    let words = words.collect::<Vec<_>>().join(", ");
    if dtype.bytes() > 4 { format!("make_{}({words})", type_name(dtype)) } else { words }
}

fn symbol(alu: Alu) -> &'static str {
    match alu {
        Alu::Add => "+",
        Alu::Sub => "-",
        Alu::Mul => "*",
        Alu::Div => "/",
        Alu::Rem => "%",
        Alu::And => "&",
        Alu::Or => "|",
        Alu::Xor => "^",
        Alu::Lt => "<",
        Alu::Le => "<=",
        Alu::Eq => "==",
        Alu::Ne => "!=",
        _ => unreachable!("stage 18 leaves no `{}`", alu.name()),
    }
}

fn cast(x: &str, from: Elem, to: Elem) -> String {
    if from.is_half() || to.is_half() {
        return format!("{to}_from_{from}({x})");
    }
    if !from.is_float() || to.is_float() {
        return format!("({to}){x}");
    }
    let source = if from == Elem::F32 { "float" } else { "double" };
    let (sign, width) = (if to.is_signed() { "" } else { "u" }, if to.bits() == 32 { "int" } else { "ll" });
    // These saturate, but only some of them turn NaN into zero.
    format!("{x} != {x} ? 0 : __{source}2{sign}{width}_rz({x})")
}
