//! The processor that the JIT compiles for, and whether it can.

use std::sync::OnceLock;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{Configurable, Flags};
use morok_core::Target;

use super::Failure;
use super::module::Module;
use crate::call::settings::Settings;

pub(crate) struct Host {
    pub(super) target: Target,
    pub(super) isa: OwnedTargetIsa,
    /// Whether one instruction chooses lanes by a mask that Cranelift cannot see the origin of.
    pub(super) blends: bool,
    /// Whether it has the [marks](super::patch::Mark) of every x86-64 processor.
    pub(super) patches: bool,
    /// Whether it has all of them.
    pub(super) has_avx2: bool,
    pub(super) settings: &'static Settings,
    /// Whether the system lets this process make memory executable, or why not.
    can_execute: OnceLock<Result<(), String>>,
}

impl Host {
    /// The host, or why the JIT cannot compile for it.
    pub(crate) fn detect(settings: &'static Settings) -> Result<&'static Self, Failure> {
        static HOST: OnceLock<Result<Host, String>> = OnceLock::new();
        HOST.get_or_init(|| Self::new(settings)).as_ref().map_err(|why| Failure::Refused(why.clone()))
    }

    /// The host, or why the JIT cannot run code on it.
    pub(crate) fn get(settings: &'static Settings) -> Result<&'static Self, Failure> {
        let host = Self::detect(settings)?;
        host.can_execute.get_or_init(|| Module::probe(host)).clone().map_err(Failure::Refused)?;
        Ok(host)
    }

    fn new(settings: &'static Settings) -> Result<Self, String> {
        let forced = settings.isa;
        let is_x86 = cfg!(target_arch = "x86_64");
        let is_arm = cfg!(all(target_arch = "aarch64", target_endian = "little"));
        let has_avx2 = forced != Some("sse2") && crate::simd::is_supported("avx2");
        let target = match forced {
            _ if !(is_x86 || is_arm) || size_of::<usize>() != 8 => {
                return Err("it has no code generator for this processor".into());
            }
            Some(isa @ "portable") => return Err(format!("MOROK_ISA is `{isa}`")),
            _ if is_arm => Target::JIT_NEON,
            _ if has_avx2 => Target::JIT_AVX2,
            _ => Target::JIT_SSE2,
        };
        let mut flags = cranelift_codegen::settings::builder();
        for (name, value) in [
            ("opt_level", "none"),
            ("enable_verifier", if settings.verifies { "true" } else { "false" }),
            ("unwind_info", "false"),
            // A call may then reach any address.
            ("use_colocated_libcalls", "false"),
            ("is_pic", "false"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa = cranelift_native::builder_with_options(forced != Some("sse2"))?;
        let isa = isa.finish(Flags::new(flags)).map_err(|error| error.to_string())?;
        let has = |name| isa.isa_flags().iter().any(|flag| flag.name == name && flag.as_bool() == Some(true));
        let (blends, can_execute) = (has("has_sse41"), OnceLock::new());
        Ok(Self { target, blends, patches: is_x86, has_avx2, isa, settings, can_execute })
    }
}
