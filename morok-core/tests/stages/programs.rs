//! Small programs through every stage, against the evaluator. Together they fire every rule, so a rule that no program
//! needs fails here.

use std::collections::BTreeSet;
use std::panic::catch_unwind;

use morok_core::{Gpu, Target};

use crate::rule_names;
use crate::support::{Sizes, case};

const INFINITY: u64 = f32::INFINITY.to_bits() as u64;

/// Each program, with the values of its sizes and scalars.
const PROGRAMS: &[(&str, &[u64])] = &[
    // Indices.
    (
        "fn f<M, N>(x: &Tensor<i32, M, N>) -> Tensor<i32, { M * N }> { x.t().reshape([M * N]).flip(0) }",
        &[3, 7],
    ),
    (
        "fn f<M, N>(x: &Tensor<i32, M, N>) -> Tensor<i32, M, N> { (x.flip(1).reshape([M * N]) + 1).reshape([M, N]) }",
        &[2, 9],
    ),
    (
        "fn f(x: &Tensor<i32, 24>) -> Tensor<i32, 23> {
            tensor([23], |i| x[i / 2 / 3] + x[i % 8 % 4] * x[(2 * i + 1) / 4] + x[(i + 24) / 24] - x[i.rem_euclid(5)]
                + if i / 4 < 2 || !(i < 20) { 1 } else { (i - 9).div_euclid(4) as i32 })
        }",
        &[],
    ),
    ("fn f(x: &Tensor<i32, 400>) -> Tensor<i32, 19> { tensor([19], |i| x[i + i * i]) }", &[]),
    // Masks, borders and tails.
    (
        "fn f<N>(x: &Tensor<i32, N>) -> Tensor<i32, N> {
            tensor([N], |i| sum([40], |k| x.get([i + k - 1]).unwrap_or(9) * k as i32))
        }",
        &[110],
    ),
    (
        "fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
            tensor([N], |i| x.get([2 * i - 3]).unwrap_or(0.0) + if i < N - 2 { x[i] } else { 0.0 })
        }",
        &[29],
    ),
    (
        "fn f<N>(x: &Tensor<i32, N>) -> (i32, i64) {
            (sum([N], |k| x.get([k - 1]).unwrap_or(7) * x.get([k + 2]).unwrap_or(5)), x.argmin())
        }",
        &[43],
    ),
    (
        "fn f<M, N, A, B>(x: &Tensor<i32, M, N>, y: &Tensor<i32, A, B>) -> Tensor<i32, A, B> {
            y + tensor([A, B], |i, j| x[[i + 1, j + 2]])
        }",
        &[4, 12, 3, 9],
    ),
    (
        "fn f<M, N>(a: &Tensor<i32, M, 5>, b: &Tensor<i32, 5, N>) -> Tensor<i32, M, N> {
            tensor([M, N], |i, j| sum(|k| a[[i, k]] * b[[k, j]]) + b.get([i - 1, j]).unwrap_or(0))
        }",
        &[7, 19],
    ),
    // Loops of no iteration, of one, and with closed forms.
    (
        "fn f<N, M>(y: &Tensor<i32, N>, x: &Tensor<i32, M>) -> Tensor<i32, M> {
            tensor([M], |j| sum([N], |k| x.broadcast([N, M])[[k, 3]] + x[k * 0 + 9] + y[k]) + x[j])
        }",
        &[0, 1],
    ),
    (
        "fn f<N>(x: &Tensor<i32, N>, at: &Tensor<i64, 5>) -> Tensor<i32, 5> {
            tensor(|i| sum(|k| if k == at[i] { x[k] } else { 0 }) + sum([N], |k| if k < i { 3 } else { 0 }))
        }",
        &[3],
    ),
    (
        "#[morok(fast_math)]
        fn f(n: i64, v: f32) -> (f32, f32) { (sum([9], |k| if k < n { v } else { 0.0 }), (n as f32 + 0.0) / 3.0) }",
        &[0, INFINITY],
    ),
    (
        "fn f<N>(n: &Tensor<u8, N>) -> Tensor<i32, N> {
            tensor(|i| fold_while(n[i] as i64, 1, |a| a < 20, |a, k| a * 2 + k as i32))
        }",
        &[11],
    ),
    // Lanes and vectors.
    ("fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, N, M> { x.t().relu() / 4.0 }", &[17, 16]),
    (
        "fn f<M, N>(x: &Tensor<f32, M, N>) -> (Tensor<i64, M>, Tensor<f32, M>) { (x.argmax_axis(1), x.sum_axis(1)) }",
        &[2, 75],
    ),
    ("fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> { x.softmax(-1) }", &[2, 19]),
    ("fn f<N>(a: &Tensor<u8, N>, b: &Tensor<u8, N>) -> Tensor<u8, N> { a.saturating_sub(b).max(b >> 1) * 3 }", &[70]),
    (
        "fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
            tensor(|i| { let p = x[i] * 1.0; p * i as f32 - p + (i % 7) as f32 })
        }",
        &[13],
    ),
    (
        "#[morok(schedule = \"v1 candidate=1\")]
        fn f<M, N>(y: &mut Tensor<f32, N>, x: &Tensor<f32, M>, at: &Tensor<u8, N>) {
            *y.flip(0) = tensor(|i| x[at[i] as usize]);
        }",
        &[256, 18],
    ),
    ("fn f<N>(x: &Tensor<f32, N>) -> Tensor<i8, N> { (x * 50.0 - x.sin().floor()) as i8 }", &[9]),
    ("fn f<N>(x: &Tensor<i32, N>) -> i32 { x.sum() + x.flip(0).narrow(0, 1, 3).prod() }", &[520]),
    // Narrow integers.
    (
        "fn f<N>(x: &Tensor<u8, N>, y: &Tensor<u8, N>) -> (Tensor<u8, N>, Tensor<i8, N>) {
            (((x as i32 + y as i32 + 1) / 2) as u8, ((x as i32 - 2 * y as i32) / 3).clamp(-99, 99) as i8)
        }",
        &[150],
    ),
    (
        "fn f<M, K, N>(a: &Tensor<i8, M, K>, b: &Tensor<u8, K, N>) -> Tensor<i32, M, N> { (a as i32).matmul(b as i32) }",
        &[7, 5, 19],
    ),
    ("fn f<N>(x: &Tensor<i32, N>, y: &Tensor<i32, N>) -> Tensor<i32, N> { x - y + y }", &[9]),
    // Logic, and checks.
    (
        "fn f<M, N>(x: &Tensor<f32, M>, at: &Tensor<i32, N>) -> Tensor<f32, N> {
            scan([N], || 0.0, |level, t| level * 0.5 + x.get([at[t] as i64]).unwrap_or(1.0))
        }",
        &[3, 9],
    ),
    (
        "fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
            select(!(x < 0.0) & !(x > 2.0), x, [1.0, 2.0, 3.0].flip(0)[0])
        }",
        &[9],
    ),
    (
        "fn f<N>(a: &Tensor<i32, N>, b: &Tensor<u8, N>) -> Tensor<i32, N> {
            tensor(|i| {
                let (p, q) = (a[i] < 0, b[i] == 2);
                let r = (!p & !q) ^ (p | !p) ^ (q & q) ^ !(a[i] <= 1);
                (if !r { -(-a[i]) } else { [4, 5, 6, 7, 8, 9, 1][b[i] as usize] }) / (b[i] as i32 + 1)
            })
        }",
        &[10],
    ),
];

#[test]
fn programs_are_right_and_fire_every_rule() {
    let ways = [
        (Target::AVX2, Sizes::Exact),
        (Target::SSE2, Sizes::Unknown),
        (Target::AVX512, Sizes::Unknown),
        (Target::TINY, Sizes::Exact),
        (Target::cuda(Gpu::SM80), Sizes::Exact),
    ];
    let mut fired = BTreeSet::new();
    for (source, vars) in PROGRAMS {
        let programs = catch_unwind(|| case(source, vars).runs_for(ways));
        for program in programs.unwrap_or_else(|_| panic!("in {source}")) {
            fired.extend(program.ir.firings.iter().flatten().map(|firing| firing.rule.to_owned()));
        }
    }
    let idle: Vec<String> = rule_names::all().difference(&fired).cloned().collect();
    assert!(idle.is_empty(), "no program fires {idle:?}");
}
