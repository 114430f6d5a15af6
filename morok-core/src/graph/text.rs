//! A function as text, one line for each variable, parameter, requirement, fault, named index, node and output:
//!
//! ```text
//! fn "tail" aot
//! var "N" i64 declared 0 0
//! param "x" tensor f32[v0]
//! require extent v0-1 [] "`x` is empty"
//! %0 f32[v0] = param 0
//! %1 f32[v0-1] = slice 0 1 1 %0
//! %2 f32[v0-1] = neg %1
//! output %2
//! ```
//!
//! The macro embeds this form in the user's program, for the back ends that compile at run time. Only the
//! release that wrote a text reads it.

mod read;
#[cfg(test)]
mod tests;

use std::fmt::{Display, Formatter, Result as Written};

use super::{Atom, Composite, Contraction, Function, Movement, Node, Op, ParamKind, Size, Test, VarKind};

impl Function {
    /// The function in a form that [`Function::from_text`] reads back exactly.
    pub fn to_text(&self) -> String {
        Text(self).to_string()
    }

    /// Reads what [`Function::to_text`] wrote.
    ///
    /// # Errors
    ///
    /// The first line that is malformed or that names something undefined. Types and shapes are not checked.
    pub fn from_text(text: &str) -> Result<Self, String> {
        read::function(text)
    }
}

/// Displays a part of a function in the text form.
struct Text<'a, T: ?Sized>(&'a T);

impl Display for Text<'_, Function> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Written {
        let Function {
            name, options, params, outputs, vars, requirements, faults, graph, index_names, ..
        } = self.0;
        write!(f, "fn {}", Text(&name[..]))?;
        let super::Options { aot, single_thread, fast_math, tf32, half_products, inline, ref tuning, .. } =
            *options;
        for (set, option) in [
            (aot, "aot"),
            (single_thread, "single_thread"),
            (fast_math, "fast_math"),
            (tf32, "tf32"),
            (half_products, "half_products"),
            (inline, "inline"),
        ] {
            if set {
                write!(f, " {option}")?;
            }
        }
        for (knob, value) in tuning.settings() {
            write!(f, " {} {value}", knob.name())?;
        }
        for var in vars {
            write!(f, "\nvar {} {} ", Text(&var.name[..]), var.elem)?;
            match var.kind {
                VarKind::Declared { param, axis } => write!(f, "declared {param} {axis}"),
                VarKind::Usize => f.write_str("usize"),
                VarKind::Scalar => f.write_str("scalar"),
                VarKind::ConstSize => f.write_str("const_size"),
                VarKind::Constant => f.write_str("constant"),
            }?;
        }
        for param in params {
            write!(f, "\nparam {} ", Text(&param.name[..]))?;
            match &param.kind {
                ParamKind::Tensor { elem, shape, mutable } => {
                    write!(f, "{} {elem}{}", if *mutable { "mut" } else { "tensor" }, Text(&shape[..]))
                }
                ParamKind::Scalar(var) => write!(f, "scalar {var}"),
            }?;
        }
        for requirement in requirements {
            match &requirement.test {
                Test::Extent(size) => write!(f, "\nrequire extent {}", Text(size)),
                Test::Equal(a, b) => write!(f, "\nrequire equal {} {}", Text(a), Text(b)),
                Test::Less(a, b) => write!(f, "\nrequire less {} {}", Text(a), Text(b)),
                Test::AtMost(a, b) => write!(f, "\nrequire at_most {} {}", Text(a), Text(b)),
            }?;
            write!(f, " {} {}", Text(&requirement.unless_empty[..]), Text(&requirement.message[..]))?;
        }
        for fault in faults {
            write!(f, "\nfault {}", Text(&fault[..]))?;
        }
        for (number, name) in index_names {
            write!(f, "\nindex {number} {}", Text(&name[..]))?;
        }
        for (id, node) in graph.nodes().iter().enumerate() {
            write!(f, "\n%{id} {node}")?;
        }
        for output in outputs {
            write!(f, "\noutput %{}", output.node.0)?;
        }
        f.write_str("\n")
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut Formatter<'_>) -> Written {
        let Self { op, elem, shape, sources } = self;
        f.write_str(elem.name())?;
        if !shape.is_empty() {
            Text(&shape[..]).fmt(f)?;
        }
        f.write_str(" = ")?;
        match op {
            Op::Const(value) => write!(f, "const {value}"),
            Op::Table(values) => f.write_str("table ").and_then(|()| list(f, values)),
            Op::Size(size) => write!(f, "size {}", Text(size)),
            Op::Var(var) => write!(f, "var {var}"),
            Op::Param(param) => write!(f, "param {param}"),
            Op::Index(number) => write!(f, "index {number}"),
            Op::Carry(slot) => write!(f, "carry {slot}"),
            Op::Alu(alu) => f.write_str(alu.name()),
            Op::Cast => f.write_str("cast"),
            Op::Bitcast => f.write_str("bitcast"),
            Op::Check(fault) => write!(f, "check {fault}"),
            Op::At { exact } => f.write_str(if *exact { "at" } else { "at_wrapping" }),
            Op::Tensor => f.write_str("tensor"),
            Op::Reduce(reducer) => write!(f, "reduce {}", reducer.name()),
            Op::Fold => f.write_str("fold"),
            Op::Scan => f.write_str("scan"),
            Op::Pick(slot) => write!(f, "pick {slot}"),
            Op::ScatterAdd => f.write_str("scatter_add"),
            Op::Move(Movement::Reshape) => f.write_str("reshape"),
            Op::Move(Movement::Permute(axes)) => f.write_str("permute ").and_then(|()| list(f, axes)),
            Op::Move(Movement::Expand) => f.write_str("expand"),
            Op::Move(Movement::Slice { axis, start, step }) => {
                write!(f, "slice {axis} {} {}", Text(start), Text(step))
            }
            Op::Move(Movement::Flip(axis)) => write!(f, "flip {axis}"),
            Op::Move(Movement::Window(axis)) => write!(f, "window {axis}"),
            Op::Pad(before) => write!(f, "pad {}", Text(&before[..])),
            Op::Concat { axis, starts } => write!(f, "concat {axis} {}", Text(&starts[..])),
            Op::Composite(composite) => Text(composite).fmt(f),
            Op::Contiguous => f.write_str("contiguous"),
            Op::Write => f.write_str("write"),
        }?;
        sources.iter().try_for_each(|source| write!(f, " %{}", source.0))
    }
}

impl Display for Text<'_, Composite> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Written {
        match self.0 {
            Composite::Reduce(reducer, axis) => {
                write!(f, "reduce_axes {} ", reducer.name()).and_then(|()| list(f, axis))
            }
            Composite::Contract(Contraction { sizes, operands, result }) => {
                write!(f, "contract {} ", Text(&sizes[..]))?;
                list(f, operands.iter().map(|labels| std::fmt::from_fn(move |f| list(f, labels))))?;
                f.write_str(" ").and_then(|()| list(f, result))
            }
            Composite::Softmax(axis) => write!(f, "softmax {axis}"),
            Composite::LogSoftmax(axis) => write!(f, "log_softmax {axis}"),
            Composite::Cumsum(axis) => write!(f, "cumsum {axis}"),
        }
    }
}

impl Display for Text<'_, Size> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Written {
        if self.0.terms().is_empty() {
            return f.write_str("0");
        }
        for (position, (atoms, coefficient)) in self.0.terms().iter().rev().enumerate() {
            if *coefficient < 0 {
                f.write_str("-")?;
            } else if position > 0 {
                f.write_str("+")?;
            }
            let mut separator = "";
            if coefficient.unsigned_abs() != 1 || atoms.is_empty() {
                coefficient.unsigned_abs().fmt(f)?;
                separator = "*";
            }
            for atom in atoms {
                match atom {
                    Atom::Var(var) => write!(f, "{separator}v{var}"),
                    Atom::Div(a, b) => write!(f, "{separator}div({},{})", Text(a), Text(b)),
                    Atom::Rem(a, b) => write!(f, "{separator}rem({},{})", Text(a), Text(b)),
                    Atom::Min(a, b) => write!(f, "{separator}min({},{})", Text(a), Text(b)),
                }?;
                separator = "*";
            }
        }
        Ok(())
    }
}

impl Display for Text<'_, [Size]> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Written {
        list(f, self.0.iter().map(Text))
    }
}

impl Display for Text<'_, str> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Written {
        write!(f, "\"{}\"", self.0.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
    }
}

fn list(f: &mut Formatter<'_>, items: impl IntoIterator<Item: Display>) -> Written {
    f.write_str("[")?;
    for (position, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if position == 0 { "" } else { "," })?;
    }
    f.write_str("]")
}
