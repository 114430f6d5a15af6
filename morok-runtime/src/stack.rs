//! Stacks for compilers and for long kernels, since the caller's or a worker's may be small.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;

use crate::float_mode::FloatMode;
use crate::fork;
use crate::memory::OutOfMemory;

/// Enough for a compiler that does not recurse on the length of its input.
pub(crate) const USUAL_BYTES: usize = 8 << 20;

/// The result of a compiler, or its panic. It has a thread with such a stack, or else this one, and the usual
/// floating-point mode, so that the constants which it folds do not depend on its caller.
pub(crate) fn run<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> thread::Result<T> {
    let work = Mutex::new(Some(work));
    let attempt = || {
        let work = work.lock().ok().and_then(|mut work| work.take()).expect("the work is taken once");
        catch_unwind(AssertUnwindSafe(|| FloatMode::USUAL.during(work)))
    };
    // Starting a thread takes a lock of `std`, which another thread may have held when the process forked.
    if fork::generation() > 0 {
        return on_second_stack(bytes, attempt).unwrap_or_else(|_| attempt());
    }
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("morok-compiler".into()).stack_size(bytes);
        thread.spawn_scoped(scope, attempt).map_or_else(|_| attempt(), |thread| thread.join().flatten())
    })
}

/// Does some work on this thread, with a stack that has room for `bytes`. If they are 0, the thread's own will do.
#[inline]
pub(crate) fn with_room<T>(bytes: usize, work: impl FnOnce() -> T) -> Result<T, OutOfMemory> {
    if bytes == 0 { Ok(work()) } else { on_second_stack(bytes, work) }
}

/// A thread keeps its second stack until it ends. It has a guard page, and takes memory only as deep as it is used.
#[cfg(all(
    not(miri),
    any(
        all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
        all(windows, target_arch = "x86_64")
    )
))]
#[inline(never)]
fn on_second_stack<T>(bytes: usize, work: impl FnOnce() -> T) -> Result<T, OutOfMemory> {
    use std::cell::Cell;

    use corosensei::stack::DefaultStack;

    thread_local!(static SPARE: Cell<Option<(usize, DefaultStack)>> = const { Cell::new(None) });
    let (room, mut stack) = match SPARE.try_with(Cell::take) {
        Ok(Some((room, stack))) if room >= bytes => (room, stack),
        _ => (bytes, DefaultStack::new(bytes).map_err(|_| OutOfMemory(bytes))?),
    };
    let result = corosensei::on_stack(&mut stack, work);
    // A thread that is ending has nowhere to keep it.
    let _ = SPARE.try_with(|spare| spare.set(Some((room, stack))));
    Ok(result)
}

#[cfg(not(all(
    not(miri),
    any(
        all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
        all(windows, target_arch = "x86_64")
    )
)))]
fn on_second_stack<T>(_bytes: usize, work: impl FnOnce() -> T) -> Result<T, OutOfMemory> {
    Ok(work())
}
