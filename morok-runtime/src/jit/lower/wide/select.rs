//! The instructions for each primitive operation. A lane of a mask is all ones or all zeros.

use morok_core::scalar::{Alu, Elem};

use super::super::LANES;
use super::body::{Body, Node, Vector};
use super::encode::{Map, Opcode, Prefix};

/// The predicates of `vcmpps`.
const EQUAL: u8 = 0;
const LESS: u8 = 1;
const AT_MOST: u8 = 2;
const UNORDERED: u8 = 3;
const UNEQUAL: u8 = 4;

const AND: Opcode = Opcode::new(Prefix::None, Map::Plain, 0x54).commuting();
const OR: Opcode = Opcode::new(Prefix::None, Map::Plain, 0x56).commuting();
const XOR: Opcode = Opcode::new(Prefix::None, Map::Plain, 0x57).commuting();
const TO_FLOAT: Opcode = Opcode::new(Prefix::None, Map::Plain, 0x5b);
/// Gives `i32::MIN` for NaN and for what is out of range.
const TO_INT: Opcode = Opcode::new(Prefix::F3, Map::Plain, 0x5b);

impl Body {
    pub(super) fn constant(&mut self, lanes: [u64; LANES]) -> Vector {
        let spare = 64 - 8 * self.width;
        self.add(Node::Constant(lanes.map(|lane| lane << spare >> spare)))
    }

    fn apply(&mut self, opcode: Opcode, operands: &[Vector]) -> Vector {
        self.add(Node::Apply(opcode, operands.to_vec()))
    }

    /// An operation of two operands whose second has these bits in every lane.
    fn with_bits(&mut self, opcode: Opcode, x: Vector, bits: u64) -> Vector {
        let constant = self.constant([bits; LANES]);
        self.apply(opcode, &[x, constant])
    }

    fn not(&mut self, x: Vector) -> Vector {
        self.with_bits(XOR, x, u64::MAX)
    }

    fn sign_bit(&self) -> u64 {
        1 << (8 * self.width - 1)
    }

    fn by_width<T>(&self, narrow: T, wide: T) -> T {
        if self.width == 4 { narrow } else { wide }
    }

    fn float(&self, byte: u8) -> Opcode {
        Opcode::new(self.by_width(Prefix::None, Prefix::Sixty6), Map::Plain, byte)
    }

    fn comparison(&self, predicate: u8) -> Opcode {
        self.float(0xc2).with_immediate(predicate)
    }

    /// `a` if it is less than `b`, or unless `is_least` greater; and else `b`.
    fn first_if_beyond(&mut self, is_least: bool, a: Vector, b: Vector) -> Vector {
        self.apply(self.float(if is_least { 0x5d } else { 0x5f }), &[a, b])
    }

    fn select(&mut self, mask: Vector, a: Vector, b: Vector) -> Vector {
        match &self.nodes[mask] {
            Node::Apply(opcode, compared) if *opcode == self.comparison(LESS) && *compared == [a, b] => {
                self.first_if_beyond(true, a, b)
            }
            Node::Apply(opcode, compared) if *opcode == self.comparison(LESS) && *compared == [b, a] => {
                self.first_if_beyond(false, a, b)
            }
            _ => self.apply(Opcode::BLEND, &[b, a, mask]),
        }
    }

    /// An operation whose last operand has the type `elem`.
    pub(super) fn alu(&mut self, alu: Alu, elem: Elem, operands: &[Vector]) -> Option<Vector> {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        match alu {
            Alu::Select => Some(self.select(a, operands[1], b)),
            Alu::MulAdd => Some(self.multiply_add(a, operands[1], b)),
            _ if elem.is_float() => self.on_floats(alu, a, b),
            _ => self.on_ints(alu, elem.is_signed(), a, b),
        }
    }

    /// A negation of a factor or of the addend is part of the instruction.
    fn multiply_add(&mut self, a: Vector, b: Vector, c: Vector) -> Vector {
        let sign = self.constant([self.sign_bit(); LANES]);
        let strip = |x: Vector| match &self.nodes[x] {
            Node::Apply(XOR, operands) if operands[1] == sign => (operands[0], true),
            _ => (x, false),
        };
        let ((a, negates_product), (c, negates_addend)) = (strip(a), strip(c));
        self.apply(Opcode::fused(self.width == 8, negates_product, negates_addend), &[a, b, c])
    }

    fn on_floats(&mut self, alu: Alu, a: Vector, b: Vector) -> Option<Vector> {
        /// Rounding raises no exception.
        const QUIET: u8 = 8;
        let round = |mode: u8| {
            Opcode::new(Prefix::Sixty6, Map::Immediate, self.by_width(8, 9)).with_immediate(QUIET | mode)
        };
        let sign = self.sign_bit();
        Some(match alu {
            Alu::Add => self.apply(self.float(0x58).commuting(), &[a, b]),
            Alu::Mul => self.apply(self.float(0x59).commuting(), &[a, b]),
            Alu::Sub => self.apply(self.float(0x5c), &[a, b]),
            Alu::Div => self.apply(self.float(0x5e), &[a, b]),
            Alu::Sqrt => self.apply(self.float(0x51), &[a]),
            Alu::RoundTiesEven => self.apply(round(0), &[a]),
            Alu::Floor => self.apply(round(1), &[a]),
            Alu::Ceil => self.apply(round(2), &[a]),
            Alu::Trunc => self.apply(round(3), &[a]),
            Alu::Lt => self.apply(self.comparison(LESS), &[a, b]),
            Alu::Le => self.apply(self.comparison(AT_MOST), &[a, b]),
            Alu::Eq => self.apply(self.comparison(EQUAL), &[a, b]),
            Alu::Ne => self.apply(self.comparison(UNEQUAL), &[a, b]),
            Alu::Neg => self.with_bits(XOR, a, sign),
            Alu::Abs => self.with_bits(AND, a, !sign),
            Alu::Copysign => {
                let parts = [self.with_bits(AND, a, !sign), self.with_bits(AND, b, sign)];
                self.apply(OR, &parts)
            }
            Alu::Min | Alu::Max | Alu::Minimum | Alu::Maximum => {
                let ordered = self.first_if_beyond(matches!(alu, Alu::Min | Alu::Minimum), b, a);
                let tested = if matches!(alu, Alu::Min | Alu::Max) { a } else { b };
                let is_nan = self.apply(self.comparison(UNORDERED), &[tested, tested]);
                self.select(is_nan, b, ordered)
            }
            _ => return None,
        })
    }

    fn on_ints(&mut self, alu: Alu, is_signed: bool, a: Vector, b: Vector) -> Option<Vector> {
        let [plain, extended] =
            [Map::Plain, Map::Extended].map(|map| move |byte: u8| Opcode::new(Prefix::Sixty6, map, byte));
        let (is_narrow, subtract) = (self.width == 4, plain(self.by_width(0xfa, 0xfb)));
        let equal = self.by_width(plain(0x76), extended(0x29)).commuting();
        Some(match alu {
            Alu::And => self.apply(AND, &[a, b]),
            Alu::Or => self.apply(OR, &[a, b]),
            Alu::Xor => self.apply(XOR, &[a, b]),
            Alu::Not => self.not(a),
            Alu::Add => self.apply(plain(self.by_width(0xfe, 0xd4)).commuting(), &[a, b]),
            Alu::Sub => self.apply(subtract, &[a, b]),
            Alu::Neg => {
                let zero = self.constant([0; LANES]);
                self.apply(subtract, &[zero, a])
            }
            Alu::Mul if is_narrow => self.apply(extended(0x40).commuting(), &[a, b]),
            Alu::Abs if !is_signed => a,
            Alu::Abs if is_narrow => self.apply(extended(0x1e), &[a]),
            Alu::Min if is_narrow => self.apply(extended(if is_signed { 0x39 } else { 0x3b }), &[a, b]),
            Alu::Max if is_narrow => self.apply(extended(if is_signed { 0x3d } else { 0x3f }), &[a, b]),
            Alu::Min | Alu::Max => {
                let is_less = self.less(is_signed, a, b);
                if alu == Alu::Min { self.select(is_less, a, b) } else { self.select(is_less, b, a) }
            }
            Alu::Shl => self.shift(0x47, a, b),
            Alu::Shr if !is_signed => self.shift(0x45, a, b),
            Alu::Shr if is_narrow => self.shift(0x46, a, b),
            Alu::Lt => self.less(is_signed, a, b),
            Alu::Eq => self.apply(equal, &[a, b]),
            Alu::Le | Alu::Ne => {
                let opposite =
                    if alu == Alu::Le { self.less(is_signed, b, a) } else { self.apply(equal, &[a, b]) };
                self.not(opposite)
            }
            _ => return None,
        })
    }

    fn less(&mut self, is_signed: bool, a: Vector, b: Vector) -> Vector {
        let [a, b] = [a, b].map(|x| if is_signed { x } else { self.with_bits(XOR, x, self.sign_bit()) });
        let (map, byte) = self.by_width((Map::Plain, 0x66), (Map::Extended, 0x37));
        self.apply(Opcode::new(Prefix::Sixty6, map, byte), &[b, a])
    }

    fn shift(&mut self, byte: u8, x: Vector, count: Vector) -> Vector {
        let most = 8 * self.width as u64 - 1;
        let count = match self.nodes[count] {
            Node::Constant(lanes) => self.constant(lanes.map(|lane| lane & most)),
            _ => self.with_bits(AND, count, most),
        };
        self.apply(Opcode::new(Prefix::Sixty6, Map::Extended, byte).wide_if(self.width == 8), &[x, count])
    }

    /// A cast between types of the loop's size, or from a mask.
    pub(super) fn cast(&mut self, x: Vector, from: Elem, to: Elem) -> Option<Vector> {
        Some(match (from, to) {
            _ if from == to || from.is_int() && to.is_int() => x,
            (Elem::Bool, _) if to.is_int() => self.with_bits(AND, x, 1),
            (Elem::I32, Elem::F32) => self.apply(TO_FLOAT, &[x]),
            (Elem::F32, Elem::I32) => {
                let limit = self.constant([2f32.powi(31).to_bits().into(); LANES]);
                let parts = [self.apply(TO_INT, &[x]), self.apply(self.comparison(AT_MOST), &[limit, x])];
                let parts = [self.apply(XOR, &parts), self.apply(self.comparison(EQUAL), &[x, x])];
                self.apply(AND, &parts)
            }
            _ => return None,
        })
    }
}
