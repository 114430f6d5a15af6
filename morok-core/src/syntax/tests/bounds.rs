//! Which subscripts are proved, required or checked, and that each choice is sound.

use super::{Random, call, check_source, function};
use crate::graph::{Function, Op};

const SIGNATURE: &str = "fn f<M, N>(x: &Tensor<f32, N>, a: &Tensor<f32, M, N>, bytes: &Tensor<u8, N>, \
                         at: &Tensor<i32, N>, table: &Tensor<f32, 256>, n: usize) -> f32";

fn with_body(body: &str) -> Function {
    function(&format!("{SIGNATURE} {{ {body} }}"))
}

/// Whether a function has any gate that is not constant, any requirement on a subscript, and any check.
fn costs(function: &Function) -> [bool; 3] {
    let graph = &function.graph;
    let mut reads = graph.nodes().iter().filter(|node| matches!(node.op, Op::At { .. }));
    [
        reads.any(|read| !matches!(graph[read.sources[1]].op, Op::Const(_))),
        function.requirements.iter().any(|requirement| requirement.message.contains("subscript")),
        !function.faults.is_empty(),
    ]
}

#[test]
fn proved_subscripts_cost_nothing_and_are_exact() {
    for body in [
        "sum([N], |i| x[N - 1 - i])",
        "sum([N - 2, 3], |i, k| x[i + k])",
        "sum([N / 2], |i| x[2 * i] + x[2 * i + 1])",
        "sum([(N + 1) / 2], |i| x[2 * i])",
        "sum([2 * N], |i| x[i / 2] + x[i >> 1])",
        "sum([N], |i| x[(i + 1) % N] + x[(i + N - 1) % N] + x[(i - 1).rem_euclid(N)])",
        "sum([N], |i| x[(i - 1).max(0)] + x[(i + 1).min(N - 1)] + x[(i - 3).clamp(0, N - 1)])",
        "sum([N], |i| x[if i == 0 { N - 1 } else { i - 1 }] + x[if i + 1 < N { i + 1 } else { 0 }])",
        "sum([N, N], |i, j| x[(i - j).abs()])",
        "sum([N], |i| sum([i + 1], |k| x[k] * x[i - k]))",
        "sum([M * N], |k| a[[k / N, k % N]])",
        "let flat = a.reshape([M * N]); sum([M, N], |i, j| flat[i * N + j])",
        "sum(|i| table[bytes[i]] + table[bytes[i] as usize] + table[at[i] & 255] + table[at[i].rem_euclid(256)])",
        "sum([3], |k| table[[7, 200, 0][k]])",
        "x[argmax(|j| x[j])]",
        "sum([N], |i| x[i.saturating_sub(1)] + x[(at[i] as usize).min(N - 1)])",
    ] {
        let function = with_body(body);
        assert_eq!(costs(&function), [false; 3], "{body}");
        assert!(!function.graph.nodes().iter().any(|node| node.op == Op::At { exact: false }), "{body}");
    }
}

#[test]
fn other_subscripts_cost_no_more_than_they_must() {
    for (body, expected) in [
        ("x[0] + x[N - 1] + x[n]", [false, true, false]),
        ("sum([M], |i| x[i] + x[2 * i + n] + x[i / 2])", [false, true, false]),
        ("sum([M], |i| x[3])", [true, true, false]),
        ("sum([N], |i| if i > 0 { x[i - 1] } else { 0.0 })", [true, false, false]),
        ("sum([N], |i| if i == 0 || i == N - 1 { 0.0 } else { x[i - 1] + x[i + 1] })", [true, false, false]),
        ("sum([N], |i| if at[i] >= 0 && (at[i] as i64) < N { x[at[i]] } else { 0.0 })", [true, false, false]),
        ("sum([N], |i| x.get([i + 1]).unwrap_or(1.0))", [true, false, false]),
        ("sum(|i| x[at[i]])", [true, false, true]),
        ("if n > 0 { x[5] } else { 0.0 }", [true, false, true]),
        ("sum(|i| (at[i] / 3 + at[i] % at[i].max(1)) as f32)", [false, false, false]),
        ("sum(|i| if at[i] != 0 { (7 / at[i]) as f32 } else { 0.0 })", [false, false, false]),
    ] {
        assert_eq!(costs(&with_body(body)), expected, "{body}");
    }
}

#[test]
fn usize_arithmetic_is_not_checked_in_loops() {
    for body in [
        "sum([N, N], |i, j| if j <= i && i - j < n && j + n > i { x[j] } else { 0.0 })",
        "sum([N], |i| x[(i + n) % N] + x[at[i] as usize % N] + table[(at[i] as usize * n - 1) & 255])",
        "sum([N], |i| if (at[i] as usize) < N { x[at[i] as usize] } else { 0.0 })",
        "sum([M, N], |i, j| ((i - j) * (i - j) + i * N + j) as f32 + (i * n + j - n).max(0) as f32)",
        "sum([N], |i| x.get([at[i] as usize * n - 1]).unwrap_or(0.0))",
        "let r = tensor([N], |i| i); ((r.unsqueeze(1) - r + 1 < n) as u8 as f32).sum()",
        "fold_while(usize::MAX, 0, |steps| steps < n, |steps, _| steps + 1) as f32",
    ] {
        assert_eq!(with_body(body).faults, [""; 0], "{body}");
    }
    // A subscript is its bits, whatever they would mean elsewhere.
    let graph = |body: &str| with_body(body).graph.nodes().to_vec();
    assert_eq!(graph("sum(|i| x[at[i] as usize])"), graph("sum(|i| x[at[i]])"));
    let is_unsigned = |node: &crate::graph::Node| node.elem == crate::scalar::Elem::U64;
    assert!(!graph("sum([M, 3], |i, k| x[i * n + k - n] * (k <= i) as u8 as f32)").iter().any(is_unsigned));
}

#[test]
fn an_unrolled_loop_leaves_only_its_tightest_requirement() {
    let function =
        function("fn f<N>(x: &Tensor<f32, N>) -> f32 { let mut s = 0.0; for k in 0..3 { s += x[k]; } s }");
    assert_eq!(function.requirements.len(), 1);
    assert_eq!(call(&function, &[(&[3], &[1.0, 2.0, 4.0])]), Ok(vec![vec![7.0]]));
    let error = call(&function, &[(&[2], &[1.0, 2.0])]).unwrap_err();
    assert!(error.contains("reaches 2 on axis 0 of `x`, whose size is 2"), "{error}");
}

/// The values of `i`, `j`, `M`, `N` and `s`.
type Point = [i64; 5];

/// Source text, and the same in Rust. The value is `None` where the source fails.
type Term = (String, Box<dyn Fn(Point) -> Option<i64>>);

fn term(random: &mut Random, depth: usize) -> Term {
    if depth == 0 || random.below(5) == 0 {
        let (variable, constant) = (random.below(7), [0, 1, 1, 2, 3, -1, i64::MAX][random.below(7)]);
        return match ["i", "j", "M", "N", "s"].get(variable) {
            Some(name) => ((*name).to_owned(), Box::new(move |point| Some(point[variable]))),
            None => (format!("({constant}i64)"), Box::new(move |_| Some(constant))),
        };
    }
    let ((left, a), (right, b)) = (term(random, depth - 1), term(random, depth - 1));
    type Operation = fn(i64, i64) -> Option<i64>;
    let operations: [(&str, Operation); 16] = [
        ("(A + B)", |a, b| Some(a.wrapping_add(b))),
        ("(B + A)", |a, b| Some(a.wrapping_add(b))),
        ("(A - B)", |a, b| Some(a.wrapping_sub(b))),
        ("(B - A)", |a, b| Some(b.wrapping_sub(a))),
        ("(A * B)", |a, b| Some(a.wrapping_mul(b))),
        ("(A / B)", |a, b| (b != 0).then(|| a.wrapping_div(b))),
        ("(A % B)", |a, b| (b != 0).then(|| a.wrapping_rem(b))),
        ("A.div_euclid(B)", |a, b| (b != 0).then(|| a.wrapping_div_euclid(b))),
        ("A.rem_euclid(B)", |a, b| (b != 0).then(|| a.wrapping_rem_euclid(b))),
        ("A.min(B)", |a, b| Some(a.min(b))),
        ("A.max(B)", |a, b| Some(a.max(b))),
        ("(A & B)", |a, b| Some(a & b)),
        ("(A >> B)", |a, b| Some(a.wrapping_shr(b as u32))),
        ("(A - B).abs()", |a, b| Some(a.wrapping_sub(b).wrapping_abs())),
        ("((A - B) as u8 as i64)", |a, b| Some((a.wrapping_sub(b) as u8).into())),
        ("(if A < B { A + 1 } else { A - B })", |a, b| Some(if a < b { a + 1 } else { a.wrapping_sub(b) })),
    ];
    let (text, operation) = operations[random.below(operations.len())];
    (text.replace('A', &left).replace('B', &right), Box::new(move |point| operation(a(point)?, b(point)?)))
}

#[test]
fn random_subscripts_fail_exactly_when_plain_loops_do() {
    let mut random = Random(1);
    let data: Vec<f64> = (0..4).map(|n| f64::from(1 << (4 * n))).collect();
    for _ in 0..1000 {
        let (text, subscript) = term(&mut random, 3);
        let ((low, a), (high, b)) = (term(&mut random, 1), term(&mut random, 1));
        let is_guarded = random.below(3) == 0;
        let read = if is_guarded {
            format!("if {low} < {high} {{ x[{text}] }} else {{ 0.0 }}")
        } else {
            format!("x[{text}]")
        };
        let source =
            format!("fn f<N>(x: &Tensor<f64, N>, M: usize, s: i64) -> f64 {{ sum([M, N], |i, j| {read}) }}");
        let function = check_source(&source).map(|mut functions| functions.remove(0));
        for (m, n, s) in
            [(0, 0, 0), (0, 3, 1), (2, 0, 1), (1, 1, 0), (1, 4, 2), (2, 3, -1), (3, 3, 1), (3, 2, 5)]
        {
            let term = |point| match is_guarded && a(point)? >= b(point)? {
                true => Some(0.0),
                false => data[..n as usize].get(usize::try_from(subscript(point)?).ok()?).copied(),
            };
            let expected: Option<f64> = (0..m * n).map(|k| term([k / n, k % n, m, n, s])).sum();
            let found = match &function {
                Ok(function) => call(
                    function,
                    &[(&[n as usize], &data[..n as usize]), (&[], &[m as f64]), (&[], &[s as f64])],
                ),
                Err(_) if m * n == 0 => continue,
                Err(error) => Err(error.clone()),
            };
            let sum = found.as_ref().ok().map(|sums| sums[0][0]);
            assert_eq!(sum, expected, "{source}\nM = {m}, N = {n}, s = {s}: {found:?}");
        }
    }
}
