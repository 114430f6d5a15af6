//! Tests of the testing: that the programs cover the language, and that a wrong result is caught and shrunk.

use std::collections::HashSet;

use morok_core::graph::{Array, Evaluation, Op};
use morok_core::scalar::{Alu, Elem, Reducer, Scalar};

use crate::compare::{Failure, Outcome, check_calls, expectations, function_of};
use crate::generate::generate;
use crate::program::Program;
use crate::shrink::{report, shrink};

#[test]
fn programs_use_every_operation_and_type() {
    let mut missing: HashSet<String> = Alu::ALL.iter().map(|alu| alu.name().to_owned()).collect();
    missing.extend(Reducer::ALL.map(|reducer| format!("reduce{}", reducer.name())));
    missing.extend(Elem::ALL.map(|elem| elem.name().to_owned()));
    let others = "table cast bitcast check at fold scan scatter_add \
        reshape permute expand slice flip pad contiguous write";
    missing.extend(others.split(' ').map(str::to_owned));
    for seed in 0..2000 {
        let text = function_of(&generate(seed)).unwrap().to_text().replace("reduce ", "reduce");
        let nodes = text.lines().filter(|line| line.starts_with('%'));
        nodes.flat_map(crate::program::words).for_each(|word| _ = missing.remove(word));
        if missing.is_empty() {
            return;
        }
    }
    panic!("no program has {missing:?}");
}

/// Checks a pretend compiler that gets the last element wrong in any function with a scan.
fn check_faulty_compiler(program: &Program) -> Result<(), Failure> {
    let function = function_of(program)?;
    let has_scan = function.graph.nodes().iter().any(|node| node.op == Op::Scan);
    let call = |_: &[Array], expected: &Evaluation| {
        let mut outputs = expected.outputs.clone();
        if let Some(last) = outputs.last_mut().and_then(|output| output.data.last_mut()).filter(|_| has_scan)
        {
            *last = Scalar::float(last.elem, if last.as_float() > 0.5 { 0.0 } else { 1.0 });
        }
        Ok(Outcome { outputs: Ok(outputs), arguments: expected.arguments.clone() })
    };
    check_calls(program, &function, &expectations(program, &function)?, &call)
}

#[test]
fn a_wrong_element_is_caught_and_its_program_shrunk() {
    let is_long = |program: &Program| {
        !program.risky && program.statements.len() > 4 && program.source().contains("cumsum")
    };
    let program = (0..).map(generate).find(is_long).unwrap();
    let failure = check_faulty_compiler(&program).unwrap_err();
    assert_eq!(failure.kind, "wrong value");
    let (small, failure) = shrink(program, failure, check_faulty_compiler);
    assert_eq!(small.statements.len(), 1, "{}", report(&small, &failure));
}
