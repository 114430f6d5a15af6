//! Kernels with several results from one input, each forced fused, forced split, and as the scheduler chooses.

use morok::{Error, kernel};

/// Writes `a * (k + 2)` to the `k`-th of some slices.
pub type Writer = fn(&[f32], &mut [&mut [f32]]) -> Result<(), Error>;
/// Σa and Σa².
pub type Moments = fn(&[f32]) -> Result<(f32, f32), Error>;

/// An array of what `$define` makes of each schedule.
macro_rules! three_ways {
    ($define:ident $($rest:tt)*) => {
        [
            $define!([aot, schedule = "v1 fuse=on streams=256"] $($rest)*),
            $define!([aot, schedule = "v1 fuse=off"] $($rest)*),
            $define!([aot] $($rest)*),
        ]
    };
}

macro_rules! moments {
    ([$($option:tt)*]) => {{
        kernel! {
            #[morok($($option)*)]
            fn moments<N>(a: &Tensor<f32, N>) -> (f32, f32) {
                (a.sum(), (a * a).sum())
            }
        }
        |a| moments(a)
    }};
}

macro_rules! writer {
    ([$($option:tt)*] $($out:ident $factor:literal $size:ident)*) => {{
        kernel! {
            #[morok($($option)*)]
            fn scaled<N>(a: &Tensor<f32, N>) -> ($(Tensor<f32, $size>),*) {
                ($(a * $factor),*)
            }
        }
        |a, outputs| {
            let [$($out),*] = outputs else { panic!("the wrong number of outputs") };
            scaled::into(($(&mut **$out),*), a)
        }
    }};
}

/// The three forms of the two sums.
pub const MOMENTS: [Moments; 3] = three_ways!(moments);

/// Each number of outputs, with its three forms. With one output there is nothing to choose.
#[rustfmt::skip]
pub const WRITERS: [(usize, [Writer; 3]); 6] = [
    (1, [writer!([aot] a0 2.0 N); 3]),
    (2, three_ways!(writer a0 2.0 N a1 3.0 N)),
    (4, three_ways!(writer a0 2.0 N a1 3.0 N a2 4.0 N a3 5.0 N)),
    (8, three_ways!(writer a0 2.0 N a1 3.0 N a2 4.0 N a3 5.0 N a4 6.0 N a5 7.0 N a6 8.0 N a7 9.0 N)),
    (16, three_ways!(writer a0 2.0 N a1 3.0 N a2 4.0 N a3 5.0 N a4 6.0 N a5 7.0 N a6 8.0 N a7 9.0 N
        b0 10.0 N b1 11.0 N b2 12.0 N b3 13.0 N b4 14.0 N b5 15.0 N b6 16.0 N b7 17.0 N)),
    (32, three_ways!(writer a0 2.0 N a1 3.0 N a2 4.0 N a3 5.0 N a4 6.0 N a5 7.0 N a6 8.0 N a7 9.0 N
        b0 10.0 N b1 11.0 N b2 12.0 N b3 13.0 N b4 14.0 N b5 15.0 N b6 16.0 N b7 17.0 N
        c0 18.0 N c1 19.0 N c2 20.0 N c3 21.0 N c4 22.0 N c5 23.0 N c6 24.0 N c7 25.0 N
        d0 26.0 N d1 27.0 N d2 28.0 N d3 29.0 N d4 30.0 N d5 31.0 N d6 32.0 N d7 33.0 N)),
];
