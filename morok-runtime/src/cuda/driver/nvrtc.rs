//! NVRTC, which turns CUDA source into machine code. It needs no GPU.
//!
//! The library is loaded here and not through cudarc, which panics without it, looks only for the version
//! that it was built for, and may have been told by another crate to link instead.

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use libloading::Library;

use crate::cuda::failure;
use crate::{Error, stack};

/// The library's file names, newest first.
const NAMES: &[&str] = if cfg!(windows) {
    &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"]
} else {
    &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"]
};

type Status = c_int;
type Program = *mut c_void;
type Strings = *const *const c_char;

/// The two functions that fetch one product of a compilation.
struct Product {
    size: unsafe extern "C" fn(Program, *mut usize) -> Status,
    bytes: unsafe extern "C" fn(Program, *mut u8) -> Status,
}

pub(super) struct Nvrtc {
    create:
        unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, c_int, Strings, Strings) -> Status,
    compile: unsafe extern "C" fn(Program, c_int, Strings) -> Status,
    destroy: unsafe extern "C" fn(*mut Program) -> Status,
    log: Product,
    cubin: Product,
    ptx: Product,
    /// The major and minor version.
    pub(super) version: (c_int, c_int),
    /// The compute capabilities that it compiles for, as `90` for 9.0.
    architectures: Vec<c_int>,
    /// Keeps the functions above in memory.
    _library: Library,
}

impl Nvrtc {
    /// The library, which is looked for once. If there are several, one that is no newer than the driver's
    /// major version `newest` is preferred, since the driver cannot load what a newer one compiles.
    pub(super) fn get(newest: c_int) -> Result<&'static Self, Error> {
        static NVRTC: OnceLock<Result<Nvrtc, Error>> = OnceLock::new();
        NVRTC.get_or_init(|| Self::find(newest)).as_ref().map_err(Error::clone)
    }

    fn find(newest: c_int) -> Result<Self, Error> {
        if let Some(path) = variable("MOROK_NVRTC") {
            let path = PathBuf::from(path);
            let in_folder = NAMES.iter().map(|name| path.join(name)).find(|file| file.exists());
            return Self::load(in_folder.as_ref().unwrap_or(&path).into()).map_err(|why| {
                failure(format_args!(
                    "MOROK_NVRTC is `{}`, which is not NVRTC 11.2 or later, nor a folder that holds it: {why}",
                    path.display()
                ))
            });
        }
        let toolkits = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(variable);
        let folders = toolkits.chain(cfg!(unix).then(|| "/usr/local/cuda".into())).flat_map(|toolkit| {
            ["lib64", "lib", "bin", "bin/x64"].map(|folder| PathBuf::from(&toolkit).join(folder))
        });
        // The empty folder leaves the search to the system's loader.
        let folders: Vec<_> = [PathBuf::new()].into_iter().chain(folders).collect();
        let files = folders.iter().flat_map(|folder| NAMES.iter().map(|name| folder.join(name)));
        let mut too_new = None;
        for nvrtc in files.filter_map(|file| Self::load(file.into()).ok()) {
            if nvrtc.version.0 <= newest {
                return Ok(nvrtc);
            }
            too_new.get_or_insert(nvrtc);
        }
        too_new.ok_or_else(|| {
            failure(format_args!(
                "NVRTC, which compiles kernels for the GPU, was not found; install the CUDA toolkit, or run \
                 `pip install nvidia-cuda-nvrtc` and set MOROK_NVRTC to the folder that holds `{}`",
                NAMES[0]
            ))
        })
    }

    fn load(file: OsString) -> Result<Self, String> {
        /// # Safety
        /// `F` must be the type of the function.
        unsafe fn function<F: Copy>(library: &Library, name: &str) -> Result<F, String> {
            // SAFETY: passed on to the caller.
            unsafe { library.get::<F>(name).map(|symbol| *symbol).map_err(|_| format!("it has no `{name}`")) }
        }
        type Query = unsafe extern "C" fn(*mut c_int) -> Status;
        type Version = unsafe extern "C" fn(*mut c_int, *mut c_int) -> Status;
        // SAFETY: the file is NVRTC, by its name or the user's word, and the types are those of `nvrtc.h`.
        // The list of architectures has the length that the library gave.
        unsafe {
            let library = Library::new(file).map_err(|error| super::describe(&error))?;
            let product = |name: &str| {
                let size = function(&library, &format!("{name}Size"))?;
                Ok::<_, String>(Product { size, bytes: function(&library, name)? })
            };
            let (mut version, mut count) = ((0, 0), 0);
            function::<Version>(&library, "nvrtcVersion")?(&mut version.0, &mut version.1);
            function::<Query>(&library, "nvrtcGetNumSupportedArchs")?(&mut count);
            let mut architectures = vec![0; count as usize];
            function::<Query>(&library, "nvrtcGetSupportedArchs")?(architectures.as_mut_ptr());
            Ok(Self {
                create: function(&library, "nvrtcCreateProgram")?,
                compile: function(&library, "nvrtcCompileProgram")?,
                destroy: function(&library, "nvrtcDestroyProgram")?,
                log: product("nvrtcGetProgramLog")?,
                cubin: product("nvrtcGetCUBIN")?,
                ptx: product("nvrtcGetPTX")?,
                version,
                architectures,
                _library: library,
            })
        }
    }

    /// Machine code for this compute capability. A GPU that is newer than the library gets PTX instead,
    /// which its driver compiles.
    pub(super) fn compile(&self, source: &str, capability: u32) -> Result<Vec<u8>, Error> {
        /// NVRTC recurses along each chain of operations, by about 2 KiB for each. An operation has a line of its own.
        const STACK_FOR_A_LINE: usize = 8 << 10;
        let bytes =
            stack::USUAL_BYTES.saturating_add(source.lines().count().saturating_mul(STACK_FOR_A_LINE));
        stack::run(bytes, || self.compile_here(source, capability))
            .unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn compile_here(&self, source: &str, capability: u32) -> Result<Vec<u8>, Error> {
        let wanted = capability as c_int;
        let Some(&nearest) = self.architectures.iter().filter(|&&known| known <= wanted).max() else {
            let (major, minor) = self.version;
            return Err(failure(format_args!(
                "NVRTC {major}.{minor} no longer compiles for compute capability {}.{}; set MOROK_NVRTC to an \
                 older version",
                capability / 10,
                capability % 10
            )));
        };
        let (prefix, product) = if nearest == wanted { ("sm", &self.cubin) } else { ("compute", &self.ptx) };
        let text = |text: &str| CString::new(text.replace('\0', " ")).unwrap_or_default();
        let (source, architecture) = (text(source), text(&format!("--gpu-architecture={prefix}_{nearest}")));
        let options = [architecture.as_ptr()];
        let mut program = null_mut();
        // SAFETY: the strings end in NUL and outlive the program, which is used only between its creation
        // and its destruction.
        let compiled = unsafe {
            match (self.create)(&mut program, source.as_ptr(), c"morok.cu".as_ptr(), 0, null(), null()) {
                0 => {
                    let status = (self.compile)(program, options.len() as c_int, options.as_ptr());
                    let code = if status == 0 { product.fetch(program) } else { None };
                    let compiled = code.ok_or_else(|| (status, self.log.fetch(program).unwrap_or_default()));
                    (self.destroy)(&mut program);
                    compiled
                }
                status => Err((status, Vec::new())),
            }
        };
        compiled
            .map_err(|(status, log)| refusal(status, String::from_utf8_lossy(&log).trim_end_matches('\0')))
    }
}

/// What NVRTC makes of some source, for a compute capability such as `90`.
#[doc(hidden)]
pub fn machine_code(source: &str, capability: u32) -> Result<Vec<u8>, Error> {
    Nvrtc::get(c_int::MAX)?.compile(source, capability)
}

impl Product {
    /// # Safety
    /// The program must exist, and belong to this library.
    unsafe fn fetch(&self, program: Program) -> Option<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the buffer has the size that the library gave, and the caller vouches for the program.
        unsafe {
            ((self.size)(program, &mut size) == 0).then_some(())?;
            let mut bytes = vec![0; size];
            ((self.bytes)(program, bytes.as_mut_ptr()) == 0).then_some(bytes)
        }
    }
}

fn refusal(status: Status, log: &str) -> Error {
    const OUT_OF_MEMORY: Status = 1;
    const COMPILATION: Status = 6;
    match status {
        OUT_OF_MEMORY => Error::OutOfMemory { kernel: None, bytes: None },
        COMPILATION => Error::Internal { message: format!("NVRTC refuses the generated source:\n{log}") },
        _ => failure(format_args!(
            "NVRTC failed with status {status}; check that it is installed whole, with its library \
             `nvrtc-builtins` beside it\n{log}"
        )),
    }
}

fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
