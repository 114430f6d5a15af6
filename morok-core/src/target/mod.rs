//! What the compiler knows of a machine.

mod cpu;
mod fitted;
mod gpu;
mod jit;
mod machine;
mod timing;

pub use gpu::Gpu;
pub use machine::Machine;
pub(crate) use timing::Caches;
pub use timing::Timing;

use crate::rewrite::Rule;
use crate::scalar::Alu;

/// A processor to generate code for.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The name of the instruction set, and of the runtime's module for it.
    pub name: &'static str,
    /// What `#[target_feature]` must enable.
    pub features: &'static str,
    /// The 32-bit lanes of a register. A vector of any element type can have so many, and takes two registers for 64-bit
    /// elements.
    pub lanes: u32,
    /// Whether a vector can also have twice as many lanes of 16 bits, or four times as many of 8.
    pub has_narrow_lanes: bool,
    /// Its dot product of the bytes in a lane, if it has one. With [`Alu::DotMixed`], it has x86's VNNI.
    pub byte_dot: Option<Alu>,
    /// The most registers that may hold a table which subscripts from data read. It has no such lookups if that is 0.
    pub table_registers: u32,
    /// The number of vector registers.
    pub registers: u32,
    /// Whether a product and a sum can round once, at full speed.
    pub fma: bool,
    /// Whether its code is made of single instructions, with no library of vector operations to call on.
    pub is_bare: bool,
    /// Whether its code seldom runs, and so should be short: a step has one vector, of one row or a few.
    pub is_fallback: bool,
    /// The bytes of the first-level data cache.
    pub l1_bytes: i64,
    /// The bytes of the largest cache that a core has to itself.
    pub l2_bytes: i64,
    /// The size from which an output is written past the caches, or `None` if nothing can be.
    pub streaming_bytes: Option<i64>,
    /// The target's own rules, for stage 17.
    pub rules: &'static [Rule],
    /// The scheduler's costs. Targets that are compiled together share those of the first.
    pub machine: Machine,
    /// The constants of the model that prices its mappings.
    pub timing: &'static Timing,
    /// Its limits and features, if it is a GPU.
    pub gpu: Option<Gpu>,
}

impl Target {
    /// The same processor, for code that runs only where the JIT cannot.
    pub const fn as_fallback(self) -> Self {
        Self { is_fallback: true, has_narrow_lanes: false, byte_dot: None, streaming_bytes: None, ..self }
    }

    /// The same x86 processor, with or without the dot products that add into an accumulator.
    pub const fn with_vnni(self, has_vnni: bool) -> Self {
        Self { byte_dot: Some(if has_vnni { Alu::DotMixed } else { Alu::DotSmall }), ..self }
    }

    /// Whether it has those.
    pub fn has_vnni(&self) -> bool {
        self.byte_dot == Some(Alu::DotMixed)
    }

    /// A processor with such small caches that tests reach every kind of tile with small tensors. Only the
    /// interpreter runs its code.
    pub const TINY: Self = Self {
        name: "tiny",
        fma: true,
        is_bare: true,
        has_narrow_lanes: true,
        byte_dot: Some(Alu::DotMixed),
        table_registers: 8,
        l1_bytes: 128,
        l2_bytes: 1024,
        streaming_bytes: Some(64),
        machine: Machine::TINY,
        ..Self::PORTABLE
    };
}
