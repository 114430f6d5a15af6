//! Loops that strain the emitter's instructions and registers, compared with plain Rust.

use morok::{Program, Tensor};

use crate::{Outcome, turn, whole};

/// Enough elements for several steps, and a tail.
const LONG: usize = 1003;

/// Checks expressions of `a` and `b` on every pair of some values. Each is both Rust and the body of a kernel.
macro_rules! agree {
    ($elem:ident, $values:expr, |$a:ident, $b:ident| $($result:expr),+ $(,)?) => {{
        let values: Vec<$elem> = $values.into();
        let pairs = || values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).cycle().take(LONG);
        let (left, right): (Vec<$elem>, Vec<$elem>) = pairs().unzip();
        $(
            let text = format!(
                "fn f<N>(x: &Tensor<{0}, N>, y: &Tensor<{0}, N>) -> Tensor<{0}, N> {{
                    tensor(|i| {{ let (a, b) = (x[i], y[i]); {1} }})
                }}",
                stringify!($elem),
                stringify!($result),
            );
            let got: Tensor<$elem> = Program::parse(&text)?.call("f", (&left, &right))?;
            for (($a, $b), got) in pairs().zip(got.as_slice()) {
                let (want, case): ($elem, _) = ($result, ($a, $b, stringify!($result)));
                assert_eq!(format!("{got:?}"), format!("{want:?}"), "{case:?}");
            }
        )+
    }};
}

#[test]
fn operations_on_floats() -> Outcome {
    macro_rules! check {
        ($($float:ident),*) => {$(
            let sizes = [0.0, 0.5, 1.5, 2.5, 3.0, 1e-40, 2147483648.0, $float::MAX, $float::INFINITY, $float::NAN];
            agree!($float, [sizes, sizes.map(|size| -size)].concat(), |a, b|
                (a - b) / (a + b),
                (a * b).abs().sqrt(),
                a.floor() + b.ceil(),
                a.trunc() - b.round_ties_even(),
                (a + 1.0).copysign(-b),
                (a + 1.0).min(b + 1.0),
                (a + 1.0).max(b + 1.0),
                a.clamp(-1.0, 2.0) + b,
                a.mul_add(b, a),
                (-a).mul_add(b, 1.0),
                a.mul_add(2.0, -b),
                (-a).mul_add(b, -b),
                if a < b { a } else { b },
                if b < a { a } else { b },
                if a <= b && a != 3.0 || a == -b { 1.0 } else { b },
            );
        )*};
    }
    let Some(_turn) = turn() else { return Ok(()) };
    check!(f32, f64);
    Ok(())
}

#[test]
fn operations_on_integers() -> Outcome {
    macro_rules! check {
        ($($int:ident),*) => {$(
            let values = [0, 1, 2, 31, 32, 63, 64, 100, $int::MAX / 2, $int::MAX / 2 + 1, $int::MAX];
            agree!($int, [values, values.map(|value| !value)].concat(), |a, b|
                a.wrapping_add(b) ^ a.wrapping_sub(b),
                a & !b | 12,
                a.min(b) ^ 1,
                a.max(b) ^ 1,
                a << (b & 31),
                (a < b) as $int + (a <= b) as $int + (a == 2) as $int + (b != 1) as $int,
            );
        )*};
    }
    let Some(_turn) = turn() else { return Ok(()) };
    check!(i32, u32, i64, u64);
    agree!(
        i32,
        [0, 1, -1, 5, 37, -77, i32::MAX, i32::MIN + 1],
        |a, b| a.wrapping_mul(b),
        a >> (b & 31),
        -a ^ b.abs()
    );
    agree!(u32, [0, 1, 5, 37, u32::MAX], |a, b| a >> (b & 31));
    agree!(u64, [0, 1, 5, 37, 63, u64::MAX], |a, b| a >> (b & 63));
    agree!(f32, [0.0, -0.7, 2.9, -2.9, 2147483648.0, -3e9, 2e9, f32::INFINITY, f32::NAN], |a, b| (a + b)
        as i32
        as f32);
    Ok(())
}

#[test]
fn accumulators_may_change_places_and_a_loop_may_be_empty() -> Outcome {
    let Some(_turn) = turn() else { return Ok(()) };
    let program = Program::parse(
        "fn f<T>(x: &Tensor<u64, T, 8>) -> Tensor<u64, 8> {
            tensor([8], |j| {
                let (a, b, c) = fold(T, (1u64, 2u64, 3u64), |(a, b, c), t| (c, a, (b ^ x[[t, j]]) + (a << 1)));
                a ^ b << 1 ^ c << 2
            })
        }",
    )?;
    for rows in [100, 101, 102, 103, 104, 32, 0] {
        let x = Tensor::from_fn([rows, 8], |[t, j]| (t * t + j) as u64);
        let column = |[j]: [usize; 1]| {
            let step = |(a, b, c): (u64, u64, u64), t| (c, a, (b ^ x[[t, j]]).wrapping_add(a << 1));
            let (a, b, c) = (0..rows).fold((1, 2, 3), step);
            a ^ b << 1 ^ c << 2
        };
        assert_eq!(program.call::<Tensor<u64>>("f", (&x,))?, Tensor::from_fn([8], column));
    }
    // A symbolic length that leaves the loop no whole step.
    let program = Program::parse("fn f<N>(x: &Tensor<f32, N>) -> f32 { x.narrow(0, 32, N - 32).max() }")?;
    for len in [40, 41, 42, 43, LONG, 33, 32] {
        let x = whole(len);
        assert_eq!(
            program.call::<f32>("f", (&x,))?,
            x[32..].iter().copied().fold(f32::NEG_INFINITY, f32::max)
        );
    }
    Ok(())
}

#[test]
fn values_beyond_the_registers_wait_in_memory() -> Outcome {
    let Some(_turn) = turn() else { return Ok(()) };
    let lets: String = (0..24).map(|k| format!("let v{k} = x.rotate_left(1) ^ (x + {k});")).collect();
    let joined = |operator| (0..24).map(|k| format!("v{k}")).collect::<Vec<_>>().join(operator);
    let (sum, mixed) = (joined(" + "), joined(" ^ "));
    let text = format!("fn f<N>(x: &Tensor<u32, N>) -> Tensor<u32, N> {{ {lets} ({sum}) * ({mixed}) }}");
    let x: Vec<u32> = (0..LONG as u32).map(|at| at * 40_503).collect();
    let want = |&x: &u32| {
        let values = (0..24).map(|k| x.rotate_left(1) ^ (x + k));
        values.clone().fold(0, u32::wrapping_add).wrapping_mul(values.fold(0, |a, b| a ^ b))
    };
    let got: Tensor<u32> = Program::parse(&text)?.call("f", (&x,))?;
    assert_eq!(got.to_vec(), x.iter().map(want).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn a_loop_may_have_many_streams_and_write_in_place() -> Outcome {
    let Some(_turn) = turn() else { return Ok(()) };
    let program = Program::parse(
        "fn f<N>(y: &mut Tensor<f32, N>, x: &Tensor<f32, 10, N>, w: &Tensor<f32, 10>, bias: f32) {
            *y = y * 2.0 + tensor([N], |j| sum(|k| x[[k, j]] * w[k])) + bias;
        }",
    )?;
    // The last lengths are symbolic, so each row has a pointer of its own.
    for len in LONG..LONG + 6 {
        let (mut y, x, w) = (whole(len), Tensor::from_vec([10, len], whole(10 * len))?, whole(10));
        let want: Vec<f32> =
            (0..len).map(|j| (0..10).map(|k| x[[k, j]] * w[k]).sum::<f32>() + y[j] * 2.0 + 3.0).collect();
        program.call::<()>("f", (&mut y, &x, &w, 3f32))?;
        assert_eq!(y, want);
    }
    Ok(())
}

#[test]
fn accumulators_beyond_the_registers_may_change_places() -> Outcome {
    let Some(_turn) = turn() else { return Ok(()) };
    const COUNT: usize = 20;
    let listed = |item: &dyn Fn(usize) -> String| (0..COUNT).map(item).collect::<Vec<_>>().join(", ");
    let (names, firsts) = (listed(&|k| format!("v{k}")), listed(&|k| format!("{k}u64")));
    let nexts = listed(&|k| {
        if k % 3 == 2 { format!("v{} + x[[t, j]]", (k + 1) % COUNT) } else { format!("v{}", (k + 1) % COUNT) }
    });
    let mixed = listed(&|k| format!("(v{k} << {k})")).replace(",", " ^");
    let program = Program::parse(&format!(
        "fn f<T, N>(x: &Tensor<u64, T, N>) -> Tensor<u64, N> {{
            tensor([N], |j| {{ let ({names}) = fold(T, ({firsts}), |({names}), t| ({nexts})); {mixed} }})
        }}"
    ))?;
    // One column is scalar, and so fills the general registers.
    for shape @ [rows, columns] in [[101, 1], [101, 40], [0, 40]] {
        let x = Tensor::from_fn(shape, |[t, j]| (t * t + j) as u64);
        let column = |[j]: [usize; 1]| {
            let step = |v: [u64; COUNT], t| {
                std::array::from_fn(|k| v[(k + 1) % COUNT] + if k % 3 == 2 { x[[t, j]] } else { 0 })
            };
            let last = (0..rows).fold(std::array::from_fn(|k| k as u64), step);
            (0..COUNT).fold(0, |bits, k| bits ^ last[k] << k)
        };
        assert_eq!(program.call::<Tensor<u64>>("f", (&x,))?, Tensor::from_fn([columns], column));
    }
    Ok(())
}

#[test]
fn channels_are_separated_and_interleaved_by_every_candidate() -> Outcome {
    macro_rules! check {
        ($($elem:ident),*) => {$(
            for (channels, candidate) in (2..=4).flat_map(|channels| (0..8).map(move |candidate| (channels, candidate))) {
                let program = Program::parse(&format!(
                    "#[morok(schedule = \"v1 candidate={candidate}\")]
                    fn f<N>(x: &Tensor<{0}, N, {channels}>) -> Tensor<{0}, N, {channels}> {{
                        tensor(|i, c| x[[i, {channels} - 1 - c]].max(x[[i, 0]]))
                    }}",
                    stringify!($elem)
                ))?;
                let x = Tensor::from_fn([131, channels], |[i, c]| ((i * 37 + c * 101) % 251) as i8 as $elem);
                let want = Tensor::from_fn([131, channels], |[i, c]| x[[i, channels - 1 - c]].max(x[[i, 0]]));
                assert_eq!(program.call::<Tensor<$elem>>("f", (&x,))?, want, "{channels} channels, candidate {candidate}");
            }
        )*};
    }
    let Some(_turn) = turn() else { return Ok(()) };
    check!(u8, i8, i16, f32, i64);
    Ok(())
}

#[test]
fn stores_past_the_caches_may_have_any_alignment() -> Outcome {
    let Some(_turn) = turn() else { return Ok(()) };
    let program = Program::parse(
        r#"#[morok(schedule = "v1 bypass=on")]
        fn f<N>(y: &mut Tensor<f32, N>, x: &Tensor<f32, N>) { *y = x * 3.0; }"#,
    )?;
    let x = whole(LONG);
    for start in 1..=8 {
        let (mut memory, mut want) = (vec![7.0; LONG + 9], vec![7.0; LONG + 9]);
        want.splice(start..start + LONG, x.iter().map(|x| x * 3.0));
        program.call::<()>("f", (&mut memory[start..][..LONG], &x))?;
        assert_eq!(memory, want);
    }
    Ok(())
}
