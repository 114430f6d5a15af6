//! No construct falls back to scalar code without `explain` saying so.

use morok::{Plan, kernel};

use crate::support::*;

/// The lanes in a vector of each kernel of a plan.
fn widths(plan: &Plan) -> Vec<usize> {
    let text = plan.to_string();
    let widths = text.lines().filter_map(|line| line.trim().strip_prefix("vector width: "));
    widths.map(|rest| rest.split(' ').next().unwrap().parse().unwrap()).collect()
}

/// Every kernel has at least as many lanes as `f32` additions.
#[track_caller]
fn assert_vectorised(plan: Plan) -> Outcome {
    kernel!(
        fn add<N>(a: &Tensor<f32, N>) -> Tensor<f32, N> {
            a + 1.0
        }
    );
    if offloaded("the width of a vector") {
        return Ok(());
    }
    let full = widths(&add::explain(&[0.0; 256])?)[0];
    assert!(full >= 4);
    assert_eq!(widths(&plan).into_iter().filter(|&width| width >= full).count(), plan.kernels(), "{plan}");
    assert!(!plan.to_string().contains("is scalar"), "{plan}");
    Ok(())
}

#[test]
fn folds_and_scans_are_vectorised_across_their_other_indices() -> Outcome {
    at_sizes!(
        [C, T],
        fixed = [[64, 100]],
        more = [],
        fn ordered(
            x: &Tensor<f32, T, C>,
        ) -> (Tensor<f32, C>, Tensor<i32, C>, Tensor<f32, T, C>, Tensor<f32, C, T>) {
            (
                tensor(|c| fold(T, 0.0, |level, t| level * 0.5 + x[[t, c]])),
                tensor(|c| {
                    fold_while(T, (x[[0, c]], 0), |(z, _)| z < 4.0, |(z, n), _| (z * z + 0.3, n + 1)).1
                }),
                x.cumsum(0),
                scan([C, T], |_| 0.0, |level, c, t| level * 0.5 + x[[t, c]].tanh()),
            )
        },
        {
            assert_vectorised(ordered::explain(&Tensor::zeros([T, C]))?)?;
        }
    );
    Ok(())
}

#[test]
fn narrow_types_use_full_vectors() -> Outcome {
    macro_rules! check {
        ($($narrow:ident $wide:ident),+) => {$({
            kernel!(
                fn narrow(x: &Tensor<$narrow, 9, 256>) -> (Tensor<$narrow, 9, 256>, Tensor<$wide, 9>) {
                    (x * x + x.max(3 as $narrow), (x as $wide).sum_axis(1))
                }
            );
            assert_vectorised(narrow::explain(&Tensor::zeros([9, 256]))?)?;
        })+};
    }
    check!(u8 u32, i8 i32, f16 f32, bf16 f32);
    Ok(())
}

#[test]
fn what_stays_scalar_is_explained() -> Outcome {
    kernel!(
        fn chain<N>(x: &Tensor<f32, N>) -> (f32, Tensor<f32, N>) {
            (fold(N, 0.0, |level, t| level * 0.5 + x[t]), x.exp())
        }
        fn gather<N>(x: &Tensor<f32, N>, at: &Tensor<i32, N>) -> Tensor<f32, N> {
            tensor(|n| x[at[n]].exp() * x[n])
        }
    );
    if offloaded("the reasons for scalar code") {
        return Ok(());
    }
    let plan = chain::explain(&[0.0; 1000])?;
    assert!(plan.to_string().contains("is scalar: "), "{plan}");
    assert_eq!(widths(&plan).iter().filter(|&&width| width > 1).count(), 1, "{plan}");

    let plan = gather::explain(&[0.0; 1000], &[0; 1000])?;
    assert!(plan.to_string().contains("not contiguous"), "{plan}");
    assert_vectorised(plan)
}
