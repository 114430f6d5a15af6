//! The faults that generated programs have found, each against plain Rust.

use morok::{Error, Tensor, kernel};
use morok_core::graph::{Assumptions, Known, Stride};
use morok_core::interp::Buffer;
use morok_core::{Gpu, Outline, Target, Watch, compile_verified, syntax};

use crate::rerun::rerun;

#[test]
fn rerun_on_each_back_end() {
    for (back_end, isa) in [("rust", ""), ("rust", "sse2"), ("jit", ""), ("jit", "sse2"), ("interp", "")] {
        rerun("regressions::", &[("MOROK_BACKEND", back_end), ("MOROK_ISA", isa)]);
    }
}

/// Without SSSE3, the JIT could not take three lanes from one vector and the fourth from another.
#[test]
fn lanes_are_regrouped_in_any_way() -> Result<(), Error> {
    kernel! {
        #[morok(schedule = "v1 vectors=6")]
        fn totals<N>(x: &Tensor<i32, N, 1, 1, 32>, w: &Tensor<i32, 32>) -> Tensor<i32, N, 1, 1> {
            (x + 1).matmul(w)
        }
    }
    let w: Vec<i32> = (0..32).collect();
    // The later sizes are symbolic.
    for n in [1, 2, 3, 5, 7, 50] {
        let x = Tensor::from_fn([n, 1, 1, 32], |[i, _, _, k]| (i * 7 + k * k) as i32);
        let expected: Vec<i32> =
            (0..n as i32).map(|i| (0..32).map(|k| (i * 7 + k * k + 1) * k).sum()).collect();
        assert_eq!(totals(&x, &w)?.as_slice(), expected);
    }
    Ok(())
}

/// Without AVX, the JIT compared floats straight from memory, which faults unless that is aligned.
#[test]
fn vectors_are_compared_at_any_alignment() -> Result<(), Error> {
    kernel! {
        #[morok(schedule = "v1 vectors=1")]
        fn rises<N>(x: &Tensor<f32, N>) -> Tensor<f32, { N - 1 }> {
            tensor([N - 1], |i| if x[i] < x[i + 1] { 2.0 } else { 3.0 })
        }
    }
    let x: Vec<f32> = (0..200u8).map(|i| f32::from(i % 3)).collect();
    for start in 0..4 {
        let expected: Vec<f32> = (start..199).map(|i| if i % 3 < 2 { 2.0 } else { 3.0 }).collect();
        assert_eq!(rises(&x[start..])?.as_slice(), expected);
    }
    Ok(())
}

/// A result with an axis of one element has the stride 0 there. If the size was symbolic, every thread of a tile stored
/// to that element.
#[test]
fn only_one_thread_stores_along_an_axis_without_a_stride() {
    let source = "fn pool<N>(x: &Tensor<i32, N, N>) -> Tensor<i32, { (N - 2) / 2 }, { (N - 2) / 2 }> {
        tensor([(N - 2) / 2, (N - 2) / 2], |i, j| sum([3, 3], |p, q| x[[2 * i + p, 2 * j + q]]))
    }";
    let strides = vec![None, Some(vec![Stride::Exactly(0); 2])];
    let assumptions = Assumptions { values: vec![Known::About(16)], strides, likely: Vec::new() };
    let function = syntax::check_source(source).unwrap()[0].specialised(&assumptions);
    let x: Vec<u8> = (0..25i32).flat_map(i32::to_ne_bytes).collect();
    for target in [Target::cuda(Gpu::SM80), Target::JIT_AVX2] {
        let (program, mut result) = (compile_verified(&function, &[target], None).unwrap().remove(0), [0; 4]);
        assert_eq!(program.interpret(&mut [Buffer::Read(&x), Buffer::Write(&mut result)], &[5]), Ok(()));
        assert_eq!(i32::from_ne_bytes(result), 1 + 2 + 5 + 6 + 7 + 10 + 11 + 12);
    }
}

/// A rearranged reduction that was returned twice was stored only in the second result.
#[test]
fn a_value_may_be_several_results() -> Result<(), Error> {
    kernel! {
        fn twice(x: &Tensor<i32, 2, 3>) -> (Tensor<i32, 1, 3>, Tensor<i32, 1, 3>, Tensor<i32, 1, 3>) {
            let totals = x.sum_keepdim(0);
            (totals, totals, totals)
        }
    }
    let (a, b, c) = twice(&Tensor::from_vec([2, 3], vec![1, 2, 3, 10, 20, 30])?)?;
    assert_eq!([a.as_slice(), b.as_slice(), c.as_slice()], [[11, 22, 33]; 3]);
    Ok(())
}

/// The kernel that undid a transposed write went through scratch, and was given none.
#[test]
fn a_transposed_write_is_undone() {
    kernel! {
        #[morok(aot)]
        fn fill<N>(x: &mut Tensor<i32, N, N>, rows: &Tensor<i64, N>) -> Tensor<i32, N> {
            *x.t() = 1;
            tensor(|i| x[[rows[i], i]])
        }
    }
    let before = Tensor::from_fn([300, 300], |[i, j]| (300 * i + j) as i32);
    let mut x = before.clone();
    assert!(matches!(fill(&mut x, &[300; 300]), Err(Error::Fault { .. })));
    assert_eq!(x, before);
}

/// The threads of a team each take every fourth term, so each always has the same `c`. The fold then seemed not to depend
/// on the loop over the terms, and went on from its last result.
#[test]
fn a_masked_fold_starts_anew_for_each_term() {
    let source = r#"fn total(x: &Tensor<i64, 4, 2, 2>, w: &Tensor<i64, 17, 2, 1, 4>) -> Tensor<i64, 4> {
        let y = (x as f32 * 0.0001 + 1.0).prod_keepdim(1).broadcast([4, 2, 2]);
        einsum("abc,dcba->a", (y == y.contiguous()).all_keepdim(1) as i64, w)
    }"#;
    let function = syntax::check_source(source).unwrap().remove(0);
    let [x, w] = [16, 136].map(|count| Vec::from_iter((0..count).flat_map(i64::to_ne_bytes)));
    let expected = (0..4).flat_map(|a| (0..34).map(|term| term * 4 + a).sum::<i64>().to_ne_bytes());
    for target in [Target::cuda(Gpu::SM80), Target::AVX2] {
        let (program, mut result) =
            (morok_core::compile(&function, &[target], None).unwrap().remove(0), [0; 32]);
        assert_eq!(
            program.interpret(&mut [Buffer::Read(&x), Buffer::Read(&w), Buffer::Write(&mut result)], &[]),
            Ok(())
        );
        assert_eq!(result[..], Vec::from_iter(expected.clone()));
    }
}

/// The `i64`s that the interpreter makes of some others, for `Target::TINY` in a pool of so many threads.
fn on_tiny(source: &str, x: &[i64], mut y: Vec<i64>, threads: u64) -> Vec<i64> {
    let function = syntax::check_source(source).unwrap().remove(0);
    let program = compile_verified(&function, &[Target::TINY], None).unwrap().remove(0);
    let [x, mut bytes] = [x, &y].map(|all| Vec::from_iter(all.iter().flat_map(|one| one.to_ne_bytes())));
    assert_eq!(program.interpret(&mut [Buffer::Read(&x), Buffer::Write(&mut bytes)], &[threads]), Ok(()));
    y.iter_mut().zip(bytes.as_chunks().0).for_each(|(one, bytes)| *one = i64::from_ne_bytes(*bytes));
    y
}

/// A check that was the same in every lane was taken for the `true` that it passes on, and dropped from a mask.
#[test]
fn a_check_stays_beside_the_mask_of_a_short_row() {
    macro_rules! forced {
        ($($schedule:literal)*) => {$({
            kernel! {
                #[morok(schedule = $schedule)]
                fn rows<R>(x: &Tensor<f32, R, 3>, at: &Tensor<i32, 6>) -> Tensor<f32, 6, 3> {
                    tensor(|i, j| x[[at[i], j]])
                }
            }
            let x = Tensor::from_fn([8, 3], |[i, j]| (3 * i + j) as f32);
            assert_eq!(rows(&x, &[7, 0, 1, 2, 3, 4]).unwrap()[[0, 2]], 23.0);
            assert!(matches!(rows(&x, &[0, 1, 8, 2, 3, 4]), Err(Error::Fault { .. })), $schedule);
        })*};
    }
    forced!("v1" "v1 candidate=1" "v1 candidate=2" "v1 candidate=3" "v1 candidate=4" "v1 candidate=5");
}

/// The emitter took a byte that had been loaded and widened for 32 bits from memory.
#[test]
fn widened_elements_are_not_copied_as_wide_ones() -> Result<(), Error> {
    kernel! {
        fn padded<N>(x: &Tensor<u8, 12, N>) -> Tensor<i32, 12, { N + 1 }> {
            tensor([12, N + 1], |i, j| x[[i, j.min(N - 1)]] as i32)
        }
    }
    for n in 1..=6 {
        let x = Tensor::from_fn([12, n], |[i, j]| (i * 20 + j) as u8);
        padded::prepare(&x)?;
        assert_eq!(padded(&x)?, Tensor::from_fn([12, n + 1], |[i, j]| (i * 20 + j.min(n - 1)) as i32));
    }
    Ok(())
}

/// Reads that were the same in the first few columns shared one transposed band.
#[test]
fn rows_that_differ_only_far_along_have_their_own_bands() {
    let source = r#"#[morok(schedule = "v1 reshape=on")]
    fn window(x: &Tensor<i64, 7, 7, 7>) -> Tensor<i64, 7, 7, 7> {
        tensor([7, 7, 7], |a, b, c| sum([2, 9], |p, q| x[[(c - q - 2).clamp(0, 6), (b + p).min(6), a]]))
    }"#;
    let x = Vec::from_iter((0..343).map(|at| at * at));
    let element = |at: i64| {
        let term = |t: i64| (at % 7 - t % 9 - 2).max(0) * 49 + (at / 7 % 7 + t / 9).min(6) * 7 + at / 49;
        (0..18).map(|t| x[term(t) as usize]).sum::<i64>()
    };
    assert_eq!(on_tiny(source, &x, vec![0; 343], 1), Vec::from_iter((0..343).map(element)));
}

/// Each owner was a task, but a step of that loop took four, so no task had a whole step.
#[test]
fn every_owner_of_a_scatter_runs() {
    let x = Vec::from_iter(1..=130);
    let mut expected = vec![5; 16 * 25];
    (0..130).for_each(|i| expected[(4 * i + 3) % 25] += x[i]);
    for (candidate, threads) in (0..16).flat_map(|candidate| [(candidate, 1), (candidate, 18)]) {
        let source = format!(
            r#"#[morok(schedule = "v1 candidate={candidate}")]
            fn add(x: &Tensor<i64, 130>, y: &mut Tensor<i64, 16, 25>) {{
                *y += scatter_add([16, 25], |i| ([((-3 - i) % 2).clamp(0, 15), (4 * i + 3).rem_euclid(25)], x[i]));
            }}"#
        );
        assert_eq!(on_tiny(&source, &x, vec![5; 16 * 25], threads), expected, "{candidate}, {threads}");
    }
}

/// The accumulators of one fold had lanes of two sizes, and each waited for vectors that the other did not have.
#[test]
fn a_fold_carries_bytes_beside_wider_values() {
    let x = Vec::from_iter(0..128u8);
    for candidate in 0..12 {
        let source = format!(
            r#"#[morok(schedule = "v1 candidate={candidate}")]
            fn flips(x: &Tensor<u8, 128>) -> Tensor<u8, 128, 9> {{
                let (_counts, y) = scan([128, 9], |i| (1i32, x[i]), |(a, b), _i, _k| (a + 2, b ^ 1));
                y
            }}"#
        );
        let function = syntax::check_source(&source).unwrap().remove(0);
        let program = compile_verified(&function, &[Target::SSE2], None).unwrap().remove(0);
        let mut result = [0; 128 * 9];
        assert_eq!(program.interpret(&mut [Buffer::Read(&x), Buffer::Write(&mut result)], &[]), Ok(()));
        assert_eq!(result, std::array::from_fn(|at| x[at / 9] ^ u8::from(at % 9 % 2 == 0)));
    }
}

/// The hint for the next row had a lane for each row of a step.
#[test]
fn rows_that_go_together_are_prefetched() {
    let source = r#"#[morok(schedule = "v1 vectors=8 bypass=on reshape=on")]
    fn scaled<U, V>(x: &Tensor<i32, U, 4, V>, w: &Tensor<f32, U, V>) -> Tensor<i32, U, 4, V> {
        tensor(|i, j, k| w[[i, (k + k).rem_euclid(V)]] as i32 * x[[i, j, k]])
    }"#;
    let function = syntax::check_source(source).unwrap().remove(0);
    let program = compile_verified(&function, &[Target::JIT_AVX2], None).unwrap().remove(0);
    let x = Vec::from_iter([2i32; 3 * 4 * 99].into_iter().flat_map(i32::to_ne_bytes));
    let w = Vec::from_iter((0..3 * 99).flat_map(|at| (at as f32).to_ne_bytes()));
    let expected = (0..3 * 4 * 99).flat_map(|at: i32| (2 * (at / 396 * 99 + 2 * at % 99)).to_ne_bytes());
    let mut result = vec![0; x.len()];
    let mut buffers = [Buffer::Read(&x), Buffer::Read(&w), Buffer::Write(&mut result)];
    assert_eq!(program.interpret(&mut buffers, &[3, 99]), Ok(()));
    assert_eq!(result, Vec::from_iter(expected));
}

/// One kernel stored whether a subscript was in bounds, but had read a zero for it where it was not wanted. The next read the
/// subscript itself, and trusted that gate.
#[test]
fn a_stored_gate_is_that_of_the_true_subscript() {
    let source = r#"fn pick<K, U>(at: &Tensor<i64, K, U>, x: &Tensor<i64, K, 16>) -> Tensor<i64, K, 16> {
        tensor([K, 16], |i, j| {
            let (a, b) = ((j + 2).rem_euclid(K), (24 - j).rem_euclid(U));
            if at[a][b] >= 0 && at[a][b] < 16 { x[[i, at[a][b]]] } else { -1 }
        })
    }"#;
    let function = syntax::check_source(source).unwrap().remove(0);
    let program = compile_verified(&function, &[Target::TINY], None).unwrap().remove(0);
    let [at, x] = [-500i64, 7].map(|value| value.to_ne_bytes().repeat(16 * 16));
    let mut result = vec![0; x.len()];
    let mut buffers = [Buffer::Read(&at), Buffer::Read(&x), Buffer::Write(&mut result)];
    assert_eq!(program.interpret(&mut buffers, &[16, 16]), Ok(()));
    assert_eq!(result, (-1i64).to_ne_bytes().repeat(16 * 16));
}

/// Without its mask, a read no longer depended on the loop, and so was made although the loop's interior was empty.
#[test]
fn a_read_does_not_leave_an_empty_interior() {
    let source =
        "fn joined<M, N>(x: &Tensor<i32, M, N>, first: &Tensor<i32, M>) -> Tensor<i32, M, { 1 + N + N }> {
        concat(1, [first.reshape([M, 1]), 1i32.broadcast([M, N]), x])
    }";
    let strides = vec![Some(vec![Stride::Exactly(1), Stride::Exactly(0)]), None, None];
    let values = vec![Known::Nothing, Known::Multiple { of: 1, most: 32, about: 31 }];
    let function = syntax::check_source(source).unwrap().remove(0);
    let function = function.specialised(&Assumptions { values, strides, ..Assumptions::default() });
    let (program, mut result) =
        (compile_verified(&function, &[Target::JIT_NEON], None).unwrap().remove(0), [0; 8]);
    let mut buffers = [Buffer::Read(&[]), Buffer::Read(&[9; 8]), Buffer::Write(&mut result)];
    assert_eq!(program.interpret(&mut buffers, &[2, 0]), Ok(()));
    assert_eq!(result, [9; 8]);
}

/// A factor became a constant zero only once the sizes were folded in, and `fast_math` then dropped the product's sign.
#[test]
fn fast_math_gives_the_same_bits_with_sizes_folded_in() -> Result<(), Error> {
    kernel! {
        #[morok(fast_math, schedule = "v1 reshape=on")]
        fn scaled<Q, U>(x: &Tensor<f32, U, Q, Q>) -> Tensor<f32, U, Q, Q> {
            tensor([U, Q, Q], |a, i, j| ((0 - i).min(1) % 7) as f32 * x[[a, j, i]])
        }
    }
    let x = Tensor::full([8, 5, 5], -3.0);
    let bits = |y: Tensor<f32>| Vec::from_iter(y.as_slice().iter().map(|element| element.to_bits()));
    let first = scaled(&x)?;
    assert_eq!(first[[7, 4, 0]], 12.0);
    scaled::prepare(&x)?;
    assert_eq!(bits(scaled(&x)?), bits(first));
    Ok(())
}

/// The loops were put in the order of memory, where the later of two equal elements comes first.
#[test]
fn a_search_of_a_transposed_view_finds_the_first() {
    let source = r#"#[morok(schedule = "v1 reshape=on")]
    fn least(x: &Tensor<i64, 33, 3, 17>) -> i64 {
        x.permute([1, 0, 2]).argmin()
    }"#;
    // Each pair is in one lane of any vector.
    for (first, second) in [(20 * 51 + 4, 17 + 4), (51, 2 * 17)] {
        let mut x = vec![9; 33 * 3 * 17];
        (x[first], x[second]) = (1, 1);
        assert_eq!(on_tiny(source, &x, vec![0], 1), [(first / 51 * 17 + first % 17) as i64]);
    }
}

/// With its sizes folded in, the read was known to be masked, and took the check of its offset with it.
#[test]
fn a_call_ends_in_the_same_way_with_sizes_folded_in() {
    let source = "fn first<N>(x: &Tensor<i64, N>, at: &Tensor<i64, 1>) -> i64 {
        x.narrow(0, at[0], N - 1).get([0]).unwrap_or(7)
    }";
    let function = syntax::check_source(source).unwrap().remove(0);
    let [general, folded] = [&[][..], &[(0, 1)]].map(|sizes| {
        let mut outline = Outline::new(&function, &[Target::TINY], Watch::default()).unwrap();
        outline.fold(sizes);
        let (ten, mut result) = (10i64.to_ne_bytes(), [0; 8]);
        let mut buffers = [Buffer::Read(&ten), Buffer::Read(&ten), Buffer::Write(&mut result)];
        outline.finish().unwrap()[0].interpret(&mut buffers, &[1])
    });
    assert!(general.is_err());
    assert_eq!(folded, general);
}

/// The reshape hid the loop from the place, so the lanes that padded it stored their zeros there.
#[test]
fn only_the_first_lane_writes_along_an_axis_that_a_reshape_adds() {
    macro_rules! forced {
        ($($schedule:literal)*) => {$({
            kernel! {
                #[morok(aot, schedule = $schedule)]
                fn fill(y: &mut Tensor<f32, 13>, x: &Tensor<f32, 13, { r / r }>, r: usize) {
                    *y.unsqueeze(0).step_by(0, r) = x.t();
                    *y.unsqueeze(1).step_by(1, r).flip(1) -= 1.0;
                }
            }
            let (mut y, x) = (Tensor::zeros([13]), Tensor::from_fn([13, 1], |[i, _]| i as f32 + 1.0));
            fill(&mut y, &x, 4).unwrap();
            assert_eq!(y, Tensor::from_fn([13], |[i]| i as f32), $schedule);
        })*};
    }
    forced!("v1" "v1 candidate=1" "v1 candidate=2" "v1 candidate=3" "v1 candidate=4" "v1 reshape=on");
}
