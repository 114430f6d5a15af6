//! Runs each function's body symbolically, and so builds its graph.
//!
//! Short loops are unrolled and calls inlined on the way. Two things are known only after the code that needs
//! them: the type of a literal, and the extent of an index. Both are found by first *sketching* that code,
//! which follows types and shapes but proves and checks nothing.

mod array;
mod assign;
mod blame;
mod call;
mod closure;
mod constant;
mod contraction;
mod control;
mod element;
mod entry;
mod expr;
mod index;
mod infer;
mod loops;
mod operator;
mod outside;
mod range;
mod recurrence;
mod shape;
mod subscript;
mod usizes;
mod value;
mod views;

use std::collections::HashMap;

use super::ast::{FnItem, Module, Slot};
use super::diagnostic::{Checked, Diagnostic, Reported, Site, with_help};
use super::{Constant, Kernel};
use crate::graph::build::Builder;
use crate::graph::{Function, NodeId};
use blame::{Mistake, Outcome};
pub(super) use element::{InStd, associated_arity, in_std};
use infer::Types;
use value::{Declared, Value};

/// The most operations that a function may have once it is unrolled and inlined.
const MAX_OPERATIONS: usize = 100_000;

/// The most [work](Builder::work) for a function, besides some for each token of its block. It is the same limit for
/// what costs far more than an ordinary operation or is none at all: long arrays and tuples, `let`s and large sizes.
const MAX_WORK: usize = 30 * MAX_OPERATIONS;
const WORK_PER_TOKEN: usize = 4;

/// How deep expressions may nest once calls are inlined.
const MAX_DEPTH: usize = 1100;

/// The most times that a body is run before the types of its literals must have settled.
const MAX_PASSES: usize = 12;

/// Fills in each kernel's function and constants, or its errors.
pub(super) fn module(module: &Module, kernels: &mut [Kernel]) {
    let mut outcomes: Vec<Option<Outcome>> = kernels.iter().map(|_| None).collect();
    while let Some(root) = blame::next_to_check(module, &outcomes) {
        let too_large: Vec<bool> = outcomes
            .iter()
            .map(|outcome| outcome.as_ref().is_some_and(|outcome| !outcome.interrupted.is_empty()))
            .collect();
        outcomes[root] = Some(function(module, root, &too_large));
    }
    let errors = blame::assign(module, &outcomes);
    for (((kernel, item), outcome), mut errors) in
        kernels.iter_mut().zip(&module.functions).zip(outcomes).zip(errors)
    {
        if let Some((function, constants)) =
            outcome.and_then(|outcome| outcome.checked).filter(|_| !kernel.helper)
        {
            match item.schedule.zip(function.schedule_misfit(&function.options.tuning)) {
                Some((site, message)) => errors.push(Diagnostic { site, message }),
                None => (kernel.function, kernel.constants) = (Some(function), constants),
            }
        }
        kernel.errors = errors.iter().map(Diagnostic::to_error).collect();
    }
}

/// Builds a function. If that fails with long loops as folds, later code may need the values that unrolling them gives.
fn function(module: &Module, root: usize, too_large: &[bool]) -> Outcome {
    let (outcome, has_folded) = attempt(module, root, too_large, true);
    let unrolled =
        (has_folded && outcome.checked.is_none()).then(|| attempt(module, root, too_large, false).0);
    unrolled.filter(|unrolled| unrolled.checked.is_some()).unwrap_or(outcome)
}

/// Sketches a function, then builds it as often as it takes for every literal to keep its type. It also tells whether a
/// loop over a known range became a fold.
fn attempt(module: &Module, root: usize, too_large: &[bool], may_fold: bool) -> (Outcome, bool) {
    let mut types = Types::default();
    let mut pass = 0;
    loop {
        let mut run = Elaborator::new(module, too_large, types);
        (run.builder.sketching, run.may_fold) = (pass == 0, may_fold);
        let is_built = run.entry(root).is_ok();
        let is_settled = run.types.settle();
        if pass == MAX_PASSES && !is_settled {
            let message =
                with_help("the types of this function's literals cannot be inferred", "give them suffixes");
            run.abort(module.functions[root].site, message);
        }
        if (pass > 0 && is_settled) || run.fatal.is_some() {
            let has_folded = run.has_folded;
            return (run.finish(is_built), has_folded);
        }
        (types, pass) = (run.types, pass + 1);
    }
}

/// One variable of a function that is being run.
#[derive(Clone, Default)]
struct Binding<'a> {
    value: Value<'a>,
    /// The type that it was declared with, which it keeps.
    declared: Option<std::rc::Rc<Declared>>,
    role: Role,
    /// The number of branches that were open when it was bound.
    born: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    Local,
    /// A closure's copy of a variable from outside it.
    Captured,
    /// The contents of a `&mut` parameter of the kernel.
    Parameter,
}

/// A function that is being run.
#[derive(Clone, Copy)]
struct Frame {
    function: usize,
    /// Where its variables start among the bindings.
    base: usize,
    /// The call that inlined it.
    call: Site,
}

/// One run through one function.
struct Elaborator<'a> {
    module: &'a Module,
    /// Whether each function is known to pass a limit by itself.
    too_large: &'a [bool],
    builder: Builder,
    types: Types,
    multiplies_f32: bool,
    frames: Vec<Frame>,
    bindings: Vec<Binding<'a>>,
    /// For each open branch, the bindings from outside it that it has changed, with their old values.
    branches: Vec<Vec<(usize, Value<'a>)>>,
    /// The loops whose bodies are being run, and the exits from them that have not been rejoined.
    loops: Vec<loops::Open>,
    exits: Vec<loops::Exit<'a>>,
    /// Whether a long loop over a known range may be a fold, and whether one is.
    may_fold: bool,
    has_folded: bool,
    /// The number of enclosing branches that a tensor chooses between.
    masks: usize,
    /// Whether a constant condition rules this code out.
    is_dead: bool,
    /// The indices in scope whose extents are not written.
    inferred: Vec<index::Inferred>,
    constants: constant::Constants<'a>,
    /// The variable that each tensor was last read from, for messages.
    names: HashMap<NodeId, &'a str>,
    operations: usize,
    depth: usize,
    /// The number of times that an `if` has met a tensor.
    tensor_conditions: usize,
    inlined: Vec<bool>,
    mistakes: Vec<Mistake>,
    /// The limit that was passed, after which nothing more is done.
    fatal: Option<Mistake>,
    /// The functions that were being run then, outermost first.
    interrupted: Vec<usize>,
}

impl<'a> Elaborator<'a> {
    fn new(module: &'a Module, too_large: &'a [bool], types: Types) -> Self {
        Self {
            module,
            too_large,
            builder: Builder::default(),
            types,
            multiplies_f32: false,
            frames: Vec::new(),
            bindings: Vec::new(),
            branches: Vec::new(),
            loops: Vec::new(),
            exits: Vec::new(),
            may_fold: true,
            has_folded: false,
            masks: 0,
            is_dead: false,
            inferred: Vec::new(),
            constants: constant::Constants::default(),
            names: HashMap::new(),
            operations: 0,
            depth: 0,
            tensor_conditions: 0,
            inlined: vec![false; module.functions.len()],
            mistakes: Vec::new(),
            fatal: None,
            interrupted: Vec::new(),
        }
    }

    fn finish(self, is_built: bool) -> Outcome {
        let mut mistakes = self.fatal.map_or(self.mistakes, |fatal| vec![fatal]);
        let mut used = self.inlined.iter().enumerate().filter(|(_, inlined)| **inlined);
        let is_parsed = self.module.functions[self.frames[0].function].errors.is_empty()
            && used.all(|(n, _)| self.module.functions[n].errors.is_empty() && !self.too_large[n]);
        let built = (is_built && is_parsed && mistakes.is_empty()).then(|| self.builder.finish());
        let checked: Option<(Function, Vec<Constant>)> = match built {
            Some(Err(what)) => {
                let site = self.module.functions[self.frames[0].function].site;
                let message = format!("internal error in Morok: {what}");
                mistakes.push(Mistake::new(&self.frames[..1], Diagnostic { site, message }));
                None
            }
            built => built.and_then(Result::ok).map(|function| (function, self.constants.outside.constants)),
        };
        Outcome { checked, interrupted: self.interrupted, mistakes, inlined: self.inlined }
    }

    fn frame(&self) -> Frame {
        self.frames[self.frames.len() - 1]
    }

    /// The function whose code is being run.
    fn item(&self) -> &'a FnItem {
        &self.module.functions[self.frame().function]
    }

    fn binding(&mut self, slot: Slot) -> &mut Binding<'a> {
        let base = self.frame().base;
        &mut self.bindings[base + slot]
    }

    fn report(&mut self, site: Site, message: impl Into<String>) -> Reported {
        self.charge(32 + self.frames.len());
        self.mistakes.push(Mistake::new(&self.frames, Diagnostic { site, message: message.into() }));
        Reported
    }

    /// Reports a mistake in sizes, which is none in code that the sizes rule out.
    fn misfit(&mut self, site: Site, message: impl Into<String>) -> Reported {
        if self.is_dead { Reported } else { self.report(site, message) }
    }

    /// Reports that a limit has been passed, at a site in the outermost function.
    fn abort(&mut self, site: Site, message: String) -> Reported {
        if self.fatal.is_none() {
            self.fatal = Some(Mistake::new(&self.frames[..1], Diagnostic { site, message }));
            self.interrupted = self.frames.iter().map(|frame| frame.function).collect();
        }
        Reported
    }

    /// Counts work that the builder does not see. The next expression or operation checks the limit.
    fn charge(&mut self, work: usize) {
        self.builder.work += work;
    }

    /// Counts operations against the limit.
    fn spend(&mut self, operations: usize) -> Checked<()> {
        self.operations = self.operations.saturating_add(operations);
        let allowance = MAX_WORK + WORK_PER_TOKEN * self.module.tokens;
        if self.operations <= MAX_OPERATIONS && self.builder.work <= allowance {
            return Ok(());
        }
        let message = "this function has more than 100,000 operations after unrolling, which is the limit";
        let help = "calls are inlined, and a `for` that changes a tensor is unrolled; `fold`, `sum` and `tensor` are not";
        Err(self.abort(self.frames[0].call, with_help(message, help)))
    }

    /// Runs code only for its types and shapes.
    fn sketch<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let was_sketching = std::mem::replace(&mut self.builder.sketching, true);
        let result = run(self);
        self.builder.sketching = was_sketching;
        result
    }

    /// What messages call a tensor.
    fn describe(&self, node: NodeId) -> String {
        match self.names.get(&node) {
            Some(name) => format!("`{name}`"),
            None => format!("a tensor of shape {}", self.builder.show_shape(&self.builder[node].shape)),
        }
    }
}
