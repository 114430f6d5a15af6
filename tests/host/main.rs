//! The host side: tensors, views, calls, companions and the macros' manners.

#![forbid(unsafe_code)]

mod arguments;
mod companions;
mod downstream;
mod environment;
mod errors;
mod hygiene;
mod kernels;
mod names;
mod plain;
mod stacks;
mod strides;
mod tensors;
mod threads;
mod views;

/// The message of a result that must be an error.
#[track_caller]
fn message<T: std::fmt::Debug>(result: Result<T, morok::Error>) -> String {
    result.unwrap_err().to_string()
}

/// 0, 1, 2, … as `f32`.
fn ramp(len: usize) -> Vec<f32> {
    (0..len).map(|n| n as f32).collect()
}

/// Checks that a trace takes the first loop nest of each function through the 22 stages, once.
#[track_caller]
fn assert_traces(trace: &str, functions: &[&str]) {
    for function in functions {
        let headings = trace.lines().filter(|line| line.contains(&format!("({function}, kernel 0")));
        let numbers = headings.map(|heading| heading.split(' ').find_map(|word| word.parse::<u32>().ok()));
        assert_eq!(Vec::from_iter(numbers), Vec::from_iter((1..=22).map(Some)), "{function}");
    }
}
