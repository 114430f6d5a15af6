//! Applies rules to a graph until none fires.

use crate::ir::{Firing, Id, IdMap, Ir, Op, OpSet};

/// A named rewrite.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// The name, for errors and [firings](Firing).
    pub name: &'static str,
    /// The operations that the rule is tried on.
    pub roots: OpSet,
    /// Gives the replacement, if the pattern and its side condition hold.
    pub apply: fn(&mut Ir, Id) -> Option<Id>,
}

impl Rule {
    /// A rule.
    pub const fn new(name: &'static str, roots: OpSet, apply: fn(&mut Ir, Id) -> Option<Id>) -> Self {
        Self { name, roots, apply }
    }
}

/// The order of a rewrite, in a listing that has its inputs on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Sources first: a rule sees rewritten sources.
    TopDown,
    /// The root first: a rule sees the original sources, and the walk goes on into its result.
    BottomUp,
}

/// The most rewrites that may wait for one another. Rules that undo each other soon exceed it.
const MAX_CHAIN: usize = 1 << 20;

/// Rewrites the graph under `root` with the first rule that matches each node, to a fixpoint. If the rules do
/// not settle, the arena records which was firing, and the graph is returned as it was.
pub fn rewrite(ir: &mut Ir, root: Id, sets: &[&[Rule]], direction: Direction) -> Id {
    rewrite_remembering(ir, root, sets, direction, &mut IdMap::default())
}

/// [`rewrite`] with one rule that needs some context.
pub fn rewrite_with(
    ir: &mut Ir,
    root: Id,
    (name, roots): (&'static str, OpSet),
    direction: Direction,
    mut apply: impl FnMut(&mut Ir, Id) -> Option<Id>,
) -> Id {
    run(ir, root, roots, direction, &mut IdMap::default(), &mut |ir, id| {
        Some((name, apply(ir, id).filter(|&new| new != id)?))
    })
}

/// [`rewrite`], keeping what it learns in `memo` for later calls with the same rules.
pub(super) fn rewrite_remembering(
    ir: &mut Ir,
    root: Id,
    sets: &[&[Rule]],
    direction: Direction,
    memo: &mut IdMap<Id>,
) -> Id {
    let mut roots = OpSet::default();
    each_rule(sets, |rule| {
        roots.0 |= rule.roots.0;
        false
    });
    run(ir, root, roots, direction, memo, &mut |ir, id| {
        let (own, mut fired) = (ir[id].own.0, None);
        each_rule(sets, |rule| {
            if rule.roots.0 & own != 0
                && let Some(new) = (rule.apply)(ir, id)
                && new.0 != id.0
            {
                if let Some(firings) = &mut ir.firings {
                    firings.push(Firing { rule: rule.name, before: id, after: new });
                }
                fired = Some((rule.name, new));
                return true;
            }
            false
        });
        fired
    })
}

/// Visits rules until `stop` says so. Plain loops, since iterators are slow in an unoptimised build.
#[inline(always)]
fn each_rule(sets: &[&[Rule]], mut stop: impl FnMut(&Rule) -> bool) {
    let mut set = 0;
    while set < sets.len() {
        let (rules, mut at) = (sets[set], 0);
        while at < rules.len() {
            if stop(&rules[at]) {
                return;
            }
            at += 1;
        }
        set += 1;
    }
}

type Apply<'a> = dyn FnMut(&mut Ir, Id) -> Option<(&'static str, Id)> + 'a;

enum Step {
    /// Start on a node.
    Enter(Id),
    /// Its sources are done.
    Rebuild(Id),
    /// It becomes whatever this replacement has become.
    Forward(Id, Id),
}

fn run(
    ir: &mut Ir,
    root: Id,
    roots: OpSet,
    direction: Direction,
    memo: &mut IdMap<Id>,
    apply: &mut Apply,
) -> Id {
    let top_down = matches!(direction, Direction::TopDown);
    let (mut stack, mut waiting) = (Vec::with_capacity(64), 0);
    stack.push(Step::Enter(root));
    while let Some(step) = stack.pop() {
        let (id, fired) = match step {
            Step::Enter(id) if !ir.reaches(id, roots) || memo.contains(id) => continue,
            Step::Enter(id) => {
                match if !top_down && ir[id].own.meets(roots) { apply(ir, id) } else { None } {
                    Some(fired) => (id, fired),
                    None => {
                        stack.push(Step::Rebuild(id));
                        let src = &ir[id].src;
                        let mut at = src.len();
                        while at > 0 {
                            at -= 1;
                            if !memo.contains(src[at]) {
                                stack.push(Step::Enter(src[at]));
                            }
                        }
                        continue;
                    }
                }
            }
            Step::Rebuild(id) => {
                let new = ir.rebuilt(id, memo);
                let gated = if new.0 == id.0 { new } else { keep_in_loops(ir, id, new, memo) };
                if gated.0 != new.0 && top_down {
                    (id, ("keep-in-loops", gated))
                } else if let Some(settled) = memo.get(gated) {
                    memo.insert(id, settled);
                    continue;
                } else if top_down
                    && ir[new].own.meets(roots)
                    && let Some(fired) = apply(ir, new)
                {
                    (id, fired)
                } else {
                    memo.insert(id, gated);
                    if top_down {
                        memo.insert(gated, gated);
                    }
                    continue;
                }
            }
            Step::Forward(id, replacement) => {
                memo.insert(id, memo.or_same(replacement));
                waiting -= 1;
                continue;
            }
        };
        let (name, replacement) = fired;
        waiting += 1;
        if waiting > MAX_CHAIN {
            ir.failure.get_or_insert_with(|| format!("the rule `{name}` does not settle"));
            return root;
        }
        stack.push(Step::Forward(id, replacement));
        stack.push(Step::Enter(replacement));
    }
    memo.or_same(root)
}

/// An access that stops depending on a range is hoisted out of its loop, and would run even if the loop does
/// not. This gates it on the loop being non-empty, so that no rule has to think of that.
pub(super) fn keep_in_loops(ir: &mut Ir, old: Id, mut new: Id, memo: &IdMap<Id>) -> Id {
    if !matches!(ir[old].op, Op::Index | Op::Check(_)) || ir.same_live(old, new) {
        return new;
    }
    for range in ir.live(old).to_vec() {
        let range = memo.or_same(range);
        if ir.axis(range).is_some() && !ir.varies(new, range) && ir[ir.extent(range)].min <= 0 {
            let runs = ir.lt(0, ir.extent(range));
            new = ir.gated(new, runs);
        }
    }
    new
}
