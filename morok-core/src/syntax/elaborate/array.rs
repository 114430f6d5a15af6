//! Array notation: the methods that work on whole tensors.

use super::Elaborator;
use super::element::{self, Domain};
use super::index::Reduction;
use super::shape::is_one;
use super::value::{Arg, Array, Value, all};
use crate::graph::build::Step;
use crate::graph::{Composite, Movement, NodeId, Size, Test};
use crate::scalar::{Alu, Elem};
use crate::syntax::ast::Method;
use crate::syntax::diagnostic::{Checked, Reported, Site, counted, with_help, with_nearest};

#[rustfmt::skip]
const METHODS: [&str; 19] = [
    "narrow", "step_by", "flip", "permute", "t", "reshape", "broadcast", "pad", "unsqueeze", "squeeze",
    "contiguous", "map", "cumsum", "scan_axis", "softmax", "log_softmax", "matmul", "get", "clone",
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
        "len" | "shape" | "dim" | "size" | "nrows" | "ncols" => {
            "use the size by its name in the signature, such as `N`"
        }
        "dot" => "use `.matmul(b)`",
        "transpose" => "use `.t()` or `.permute([…])`",
        "log" => "use `.ln()`, `.log2()` or `.log10()`",
        "clip" => "use `.clamp(low, high)`",
        "mapv" => "use `.map(|v| …)`",
        "product" => "use `.prod()`",
        "flatten" | "ravel" => "use `.reshape([M * N])`",
        "slice" | "row" | "column" | "index_axis" => {
            "use `.narrow(axis, start, len)`, and `.squeeze(axis)` to drop the axis"
        }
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
        if let Some(step) = self.view(x, method) {
            return Ok(x.with(self.builder.view(x.node, &step?)));
        }
        let node = match method.name.as_str() {
            "reshape" => self.reshape(x, method),
            "broadcast" => self.broadcast(x, method),
            "pad" => return self.pad(x, method),
            "unsqueeze" => self.unsqueeze(x, method),
            "squeeze" => self.squeeze(x, method),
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
    fn along_axis(&mut self, x: Array, method: &'a Method, domain: Domain) -> Checked<usize> {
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

    /// The view that a method takes, if it is one that can be written through.
    pub(super) fn view(&mut self, x: Array, method: &'a Method) -> Option<Checked<Step>> {
        let shape = self.shape(x).to_vec();
        Some(match method.name.as_str() {
            "narrow" => self.narrow(x, method),
            "step_by" => self.step_by(&shape, method),
            "flip" => {
                self.along_axis(x, method, Domain::Any).map(|axis| Step::Move(Movement::Flip(axis), shape))
            }
            "permute" => self.permutation(shape.len(), method).map(|order| Step::permute(&shape, order)),
            "t" => self.exactly::<0>(method, "x.permute([1, 0])").and_then(|_| {
                let Some(outer) = shape.len().checked_sub(2) else {
                    let message =
                        format!("`t` swaps the last two axes, but this is {}", self.kind_of(&x.into()));
                    return Err(
                        self.report(method.site, with_help(message, "to make a column, use `.unsqueeze(1)`"))
                    );
                };
                Ok(Step::permute(&shape, (0..outer).chain([outer + 1, outer]).collect()))
            }),
            _ => return None,
        })
    }

    fn narrow(&mut self, x: Array, method: &'a Method) -> Checked<Step> {
        let name = self.describe(x.node);
        let [axis, start, len] = self.exactly(method, "x.narrow(axis, start, len)")?;
        let (shape, site) = (self.shape(x).to_vec(), start.site.to(len.site));
        let (axis, start, len) =
            (self.axis(&axis, shape.len())?, self.integer(&start, "the start")?, self.size(&len)?);
        self.builder.narrow(&shape, axis, start, len, &name).map_err(|overrun| {
            let (end, size) =
                (self.builder.show(&overrun.reaches.unwrap_or_default()), self.builder.show(&shape[axis]));
            let message = format!("this range reaches {end} on axis {axis} of {name}, whose size is {size}");
            self.misfit(site, with_help(message, "the arguments are the axis, the start and the length"))
        })
    }

    fn step_by(&mut self, shape: &[Size], method: &'a Method) -> Checked<Step> {
        let [axis, arg] = self.exactly(method, "x.step_by(axis, n)")?;
        let (axis, step) = (self.axis(&axis, shape.len())?, self.size(&arg)?);
        if step.as_constant() == Some(0) {
            return Err(self.misfit(arg.site, "a step must be at least 1"));
        }
        let message = format!("the step `{}` is {{1}}, but must be at least 1", self.builder.show(&step));
        self.builder.require(Test::Less(Size::constant(0), step.clone()), Vec::new(), message);
        let len = shape[axis]
            .checked_add(&step)
            .and_then(|end| end.checked_sub(&Size::constant(1))?.checked_div(&step));
        Ok(Step::slice(shape, axis, Size::constant(0), step, self.extent(len, arg.site)?))
    }

    fn permutation(&mut self, rank: usize, method: &'a Method) -> Checked<Vec<usize>> {
        let [order] = self.exactly(method, "x.permute([2, 0, 1])")?;
        let axes = all(self.items(&order).iter().map(|axis| self.axis(axis, rank)).collect::<Vec<_>>())?;
        if axes.len() != rank || (0..rank).any(|axis| !axes.contains(&axis)) {
            return Err(self.report(
                order.site,
                format!("`permute` must name each of the {} once", counted(rank, "axis")),
            ));
        }
        Ok(axes)
    }

    fn count_elements(&mut self, shape: &[Size], site: Site) -> Checked<Size> {
        self.extent(shape.iter().try_fold(Size::constant(1), |count, size| count.checked_mul(size)), site)
    }

    fn reshape(&mut self, x: Array, method: &'a Method) -> Checked<NodeId> {
        let [arg] = self.exactly(method, "x.reshape([A, B])")?;
        let (own, shape) = (self.shape(x).to_vec(), self.sizes(&arg)?);
        let (before, after) = (self.count_elements(&own, arg.site)?, self.count_elements(&shape, arg.site)?);
        let problem = format!(
            "cannot reshape {} to {}",
            self.builder.show_shape(&own),
            self.builder.show_shape(&shape)
        );
        let name = self.describe(x.node);
        if !self
            .builder
            .agree(&before, &after, |_| format!("{problem}: {name} has {{0}} elements, not {{1}}"))
        {
            let message = format!(
                "{problem}: it has {} elements, not {}",
                self.builder.show(&before),
                self.builder.show(&after)
            );
            return Err(self.misfit(arg.site, message));
        }
        Ok(self.builder.reshape(x.node, shape))
    }

    fn broadcast(&mut self, x: Array, method: &'a Method) -> Checked<NodeId> {
        let [arg] = self.exactly(method, "x.broadcast([M, N])")?;
        let shape = self.sizes(&arg)?;
        self.expect_broadcast(x, &shape, arg.site, "broadcast")?;
        Ok(self.builder.broadcast(x.node, &shape))
    }

    fn unsqueeze(&mut self, x: Array, method: &'a Method) -> Checked<NodeId> {
        let [axis] = self.exactly(method, "x.unsqueeze(axis)")?;
        let rank = self.shape(x).len() + 1;
        self.limit_rank(rank, method.site)?;
        self.axis(&axis, rank).map(|axis| self.builder.unsqueeze(x.node, axis))
    }

    fn squeeze(&mut self, x: Array, method: &'a Method) -> Checked<NodeId> {
        let axis = self.along_axis(x, method, Domain::Any)?;
        let mut shape = self.shape(x).to_vec();
        let problem = format!("cannot squeeze axis {axis} of {}", self.describe(x.node));
        if !is_one(&shape[axis])
            && !self.builder.agree(&shape[axis], &Size::constant(1), |_| {
                format!("{problem}: its size is {{0}}, not {{1}}")
            })
        {
            return Err(self.misfit(
                method.args[0].site,
                format!("{problem}: its size is {}, not 1", self.builder.show(&shape[axis])),
            ));
        }
        shape.remove(axis);
        Ok(self.builder.reshape(x.node, shape))
    }

    fn pad(&mut self, x: Array, method: &'a Method) -> Checked<Array> {
        let [amounts, value] = self.exactly(method, "x.pad([(before, after), …], value)")?;
        let (pairs, mut shape) = (self.items(&amounts), self.shape(x).to_vec());
        if pairs.len() != shape.len() {
            let message = format!(
                "`pad` needs a pair `(before, after)` for each of the {}, but is given {}",
                counted(shape.len(), "axis"),
                pairs.len()
            );
            return Err(self.report(amounts.site, message));
        }
        let mut before = Vec::new();
        for (pair, size) in pairs.iter().zip(&mut shape) {
            let (start, added) = self.padding(pair)?;
            *size = self.extent(size.checked_add(&added), pair.site)?;
            before.push(start);
        }
        let fill = self.scalar(&value, "a scalar to pad with")?;
        self.expect_type(fill, x.ty, value.site)?;
        let fill = fill.with(self.computed(fill));
        Ok(self
            .assemble(&[x, fill], &|builder, parts| builder.pad(parts[0], &before, shape.clone(), parts[1])))
    }

    /// The amount before an axis, and the sum of that and the amount after it.
    fn padding(&mut self, pair: &Arg<'a>) -> Checked<(NodeId, Size)> {
        let amounts = match &pair.value {
            Value::Tuple(parts) if parts.items.len() == 2 => &parts.items,
            _ => return Err(self.expected("a pair `(before, after)`", pair)),
        };
        let (before, after) = (self.integer(&amounts[0], "padding")?, self.integer(&amounts[1], "padding")?);
        if self.builder.as_size(before).is_some() {
            let (before, after) = (self.size(&amounts[0])?, self.size(&amounts[1])?);
            return Ok((self.builder.size(&before), self.extent(before.checked_add(&after), pair.site)?));
        }
        let (zero, sum) = (self.builder.number(Elem::I64, 0.0), self.builder.alu(Alu::Add, &[before, after]));
        let sum = self.size(&Value::from(Array::of(sum, Elem::I64)).at(pair.site))?;
        let check = |checked, amount| {
            self.builder.check_order(
                checked,
                [zero, amount],
                &[amount],
                "padding is negative: it is {0}".to_owned(),
            )
        };
        Ok(([before, after].into_iter().fold(before, check), sum))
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
