//! What each reduction gives.

use crate::scalar::{Alu, Elem, Reducer, Scalar};

/// Combines the terms in order.
pub(super) fn reduce(reducer: Reducer, elem: Elem, terms: impl Iterator<Item = Scalar>) -> Scalar {
    let (identity, alu) = match reducer {
        Reducer::Sum => (Scalar::zero(elem), Alu::Add),
        Reducer::Prod => (Scalar::one(elem), Alu::Mul),
        Reducer::Max if elem == Elem::Bool => (Scalar::bool(false), Alu::Or),
        Reducer::Min if elem == Elem::Bool => (Scalar::bool(true), Alu::And),
        Reducer::Max => (Scalar::lowest(elem), if elem.is_float() { Alu::Maximum } else { Alu::Max }),
        Reducer::Min => (Scalar::highest(elem), if elem.is_float() { Alu::Minimum } else { Alu::Min }),
        Reducer::ArgMax | Reducer::ArgMin => {
            let less = |a: Scalar, b: Scalar| {
                if a.elem.is_float() { a.as_float() < b.as_float() } else { a.as_int() < b.as_int() }
            };
            let is_nan = |a: Scalar| a.as_float().is_nan();
            let best = terms.enumerate().reduce(|best, next| {
                let beats =
                    if reducer == Reducer::ArgMax { less(best.1, next.1) } else { less(next.1, best.1) };
                if beats || (is_nan(next.1) && !is_nan(best.1)) { next } else { best }
            });
            return Scalar::int(elem, best.map_or(0, |best| best.0 as i128));
        }
    };
    terms.fold(identity, |total, term| alu.apply(&[total, term]))
}
