//! The processor that the JIT compiles for, and whether it can.

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{Configurable, Flags};
use morok_core::Target;

use super::module::Module;
use super::{Failure, NO_GENERATOR};
use crate::fork::Once;
use crate::settings::Settings;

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
    /// Why the system does not let this process run code that it has made, if it does not.
    refusal: Once<Option<Failure>>,
}

impl Host {
    /// The host, or why the JIT cannot compile for it.
    pub(crate) fn detect(settings: &'static Settings) -> Result<&'static Self, Failure> {
        static HOST: Once<Result<Host, String>> = Once::new();
        HOST.get_or_init(|| Self::new(settings)).as_ref().map_err(|why| Failure::Refused(why.clone()))
    }

    /// The host, or why the JIT cannot run code on it.
    pub(crate) fn get(settings: &'static Settings) -> Result<&'static Self, Failure> {
        let host = Self::detect(settings)?;
        // After a shortage, each compilation finds out for itself.
        let probe = || Module::probe(host).err().filter(|failure| !matches!(failure, Failure::Shortage));
        host.refusal.get_or_init(probe).clone().map_or(Ok(host), Err)
    }

    fn new(settings: &'static Settings) -> Result<Self, String> {
        let forced = settings.isa;
        let is_x86 = cfg!(target_arch = "x86_64");
        let has_avx2 = forced != Some("sse2") && crate::simd::is_supported("avx2");
        let target = match forced {
            _ if cfg!(target_endian = "big") || size_of::<usize>() != 8 => return Err(NO_GENERATOR.into()),
            Some(isa @ "portable") => return Err(format!("MOROK_ISA is `{isa}`")),
            _ if !is_x86 => Target::JIT_NEON,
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
        let (blends, refusal) = (has("has_sse41"), Once::new());
        Ok(Self { target, blends, patches: is_x86, has_avx2, isa, settings, refusal })
    }
}
