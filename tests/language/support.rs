//! Test data, comparisons, and macros that test one kernel at several sizes.

pub use morok::{Element, Error, Tensor, bf16, f16};

pub type Outcome = Result<(), Error>;

/// Runs a block for each list of sizes, with the names bound to them. The kernel is compiled once for each
/// `fixed` list, and once more with run-time sizes, which serves for those and for the `more` lists.
macro_rules! at_sizes {
    ([$($size:ident),+], fixed = [$($fixed:tt),*], more = [$($more:tt),*],
     fn $name:ident $params:tt $(-> $result:ty)? { $($body:tt)* }, $check:block) => {
        at_sizes!(@fixed [$($size),+] [$($fixed)*]
            { fn $name $params $(-> $result)? { $($body)* } } $check);
        {
            // Without this option, the only Rust would be the fallback's.
            morok::kernel! { #[morok(aot)] fn $name<$($size),+> $params $(-> $result)? { $($body)* } }
            #[allow(non_snake_case)]
            for sizes @ [$($size),+] in [$($fixed,)* $($more,)*].map(|sizes| sizes.map(|size: usize| size)) {
                println!("run-time sizes {sizes:?}");
                let _ = ($($size,)+);
                $check
            }
        }
    };
    (@fixed $sizes:tt [$($values:tt)*] $kernel:tt $check:block) => {
        $(at_sizes!(@one $sizes $values $kernel $check);)*
    };
    (@one [$($size:ident),+] [$($value:literal),+] { $($kernel:tt)* } $check:block) => {{
        morok::kernel! { $(const $size: usize = $value;)+ $($kernel)* }
        println!("fixed sizes {:?}", [$($size),+]);
        $check
    }};
}

/// Compares element-by-element expressions of `a` and `b` with Rust's, for each of the pairs, in the vector
/// body and in the tail. `fixed` is `[[47]]` to compile for that size too, or `[]`.
macro_rules! table {
    (|$a:ident: $left:ty, $b:ident: $right:ty| $pairs:expr, fixed = $fixed:tt, $assert:expr;
     $($name:ident: $elem:ty = $kernel:expr => $rust:expr;)+) => {
        let pairs: Vec<($left, $right)> = $pairs;
        at_sizes!([N], fixed = $fixed, more = [[47]],
            fn row($a: &Tensor<$left, N>, $b: &Tensor<$right, N>) -> ($(Tensor<$elem, N>,)+) {
                ($($kernel,)+)
            },
            {
                // The shortest tail holds three elements.
                for start in (0..pairs.len()).step_by(3) {
                    let pair = |i: usize| pairs[(start + i) % pairs.len()];
                    let (left, right): (Vec<$left>, Vec<$right>) = (0..N).map(pair).unzip();
                    let ($($name,)+) = row(&left, &right)?;
                    for i in 0..N {
                        let ($a, $b) = pair(i);
                        let at = format!("of {:?} in element {i}", ($a, $b));
                        $($assert($name[[i]], $rust, format_args!("{} {at}", stringify!($name)));)+
                    }
                }
            }
        );
    };
}

/// An element type, seen as real numbers.
pub trait Number: Element {
    fn of(value: f64) -> Self;
    fn real(self) -> f64;
}

macro_rules! numbers {
    ($($elem:ty: $of:expr, $real:expr;)+) => {$(
        impl Number for $elem {
            fn of(value: f64) -> Self {
                $of(value)
            }

            fn real(self) -> f64 {
                $real(self)
            }
        }
    )+};
    ($($elem:ty),+) => { numbers!($($elem: |value| value as $elem, |value| value as f64;)+); };
}

numbers!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);
numbers! {
    bool: |value| value > 0.0, f64::from;
    f16: f16::from_f64, f16::to_f64;
    bf16: bf16::from_f64, bf16::to_f64;
}

fn scattered<T: Number>(shape: &[usize], seed: u64, value: fn(u64) -> f64) -> Tensor<T> {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let next = |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        T::of(value(state >> 40))
    };
    Tensor::from_vec(shape, (0..shape.iter().product()).map(next).collect()).unwrap()
}

/// Whole numbers in `-4..=4`, whose sums and products are exact in any order.
pub fn whole<T: Number>(shape: impl AsRef<[usize]>, seed: u64) -> Tensor<T> {
    scattered(shape.as_ref(), seed, |bits| (bits % 9) as f64 - 4.0)
}

/// Numbers in `-1.0..1.0` that use every digit of an `f32`.
pub fn noise<T: Number>(shape: impl AsRef<[usize]>, seed: u64) -> Tensor<T> {
    scattered(shape.as_ref(), seed, |bits| bits as f64 / f64::from(1 << 23) - 1.0)
}

pub fn vector<T: Element>(values: impl IntoIterator<Item = T>) -> Tensor<T> {
    let values = Vec::from_iter(values);
    Tensor::from_vec([values.len()], values).unwrap()
}

pub fn matrix<T: Element, const M: usize, const N: usize>(rows: [[T; N]; M]) -> Tensor<T> {
    Tensor::from_fn([M, N], |[i, j]| rows[i][j])
}

/// The values over and over, so that each is in the vector body and in the tail of 47 elements.
pub fn cycled<T: Element>(values: &[T], len: usize) -> Tensor<T> {
    vector(values.iter().copied().cycle().take(len))
}

pub fn map<T: Element, U: Element>(x: &Tensor<T>, function: impl Fn(T) -> U) -> Tensor<U> {
    Tensor::from_vec(x.shape(), x.iter().copied().map(function).collect()).unwrap()
}

pub fn zip<T: Element, U: Element, V: Element>(
    a: &Tensor<T>,
    b: &Tensor<U>,
    function: impl Fn(T, U) -> V,
) -> Tensor<V> {
    assert_eq!(a.shape(), b.shape());
    Tensor::from_vec(a.shape(), a.iter().zip(b.iter()).map(|(&a, &b)| function(a, b)).collect()).unwrap()
}

pub fn total<T: std::iter::Sum>(count: usize, term: impl Fn(usize) -> T) -> T {
    (0..count).map(term).sum()
}

pub fn all_pairs<T: Copy>(values: &[T]) -> Vec<(T, T)> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).collect()
}

/// The position of the first value that no other beats.
pub fn first_best<T: Copy>(values: impl IntoIterator<Item = T>, beats: fn(&T, &T) -> bool) -> i64 {
    let best =
        values.into_iter().enumerate().reduce(|best, next| if beats(&next.1, &best.1) { next } else { best });
    best.unwrap().0 as i64
}

pub fn softmax_of(scores: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let scores = Vec::from_iter(scores);
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let sum: f64 = scores.iter().map(|score| (score - top).exp()).sum();
    scores.iter().map(|score| (score - top).exp() / sum).collect()
}

pub fn gelu_tanh_of(x: f64) -> f64 {
    0.5 * x * (1.0 + ((2.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh())
}

/// The same number with the same sign, or both NaN.
pub fn is_same<T: Number>(a: T, b: T) -> bool {
    (a == b && a.real().to_bits() == b.real().to_bits()) || (a.real().is_nan() && b.real().is_nan())
}

#[track_caller]
pub fn assert_same_value<T: Number>(actual: T, expected: T, what: std::fmt::Arguments<'_>) {
    assert!(is_same(actual, expected), "{what} is {actual:?}, not {expected:?}");
}

#[track_caller]
fn assert_each<T: Element, U: Element>(
    actual: &Tensor<T>,
    expected: &Tensor<U>,
    agree: impl Fn(T, U) -> bool,
) {
    assert_eq!(actual.shape(), expected.shape());
    for (offset, (&a, &b)) in actual.iter().zip(expected.iter()).enumerate() {
        assert!(agree(a, b), "element {offset} of {:?} is {a:?}, not {b:?}", actual.shape());
    }
}

/// Equal by `==`, for results in which a zero may have either sign.
#[track_caller]
pub fn assert_equal<T: Element>(actual: &Tensor<T>, expected: &Tensor<T>) {
    assert_each(actual, expected, |a, b| a == b);
}

/// Equal by `==` to the tensor of a function.
#[track_caller]
pub fn assert_elements<T: Element, const RANK: usize>(
    actual: &Tensor<T>,
    shape: [usize; RANK],
    element: impl Fn([usize; RANK]) -> T,
) {
    assert_equal(actual, &Tensor::from_fn(shape, element));
}

#[track_caller]
pub fn assert_same<T: Number>(actual: &Tensor<T>, expected: &Tensor<T>) {
    assert_each(actual, expected, is_same);
}

/// Within a relative or an absolute tolerance.
#[track_caller]
pub fn assert_close<T: Number>(actual: &Tensor<T>, expected: &Tensor<f64>, tolerance: f64) {
    assert_each(actual, expected, |a, b| (a.real() - b).abs() <= tolerance * b.abs().max(1.0));
}

/// The call failed on its data.
#[track_caller]
pub fn assert_fault<T: std::fmt::Debug>(result: Result<T, Error>) {
    assert!(matches!(result, Err(Error::Fault { .. })), "{result:?}");
}

/// The call was refused on entry.
#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>) {
    assert!(
        matches!(result, Err(Error::Rank { .. } | Error::Size { .. } | Error::Requirement { .. })),
        "{result:?}"
    );
}

pub fn interpreted() -> bool {
    std::env::var("MOROK_BACKEND").is_ok_and(|backend| backend == "interp")
}

/// Whether calls and their plans are a GPU's. Says so if a case about a CPU's plan is therefore skipped.
pub fn offloaded(case: &str) -> bool {
    let is_offloaded =
        cfg!(feature = "cuda") && std::env::var("MOROK_OFFLOAD").is_ok_and(|name| !name.is_empty());
    if is_offloaded {
        eprintln!("skipped on a GPU: {case}");
    }
    is_offloaded
}

/// A size, or a smaller one in the interpreter.
pub fn shrunk(size: usize, interpreted_size: usize) -> usize {
    if interpreted() { interpreted_size } else { size }
}

/// Whether to skip a case that the interpreter would take minutes over. Says so if it is skipped.
pub fn too_slow(case: &str) -> bool {
    if interpreted() {
        eprintln!("skipped in the interpreter: {case}");
    }
    interpreted()
}

/// The result of a call on a pool of this many threads.
pub fn on_threads<T: Send>(threads: usize, call: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(call)
}
