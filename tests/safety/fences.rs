//! Every argument, result and temporary ends at a guard page, and then starts after one. A stray access kills the
//! process, and an element that is never written holds poison.

use morok::{View, ViewMut};

use crate::allocator::{Side, UNDER_MEMCHECK, fenced};
use crate::kernels::{add, divide};
use crate::support::*;
use crate::turn;

/// Runs a check on both sides for each length. The JIT compiles the first few exactly, and the others as classes.
fn at_lengths(lengths: impl IntoIterator<Item = usize>, check: impl Fn(usize) -> Outcome) -> Outcome {
    let _turn = turn();
    for (number, len) in lengths.into_iter().enumerate() {
        println!("length {len}");
        // A first call may run the compiler, whose many allocations are slow to fence.
        if number == 0 && interpreted() {
            check(len)?;
        }
        [Side::End, Side::Start].into_iter().try_for_each(|side| fenced(side, || check(len)))?;
    }
    Ok(())
}

/// Every length up to `most`, after one that has both whole vectors and a tail. The slow ways to run take a sample.
fn up_to(most: usize) -> impl Iterator<Item = usize> {
    let step = if interpreted() || *UNDER_MEMCHECK { 33 } else { 1 };
    [most / 2 + 4].into_iter().chain((0..=most).rev().step_by(step))
}

/// Checks a kernel whose size `N` is the literal, and then one that takes it at run time, at the lengths.
macro_rules! at_fences {
    ($size:ident = $fixed:literal or $lengths:expr, fn $name:ident $params:tt $(-> $result:ty)? { $($body:tt)* },
     $check:block) => {{
        {
            morok::kernel! { const $size: usize = $fixed; fn $name $params $(-> $result)? { $($body)* } }
            at_lengths([$size], |_| { $check Ok(()) })?;
        }
        morok::kernel! { #[morok(aot)] fn $name<$size> $params $(-> $result)? { $($body)* } }
        #[allow(non_snake_case)]
        at_lengths($lengths, |$size| { $check Ok(()) })
    }};
}

/// Storage for a result, with no room to spare. Those that Morok allocates are padded to a cache line.
fn blank<T: Number>(shape: impl AsRef<[usize]>) -> Tensor<T> {
    whole(shape, 99)
}

#[test]
fn elements_of_every_width() -> Outcome {
    at_fences!(
        N = 37 or up_to(70),
        fn mix(
            a: &Tensor<i8, N>, b: &Tensor<f16, N>, c: &Tensor<f64, N>, keep: &Tensor<bool, N>, y: &mut Tensor<i16, N>,
        ) -> (Tensor<bool, N>, Tensor<bf16, N>, Tensor<i64, N>) {
            *y += a as i16;
            (keep & (c > 0.0), (b as f32 + a as f32) as bf16, select(keep, c as i64, 7))
        },
        {
            let (a, b, c, keep) = (whole::<i8>([N], 0), whole::<f16>([N], 1), whole([N], 2), whole([N], 3));
            let (before, mut y) = (whole::<i16>([N], 4), whole([N], 4));
            let mut out = (blank([N]), blank([N]), blank([N]));
            mix::into((&mut out.0, &mut out.1, &mut out.2), &a, &b, &c, &keep, &mut y)?;
            assert_elements(&y, [N], |[i]| before[i] + i16::from(a[i]));
            assert_elements(&out.0, [N], |[i]| keep[i] && c[i] > 0.0);
            assert_elements(&out.1, [N], |[i]| bf16::of(b[i].real() + a[i].real()));
            assert_elements(&out.2, [N], |[i]| if keep[i] { c[i] as i64 } else { 7 });
            assert_eq!(mix(&a, &b, &c, &keep, &mut y)?, out);
        }
    )
}

#[test]
fn bytes_that_fill_a_register() -> Outcome {
    at_fences!(
        N = 99 or up_to(200),
        fn brighten(y: &mut Tensor<i8, N>, x: &Tensor<i8, N>) {
            *y = y.saturating_add(x);
        },
        {
            let (before, mut y, x) = (whole::<i8>([N], 0), whole([N], 0), whole([N], 1));
            brighten(&mut y, &x)?;
            assert_elements(&y, [N], |[i]| before[i] + x[i]);
        }
    )
}

#[test]
fn reductions_along_rows_and_columns() -> Outcome {
    at_fences!(
        N = 37 or up_to(140),
        fn sums(x: &Tensor<i16, 5, N>) -> (Tensor<i32, 5>, Tensor<i16, N>) {
            ((x as i32).sum_axis(1), x.max_axis(0))
        },
        {
            let (x, mut rows, mut columns) = (whole::<i16>([5, N], 0), blank([5]), blank([N]));
            sums::into((&mut rows, &mut columns), &x)?;
            assert_elements(&rows, [5], |[i]| total(N, |j| i32::from(x[[i, j]])));
            assert_elements(&columns, [N], |[j]| (0..5).map(|i| x[[i, j]]).max().unwrap());
        }
    )
}

#[test]
fn gathers_and_scatters_at_both_ends_and_beyond() -> Outcome {
    at_fences!(
        N = 37 or up_to(70),
        fn look_up(at: &Tensor<i32, N>, small: &Tensor<i8, 7>, wide: &Tensor<f32, 7>)
        -> (Tensor<f32, N>, Tensor<i16, 7>) {
            let inside = at.clamp(0, 6);
            (
                tensor(|i| small[inside[i]] as f32 + wide.get([at[i]]).unwrap_or(9.0)),
                scatter_add([7], [N], |i| ([inside[i]], 1)),
            )
        },
        {
            let at = map(&whole::<i32>([N], 0), |at| at + 3);
            let (small, wide) = (whole::<i8>([7], 1), whole::<f32>([7], 2));
            let (mut found, mut counts) = (blank([N]), blank([7]));
            look_up::into((&mut found, &mut counts), &at, &small, &wide)?;
            let inside = |i: usize| at[i].clamp(0, 6) as usize;
            assert_elements(&found, [N], |[i]| {
                f32::from(small[inside(i)]) + wide.get([at[i] as usize]).unwrap_or(&9.0)
            });
            assert_elements(&counts, [7], |[bin]| total(N, |i| i16::from(inside(i) == bin)));
        }
    )
}

#[test]
fn stencils_with_borders() -> Outcome {
    at_fences!(
        N = 37 or up_to(70),
        fn cross(x: &Tensor<i16, 3, N>) -> Tensor<i16, 3, N> {
            tensor(|i, j| x.get([i - 1, j - 1]).unwrap_or(1) + x.get([i + 1, j + 2]).unwrap_or(2) + x[[i, j]])
        },
        {
            let (x, mut out) = (whole::<i16>([3, N], 0), blank([3, N]));
            cross::into(&mut out, &x)?;
            assert_elements(&out, [3, N], |[i, j]| {
                let before = x.get([i.wrapping_sub(1), j.wrapping_sub(1)]).unwrap_or(&1);
                before + x.get([i + 1, j + 2]).unwrap_or(&2) + x[[i, j]]
            });
        }
    )
}

#[test]
fn reversed_stepped_and_joined_elements() -> Outcome {
    at_fences!(
        N = 32 or up_to(70),
        fn weave(x: &Tensor<f32, N>, evens: &Tensor<f32, { 2 * N + 1 }>, triples: &Tensor<i8, N, 3>)
        -> Tensor<f32, { 2 * N }> {
            concat(0, [x.flip(0), tensor([N], |i| evens[2 * i + 2] + triples[[i, 2]] as f32)])
        },
        {
            let (x, evens) = (whole::<f32>([N], 0), whole::<f32>([2 * N + 1], 1));
            let (triples, mut out) = (whole::<i8>([N, 3], 2), blank([2 * N]));
            weave::into(&mut out, &x, &evens, &triples)?;
            assert_elements(&out, [2 * N], |[i]| match i.checked_sub(N) {
                None => x[N - 1 - i],
                Some(i) => evens[2 * i + 2] + f32::from(triples[[i, 2]]),
            });
        }
    )
}

#[test]
fn transposes() -> Outcome {
    at_fences!(
        N = 37 or up_to(70),
        fn turn_over(x: &Tensor<f32, N, N>) -> Tensor<f32, N, N> {
            x.t()
        },
        {
            let (x, mut out) = (whole::<f32>([N, N], 0), blank([N, N]));
            turn_over::into(&mut out, &x)?;
            assert_elements(&out, [N, N], |[i, j]| x[[j, i]]);
        }
    )
}

#[test]
fn scans_through_a_temporary() -> Outcome {
    at_fences!(
        N = 37 or up_to(70).chain([4112]),
        fn running(x: &Tensor<i32, 3, N>) -> Tensor<i32, 3, N> {
            let sums = x.cumsum(1);
            sums - sums.sum_keepdim(1)
        },
        {
            let (x, mut out) = (whole::<i32>([3, N], 0), blank([3, N]));
            running::into(&mut out, &x)?;
            let mut sums = x.clone();
            (0..3).for_each(|i| (1..N).for_each(|j| sums[[i, j]] += sums[[i, j - 1]]));
            let totals = [0, 1, 2].map(|i| total(N, |j| sums[[i, j]]));
            assert_elements(&out, [3, N], |[i, j]| sums[[i, j]] - totals[i]);
        }
    )
}

#[test]
fn packed_products() -> Outcome {
    at_fences!(
        N = 67 or up_to(shrunk(50, 20)).chain((!interpreted()).then_some(131)),
        fn layer(a: &Tensor<f32, N, N>, b: &Tensor<f16, N, N>, bias: &Tensor<f32, N>) -> Tensor<f32, N, N> {
            a.matmul(b as f32) + bias
        },
        {
            // With this operand, each column of the product is one of the other's, doubled.
            let b = Tensor::from_fn([N, N], |[k, j]| f16::of(if k + j + 1 == N { 2.0 } else { 0.0 }));
            let (b, a, bias) = (map(&b, |b| b), whole::<f32>([N, N], 0), whole::<f32>([N], 1));
            let mut out = blank([N, N]);
            assert!(N < 60 || layer::explain(&a, &b, &bias)?.scratch_bytes() > 0);
            layer::into(&mut out, &a, &b, &bias)?;
            assert_elements(&out, [N, N], |[i, j]| 2.0 * a[[i, N - 1 - j]] + bias[j]);
        }
    )
}

#[test]
fn thin_products() -> Outcome {
    at_fences!(
        N = 37 or up_to(40),
        fn thin(a: &Tensor<f64, 7, N>, b: &Tensor<f64, N, N>, v: &Tensor<f64, N>) -> (Tensor<f64, 7, N>, Tensor<f64, N>) {
            (a.matmul(b.t()), v.matmul(b))
        },
        {
            let (a, b, v) = (whole::<f64>([7, N], 0), whole::<f64>([N, N], 1), whole::<f64>([N], 2));
            let (mut rows, mut row) = (blank([7, N]), blank([N]));
            thin::into((&mut rows, &mut row), &a, &b, &v)?;
            assert_elements(&rows, [7, N], |[i, j]| total(N, |k| a[[i, k]] * b[[j, k]]));
            assert_elements(&row, [N], |[j]| total(N, |k| v[k] * b[[k, j]]));
        }
    )
}

#[test]
fn passes_over_a_row() -> Outcome {
    at_fences!(
        N = 37 or up_to(70).chain([4112]),
        fn softmax(x: &Tensor<f32, 2, N>) -> Tensor<f32, 2, N> {
            x.softmax(1)
        },
        {
            let (x, mut out) = (noise::<f32>([2, N], 0), blank([2, N]));
            softmax::into(&mut out, &x)?;
            let rows = [0, 1].map(|i| softmax_of((0..N).map(|j| x[[i, j]].real())));
            assert_close(&out, &Tensor::from_fn([2, N], |[i, j]| rows[i][j]), 1e-6);
        }
    )
}

/// Nothing lies before the first element of these views or after the last, not even the rest of a step.
#[test]
fn every_width_through_every_step() -> Outcome {
    macro_rules! check {
        ($($type:ident),*) => {$({
            morok::kernel! { #[morok(aot)] fn raise<N>(y: &mut Tensor<$type, N>, x: &Tensor<$type, N>) { *y = y.max(x); } }
            at_lengths([64, 37], |len| {
                for (from, to) in [(1isize, -1isize), (-1, 1), (2, 1), (3, 2), (4, 1), (-2, 3), (0, 4)] {
                    let span = |step: isize| (len - 1) * step.unsigned_abs();
                    let first = |step: isize| if step < 0 { span(step) } else { 0 };
                    let (x, mut y) = (whole::<$type>([span(from) + 1], 0), whole::<$type>([span(to) + 1], 1));
                    let place = |step: isize, i: usize| first(step).strict_add_signed(i as isize * step);
                    let mut expected = y.clone();
                    (0..len).for_each(|i| expected[place(to, i)] = y[place(to, i)].max(x[place(from, i)]));
                    let x = View::strided(x.as_slice(), first(from), [len], [from])?;
                    raise(&mut ViewMut::strided(y.as_mut_slice(), first(to), [len], [to])?, &x)?;
                    assert_equal(&y, &expected);
                }
                Ok(())
            })?;
        })*};
    }
    check!(i8, f16, f32, i64);
    Ok(())
}

#[test]
fn negative_and_transposed_strides() -> Outcome {
    at_lengths(up_to(40), |len| {
        let (x, z) = (whole::<i32>([3, len], 0), whole::<i32>([len, 3], 1));
        let mut out = blank([3, len]);
        add::into(&mut out.view_mut().flip(0)?.flip(1)?, &x.flip(1)?, &z.t())?;
        assert_elements(&out, [3, len], |[i, j]| x[[2 - i, j]] + z[[len - 1 - j, 2 - i]]);
        Ok(())
    })
}

#[test]
fn an_update_with_gaps_and_its_undoing() -> Outcome {
    at_lengths(up_to(40).filter(|&len| len > 0), |len| {
        let (mut data, mut by) = (vec![12; 2 * len - 1], vec![3; len]);
        let mut y = ViewMut::strided(&mut data, 0, [1, len], [0, 2])?;
        divide(&mut y, &View::from_slice([1, len], &by)?)?;
        by[len - 1] = 0;
        assert_fault(divide(&mut y, &View::from_slice([1, len], &by)?));
        assert!(data.iter().zip([4, 12].iter().cycle()).all(|(found, expected)| found == expected));
        Ok(())
    })
}

#[test]
fn an_undoing_that_transposes_through_scratch() -> Outcome {
    at_fences!(
        N = 131 or [131, 40],
        fn clear(y: &mut Tensor<i32, N, N>, by: i32) -> i32 {
            *y.t() = 1;
            y[[0, 0]] / by
        },
        {
            let mut y = whole::<i32>([N, N], 0);
            assert_fault(clear(&mut y, 0));
            assert_equal(&y, &whole([N, N], 0));
        }
    )
}

#[test]
fn streaming_stores_on_several_threads() -> Outcome {
    morok::kernel!(
        #[morok(aot)]
        fn widen<N>(x: &Tensor<u8, N>) -> Tensor<f64, N> {
            x as f64
        }
    );
    if too_slow("streaming stores") {
        return Ok(());
    }
    // The end of each result is on a page boundary, so the start has every alignment that a store tells apart.
    at_lengths([1, 2, 4].map(|tail| (7 << 18) + tail), |len| {
        let (x, mut out) = (vec![3; len], vec![0.0; len]);
        let plan = widen::explain(&x)?.to_string();
        assert_eq!(
            plan.contains("past the caches"),
            cfg!(target_arch = "x86_64") && !plan.contains("jit-sse2"),
            "{plan}"
        );
        widen::into(&mut out, &x)?;
        assert!(out[0] == 3.0 && out[1..] == out[..len - 1]);
        Ok(())
    })
}
