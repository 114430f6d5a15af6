//! Builds a program's Rust with the user's rustc, as a library that this process loads.
//!
//! The runtime's vector operations are compiled once, from their text, so nothing but rustc is needed. Only C
//! functions cross between the two sides, which may be built by different compilers.

use std::cell::Cell;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use libloading::Library;
use morok::__private::{ForeignTask, simd};
use morok_core::{Program, render};
use tempfile::TempDir;

use crate::Result;

const SUPPORT: &str = include_str!("support.rs.in");

/// The function of each launch, and of its undoing.
pub type Tasks = Vec<(ForeignTask, Option<ForeignTask>)>;

pub struct Rustc {
    folder: TempDir,
    /// The number of libraries so far. The loader tells them apart by their paths.
    built: Cell<usize>,
}

impl Rustc {
    pub fn new() -> Result<Self> {
        let folder = TempDir::with_prefix("morok-")
            .map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let rustc = Self { folder, built: Cell::new(0) };
        for (path, text) in simd::SOURCES {
            rustc.write(&format!("simd/{path}"), text)?;
        }
        rustc.compile("support", "rlib", SUPPORT, "libsupport.rlib")?;
        Ok(rustc)
    }

    /// The library with a program's kernels. The tasks are valid while it is loaded.
    pub fn build(&self, program: &Program) -> Result<(Library, Tasks)> {
        let names = |number: usize| ["kernel", "undo"].map(|role| format!("{role}{number}"));
        let mut text = format!("use support::{{Frame, simd::{}::*}};\n", program.target.name);
        text += &render::rust_kernels(program);
        for (number, launch) in program.launches.iter().enumerate() {
            for name in names(number).iter().take(1 + usize::from(launch.undo.is_some())) {
                let _ = writeln!(text, "support::export!({name});");
            }
        }
        let file =
            libloading::library_filename(format!("candidate{}", self.built.replace(self.built.get() + 1)));
        self.compile("candidate", "cdylib", &text, &file)?;
        let path = self.folder.path().join(file);
        // SAFETY: the library is the one just built, which runs nothing when it is loaded or unloaded.
        let library = unsafe { Library::new(&path) }.map_err(|error| {
            let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
            format!("cannot load what rustc built: {cause}\nhelp: TMPDIR must be a folder that programs may run from")
        })?;
        // SAFETY: `export!` gives each function this type.
        let task = |name: &str| unsafe { library.get::<ForeignTask>(name) }.map(|task| *task).ok();
        let tasks =
            (0..program.launches.len()).map(names).map(|[kernel, undo]| Some((task(&kernel)?, task(&undo))));
        let tasks = tasks.collect::<Option<_>>().ok_or("a kernel is missing from what rustc built")?;
        Ok((library, tasks))
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.folder.path().join(name);
        path.parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::write(&path, text))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    }

    /// Runs in the current folder, where rustup finds the project's toolchain.
    fn compile(&self, name: &str, kind: &str, text: &str, output: impl AsRef<Path>) -> Result<()> {
        let (folder, source) = (self.folder.path(), format!("{name}.rs"));
        self.write(&source, text)?;
        let program = std::env::var_os("RUSTC").filter(|path| !path.is_empty()).unwrap_or("rustc".into());
        let mut rustc = Command::new(&program);
        rustc.args([
            "--edition=2024",
            "-Copt-level=3",
            "-Cstrip=debuginfo",
            "--cap-lints=allow",
            "--crate-type",
            kind,
        ]);
        if kind == "cdylib" {
            rustc.args(["--extern", "support"]).arg("-L").arg(folder);
        }
        rustc.args(std::env::var("RUSTFLAGS").unwrap_or_default().split_whitespace());
        let done = rustc.arg(folder.join(source)).arg("-o").arg(folder.join(output)).output().map_err(|error| {
            format!("cannot run `{}`: {error}\nhelp: this function's code is built by rustc, which must be on PATH", program.display())
        })?;
        if done.status.success() {
            return Ok(());
        }
        Err(format!(
            "`{}` failed ({}):\n{}",
            program.display(),
            done.status,
            String::from_utf8_lossy(&done.stderr).trim_end()
        ))
    }
}
