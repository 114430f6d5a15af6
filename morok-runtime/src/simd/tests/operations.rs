//! Tests of the operations on registers.

/// Checks each function on every case of its operand type, sliding the cases through every lane.
macro_rules! check {
    ($t:ident -> $out:ident: $($function:ident($($arg:ident),*) == $want:expr;)*) => {$({
        let (values, cases) = cases::<$t>([$(stringify!($arg)),*].len());
        // The narrow types are tried exhaustively, which is too many values to put in every lane. With sixteen
        // lanes, each case is put in every third.
        let step = if size_of::<$t>() == 2 { LANES - 1 } else if LANES > 8 { 3 } else { 1 };
        for window in cases.windows(LANES).step_by(step).chain(cases.rchunks(LANES).take(1)) {
            let mut operands = (0..).map(|n| from_fn::<$t, LANES, _>(|lane| values[window[lane][n]]));
            $(let $arg = operands.next().unwrap();)*
            let got = unpack!($out, $function($(pack!($t, $arg.map(|x| x as _))),*));
            for lane in 0..LANES {
                $(let $arg = $arg[lane];)*
                let want: $out = $want;
                let name = stringify!($function);
                assert_same(got[lane], want as _, format_args!("lane {lane} of {name}{:?}", [$($arg),*]));
            }
        }
    })*};
}

macro_rules! check_floats {
    ($t:ident, $bits:ident: $add:ident $sub:ident $mul:ident $div:ident $rem:ident $neg:ident $abs:ident
     $sqrt:ident $min:ident $max:ident $minimum:ident $maximum:ident $min_fast:ident $max_fast:ident
     $mul_add:ident $floor:ident $ceil:ident $trunc:ident $round:ident $copysign:ident $lt:ident $le:ident
     $eq:ident $ne:ident $to_bits:ident $from_bits:ident) => {
        check! { $t -> $t:
            $add(a, b) == a + b;
            $sub(a, b) == a - b;
            $mul(a, b) == a * b;
            $div(a, b) == a / b;
            $rem(a, b) == a % b;
            $neg(a) == -a;
            $abs(a) == a.abs();
            $sqrt(a) == a.sqrt();
            $min(a, b) == reference::min(a.into(), b.into()) as $t;
            $max(a, b) == reference::max(a.into(), b.into()) as $t;
            $minimum(a, b) == reference::minimum(a.into(), b.into()) as $t;
            $maximum(a, b) == reference::maximum(a.into(), b.into()) as $t;
            $min_fast(a, b) == if a < b { a } else { b };
            $max_fast(a, b) == if a > b { a } else { b };
            $mul_add(a, b, c) == a.mul_add(b, c);
            $floor(a) == a.floor();
            $ceil(a) == a.ceil();
            $trunc(a) == a.trunc();
            $round(a) == a.round_ties_even();
            $copysign(a, b) == a.copysign(b);
        }
        check! { $t -> bool:
            $lt(a, b) == a < b;
            $le(a, b) == a <= b;
            $eq(a, b) == a == b;
            $ne(a, b) == a != b;
        }
        check! { $t -> $bits: $to_bits(a) == a.to_bits(); }
        check! { $bits -> $t: $from_bits(a) == <$t>::from_bits(a); }
    };
}

/// The operations that are the same for signed and unsigned integers.
macro_rules! check_integers {
    ($t:ident: $add:ident $sub:ident $mul:ident $neg:ident $abs:ident $and:ident $or:ident $xor:ident
     $not:ident $shl:ident $shl_by:ident $count_ones:ident $leading_zeros:ident $eq:ident $ne:ident) => {
        check! { $t -> $t:
            $add(a, b) == a.wrapping_add(b);
            $sub(a, b) == a.wrapping_sub(b);
            $mul(a, b) == a.wrapping_mul(b);
            $neg(a) == a.wrapping_neg();
            $abs(a) == a.wrapping_abs();
            $and(a, b) == a & b;
            $or(a, b) == a | b;
            $xor(a, b) == a ^ b;
            $not(a) == !a;
            $shl(a, b) == a.wrapping_shl(b as u32);
            $count_ones(a) == a.count_ones() as $t;
            $leading_zeros(a) == a.leading_zeros() as $t;
        }
        check! { $t -> bool: $eq(a, b) == a == b; $ne(a, b) == a != b; }
        check_shift!($t: $shl_by == wrapping_shl);
    };
}

/// The operations for which the sign matters.
macro_rules! check_ordered {
    ($t:ident: $lt:ident $le:ident $min:ident $max:ident $div:ident $rem:ident $shr:ident $shr_by:ident) => {
        check! { $t -> bool: $lt(a, b) == a < b; $le(a, b) == a <= b; }
        check! { $t -> $t:
            $min(a, b) == a.min(b);
            $max(a, b) == a.max(b);
            $div(a, b) == reference::div(a.into(), b.into()) as $t;
            $rem(a, b) == reference::rem(a.into(), b.into()) as $t;
            $shr(a, b) == a.wrapping_shr(b as u32);
        }
        check_shift!($t: $shr_by == wrapping_shr);
    };
}

macro_rules! check_shift {
    ($t:ident: $function:ident == $method:ident) => {
        for count in [0, 1, 13, 31, 32, 63, 64, 65] {
            let shift = |a| $function(a, count);
            check! { $t -> $t: shift(a) == a.$method(count); }
        }
    };
}

macro_rules! check_casts {
    ($($from:ident: $($function:ident $to:ident),*;)*) => {
        $($(check! { $from -> $to: $function(a) == a as $to; })*)*
    };
}

macro_rules! check_shuffles {
    ($($t:ident: $shuffle:ident;)*) => {$(
        let values = <$t>::spread();
        // Every lane of the result is taken from every lane of both vectors, beside various others.
        for (turn, both) in values.windows(2 * LANES).take(6 * LANES).enumerate() {
            let lanes: [usize; LANES] = from_fn(|lane| (turn + lane * (1 + 2 * (turn / (2 * LANES)))) % (2 * LANES));
            let (a, b) = (pack!($t, from_fn(|lane| both[lane])), pack!($t, from_fn(|lane| both[LANES + lane])));
            for (got, lane) in unpack!($t, $shuffle(a, b, lanes.map(|lane| lane as i32))).into_iter().zip(lanes) {
                assert_same(got, both[lane], format_args!("{} of {lanes:?}", stringify!($shuffle)));
            }
        }
    )*};
}

macro_rules! check_lanes {
    ($($t:ident: $splat:ident $select:ident;)*) => {$(
        let values = [<$t>::edges(), <$t>::spread()].concat();
        for (pattern, window) in patterns(LANES).into_iter().cycle().zip(values.windows(2 * LANES)) {
            let on: [bool; LANES] = from_fn(|lane| pattern >> lane & 1 == 1);
            let (a, b) = (from_fn(|lane| window[lane]), from_fn(|lane| window[LANES + lane]));
            let selected = unpack!($t, $select(pack_bool(on), pack!($t, a), pack!($t, b)));
            for lane in 0..LANES {
                let want = if on[lane] { a[lane] } else { b[lane] };
                assert_same(selected[lane], want, format_args!("lane {lane} of {}", stringify!($select)));
                assert_same(unpack!($t, $splat(a[0]))[lane], a[0], format_args!("{}", stringify!($splat)));
            }
        }
    )*};
}

/// Declares tests whose bodies may call the instruction set's functions.
macro_rules! tests {
    ($(fn $name:ident() $body:block)*) => {$(
        #[test]
        #[allow(unused_unsafe, reason = "the portable functions are safe")]
        fn $name() {
            if !skipped() {
                // SAFETY: the processor has the instruction set, and every lane that is on is in bounds.
                unsafe { $body }
            }
        }
    )*};
}

macro_rules! operation_tests {
    () => {
        tests! {
            fn floats() {
                check_floats!(f32, u32: add_f32 sub_f32 mul_f32 div_f32 rem_f32 neg_f32 abs_f32 sqrt_f32
                    min_f32 max_f32 minimum_f32 maximum_f32 min_fast_f32 max_fast_f32 mul_add_f32 floor_f32
                    ceil_f32 trunc_f32 round_ties_even_f32 copysign_f32 lt_f32 le_f32 eq_f32 ne_f32
                    to_bits_f32 from_bits_f32);
                check_floats!(f64, u64: add_f64 sub_f64 mul_f64 div_f64 rem_f64 neg_f64 abs_f64 sqrt_f64
                    min_f64 max_f64 minimum_f64 maximum_f64 min_fast_f64 max_fast_f64 mul_add_f64 floor_f64
                    ceil_f64 trunc_f64 round_ties_even_f64 copysign_f64 lt_f64 le_f64 eq_f64 ne_f64
                    to_bits_f64 from_bits_f64);
            }

            fn integers() {
                check_integers!(i32: add_i32 sub_i32 mul_i32 neg_i32 abs_i32 and_i32 or_i32 xor_i32 not_i32
                    shl_i32 shl_by_i32 count_ones_i32 leading_zeros_i32 eq_i32 ne_i32);
                check_integers!(i64: add_i64 sub_i64 mul_i64 neg_i64 abs_i64 and_i64 or_i64 xor_i64 not_i64
                    shl_i64 shl_by_i64 count_ones_i64 leading_zeros_i64 eq_i64 ne_i64);
                check_ordered!(i32: lt_i32 le_i32 min_i32 max_i32 div_i32 rem_i32 shr_i32 shr_by_i32);
                check_ordered!(u32: lt_u32 le_u32 min_u32 max_u32 div_u32 rem_u32 shr_u32 shr_by_u32);
                check_ordered!(i64: lt_i64 le_i64 min_i64 max_i64 div_i64 rem_i64 shr_i64 shr_by_i64);
                check_ordered!(u64: lt_u64 le_u64 min_u64 max_u64 div_u64 rem_u64 shr_u64 shr_by_u64);
            }

            fn masks() {
                check! { bool -> bool:
                    and_bool(a, b) == a & b;
                    or_bool(a, b) == a | b;
                    xor_bool(a, b) == a ^ b;
                    not_bool(a) == !a;
                }
                for pattern in patterns(LANES) {
                    assert_eq!(any_bool(pack_bool(from_fn(|lane| pattern >> lane & 1 == 1))), pattern != 0);
                }
                check_lanes! {
                    f32: splat_f32 select_f32;
                    f64: splat_f64 select_f64;
                    i32: splat_i32 select_i32;
                    i64: splat_i64 select_i64;
                    bool: splat_bool select_bool;
                }
            }

            fn shuffles() {
                check_shuffles! { f32: shuffle_f32; f64: shuffle_f64; i32: shuffle_i32; i64: shuffle_i64; }
            }

            fn casts() {
                check_casts! {
                    bool: i32_from_bool i32;
                    i32: wrap_u8 u8, wrap_i8 i8, wrap_u16 u16, wrap_i16 i16;
                    i32: i64_from_i32 i64, u64_from_i32 u64, f32_from_i32 f32, f64_from_i32 f64;
                    u32: i64_from_u32 i64, u64_from_u32 u64, f64_from_u32 f64;
                    i64: i32_from_i64 i32, u32_from_i64 u32, f32_from_i64 f32, f64_from_i64 f64;
                    u64: i32_from_u64 i32, u32_from_u64 u32;
                    f32: i32_from_f32 i32, u32_from_f32 u32, i64_from_f32 i64, u64_from_f32 u64;
                    f32: f64_from_f32 f64;
                    f64: i32_from_f64 i32, u32_from_f64 u32, i64_from_f64 i64, u64_from_f64 u64;
                    f64: f32_from_f64 f32;
                }
                let dropped = u32::from(spares_bochs("the lowest bit of an unsigned integer that becomes a float"));
                let short = |a| f32_from_u32(and_i32(a, splat_i32(!dropped as i32)));
                check! { u32 -> f32: short(a) == (a & !dropped) as f32; }
                let kept = !u64::from(dropped);
                let long = |a| f32_from_u64(and_i64(a, splat_i64(kept as i64)));
                check! { u64 -> f32: long(a) == (a & kept) as f32; }
                let double = |a| f64_from_u64(and_i64(a, splat_i64(kept as i64)));
                check! { u64 -> f64: double(a) == (a & kept) as f64; }
            }

            fn halves() {
                check! { u16 -> f32:
                    f32_from_f16(a) == reference::F16.value(a);
                    f32_from_bf16(a) == reference::BF16.value(a);
                }
                let narrowings: [(_, unsafe fn(F32) -> I32); 2] =
                    [(reference::F16, f16_from_f32), (reference::BF16, bf16_from_f32)];
                for (format, narrow) in narrowings {
                    let mut roundings: Vec<_> = format.roundings().collect();
                    if format == reference::F16 && spares_bochs("ties between values of `f16`") {
                        roundings.retain(|&(x, bits)| !format.is_tie(x, bits));
                    }
                    let windows = roundings.windows(LANES).step_by(LANES - 1);
                    for window in windows.chain(roundings.rchunks(LANES).take(1)) {
                        let got = unpack_i32(narrow(pack_f32(from_fn(|lane| window[lane].0))));
                        for (got, &(x, want)) in got.into_iter().zip(window) {
                            format.assert_rounds(x, got.try_into().expect("zero-extended bits"), want);
                        }
                    }
                }
            }
        }
    };
}
