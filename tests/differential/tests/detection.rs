//! A wrong result is caught and shrunk, whatever is wrong with it.

use morok_core::graph::{Composite, Op};
use morok_core::scalar::Scalar;
use morok_differential::{BackEnd, Case, Counts, Failure, Placed, Program, Setup, generate, report, shrink};

/// Checks a pretend compiler, which is right until `spoil` has been at the results of a function with a scan.
fn check_spoilt(program: &Program, spoil: fn(&mut Placed)) -> Result<(), Failure> {
    let (case, mut setup) = (Case::new(program, &mut Counts::default())?, Setup::new(0, BackEnd::Jit));
    (setup.known_run, setup.is_strided) = (None, false);
    case.served(&setup).into_iter().try_for_each(|run| {
        let (expected, mut operands) = (case.expected(run), case.operands(&setup, run, 1, 1));
        for (operand, array) in operands.iter_mut().zip(expected.arguments.iter().chain(&expected.outputs)) {
            let elements = operand.bytes().chunks_mut(array.elem.bytes()).skip(1);
            elements.zip(&array.data).for_each(|(bytes, value)| value.write(bytes));
        }
        if case
            .function
            .graph
            .nodes()
            .iter()
            .any(|node| matches!(node.op, Op::Composite(Composite::Cumsum(_))))
        {
            operands[expected.arguments.len()..].iter_mut().for_each(spoil);
        }
        case.judge((&setup, run), Ok(()), operands, &mut Counts::default())
    })
}

fn long_program_with_a_scan() -> Program {
    let is_long = |text: String| text.matches("\n    let ").count() > 4 && text.contains("cumsum");
    (0..).map(generate).find(|program| !program.risky && !program.large && is_long(program.text())).unwrap()
}

#[test]
fn a_wrong_element_is_caught_and_its_program_shrunk() {
    let spoil = |result: &mut Placed| {
        let (elem, bytes) = (result.elem, result.bytes());
        if let Some(last) = bytes.chunks_mut(elem.bytes()).skip(1).nth_back(1) {
            Scalar::float(elem, if Scalar::read(elem, last).as_float() > 0.5 { 0.0 } else { 1.0 })
                .write(last);
        }
    };
    let program = long_program_with_a_scan();
    check_spoilt(&program, |_| ()).unwrap();
    let failure = check_spoilt(&program, spoil).unwrap_err();
    assert_eq!(failure.kind, "wrong value");
    let (small, failure) = shrink(program, failure, 400, |program| check_spoilt(program, spoil));
    assert_eq!(small.text().matches("\n    let ").count(), 1, "{}", report(&small, &failure));
}

#[test]
fn a_write_past_the_end_is_caught() {
    let spoil = |result: &mut Placed| *result.bytes().last_mut().unwrap() ^= 1;
    assert_eq!(check_spoilt(&long_program_with_a_scan(), spoil).unwrap_err().kind, "stray write");
}
