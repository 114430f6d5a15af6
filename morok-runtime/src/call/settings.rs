//! The environment variables, which are read once.

use std::io::Write;
use std::sync::OnceLock;

use crate::Error;

pub(crate) struct Settings {
    /// `MOROK_BACKEND=interp`.
    pub(crate) interpret: bool,
    /// `MOROK_ISA`.
    pub(crate) isa: Option<&'static str>,
    /// `MOROK_DEBUG=ir`.
    pub(crate) debug_ir: bool,
}

pub(crate) fn get() -> Result<&'static Settings, Error> {
    static SETTINGS: OnceLock<Result<Settings, Error>> = OnceLock::new();
    SETTINGS.get_or_init(read).as_ref().map_err(Error::clone)
}

/// Writes to stderr, past a test harness's capture. A closed stderr is ignored.
pub(crate) fn print(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

fn read() -> Result<Settings, Error> {
    Ok(Settings {
        interpret: choice("MOROK_BACKEND", &["rust", "interp"])? == Some("interp"),
        isa: choice("MOROK_ISA", &crate::simd::TARGETS.map(|target| target.name))?,
        // A mistake in asking for a trace is no reason to fail a call.
        debug_ir: choice("MOROK_DEBUG", &["ir"])
            .inspect_err(|error| print(&format!("warning: {error}\n")))
            .is_ok_and(|value| value.is_some()),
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
