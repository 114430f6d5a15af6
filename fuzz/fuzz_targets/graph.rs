//! The reader of a graph's text. What it accepts prints and reads back.

#![no_main]

use morok_core::graph::Function;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(function) = Function::from_text(text) {
        morok_fuzz::check_text(&function);
    }
});
