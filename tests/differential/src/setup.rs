//! How a back end compiles and calls the program of a seed.

use std::fmt;

use morok_core::graph::Function;
use morok_core::tuning::{Knob, Tuning};
use morok_core::{Gpu, Target};

use crate::random::Random;

/// What runs a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BackEnd {
    /// The interpreter, on the output of the 22 stages for some CPU.
    Interpreter,
    /// The JIT, through the runtime.
    Jit,
    /// The simulator, on the output of the stages for some GPU.
    Gpu,
    /// The macro and rustc.
    Rustc,
}

impl BackEnd {
    pub(crate) fn name(self) -> &'static str {
        ["interpreter", "JIT", "GPU simulation", "rustc"][self as usize]
    }
}

const CPUS: [Target; 8] = [
    Target::SSE2,
    Target::AVX2,
    Target::AVX512,
    Target::NEON,
    Target::PORTABLE,
    Target::JIT_AVX2,
    Target::JIT_NEON,
    Target::TINY,
];

/// The choices for one seed and back end. They do not depend on the program, so they outlast its shrinking.
#[derive(Clone, Debug)]
pub struct Setup {
    /// What runs the program.
    pub back_end: BackEnd,
    /// What the interpreter or the simulator compiles for. The other back ends compile for the host.
    pub target: Target,
    /// The run whose sizes the compiler knows, or `None` for code that serves every run.
    pub known_run: Option<usize>,
    /// Whether operands may be transposed, stepped, padded, reversed and broadcast.
    pub is_strided: bool,
    /// The schedule, of which a function gets the settings that fit it.
    pub tuning: Tuning,
    single_thread: bool,
    tf32: bool,
    /// Seeds the choices that the back end makes for itself.
    pub(crate) seed: u64,
}

impl Setup {
    /// The setup of this seed for this back end.
    pub fn new(seed: u64, back_end: BackEnd) -> Self {
        let random = Random::new(Random::new(!seed).bits() ^ back_end as u64);
        let target = match back_end {
            BackEnd::Gpu => {
                let class = random.pick(&[Gpu::SM80, Gpu::SM90, Gpu::SM60]);
                Target::cuda(Gpu { aligned: random.chance(75), ..class })
            }
            _ if random.chance(25) => Target::TINY,
            _ => random.pick(&CPUS),
        };
        let setting = |knob: Knob, value: u32| Tuning::default().with(knob, value).expect("it is legal");
        Self {
            back_end,
            target,
            known_run: random.chance(50).then(|| random.pick(&[0, 0, 0, 0, 0, 0, 1, 2])),
            is_strided: random.chance(35),
            tuning: match random.below(10) {
                0..3 => Self::schedule(&random),
                3..6 => setting(Knob::Candidate, 1 + random.below(15) as u32),
                6..8 => setting(Knob::Reshape, 1),
                _ => Tuning::default(),
            },
            single_thread: random.chance(5),
            tf32: back_end == BackEnd::Gpu && random.chance(30),
            seed: random.bits(),
        }
    }

    /// Sets about half of the knobs: to an end of their range, or near the lower one, where small sizes feel them.
    pub fn schedule(random: &Random) -> Tuning {
        Knob::ALL.into_iter().filter(|_| random.chance(55)).fold(Tuning::default(), |tuning, knob| {
            let (least, most) = knob.legal().into_inner();
            let near = least + random.below((most - least + 1).min(24) as usize) as u32;
            tuning.with(knob, random.pick(&[least, most, near, near, near])).expect("the value is legal")
        })
    }

    /// The function with these options. TF32 keeps the small whole numbers of a program, but not its other floats.
    pub fn configured(&self, function: &Function, has_inexact_results: bool) -> Function {
        let mut function = function.clone();
        function.options.single_thread = self.single_thread;
        function.options.tf32 = self.tf32 && !has_inexact_results;
        function.options.tuning = (self.tuning.settings())
            .filter(|&(knob, _)| function.misfit(knob).is_none())
            .fold(Tuning::default(), |tuning, (knob, value)| tuning.with(knob, value).expect("it was legal"));
        function
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.back_end.name())?;
        if let BackEnd::Interpreter | BackEnd::Gpu = self.back_end {
            let is_unaligned = self.target.gpu.is_some_and(|gpu| !gpu.aligned);
            write!(f, " for {}{}", self.target.name, if is_unaligned { ", unaligned" } else { "" })?;
        }
        if let Ok(isa) = std::env::var("MOROK_ISA") {
            write!(f, ", MOROK_ISA={isa}")?;
        }
        f.write_str(if self.known_run.is_some() { ", known sizes" } else { ", symbolic sizes" })
    }
}
