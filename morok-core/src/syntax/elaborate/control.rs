//! Blocks and branches.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::infer::Ty;
use super::value::{Arg, Array, Hint, Pair, Value};
use super::{Binding, Elaborator, Role};
use crate::graph::NodeId;
use crate::scalar::{Alu, Elem};
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, Method, Operand, Pattern, PatternKind, Stmt, Type};
use crate::syntax::diagnostic::{Checked, Reported, Site, with_help};

/// A `bool` that chooses between two branches.
#[derive(Clone, Copy)]
struct Condition {
    array: Array,
    site: Site,
    /// For each branch, the scalar that tells whether any element takes it.
    guards: [NodeId; 2],
    /// Which branch is taken, if the other is only sketched.
    settled: Option<usize>,
    /// The exits from loops that came before it.
    exits: usize,
}

/// What a branch gave, and the new value of each binding that it changed.
struct Branch<'a> {
    result: Checked<Arg<'a>>,
    changes: BTreeMap<usize, Value<'a>>,
}

impl Branch<'_> {
    fn always_exits(&self) -> bool {
        matches!(self.result, Ok(Arg { value: Value::Never, .. }))
    }
}

/// The state to go back to after a branch.
struct Outside {
    conditions: usize,
    masks: usize,
    is_dead: bool,
    sketching: bool,
}

impl<'a> Elaborator<'a> {
    pub(super) fn block(
        &mut self,
        statements: &'a [Stmt],
        tail: Option<&'a Expr>,
        hint: Hint<'_>,
    ) -> Checked<Value<'a>> {
        for statement in statements {
            // A mistake has been reported, and the next statement may have others.
            match statement {
                Stmt::Let(pattern, ty, value) => self.declaration(pattern, ty.as_ref(), value),
                Stmt::Expr(expr) => {
                    if let Ok(Arg { value: Value::Never, .. }) = self.arg(expr, None) {
                        return Ok(Value::Never);
                    }
                }
            }
        }
        match tail {
            Some(tail) => Ok(self.arg(tail, hint)?.value),
            None => Ok(Value::unit()),
        }
    }

    fn declaration(&mut self, pattern: &'a Pattern, ty: Option<&'a Type>, value: &'a Expr) {
        let Ok(declared) = ty.map(|ty| self.declared(ty)).transpose() else {
            return self.bind(pattern, Value::Poison);
        };
        let mut arg = self.arg(value, declared.as_ref());
        if let (Ok(found), Some(declared)) = (&arg, &declared) {
            arg = self.ascribe(found, declared, "this value").map(|value| value.at(found.site));
        }
        self.bind(pattern, arg.map_or(Value::Poison, |arg| arg.value));
        if let PatternKind::Bind(slot) = pattern.kind {
            self.binding(slot).declared = declared.map(Rc::new);
        }
    }

    pub(super) fn bind(&mut self, pattern: &'a Pattern, value: Value<'a>) {
        match (&pattern.kind, &value) {
            (PatternKind::Wild, _) => {}
            (PatternKind::Bind(slot), _) => {
                *self.binding(*slot) =
                    Binding { value, declared: None, role: Role::Local, born: self.branches.len() };
            }
            (PatternKind::Tuple(patterns), Value::Tuple(parts)) if patterns.len() == parts.items.len() => {
                patterns
                    .iter()
                    .zip(&parts.items)
                    .for_each(|(pattern, part)| self.bind(pattern, part.value.clone()));
            }
            (PatternKind::Tuple(patterns), _) => {
                self.expected(&format!("a tuple of {}", patterns.len()), &value.at(pattern.site));
                patterns.iter().for_each(|pattern| self.bind(pattern, Value::Poison));
            }
        }
    }

    /// Gives a binding a new value, which lasts beyond the open branches only if they are taken.
    pub(super) fn set(&mut self, binding: usize, value: Value<'a>) {
        let old = std::mem::replace(&mut self.bindings[binding].value, value);
        if self.bindings[binding].born < self.branches.len() {
            self.branches.last_mut().into_iter().for_each(|journal| journal.push((binding, old.clone())));
        }
    }

    fn condition(&mut self, arg: &Arg<'a>) -> Checked<Condition> {
        self.spend(1)?;
        let array = self.array(arg)?;
        self.expect_type(array, Ty::Known(Elem::Bool), arg.site)?;
        let node = self.computed(array);
        let mut guards = [node, self.builder.not(node)];
        if !self.shape(array).is_empty() {
            guards = guards.map(|mask| self.builder.marker(mask));
        }
        Ok(Condition {
            array: array.with(node),
            site: arg.site,
            guards,
            settled: None,
            exits: self.exits.len(),
        })
    }

    fn open_branch(&mut self, condition: &Condition, side: usize) -> Outside {
        let outside = Outside {
            conditions: self.builder.open_conditions(),
            masks: self.masks,
            is_dead: self.is_dead,
            sketching: self.builder.sketching,
        };
        self.masks += usize::from(!self.shape(condition.array).is_empty());
        if condition.settled == Some(1 - side) {
            (self.is_dead, self.builder.sketching) = (true, true);
        }
        self.builder.enter_condition(condition.guards[side]);
        self.branches.push(Vec::new());
        outside
    }

    fn close_branch(&mut self, outside: Outside, result: Checked<Arg<'a>>) -> Branch<'a> {
        (self.masks, self.is_dead, self.builder.sketching) =
            (outside.masks, outside.is_dead, outside.sketching);
        self.builder.keep_conditions(outside.conditions);
        Branch { result, changes: self.undo_changes() }
    }

    /// Ends the innermost branch's changes to the bindings from outside it, and gives them.
    pub(super) fn undo_changes(&mut self) -> BTreeMap<usize, Value<'a>> {
        let mut changes = BTreeMap::new();
        for (binding, old) in self.branches.pop().into_iter().flatten().rev() {
            let new = std::mem::replace(&mut self.bindings[binding].value, old);
            changes.entry(binding).or_insert(new);
        }
        changes
    }

    fn branch(&mut self, condition: &Condition, side: usize, body: &'a Expr, hint: Hint<'_>) -> Branch<'a> {
        let outside = self.open_branch(condition, side);
        let result = self.arg(body, hint).map(|arg| arg.value.at(result_site(body)));
        self.close_branch(outside, result)
    }

    /// Keeps what each branch assigned where it is taken.
    fn merge_changes(&mut self, condition: &Condition, branches: &[Branch<'a>; 2]) {
        let changed: BTreeSet<usize> =
            branches.iter().flat_map(|branch| branch.changes.keys()).copied().collect();
        for binding in changed {
            self.charge(1);
            if self.spend(0).is_err() {
                return;
            }
            let old = &self.bindings[binding].value;
            let sides = branches
                .each_ref()
                .map(|branch| branch.changes.get(&binding).unwrap_or(old).clone().at(condition.site));
            // After a branch that always leaves a loop, only the other goes on.
            let stays = |side: &usize| branches[1 - side].always_exits();
            let merged = match condition.settled.or([0, 1].into_iter().find(stays)) {
                Some(side) => sides[side].value.clone(),
                None => self.choose(condition, &sides[0], &sides[1]).unwrap_or(Value::Poison),
            };
            self.set(binding, merged);
        }
        self.after_exits(condition.exits);
    }

    fn merge(&mut self, condition: &Condition, branches: [Branch<'a>; 2]) -> Checked<Value<'a>> {
        self.merge_changes(condition, &branches);
        match (&branches[0].result, &branches[1].result, condition.settled) {
            (.., Some(side)) if branches[side].always_exits() => Ok(Value::Never),
            (Ok(a), Ok(b), _) => self.choose(condition, a, b),
            (_, _, Some(side)) => Ok(branches[side].result.clone()?.value),
            _ => Err(Reported),
        }
    }

    fn choose(&mut self, condition: &Condition, a: &Arg<'a>, b: &Arg<'a>) -> Checked<Value<'a>> {
        let (x, y, rebuild): (_, _, fn(&mut Self, _, _) -> _) = match (&a.value, &b.value) {
            (Value::Never, other) | (other, Value::Never) => return Ok(other.clone()),
            (Value::Tuple(x), Value::Tuple(y)) if x.items.len() == y.items.len() => (x, y, Self::tuple),
            // A list stays one, since it may be of subscripts.
            (Value::List(x), Value::List(y))
                if x.items.len() == y.items.len() && self.shape(condition.array).is_empty() =>
            {
                self.spend(x.items.len())?;
                (x, y, Self::new_list)
            }
            _ => return self.zip_leaves(a, b, &mut |this, pair| this.choose_array(condition, pair)),
        };
        let items = x.items.iter().zip(&y.items).map(|(x, y)| Ok(self.choose(condition, x, y)?.at(x.site)));
        let items = items.collect::<Checked<_>>()?;
        rebuild(self, items, a.site)
    }

    /// One of two values, by a `bool` scalar.
    pub(super) fn choose_by(&mut self, condition: NodeId, a: &Arg<'a>, b: &Arg<'a>) -> Checked<Value<'a>> {
        let mut condition = self.condition(&Value::from(Array::of(condition, Elem::Bool)).at(a.site))?;
        condition.settled = self.builder.as_truth(condition.array.node).map(|truth| usize::from(!truth));
        self.choose(&condition, a, b)
    }

    fn choose_array(&mut self, condition: &Condition, pair: Pair) -> Checked<Array> {
        self.same_type(pair, "choose between")?;
        let ty = self.joint_type(&pair.map(|(array, _)| array));
        let pair = pair.map(|(array, site)| (self.converted(array, ty), site));
        if let Some(side) = condition.settled {
            let (taken, mut shape) = (pair[side].0, self.shape(pair[1 - side].0).to_vec());
            if !self.shape(taken).is_empty() || !shape.iter().all(|size| self.builder.require_extent(size)) {
                shape = self.shape(taken).to_vec();
            }
            return Ok(taken.with(self.builder.broadcast(taken.node, &shape)));
        }
        let mut nodes =
            self.operands(&[(condition.array, condition.site), pair[0], pair[1]], "choose between")?;
        self.refine(condition, 0, nodes[0], &mut nodes[1]);
        self.refine(condition, 1, nodes[0], &mut nodes[2]);
        let sides = [nodes[1], nodes[2]].map(|node| Array { node, ty });
        Ok(self.assemble(&sides, &|builder, sides| builder.alu(Alu::Select, &[nodes[0], sides[0], sides[1]])))
    }

    /// Makes a branch fail only at the elements that take it. `mask` is the condition, broadcast.
    fn refine(&mut self, condition: &Condition, side: usize, mask: NodeId, branch: &mut NodeId) {
        if !self.shape(condition.array).is_empty() && !self.builder.sketching {
            let mask = if side == 0 { mask } else { self.builder.not(mask) };
            *branch = self.builder.refine(*branch, condition.guards[side], mask);
        }
    }

    pub(super) fn conditional(
        &mut self,
        arms: &'a [(Expr, Expr)],
        otherwise: Option<&'a Expr>,
        hint: Hint<'_>,
        site: Site,
    ) -> Checked<Value<'a>> {
        let mut open = Vec::new();
        let mut is_sound = true;
        for (test, body) in arms {
            let condition = self.scalar_condition(test).unwrap_or_else(|Reported| {
                is_sound = false;
                let unknown = self.builder.unknown(Elem::Bool);
                Condition {
                    array: Array::of(unknown, Elem::Bool),
                    site,
                    guards: [unknown; 2],
                    settled: None,
                    exits: self.exits.len(),
                }
            });
            let taken = self.branch(&condition, 0, body, hint);
            open.push((condition, taken, self.open_branch(&condition, 1)));
        }
        let mut result = match otherwise {
            Some(body) => self.arg(body, hint).map(|arg| arg.value.at(result_site(body))),
            None => self.missing_else(open.iter().map(|(_, taken, _)| &taken.result), site),
        };
        while let Some((condition, taken, outside)) = open.pop() {
            let site = result.as_ref().map_or(site, |result| result.site);
            let other = self.close_branch(outside, result);
            result = self.merge(&condition, [taken, other]).map(|value| value.at(site));
        }
        if is_sound { Ok(result?.value) } else { Err(Reported) }
    }

    fn missing_else<'r>(
        &mut self,
        results: impl Iterator<Item = &'r Checked<Arg<'a>>>,
        site: Site,
    ) -> Checked<Arg<'a>>
    where
        'a: 'r,
    {
        if results.flatten().all(|arg| {
            matches!(arg.value, Value::Never)
                || matches!(&arg.value, Value::Tuple(parts) if parts.items.is_empty())
        }) {
            return Ok(Value::unit().at(site));
        }
        Err(self.report(site, "an `if` that gives a value needs an `else`"))
    }

    fn scalar_condition(&mut self, test: &'a Expr) -> Checked<Condition> {
        let arg = self.arg(test, None)?;
        let mut condition = self.condition(&arg)?;
        if !self.shape(condition.array).is_empty() {
            self.tensor_conditions += 1;
            let message = format!(
                "`if` needs a scalar condition, but this is {}",
                self.kind_of(&condition.array.into())
            );
            let help =
                "choose element by element with `select(c, a, b)`, or reduce it with `.all()` or `.any()`";
            return Err(self.report(test.site, with_help(message, help)));
        }
        condition.settled = self.builder.as_truth(condition.array.node).map(|truth| usize::from(!truth));
        Ok(condition)
    }

    pub(super) fn select(&mut self, call: &'a Method, hint: Hint<'_>) -> Checked<Value<'a>> {
        self.arity(call, 3..=3, "select(condition, a, b)")?;
        let condition = self.arg(&call.args[0], hint).and_then(|arg| self.condition(&arg))?;
        let branches = [
            self.branch(&condition, 0, &call.args[1], hint),
            self.branch(&condition, 1, &call.args[2], hint),
        ];
        self.merge(&condition, branches)
    }

    /// `&&` or `||`, whose right side is reached only where the left does not decide.
    pub(super) fn short_circuit(
        &mut self,
        left: &Arg<'a>,
        right: &'a Operand,
        hint: Hint<'_>,
    ) -> Checked<Array> {
        let condition = self.condition(left)?;
        let side = usize::from(right.op == BinaryOp::Or);
        let mut branches = [
            self.branch(&condition, side, &right.value, hint),
            Branch { result: Err(Reported), changes: BTreeMap::new() },
        ];
        branches.rotate_left(side);
        self.merge_changes(&condition, &branches);
        if branches[side].always_exits() {
            return Ok(condition.array);
        }
        let arg = branches[side].result.clone()?;
        let array = self.array(&arg)?;
        self.expect_type(array, Ty::Known(Elem::Bool), arg.site)?;
        let mut nodes = self.operands(&[(condition.array, left.site), (array, arg.site)], "combine")?;
        self.refine(&condition, side, nodes[0], &mut nodes[1]);
        let (a, b) = (nodes[0], nodes[1]);
        Ok(array.with(if side == 0 { self.builder.and(a, b) } else { self.builder.or(a, b) }))
    }
}

/// The tokens that give a block its value.
pub(super) fn result_site(mut expr: &Expr) -> Site {
    while let ExprKind::Block(_, Some(tail)) = &expr.kind {
        expr = tail;
    }
    expr.site
}
