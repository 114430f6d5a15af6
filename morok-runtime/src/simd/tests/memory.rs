//! Tests of loads and stores.

/// Memory that, on Linux, lies between two pages that cannot be read or written.
pub struct Guarded {
    start: *mut u8,
}

impl Guarded {
    /// A multiple of every page size.
    const BYTES: usize = 1 << 16;
    const LAYOUT: std::alloc::Layout = match std::alloc::Layout::from_size_align(3 * Self::BYTES, Self::BYTES)
    {
        Ok(layout) => layout,
        Err(_) => panic!("the alignment is a power of two"),
    };

    pub fn new() -> Self {
        // SAFETY: the layout is not empty.
        let guarded = Self { start: unsafe { std::alloc::alloc_zeroed(Self::LAYOUT) } };
        assert!(!guarded.start.is_null());
        guarded.guard(true);
        guarded
    }

    /// The elements between the guards.
    ///
    /// # Safety
    /// Any bits must be a valid `T`.
    pub unsafe fn elements<T>(&mut self) -> &mut [T] {
        // SAFETY: the middle third of the allocation is initialised, aligned and borrowed from `self`.
        unsafe {
            std::slice::from_raw_parts_mut(self.start.add(Self::BYTES).cast(), Self::BYTES / size_of::<T>())
        }
    }

    #[cfg(target_os = "linux")]
    fn guard(&self, on: bool) {
        let access = if on { libc::PROT_NONE } else { libc::PROT_READ | libc::PROT_WRITE };
        for offset in [0, 2 * Self::BYTES] {
            // SAFETY: these are whole pages of our own allocation, and nothing refers to them.
            assert_eq!(unsafe { libc::mprotect(self.start.add(offset).cast(), Self::BYTES, access) }, 0);
        }
    }

    #[cfg(not(target_os = "linux"))]
    fn guard(&self, _: bool) {
        println!("skipped: guard pages need Linux, so only stray writes are caught");
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        self.guard(false);
        // SAFETY: this is the allocation of `new`.
        unsafe { std::alloc::dealloc(self.start, Self::LAYOUT) }
    }
}

/// Checks that a store writes the elements of the lanes that are on, and none near them.
macro_rules! check_store {
    ($t:ident in $memory:ident as $m:ty, $offset:expr, $on:expr, $lanes:expr, $store:expr) => {{
        const CANARY: $m = 85 as $m;
        let (offset, on, lanes): (i64, [bool; LANES], [$t; LANES]) = ($offset, $on, $lanes);
        let near = (offset - 16).max(0)..(offset + 32).min($memory.len() as i64);
        near.clone().for_each(|at| $memory[at as usize] = CANARY);
        $store($memory.as_mut_ptr(), offset, pack!($t, lanes.map(|x| x as _)));
        fence();
        for at in near {
            let lane = usize::try_from(at - offset).ok().filter(|&lane| lane < LANES && on[lane]);
            let want = lane.map_or(CANARY, |lane| lanes[lane] as $m);
            assert_same($memory[at as usize], want, format_args!("{}, at {at},", stringify!($store)));
        }
    }};
}

/// For each lane type `t`, stored as `m` from lanes of type `wide`.
macro_rules! check_memory {
    ($($t:ident as $m:ident from $wide:ident:
       $load:ident $store:ident $load_masked:ident $store_masked:ident $($stream:ident)?;)*) => {$({
        let mut guarded = Guarded::new();
        let memory = guarded.elements::<$m>();
        let (end, every) = (memory.len() as i64, [true; LANES]);
        let values = [<$wide>::edges(), <$wide>::spread()].concat();
        let mut turn = values.windows(LANES).cycle().map(|window| <[_; LANES]>::try_from(window).unwrap());
        let check_load = |got: vector!($t), on: [bool; LANES], lanes: [$wide; LANES]| {
            for lane in 0..LANES {
                let want = if on[lane] { lanes[lane] as $t } else { <$t>::default() };
                let name = stringify!($load);
                assert_same(unpack!($t, got)[lane], want as _, format_args!("lane {lane} of {name}"));
            }
        };

        // Every alignment, and both ends.
        for offset in (0..64).chain([end - LANES as i64]) {
            let lanes = turn.next().unwrap();
            $(check_store!($wide in memory as $m, offset, every, lanes, $stream);)?
            check_store!($wide in memory as $m, offset, every, lanes, $store);
            check_load($load(memory.as_ptr(), offset), every, lanes);
            check_load($load(memory.as_ptr().add(64), offset - 64), every, lanes);
        }

        // Masks, each with its idle lanes hanging as far over either end as they can, or far away if all are.
        for pattern in patterns(LANES) {
            let on: [bool; LANES] = from_fn(|lane| pattern >> lane & 1 == 1);
            let [first, after] = [pattern.trailing_zeros(), 32 - pattern.leading_zeros()].map(i64::from);
            for offset in [-first, 21, end - after].into_iter().chain((pattern == 0).then_some(1 << 55)) {
                let (lanes, mask) = (turn.next().unwrap(), pack_bool(on));
                let $store_masked = |p, offset, v| $store_masked(p, offset, v, mask);
                check_store!($wide in memory as $m, offset, on, lanes, $store_masked);
                check_load($load_masked(memory.as_ptr(), offset, mask), on, lanes);
            }
        }
    })*};
}

macro_rules! memory_tests {
    () => {
        tests! {
            fn loads_and_stores() {
                check_memory! {
                    bool as u8 from bool: load_bool store_bool load_masked_bool store_masked_bool;
                    u8 as u8 from i32: load_u8 store_u8 load_masked_u8 store_masked_u8;
                    i8 as i8 from i32: load_i8 store_i8 load_masked_i8 store_masked_i8;
                    u16 as u16 from i32: load_u16 store_u16 load_masked_u16 store_masked_u16;
                    i16 as i16 from i32: load_i16 store_i16 load_masked_i16 store_masked_i16;
                    i32 as i32 from i32: load_i32 store_i32 load_masked_i32 store_masked_i32 stream_i32;
                    i64 as i64 from i64: load_i64 store_i64 load_masked_i64 store_masked_i64 stream_i64;
                    f32 as f32 from f32: load_f32 store_f32 load_masked_f32 store_masked_f32 stream_f32;
                    f64 as f64 from f64: load_f64 store_f64 load_masked_f64 store_masked_f64 stream_f64;
                }
                // A fault here would end the test.
                prefetch(std::ptr::null());
            }
        }
    };
}
