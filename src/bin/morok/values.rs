//! The `NAME=VALUE` words of a command line.

use std::ops::Range;

use morok::trial::Values;
use morok_core::graph::{MAX_SIZE, ParamKind, Var, VarKind};
use morok_core::scalar::{Elem, Scalar};
use morok_core::syntax::normal_name;

use crate::source::Kernel;
use crate::{Result, listed};

pub fn resolve(kernel: &Kernel, words: &[&str]) -> Result<Values> {
    let function = &kernel.function;
    let tensors = function.params.iter().filter_map(|param| match param.kind {
        ParamKind::Tensor { elem, .. } => Some((param.name.as_str(), elem)),
        ParamKind::Scalar(_) => None,
    });
    let scalars = function.vars.iter().map(|var| var.name.as_str());
    let names = distinct(scalars.chain(tensors.clone().map(|(name, _)| name)));
    let mut given: Vec<(&str, &str)> = Vec::new();
    for word in words {
        // The name may be an expression that only rustc can evaluate, such as `A==B`.
        let (name, value) =
            word.rsplit_once('=').ok_or(format!("expected `NAME=VALUE`, but found `{word}`"))?;
        let Some(&name) = names.iter().find(|known| normal_name(known) == normal_name(name)) else {
            let help =
                if names.is_empty() { "it takes none".into() } else { format!("it has {}", listed(&names)) };
            return Err(format!("`{}` has no size or parameter `{name}`\nhelp: {help}", function.name));
        };
        if given.iter().any(|earlier| earlier.0 == name) {
            return Err(format!("`{name}` is given twice"));
        }
        given.push((name, value));
    }
    let find = |name: &str| given.iter().find(|given| given.0 == name).map(|given| given.1);
    let text = |var: &Var| find(&var.name).or_else(|| from_file(kernel, var)).or(usual(var));
    let missing =
        distinct(function.vars.iter().filter(|var| text(var).is_none()).map(|var| var.name.as_str()));
    if !missing.is_empty() {
        let is_flag = |name: &str| function.vars.iter().any(|var| var.name == name && var.elem == Elem::Bool);
        let word = |name: &&str| {
            let quote = if name.chars().all(|c| c.is_alphanumeric() || "_:".contains(c)) { "" } else { "'" };
            format!("{quote}{name}={}{quote}", if is_flag(name) { "true" } else { "256" })
        };
        let example: Vec<String> = missing.iter().map(word).collect();
        let (name, missing, example) = (&function.name, listed(missing), example.join(" "));
        return Err(format!(
            "`{name}` needs a value for {missing}\nhelp: add `{example}`, with your own numbers"
        ));
    }
    Ok(Values {
        vars: function.vars.iter().filter_map(|var| Some(scalar(var, text(var)?))).collect::<Result<_>>()?,
        ranges: tensors
            .map(|(name, elem)| find(name).map(|text| range(name, elem, text)).transpose())
            .collect::<Result<_>>()?,
    })
}

/// A constant that is read as two types is two variables of one name.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    names.fold(Vec::new(), |mut seen, name| {
        seen.extend((!seen.contains(&name)).then_some(name));
        seen
    })
}

fn from_file<'a>(kernel: &'a Kernel, var: &Var) -> Option<&'a str> {
    let (_, value) = kernel.constants.iter().find(|constant| constant.0 == var.name)?;
    matches!(var.kind, VarKind::ConstSize | VarKind::Constant).then_some(value)
}

/// An integer may decide how much work there is, and a constant has one right value, so they have no default.
fn usual(var: &Var) -> Option<&'static str> {
    (var.kind == VarKind::Scalar && !var.elem.is_int()).then_some(if var.elem.is_float() {
        "1"
    } else {
        "true"
    })
}

fn scalar(var: &Var, text: &str) -> Result<u64> {
    let (name, elem, digits) = (&var.name, var.elem, text.replace('_', ""));
    let (least, most) = match var.kind {
        _ if !elem.is_int() => {
            return Scalar::parse(elem, &digits)
                .map(|value| value.bits)
                .ok_or(format!("`{name}` must be of type `{elem}`, but it is `{text}`"));
        }
        VarKind::Declared { .. } => (0, MAX_SIZE.into()),
        VarKind::Usize | VarKind::ConstSize => (0, i64::MAX.into()),
        VarKind::Scalar | VarKind::Constant => elem.int_range(),
    };
    // A constant under `as` may be a float that is read as an integer.
    let cast = || Some(digits.parse::<f64>().ok().filter(|_| var.kind == VarKind::Constant)? as i128);
    let value = digits.parse().ok().or_else(cast).filter(|value| (least..=most).contains(value));
    value
        .map(|value| Scalar::int(elem, value).bits)
        .ok_or(format!("`{name}` must be a whole number from {least} to {most}, but it is `{text}`"))
}

fn range(name: &str, elem: Elem, text: &str) -> Result<Range<f64>> {
    let (least, most) = (Scalar::lowest(elem).as_float(), Scalar::highest(elem).as_float() + 1.0);
    let end = |text: &str| {
        let fits = |value: &f64| (least..=most).contains(value) && (elem.is_float() || value.fract() == 0.0);
        text.replace('_', "").parse().ok().filter(fits)
    };
    let range = text.split_once("..").and_then(|(low, high)| Some(end(low)?..end(high)?));
    range.filter(|range| !range.is_empty() && (range.end - range.start).is_finite()).ok_or(format!(
        "`{name}` is a tensor, so it takes a range of `{elem}` for its elements, such as `{name}=0..2`, and not `{text}`"
    ))
}
