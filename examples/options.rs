//! Option prices for many strikes at once: European ones by Black and Scholes's formula, and American puts on
//! a binomial tree that is rolled back in place.
//!
//! `cargo run --release --example options` prints a table.

use morok::{Error, Tensor, kernel};

kernel! {
    /// The standard normal distribution function. It is written for a scalar and applies to tensors.
    #[morok(helper)]
    fn normal(x: f64) -> f64 {
        0.5 * (-x * std::f64::consts::FRAC_1_SQRT_2).erfc()
    }

    /// The prices of the calls and of the puts.
    fn european<K>(
        strike: &Tensor<f64, K>,
        spot: f64,
        rate: f64,
        volatility: f64,
        years: f64,
    ) -> (Tensor<f64, K>, Tensor<f64, K>) {
        let (discounted, spread) = (strike * (-rate * years).exp(), volatility * years.sqrt());
        let d1 = (spot / discounted).ln() / spread + 0.5 * spread;
        let call = spot * normal(d1) - discounted * normal(d1 - spread);
        (call, call + discounted - spot)
    }

    /// Goes back one level of the tree, to the one with `nodes` nodes: at each, hold the put or exercise it.
    /// A move multiplies or divides the price by e^`jump`; `up` and `down` are its discounted chances.
    fn roll_back<L, K>(
        value: &mut Tensor<f64, L, K>,
        strike: &Tensor<f64, K>,
        nodes: usize,
        spot: f64,
        jump: f64,
        up: f64,
        down: f64,
    ) {
        let price = tensor([nodes], |i| spot * (jump * (2 * i + 1 - nodes) as f64).exp());
        let hold = down * value[..nodes] + up * value[1..=nodes];
        value[..nodes] = hold.max(strike - price.unsqueeze(1));
    }
}

const SPOT: f64 = 100.0;
const RATE: f64 = 0.05;
const VOLATILITY: f64 = 0.2;
const YEARS: f64 = 1.0;

fn american_puts(strikes: &[f64], steps: usize) -> Result<Vec<f64>, Error> {
    let step = YEARS / steps as f64;
    let (jump, discount) = (VOLATILITY * step.sqrt(), (-RATE * step).exp());
    let up = (1.0 - discount * (-jump).exp()) / (2.0 * jump.sinh());
    // Holding beyond expiry is worth nothing, so the first roll leaves the payoffs.
    let mut value = Tensor::<f64>::zeros([steps + 2, strikes.len()]);
    for nodes in (1..=steps + 1).rev() {
        roll_back(&mut value, strikes, nodes, SPOT, jump, up, discount - up)?;
    }
    Ok(value.as_slice()[..strikes.len()].to_vec())
}

fn main() -> Result<(), Error> {
    let strikes: Vec<f64> = (0..16).map(|n| 65.0 + 5.0 * f64::from(n)).collect();
    let (calls, puts) = european(&strikes, SPOT, RATE, VOLATILITY, YEARS)?;
    let american = american_puts(&strikes, 2000)?;
    println!("spot {SPOT}, rate {RATE}, volatility {VOLATILITY}, years {YEARS}\n");
    println!("strike  European call  European put  American put");
    for (k, strike) in strikes.iter().enumerate() {
        println!("{strike:6} {:14.4} {:13.4} {:13.4}", calls[[k]], puts[[k]], american[k]);
    }
    Ok(())
}

#[test]
fn european_prices_are_expected_payoffs() {
    let strikes = [60.0, 85.0, 100.0, 110.0, 150.0];
    let (calls, puts) = european(&strikes, SPOT, RATE, VOLATILITY, YEARS).unwrap();
    // The midpoint rule, over ten standard deviations each way.
    let worth = |payoff: &dyn Fn(f64) -> f64| {
        let term = |z: f64| {
            let growth = (RATE - VOLATILITY * VOLATILITY / 2.0) * YEARS + VOLATILITY * YEARS.sqrt() * z;
            payoff(SPOT * growth.exp()).max(0.0) * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt()
        };
        (-10_000..10_000).map(|n| 1e-3 * term(1e-3 * (f64::from(n) + 0.5))).sum::<f64>()
            * (-RATE * YEARS).exp()
    };
    for (k, strike) in strikes.into_iter().enumerate() {
        assert!((calls[[k]] - worth(&|price| price - strike)).abs() < 1e-6);
        assert!((puts[[k]] - worth(&|price| strike - price)).abs() < 1e-6);
    }
}

#[test]
fn american_puts_agree_with_a_recursive_tree() {
    const STEPS: usize = 11;
    fn put(price: f64, strike: f64, steps_left: usize) -> f64 {
        let step = YEARS / STEPS as f64;
        let (factor, growth) = ((VOLATILITY * step.sqrt()).exp(), (RATE * step).exp());
        let chance = (growth - 1.0 / factor) / (factor - 1.0 / factor);
        let later = |price| steps_left.checked_sub(1).map_or(0.0, |left| put(price, strike, left));
        (strike - price)
            .max((chance * later(price * factor) + (1.0 - chance) * later(price / factor)) / growth)
    }
    let strikes = [60.0, 85.0, 100.0, 110.0, 150.0];
    for (got, strike) in american_puts(&strikes, STEPS).unwrap().into_iter().zip(strikes) {
        assert!((got - put(SPOT, strike, STEPS)).abs() < 1e-10, "{got} at {strike}");
    }
}
