//! Reading elements: `x[[i, j]]` and `x.get([i, j])`.

use super::Elaborator;
use super::value::{Arg, Array, Value, all};
use crate::graph::NodeId;
use crate::graph::build::Overrun;
use crate::syntax::ast::{Expr, Method, Suffix, SuffixKind};
use crate::syntax::diagnostic::{Checked, Reported, Site, counted, with_help};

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
            let last = self.builder.show(&self.shape(tensor)[overrun.axis].plus(-1).unwrap_or_default());
            format!("subscripts do not count from the end: the last element is at `{last}`")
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
        let fill = fill.with(self.computed(fill));
        Ok(self
            .assemble(&[tensor, fill], &|builder, parts| builder.element_or(parts[0], &nodes, parts[1]))
            .into())
    }
}
