//! Instructions on values that have no registers yet. Each value is defined once, and loops and branches nest.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::encode::When;
use super::form::{File, First, Form};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

pub type Values = SmallVec<[Value; 4]>;

/// The bytes of [`Base::Buffer`].
pub const BUFFER_BYTES: usize = size_of::<super::library::Request>();

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Pointer(Value),
    /// The place that holds a copy of the value: its slot on the stack, or a constant's bytes.
    Home(Value),
    /// Some bytes on the stack, through which lanes are passed.
    Buffer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub base: Base,
    /// With its scale. The home of a value has none.
    pub index: Option<(Value, u8)>,
    pub offset: i32,
}

impl Memory {
    pub const BUFFER: Self = Self { base: Base::Buffer, index: None, offset: 0 };

    pub fn at(pointer: Value) -> Self {
        Self { base: Base::Pointer(pointer), ..Self::BUFFER }
    }

    pub fn home(value: Value) -> Self {
        Self { base: Base::Home(value), ..Self::BUFFER }
    }

    pub fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as i32, ..self }
    }

    /// The values that it needs in registers.
    pub fn registers(self) -> impl Iterator<Item = Value> {
        let base = if let Base::Pointer(pointer) = self.base { Some(pointer) } else { None };
        base.into_iter().chain(self.index.map(|index| index.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// One instruction, with its length and its immediate. Its arguments are the registers that it reads, in order.
    Form(&'static Form, u8, i32),
    /// `[a, b]`: one of [`DOUBLE`](super::forms::DOUBLE) at this length. It gives `rdx` if the flag is set, and else `rax`.
    Double(usize, u8, bool),
    /// `[function]`: calls it with the address of the buffer.
    Call,
    /// Defines the task's parameters.
    Start,
    /// Ends the task with this code.
    Return(u32),
    /// Opens a loop, and defines what it carries from their first values. It is skipped if the condition holds.
    Enter(Option<When>),
    /// Leaves the loop with these values if the condition holds.
    Leave(When),
    /// Closes it with the next values, and goes round again if the condition holds. It defines the last ones.
    Again(When),
    /// Goes on if the condition holds, which is the usual case, and otherwise after its `Else`.
    If(When),
    /// Ends the usual path with its results.
    Else,
    /// Ends the other path with its results, and defines those of either.
    Join,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub kind: Kind,
    pub args: Values,
    pub memory: Option<Memory>,
    pub results: Values,
}

impl Inst {
    pub fn of(kind: Kind, args: &[Value]) -> Self {
        Self { kind, args: args.into(), memory: None, results: Values::new() }
    }

    pub fn new(form: &'static Form, length: u8, args: &[Value]) -> Self {
        Self::of(Kind::Form(form, length, 0), args)
    }

    pub fn with(self, immediate: i32) -> Self {
        let Kind::Form(form, length, _) = self.kind else { unreachable!("only a form has an immediate") };
        Self { kind: Kind::Form(form, length, immediate), ..self }
    }

    pub fn at(self, memory: Memory) -> Self {
        Self { memory: Some(memory), ..self }
    }

    pub fn form(&self) -> Option<&'static Form> {
        if let Kind::Form(form, ..) = self.kind { Some(form) } else { None }
    }

    /// Whether it only sets the flags or the gate, for the next instruction.
    pub fn prepares(&self) -> bool {
        self.form().is_some_and(|form| form.first == First::Read || form.operands()[0].file == File::Mask)
    }

    /// The argument that could be in memory instead, and the bytes that would be read there.
    pub fn foldable(&self) -> Option<(usize, u8)> {
        let Kind::Form(form, length, _) = self.kind else { return None };
        let at = form.memory_operand().filter(|_| self.memory.is_none())?;
        let argument = match form.first {
            First::Written => at.checked_sub(1)?,
            First::Updated => Some(at).filter(|&at| at > 0)?,
            First::Read => at,
        };
        Some((argument, form.operands()[at].bytes(length)))
    }

    /// Exchanges its last two arguments if that is allowed, and the last could be in memory.
    pub fn commute(&mut self) -> bool {
        let (commutes, count) = (self.form().is_some_and(|form| form.commutes), self.args.len());
        (commutes && self.memory.is_none()).then(|| self.args.swap(count - 2, count - 1)).is_some()
    }

    /// Every value that it reads.
    pub fn reads(&self) -> impl Iterator<Item = Value> {
        let home = self
            .memory
            .and_then(|memory| if let Base::Home(value) = memory.base { Some(value) } else { None });
        self.args.iter().copied().chain(self.memory.into_iter().flat_map(Memory::registers)).chain(home)
    }
}

#[derive(Clone, Copy)]
pub struct Type {
    /// 8 for a general register, and else 16, 32 or 64.
    pub bytes: u8,
    /// Where a constant is among the [`Code::constants`].
    pub constant: Option<i32>,
}

#[derive(Default)]
pub struct Code {
    pub insts: Vec<Inst>,
    pub types: Vec<Type>,
    pub constants: Vec<u8>,
    /// Whether some store bypasses the caches, and so needs a fence.
    pub streams: bool,
    by_bytes: HashMap<(Vec<u8>, u8), Value>,
}

impl Code {
    pub fn value(&mut self, bytes: u8) -> Value {
        self.types.push(Type { bytes, constant: None });
        Value(self.types.len() as u32 - 1)
    }

    /// A constant of this size, whose home has these bytes.
    pub fn constant(&mut self, bytes: u8, data: Vec<u8>) -> Value {
        *self.by_bytes.entry((data, bytes)).or_insert_with_key(|(data, _)| {
            let start = self.constants.len().next_multiple_of(bytes.into());
            self.constants.resize(start, 0);
            self.constants.extend(data);
            self.types.push(Type { bytes, constant: Some(start as i32) });
            Value(self.types.len() as u32 - 1)
        })
    }

    pub fn bytes(&self, value: Value) -> u8 {
        self.types[value.0 as usize].bytes
    }

    pub fn is_int(&self, value: Value) -> bool {
        self.bytes(value) == 8
    }

    /// The bytes of a value that is constant.
    pub fn data(&self, value: Value) -> Option<&[u8]> {
        let Type { bytes, constant } = self.types[value.0 as usize];
        Some(&self.constants[constant? as usize..][..bytes.into()])
    }

    /// The bits of a general register that is constant.
    pub fn as_int(&self, value: Value) -> Option<i64> {
        Some(i64::from_le_bytes(self.data(value)?.try_into().ok()?))
    }

    pub fn is_zero(&self, value: Value) -> bool {
        self.data(value).is_some_and(|data| data.iter().all(|&byte| byte == 0))
    }
}
