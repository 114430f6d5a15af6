//! Memory that held something else, or nothing yet, never shows through a tensor.

use morok::{View, kernel};

use crate::allocator::{Side, fenced};
use crate::support::*;
use crate::turn;

/// A dropped tensor of this many bytes leaves its buffer for the next.
const POOLED: usize = 140_000;

fn leave_a_dirty_buffer() {
    drop(Tensor::full([POOLED], 0xffu8));
}

/// The bytes of some `bool`s, whatever they are.
fn bytes(flags: &[bool]) -> &[u8] {
    // SAFETY: these are the same bytes. That they are initialised is what is being tested.
    unsafe { std::slice::from_raw_parts(flags.as_ptr().cast(), flags.len()) }
}

#[test]
fn a_recycled_buffer_serves_any_type_and_is_cleared_for_zeros() {
    let _turn = turn();
    leave_a_dirty_buffer();
    let mut wide = Tensor::<f64>::zeros([POOLED / 8]).into_vec();
    wide.push(0.0);
    assert_eq!(wide, vec![0.0; POOLED / 8 + 1]);
    drop(Tensor::from(vec![-1i32; POOLED / 4 + 100]));
    assert_eq!(bytes(&Tensor::zeros([POOLED]).into_vec()), vec![0; POOLED]);
}

#[test]
fn results_are_whole_where_no_term_reaches_them() -> Outcome {
    kernel!(
        fn sparse<M, K>(x: &Tensor<i64, M, K>) -> (Tensor<i64, M>, Tensor<i64, M>, Tensor<i64, M>) {
            (x.sum_axis(1), scatter_add([M], [K], |k| ([k], 1)), tensor([M], |i| sum([K - i], |k| x[[i, k]])))
        }
    );
    let _turn = turn();
    let rows = shrunk(POOLED / 8, 50);
    for terms in [0, 1] {
        let x = Tensor::full([rows, terms], 1);
        let (sums, bins, triangle) = fenced(Side::End, || {
            leave_a_dirty_buffer();
            sparse(&x)
        })?;
        assert_elements(&sums, [rows], |_| terms as i64);
        assert_elements(&bins, [rows], |[i]| i64::from(i < terms));
        assert_equal(&triangle, &bins);
    }
    Ok(())
}

#[test]
fn a_bool_is_0_or_1_even_after_a_fault() -> Outcome {
    kernel!(
        fn divides<N>(seen: &mut Tensor<bool, N>, by: &Tensor<i32, N>) -> Tensor<bool, N> {
            *seen = !seen;
            seen & (12 % by == 0)
        }
    );
    let _turn = turn();
    let (mut seen, mut out, mut by) = (vec![false; 77], Tensor::full([77], false), vec![3; 77]);
    assert_eq!(bytes(divides(&mut seen, &by)?.as_slice()), [1; 77]);
    by[70] = 0;
    assert_fault(fenced(Side::End, || divides::into(&mut out, &mut seen, &by)));
    // Build-time code writes this result to a copy, which holds poison where the call has not got to.
    assert_fault(fenced(Side::End, || divides::into(&mut out.view_mut().flip(0)?, &mut seen, &by)));
    assert!(bytes(out.as_slice()).iter().all(|&byte| byte <= 1));
    assert_eq!(bytes(&seen), [1; 77]);
    Ok(())
}

#[test]
fn other_bytes_do_not_become_bools() -> Outcome {
    assert_eq!(Tensor::<bool>::from_bytes([2], &[1, 0])?.as_slice(), [true, false]);
    let error = Tensor::<bool>::from_bytes([2], &[1, 2]).unwrap_err();
    assert_eq!(error.to_string(), "byte 1 is 2, but a `bool` is 0 or 1");
    assert!(View::<bool>::from_bytes([2], &[255, 0]).is_err());
    Ok(())
}
