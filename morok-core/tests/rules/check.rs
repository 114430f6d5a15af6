//! Takes formulas through stages, and compares the two sides of every firing at every point.

use std::collections::BTreeSet;
use std::io::Write;

use morok_core::Kernel;
use morok_core::Target;
use morok_core::ir::evaluate::ENDLESS;
use morok_core::ir::{Id, Ir, Op, OpSet, print, verify};
use morok_core::rewrite::{Direction, narrow, rewrite};
use morok_core::scalar::Scalar;
use morok_core::stages::STAGES;

use crate::arithmetic::{limits, to_float};
use crate::formula::{self, Builder};
use crate::meaning::{Meaning, key};
use crate::values::{self, REACH};

/// Formulas that exercise some rules.
pub struct Family {
    /// The rules that must fire.
    pub fires: &'static str,
    /// The types that the formulas are built in.
    pub types: &'static str,
    /// The numbers of the stages that they pass, for SSE2. The rules on narrow integers are 0.
    pub stages: &'static [usize],
    pub fast_math: bool,
    pub holes: &'static [(char, &'static str)],
    /// See [`formula`].
    pub templates: &'static [&'static str],
}

impl Family {
    pub fn check(&self) {
        let (mut fired, mut formulas, mut firings, mut points) = (BTreeSet::new(), 0, 0, 0);
        for name in self.types.split(' ') {
            let dtype = formula::dtype(name).unwrap();
            let (mut builder, mut seen) = (Builder::new(dtype, self.fast_math), BTreeSet::new());
            let mut check = |formula: &str| {
                builder.ir.firings = Some(Vec::new());
                let before = builder.build(formula);
                let ir = &mut builder.ir;
                let after = through(ir, before, self.stages);
                let steps = ir.firings.take().unwrap();
                let mut compare = |what: &str, before: Id, after: Id| {
                    let is_new = before != after && seen.insert((before, after));
                    if is_new {
                        points += compare(ir, before, after).unwrap_or_else(|why| {
                            let [before, after] = [before, after].map(|id| print::graph(ir, id));
                            panic!("in {formula} of {name}, {what} turns\n{before}into\n{after}and {why}")
                        });
                    }
                    usize::from(is_new)
                };
                for step in steps {
                    assert_eq!(ir[step.before].dtype, ir[step.after].dtype, "{} in {formula}", step.rule);
                    firings += compare(step.rule, step.before, step.after);
                    fired.insert(step.rule);
                }
                compare("the whole", before, after);
                formulas += 1;
            };
            for template in self.templates {
                formula::expand(template, dtype.elem(), self.holes, &mut check);
            }
        }
        for rule in self.fires.split_whitespace() {
            assert!(fired.contains(rule), "`{rule}` never fired");
        }
        if std::env::var_os("MOROK_REACH").is_some() {
            _ = writeln!(std::io::stderr(), "{formulas} formulas, {firings} firings, {points} points");
        }
    }
}

/// What some stages make of a node.
pub fn through(ir: &mut Ir, root: Id, stages: &[usize]) -> Id {
    let mut kernel = Kernel::new(ir, root);
    for number in stages {
        match number.checked_sub(1) {
            Some(at) => (STAGES[at].run)(ir, &mut kernel, &Target::SSE2),
            None => kernel.sink = rewrite(ir, kernel.sink, &[narrow::RULES], Direction::TopDown),
        }
    }
    assert_eq!(ir.take_failure(), None);
    kernel.sink
}

/// The number of points at which two graphs were found to agree, or how they differ.
pub fn compare(ir: &Ir, before: Id, after: Id) -> Result<usize, String> {
    match verify::graph(ir, after) {
        Err((_, what)) if !what.contains("outside its loop") => return Err(what.into()),
        _ => {}
    }
    let mut leaves = ir.find(before, OpSet::of(&[Op::Var(0, 0)]));
    leaves.extend(ir.live(before));
    let mut sides = [before, after].map(|root| Meaning::new(ir, root));
    let mut count = 0;
    each_point(ir, &leaves, &mut Vec::new(), &mut |point| {
        for lane in 0..ir[before].dtype.lanes as usize {
            let mut agree = |zero: f64| {
                (sides[0].zero, sides[1].zero) = (zero, zero);
                agree(ir, before, &mut sides, point, lane)
            };
            if let Err(why) = agree(0.0).or_else(|_| agree(-0.0)) {
                let show = |(&leaf, value): (&Id, &(u32, i128))| {
                    format!(
                        "{} = {}",
                        print::operation(ir, leaf),
                        Scalar::int(ir[leaf].dtype.elem(), value.1)
                    )
                };
                return Err(format!("{why} at {:?}", leaves.iter().zip(point).map(show).collect::<Vec<_>>()));
            }
        }
        count += 1;
        Ok(())
    })?;
    Ok(count)
}

type Point = [(u32, i128)];

fn each_point(
    ir: &Ir,
    leaves: &[Id],
    point: &mut Vec<(u32, i128)>,
    visit: &mut dyn FnMut(&Point) -> Result<(), String>,
) -> Result<(), String> {
    let Some(&leaf) = leaves.get(point.len()) else { return visit(point) };
    let elem = ir[leaf].dtype.elem();
    let values = match ir[leaf].op {
        Op::Var(_, 0) if elem.bits() == 8 && leaves.len() == 1 && *REACH > 2 => {
            (limits(elem).0..=limits(elem).1).collect()
        }
        Op::Var(_, 0) if leaves.len() == 1 => values::of_type(elem),
        Op::Var(_, 0) => values::constants(elem),
        Op::Var(_, max) => values::up_to(max.into()),
        _ => values::up_to(Meaning::new(ir, ir[leaf].src[0]).run(point, 0).min(ENDLESS.into()) - 1),
    };
    for value in values {
        point.push((key(ir, leaf), value));
        each_point(ir, leaves, point, visit)?;
        point.pop();
    }
    Ok(())
}

fn agree(ir: &Ir, root: Id, [old, new]: &mut [Meaning; 2], point: &Point, lane: usize) -> Result<(), String> {
    let want = old.run(point, lane);
    if old.effects.is_undefined {
        return Ok(());
    }
    let (got, old, new) = (new.run(point, lane), &old.effects, &new.effects);
    if new.fails && !old.fails || old.must_fail && !new.fails {
        return Err(format!("whether a check fails becomes {}", new.fails));
    }
    if !new.accesses.is_empty() && !new.accesses.is_subset(&old.accesses) {
        return Err(format!("the accesses {:?} become {:?}", old.accesses, new.accesses));
    }
    if new.writes.len() + old.writes.len() > 0 && new.writes != old.writes {
        return Err(format!("the writes {:?} become {:?}", old.writes, new.writes));
    }
    let elem = ir[root].dtype.elem();
    let is_allowed = |want: f64, got: f64| match ir.options.fast_math {
        true => want.is_nan() || want == got || (got / want - 1.0).abs() < 1e-4,
        false => want.is_nan() && got.is_nan(),
    };
    if want == got
        || old.must_fail
        || elem.is_float() && is_allowed(to_float(elem, want), to_float(elem, got))
    {
        return Ok(());
    }
    Err(format!("{} becomes {}", Scalar::int(elem, want), Scalar::int(elem, got)))
}
