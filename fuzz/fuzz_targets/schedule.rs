//! The parser of `schedule = "…"`. What it accepts prints and reads back.

#![no_main]

use morok_core::tuning::Tuning;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(tuning) = text.parse::<Tuning>() {
        assert_eq!(tuning.to_string().parse(), Ok(tuning));
    }
});
