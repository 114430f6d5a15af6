//! The x86 instructions that Cranelift cannot emit, made from stand-ins that differ only in their opcode.
//!
//! A stand-in gets a source location of its own, for which Cranelift reports where its code starts. The
//! instruction there is checked before it is changed, so a Cranelift that chose another fails the compilation.

use cranelift_codegen::ir::{Function, SourceLoc};
use cranelift_codegen::{Final, MachSrcLoc};

/// What a stand-in becomes. Those between `Prefetch` and `Return` need AVX2, FMA and F16C.
#[derive(Clone, Copy, Debug)]
pub(super) enum Mark {
    /// A store of `f32x4` bypasses the caches, and must be aligned.
    Stream,
    /// An `uload8` whose value is not used is a hint, which cannot fault.
    Prefetch,
    /// `fma(sum, a, b)` is `sum + a * b`, and so leaves an accumulator in its register.
    Accumulate,
    /// `fma(sum, a, b)` is `sum - a * b`.
    Deduct,
    /// An `uload16x4` reads 32 bits into every lane.
    Broadcast32,
    /// An `uload16x4` reads 64 bits into both lanes.
    Broadcast64,
    /// An `uwiden_low` of 16-bit lanes converts them from `f16` to `f32`.
    WidenF16,
    /// The function's return stays as it is. It is never dead, so it shows that Cranelift has kept the locations.
    Return,
}

/// The first byte of a legacy opcode, and of the short and long VEX prefixes.
const ESCAPE: u8 = 0x0f;
const VEX2: u8 = 0xc5;
const VEX3: u8 = 0xc4;

const MOVUPS: u8 = 0x11;
const MOVNTPS: u8 = 0x2b;
const MOVZX: u8 = 0xb6;
const PREFETCH: u8 = 0x18;

/// Opcodes of the map `0F38`. The low bit of an FMA's says that it is scalar.
const VFMADD213: u8 = 0xa8;
const VFMADD231: u8 = 0xb8;
const VFNMADD231: u8 = 0xbc;
const VPMOVZXWD: u8 = 0x33;
const VBROADCASTSS: u8 = 0x18;
const VPBROADCASTQ: u8 = 0x59;
const VCVTPH2PS: u8 = 0x13;

impl Mark {
    /// Changes the instruction at the start of `code`, unless it is not the stand-in.
    fn apply(self, code: &mut [u8]) -> Option<()> {
        /// The register field of the operand byte, which for a prefetch chooses the cache.
        const REGISTER: u8 = 0b0011_1000;
        const NEAREST_CACHE: u8 = 0b0000_1000;
        /// The bits of a REX prefix that describe that register.
        const WIDE_OR_HIGH: u8 = 0b1100;

        if let Self::Return = self {
            return Some(());
        }
        let has_rex = (0x40..=0x4f).contains(code.first()?);
        if has_rex && matches!(self, Self::Prefetch) {
            code[0] &= !WIDE_OR_HIGH;
        }
        match (self, &mut code[usize::from(has_rex)..]) {
            (
                Self::Stream,
                [ESCAPE, opcode @ MOVUPS, ..]
                | [VEX2, _, opcode @ MOVUPS, ..]
                | [VEX3, _, _, opcode @ MOVUPS, ..],
            ) => {
                *opcode = MOVNTPS;
            }
            (Self::Prefetch, [ESCAPE, opcode @ MOVZX, operands, ..]) => {
                (*opcode, *operands) = (PREFETCH, *operands & !REGISTER | NEAREST_CACHE);
            }
            (_, [VEX3, map, form, opcode, ..]) if *map & 0x1f == 2 => {
                *opcode = self.opcode(*opcode, *form >= 0x80)?
            }
            _ => return None,
        }
        Some(())
    }

    /// The opcode in place of one of the map `0F38`, given that one's bit W.
    fn opcode(self, old: u8, is_wide: bool) -> Option<u8> {
        match (self, old, is_wide) {
            (Self::Accumulate, ..) if old & !1 == VFMADD213 => Some(VFMADD231 | old & 1),
            (Self::Deduct, ..) if old & !1 == VFMADD213 => Some(VFNMADD231 | old & 1),
            (Self::Broadcast32, VPMOVZXWD, false) => Some(VBROADCASTSS),
            (Self::Broadcast64, VPMOVZXWD, false) => Some(VPBROADCASTQ),
            (Self::WidenF16, VPMOVZXWD, false) => Some(VCVTPH2PS),
            _ => None,
        }
    }
}

/// The marks of one function. The number of each is the source location of its stand-in.
pub(super) struct Marks(Vec<Mark>);

impl Marks {
    /// No marks yet. A function's locations count from the first that it is given, which must not be the default.
    pub(super) fn new(function: &mut Function) -> Self {
        function.params.ensure_base_srcloc(SourceLoc::new(0));
        Self(Vec::new())
    }

    pub(super) fn add(&mut self, mark: Mark) -> SourceLoc {
        self.0.push(mark);
        SourceLoc::new(self.0.len() as u32 - 1)
    }

    /// Changes every stand-in that has code.
    pub(super) fn apply(&self, code: &mut [u8], locations: &[MachSrcLoc<Final>]) -> Result<(), String> {
        let mut has_returned = false;
        for location in locations.iter().filter(|location| !location.loc.is_default()) {
            let mark = self.0[location.loc.bits() as usize];
            has_returned |= matches!(mark, Mark::Return);
            (mark.apply(&mut code[location.start as usize..location.end as usize]))
                .ok_or_else(|| format!("Cranelift chose an unexpected instruction for {mark:?}"))?;
        }
        if has_returned { Ok(()) } else { Err("Cranelift has lost the places of the stand-ins".into()) }
    }

    /// A comment for each mark, to go with a listing of Cranelift's IR.
    pub(super) fn legend(&self) -> String {
        (self.0.iter().zip(0..))
            .map(|(mark, at)| format!("; {} is marked {mark:?}\n", SourceLoc::new(at)))
            .collect()
    }
}
