//! Division by a constant as a product and a shift, for each divisor and each bound on the dividend.

use morok_core::ir::{DType, Ir, Op, OpSet};
use morok_core::rewrite::{Direction, rewrite, strength};
use morok_core::scalar::{Alu, Elem};

use crate::meaning::{Meaning, key};
use crate::values::{self, REACH};

/// Checks `x / divisor` and `x % divisor` for `x` in `0..=max`. Gives the multiplier and the shift, unless the division
/// stays.
///
/// The error of a multiplier that is rounded up grows with `x`, and shows first just below a multiple of the divisor.
/// So the last such `x`, and `max` itself, decide.
fn check(elem: Elem, divisor: i64, max: i64) -> Option<(u64, u32)> {
    let mut ir = Ir::default();
    let x = ir.node(Op::Var(0, max), DType::value(elem), &[]);
    let [quotient, remainder] = [ir.div(x, divisor), ir.rem(x, divisor)]
        .map(|before| rewrite(&mut ir, before, &[strength::RULES], Direction::TopDown));
    let mut meanings = [quotient, remainder].map(|root| Meaning::new(&ir, root));
    let multiple = max / divisor * divisor;
    for value in [0, divisor.min(max), (multiple - 1).max(0), multiple, max] {
        let got = meanings.each_mut().map(|meaning| meaning.run(&[(key(&ir, x), value.into())], 0) as i64);
        assert_eq!(got, [value / divisor, value % divisor], "{value} by {divisor} in {elem} up to {max}");
    }
    let constant = |alu: Alu| ir.as_int(ir[*ir.find(quotient, OpSet::alus(&[alu])).first()?].src[1]);
    let multiplier = constant(Alu::Mul).or(constant(Alu::Shl).map(|count| 1 << count)).unwrap_or(1);
    Some((multiplier as u64, constant(Alu::Shr)? as u32))
}

fn check_every_dividend(elem: Elem, divisor: i64, max: i64) {
    let (multiplier, shift) = check(elem, divisor, max).expect("a short division is a product");
    let mut x = 0;
    while x <= max as u64 {
        assert!((x * multiplier) >> shift == x / divisor as u64, "{x} / {divisor} in {elem} up to {max}");
        x += 1;
    }
}

#[test]
fn short_divisions_are_exact_for_every_dividend() {
    let far = (*REACH * *REACH * 4).min(255) as i64;
    for divisor in 2..=far {
        (1..=far).chain([255]).for_each(|max| check_every_dividend(Elem::U8, divisor, max));
        check_every_dividend(Elem::U16, divisor, u16::MAX.into());
        check_every_dividend(Elem::I16, divisor, i16::MAX.into());
    }
}

#[test]
fn long_divisions_are_exact_where_they_would_first_be_wrong() {
    let near_powers = || {
        (3..=33)
            .step_by(if *REACH == 2 { 7 } else { 1 })
            .flat_map(|bits| [-1, 0, 1].map(|by| (1 << bits) + by))
    };
    let divisors = values::distinct((2..=*REACH * *REACH).chain([641, 1000, 6_700_417]).chain(near_powers()));
    for divisor in divisors {
        for max in near_powers().chain([u32::MAX.into(), i64::MAX.into()]) {
            let fitting = [Elem::I32, Elem::U32, Elem::I64]
                .into_iter()
                .find(|elem| elem.int_range().1 >= max.max(divisor));
            let magic = check(fitting.unwrap(), divisor as i64, max as i64);
            assert!(
                magic.is_some() || max > 1 << 31 || divisor > max,
                "a division by {divisor} up to {max} stays"
            );
        }
    }
}

/// Checks every kind of division of these dividends, by the rules for a CPU.
fn check_high_product(elem: Elem, divisor: i128, max: i64, dividends: impl Iterator<Item = i128>) {
    let (mut ir, alus) = (Ir::default(), [Alu::Div, Alu::Rem, Alu::DivEuclid, Alu::RemEuclid]);
    let x = ir.node(Op::Var(0, max), DType::value(elem), &[]);
    let roots = alus.map(|alu| {
        let before = ir.with_integer(alu, x, divisor as i64);
        rewrite(&mut ir, before, &[strength::CPU_RULES, strength::RULES], Direction::TopDown)
    });
    assert!(
        roots.iter().all(|&root| !ir.reaches(root, OpSet::alus(&alus))),
        "a division of {elem} by {divisor} stays"
    );
    let mut meanings = roots.map(|root| Meaning::new(&ir, root));
    for value in dividends.filter(|value| (ir[x].min..=ir[x].max).contains(value)) {
        let got = meanings.each_mut().map(|meaning| meaning.run(&[(key(&ir, x), value)], 0));
        let want = [value / divisor, value % divisor, value.div_euclid(divisor), value.rem_euclid(divisor)];
        assert_eq!(got, want, "{value} by {divisor} in {elem}");
    }
}

#[test]
fn high_products_divide_every_type_with_either_sign() {
    for elem in Elem::ALL.into_iter().filter(|elem| elem.is_int()) {
        let (least, greatest) = elem.int_range();
        let near_powers = (3..elem.bits()).step_by(4).flat_map(|bits| [-1, 1].map(|by| (1 << bits) + by));
        for divisor in (2..=*REACH * *REACH).chain([641, greatest / 2, greatest]).chain(near_powers) {
            for max in [0, greatest / 3].into_iter().filter(|_| divisor <= greatest.min(i64::MAX.into())) {
                // Errors show first beside the furthest multiples.
                let multiples =
                    [least, -divisor, 0, divisor, max, greatest].map(|end| end / divisor * divisor);
                let edges =
                    multiples.into_iter().chain([least, max, greatest]).flat_map(|at| at - 1..=at + 1);
                check_high_product(elem, divisor, max as i64, edges.chain(-128..256));
            }
        }
    }
}
