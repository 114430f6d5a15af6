//! Kernels that `macro_rules!` writes mean what the same Rust would.

#![deny(warnings)]

macro_rules! with_a_private_variable {
    ($name:ident, $x:ident, $outer:ident, $e:expr) => {
        morok::kernel! {
            fn $name($x: i32, $outer: i32) -> i32 {
                let t = 100;
                $e + t
            }
        }
    };
}
with_a_private_variable!(hygienic, x, t, x * t);

#[test]
fn a_macro_does_not_capture_its_callers_variable() {
    assert_eq!(hygienic(2, 3), 2 * 3 + 100);
}

macro_rules! with_fragments {
    ($(#[$attr:meta])* $vis:vis $name:ident, $ty:ty, $size:expr, $pat:pat, $stmt:stmt, $body:block) => {
        morok::kernel! {
            const LENGTH: usize = $size * 2;

            $(#[$attr])*
            $vis fn $name(x: &[$ty; $size * 2]) -> ($ty, i64, $ty) {
                let $pat = (x[LENGTH - 1], <$ty>::MAX);
                $stmt;
                ($body, LENGTH, x.sum())
            }
        }
    };
}
with_fragments!(
    #[morok(threads = 1)]
    pub(crate) fragments, u8, 1 + 1, (a, b), let c = b - a, { c / 2 }
);

#[test]
fn fragments_keep_their_grouping() {
    assert_eq!(LENGTH, 4);
    assert_eq!(fragments(&[1, 2, 3, 5]), (125, 4, 11));
}

macro_rules! with_unused_companions {
    ($vis:vis $name:ident) => {
        morok::kernel! {
            pub fn own<N>(x: &Tensor<i32, N>) -> Tensor<i32, N> {
                x + 1
            }

            pub(crate) fn own_plain(x: i32) -> i32 {
                x + 2
            }

            $vis fn $name(x: i32) -> i32 {
                x + 3
            }
        }
    };
}

mod private {
    with_unused_companions!(pub given);
}

/// This file denies warnings, such as that `into`, `explain` and `source` are never used.
#[test]
fn companions_need_not_be_used() {
    assert_eq!(private::own(&[1]).unwrap().as_slice(), [2]);
    assert_eq!((private::own_plain(1), private::given(1)), (3, 4));
}
