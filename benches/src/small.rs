//! The 4×4 product on plain arrays, beside glam.

use crate::Result;
use glam::Mat4;
use harness::measure::{best_mean, check};
use harness::values::random;
use std::array::from_fn;
use std::hint::black_box;
use std::time::Duration;

pub const NAME: &str = "product_4x4";

/// The independent products of one call, few enough to stay in the first-level cache.
const PRODUCTS: usize = 64;

type Matrix = [[f32; 4]; 4];

/// The seconds of one product.
pub struct Small {
    pub ours: f64,
    pub glam: f64,
}

pub fn time(budget: Duration) -> Result<Small> {
    let mut values = random(24);
    let mut matrix = || from_fn(|_| from_fn(|_| values.next().unwrap_or_default()));
    let pairs = from_fn(|_| [matrix(), matrix()]);
    let ours = time_products(&pairs, |m| *m, kernels::product_4x4, |m| *m, budget)?;
    // glam reads our rows as its columns, which swaps the operands.
    let glam = time_products(&pairs, Mat4::from_cols_array_2d, |a, b| b * a, Mat4::to_cols_array_2d, budget)?;
    Ok(Small { ours, glam })
}

fn time_products<M: Copy + Default>(
    pairs: &[[Matrix; 2]; PRODUCTS],
    import: fn(&Matrix) -> M,
    multiply: impl Fn(&M, &M) -> M,
    export: fn(&M) -> Matrix,
    budget: Duration,
) -> Result<f64> {
    let operands = pairs.map(|pair| pair.each_ref().map(import));
    let run = |products: &mut [M; PRODUCTS]| {
        products.iter_mut().zip(black_box(&operands)).for_each(|(product, [a, b])| *product = multiply(a, b));
        black_box(products);
    };
    let mut products = [M::default(); PRODUCTS];
    run(&mut products);
    for ([a, b], product) in pairs.iter().zip(&products) {
        let expected = (0..16).map(|n| (0..4).map(|k| f64::from(a[n / 4][k]) * f64::from(b[k][n % 4])).sum());
        let got = export(product).into_iter().flatten().map(f64::from).collect();
        check(&[got], &[expected.collect()], 1e-5).map_err(|why| format!("{NAME} {why}"))?;
    }
    Ok(best_mean(budget, || run(&mut products)) / PRODUCTS as f64)
}
