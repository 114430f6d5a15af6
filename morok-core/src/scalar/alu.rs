//! The element-by-element operations and the reducers.

use super::Elem;

macro_rules! operations {
    ($($(#[$doc:meta])* $variant:ident $name:literal $arity:literal $cost:literal,)*) => {
        /// An operation on single elements, as the Rust operator or method of that name performs it in a
        /// release build. All are total: integers wrap, shift counts are masked, and an integer quotient or
        /// remainder by zero is 0 (a separate check reports it).
        ///
        /// Operands have one type unless a variant says otherwise, and it is never `f16` or `bf16`, except
        /// in the branches of `Select`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Alu {
            $(#[doc = concat!("`", $name, "`.")] $(#[$doc])* $variant,)*
        }

        impl Alu {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in printed graphs and IR.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The number of operands.
            pub const fn arity(self) -> usize {
                match self { $(Self::$variant => $arity,)* }
            }

            /// The rough price of the operation, in floating-point additions.
            pub const fn cost(self) -> u32 {
                match self { $(Self::$variant => $cost,)* }
            }
        }
    };
}

operations! {
    Add "add" 2 1,
    Sub "sub" 2 1,
    Mul "mul" 2 1,
    Div "div" 2 5,
    Rem "rem" 2 12,
    DivEuclid "div_euclid" 2 14,
    RemEuclid "rem_euclid" 2 14,
    Neg "neg" 1 1,
    Abs "abs" 1 1,
    Signum "signum" 1 3,
    /// Ignores a NaN operand. Of two equal operands, such as the zeros, gives the first.
    Min "min" 2 1,
    /// Ignores a NaN operand. Of two equal operands, such as the zeros, gives the first.
    Max "max" 2 1,
    /// Floats only: as `Min`, but NaN if either operand is.
    Minimum "minimum" 2 2,
    /// Floats only: as `Max`, but NaN if either operand is.
    Maximum "maximum" 2 2,
    /// Floats only; rounds once.
    MulAdd "mul_add" 3 1,
    /// Integers and `bool`.
    Not "not" 1 1,
    /// Integers and `bool`.
    And "and" 2 1,
    /// Integers and `bool`.
    Or "or" 2 1,
    /// Integers and `bool`.
    Xor "xor" 2 1,
    Shl "shl" 2 1,
    Shr "shr" 2 1,
    RotateLeft "rotate_left" 2 3,
    /// The result has the operand's type.
    CountOnes "count_ones" 1 10,
    /// The result has the operand's type.
    LeadingZeros "leading_zeros" 1 12,
    SaturatingAdd "saturating_add" 2 4,
    SaturatingSub "saturating_sub" 2 4,
    /// Numbers only; gives a `bool`.
    Lt "lt" 2 1,
    /// Numbers only; gives a `bool`.
    Le "le" 2 1,
    /// Numbers only; gives a `bool`.
    Eq "eq" 2 1,
    /// Numbers only; gives a `bool`.
    Ne "ne" 2 1,
    /// The second operand where the first, a `bool`, holds; else the third. Both are evaluated.
    Select "where" 3 1,
    Copysign "copysign" 2 2,
    Floor "floor" 1 1,
    Ceil "ceil" 1 1,
    Trunc "trunc" 1 1,
    Round "round" 1 4,
    RoundTiesEven "round_ties_even" 1 1,
    Sqrt "sqrt" 1 8,
    Cbrt "cbrt" 1 35,
    Hypot "hypot" 2 25,
    Powf "powf" 2 80,
    Exp "exp" 1 16,
    Exp2 "exp2" 1 14,
    ExpM1 "exp_m1" 1 22,
    Ln "ln" 1 25,
    Log2 "log2" 1 26,
    Log10 "log10" 1 26,
    Ln1p "ln_1p" 1 32,
    Sin "sin" 1 26,
    Cos "cos" 1 26,
    Tan "tan" 1 34,
    Asin "asin" 1 30,
    Acos "acos" 1 30,
    Atan "atan" 1 28,
    Atan2 "atan2" 2 40,
    Sinh "sinh" 1 34,
    Cosh "cosh" 1 26,
    Tanh "tanh" 1 28,
    Erf "erf" 1 36,
    Erfc "erfc" 1 48,
    Sigmoid "sigmoid" 1 22,
    Gelu "gelu" 1 40,
    GeluTanh "gelu_tanh" 1 26,
    Silu "silu" 1 22,
    Softplus "softplus" 1 45,
    /// Integers only: the upper half of the whole product. Only the compiler makes this and those that follow.
    MulHigh "mul_high" 2 2,
    /// `u8` and `u16` only: the mean, rounded up.
    Average "average" 2 1,
    /// `i32` only: the product of the low halves plus that of the high halves, each half an `i16`.
    Dot "dot" 2 1,
    /// `i32` only: the four products of their bytes, added up. Each byte is an `i8`.
    DotSigned "dot_signed" 2 1,
    /// The same, but the bytes of the first operand are `u8`.
    DotMixed "dot_mixed" 2 1,
    /// The same again, but the sum of each two products saturates as an `i16`.
    DotSmall "dot_small" 2 2,
}

impl Alu {
    /// Those that no program names.
    pub const INTERNAL: [Self; 6] =
        [Self::MulHigh, Self::Average, Self::Dot, Self::DotSigned, Self::DotMixed, Self::DotSmall];

    /// Whether it is one of the dot products within a lane.
    pub const fn is_dot(self) -> bool {
        matches!(self, Self::Dot | Self::DotSigned | Self::DotMixed | Self::DotSmall)
    }

    /// The operation with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|alu| alu.name() == name)
    }

    /// Whether the result is a `bool` whatever the operands are.
    pub const fn is_comparison(self) -> bool {
        matches!(self, Self::Lt | Self::Le | Self::Eq | Self::Ne)
    }

    /// The type of the result, given that of the last operand.
    pub const fn result(self, last: Elem) -> Elem {
        if self.is_comparison() { Elem::Bool } else { last }
    }
}

/// How a reduction combines its terms, which it may take in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reducer {
    /// The sum.
    Sum,
    /// The product.
    Prod,
    /// The greatest term, or NaN if there is one. On `bool`, whether any term holds.
    Max,
    /// The least term, or NaN if there is one. On `bool`, whether all terms hold.
    Min,
    /// The position of the first NaN, else of the first greatest term; 0 if there are no terms.
    ArgMax,
    /// The position of the first NaN, else of the first least term; 0 if there are no terms.
    ArgMin,
}

impl Reducer {
    /// Every reducer.
    pub const ALL: [Self; 6] = [Self::Sum, Self::Prod, Self::Max, Self::Min, Self::ArgMax, Self::ArgMin];

    /// The name in printed graphs and IR.
    pub const fn name(self) -> &'static str {
        ["sum", "prod", "max", "min", "argmax", "argmin"][self as usize]
    }

    /// The operation that joins two results of this type. Positions have none, and get a choice.
    pub fn alu(self, elem: Elem) -> Alu {
        match self {
            Self::Sum => Alu::Add,
            Self::Prod => Alu::Mul,
            Self::Max if elem == Elem::Bool => Alu::Or,
            Self::Min if elem == Elem::Bool => Alu::And,
            Self::Max if elem.is_float() => Alu::Maximum,
            Self::Min if elem.is_float() => Alu::Minimum,
            Self::Max => Alu::Max,
            Self::Min => Alu::Min,
            Self::ArgMax | Self::ArgMin => Alu::Select,
        }
    }

    /// Whether the result is a position rather than a value.
    pub const fn is_position(self) -> bool {
        matches!(self, Self::ArgMax | Self::ArgMin)
    }
}
