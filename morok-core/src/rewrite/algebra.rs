//! The index algebra. Indices do not wrap, `/` and `%` truncate, and bounds prove every side condition.

use super::{Poly, Rule};
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem};

const SUMS: OpSet = OpSet::alus(&[Alu::Add, Alu::Sub, Alu::Mul, Alu::Neg]);
const DIV_REM: OpSet = OpSet::alus(&[Alu::Div, Alu::Rem]);
const LIFTED: OpSet = SUMS
    .union(DIV_REM)
    .union(OpSet::alus(&[Alu::DivEuclid, Alu::RemEuclid, Alu::Min, Alu::Max, Alu::Select]))
    .union(OpSet::alus(&[Alu::Abs, Alu::Lt, Alu::Le, Alu::Eq, Alu::Ne]));

pub(super) const RULES: &[Rule] = &[
    Rule::new("i64-as-index", LIFTED, i64_as_index),
    Rule::new("normal-form", SUMS, normal_form),
    Rule::new(
        "euclid-of-non-negative",
        OpSet::alus(&[Alu::DivEuclid, Alu::RemEuclid]),
        euclid_of_non_negative,
    ),
    Rule::new("one-quotient", DIV_REM, one_quotient),
    Rule::new("div-of-div", OpSet::alus(&[Alu::Div]), div_of_div),
    Rule::new("rem-inside-rem", OpSet::alus(&[Alu::Rem]), rem_inside_rem),
    Rule::new("multiples-leave", DIV_REM, multiples_leave),
    Rule::new("common-factor", DIV_REM, common_factor),
    Rule::new("row-and-column", DIV_REM, row_and_column),
    Rule::new("at-most-as-less", OpSet::alus(&[Alu::Le]), at_most_as_less),
    Rule::new("not-less", OpSet::alus(&[Alu::Not]), not_less),
    Rule::new("less-normal-form", OpSet::alus(&[Alu::Lt]), less_normal_form),
    Rule::new("quotient-less", OpSet::alus(&[Alu::Lt]), quotient_less),
];

/// The operands of a binary operation on scalar indices.
fn operands(ir: &Ir, id: Id) -> Option<(Id, Id)> {
    let src = &ir[id].src;
    let dtype = ir[src[0]].dtype;
    if dtype.is_index() && dtype.lanes == 1 { Some((src[0], src[src.len() - 1])) } else { None }
}

/// The dividend and the divisor, if that is a positive constant, and whether the node is the quotient.
fn division(ir: &Ir, id: Id) -> Option<(Id, i64, bool)> {
    let (x, divisor) = operands(ir, id)?;
    Some((x, ir.as_int(divisor).filter(|&c| c > 0)?, matches!(ir[id].op, Op::Alu(Alu::Div))))
}

/// `i64` or `u64` arithmetic on indices is index arithmetic, if it cannot wrap.
fn i64_as_index(ir: &mut Ir, id: Id) -> Option<Id> {
    let Op::Alu(alu) = ir[id].op else { return None };
    let last = ir[id].src[alu.arity() - 1];
    let elem = [Elem::I64, Elem::U64].into_iter().find(|&elem| ir[last].dtype == DType::value(elem))?;
    let fits = |ir: &Ir, id: Id| ir.fits(id, Elem::I64) && ir.fits(id, elem);
    let (mut src, mut lifted) = (ir[id].src.to_vec(), false);
    for source in &mut src[usize::from(alu == Alu::Select)..] {
        *source = match ir[*source].op {
            _ if !fits(ir, *source) => return None,
            Op::Const(bits) => ir.int(bits as i64),
            Op::Cast if ir[ir[*source].src[0]].dtype.is_index() => {
                lifted = true;
                ir[*source].src[0]
            }
            _ => return None,
        };
    }
    let index = if alu == Alu::Abs {
        // The zero is for its bounds.
        let (negated, positive) = (ir.sub(0, src[0]), ir.max(src[0], 0));
        ir.max(positive, negated)
    } else {
        ir.alu(alu, &src)
    };
    (lifted && fits(ir, index)).then(|| ir.cast(index, ir[id].dtype))
}

/// Gathers like terms, and `(x/c)*c + x%c → x`, also scaled or within a sum.
fn normal_form(ir: &mut Ir, id: Id) -> Option<Id> {
    operands(ir, id)?;
    let mut poly = Poly::of(ir, id)?;
    if ir.reaches(id, OpSet::alus(&[Alu::Rem])) {
        for (product, coefficient) in poly.terms.clone() {
            if let Some((quotient_term, whole)) = matching_quotient(ir, &poly, product, coefficient) {
                poly.terms.retain(|term| term.0 != product && term.0 != quotient_term);
                let rest = poly.node(ir);
                return Some(ir.affine(whole, coefficient, rest));
            }
        }
    }
    Some(poly.node(ir))
}

/// For a term `k*m*(x%c)`: the product in the term `k*m*c*(x/c)`, if the sum has it, and `m*x`.
fn matching_quotient(ir: &mut Ir, poly: &Poly, product: Id, coefficient: i64) -> Option<(Id, Id)> {
    let atoms = Poly::atoms(ir, product);
    (0..atoms.len()).find_map(|at| {
        let (x, c) = ir.as_binary(atoms[at], Alu::Rem)?;
        let others = [&atoms[..at], &atoms[at + 1..]].concat();
        // The quotient may have been rewritten: `(y/a)/c` is `y/(a*c)`.
        let quotient = ir.div(x, c);
        let quotient = div_of_div(ir, quotient).unwrap_or(quotient);
        let scaled = ir.product(&[&others[..], &[quotient, c]].concat());
        let wanted = Poly::of(ir, scaled)?;
        let [(term, scale)] = wanted.terms[..] else { return None };
        (wanted.constant == 0 && poly.coefficient(term) == scale.checked_mul(coefficient)?)
            .then(|| (term, ir.product(&[&others[..], &[x]].concat())))
    })
}

/// The Euclidean operations are `/` and `%` when `x >= 0`.
fn euclid_of_non_negative(ir: &mut Ir, id: Id) -> Option<Id> {
    let (x, c) = (ir[id].src[0], ir[id].src[1]);
    let alu = if ir[id].op == Op::Alu(Alu::DivEuclid) { Alu::Div } else { Alu::Rem };
    (ir[id].dtype.is_int() && ir[x].min >= 0).then(|| ir.alu(alu, &[x, c]))
}

/// `x/c → q` and `x%c → x - q*c`, if every value of `x` has the quotient `q`.
fn one_quotient(ir: &mut Ir, id: Id) -> Option<Id> {
    let (x, c, is_div) = division(ir, id)?;
    let quotient =
        i64::try_from(ir[x].min / c as i128).ok().filter(|&q| q as i128 == ir[x].max / c as i128)?;
    Some(if is_div { ir.int(quotient) } else { ir.sub(x, quotient.checked_mul(c)?) })
}

/// `(x/a)/b → x/(a*b)`, and `(x/a + k)/b → (x + k*a)/(a*b)` for `x, k >= 0`.
fn div_of_div(ir: &mut Ir, id: Id) -> Option<Id> {
    let (inner, b, _) = division(ir, id)?;
    let (quotient, k) = match ir.as_binary(inner, Alu::Add) {
        Some((quotient, k)) => (quotient, ir.as_int(k).filter(|&k| k >= 0)?),
        None => (inner, 0),
    };
    ir.as_binary(quotient, Alu::Div)?;
    let (x, a, _) = division(ir, quotient).filter(|&(x, ..)| k == 0 || ir[x].min >= 0)?;
    let shifted = if k == 0 { x } else { ir.add(x, k.checked_mul(a)?) };
    (k == 0 || ir.fits(shifted, Elem::I64)).then_some(())?;
    Some(ir.div(shifted, a.checked_mul(b)?))
}

/// `(x%(k*c) + y)%c → (x + y)%c` for `x, y >= 0`.
fn rem_inside_rem(ir: &mut Ir, id: Id) -> Option<Id> {
    let (sum, c, _) = division(ir, id)?;
    let mut poly = Poly::of(ir, sum)?;
    let (at, x) = poly.terms.iter().enumerate().find_map(|(at, &(product, coefficient))| {
        let (x, modulus) = ir.as_binary(product, Alu::Rem)?;
        let modulus = ir.as_int(modulus)?;
        (coefficient == 1 && modulus > 0 && modulus % c == 0 && ir[x].min >= 0).then_some((at, x))
    })?;
    poly.terms.remove(at);
    let y = poly.node(ir);
    let whole = ir.add(x, y);
    (ir[y].min >= 0 && ir.fits(whole, Elem::I64)).then(|| ir.rem(whole, c))
}

/// `(k*c + y)/c → k + y/c` and `(k*c + y)%c → y%c`, if `y` and the dividend are not negative, or `y` is 0.
fn multiples_leave(ir: &mut Ir, id: Id) -> Option<Id> {
    let (x, c, is_div) = division(ir, id)?;
    let (mut k, mut y) = Poly::of(ir, x)?.split(c, |coefficient| coefficient % c == 0);
    // A constant that stays in `y` lets neighbouring quotients merge again, so it moves only with a term.
    if k.terms.is_empty() && is_div {
        return None;
    }
    (k.constant, y.constant) = (y.constant.div_euclid(c), y.constant.rem_euclid(c));
    let (k, y) = (k.node(ir), y.node(ir));
    // If `k` can be negative, `y` can exceed the dividend, and wrap where that does not.
    let cannot_wrap = ir[k].min >= 0 || ir.fits(y, Elem::I64);
    if y == x || !(ir.is_zero(y) || ir[y].min >= 0 && ir[x].min >= 0 && cannot_wrap) {
        return None;
    }
    let rest = ir.with_source(id, 0, y);
    Some(if is_div { ir.add(k, rest) } else { rest })
}

/// `(g*x + y)/(g*c) → x/c` and `(g*x + y)%(g*c) → g*(x%c) + y`, for `x >= 0` and `0 <= y < g`.
fn common_factor(ir: &mut Ir, id: Id) -> Option<Id> {
    let (dividend, divisor, is_div) = division(ir, id)?;
    let poly = Poly::of(ir, dividend)?;
    poly.terms.iter().find_map(|term| {
        let g = gcd(term.1.checked_abs()?, divisor);
        if g == 1 || g == divisor {
            return None;
        }
        let (mut x, mut y) = poly.split(g, |coefficient| coefficient % g == 0);
        (x.constant, y.constant) = (poly.constant.div_euclid(g), poly.constant.rem_euclid(g));
        let (x, y) = (x.node(ir), y.node(ir));
        (ir[x].min >= 0 && ir[y].min >= 0 && ir[y].max < g as i128).then(|| {
            if is_div {
                return ir.div(x, divisor / g);
            }
            let rest = ir.rem(x, divisor / g);
            ir.affine(rest, g, y)
        })
    })
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// `(q*n + r)/n → q` and `(q*n + r)%n → r`, for `q >= 0` and a range `r` whose extent is `n`.
fn row_and_column(ir: &mut Ir, id: Id) -> Option<Id> {
    let (x, n) = operands(ir, id)?;
    let mut poly = Poly::of(ir, x).filter(|poly| poly.constant == 0)?;
    let is_column = |&(r, scale): &(Id, i64)| scale == 1 && ir.axis(r).is_some() && ir.extent(r) == n;
    let (r, _) = poly.terms.remove(poly.terms.iter().position(is_column)?);
    let q = if poly.terms.is_empty() { ir.int(0) } else { poly.exact_quotient(ir, n)? };
    (ir[q].min >= 0).then(|| if ir[id].op == Op::Alu(Alu::Div) { q } else { r })
}

/// `a <= b → a < b + 1`.
fn at_most_as_less(ir: &mut Ir, id: Id) -> Option<Id> {
    let (a, b) = operands(ir, id)?;
    let above = ir.add(b, 1);
    ir.fits(above, Elem::I64).then(|| ir.lt(a, above))
}

/// `!(a < b) → b <= a` for indices.
fn not_less(ir: &mut Ir, id: Id) -> Option<Id> {
    let less = ir[id].src[0];
    ir.as_binary(less, Alu::Lt)?;
    let (a, b) = operands(ir, less)?;
    Some(ir.le(b, a))
}

/// Cancels like terms across `<`, leaves each side's coefficients positive, and puts the constant on the right.
/// `x*c < d → x < ceil(d/c)`.
fn less_normal_form(ir: &mut Ir, id: Id) -> Option<Id> {
    let (a, b) = operands(ir, id)?;
    let poly = Poly::difference(ir, a, b)?;
    let factor =
        poly.terms.iter().try_fold(0, |factor, term| Some(gcd(term.1.checked_abs()?, factor)))?.max(1);
    let left = poly.split(factor, |coefficient| coefficient > 0).0;
    let mut right = poly.split(-factor, |coefficient| coefficient < 0).0;
    right.constant = poly.constant.div_euclid(factor).checked_neg()?;
    let (left, right) = (left.node(ir), right.node(ir));
    (ir.fits(left, Elem::I64) && ir.fits(right, Elem::I64)).then(|| ir.lt(left, right))
}

/// `x/c < d → x < c*d` for `d > 0`.
fn quotient_less(ir: &mut Ir, id: Id) -> Option<Id> {
    let (quotient, d) = operands(ir, id)?;
    ir.as_binary(quotient, Alu::Div)?;
    let ((x, c, _), d) = (division(ir, quotient)?, ir.as_int(d).filter(|&d| d > 0)?);
    Some(ir.lt(x, c.checked_mul(d)?))
}
