//! Compiles functions while the program runs.
