//! The kernels of the everyday, image and NPBench suites. Each is a module with its sizes as constants, the
//! function `fixed` that is compiled for those sizes, and the function `jit` that takes them at run time.

/// Makes such a module, or two with different sizes, from one text. Helpers may follow the function.
///
/// The sizes after a `;` are in no argument's shape, so `jit` takes them as its last parameters.
macro_rules! forms {
    ($first:ident $sizes:tt, $second:ident $other_sizes:tt, $($text:tt)*) => {
        forms!($first $sizes, $($text)*);
        forms!($second $other_sizes, $($text)*);
    };
    (
        $name:ident($($size:ident = $value:tt),* $(; $($given:ident = $given_value:tt),*)?),
        $(#[$($option:tt)*])? fn($($parameters:tt)*) $($rest:tt)*
    ) => {
        #[doc = concat!("The kernel `", stringify!($name), "`.")]
        #[allow(non_upper_case_globals)]
        pub mod $name {
            ::morok::kernel! {
                $(
                    /// A size.
                    pub const $size: usize = $value;
                )*
                $($(
                    /// A size that `jit` takes as a parameter.
                    pub const $given: usize = $given_value;
                )*)?

                /// The kernel, with sizes known at build time.
                $(#[$($option)*])?
                pub fn fixed($($parameters)*) $($rest)*
            }

            pub use run_time::jit;

            // Beside the constants, a parameter of the same name would be a pattern.
            mod run_time {
                ::morok::kernel! {
                    /// The kernel, compiled at its first call.
                    $(#[$($option)*])?
                    pub fn jit<$($size),*>($($parameters)* $($(, $given: usize)*)?) $($rest)*
                }
            }
        }
    };
}

pub mod everyday;
pub mod images;
#[cfg(feature = "npbench")]
pub mod npbench;
pub mod spellings;
