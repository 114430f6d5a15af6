//! Tests of the vectors with lanes of 8 and 16 bits.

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

/// The same for `words`, on every pair of some values.
macro_rules! check_words {
    ($t:ident: $($function:ident($a:ident $(, $b:ident)?) == $want:expr;)*) => {$(
        for first in (0..1 << 12).step_by(words::LANES) {
            let value = |at: usize| [0, 1, 2, 127, 128, 255, 256, 0x7fff][at % 8] ^ [0, 0xffff, 0x8000, 0x1234][at / 8 % 4];
            let [$a, _second] = [1, 65].map(|step| from_fn::<u16, { words::LANES }, _>(|lane| value((first + lane) / step)));
            $(let $b = words::pack(_second);)?
            for (lane, got) in words::unpack($function(words::pack($a) $(, $b)?)).into_iter().enumerate() {
                let $a = $a[lane] as $t;
                $(let $b = _second[lane] as $t;)?
                assert_eq!(got as $t, $want, "lane {lane} of {}{:?}", stringify!($function), [$a $(, $b)?]);
            }
        }
    )*};
}

macro_rules! narrow_tests {
    () => {
        tests! {
            fn bytes() {
                use packed::{
                    add, and, average, eq, le_i8, le_u8, lt_i8, lt_u8, max_i8, max_u8, min_i8, min_u8, mul, ne, neg, not,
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
                    average(a, b) == (u16::from(a) + u16::from(b)).div_ceil(2) as u8;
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

            fn lanes_of_16_bits() {
                use words::*;
                check_words! { u16:
                    add(a, b) == a.wrapping_add(b);
                    sub(a, b) == a.wrapping_sub(b);
                    mul(a, b) == a.wrapping_mul(b);
                    mul_high_u16(a, b) == ((u32::from(a) * u32::from(b)) >> 16) as u16;
                    average(a, b) == (u32::from(a) + u32::from(b)).div_ceil(2) as u16;
                    not(a) == !a;
                    neg(a) == a.wrapping_neg();
                    ne(a, b) == u16::MAX * u16::from(a != b);
                    lt_u16(a, b) == u16::MAX * u16::from(a < b);
                    min_u16(a, b) == a.min(b);
                    max_u16(a, b) == a.max(b);
                    saturating_add_u16(a, b) == a.saturating_add(b);
                    saturating_sub_u16(a, b) == a.saturating_sub(b);
                    wrap_u8(a) == a % 256;
                }
                check_words! { i16:
                    mul_high_i16(a, b) == ((i32::from(a) * i32::from(b)) >> 16) as i16;
                    le_i16(a, b) == -i16::from(a <= b);
                    min_i16(a, b) == a.min(b);
                    max_i16(a, b) == a.max(b);
                    saturating_add_i16(a, b) == a.saturating_add(b);
                    saturating_sub_i16(a, b) == a.saturating_sub(b);
                    abs(a) == a.wrapping_abs();
                    wrap_i8(a) == i16::from(a as i8);
                }
                for count in [0, 1, 7, 15] {
                    let [left, right, signed] =
                        [shl_by, shr_by_u16, shr_by_i16].map(|shift: unsafe fn(_, _) -> _| move |a| shift(a, count));
                    check_words! { u16: left(a) == a << count; right(a) == a >> count; }
                    check_words! { i16: signed(a) == a >> count; }
                }
                let bytes: [u8; words::LANES + 1] = from_fn(|at| (at * 77) as u8);
                let (mut copy, signed) = ([9; words::LANES + 1], words::load_i8(bytes.as_ptr(), 1));
                assert_eq!(unpack(signed), from_fn(|at| bytes[at + 1] as i8 as u16));
                assert_eq!(unpack(words::load_u8(bytes.as_ptr(), 1)), from_fn(|at| u16::from(bytes[at + 1])));
                words::store_i8(copy.as_mut_ptr(), 0, signed);
                assert_eq!(copy, from_fn(|at| bytes.get(at + 1).map_or(9, |&byte| byte)));
            }

            fn dot_products_of_halves() {
                let ends = [i16::MIN, i16::MAX, -1, 0, 3];
                for turn in 0..625 {
                    let halves = |lane: usize| [1, 5, 25, 125].map(|step| i32::from(ends[(turn + lane) / step % 5]));
                    let [a, b] = [0, 2].map(|at| pack_i32(from_fn(|lane| halves(lane)[at] & 0xffff | halves(lane)[at + 1] << 16)));
                    let want = from_fn(halves).map(|[a, b, c, d]| (a * c).wrapping_add(b * d));
                    assert_eq!(unpack_i32(dot_i32(a, b)), want);
                }
            }
        }
    };
}
