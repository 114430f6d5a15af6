//! Decides where to show a mistake that was met inside an inlined call, so that each is shown once.

use std::collections::HashSet;

use super::Frame;
use crate::graph::Function;
use crate::syntax::Constant;
use crate::syntax::ast::Module;
use crate::syntax::diagnostic::Diagnostic;

/// A mistake, with the calls that led to it.
#[derive(Clone)]
pub(super) struct Mistake {
    frames: Vec<Frame>,
    pub diagnostic: Diagnostic,
    /// It is the fault of the function that it lies in, whoever calls that.
    pub is_certain: bool,
}

impl Mistake {
    pub fn new(frames: &[Frame], diagnostic: Diagnostic) -> Self {
        Self { frames: frames.to_vec(), diagnostic, is_certain: false }
    }
}

/// What came of checking one function by itself.
pub(super) struct Outcome {
    pub checked: Option<(Function, Vec<Constant>)>,
    /// If it passed a limit, the functions that were being run then, outermost first.
    pub interrupted: Vec<usize>,
    pub mistakes: Vec<Mistake>,
    /// Whether it calls each function, directly or not.
    pub inlined: Vec<bool>,
}

/// A function that has yet to be checked by itself. A helper need only make sense for the sizes that it is
/// called with, so it is checked only if nothing calls it, or to find out whose fault a mistake in it is.
pub(super) fn next_to_check(module: &Module, outcomes: &[Option<Outcome>]) -> Option<usize> {
    let mut unchecked = (0..outcomes.len()).filter(|&n| outcomes[n].is_none());
    let mistakes = outcomes.iter().flatten().flat_map(|outcome| &outcome.mistakes);
    let mut suspects = mistakes.flat_map(|mistake| &mistake.frames).map(|frame| frame.function);
    // Once a callee is known to be too large, its callers need not each run up to the limit.
    let interrupted = outcomes.iter().flatten().flat_map(|outcome| outcome.interrupted.iter().rev().copied());
    let kernel =
        interrupted.chain(unchecked.clone()).find(|&n| outcomes[n].is_none() && !module.functions[n].helper);
    kernel
        .or_else(|| suspects.find(|&n| outcomes[n].is_none()))
        .or_else(|| unchecked.rfind(|&n| !is_called(outcomes, n)))
}

fn is_called(outcomes: &[Option<Outcome>], function: usize) -> bool {
    outcomes.iter().flatten().any(|outcome| outcome.inlined[function])
}

/// The errors to show for each function, in the order of the source.
pub(super) fn assign(module: &Module, outcomes: &[Option<Outcome>]) -> Vec<Vec<Diagnostic>> {
    let mut errors: Vec<Vec<Diagnostic>> = module.functions.iter().map(|item| item.errors.clone()).collect();
    for (root, outcome) in outcomes.iter().enumerate() {
        let is_judged_by_callers = module.functions[root].helper && is_called(outcomes, root);
        for Mistake { frames, diagnostic, is_certain } in outcome.iter().flat_map(|outcome| &outcome.mistakes)
        {
            let (mut frames, mut diagnostic) = (&frames[..], diagnostic.clone());
            // A function that is sound by itself has been given the wrong arguments.
            while let [outer @ .., inner] = frames
                && !outer.is_empty()
                && outcomes[inner.function].as_ref().is_some_and(|callee| callee.checked.is_some())
            {
                let name = &module.functions[inner.function].name;
                let message = format!("in this call to `{name}`: {}", diagnostic.message);
                (frames, diagnostic) = (outer, Diagnostic { site: inner.call, message });
            }
            let owner = frames[frames.len() - 1].function;
            if *is_certain || (!is_judged_by_callers && (owner == root || module.functions[owner].helper)) {
                errors[owner].push(diagnostic);
            }
        }
    }
    for errors in &mut errors {
        // An unrolled loop, or a second call, meets the same mistake again.
        let mut seen = HashSet::new();
        let gist = |error: &Diagnostic| error.message.replace(|c: char| c.is_ascii_digit() || c == '-', "");
        errors.retain(|error| seen.insert((error.site.position, gist(error))));
        errors.sort_by_key(|error| error.site.position);
    }
    errors
}
