//! Symbolic sizes: integer polynomials over a function's variables, in a canonical form.

/// The longest axis. The room above it lets index arithmetic be proved free of overflow.
pub const MAX_SIZE: i64 = 1 << 48;

/// A factor that polynomial arithmetic cannot look into.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// This integer entry of [`Function::vars`](super::Function::vars).
    Var(usize),
    /// A truncating quotient.
    Div(Size, Size),
    /// The remainder of a truncating division.
    Rem(Size, Size),
    /// The lesser of two.
    Min(Size, Size),
}

/// A sum of products. Equal polynomials are equal values.
///
/// Arithmetic gives `None` when a coefficient overflows, a divisor is the constant zero, or the result is
/// too large a formula to be a size.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Size {
    /// Sorted by product, with no zero coefficient. The constant is the empty product.
    terms: Vec<(Vec<Atom>, i64)>,
}

/// The most atoms, nested ones included, that a size may mention.
const MAX_ATOMS: usize = 256;

impl Size {
    /// See [`Self::is_positive`].
    pub const SIGN_LIMIT: i64 = 4 * MAX_SIZE;

    /// A size known to the macro.
    pub fn constant(value: i64) -> Self {
        Self { terms: if value == 0 { Vec::new() } else { vec![(Vec::new(), value)] } }
    }

    /// The value of a variable.
    pub fn var(var: usize) -> Self {
        Self { terms: vec![(vec![Atom::Var(var)], 1)] }
    }

    /// The sum of these products, each with its coefficient.
    pub fn from_terms(mut unsorted: Vec<(Vec<Atom>, i64)>) -> Option<Self> {
        unsorted.iter_mut().for_each(|(atoms, _)| atoms.sort());
        unsorted.sort();
        let mut terms: Vec<(Vec<Atom>, i64)> = Vec::new();
        for (atoms, coefficient) in unsorted {
            match terms.last_mut() {
                Some(last) if last.0 == atoms => last.1 = last.1.checked_add(coefficient)?,
                _ => terms.push((atoms, coefficient)),
            }
        }
        terms.retain(|term| term.1 != 0);
        Some(Self { terms }).filter(|size| size.atoms() <= MAX_ATOMS)
    }

    /// The products, each with its coefficient.
    pub fn terms(&self) -> &[(Vec<Atom>, i64)] {
        &self.terms
    }

    /// The value, if the macro knows it.
    pub fn as_constant(&self) -> Option<i64> {
        match &self.terms[..] {
            [] => Some(0),
            [(atoms, value)] if atoms.is_empty() => Some(*value),
            _ => None,
        }
    }

    /// `self + other`.
    pub fn checked_add(&self, other: &Self) -> Option<Self> {
        Self::from_terms([&self.terms[..], &other.terms[..]].concat())
    }

    /// `self - other`.
    pub fn checked_sub(&self, other: &Self) -> Option<Self> {
        self.checked_add(&other.checked_mul(&Self::constant(-1))?)
    }

    /// `self * other`.
    pub fn checked_mul(&self, other: &Self) -> Option<Self> {
        let mut terms = Vec::new();
        for (left, a) in &self.terms {
            for (right, b) in &other.terms {
                terms.push(([&left[..], &right[..]].concat(), a.checked_mul(*b)?));
            }
        }
        Self::from_terms(terms)
    }

    /// `self / other`, truncating.
    pub fn checked_div(&self, other: &Self) -> Option<Self> {
        match (self.as_constant(), other.as_constant()) {
            (_, Some(0)) => None,
            (Some(a), Some(b)) => a.checked_div(b).map(Self::constant),
            (_, Some(b)) if self.is_multiple_of(b) => Self::from_terms(
                self.terms
                    .iter()
                    .map(|(atoms, a)| Some((atoms.clone(), a.checked_div(b)?)))
                    .collect::<Option<_>>()?,
            ),
            _ => Self::from_terms(vec![(vec![Atom::Div(self.clone(), other.clone())], 1)]),
        }
    }

    /// 1 if it is positive and else 0, for a size whose magnitude is below [`Self::SIGN_LIMIT`].
    pub fn is_positive(&self) -> Option<Self> {
        self.checked_add(&Self::constant(Self::SIGN_LIMIT - 1))?
            .checked_div(&Self::constant(Self::SIGN_LIMIT))
    }

    /// What it is if every factor that [`Self::is_positive`] has made is 1.
    pub fn without_signs(&self) -> Option<Self> {
        let is_sign =
            |atom: &Atom| matches!(atom, Atom::Div(_, by) if by.as_constant() == Some(Self::SIGN_LIMIT));
        let mut terms = self.terms.clone();
        terms.iter_mut().for_each(|term| term.0.retain(|atom| !is_sign(atom)));
        Self::from_terms(terms)
    }

    /// `self % other`.
    pub fn checked_rem(&self, other: &Self) -> Option<Self> {
        match (self.as_constant(), other.as_constant()) {
            (_, Some(0)) => None,
            (Some(a), Some(b)) => Some(Self::constant(a.wrapping_rem(b))),
            (_, Some(b)) if self.is_multiple_of(b) => Some(Self::constant(0)),
            _ => Self::from_terms(vec![(vec![Atom::Rem(self.clone(), other.clone())], 1)]),
        }
    }

    /// The lesser of two.
    pub fn checked_min(&self, other: &Self) -> Option<Self> {
        match self.checked_sub(other)?.as_constant() {
            Some(gap) => Some(if gap < 0 { self } else { other }.clone()),
            None => {
                Self::from_terms(vec![(vec![Atom::Min(self.max(other).clone(), self.min(other).clone())], 1)])
            }
        }
    }

    /// The value for these variables, or `None` on overflow or division by zero.
    ///
    /// The terms of each sign are added apart, so that a value means that they overflow in no order. Compiled code
    /// has an order of its own, and the sums that size its memory saturate.
    pub fn evaluate(&self, vars: &[u64]) -> Option<i64> {
        let (mut below, mut above) = (0i64, 0i64);
        for (atoms, coefficient) in &self.terms {
            let mut product = *coefficient;
            for atom in atoms {
                product = product.checked_mul(match atom {
                    Atom::Var(var) => vars[*var] as i64,
                    Atom::Div(a, b) => a.evaluate(vars)?.checked_div(b.evaluate(vars)?)?,
                    Atom::Rem(a, b) => a.evaluate(vars)?.checked_rem(b.evaluate(vars)?)?,
                    Atom::Min(a, b) => a.evaluate(vars)?.min(b.evaluate(vars)?),
                })?;
            }
            let total = if product < 0 { &mut below } else { &mut above };
            *total = total.checked_add(product)?;
        }
        Some(below + above)
    }

    fn is_multiple_of(&self, divisor: i64) -> bool {
        self.terms.iter().all(|term| term.1.wrapping_rem(divisor) == 0)
    }

    /// The atoms that it mentions, nested ones included.
    pub(super) fn atoms(&self) -> usize {
        let count = |atom: &Atom| match atom {
            Atom::Var(_) => 1,
            Atom::Div(a, b) | Atom::Rem(a, b) | Atom::Min(a, b) => 1 + a.atoms() + b.atoms(),
        };
        self.terms.iter().flat_map(|term| &term.0).map(count).sum()
    }
}
