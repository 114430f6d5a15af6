//! Morok's procedural macros.
