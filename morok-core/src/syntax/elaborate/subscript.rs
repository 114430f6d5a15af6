//! Elements and slices: `x[[i, j]]`, `x[[a..b, k]]` and `x.get([i, j])`.

use std::rc::Rc;

use super::Elaborator;
use super::range::Range;
use super::value::{Arg, Array, Value, all};
use crate::graph::build::{Overrun, Step};
use crate::graph::{Movement, NodeId, Size};
use crate::scalar::Alu;
use crate::syntax::ast::{Expr, Method, Suffix, SuffixKind};
use crate::syntax::diagnostic::{Checked, Reported, Site, counted, with_help};

/// What a subscript takes of an axis.
pub(super) enum Subscript<'a> {
    /// One position, as an `i64`.
    One(NodeId),
    Range(Rc<Range<'a>>),
}

/// The subscripts of the first axes of a tensor, each with its tokens.
pub(super) type Subscripts<'a> = [(Subscript<'a>, Site)];

/// The positions, if there is one for each of `rank` axes.
fn positions(subscripts: &Subscripts<'_>, rank: usize) -> Option<Vec<NodeId>> {
    let position = |subscript: &(Subscript<'_>, _)| {
        if let Subscript::One(node) = subscript.0 { Some(node) } else { None }
    };
    subscripts.iter().map(position).collect::<Option<_>>().filter(|_| subscripts.len() == rank)
}

impl<'a> Elaborator<'a> {
    /// `a[i][j]` means `a[[i, j]]`, so more suffixes may be taken.
    pub(super) fn subscripts(
        &mut self,
        tensor: Array,
        written: &'a [Expr],
        mut site: Site,
        rest: &mut &'a [Suffix],
    ) -> Checked<Vec<(Subscript<'a>, Site)>> {
        let mut args = self.args(written)?;
        if let [only] = &args[..] {
            args = self.items(&only.clone());
        }
        let rank = self.shape(tensor).len();
        while args.len() < rank
            && !args.iter().any(|arg| matches!(arg.value, Value::Range(_)))
            && let [Suffix { kind: SuffixKind::Subscript(more), site: end }, later @ ..] = rest
        {
            args.extend(self.args(more)?);
            (site, *rest) = (site.to(*end), later);
        }
        if args.len() > rank {
            return Err(self.miscounted(tensor, args.len(), site));
        }
        let subscript = |(axis, arg): (usize, &Arg<'a>)| match &arg.value {
            Value::Range(range) => Ok((Subscript::Range(range.clone()), arg.site)),
            _ => {
                let node = self.integer(arg, "a subscript")?;
                self.infer_extent(node, tensor, axis, arg.site).map(|()| (Subscript::One(node), arg.site))
            }
        };
        all(args.iter().enumerate().map(subscript))
    }

    fn miscounted(&mut self, tensor: Array, count: usize, site: Site) -> Reported {
        let rank = self.shape(tensor).len();
        let subject = if rank == 0 { "a scalar".to_owned() } else { self.describe(tensor.node) };
        self.report(site, format!("{subject} takes {}, but is given {count}", counted(rank, "subscript")))
    }

    /// The steps to the part that some subscripts give. One element keeps its axes, so that a value with axes of size 1 can be
    /// written to it.
    pub(super) fn slice(&mut self, tensor: Array, subscripts: &Subscripts<'a>) -> Checked<Vec<Step>> {
        let (name, mut shape) = (self.describe(tensor.node), self.shape(tensor).to_vec());
        let (mut steps, mut kept) = (Vec::new(), Vec::new());
        for (axis, (subscript, site)) in subscripts.iter().enumerate() {
            let len = match subscript {
                Subscript::Range(range) => {
                    let (start, len) = self.span(range, &shape[axis], *site)?;
                    let help = "a range stops before its end, and nothing is clamped or counted from the end";
                    steps.push(self.part(&shape, (axis, start, len.clone()), &name, *site, help)?);
                    kept.push(len.clone());
                    len
                }
                &Subscript::One(position) => {
                    let step = self.builder.narrow(&shape, axis, position, Size::constant(1), &name);
                    steps.push(step.map_err(|overrun| self.overrun(&overrun, tensor, (position, *site)))?);
                    Size::constant(1)
                }
            };
            shape[axis] = len;
        }
        kept.extend_from_slice(&shape[subscripts.len()..]);
        steps.extend((!kept.is_empty()).then_some(Step::Move(Movement::Reshape, kept)));
        Ok(steps)
    }

    /// The start and the length of a range on an axis of this size.
    fn span(&mut self, range: &Range<'a>, size: &Size, site: Site) -> Checked<(NodeId, Size)> {
        if !range.adapters.is_empty() {
            let help = "slice first, and then use `.step_by(axis, n)` or `.flip(axis)`";
            return Err(
                self.report(site, with_help("a range in a subscript has no step and no direction", help))
            );
        }
        let mut ends = [&Size::constant(0), size].map(|size| self.builder.size(size));
        for (end, written) in ends.iter_mut().zip([&range.start, &range.end]) {
            if let Some(written) = written {
                *end = self.integer(written, "the end of a range")?;
            }
        }
        let len = self.builder.alu(Alu::Sub, &[ends[1], ends[0]]);
        let len = self.builder.with_number(Alu::Add, len, f64::from(u8::from(range.inclusive)));
        let mut size = self.builder.as_size(len);
        // In a narrower type, the ends of `k..k + 2` are that far apart unless the sum wraps.
        if let (None, Some(start), Some(end)) = (&size, &range.start, &range.end) {
            let [start, end] = [self.array(start)?, self.array(end)?].map(|end| end.node);
            size = self
                .builder
                .apart_unless_wrapped(start, end)
                .and_then(|gap| gap.plus(range.inclusive.into()));
            if let Some(size) = &size {
                let wanted = self.builder.size(size);
                let is_right = self.builder.alu(Alu::Eq, &[len, wanted]);
                let message = "the end of a range has wrapped: it is {0}, and the start is {1}".to_owned();
                ends[0] = self.builder.check(ends[0], is_right, &[end, start], message);
            }
        }
        let Some(len) = size else {
            let help = "the start may be any integer, as in `x[k..k + 3]`; for a length that varies, write `sum(a..b, |k| …)`";
            return Err(self.misfit(site, with_help("the length of this range is not known on entry", help)));
        };
        if let Some(len @ ..0) = len.as_constant() {
            let help = "nothing is counted from the end: write `..N - 1` for all but the last";
            return Err(self.misfit(site, with_help(format!("this range has the length {len}"), help)));
        }
        Ok((ends[0], self.extent(Some(len), site)?))
    }

    fn overrun(&mut self, overrun: &Overrun, tensor: Array, (subscript, site): (NodeId, Site)) -> Reported {
        let (size, name) = (self.builder.show(&self.shape(tensor)[overrun.axis]), self.describe(tensor.node));
        let what = overrun
            .reaches
            .as_ref()
            .map_or("is out of bounds".to_owned(), |end| format!("reaches {}", self.builder.show(end)));
        let message =
            format!("this subscript {what} on axis {} of {name}, whose size is {size}", overrun.axis);
        let help = if self.builder.as_constant(subscript).is_some_and(|value| value.as_int() < 0) {
            let last = self.builder.show(&self.shape(tensor)[overrun.axis].plus(-1).unwrap_or_default());
            format!("subscripts do not count from the end: the last element is at `{last}`")
        } else {
            "read with `.get([…]).unwrap_or(v)`, or write extents that stay inside, as in `tensor([N - 1], |i| …)`".to_owned()
        };
        self.misfit(site, with_help(message, help))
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
        let rank = self.shape(tensor).len();
        let graph = &self.builder.function.graph;
        let moves = |subscript: &(Subscript<'_>, _)| matches!(subscript.0, Subscript::One(node) if !graph.free(node).is_empty());
        if positions(&subscripts, rank).is_none() && !subscripts.iter().any(moves) {
            let steps = self.slice(tensor, &subscripts)?;
            return Ok(self.through(tensor, &steps).into());
        }
        // Positions that change from one iteration to the next are subscripts of each element.
        let whole = Rc::new(Range { start: None, end: None, inclusive: false, adapters: Vec::new() });
        let as_range = |(subscript, site): &(Subscript<'a>, Site)| match subscript {
            Subscript::Range(range) => (Subscript::Range(range.clone()), *site),
            Subscript::One(_) => (Subscript::Range(whole.clone()), *site),
        };
        let (name, mut part) = (self.describe(tensor.node), tensor);
        if subscripts.iter().any(|subscript| matches!(subscript.0, Subscript::Range(_))) {
            let steps = self.slice(tensor, &Vec::from_iter(subscripts.iter().map(as_range)))?;
            part = self.through(tensor, &steps);
        }
        let (mut nodes, mut indices) = (Vec::new(), Vec::new());
        for (axis, size) in self.shape(part).to_vec().iter().enumerate() {
            if let Some(&(Subscript::One(position), _)) = subscripts.get(axis) {
                nodes.push(position);
            } else {
                indices.push(self.builder.axis_index(size));
                nodes.extend(indices.last());
            }
        }
        match self.builder.element(part.node, &nodes, &name) {
            Ok(element) => Ok(tensor.with(self.builder.tensor(element, &indices)).into()),
            Err(overrun) => {
                Err(self.overrun(&overrun, tensor, (nodes[overrun.axis], subscripts[overrun.axis].1)))
            }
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
        let (subscripts, rank) = (subscripts?, self.shape(tensor).len());
        let Some(nodes) = positions(&subscripts, rank) else {
            return Err(
                match subscripts.iter().find(|subscript| matches!(subscript.0, Subscript::Range(_))) {
                    Some(range) => self.report(
                        range.1,
                        with_help("`get` reads one element", "for a part past the edge, use `pad`"),
                    ),
                    None => self.miscounted(tensor, subscripts.len(), get.args[0].site),
                },
            );
        };
        let fill = fill.with(self.computed(fill));
        Ok(self
            .assemble(&[tensor, fill], &|builder, parts| builder.element_or(parts[0], &nodes, parts[1]))
            .into())
    }
}
