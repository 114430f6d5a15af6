//! The engine that applies rules, and the checker of rules itself.

use morok_core::ir::{DType, Ir, Op, OpSet};
use morok_core::rewrite::{Direction, Rule, rewrite};
use morok_core::scalar::{Alu, Elem};

use crate::check::compare;
use crate::formula::Builder;

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let mut ir = Ir::default();
    let x = ir.node(Op::Var(0, 0), DType::value(Elem::I32), &[]);
    let chain = (0..200_000).fold(x, |value, _| ir.mul(value, 1));
    assert_eq!(ir.simplify(chain), x);
}

#[test]
fn rules_that_undo_each_other_are_named() {
    const RULES: &[Rule] = &[Rule::new("commute", OpSet::alus(&[Alu::Add]), |ir, id| {
        Some(ir.add(ir[id].src[1], ir[id].src[0]))
    })];
    let mut ir = Ir::default();
    let x = ir.node(Op::Var(0, 0), DType::value(Elem::I32), &[]);
    let sum = ir.add(x, 1);
    assert_eq!(rewrite(&mut ir, sum, &[RULES], Direction::TopDown), sum);
    assert_eq!(ir.take_failure().as_deref(), Some("the rule `commute` does not settle"));
}

#[test]
fn the_checker_refutes_rules_that_other_compilers_have_had() {
    let mut builder = Builder::new(DType::value(Elem::I32), false);
    for (before, after, complaint) in [
        ("(div (sub (mul i<3 4) 3) 4)", "(sub i<3 1)", "becomes"),
        ("(div x 2)", "(shr x 1)", "becomes"),
        ("(lt x (add x 1))", "true", "becomes"),
        ("(mul x:f32 0)", "(f32 0)", "becomes"),
        ("(add x:f32 0)", "x:f32", "-0.0"),
        ("(not (lt x:f64 y:f64))", "(le y:f64 x:f64)", "NaN"),
        ("(mul (check x p) 0)", "0", "check"),
        ("(read in 0 p)", "(where p (read in 0 true) 0)", "accesses"),
        ("(reduce/sum (read in (mul r<n 0) true) r<n)", "(reduce/sum (read in 0 true) r<n)", "accesses"),
        ("(write out 0 p x)", "(group)", "writes"),
    ] {
        let [old, new] = [before, after].map(|formula| builder.build(formula));
        let why = compare(&builder.ir, old, new).expect_err(before);
        assert!(why.contains(complaint), "{before}: {why}");
    }
}
