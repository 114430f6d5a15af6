//! NVRTC, which turns CUDA source into machine code. It needs no GPU.

use std::collections::BTreeMap;
use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::Mutex;

use libloading::Library;

use super::{describe, function};
use crate::cuda::{failure, lock};
use crate::{Error, stack};

/// The library's file names, newest first.
const NAMES: &[&str] = if cfg!(windows) {
    &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"]
} else {
    &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"]
};

/// The source asks for each rounding by name. These hold the rest of the code, such as CUDA's own functions, to the
/// same rules.
const ARITHMETIC: [&str; 4] = ["--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"];

/// Without it, NVRTC lifts the stack limit of the whole process while it compiles.
const KEEP_STACK_LIMIT: &str = "--modify-stack-limit=false";

/// What NVRTC must be fit for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Use {
    /// The driver's major version. It cannot load what a newer NVRTC compiles.
    pub(super) driver: c_int,
    /// The GPU's compute capability, as `90` for 9.0.
    pub(super) capability: u32,
}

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
    version: (c_int, c_int),
    /// The compute capabilities that it compiles for, as `90` for 9.0.
    architectures: Vec<c_int>,
    /// Keeps the functions above in memory.
    _library: Library,
    _builtins: Option<Library>,
}

impl Nvrtc {
    /// The first library that is fit for this use. It is looked for once.
    pub(super) fn get(purpose: Use) -> Result<&'static Self, Error> {
        static FOUND: Mutex<BTreeMap<Use, Result<&'static Nvrtc, Error>>> = Mutex::new(BTreeMap::new());
        let find = || Self::find(purpose).map(|nvrtc| &*Box::leak(Box::new(nvrtc)));
        lock(&FOUND).entry(purpose).or_insert_with(find).clone()
    }

    fn find(purpose: Use) -> Result<Self, Error> {
        let named = variable("MOROK_NVRTC").map(PathBuf::from);
        let (mut unfit, mut why) = (None, String::from("the folder has no such file"));
        for file in candidates(named.as_deref()) {
            match Self::load(&file) {
                Ok(nvrtc) => match nvrtc.check(purpose) {
                    Ok(()) => return Ok(nvrtc),
                    Err(error) => _ = unfit.get_or_insert(error),
                },
                Err(reason) => why = reason,
            }
        }
        Err(unfit.unwrap_or_else(|| match named {
            Some(path) => failure(format_args!(
                "MOROK_NVRTC is `{}`, which is not NVRTC 11.2 or later, nor a folder that holds it: {why}",
                path.display()
            )),
            None => failure(format_args!(
                "NVRTC, which compiles kernels for the GPU, was not found; install the CUDA toolkit, or run \
                 `pip install nvidia-cuda-nvrtc` and set MOROK_NVRTC to the folder that holds `{}`",
                NAMES[0]
            )),
        }))
    }

    fn check(&self, Use { driver, capability }: Use) -> Result<(), Error> {
        if self.version.0 > driver {
            return Err(failure(format_args!(
                "the NVIDIA driver is for CUDA {driver}, and cannot run what NVRTC {} compiles; update the \
                 driver, or set MOROK_NVRTC to an NVRTC {driver}",
                self.version.0
            )));
        }
        self.nearest(capability).map(drop)
    }

    /// The newest of its architectures that a GPU can run.
    fn nearest(&self, capability: u32) -> Result<c_int, Error> {
        let runnable = self.architectures.iter().copied().filter(|&known| known <= capability as c_int);
        runnable.max().ok_or_else(|| {
            let (major, minor) = self.version;
            failure(format_args!(
                "NVRTC {major}.{minor} does not compile for compute capability {}.{}; set MOROK_NVRTC to an \
                 older version, such as that of `pip install nvidia-cuda-nvrtc-cu12`",
                capability / 10,
                capability % 10
            ))
        })
    }

    fn load(file: &Path) -> Result<Self, String> {
        type Query = unsafe extern "C" fn(*mut c_int) -> Status;
        type Version = unsafe extern "C" fn(*mut c_int, *mut c_int) -> Status;
        // SAFETY: the file is NVRTC, by its name or the user's word, and the types are those of `nvrtc.h`.
        // The list of architectures has the length that the library gave.
        unsafe {
            let library = Library::new(file).map_err(|error| describe(&error))?;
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
                _builtins: builtins(file, version),
            })
        }
    }

    /// Whether it compiles for `sm_90a`.
    pub(super) fn has_group_products(&self) -> bool {
        self.version.0 >= 12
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
        let nearest = self.nearest(capability)?;
        let (prefix, product) =
            if nearest == capability as c_int { ("sm", &self.cubin) } else { ("compute", &self.ptx) };
        let suffix = if capability == 90 && self.has_group_products() { "a" } else { "" };
        let architecture = format!("--gpu-architecture={prefix}_{nearest}{suffix}");
        let stack = (cfg!(target_os = "linux") && self.version >= (11, 5)).then_some(KEEP_STACK_LIMIT);
        let text = |text: &str| CString::new(text.replace('\0', " ")).unwrap_or_default();
        let options: Vec<_> = [&*architecture].into_iter().chain(ARITHMETIC).chain(stack).map(text).collect();
        let (source, options) = (text(source), Vec::from_iter(options.iter().map(|option| option.as_ptr())));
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

/// The files that may be NVRTC, best first. A bare name leaves the search to the system's loader.
fn candidates(named: Option<&Path>) -> Vec<PathBuf> {
    let files = |folder: PathBuf| NAMES.iter().map(move |name| folder.join(name));
    match named {
        Some(folder) if folder.is_dir() => files(folder.into()).filter(|file| file.exists()).collect(),
        Some(file) => vec![file.into()],
        None => {
            let toolkits = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(variable);
            let folders = toolkits.chain(cfg!(unix).then(|| "/usr/local/cuda".into())).flat_map(|toolkit| {
                ["lib64", "lib", "bin", "bin/x64"].map(|folder| PathBuf::from(&toolkit).join(folder))
            });
            [PathBuf::new()].into_iter().chain(folders).flat_map(files).collect()
        }
    }
}

/// Loads the library of builtins that lies beside NVRTC. NVRTC asks the system's loader for it by name, which on
/// Windows, and for some releases on Linux, does not look there, but does find a library that is loaded already.
fn builtins(nvrtc: &Path, (major, minor): (c_int, c_int)) -> Option<Library> {
    let name = if cfg!(windows) {
        format!("nvrtc-builtins64_{major}{minor}.dll")
    } else {
        format!("libnvrtc-builtins.so.{major}.{minor}")
    };
    let is_bare = nvrtc.parent() == Some(Path::new(""));
    let linked_to = if is_bare { None } else { nvrtc.canonicalize().ok() };
    let mut files = [nvrtc].into_iter().chain(linked_to.as_deref()).map(|file| file.with_file_name(&name));
    // SAFETY: NVRTC would load this library itself.
    files.find_map(|file| unsafe { Library::new(&file) }.ok())
}

/// What NVRTC makes of some source, for a compute capability such as `90`.
#[doc(hidden)]
pub fn machine_code(source: &str, capability: u32) -> Result<Vec<u8>, Error> {
    Nvrtc::get(Use { driver: c_int::MAX, capability })?.compile(source, capability)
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
