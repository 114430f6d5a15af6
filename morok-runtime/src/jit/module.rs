//! Machine code in executable memory, which is freed when it is dropped.

use std::fmt::Write;
use std::fs::File;
use std::io::ErrorKind;
use std::mem::ManuallyDrop;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module as _, ModuleError, ModuleReloc, default_libcall_names};
use morok_core::Kernel;
use morok_core::Program;

use super::Failure;
use super::cranelift::{Tables, lower, substitutes};
use super::host::Host;
use crate::launch::ForeignTask;
use crate::settings;

/// Executable memory is mapped in whole pages, which have at least this size.
const PAGE_BYTES: usize = 4096;

/// A cache line, so that a kernel's speed does not depend on those before it.
const ALIGNMENT: u64 = 64;

pub(crate) struct Module {
    module: ManuallyDrop<JITModule>,
    tables: Tables,
    /// Each with the size of its code.
    kernels: Vec<(FuncId, usize)>,
    tells_perf: bool,
}

// SAFETY: nothing reaches the `JITModule`, with its cells, through a shared reference.
unsafe impl Sync for Module {}

impl Module {
    pub(super) fn new(host: &Host) -> Self {
        let mut builder = JITBuilder::with_isa(host.isa.clone(), default_libcall_names());
        builder.symbols(substitutes());
        Self {
            module: ManuallyDrop::new(JITModule::new(builder)),
            tables: Tables::new(),
            kernels: Vec::new(),
            tells_perf: host.settings.debug_perf,
        }
    }

    /// Finds out whether the system lets this process run code that it has made.
    pub(super) fn probe(host: &Host) -> Result<(), Failure> {
        if runs_only_signed_code() {
            return Err(Failure::Refused("the system lets this program run only signed code".into()));
        }
        let mut module = Self::new(host);
        module.declare("probe").and_then(|id| module.define(id, &[0; 4], &[])).and_then(|()| module.finish())
    }

    /// Cranelift's IR for a kernel.
    pub(super) fn source(host: &Host, program: &Program, kernel: &Kernel) -> String {
        let mut lowered = cranelift_codegen::ir::Function::new();
        lower(host, program, kernel, &mut lowered, &mut Tables::new());
        lowered.to_string()
    }

    /// Compiles a kernel. `listing` gets its instructions.
    pub(super) fn add(
        &mut self,
        host: &Host,
        program: &Program,
        kernel: &Kernel,
        listing: Option<&mut String>,
    ) -> Result<FuncId, Failure> {
        let id = self.declare(&program.name)?;
        let (code, relocations, text) = match program.target.is_bare {
            #[cfg(target_arch = "x86_64")]
            true => {
                let (code, text) = super::x86::emit(program, kernel, listing.is_some());
                (code, Vec::new(), text)
            }
            _ => {
                let mut context = Context::new();
                lower(host, program, kernel, &mut context.func, &mut self.tables);
                context.set_disasm(listing.is_some());
                if let Err(error) = context.compile(&*host.isa, &mut ControlPlane::default()) {
                    return Err(Failure::Internal(format!("{:?}", error.inner)));
                }
                let compiled = context.compiled_code().expect("the function has been compiled");
                let relocation = |relocation| ModuleReloc::from_mach_reloc(relocation, &context.func, id);
                let relocations = Vec::from_iter(compiled.buffer.relocs().iter().map(relocation));
                (compiled.code_buffer().to_vec(), relocations, compiled.vcode.clone().unwrap_or_default())
            }
        };
        if let Some(listing) = listing {
            let _ =
                writeln!(listing, "== machine code ({}, {}) ==\n{text}", program.name, program.target.name);
        }
        self.define(id, &code, &relocations)?;
        Ok(id)
    }

    /// cranelift-jit gives the name to a `perf record` that has started the process.
    fn declare(&mut self, function: &str) -> Result<FuncId, Failure> {
        let (name, signature) =
            (format!("{function}::kernel{}", self.kernels.len()), self.module.make_signature());
        let declared = self.module.declare_function(&name, Linkage::Local, &signature);
        declared.map_err(|error| Failure::Internal(error.to_string()))
    }

    fn define(&mut self, id: FuncId, code: &[u8], relocations: &[ModuleReloc]) -> Result<(), Failure> {
        self.kernels.push((id, code.len().next_multiple_of(ALIGNMENT as usize)));
        self.module.define_function_bytes(id, ALIGNMENT, code, relocations).map_err(refused)
    }

    /// Makes the code executable, and no longer writable.
    pub(super) fn finish(&mut self) -> Result<(), Failure> {
        // cranelift-jit makes the same call, and panics if it fails. On AArch64 Linux it needs `membarrier`.
        wasmtime_jit_icache_coherence::pipeline_flush_mt().map_err(|error| {
            Failure::Refused(format!("the system refuses to show new code to all processors ({error})"))
        })?;
        self.module.finalize_definitions().map_err(refused)?;
        if self.tells_perf {
            self.tell_perf().unwrap_or_else(|error| {
                settings::print(&format!("warning: `perf` gets no names: {error}\n"))
            });
        }
        Ok(())
    }

    /// Adds its kernels to the file in which `perf` looks for the symbols of a process's own code.
    fn tell_perf(&self) -> std::io::Result<()> {
        let mut lines = String::new();
        for &(id, bytes) in &self.kernels {
            let name = self.module.declarations().get_function_decl(id).linkage_name(id);
            let _ = writeln!(lines, "{:x} {bytes:x} {name}", self.module.get_finalized_function(id).addr());
        }
        let mut file = File::options()
            .append(true)
            .create(true)
            .open(format!("/tmp/perf-{}.map", std::process::id()))?;
        std::io::Write::write_all(&mut file, lines.as_bytes())
    }

    /// A kernel of the finished module. It may run only while the module lives.
    pub(super) fn task(&mut self, id: FuncId) -> ForeignTask {
        // SAFETY: both generators give a kernel this signature, and calling it is unsafe.
        unsafe { std::mem::transmute::<*const u8, ForeignTask>(self.module.get_finalized_function(id)) }
    }

    /// The memory of its code and constants.
    pub(super) fn bytes(&self) -> usize {
        let tables: usize = self.tables.iter().map(|table| size_of_val(&**table)).sum();
        self.kernels.iter().map(|kernel| kernel.1).sum::<usize>().next_multiple_of(PAGE_BYTES) + tables
    }
}

fn refused(error: ModuleError) -> Failure {
    let is_shortage = match &error {
        ModuleError::Allocation { .. } => true,
        // `mprotect` needs memory too, for the system's list of mappings.
        ModuleError::Backend(error) => matches!(
            error.downcast_ref(),
            Some(region::Error::SystemCall(cause)) if cause.kind() == ErrorKind::OutOfMemory
        ),
        _ => false,
    };
    match is_shortage {
        true => Failure::Shortage,
        false => Failure::Refused(format!("the system refuses executable memory ({error})")),
    }
}

/// Whether the system would kill this process for running a page that has no signature, though it lets it make one
/// executable. macOS does so under the hardened runtime, unless the program is entitled to such pages.
#[cfg(target_os = "macos")]
fn runs_only_signed_code() -> bool {
    unsafe extern "C" {
        fn csops(
            process: libc::pid_t,
            operation: libc::c_uint,
            answer: *mut u32,
            bytes: usize,
        ) -> libc::c_int;
    }
    const CS_OPS_STATUS: libc::c_uint = 0;
    const CS_ENFORCEMENT: u32 = 0x1000;
    let mut flags = 0;
    // SAFETY: this operation only writes the flags of the process, which have that size.
    let status = unsafe { csops(libc::getpid(), CS_OPS_STATUS, &raw mut flags, size_of::<u32>()) };
    status != 0 || flags & CS_ENFORCEMENT != 0
}

/// Apple's other systems always do.
#[cfg(not(target_os = "macos"))]
fn runs_only_signed_code() -> bool {
    cfg!(target_vendor = "apple")
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the field is not used again, and tasks run only while the module lives.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}
