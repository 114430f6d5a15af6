//! Scatters that threads share.

use crate::check::Case;

#[test]
fn many_terms_for_few_places_add_into_copies() {
    Case::new(
        "fn f<N>(at: &Tensor<u8, N>, x: &Tensor<f32, N>) -> Tensor<f32, 5> {
            scatter_add([5], |n| ([at[n] as i64], x[n]))
        }",
    )
    .check("chunks of the terms", &[&[3001], &[0], &[7]]);
}

#[test]
fn each_thread_owns_some_of_many_places() {
    Case::new(
        "fn f<N, D>(x: &Tensor<f32, N, D>, at: &Tensor<u8, N>) -> Tensor<f32, { N + 2000 }, D> {
            scatter_add([N + 2000, D], |n, d| ([at[n] as i64 * 500 + n % 3, d], x[[n, d]]))
        }",
    )
    .check("owners of the places", &[&[300, 9], &[0, 3], &[3, 0], &[3, 1]]);
}

#[test]
fn rows_that_never_meet_are_tasks_and_a_fault_in_one_is_reported() {
    let source = |places: &str| {
        format!(
            "fn f<M, N>(at: &Tensor<u8, M, N>) -> Tensor<i32, M, {places}> {{
                scatter_add([M, {places}], |i, n| ([i, at[[i, n]] as i64], 1))
            }}"
        )
    };
    for places in ["5", "4"] {
        Case::new(&source(places)).check("shared by the pool", &[&[70, 90], &[2, 700], &[0, 3], &[3, 0]]);
    }
}

#[test]
fn a_sparse_update_goes_straight_into_its_parameter() {
    for operator in ["+=", "-="] {
        let case = Case::new(&format!(
            "fn f<V, D, N>(table: &mut Tensor<f32, V, D>, at: &Tensor<i32, N>, rows: &Tensor<f32, N, D>) {{
                *table {operator} scatter_add([V, D], |n, d| ([at[n], d], rows[[n, d]]));
            }}"
        ));
        // With three rows some subscript is out of range, and the table must then be as it was.
        case.check("before any place is changed", &[&[40, 11, 17], &[5, 1, 30], &[3, 4, 20], &[9, 3, 0]]);
        assert!(case.plan(&[50_000, 256, 1000]).scratch_bytes < 1 << 10);
    }
}

/// Simplifying an owner's test once rebuilt a read that had not been served yet.
#[test]
fn owners_skip_rows_by_a_subscript_that_is_read_in_chunks() {
    let case = Case::new(
        "fn f<M, N>(x: &Tensor<i32, M, N>, at: &Tensor<u8, M>) -> (Tensor<f32, 5>, Tensor<i32, 5>) {
            let sums = scatter_add([5], [M, N], |i, j| ([at[i]], (x[[i, j]] % 7) as f32));
            (sums, scatter_add([5], [M, N], |i, j| ([at[i]], x[[(i + 3) % M, ((-4 - j) % 4).clamp(0, N - 1)]])))
        }",
    );
    assert!(case.generic_plan(&[90, 3]).text.contains("owners of the places"));
    case.check("", &[&[90, 3], &[3, 1], &[0, 2]]);
}

#[test]
fn a_scatter_takes_its_terms_as_they_lie() {
    let case = |x: &str, result: &str, body: &str| {
        Case::new(&format!(
            "fn f<N, D>(x: &Tensor<f32, {x}>, at: &Tensor<u8, N>) -> Tensor<f32, {result}> {{ {body} }}"
        ))
    };
    let sizes: &[&[u64]] = &[&[23, 9], &[1, 6], &[0, 5]];
    case("N, D", "5, D", "scatter_add([5, D], [D, N], |d, n| ([at[n], d], x[[n, d]]))")
        .check_rule("scatter-along-memory", sizes);
    case("D, N", "D, 5", "scatter_add([D, 5], [N, D], |n, d| ([d, at[n]], x[[d, n]]))")
        .check_rule("scatter-along-memory", sizes);
    assert!(
        !case("N, D", "5", "scatter_add([5], [D, N], |d, n| ([at[n]], x[[n, d]]))")
            .uses_rule("scatter-along-memory", sizes[0])
    );
}

#[test]
fn threads_share_the_costly_terms_of_a_scatter_or_a_scan_that_they_cannot() {
    for (result, body) in [("5", "scatter_add([5], [M], |i| ([at[i]], norms[i]))"), ("M", "norms.cumsum(0)")]
    {
        let case = Case::new(&format!(
            "fn f<M, N>(x: &Tensor<f32, M, N>, at: &Tensor<u8, M>) -> Tensor<f32, {result}> {{
                let norms = tensor(|i| sum(|j| x[[i, j]].abs()));
                {body}
            }}"
        ));
        case.check("", &[&[9, 30], &[1, 30], &[0, 2]]);
        assert!(case.plan(&[1000, 10_000]).tasks > 16, "{body}");
    }
}
