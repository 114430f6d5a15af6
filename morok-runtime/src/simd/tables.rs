//! Macros that turn a table of one-line definitions into functions.
//!
//! All of them go through `define!`, which each instruction set declares to put its attributes on a list of
//! functions.

/// The vector that holds a lane type.
#[rustfmt::skip]
macro_rules! vector {
    (f32) => { F32 };
    (f64) => { F64 };
    (i64) => { I64 };
    (u64) => { I64 };
    (bool) => { Mask };
    ($narrow:ident) => { I32 };
}

/// The lanes of a vector, as an array of the given type.
#[rustfmt::skip]
macro_rules! unpack {
    (f32, $v:expr) => { unpack_f32($v) };
    (f64, $v:expr) => { unpack_f64($v) };
    (i64, $v:expr) => { unpack_i64($v) };
    (u64, $v:expr) => { unpack_i64($v) };
    (bool, $v:expr) => { unpack_bool($v) };
    ($narrow:ident, $v:expr) => { unpack_i32($v) };
}

/// The vector of an array that `unpack!` could have given.
#[rustfmt::skip]
macro_rules! pack {
    (f32, $lanes:expr) => { pack_f32($lanes) };
    (f64, $lanes:expr) => { pack_f64($lanes) };
    (i64, $lanes:expr) => { pack_i64($lanes) };
    (u64, $lanes:expr) => { pack_i64($lanes) };
    (bool, $lanes:expr) => { pack_bool($lanes) };
    ($narrow:ident, $lanes:expr) => { pack_i32($lanes) };
}

/// Vector functions, each written as what it does to one lane. A parameter after `;` is a scalar.
macro_rules! lanewise {
    ($($name:ident($($arg:ident: $t:ident),* $(; $count:ident)?) -> $out:ident = $body:expr;)*) => {
        define! {$(
            pub fn $name($($arg: vector!($t)),* $(, $count: u32)?) -> vector!($out) {
                $(let $arg = unpack!($t, $arg);)*
                let mut out = [Default::default(); LANES];
                for (lane, out) in out.iter_mut().enumerate() {
                    $(let $arg = $arg[lane] as $t;)*
                    let value: $out = $body;
                    *out = value as _;
                }
                pack!($out, out)
            }
        )*}
    };
}

/// Shuffles of four lanes, through arrays.
macro_rules! shuffles_by_lane {
    ($($name:ident: $t:ident;)*) => {
        define! {$(
            pub fn $name(a: vector!($t), b: vector!($t), lanes: [i32; LANES]) -> vector!($t) {
                let ([a0, a1, a2, a3], [b0, b1, b2, b3]) = (unpack!($t, a), unpack!($t, b));
                let (both, [i, j, k, l]) = ([a0, a1, a2, a3, b0, b1, b2, b3], lanes);
                pack!($t, [both[i as usize % 8], both[j as usize % 8], both[k as usize % 8], both[l as usize % 8]])
            }
        )*}
    };
}

/// Masked loads, from the plain load of each type. They go lane by lane unless every lane is on.
macro_rules! masked_loads {
    ($($name:ident: $load:ident($t:ty) -> $vector:ty;)*) => {
        define! {$(
            pub unsafe fn $name(p: *const $t, offset: i64, mask: Mask) -> $vector {
                let p = p.wrapping_offset(offset as isize);
                let mut on = lane_bits(mask);
                if on == EVERY_LANE {
                    // SAFETY: every lane is on, so the caller vouches for every element.
                    return unsafe { $load(p, 0) };
                }
                rarely();
                // A loop over set bits stays short enough to inline, and never becomes a call to `memcpy`.
                let mut lanes = [<$t>::default(); LANES];
                while on != 0 {
                    let lane = on.trailing_zeros() as usize % LANES;
                    // SAFETY: this lane is on.
                    lanes[lane] = unsafe { p.wrapping_add(lane).read_unaligned() };
                    on &= on - 1;
                }
                // SAFETY: the array has `LANES` elements.
                unsafe { $load(lanes.as_ptr(), 0) }
            }
        )*}
    };
}

/// Masked stores, from the plain store of each type. They go lane by lane unless every lane is on.
macro_rules! masked_stores {
    ($($name:ident: $store:ident($t:ty, $vector:ty);)*) => {
        define! {$(
            pub unsafe fn $name(p: *mut $t, offset: i64, v: $vector, mask: Mask) {
                let p = p.wrapping_offset(offset as isize);
                let mut on = lane_bits(mask);
                if on == EVERY_LANE {
                    // SAFETY: every lane is on, so the caller vouches for every element.
                    return unsafe { $store(p, 0, v) };
                }
                rarely();
                let mut lanes = [<$t>::default(); LANES];
                // SAFETY: the array has `LANES` elements.
                unsafe { $store(lanes.as_mut_ptr(), 0, v) };
                while on != 0 {
                    let lane = on.trailing_zeros() as usize % LANES;
                    // SAFETY: this lane is on.
                    unsafe { p.wrapping_add(lane).write_unaligned(lanes[lane]) };
                    on &= on - 1;
                }
            }
        )*}
    };
}

/// Tells LLVM that the branch it is called in is seldom taken.
#[cold]
#[inline]
pub(super) fn rarely() {}
