//! Kernel text to a graph, which keeps its rules and reads back from its text.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|source: &str| {
    for function in morok_fuzz::functions(source) {
        morok_fuzz::check_text(&function);
        morok_fuzz::check_graph(&function, source.len());
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    morok_fuzz::mutate(data, size, max_size, seed)
});
