//! Times the expansion of other macros from inside rustc, which expands macros in the order they are written.

use proc_macro::TokenStream;
use std::cell::Cell;
use std::time::Instant;

thread_local! {
    static STARTED: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Starts the clock. Expands to nothing.
#[proc_macro]
pub fn start(_: TokenStream) -> TokenStream {
    STARTED.set(Some(Instant::now()));
    TokenStream::new()
}

/// If `STOPWATCH` is set, prints `stopwatch LABEL SECONDS` to stderr. Expands to nothing.
#[proc_macro]
pub fn stop(label: TokenStream) -> TokenStream {
    if let (Some(started), Some(_)) = (STARTED.take(), std::env::var_os("STOPWATCH")) {
        eprintln!("stopwatch {label} {}", started.elapsed().as_secs_f64());
    }
    TokenStream::new()
}
