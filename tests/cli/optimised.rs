//! Kernels that LLVM 22 has got wrong once it optimised them.

use morok::trial::code::runners_up;
use morok::trial::{Bench, Call, Compiler, Result, Rustc, Values};
use morok_core::syntax::check_source;
use morok_core::tuning::Tuning;

/// Checks that the choice and each runner-up, built by rustc, give what the JIT does. The function has one parameter.
fn survives_rustc(source: &str) -> Result<()> {
    let (function, rustc, usual) = (check_source(source)?.remove(0), Rustc::default(), Tuning::default());
    let call = Call::new(&function, Values { vars: Vec::new(), ranges: vec![None] })?;
    let [jit, rust] = ["jit", "rust"].map(|backend| Compiler::new(function.clone(), Some(backend)));
    let build = |compiler: &Compiler, tuning: &Tuning| {
        compiler.build(&rustc, tuning, &compiler.lower(tuning, &call)?)
    };
    let (mut bench, rust) = (Bench::new(&call, &build(&jit?, &usual)?)?, rust?);
    let others = runners_up(&usual, &rust.lower(&usual, &call)?);
    assert!(others.len() >= 2);
    others.iter().chain([&usual]).try_for_each(|tuning| bench.check(&build(&rust, tuning)?))
}

/// Where the lanes run down the columns, its own vectoriser would read past the end of each row.
#[test]
fn a_wrapped_copy() -> Result<()> {
    survives_rustc(
        "fn f(x: &Tensor<f32, 1024, 1024>) -> Tensor<f32, 1028, 1028> {
            tensor(|i, j| x[[(i + 1022) % 1024, (j + 1022) % 1024]])
        }",
    )
}

/// With AVX-512, it would store four bytes for the one narrow element before the interior.
#[test]
fn a_border_of_one_narrow_element() -> Result<()> {
    ["u8", "u16"].into_iter().try_for_each(|elem| {
        survives_rustc(&format!(
            "fn f(x: &Tensor<{elem}, 40, 256>) -> Tensor<{elem}, 40, 256> {{
                tensor([40, 256], |i, j| max([3, 3], |p, q| x.get([i + p - 1, j + q - 1]).unwrap_or(0)))
            }}"
        ))
    })
}
