//! The forms that bind indices, and how an index finds its extent.

use std::cell::Cell;
use std::rc::Rc;

use super::Elaborator;
use super::element::Domain;
use super::infer::Ty;
use super::range::Sequence;
use super::value::{Arg, Array, Captured, Declared, Hint, Value, all};
use crate::graph::build::{Build, Builder, Overrun, Step};
use crate::graph::{Movement, NodeId, Size};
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

/// What a form does, given its indices and the values that they stand for.
type Body<'b, 'a, T> = &'b mut dyn FnMut(&mut Elaborator<'a>, &[NodeId], &[Arg<'a>]) -> Checked<T>;

/// The indices that a form has bound.
pub(super) struct Indices {
    pub nodes: Vec<NodeId>,
    /// The values that each stands for, if its extent is a range.
    sequences: Vec<Option<Sequence>>,
}

impl Indices {
    fn plain(nodes: Vec<NodeId>) -> Self {
        Self { sequences: vec![None; nodes.len()], nodes }
    }

    /// A tensor over them, turned so that the values of each rise along its axis.
    pub fn in_order(&self, builder: &mut Builder, mut tensor: NodeId) -> NodeId {
        for (axis, sequence) in self.sequences.iter().enumerate() {
            if sequence.is_some_and(|sequence| sequence.is_reversed) {
                tensor =
                    builder.view(tensor, &Step::Move(Movement::Flip(axis), builder[tensor].shape.clone()));
            }
        }
        tensor
    }
}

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
    ) -> Checked<(Indices, T)> {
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

    fn written_indices(&mut self, binder: &Binder<'_, 'a>, written: &Arg<'a>) -> Checked<Indices> {
        let extents = self.items(written);
        if extents.len() != binder.params.len() {
            let (given, wanted) = (counted(extents.len(), "extent"), counted(binder.params.len(), "index"));
            return Err(
                self.report(written.site, format!("this gives {given}, but the closure has {wanted}"))
            );
        }
        let index = |extent: &Arg<'a>| {
            let (extent, sequence) = self.extent_or_range(extent, binder.are_axes)?;
            let index = match binder.are_axes {
                true => self.size(&extent).map(|size| self.builder.axis_index(&size)),
                false => self.whole(&extent, "an extent").map(|extent| {
                    let extent = self.builder.saturated(extent);
                    self.builder.index(extent)
                }),
            };
            Ok((index?, sequence))
        };
        let (nodes, sequences) = all(extents.iter().map(index))?.into_iter().unzip();
        Ok(Indices { nodes, sequences })
    }

    /// The value that each index stands for.
    fn index_args(&mut self, binder: &Binder<'_, 'a>, indices: &Indices) -> Vec<Arg<'a>> {
        let arg = |((&node, sequence), (pattern, _)): ((_, &Option<Sequence>), &(Pattern, _))| {
            Value::from(
                sequence.map_or(Array { node, ty: Ty::Usize }, |sequence| self.value_at(sequence, node)),
            )
            .at(pattern.site)
        };
        indices.nodes.iter().zip(&indices.sequences).zip(binder.params).map(arg).collect()
    }

    fn in_loops<T>(
        &mut self,
        binder: &Binder<'_, 'a>,
        indices: &Indices,
        body: Body<'_, 'a, T>,
    ) -> Checked<T> {
        for (&index, (pattern, _)) in indices.nodes.iter().zip(binder.params) {
            if let PatternKind::Bind(slot) = pattern.kind {
                self.builder.name_index(index, &self.item().locals[slot].name);
            }
        }
        self.builder.enter_loops(&indices.nodes);
        let args = self.index_args(binder, indices);
        let result = body(self, &indices.nodes, &args);
        self.builder.leave_loops(indices.nodes.len());
        result
    }

    fn under_inferred<T>(&mut self, binder: &Binder<'_, 'a>, body: Body<'_, 'a, T>) -> Checked<(Indices, T)> {
        let (outer, mistakes) = (self.inferred.len(), self.mistakes.len());
        let spent = (self.operations, self.builder.work);
        let unknowns = Indices::plain(self.open_inference(binder));
        let args = self.index_args(binder, &unknowns);
        let sketched = self.sketch(|this| body(this, &unknowns.nodes, &args));
        let is_sound = sketched.is_ok() && self.mistakes.len() == mistakes;
        let result = self.close_inference(binder, outer, is_sound).map(Indices::plain).and_then(|indices| {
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
        let (indices, element) = self.under_indices(&binder, &mut |this, nodes, indices| {
            let element = this.apply(&body, indices)?;
            // The axes of an element take the last sizes of a declared type.
            let rank = this.leaves(&element)?.first().map_or(0, |leaf| this.shape(leaf.0).len());
            let mut sizes = hinted_shape(hint).iter().rev().skip(rank);
            for index in this.inferred.iter_mut().rev().take_while(|index| nodes.contains(&index.node)) {
                index.fallback = sizes.next().cloned();
            }
            Ok(element)
        })?;
        self.map_leaves(&element, &mut |this, leaf, site| {
            let shape = this.shape(leaf).to_vec();
            let inner = this.builder.axis_indices(&shape);
            this.limit_rank(indices.nodes.len() + inner.len(), site)?;
            Ok(this.assemble(&[leaf], &|builder, body| {
                let element = builder.at(body[0], &inner);
                let tensor = builder.tensor(element, &[&indices.nodes[..], &inner].concat());
                indices.in_order(builder, tensor)
            }))
        })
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
        let (indices, term) =
            self.under_indices(&binder, &mut |this, _, indices| this.apply(&body, indices))?;
        let result = self.reduce(reduction, &term, &indices.nodes)?;
        let Some(sequence) = indices.sequences[0].filter(|_| reduction.reducer.is_position()) else {
            return Ok(result);
        };
        self.map_leaves(&result.at(call.site), &mut |this, position, _| {
            let value = this.value_at(sequence, position.node);
            Ok(Array::of(this.builder.bits(value.node), Elem::I64))
        })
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
        let (_, sums) = self.under_indices(&binder, &mut |this, nodes, indices| {
            let pair = this.apply(&body, indices)?;
            this.scatter(&shape, &pair, nodes)
        })?;
        Ok(sums.into())
    }

    fn scatter(&mut self, shape: &[Size], pair: &Arg<'a>, indices: &[NodeId]) -> Checked<Array> {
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
        let overrun = Cell::new(None);
        let sums = self.total(&[term], &|builder, term| {
            let sums = builder.scatter_add(shape.to_vec(), &subscripts, term[0], indices);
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
