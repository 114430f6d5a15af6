//! A short notation for graphs, and templates that stand for many.
//!
//! | Written | Node |
//! |---|---|
//! | `x`, `x:u8` | A variable of the formula's type, or of another. `p` and `q` are `bool`s |
//! | `a..7`, `n`, `m` | A variable from 0 to 7; two indices from 0 to 5 |
//! | `i<4`, `r<n`, `(range EXTENT)` | A range. One that is called `o` is ordered |
//! | `-3`, `nan`, `true` | A constant of the other operand's type |
//! | `(add x 1)`, `(where p x y)` | An ALU operation |
//! | `(u8 x)`, `(int x)`, `(own p)`, `(bitcast/f32 x)` | A cast, the third to the formula's type; the same bits |
//! | `(check x OK)` | `CHECK` |
//! | `(splat x)`, `(vector x y)`, `(lanes/3/4)`, `(gep/1/0 VECTOR)` | A vector of two lanes, and lanes of one |
//! | `(read in OFFSET GATE)`, `(load in OFFSET GATE)`, `(write out OFFSET GATE x)` | An access, also of `table` |
//! | `(reshape in 2 3)`, `(permute/1/0 …)`, `(expand …)`, `(shrink/0 …)`, `(flip/0 …)`, `(strided …)` | A view |
//! | `(end EFFECT RANGE…)`, `(group …)`, `(sink …)` | Effects |
//! | `(reduce/sum TERM RANGE…)`, `(fold INIT OP TERM RANGE)` | The result of a loop |
//!
//! In a template, `{a|b}` is each of those in turn, and a capital letter is a hole, which has the same text wherever it
//! stands. `A` and `B` are the small integers, `C` and `D` the positive ones up to twice as far, and `K` and `L` the
//! [constants](values::constants) of the type.

use std::collections::BTreeMap;

use morok_core::ir::reduction::Slot;
use morok_core::ir::{AxisKind, DType, Id, Ir, Move, Op};
use morok_core::scalar::{Alu, Elem, Scalar};

use crate::values::{self, REACH};

/// The type with this name.
pub fn dtype(name: &str) -> Option<DType> {
    if name == "int" { Some(DType::INDEX) } else { Elem::from_name(name).map(DType::value) }
}

/// Visits every formula of a template. `holes` has more letters, each with a template for its text.
pub fn expand(template: &str, elem: Elem, holes: &[(char, &str)], visit: &mut dyn FnMut(&str)) {
    let Some(at) = template.bytes().position(|byte| byte == b'{' || byte.is_ascii_uppercase()) else {
        return visit(template);
    };
    let letter = char::from(template.as_bytes()[at]);
    if letter == '{' {
        let (choices, rest) = template[at + 1..].split_once('}').expect("a brace is closed");
        for choice in choices.split('|') {
            expand(&[&template[..at], choice, rest].concat(), elem, holes, visit);
        }
        return;
    }
    let mut fill = |text: &str| expand(&template.replace(letter, text), elem, holes, visit);
    match (holes.iter().find(|hole| hole.0 == letter), letter) {
        (Some((_, texts)), _) => expand(texts, elem, holes, &mut fill),
        (_, 'A' | 'B') => (-*REACH..=*REACH).for_each(|value| fill(&value.to_string())),
        (_, 'C' | 'D') => (1..=2 * *REACH).for_each(|value| fill(&value.to_string())),
        (_, 'K' | 'L') => {
            for value in values::constants(elem) {
                fill(&Scalar::int(elem, value).to_string().to_lowercase());
            }
        }
        _ => panic!("the hole `{letter}` has no text"),
    }
}

struct Tree<'a> {
    word: &'a str,
    /// `None` for a bare word.
    operands: Option<Vec<Tree<'a>>>,
}

impl<'a> Tree<'a> {
    fn read(text: &mut &'a str) -> Self {
        let is_list = text.as_bytes()[0] == b'(';
        let (start, mut end) = (usize::from(is_list), 1);
        while end < text.len() && !matches!(text.as_bytes()[end], b' ' | b')') {
            end += 1;
        }
        let (word, mut operands) = (&text[start..end], Vec::new());
        *text = &text[end..];
        while is_list && text.as_bytes()[0] == b' ' {
            *text = &text[1..];
            operands.push(Self::read(text));
        }
        *text = &text[start..];
        Self { word, operands: is_list.then_some(operands) }
    }

    fn is_number(&self) -> bool {
        matches!(self.word.as_bytes()[0], b'-' | b'0'..=b'9') || matches!(self.word, "nan" | "inf")
    }
}

/// Builds formulas of one type in one arena.
pub struct Builder {
    pub ir: Ir,
    dtype: DType,
    names: BTreeMap<String, Id>,
}

impl Builder {
    pub fn new(dtype: DType, fast_math: bool) -> Self {
        let mut ir = Ir::default();
        ir.options.fast_math = fast_math;
        Self { ir, dtype, names: BTreeMap::new() }
    }

    pub fn build(&mut self, mut formula: &str) -> Id {
        let tree = Tree::read(&mut formula);
        assert!(formula.is_empty(), "`{formula}` is left over");
        self.node(&tree, self.dtype)
    }

    /// `numbers` is the type of a constant.
    fn node(&mut self, tree: &Tree, numbers: DType) -> Id {
        match &tree.operands {
            Some(operands) => self.list(tree.word, operands, numbers),
            None if tree.is_number() => {
                let elem = numbers.elem();
                let value = match elem.is_float() {
                    true => Scalar::float(elem, tree.word.parse().unwrap()),
                    false => Scalar::int(elem, tree.word.parse().unwrap()),
                };
                self.ir.filled(numbers.with_lanes(1), value)
            }
            None => self.named(tree.word),
        }
    }

    fn named(&mut self, word: &str) -> Id {
        if let Some(&id) = self.names.get(word) {
            return id;
        }
        let (number, pointer) = (self.names.len() as u32, DType::pointer(self.dtype.elem()));
        let id = match (word, word.split_once('<')) {
            ("true" | "false", _) => self.ir.bool(word == "true"),
            ("p" | "q", _) => self.ir.node(Op::Var(number, 0), DType::BOOL, &[]),
            ("n" | "m", _) => self.ir.node(Op::Var(number, 5), DType::INDEX, &[]),
            ("in" | "out", _) => self.ir.node(Op::Global(number), pointer, &[]),
            ("table", _) => {
                let entries = self.ir.list(&[5, 6, 7]);
                self.ir.node(Op::Table(entries), pointer, &[])
            }
            (_, Some((name, extent))) => {
                let extent = self.node(&Tree { word: extent, operands: None }, DType::INDEX);
                self.ir.range(extent, 0, if name == "o" { AxisKind::Ordered } else { AxisKind::Loop })
            }
            _ => {
                let (name, kind) = word.split_once(':').unwrap_or((word, ""));
                let max = name.split_once("..").map_or(0, |(_, max)| max.parse().unwrap());
                self.ir.node(Op::Var(number, max), dtype(kind).unwrap_or(self.dtype), &[])
            }
        };
        self.names.insert(word.to_owned(), id);
        id
    }

    fn nodes(&mut self, trees: &[Tree], numbers: DType) -> Vec<Id> {
        trees.iter().map(|tree| self.node(tree, numbers)).collect()
    }

    fn alu(&mut self, alu: Alu, trees: &[Tree], mut numbers: DType) -> Id {
        let mut operands = vec![Id::default(); trees.len()];
        for are_numbers in [false, true] {
            for (at, tree) in trees.iter().enumerate().filter(|(_, tree)| tree.is_number() == are_numbers) {
                operands[at] = self.node(tree, numbers);
                if alu != Alu::Select || at > 0 {
                    numbers = self.ir[operands[at]].dtype;
                }
            }
        }
        self.ir.alu(alu, &operands)
    }

    /// An `INDEX`, with as many lanes as its widest source.
    fn index(&mut self, kind: DType, trees: &[Tree]) -> Id {
        let src = self.nodes(trees, DType::INDEX);
        let lanes = src.iter().map(|&source| self.ir[source].dtype.lanes).max().unwrap();
        self.ir.node(Op::Index, kind.with_lanes(lanes), &src)
    }

    fn list(&mut self, word: &str, trees: &[Tree], numbers: DType) -> Id {
        if let Some(alu) = Alu::from_name(word) {
            return self.alu(alu, trees, numbers);
        }
        let (name, argument) = word.split_once('/').unwrap_or((word, ""));
        let integers: Vec<i64> = argument.split('/').filter_map(|text| text.parse().ok()).collect();
        let (list, own, pointer) = (self.ir.list(&integers), self.dtype, DType::pointer(self.dtype.elem()));
        let movement = match name {
            "reshape" => Move::Reshape,
            "permute" => Move::Permute(list),
            "expand" => Move::Expand,
            "shrink" => Move::Shrink(integers[0] as u32),
            "flip" => Move::Flip(integers[0] as u32),
            "strided" => Move::Strided,
            "read" => return self.index(own, trees),
            "load" => {
                let place = self.index(pointer, trees);
                return self.ir.node(Op::Load, own.with_lanes(self.ir[place].dtype.lanes), &[place]);
            }
            "write" => {
                let (place, value) = (self.index(pointer, &trees[..3]), self.node(&trees[3], own));
                return self.ir.node(Op::Store, DType::VOID, &[place, value]);
            }
            "range" => {
                let extent = self.node(&trees[0], DType::INDEX);
                return self.ir.node(
                    Op::Range { id: 1 << 20, axis: 0, kind: AxisKind::Loop },
                    DType::INDEX,
                    &[extent],
                );
            }
            "fold" => {
                let [init, term, range] = [0, 2, 3].map(|at| self.node(&trees[at], own));
                let (carries, nothing) = (self.ir.carries(&[init], range, &[]), self.ir.group(&[]));
                let step = self.ir.alu(Alu::from_name(trees[1].word).unwrap(), &[carries[0], term]);
                let fold = self.ir.fold(nothing, &carries, &[step], range);
                return self.ir.finals(fold)[0];
            }
            "lanes" => return self.ir.node(Op::VConst(list), numbers.with_lanes(integers.len() as u32), &[]),
            _ => {
                let src = self.nodes(trees, if dtype(name).is_some() { own } else { numbers });
                return self.plain(name, argument, &integers, &src);
            }
        };
        let src = self.nodes(trees, DType::INDEX);
        self.ir.node(Op::Move(movement), pointer, &src)
    }

    /// An operation whose constants need no type of their own.
    fn plain(&mut self, name: &str, argument: &str, integers: &[i64], src: &[Id]) -> Id {
        let ir = &mut self.ir;
        match name {
            "own" => ir.lanewise(Op::Cast, self.dtype, src),
            "check" => ir.node(Op::Check(0), ir[src[0]].dtype, src),
            "splat" => ir.splat(src[0], 2),
            "vector" => ir.node(Op::Vectorize, ir[src[0]].dtype.with_lanes(2), src),
            "gep" => ir.gep(src[0], integers),
            "bitcast" => ir.lanewise(Op::Bitcast, dtype(argument).unwrap(), src),
            "end" => ir.node(Op::End, DType::VOID, src),
            "group" => ir.node(Op::Group, DType::VOID, src),
            "sink" => ir.node(Op::Sink, DType::VOID, src),
            "reduce" => {
                let slot = Slot::all().find(|slot| slot.name() == argument).unwrap();
                let reduce = ir.reduce(&[slot], &src[..1], &src[1..]);
                ir.results(reduce)[0]
            }
            _ => ir.lanewise(Op::Cast, dtype(name).unwrap_or_else(|| panic!("`{name}` is unknown")), src),
        }
    }
}
