//! Kernels of many kinds, under lints that users turn on.

#![forbid(unsafe_code, dead_code, non_camel_case_types, missing_docs, clippy::unwrap_used)]
#![deny(warnings, unused, rust_2018_idioms, unused_qualifications, unused_results)]
#![deny(missing_debug_implementations, missing_copy_implementations, trivial_casts, trivial_numeric_casts)]
#![deny(clippy::all, clippy::pedantic, clippy::nursery, clippy::undocumented_unsafe_blocks)]

const EPSILON: f32 = 1e-5;
const WIDTH: usize = 3;

renamed::kernel! {
    /// The size of a block.
    pub const BLOCK: usize = 64;

    const UNUSED_OUTSIDE: f32 = 0.5;

    /// A layer of a network.
    pub fn layer<M, K>(x: &Tensor<f32, M, K>, w: &Tensor<f32, K, BLOCK>) -> Tensor<f32, M, BLOCK> {
        (x.matmul(w) * UNUSED_OUTSIDE + EPSILON).gelu().softmax(-1)
    }

    /// A histogram, and the place of the largest value.
    pub fn histogram<N>(x: &Tensor<u8, N>, bins: usize) -> (Tensor<u32, bins>, i64) {
        (scatter_add([bins], |n| ([x[n] as i64 / 3], 1)), x.argmax())
    }

    /// An update in place that can fail.
    pub fn update<N, T>(cache: &mut Tensor<i64, N>, new: &Tensor<i64, T>, at: usize, _unused: bool) {
        *cache.narrow(0, at, T) = new.cumsum(0) / new;
    }

    /// Half precision, and a fold.
    pub fn escape<N>(c: &Tensor<f16, N>, d: &Tensor<bf16, N>) -> Tensor<f64, N> {
        tensor(|i| fold_while(50, 0.0, |z| z < 2.0, |z, _| z * z + c[i] as f64 + (d[i] as f64).sin()))
    }

    /// Plain arrays.
    pub fn apply<const N: usize>(m: &[[f32; N]; WIDTH], v: [f32; N], _pad: &[u8; 2 * WIDTH]) -> [f32; WIDTH] {
        tensor(|i| sum(|k| m[[i, k]] * v[k]))
    }

    /// Many short names.
    pub fn many(a: i32, b: i32, c: i32, d: i32, e: i32, f: i32, g: i32, h: &[i32; 1]) -> (i32, bool) {
        (a + b * c / d - e + f, g < h[0])
    }

    /// A large result.
    pub fn flip(a: &[[f32; 80]; 80]) -> [[f32; 80]; 80] {
        a.flip(0)
    }

    /// Nothing at all.
    pub fn nothing() {}

    fn only_a_companion_is_used<const N: usize>() -> Tensor<i32, N> {
        tensor(|i| i as i32)
    }

    fn never_used(x: &mut [f32; 2]) {
        *x += 1.0;
    }

    #[morok(helper)]
    fn never_called(x: f32) -> f32 {
        x
    }
}

mod private {
    renamed::kernel! {
        /// Only the kernel uses it.
        pub const TERMS: usize = 4;

        pub fn unused(c: &Tensor<i64, TERMS>) -> i64 {
            c.sum()
        }
    }
}

/// Counts.
///
/// # Errors
/// If the slice does not have 4 elements.
pub fn count(out: &mut [i32]) -> Result<(), renamed::Error> {
    only_a_companion_is_used::into::<4, _>(out)
}

/// A kernel in a function body.
#[must_use]
pub fn twice(x: f32) -> f32 {
    let one = 1.0;
    renamed::kernel!(
        fn double(x: f32) -> f32 {
            x * 2.0
        }
    );
    double(x) * one
}
