//! The emitter: x86-64 code with the full vectors of AVX2 or AVX-512, which Cranelift lacks.
//!
//! [`select`] turns a kernel's linear form into [`code`] whose instructions are those of one table, [`forms`]. [`tidy`]
//! cleans that up, [`allocate`] gives it registers, and [`encode`] writes its bytes.

mod allocate;
mod code;
mod encode;
mod form;
mod forms;
mod library;
mod select;
mod tidy;

use morok_core::{Kernel, Program};

/// Whether this processor has the instructions on general registers that the emitter uses beside its vectors.
pub(super) fn is_supported() -> bool {
    is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

/// A [`ForeignTask`](crate::launch::ForeignTask) that runs one task of the kernel from any multiple of 64 bytes, and its
/// listing if that is asked for.
pub(super) fn emit(program: &Program, kernel: &Kernel, lists: bool) -> (Vec<u8>, String) {
    let mut code = select::select(program, kernel);
    tidy::tidy(&mut code);
    allocate::assemble(&code, 4 * program.target.lanes as u8, lists)
}
