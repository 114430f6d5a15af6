//! The host side: tensors, views, calls, companions and the macros' manners.

mod tensors;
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
