//! Tests of the vectors with a byte in each lane.

/// Checks each function on every pair of bytes. A `bool` is expected as all ones or all zeros.
macro_rules! check_bytes {
    ($t:ident: $($function:ident($a:ident $(, $b:ident)?) == $want:expr;)*) => {$(
        for first in (0..1 << 16).step_by(packed::LANES) {
            // Both operands change from lane to lane.
            let pair = |lane: usize| [first + lane, (first + lane) / 256 + (first + lane) % 256].map(|x| x as u8);
            let [$a, _second] = [0, 1].map(|n| from_fn::<u8, { packed::LANES }, _>(|lane| pair(lane)[n]));
            let mut got = [0; packed::LANES];
            $(let $b = packed::load(_second.as_ptr(), 0);)?
            packed::store(got.as_mut_ptr(), 0, $function(packed::load($a.as_ptr(), 0) $(, $b)?));
            for (lane, got) in got.into_iter().enumerate() {
                let [$a, _second] = pair(lane).map(|x| x as $t);
                $(let $b = _second;)?
                assert_eq!(got as $t, $want, "lane {lane} of {}{:?}", stringify!($function), [$a $(, $b)?]);
            }
            if [stringify!($a) $(, stringify!($b))?].len() == 1 && first >= 256 {
                break;
            }
        }
    )*};
}

macro_rules! byte_tests {
    () => {
        tests! {
            fn bytes() {
                use packed::{
                    add, and, eq, le_i8, le_u8, lt_i8, lt_u8, max_i8, max_u8, min_i8, min_u8, mul, ne, neg, not,
                    or, saturating_add_i8, saturating_add_u8, saturating_sub_i8, saturating_sub_u8, sub, xor,
                };
                let choose = |a, b| packed::select(lt_u8(a, packed::splat(100)), a, b);
                let is_odd = |a| packed::from_bool(ne(and(a, packed::splat(1)), packed::splat_bool(false)));
                let invert = |a| xor(a, packed::splat_bool(true));
                check_bytes! { u8:
                    add(a, b) == a.wrapping_add(b);
                    sub(a, b) == a.wrapping_sub(b);
                    mul(a, b) == a.wrapping_mul(b);
                    and(a, b) == a & b;
                    or(a, b) == a | b;
                    xor(a, b) == a ^ b;
                    not(a) == !a;
                    neg(a) == a.wrapping_neg();
                    eq(a, b) == 255 * u8::from(a == b);
                    ne(a, b) == 255 * u8::from(a != b);
                    lt_u8(a, b) == 255 * u8::from(a < b);
                    le_u8(a, b) == 255 * u8::from(a <= b);
                    min_u8(a, b) == a.min(b);
                    max_u8(a, b) == a.max(b);
                    saturating_add_u8(a, b) == a.saturating_add(b);
                    saturating_sub_u8(a, b) == a.saturating_sub(b);
                    choose(a, b) == if a < 100 { a } else { b };
                    is_odd(a) == a % 2;
                    invert(a) == !a;
                }
                check_bytes! { i8:
                    lt_i8(a, b) == -i8::from(a < b);
                    le_i8(a, b) == -i8::from(a <= b);
                    min_i8(a, b) == a.min(b);
                    max_i8(a, b) == a.max(b);
                    saturating_add_i8(a, b) == a.saturating_add(b);
                    saturating_sub_i8(a, b) == a.saturating_sub(b);
                }
                for count in 0..8 {
                    let [left, right, signed] = [packed::shl_by, packed::shr_by_u8, packed::shr_by_i8]
                        .map(|shift: unsafe fn(_, _) -> _| move |a| shift(a, count));
                    check_bytes! { u8: left(a) == a << count; right(a) == a >> count; }
                    check_bytes! { i8: signed(a) == a >> count; }
                }
                let flags: [u8; packed::LANES + 1] = from_fn(|at| u8::from(at % 3 == 0));
                let mut flipped = [9; packed::LANES + 1];
                packed::store_bool(flipped.as_mut_ptr(), 0, not(packed::load_bool(flags.as_ptr(), 1)));
                assert_eq!(flipped, from_fn(|at| flags.get(at + 1).map_or(9, |flag| 1 - flag)));
            }
        }
    };
}
