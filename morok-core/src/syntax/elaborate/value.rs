//! What expressions evaluate to, and how a value is taken as one kind of thing or another.

use std::cell::Cell;
use std::rc::Rc;

use super::Elaborator;
use super::assign::Place;
use super::infer::{Kind, Ty};
use super::range::Range;
use crate::graph::{MAX_RANK, NodeId, Size};
use crate::scalar::Elem;
use crate::syntax::ast::{Closure, Expr, ExprKind, Type, TypeKind};
use crate::syntax::diagnostic::{Checked, Reported, Site, counted, with_help};

/// The most parts that nested tuples may have, and the deepest that lists and closures may nest.
const MAX_WEIGHT: usize = 1024;

#[derive(Clone, Default)]
pub(super) enum Value<'a> {
    /// A scalar or a tensor.
    Array(Array),
    Tuple(Rc<Parts<'a>>),
    /// An array literal, which is a shape, a list of subscripts or a tensor according to its use.
    List(Rc<Parts<'a>>),
    Closure(Rc<Captured<'a>>),
    /// What a `&mut` parameter refers to. Only variables and arguments hold one.
    Place(Rc<Place>),
    Range(Rc<Range<'a>>),
    Text(&'a str),
    /// What `break` and `continue` give, and any block that always reaches one.
    Never,
    /// The value of something that has been reported.
    Poison,
    /// A variable that has no value yet.
    #[default]
    Unset,
}

/// A node with its type. The node of a half float may be an `f32` that has not been rounded yet, and that of a `usize`
/// is an `i64` or a `u64`.
#[derive(Clone, Copy)]
pub(super) struct Array {
    pub node: NodeId,
    pub ty: Ty,
}

impl Array {
    pub fn of(node: NodeId, elem: Elem) -> Self {
        Self { node, ty: Ty::Known(elem) }
    }

    /// Another node of the same type.
    pub fn with(self, node: NodeId) -> Self {
        Self { node, ..self }
    }
}

impl From<Array> for Value<'_> {
    fn from(array: Array) -> Self {
        Self::Array(array)
    }
}

/// Two operands, each with the tokens that gave it.
pub(super) type Pair = [(Array, Site); 2];

/// A value and the tokens that gave it.
#[derive(Clone)]
pub(super) struct Arg<'a> {
    pub value: Value<'a>,
    pub site: Site,
}

#[derive(Default)]
pub(super) struct Parts<'a> {
    pub items: Vec<Arg<'a>>,
    weight: usize,
    /// A list as a tensor, and whether that is only a sketch, which has not required its rows' sizes to agree.
    stacked: Cell<Option<(Array, bool)>>,
}

/// A closure, with the values that its captures had where it was written.
pub(super) struct Captured<'a> {
    pub closure: &'a Closure,
    pub values: Vec<Value<'a>>,
    weight: usize,
}

impl<'a> Value<'a> {
    pub fn unit() -> Self {
        Self::Tuple(Rc::default())
    }

    pub fn at(self, site: Site) -> Arg<'a> {
        Arg { value: self, site }
    }

    /// Whether two values are plainly the same.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Array(a), Self::Array(b)) => a.node == b.node,
            (Self::Tuple(a), Self::Tuple(b)) | (Self::List(a), Self::List(b)) => Rc::ptr_eq(a, b),
            // No other kind can be assigned to.
            (Self::Array(_) | Self::Tuple(_) | Self::List(_), _) => false,
            _ => true,
        }
    }

    fn weight(&self) -> usize {
        match self {
            Self::Tuple(parts) | Self::List(parts) => parts.weight,
            Self::Closure(captured) => captured.weight,
            _ => 1,
        }
    }
}

/// A written type, with its sizes evaluated.
pub(super) enum Declared {
    Array(Ty, Vec<Size>),
    /// A tensor of which some sizes are `_`.
    Partial(Ty, Vec<Option<Size>>),
    Tuple(Vec<Declared>),
    Any,
}

/// The type that an expression is expected to have. It supplies the extents that nothing else does.
pub(super) type Hint<'h> = Option<&'h Declared>;

/// Runs every step, so that each reports its own mistakes, and gives their results if there were none.
pub(super) fn all<T>(steps: impl IntoIterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    steps.into_iter().collect::<Vec<_>>().into_iter().collect()
}

impl<'a> Elaborator<'a> {
    fn weigh(&mut self, weight: usize, site: Site) -> Checked<usize> {
        if weight >= MAX_WEIGHT {
            return Err(self.report(site, format!("this value has more than {MAX_WEIGHT} nested parts")));
        }
        Ok(weight + 1)
    }

    pub(super) fn tuple(&mut self, items: Vec<Arg<'a>>, site: Site) -> Checked<Value<'a>> {
        self.charge(items.len());
        let weight = self.weigh(items.iter().map(|item| item.value.weight()).sum(), site)?;
        Ok(Value::Tuple(Rc::new(Parts { items, weight, stacked: Cell::new(None) })))
    }

    pub(super) fn new_list(&mut self, items: Vec<Arg<'a>>, site: Site) -> Checked<Value<'a>> {
        let weight = self.weigh(items.iter().map(|item| item.value.weight()).max().unwrap_or(0), site)?;
        Ok(Value::List(Rc::new(Parts { items, weight, stacked: Cell::new(None) })))
    }

    pub(super) fn capture(&mut self, closure: &'a Closure, site: Site) -> Checked<Value<'a>> {
        self.charge(closure.captures.len());
        let values: Vec<Value<'a>> = closure.captures.iter().map(|&slot| self.current(slot)).collect();
        let weight = self.weigh(values.iter().map(Value::weight).max().unwrap_or(0), site)?;
        Ok(Value::Closure(Rc::new(Captured { closure, values, weight })))
    }

    /// What messages call a value.
    pub(super) fn kind_of(&self, value: &Value<'a>) -> String {
        match value {
            Value::Array(array) if self.shape(*array).is_empty() => "a scalar".to_owned(),
            Value::Array(array) => {
                format!("a tensor of shape {}", self.builder.show_shape(self.shape(*array)))
            }
            Value::Tuple(parts) if parts.items.is_empty() => "no value".to_owned(),
            Value::Tuple(parts) => format!("a tuple of {}", parts.items.len()),
            Value::List(_) => "an array".to_owned(),
            Value::Closure(_) => "a closure".to_owned(),
            Value::Range(_) => "a range".to_owned(),
            Value::Never => "no value".to_owned(),
            Value::Text(_) => "a string".to_owned(),
            Value::Place(_) | Value::Poison | Value::Unset => "a reference".to_owned(),
        }
    }

    pub(super) fn expected(&mut self, what: &str, arg: &Arg<'a>) -> Reported {
        match arg.value {
            Value::Poison => Reported,
            _ => self.report(arg.site, format!("expected {what}, found {}", self.kind_of(&arg.value))),
        }
    }

    pub(super) fn shape(&self, array: Array) -> &[Size] {
        &self.builder[array.node].shape
    }

    pub(super) fn limit_rank(&mut self, rank: usize, site: Site) -> Checked<()> {
        if rank > MAX_RANK {
            return Err(self.report(site, format!("this has rank {rank}, but the limit is rank {MAX_RANK}")));
        }
        Ok(())
    }

    /// A scalar or a tensor.
    pub(super) fn array(&mut self, arg: &Arg<'a>) -> Checked<Array> {
        match &arg.value {
            Value::Array(array) => Ok(*array),
            Value::Place(place) => self.read(place),
            Value::List(list) => match list.stacked.get() {
                Some((array, is_sketch)) if !is_sketch || self.builder.sketching => Ok(array),
                _ => {
                    let array = self.stack(&list.items, arg.site)?;
                    list.stacked.set(Some((array, self.builder.sketching)));
                    Ok(array)
                }
            },
            _ => Err(self.expected("a scalar or a tensor", arg)),
        }
    }

    fn stack(&mut self, items: &[Arg<'a>], site: Site) -> Checked<Array> {
        let Some(first) = items.first() else {
            return Err(self.report(site, with_help("an empty array has no type", "write `[0.0; 0]`")));
        };
        self.charge(items.len());
        let first = self.array(first)?;
        let shape = self.shape(first).to_vec();
        self.limit_rank(shape.len() + 1, site)?;
        let mut rows = Vec::new();
        for item in items {
            let row = self.array(item)?;
            self.expect_type(row, first.ty, item.site)?;
            rows.push(self.expect_shape(row, &shape, item.site, "this row")?);
        }
        Ok(self.assemble(&rows, &|builder, rows| builder.stack(rows)))
    }

    pub(super) fn scalar(&mut self, arg: &Arg<'a>, what: &str) -> Checked<Array> {
        let array = self.array(arg)?;
        if self.shape(array).is_empty() {
            Ok(array)
        } else {
            Err(self.expected(what, &Value::from(array).at(arg.site)))
        }
    }

    /// The node of an array, in the type that it computes in.
    pub(super) fn computed(&mut self, array: Array) -> NodeId {
        let elem = self.types.elem(array.ty);
        match elem.is_half() {
            true => self.builder.cast(array.node, Elem::F32),
            false => self.rounded(array),
        }
    }

    /// The node of an array, in its own type or the one that it computes in.
    pub(super) fn settled(&mut self, array: Array) -> NodeId {
        if self.builder[array.node].elem.is_half() && self.types.elem(array.ty).is_half() {
            array.node
        } else {
            self.computed(array)
        }
    }

    /// The node of an array, rounded to its own type.
    pub(super) fn rounded(&mut self, array: Array) -> NodeId {
        let elem = self.types.elem(array.ty);
        if self.types.is_usize(array.ty) && self.builder[array.node].elem == Elem::U64 {
            return array.node;
        }
        self.builder.cast(array.node, elem)
    }

    /// An array as a comparison sees it: as it would be stored.
    pub(super) fn compared(&mut self, array: Array) -> Array {
        array.with(self.rounded(array))
    }

    pub(super) fn expect_type(&mut self, array: Array, wanted: Ty, site: Site) -> Checked<()> {
        if self.types.unify(wanted, array.ty) {
            return Ok(());
        }
        let message = format!("expected {}, found {}", self.types.show(wanted), self.types.show(array.ty));
        let help = self.types.conversion(array.ty, wanted);
        Err(self.report(site, with_help(message, help)))
    }

    /// The bits of a scalar of any integer type, as an `i64`. Messages call it `what`.
    pub(super) fn integer(&mut self, arg: &Arg<'a>, what: &str) -> Checked<NodeId> {
        self.whole(arg, what).map(|node| self.builder.bits(node))
    }

    /// A scalar of any integer type, as an `i64` or a `u64` that holds it.
    pub(super) fn whole(&mut self, arg: &Arg<'a>, what: &str) -> Checked<NodeId> {
        let array = self.scalar(arg, &format!("a scalar as {what}"))?;
        if !self.types.restrict(array.ty, Kind::Int) {
            let message = format!("{what} must be an integer, but this is {}", self.types.show(array.ty));
            return Err(self.report(arg.site, with_help(message, "convert it with `as usize`")));
        }
        self.types.prefer(array.ty, Elem::I64);
        Ok(if self.builder[array.node].elem == Elem::U64 {
            array.node
        } else {
            self.builder.cast(array.node, Elem::I64)
        })
    }

    /// An integer that the macro knows.
    pub(super) fn known_integer(&mut self, arg: &Arg<'a>, what: &str, help: &str) -> Checked<i128> {
        let node = self.whole(arg, what)?;
        let value = self.builder.as_constant(node).map(|value| value.as_int());
        value.ok_or_else(|| {
            self.report(arg.site, with_help(format!("{what} must be known to the macro"), help))
        })
    }

    /// The length of an axis.
    pub(super) fn size(&mut self, arg: &Arg<'a>) -> Checked<Size> {
        let node = self.whole(arg, "a size")?;
        let Some(size) = self.builder.as_size(node) else {
            let help =
                "a size is `+ - * / %` over literals, constants, declared sizes and `usize` parameters";
            return Err(self
                .misfit(arg.site, with_help("this is not a size, because it is not known on entry", help)));
        };
        self.extent(Some(size), arg.site)
    }

    /// Requires that a size, which is `None` if it has overflowed, can be the length of an axis.
    pub(super) fn extent(&mut self, size: Option<Size>, site: Site) -> Checked<Size> {
        match size {
            Some(size) if self.builder.require_extent(&size) => Ok(size),
            Some(size) => Err(self.misfit(
                site,
                format!("a size must be from 0 to 2^48, but this is {}", self.builder.show(&size)),
            )),
            None => Err(self.misfit(site, "this size is too large")),
        }
    }

    /// The items of a list. A lone value is a list of one.
    pub(super) fn items(&mut self, arg: &Arg<'a>) -> Vec<Arg<'a>> {
        match arg.value {
            Value::List(ref list) => {
                self.charge(list.items.len());
                list.items.clone()
            }
            _ => vec![arg.clone()],
        }
    }

    /// A shape.
    pub(super) fn sizes(&mut self, arg: &Arg<'a>) -> Checked<Vec<Size>> {
        let items = self.items(arg);
        self.limit_rank(items.len(), arg.site)?;
        all(items.iter().map(|item| self.size(item)))
    }

    /// One of `rank` axes, counting from the end if it is negative.
    pub(super) fn axis(&mut self, arg: &Arg<'a>, rank: usize) -> Checked<usize> {
        let axis = self.known_integer(arg, "an axis", "write a literal; `-1` is the last axis")?;
        let position = usize::try_from(if axis < 0 { axis + rank as i128 } else { axis }).ok();
        let message = || format!("there is no axis {axis} among {}", counted(rank, "axis"));
        position.filter(|&position| position < rank).ok_or_else(|| self.report(arg.site, message()))
    }

    /// A closure with this many parameters, which `usage` shows in use.
    pub(super) fn closure(
        &mut self,
        arg: &Arg<'a>,
        params: impl std::ops::RangeBounds<usize>,
        usage: &str,
    ) -> Checked<Rc<Captured<'a>>> {
        let found = match &arg.value {
            Value::Closure(captured) if params.contains(&captured.closure.params.len()) => {
                return Ok(captured.clone());
            }
            Value::Closure(captured) => {
                format!("this closure cannot take {}", counted(captured.closure.params.len(), "parameter"))
            }
            other => format!("expected a closure, found {}", self.kind_of(other)),
        };
        Err(self.report(arg.site, with_help(found, format!("write `{usage}`"))))
    }

    /// Applies `change` to each scalar or tensor of a value, through its tuples.
    pub(super) fn map_leaves(
        &mut self,
        arg: &Arg<'a>,
        change: &mut dyn FnMut(&mut Self, Array, Site) -> Checked<Array>,
    ) -> Checked<Value<'a>> {
        let Value::Tuple(parts) = &arg.value else {
            let array = self.array(arg)?;
            return change(self, array, arg.site).map(Value::from);
        };
        let items = all(parts.items.iter().map(|item| Ok(self.map_leaves(item, change)?.at(item.site))))?;
        self.tuple(items, arg.site)
    }

    /// Combines the scalars and tensors of two values, which must be made of the same tuples.
    pub(super) fn zip_leaves(
        &mut self,
        a: &Arg<'a>,
        b: &Arg<'a>,
        combine: &mut dyn FnMut(&mut Self, Pair) -> Checked<Array>,
    ) -> Checked<Value<'a>> {
        match (&a.value, &b.value) {
            (Value::Tuple(x), Value::Tuple(y)) if x.items.len() == y.items.len() => {
                let pairs = x.items.iter().zip(&y.items);
                let items = all(pairs.map(|(x, y)| Ok(self.zip_leaves(x, y, combine)?.at(x.site))))?;
                self.tuple(items, a.site)
            }
            (Value::Poison, _) => Err(Reported),
            (Value::Tuple(_), _) | (_, Value::Tuple(_)) => Err(self.expected(&self.kind_of(&a.value), b)),
            _ => {
                let pair = [(self.array(a)?, a.site), (self.array(b)?, b.site)];
                combine(self, pair).map(Value::from)
            }
        }
    }

    /// The scalars and tensors of a value, in order.
    pub(super) fn leaves(&mut self, arg: &Arg<'a>) -> Checked<Vec<(Array, Site)>> {
        let mut leaves = Vec::new();
        self.map_leaves(arg, &mut |_, array, site| {
            leaves.push((array, site));
            Ok(array)
        })?;
        Ok(leaves)
    }

    /// A value like `template`, with these nodes as its scalars and tensors.
    pub(super) fn refill(&mut self, template: &Arg<'a>, nodes: &[NodeId]) -> Checked<Value<'a>> {
        let mut nodes = nodes.iter();
        self.map_leaves(template, &mut |_, array, _| Ok(array.with(*nodes.next().ok_or(Reported)?)))
    }

    /// Evaluates the sizes of a written type.
    pub(super) fn declared(&mut self, ty: &'a Type) -> Checked<Declared> {
        Ok(match &ty.kind {
            TypeKind::Scalar(elem) => Declared::Array(Ty::Known(*elem), Vec::new()),
            TypeKind::Usize => Declared::Array(Ty::Usize, Vec::new()),
            TypeKind::Tensor(elem, sizes) | TypeKind::Array(elem, sizes, _) => {
                let outer = std::mem::replace(&mut self.constants.are_sizes, true);
                let mut size = |size: &'a Expr| match size.kind {
                    ExprKind::Infer => Ok(None),
                    _ => self.arg(size, None).and_then(|size| self.size(&size)).map(Some),
                };
                let (shape, ty) = (all(sizes.iter().map(&mut size)), Ty::Known(*elem));
                self.constants.are_sizes = outer;
                let shape = shape?;
                shape
                    .iter()
                    .cloned()
                    .collect::<Option<_>>()
                    .map_or(Declared::Partial(ty, shape), |shape| Declared::Array(ty, shape))
            }
            TypeKind::Tuple(parts) => Declared::Tuple(all(parts.iter().map(|part| self.declared(part)))?),
            TypeKind::Ref { to, .. } => self.declared(to)?,
            TypeKind::Infer => Declared::Any,
            TypeKind::Error => return Err(Reported),
        })
    }

    /// A value with exactly its declared type. Messages call it `what`.
    pub(super) fn ascribe(&mut self, arg: &Arg<'a>, declared: &Declared, what: &str) -> Checked<Value<'a>> {
        match (declared, &arg.value) {
            (Declared::Any, _) => Ok(arg.value.clone()),
            (Declared::Tuple(types), Value::Tuple(parts)) if types.len() == parts.items.len() => {
                let pairs = parts.items.iter().zip(types);
                let items = all(pairs.map(|(item, ty)| Ok(self.ascribe(item, ty, what)?.at(item.site))))?;
                self.tuple(items, arg.site)
            }
            (Declared::Tuple(types), _) if types.is_empty() => Err(self.expected("no value", arg)),
            (Declared::Tuple(types), _) => Err(self.expected(&format!("a tuple of {}", types.len()), arg)),
            (Declared::Partial(ty, sizes), _) => {
                let array = self.array(arg)?;
                let own = self.shape(array);
                if own.len() != sizes.len() {
                    let message = format!(
                        "{what} must have rank {}, but it is {}",
                        sizes.len(),
                        self.kind_of(&array.into())
                    );
                    return Err(self.report(arg.site, message));
                }
                let shape =
                    sizes.iter().zip(own).map(|(size, own)| size.as_ref().unwrap_or(own).clone()).collect();
                self.ascribe(arg, &Declared::Array(*ty, shape), what)
            }
            (Declared::Array(ty, shape), _) => {
                let array = self.array(arg)?;
                self.expect_type(array, *ty, arg.site)?;
                let array = self.converted(array, *ty);
                let fitted = self.expect_shape(array, shape, arg.site, what)?;
                Ok(match &arg.value {
                    Value::Place(place) => Value::Place(Rc::new(place.conformed(self.shape(array), shape))),
                    _ => fitted.into(),
                })
            }
        }
    }
}
