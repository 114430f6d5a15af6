//! `for`, `while` and `loop`. A short loop over a known range is unrolled, and any other is a fold over the variables that
//! it changes.
//!
//! `break` and `continue` note what the variables hold, and put the rest of the body under the condition that they were not
//! reached. The end of the loop or of the iteration then chooses among those notes.

use super::control::result_site;
use super::range::Sequence;
use super::recurrence::Accumulators;
use super::value::{Arg, Array, Declared, Value};
use super::{Binding, Elaborator, MAX_OPERATIONS, Role};
use crate::graph::NodeId;
use crate::scalar::Elem;
use crate::syntax::ast::{Expr, Header, Loop, Pattern, PatternKind};
use crate::syntax::diagnostic::{Checked, Reported, Site, with_help};

/// A longer loop over a known range is unrolled only if its body needs that.
const MOST_UNROLLED: i128 = 64;

const ON_TENSORS: &str = "put the loop inside `tensor(|i| …)`, give `for` a range that the macro knows, or call the function in a loop";

/// A loop whose body is being run.
#[derive(Clone, Copy)]
pub(super) struct Open {
    /// The conditions round its body, the branches that a tensor chooses, and the exits from the loops round it.
    conditions: usize,
    masks: usize,
    exits: usize,
    pub is_unrolled: bool,
}

/// A `break` or a `continue`.
pub(super) struct Exit<'a> {
    /// Whether the loop's body gets there.
    taken: NodeId,
    is_break: bool,
    /// What each binding holds there.
    values: Vec<Value<'a>>,
    site: Site,
}

impl<'a> Elaborator<'a> {
    pub(super) fn repeat_body(&mut self, whole: &'a Loop, site: Site) -> Checked<Value<'a>> {
        let (result, site) = match &whole.header {
            Header::For(pattern, range) => (self.for_loop(whole, pattern, range), range.site),
            _ => (self.fold_loop(whole, None, site), site),
        };
        if let (Some(fatal), 1) = (&mut self.fatal, self.frames.len()) {
            fatal.diagnostic.site = site;
        }
        result.map(|()| Value::unit())
    }

    fn for_loop(&mut self, whole: &'a Loop, pattern: &'a Pattern, range: &'a Expr) -> Checked<()> {
        let sequence = self.arg(range, None).and_then(|arg| match &arg.value {
            Value::Range(range) => self.sequence(range, false, arg.site),
            _ => {
                let help = "write `for k in 0..N`, and subscript the tensor with `k`";
                Err(self.report(
                    arg.site,
                    with_help("`for` runs over a range, with `.rev()` or `.step_by(n)` if need be", help),
                ))
            }
        });
        let Ok(sequence) = sequence else {
            // What the body assigns must not be taken for what it was before.
            self.bind(pattern, Value::Poison);
            return self.in_loop(true, |this| this.arg(&whole.body, None)).and(Err(Reported));
        };
        match self.builder.as_constant(sequence.steps.count).map(|count| count.as_int()) {
            Some(count)
                if count <= MOST_UNROLLED
                    || !self.may_fold
                    || !self.can_fold(whole, sequence, range.site) =>
            {
                self.in_loop(true, |this| this.unroll(whole, pattern, sequence, count))
            }
            _ => self.fold_loop(whole, Some(sequence), range.site),
        }
    }

    /// Whether a loop has no mistake as a fold. It leaves the variables as they were.
    fn can_fold(&mut self, whole: &'a Loop, sequence: Sequence, site: Site) -> bool {
        let (mistakes, is_dead) = (self.mistakes.len(), std::mem::take(&mut self.is_dead));
        self.branches.push(Vec::new());
        let is_sound = self.sketch(|this| this.fold_loop(whole, Some(sequence), site)).is_ok()
            && self.mistakes.len() == mistakes;
        self.undo_changes();
        self.mistakes.truncate(mistakes);
        self.is_dead = is_dead;
        self.has_folded |= is_sound;
        is_sound
    }

    /// Runs the iterations of a loop. None of their exits lasts beyond it.
    fn in_loop<T>(&mut self, is_unrolled: bool, run: impl FnOnce(&mut Self) -> T) -> T {
        let open = Open {
            conditions: self.builder.open_conditions(),
            masks: self.masks,
            exits: self.exits.len(),
            is_unrolled,
        };
        self.loops.push(open);
        let result = run(self);
        self.loops.pop();
        self.exits.truncate(open.exits);
        self.builder.keep_conditions(open.conditions);
        result
    }

    /// Runs a loop's body, and tells whether that always reaches an exit.
    fn iteration(&mut self, body: &'a Expr) -> Checked<bool> {
        let result = self.arg(body, None)?.value.at(result_site(body));
        let always_exits = matches!(result.value, Value::Never);
        if !always_exits {
            self.ascribe(&result, &Declared::Tuple(Vec::new()), "the body")?;
        }
        Ok(always_exits)
    }

    fn unroll(
        &mut self,
        whole: &'a Loop,
        pattern: &'a Pattern,
        sequence: Sequence,
        count: i128,
    ) -> Checked<()> {
        if count > MAX_OPERATIONS as i128 {
            self.spend(usize::MAX)?;
        }
        let (mistakes, first) = (self.mistakes.len(), self.exits.len());
        for k in 0..count {
            let k = self.builder.usize_constant(k);
            let value = self.value_at(sequence, k);
            self.bind(pattern, value.into());
            let (before, conditions, exits) =
                (self.operations, self.builder.open_conditions(), self.exits.len());
            let always_exits = self.iteration(&whole.body)?;
            self.spend(usize::from(self.operations == before))?;
            if self.mistakes.len() > mistakes {
                return Err(Reported);
            }
            let (breaks, skips): (Vec<_>, Vec<_>) =
                self.exits.split_off(exits).into_iter().partition(|exit| exit.is_break);
            let is_last = always_exits && skips.is_empty();
            self.rejoin(whole, skips)?;
            self.exits.extend(breaks);
            self.builder.keep_conditions(conditions);
            self.after_exits(exits);
            if is_last {
                break;
            }
        }
        let breaks = self.exits.split_off(first);
        self.rejoin(whole, breaks)
    }

    /// `break` or `continue`.
    pub(super) fn exit(&mut self, is_break: bool, site: Site) -> Checked<Value<'a>> {
        let open = *self.loops.last().ok_or(Reported)?;
        if self.masks > open.masks {
            let help = "reduce the condition with `.all()` or `.any()`, and write `if`";
            return Err(
                self.report(site, with_help("a branch that a tensor chooses cannot leave a loop", help))
            );
        }
        self.charge(self.bindings.len());
        let taken = self.builder.guard_after(open.conditions);
        if self.builder.as_truth(taken) != Some(false) {
            let values = self.bindings.iter().map(|binding| binding.value.clone()).collect();
            self.exits.push(Exit { taken, is_break, values, site });
            self.after_exits(self.exits.len() - 1);
        }
        Ok(Value::Never)
    }

    /// Puts what follows under the condition that no exit but the first few was taken.
    pub(super) fn after_exits(&mut self, few: usize) {
        for at in few..self.exits.len() {
            let stays = self.builder.not(self.exits[at].taken);
            self.builder.enter_condition(stays);
        }
    }

    /// Gives the variables from outside a loop what they held at whichever of some exits was taken.
    fn rejoin(&mut self, whole: &Loop, exits: Vec<Exit<'a>>) -> Checked<()> {
        let own = self.frame().base + whole.first_slot..self.frame().base + self.item().locals.len();
        for Exit { taken, values, site, .. } in exits.into_iter().rev() {
            for (binding, there) in values.into_iter().enumerate().filter(|pair| !own.contains(&pair.0)) {
                let here = self.bindings[binding].value.clone();
                // A write to a parameter has its own condition.
                if self.bindings[binding].role != Role::Parameter && !there.is(&here) {
                    let value = self.choose_by(taken, &there.at(site), &here.at(site))?;
                    self.set(binding, value);
                }
            }
        }
        Ok(())
    }

    /// A loop as a fold, over a sequence or until its condition fails.
    fn fold_loop(&mut self, whole: &'a Loop, sequence: Option<Sequence>, site: Site) -> Checked<()> {
        let (index, reached) = match sequence {
            Some(sequence) => (self.builder.index(sequence.steps.count), self.builder.truth(true)),
            None => self.builder.endless_index(),
        };
        let (changed, conditions) = (self.carried(whole), self.builder.open_conditions());
        self.builder.enter_loops(&[index]);
        self.branches.push(Vec::new());
        if let (Header::For(pattern, _), Some(sequence)) = (&whole.header, sequence) {
            let value = self.value_at(sequence, index);
            self.bind(pattern, value.into());
            if let PatternKind::Bind(slot) = pattern.kind {
                self.builder.name_index(index, &self.item().locals[slot].name);
            }
        }
        let built = self.fold_body(whole, index, &changed, site);
        self.builder.keep_conditions(conditions);
        self.builder.leave_loops(1);
        let other = self.undo_changes().into_keys().find(|binding| !changed.contains(binding));
        let last = built.and_then(|(acc, proceed, steps)| {
            other.map_or(Ok(()), |other| Err(self.changes_tensor(other, site)))?;
            let proceed = Some(self.builder.and(reached, proceed))
                .filter(|&proceed| self.builder.as_truth(proceed) != Some(true));
            let results = self.builder.fold(index, proceed, &acc.carries, &steps);
            self.accumulated(&acc, &results)
        });
        match &last {
            Ok(last) => self.set_all(&changed, last),
            Err(Reported) => changed.iter().for_each(|&binding| self.set(binding, Value::Poison)),
        }
        last.map(drop)
    }

    /// The accumulators of such a fold, its condition and its steps. The last accumulator tells whether it goes on.
    fn fold_body(
        &mut self,
        whole: &'a Loop,
        index: NodeId,
        changed: &[usize],
        site: Site,
    ) -> Checked<(Accumulators<'a>, NodeId, Vec<NodeId>)> {
        let mut proceed = self.builder.truth(true);
        let first = self.state(changed, proceed, site)?;
        let acc = self.accumulators(index, &first)?;
        let (carried, last) = (self.accumulated(&acc, &acc.carries)?, acc.carries.len() - 1);
        self.set_all(changed, &carried);
        if whole.has_break {
            self.builder.enter_condition(acc.carries[last]);
        }
        if let Header::While(test) = &whole.header {
            proceed = self.loop_condition(test)?;
            self.builder.enter_condition(proceed);
        }
        let stays = self.in_loop(false, |this| this.folded_iteration(whole))?;
        let next = self.state(changed, stays, site)?;
        let mut steps = self.steps_to(&acc, &next)?;
        // On a GPU, a failed check need not end the kernel at once, so it must end a loop that has no other bound.
        if !matches!(whole.header, Header::For(..))
            && let Some(passed) =
                self.builder.checks_pass(&[&steps[..], &[proceed]].concat(), &acc.carries, index)
        {
            steps[last] = self.builder.and(stays, passed);
        }
        if self.builder.as_truth(steps[last]) != Some(true) {
            proceed = self.builder.and(acc.carries[last], proceed);
        }
        Ok((acc, proceed, steps))
    }

    /// Runs the body of a fold, and gives whether no `break` was taken.
    fn folded_iteration(&mut self, whole: &'a Loop) -> Checked<NodeId> {
        let first = self.exits.len();
        self.iteration(&whole.body)?;
        let exits = self.exits.split_off(first);
        let mut stays = self.builder.truth(true);
        for exit in exits.iter().filter(|exit| exit.is_break) {
            let is_passed = self.builder.not(exit.taken);
            stays = self.builder.and(stays, is_passed);
        }
        self.builder.keep_conditions(self.loops[self.loops.len() - 1].conditions);
        self.rejoin(whole, exits).map(|()| stays)
    }

    fn loop_condition(&mut self, test: &'a Expr) -> Checked<NodeId> {
        let changes = self.branches.last().map(Vec::len);
        let arg = self.arg(test, None)?;
        if self.branches.last().map(Vec::len) != changes {
            let help = "write `loop { …; if done { break; } … }`";
            return Err(self
                .report(test.site, with_help("the condition of a `while` cannot change a variable", help)));
        }
        self.scalar_truth(&arg)
    }

    /// The variables from outside a loop that it assigns to. An assignment to any other is reported where it stands.
    fn carried(&self, whole: &Loop) -> Vec<usize> {
        let (base, locals) = (self.frame().base, &self.item().locals);
        let is_variable = |&&slot: &&usize| {
            let Binding { value, role, .. } = &self.bindings[base + slot];
            locals[slot].mutable && *role == Role::Local && !matches!(value, Value::Place(_))
        };
        whole.assigned.iter().filter(is_variable).map(|slot| base + slot).collect()
    }

    fn changes_tensor(&mut self, binding: usize, site: Site) -> Reported {
        let local = binding.checked_sub(self.frame().base).and_then(|slot| self.item().locals.get(slot));
        let name = local.map_or("a tensor".to_owned(), |local| format!("the tensor `{}`", local.name));
        self.refuse_in_fold(&name, site)
    }

    /// Reports that a loop which is not unrolled changes something other than a scalar.
    pub(super) fn refuse_in_fold(&mut self, what: &str, site: Site) -> Reported {
        let message =
            format!("a loop whose length the macro does not know can change only scalars, and not {what}");
        self.report(site, with_help(message, ON_TENSORS))
    }

    /// The values of some bindings, which must be scalars or tuples of them, and then a `bool`.
    fn state(&mut self, bindings: &[usize], last: NodeId, site: Site) -> Checked<Arg<'a>> {
        let mut items = Vec::new();
        for &binding in bindings {
            let value = self.bindings[binding].value.clone().at(site);
            if self.leaves(&value)?.iter().any(|leaf| !self.shape(leaf.0).is_empty()) {
                return Err(self.changes_tensor(binding, site));
            }
            items.push(value);
        }
        items.push(Value::from(Array::of(last, Elem::Bool)).at(site));
        Ok(self.tuple(items, site)?.at(site))
    }

    fn set_all(&mut self, bindings: &[usize], values: &Value<'a>) {
        if let Value::Tuple(parts) = values {
            bindings
                .iter()
                .zip(&parts.items)
                .for_each(|(&binding, part)| self.set(binding, part.value.clone()));
        }
    }
}
