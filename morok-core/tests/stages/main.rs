//! Tests of the compiler's insides: each stage on IR files, the rules on numbers, and the verifier on faults.

#![cfg(feature = "syntax")]

mod files;
mod pipeline;
mod rules;
mod verifier;
