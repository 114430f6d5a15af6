//! Measures how compile time grows with the length of a kernel, for several forms of program.
//!
//! ```text
//! cargo run --features cli --example compile_time [-- [rust|jit] [FORM…] [OPERATIONS…]]
//! ```
//!
//! Without `--release` the compiler is unoptimised, as it is inside the macro.

use std::error::Error;
use std::ffi::c_long;

use morok::Tensor;
use morok::jit::Program;
use morok_core::{Target, render, syntax};

const SIDE: usize = 64;

/// A form of program: a step that is repeated on `v`, which starts as `x`.
struct Form {
    name: &'static str,
    /// The operations in one step, as the limit counts them.
    operations: usize,
    step: &'static str,
}

const FORMS: [Form; 8] = [
    Form { name: "chain", operations: 4, step: "v = (v * v + x).abs().sqrt();" },
    Form { name: "sum", operations: 4, step: "v = v + (x - k as f32).abs();" },
    Form { name: "reductions", operations: 5, step: "v = v + (x - k as f32).abs().sum();" },
    Form { name: "rows", operations: 4, step: "v = (v - v.mean_keepdim(1)).abs() + x;" },
    Form { name: "kernels", operations: 4, step: "v = (v.t() * v + x).contiguous();" },
    Form { name: "writes", operations: 5, step: "*y.narrow(0, k % 64, 1) += k as f32;" },
    Form {
        name: "movements",
        operations: 4,
        step: "v = v.t().flip(0).reshape([32, 128]).reshape([64, 64]);",
    },
    Form {
        name: "stencil",
        operations: 9,
        step: "v = tensor(|i, j| (v.get([i - 1, j]).unwrap_or(0.0) + v[[i, j]] + v.get([i, j + 1]).unwrap_or(0.0)) / 3.0);",
    },
];

impl Form {
    fn source(&self, operations: usize) -> String {
        let (tensor, steps) = (format!("Tensor<f32, {SIDE}, {SIDE}>"), operations / self.operations);
        let body = format!("let mut v = x; for k in 0..{steps} {{ {} }} v", self.step);
        format!("fn f(x: &{tensor}, y: &mut {tensor}) -> {tensor} {{ {body} }}")
    }
}

type Route = fn(&str) -> Result<(), Box<dyn Error>>;

/// What the macro does for one instruction set.
fn to_rust(source: &str) -> Result<(), Box<dyn Error>> {
    let functions = syntax::check_source(source)?;
    let programs = morok_core::compile(&functions[0], &[Target::AVX2], None)?;
    std::hint::black_box(render::rust(&programs[0]));
    Ok(())
}

/// From the text to the end of the first call.
fn through_jit(source: &str) -> Result<(), Box<dyn Error>> {
    let (x, mut y) = (Tensor::full([SIDE; 2], 0.5f32), Tensor::<f32>::zeros([SIDE; 2]));
    Program::parse(source)?.call::<Tensor<f32>>("f", (&x, &mut y))?;
    Ok(())
}

/// The processor time that all threads have used, which other programs disturb less than the time of day.
fn seconds() -> f64 {
    unsafe extern "C" {
        safe fn clock() -> c_long;
    }
    clock() as f64 / if cfg!(windows) { 1e3 } else { 1e6 }
}

/// The items that the command line names, or all of them if it names none.
fn chosen<T>(items: &[T], name: fn(&T) -> &str) -> Vec<&T> {
    let named: Vec<&T> = items.iter().filter(|item| std::env::args().any(|arg| arg == name(item))).collect();
    if named.is_empty() { items.iter().collect() } else { named }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut lengths: Vec<usize> = std::env::args().filter_map(|arg| arg.parse().ok()).collect();
    if lengths.is_empty() {
        lengths = vec![100, 1000, 10_000];
    }
    let routes: [(&str, Route); 2] = [("rust", to_rust), ("jit", through_jit)];
    println!("processor seconds for {lengths:?} operations");
    for (name, route) in chosen(&routes, |route| route.0) {
        for form in chosen(&FORMS, |form| form.name) {
            print!("{name:5}{:11}", form.name);
            for &length in &lengths {
                let (source, start) = (form.source(length), seconds());
                route(&source)?;
                print!("{:9.3}", seconds() - start);
            }
            println!();
        }
    }
    Ok(())
}
