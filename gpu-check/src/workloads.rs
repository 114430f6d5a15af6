//! The workloads of `benches/workloads`, at the sizes and in the types that suit a GPU.

use harness::{Input, Outputs};
use morok::cuda::Device;

use crate::Result;
use crate::bench::Prepared;

pub struct Workload {
    pub name: &'static str,
    /// The type of its inputs.
    pub elem: &'static str,
    /// The shapes of its inputs, and smaller ones for the simulator.
    pub shapes: [&'static [&'static [usize]]; 2],
    pub source: fn() -> Result<String, morok::Error>,
    pub on_cpu: fn(&[Input], is_small: bool) -> Result<Outputs>,
    pub prepare: fn(&Device, &[Input], Sizes) -> Result<Prepared>,
}

/// What the code for the GPU knows of the sizes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sizes {
    Static,
    /// They are the small ones, given at run time.
    Small,
    /// They are the full ones, given at run time.
    Varying,
}

/// The workloads that have these names, or all of them.
pub fn select(names: &[&str]) -> Result<Vec<&'static Workload>> {
    if let Some(name) = names.iter().find(|&&name| !ALL.iter().any(|row| row.name == name)) {
        let known: Vec<_> = ALL.iter().map(|row| row.name).collect();
        return Err(format!("no workload `{name}`; there are {}", known.join(", ")).into());
    }
    Ok(ALL.iter().filter(|row| names.is_empty() || names.contains(&row.name)).collect())
}

/// The full sizes are known at build time.
macro_rules! rows {
    ($(
        $name:ident($($size:ident = [$_cpu:literal, $full:literal, $small:literal]),*)
        ($elem:ident; $($arg:ident: [$($axis:tt),*]),*) -> $result:ty { $($body:tt)* }
    )*) => {
        const ALL: &[Workload] = &[$($name::ROW),*];

        $(mod $name {
            use super::Sizes;
            use crate::bench::Prepared;
            use harness::values::{Results, tensor};

            morok::kernel! {
                $(const $size: usize = $full;)*
                fn full($($arg: &Tensor<$elem, $($axis),*>),*) -> $result { $($body)* }
            }

            mod small {
                $(const $size: usize = $small;)*
                pub const SHAPES: &[&[usize]] = &[$(&[$($axis),*]),*];
            }

            morok::kernel! {
                fn any<$($size),*>($($arg: &Tensor<$elem, $($axis),*>),*) -> $result { $($body)* }
            }

            pub const ROW: super::Workload = super::Workload {
                name: stringify!($name),
                elem: stringify!($elem),
                shapes: [&[$(&[$($axis),*]),*], small::SHAPES],
                source: || full::source(morok::Target::Cuda),
                on_cpu: |inputs, is_small| {
                    let [$($arg),*] = inputs else { unreachable!("there is an input for each shape") };
                    $(let $arg = tensor($arg)?;)*
                    Ok(if is_small { any($(&$arg),*)? } else { full($(&$arg),*)? }.outputs())
                },
                prepare: |gpu, inputs, sizes| {
                    let [$($arg),*] = inputs else { unreachable!("there is an input for each shape") };
                    $(let $arg = gpu.upload(&tensor($arg)?)?;)*
                    let is_static = sizes == Sizes::Static;
                    let plan = if is_static { full::explain($(&$arg),*)? } else { any::explain($(&$arg),*)? };
                    Prepared::new(plan, move || if is_static { full($(&$arg),*) } else { any($(&$arg),*) })
                },
            };
        })*
    };
}

::workloads::list!(rows, bf16);
