//! Turns instructions whose registers are chosen into bytes, and into a listing.

use std::fmt::Write;

use super::form::{Field, File, Form, Wide};
use super::forms::CONDITIONS;

/// General registers are numbered from 0, and vector registers from [`VECTORS`].
pub type Register = u8;
pub const VECTORS: Register = 16;
pub const RAX: Register = 0;
pub const RDX: Register = 2;
pub const RSP: Register = 4;
pub const RDI: Register = 7;
/// The number of the one mask register that is used.
pub const GATE: Register = 1;

/// The alignment of the code, of its constants and of the stack's frame.
pub const LINE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(Register),
    /// A base, an index with its scale, and a displacement.
    Memory(Register, Option<(Register, u8)>, i32),
    /// So far into the constants.
    Constants(i32),
}

/// A condition on the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct When(pub u8);

impl When {
    pub const BELOW: Self = Self(2);
    pub const EQUAL: Self = Self(4);
    pub const ABOVE: Self = Self(7);
    pub const UNORDERED: Self = Self(10);
    pub const LESS: Self = Self(12);
    pub const GREATER: Self = Self(15);
}

impl std::ops::Not for When {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(usize);

#[derive(Clone, Copy)]
enum Aim {
    Label(Label),
    Constants(i32),
}

/// Instructions that follow one another.
#[derive(Default)]
struct Section {
    bytes: Vec<u8>,
    /// The place of each distance that is not known yet, the end of its instruction, and where it leads.
    distances: Vec<(usize, usize, Aim)>,
    text: String,
}

/// The first section is the usual path. The others follow it.
pub struct Assembler {
    sections: Vec<Section>,
    /// Those that have been left to write another.
    open: Vec<usize>,
    labels: Vec<(usize, usize)>,
    lists: bool,
}

impl Assembler {
    pub fn new(lists: bool) -> Self {
        Self { sections: vec![Section::default()], open: vec![0], labels: Vec::new(), lists }
    }

    fn section(&mut self) -> &mut Section {
        &mut self.sections[self.open[self.open.len() - 1]]
    }

    /// Goes on in a new section, until [`Self::resume`].
    pub fn step_aside(&mut self) {
        self.open.push(self.sections.len());
        self.sections.push(Section::default());
    }

    pub fn resume(&mut self) {
        self.open.pop();
    }

    pub fn label(&mut self) -> Label {
        self.labels.push((0, 0));
        Label(self.labels.len() - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0] = (self.open[self.open.len() - 1], self.section().bytes.len());
        if self.lists {
            _ = writeln!(self.section().text, ".L{}:", label.0);
        }
    }

    pub fn jump(&mut self, when: Option<When>, label: Label) {
        let (lists, section) = (self.lists, self.section());
        match when {
            Some(When(code)) => section.bytes.extend([0x0f, 0x80 + code, 0, 0, 0, 0]),
            None => section.bytes.extend([0xe9, 0, 0, 0, 0]),
        }
        section.distances.push((section.bytes.len() - 4, section.bytes.len(), Aim::Label(label)));
        if lists {
            let name = when.map_or("mp", |when| CONDITIONS[usize::from(when.0)]);
            _ = writeln!(section.text, "    j{name} .L{}", label.0);
        }
    }

    /// Pads the usual path up to a multiple of this, with instructions that do nothing.
    pub fn align(&mut self, multiple: usize) {
        const IDLE: [&[u8]; 8] = [
            &[0x90],
            &[0x66, 0x90],
            &[0x0f, 0x1f, 0],
            &[0x0f, 0x1f, 0x40, 0],
            &[0x0f, 0x1f, 0x44, 0, 0],
            &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
            &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
            &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        ];
        let bytes = &mut self.sections[0].bytes;
        while self.open.len() == 1 && !bytes.len().is_multiple_of(multiple) {
            bytes.extend(IDLE[(multiple - bytes.len() % multiple).min(IDLE.len()) - 1]);
        }
    }

    /// Adds an instruction, with a place for each of its operands.
    pub fn add(&mut self, form: &Form, length: u8, places: &[Place], immediate: i32) {
        assert!(form.lengths & length != 0 && places.len() == form.operands().len(), "a misused {form:?}");
        if self.lists {
            let line = describe(form, length, places, immediate);
            _ = writeln!(self.section().text, "    {line}");
        }
        let (mut first, mut second, mut last, mut any) = (form.extension, 0, None, None);
        let (mut memory_bytes, mut has_byte) = (1, false);
        for (operand, &place) in form.operands().iter().zip(places) {
            let Place::Register(register) = place else {
                assert!(operand.allows_memory, "memory for {form:?}");
                (any, memory_bytes) = (Some(place), operand.bytes(length));
                continue;
            };
            assert!(operand.allows_register && (register >= VECTORS) == (operand.file == File::Vector));
            let number = if register >= VECTORS { register - VECTORS } else { register };
            has_byte |= operand.bytes(length) == 1;
            match operand.field {
                Field::Register => first = Some(number),
                Field::Second => second = number,
                Field::Last => last = Some(number),
                Field::Any => any = Some(Place::Register(number)),
            }
        }
        // The bits R, X and B. With EVEX, X is also the fifth bit of a register in `ModRM.rm`.
        let (x, b) = match any {
            Some(Place::Register(number)) => (number >> 4, number >> 3 & 1),
            Some(Place::Memory(base, index, _)) => (index.map_or(0, |index| index.0 >> 3), base >> 3),
            _ => (0, 0),
        };
        let number = first.unwrap_or(0);
        let rxb = (number >> 3 & 1) << 2 | x << 1 | b;
        let is_high = |place: &Place| matches!(*place, Place::Register(register) if register >= VECTORS + 16);
        let is_evex = length == 64 || form.has_evex && !form.has_vex || places.iter().any(is_high);
        let w = u8::from(match form.wide {
            Wide::Never => false,
            Wide::Always => true,
            Wide::WithEvex => is_evex,
            Wide::WithEightBytes => length == 8,
        });
        let pp = [0, 0x66, 0xf3, 0xf2].iter().position(|&prefix| prefix == form.prefix).unwrap_or(0) as u8;
        let (vvvv, section) = ((!second & 15) << 3, self.section());
        if is_evex {
            assert!(form.has_evex, "no EVEX for {form:?}");
            let zeroes = u8::from(form.zeroes());
            section.bytes.extend([
                0x62,
                (!rxb & 7) << 5 | (!number & 16) | form.map,
                w << 7 | vvvv | 4 | pp,
                zeroes << 7 | (length / 32) << 5 | (!second & 16) >> 1 | (u8::from(form.is_gated) * GATE),
            ]);
        } else if form.has_vex && form.map == 1 && w == 0 && rxb & 3 == 0 {
            section.bytes.extend([0xc5, (!rxb & 4) << 5 | vvvv | (length / 32) << 2 | pp]);
        } else if form.has_vex {
            section.bytes.extend([0xc4, (!rxb & 7) << 5 | form.map, w << 7 | vvvv | (length / 32) << 2 | pp]);
        } else {
            section.bytes.extend((form.prefix != 0).then_some(form.prefix));
            // Without this prefix, four of the byte registers are the second bytes of others.
            section.bytes.extend((w | rxb != 0 || has_byte).then_some(0x40 | w << 3 | rxb));
            section.bytes.extend((form.map == 1).then_some(0x0f));
        }
        section.bytes.push(form.opcode);
        if let Some(place) = any.or(first.map(|_| Place::Register(0))) {
            let following = usize::from(form.immediate_bytes) + usize::from(last.is_some());
            section.operands(number & 7, place, if is_evex { memory_bytes.into() } else { 1 }, following);
        }
        section.bytes.extend(last.map(|number| number << 4));
        section.bytes.extend(&immediate.to_le_bytes()[..form.immediate_bytes.into()]);
    }

    /// The code, followed by its constants, and the listing.
    pub fn finish(self, constants: &[u8]) -> (Vec<u8>, String) {
        let (mut code, mut starts, mut text) = (Vec::new(), Vec::new(), String::new());
        for section in &self.sections {
            starts.push(code.len());
            code.extend(&section.bytes);
            text += &section.text;
        }
        let pool = code.len().next_multiple_of(LINE);
        code.resize(pool, 0xcc);
        code.extend(constants);
        for (section, start) in self.sections.iter().zip(&starts) {
            for &(at, end, aim) in &section.distances {
                let to = match aim {
                    Aim::Label(Label(label)) => (starts[self.labels[label].0] + self.labels[label].1) as i32,
                    Aim::Constants(offset) => pool as i32 + offset,
                };
                code[start + at..][..4].copy_from_slice(&(to - (start + end) as i32).to_le_bytes());
            }
        }
        (code, text)
    }
}

impl Section {
    /// The bytes that name two operands, in an instruction that has `following` more. A short displacement counts `unit`s.
    fn operands(&mut self, first: u8, any: Place, unit: i32, following: usize) {
        /// As a base, this asks for a further byte. As an index there, it means none.
        const ESCAPE: u8 = 4;
        /// As a base without a displacement, this is the instruction's own address.
        const RELATIVE: u8 = 5;
        match any {
            Place::Register(number) => self.bytes.push(0xc0 | first << 3 | number & 7),
            Place::Constants(offset) => {
                self.bytes.extend([first << 3 | RELATIVE, 0, 0, 0, 0]);
                let end = self.bytes.len();
                self.distances.push((end - 4, end + following, Aim::Constants(offset)));
            }
            Place::Memory(base, index, offset) => {
                let (mode, bytes, written) = match offset {
                    0 if base & 7 != RELATIVE => (0, 0, 0),
                    _ if offset % unit == 0 && i8::try_from(offset / unit).is_ok() => {
                        (0x40, 1, offset / unit)
                    }
                    _ => (0x80, 4, offset),
                };
                if index.is_some() || base & 7 == ESCAPE {
                    let (index, scale) = index.unwrap_or((ESCAPE, 1));
                    let sum = (scale.ilog2() as u8) << 6 | (index & 7) << 3 | base & 7;
                    self.bytes.extend([mode | first << 3 | ESCAPE, sum]);
                } else {
                    self.bytes.push(mode | first << 3 | base & 7);
                }
                self.bytes.extend(&written.to_le_bytes()[..bytes]);
            }
        }
    }
}

/// An instruction in Intel's syntax.
fn describe(form: &Form, length: u8, places: &[Place], immediate: i32) -> String {
    let int = |register: Register, bytes: u8| {
        let low = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"].get(usize::from(register));
        match (low, bytes) {
            (None, _) => format!("r{register}{}", ["b", "w", "d", ""][bytes.ilog2() as usize]),
            (Some(name), 1) => format!("{}l", name.trim_end_matches('x')),
            (Some(name), _) => format!("{}{name}", ["", "", "e", "r"][bytes.ilog2() as usize]),
        }
    };
    let mut parts = Vec::new();
    for (operand, &place) in form.operands().iter().zip(places) {
        let bytes = operand.bytes(length);
        parts.push(match (place, operand.file) {
            (Place::Register(register), File::Mask) => format!("k{register}"),
            (Place::Register(register), File::Int) => {
                int(register, if form.has_evex { bytes.max(4) } else { bytes })
            }
            (Place::Register(register), File::Vector) => {
                format!("{}mm{}", ['x', 'y', 'z'][usize::from(bytes / 32)], register - VECTORS)
            }
            (Place::Constants(offset), _) => format!("[constants+{offset}]"),
            (Place::Memory(base, index, offset), _) => {
                let index = index.map(|(index, scale)| format!("+{}*{scale}", int(index, 8)));
                let offset = (offset != 0).then(|| format!("{offset:+}"));
                format!("[{}{}{}]", int(base, 8), index.unwrap_or_default(), offset.unwrap_or_default())
            }
        });
    }
    if form.is_gated {
        parts[0] += if form.zeroes() { "{k1}{z}" } else { "{k1}" };
    }
    parts.extend((form.immediate_bytes > 0).then(|| immediate.to_string()));
    let name = match (form.name, places) {
        (["vmovhps", _], [.., Place::Register(_)]) => "vmovlhps".into(),
        (name, _) => name.concat(),
    };
    format!("{name} {}", parts.join(", ")).trim_end().into()
}

#[cfg(test)]
mod tests;
