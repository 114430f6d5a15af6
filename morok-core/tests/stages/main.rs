//! Tests of the stages: on IR files, on whole programs, and the verifier on faults.

#![cfg(feature = "syntax")]

mod files;
mod pipeline;
mod programs;
mod rule_names;
#[path = "../gpu/support.rs"]
#[expect(dead_code, reason = "the tests of the GPU's mappings use the rest")]
mod support;
mod verifier;
