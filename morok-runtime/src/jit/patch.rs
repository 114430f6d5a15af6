//! The x86 instructions that Cranelift cannot emit, made from ones of the same length and operands.
//!
//! Such an access is marked with a trap code, for which Cranelift reports where the instruction starts. Its
//! opcode is then checked and replaced.

use cranelift_codegen::MachTrap;
use cranelift_codegen::ir::{MemFlagsData, TrapCode};

/// What a marked access becomes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Mark {
    /// A store of `f32x4` becomes one that bypasses the caches, and must be aligned.
    Stream = 1,
    /// A load of a byte whose value is not used becomes a hint, which cannot fault.
    Prefetch,
}

impl Mark {
    const ALL: [Self; 2] = [Self::Stream, Self::Prefetch];

    fn code(self) -> TrapCode {
        TrapCode::unwrap_user(self as u8)
    }

    pub(super) fn flags(self) -> MemFlagsData {
        MemFlagsData::new().with_trap_code(Some(self.code()))
    }

    /// Changes the instruction at the start of `code`, unless it is not the one expected.
    fn apply(self, code: &mut [u8]) -> Option<()> {
        const ESCAPE: u8 = 0x0f;
        const MOVUPS: u8 = 0x11;
        const MOVNTPS: u8 = 0x2b;
        const MOVZX: u8 = 0xb6;
        const PREFETCH: u8 = 0x18;
        /// The register field of the operand byte, which for a prefetch chooses the cache.
        const REGISTER: u8 = 0b0011_1000;
        const NEAREST_CACHE: u8 = 0b0000_1000;
        /// The bits of a REX prefix that describe that register.
        const WIDE_OR_HIGH: u8 = 0b1100;

        let has_rex = (0x40..=0x4f).contains(code.first()?);
        if has_rex && matches!(self, Self::Prefetch) {
            code[0] &= !WIDE_OR_HIGH;
        }
        match (self, &mut code[usize::from(has_rex)..]) {
            // The legacy encoding, and the two with a VEX prefix.
            (Self::Stream, [ESCAPE, opcode @ MOVUPS, ..])
            | (Self::Stream, [0xc5, _, opcode @ MOVUPS, ..])
            | (Self::Stream, [0xc4, _, _, opcode @ MOVUPS, ..]) => *opcode = MOVNTPS,
            (Self::Prefetch, [ESCAPE, opcode @ MOVZX, operands, ..]) => {
                (*opcode, *operands) = (PREFETCH, *operands & !REGISTER | NEAREST_CACHE);
            }
            _ => return None,
        }
        Some(())
    }
}

/// Changes every marked instruction of a function.
pub(super) fn apply(code: &mut [u8], traps: &[MachTrap]) -> Result<(), String> {
    for trap in traps {
        if let Some(mark) = Mark::ALL.into_iter().find(|mark| mark.code() == trap.code) {
            (mark.apply(&mut code[trap.offset as usize..]))
                .ok_or_else(|| format!("Cranelift chose an unexpected instruction for {mark:?}"))?;
        }
    }
    Ok(())
}
