//! A program, and its text.

use std::fmt::Write;

use super::expression::{ELEMENTS, Generator, Text, Type, is_half};
use super::judge::LENGTH;
use crate::Random;

/// The body of a function of the elements `a` and `b`, their position `i` among `N`, a scalar `s` and a `usize` `k`.
pub struct Program {
    /// What gave it, and gives its inputs.
    pub seed: u64,
    /// The types of `a` and `s`, of `b`, and of the result.
    pub types: [Type; 3],
    /// The `const` items outside the block, and those inside it.
    pub constants: [String; 2],
    /// Statements, and then the result.
    pub body: Text,
    /// Whether the kernel works on whole tensors, rather than under `tensor(|i| …)`.
    pub is_array: bool,
    /// Whether the macro knows `N`.
    pub is_static: bool,
}

impl Program {
    /// The program of a seed.
    pub fn new(seed: u64) -> Self {
        let random = Random::new(seed);
        let (a, is_array, is_static) = (random.pick(ELEMENTS), random.chance(30), random.chance(15));
        let b = if random.chance(50) { a } else { random.pick(ELEMENTS) };
        let result = if random.chance(50) { a } else { random.pick(ELEMENTS) };
        let variables = vec![("a".into(), a), ("b".into(), b), ("s".into(), a)];
        let mut generator = Generator { random, variables, constants: Default::default(), is_array };
        let mut body = Text::same("");
        for n in 0..generator.random.below(3) {
            let ty = generator.random.pick(&[a, b, result, "usize"]);
            body = body.join(&format!("$let t{n} = #; "), &generator.expression(ty, 2));
            generator.variables.push((format!("t{n}"), ty));
        }
        let value = generator.expression(result, 3).rounded(result);
        Self {
            seed,
            types: [a, b, result],
            constants: generator.constants,
            body: body.join("$#", &value),
            is_array,
            is_static,
        }
    }

    /// A module with the program as a kernel and as a plain function.
    pub fn module(&self) -> String {
        let Self {
            seed,
            types: [a, b, result],
            constants: [outside, inside],
            body: Text { kernel, rust },
            ..
        } = self;
        let length = format!("const N: usize = {LENGTH};");
        let (size, generics, own_size) =
            if self.is_static { (&*length, "", "") } else { ("", "<N>", &*length) };
        let kernel = match self.is_array {
            true => format!("let i = tensor([N], |i| i); ({{ {kernel} }}).broadcast([N])"),
            false => format!("tensor([N], |i| {{ let (a, b) = (a[i], b[i]); {kernel} }})"),
        };
        let widened = [("a", a), ("b", b), ("s", a)].into_iter().filter(|(_, ty)| is_half(ty));
        let widened: String = widened.map(|(name, _)| format!("let {name} = {name}.to_f32(); ")).collect();
        format!(
            "pub mod p{seed} {{
    use super::*;
    {outside}
    morok::kernel! {{
        {size}{inside}
        pub fn kernel{generics}(a: &Tensor<{a}, N>, b: &Tensor<{b}, N>, s: {a}, k: usize) -> Tensor<{result}, N> {{
            {kernel}
        }}
    }}
    pub fn plain(i: usize, a: {a}, b: {b}, s: {a}, k: usize) -> {result} {{
        {own_size}{widened}
        {rust}
    }}
}}
"
        )
    }
}

/// A crate that prints a line for each program.
pub(super) fn crate_of(programs: &[Program]) -> String {
    let mut text = "#![allow(unused, unused_comparisons, arithmetic_overflow, invalid_nan_comparisons)]\n\
        use morok_differential::{morok, oracle::{judge, plain::*}};\n"
        .to_owned();
    let mut calls = String::new();
    for program @ Program { seed, .. } in programs {
        text += &program.module();
        let _ = writeln!(calls, "    judge::print(judge::compare({seed}, p{seed}::kernel, p{seed}::plain));");
    }
    text + &format!("fn main() {{\n{calls}}}\n")
}
