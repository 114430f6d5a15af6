//! Kernels whose text a program gets while it runs.

mod arguments;
mod parse;
mod results;

pub use crate::error::Mistake;
pub use arguments::{Argument, Arguments};
pub use results::{AnyTensor, Results};

use std::fmt;

use morok_core::graph::{Param, ParamKind, VarKind};

use crate::arguments::Operand;
use crate::call::Callable;
use crate::tensor::Storage;
use crate::{Error, Plan, Target};
use arguments::Kind;

/// The functions of some kernel text, which the JIT compiles as they are called.
///
/// The text is what would stand inside `kernel!`. Dropping the program frees its machine code.
///
/// ```
/// # use morok_runtime::{Tensor, program::Program};
/// let program = Program::parse("fn scale<N>(x: &Tensor<f32, N>, by: f32) -> Tensor<f32, N> { x * by }")?;
/// let y: Tensor<f32> = program.call("scale", (&[1.0f32, 2.0], 10.0f32))?;
/// assert_eq!(y.as_slice(), [10.0, 20.0]);
/// # Ok::<(), morok_runtime::Error>(())
/// ```
pub struct Program {
    functions: Vec<Entry>,
}

struct Entry {
    callable: Callable,
    /// The variables of a call, of which only the constants have their values.
    vars: Vec<u64>,
}

impl Program {
    /// Checks the text. If it has mistakes, [`Error::Syntax`] gives each with its line and column.
    pub fn parse(source: &str) -> Result<Self, Error> {
        let entry = |(function, vars)| Entry { callable: Callable::new(function), vars };
        Ok(Self { functions: parse::functions(source)?.into_iter().map(entry).collect() })
    }

    /// The names of the functions that can be called, in order.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.functions.iter().map(|entry| entry.callable.signature.name())
    }

    /// Calls a function with a tuple of [`Arguments`]. The type of its [`Results`] is checked before it runs.
    pub fn call<'a, R: Results>(&self, name: &str, arguments: impl Arguments<'a>) -> Result<R, Error> {
        let entry = self.entry(name)?;
        let signature = &entry.callable.signature;
        let function = &signature.function;
        let outputs: Vec<_> = function.outputs.iter().map(|output| &function.graph[output.node]).collect();
        results::check::<R>(&outputs).map_err(|message| entry.misuse(message))?;
        let mut storage: Vec<Option<Storage>> = outputs.iter().map(|_| None).collect();
        let (mut operands, mut vars) = entry.bind(arguments.list())?;
        operands.extend(storage.iter_mut().map(Operand::new));
        // SAFETY: `bind` has checked the type of each operand and variable, and that those written are exclusive.
        unsafe { entry.callable.call(&mut operands, &mut vars)? };
        let mut tensors = storage.into_iter().flatten().zip(outputs).map(|(storage, node)| {
            // SAFETY: the call has filled the storage with elements of this type.
            unsafe { AnyTensor::new(storage, node.elem) }
        });
        Ok(R::take(&mut tensors))
    }

    /// What a call with these arguments would run.
    pub fn explain<'a>(&self, name: &str, arguments: impl Arguments<'a>) -> Result<Plan, Error> {
        let entry = self.entry(name)?;
        let (operands, mut vars) = entry.bind(arguments.list())?;
        entry.callable.explain(&operands, &mut vars)
    }

    /// The code that a function would have in another language.
    pub fn source(&self, name: &str, target: Target) -> Result<String, Error> {
        self.entry(name)?.callable.source(target)
    }

    fn entry(&self, name: &str) -> Result<&Entry, Error> {
        let name = &*morok_core::syntax::normal_name(name);
        let at = self.functions().position(|other| other == name).ok_or_else(|| {
            let names: Vec<String> = self.functions().map(|name| format!("`{name}`")).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            Error::Usage { message: format!("the program has no function `{name}`; it has {names}") }
        })?;
        Ok(&self.functions[at])
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("functions", &self.functions().collect::<Vec<_>>()).finish()
    }
}

impl Entry {
    /// The operands and variables for some arguments, if they have the types of the parameters.
    fn bind<'a>(&self, arguments: Vec<Argument<'a>>) -> Result<(Vec<Operand<'a>>, Vec<u64>), Error> {
        let function = &self.callable.signature.function;
        if arguments.len() != function.params.len() {
            let names: Vec<&str> = function.params.iter().map(|param| &*param.name).collect();
            let (names, count) = (names.join(", "), arguments.len());
            return Err(
                self.misuse(format!("the parameters are ({names}), but the number of arguments is {count}"))
            );
        }
        let (mut operands, mut vars) = (Vec::new(), self.vars.clone());
        for (Param { name, kind }, argument) in function.params.iter().zip(arguments) {
            let expected = match *kind {
                ParamKind::Tensor { elem, mutable, .. } => Kind::Tensor { elem, mutable },
                ParamKind::Scalar(var) if function.vars[var].kind == VarKind::Usize => Kind::Usize,
                ParamKind::Scalar(var) => Kind::Scalar(function.vars[var].elem),
            };
            if !argument.kind.serves_as(expected) {
                return Err(self.misuse(format!("`{name}` must be `{expected}`, but is `{}`", argument.kind)));
            }
            operands.extend(argument.operand);
            if let ParamKind::Scalar(var) = *kind {
                vars[var] = argument.bits;
            }
        }
        Ok((operands, vars))
    }

    fn misuse(&self, message: String) -> Error {
        Error::Usage { message: format!("`{}`: {message}", self.callable.signature.name()) }
    }
}

/// Calls a macro once for each length of tuple, with a name for the type and the value of each part.
macro_rules! for_tuples {
    ($implement:ident) => {
        for_tuples!($implement: A a, B b, C c, D d, E e, F f, G g, H h, I i, J j, K k, L l,);
    };
    ($implement:ident:) => { $implement!(); };
    ($implement:ident: $first:ident $value:ident, $($rest:tt)*) => {
        $implement!($first $value, $($rest)*);
        for_tuples!($implement: $($rest)*);
    };
}

use for_tuples;
