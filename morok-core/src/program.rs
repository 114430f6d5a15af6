//! Compiles a function: schedules it, and takes each of its kernels through the stages for each target.

use std::fmt::{self, Write};
use std::sync::Arc;

use crate::graph::Function;
use crate::ir::{Id, Ir, print};
use crate::kernel::Kernel;
use crate::optimise;
use crate::schedule::{Needs, Schedule, Temporary, schedule};
use crate::stages::{LOOP_STAGES, SHARED_STAGES, STAGES};
use crate::target::Target;
use crate::tuning::Knob;

/// A function, compiled for one target.
#[derive(Clone, Debug)]
pub struct Program {
    /// The arena that holds its nodes.
    pub ir: Arc<Ir>,
    /// What it was compiled for.
    pub target: Target,
    /// The function's name.
    pub name: String,
    /// The names of the parameters' and outputs' buffers. The temporaries follow them.
    pub buffers: Vec<String>,
    /// The number of the function's faults.
    pub faults: usize,
    /// The tensors that one kernel stores for another.
    pub temporaries: Vec<Temporary>,
    /// Its kernels, in the order that they run.
    pub launches: Vec<Launch>,
}

impl Program {
    /// The knobs that bear on it. Setting one may bring others into play.
    pub fn knobs(&self) -> Vec<Knob> {
        self.ir.options.tuning.asked()
    }
}

/// One kernel of a program.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The kernel, after every stage.
    pub kernel: Kernel,
    /// The kernel that puts back what it overwrites, if the call can fail afterwards. On a CPU it is one task, and
    /// borrows the scratch of one of the kernel's.
    pub undo: Option<Kernel>,
    /// Its graph once the loops had their final shape.
    pub loops: Id,
    /// Why the scheduler made it as it is.
    pub notes: Vec<String>,
}

/// A fault in the compiler, never in its input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError(String);

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "internal compiler error: {}", self.0)
    }
}

impl std::error::Error for CompileError {}

/// Compiles a function for each of some targets. `trace` gets the IR after every stage, and after each other pass.
pub fn compile(
    function: &Function,
    targets: &[Target],
    trace: Option<&mut String>,
) -> Result<Vec<Program>, CompileError> {
    Compiler { function, ir: Ir::default(), trace, verifies: false }.run(targets)
}

/// [`compile`], with the verifiers run on the graph and after every stage.
pub fn compile_verified(
    function: &Function,
    targets: &[Target],
    trace: Option<&mut String>,
) -> Result<Vec<Program>, CompileError> {
    function.verify().map_err(|what| CompileError(format!("in the graph of {}, {what}", function.name)))?;
    Compiler { function, ir: Ir::default(), trace, verifies: true }.run(targets)
}

/// A sink after the stages that run once for all targets.
fn flatten(ir: &mut Ir, sink: Id) -> Id {
    let mut kernel = Kernel::new(ir, sink);
    STAGES[..SHARED_STAGES].iter().for_each(|stage| (stage.run)(ir, &mut kernel, &Target::PORTABLE));
    kernel.sink
}

struct Compiler<'a> {
    function: &'a Function,
    ir: Ir,
    trace: Option<&'a mut String>,
    verifies: bool,
}

impl Compiler<'_> {
    fn run(mut self, targets: &[Target]) -> Result<Vec<Program>, CompileError> {
        self.ir.options = self.function.options.clone();
        let machine = targets.first().unwrap_or(&Target::PORTABLE).machine;
        let mut schedule = schedule(&mut self.ir, self.function, &machine);
        self.show_all("schedule", &schedule);
        if let Some(gpu) = targets.first().and_then(|target| target.gpu) {
            let first = self.function.first_temporary();
            crate::gpu::split(&mut self.ir, &mut schedule, first, gpu, flatten);
            self.show_all("cut_for_gpu", &schedule);
        }
        let mut launches = vec![Vec::new(); targets.len()];
        for (number, nest) in schedule.kernels.iter().enumerate() {
            let kernels = self.kernel(
                nest.sink,
                targets,
                &format!("kernel {number}"),
                !(self.ir.options.single_thread || self.ir.options.inline),
            )?;
            let undos = nest
                .undo
                .map(|undo| self.kernel(undo, targets, &format!("undoing kernel {number}"), false))
                .transpose()?;
            for (at, (mut kernel, loops)) in kernels.into_iter().enumerate() {
                let undo = undos.as_ref().map(|undos| undos[at].0.clone());
                if let Some(undo) = undo.as_ref().filter(|_| targets[at].gpu.is_none()) {
                    let enough = self.ir.max(kernel.scratch, undo.scratch);
                    kernel.scratch = self.ir.simplify(enough);
                }
                launches[at].push(Launch { kernel, undo, loops, notes: nest.notes.clone() });
            }
        }
        let needs = Needs::find(&mut self.ir, &mut schedule);
        for (number, launch) in launches.iter_mut().flat_map(|launches| launches.iter_mut().enumerate()) {
            launch.kernel.tasks = needs.tasks(&mut self.ir, number, launch.kernel.tasks);
        }
        let (function, ir) = (self.function, Arc::new(self.ir));
        let program = |(&target, launches)| Program {
            ir: Arc::clone(&ir),
            target,
            name: function.name.clone(),
            buffers: function.buffer_names(),
            faults: function.faults.len(),
            temporaries: schedule.temporaries.clone(),
            launches,
        };
        Ok(targets.iter().zip(launches).map(program).collect())
    }

    /// Traces a kernel after a pass that is not a stage.
    fn show(&mut self, pass: &str, sink: Id, name: &str) {
        if let Some(trace) = &mut self.trace {
            let _ = writeln!(
                trace,
                "== pass {pass} ({}: {name}) ==\n{}",
                self.function.name,
                print::graph(&self.ir, sink)
            );
        }
    }

    fn show_all(&mut self, pass: &str, schedule: &Schedule) {
        for (number, nest) in schedule.kernels.iter().enumerate() {
            self.show(pass, nest.sink, &format!("kernel {number}"));
        }
    }

    /// A kernel for each target, each with its graph as it was once the loops had their final shape.
    fn kernel(
        &mut self,
        sink: Id,
        targets: &[Target],
        name: &str,
        threaded: bool,
    ) -> Result<Vec<(Kernel, Id)>, CompileError> {
        let mut shared = Kernel::new(&mut self.ir, sink);
        self.stages(0..SHARED_STAGES, &mut shared, &Target::PORTABLE, name)?;
        let for_target = |target: &Target| {
            let (mut kernel, name) = (shared.clone(), format!("{name}, {}", target.name));
            // A GPU's mapping is chosen as stage 7 applies it.
            if target.gpu.is_none() {
                (kernel.sink, kernel.plan) =
                    optimise::choose(&mut self.ir, kernel.sink, kernel.plan.axes, target, threaded);
                self.show("regroup_and_split", kernel.sink, &name);
            }
            self.stages(SHARED_STAGES..LOOP_STAGES, &mut kernel, target, &name)?;
            let loops = kernel.sink;
            self.stages(LOOP_STAGES..STAGES.len(), &mut kernel, target, &name)?;
            Ok((kernel, loops))
        };
        targets.iter().map(for_target).collect()
    }

    fn stages(
        &mut self,
        stages: std::ops::Range<usize>,
        kernel: &mut Kernel,
        target: &Target,
        name: &str,
    ) -> Result<(), CompileError> {
        for at in stages {
            let stage = &STAGES[at];
            (stage.run)(&mut self.ir, kernel, target);
            let heading = || format!("{} {} ({}, {name})", at + 1, stage.name, self.function.name);
            if let Some(trace) = &mut self.trace {
                let _ = writeln!(trace, "== stage {} ==\n{}", heading(), kernel.listing(&self.ir));
            }
            let verdict = match self.ir.take_failure() {
                Some(failure) => Err(failure),
                None if self.verifies => stage.verify(&mut self.ir, kernel, target),
                None => Ok(()),
            };
            verdict.map_err(|what| CompileError(format!("after stage {}, {what}", heading())))?;
        }
        Ok(())
    }
}
