//! Builds a program's Rust with the user's rustc, as a library that this process loads.
//!
//! The runtime's vector operations are compiled once, from their text, so nothing but rustc is needed. Only C
//! functions cross between the two sides, which may be built by different compilers.

use std::cell::{Cell, OnceCell};
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use crate::__private::{ForeignTask, simd};
use libloading::Library;
use morok_core::{Program, render};
use tempfile::TempDir;

use super::Result;

const SUPPORT: &str = include_str!("support.rs.in");

/// The function of each kernel.
pub type Tasks = Vec<ForeignTask>;

/// It makes its folder when it is first asked to build.
#[derive(Default)]
pub struct Rustc {
    folder: OnceCell<Result<Folder>>,
    /// The number of libraries so far. The loader tells them apart by their paths.
    built: Cell<usize>,
}

/// A temporary folder that holds the library `support`.
struct Folder(TempDir);

impl Rustc {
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
        let library = self.library(&text, &[])?;
        // SAFETY: `export!` gives each function this type.
        let task = |name: &str| unsafe { library.get::<ForeignTask>(name) }.map(|task| *task).ok();
        let kernels = program.launches.iter().enumerate().flat_map(|(number, launch)| {
            names(number).into_iter().take(1 + usize::from(launch.undo.is_some()))
        });
        let tasks = kernels.map(|name| task(&name));
        let tasks = tasks.collect::<Option<_>>().ok_or("a kernel is missing from what rustc built")?;
        Ok((library, tasks))
    }

    /// The library that some Rust is, with these options for rustc.
    pub(super) fn library(&self, text: &str, options: &[&str]) -> Result<Library> {
        let folder = self.folder.get_or_init(Folder::new).as_ref()?;
        let file =
            libloading::library_filename(format!("candidate{}", self.built.replace(self.built.get() + 1)));
        folder.compile(
            "candidate",
            text,
            &[&["--crate-type=cdylib", "--extern=support"], options].concat(),
            &file,
        )?;
        // SAFETY: the library is the one just built, which runs nothing when it is loaded or unloaded.
        unsafe { Library::new(folder.0.path().join(file)) }.map_err(|error| {
            let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
            format!("cannot load what rustc built: {cause}\nhelp: TMPDIR must be a folder that programs may run from")
        })
    }
}

impl Folder {
    fn new() -> Result<Self> {
        let folder = TempDir::with_prefix("morok-").map(Self);
        let folder = folder.map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        for (path, text) in simd::SOURCES {
            folder.write(&format!("simd/{path}"), text)?;
        }
        folder.compile("support", SUPPORT, &["--crate-type=rlib"], "libsupport.rlib")?;
        Ok(folder)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.0.path().join(name);
        path.parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::write(&path, text))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    }

    /// Runs in the current folder, where rustup finds the project's toolchain.
    fn compile(&self, name: &str, text: &str, options: &[&str], output: impl AsRef<Path>) -> Result<()> {
        let (folder, source) = (self.0.path(), format!("{name}.rs"));
        self.write(&source, text)?;
        let program = std::env::var_os("RUSTC").filter(|path| !path.is_empty()).unwrap_or("rustc".into());
        let mut rustc = Command::new(&program);
        rustc.args(["--edition=2024", "-Copt-level=3", "-Cstrip=debuginfo", "--cap-lints=allow"]);
        rustc.args(options).arg("-L").arg(folder);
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
