//! Copies between strided and row-major memory.

use std::mem::MaybeUninit;

use morok_core::graph::MAX_RANK;

use super::layout::Layout;

/// The side of the squares in which a transposing copy goes, so that it uses whole cache lines on both sides.
const TILE: usize = 64;

/// Addresses that are a multiple of this apart compete for too few places in a cache to hold a tile.
const CONFLICT_BYTES: usize = 512;

/// One loop of a copy: its length, and the strides that it reads and writes with.
#[derive(Clone, Copy)]
struct Loop {
    count: usize,
    from: isize,
    to: isize,
}

const ONCE: Loop = Loop { count: 1, from: 0, to: 0 };

/// Gathers the elements of `layout`, each of `width` bytes and the first at `from`, in row-major order.
///
/// # Safety
/// Both sides must be aligned and valid for their elements, and must not overlap.
pub(crate) unsafe fn pack(width: usize, layout: &Layout, from: *const u8, to: *mut u8) {
    // SAFETY: passed on to the caller.
    unsafe { copy(width, (from, layout), (to, &Layout::row_major(layout.shape))) }
}

/// The inverse of [`pack`].
///
/// # Safety
/// As for [`pack`].
pub(crate) unsafe fn unpack(width: usize, layout: &Layout, from: *const u8, to: *mut u8) {
    // SAFETY: passed on to the caller.
    unsafe { copy(width, (from, &Layout::row_major(layout.shape)), (to, layout)) }
}

/// # Safety
/// As for [`pack`]; the layouts must have one shape.
unsafe fn copy(width: usize, (from, source): (*const u8, &Layout), (to, target): (*mut u8, &Layout)) {
    if source.shape.count() == 0 {
        return;
    }
    let (loops, depth) = order_loops(source, target);
    let loops = &loops[..depth.max(2)];
    // SAFETY: the loops visit the positions of the two layouts, which the caller vouches for.
    unsafe {
        match width {
            1 => nest::<u8>(loops, from, to),
            2 => nest::<u16>(loops, from.cast(), to.cast()),
            4 => nest::<u32>(loops, from.cast(), to.cast()),
            8 => nest::<u64>(loops, from.cast(), to.cast()),
            _ => unreachable!("no element type has {width} bytes"),
        }
    }
}

/// The fewest loops that do the copy, innermost first, and their number. The first writes with the shortest
/// stride, and of the others the second reads with the shortest.
fn order_loops(source: &Layout, target: &Layout) -> ([Loop; MAX_RANK], usize) {
    let mut axes = [ONCE; MAX_RANK];
    for (axis, &count) in source.shape.iter().enumerate() {
        axes[axis] = Loop { count, from: source.strides()[axis], to: target.strides()[axis] };
    }
    axes.sort_unstable_by_key(|axis| axis.to.unsigned_abs());
    let (mut loops, mut depth) = ([ONCE; MAX_RANK], 0);
    for axis in axes.into_iter().filter(|axis| axis.count > 1) {
        let continues = |inner: &Loop| {
            let end = |stride: isize| stride.checked_mul(inner.count as isize);
            end(inner.from) == Some(axis.from) && end(inner.to) == Some(axis.to)
        };
        match loops[..depth].last_mut() {
            Some(inner) if continues(inner) => inner.count *= axis.count,
            _ => (loops[depth], depth) = (axis, depth + 1),
        }
    }
    if let Some(finest) = (1..depth).min_by_key(|&n| loops[n].from.unsigned_abs()) {
        loops[1..=finest].rotate_right(1);
    }
    (loops, depth)
}

/// Runs two or more loops.
///
/// # Safety
/// Here and below, the places that the loops visit must be valid, and those read apart from those written.
unsafe fn nest<T: Copy>(loops: &[Loop], from: *const T, to: *mut T) {
    // SAFETY: every pointer is that of an element which the loops visit.
    unsafe {
        match *loops {
            [inner, outer] if outer.from != 0 && outer.from.unsigned_abs() < inner.from.unsigned_abs() => {
                for (rows, from, to) in tiles(outer, from, to) {
                    for (columns, from, to) in tiles(inner, from, to) {
                        if (inner.from.unsigned_abs() * size_of::<T>()).is_multiple_of(CONFLICT_BYTES) {
                            staged(columns, rows, from, to);
                        } else {
                            rectangle(columns, rows, from, to);
                        }
                    }
                }
            }
            [inner, outer] => rectangle(inner, outer, from, to),
            [ref inner @ .., outer] => {
                for i in 0..outer.count as isize {
                    nest(inner, from.offset(i * outer.from), to.offset(i * outer.to));
                }
            }
            [] => {}
        }
    }
}

/// Cuts a loop into pieces of at most [`TILE`], each with the places where it starts.
fn tiles<T>(whole: Loop, from: *const T, to: *mut T) -> impl Iterator<Item = (Loop, *const T, *mut T)> {
    (0..whole.count).step_by(TILE).map(move |start| {
        let piece = Loop { count: TILE.min(whole.count - start), ..whole };
        (
            piece,
            from.wrapping_offset(start as isize * whole.from),
            to.wrapping_offset(start as isize * whole.to),
        )
    })
}

/// Copies one tile through the stack, reading it along `outer` and writing it along `inner`.
#[inline(never)]
unsafe fn staged<T: Copy>(inner: Loop, outer: Loop, from: *const T, to: *mut T) {
    let mut stage = MaybeUninit::<[[T; TILE]; TILE]>::uninit();
    let (stage, pitch) = (stage.as_mut_ptr().cast::<T>(), TILE as isize);
    // SAFETY: the loops visit the caller's elements, and places of the stage that are written, then read.
    unsafe {
        rectangle(Loop { to: 1, ..outer }, Loop { to: pitch, ..inner }, from, stage);
        rectangle(Loop { from: pitch, ..inner }, Loop { from: 1, ..outer }, stage, to);
    }
}

#[inline(always)]
unsafe fn rectangle<T: Copy>(inner: Loop, outer: Loop, from: *const T, to: *mut T) {
    for i in 0..outer.count as isize {
        // SAFETY: every pointer is that of an element which the loops visit, and the sides do not overlap.
        unsafe {
            let (from, to) = (from.offset(i * outer.from), to.offset(i * outer.to));
            let columns = 0..inner.count as isize;
            match (inner.from, inner.to) {
                (1, 1) => from.copy_to_nonoverlapping(to, inner.count),
                (0, 1) => columns.for_each(|j| to.offset(j).write(*from)),
                _ => columns.for_each(|j| to.offset(j * inner.to).write(*from.offset(j * inner.from))),
            }
        }
    }
}
