//! A checked function: its graph, and what a call must supply and satisfy.

use std::collections::BTreeMap;

use super::{Atom, Graph, Known, MAX_SIZE, NodeId, Size};
use crate::scalar::Elem;
use crate::tuning::Tuning;

/// One function of a `kernel!` block.
///
/// A call supplies *variables*, one for each entry of `vars`, as the bits of a
/// [`Scalar`](crate::scalar::Scalar); and row-major *buffers*: the tensor parameters in order, then the
/// outputs.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The name, for messages.
    pub name: String,
    /// The `#[morok(…)]` options that bear on code generation.
    pub options: Options,
    /// The parameters as written.
    pub params: Vec<Param>,
    /// The results, with tuples flattened.
    pub outputs: Vec<Output>,
    /// The scalars that are not known to the macro.
    pub vars: Vec<Var>,
    /// What is checked on entry, in order, once every parameter has been found to have its declared shape.
    pub requirements: Vec<Requirement>,
    /// The message of each check that is made while the function runs. `{0}` and `{1}` stand for what it shows.
    pub faults: Vec<String>,
    /// The body. Every [`Op::Write`](super::Op::Write) in it takes effect; other nodes matter only if a
    /// write or an output needs them.
    pub graph: Graph,
    /// What the source calls each [`Op::Index`](super::Op::Index) that it names, by the number of that.
    pub index_names: BTreeMap<u32, String>,
    /// The strides of each buffer that is not row-major, in a [specialised](Self::specialised) function.
    pub strides: Vec<Option<Vec<Size>>>,
}

impl Function {
    /// The buffer that holds this tensor parameter.
    pub fn param_buffer(&self, param: usize) -> usize {
        self.params[..param].iter().filter(|param| matches!(param.kind, ParamKind::Tensor { .. })).count()
    }

    /// The shape of each buffer that a call supplies.
    pub fn buffer_shapes(&self) -> impl Iterator<Item = &[Size]> {
        let params = self.params.iter().filter_map(|param| match &param.kind {
            ParamKind::Tensor { shape, .. } => Some(&shape[..]),
            ParamKind::Scalar(_) => None,
        });
        params.chain(self.outputs.iter().map(|output| &self.graph[output.node].shape[..]))
    }

    /// A name for each buffer that a call supplies.
    pub fn buffer_names(&self) -> Vec<String> {
        let tensors = self.params.iter().filter(|param| matches!(param.kind, ParamKind::Tensor { .. }));
        tensors
            .map(|param| format!("`{}`", param.name))
            .chain((0..self.outputs.len()).map(|at| format!("result {at}")))
            .collect()
    }

    /// Whether every call that passes the checks has a `usize` variable no greater than [`MAX_SIZE`].
    pub fn is_within_a_size(&self, var: usize) -> bool {
        let kind = |atom: &Atom| if let Atom::Var(var) = atom { Some(self.vars[*var].kind) } else { None };
        let is_unsigned = |atom: &Atom| {
            matches!(kind(atom), Some(VarKind::Declared { .. } | VarKind::Usize | VarKind::ConstSize))
        };
        let is_at_least_var = |size: &Size| {
            size.terms().iter().all(|(atoms, coefficient)| *coefficient > 0 && atoms.iter().all(is_unsigned))
                && size.terms().iter().any(|term| term.0 == [Atom::Var(var)])
        };
        let is_axis = |size: &Size| match size.terms() {
            [(atoms, 1)] if atoms.len() == 1 => matches!(kind(&atoms[0]), Some(VarKind::Declared { .. })),
            _ => size.as_constant().is_some_and(|value| value <= MAX_SIZE),
        };
        self.requirements.iter().filter(|requirement| requirement.unless_empty.is_empty()).any(
            |requirement| match &requirement.test {
                Test::Extent(size) => is_at_least_var(size),
                Test::Equal(size, limit) | Test::Less(size, limit) | Test::AtMost(size, limit) => {
                    is_at_least_var(size) && is_axis(limit)
                }
            },
        )
    }

    /// A size as the user would write it.
    pub fn show(&self, size: &Size) -> String {
        let mut terms: Vec<_> = size.terms().iter().collect();
        terms.sort_by_key(|(atoms, coefficient)| (*coefficient < 0, atoms.is_empty()));
        let mut text = String::new();
        for (atoms, coefficient) in terms {
            text += match (text.is_empty(), *coefficient < 0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            let magnitude = coefficient.unsigned_abs();
            let alone = atoms.len() == 1 && magnitude == 1;
            let scale = (magnitude != 1 || atoms.is_empty()).then(|| magnitude.to_string());
            let factors = scale.into_iter().chain(atoms.iter().map(|atom| self.show_atom(atom, alone)));
            text += &factors.collect::<Vec<_>>().join(" * ");
        }
        if text.is_empty() { "0".to_owned() } else { text }
    }

    fn show_atom(&self, atom: &Atom, alone: bool) -> String {
        let (a, symbol, b) = match atom {
            Atom::Var(var) => return self.vars[*var].name.clone(),
            Atom::Div(a, b) => (self.show(a), '/', self.show(b)),
            Atom::Rem(a, b) => (self.show(a), '%', self.show(b)),
            Atom::Min(a, b) => return format!("min({}, {})", self.show(a), self.show(b)),
        };
        let bracket = |text: String| if text.contains(' ') { format!("({text})") } else { text };
        let text = format!("{} {symbol} {}", bracket(a), bracket(b));
        if alone { text } else { bracket(text) }
    }

    /// The buffer that receives this output.
    pub fn output_buffer(&self, output: usize) -> usize {
        self.param_buffer(self.params.len()) + output
    }

    /// The buffer that follows the outputs.
    pub fn first_temporary(&self) -> u32 {
        self.output_buffer(self.outputs.len()) as u32
    }
}

/// The options of a function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Run-time sizes use Rust that is generic in them.
    pub aot: bool,
    /// Everything runs on the calling thread.
    pub single_thread: bool,
    /// Floating-point arithmetic may be rearranged.
    pub fast_math: bool,
    /// A GPU may round the operands of `f32` products to TF32.
    pub tf32: bool,
    /// The source multiplies half floats and never `f32`s, so a GPU may round the operands of its contractions.
    pub half_products: bool,
    /// The function takes only plain arrays and scalars, and is inlined into its callers.
    pub inline: bool,
    /// The choices of its `schedule`.
    pub tuning: Tuning,
    /// What is known of each variable, in a [specialised](Function::specialised) function.
    pub known: Vec<Known>,
    /// The likely values of its sizes that are formulas, where those of the variables would not tell.
    pub likely: Vec<(Size, i64)>,
    /// The variable that is the size of the caller's pool, while it is compiled. It follows the function's own.
    pub pool: Option<u32>,
}

impl Options {
    /// What the cost models take a variable to be.
    pub fn typical_size(&self, var: usize) -> f64 {
        match self.known.get(var) {
            _ if self.pool == Some(var as u32) => 4.0,
            Some(&(Known::Exactly(value) | Known::About(value) | Known::Multiple { about: value, .. })) => {
                value as f64
            }
            _ if self.inline => 4.0,
            _ => 1000.0,
        }
    }

    /// Whether a variable could have any magnitude.
    pub fn is_open(&self, var: usize) -> bool {
        match self.known.get(var) {
            Some(Known::Exactly(_)) => false,
            Some(&Known::Multiple { most, .. }) => most >= MAX_SIZE,
            _ => self.pool != Some(var as u32),
        }
    }
}

/// A parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    /// The name, for messages.
    pub name: String,
    /// What it is.
    pub kind: ParamKind,
}

/// The kinds of parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// A tensor or a plain array.
    Tensor {
        /// The element type.
        elem: Elem,
        /// The declared shape.
        shape: Vec<Size>,
        /// Whether it is `&mut`.
        mutable: bool,
    },
    /// A scalar, which is this entry of [`Function::vars`].
    Scalar(usize),
}

/// A result. A scalar has rank 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// The value, which has no free indices. Its element type and shape are those of the result.
    pub node: NodeId,
}

/// A scalar that the macro does not know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Var {
    /// The name, for messages.
    pub name: String,
    /// The type, which is `i64` for anything that the host holds as a `usize`.
    pub elem: Elem,
    /// Where the value comes from.
    pub kind: VarKind,
}

/// The origins of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarKind {
    /// A declared size, read from this axis of this parameter. At most [`MAX_SIZE`].
    Declared {
        /// The parameter.
        param: usize,
        /// Its axis.
        axis: usize,
    },
    /// A `usize` parameter, in `0..=i64::MAX`.
    Usize,
    /// A scalar parameter of any other type.
    Scalar,
    /// A `usize` that rustc knows, in `0..=i64::MAX`: a const generic, or a constant from outside the block.
    ConstSize,
    /// Any other constant from outside the block.
    Constant,
}

/// A condition on sizes and integer scalars.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    /// The condition. It also fails if one of its sizes overflows or divides by zero.
    pub test: Test,
    /// The requirement is waived if one of these is not positive: the loops round it are then empty.
    pub unless_empty: Vec<Size>,
    /// The error. `{0}` and `{1}` stand for the values of the test's sizes.
    pub message: String,
}

/// The forms of a [`Requirement`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// The size is in `0..=MAX_SIZE`. Every size in a node's shape is required, or known, to be.
    Extent(Size),
    /// The two are equal.
    Equal(Size, Size),
    /// The first is less than the second.
    Less(Size, Size),
    /// The first does not exceed the second.
    AtMost(Size, Size),
}
