//! Compiles a function: transforms and schedules it, and takes each of its kernels through the stages for each target.

use std::fmt::{self, Write};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use crate::graph::{Function, MAX_SIZE};
use crate::ir::{DType, Id, IdMap, Ir, Op, OpSet, print};
use crate::kernel::Kernel;
use crate::optimise;
use crate::program::{CompiledKernel, Program};
use crate::scalar::Scalar;
use crate::schedule::{Schedule, Temporary, needs, schedule};
use crate::stages::{LOOP_STAGES, SETTLED_STAGES, SHARED_STAGES, STAGES};
use crate::target::Target;
use crate::transform::transform;

/// A fault in the compiler, never in its input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError(String);

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "internal compiler error: {}", self.0)
    }
}

impl std::error::Error for CompileError {}

type Result<T> = std::result::Result<T, CompileError>;

/// Compiles a function for each of some targets. `trace` gets the IR after every stage, and after each other pass.
pub fn compile(function: &Function, targets: &[Target], trace: Option<&mut String>) -> Result<Vec<Program>> {
    Outline::new(function, targets, Watch { trace, verifies: false })?.finish()
}

/// [`compile`], with the verifiers run on the graph and after every stage.
pub fn compile_verified(
    function: &Function,
    targets: &[Target],
    trace: Option<&mut String>,
) -> Result<Vec<Program>> {
    Outline::new(function, targets, Watch { trace, verifies: true })?.finish()
}

/// What is done after each pass.
#[derive(Default)]
pub struct Watch<'a> {
    /// Where its result is printed.
    pub trace: Option<&'a mut String>,
    /// Whether that is checked.
    pub verifies: bool,
}

/// A function whose plan, and with it every rounding, is settled, but which has no code yet.
pub struct Outline<'a> {
    function: &'a Function,
    targets: &'a [Target],
    watch: Watch<'a>,
    ir: Ir,
    temporaries: Vec<Temporary>,
    /// For each kernel, 1 in the calls that need it and else 0.
    needs: Vec<Id>,
    /// The kernels for each target.
    launches: Vec<Vec<CompiledKernel>>,
}

/// A sink after the stages that run once for all targets.
fn flatten(ir: &mut Ir, sink: Id) -> Id {
    let mut kernel = Kernel::new(ir, sink);
    // Its axes follow the scheduler's, so that they keep their labels when those stages run again.
    kernel.plan.labels.clone_from(&ir.labels);
    STAGES[..SHARED_STAGES].iter().for_each(|stage| (stage.run)(ir, &mut kernel, &Target::PORTABLE));
    ir.labels = kernel.plan.labels;
    kernel.sink
}

impl<'a> Outline<'a> {
    /// Plans a function for each of some targets.
    pub fn new(function: &'a Function, targets: &'a [Target], mut watch: Watch<'a>) -> Result<Self> {
        let in_graph = |what| CompileError(format!("in the graph of {}, {what}", function.name));
        if watch.verifies {
            function.verify().map_err(in_graph)?;
        }
        let (mut ir, first) = (Ir::default(), targets.first().unwrap_or(&Target::PORTABLE));
        // The targets share one graph, which suits the widest.
        let expanded = transform(function, targets.last().unwrap_or(first), watch.trace.as_deref_mut())
            .map_err(in_graph)?;
        if watch.verifies {
            expanded.verify().map_err(in_graph)?;
        }
        ir.options = expanded.options.clone();
        ir.firings = watch.verifies.then(Vec::new);
        ir.options.pool = Some(function.vars.len() as u32);
        let mut schedule = schedule(&mut ir, &expanded, &first.machine);
        let shapes =
            schedule.operands.iter().chain(schedule.temporaries.iter().map(|temporary| &temporary.shape));
        let length = |(buffer, shape): (usize, &Vec<Id>)| {
            let count = ir.product(shape);
            Some(ir.simplify(count)).filter(|_| function.strides.get(buffer).is_none_or(Option::is_none))
        };
        ir.lengths = shapes.enumerate().map(length).collect();
        let launches = vec![Vec::new(); targets.len()];
        let mut outline =
            Self { function, targets, watch, ir, temporaries: Vec::new(), needs: Vec::new(), launches };
        outline.show_all("schedule", &schedule);
        if let Some(gpu) = first.gpu {
            crate::gpu::split(&mut outline.ir, &mut schedule, function.first_temporary(), gpu, flatten);
            outline.show_all("cut_for_gpu", &schedule);
        }
        let (threaded, mut decisions) =
            (!(function.options.single_thread || function.options.inline), vec![0; targets.len()]);
        for (number, nest) in schedule.kernels.iter().enumerate() {
            let kernels = outline.kernel(nest.sink, &name(number, false), threaded, &mut decisions)?;
            let undo = |undo| {
                outline.kernel(undo, &name(number, true), false, &mut vec![u32::MAX / 2; targets.len()])
            };
            let undos = nest.undo.map(undo).transpose()?;
            for (at, (kernel, loops)) in kernels.into_iter().enumerate() {
                let undo = undos.as_ref().map(|undos| undos[at].0.clone());
                outline.launches[at].push(CompiledKernel { kernel, undo, loops, notes: nest.notes.clone() });
            }
        }
        outline.needs = needs(&mut outline.ir, &mut schedule);
        outline.ir.is_settled = true;
        Ok(Self { temporaries: schedule.temporaries, ..outline })
    }

    /// Whether the size of the pool decides how some results are shared out.
    pub fn uses_pool(&mut self) -> bool {
        let all = self.all();
        self.ir.uses_pool(all)
    }

    /// Makes its code one for calls with these values of some variables. That changes no bit of any result.
    pub fn fold(&mut self, values: &[(usize, u64)]) {
        self.substitute("fold_sizes", true, |ir, var, id| {
            let (&(_, bits), dtype) = (values.iter().find(|pair| pair.0 == var as usize)?, ir[id].dtype);
            Some(ir.node(Op::Const(Scalar::from_bits(dtype.elem(), bits).bits), dtype, &[]))
        });
    }

    /// Forgets the bounds of its sizes, but for whether a product of two, or one alone, fits in 32 bits. It gives a
    /// number that two outlines then share only if their code is the same.
    pub fn generalise(&mut self) -> u128 {
        self.substitute("generalise", false, |ir, var, id| match ir[id].op {
            Op::Var(_, most @ 1..) if ir.options.pool != Some(var) => {
                let most = [1 << 15, 1 << 30, MAX_SIZE].into_iter().find(|&tier| most <= tier)?;
                Some(ir.node(Op::Var(var, most), ir[id].dtype, &[]))
            }
            _ => None,
        });
        let all = self.all();
        let shapes: Vec<_> =
            self.temporaries.iter().map(|temporary| (temporary.elem, temporary.shape.len())).collect();
        let roles = |launch: &CompiledKernel| (launch.undo.is_some(), launch.kernel.plan.parallel.is_some());
        let text =
            (print::graph(&self.ir, all), shapes, Vec::from_iter(self.launches.iter().flatten().map(roles)));
        [0u8, 1].into_iter().fold(0, |key, half| {
            let mut hasher = DefaultHasher::new();
            (half, &text).hash(&mut hasher);
            key << 64 | u128::from(hasher.finish())
        })
    }

    /// Every node that its programs will be made from.
    fn roots(&mut self) -> Vec<&mut Id> {
        let kernels = self
            .launches
            .iter_mut()
            .flatten()
            .flat_map(|launch| [&mut launch.kernel].into_iter().chain(&mut launch.undo));
        let own = kernels.flat_map(|kernel| {
            let tables = kernel.plan.tables.iter_mut().map(|table| &mut table.1);
            [&mut kernel.sink, &mut kernel.scratch].into_iter().chain(&mut kernel.plan.parallel).chain(tables)
        });
        own.chain(&mut self.needs)
            .chain(self.temporaries.iter_mut().flat_map(|temporary| &mut temporary.shape))
            .collect()
    }

    /// One node that has them all as its sources.
    fn all(&mut self) -> Id {
        let roots: Vec<Id> = self.roots().into_iter().map(|root| *root).collect();
        self.ir.node(Op::Group, DType::VOID, &roots)
    }

    /// Replaces some variables by what `value` gives for their numbers and nodes.
    fn substitute(&mut self, pass: &str, simplifies: bool, value: impl Fn(&mut Ir, u32, Id) -> Option<Id>) {
        let all = self.all();
        let (ir, mut map) = (&mut self.ir, IdMap::default());
        // A float that became a constant might be rounded, or its function computed, in another way.
        let is_kept = |ir: &Ir, id: Id| {
            simplifies && ir[id].op == Op::Cast && ir[id].dtype.is_float() && ir.is_fixed(id)
        };
        for id in ir.walk(all, |id| ir.reaches(id, OpSet::VAR) && !is_kept(ir, id)) {
            let new = match ir[id].op {
                Op::Var(var, _) => value(ir, var, id).unwrap_or(id),
                _ => ir.rebuilt(id, &map),
            };
            if let Some(likely) = ir.likely.get(id).filter(|_| !simplifies) {
                ir.likely.insert(new, likely);
            }
            map.insert(id, new);
        }
        let roots = ir[map.or_same(all)].src.to_vec();
        let roots: Vec<Id> =
            roots.into_iter().map(|root| if simplifies { ir.simplify(root) } else { root }).collect();
        self.roots().into_iter().zip(roots).for_each(|(old, new)| *old = new);
        let sinks: Vec<Id> = self.launches.iter().flatten().map(|launch| launch.kernel.sink).collect();
        sinks.into_iter().enumerate().for_each(|(number, sink)| self.show(pass, sink, &name(number, false)));
    }

    /// Has its plans finished for other processors, which may have narrower vectors. If those fuse products as the first
    /// do, that changes no bit of any result.
    pub fn retarget(&mut self, targets: &'a [Target]) {
        assert_eq!(targets.len(), self.targets.len(), "each plan has a target");
        self.targets = targets;
    }

    /// The program for each target.
    pub fn finish(mut self) -> Result<Vec<Program>> {
        let (uses_pool, mut all) = (self.uses_pool(), std::mem::take(&mut self.launches));
        for (target, launches) in self.targets.iter().zip(&mut all) {
            for (number, CompiledKernel { kernel, undo, .. }) in launches.iter_mut().enumerate() {
                let (rest, name) = (SETTLED_STAGES..STAGES.len(), |undoes| {
                    format!("{}, {}", name(number, undoes), target.name)
                });
                self.stages(rest.clone(), kernel, target, &name(false))?;
                kernel.tasks = match (self.ir.as_int(kernel.tasks), self.ir.as_int(self.needs[number])) {
                    (_, Some(1)) => kernel.tasks,
                    (Some(1), _) => self.needs[number],
                    _ => self.ir.mul(kernel.tasks, self.needs[number]),
                };
                let Some(undo) = undo else { continue };
                self.stages(rest, undo, target, &name(true))?;
                if target.gpu.is_none() {
                    let enough = self.ir.max(kernel.scratch, undo.scratch);
                    kernel.scratch = self.ir.simplify(enough);
                }
            }
        }
        let (function, ir) = (self.function, Arc::new(self.ir));
        let program = |(&target, launches)| Program {
            ir: Arc::clone(&ir),
            target,
            name: function.name.clone(),
            buffers: function.buffer_names(),
            faults: function.faults.len(),
            temporaries: self.temporaries.clone(),
            launches,
            uses_pool,
        };
        Ok(self.targets.iter().zip(all).map(program).collect())
    }

    /// Traces a kernel after a pass that is not a stage.
    fn show(&mut self, pass: &str, sink: Id, name: &str) {
        if let Some(trace) = &mut self.watch.trace {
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
            self.show(pass, nest.sink, &name(number, false));
        }
    }

    /// A kernel for each target, each with its graph as it was once the loops had their final shape. `decisions` counts
    /// those that have been made for each.
    fn kernel(
        &mut self,
        sink: Id,
        name: &str,
        threaded: bool,
        decisions: &mut [u32],
    ) -> Result<Vec<(Kernel, Id)>> {
        let mut shared = Kernel::new(&mut self.ir, sink);
        self.stages(0..SHARED_STAGES, &mut shared, &Target::PORTABLE, name)?;
        let targets = self.targets;
        let for_target = |(target, decisions): (&Target, &mut u32)| {
            let (mut kernel, name) = (shared.clone(), format!("{name}, {}", target.name));
            // A GPU's mapping is chosen as stage 7 applies it.
            if target.gpu.is_none() {
                kernel.sink = optimise::choose(
                    &mut self.ir,
                    kernel.sink,
                    &mut kernel.plan,
                    target,
                    threaded,
                    decisions,
                );
                self.show("regroup_and_split", kernel.sink, &name);
            }
            self.stages(SHARED_STAGES..LOOP_STAGES, &mut kernel, target, &name)?;
            let loops = kernel.sink;
            self.stages(LOOP_STAGES..SETTLED_STAGES, &mut kernel, target, &name)?;
            Ok((kernel, loops))
        };
        targets.iter().zip(decisions).map(for_target).collect()
    }

    fn stages(
        &mut self,
        stages: Range<usize>,
        kernel: &mut Kernel,
        target: &Target,
        name: &str,
    ) -> Result<()> {
        for at in stages {
            let stage = &STAGES[at];
            (stage.run)(&mut self.ir, kernel, target);
            let heading = || format!("{} {} ({}, {name})", at + 1, stage.name, self.function.name);
            if let Some(trace) = &mut self.watch.trace {
                let _ = writeln!(trace, "== stage {} ==\n{}", heading(), kernel.listing(&self.ir));
            }
            let verdict = match self.ir.take_failure() {
                Some(failure) => Err(failure),
                None if self.watch.verifies => stage.verify(&mut self.ir, kernel, target),
                None => Ok(()),
            };
            verdict.map_err(|what| CompileError(format!("after stage {}, {what}", heading())))?;
        }
        Ok(())
    }
}

fn name(kernel: usize, undoes: bool) -> String {
    format!("{}kernel {kernel}", if undoes { "undoing " } else { "" })
}
