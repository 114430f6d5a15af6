//! Literals, and constants inside and outside the block.

use std::fmt::Write;

use super::expression::{COMPARISONS, Generator, Text, Type, is_float, is_half, width};

/// The types of constants. A kernel can name only some of them.
const TYPES: &[Type] = &[
    "u8", "i8", "u16", "i16", "u32", "i32", "u64", "u64", "i64", "usize", "usize", "isize", "u128", "f32",
    "f32", "f64",
];

impl Generator {
    /// A literal without a suffix.
    pub(super) fn digits(&self, ty: Type) -> String {
        if is_float(ty) {
            return self
                .random
                .pick(&["0.0", "0.1", "0.5", "1.0", "3.0", "1e9", "65520.0", "1e-7", "(-2.75)", "(-0.0)"])
                .into();
        }
        let (is_signed, bits) = (ty.starts_with('i'), width(ty).min(64));
        let greatest = u64::MAX >> (64 - bits + u32::from(is_signed));
        let small = self.random.below(10) as u64;
        let value = self.random.pick(&[
            small,
            small,
            small,
            100,
            greatest,
            greatest / 2 + 1,
            self.random.bits() & greatest,
        ]);
        if is_signed && self.random.chance(30) { format!("(-{value})") } else { value.to_string() }
    }

    /// A literal with a suffix, or a constant of the block.
    pub(super) fn known(&mut self, ty: Type) -> Text {
        let digits = if ty == "bool" { self.random.chance(50).to_string() } else { self.digits(ty) };
        if is_half(ty) {
            return self.known("f32").cast("f32", ty);
        }
        Text::same(match digits.strip_suffix(')') {
            _ if self.random.chance(35) => self.declare(1, ty, &digits),
            _ if ty == "bool" => digits,
            _ if self.random.chance(15) => format!("{ty}::{}", self.random.pick(&["MIN", "MAX"])),
            Some(negative) => format!("{negative}{ty})"),
            None => digits + ty,
        })
    }

    /// Adds a constant outside the block, or inside it, and gives its name.
    fn declare(&mut self, place: usize, ty: Type, value: &str) -> String {
        let name = format!("{}{}", ["OUT", "IN"][place], self.constants[place].matches(';').count());
        let _ = write!(self.constants[place], "const {name}: {ty} = {value}; ");
        name
    }

    /// Outside constants that take their type from an operand beside them.
    pub(super) fn open_operand(&mut self, ty: Type) -> Text {
        match ty {
            "f16" | "bf16" => {
                let name = self.declare(0, ty, &format!("{ty}::from_f32_const({})", self.digits(ty)));
                Text::same(name).apart("$", "$.to_f32()")
            }
            // Beyond `i64`, these are a compile error that asks for a cast.
            "usize" | "i64" => {
                let digits = self.digits("i64").replace('-', if ty == "usize" { "" } else { "-" });
                Text::same(self.declare(0, ty, &digits))
            }
            _ => self.open(ty, 1),
        }
    }

    /// An expression of outside constants, whose type nothing in the kernel tells.
    fn open(&mut self, ty: Type, depth: usize) -> Text {
        if depth == 0 || self.random.chance(25) {
            return Text::same(self.declare(0, ty, &self.digits(ty)));
        }
        let first = self.open(ty, depth - 1);
        let second =
            if self.random.chance(50) { self.open(ty, depth - 1) } else { Text::same(self.digits(ty)) };
        let count = self.random.below(width(ty) as usize).to_string();
        let forms: &[&str] = match is_float(ty) {
            true => &[
                "($ + #)",
                "($ - #)",
                "($ * #)",
                "($ / #)",
                "(# * $)",
                "$.sqrt()",
                "(-$)",
                "$.mul_add(#, 0.1)",
            ],
            false => &[
                "($ + #)",
                "($ - #)",
                "($ * #)",
                "($ / 3)",
                "($ % 7)",
                "($ & #)",
                "(# ^ $)",
                "(!$)",
                "($ >> @)",
                "($ << @)",
                "$.max(#)",
                "$.rotate_left(@)",
                "$.saturating_sub(#)",
                "$.wrapping_mul(#)",
            ],
        };
        first.join(&self.random.pick(forms).replace('@', &count), &second)
    }

    /// An expression of outside constants of any type, which ends in this one.
    pub(super) fn closed(&mut self, ty: Type) -> Text {
        let own = self.random.pick(TYPES);
        let value = self.open(own, 2);
        match ty {
            "bool" => {
                let other =
                    if self.random.chance(50) { self.open(own, 1) } else { Text::same(self.digits(own)) };
                value.join(self.random.pick(COMPARISONS), &other)
            }
            "u32" if !is_float(own) && self.random.chance(50) => {
                value.then(self.random.pick(&["$.leading_zeros()", "$.trailing_zeros()", "$.count_ones()"]))
            }
            _ if is_half(ty) && own == "u128" => value.cast(own, "f32").cast("f32", ty),
            _ => value.cast(own, ty),
        }
    }
}
