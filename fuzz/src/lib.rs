//! What the fuzz targets share: a mutator for kernel text, and the properties that they check by panicking.

#![warn(missing_docs)]

mod call;
mod mutate;

pub use mutate::mutate;

use morok_core::graph::Function;
use morok_core::ir::{Ir, parse, print};
use morok_core::{Gpu, Target, compile_verified, render, syntax};

use call::Call;

/// The most nodes in a function that goes through the compiler.
const MAX_NODES: usize = 80;

const TARGETS: [Target; 5] =
    [Target::AVX2, Target::NEON, Target::JIT_AVX2, Target::TINY, Target::cuda(Gpu::SM80)];

/// The functions of a block. One that is missing must have an error to show for it.
pub fn functions(source: &str) -> Vec<Function> {
    let Ok(tokens) = source.parse() else { return Vec::new() };
    let block = syntax::check(tokens);
    let has_errors = !block.errors.is_empty() || block.kernels.iter().any(|kernel| !kernel.errors.is_empty());
    let is_whole = block.kernels.iter().all(|kernel| kernel.helper || kernel.function.is_some());
    assert!(has_errors || is_whole, "a function is refused without an error");
    block.kernels.into_iter().filter_map(|kernel| kernel.function).collect()
}

/// A function's text reads back as itself.
pub fn check_text(function: &Function) {
    let text = function.to_text();
    assert_eq!(Function::from_text(&text).map(|read| read.to_text()), Ok(text));
}

/// The evaluator finds no broken rule in a function, if a small call of it is quick.
pub fn check_graph(function: &Function, seed: usize) {
    Call::evaluate(function, seed);
}

/// A small function passes the verifier after every stage and renders, and its listings read back. If a small call of
/// it is quick, the interpreter makes no stray access, and agrees with the evaluator on whether the call fails.
pub fn check_compiled(function: &Function, seed: usize) {
    if function.graph.nodes().len() > MAX_NODES {
        return;
    }
    let target = TARGETS[seed % TARGETS.len()];
    let program = match compile_verified(function, &[target], None) {
        Ok(mut programs) => programs.remove(0),
        Err(error) => panic!("for {}: {error}", target.name),
    };
    if target.gpu.is_some() {
        render::cuda(&program);
    } else {
        render::rust(&program);
    }
    for launch in &program.launches {
        check_listing(&launch.kernel.listing(&program.ir));
    }
    if let Some(call) = Call::evaluate(function, seed) {
        call.interpret(&program);
    }
}

/// A printed list of nodes reads back as itself.
pub fn check_listing(text: &str) {
    let mut ir = Ir::default();
    let order = parse::listing(&mut ir, text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(print::list(&ir, &order), text);
}
