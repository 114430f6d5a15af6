//! What describes an instruction: enough to choose its registers, to encode it and to list it.

use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum File {
    Int,
    Vector,
    /// The *gate*: AVX-512's register `k1`. Like the flags, it is set just before each instruction that reads it.
    Mask,
}

/// Where an instruction names an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// `ModRM.reg`.
    Register,
    /// `vvvv`.
    Second,
    /// `ModRM.rm`, which can name memory.
    Any,
    /// The high bits of a last byte.
    Last,
}

/// The size of an operand, given the instruction's length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Full,
    Half,
    Quarter,
    Bytes(u8),
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub file: File,
    pub field: Field,
    size: Size,
    pub allows_register: bool,
    pub allows_memory: bool,
}

impl Operand {
    pub const fn new(file: File, field: Field, size: Size) -> Self {
        Self { file, field, size, allows_register: true, allows_memory: matches!(field, Field::Any) }
    }

    pub const fn sized(self, size: Size) -> Self {
        Self { size, ..self }
    }

    pub const fn in_register(self) -> Self {
        Self { allows_memory: false, ..self }
    }

    pub const fn in_memory(self) -> Self {
        Self { allows_register: false, ..self }
    }

    pub fn bytes(self, length: u8) -> u8 {
        match self.size {
            Size::Full => length,
            Size::Half => length / 2,
            Size::Quarter => length / 4,
            Size::Bytes(bytes) => bytes,
        }
    }
}

/// What an instruction does to its first operand. It reads the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum First {
    Written,
    Updated,
    Read,
}

/// When the bit W is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wide {
    Never,
    Always,
    WithEvex,
    WithEightBytes,
}

/// An instruction of the [table](super::forms), which is the only place that has any. Its *length* is given at each use:
/// 4 or 8 bytes for general registers, and 16, 32 or 64 for vectors.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub name: [&'static str; 2],
    /// 0, `66`, `F3` or `F2`.
    pub prefix: u8,
    /// 0, or 1 to 3 for the escapes `0F`, `0F38` and `0F3A`.
    pub map: u8,
    pub opcode: u8,
    /// What stands in place of an operand in `ModRM.reg`.
    pub extension: Option<u8>,
    pub immediate_bytes: u8,
    pub wide: Wide,
    pub has_vex: bool,
    pub has_evex: bool,
    /// Whether it moves only the lanes that the gate has, or chooses by it.
    pub is_gated: bool,
    /// The sum of the lengths that it can have.
    pub lengths: u8,
    operands: [Operand; 4],
    count: usize,
    pub first: First,
    /// Whether its last two operands may change places.
    pub commutes: bool,
}

impl PartialEq for Form {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Form {}

impl Hash for Form {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl Form {
    pub const fn new(name: &'static str, opcode: u32, listed: &[Operand]) -> Self {
        let (prefix, map) = match opcode.to_be_bytes() {
            [prefix, 0x0f, 0x38, _] => (prefix, 2),
            [prefix, 0x0f, 0x3a, _] => (prefix, 3),
            [_, prefix, 0x0f, _] => (prefix, 1),
            [_, _, prefix, _] => (prefix, 0),
        };
        let mut operands = [Operand::new(File::Int, Field::Register, Size::Full); 4];
        operands.split_at_mut(listed.len()).0.copy_from_slice(listed);
        Self {
            name: [name, ""],
            prefix,
            map,
            opcode: opcode as u8,
            extension: None,
            immediate_bytes: 0,
            wide: Wide::WithEightBytes,
            has_vex: false,
            has_evex: false,
            is_gated: false,
            lengths: 4 | 8,
            operands,
            count: listed.len(),
            first: First::Written,
            commutes: false,
        }
    }

    /// In the order of Intel's syntax.
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.count]
    }

    /// Whether it loads zeros in the lanes that the gate lacks.
    pub fn zeroes(&self) -> bool {
        self.is_gated && self.count == 2 && self.operands[0].allows_register
    }

    /// The operand that can be in memory.
    pub fn memory_operand(&self) -> Option<usize> {
        self.operands().iter().position(|operand| operand.allows_memory)
    }

    pub const fn vector(self) -> Self {
        Self { has_vex: true, has_evex: true, wide: Wide::Never, lengths: 16 | 32 | 64, ..self }
    }

    pub const fn vex_only(self) -> Self {
        Self { has_vex: true, has_evex: false, lengths: self.lengths & !64, ..self }
    }

    pub const fn evex_only(self) -> Self {
        Self { has_vex: false, ..self }
    }

    pub const fn gated(self) -> Self {
        Self { is_gated: true, ..self.evex_only() }
    }

    pub const fn lengths(self, lengths: u8) -> Self {
        Self { lengths, ..self }
    }

    /// The form whose last operand is one float of this size.
    pub const fn scalar(mut self, bytes: u8) -> Self {
        self.operands[self.count - 1].size = Size::Bytes(bytes);
        self.lengths(16)
    }

    pub const fn wide(self) -> Self {
        Self { wide: Wide::Always, ..self }
    }

    pub const fn narrow(self) -> Self {
        Self { wide: Wide::Never, ..self }
    }

    /// For 64-bit lanes, which only EVEX tells by the bit W.
    pub const fn long(self) -> Self {
        Self { wide: Wide::WithEvex, ..self }
    }

    pub const fn prefixed(self, prefix: u8) -> Self {
        Self { prefix, ..self }
    }

    pub const fn suffixed(self, suffix: &'static str) -> Self {
        Self { name: [self.name[0], suffix], ..self }
    }

    pub const fn extended(self, extension: u8) -> Self {
        Self { extension: Some(extension), ..self }
    }

    pub const fn immediate(self, immediate_bytes: u8) -> Self {
        Self { immediate_bytes, ..self }
    }

    pub const fn updating(self) -> Self {
        Self { first: First::Updated, ..self }
    }

    pub const fn reading(self) -> Self {
        Self { first: First::Read, ..self }
    }

    pub const fn commuting(self) -> Self {
        Self { commutes: true, ..self }
    }
}
