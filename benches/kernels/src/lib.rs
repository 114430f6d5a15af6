//! The workloads at the CPU's sizes. Each is a module with its sizes as constants, the function `fixed` that is
//! compiled for those sizes, and the functions `aot` and `jit` that take them from their arguments.

// Makes Cargo rebuild this crate whenever the variable changes.
const _: Option<&str> = option_env!("STOPWATCH");

macro_rules! kernels {
    ($(
        $name:ident($($size:ident = [$value:literal, $($_other:literal),*]),*)
        ($element:ident; $($arg:ident: [$($axis:tt),*]),*) -> $result:ty { $($body:tt)* }
    )*) => {$(
        #[doc = concat!("The workload `", stringify!($name), "`.")]
        pub mod $name {
            ::stopwatch::start!();
            #[cfg(feature = "fixed")]
            ::morok::kernel! {
                $(
                    /// A size.
                    pub const $size: usize = $value;
                )*

                /// The kernel, with sizes known at build time.
                pub fn fixed($($arg: &Tensor<$element, $($axis),*>),*) -> $result { $($body)* }
            }
            #[cfg(feature = "aot")]
            ::morok::kernel! {
                /// The kernel, with sizes known at run time.
                #[morok(aot)]
                pub fn aot<$($size),*>($($arg: &Tensor<$element, $($axis),*>),*) -> $result { $($body)* }
            }
            #[cfg(feature = "jit")]
            ::morok::kernel! {
                /// The kernel, compiled at its first call.
                pub fn jit<$($size),*>($($arg: &Tensor<$element, $($axis),*>),*) -> $result { $($body)* }
            }
            ::stopwatch::stop!($name);
        }
    )*};
}

workloads::list!(kernels, f32);

#[cfg(feature = "fixed")]
::morok::kernel! {
    /// The product of two plain arrays.
    pub fn product_4x4(a: &[[f32; 4]; 4], b: &[[f32; 4]; 4]) -> [[f32; 4]; 4] {
        a.matmul(b)
    }
}
