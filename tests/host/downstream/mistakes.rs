//! Six mistakes, and callers that must add no errors of their own.

const WIDE: f64 = 1.0;

pub fn in_a_body() -> Result<f32, renamed::Error> {
    renamed::kernel! {
        fn bad_parameter<N>(x: &Tensor<f33, N>) -> f32 { 1.0 }
        fn bad_result(x: f32) -> Vec<f32> { x }
        fn bad_body(n: usize) -> f32 { missing }
        fn only_a_caller(x: f32) -> f32 { x + bad_body(3) }
        fn bad_constant<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> { x * WIDE }
    }
    bad_result::into(&mut vec![1.0], 1.0)?;
    let either_way = bad_body(1)? + bad_body(2);
    Ok(bad_parameter(&[1.0])? + bad_result(1.0).iter().sum() + either_way + only_a_caller(1.0))
}

renamed::kernel! {
    #[cfg(any())]
    fn removed(x: f32) -> f32 { missing }
    pub fn calls_the_removed(x: f32) -> f32 { removed(x) }
}

#[renamed::compile(crate = renamed, aot)]
pub fn bad_option(x: f32) -> f32 { x }
