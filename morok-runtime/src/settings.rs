//! The environment variables, which are read once.

use std::io::Write;

use crate::fork::Once;
use crate::{Backend, Error};

pub(crate) struct Settings {
    /// `MOROK_BACKEND`.
    pub(crate) backend: Option<Backend>,
    /// `MOROK_ISA`.
    pub(crate) isa: Option<&'static str>,
    /// `MOROK_DEBUG=ir`.
    pub(crate) debug_ir: bool,
    /// `MOROK_DEBUG=asm`: the JIT prints its machine code.
    #[cfg(feature = "jit")]
    pub(crate) debug_asm: bool,
    /// `MOROK_DEBUG=perf`: it names its kernels for that profiler.
    #[cfg(feature = "jit")]
    pub(crate) debug_perf: bool,
    /// Unless `MOROK_BACKEND` is `cranelift`, it uses its own emitter where it can.
    #[cfg(feature = "jit")]
    pub(crate) wants_emitter: bool,
    /// `MOROK_DEBUG=verify`: the JIT checks its IR after every stage.
    #[cfg(feature = "jit")]
    pub(crate) verifies: bool,
}

pub(crate) fn get() -> Result<&'static Settings, Error> {
    static SETTINGS: Once<Result<Settings, Error>> = Once::new();
    SETTINGS.get_or_init(read).as_ref().map_err(Error::clone)
}

/// Writes to stderr, past a test harness's capture. A closed stderr is ignored.
pub(crate) fn print(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

fn read() -> Result<Settings, Error> {
    let (backends, debugs): (&[_], &[_]) = match cfg!(feature = "jit") {
        true => (&["rust", "jit", "cranelift", "interp"], &["ir", "asm", "perf", "verify"]),
        false => (&["rust", "interp"], &["ir"]),
    };
    let forced = choice("MOROK_BACKEND", backends)?;
    let backend = forced.map(|name| match name {
        "rust" => Backend::Rust,
        "jit" | "cranelift" => Backend::Jit,
        _ => Backend::Interpreter,
    });
    // A mistake in asking for a trace is no reason to fail a call.
    let debug = choice("MOROK_DEBUG", debugs)
        .inspect_err(|error| print(&format!("warning: {error}\n")))
        .unwrap_or(None);
    Ok(Settings {
        backend,
        isa: choice("MOROK_ISA", &crate::simd::TARGETS.map(|target| target.name))?,
        debug_ir: debug == Some("ir"),
        #[cfg(feature = "jit")]
        debug_asm: debug == Some("asm"),
        #[cfg(feature = "jit")]
        debug_perf: debug == Some("perf"),
        #[cfg(feature = "jit")]
        wants_emitter: forced != Some("cranelift"),
        #[cfg(feature = "jit")]
        verifies: debug == Some("verify"),
    })
}

/// The value of a variable, which must be one of `choices` unless it is empty or not set.
pub(crate) fn choice(variable: &str, choices: &[&'static str]) -> Result<Option<&'static str>, Error> {
    let Some(value) = std::env::var_os(variable).filter(|value| !value.is_empty()) else { return Ok(None) };
    match choices.iter().find(|&&choice| value == choice) {
        Some(choice) => Ok(Some(choice)),
        None => Err(Error::Unsupported {
            message: format!(
                "{variable} is `{}`, but this build has only `{}`",
                value.display(),
                choices.join("`, `")
            ),
        }),
    }
}
