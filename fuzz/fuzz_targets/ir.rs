//! The IR parser. What it accepts prints, and reads back if the verifier accepts it too.

#![no_main]

use morok_core::ir::{Ir, parse, print, verify};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut ir = Ir::default();
    if let Some(root) = parse::listing(&mut ir, text).ok().and_then(|mut order| order.pop()) {
        let listing = print::list(&ir, &ir.topological(root));
        if verify::graph(&ir, root).is_ok() {
            morok_fuzz::check_listing(&listing);
        }
    }
});
