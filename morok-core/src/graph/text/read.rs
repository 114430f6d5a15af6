//! Reads the text form.

use crate::graph::{
    Atom, Composite, Contraction, Function, Movement, Node, NodeId, Op, Output, Param, ParamKind,
    Requirement, Size, Test, Var, VarKind,
};
use crate::scalar::{Alu, Elem, Reducer, Scalar};
use crate::tuning::Knob;

/// Bounds the recursion on a size's quotients and remainders. No valid size nests as deeply.
const MAX_NESTING: usize = 300;

pub(super) fn function(text: &str) -> Result<Function, String> {
    let mut reader = Reader { rest: "", function: Function::default() };
    for (number, line) in text.trim_end().split('\n').enumerate() {
        reader.rest = line;
        let read = if number == 0 { reader.header() } else { reader.item() };
        if read.is_none() || !reader.rest.is_empty() {
            let column = line.len() - reader.rest.len() + 1;
            return Err(format!("line {} is malformed near column {column}: `{line}`", number + 1));
        }
    }
    let function = reader.function;
    for var in &function.vars {
        if let VarKind::Declared { param, axis } = var.kind {
            let kind = function.params.get(param).map(|param| &param.kind);
            if !matches!(kind, Some(ParamKind::Tensor { shape, .. }) if axis < shape.len()) {
                return Err(format!("size `{}` is read from an axis that does not exist", var.name));
            }
        }
    }
    Ok(function)
}

/// Each method consumes what it is named after, or gives `None`.
struct Reader<'a> {
    /// The unread part of the line.
    rest: &'a str,
    /// What the earlier lines defined.
    function: Function,
}

impl<'a> Reader<'a> {
    fn header(&mut self) -> Option<()> {
        (self.word() == "fn").then_some(())?;
        self.function.name = self.string()?;
        while !self.rest.is_empty() {
            *match self.word() {
                "aot" => &mut self.function.options.aot,
                "single_thread" => &mut self.function.options.single_thread,
                "fast_math" => &mut self.function.options.fast_math,
                "tf32" => &mut self.function.options.tf32,
                "half_products" => &mut self.function.options.half_products,
                "inline" => &mut self.function.options.inline,
                name => {
                    let (knob, value) =
                        (Knob::ALL.into_iter().find(|knob| knob.name() == name)?, self.word().parse().ok()?);
                    self.function.options.tuning = self.function.options.tuning.clone().with(knob, value)?;
                    continue;
                }
            } = true;
        }
        Some(())
    }

    fn item(&mut self) -> Option<()> {
        if self.eat(b'%') {
            let id = NodeId(self.word().parse().ok()?);
            let next = self.function.graph.nodes().len();
            let node = self.node()?;
            return (id.0 as usize == next && self.function.graph.add(node) == id).then_some(());
        }
        match self.word() {
            "var" => self.var().map(|var| self.function.vars.push(var)),
            "param" => self.param().map(|param| self.function.params.push(param)),
            "require" => self.requirement().map(|requirement| self.function.requirements.push(requirement)),
            "fault" => self.string().map(|fault| self.function.faults.push(fault)),
            "index" => {
                let (number, name) = (self.word().parse().ok()?, self.string()?);
                self.function.index_names.insert(number, name).is_none().then_some(())
            }
            "output" => self.node_id().map(|node| self.function.outputs.push(Output { node })),
            _ => None,
        }
    }

    fn var(&mut self) -> Option<Var> {
        let (name, elem) = (self.string()?, self.elem()?);
        let kind = match self.word() {
            "declared" => VarKind::Declared { param: self.number()?, axis: self.number()? },
            "usize" => VarKind::Usize,
            "scalar" => VarKind::Scalar,
            "const_size" => VarKind::ConstSize,
            "constant" => VarKind::Constant,
            _ => return None,
        };
        Some(Var { name, elem, kind })
    }

    fn param(&mut self) -> Option<Param> {
        let name = self.string()?;
        let kind = match self.word() {
            "tensor" => ParamKind::Tensor { elem: self.elem()?, shape: self.sizes()?, mutable: false },
            "mut" => ParamKind::Tensor { elem: self.elem()?, shape: self.sizes()?, mutable: true },
            "scalar" => ParamKind::Scalar(self.number_below(self.function.vars.len())?),
            _ => return None,
        };
        Some(Param { name, kind })
    }

    fn requirement(&mut self) -> Option<Requirement> {
        let test = match self.word() {
            "extent" => Test::Extent(self.size(0)?),
            "equal" => Test::Equal(self.size(0)?, self.size(0)?),
            "less" => Test::Less(self.size(0)?, self.size(0)?),
            "at_most" => Test::AtMost(self.size(0)?, self.size(0)?),
            _ => return None,
        };
        Some(Requirement { test, unless_empty: self.sizes()?, message: self.string()? })
    }

    fn node(&mut self) -> Option<Node> {
        let elem = self.elem()?;
        let shape = if self.rest.starts_with('[') { self.sizes()? } else { Vec::new() };
        self.expect(b'=')?;
        let op = self.op(elem)?;
        let mut sources = Vec::new();
        while !self.rest.is_empty() {
            sources.push(self.node_id()?);
        }
        // `Node::binds` slices the sources.
        let least = match op {
            Op::Tensor | Op::Reduce(_) => 1,
            Op::Fold => 2,
            Op::Scan => shape.len(),
            Op::ScatterAdd => 2 + shape.len(),
            _ => 0,
        };
        (sources.len() >= least).then_some(Node { op, elem, shape, sources })
    }

    fn op(&mut self, elem: Elem) -> Option<Op> {
        Some(match self.word() {
            "const" => Op::Const(self.scalar(elem)?),
            "table" => Op::Table(self.list(|reader| reader.scalar(elem))?),
            "size" => Op::Size(self.size(0)?),
            "var" => Op::Var(self.number_below(self.function.vars.len())?),
            "param" => Op::Param(self.number_below(self.function.params.len())?),
            "index" => Op::Index(self.word().parse().ok()?),
            "carry" => Op::Carry(self.number()?),
            "cast" => Op::Cast,
            "bitcast" => Op::Bitcast,
            "check" => Op::Check(self.number_below(self.function.faults.len())?),
            "at" => Op::At { exact: true },
            "at_wrapping" => Op::At { exact: false },
            "tensor" => Op::Tensor,
            "reduce" => Op::Reduce(self.reducer()?),
            "reduce_axes" => {
                let (reducer, axes) =
                    (self.reducer()?, self.list(Self::number).filter(|axes| axes.len() <= 1)?);
                Op::Composite(Composite::Reduce(reducer, axes.first().copied()))
            }
            "contract" => Op::Composite(Composite::Contract(Contraction {
                sizes: self.sizes()?,
                operands: self.list(|reader| reader.list(Self::number))?,
                result: self.list(Self::number)?,
            })),
            "softmax" => Op::Composite(Composite::Softmax(self.number()?)),
            "log_softmax" => Op::Composite(Composite::LogSoftmax(self.number()?)),
            "cumsum" => Op::Composite(Composite::Cumsum(self.number()?)),
            "fold" => Op::Fold,
            "scan" => Op::Scan,
            "pick" => Op::Pick(self.number()?),
            "scatter_add" => Op::ScatterAdd,
            "reshape" => Op::Move(Movement::Reshape),
            "permute" => Op::Move(Movement::Permute(self.list(Self::number)?)),
            "expand" => Op::Move(Movement::Expand),
            "slice" => {
                Op::Move(Movement::Slice { axis: self.number()?, start: self.size(0)?, step: self.size(0)? })
            }
            "window" => Op::Move(Movement::Window(self.number()?)),
            "flip" => Op::Move(Movement::Flip(self.number()?)),
            "pad" => Op::Pad(self.sizes()?),
            "concat" => Op::Concat { axis: self.number()?, starts: self.sizes()? },
            "contiguous" => Op::Contiguous,
            "write" => Op::Write,
            name => Op::Alu(Alu::from_name(name)?),
        })
    }

    fn reducer(&mut self) -> Option<Reducer> {
        let name = self.word();
        Reducer::ALL.into_iter().find(|reducer| reducer.name() == name)
    }

    fn sizes(&mut self) -> Option<Vec<Size>> {
        self.list(|reader| reader.size(0))
    }

    /// A size holds no spaces, so one ends where a space is.
    fn size(&mut self, depth: usize) -> Option<Size> {
        self.skip_spaces();
        (depth < MAX_NESTING).then_some(())?;
        let mut terms = Vec::new();
        loop {
            let mut coefficient: i64 = if self.eat(b'-') { -1 } else { 1 };
            let mut atoms = Vec::new();
            loop {
                match self.word() {
                    name @ ("div" | "rem" | "min") => {
                        self.expect(b'(')?;
                        let left = self.size(depth + 1)?;
                        self.expect(b',')?;
                        let right = self.size(depth + 1)?;
                        self.expect(b')')?;
                        let atom = match name {
                            "div" => Atom::Div,
                            "rem" => Atom::Rem,
                            _ => Atom::Min,
                        };
                        atoms.push(atom(left, right));
                    }
                    word => match word.strip_prefix('v') {
                        Some(var) => {
                            atoms.push(Atom::Var(var.parse().ok().filter(|&n| n < self.function.vars.len())?))
                        }
                        None => {
                            let factor = i128::from(word.parse::<u64>().ok()?);
                            coefficient = (i128::from(coefficient) * factor).try_into().ok()?;
                        }
                    },
                }
                if !self.eat(b'*') {
                    break;
                }
            }
            terms.push((atoms, coefficient));
            if !self.rest.starts_with('-') && !self.eat(b'+') {
                return Size::from_terms(terms);
            }
        }
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        self.expect(b'[')?;
        let mut items = Vec::new();
        while !self.eat(b']') {
            if !items.is_empty() {
                self.expect(b',')?;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    fn string(&mut self) -> Option<String> {
        self.expect(b'"')?;
        let mut string = String::new();
        let mut chars = self.rest.chars();
        loop {
            string.push(match chars.next()? {
                '"' => break,
                '\\' => chars.next().map(|escaped| if escaped == 'n' { '\n' } else { escaped })?,
                plain => plain,
            });
        }
        self.rest = chars.as_str();
        Some(string)
    }

    fn scalar(&mut self, elem: Elem) -> Option<Scalar> {
        Scalar::parse(elem, self.token(|byte| !matches!(byte, b' ' | b',' | b']')))
    }

    fn elem(&mut self) -> Option<Elem> {
        Elem::from_name(self.word())
    }

    fn node_id(&mut self) -> Option<NodeId> {
        self.expect(b'%')?;
        Some(NodeId(self.number_below(self.function.graph.nodes().len())? as u32))
    }

    fn number(&mut self) -> Option<usize> {
        self.word().parse().ok()
    }

    fn number_below(&mut self, limit: usize) -> Option<usize> {
        self.number().filter(|&number| number < limit)
    }

    fn word(&mut self) -> &'a str {
        self.token(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
    }

    /// The longest run of ASCII bytes of one kind, which may be empty.
    fn token(&mut self, belongs: fn(u8) -> bool) -> &'a str {
        self.skip_spaces();
        let (bytes, mut end) = (self.rest.as_bytes(), 0);
        while end < bytes.len() && bytes[end] < 128 && belongs(bytes[end]) {
            end += 1;
        }
        let token;
        (token, self.rest) = self.rest.split_at(end);
        token
    }

    fn expect(&mut self, byte: u8) -> Option<()> {
        self.skip_spaces();
        self.eat(byte).then_some(())
    }

    /// Consumes this ASCII byte if it comes next.
    fn eat(&mut self, byte: u8) -> bool {
        let found = matches!(self.rest.as_bytes(), [first, ..] if *first == byte);
        if found {
            self.rest = &self.rest[1..];
        }
        found
    }

    fn skip_spaces(&mut self) {
        while self.eat(b' ') {}
    }
}
