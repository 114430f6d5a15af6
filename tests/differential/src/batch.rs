//! Programs that are built from generated text.

use std::path::{Path, PathBuf};
use std::process::Command;

/// A folder with a compiled crate, which is removed when this is dropped.
pub(crate) struct Batch(PathBuf);

impl Batch {
    /// Calls rustc itself, since Cargo builds one thing at a time, and gives its errors if it fails. The crate links to
    /// the library that this program was built from, which is the latest in Cargo's folder.
    pub fn build(name: &str, text: &str, opt_level: u32, overflow_checks: bool) -> Result<Self, String> {
        let own_path = std::env::current_exe().expect("the program has a path");
        let folder = own_path.parent().expect("a program is in a folder");
        // A test is among the libraries.
        let libraries = if folder.ends_with("deps") { folder.to_owned() } else { folder.join("deps") };
        let batch = Self(libraries.with_file_name(format!("batch-{}-{name}", std::process::id())));
        let source = batch.0.join("batch.rs");
        std::fs::create_dir_all(&batch.0)
            .and_then(|()| std::fs::write(&source, text))
            .expect("the folder can be written");
        let files = std::fs::read_dir(&libraries).expect("the program is in Cargo's folder").flatten();
        let is_ours = |name: &str| name.starts_with("libmorok_differential-") && name.ends_with(".rlib");
        let library = (files.filter(|file| is_ours(&file.file_name().to_string_lossy())))
            .max_by_key(|file| file.metadata().and_then(|data| data.modified()).ok())
            .expect("Cargo has built the library");
        let output = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
            .args(["--edition=2024", "-Dwarnings", "-Ccodegen-units=1", "-Cstrip=symbols"])
            .args([format!("-Copt-level={opt_level}"), format!("-Coverflow-checks={overflow_checks}")])
            .arg(format!("--extern=morok_differential={}", library.path().display()))
            .arg(format!("-Ldependency={}", libraries.display()))
            .args([&source, Path::new("-o"), &batch.program()])
            .output()
            .expect("rustc can be run");
        if output.status.success() { Ok(batch) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
    }

    pub fn program(&self) -> PathBuf {
        self.0.join("batch").with_extension(std::env::consts::EXE_EXTENSION)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}
