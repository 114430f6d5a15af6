//! The faults that generated programs have found, each against plain Rust.

use morok::{Error, Tensor, kernel};
use morok_core::graph::{Assumptions, Known, Stride};
use morok_core::interp::Buffer;
use morok_core::{Gpu, Target, compile_verified, syntax};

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
