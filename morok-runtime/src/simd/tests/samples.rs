//! The values that each type is tested on.

use std::fmt::Debug;

/// A type that a lane can hold.
pub trait Sample: Copy + Debug {
    /// The few values that are tried in every pair.
    fn edges() -> Vec<Self>;
    /// The many values that are tried at least once.
    fn spread() -> Vec<Self>;
    /// Equality, for which the zeros differ and every NaN is the same.
    fn same(self, other: Self) -> bool;
}

/// Whether to leave out some values that Bochs 2.7 gets wrong, because the tests run in it. Says so if they do.
pub fn spares_bochs(values: &str) -> bool {
    let is_emulated = std::env::var_os("MOROK_TEST_IN_BOCHS").is_some();
    if is_emulated {
        println!("skipped in Bochs: {values}");
    }
    is_emulated
}

#[track_caller]
pub fn assert_same<T: Sample>(got: T, want: T, what: std::fmt::Arguments<'_>) {
    assert!(got.same(want), "{what} gave {got:?}, not {want:?}");
}

/// Indices into `values`: every pair of edges, then each of the spread beside random others.
pub fn cases<T: Sample>(arity: usize) -> (Vec<T>, Vec<[usize; 3]>) {
    let mut values = T::edges();
    let edges = values.len();
    values.extend(T::spread());
    let mut random = noise().map(|bits| (bits >> 32) as usize);
    let mut pick = |count: usize| random.next().unwrap() % count;
    let seconds = if arity > 1 { edges } else { 1 };
    let mut cases: Vec<_> = (0..edges * seconds).map(|n| [n % edges, n / edges, pick(edges)]).collect();
    cases.extend((edges..values.len()).map(|n| [n, pick(values.len()), pick(values.len())]));
    (values, cases)
}

/// Masks, a bit to a lane: all of them up to eight lanes. Beyond that, every run of lanes and some others.
pub fn patterns(lanes: usize) -> Vec<u32> {
    if lanes <= 8 {
        return (0..1 << lanes).collect();
    }
    let runs = (0..=lanes).flat_map(|end| (0..end).map(move |start| (1 << end) - (1 << start)));
    noise().take(120).map(|bits| (bits >> (64 - lanes)) as u32).chain(runs).chain([0]).collect()
}

fn noise() -> impl Iterator<Item = u64> {
    std::iter::successors(Some(0x9e37_79b9_7f4a_7c15u64), |x| {
        let x = x ^ x << 13;
        let x = x ^ x >> 7;
        Some(x ^ x << 17)
    })
}

/// Integers around each power of two and around the ties of rounding to `f32` and `f64`, then random ones.
fn integers() -> impl Iterator<Item = i64> {
    let landmarks = (0..64u32).flat_map(|n| {
        let power = 1i64 << n;
        let tie = |digits: u32| n.checked_sub(digits).map_or(0, |shift| 1i64 << shift);
        [0, tie(24), 3 * tie(24), tie(53), 3 * tie(53)].map(|above| power.wrapping_add(above))
    });
    let around = landmarks.flat_map(|x| [x.wrapping_sub(1), x, x.wrapping_add(1)]);
    let random = noise().take(300).map(|bits| bits as i64 >> (bits % 64));
    around.flat_map(|x| [x, x.wrapping_neg()]).chain(random)
}

macro_rules! integer_samples {
    ($($t:ty),*) => {$(
        impl Sample for $t {
            fn edges() -> Vec<Self> {
                let small = [0i64, 1, 2, 3, 7, 31, 32, 33, 63, 64, 65, 127, 128, 255, 256, 32768, 65535];
                let large = [(1 << 31) - 1, 1 << 31, (1 << 32) - 1, 1 << 32, 0x1234_5678_9abc_def1];
                let both_signs = small.into_iter().chain(large).flat_map(|x| [x as $t, -x as $t]);
                both_signs.chain([<$t>::MIN, <$t>::MAX, <$t>::MAX / 2 + 1]).collect()
            }

            fn spread() -> Vec<Self> {
                match <$t>::BITS {
                    ..=16 => (<$t>::MIN..=<$t>::MAX).collect(),
                    _ => integers().map(|x| x as $t).collect(),
                }
            }

            fn same(self, other: Self) -> bool {
                self == other
            }
        }
    )*};
}

integer_samples!(u8, i8, u16, i16, u32, i32, u64, i64);

macro_rules! float_samples {
    ($($t:ty),*) => {$(
        impl Sample for $t {
            fn edges() -> Vec<Self> {
                let tiny = <$t>::from_bits(1);
                let signalling = <$t>::from_bits(<$t>::INFINITY.to_bits() + 1);
                let ordinary = [0.0, 0.1, 0.5, 1.0, 1.0 + <$t>::EPSILON, 1.5, 2.5, 3.0, 1e10, 1e-20];
                let extreme = [tiny, <$t>::MIN_POSITIVE, <$t>::MAX, <$t>::INFINITY, <$t>::NAN, signalling];
                ordinary.into_iter().chain(extreme).flat_map(|x| [x, -x]).collect()
            }

            fn spread() -> Vec<Self> {
                let powers = (-30..70).map(|n| <$t>::powi(2.0, n));
                let landmarks = powers.flat_map(|x| [x, x + 0.5, x - 0.5, x + 1.5, x - 1.0]);
                let around = landmarks.flat_map(|x| [x.next_down(), x, x.next_up()]);
                let any = noise().take(200).map(|bits| <$t>::from_bits(bits as _));
                let moderate = noise().take(300).map(|bits| bits as $t / <$t>::powi(2.0, (bits % 70) as i32));
                around.chain(any).chain(moderate).flat_map(|x| [x, -x]).collect()
            }

            fn same(self, other: Self) -> bool {
                self.to_bits() == other.to_bits() || self.is_nan() && other.is_nan()
            }
        }
    )*};
}

float_samples!(f32, f64);

impl Sample for bool {
    fn edges() -> Vec<Self> {
        vec![false, true]
    }

    fn spread() -> Vec<Self> {
        noise().take(200).map(|bits| bits >> 40 & 1 == 1).collect()
    }

    fn same(self, other: Self) -> bool {
        self == other
    }
}
