//! Decides what the code for a call may assume, for the back ends that compile at run time.
//!
//! A function has a list of variants, each of which accepts a range of each size and stride. A call takes the
//! first variant that accepts it, and adds one to the end if there is none. Nothing is ever removed, so a call
//! always gets the variant that it got before, and with it the same order of every sum.

use std::ops::RangeInclusive;

use morok_core::graph::{Assumptions, Atom, Function, Known, Movement, Op, Size, Stride, VarKind};

use super::{Operand, Signature};
use crate::fork::Once;
use crate::tensor::Layout;

/// A size or stride is compiled for exactly until it has had this many values.
const EXACT_VALUES: usize = 4;

/// From this many variants on, whatever has had two values is symbolic, in one class for all magnitudes.
const FINE_VARIANTS: usize = 12;

/// What [`Variants::most`] starts as.
const MOST_VARIANTS: usize = 32;

/// Symbolic sizes that are too short for tiles and threads to pay.
const SHORT: RangeInclusive<i64> = 2..=31;

/// The variants of one function. Finding one takes no lock and writes no memory.
pub(crate) struct Variants<T> {
    /// The variables that are sizes. The value of any other makes no difference to the code.
    sizes: Box<[usize]>,
    /// The list for calls whose operands are all row-major, and that for the others.
    lists: [Link<T>; 2],
    /// The variant after this many in a list accepts every call.
    pub(crate) most: usize,
}

type Link<T> = Once<Box<Variant<T>>>;

/// A class of calls that share their code.
pub(crate) struct Variant<T> {
    bounds: Box<[Bound]>,
    /// What holds of all of them.
    pub(crate) assumptions: Assumptions,
    /// The buffer and axis of each [`Stride::Given`].
    given: Box<[(usize, usize)]>,
    /// The back end's own, which starts as the default.
    pub(crate) code: T,
    next: Link<T>,
}

struct Bound {
    quantity: Quantity,
    least: i64,
    most: i64,
}

/// A number that describes a call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quantity {
    Size { var: usize },
    IsStrided { buffer: usize },
    Stride { buffer: usize, axis: usize },
}

/// A call that has passed its checks. Results that it would allocate may be left off the operands.
#[derive(Clone, Copy)]
struct Arguments<'a> {
    operands: &'a [Operand<'a>],
    vars: &'a [u64],
}

impl<'a> Arguments<'a> {
    /// The shape and strides of a buffer that is not row-major.
    #[inline]
    fn layout(self, buffer: usize) -> Option<(&'a [usize], &'a [isize])> {
        let operand = self.operands.get(buffer)?;
        operand.shape().zip(operand.strides())
    }

    #[inline]
    fn is_strided(self) -> bool {
        self.operands.iter().any(|operand| operand.strides().is_some())
    }

    #[inline]
    fn value(self, quantity: Quantity) -> i64 {
        match quantity {
            Quantity::Size { var } => self.vars[var] as i64,
            Quantity::IsStrided { buffer } => self.layout(buffer).is_some().into(),
            Quantity::Stride { buffer, axis } => self.layout(buffer).map_or(0, |layout| stride(layout, axis)),
        }
    }
}

/// The stride of an axis, or 0 if it has no second element.
#[inline]
fn stride((shape, strides): (&[usize], &[isize]), axis: usize) -> i64 {
    if shape[axis] > 1 { strides[axis] as i64 } else { 0 }
}

impl<T: Default> Variants<T> {
    pub(crate) fn new(function: &Function) -> Self {
        Self { sizes: size_variables(function), lists: Default::default(), most: MOST_VARIANTS }
    }

    /// The variant for a call that has passed its checks. Threads that race to add it get the same one.
    #[inline]
    pub(crate) fn select(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        vars: &[u64],
    ) -> &Variant<T> {
        let call = Arguments { operands, vars };
        let mut link = &self.lists[usize::from(call.is_strided())];
        loop {
            let variant = link.get_or_init(|| Box::new(self.propose(signature, call)));
            if variant.accepts(call) {
                return variant;
            }
            link = &variant.next;
        }
    }

    /// Shows `look` the variant that [`Self::select`] would give, and adds none.
    pub(crate) fn preview<R>(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        vars: &[u64],
        look: impl FnOnce(&Variant<T>) -> R,
    ) -> R {
        let call = Arguments { operands, vars };
        match self.earlier(call).find(|variant| variant.accepts(call)) {
            Some(variant) => look(variant),
            None => look(&self.propose(signature, call)),
        }
    }

    fn earlier(&self, call: Arguments<'_>) -> impl Iterator<Item = &Variant<T>> + use<'_, T> {
        let first = self.lists[usize::from(call.is_strided())].get();
        std::iter::successors(first, |variant| variant.next.get()).map(|variant| &**variant)
    }

    /// The variant to add for a call that no other accepts.
    #[cold]
    fn propose(&self, signature: &Signature, call: Arguments<'_>) -> Variant<T> {
        let earlier: Vec<&[Bound]> = self.earlier(call).map(|variant| &*variant.bounds).collect();
        let mut values = vec![Known::Nothing; signature.function.vars.len()];
        if earlier.len() >= self.most {
            let any_strides =
                |slot: &super::Slot| call.is_strided().then(|| vec![Stride::Given; slot.rank()]);
            let strides = signature.slots.iter().map(any_strides).collect();
            return Variant::new(Vec::new(), Assumptions { values, strides });
        }
        let mut bounds = Vec::new();
        let mut bound = |quantity: Quantity| {
            let range = class(quantity, call.value(quantity), &earlier);
            bounds.push(Bound { quantity, least: *range.start(), most: *range.end() });
            range
        };
        for &var in &self.sizes {
            values[var] = match bound(Quantity::Size { var }) {
                range if range.start() == range.end() => Known::Exactly(*range.start()),
                range if range == SHORT => Known::AtMost(*SHORT.end()),
                _ => Known::Nothing,
            };
        }
        let mut strides = vec![None; signature.slots.len()];
        for (buffer, strides) in strides.iter_mut().enumerate().filter(|_| call.is_strided()) {
            bound(Quantity::IsStrided { buffer });
            let stride = |axis| match bound(Quantity::Stride { buffer, axis }) {
                range if range.start() == range.end() => Stride::Exactly(*range.start()),
                _ => Stride::Given,
            };
            *strides = call.layout(buffer).map(|(shape, _)| (0..shape.len()).map(stride).collect());
        }
        Variant::new(bounds, Assumptions { values, strides })
    }
}

/// The values that a new variant accepts along with this one, given the bounds of the earlier variants.
fn class(quantity: Quantity, value: i64, earlier: &[&[Bound]]) -> RangeInclusive<i64> {
    let is_fine = earlier.len() < FINE_VARIANTS;
    let mut seen = vec![(value, value)];
    for bound in earlier.iter().copied().flatten().filter(|bound| bound.quantity == quantity) {
        if !seen.contains(&(bound.least, bound.most)) {
            seen.push((bound.least, bound.most));
        }
    }
    match quantity {
        // These remove a loop, or make one contiguous.
        _ if (-1..=1).contains(&value) => value..=value,
        _ if seen.len() <= if is_fine { EXACT_VALUES } else { 1 } => value..=value,
        Quantity::Size { .. } if is_fine && SHORT.contains(&value) => SHORT,
        Quantity::Size { .. } if is_fine => SHORT.end() + 1..=i64::MAX,
        _ if value > 0 => 2..=i64::MAX,
        _ => i64::MIN..=-2,
    }
}

impl<T: Default> Variant<T> {
    fn new(bounds: Vec<Bound>, assumptions: Assumptions) -> Self {
        let mut given = Vec::new();
        for (buffer, strides) in assumptions.strides.iter().enumerate() {
            let axes = strides.iter().flatten().enumerate().filter(|(_, stride)| **stride == Stride::Given);
            given.extend(axes.map(|(axis, _)| (buffer, axis)));
        }
        Self {
            bounds: bounds.into(),
            assumptions,
            given: given.into(),
            code: T::default(),
            next: Link::new(),
        }
    }

    #[inline]
    fn accepts(&self, call: Arguments<'_>) -> bool {
        self.bounds.iter().all(|bound| (bound.least..=bound.most).contains(&call.value(bound.quantity)))
    }

    /// The variables that its code takes after the function's own.
    #[inline]
    pub(crate) fn given_strides(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        vars: &[u64],
    ) -> impl ExactSizeIterator<Item = u64> {
        self.given.iter().map(move |&(buffer, axis)| match (Arguments { operands, vars }).layout(buffer) {
            Some(layout) => stride(layout, axis) as u64,
            None => (signature.result_shape(&signature.slots[buffer], vars))
                .map_or(0, |shape| stride((&shape, Layout::row_major(shape).strides()), axis) as u64),
        })
    }
}

/// The declared sizes, and the `usize` values that are extents or steps rather than mere offsets or numbers.
pub(crate) fn size_variables(function: &Function) -> Box<[usize]> {
    let (graph, mut sizes) = (&function.graph, Vec::<&Size>::new());
    let mut is_size: Vec<bool> =
        function.vars.iter().map(|var| matches!(var.kind, VarKind::Declared { .. })).collect();
    for node in graph.nodes() {
        sizes.extend(&node.shape);
        match &node.op {
            Op::Move(Movement::Slice { step, .. }) => sizes.push(step),
            Op::Index(_) => match &graph[node.sources[0]].op {
                Op::Size(extent) => sizes.push(extent),
                &Op::Var(var) => is_size[var] = true,
                _ => {}
            },
            _ => {}
        }
    }
    while let Some(size) = sizes.pop() {
        for atom in size.terms().iter().flat_map(|(atoms, _)| atoms) {
            match atom {
                Atom::Var(var) => is_size[*var] = true,
                Atom::Div(a, b) | Atom::Rem(a, b) => sizes.extend([a, b]),
            }
        }
    }
    let is_scalar = |var: usize| matches!(function.vars[var].kind, VarKind::Scalar | VarKind::Constant);
    (0..is_size.len()).filter(|&var| is_size[var] && !is_scalar(var)).collect()
}
