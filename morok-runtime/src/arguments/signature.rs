//! The checks on entry, from tables that are built once for each function.

use morok_core::graph::{Function, MAX_RANK, MAX_SIZE, ParamKind, Requirement, Size, Test, VarKind};
use morok_core::scalar::Elem;

use super::{Operand, Value};
use crate::Error;
use crate::error::lasting;
use crate::fork::Once;
use crate::launch::Stop;
use crate::memory::{Fill, OutOfMemory};
use crate::tensor::{Shape, Storage};

pub(crate) struct Signature {
    pub(crate) function: Function,
    /// The tensor parameters, then the outputs.
    pub(crate) slots: Vec<Slot>,
    /// The variables that the host holds as a `usize`, other than declared sizes.
    naturals: Vec<usize>,
    lasting_name: Once<&'static str>,
}

/// What the function expects of one buffer.
pub(crate) struct Slot {
    pub(crate) name: String,
    pub(crate) access: Access,
    /// The bytes in an element.
    pub(crate) width: usize,
    axes: Vec<Axis>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Update,
    Write,
}

struct Axis {
    extent: Extent,
    /// Where the size comes from, for a message.
    origin: Option<String>,
}

/// A [`Size`], with the common cases made quick.
enum Extent {
    /// The argument gives this variable its value.
    Binds(usize),
    Var(usize),
    Constant(i64),
    Formula(Size),
}

impl Axis {
    #[inline]
    fn value(&self, vars: &[u64]) -> Value {
        match &self.extent {
            Extent::Binds(var) | Extent::Var(var) => Value::var(vars[*var]),
            Extent::Constant(value) => Value::of(*value),
            Extent::Formula(size) => Value(size.evaluate(vars)),
        }
    }

    /// The axis that has this size, and is this place among the parameters if it belongs to one.
    fn new(function: &Function, size: &Size, place: Option<VarKind>) -> Self {
        if let Some(value) = size.as_constant() {
            return Self { extent: Extent::Constant(value), origin: None };
        }
        let Some(var) = (0..function.vars.len()).find(|&var| *size == Size::var(var)) else {
            return Self { extent: Extent::Formula(size.clone()), origin: Some("from the signature".into()) };
        };
        let (name, kind) = (&function.vars[var].name, function.vars[var].kind);
        let origin = match kind {
            VarKind::Declared { param, axis } => {
                format!("`{name}`, from axis {axis} of `{}`", function.params[param].name)
            }
            _ => format!("`{name}`"),
        };
        Self {
            extent: if place == Some(kind) { Extent::Binds(var) } else { Extent::Var(var) },
            origin: Some(origin),
        }
    }
}

impl Slot {
    fn new(name: String, access: Access, elem: Elem, axes: impl Iterator<Item = Axis>) -> Self {
        Self { name, access, width: elem.bytes(), axes: axes.collect() }
    }

    pub(crate) fn rank(&self) -> usize {
        self.axes.len()
    }

    /// Whether the size of an axis is a variable or a constant.
    #[cfg(any(feature = "jit", feature = "cuda"))]
    pub(crate) fn is_plain(&self, axis: usize) -> bool {
        !matches!(self.axes[axis].extent, Extent::Formula(_))
    }

    /// The size of a row-major buffer of this shape. It saturates.
    pub(crate) fn bytes(&self, shape: &[usize]) -> usize {
        shape.iter().fold(self.width, |bytes, &size| bytes.saturating_mul(size))
    }
}

impl Signature {
    pub(crate) fn new(function: Function) -> Self {
        let mut slots = Vec::new();
        for (param, declared) in function.params.iter().enumerate() {
            if let ParamKind::Tensor { elem, shape, mutable } = &declared.kind {
                let axis = |(axis, size)| Axis::new(&function, size, Some(VarKind::Declared { param, axis }));
                let access = if *mutable { Access::Update } else { Access::Read };
                slots.push(Slot::new(
                    declared.name.clone(),
                    access,
                    *elem,
                    shape.iter().enumerate().map(axis),
                ));
            }
        }
        for (number, output) in function.outputs.iter().enumerate() {
            let name = if function.outputs.len() == 1 { "out".into() } else { format!("out.{number}") };
            let node = &function.graph[output.node];
            let axes = node.shape.iter().map(|size| Axis::new(&function, size, None));
            slots.push(Slot::new(name, Access::Write, node.elem, axes));
        }
        let is_natural =
            |&var: &usize| matches!(function.vars[var].kind, VarKind::Usize | VarKind::ConstSize);
        let naturals = (0..function.vars.len()).filter(is_natural).collect();
        Self { function, slots, naturals, lasting_name: Once::new() }
    }

    pub(crate) fn name(&self) -> &str {
        &self.function.name
    }

    /// The name, for an error.
    pub(crate) fn lasting_name(&self) -> &'static str {
        self.lasting_name.get_or_init(|| lasting(self.name()))
    }

    /// The error of a call that stopped.
    #[cold]
    pub(crate) fn stopped(&self, stop: Stop) -> Error {
        let kernel = self.lasting_name();
        match stop {
            Stop::Fault(fault) => Error::Fault { kernel, message: self.function.describe(fault) },
            Stop::OutOfMemory(OutOfMemory(bytes)) => {
                Error::OutOfMemory { kernel: Some(kernel), bytes: Some(bytes) }
            }
        }
    }

    /// Gives the declared sizes their values, and checks every rank, size and requirement. Operands may be
    /// left off the end.
    #[inline]
    pub(crate) fn check(&self, operands: &[Operand<'_>], vars: &mut [u64]) -> Result<(), Error> {
        if let Some(&var) = self.naturals.iter().find(|&&var| !Value::var(vars[var]).is_natural()) {
            let name = &self.function.vars[var].name;
            return Err(self.unmet(format!("`{name}` is {}, but must be at most {}", vars[var], i64::MAX)));
        }
        let given =
            || self.slots.iter().zip(operands).filter_map(|(slot, operand)| Some((slot, operand.shape()?)));
        for (slot, shape) in given() {
            if shape.len() != slot.rank() {
                let (kernel, parameter) = (self.lasting_name(), lasting(&slot.name));
                return Err(Error::Rank { kernel, parameter, expected: slot.rank(), shape: shape.to_vec() });
            }
            for (axis, &size) in slot.axes.iter().zip(shape) {
                if let Extent::Binds(var) = axis.extent {
                    vars[var] = size as u64;
                }
            }
        }
        for (slot, shape) in given() {
            for (axis, &found) in shape.iter().enumerate() {
                let expected = self.extent(slot, axis, vars)?;
                if expected != found {
                    let (kernel, parameter, origin) = (
                        self.lasting_name(),
                        lasting(&slot.name),
                        slot.axes[axis].origin.as_deref().map(lasting),
                    );
                    return Err(Error::Size { kernel, parameter, axis, expected, found, origin });
                }
            }
        }
        self.function.requirements.iter().try_for_each(|requirement| self.require(requirement, vars))
    }

    /// Checks a call, allocates its results and lists its buffers. Says whether any of them is strided.
    #[inline]
    pub(crate) fn enter(
        &self,
        operands: &mut [Operand<'_>],
        buffers: &mut [*mut u8],
        vars: &mut [u64],
        fill: Fill,
    ) -> Result<bool, Error> {
        self.check(operands, vars)?;
        let mut is_strided = false;
        for ((operand, slot), buffer) in operands.iter_mut().zip(&self.slots).zip(buffers) {
            operand.allocate(|| self.allocate(slot, vars, fill))?;
            is_strided |= operand.strides().is_some();
            *buffer = operand.data();
        }
        Ok(is_strided)
    }

    /// Memory for a result.
    #[inline]
    pub(crate) fn allocate(&self, slot: &Slot, vars: &[u64], fill: Fill) -> Result<Storage, Error> {
        Storage::new(self.result_shape(slot, vars)?, slot.width, fill)
            .map_err(|shortage| self.stopped(Stop::OutOfMemory(shortage)))
    }

    /// The shape that a buffer must have.
    #[inline]
    pub(crate) fn result_shape(&self, slot: &Slot, vars: &[u64]) -> Result<Shape, Error> {
        let mut sizes = [0; MAX_RANK];
        let sizes = &mut sizes[..slot.rank()];
        for (axis, size) in sizes.iter_mut().enumerate() {
            *size = self.extent(slot, axis, vars)?;
        }
        Shape::new(sizes).map_err(|error| self.unmet(format!("the result's {error}")))
    }

    /// The size that an axis must have.
    #[inline]
    fn extent(&self, slot: &Slot, axis: usize, vars: &[u64]) -> Result<usize, Error> {
        let value = slot.axes[axis].value(vars);
        match value.0.map(usize::try_from) {
            Some(Ok(size)) if value.is_extent() => Ok(size),
            _ => Err(self.bad_extent(slot, axis, value)),
        }
    }

    #[cold]
    fn bad_extent(&self, slot: &Slot, axis: usize, value: Value) -> Error {
        let (name, value) = (&slot.name, show(value));
        self.unmet(format!(
            "axis {axis} of `{name}` would have size {value}, but a size is from 0 to {MAX_SIZE}"
        ))
    }

    fn require(&self, requirement: &Requirement, vars: &[u64]) -> Result<(), Error> {
        let value = |size: &Size| Value(size.evaluate(vars));
        let (a, b, holds): (_, _, fn(Value, Value) -> bool) = match &requirement.test {
            Test::Extent(a) => (value(a), Value(None), |a, _| a.is_extent()),
            Test::Equal(a, b) => (value(a), value(b), Value::equals),
            Test::Less(a, b) => (value(a), value(b), Value::is_below),
            Test::AtMost(a, b) => (value(a), value(b), Value::is_at_most),
        };
        if holds(a, b) || requirement.unless_empty.iter().any(|size| value(size).is_empty()) {
            return Ok(());
        }
        Err(self.unmet(requirement.message.replace("{0}", &show(a)).replace("{1}", &show(b))))
    }

    #[cold]
    fn unmet(&self, message: String) -> Error {
        Error::Requirement { kernel: self.lasting_name(), message }
    }
}

fn show(value: Value) -> String {
    value.0.map_or_else(|| "undefined (it overflows or divides by zero)".into(), |value| value.to_string())
}
