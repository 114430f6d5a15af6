//! One function under the JIT: finds or makes the code for a call, runs it and describes it.
//!
//! A class of calls has one plan. Its general code serves all of them, and is shared with the classes whose plans come out
//! the same. A few shapes also have code with their sizes folded in, which gives the same bits sooner. So earlier calls
//! decide which code runs, but never what it gives.

use std::fmt::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use morok_core::Program;
use morok_core::graph::{Function, Known};

use super::cache::Slot;
use super::code::{self, with_plan};
use super::heat::Heat;
use super::{Code, Failure, Host, stats};
use crate::arguments::classes::{Class, Classes, Scheme, has_shape};
use crate::arguments::{Operand, Signature};
use crate::fork::{self, Lock, Once};
use crate::launch::{Purpose, Stop};
use crate::memory::{OutOfMemory, Room};
use crate::threads::pool_size;
use crate::{Backend, Error, Plan};

/// The most shapes of one class that get code of their own.
const SHAPES: usize = 4;
/// A shape gets that once its calls have taken so many times as long as compiling its class did.
const PATIENCE: u32 = 2;

/// The code of one class.
#[derive(Default)]
struct Codes {
    general: Arc<Slot>,
    shapes: [Once<Shape>; SHAPES],
    heat: Heat,
}

/// The values of a class's open variables, and the code for them.
struct Shape {
    values: Box<[(usize, u64)]>,
    slot: Arc<Slot>,
    /// Whether a thread is compiling it while the calls go on.
    is_under_way: Arc<AtomicBool>,
}

pub(crate) struct Jit {
    host: &'static Host,
    classes: Classes<Codes>,
    /// The general code that is alive, by its plan.
    plans: Lock<Vec<(u128, Weak<Code>)>>,
    /// Whether a class has met a second shape, so that the first of another is unlikely to be its only one.
    has_varied: AtomicBool,
}

impl Codes {
    #[inline]
    fn shape(&self, vars: &[u64]) -> Option<&Shape> {
        self.shapes.iter().map_while(Once::get).find(|shape| has_shape(vars, &shape.values))
    }
}

impl Class<Codes> {
    /// The entry for a call's shape, if it has one or there is room for one.
    fn claim(&self, vars: &[u64]) -> Option<&Shape> {
        let new = || Shape { values: self.shape(vars), slot: Arc::default(), is_under_way: Arc::default() };
        let mut shapes = self.code.shapes.iter().take(if self.open.is_empty() { 0 } else { SHAPES });
        shapes.find_map(|shape| Some(shape.get_or_init(new)).filter(|shape| has_shape(vars, &shape.values)))
    }
}

#[inline]
fn suits_pool(code: &Code) -> bool {
    code.pool.is_none_or(|size| size == pool_size())
}

impl Jit {
    pub(crate) fn new(host: &'static Host, function: &Function, scheme: Scheme) -> Self {
        Self {
            host,
            classes: Classes::new(function, scheme),
            plans: Lock::default(),
            has_varied: AtomicBool::new(false),
        }
    }

    /// Shows `work` the class of a call that has passed its checks, and the variables that its code takes.
    #[inline]
    fn classify<R>(
        &self,
        (signature, operands, vars): (&Signature, &[Operand<'_>], &[u64]),
        work: impl FnOnce(&Class<Codes>, &[u64]) -> Result<Result<R, Error>, Failure>,
    ) -> Result<Result<R, Error>, Failure> {
        let mut room = Room::<u64, 32>::new();
        let found = self.classes.select(signature, operands, vars).and_then(|class| {
            let strides = class.given_strides(signature, operands, vars);
            let extended =
                if strides.len() == 0 { vars } else { room.collect(vars.iter().copied().chain(strides))? };
            Ok::<_, OutOfMemory>((class, extended))
        });
        found.map_or_else(
            |shortage| Ok(Err(signature.stopped(Stop::OutOfMemory(shortage)))),
            |(class, vars)| work(class, vars),
        )
    }

    /// Runs or prepares a call, unless its code cannot be compiled.
    ///
    /// # Safety
    /// The operands and variables must have passed the signature's checks. For a run, each buffer must be its
    /// operand's data, valid for the access that the signature has to it.
    #[inline]
    pub(crate) unsafe fn run(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        buffers: &[*mut u8],
        vars: &[u64],
        purpose: Purpose,
    ) -> Result<Result<(), Error>, Failure> {
        self.classify((signature, operands, vars), |class, vars| {
            // SAFETY: the code lives until this returns, and assumes only what holds of this call.
            let run = |code: &Code| unsafe { code.launches.run(buffers, vars, purpose) };
            let hit = |code: &Code| {
                stats::hit();
                run(code)
            };
            let general = |code: &Code| {
                let (values, enough) =
                    (class.open.iter().map(|&var| vars[var]), PATIENCE * code.compile_time);
                if !class.open.is_empty() && class.code.heat.count(code.nanoseconds, values, enough) {
                    self.refine(&signature.function, class, vars, code.uses_pool);
                }
                Some(hit(code))
            };
            let found = (purpose == Purpose::Run).then(|| {
                let own = class
                    .code
                    .shape(vars)
                    .and_then(|shape| shape.slot.with(|code| suits_pool(code).then(|| hit(code))));
                own.or_else(|| class.code.general.with(general))
            });
            let stop = match found.flatten() {
                Some(stop) => stop,
                None => run(&*self.compile(&signature.function, class, vars, purpose)?),
            };
            Ok(stop.map_or(Ok(()), |stop| Err(signature.stopped(stop))))
        })
    }

    /// The code for a call that has to wait for some.
    #[cold]
    fn compile(
        &self,
        function: &Function,
        class: &Class<Codes>,
        vars: &[u64],
        purpose: Purpose,
    ) -> Result<Arc<Code>, Failure> {
        class.code.general.check()?;
        let (function, is_first) =
            (function.specialised(&class.assumptions), class.code.shapes[0].get().is_none());
        let is_likely_alone = is_first && !class.is_light && !self.has_varied.load(Relaxed);
        let wants_own = purpose == Purpose::Prepare || is_likely_alone || class.code.shape(vars).is_some();
        let counted = |code: Code| {
            stats::compiled(code.compile_time);
            Arc::new(code)
        };
        let mut found = None;
        if let Some(shape) =
            (wants_own && self.classes.scheme != Scheme::Anything).then(|| class.claim(vars)).flatten()
        {
            let compile =
                || with_plan(self.host, &function, |plan| plan.code_for(&shape.values, None)).map(counted);
            found = Some((&shape.slot, shape.slot.fill(compile)?)).filter(|(_, code)| suits_pool(code));
        }
        let general = |mut plan: code::Planned<'_>| {
            let key = plan.generalise()?;
            if let Some(code) =
                self.plans.lock().iter().filter(|plan| plan.0 == key).find_map(|plan| plan.1.upgrade())
            {
                stats::hit();
                return Ok(code);
            }
            let (code, mut plans) = (counted(plan.code()?), self.plans.lock());
            plans.retain(|plan| plan.1.strong_count() > 0);
            plans.push((key, Arc::downgrade(&code)));
            Ok(code)
        };
        let (slot, code) = match found {
            Some(found) => found,
            None => {
                self.has_varied.fetch_or(!is_first, Relaxed);
                (&class.code.general, class.code.general.fill(|| with_plan(self.host, &function, general))?)
            }
        };
        if purpose == Purpose::Prepare {
            slot.pin(&code);
        }
        Ok(code)
    }

    /// Has another thread compile a call's shape, unless it has code or there is no room for more.
    #[cold]
    fn refine(&self, function: &Function, class: &Class<Codes>, vars: &[u64], uses_pool: bool) {
        // Starting a thread takes a lock of `std`, which another thread may have held when the process forked.
        let may_start = fork::generation() == 0
            && !function.options.single_thread
            && self.classes.scheme != Scheme::Anything;
        let is_wanted = |shape: &&Shape| {
            shape.slot.check().is_ok()
                && shape.slot.with(|_| Some(())).is_none()
                && !shape.is_under_way.swap(true, Relaxed)
        };
        let Some(shape) = may_start.then(|| class.claim(vars)).flatten().filter(is_wanted) else { return };
        let (host, function, pool) =
            (self.host, function.specialised(&class.assumptions), uses_pool.then(pool_size));
        let (values, slot, is_under_way) =
            (shape.values.clone(), Arc::clone(&shape.slot), Arc::clone(&shape.is_under_way));
        let compile = move || {
            let code = || with_plan(host, &function, |plan| plan.code_for(&values, pool)).map(Arc::new);
            if slot.fill(|| code().inspect(|_| stats::refined())).is_ok() {
                is_under_way.store(false, Relaxed);
            }
        };
        // If no thread can start, the general code goes on serving.
        let _ = std::thread::Builder::new().name("morok-refiner".into()).spawn(compile);
    }

    /// Shows `look` the program that a call would run if it has passed its checks, the variables that this takes,
    /// and the lines that say which other calls share its plan. This makes no machine code.
    pub(crate) fn preview<R>(
        &self,
        call @ (signature, operands, _): (&Signature, &[Operand<'_>], &[u64]),
        look: impl FnOnce(Program, &[u64], String) -> R,
    ) -> Result<Result<R, Error>, Failure> {
        self.classify(call, |class, vars| {
            class.code.general.check()?;
            class.code.shape(vars).map_or(Ok(()), |shape| shape.slot.check())?;
            let program = code::program(self.host, &signature.function.specialised(&class.assumptions))?;
            Ok(Ok(look(program, vars, describe(signature, operands, class))))
        })
    }

    /// The plan of such a call.
    pub(crate) fn explain(
        &self,
        call: (&Signature, &[Operand<'_>], &[u64]),
    ) -> Result<Result<Plan, Error>, Failure> {
        self.preview(call, |program, vars, class| {
            let mut plan = Plan::of(&program, vars, Backend::Jit);
            plan.text += &class;
            plan
        })
    }
}

/// The lines of a plan that say which other calls share it.
fn describe(signature: &Signature, operands: &[Operand<'_>], class: &Class<Codes>) -> String {
    let fact = |(var, (declared, known)): (usize, (&morok_core::graph::Var, &Known))| match *known {
        Known::Exactly(value) => Some(format!("`{}` = {value}", declared.name)),
        Known::Multiple { most, about, .. } => {
            Some(format!("`{}` of about {about} and up to {most}", declared.name))
        }
        _ => class.open.contains(&var).then(|| format!("any `{}`", declared.name)),
    };
    let facts: Vec<String> =
        signature.function.vars.iter().zip(&class.assumptions.values).enumerate().filter_map(fact).collect();
    let facts = if facts.is_empty() { "its sizes".into() } else { facts.join(", ") };
    let mut text = format!("planned at run time for {facts}\n");
    for (slot, strides) in
        signature.slots.iter().zip(operands).filter_map(|(slot, operand)| Some((slot, operand.strides()?)))
    {
        let _ = writeln!(text, "`{}` has strides {strides:?}, and is used where it lies", slot.name);
    }
    text
}
