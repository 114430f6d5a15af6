//! `for`, `while` and `loop`, against the same text in plain Rust.

use morok::kernel;

use crate::support::*;

/// Runs a body for each `v` of some values, with a length `n` and a table `x`, in a kernel and in Rust.
macro_rules! as_in_rust {
    ($($test:ident: |$v:ident, $n:ident, $x:ident| $body:block)*) => {$(
        #[test]
        #[allow(unused_variables, clippy::needless_range_loop, reason = "the bodies are those of kernels")]
        fn $test() -> Outcome {
            kernel! {
                #[morok(aot)]
                fn each<N>(values: &Tensor<i32, N>, $n: usize, $x: &Tensor<i32, 100>) -> (Tensor<i32, N>, i32) {
                    (values.map(|$v| $body), { let $v = values[N - 1]; $body })
                }
            }
            let (values, table) = (vector(-4..33), whole::<i32>([100], 0));
            for $n in [0, 1, 6, 100] {
                let (all, last) = each(&values, $n, &table)?;
                let $x = table.as_slice();
                assert_equal(&all, &map(&values, |$v| $body));
                assert_eq!(last, all[[36]]);
            }
            Ok(())
        }
    )*};
}

as_in_rust! {
    a_for_takes_any_bounds: |v, n, x| {
        let (mut a, mut b) = (0, (v, 1));
        for k in (1..n).rev().step_by(2) {
            for j in v..=3 {
                a = (a * 3 + j * x[k]) % 1000;
            }
            b = (b.1, (b.0 + a) % 77);
        }
        a + b.0
    }
    a_while_runs_for_as_long_as_each_element_needs: |v, n, x| {
        let (mut value, mut steps) = (v, 0);
        while value > 1 {
            value = if value % 2 == 0 { value / 2 } else { 3 * value + 1 };
            steps += 1;
        }
        steps
    }
    a_search_stops_before_it_leaves_the_table: |v, n, x| {
        let mut at = 0;
        while at < n && x[at] != v {
            at += 1;
        }
        at as i32
    }
    break_and_continue_leave_the_innermost_loop: |v, n, x| {
        let mut total = 0;
        for i in 0..n {
            if x[i] < 0 {
                total += 100;
                continue;
            }
            let mut k = i;
            loop {
                k += 1;
                if k == 100 {
                    break;
                }
                let term = if x[k] == v % 3 { break } else { x[k] };
                total += term;
            }
            if total > 40 * v {
                total -= 1;
                break;
            } else if total % 2 == 0 {
                continue;
            }
            total += 7;
        }
        total
    }
    an_unrolled_loop_has_exits_too: |v, n, x| {
        let mut total = 0;
        for k in 0..9 {
            if k == 2 || k as i32 == v {
                continue;
            }
            if k >= n || k == 7 {
                total = -total;
                break;
            }
            total += x[k] + 100 / (n - k) as i32;
        }
        total
    }
}

#[test]
fn a_long_known_loop_costs_no_more_code_than_a_short_one() {
    kernel! {
        fn mixed(seed: u32) -> u32 {
            let mut state = seed;
            for k in 0..200_000 { state = state.rotate_left(5) ^ k; }
            state
        }
    }
    if !too_slow("200,000 steps") {
        assert_eq!(mixed(7), (0..200_000).fold(7u32, |state, k| state.rotate_left(5) ^ k));
    }
}

#[test]
fn a_long_known_loop_is_unrolled_if_something_needs_that() -> Outcome {
    kernel! {
        fn powers<N>(x: &Tensor<i32, N>) -> (Tensor<i32, N>, i32) {
            let (mut y, mut widths) = (x, 0);
            for _ in 0..70 { y = y.flip(0) + 1; }
            for k in 0..70 { widths += tensor([k], |_| 1).sum(); }
            (y, widths)
        }
        fn counted() -> Tensor<i32, _> {
            let mut len = 0;
            for k in 0..70 { len += k % 2; }
            tensor([len], |_| 1)
        }
    }
    let (y, widths) = powers(&[1, 2])?;
    assert_eq!((y.as_slice(), widths, counted()?.shape()), (&[71, 72][..], 69 * 35, &[35][..]));
    Ok(())
}

#[test]
fn exits_from_an_unrolled_loop_skip_writes_and_changes_to_tensors() -> Outcome {
    kernel! {
        fn fill(y: &mut Tensor<i32, 4>, x: &Tensor<i32, 4>) -> Tensor<i32, 4> {
            let mut seen = x * 0;
            for k in 0..4 {
                if x[k] < 0 { continue; }
                y[k] = 1;
                if x[k] == 0 { break; }
                seen += x;
                y[k] += 12 / x[k];
            }
            seen
        }
    }
    let mut y = Tensor::full([4], 9);
    assert_eq!(fill(&mut y, &[-1, 4, 0, 3])?.as_slice(), [-1, 4, 0, 3]);
    assert_eq!(y.as_slice(), [9, 4, 1, 9]);
    Ok(())
}

#[test]
fn a_loop_that_leaves_its_tensor_fails_and_one_that_is_not_reached_does_not_run() -> Outcome {
    kernel! {
        fn first_set<N>(x: &Tensor<u8, N>) -> i64 {
            let mut at = 0;
            while x[at] == 0 { at += 1; }
            at
        }
        fn unreached<N>(x: &Tensor<u32, N>, start: u32) -> Tensor<u32, N> {
            tensor([N], |i| {
                let mut odd = start;
                if start % 2 == 0 || N == 0 { while odd != 0 { odd -= 2; } }
                odd + x[i]
            })
        }
        fn stepped(step: i32) -> i32 {
            let mut total = 0;
            for k in (0..10).step_by(step as usize) { total += k; }
            total
        }
    }
    assert_eq!(first_set(&[0, 0, 3])?, 2);
    assert_fault(first_set(&[0, 0, 0]));
    assert_eq!(unreached(&[1], 5)?.as_slice(), [6]);
    assert_eq!(unreached(&[1], 6)?.as_slice(), [1]);
    assert!(unreached(&[0u32; 0], 5)?.is_empty());
    assert_eq!(stepped(4), 12);
    Ok(())
}

#[test]
fn ranges_reach_the_ends_of_their_types() {
    macro_rules! first_three {
        ($($name:ident: |$a:ident, $b:ident: $ty:ty| $range:expr;)*) => {$({
            kernel! {
                fn $name($a: $ty, $b: $ty) -> ($ty, i32) {
                    let (mut mixed, mut count): ($ty, i32) = (0, 0);
                    for k in $range {
                        (mixed, count) = (mixed.rotate_left(7) ^ k, count + 1);
                        if count == 3 { break; }
                    }
                    (mixed, count)
                }
            }
            let ends = [<$ty>::MIN, <$ty>::MIN + 1, 0, 5, <$ty>::MAX / 2 + 1, <$ty>::MAX - 1, <$ty>::MAX];
            for ($a, $b) in all_pairs(&ends) {
                let want = ($range).take(3).fold((0, 0), |(mixed, count): ($ty, i32), k| (mixed.rotate_left(7) ^ k, count + 1));
                assert_eq!($name($a, $b), want, "{} with {} and {}", stringify!($range), $a, $b);
            }
        })*};
    }
    first_three! {
        plain: |a, b: i64| a..b;
        down: |a, b: i64| (a..=b).rev();
        unsigned: |a, b: u64| (a..b).rev();
        leaps: |a, b: u64| (a..=b).step_by(1 << 62);
        longest_leap: |a, b: i64| (a..b).step_by(usize::MAX);
        from_the_top: |a, b: u64| u64::MAX - 1..=a.max(b);
        narrow: |a, b: i8| (a..=b).step_by(100).rev();
    }
}

#[test]
fn what_follows_a_known_exit_and_a_loop_in_a_branch_that_is_not_taken_are_left_out() -> Outcome {
    kernel! {
        fn prefixes(x: &Tensor<i32, 3>, n: i64) -> i32 {
            let mut total = 0;
            for k in 0..5 {
                if k >= 3 { break; }
                let is_large = x[k] > 9 && { continue };
                total += x[..2 - k].sum() + is_large as i32;
            }
            if total < 0 {
                for k in 0..n { total = 3 * total + k as i32; }
            }
            total
        }
    }
    assert_eq!(prefixes(&[1, 10, 4], i64::MAX)?, 11);
    Ok(())
}
