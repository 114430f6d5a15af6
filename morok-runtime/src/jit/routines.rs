//! The functions that compiled code calls.

use morok_core::ir::Routine;
use morok_core::scalar::{Alu, Elem, Scalar};

/// The operation with this number, on `f64`s. A unary one ignores `y`.
pub(super) extern "C" fn library(alu: usize, x: f64, y: f64) -> f64 {
    Alu::ALL[alu].apply(&[x, y].map(|value| Scalar::float(Elem::F64, value))).as_float()
}

/// The functions that Cranelift calls by name where the processor lacks the instruction.
pub(super) fn substitutes() -> Vec<(&'static str, *const u8)> {
    macro_rules! substitutes {
        ($($name:ident($($x:ident),+): $float:ty;)*) => {
            vec![$({
                extern "C" fn $name($($x: $float),+) -> $float {
                    libm::$name($($x),+)
                }
                (stringify!($name), $name as *const u8)
            }),*]
        };
    }
    // libm's `rint` rounds ties to even, as `nearbyint` does in the default mode.
    mod libm {
        pub(super) use ::libm::{ceil, ceilf, floor, floorf, fma, fmaf, trunc, truncf};
        pub(super) use ::libm::{rint as nearbyint, rintf as nearbyintf};
    }
    substitutes! {
        ceilf(x): f32; floorf(x): f32; truncf(x): f32; nearbyintf(x): f32; fmaf(x, y, z): f32;
        ceil(x): f64; floor(x): f64; trunc(x): f64; nearbyint(x): f64; fma(x, y, z): f64;
    }
}

/// The address of a routine, which needs AVX2 and FMA.
#[cfg(target_arch = "x86_64")]
pub(super) fn tile(routine: Routine) -> *const () {
    macro_rules! by_rows {
        ($tile:ident: $($rows:literal)*) => { [$($tile::<$rows> as *const ()),*][routine.rows as usize - 1] };
    }
    match routine.elem {
        Elem::F32 => by_rows!(tile_f32: 1 2 3 4 5 6),
        _ => by_rows!(tile_f64: 1 2 3 4 5 6),
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn tile(_: Routine) -> *const () {
    unreachable!("only x86-64 targets have routines")
}

/// Defines a [`Routine`]. It is assembly so that it is as fast in a build that is not optimised.
///
/// Row `r` sums in `ymm{2r}` and `ymm{2r + 1}`. The terms of the right operand are in `ymm12` and `ymm13`.
#[cfg(target_arch = "x86_64")]
macro_rules! define_tile {
    ($name:ident, $elem:ty, $size:literal) => {
        define_tile!($name, $elem, $size, (0 left0 0 1) (1 left1 2 3) (2 left2 4 5) (3 left3 6 7) (4 left4 8 9) (5 left5 10 11));
    };
    ($name:ident, $elem:ty, $size:literal, $(($row:literal $left:ident $low:literal $high:literal))*) => {
        /// # Safety
        /// The processor must have AVX2 and FMA, and every element that the routine touches must be in bounds.
        #[target_feature(enable = "avx2,fma")]
        unsafe extern "C" fn $name<const ROWS: usize>(
            sums: *mut $elem,
            terms: i64,
            left_step: i64,
            right: *const $elem,
            right_step: i64,
            $($left: *const $elem,)*
        ) {
            // SAFETY: passed on to the caller. The rows past `ROWS` are left out of the code.
            unsafe {
                std::arch::asm!(
                    "imul {left_step}, {left_step}, {bytes}",
                    "imul {right_step}, {right_step}, {bytes}",
                    $(
                        concat!(".if {rows} > ", $row),
                        concat!("vxorps xmm", $low, ", xmm", $low, ", xmm", $low),
                        concat!("vxorps xmm", $high, ", xmm", $high, ", xmm", $high),
                        ".endif",
                    )*
                    "test {terms}, {terms}",
                    "jle 3f",
                    ".p2align 5",
                    "2:",
                    "vmovups ymm12, [{right}]",
                    "vmovups ymm13, [{right} + 32]",
                    $(
                        concat!(".if {rows} > ", $row),
                        concat!("vbroadcasts", $size, " ymm14, [{", stringify!($left), "} + {at}]"),
                        concat!("vfmadd231p", $size, " ymm", $low, ", ymm14, ymm12"),
                        concat!("vfmadd231p", $size, " ymm", $high, ", ymm14, ymm13"),
                        ".endif",
                    )*
                    "add {right}, {right_step}",
                    "add {at}, {left_step}",
                    "dec {terms}",
                    "jnz 2b",
                    "3:",
                    $(
                        concat!(".if {rows} > ", $row),
                        concat!("vmovups [{sums} + 32 * ", $low, "], ymm", $low),
                        concat!("vmovups [{sums} + 32 * ", $high, "], ymm", $high),
                        ".endif",
                    )*
                    "vzeroupper",
                    rows = const ROWS,
                    bytes = const size_of::<$elem>(),
                    sums = in(reg) sums,
                    terms = inout(reg) terms => _,
                    left_step = inout(reg) left_step => _,
                    right = inout(reg) right => _,
                    right_step = inout(reg) right_step => _,
                    at = inout(reg) 0usize => _,
                    $($left = in(reg) $left,)*
                    out("ymm0") _, out("ymm1") _, out("ymm2") _, out("ymm3") _,
                    out("ymm4") _, out("ymm5") _, out("ymm6") _, out("ymm7") _,
                    out("ymm8") _, out("ymm9") _, out("ymm10") _, out("ymm11") _,
                    out("ymm12") _, out("ymm13") _, out("ymm14") _, out("ymm15") _,
                    options(nostack),
                );
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
define_tile!(tile_f32, f32, "s");
#[cfg(target_arch = "x86_64")]
define_tile!(tile_f64, f64, "d");
