//! A global allocator that, at a thread's request, puts its allocations against guard pages or refuses them.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use morok::Tensor;

/// What every byte of a fenced allocation holds at first. It is not a `bool`.
const POISON: u8 = 0xa5;

/// The addresses that fenced allocations take in turn. None is used twice, so a use after a free faults too.
const REGION_BYTES: usize = 1 << 40;

/// The end of an allocation that touches a guard page.
#[derive(Clone, Copy, Debug)]
pub enum Side {
    Start,
    End,
}

#[derive(Clone, Copy)]
enum Mode {
    Plain,
    Fenced(Side),
    /// Of the requests that count, grants this many and no later one.
    Rationed {
        grants: usize,
        counts: fn(Layout) -> bool,
    },
}

thread_local!(static MODE: Cell<Mode> = const { Cell::new(Mode::Plain) });

/// Whether `.ci/valgrind` is running the tests. Memcheck then watches the ends of `malloc`'s blocks, and unlike a
/// fence, knows which of their bytes have been written.
pub static UNDER_MEMCHECK: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("MOROK_TEST_MEMCHECK").is_some());

/// Runs `work` with each allocation of this thread, Morok's own too, against a guard page.
pub fn fenced<T>(side: Side, work: impl FnOnce() -> T) -> T {
    in_mode(if *UNDER_MEMCHECK { Mode::Plain } else { Mode::Fenced(side) }, work)
}

/// Runs `work` on a thread that is given only its first `grants` allocations, of those that count.
pub fn rationed<T>(grants: usize, counts: fn(Layout) -> bool, work: impl FnOnce() -> T) -> T {
    in_mode(Mode::Rationed { grants, counts }, work)
}

fn in_mode<T>(mode: Mode, work: impl FnOnce() -> T) -> T {
    struct Restore(Mode);

    impl Drop for Restore {
        fn drop(&mut self) {
            MODE.set(self.0);
        }
    }

    // Morok empties its pools before it reports a failure, so all that it needs next comes from the allocator.
    Tensor::<u8>::try_zeros([isize::MAX as usize]).unwrap_err();
    let _restore = Restore(MODE.replace(mode));
    work()
}

unsafe extern "C" {
    safe fn getpagesize() -> c_int;
    fn mmap(at: *mut u8, bytes: usize, access: c_int, flags: c_int, file: c_int, offset: i64) -> *mut u8;
}

const NO_ACCESS: c_int = 0;
const READ_WRITE: c_int = 3;

/// Fresh pages of zeros, which take no memory until they are touched. They replace those at `at`, unless it is null.
///
/// # Safety
/// Nothing may refer to the pages that are replaced.
unsafe fn map(at: *mut u8, bytes: usize, access: c_int) -> *mut u8 {
    const PRIVATE_ANONYMOUS_UNRESERVED: c_int = 0x2 | 0x20 | 0x4000;
    const FIXED: c_int = 0x10;
    let flags = PRIVATE_ANONYMOUS_UNRESERVED | if at.is_null() { 0 } else { FIXED };
    // SAFETY: passed on to the caller.
    let start = unsafe { mmap(at, bytes, access, flags, -1, 0) };
    if start.addr() == usize::MAX { null_mut() } else { start }
}

struct Allocator {
    /// The address of the region.
    region: OnceLock<usize>,
    used: AtomicUsize,
}

#[global_allocator]
static ALLOCATOR: Allocator = Allocator { region: OnceLock::new(), used: AtomicUsize::new(0) };

impl Allocator {
    /// Zeros between two guard pages, or null.
    fn fence(&self, layout: Layout, side: Side) -> *mut u8 {
        // SAFETY: it replaces nothing.
        let region = *self.region.get_or_init(|| unsafe { map(null_mut(), REGION_BYTES, NO_ACCESS) }.addr());
        let page = getpagesize() as usize;
        let bytes = layout.size().next_multiple_of(page);
        let claim = |used: usize| used.checked_add(page + bytes).filter(|&used| used < REGION_BYTES);
        let (1.., Ok(used)) = (region, self.used.fetch_update(Relaxed, Relaxed, claim)) else {
            return null_mut();
        };
        // SAFETY: these pages of the region have never been handed out.
        let start = unsafe { map(std::ptr::without_provenance_mut(region + used + page), bytes, READ_WRITE) };
        match side {
            Side::End if !start.is_null() => start.wrapping_add(bytes - layout.pad_to_align().size()),
            _ => start,
        }
    }

    /// # Safety
    /// As for [`GlobalAlloc::alloc`].
    unsafe fn allocate(&self, layout: Layout, zeroed: bool) -> *mut u8 {
        match MODE.get() {
            Mode::Fenced(side) => {
                let start = self.fence(layout, side);
                if !zeroed && !start.is_null() {
                    // SAFETY: the allocation is new, and has this size.
                    unsafe { start.write_bytes(POISON, layout.size()) };
                }
                return start;
            }
            Mode::Rationed { grants, counts } if counts(layout) => match grants.checked_sub(1) {
                Some(grants) => MODE.set(Mode::Rationed { grants, counts }),
                None => return null_mut(),
            },
            _ => {}
        }
        // SAFETY: passed on to the caller.
        unsafe { if zeroed { System.alloc_zeroed(layout) } else { System.alloc(layout) } }
    }
}

// SAFETY: it forwards to the system's allocator, fails, or gives pages that nothing else has. No type here is aligned
// to more than a page.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on to the caller.
        unsafe { self.allocate(layout, false) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on to the caller.
        unsafe { self.allocate(layout, true) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        let holds = |&region: &usize| region != 0 && start.addr().wrapping_sub(region) < REGION_BYTES;
        // SAFETY: the caller gives up the allocation, and one in the region shares its pages with no other.
        unsafe {
            if self.region.get().is_some_and(holds) {
                let lead = start.addr() % getpagesize() as usize;
                map(start.sub(lead), lead + layout.size(), NO_ACCESS);
            } else {
                System.dealloc(start, layout);
            }
        }
    }
}
