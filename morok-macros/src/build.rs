//! Runs the compiler on each function of a block. Nothing here handles tokens, so it can use threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use morok_core::graph::{Function, VarKind};
use morok_core::syntax::Kernel;
use morok_core::{Gpu, Program, Target};

/// A compiled function.
pub struct Build {
    /// The text of its graph.
    pub graph: String,
    /// The name of each instruction set, and the items rendered for it.
    pub code: Vec<(&'static str, String)>,
    /// Whether that is only a fallback for the JIT.
    pub is_fallback: bool,
    /// Whether that for AVX-512 needs VNNI.
    pub needs_vnni: bool,
    /// The stack that this code must be given, or 0 if any will do.
    pub stack_bytes: usize,
    /// Its launches and source for the GPU, if those are known now, or the fault that the compiler met.
    pub cuda: Result<Option<String>, String>,
    /// The IR after each stage, if that was asked for.
    pub trace: String,
}

/// Compiles each kernel that has a function for some targets. One on plain arrays gets only the first, and so does one
/// that is only a fallback for the JIT. A failure is added to the kernel's errors.
pub fn all(kernels: &mut [Kernel], targets: &[Target], has_jit: bool) -> Vec<Option<Build>> {
    let debug = std::env::var_os("MOROK_DEBUG").is_some_and(|value| value == "ir");
    let mut jobs = Vec::new();
    for kernel in &mut *kernels {
        let plain = kernel.is_plain();
        jobs.push(kernel.function.as_mut().map(|function| {
            function.options.inline = plain;
            let targets = match targets {
                [first, ..] if plain => vec![*first],
                [first, ..] if has_jit && function.prefers_jit() => vec![first.as_fallback()],
                _ => targets.to_vec(),
            };
            (&*function, targets)
        }));
    }
    let results = in_parallel(&jobs, |job| {
        job.as_ref().map(|(function, targets)| without_panic(|| one(function, targets, debug))?)
    });
    let report = |(kernel, result): (&mut Kernel, Option<Result<Build, String>>)| {
        let build = result?
            .map_err(|message| kernel.errors.push(syn::Error::new(kernel.name.span(), message)))
            .ok()?;
        eprint!("{}", build.trace);
        Some(build)
    };
    kernels.iter_mut().zip(results).map(report).collect()
}

/// The target whose IR is printed: the one that `MOROK_ISA` names, or else the widest that this machine would run.
fn traced(targets: &[Target]) -> Target {
    #[cfg(target_arch = "x86_64")]
    let has_avx512 = is_x86_feature_detected!("avx512vl");
    #[cfg(not(target_arch = "x86_64"))]
    let has_avx512 = false;
    let forced =
        targets.iter().find(|target| std::env::var("MOROK_ISA").is_ok_and(|name| name == target.name));
    let usual = targets.iter().rfind(|target| has_avx512 || target.name != Target::AVX512.name);
    *forced.or(usual).unwrap_or(&targets[0])
}

fn one(function: &Function, targets: &[Target], debug: bool) -> Result<Build, String> {
    let mut trace = String::new();
    if debug && let Err(error) = morok_core::compile(function, &[traced(targets)], Some(&mut trace)) {
        eprint!("{trace}");
        return Err(error.to_string());
    }
    let programs = morok_core::compile(function, targets, None).map_err(|error| error.to_string())?;
    let code = targets
        .iter()
        .zip(&programs)
        .map(|(target, program)| (target.name, morok_core::render::rust(program)));
    let is_wanted = cfg!(feature = "cuda") && !function.options.inline;
    let cuda = if is_wanted { for_gpu(function) } else { Ok(None) };
    let is_optimised = !is_unoptimised();
    let stacks = programs.iter().map(|program| morok_core::render::stack_bytes(program, is_optimised));
    let stack_bytes = stacks.max().unwrap_or(0);
    Ok(Build {
        graph: function.to_text(),
        code: code.collect(),
        is_fallback: targets[0].is_fallback,
        needs_vnni: programs.iter().any(Program::needs_vnni),
        stack_bytes,
        cuda,
        trace,
    })
}

/// The image of a function whose sizes are static. Any other is compiled when it meets its sizes.
pub fn for_gpu(function: &Function) -> Result<Option<String>, String> {
    if function.vars.iter().any(|var| matches!(var.kind, VarKind::Declared { .. } | VarKind::ConstSize)) {
        return Ok(None);
    }
    without_panic(|| {
        let programs = morok_core::compile(function, &[Target::cuda(Gpu::SM80)], None);
        let program = programs.map_err(|error| error.to_string())?.remove(0);
        let image = || program.sequence(&[]).to_image(&morok_core::render::cuda(&program));
        Ok(program.has_fixed_sequence().then(image))
    })?
}

/// Whether rustc is building the user's crate without optimising it. No `cfg` tells, and the runtime may have
/// another profile, so this reads the command line of the compiler that has loaded the macro.
pub fn is_unoptimised() -> bool {
    let mut is_zero = None;
    for argument in std::env::args_os().skip(1) {
        let argument = argument.to_string_lossy();
        match argument.trim_start_matches("--codegen=").trim_start_matches("-C") {
            "--crate-name" => is_zero = is_zero.or(Some(true)),
            "-O" => is_zero = Some(false),
            option => is_zero = option.strip_prefix("opt-level=").map(|value| value == "0").or(is_zero),
        }
    }
    is_zero.unwrap_or(false)
}

/// Maps `work` over `jobs`, on as many threads as there are processors.
fn in_parallel<J: Sync, R: Send + Sync>(jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Vec<R> {
    let results: Vec<OnceLock<R>> = jobs.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let worker = || loop {
        let job = next.fetch_add(1, Ordering::Relaxed);
        let Some(result) = results.get(job) else { break };
        result.get_or_init(|| work(&jobs[job]));
    };
    std::thread::scope(|scope| {
        for _ in 1..std::thread::available_parallelism().map_or(1, usize::from).min(jobs.len()) {
            // The stack is as large as rustc's own. If no thread can start, this one does all the work.
            let _ = std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, worker);
        }
        worker();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// Turns a fault of the compiler into the message of an ordinary error.
pub fn without_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("internal error in Morok: {}", message.unwrap_or("the compiler panicked"))
    })
}
