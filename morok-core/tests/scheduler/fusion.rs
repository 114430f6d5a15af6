//! Which loops are fused, and which bodies split.

use crate::check::Case;

fn list(count: usize, item: impl Fn(usize) -> String, between: &str) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(between)
}

#[test]
fn many_outputs_are_one_kernel_of_several_loops() {
    let case = Case::new(&format!(
        "fn f<M, N>(a: &Tensor<f32, M, N>, b: &Tensor<f32, N>) -> ({}) {{ let e = (a + b).exp(); ({}) }}",
        list(10, |_| "Tensor<f32, M, N>".into(), ", "),
        list(10, |at| format!("e * {at}.5 + a"), ", ")
    ));
    case.check("streams exceed the budget", &[&[2, 11], &[1, 1030], &[0, 0]]);
    let plan = case.plan(&[100, 5000]);
    assert!(plan.kernels == 1 && plan.text.contains("2 read and 10 write streams"), "{}", plan.text);
}

#[test]
fn many_inputs_are_added_a_few_at_a_time() {
    Case::new(&format!(
        "fn f<N>({}) -> Tensor<f32, N> {{ {} }}",
        list(20, |at| format!("a{at}: &Tensor<f32, N>"), ", "),
        list(20, |at| format!("a{at}"), " - ")
    ))
    .check("20 read and 1 write streams", &[&[11], &[1030]]);
}

#[test]
fn a_serial_part_leaves_the_rest_its_vectors() {
    let bodies = [
        ("a fold", "Tensor<f32, N>", "scan([N], || 0.0, |level, t| level * 0.5 + x[t].tanh())"),
        ("a fold", "(f32, f32)", "fold(N, (0.0, 1.0), |(a, b), t| (b * 0.25 + x[t].sin(), a * 0.5))"),
        (
            "a scatter",
            "Tensor<f32, 80>",
            "scatter_add([80], |n| ([((x[n].abs() + 1.0).ln() * 3.0) as i64], x[n].exp()))",
        ),
        ("an inner loop", "Tensor<f32, N>", "tensor([N], |i| sum([x[i] as i64], |k| x[(i + k) % N]).gelu())"),
    ];
    for (part, result, body) in bodies {
        Case::new(&format!("#[morok(threads = 1, schedule = \"v1 reshape=on\")] fn f<N>(x: &Tensor<f32, N>) -> {result} {{ {body} }}"))
            .check(&format!("since {part} would keep the rest"), &[&[11], &[0], &[1], &[1030]]);
    }
}

#[test]
fn writes_to_several_parameters_share_a_loop() {
    let case = Case::new(
        "fn f<N>(p: &mut Tensor<f32, N>, m: &mut Tensor<f32, N>, v: &mut Tensor<f32, N>, g: &Tensor<f32, N>) {
            *m = 0.5 * m + g + p;
            *v = 0.25 * v.abs() + g * g;
            *p -= m / (v.sqrt() + 1.0);
        }",
    );
    case.check("in the same loop", &[&[37], &[0]]);
    assert_eq!(case.plan(&[5000]).kernels, 1);
}

#[test]
fn writes_that_share_a_loop_see_the_right_values_and_are_undone_together() {
    let bodies = [
        "*a = a + b; *b = a * b; let old = a * 2; *a = b.flip(0); old + a",
        "*a = a + b.flip(0); *b = a / (b * b + 1); a + b",
        "let old = a * 3; *a = b + 1; *b = old + a; a - b",
        "*a = a + b; *b = a.flip(0) + b; a - b",
        "*a = a + b; *b = b + a.sum(); a - b",
        "*a = a + b; *b = (a + 1) / b; a - b",
    ];
    for body in bodies {
        Case::new(&format!(
            "fn f<N>(a: &mut Tensor<i32, N>, b: &mut Tensor<i32, N>) -> Tensor<i32, N> {{ {body} }}"
        ))
        .check("in place", &[&[37], &[1]]);
    }
}

#[test]
fn a_kernel_that_is_full_of_loops_leaves_the_rest_to_others() {
    let bodies = [
        "let mut v = x; for _ in 0..40 { v = (v - v.max_keepdim(1)).abs() + x; } v",
        "x * tensor(|j| { let mut s = 0.0; for _ in 0..2 { for _ in 0..35 { s = max(|i| x[[i, j]] - s); } } s })",
    ];
    for body in bodies {
        let case = Case::new(&format!("fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {{ {body} }}"));
        case.check("has many loops already", &[&[3, 9]]);
    }
}
