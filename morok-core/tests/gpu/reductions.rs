//! Threads and teams: element-wise kernels, reductions, rows of scratch, scans, scatters and faults.

use morok_core::ir::evaluate::size;
use morok_core::{Gpu, gpu};

use crate::support::{Sizes, case};

const SOFTMAX: &str = "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> { x.softmax(-1) }";
const ROW_SUMS: &str = "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M> { x.sum_axis(1) }";
const COLUMN_SUMS: &str = "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, N> { x.sum_axis(0) }";

#[test]
fn elements_move_in_the_widest_accesses_that_are_aligned() {
    for (elem, sizes, widest) in [
        ("f32", [5, 64], 16),
        ("f32", [5, 62], 8),
        ("f32", [5, 61], 4),
        ("u8", [3, 48], 16),
        ("bf16", [3, 24], 16),
        ("f64", [3, 8], 16),
    ] {
        let source = format!(
            "fn f<M, N>(x: &Tensor<{elem}, M, N>, y: &Tensor<{elem}, N>) -> Tensor<{elem}, M, N> {{ x + y.flip(0) }}"
        );
        case(&source, &sizes).shows(&[&format!("widest access: {widest} bytes")]).runs_every_way();
    }
}

#[test]
fn empty_tensors_launch_nothing_or_give_identities() {
    for source in [SOFTMAX, ROW_SUMS, COLUMN_SUMS] {
        case(source, &[0, 5]).runs_every_way();
        case(source, &[5, 0]).runs_every_way();
    }
}

#[test]
fn a_grid_stays_within_its_limit() {
    let case = case("fn f<N>(x: &Tensor<u8, N>) -> Tensor<u8, N> { x + 1 }", &[1 << 47]);
    for sizes in [Sizes::Exact, Sizes::Unknown] {
        let program = case.compile(Gpu::SM80, sizes);
        assert!((1..=Gpu::MOST_BLOCKS).contains(&size(
            &program.ir,
            program.launches[0].kernel.tasks,
            &[1 << 47]
        )));
    }
}

#[test]
fn a_row_that_fits_in_registers_is_read_once() {
    let case = case(SOFTMAX, &[32768, 1024]);
    case.shows(&["shuffles", "shared memory: 0 bytes"]);
    assert_eq!(case.text().matches("*(const uint4*)").count(), 1024 / 32 / 4);
}

#[test]
fn teams_of_every_size_share_rows() {
    for sizes in [[70, 3], [9, 20], [5, 33], [3, 256], [2, 1500]] {
        case(SOFTMAX, &sizes).runs_every_way();
        case(ROW_SUMS, &sizes).runs();
    }
}

#[test]
fn neighbouring_threads_take_neighbouring_columns() {
    case(COLUMN_SUMS, &[8192, 8192]).shows(&["in chunks", "widest access: 16 bytes"]);
    for sizes in [[100, 70], [900, 32], [300, 3]] {
        case(COLUMN_SUMS, &sizes).runs_every_way();
    }
}

#[test]
fn a_long_reduction_takes_two_passes() {
    case("fn f<N>(x: &Tensor<f64, N>) -> (f64, f64) { (x.sum(), (x * x).sum()) }", &[25_003])
        .shows(&["in chunks"])
        .runs_every_way();
    case("fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> { x - x.max_keepdim(1) }", &[1, 24_600])
        .shows(&["in chunks"])
        .runs();
}

#[test]
fn the_first_best_position_wins_however_the_terms_are_shared() {
    let rows = "fn f<M, N>(x: &Tensor<f32, M, N>) -> (Tensor<i64, M>, Tensor<i64, N>) { (x.argmax_axis(1), x.argmin_axis(0)) }";
    case(rows, &[90, 130]).runs_every_way();
    case("fn f<N>(x: &Tensor<i32, N>) -> i64 { argmax(|k| if k > 17000 { x[k] } else { -9 }) }", &[25_000])
        .runs();
}

#[test]
fn a_short_axis_shares_its_work() {
    let source = "fn f<N>(p: &Tensor<f32, 3, N>) -> Tensor<f32, 3, N> {
        let d = tensor(|a, i, j| p[[a, j]] - p[[a, i]]);
        (d / ((d * d).sum_axis(0) + 1.0).sqrt()).sum_axis(-1)
    }";
    assert_eq!(case(source, &[16384]).text().matches("sqrt_rn").count(), 4);
    case(source, &[40]).runs_every_way();
}

#[test]
fn rows_of_scratch_are_shared_or_private() {
    let shared = "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        let e = x.exp().tanh();
        tensor([M, N], |i, j| e[[i, j]] * e[[i, N - 1 - j]] + sum(|k| e[[i, k]]))
    }";
    case(shared, &[5, 70]).shows(&["!shared memory: 0 bytes"]).runs_every_way();
    let private = "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M> {
        tensor([M], |i| scan([N], || 0.0, |a, t| a * 0.5 + x[[i, t]]).max())
    }";
    for sizes in [[70, 9], [40, 300]] {
        case(private, &sizes).runs_every_way();
    }
}

#[test]
fn one_member_updates_a_row_in_place() {
    case("fn f<M, N>(y: &mut Tensor<f32, M>, x: &Tensor<f32, M, N>) { *y += x.sum_axis(1); }", &[5, 200])
        .shows(&["share each"])
        .runs_every_way();
    case(
        "fn f<M, N>(y: &mut Tensor<i32, M>, x: &Tensor<i32, M, N>) { *y = x.sum_axis(1) / (y * y + 1); }",
        &[5, 200],
    )
    .runs();
}

#[test]
fn writes_that_share_a_loop_see_the_old_values() {
    let step = "fn f<M, N>(m: &mut Tensor<f32, M, N>, w: &mut Tensor<f32, M, N>, g: &Tensor<f32, M, N>) {
        *m = m * 0.5 + g + w;
        *w += m;
    }";
    case(step, &[5, 24])
        .shows(&["in the same loop", "!atomicAdd", "widest access: 16 bytes"])
        .runs_every_way();
    case(&step.replace("+ g", "+ g.sum_keepdim(1)"), &[5, 72])
        .shows(&["in the same loop", "share each"])
        .runs_every_way();
    let rows = "fn f<M, N>(a: &mut Tensor<f32, M>, b: &mut Tensor<f32, M>, x: &Tensor<f32, M, N>) {
        *a = b + x.sum_axis(1);
        *b += a;
    }";
    case(rows, &[5, 72]).shows(&["in the same loop", "share each"]).runs_every_way();
}

#[test]
fn faults_leave_no_thread_waiting_and_are_undone() {
    let gather = "fn f<M, N, K>(y: &mut Tensor<f32, M>, at: &Tensor<u32, M, N>, x: &Tensor<f32, K>) {
        *y += tensor(|i| sum(|k| x[at[[i, k]]]));
    }";
    for length in [6, 7] {
        case(gather, &[3, 300, length]).shows(&["__syncthreads", "atomicMin", "!return;"]).runs_every_way();
    }
    let endless = "fn f<M, K>(n: &Tensor<u32, M>, x: &Tensor<f32, K>) -> Tensor<f32, M> {
        tensor(|i| sum([n[i] as i64 * 8], |k| x[k]))
    }";
    for length in [20, 48] {
        case(endless, &[40, length]).shows(&["return;"]).runs_every_way();
    }
    let program = case(gather, &[3, 300, 6]).compile(Gpu::SM80, Sizes::Exact);
    let has_fault = |launch: &morok_core::CompiledKernel| {
        launch.kernel.parameters(&program.ir).contains(&gpu::Parameter::Fault)
    };
    assert_eq!(program.launches.iter().map(has_fault).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn scans_of_integers_are_parallel_and_those_of_floats_keep_their_order() {
    let source = |elem: &str| {
        format!("fn f<M, N>(x: &Tensor<{elem}, M, N>) -> Tensor<{elem}, M, N> {{ x.cumsum(1) }}")
    };
    case(&source("i32"), &[5, 300]).shows(&["a warp scans"]).runs_every_way();
    case(&source("u8"), &[2, 9000]).shows(&["totals of the chunks"]).runs_every_way();
    case(&source("f32"), &[5, 300]).shows(&["keeps its order", "widest access: 16 bytes"]).runs_every_way();
    case(&format!("#[morok(fast_math)] {}", source("f32")), &[1, 131]).shows(&["a warp scans"]).runs();
}

#[test]
fn a_histogram_is_first_made_in_shared_memory() {
    for elem in ["f32", "i32"] {
        let source = format!(
            "fn f<N>(bin: &Tensor<u32, N>, x: &Tensor<{elem}, N>) -> Tensor<{elem}, 7, 50> {{
                scatter_add([7, 50], |n| ([bin[n] as i64, n % 50], x[n]))
            }}"
        );
        case(&source, &[1 << 20]).shows(&["own 350 places"]);
        case(&source, &[9000]).runs_on(&[(Gpu::SM80, Sizes::Huge)]);
    }
}

#[test]
fn terms_with_long_loops_are_rows_of_a_kernel() {
    let source = "fn f<M, N>(x: &Tensor<f32, M, N>, y: &Tensor<u32, M>) -> f32 {
        let l = x.log_softmax(-1);
        -mean(|i| l[[i, y[i]]])
    }";
    case(source, &[40, 300]).shows(&["stores the terms"]).runs_every_way();
    case(source, &[4, 8]).shows(&["!stores the terms"]);
    let source = "fn f<M, N>(x: &Tensor<f32, M, N>) -> i64 { argmax(|i| sum(|j| x[[i, j]] * x[[i, j]])) }";
    case(source, &[70, 700]).shows(&["stores the terms"]).runs_every_way();
}

#[test]
fn a_row_with_a_bound_is_read_once() {
    let source = "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> { x.softmax(-1) }";
    case(source, &[9, 200]).runs_as((Gpu::SM80, Sizes::Bounded), &["!loop over", "!reduce over axis"]);
}

#[test]
fn a_scatter_adds_atomically() {
    for elem in ["f32", "i64", "u8"] {
        let source = format!(
            "fn f<N>(bin: &Tensor<u32, N>, x: &Tensor<{elem}, N>) -> Tensor<{elem}, 7> {{ scatter_add([7], |n| ([bin[n]], x[n])) }}"
        );
        case(&source, &[700]).shows(&["atomicAdd"]).runs_every_way();
        case(&source, &[700]).runs_as((Gpu::SM80, Sizes::Huge), &["in shared memory first"]);
        let fast = case(&format!("#[morok(fast_math)] {source}"), &[700]);
        fast.shows(&["!fixed point"]).runs().runs_as((Gpu::SM80, Sizes::Huge), &["in shared memory first"]);
    }
    case("fn f<N>(x: &Tensor<f32, N>) -> Tensor<i32, 2> { scatter_add([2], [N], |n| ([1], 1)) }", &[300])
        .runs_every_way();
}
