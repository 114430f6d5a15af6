//! The size of an error, and the search for the worst one among sampled arguments.

use std::f64::consts::FRAC_PI_2;

use crate::functions::{Function, Kernel, Promise};
use crate::wide::Wide;

/// `f32` or `f64`.
pub trait Float: Copy + Into<f64> {
    const NAME: &str;
    const EPSILON: f64;
    const MIN_POSITIVE: f64;
    const MAX: f64;
    /// The bound on the error of an activation.
    const ACTIVATION_BOUND: f64;

    fn nearest(value: f64) -> Self;
    fn kernel(function: &Function) -> Kernel<Self>;
    /// How far `got` is from the true value, of which `plain` is `std`'s idea, in multiples of `unit`.
    fn distance(function: &Function, arguments: [f64; 2], got: f64, plain: f64, unit: f64) -> f64;
}

impl Float for f32 {
    const NAME: &str = "f32";
    const EPSILON: f64 = f32::EPSILON as f64;
    const MIN_POSITIVE: f64 = f32::MIN_POSITIVE as f64;
    const MAX: f64 = f32::MAX as f64;
    const ACTIVATION_BOUND: f64 = 1e-6;

    fn nearest(value: f64) -> Self {
        value as f32
    }

    fn kernel(function: &Function) -> Kernel<Self> {
        function.single
    }

    fn distance(_: &Function, _: [f64; 2], got: f64, plain: f64, unit: f64) -> f64 {
        (got - plain).abs() / unit
    }
}

impl Float for f64 {
    const NAME: &str = "f64";
    const EPSILON: f64 = f64::EPSILON;
    const MIN_POSITIVE: f64 = f64::MIN_POSITIVE;
    const MAX: f64 = f64::MAX;
    const ACTIVATION_BOUND: f64 = 1e-14;

    fn nearest(value: f64) -> Self {
        value
    }

    fn kernel(function: &Function) -> Kernel<Self> {
        function.double
    }

    fn distance(function: &Function, [x, y]: [f64; 2], got: f64, plain: f64, unit: f64) -> f64 {
        let is_ordinary = |value: f64| value.is_finite() && value != 0.0;
        let want =
            if is_ordinary(x) && is_ordinary(y) { (function.wide)(x.into(), y.into()) } else { plain.into() };
        ((Wide::from(got) - want) / unit).to_f64().abs()
    }
}

/// What errors are counted in, for a result of this size.
pub fn unit<T: Float>(promise: Promise, size: f64) -> f64 {
    match promise {
        Promise::Ulp => {
            f64::from_bits(size.max(T::MIN_POSITIVE).to_bits() & f64::INFINITY.to_bits()) * T::EPSILON
        }
        Promise::Activation => size.max(1.0),
    }
}

/// The greatest error so far, and where it is.
#[derive(Clone, Copy, Default)]
pub struct Worst {
    pub error: f64,
    pub arguments: [f64; 2],
}

impl Worst {
    /// Takes in one result. A wrong sign, even of a zero, or a wrong infinity or NaN is an infinite error.
    pub fn record<T: Float>(&mut self, function: &Function, x: T, y: T, got: T) {
        let (arguments, got) = ([x.into(), y.into()], got.into());
        let plain = (function.plain)(arguments[0], arguments[1]);
        let rounded: f64 = T::nearest(plain).into();
        let error = if !got.is_finite() || !rounded.is_finite() {
            if got == rounded || got.is_nan() && rounded.is_nan() { 0.0 } else { f64::INFINITY }
        } else if got.is_sign_negative() != plain.is_sign_negative() {
            f64::INFINITY
        } else {
            T::distance(function, arguments, got, plain, unit::<T>(function.promise, plain.abs()))
        };
        if error > self.error {
            *self = Self { error, arguments };
        }
    }
}

/// A repeatable stream of random numbers (SplitMix64).
struct Random(u64);

impl Random {
    /// A number from `low` to `high`.
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * (z ^ (z >> 31)) as f64 / u64::MAX as f64
    }

    /// A number of either sign whose binary logarithm is from `low` to `high`.
    fn sized(&mut self, low: f64, high: f64) -> f64 {
        self.between(low, high).floor().exp2() * self.between(1.0, 2.0).copysign(self.between(-1.0, 1.0))
    }

    /// An argument of one of the eight kinds.
    fn argument<T: Float>(&mut self, kind: usize) -> f64 {
        let (top, digits) = (T::MAX.log2(), -T::EPSILON.log2());
        match kind % 8 {
            0 => self.sized(-top - digits, top),
            1 => self.sized(-digits, 44.0),
            2 => self.between(-1.0, 1.0),
            3 => self.between(-4.0, 4.0),
            4 => self.between(-30.0, 30.0),
            5 => self.between(-top - digits, top + digits),
            6 => self.sized(0.0, 0.0).signum() + self.sized(-digits, -1.0),
            _ => self.sized(0.0, digits - 4.0).round() * FRAC_PI_2,
        }
    }

    fn arguments<T: Float>(&mut self, function: &Function, index: usize) -> [f64; 2] {
        let x = self.argument::<T>(index);
        match index / 8 % 16 {
            _ if !function.is_binary => [x, 1.0],
            kind @ 0..8 => [x, self.argument::<T>(kind)],
            8 => [x, self.argument::<T>(4).round()],
            9..12 => [x, x * self.argument::<T>(3)],
            // Powers that cover the whole range of results, whatever the base.
            _ => [x.abs(), self.argument::<T>(5) / x.abs().log2()],
        }
    }
}

/// Zeros, infinities, NaN, the limits of the type, and the numbers that `powf` treats specially.
fn edges<T: Float>() -> Vec<f64> {
    let odd = 1.0 / T::EPSILON + 1.0;
    let limits = [T::MIN_POSITIVE * T::EPSILON, T::MIN_POSITIVE, odd, T::MAX, f64::INFINITY, f64::NAN];
    [0.0, 0.5, 1.0, 2.0, 3.0, 60.0].into_iter().chain(limits).flat_map(|x| [x, -x]).collect()
}

/// The worst error at the edges and at `count` random arguments.
pub fn sampled<T: Float>(function: &Function, count: usize) -> Worst {
    let edges = edges::<T>();
    let seconds = if function.is_binary { &edges[..] } else { &[1.0] };
    let mut random = Random(0);
    let mut arguments = (edges.iter().flat_map(|&x| seconds.iter().map(move |&y| [x, y])))
        .chain((0..count).map(|index| random.arguments::<T>(function, index)))
        .peekable();
    let mut worst = Worst::default();
    while arguments.peek().is_some() {
        // An odd length puts arguments in the tail of the vector loop too.
        let (xs, ys): (Vec<T>, Vec<T>) =
            arguments.by_ref().take(509).map(|a| a.map(T::nearest).into()).unzip();
        let mut results = xs.clone();
        T::kernel(function)(&xs, &ys, &mut results);
        for ((x, y), got) in xs.into_iter().zip(ys).zip(results) {
            worst.record(function, x, y, got);
        }
    }
    worst
}
