//! The arithmetic of requirements. Functions on plain arrays inline it, so that constant ones cost nothing.

use morok_core::graph::MAX_SIZE;

/// The value of a size, or `None` after an overflow or a division by zero, which fails every test.
#[derive(Clone, Copy)]
pub struct Value(pub Option<i64>);

macro_rules! operations {
    ($($name:ident: $checked:ident),*) => {$(
        #[doc = concat!("As `i64::", stringify!($checked), "`.")]
        #[inline(always)]
        pub const fn $name(self, other: Self) -> Self {
            Self(if let (Some(a), Some(b)) = (self.0, other.0) { a.$checked(b) } else { None })
        }
    )*};
}

macro_rules! comparisons {
    ($($name:ident: $operator:tt),*) => {$(
        #[doc = concat!("Whether `self ", stringify!($operator), " other`.")]
        #[inline(always)]
        pub const fn $name(self, other: Self) -> bool {
            matches!((self.0, other.0), (Some(a), Some(b)) if a $operator b)
        }
    )*};
}

impl Value {
    /// A constant.
    #[inline(always)]
    pub const fn of(value: i64) -> Self {
        Self(Some(value))
    }

    /// An integer variable.
    #[inline(always)]
    pub const fn var(bits: u64) -> Self {
        Self::of(bits as i64)
    }

    /// The length of a plain array. In brackets, a length that the user wrote in braces raises no lint.
    #[inline(always)]
    pub const fn length([length]: [usize; 1]) -> Self {
        Self::var(length as u64)
    }

    /// The sum of the terms of a size. As in `Size::evaluate`, those of each sign are added apart.
    #[inline(always)]
    pub fn sum<const N: usize>(terms: [Self; N]) -> Self {
        let (mut below, mut above) = (Self::of(0), Self::of(0));
        for term in terms {
            let total = if term.is_natural() { &mut above } else { &mut below };
            *total = total.plus(term);
        }
        below.plus(above)
    }

    operations!(plus: checked_add, times: checked_mul, over: checked_div, modulo: checked_rem);

    /// The lesser of two.
    #[must_use]
    pub const fn least(self, other: Self) -> Self {
        match (self.0, other.0) {
            (Some(a), Some(b)) => Self(Some(if a < b { a } else { b })),
            _ => Self(None),
        }
    }
    comparisons!(equals: ==, is_below: <, is_at_most: <=);

    /// Whether a `usize` variable fits an `i64`.
    #[inline(always)]
    pub const fn is_natural(self) -> bool {
        Self::of(0).is_at_most(self)
    }

    /// Whether an axis can be this long.
    #[inline(always)]
    pub const fn is_extent(self) -> bool {
        self.is_natural() && self.is_at_most(Self::of(MAX_SIZE))
    }

    /// Whether a loop of this extent has no iterations.
    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.is_at_most(Self::of(0))
    }
}
