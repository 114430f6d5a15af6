//! What rules must achieve. A rule that gives up keeps every meaning, so only these notice.

use morok_core::ir::print;

use crate::check::{compare, through};
use crate::formula::{Builder, dtype};

/// Each line has a formula, `=>` and its result; or only a formula, which must stay as it is.
#[track_caller]
fn assert_results(name: &str, stages: &[usize], lines: &str) {
    let mut failures = String::new();
    for line in lines.lines().map(str::trim) {
        let mut builder = Builder::new(dtype(name).unwrap(), false);
        let (formula, result) = line.split_once(" => ").unwrap_or((line, line));
        let before = builder.build(formula);
        let (got, want) = (through(&mut builder.ir, before, stages), builder.build(result));
        if got != want {
            failures += &format!("{line}, but it becomes\n{}", print::graph(&builder.ir, got));
        }
        compare(&builder.ir, before, want).unwrap_or_else(|why| panic!("{line} is false: {why}"));
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn identities() {
    assert_results(
        "i32",
        &[4],
        "(add 0 x) => x
        (and x -1) => x
        (and true p) => p
        (shr x 0) => x
        (add x:u64 (div (u64 -2) (u64 -2))) => (add x:u64 1)
        (add x:u64 (xor (u64 -1) 1)) => (add x:u64 -2)
        (add x:f32 -0) => x:f32
        (div x:f32 1) => x:f32
        (min a..3 3) => a..3
        (max 3 a..3) => 3
        (min x x) => x
        (or x x) => x
        (and (and p q) p) => (and p q)
        (and p (and q p)) => (and q p)
        (or p (not p)) => true
        (and (not p) p) => false
        (where p x x) => x
        (where (not p) x y) => (where p y x)
        (i32 (u8 a..255)) => a..255
        (i64 (int x)) => (i64 x)
        (u64 (int x:u64)) => x:u64
        (read table 1 true) => 6
        (write out 0 false x) => (group)
        (group (group (write out 0 p x))) => (write out 0 p x)
        (read in r<n (and (lt 0 n) p)) => (read in r<n p)
        (read in (range (max (int x) 0)) (lt 0 (int x))) => (read in (range (max (int x) 0)) true)
        (reduce/sum (read in (mul r<2 0) true) r<2) => (reduce/sum (read in 0 true) r<2)",
    );
}

#[test]
fn the_index_algebra() {
    assert_results(
        "int",
        &[4],
        "(sub (mul (add i<9 2) (sub i<9 2)) (mul i<9 i<9)) => -4
        (add (mul (div i<99 4) 4) (rem i<99 4)) => i<99
        (add (mul (div i<99 6) 3) (rem (div i<99 2) 3)) => (div i<99 2)
        (add (mul (div i<99 n) n) (rem i<99 n)) => i<99
        (mul 4611686018427387904 4)
        (mul (add (add (add (add a<2 b<2) c<2) d<2) e<2) (add (add (add (add a<2 b<2) c<2) d<2) e<2))
        (rem (add i<3 8) 4) => i<3
        (div (div (int x:i8) 2) 3) => (div (int x:i8) 6)
        (div (add (div i<99 2) 1) 3) => (div (add i<99 2) 6)
        (rem (rem i<99 8) 4) => (rem i<99 4)
        (div (add (mul i<9 4) j<9) 4) => (add i<9 (div j<9 4))
        (div (add (mul i<9 4) j<4) 4) => i<9
        (div (mul (int x:i8) 4) 4) => (int x:i8)
        (div (add i<9 4) 4)
        (rem (add i<9 4) 4) => (rem i<9 4)
        (rem (add (mul i<9 4) (mul u..9223372036854775807 5)) 4) => (rem (mul u..9223372036854775807 5) 4)
        (rem (add (sub i<9 (mul j<2 4)) 4) 4) => (rem i<9 4)
        (div (add (mul i<9 2) j<2) 4) => (div i<9 2)
        (div (add (mul i<m n) j<n) n) => i<m
        (rem (add (mul i<m n) j<n) n) => j<n
        (div j<n n) => 0
        (le i<9 3) => (lt i<9 4)
        (not (lt i<9 3)) => (lt 0 (add i<9 -2))
        (lt (mul i<9 4) 7) => (lt i<9 2)
        (lt (add i<9 j<9) (add j<9 3)) => (lt i<9 3)
        (lt (div i<99 4) 1) => (lt i<99 4)
        (add (i64 i<9) 1) => (i64 (add i<9 1))
        (rem (u64 i<9) 7) => (u64 (rem i<9 7))
        (where p (i64 i<9) 1) => (i64 (where p i<9 1))
        (rem_euclid i<9 4) => (rem i<9 4)",
    );
}

#[test]
fn conditions_move_only_if_the_read_runs_no_more_often() {
    assert_results(
        "i32",
        &[8],
        "(where (lt i<3 2) (read in i<3 true) 0) => (read in i<3 (lt i<3 2))
        (where (lt j<3 2) (read in i<3 true) 0)
        (where (lt (read in 0 true) 2) (read in i<3 true) 0)",
    );
}

#[test]
fn sums_with_closed_forms() {
    assert_results(
        "i32",
        &[2, 4],
        "(reduce/sum (where (eq r<9 n) x 0) r<9) => x
        (reduce/sum (where (eq n r<9) x 0) r<9) => x
        (reduce/sum (where (eq (i64 r<9) 3) x 0) r<9) => x
        (reduce/sum (mul (own (lt r<9 n)) x) r<9) => (mul (own n) x)
        (reduce/sum (mul x (own (lt r<9 n))) r<9) => (mul (own n) x)",
    );
}

#[test]
fn only_the_axes_that_a_reshape_changes_are_divided() {
    assert_results(
        "i32",
        &[1, 4],
        "(read (reshape (strided in n 1 m 1 0 9) n m) i<n j<m true) => (read in (add i<n (mul j<m 9)) true)
        (read (reshape (reshape (strided in n m 1 9) 1 (mul n m)) n m) i<n j<m true) => (read in (add i<n (mul j<m 9)) true)",
    );
}

#[test]
fn cheaper_arithmetic() {
    assert_results(
        "i32",
        &[17, 18],
        "(mul x 2) => (shl x 1)
        (mul x 1)
        (div a..99 4) => (shr a..99 2)
        (rem_euclid x 4) => (and x 3)
        (div a..99 3) => (i32 (shr (mul (u32 a..99) 43) 7))
        (div x:f32 4) => (mul x:f32 0.25)
        (div x:f32 3)
        (not (lt x y)) => (le y x)
        (not (le x y)) => (lt y x)
        (not (eq x y)) => (ne y x)
        (not (ne x y)) => (eq y x)
        (max x:f32 1) => (where (lt 1 x:f32) x:f32 1)
        (min x:f32 1) => (where (lt x:f32 1) x:f32 1)
        (minimum x:f32 0) => (where (lt 0 x:f32) 0 x:f32)
        (f32 a..99:i64)
        (f32 (splat a..99:i64)) => (f32 (i32 (splat a..99:i64)))
        (i64 (add a..99 1)) => (add (i64 a..99) 1)",
    );
}
