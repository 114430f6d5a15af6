//! The processor that the JIT compiles for, and whether it can.

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{Configurable, Flags};
use morok_core::Target;

use super::module::Module;
use super::{Failure, NO_GENERATOR};
use crate::fork::Once;
use crate::settings::Settings;
use crate::simd::has_vnni;

pub(crate) struct Host {
    /// What plans are made for, and what they are finished for.
    pub(super) target: Target,
    pub(super) finished: Target,
    pub(super) isa: OwnedTargetIsa,
    /// Whether one instruction chooses lanes by a mask that Cranelift cannot see the origin of.
    pub(super) blends: bool,
    pub(super) has_avx: bool,
    pub(super) settings: &'static Settings,
    /// Why the system does not let this process run code that it has made, if it does not.
    refusal: Once<Option<Failure>>,
}

impl Host {
    /// The host, or why the JIT cannot compile for it. Unless the emitter is wanted, Cranelift finishes the same plans.
    pub(crate) fn detect(settings: &'static Settings, wants_emitter: bool) -> Result<&'static Self, Failure> {
        static HOSTS: [Once<Result<Host, String>>; 2] = [const { Once::new() }; 2];
        let host = HOSTS[usize::from(wants_emitter)].get_or_init(|| Self::new(settings, wants_emitter));
        host.as_ref().map_err(|why| Failure::Refused(why.clone()))
    }

    /// The host, or why the JIT cannot run code on it.
    pub(crate) fn get(settings: &'static Settings, wants_emitter: bool) -> Result<&'static Self, Failure> {
        let host = Self::detect(settings, wants_emitter)?;
        // After a shortage, each compilation finds out for itself.
        let probe = || Module::probe(host).err().filter(|failure| !matches!(failure, Failure::Shortage));
        host.refusal.get_or_init(probe).clone().map_or(Ok(host), Err)
    }

    fn new(settings: &'static Settings, wants_emitter: bool) -> Result<Self, String> {
        let forced = settings.isa;
        let has = |isa: &str| forced.is_none_or(|forced| forced == isa) && crate::simd::is_supported(isa);
        let target = match forced {
            _ if cfg!(target_endian = "big") || size_of::<usize>() != 8 => return Err(NO_GENERATOR.into()),
            Some(isa @ "portable") => return Err(format!("MOROK_ISA is `{isa}`")),
            _ if cfg!(target_arch = "aarch64") => Target::JIT_NEON,
            _ if has("avx512") => Target::JIT_AVX512.with_vnni(has_vnni("avx512")),
            // A set that is asked for by name is taken as it stands.
            _ if has("avx2") => Target::JIT_AVX2.with_vnni(forced.is_none() && has_vnni("avx2")),
            _ => Target::JIT_SSE2,
        };
        #[cfg(target_arch = "x86_64")]
        let wants_emitter = wants_emitter && super::x86::is_supported();
        let finished = if target.is_bare && !wants_emitter { Target::JIT_FMA } else { target };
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
        let (blends, has_avx, refusal) = (has("has_sse41"), has("has_avx"), Once::new());
        Ok(Self { target, finished, blends, has_avx, isa, settings, refusal })
    }
}
