//! Index notation: subscripts, and the forms that bind indices.

use std::rc::Rc;

use super::Elaborator;
use super::element::Domain;
use super::infer::Ty;
use super::value::{Arg, Array, Captured, Declared, Hint, Value, all};
use crate::graph::build::Overrun;
use crate::graph::{NodeId, Size};
use crate::scalar::{Elem, Reducer};
use crate::syntax::ast::{Expr, Method, Pattern, PatternKind, Suffix, SuffixKind, Type};
use crate::syntax::diagnostic::{Checked, Reported, Site, counted, with_help};

/// An index whose extent comes from the subscripts where it stands alone.
pub(super) struct Inferred {
    node: NodeId,
    name: String,
    /// The extent, and what messages call the tensor that gave it.
    found: Option<(Size, String)>,
    /// The extent to use if no subscript of a tensor gives one.
    fallback: Option<Size>,
}

/// A reduction of the language.
#[derive(Clone, Copy)]
pub(super) struct Reduction {
    pub name: &'static str,
    pub reducer: Reducer,
}

impl Reduction {
    pub const NAMES: [&'static str; 9] =
        ["sum", "prod", "max", "min", "mean", "any", "all", "argmax", "argmin"];

    pub fn from_name(name: &str) -> Option<Self> {
        use Reducer::{ArgMax, ArgMin, Max, Min, Prod, Sum};
        let mut pairs = Self::NAMES.into_iter().zip([Sum, Prod, Max, Min, Sum, Max, Min, ArgMax, ArgMin]);
        pairs.find(|pair| pair.0 == name).map(|(name, reducer)| Self { name, reducer })
    }
}

/// The indices that a form binds.
struct Binder<'b, 'a> {
    params: &'a [(Pattern, Option<Type>)],
    written: Option<&'b Arg<'a>>,
    /// Whether they give a tensor its axes, so that their extents must be sizes.
    are_axes: bool,
    hint: Hint<'b>,
    /// The form with its extents written.
    usage: &'b str,
}

/// What a form does under its indices.
type Body<'b, 'a, T> = &'b mut dyn FnMut(&mut Elaborator<'a>, &[Arg<'a>]) -> Checked<T>;

fn hinted_shape(hint: Hint<'_>) -> &[Size] {
    match hint {
        Some(Declared::Array(_, shape)) => shape,
        Some(Declared::Tuple(parts)) => hinted_shape(parts.first()),
        _ => &[],
    }
}

impl<'a> Elaborator<'a> {
    /// One `i64` for each axis of a tensor. `a[i][j]` means `a[[i, j]]`, so more suffixes may be taken.
    pub(super) fn subscripts(
        &mut self,
        tensor: Array,
        written: &'a [Expr],
        mut site: Site,
        rest: &mut &'a [Suffix],
    ) -> Checked<Vec<(NodeId, Site)>> {
        let mut args = self.args(written)?;
        if let [only] = &args[..] {
            args = self.items(&only.clone());
        }
        let rank = self.shape(tensor).len();
        while args.len() < rank
            && let [Suffix { kind: SuffixKind::Subscript(more), site: end }, later @ ..] = rest
        {
            args.extend(self.args(more)?);
            (site, *rest) = (site.to(*end), later);
        }
        if args.len() != rank {
            let subject = if rank == 0 { "a scalar".to_owned() } else { self.describe(tensor.node) };
            let mut message =
                format!("{subject} takes {}, but is given {}", counted(rank, "subscript"), args.len());
            if args.len() < rank {
                message =
                    with_help(message, "for a row, write `tensor(|j| x[[i, j]])` or `x.narrow(0, i, 1)`");
            }
            return Err(self.report(site, message));
        }
        let subscripts = all(args.iter().map(|arg| Ok((self.integer(arg, "a subscript")?, arg.site))))?;
        all(subscripts
            .iter()
            .enumerate()
            .map(|(axis, &(node, site))| self.infer_extent(node, tensor, axis, site)))?;
        Ok(subscripts)
    }

    /// Notes that `subscript`, if it is an index with no written extent, runs over this axis.
    fn infer_extent(&mut self, subscript: NodeId, tensor: Array, axis: usize, site: Site) -> Checked<()> {
        let Some(position) = self.inferred.iter().rposition(|index| index.node == subscript) else {
            return Ok(());
        };
        let size = self.shape(tensor)[axis].clone();
        let Inferred { name, found: Some((extent, source)), .. } = &self.inferred[position] else {
            self.inferred[position].found = Some((size, self.describe(tensor.node)));
            return Ok(());
        };
        if *extent == size {
            return Ok(());
        }
        let here = self.describe(tensor.node);
        let message = |_: &_| {
            format!("index `{name}` runs over {{0}} in {source} but over {{1}} on axis {axis} of {here}")
        };
        if self.builder.agree(extent, &size, message) {
            return Ok(());
        }
        let message = format!(
            "index `{name}` runs over {} in {source} but over {} in {here}",
            self.builder.show(extent),
            self.builder.show(&size)
        );
        Err(self.misfit(site, message))
    }

    pub(super) fn overrun(
        &mut self,
        overrun: &Overrun,
        tensor: Array,
        subscripts: &[(NodeId, Site)],
    ) -> Reported {
        let (size, name) = (self.builder.show(&self.shape(tensor)[overrun.axis]), self.describe(tensor.node));
        let what = overrun
            .reaches
            .as_ref()
            .map_or("is out of bounds".to_owned(), |end| format!("reaches {}", self.builder.show(end)));
        let message =
            format!("this subscript {what} on axis {} of {name}, whose size is {size}", overrun.axis);
        let help = if self
            .builder
            .as_constant(subscripts[overrun.axis].0)
            .is_some_and(|value| value.as_int() < 0)
        {
            format!("subscripts do not count from the end: the last element is at `{size} - 1`")
        } else {
            "read with `.get([…]).unwrap_or(v)`, or write extents that stay inside, as in `tensor([N - 1], |i| …)`".to_owned()
        };
        self.misfit(subscripts[overrun.axis].1, with_help(message, help))
    }

    pub(super) fn subscript(
        &mut self,
        receiver: &Arg<'a>,
        written: &'a [Expr],
        site: Site,
        rest: &mut &'a [Suffix],
    ) -> Checked<Value<'a>> {
        let tensor = self.array(receiver)?;
        let subscripts = self.subscripts(tensor, written, site, rest)?;
        let nodes: Vec<NodeId> = subscripts.iter().map(|subscript| subscript.0).collect();
        match self.builder.element(tensor.node, &nodes, &self.describe(tensor.node)) {
            Ok(element) => Ok(tensor.with(element).into()),
            Err(overrun) => Err(self.overrun(&overrun, tensor, &subscripts)),
        }
    }

    /// `.get(…)`, with the `.unwrap_or(…)` that is the next of the suffixes.
    pub(super) fn get(
        &mut self,
        receiver: &Arg<'a>,
        get: &'a Method,
        rest: &mut &'a [Suffix],
    ) -> Checked<Value<'a>> {
        let usage = "x.get([i, j]).unwrap_or(0.0)";
        let tensor = self.array(receiver)?;
        self.arity(get, 1..=1, usage)?;
        let mut methods = std::iter::from_fn(|| match &rest.split_off_first()?.kind {
            SuffixKind::Method(method) => Some(method),
            _ => None,
        });
        let Some(unwrap) =
            methods.find(|method| method.name != "copied").filter(|method| method.name == "unwrap_or")
        else {
            return Err(self.report(
                get.site,
                with_help("`get` needs a value for outside the bounds", format!("write `{usage}`")),
            ));
        };
        let subscripts = self.subscripts(tensor, &get.args, get.args[0].site, &mut &[][..]);
        let [default] = self.exactly(unwrap, usage)?;
        let fill = self.scalar(&default, "a scalar")?;
        self.expect_type(fill, tensor.ty, default.site)?;
        let nodes: Vec<NodeId> = subscripts?.iter().map(|subscript| subscript.0).collect();
        let (node, fill) = (self.settled(tensor), self.computed(fill));
        Ok(tensor.with(self.builder.element_or(node, &nodes, fill)).into())
    }

    /// Runs `body` under new indices, and gives them with its result.
    fn under_indices<T>(
        &mut self,
        binder: &Binder<'_, 'a>,
        body: Body<'_, 'a, T>,
    ) -> Checked<(Vec<NodeId>, T)> {
        if binder.are_axes {
            self.limit_rank(
                binder.params.len(),
                binder.params.last().map_or(self.item().site, |last| last.0.site),
            )?;
        }
        let Some(written) = binder.written else { return self.under_inferred(binder, body) };
        let indices = self.written_indices(binder, written)?;
        let result = self.in_loops(binder, &indices, body)?;
        Ok((indices, result))
    }

    fn written_indices(&mut self, binder: &Binder<'_, 'a>, written: &Arg<'a>) -> Checked<Vec<NodeId>> {
        let extents = self.items(written);
        if extents.len() != binder.params.len() {
            let (given, wanted) = (counted(extents.len(), "extent"), counted(binder.params.len(), "index"));
            return Err(
                self.report(written.site, format!("this gives {given}, but the closure has {wanted}"))
            );
        }
        all(extents.iter().map(|extent| match binder.are_axes {
            true => self.size(extent).map(|size| self.builder.axis_index(&size)),
            false => self.integer(extent, "an extent").map(|extent| self.builder.index(extent)),
        }))
    }

    fn in_loops<T>(
        &mut self,
        binder: &Binder<'_, 'a>,
        indices: &[NodeId],
        body: Body<'_, 'a, T>,
    ) -> Checked<T> {
        self.builder.enter_loops(indices);
        let result = body(self, &index_args(binder, indices));
        self.builder.leave_loops(indices.len());
        result
    }

    fn under_inferred<T>(
        &mut self,
        binder: &Binder<'_, 'a>,
        body: Body<'_, 'a, T>,
    ) -> Checked<(Vec<NodeId>, T)> {
        let (outer, mistakes, operations) = (self.inferred.len(), self.mistakes.len(), self.operations);
        let unknowns = self.open_inference(binder);
        let sketched = self.sketch(|this| body(this, &index_args(binder, &unknowns)));
        let is_sound = sketched.is_ok() && self.mistakes.len() == mistakes;
        let result = self.close_inference(binder, outer, is_sound).and_then(|indices| {
            if self.builder.sketching {
                return Ok((indices, sketched?));
            }
            self.mistakes.truncate(mistakes);
            self.operations = operations;
            self.in_loops(binder, &indices, body).map(|result| (indices, result))
        });
        self.inferred.truncate(outer);
        result
    }

    fn open_inference(&mut self, binder: &Binder<'_, 'a>) -> Vec<NodeId> {
        let hinted = hinted_shape(binder.hint);
        let mut unknowns = Vec::new();
        for (n, (pattern, _)) in binder.params.iter().enumerate() {
            let name = match pattern.kind {
                PatternKind::Bind(slot) => self.item().locals[slot].name.clone(),
                _ => "_".to_owned(),
            };
            let fallback =
                (hinted.len() + n).checked_sub(binder.params.len()).map(|axis| hinted[axis].clone());
            let node = self.builder.unknown(Elem::I64);
            self.inferred.push(Inferred { node, name, found: None, fallback });
            unknowns.push(node);
        }
        unknowns
    }

    /// Makes the indices that a sketch has found extents for. If it was not sound, that is why some lack one.
    fn close_inference(
        &mut self,
        binder: &Binder<'_, 'a>,
        outer: usize,
        is_sound: bool,
    ) -> Checked<Vec<NodeId>> {
        let mut indices = Vec::new();
        for (index, (pattern, _)) in self.inferred[outer..].iter_mut().zip(binder.params) {
            let fallback = index.fallback.as_ref().filter(|_| is_sound);
            let Some(extent) = index.found.as_ref().map(|found| &found.0).or(fallback) else {
                let message = format!(
                    "cannot tell the extent of index `{}`, which stands alone in no subscript",
                    index.name
                );
                let help = format!("write the extents, as in `{}`", binder.usage);
                return Err(if is_sound {
                    self.report(pattern.site, with_help(message, help))
                } else {
                    Reported
                });
            };
            index.node = self.builder.axis_index(extent);
            indices.push(index.node);
        }
        Ok(indices)
    }

    /// The arguments of a form whose first may be left out, split into that one and the rest.
    fn with_extents(
        &mut self,
        call: &'a Method,
        count: usize,
        usage: &str,
    ) -> Checked<(Option<Arg<'a>>, Vec<Arg<'a>>)> {
        self.arity(call, count - 1..=count, usage)?;
        let mut args = self.args(&call.args)?;
        Ok(((args.len() == count).then(|| args.remove(0)), args))
    }

    pub(super) fn expect_element(&mut self, array: Array, site: Site) -> Checked<()> {
        if self.shape(array).is_empty() {
            return Ok(());
        }
        let message = format!("this must be one element, but it is {}", self.kind_of(&array.into()));
        Err(self.report(site, with_help(message, "subscript it, or reduce it as with `.sum()`")))
    }

    pub(super) fn tensor(&mut self, call: &'a Method, hint: Hint<'_>) -> Checked<Value<'a>> {
        let usage = "tensor([M, N], |i, j| …)";
        let (written, args) = self.with_extents(call, 2, usage)?;
        let body = self.closure(&args[0], .., usage)?;
        let binder =
            Binder { params: &body.closure.params, written: written.as_ref(), are_axes: true, hint, usage };
        let (indices, element) =
            self.under_indices(&binder, &mut |this, indices| this.apply(&body, indices))?;
        self.tabulate(&element, &indices)
    }

    pub(super) fn reduction(&mut self, call: &'a Method) -> Checked<Value<'a>> {
        let reduction = Reduction::from_name(&call.name).ok_or(Reported)?;
        let usage = format!("{}([N], |k| …)", call.name);
        let (written, args) = self.with_extents(call, 2, &usage)?;
        let body = self.reduction_body(reduction, call, &args[0], &usage)?;
        let binder = Binder {
            params: &body.closure.params,
            written: written.as_ref(),
            are_axes: false,
            hint: None,
            usage: &usage,
        };
        let (indices, term) = self.under_indices(&binder, &mut |this, indices| this.apply(&body, indices))?;
        self.reduce(reduction, &term, &indices)
    }

    fn reduction_body(
        &mut self,
        reduction: Reduction,
        call: &Method,
        arg: &Arg<'a>,
        usage: &str,
    ) -> Checked<Rc<Captured<'a>>> {
        if let Value::Array(_) = arg.value {
            let name = reduction.name;
            let method = if call.args.len() == 2 && matches!(name, "max" | "min") {
                format!("a.{name}(b)")
            } else {
                format!("x.{name}()")
            };
            let help = format!("write `{name}(|k| x[k])`, or the method `{method}`");
            return Err(
                self.report(arg.site, with_help(format!("the function `{name}` takes a closure"), help))
            );
        }
        self.closure(arg, 1..=if reduction.reducer.is_position() { 1 } else { usize::MAX }, usage)
    }

    fn reduce(&mut self, reduction: Reduction, term: &Arg<'a>, indices: &[NodeId]) -> Checked<Value<'a>> {
        let extents: Vec<NodeId> = indices.iter().map(|&index| self.builder[index].sources[0]).collect();
        self.map_leaves(term, &mut |this, term, site| {
            this.expect_element(term, site)?;
            let node = this.reducible(reduction, term, site)?;
            let total = this.builder.reduce(reduction.reducer, node, indices);
            Ok(this.reduced(reduction, term.with(total), &extents))
        })
    }

    /// The node of something that a reduction can take.
    pub(super) fn reducible(&mut self, reduction: Reduction, array: Array, site: Site) -> Checked<NodeId> {
        match reduction.name {
            "any" | "all" => self.expect_type(array, Ty::Known(Elem::Bool), site),
            "mean" => self.expect_domain(array.ty, Domain::Float, reduction.name, site),
            "sum" | "prod" => self.expect_domain(array.ty, Domain::Number, reduction.name, site),
            _ => Ok(()),
        }?;
        Ok(self.settled(array))
    }

    /// Completes a reduction over these extents.
    pub(super) fn reduced(&mut self, reduction: Reduction, total: Array, extents: &[NodeId]) -> Array {
        match extents {
            _ if reduction.name == "mean" => total.with(self.builder.mean(total.node, extents)),
            [extent] if reduction.reducer.is_position() => {
                let over = self
                    .builder
                    .extent_name(*extent)
                    .map_or(String::new(), |name| format!(": its extent `{name}` is empty"));
                let message = format!("`{}` has nothing to choose from{over}", reduction.name);
                Array::of(self.builder.check_not_empty(total.node, *extent, message), Elem::I64)
            }
            _ => total,
        }
    }

    /// New accumulators that start as the scalars of `init`, and the value that they make up.
    pub(super) fn accumulators(&mut self, index: NodeId, init: &Arg<'a>) -> Checked<(Vec<NodeId>, Arg<'a>)> {
        let inits = all(self.leaves(init)?.into_iter().map(|(leaf, site)| {
            self.scalar(&Value::from(leaf).at(site), "a scalar or a tuple of scalars as the accumulator")
                .map(|leaf| self.computed(leaf))
        }))?;
        let carries = self.builder.carries(index, &inits);
        let value = self.refill(init, &carries)?.at(init.site);
        Ok((carries, value))
    }

    /// The next value of each accumulator.
    pub(super) fn step(
        &mut self,
        body: &Rc<Captured<'a>>,
        acc: &Arg<'a>,
        others: &[Arg<'a>],
    ) -> Checked<Vec<NodeId>> {
        let next = self.apply(body, &[std::slice::from_ref(acc), others].concat())?;
        let mut steps = Vec::new();
        self.zip_leaves(acc, &next, &mut |this, [(old, _), (new, site)]| {
            this.expect_element(new, site)?;
            this.expect_type(new, old.ty, site)?;
            steps.push(this.computed(new));
            Ok(new)
        })?;
        Ok(steps)
    }

    pub(super) fn fold(&mut self, call: &'a Method) -> Checked<Value<'a>> {
        let (count, usage) = match call.name.as_str() {
            "fold" => (3, "fold(n, init, |acc, k| …)"),
            _ => (4, "fold_while(n, init, |acc| condition, |acc, k| …)"),
        };
        let (written, args) = self.with_extents(call, count, usage)?;
        let test = (count == 4).then(|| self.closure(&args[1], 1..=1, usage)).transpose()?;
        let body = self.closure(&args[count - 2], 2..=2, usage)?;
        let binder = Binder {
            params: &body.closure.params[1..],
            written: written.as_ref(),
            are_axes: false,
            hint: None,
            usage,
        };
        let (_, results) = self.under_indices(&binder, &mut |this, index| {
            let node = this.array(&index[0])?.node;
            let (carries, acc) = this.accumulators(node, &args[0])?;
            let proceed = test.as_ref().map(|test| this.proceed(test, &acc)).transpose()?;
            proceed.into_iter().for_each(|proceed| this.builder.enter_condition(proceed));
            let steps = this.step(&body, &acc, index);
            proceed.into_iter().for_each(|_| this.builder.leave_condition());
            Ok(this.builder.fold(node, proceed, &carries, &steps?))
        })?;
        self.refill(&args[0], &results)
    }

    fn proceed(&mut self, test: &Rc<Captured<'a>>, acc: &Arg<'a>) -> Checked<NodeId> {
        let arg = self.apply(test, std::slice::from_ref(acc))?;
        let condition = self.scalar(&arg, "a scalar condition")?;
        self.expect_type(condition, Ty::Known(Elem::Bool), arg.site)?;
        Ok(self.computed(condition))
    }

    pub(super) fn scan(&mut self, call: &'a Method, hint: Hint<'_>) -> Checked<Value<'a>> {
        let usage = "scan([C, T], |c| init, |acc, c, t| …)";
        let (written, args) = self.with_extents(call, 3, usage)?;
        let body = self.closure(&args[1], 2.., usage)?;
        let params = &body.closure.params[1..];
        let outer = params.len() - 1;
        let start = matches!(args[0].value, Value::Closure(_))
            .then(|| self.closure(&args[0], outer..=outer, usage))
            .transpose()?;
        let binder = Binder { params, written: written.as_ref(), are_axes: true, hint, usage };
        let (indices, (acc, carries, steps)) = self.under_indices(&binder, &mut |this, indices| {
            let init =
                start.as_ref().map_or(Ok(args[0].clone()), |start| this.apply(start, &indices[..outer]))?;
            let last = this.array(&indices[outer])?.node;
            let (carries, acc) = this.accumulators(last, &init)?;
            let steps = this.step(&body, &acc, indices)?;
            Ok((acc, carries, steps))
        })?;
        let results = self.builder.scan(&indices, &carries, &steps);
        self.refill(&acc, &results)
    }

    pub(super) fn scatter_add(&mut self, call: &'a Method) -> Checked<Value<'a>> {
        let usage = "scatter_add([B], [N], |n| ([bin[n]], value))";
        self.arity(call, 2..=3, usage)?;
        let args = self.args(&call.args)?;
        let shape = self.sizes(&args[0])?;
        let body = self.closure(&args[args.len() - 1], 1.., usage)?;
        let binder = Binder {
            params: &body.closure.params,
            written: args.get(1).filter(|_| args.len() == 3),
            are_axes: false,
            hint: None,
            usage,
        };
        let (_, sums) = self.under_indices(&binder, &mut |this, indices| {
            let pair = this.apply(&body, indices)?;
            this.scatter(&shape, &pair, indices)
        })?;
        Ok(sums.into())
    }

    fn scatter(&mut self, shape: &[Size], pair: &Arg<'a>, indices: &[Arg<'a>]) -> Checked<Array> {
        let Value::Tuple(parts) = &pair.value else {
            return Err(self.expected("`([subscripts], value)`", pair));
        };
        let [place, value] = &parts.items[..] else {
            return Err(self.expected("`([subscripts], value)`", pair));
        };
        let place =
            self.items(place).into_iter().map(|arg| Ok((self.integer(&arg, "a subscript")?, arg.site)));
        let place = all(place.collect::<Vec<_>>())?;
        if place.len() != shape.len() {
            let message = format!(
                "the result takes {}, but is given {}",
                counted(shape.len(), "subscript"),
                place.len()
            );
            return Err(self.report(parts.items[0].site, message));
        }
        let term = self.array(value)?;
        self.expect_element(term, value.site)?;
        self.expect_domain(term.ty, Domain::Number, "scatter_add", value.site)?;
        let subscripts: Vec<NodeId> = place.iter().map(|subscript| subscript.0).collect();
        for index in &mut self.inferred {
            let axis = subscripts.iter().position(|&subscript| subscript == index.node);
            index.fallback = index.fallback.take().or(axis.map(|axis| shape[axis].clone()));
        }
        let indices = all(indices.iter().map(|index| Ok(self.array(index)?.node)))?;
        let node = self.computed(term);
        let sums = self.builder.scatter_add(shape.to_vec(), &subscripts, node, &indices).map_err(
            |Overrun { axis, .. }| {
                let size = self.builder.show(&shape[axis]);
                self.misfit(
                    place[axis].1,
                    format!("this subscript leaves axis {axis} of the result, whose size is {size}"),
                )
            },
        )?;
        Ok(term.with(sums))
    }
}

fn index_args<'a>(binder: &Binder<'_, 'a>, indices: &[NodeId]) -> Vec<Arg<'a>> {
    let pairs = indices.iter().zip(binder.params);
    pairs.map(|(&index, (pattern, _))| Value::from(Array::of(index, Elem::I64)).at(pattern.site)).collect()
}
