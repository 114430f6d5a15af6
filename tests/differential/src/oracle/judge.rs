//! What a compiled crate of programs runs: the inputs, and the comparison.

use morok::{Element, Error, Tensor, bf16, f16};

use super::plain::{MARKS, Marks};
use crate::{Counts, Random};

/// The elements of a call: the widest unrolled loop, single vectors and a tail.
pub const LENGTH: usize = 83;

/// The calls of each program.
const CALLS: usize = 8;

/// What a program that agrees was tried on.
#[derive(Default)]
pub struct Tally {
    compared: usize,
    below_zero: usize,
    refused: usize,
}

impl Tally {
    pub(super) fn parse(line: &str) -> Option<Self> {
        let numbers: Vec<usize> = line.split(' ').map(|word| word.parse().ok()).collect::<Option<_>>()?;
        let [compared, below_zero, refused] = numbers.try_into().ok()?;
        Some(Self { compared, below_zero, refused })
    }

    pub(super) fn add_to(&self, counts: &mut Counts, back_end: &str) {
        counts.add(format!("{back_end}: programs"), 1);
        counts.add(format!("{back_end}: elements compared"), self.compared);
        counts.add(format!("{back_end}: elements left out, for a `usize` below zero"), self.below_zero);
        counts.add(format!("{back_end}: calls that failed, for a `usize` beyond `i64`"), self.refused);
    }
}

/// Prints a line for a program: its tally, or the first difference.
pub fn print(verdict: Result<Tally, String>) {
    match verdict {
        Ok(Tally { compared, below_zero, refused }) => println!("{compared} {below_zero} {refused}"),
        Err(difference) => println!("{}", difference.replace('\n', " ")),
    }
}

/// A type of the inputs and results.
pub trait Sample: Element {
    /// A small value, one at an edge, or any.
    fn sample(random: &Random, range: usize) -> Self;

    /// Whether two have the same bits, or are both NaN.
    fn is(self, other: Self) -> bool;
}

/// A power of two, or its negative, give or take one.
fn edge(random: &Random) -> u64 {
    let power =
        1u64.checked_shl(random.pick(&[0, 1, 7, 8, 11, 15, 16, 24, 31, 32, 53, 62, 63, 63, 64])).unwrap_or(0);
    random.pick(&[power, power, power.wrapping_neg()]).wrapping_add_signed(random.between(-1, 1))
}

macro_rules! integers {
    ($($elem:ty),*) => {$(
        impl Sample for $elem {
            fn sample(random: &Random, range: usize) -> Self {
                [random.below(70) as u64, edge(random), random.bits()][range] as Self
            }

            fn is(self, other: Self) -> bool {
                self == other
            }
        }
    )*};
}

macro_rules! floats {
    ($($elem:ty: $of:expr),*) => {$(
        impl Sample for $elem {
            fn sample(random: &Random, range: usize) -> Self {
                let special = [Self::NAN, Self::INFINITY, Self::MAX, Self::MIN_POSITIVE, Self::from_bits(1), Self::EPSILON];
                let value = match (range, random.below(3)) {
                    (0, _) => $of(random.bits() as i64 as f64 / 1e18),
                    (1, 0) => random.pick(&special),
                    (1, 1) => $of(random.pick(&[0.0, 0.1, 0.5, 1.0, 1.5, 2.5, 300.0, 1024.0, 65_520.0, 1e9])),
                    (1, _) => $of(edge(random) as f64),
                    _ => Self::from_bits(random.bits() as _),
                };
                if random.chance(35) { -value } else { value }
            }

            fn is(self, other: Self) -> bool {
                self.to_bits() == other.to_bits() || (self.is_nan() && other.is_nan())
            }
        }
    )*};
}

integers!(u8, u16, u32, u64, i8, i16, i32, i64);
floats!(f16: f16::from_f64, bf16: bf16::from_f64, f32: |value| value as f32, f64: |value| value);

impl Sample for bool {
    fn sample(random: &Random, _: usize) -> Self {
        random.chance(50)
    }

    fn is(self, other: Self) -> bool {
        self == other
    }
}

/// A program as a kernel.
pub type Kernel<A, B, R> = fn(&[A], &[B], A, usize) -> Result<Tensor<R>, Error>;

/// Calls a program as a kernel, and as a plain function of the position and the same arguments.
pub fn compare<A: Sample, B: Sample, R: Sample>(
    seed: u64,
    kernel: Kernel<A, B, R>,
    plain: fn(usize, A, B, A, usize) -> R,
) -> Result<Tally, String> {
    let (random, mut tally) = (Random::new(!seed), Tally::default());
    for call in 0..CALLS {
        // One large element can excuse a whole call, so some calls have none.
        let range = || if call < 2 { 0 } else { random.pick(&[0, 1, 1, 2]) };
        let a: Vec<A> = (0..LENGTH).map(|_| A::sample(&random, range())).collect();
        let b: Vec<B> = (0..LENGTH).map(|_| B::sample(&random, range())).collect();
        let (s, k) = (A::sample(&random, range()), u64::sample(&random, range()) as usize);
        // A larger `usize` is refused on entry.
        let k = if call + 1 < CALLS { k & i64::MAX as usize } else { k };
        let expected: Vec<(R, Marks)> =
            (0..LENGTH).map(|i| (plain(i, a[i], b[i], s, k), MARKS.take())).collect();
        let may_fail =
            k > i64::MAX as usize || expected.iter().any(|(_, marks)| marks.is_beyond || marks.is_below_zero);
        let found = match kernel(&a, &b, s, k) {
            Ok(found) => found,
            Err(Error::Fault { .. } | Error::Requirement { .. }) if may_fail => {
                tally.refused += 1;
                continue;
            }
            Err(error) => return Err(format!("with s = {s:?} and k = {k}, the call fails: {error}")),
        };
        for (i, (expected, marks)) in expected.into_iter().enumerate() {
            let (a, b, found) = (a[i], b[i], found[[i]]);
            if !marks.is_below_zero && !found.is(expected) {
                return Err(format!(
                    "with i = {i}, a = {a:?}, b = {b:?}, s = {s:?} and k = {k}, it gives {found:?}, not {expected:?}"
                ));
            }
            *(if marks.is_below_zero { &mut tally.below_zero } else { &mut tally.compared }) += 1;
        }
    }
    Ok(tally)
}
