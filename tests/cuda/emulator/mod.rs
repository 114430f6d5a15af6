//! Builds a stand-in for NVIDIA's driver and NVRTC, which compiles CUDA source for the CPU with the system's C++
//! compiler. Under it the code that talks to the driver runs, and so does the rendered text; the simulator sees
//! neither.

use std::os::unix::fs::symlink;
use std::process::Command;

/// The stand-in's folder, which lasts as long as this does.
pub struct Emulator(String);

impl Emulator {
    /// The stand-in, unless there is no C++ compiler. In CI there must be one.
    pub fn build(name: &str) -> Option<Self> {
        if Command::new("c++").arg("--version").output().is_err() {
            assert!(std::env::var_os("CI").is_none(), "the emulator needs GCC 12 or later, as `c++`");
            eprintln!("skipped: the emulator needs GCC 12 or later, as `c++`");
            return None;
        }
        let folder = format!("{}/emulator-{name}-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
        // The package of a suite may be the root or a folder under it.
        let roots = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
        let sources = roots.map(|root| root.join("tests/cuda/emulator")).find(|path| path.exists()).unwrap();
        let (emulator, sources) = (Self(folder), sources.display());
        let path = |name: &str| format!("{}/{name}", emulator.0);
        std::fs::create_dir_all(&emulator.0).unwrap();
        let mut compiler = Command::new("c++");
        compiler.args([
            "-std=c++17",
            "-O1",
            "-U_FORTIFY_SOURCE",
            "-shared",
            "-fPIC",
            "-o",
            &path("libcuda.so.1"),
        ]);
        assert!(compiler.arg(format!("{sources}/driver.cpp")).status().unwrap().success());
        for name in ["libcuda.so", "libnvrtc.so.13"] {
            symlink("libcuda.so.1", path(name)).unwrap();
        }
        std::fs::copy(path("libcuda.so.1"), path("libnvrtc.so.12")).unwrap();
        for name in ["compile", "cuda.h", "launch.h"] {
            symlink(format!("{sources}/{name}"), path(name)).unwrap();
        }
        Some(emulator)
    }

    /// The variables under which a process finds it, and runs every call on it.
    pub fn variables(&self) -> Vec<(&str, &str)> {
        vec![("LD_LIBRARY_PATH", &self.0), ("MOROK_NVRTC", &self.0), ("MOROK_OFFLOAD", "gpu")]
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        // A failed test leaves the source that did not compile.
        if !std::thread::panicking() {
            std::fs::remove_dir_all(&self.0).unwrap();
        }
    }
}
