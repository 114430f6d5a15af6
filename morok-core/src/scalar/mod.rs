//! Element types, their values, and the operations on them that every layer shares.

mod alu;
mod eval;
#[cfg(test)]
mod tests;

pub use alu::{Alu, Reducer};

/// The type of one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "each is the Rust type of that name")]
pub enum Elem {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F16,
    Bf16,
    F32,
    F64,
}

impl Elem {
    /// Every element type.
    pub const ALL: [Self; 13] = [
        Self::Bool,
        Self::U8,
        Self::U16,
        Self::U32,
        Self::U64,
        Self::I8,
        Self::I16,
        Self::I32,
        Self::I64,
        Self::F16,
        Self::Bf16,
        Self::F32,
        Self::F64,
    ];

    /// The name of the Rust type.
    pub const fn name(self) -> &'static str {
        ["bool", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"]
            [self as usize]
    }

    /// The integer type of 8, 16, 32 or 64 bits.
    pub const fn int(bits: u32, is_signed: bool) -> Self {
        let all =
            [[Self::U8, Self::I8], [Self::U16, Self::I16], [Self::U32, Self::I32], [Self::U64, Self::I64]];
        all[bits.ilog2() as usize - 3][is_signed as usize]
    }

    /// The type with this Rust name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|elem| elem.name() == name)
    }

    /// The size in memory.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::Bf16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The size in memory, in bits.
    pub const fn bits(self) -> u32 {
        self.bytes() as u32 * 8
    }

    /// Whether this is a floating-point type.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    /// Whether this is `f16` or `bf16`, which are stored narrow and computed in `f32`.
    pub const fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16)
    }

    /// Whether this is an integer type.
    pub const fn is_int(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// Whether this is a signed integer type.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The least and greatest values of an integer type or of `bool`.
    pub const fn int_range(self) -> (i128, i128) {
        match self {
            Self::Bool => (0, 1),
            _ if self.is_signed() => (-(1 << (self.bits() - 1)), (1 << (self.bits() - 1)) - 1),
            _ => (0, (1 << self.bits()) - 1),
        }
    }
}

impl std::fmt::Display for Elem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

/// One value. Floats compare and hash by their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scalar {
    /// The type.
    pub elem: Elem,
    /// The bits: sign-extended for a signed integer, zero-extended for any other type.
    pub bits: u64,
}

impl Scalar {
    /// The value whose bits are the low bits of `bits`.
    pub const fn from_bits(elem: Elem, bits: u64) -> Self {
        let spare = 64 - elem.bits();
        let bits =
            if elem.is_signed() { ((bits << spare) as i64 >> spare) as u64 } else { bits << spare >> spare };
        Self { elem, bits }
    }

    /// An integer, wrapped to `elem`.
    pub const fn int(elem: Elem, value: i128) -> Self {
        Self::from_bits(elem, value as u64)
    }

    /// A `bool`.
    pub const fn bool(value: bool) -> Self {
        Self { elem: Elem::Bool, bits: value as u64 }
    }

    /// The value of an integer or a `bool`.
    pub const fn as_int(self) -> i128 {
        if self.elem.is_signed() { self.bits as i64 as i128 } else { self.bits as i128 }
    }
}
