//! Runs compilers on threads of their own, since the caller's stack may be small.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;

/// Enough for a compiler that does not recurse on the length of its input.
pub(crate) const USUAL_BYTES: usize = 8 << 20;

/// The result of some work, or its panic. If no thread with such a stack can start, this one does the work.
pub(crate) fn run<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> thread::Result<T> {
    let work = Mutex::new(Some(work));
    let attempt = || {
        let work = work.lock().ok().and_then(|mut work| work.take()).expect("the work is taken once");
        catch_unwind(AssertUnwindSafe(work))
    };
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("morok-compiler".into()).stack_size(bytes);
        thread.spawn_scoped(scope, attempt).map_or_else(|_| attempt(), |thread| thread.join().flatten())
    })
}
