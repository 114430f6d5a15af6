//! A fixed batch of the programs, through the real macro and rustc.

use std::fmt::Write;

use morok::{Element, Error, Tensor, bf16, f16};
use morok_core::graph::{Array, Evaluation};
use morok_core::scalar::{Elem, Scalar};

use crate::compare::{Failure, Outcome, check_calls, expectations, function_of};
use crate::generate::generate;
use crate::program::Program;
use crate::rerun::rerun;
use crate::shrink::report;
use crate::value::list;

const SIZE: usize = 60;

/// Calls a kernel, and leaves in the arguments what they hold afterwards.
type Call = fn(&mut [Array]) -> Result<Vec<Array>, Error>;

/// The [`Call`] of a kernel with these parameters and results. The `@` arms pass one parameter each.
macro_rules! call {
    ($kernel:ident($($param:ident: $how:ident $elem:ty),*) -> $results:tt) => {
        |arguments| {
            let [$($param),*] = arguments else { panic!("the wrong number of arguments") };
            $(let $param = &mut (tensor::<$elem>($param), $param);)*
            let results = $kernel($(call!(@$how $param.0)),*);
            $(*$param.1 = $param.0.to_array();)*
            call!(@results results $results)
        }
    };
    (@tensor $held:expr) => { &$held };
    (@written $held:expr) => { &mut $held };
    (@scalar $held:expr) => { $held.as_slice()[0] };
    (@size $held:expr) => { $held.as_slice()[0] as usize };
    (@results $results:ident ($name:ident)) => { Ok(vec![$results?.to_array()]) };
    (@results $results:ident ($($name:ident),*)) => {
        $results.map(|($($name),*)| vec![$($name.to_array()),*])
    };
}

include!("batch/kernels.rs");

/// The programs of the batch. One without tensor parameters may not return a `Result`, and is left out.
fn programs() -> impl Iterator<Item = Program> {
    let has_tensor = |program: &Program| program.params.iter().any(|param| !param.value.shape.is_empty());
    (1_000_000..).map(generate).filter(has_tensor).filter(|program| !program.large).take(SIZE)
}

#[test]
fn the_file_is_up_to_date() {
    let mut text = "// Written by `MOROK_BLESS=1 cargo test --test differential up_to_date`.\n".to_owned();
    let mut calls = String::new();
    for program in programs() {
        write!(text, "\nmorok::kernel! {{\n{}}}\n", program.source()).unwrap();
        let params = program.params.iter().map(|param| {
            let how = if param.value.shape.is_empty() {
                "scalar"
            } else {
                param.written.map_or("tensor", |_| "written")
            };
            format!("{}: {how} {}", param.value, param.value.elem)
        });
        let sizes = program.passed_sizes().map(|size| format!("{}: size i64", size.text.to_lowercase()));
        writeln!(
            calls,
            "    call!({}({}) -> ({})),",
            program.name(),
            list(params.chain(sizes)),
            list(&program.outputs)
        )
        .unwrap();
    }
    write!(text, "\nconst CALLS: [Call; SIZE] = [\n{calls}];\n").unwrap();
    if std::env::var_os("MOROK_BLESS").is_some() {
        std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/differential/batch/kernels.rs"), text)
            .unwrap();
    } else {
        assert!(
            text.lines().eq(include_str!("batch/kernels.rs").lines()),
            "the generator changed: rerun with MOROK_BLESS=1"
        );
    }
}

#[test]
fn compiled_kernels_agree_with_the_evaluator() {
    let check = |program: &Program, call: Call| {
        let function = function_of(program)?;
        let expected = expectations(program, &function)?;
        for run in (0..expected.len()).filter(|&run| expected[run].is_none()) {
            assert!(call(&mut program.arguments(run)).is_err(), "{} accepts run {run}", program.name());
        }
        check_calls(program, &function, &expected, &|arguments: &[Array], _: &Evaluation| {
            let mut arguments = arguments.to_vec();
            Ok(Outcome { outputs: call(&mut arguments).map_err(|error| error.to_string()), arguments })
        })
    };
    let describe =
        |(program, call)| check(&program, call).err().map(|failure: Failure| report(&program, &failure));
    let reports: Vec<String> = programs().zip(CALLS).filter_map(describe).collect();
    assert!(reports.is_empty(), "\n{}", reports.join("\n"));
}

#[test]
fn rerun_compiled() {
    rerun("compiled_kernels", &[("MOROK_BACKEND", "rust")]);
}

#[test]
fn rerun_compiled_for_sse2() {
    rerun("compiled_kernels", &[("MOROK_BACKEND", "rust"), ("MOROK_ISA", "sse2")]);
}

/// An element type as the evaluator sees it.
trait Bits: Element {
    fn from_scalar(value: Scalar) -> Self;
    fn to_scalar(self) -> Scalar;
}

macro_rules! bits {
    ($($elem:ident $variant:ident: $from:expr, $to:expr;)+) => {$(
        impl Bits for $elem {
            fn from_scalar(value: Scalar) -> Self {
                $from(value.bits)
            }

            fn to_scalar(self) -> Scalar {
                Scalar::from_bits(Elem::$variant, $to(self) as u64)
            }
        }
    )+};
    ($($elem:ident $variant:ident),+) => { bits!($($elem $variant: |bits| bits as $elem, $elem::from;)+); };
}

bits!(u8 U8, u16 U16, u32 U32, u64 U64, i8 I8, i16 I16, i32 I32, i64 I64);
bits! {
    bool Bool: |bits| bits != 0, u8::from;
    f16 F16: |bits| f16::from_bits(bits as u16), f16::to_bits;
    bf16 Bf16: |bits| bf16::from_bits(bits as u16), bf16::to_bits;
    f32 F32: |bits| f32::from_bits(bits as u32), f32::to_bits;
    f64 F64: f64::from_bits, f64::to_bits;
}

fn tensor<T: Bits>(array: &Array) -> Tensor<T> {
    Tensor::from_vec(&array.shape, array.data.iter().copied().map(T::from_scalar).collect()).unwrap()
}

trait ToArray {
    fn to_array(&self) -> Array;
}

impl<T: Bits> ToArray for T {
    fn to_array(&self) -> Array {
        self.to_scalar().into()
    }
}

impl<T: Bits> ToArray for Tensor<T> {
    fn to_array(&self) -> Array {
        let data = self.iter().map(|value| value.to_scalar()).collect();
        Array { elem: T::default().to_scalar().elem, shape: self.shape().to_vec(), data }
    }
}
