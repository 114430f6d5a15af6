//! What bodies mean, where that takes the front end more than translation.

use proc_macro2::{Delimiter, Group};
use quote::quote;

use super::{call, function};
use crate::graph::{EvalError, Op, VarKind};
use crate::scalar::{Elem, Scalar};
use crate::syntax::{Conversion, check};

const X: (&[usize], &[f64]) = (&[4], &[1.0, 2.0, 3.0, 4.0]);

/// The result of a body for `x = [1, 2, 3, 4]`, `d = [2, 0, 1, 0]` and `n = 2`.
#[track_caller]
fn run(result: &str, body: &str) -> Result<Vec<f64>, String> {
    let source =
        format!("fn f<N>(x: &Tensor<f32, N>, d: &Tensor<i32, N>, n: usize) -> {result} {{ {body} }}");
    call(&function(&source), &[X, (&[4], &[2.0, 0.0, 1.0, 0.0]), (&[], &[2.0])])
        .map(|results| results.concat())
}

#[track_caller]
fn gives(result: &str, body: &str, expected: &[f64]) {
    assert_eq!(run(result, body), Ok(expected.to_vec()), "{body}");
}

#[test]
fn literals_take_their_types_from_later_uses() {
    gives("f32", "let mut acc = 0.1; acc += x[0]; acc", &[f64::from(0.1f32 + 1.0)]);
    gives(
        "f64",
        "let a = 0.1; let b = a * 3.0; let c = b as f64; let _ = x * a; c",
        &[f64::from(0.1f32 * 3.0)],
    );
    gives("i64", "let big = 1 << 40; let t = big + 1; t + N", &[(1u64 << 40) as f64 + 5.0]);
    gives("(f32, u8)", "fold(N, (0.0, 250), |(s, c), k| (s + x[k], c + 2))", &[10.0, 2.0]);
    gives("f64", "(2147483647 + 1) as f64 + 3000000000 as i64 as f64", &[3e9 - 2f64.powi(31)]);
    gives("i32", "let mut s = 0; for k in 0..3 { s += d[k] * k; } s", &[2.0]);
    gives(
        "f32",
        "let mut s = 0.0; for k in (1..=3).rev().step_by(2) { s = s * 100.0 + x[k].powi(k); } s",
        &[6402.0],
    );
}

#[test]
fn extents_come_from_subscripts_anywhere_in_the_body() {
    gives("Tensor<f32, N>", "tensor(|i| x[(i + 1) % N] - x[i])", &[1.0, 1.0, 1.0, -3.0]);
    gives("f32", "let at = |k| x[k]; sum(|i| { let j = i; at(j as usize) })", &[10.0]);
    gives("f32", "sum(|i| { let y = x.narrow(0, 1, 2); y[i] })", &[5.0]);
    gives("Tensor<f32, n>", "(tensor(|i| i as f32) + 1.0).recip()", &[1.0, 0.5]);
    gives(
        "Tensor<f32, 2>",
        "tensor(|i| { let mut s = 0.0; for p in 0..3 { s += x[i + p]; } s })",
        &[6.0, 9.0],
    );
}

#[test]
fn select_guards_what_is_element_by_element() {
    let expected = [3.0, -1.0, 6.0, -1.0];
    gives("Tensor<i32, N>", "select(d != 0, 6 / d, -1)", &expected);
    gives("Tensor<i32, N>", "select(d == 0, -1, { let q = 12 / d; q / 2 })", &expected);
    gives("Tensor<i32, N>", "select(d != 0, d.map(|v| 6 / v), -1)", &expected);
    gives("Tensor<i32, N>", "select(d != 0, select(6 / d > 0, 6 / d, 1 / d[1]), -1)", &expected);
    gives(
        "Tensor<i32, N>",
        "select(d != 0, tensor(|i| sum([2], |k| 3 / d[i] + k as i32)), -1)",
        &[3.0, -1.0, 7.0, -1.0],
    );
    gives(
        "Tensor<i32, 2, N>",
        "select((d != 0).broadcast([2, N]), 6 / d, -1)",
        &[expected, expected].concat(),
    );
    gives("Tensor<bool, N>", "d != 0 && 6 / d > 3", &[0.0, 0.0, 1.0, 0.0]);
    gives("Tensor<i32, N>", "select(d > 5, (6 / d).sum(), d)", &[2.0, 0.0, 1.0, 0.0]);
    for body in
        ["select(d != 1, 6 / d, 0)", "select(d != 0, (6 / d).flip(0), 0)", "select(d != 0, (6 / d).sum(), 0)"]
    {
        let message = run("Tensor<i32, N>", body).unwrap_err();
        assert!(
            message.starts_with("integer division by zero: the dividend is 6, at line 1"),
            "{body}: {message}"
        );
    }
}

#[test]
fn code_that_is_not_reached_raises_nothing() {
    gives("f32", "sum([n - 2], |k| x[100] + (1 / d[1]) as f32)", &[0.0]);
    gives("f32", "sum([d[1]], |k| x[100])", &[0.0]);
    gives("f32", "if n > 2 { x.narrow(0, 3, n).sum() } else { 7.0 }", &[7.0]);
    gives(
        "f32",
        "let mut s = 0.0; for k in 0..2 { if k > 0 { s += tensor([k - 1], |i| x[i]).sum() + x[k - 1]; } } s",
        &[1.0],
    );
    gives("i64", "fold_while(100, 0, |at| at < N && x[at] < 9.0, |at, _| at + 1)", &[4.0]);
    gives("i64", "if n > 2 { argmax([n - 2], |k| x[k]) } else { 5 }", &[5.0]);
    assert!(run("i64", "argmax([n - 2], |k| x[k])").unwrap_err().contains("nothing to choose from"));
    assert!(
        run("f32", "if n == 2 { x.narrow(0, 3, n).sum() } else { 7.0 }")
            .unwrap_err()
            .contains("out of bounds")
    );
}

#[test]
fn variables_keep_what_the_branch_taken_assigned() {
    let body = "let (mut a, mut b) = (1, 2); if n > 5 { a = 7; } else if n > 1 { (a, b) = (b, a); b += 10; } else { b = 0; } (a, b)";
    gives("(i32, i32)", body, &[2.0, 11.0]);
    gives("f32", "let mut a = 1.0; let f = move |v| v + a; a = 5.0; f(a)", &[6.0]);
    gives("[f32; 3]", "let mut t = [0.0; 3]; t[d[0]] = 5.0; t[0] += x[3]; t", &[4.0, 0.0, 5.0]);
    gives("Tensor<f32, N>", "let mut t = x; *t.flip(0).step_by(0, 2) *= 10.0; t", &[1.0, 20.0, 3.0, 40.0]);
    gives("f32", "let dot = |g| sum([N], |k| g(k) * x[k]); dot(|i| dot(|j| (i == j) as f32))", &[30.0]);
    gives("Tensor<f32, N>", "let f = |v| if v > 2.0 { v } else { -v }; f(x)", &[-1.0, -2.0, 3.0, 4.0]);
}

#[test]
fn views_may_start_at_an_index_or_an_element() {
    gives("Tensor<f32, 3>", "tensor([3], |i| x.narrow(0, i, 2).sum())", &[3.0, 5.0, 7.0]);
    gives("Tensor<f32, 2>", "x.narrow(0, d[0], 2)", &[3.0, 4.0]);
    gives("Tensor<f32, 2>", "tensor([2], |i| x.pad([(i, 1 - i)], 9.0)[0])", &[1.0, 9.0]);
    assert!(run("Tensor<f32, 3>", "x.narrow(0, d[0], 3)").is_err());
}

#[test]
fn writes_see_old_values_and_later_reads_see_new_ones() {
    let write = |body: &str| {
        let source = format!(
            "fn add<K>(t: &mut Tensor<f32, K>, v: f32) {{ *t += v; }}
             fn f<N>(y: &mut Tensor<f32, N>, n: usize, at: &Tensor<i32>) -> f32 {{ {body} }}"
        );
        call(&function(&source), &[X, (&[], &[2.0]), (&[], &[3.0])]).map(|results| results.concat())
    };
    assert_eq!(
        write("let old = y; *y = y.flip(0); old[0] + 10.0 * y[0]"),
        Ok(vec![41.0, 4.0, 3.0, 2.0, 1.0])
    );
    assert_eq!(
        write("add(&mut y.narrow(0, n, 2), 10.0); add(y, 1.0); y[3]"),
        Ok(vec![15.0, 2.0, 3.0, 14.0, 15.0])
    );
    assert_eq!(
        write("if n > 2 { *y.narrow(0, 9, 1) = 0.0; } else { y[at] = 7.0; } 0.0"),
        Ok(vec![0.0, 1.0, 2.0, 3.0, 7.0])
    );
    assert_eq!(write("if n > 0 { if false { *y = y[99]; } } 0.0"), Ok(vec![0.0, 1.0, 2.0, 3.0, 4.0]));
    assert!(write("*y.narrow(0, at, 2) = 0.0; 0.0").is_err());
}

#[test]
fn expanded_methods_agree_with_std() {
    gives(
        "Tensor<i32, N>",
        "(d + 3).pow((d * 10) as u32)",
        &[5i32.wrapping_pow(20).into(), 1.0, 4f64.powi(10), 1.0],
    );
    gives(
        "(u32, u8, u8)",
        "(40u8.trailing_zeros(), 3u8.rotate_right(1), 3u8.wrapping_neg())",
        &[3.0, 129.0, 253.0],
    );
    gives("f32", "(x[0] * 1e20).powi(-2)", &[f64::from(f64::from(1e20f32).powi(-2) as f32)]);
    gives("(i64, i64, i64)", "(-d[0] as usize, -x[0] as usize, u64::MAX as usize)", &[-2.0, 0.0, -1.0]);
    gives(
        "(f32, f32, f32)",
        "(f32::EPSILON, f32::MIN, f16::MAX as f32)",
        &[f32::EPSILON.into(), f32::MIN.into(), 65504.0],
    );
    gives("Tensor<f32, 2>", "einsum(\"...ii\", x.reshape([1, 2, 2]).broadcast([2, 2, 2]))", &[5.0, 5.0]);
    assert!(run("f32", "x[0].clamp(x[2], x[1])").is_err());
}

#[test]
fn matmul_is_its_index_notation_and_a_repeated_reduction_is_one_node() {
    let expanded = |function: &_| {
        crate::transform::transform(function, &crate::Target::AVX2, None).unwrap().graph.clone()
    };
    let product = |body: &str| {
        let whole = function(&format!(
            "fn f<M, K, N>(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, N>) -> Tensor<f32, M, N> {{ {body} }}"
        ));
        let graph = expanded(&whole);
        // Where the gate and the sizes come among the nodes means nothing.
        let nodes = graph.nodes().iter().filter(|node| !matches!(node.op, Op::Const(_) | Op::Size(_)));
        nodes
            .map(|node| {
                (node.op.clone(), node.sources.iter().map(|&source| graph[source].op.clone()).collect())
            })
            .collect::<Vec<(Op, Vec<Op>)>>()
    };
    assert_eq!(product("a.matmul(b)"), product("tensor(|i, j| sum(|k| a[[i, k]] * b[[k, j]]))"));
    assert_eq!(product("a.matmul(b)"), product("einsum(\"ik,kj->ij\", a, b)"));
    let twice = function("fn f<N>(x: &Tensor<f32, N>) -> f32 { x.sum() * x.mean() + x.sum_axis(0) }");
    assert_eq!(expanded(&twice).nodes().iter().filter(|node| matches!(node.op, Op::Reduce(_))).count(), 1);
}

#[test]
fn outside_constants_are_typed_from_their_uses() {
    let block = check(quote! {
        const HALF: usize = LEN / 2;
        const FIRST: f32 = TABLE[0];
        fn f(x: &Tensor<f32, LEN>) -> f32 { x[HALF + SKIP] * EPS + COUNT as f32 + x[LEN - 1] + FIRST }
    });
    let kernel = &block.kernels[0];
    let vars = &kernel.function.as_ref().unwrap().vars;
    let found: Vec<_> = kernel
        .constants
        .iter()
        .map(|constant| (&*vars[constant.var].name, vars[constant.var].elem, constant.conversion))
        .collect();
    let expected = [
        ("LEN", Elem::I64, Conversion::Size),
        ("HALF", Elem::I64, Conversion::Size),
        ("SKIP", Elem::I64, Conversion::Integer),
        ("EPS", Elem::F32, Conversion::Exact),
        ("COUNT", Elem::F32, Conversion::Cast),
        ("FIRST", Elem::F32, Conversion::Exact),
    ];
    assert_eq!(found, expected);
    assert_eq!(vars[0].kind, VarKind::ConstSize);
}

#[test]
fn a_function_can_stand_for_a_closure() {
    let source = "fn square(v: f32) -> f32 { v * v }
        #[morok(helper)]
        fn bump<N>(y: &mut Tensor<f32, N>, (a, b): (f32, f32),) { *y += a * b; }
        fn f<N>(x: &mut Tensor<f32, N>) -> (Tensor<f32, N>, Tensor<f32, N>) {
            let (squares, add) = (x.map(square), bump);
            add(x, (2.0, 5.0));
            (squares.map(f32::sqrt), (-squares).scan_axis(0, -9.0, f32::min))
        }";
    let expected = [[1.0, 2.0, 3.0, 4.0], [-9.0, -9.0, -9.0, -16.0], [11.0, 12.0, 13.0, 14.0]];
    assert_eq!(call(&function(source), &[X]), Ok(expected.map(Vec::from).to_vec()));
}

#[test]
fn code_that_never_runs_has_no_effect() {
    gives("f32", "let mut s = x[0]; for k in 2..2 { s += x[k - 9] + x.narrow(0, 0, 99).sum(); } s", &[1.0]);
    gives("f32", "let part = |m: usize, y: &Tensor<f32, 3>| x.narrow(0, 9, m).sum() + y[7]; x[1]", &[2.0]);
    gives("f32", "let inner = |v| v * 2.0; let outer = |v, (a, b): (f32, f32)| inner(v) + a; x[2]", &[3.0]);
    gives("f32", "let scale = { let by = |v: f32| v * x[3]; by }; scale(2.0)", &[8.0]);
}

#[test]
fn invisible_groups_keep_their_grouping() {
    let five = Group::new(Delimiter::None, quote!(2 + 3));
    let block = check(quote! {
        const C: i32 = #five * 2;
        fn f() -> (Tensor<i32, 2>, i32) { ([1, 2] * #five, C) }
    });
    assert_eq!(call(block.kernels[0].function.as_ref().unwrap(), &[]), Ok(vec![vec![5.0, 10.0], vec![10.0]]));
    assert_eq!(
        block.consts[0].to_string(),
        quote!(
            const C: i32 = (2 + 3) * 2;
        )
        .to_string()
    );
}

#[test]
fn the_rows_of_a_list_must_agree_wherever_it_is_first_used() {
    let rows = "let rows = [x, x.narrow(0, 0, n)];";
    for body in ["sum(|i, j| rows[[i, j]])", "if false { rows.max() } else { rows.sum() }"] {
        let error = run("f32", &format!("{rows} {body}")).unwrap_err();
        assert!(error.contains("has size 2 on axis 0, but must have size 4"), "{error}");
    }
}

#[test]
fn a_for_runs_over_the_upper_half_of_u64() {
    let body =
        "let mut count = 0; for k in (1u64 << 63) - 2..(1 << 63) + 3 { count += 1 + (k >> 63); } count";
    gives("u64", body, &[8.0]);
}

#[test]
fn rows_that_repeat_a_table_keep_their_values() {
    let (row, rows) = ("1, 2, 3, 4, ".repeat(100), "row, ".repeat(200));
    gives("i32", &format!("let row = [{row}]; [{rows}][[199, n]]"), &[3.0]);
}

#[test]
fn a_constant_does_not_depend_on_where_it_is_first_used() {
    let call = |items: &str, constants: &[i32]| {
        let constants: Vec<Scalar> =
            constants.iter().map(|&value| Scalar::int(Elem::I32, value.into())).collect();
        function(items).evaluate(&[], &constants).map(|done| done.outputs[0].data[0].as_int())
    };
    let halves = "const T: [i32; 2] = [A / B, A % B];
        fn f() -> i32 { sum([3], |i| if i > 0 { T[0] } else { 0 }) + T[0] + T[1] }";
    assert_eq!(call(halves, &[7, 2]), Ok(3 + 3 + 3 + 1));
    let sized = "const T: [i32; A as i32] = [1, 2]; fn f() -> i32 { sum(|i| T[i]) }";
    assert_eq!(call(sized, &[2]), Ok(3));
    assert!(matches!(call(sized, &[5]), Err(EvalError::Refused(_))));
}

#[test]
fn a_result_needs_a_subscript_only_if_the_tensor_varies_along_it() {
    for (place, must_fail) in [("k.rem_euclid(0), 1", false), ("1, k.rem_euclid(0)", true)] {
        let rows = function(&format!("fn f(k: i64) -> i32 {{ [[5, 6]; 3][[{place}]] }}"));
        let done = rows.evaluate(&[Scalar::int(Elem::I64, 7).into()], &[]).unwrap();
        assert_eq!((done.faults.len(), done.must_fail), (1, must_fail), "{place}");
    }
}
