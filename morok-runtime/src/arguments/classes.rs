//! Sorts calls into classes, for the back ends that compile at run time.
//!
//! A call's class depends on its sizes and strides alone, never on earlier calls. The class fixes the plan, and the plan
//! the order of every sum.

use morok_core::Gpu;
use morok_core::graph::{Assumptions, Function, Known, MAX_SIZE, Size, Stride, VarKind};

use super::sizes::{self, Work};
use super::{Operand, Signature};
use crate::fork::Once;
use crate::memory::{OutOfMemory, Room};
use crate::tensor::Layout;

/// A call is light if no loop has more elements than this, and no size is greater. It takes so little time that few
/// classes will do.
const LIGHT: i64 = 4096;
/// The greatest size that is a class of its own in a light call, and in any other.
const EXACT: [i64; 2] = [4, 8];
/// The same for a stride, of either sign.
const EXACT_STRIDE: [u64; 2] = [1, 8];
/// The greatest size of a light call that is too short for several vectors.
const SHORT: i64 = 31;
/// On a GPU, powers of two up to this are classes of their own, since tiles and teams are made for such lengths.
const EXACT_POWER: i64 = 256;
/// Rows of this many elements of any type but bytes are a whole number of a GPU's widest accesses, and those of bytes a
/// whole number of words.
const ROUND: i64 = 8;
/// The lists that the classes of a function are hashed into.
const BUCKETS: usize = 16;

/// Which classes there are.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(dead_code, reason = "each belongs to a feature")]
pub(crate) enum Scheme {
    Cpu,
    /// A CPU, with one class for all sizes and strides.
    Anything,
    Gpu,
}

/// One thing that the calls of a class have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trait {
    Size(Known),
    /// The likely value of a formula.
    Formula(i64),
    /// Whether a buffer is strided. If so, its strides follow.
    IsStrided(bool),
    Stride(Stride),
    /// Whether every buffer starts at a multiple of a GPU's widest access.
    IsAligned(bool),
}

/// The classes that a function has met. Finding one takes no lock and writes no memory.
pub(crate) struct Classes<T> {
    pub(crate) scheme: Scheme,
    /// The variables that are sizes, and whether rustc knows each. The value of any other makes no difference.
    sizes: Box<[(usize, bool)]>,
    /// Those that a CPU's plan is better for if they are round.
    round: Box<[usize]>,
    formulas: Box<[Size]>,
    work: Work,
    buckets: [Link<T>; BUCKETS],
}

type Link<T> = Once<Box<Class<T>>>;

/// Calls that share their plan.
pub(crate) struct Class<T> {
    traits: Box<[Trait]>,
    /// What holds of all of them.
    pub(crate) assumptions: Assumptions,
    /// The variables that they may differ in and that code could be made for: the sizes, and then the given strides.
    pub(crate) open: Box<[usize]>,
    /// The buffer and axis of each [`Stride::Given`].
    given: Box<[(usize, usize)]>,
    pub(crate) is_light: bool,
    #[cfg_attr(not(feature = "cuda"), allow(dead_code, reason = "only a GPU's accesses need it"))]
    pub(crate) is_aligned: bool,
    /// The back end's own, which starts as the default.
    pub(crate) code: T,
    next: Link<T>,
}

/// The shape and strides of a buffer that is not row-major.
#[inline]
fn layout<'a>(operands: &'a [Operand<'_>], buffer: usize) -> Option<(&'a [usize], &'a [isize])> {
    let operand = operands.get(buffer)?;
    operand.shape().zip(operand.strides())
}

/// The stride of an axis, or 0 if it has no second element.
#[inline]
fn stride((shape, strides): (&[usize], &[isize]), axis: usize) -> i64 {
    if shape[axis] > 1 { strides[axis] as i64 } else { 0 }
}

/// What is known of a size that has this value.
#[inline]
fn magnitude(value: i64, is_light: bool, scheme: Scheme, is_round: bool) -> Known {
    let (of, power) =
        (if is_round && value % ROUND == 0 { ROUND } else { 1 }, (value.max(1) as u64).next_power_of_two());
    let (most, about) = match scheme {
        Scheme::Anything => return Known::Nothing,
        _ if (i64::from(is_light)..=EXACT[usize::from(!is_light)]).contains(&value) => {
            return Known::Exactly(value);
        }
        _ if value > MAX_SIZE / 4 => return Known::Nothing,
        _ if is_light && value <= SHORT => (SHORT as u64, 16),
        _ if is_light => (LIGHT as u64, 256),
        Scheme::Gpu if value == power as i64 && value <= EXACT_POWER => return Known::Exactly(value),
        // NVRTC is slow, so each class of long sizes is two octaves there.
        Scheme::Gpu if power > EXACT_POWER as u64 => {
            let most = 1 << power.ilog2().next_multiple_of(2);
            (most, most / 2)
        }
        _ => (power.max(16), power.max(16) / 4 * 3),
    };
    Known::Multiple { of, most: most as i64, about: about as i64 }
}

impl<T: Default> Classes<T> {
    pub(crate) fn new(function: &Function, scheme: Scheme) -> Self {
        let size =
            |var: usize| (var, function.vars[var].kind == VarKind::ConstSize && scheme != Scheme::Anything);
        Self {
            scheme,
            sizes: function.size_variables().into_iter().map(size).collect(),
            round: function.rows_of_narrow_factors().into(),
            formulas: sizes::formulas(function).into(),
            work: Work::new(function).largest(),
            buckets: Default::default(),
        }
    }

    /// The class of a call that has passed its checks. Results that it would allocate may be left off the operands, whose
    /// pointers on a GPU are their addresses there.
    #[inline]
    pub(crate) fn select(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        vars: &[u64],
    ) -> Result<&Class<T>, OutOfMemory> {
        let is_light = self.sizes.iter().all(|&(var, _)| vars[var] <= LIGHT as u64)
            && !self.work.exceeds(vars, LIGHT as f64);
        let is_strided = operands.iter().any(|operand| operand.strides().is_some());
        let axes = if is_strided { signature.slots.iter().map(|slot| 1 + slot.rank()).sum() } else { 0 };
        let mut room = Room::<Trait, 32>::new();
        let traits = room.collect(
            (0..self.sizes.len() + self.formulas.len() + axes + 1).map(|_| Trait::IsAligned(true)),
        )?;
        let (mut next, mut hash) = (traits.iter_mut(), 0u64);
        let mut add = |own: Trait| {
            if let Trait::Size(Known::Exactly(value) | Known::Multiple { about: value, .. })
            | Trait::Formula(value) = own
            {
                hash = (hash ^ value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
            next.next().into_iter().for_each(|place| *place = own);
        };
        let is_gpu = self.scheme == Scheme::Gpu;
        let is_aligned = !is_gpu
            || operands.iter().all(|operand| operand.data().addr().is_multiple_of(Gpu::ALIGNMENT as usize));
        add(Trait::IsAligned(is_aligned));
        for &(var, is_constant) in &self.sizes {
            let is_round = if is_gpu { is_aligned } else { !is_light && self.round.contains(&var) };
            let known = magnitude(vars[var] as i64, is_light, self.scheme, is_round);
            add(Trait::Size(if is_constant { Known::Exactly(vars[var] as i64) } else { known }));
        }
        for formula in &self.formulas {
            add(Trait::Formula(
                match magnitude(formula.evaluate(vars).unwrap_or(0), is_light, self.scheme, false) {
                    Known::Exactly(value) | Known::Multiple { about: value, .. } => value,
                    _ => 1000,
                },
            ));
        }
        for (buffer, slot) in signature.slots.iter().enumerate().filter(|_| is_strided) {
            let (layout, is_any) = (layout(operands, buffer), self.scheme == Scheme::Anything);
            add(Trait::IsStrided(layout.is_some() || is_any));
            for axis in 0..slot.rank() {
                let spanned = |layout: (&[usize], &[isize]), value: i64| {
                    let spans = |&inner: &usize| {
                        slot.is_plain(inner)
                            && stride(layout, inner).checked_mul(layout.0[inner] as i64) == Some(value)
                    };
                    (0..slot.rank()).find(spans).filter(|_| value != 0)
                };
                add(Trait::Stride(
                    match layout.filter(|_| !is_any).map(|layout| (layout, stride(layout, axis))) {
                        Some((layout, value)) => {
                            let is_exact = value.unsigned_abs() <= EXACT_STRIDE[usize::from(!is_light)];
                            let alone = if is_exact { Stride::Exactly(value) } else { Stride::Given };
                            spanned(layout, value).map_or(alone, Stride::Spans)
                        }
                        None => Stride::Given,
                    },
                ));
            }
        }
        let mut link = &self.buckets[(hash >> 60) as usize % BUCKETS];
        loop {
            let class = link.get_or_init(|| Box::new(self.class(signature, traits, is_light)));
            if class.is_light == is_light && *class.traits == *traits {
                return Ok(class);
            }
            link = &class.next;
        }
    }

    #[cold]
    fn class(&self, signature: &Signature, traits: &[Trait], is_light: bool) -> Class<T> {
        let vars = signature.function.vars.len();
        let mut assumptions = Assumptions { values: vec![Known::Nothing; vars], ..Assumptions::default() };
        let (mut sizes, mut formulas, mut open, mut given) =
            (self.sizes.iter(), self.formulas.iter(), Vec::new(), Vec::new());
        for &own in traits {
            match own {
                Trait::Size(known) => {
                    let &(var, _) = sizes.next().expect("each size has a trait");
                    assumptions.values[var] = known;
                    open.extend((!matches!(known, Known::Exactly(_))).then_some(var));
                }
                Trait::Formula(likely) => {
                    assumptions.likely.extend(formulas.next().map(|size| (size.clone(), likely)))
                }
                Trait::IsStrided(is_strided) => assumptions.strides.push(is_strided.then(Vec::new)),
                Trait::Stride(stride) => {
                    let buffer = assumptions.strides.len() - 1;
                    let Some(strides) = &mut assumptions.strides[buffer] else { continue };
                    given.extend((stride == Stride::Given).then_some((buffer, strides.len())));
                    strides.push(stride);
                }
                Trait::IsAligned(_) => {}
            }
        }
        open.extend(vars..vars + given.len());
        Class {
            traits: traits.into(),
            assumptions,
            open: open.into(),
            given: given.into(),
            is_light,
            is_aligned: traits[0] == Trait::IsAligned(true),
            code: T::default(),
            next: Link::new(),
        }
    }
}

impl<T> Class<T> {
    /// The variables that its code takes after the function's own.
    #[inline]
    pub(crate) fn given_strides(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        vars: &[u64],
    ) -> impl ExactSizeIterator<Item = u64> {
        self.given.iter().map(move |&(buffer, axis)| match layout(operands, buffer) {
            Some(layout) => stride(layout, axis) as u64,
            None => (signature.result_shape(&signature.slots[buffer], vars))
                .map_or(0, |shape| stride((&shape, Layout::row_major(shape).strides()), axis) as u64),
        })
    }

    /// The values of its open variables, among all that its code takes.
    pub(crate) fn shape(&self, vars: &[u64]) -> Box<[(usize, u64)]> {
        self.open.iter().map(|&var| (var, vars[var])).collect()
    }
}

/// Whether a call has the values that [`Class::shape`] gave for another.
#[inline]
pub(crate) fn has_shape(vars: &[u64], shape: &[(usize, u64)]) -> bool {
    shape.iter().all(|&(var, value)| vars[var] == value)
}
