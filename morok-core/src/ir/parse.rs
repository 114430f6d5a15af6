//! Reads the text that [`print`](super::print) writes. Names are free, and `;` starts a comment.

use std::collections::HashMap;

use super::print::PLAIN;
use super::reduction::Slot;
use super::{AxisKind, DType, Id, Ir, Kind, Move, Op};
use crate::scalar::{Alu, Elem, Scalar};

/// Adds the nodes of a listing, and returns them in the order of its lines.
pub fn listing(ir: &mut Ir, text: &str) -> Result<Vec<Id>, String> {
    let (mut names, mut order) = (HashMap::new(), Vec::new());
    for (number, line) in text.lines().enumerate() {
        let code = line.split(';').next().unwrap_or_default().trim();
        if !code.is_empty() {
            let (name, id) =
                node(ir, &names, code).map_err(|what| format!("line {}: {what}: `{code}`", number + 1))?;
            names.insert(name, id);
            order.push(id);
        }
    }
    Ok(order)
}

fn node<'a>(ir: &mut Ir, names: &HashMap<&str, Id>, line: &'a str) -> Result<(&'a str, Id), &'static str> {
    let (name, rest) = line.split_once(" = ").ok_or("expected `name = OP`")?;
    let (rest, dtype) = match rest.rsplit_once(" : ") {
        Some((rest, text)) => (rest, dtype(text.trim()).ok_or("unknown type")?),
        None => (rest, DType::VOID),
    };
    let (word, rest) = rest.split_at(rest.find([' ', '[']).unwrap_or(rest.len()));
    let (argument, rest) = match rest.strip_prefix('[') {
        Some(rest) => rest.split_once(']').ok_or("expected `]`")?,
        None => ("", rest),
    };
    let op = operation(ir, word, &argument.split_whitespace().collect::<Vec<_>>())
        .ok_or("unknown operation or argument")?;
    let mut src = Vec::new();
    for text in rest.split(',').map(str::trim).filter(|text| !text.is_empty()) {
        src.push(names.get(text).copied().or_else(|| constant(ir, text)).ok_or("unknown source")?);
    }
    if op == Op::Index && !ir[*src.last().ok_or("expected a place")?].dtype.is_bool() {
        src.push(ir.bool(true));
    }
    Ok((name.trim(), ir.node(op, dtype, &src)))
}

fn dtype(text: &str) -> Option<DType> {
    let (name, lanes) = match text.split_once('x') {
        Some((name, lanes)) => (name, lanes.parse().ok().filter(|&lanes| lanes > 0)?),
        None => (text, 1),
    };
    let kind = match name.strip_prefix('*') {
        Some(elem) => Kind::Pointer(Elem::from_name(elem)?),
        None if name == "int" => Kind::Index,
        None => Kind::Value(Elem::from_name(name)?),
    };
    Some(DType { kind, lanes })
}

fn constant(ir: &mut Ir, text: &str) -> Option<Id> {
    Some(match text.rsplit_once(':') {
        Some((value, elem)) => ir.constant(Scalar::parse(Elem::from_name(elem)?, value)?),
        None if text == "true" || text == "false" => ir.bool(text == "true"),
        None => ir.int(text.parse().ok()?),
    })
}

fn operation(ir: &mut Ir, word: &str, argument: &[&str]) -> Option<Op> {
    let number = || argument.first()?.parse::<u32>().ok();
    let numbers = || argument.iter().map(|text| text.parse().ok()).collect::<Option<Vec<i64>>>();
    Some(match word {
        "VCONST" => Op::VConst(ir.list(&numbers()?)),
        "TABLE" => Op::Table(ir.list(&numbers()?)),
        "GEP" => Op::Gep(ir.list(&numbers()?)),
        "SHUFFLE" => Op::Shuffle(ir.list(&numbers()?)),
        "PERMUTE" => Op::Move(Move::Permute(ir.list(&numbers()?))),
        "SHRINK" => Op::Move(Move::Shrink(number()?)),
        "FLIP" => Op::Move(Move::Flip(number()?)),
        "DEFINE_GLOBAL" => Op::Global(number()?),
        "DEFINE_VAR" => Op::Var(number()?, Some(*numbers()?.get(1).unwrap_or(&0)).filter(|&most| most >= 0)?),
        "BUFFER" => Op::Buffer(ir.fresh()),
        "DEFINE_REG" => Op::Reg(ir.fresh()),
        "DEFINE_PRIVATE" => Op::Private(ir.fresh()),
        "WAIT" => Op::Wait(number()?),
        "GROUP_PRODUCT" => {
            Op::GroupProduct([argument.first()?.parse().ok()?, argument.get(1)?.parse().ok()?])
        }
        "AWAIT" => Op::Await(number()?),
        "ROUGH" => Op::Rough(Alu::from_name(argument.first()?)?),
        "IF" => Op::If(ir.fresh()),
        "RANGE" => {
            let kind = AxisKind::ALL.into_iter().find(|kind| argument.get(1) == Some(&kind.name()))?;
            Op::Range { id: ir.fresh(), axis: number()?, kind }
        }
        "PATCH" => Op::Patch(Alu::from_name(argument.first()?)?),
        "CHECK" => Op::Check(number()?),
        "CARRY" => Op::Carry(number()?),
        "PICK" => Op::Pick(number()?),
        "REDUCE" => {
            let code = |name: &&str| Slot::all().find(|slot| slot.name() == *name).map(Slot::code);
            Op::Reduce(ir.list(&argument.iter().map(code).collect::<Option<Vec<_>>>()?))
        }
        _ => match PLAIN.iter().find(|plain| plain.0 == word) {
            Some(plain) => plain.1,
            None => Op::Alu(Alu::from_name(&word.to_lowercase())?),
        },
    })
}

#[cfg(test)]
mod tests {
    use super::{Ir, listing};

    #[test]
    fn a_node_that_could_not_be_printed_or_bounded_is_refused() {
        for (text, why) in
            [("a = INDEX : f32", "expected a place"), ("n = DEFINE_VAR[0 -1] : int", "argument")]
        {
            assert!(listing(&mut Ir::default(), text).unwrap_err().contains(why), "{text}");
        }
    }
}
