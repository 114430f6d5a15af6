//! Array notation: the methods that work on whole tensors.

use super::Elaborator;
use super::element::{self, Domain};
use super::index::Reduction;
use super::infer::Ty;
use super::value::{Arg, Array, Value, all};
use crate::graph::{Composite, NodeId, Size};
use crate::syntax::ast::Method;
use crate::syntax::diagnostic::{Checked, Reported, Site, with_help, with_nearest};

#[rustfmt::skip]
const METHODS: [&str; 24] = [
    "narrow", "step_by", "flip", "permute", "t", "reshape", "broadcast", "pad", "unsqueeze", "squeeze",
    "contiguous", "map", "cumsum", "scan_axis", "softmax", "log_softmax", "matmul", "get", "clone",
    "diagonal", "size", "pad_edge", "pad_wrap", "pad_mirror",
];

/// The name of every method but the `_axis` and `_keepdim` forms.
pub(super) fn method_names<'n>() -> impl Iterator<Item = &'n str> {
    let names: Vec<&str> = METHODS.into_iter().chain(Reduction::NAMES).chain(element::names()).collect();
    names.into_iter()
}

/// What to write instead of a method from elsewhere.
fn replacement(name: &str) -> Option<&'static str> {
    Some(match name {
        "iter" | "iter_mut" | "into_iter" | "zip" | "enumerate" | "filter" | "for_each" | "collect"
        | "fold" | "windows" => {
            "a kernel has no iterators: write `sum(|k| x[k])`, `x.map(|v| …)`, `tensor(|i| …)` or `fold(n, init, |acc, k| …)`"
        }
        "len" | "shape" | "dim" | "nrows" | "ncols" => {
            "use `.size(axis)`, or the size by its name in the signature, such as `N`"
        }
        "dot" => "use `.matmul(b)`",
        "transpose" => "use `.t()` or `.permute([…])`",
        "log" => "use `.ln()`, `.log2()` or `.log10()`",
        "clip" => "use `.clamp(low, high)`",
        "mapv" => "use `.map(|v| …)`",
        "product" => "use `.prod()`",
        "flatten" | "ravel" => "use `.reshape([M * N])`",
        "slice" | "row" | "column" | "index_axis" => "subscript it, as in `x[i]`, `x[[.., j]]` or `x[a..b]`",
        "astype" | "cast" | "into" | "to_f32" | "to_f64" => "convert with `as`",
        "concat" | "select" | "einsum" => "it is a function, not a method",
        "unwrap_or" | "unwrap" => "only `.get([…])` is followed by `.unwrap_or(v)`",
        _ => return None,
    })
}

impl<'a> Elaborator<'a> {
    pub(super) fn array_method(&mut self, receiver: &Arg<'a>, method: &'a Method) -> Checked<Value<'a>> {
        match method.name.as_str() {
            "map" => self.map(receiver, method),
            "scan_axis" => self.scan_axis(receiver, method),
            "clone" => self.exactly::<0>(method, "").map(|_| receiver.value.clone()),
            _ => self
                .array(receiver)
                .and_then(|x| self.tensor_method(x, receiver.site, method))
                .map(Value::from),
        }
    }

    fn tensor_method(&mut self, x: Array, site: Site, method: &'a Method) -> Checked<Array> {
        let x = x.with(self.settled(x));
        if let Some(steps) = self.view(x, method) {
            return Ok(self.through(x, &steps?));
        }
        let node = match method.name.as_str() {
            "reshape" => self.reshape(x, method),
            "broadcast" => self.broadcast(x, method),
            "pad" => return self.pad(x, method),
            "pad_edge" | "pad_wrap" | "pad_mirror" => self.pad_with_itself(x, method),
            "size" => {
                let axis = self.along_axis(x, method, Domain::Any)?;
                return Ok(Array { node: self.builder.size(&self.shape(x)[axis].clone()), ty: Ty::Usize });
            }
            "contiguous" => self.exactly::<0>(method, "").map(|_| {
                let rounded = self.rounded(x);
                self.builder.contiguous(rounded)
            }),
            "cumsum" => {
                let axis = self.along_axis(x, method, Domain::Number)?;
                return Ok(self.total(&[x], &|builder, x| builder.composite(Composite::Cumsum(axis), x)));
            }
            name @ ("softmax" | "log_softmax") => {
                let kind = if name == "softmax" { Composite::Softmax } else { Composite::LogSoftmax };
                self.along_axis(x, method, Domain::Float)
                    .map(|axis| self.builder.composite(kind(axis), &[x.node]))
            }
            "matmul" => return self.matmul(x, site, method),
            _ => return self.array_reduction(x, method),
        };
        Ok(x.with(node?))
    }

    /// The axis that is a method's only argument.
    pub(super) fn along_axis(&mut self, x: Array, method: &'a Method, domain: Domain) -> Checked<usize> {
        let [axis] = self.exactly(method, &format!("x.{}(axis)", method.name))?;
        self.expect_domain(x.ty, domain, &method.name, method.site)?;
        self.axis(&axis, self.shape(x).len())
    }

    fn array_reduction(&mut self, mut x: Array, method: &'a Method) -> Checked<Array> {
        let (name, form) = method.name.split_once('_').unwrap_or((&method.name, ""));
        let Some(reduction) = Reduction::from_name(name).filter(|_| matches!(form, "" | "axis" | "keepdim"))
        else {
            return Err(self.unknown_method(method));
        };
        let axis = match form {
            "" => self.exactly::<0>(method, &format!("x.{name}_axis(axis)")).map(|_| None)?,
            _ => Some(self.along_axis(x, method, Domain::Any)?),
        };
        self.expect_reducible(reduction, x, method.site)?;
        let mut sizes = axis.map_or(self.shape(x), |axis| &self.shape(x)[axis..=axis]).to_vec();
        if reduction.reducer.is_position() && sizes.len() != 1 {
            sizes = vec![self.count_elements(&sizes, method.site)?];
            x.node = self.builder.reshape(x.node, sizes.clone());
        }
        let extents: Vec<NodeId> = sizes.iter().map(|size| self.builder.size(size)).collect();
        let result = self.reduced(reduction, x, &extents, &|builder, x| {
            builder.reduce_axis(reduction.reducer, x[0], axis)
        });
        Ok(axis
            .filter(|_| form == "keepdim")
            .map_or(result, |axis| result.with(self.builder.unsqueeze(result.node, axis))))
    }

    fn unknown_method(&mut self, method: &Method) -> Reported {
        self.charge(8 * method_names().count());
        let message = format!("there is no method `{}`", method.name);
        let forms: Vec<String> = Reduction::NAMES
            .iter()
            .flat_map(|name| [format!("{name}_axis"), format!("{name}_keepdim")])
            .collect();
        let message = match replacement(&method.name) {
            Some(help) => with_help(message, help),
            None => {
                with_nearest(message, &method.name, method_names().chain(forms.iter().map(String::as_str)))
            }
        };
        self.report(method.site, message)
    }

    fn map(&mut self, receiver: &Arg<'a>, method: &'a Method) -> Checked<Value<'a>> {
        let usage = "x.map(|v| …)";
        let [body] = self.exactly(method, usage)?;
        let body = self.closure(&body, 1..=1, usage)?;
        let site = super::control::result_site(&body.closure.body);
        self.lift(std::slice::from_ref(receiver), site, &mut |this, args| Ok(this.apply(&body, args)?.value))
    }

    fn scan_axis(&mut self, receiver: &Arg<'a>, method: &'a Method) -> Checked<Value<'a>> {
        let usage = "x.scan_axis(axis, init, |acc, v| …)";
        let x = self.array(receiver)?;
        let [axis, init, body] = self.exactly(method, usage)?;
        let (axis, body) = (self.axis(&axis, self.shape(x).len())?, self.closure(&body, 2..=2, usage)?);
        let (indices, element) = self.builder.scan_indices(x.node, axis);
        let acc = self.accumulators(indices[indices.len() - 1], &init)?;
        self.builder.enter_loops(&indices);
        let steps = self.step(&body, &acc, &[Value::from(x.with(element)).at(receiver.site)]);
        self.builder.leave_loops(indices.len());
        let scanned = self.builder.scan(&indices, &acc.carries, &steps?);
        let results: Vec<NodeId> =
            scanned.into_iter().map(|result| self.builder.restore_axis(result, axis)).collect();
        self.accumulated(&acc, &results)
    }

    pub(super) fn concat(&mut self, call: &'a Method) -> Checked<Value<'a>> {
        let [axis, list] = self.exactly(call, "concat(axis, [a, b])")?;
        let items = match &list.value {
            Value::List(list) if !list.items.is_empty() => &list.items,
            _ => return Err(self.expected("a list of one or more tensors", &list)),
        };
        self.charge(8 * items.len());
        let parts = all(items.iter().map(|item| self.array(item)))?;
        let mut shape = self.shape(parts[0]).to_vec();
        let axis = self.axis(&axis, shape.len())?;
        let mut starts = vec![Size::constant(0)];
        for (&part, item) in parts.iter().zip(items) {
            self.same_type([(parts[0], items[0].site), (part, item.site)], "concatenate")?;
            let (own, first) = (self.shape(part).to_vec(), self.builder.show_shape(self.shape(parts[0])));
            let problem = format!(
                "cannot concatenate shapes {first} and {} along axis {axis}",
                self.builder.show_shape(&own)
            );
            if own.len() != shape.len() {
                return Err(self.report(item.site, format!("{problem}: their ranks differ")));
            }
            shape[axis] = own[axis].clone();
            let name = self.describe(part.node);
            for (n, (wanted, own)) in shape.iter().zip(&own).enumerate() {
                if !self.builder.agree(own, wanted, |_| {
                    format!("{problem}: axis {n} of {name} has size {{0}}, not {{1}}")
                }) {
                    return Err(self.misfit(item.site, format!("{problem}: axis {n} differs")));
                }
            }
            starts.push(self.extent(starts[starts.len() - 1].checked_add(&shape[axis]), item.site)?);
        }
        shape[axis] = starts[parts.len()].clone();
        Ok(self.assemble(&parts, &|builder, parts| builder.concat(parts, axis, &starts, &shape)).into())
    }
}
