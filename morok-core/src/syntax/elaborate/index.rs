//! The forms that bind indices, and how an index finds its extent.

use std::cell::Cell;
use std::rc::Rc;

use super::Elaborator;
use super::element::Domain;
use super::infer::Ty;
use super::value::{Arg, Array, Captured, Declared, Hint, Value, all};
use crate::graph::build::{Build, Overrun};
use crate::graph::{NodeId, Size};
use crate::scalar::{Elem, Reducer};
use crate::syntax::ast::{Method, Pattern, PatternKind, Type};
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
pub(super) struct Binder<'b, 'a> {
    pub params: &'a [(Pattern, Option<Type>)],
    pub written: Option<&'b Arg<'a>>,
    /// Whether they give a tensor its axes, so that their extents must be sizes.
    pub are_axes: bool,
    pub hint: Hint<'b>,
    /// The form with its extents written.
    pub usage: &'b str,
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
    /// Notes that `subscript`, if it is an index with no written extent, runs over this axis.
    pub(super) fn infer_extent(
        &mut self,
        subscript: NodeId,
        tensor: Array,
        axis: usize,
        site: Site,
    ) -> Checked<()> {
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

    /// Runs `body` under new indices, and gives them with its result.
    pub(super) fn under_indices<T>(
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
            false => self.whole(extent, "an extent").map(|extent| {
                let extent = self.builder.saturated(extent);
                self.builder.index(extent)
            }),
        }))
    }

    fn in_loops<T>(
        &mut self,
        binder: &Binder<'_, 'a>,
        indices: &[NodeId],
        body: Body<'_, 'a, T>,
    ) -> Checked<T> {
        for (&index, (pattern, _)) in indices.iter().zip(binder.params) {
            if let PatternKind::Bind(slot) = pattern.kind {
                self.builder.name_index(index, &self.item().locals[slot].name);
            }
        }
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
        let (outer, mistakes) = (self.inferred.len(), self.mistakes.len());
        let spent = (self.operations, self.builder.work);
        let unknowns = self.open_inference(binder);
        let sketched = self.sketch(|this| body(this, &index_args(binder, &unknowns)));
        let is_sound = sketched.is_ok() && self.mistakes.len() == mistakes;
        let result = self.close_inference(binder, outer, is_sound).and_then(|indices| {
            if self.builder.sketching {
                return Ok((indices, sketched?));
            }
            self.mistakes.truncate(mistakes);
            (self.operations, self.builder.work) = spent;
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
    pub(super) fn with_extents(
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
            this.expect_reducible(reduction, term, site)?;
            Ok(this.reduced(reduction, term, &extents, &|builder, term| {
                builder.reduce(reduction.reducer, term[0], indices)
            }))
        })
    }

    pub(super) fn expect_reducible(&mut self, reduction: Reduction, array: Array, site: Site) -> Checked<()> {
        match reduction.name {
            "any" | "all" => self.expect_type(array, Ty::Known(Elem::Bool), site),
            "mean" => self.expect_domain(array.ty, Domain::Float, reduction.name, site),
            "sum" | "prod" => self.expect_domain(array.ty, Domain::Number, reduction.name, site),
            _ => Ok(()),
        }
    }

    /// The reduction that `build` makes of some terms over these extents.
    pub(super) fn reduced(
        &mut self,
        reduction: Reduction,
        terms: Array,
        extents: &[NodeId],
        build: Build<'_>,
    ) -> Array {
        let total = match reduction.reducer {
            Reducer::Sum | Reducer::Prod => self.total(&[terms], build),
            reducer => {
                // Rounding keeps the order, so only a position depends on it: it can make a tie.
                let node = if reducer.is_position() { self.rounded(terms) } else { self.settled(terms) };
                terms.with(build(&mut self.builder, &[node]))
            }
        };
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
        let overrun = Cell::new(None);
        let sums = self.total(&[term], &|builder, term| {
            let sums = builder.scatter_add(shape.to_vec(), &subscripts, term[0], &indices);
            sums.map_err(|Overrun { axis, .. }| overrun.set(Some(axis))).unwrap_or(term[0])
        });
        let Some(axis) = overrun.get() else { return Ok(sums) };
        let size = self.builder.show(&shape[axis]);
        Err(self.misfit(
            place[axis].1,
            format!("this subscript leaves axis {axis} of the result, whose size is {size}"),
        ))
    }
}

fn index_args<'a>(binder: &Binder<'_, 'a>, indices: &[NodeId]) -> Vec<Arg<'a>> {
    let pairs = indices.iter().zip(binder.params);
    pairs
        .map(|(&index, (pattern, _))| Value::from(Array { node: index, ty: Ty::Usize }).at(pattern.site))
        .collect()
}
