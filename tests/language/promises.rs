//! What is promised of rounding, of long sums, and of results on any number of threads.

use morok::kernel;

use crate::support::*;

#[test]
fn arithmetic_is_not_rearranged() -> Outcome {
    let values = [0.0, -0.0, 1.0, 0.1, 1e-45, 3e38, 16_777_216.0, f32::INFINITY, f32::NAN];
    let same = std::hint::black_box::<f32>;
    table! {
        |a: f32, b: f32| all_pairs(&values), fixed = [[47]], assert_same_value;
        plus_zero: f32 = a + 0.0 => a + 0.0;
        from_zero: f32 = 0.0 - a => 0.0 - a;
        minus_itself: f32 = a - a => a - same(a);
        over_itself: f32 = a / a => a / same(a);
        equals_itself: bool = a == a => !a.is_nan();
        not_less: bool = !(a < b) => a >= b || a.is_nan() || b.is_nan();
        there_and_back: f32 = (a + b) - b => (a + b) - b;
        constants: f32 = (a + 1.0) + 1.0 => (a + 1.0) + 1.0;
        scaled: f32 = (a * 4.0) * 0.25 => (a * 4.0) * 0.25;
        tenth: f32 = a / 10.0 => a / 10.0;
        root: f32 = a.sqrt() * a.sqrt() => a.sqrt() * a.sqrt();
        through_integers: f32 = a as i32 as f32 => a as i32 as f32;
    }
    Ok(())
}

#[test]
fn no_product_fuses_with_an_addition_outside_a_sum() -> Outcome {
    macro_rules! products {
        ($($elem:ty),+) => {$(
            let values: Vec<$elem> = noise::<$elem>([6], 1).iter().map(|x| x / 3.0).collect();
            table! {
                |a: $elem, b: $elem| all_pairs(&values), fixed = [[47]], assert_same_value;
                difference: $elem = a * b - (b + 0.0) * (a + 0.0) => 0.0;
                onto: $elem = a + b * 0.7 => a + b * 0.7;
                horner: $elem = (a * b + 0.3) * b - a => (a * b + 0.3) * b - a;
                quotient: $elem = a / 4.0 * b + b => a / 4.0 * b + b;
                square: $elem = a.powi(2) - b => a * a - b;
                asked: $elem = a.mul_add(b, -(a * b)) => a.mul_add(b, -(a * b));
            }
        )+};
    }
    products!(f32, f64);
    kernel!(
        fn in_order<N>(a: &Tensor<f32, N>, b: &Tensor<f32, N>) -> (f32, Tensor<f32, N>) {
            (fold(N, 0.0, |total, k| total + a[k] * b[k]), scan([N], || 0.0, |level, k| 0.9 * level + a[k]))
        }
    );
    let (a, b) = (noise::<f32>([47], 2), noise::<f32>([47], 3));
    let total = (0..47).fold(0.0, |total, k| total + a[k] * b[k]);
    let levels = a.iter().scan(0.0, |level, a| {
        *level = 0.9 * *level + a;
        Some(*level)
    });
    assert_eq!(in_order(&a, &b)?, (total, vector(levels)));
    Ok(())
}

#[test]
fn halves_round_only_where_they_are_stored_or_cast() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47]],
        more = [],
        fn rounding(
            x: &Tensor<f16, N>,
            y: &mut Tensor<f16, N>,
        ) -> (Tensor<f16, N>, Tensor<f16, N>, Tensor<f16, N>, Tensor<f16, N>, Tensor<f32, N>) {
            let odd = x + 1.0;
            *y = odd;
            (odd - x, odd as f16 - x, odd.contiguous() - x, y - x, odd as f32)
        },
        {
            let full = |value: f64| Tensor::full([N], f16::of(value));
            let expected = (full(1.0), full(0.0), full(0.0), full(0.0), Tensor::full([N], 2049.0));
            assert_eq!(rounding(&full(2048.0), &mut full(0.0))?, expected);
        }
    );
    Ok(())
}

#[test]
fn halves_accumulate_in_f32() -> Outcome {
    kernel!(
        fn sums<N>(
            a: &Tensor<f16, N>,
            b: &Tensor<bf16, N, 3>,
        ) -> (f16, f16, f16, Tensor<bf16, 3>, Tensor<f16, N>) {
            (a.sum(), (a * 100.0).mean(), fold(N, 0.0, |total, k| total + a[k]), b.sum_axis(0), a.cumsum(0))
        }
    );
    let (a, b) = (Tensor::full([4096], f16::ONE), Tensor::full([4096, 3], bf16::ONE));
    let counts = vector((1..=4096).map(|n| f16::of(n.into())));
    let expected =
        (f16::of(4096.0), f16::of(100.0), f16::of(4096.0), Tensor::full([3], bf16::of(4096.0)), counts);
    assert_eq!(sums(&a, &b)?, expected);
    Ok(())
}

#[test]
fn two_to_the_25_ones_sum_exactly_along_any_axis() -> Outcome {
    kernel!(
        fn whole_sum<N>(x: &Tensor<f32, N>) -> f32 {
            x.sum()
        }
        fn along_rows<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M> {
            x.sum_axis(1)
        }
        fn along_columns<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, N> {
            x.sum_axis(0)
        }
        #[morok(threads = 1)]
        fn fixed(x: &Tensor<f32, 33554432, 1>) -> Tensor<f32, 1> {
            x.sum_axis(0)
        }
    );
    if too_slow("sums of 2^25 ones") {
        return Ok(());
    }
    let (count, sum) = (1 << 25, 33_554_432.0);
    let ones = vec![1.0_f32; 2 * count];
    let view = |shape: [usize; 2]| morok::View::from_slice(shape, &ones[..shape[0] * shape[1]]);
    assert_eq!(whole_sum(&ones[..count])?, sum);
    assert_eq!(along_rows(&view([2, count])?)?, vector([sum; 2]));
    assert_eq!(along_columns(&view([count, 2])?)?, vector([sum; 2]));
    assert_eq!(fixed(&view([count, 1])?)?, vector([sum]));
    Ok(())
}

#[test]
fn the_number_of_threads_changes_no_bit() -> Outcome {
    kernel!(
        fn mixture<M, N>(x: &Tensor<f32, M, N>) -> (f32, Tensor<f32, N>, Tensor<f32, N, N>, Tensor<f32, 7>) {
            (x.sum(), x.sum_axis(0), x.t().matmul(x), scatter_add([7], |i, j| ([(i + j) % 7], x[[i, j]])))
        }
    );
    let x = noise::<f32>([shrunk(40_009, 301), 9], 0);
    let alone = on_threads(1, || mixture(&x))?;
    assert_close(&vector([alone.0]), &vector([x.iter().map(|x| x.real()).sum()]), 1e-3);
    for threads in [2, 5] {
        assert_eq!(on_threads(threads, || mixture(&x))?, alone);
    }
    Ok(())
}

#[test]
fn a_scatter_of_floats_keeps_each_place_to_its_own_scale() -> Outcome {
    morok::kernel! {
        fn gathered<N>(bin: &Tensor<u8, N>, x: &Tensor<f64, N>) -> Tensor<f64, 12> {
            scatter_add([12], |n| ([bin[n]], x[n]))
        }
    }
    let (least, infinity) = (f64::from_bits(1), f64::INFINITY);
    let places: [(&[f64], f64); 12] = [
        (&[], 0.0),
        (&[-0.1], -0.1),
        (&[least, 2.0 * least, -8.0 * least], -5.0 * least),
        (&[f64::MAX], f64::MAX),
        (&[f64::MIN, f64::MIN], -infinity),
        (&[4e15, 1.0, -3.0], 4e15 - 2.0),
        (&[1e-300, 1e-300], 2e-300),
        (&[1.5, -1.5, -0.0], 0.0),
        (&[infinity, -1e300, infinity], infinity),
        (&[7.0, -infinity], -infinity),
        (&[infinity, 1.0, -infinity], f64::NAN),
        (&[f64::NAN, 1.0], f64::NAN),
    ];
    let terms = places.iter().zip(0..).flat_map(|(place, bin)| place.0.iter().map(move |&term| (bin, term)));
    let (bins, terms): (Vec<u8>, Vec<f64>) = terms.unzip();
    assert_same(&gathered(&bins, &terms)?, &vector(places.map(|place| place.1)));
    Ok(())
}

#[test]
fn a_scatter_of_floats_gives_the_same_bits_each_time() -> Outcome {
    morok::kernel! {
        fn gathered<N>(x: &Tensor<f64, N>, bins: usize) -> Tensor<f64, bins> {
            scatter_add([bins], [N], |n| ([n % bins], x[n]))
        }
    }
    let x = vector((0..shrunk(400_000, 900)).map(|n| (n as f64).sin() * 10f64.powi(n as i32 % 7)));
    for bins in [3, 5001] {
        let first = gathered(&x, bins)?;
        let sums = Tensor::from_fn([bins], |[bin]| x.iter().skip(bin).step_by(bins).sum());
        assert_close(&first, &sums, 1e-8);
        for _ in 0..3 {
            assert_same(&gathered(&x, bins)?, &first);
        }
    }
    Ok(())
}
