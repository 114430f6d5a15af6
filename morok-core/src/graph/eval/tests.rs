use super::{Array, EvalError, Evaluation};
use crate::graph::Function;
use crate::scalar::{Elem, Scalar};

/// The start of a function of `x: &mut Tensor<i64, N>`. `%3` is an index over it, and `%4` its element.
const PRELUDE: &str = r#"fn "f"
var "N" i64 declared 0 0
param "x" mut i64[v0]
require at_most v0 9 [] "{0} is over {1}"
fault "zero"
%0 i64[v0] = param 0
%1 i64 = size v0
%2 bool = const true
%3 i64 = index 0 %1
%4 i64 = at %0 %2 %3
%5 i64 = const 0
"#;

fn vector(values: &[i64]) -> Array {
    let data = values.iter().map(|&value| Scalar::int(Elem::I64, value.into())).collect();
    Array { elem: Elem::I64, shape: vec![values.len()], data }
}

/// The lines of `body`, which end at semicolons, after the prelude.
fn function(body: &str) -> Function {
    let lines: Vec<&str> = body.split(';').map(str::trim).collect();
    Function::from_text(&(PRELUDE.to_owned() + &lines.join("\n"))).unwrap()
}

fn call(body: &str, x: &[i64]) -> Result<Evaluation, EvalError> {
    function(body).evaluate(&[vector(x)], &[])
}

fn outputs(body: &str, x: &[i64]) -> Vec<Vec<i128>> {
    let outputs = call(body, x).unwrap().outputs;
    outputs.iter().map(|output| output.data.iter().map(|value| value.as_int()).collect()).collect()
}

#[test]
fn reductions() {
    let body = "%6 i64 = reduce sum %4 %3; %7 i64 = reduce prod %4 %3; %8 i64 = reduce min %4 %3;
        %9 i64 = reduce argmax %4 %3; output %6; output %7; output %8; output %9";
    assert_eq!(outputs(body, &[2, 7, -1, 7]), [[15], [-98], [-1], [1]]);
    assert_eq!(outputs(body, &[]), [[0], [1], [i64::MAX.into()], [0]]);
}

#[test]
fn the_first_nan_wins() {
    let body = "%6 f32[4] = table [1,NaN,3,NaN]; %7 f32 = at %6 %2 %3; %8 i64 = reduce argmin %7 %3;
        %9 f32 = reduce max %7 %3; %10 bool = ne %9 %9; output %8; output %10";
    assert_eq!(outputs(body, &[0; 4]), [[1], [1]]);
}

#[test]
fn an_extent_may_come_from_data() {
    let body = "%6 i64 = index 1 %4; %7 i64 = reduce sum %6 %6; %8 i64[v0] = tensor %7 %3; output %8";
    assert_eq!(outputs(body, &[4, -2, 0, 5]), [[6, 0, 0, 10]]);
}

#[test]
fn carries_step_together_and_stop_when_told() {
    let body = "%6 i64 = carry 0 %3 %5; %7 i64 = carry 1 %3 %1; %8 i64 = add %6 %4; %9 bool = lt %6 %1;
        %10 i64 = fold %3 %9 %6 %7 %8 %6; %11 i64 = pick 0 %10; %12 i64 = pick 1 %10;
        %13 i64[v0] = scan %3 %6 %7 %8 %6; %14 i64[v0] = pick 1 %13; output %11; output %12; output %14";
    assert_eq!(outputs(body, &[1, 2, 3, 4]), [vec![6], vec![3], vec![0, 1, 3, 6]]);
}

#[test]
fn movements_and_scatter() {
    let body = "%6 i64[2,3] = reshape %0; %7 i64[3,2] = permute [1,0] %6; %8 i64[2,2] = slice 0 0 2 %7;
        %9 i64[2,2] = flip 1 %8; %10 i64[2,3] = pad [0,1] %9 %1; %11 i64[2,2,2] = expand %8;
        %12 i64[6] = scatter_add %3 %2 %4 %3; output %10; output %11; output %12";
    let expected = [vec![6, 4, 1, 6, 5, 3], vec![1, 4, 3, 5, 1, 4, 3, 5], vec![0, 1, 0, 2, 3, 9]];
    assert_eq!(outputs(body, &[1, 1, 3, 4, 5, 5]), expected);
}

#[test]
fn a_write_changes_its_place_and_later_reads() {
    let body = "%6 i64[v0] = flip 0 %0; %7 i64[2] = slice 0 0 1 %6; %8 i64[2] = slice 0 1 1 %0;
        %9 i64[v0] = write %7 %8; output %0; output %9";
    let evaluation = call(body, &[1, 2, 3, 4]).unwrap();
    assert_eq!(evaluation.outputs, [vector(&[1, 2, 3, 4]), vector(&[1, 2, 3, 2])]);
    assert_eq!(evaluation.arguments, [vector(&[1, 2, 3, 2])]);
}

#[test]
fn only_a_needed_fault_must_be_reported() {
    let faults = |rest: &str, x: &[i64]| {
        let evaluation = call(&format!("%6 bool[v0] = ne %0 %5; %7 i64[v0] = check 0 %0 %6; {rest}"), x);
        evaluation
            .map(|evaluation| {
                (Vec::from_iter(evaluation.faults.iter().map(|fault| fault.number)), evaluation.must_fail)
            })
            .unwrap()
    };
    let first = "%8 i64[1] = slice 0 0 1 %7; output %8";
    assert_eq!(faults(first, &[1, 2]), (vec![], false));
    assert_eq!(faults(first, &[1, 0]), (vec![0], false));
    assert_eq!(faults(first, &[0, 1]), (vec![0], true));
    assert_eq!(faults("%8 i64[v0] = where %6 %7 %5; output %8", &[0]), (vec![0], false));
    assert_eq!(faults("%8 i64[v0] = write %0 %7", &[0]), (vec![0], true));
    let best = "%8 i64 = at %7 %2 %3; %9 i64 = reduce argmax %8 %3; output %9";
    assert_eq!((faults(best, &[0]), faults(best, &[0, 1])), ((vec![0], false), (vec![0], true)));
    assert_eq!(faults("output %0", &[0]), (vec![], false));
}

#[test]
fn calls_are_checked_on_entry() {
    assert_eq!(call("output %0", &[0; 10]), Err(EvalError::Refused("10 is over 9".to_owned())));
    let function = Function::from_text(PRELUDE).unwrap();
    for arguments in [vec![], vec![Scalar::bool(true).into()], vec![Array { shape: vec![3], ..vector(&[1]) }]]
    {
        assert!(matches!(function.evaluate(&arguments, &[]), Err(EvalError::Refused(_))));
    }
}

#[test]
fn broken_graphs_are_caught() {
    let cases = [
        ("%6 i64 = at %0 %2 %1; output %6", "under a true gate"),
        // The loop round the access is empty, but the access does not mention its index.
        (
            "%6 i64 = index 1 %5; %7 i64 = at %0 %2 %1; %8 i64 = reduce sum %7 %6; output %8",
            "under a true gate",
        ),
        ("%6 i64[2] = scatter_add %3 %2 %4 %3; output %6", "under a true gate"),
        ("%6 i64[2] = slice 0 1 1 %0; output %6", "out of bounds"),
        ("%6 i64 = const 4294967296; %7 i64 = mul %6 %6; %8 i64 = at %0 %2 %7; output %8", "wraps"),
        ("%6 i64 = add %1 %2; output %6", "does not follow"),
        ("%6 i64[3] = neg %0; output %6", "does not follow"),
        ("%6 i64[v0-3] = slice 0 0 1 %0; output %6", "impossible size"),
        ("output %4", "free index"),
        ("%6 i64[v0] = write %0 %5; %7 i64[v0] = write %0 %1", "latest value"),
        (
            "%6 i64 = index 1 %1; %7 i64 = reduce sum %6 %3; %8 i64 = reduce sum %7 %3 %6; output %8",
            "inside itself",
        ),
    ];
    for (body, reason) in cases {
        assert!(
            matches!(call(body, &[1, 2]), Err(EvalError::Invalid(why)) if why.contains(reason)),
            "{body}"
        );
    }
}

#[test]
fn the_verifier_sees_what_is_wrong_at_other_sizes() {
    let verify = |body: &str| function(body).verify();
    assert_eq!(verify("%6 i64[v0] = neg %0; output %6"), Ok(()));
    // Each is right for a vector of two elements.
    for body in
        ["%6 i64[2] = neg %0", "%6 i64[2] = tensor %4 %3", "%6 i64[2] = flip 0 %0", "%6 i64[3,2] = expand %0"]
    {
        assert!(verify(body).is_err_and(|why| why.contains("%6")), "{body}");
    }
    assert!(verify("%6 i64[v0+1] = reshape %0").is_err());

    // Only a requirement could make this right.
    let reshape = "%6 i64[2] = reshape %0; output %6";
    assert_eq!((verify(reshape), outputs(reshape, &[7, 8])), (Ok(()), vec![vec![7, 8]]));
    assert!(
        matches!(call(reshape, &[7, 8, 9]), Err(EvalError::Invalid(why)) if why.contains("no requirement"))
    );
}

#[test]
fn depth_costs_no_stack() {
    let chain: String = (6..20_000).map(|id| format!("%{id} i64 = add %{} %4;", id - 1)).collect();
    assert_eq!(
        outputs(&format!("{chain} %20000 i64[v0] = tensor %19999 %3; output %20000"), &[2]),
        [[39_988]]
    );
}
