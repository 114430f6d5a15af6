//! What the system is told about the pages of a block. It may refuse any advice, which does no harm.

use std::ops::Range;

/// A multiple of the size of an ordinary page on every architecture.
const PAGE_BYTES: usize = 64 << 10;

/// The usual size of a huge page.
pub(super) const HUGE_PAGE_BYTES: usize = 2 << 20;

/// The start and length of the whole pages in a range, if it has any.
fn whole_pages(Range { start, end }: Range<*mut u8>) -> Option<(*mut u8, usize)> {
    let start = start.wrapping_add(start.addr().wrapping_neg() % PAGE_BYTES);
    let length = end.addr().saturating_sub(start.addr()) / PAGE_BYTES * PAGE_BYTES;
    (length > 0 && !cfg!(miri)).then_some((start, length))
}

/// Asks that some memory have huge pages.
pub(super) fn ask_for_huge(memory: Range<*mut u8>) {
    let Some((_start, _length)) = whole_pages(memory) else { return };
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes no contents.
    unsafe {
        libc::madvise(_start.cast(), _length, libc::MADV_HUGEPAGE)
    };
}

/// Lets the system take some memory back when it runs short, up to the moment that each page is next written. Until
/// it does, the pages stay mapped, and using them again causes no page fault.
///
/// # Safety
/// The caller must own the memory, which is uninitialised afterwards.
pub(super) unsafe fn offer(memory: Range<*mut u8>) {
    let Some((_start, _length)) = whole_pages(memory) else { return };
    #[cfg(any(
        target_os = "linux",
        target_os = "android",
        target_vendor = "apple",
        target_os = "freebsd",
        target_os = "netbsd",
        target_os = "openbsd"
    ))]
    // SAFETY: passed on to the caller.
    unsafe {
        libc::madvise(_start.cast(), _length, libc::MADV_FREE)
    };
    #[cfg(windows)]
    {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn VirtualAlloc(start: *mut u8, length: usize, action: u32, access: u32) -> *mut u8;
        }
        const MEM_RESET: u32 = 0x8_0000;
        const PAGE_READWRITE: u32 = 4;
        // SAFETY: passed on to the caller.
        unsafe { VirtualAlloc(_start, _length, MEM_RESET, PAGE_READWRITE) };
    }
}

/// Gives some memory back at once, which an allocator need not do when it is freed.
///
/// # Safety
/// As for [`offer`].
pub(super) unsafe fn discard(memory: Range<*mut u8>) {
    #[cfg(any(target_os = "linux", target_os = "android"))]
    if let Some((start, length)) = whole_pages(memory) {
        // SAFETY: passed on to the caller.
        unsafe { libc::madvise(start.cast(), length, libc::MADV_DONTNEED) };
    }
    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    // SAFETY: passed on to the caller.
    unsafe {
        offer(memory)
    };
}
