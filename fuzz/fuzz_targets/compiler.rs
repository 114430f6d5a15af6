//! Kernel text through the whole compiler, and through the interpreter.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};

fuzz_target!(|source: &str| -> Corpus {
    let Some(function) = morok_fuzz::functions(source).pop() else { return Corpus::Reject };
    morok_fuzz::check_compiled(&function, source.len());
    Corpus::Keep
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    morok_fuzz::mutate(data, size, max_size, seed)
});
