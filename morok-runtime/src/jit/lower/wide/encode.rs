//! The bytes of x86-64 instructions. Those on vectors have the three-byte VEX prefix, and 256 bits.

/// The prefix that VEX stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Prefix {
    None = 0,
    Sixty6 = 1,
    F3 = 2,
}

/// The table of opcodes: `0F`, `0F38` or `0F3A`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Map {
    Plain = 1,
    Extended = 2,
    Immediate = 3,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Opcode {
    prefix: Prefix,
    map: Map,
    byte: u8,
    /// The bit W.
    is_wide: bool,
    immediate: Option<u8>,
    /// Whether its two operands may change places.
    pub(super) commutes: bool,
}

/// The operand of a multiply-add that its result replaces.
#[derive(Clone, Copy)]
pub(super) enum Replaced {
    /// `result = result * second + last`
    Factor = 0x10,
    /// `result = second * last + result`
    Addend = 0x20,
}

impl Opcode {
    pub(super) const LOAD: Self = Self::new(Prefix::None, Map::Plain, 0x10);
    pub(super) const STORE: Self = Self::new(Prefix::None, Map::Plain, 0x11);
    /// Needs an aligned place.
    pub(super) const STORE_PAST_CACHES: Self = Self::new(Prefix::None, Map::Plain, 0x2b);
    /// Reads 128 bits into both halves.
    pub(super) const LOAD_TWICE: Self = Self::new(Prefix::Sixty6, Map::Extended, 0x1a);
    /// The second operand where the third holds, and else the first. The third is in the immediate's high bits.
    pub(super) const BLEND: Self = Self::new(Prefix::Sixty6, Map::Immediate, 0x4a);

    pub(super) const fn new(prefix: Prefix, map: Map, byte: u8) -> Self {
        Self { prefix, map, byte, is_wide: false, immediate: None, commutes: false }
    }

    pub(super) const fn commuting(self) -> Self {
        Self { commutes: true, ..self }
    }

    pub(super) fn wide_if(self, is_wide: bool) -> Self {
        Self { is_wide, ..self }
    }

    pub(super) fn with_immediate(self, immediate: u8) -> Self {
        Self { immediate: Some(immediate), ..self }
    }

    /// Reads 32 or 64 bits into every lane.
    pub(super) fn broadcast(is_wide: bool) -> Self {
        Self::new(Prefix::Sixty6, Map::Extended, 0x18 + u8::from(is_wide))
    }

    /// `±(a * b) ± c`, which is an instruction once it is [told](Self::replacing) where its result goes.
    pub(super) fn fused(is_wide: bool, negates_product: bool, negates_addend: bool) -> Self {
        let byte = 0x98 + 4 * u8::from(negates_product) + 2 * u8::from(negates_addend);
        Self::new(Prefix::Sixty6, Map::Extended, byte).wide_if(is_wide)
    }

    pub(super) fn replacing(self, operand: Replaced) -> Self {
        Self { byte: self.byte + operand as u8, ..self }
    }
}

/// A vector register, or a general one, by its number.
pub(super) type Register = u8;

/// The operand that may be in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Register),
    Memory(Register, i32),
    /// At this place in the code.
    Code(usize),
}

/// When a jump is taken.
#[derive(Clone, Copy)]
pub(super) enum When {
    Always,
    NotZero,
    NotPositive,
}

/// A jump that has no destination yet, by the place after it.
#[must_use]
pub(super) struct Jump(usize);

#[derive(Default)]
pub(super) struct Code(pub(super) Vec<u8>);

impl Code {
    /// An instruction on vectors. `second` is 0 if it has no such operand.
    pub(super) fn vector(&mut self, opcode: Opcode, first: Register, second: Register, last: Operand) {
        const FULL_WIDTH: u8 = 4;
        let extensions = (first >> 3) << 7 | last.extension() << 5;
        let form = u8::from(opcode.is_wide) << 7 | (!second & 15) << 3 | FULL_WIDTH | opcode.prefix as u8;
        self.0.extend([0xc4, !extensions & 0xe0 | opcode.map as u8, form, opcode.byte]);
        self.operands(first, last, usize::from(opcode.immediate.is_some()));
        self.0.extend(opcode.immediate);
    }

    /// An instruction on 64-bit integers. `first` is a register, or the rest of the opcode.
    fn integer(&mut self, opcode: &[u8], first: Register, last: Operand) {
        self.0.push(0x48 | (first >> 3) << 2 | last.extension());
        self.0.extend(opcode);
        self.operands(first, last, 0);
    }

    /// The bytes that name two operands, in an instruction that has `following` more.
    fn operands(&mut self, first: Register, last: Operand, following: usize) {
        /// As a base, this asks for a further byte, in which it means that there is no index.
        const ESCAPE: u8 = 4;
        const RELATIVE: u8 = 5;
        let first = (first & 7) << 3;
        match last {
            Operand::Register(last) => self.0.push(0xc0 | first | last & 7),
            Operand::Memory(base, offset) => {
                let is_short = i8::try_from(offset).is_ok();
                self.0.push(if is_short { 0x40 } else { 0x80 } | first | base & 7);
                self.0.extend((base & 7 == ESCAPE).then_some(ESCAPE << 3 | ESCAPE));
                self.0.extend(&offset.to_le_bytes()[..if is_short { 1 } else { 4 }]);
            }
            Operand::Code(at) => {
                self.0.push(first | RELATIVE);
                self.0.extend((at as i32 - (self.0.len() + 4 + following) as i32).to_le_bytes());
            }
        }
    }

    pub(super) fn load(&mut self, register: Register, from: Operand) {
        self.integer(&[0x8b], register, from);
    }

    /// Sets a register to another plus a constant, and leaves the flags.
    pub(super) fn offset(&mut self, register: Register, base: Register, offset: i32) {
        self.integer(&[0x8d], register, Operand::Memory(base, offset));
    }

    /// Sets the flags by the bits that both have.
    pub(super) fn test(&mut self, register: Register, other: Operand) {
        self.integer(&[0x85], register, other);
    }

    pub(super) fn decrement(&mut self, register: Register) {
        self.integer(&[0xff], 1, Operand::Register(register));
    }

    pub(super) fn push(&mut self, register: Register) {
        self.integer(&[0xff], 6, Operand::Register(register));
    }

    pub(super) fn pop(&mut self, register: Register) {
        self.integer(&[0x8f], 0, Operand::Register(register));
    }

    pub(super) fn prefetch(&mut self, place: Operand) {
        self.integer(&[0x0f, 0x18], 1, place);
    }

    pub(super) fn jump(&mut self, when: When) -> Jump {
        self.0.extend(match when {
            When::Always => &[0xe9][..],
            When::NotZero => &[0x0f, 0x85],
            When::NotPositive => &[0x0f, 0x8e],
        });
        self.0.extend([0; 4]);
        Jump(self.0.len())
    }

    pub(super) fn aim(&mut self, Jump(from): Jump, to: usize) {
        self.0[from - 4..from].copy_from_slice(&(to as i32 - from as i32).to_le_bytes());
    }

    /// Makes a jump go to the next instruction that is added.
    pub(super) fn land(&mut self, jump: Jump) {
        self.aim(jump, self.0.len());
    }

    /// Pads the code, with bytes that are never run.
    pub(super) fn align(&mut self, multiple: usize) {
        const TRAP: u8 = 0xcc;
        self.0.resize(self.0.len().next_multiple_of(multiple), TRAP);
    }

    /// Clears the high halves of the registers, which would slow Cranelift's code, and returns.
    pub(super) fn leave(&mut self) {
        self.0.extend([0xc5, 0xf8, 0x77, 0xc3]);
    }
}

impl Operand {
    /// The fourth bit of its register.
    fn extension(self) -> u8 {
        match self {
            Self::Register(register) | Self::Memory(register, _) => register >> 3,
            Self::Code(_) => 0,
        }
    }
}
