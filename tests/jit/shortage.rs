//! System calls that fail while the JIT compiles. This program's own functions take the place of the C library's.

#![cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]

use std::ffi::{c_int, c_long, c_void};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use morok::jit::stats;
use morok::{Backend, Error, kernel};

use crate::rerun::rerun;
use crate::{Outcome, turn};

kernel!(
    fn double<N>(x: &mut Tensor<i32, N>) {
        *x *= 2;
    }
);

/// Set in the child processes.
const CHILD: &str = "MOROK_TEST_SHORTAGE";

static MMAP_FAILS: AtomicBool = AtomicBool::new(false);
static MPROTECT_FAILS: AtomicBool = AtomicBool::new(false);

fn fail(error: c_int) -> c_long {
    // SAFETY: the variable is this thread's.
    unsafe { *libc::__errno_location() = error };
    -1
}

/// Of all that a compilation maps, only its code is plain memory.
#[unsafe(no_mangle)]
unsafe extern "C" fn mmap64(
    at: *mut c_void,
    bytes: usize,
    access: c_int,
    flags: c_int,
    file: c_int,
    offset: i64,
) -> c_long {
    if flags == libc::MAP_PRIVATE | libc::MAP_ANONYMOUS && MMAP_FAILS.load(SeqCst) {
        return fail(libc::ENOMEM);
    }
    let [access, flags, file] = [access, flags, file].map(c_long::from);
    // SAFETY: passed on to the caller.
    unsafe { libc::syscall(libc::SYS_mmap, at, bytes, access, flags, file, offset) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mprotect(at: *mut c_void, bytes: usize, access: c_int) -> c_int {
    if access & libc::PROT_EXEC != 0 && MPROTECT_FAILS.load(SeqCst) {
        return fail(libc::ENOMEM) as c_int;
    }
    // SAFETY: passed on to the caller.
    unsafe { libc::syscall(libc::SYS_mprotect, at, bytes, c_long::from(access)) as c_int }
}

/// The first shortage meets the JIT's probe of the system as well.
#[test]
fn the_next_call_tries_again() -> Outcome {
    if std::env::var_os(CHILD).is_none() {
        println!("skipped: this runs in a process of its own");
        return Ok(());
    }
    for (len, fails) in [(2, &MMAP_FAILS), (3, &MMAP_FAILS), (4, &MPROTECT_FAILS)] {
        let (mut x, before) = (vec![1; len], stats());
        fails.store(true, SeqCst);
        let outcome = double(&mut x);
        fails.store(false, SeqCst);
        if std::env::var_os("MOROK_BACKEND").is_some() {
            assert!(matches!(outcome, Err(Error::OutOfMemory { kernel: Some("double"), .. })), "{outcome:?}");
            assert_eq!(x, vec![1; len]);
            x.fill(2);
        } else {
            outcome?;
        }
        double(&mut x)?;
        assert_eq!((double::explain(&mut x)?.backend(), x), (Backend::Jit, vec![4; len]));
        assert_eq!((stats().failures, stats().compilations), (before.failures + 1, before.compilations + 1));
    }
    Ok(())
}

#[test]
fn rerun_with_and_without_other_code() {
    let Some(_turn) = turn() else { return };
    rerun("the_next_call_tries_again", &[(CHILD, "1")]);
    rerun("the_next_call_tries_again", &[(CHILD, "1"), ("MOROK_BACKEND", "jit")]);
}

/// A filter of system calls would be more faithful, but qemu installs none.
#[cfg(target_arch = "aarch64")]
mod membarrier {
    use super::*;

    static IS_DENIED: AtomicBool = AtomicBool::new(false);

    /// AArch64 Linux passes the arguments of a variadic function as it does these.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn syscall(
        number: c_long,
        a: usize,
        b: usize,
        c: usize,
        d: usize,
        e: usize,
        f: usize,
    ) -> c_long {
        if number == libc::SYS_membarrier && IS_DENIED.load(SeqCst) {
            return fail(libc::EPERM);
        }
        let result: c_long;
        // SAFETY: passed on to the caller.
        unsafe {
            std::arch::asm!(
                "svc 0", in("x8") number, inout("x0") a => result,
                in("x1") b, in("x2") c, in("x3") d, in("x4") e, in("x5") f,
            );
        }
        if (-4095..0).contains(&result) { fail(-result as c_int) } else { result }
    }

    #[test]
    #[ignore = "it needs a process of its own, which .ci/arm gives it"]
    fn is_denied() -> Outcome {
        std::panic::set_hook(Box::new(|panic| {
            eprintln!("{panic}");
            std::process::abort()
        }));
        IS_DENIED.store(true, SeqCst);
        let mut x = [1, 2, 3];
        double(&mut x)?;
        assert_eq!((double::explain(&mut x)?.backend(), x), (Backend::Rust, [2, 4, 6]));
        Ok(())
    }
}
