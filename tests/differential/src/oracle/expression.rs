//! Random expressions, each as the kernel has it and as plain Rust does.
//!
//! None panics, and none depends on what Rust leaves open: the bits of a NaN, or which zero `min` and `max` choose.

use crate::Random;

/// The name of a type.
pub type Type = &'static str;

/// The element types, the commonest more than once.
pub(super) const ELEMENTS: &[Type] = &[
    "bool", "u8", "u16", "u32", "u64", "u64", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f32", "f64",
];

pub(super) const COMPARISONS: &[&str] =
    &["($ < #)", "($ <= #)", "($ > #)", "($ >= #)", "($ == #)", "($ != #)"];

pub(super) fn is_half(ty: Type) -> bool {
    ty.ends_with("f16")
}

pub(super) fn is_float(ty: Type) -> bool {
    ty.contains('f')
}

/// The bits of a number type.
pub(super) fn width(ty: Type) -> u32 {
    ty.trim_start_matches(char::is_alphabetic).parse().unwrap_or(64)
}

/// Source text. In Rust, a half is the `f32` that it computes in.
#[derive(Clone)]
pub struct Text {
    /// What the kernel has.
    pub kernel: String,
    /// What the plain function has.
    pub rust: String,
}

impl Text {
    /// The same on both sides.
    pub fn same(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { kernel: text.clone(), rust: text }
    }

    /// The form with this for each `$`.
    pub(super) fn then(&self, form: &str) -> Self {
        self.apart(form, form)
    }

    /// The same, with a form for each side.
    pub(super) fn apart(&self, kernel: &str, rust: &str) -> Self {
        Self { kernel: kernel.replace('$', &self.kernel), rust: rust.replace('$', &self.rust) }
    }

    /// The form with this for each `$` and the other for each `#`.
    pub(super) fn join(&self, form: &str, other: &Self) -> Self {
        self.join_apart(form, form, other)
    }

    fn join_apart(&self, kernel: &str, rust: &str, other: &Self) -> Self {
        self.apart(&kernel.replace('#', &other.kernel), &rust.replace('#', &other.rust))
    }

    /// In its own type, as a result or a comparison has it.
    pub(super) fn rounded(&self, ty: Type) -> Self {
        if is_half(ty) { self.apart("$", &format!("{ty}::from_f32($)")) } else { self.clone() }
    }

    pub(super) fn cast(&self, from: Type, to: Type) -> Self {
        let kernel = format!("($ as {to})");
        match from {
            _ if to == "bool" => {
                self.compared("($ > #)", &Self::same(if is_float(from) { "0.5" } else { "1" }), from)
            }
            "bool" if is_float(to) => self.cast(from, "u8").cast("u8", to),
            _ if !is_half(to) => self.then(&kernel),
            _ if is_float(from) => {
                self.apart(&kernel, &format!("{to}::from_f32(float_for_half($ as f64)).to_f32()"))
            }
            _ => self.apart(&kernel, &format!("{to}::from_f32(integer_for_half($ as i128)).to_f32()")),
        }
    }

    fn compared(&self, form: &str, other: &Self, ty: Type) -> Self {
        self.rounded(ty).join(form, &other.rounded(ty))
    }
}

pub(super) struct Generator {
    pub random: Random,
    pub variables: Vec<(String, Type)>,
    /// The `const` items outside the block, and those inside it.
    pub constants: [String; 2],
    /// Whether the variables are tensors, on which there is no `if`.
    pub is_array: bool,
}

impl Generator {
    /// An expression that has this type by itself, nested at most this deep.
    pub fn expression(&mut self, ty: Type, depth: usize) -> Text {
        let Some(below) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.random.below(100) {
            0..20 if ty != "bool" => {
                let from = self.any_type();
                self.expression(from, below).cast(from, ty)
            }
            20..30 => {
                let condition = self.expression("bool", below);
                let (taken, other) = (self.expression(ty, below), self.operand(ty, below));
                let kernel =
                    if self.is_array || self.random.chance(40) { "$, #" } else { "{ $ } else { # }" };
                let branches = taken.join_apart(kernel, "{ $ } else { # }", &other);
                condition.join_apart(
                    if kernel == "$, #" { "select($, #)" } else { "(if $ #)" },
                    "(if $ #)",
                    &branches,
                )
            }
            30..36 if !is_half(ty) => self.below_zero(ty, below),
            _ if ty == "bool" => self.condition(below),
            _ if is_float(ty) => self.on_floats(ty, below),
            _ if ty == "usize" && self.random.chance(55) => self.usize_arithmetic(below),
            _ => self.on_integers(ty, below),
        }
    }

    /// The type of a variable, or any other.
    fn any_type(&self) -> Type {
        let own = self.random.pick(&self.variables).1;
        self.random.pick(&[own, own, own, "usize", "usize", self.random.pick(ELEMENTS)])
    }

    fn leaf(&mut self, ty: Type) -> Text {
        let fitting = self.variables.iter().filter(|variable| variable.1 == ty).map(|variable| &*variable.0);
        let sizes = ["i", "i", "k", "N"].into_iter().filter(|_| ty == "usize");
        let names = Vec::from_iter(fitting.chain(sizes));
        match self.random.below(100) {
            0..8 => self.known(ty),
            8..18 => self.closed(ty),
            18..75 if !names.is_empty() => Text::same(self.random.pick(&names)),
            _ => {
                let (name, own) = self.random.pick(&self.variables);
                if own == ty { Text::same(name) } else { Text::same(name).cast(own, ty) }
            }
        }
    }

    /// A second operand, which may take its type from the first.
    fn operand(&mut self, ty: Type, depth: usize) -> Text {
        match self.random.below(100) {
            0..15 if ty != "bool" => Text::same(self.digits(ty)),
            15..25 if ty != "bool" => self.open_operand(ty),
            _ => self.expression(ty, self.random.below(depth + 1)),
        }
    }

    fn condition(&mut self, depth: usize) -> Text {
        let ty = self.any_type();
        let first = self.expression(ty, depth);
        if is_float(ty) && self.random.chance(30) {
            return first.rounded(ty).then(self.random.pick(&[
                "$.is_nan()",
                "$.is_finite()",
                "$.is_infinite()",
            ]));
        }
        let comparison = first.compared(self.random.pick(COMPARISONS), &self.operand(ty, depth), ty);
        match self.random.below(10) {
            0 => comparison.then("(!$)"),
            1..4 => comparison
                .join(self.random.pick(&["($ && #)", "($ || #)", "($ ^ #)"]), &self.operand("bool", depth)),
            _ => comparison,
        }
    }

    fn on_floats(&mut self, ty: Type, depth: usize) -> Text {
        let first = self.expression(ty, depth);
        let form = match self.random.below(100) {
            0..45 => self.random.pick(&["($ + #)", "($ - #)", "($ * #)", "($ / #)"]),
            45..62 => {
                let product = first.join("$ * #", &self.operand(ty, 0));
                let other = self.leaf(ty).join(self.random.pick(&["$", "$ * #"]), &self.operand(ty, 0));
                return product.join(self.random.pick(&["($ + #)", "($ - #)", "(# - $)"]), &other);
            }
            62..70 => {
                return first
                    .join("$.mul_add(#)", &self.operand(ty, depth).join("$, #", &self.operand(ty, 0)));
            }
            70..78 => self.random.pick(&["($.min(#) + 0.0)", "($.max(#) + 0.0)", "($ % #)"]),
            _ => {
                let forms = [
                    "$.sqrt()",
                    "$.abs().sqrt()",
                    "(-$)",
                    "$.recip()",
                    "$.floor()",
                    "$.ceil()",
                    "$.round()",
                    "$.trunc()",
                    "$.fract()",
                    "$.round_ties_even()",
                    "$.signum()",
                    "$.clamp(-1.0, 2.5)",
                ];
                return first.then(self.random.pick(&forms));
            }
        };
        first.join(form, &self.operand(ty, depth))
    }

    fn on_integers(&mut self, ty: Type, depth: usize) -> Text {
        let first = self.expression(ty, depth);
        let form = match self.random.below(100) {
            0..20 if ty != "usize" => self.random.pick(&["($ + #)", "($ - #)", "($ * #)"]),
            0..32 => self.random.pick(&["($ & #)", "($ | #)", "($ ^ #)"]),
            32..54 => self.random.pick(&[
                "$.min(#)",
                "$.max(#)",
                "$.saturating_add(#)",
                "$.saturating_sub(#)",
                "$.saturating_sub(#)",
                "$.wrapping_add(#)",
                "$.wrapping_sub(#)",
                "$.wrapping_mul(#)",
            ]),
            54..72 => return self.division(&first, ty, depth),
            72..84 => {
                let forms = [
                    "($ >> #)",
                    "($ >> #)",
                    "$.rotate_left(#)",
                    "$.rotate_right(#)",
                    "($ << #)",
                    "$.pow(# % 9)",
                ];
                let form = self.random.pick(&forms[..if ty == "usize" { 4 } else { 6 }]);
                return first.join(form, &self.count());
            }
            84..88 if ty == "i64" => {
                let operator = self.random.pick(&["+", "-", "*", "^"]);
                let forms = [format!("($ {operator} #)"), format!("($ {operator} # as i64)")];
                return first.join_apart(&forms[0], &forms[1], &self.expression("usize", depth));
            }
            84..88 if matches!(ty, "u16" | "u32" | "u64") => {
                let float = if ty == "u16" {
                    self.random.pick(&["f16", "bf16"])
                } else {
                    ["f32", "f64"][usize::from(ty == "u64")]
                };
                let number = self.expression(float, depth).then("$.max(-9.0)").rounded(float);
                return first.join("($ ^ #.to_bits())", &number);
            }
            88..92 if ty.starts_with('i') => {
                return first.then(self.random.pick(&["(-$)", "$.abs()", "$.signum()"]));
            }
            _ => {
                let method = self.random.pick(&["count_ones", "leading_zeros", "trailing_zeros"]);
                let count = format!("($.{method}() as {ty})");
                return first.then(self.random.pick(&["(!$)", "$.clamp(1, 99)", "$.wrapping_neg()", &count]));
            }
        };
        first.join(form, &self.operand(ty, depth))
    }

    fn count(&mut self) -> Text {
        if self.random.chance(60) { Text::same(self.random.below(66).to_string()) } else { self.leaf("u32") }
    }

    fn division(&mut self, dividend: &Text, ty: Type, depth: usize) -> Text {
        let forms = [
            ("($ / #)", "$.wrapping_div(#)"),
            ("($ % #)", "$.wrapping_rem(#)"),
            ("$.div_euclid(#)", "$.wrapping_div_euclid(#)"),
            ("$.rem_euclid(#)", "$.wrapping_rem_euclid(#)"),
        ];
        let (form, wrapping) = self.random.pick(&forms[..self.random.pick(&[2, 2, 4])]);
        let divisor = match self.random.below(10) {
            0..4 => Text::same(self.random.pick(&["1", "2", "3", "4", "7", "64", "127"])),
            4 if ty == "usize" => Text::same(self.random.pick(&["N", "(N - 1)"])),
            _ => self
                .expression(ty, self.random.below(depth + 1))
                .then(self.random.pick(&["($ | 1)", "$.max(1)"])),
        };
        // `MIN / -1` panics even where integers wrap.
        dividend.join_apart(form, if ty.starts_with('i') { wrapping } else { form }, &divisor)
    }

    fn usize_arithmetic(&mut self, depth: usize) -> Text {
        let first = self.expression("usize", depth);
        let (kernel, rust) = match self.random.below(100) {
            0..30 => ("($ + #)", "add($, #)"),
            30..60 => ("($ * #)", "mul($, #)"),
            60..65 => ("($ - #)", "sub($, #)"),
            65..75 => ("($ + # + 1 - 1)", "sub(add(add($, #), 1), 1)"),
            75..82 => ("(# + (N - 1) - $.min(N - 1))", "sub(add(#, N - 1), $.min(N - 1))"),
            82..90 => ("($.max(#) - #)", "sub($.max(#), #)"),
            90..96 => return first.join_apart("($ << #)", "shl($, #)", &self.count()),
            _ => return first.apart("$.pow(2)", "mul($, $)"),
        };
        first.join_apart(kernel, rust, &self.operand("usize", depth))
    }

    /// Something of this type that shows the value of a `usize` subtraction, which may be below zero.
    fn below_zero(&mut self, ty: Type, depth: usize) -> Text {
        let first = self.expression("usize", depth);
        let difference = first.join_apart("($ - #)", "difference($, #)", &self.operand("usize", depth));
        let other = self.leaf("usize").apart("$", "($ as i128)");
        if ty == "bool" {
            return difference.join(self.random.pick(COMPARISONS), &other);
        }
        let forms = [
            "$",
            "$.max(#)",
            "$.min(#)",
            "($ / 3)",
            "($ >> 2)",
            "($ % #.max(1))",
            "$.rem_euclid(#.max(1))",
            "$.abs()",
        ];
        difference.join(self.random.pick(&forms), &other).then(&format!("($ as {ty})"))
    }
}
