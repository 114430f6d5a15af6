//! The leaves of expressions: variables, their elements, and indices.

use morok_core::scalar::Elem;

use super::{Generator, INDEX, Scope, Type};
use crate::value::{Class, Dim, Kind, Value, list};

impl Generator {
    pub(super) fn leaf(&mut self, scope: &Scope, ty: Type) -> Value {
        let usable = |value: &&Value| value.converts_to(ty.1) && broadcasts(&value.shape, &scope.shape);
        let local = self.random.recent(scope.locals.iter().filter(usable)).cloned();
        let value = match (self.random.below(100), local) {
            (0..14, _) => return self.literal(ty),
            (14..50, Some(local)) => local,
            (_, local) if scope.sealed => local.unwrap_or_else(|| self.literal(ty)),
            (14..90, _) if ty == INDEX && !scope.indices.is_empty() && self.random.chance(60) => {
                self.affine(scope)
            }
            (50..58, _) if !scope.indices.is_empty() => self.affine(scope),
            (58..60, _) => Value::scalar(format!("({} as i64)", self.dim(1)), Elem::I64, Class::Exact),
            (60..63, _) => self.table(scope, ty),
            _ => return self.data(scope, ty),
        };
        value.converted(ty.0, ty.1)
    }

    /// An array literal or a constant along the last axes, if those are short and known; else a scalar parameter.
    fn table(&mut self, scope: &Scope, ty: Type) -> Value {
        match scope.shape.last() {
            Some(dim) if dim.is_literal() && (1..10).contains(&dim.least()) => {
                let nests = matches!(&scope.shape[..], [.., rows, _] if rows.is_literal() && (1..4).contains(&rows.least()));
                let shape = scope.shape[scope.shape.len() - 1 - usize::from(nests)..].to_vec();
                let row = || format!("[{}]", list((0..dim.least()).map(|_| self.literal(ty))));
                let text =
                    if nests { format!("[{}]", list((0..shape[0].least()).map(|_| row()))) } else { row() };
                let table = self.literal(ty).named(text).shaped(shape);
                if nests || ty.0.is_half() || self.random.chance(60) {
                    return table;
                }
                let name = self.name("C");
                self.items += &format!("const {name}: [{}; {dim}] = {table};\n", ty.0);
                table.named(name)
            }
            Some(dim) if self.random.chance(30) => {
                let element = self.data(&Scope { shape: Vec::new(), ..scope.clone() }, ty);
                element.then(&format!("[$; {dim}]")).shaped(vec![dim.clone()])
            }
            _ => self.param(&[], ty),
        }
    }

    /// Something that is read from a parameter or a variable.
    pub(super) fn data(&mut self, scope: &Scope, ty: Type) -> Value {
        let by_element = scope.shape.is_empty() || (!scope.indices.is_empty() && self.random.chance(40));
        let axes = if by_element {
            scope.indices.iter().map(|index| index.1.clone()).collect()
        } else {
            scope.shape.clone()
        };
        let suits =
            |value: &&Value| value.converts_to(ty.1) && (value.elem == ty.0 || self.random.chance(40));
        let candidates = self.values.iter().filter(suits).filter_map(|value| match by_element {
            true => (value.shape.iter().all(|dim| axes.contains(dim)) || self.random.chance(40))
                .then(|| value.clone()),
            false => self.aligned(value, &axes),
        });
        let value = match self.random.recent(candidates) {
            Some(value) if self.random.chance(75) => value,
            _ => {
                let order = if self.random.chance(75) {
                    (0..axes.len()).collect()
                } else {
                    self.random.order(axes.len())
                };
                let kept = order
                    .into_iter()
                    .map(|axis| &axes[axis])
                    .filter(|dim| dim.is_size() && self.random.chance(80));
                let shape: Vec<Dim> = kept.take(5).cloned().collect();
                let param = self.param(&shape, ty);
                if by_element {
                    param
                } else {
                    self.aligned(&param, &axes).expect("its axes are among these")
                }
            }
        };
        let value = if by_element { self.element(scope, &value) } else { value };
        value.converted(ty.0, ty.1)
    }

    /// The value with its axes moved so that it broadcasts to a shape, if that can be done.
    pub(super) fn aligned(&self, value: &Value, shape: &[Dim]) -> Option<Value> {
        if broadcasts(&value.shape, shape)
            && (self.random.chance(70) || value.shape.iter().all(Dim::stretches))
        {
            return Some(value.clone());
        }
        let mut free = self.random.order(shape.len());
        let mut targets = Vec::new();
        for dim in &value.shape {
            targets.push(free.remove(free.iter().position(|&axis| shape[axis] == *dim)?));
        }
        let mut order: Vec<usize> = (0..targets.len()).collect();
        order.sort_by_key(|&axis| targets[axis]);
        let mut value = if order.is_sorted() { value.clone() } else { value.permuted(&order) };
        let first = targets.iter().copied().min()?;
        for axis in (first..shape.len()).filter(|axis| !targets.contains(axis)) {
            value = value.then(&format!("$.unsqueeze({})", axis - first));
            value.shape.insert(axis - first, Dim::literal(1));
        }
        Some(value)
    }

    /// An element of a tensor. It is in bounds or guarded, unless the program is risky.
    pub(super) fn element(&mut self, scope: &Scope, tensor: &Value) -> Value {
        if tensor.shape.is_empty() {
            return tensor.clone();
        }
        let (mut subscripts, mut guards) = (Vec::new(), Vec::new());
        for dim in &tensor.shape {
            let (subscript, is_safe) = self.subscript(scope, dim, &subscripts);
            if !is_safe {
                guards.push(format!("{subscript} >= 0 && {subscript} < {dim}"));
            }
            subscripts.push(subscript);
        }
        for (subscript, dim) in subscripts.iter().zip(&tensor.shape) {
            let agrees = scope.indices.contains(&(subscript.clone(), dim.clone()));
            self.alone.push((subscript.clone(), agrees && guards.is_empty()));
        }
        let place = list(&subscripts);
        let plain = match subscripts.len() == 1 || self.random.chance(10) {
            true => format!("{tensor}[{}]", subscripts.join("][")),
            false => format!("{tensor}[[{place}]]"),
        };
        if guards.is_empty() {
            return Value::scalar(plain, tensor.elem, tensor.class);
        }
        let other = self.literal((tensor.elem, tensor.class.kind()));
        let text = match self.random.chance(65) {
            true => format!("{tensor}.get([{place}]).unwrap_or({other})"),
            false => format!("(if {} {{ {plain} }} else {{ {other} }})", guards.join(" && ")),
        };
        Value::scalar(text, tensor.elem, tensor.class.or(other.class))
    }

    /// A subscript that may go unguarded. The axis is never empty, or is the extent of an index.
    pub(super) fn safe_subscript(&mut self, scope: &Scope, dim: &Dim) -> String {
        loop {
            let uses = self.alone.len();
            if let (subscript, true) = self.subscript(scope, dim, &[]) {
                return subscript;
            }
            self.alone.truncate(uses);
        }
    }

    /// A subscript for an axis, and whether it may go unguarded. It prefers indices that are not yet taken.
    fn subscript(&mut self, scope: &Scope, dim: &Dim, taken: &[String]) -> (String, bool) {
        let matching = scope.indices.iter().filter(|index| index.1 == *dim).map(|index| &index.0);
        let index = self.random.recent(matching.clone().filter(|index| !taken.contains(index)));
        let is_inhabited = dim.least() > 0;
        match (self.random.below(100), index.or(self.random.recent(matching))) {
            (0..68, Some(index)) => (index.clone(), true),
            (68..78, Some(index)) if dim.greatest() > 0 => {
                let forms = [
                    format!("({dim} - 1 - {index})"),
                    format!("(({index} + {}) % {dim})", self.random.between(1, 5)),
                    format!("({index} / {})", self.random.between(2, 4)),
                    format!("({index} % {})", self.random.between(2, 4)),
                    format!("({index} - 1).max(0)"),
                ];
                (self.random.pick(&forms), true)
            }
            (78..88, Some(index)) => (format!("({index} + {})", self.random.between(-2, 2)), false),
            _ if self.program.risky && dim.greatest() > 2 && self.random.chance(60) => {
                let shape: Vec<Dim> = self
                    .random
                    .recent(scope.indices.iter().filter(|index| index.1.is_size()))
                    .map(|index| index.1.clone())
                    .into_iter()
                    .collect();
                let elem =
                    self.random.pick(&[Elem::I32, Elem::I64, Elem::U8, Elem::U32, Elem::U64, Elem::I16]);
                let places = self.param(&shape, (elem, Kind::Exact));
                let Some(dim) = shape.first() else { return (places.text, true) };
                let at = self.safe_subscript(scope, dim);
                self.alone.push((at.clone(), scope.indices.contains(&(at.clone(), dim.clone()))));
                (format!("{places}[{at}]"), true)
            }
            _ if is_inhabited && self.random.chance(10) => {
                (self.random.pick(&["0".to_owned(), format!("({dim} - 1)")]), true)
            }
            _ => {
                let scalar_scope = Scope { shape: Vec::new(), ..scope.clone() };
                let any = match self.random.below(100) {
                    0..20 => self.leaf(&scalar_scope, INDEX),
                    20..26 => self.operation(&scalar_scope, self.affine(scope), Kind::Exact, 0),
                    _ => self.affine(scope),
                };
                match self.random.below(10) {
                    0..3 if is_inhabited => (format!("{any}.rem_euclid({dim})"), true),
                    3..5 if is_inhabited => (format!("{any}.clamp(0, {dim} - 1)"), true),
                    _ => (any.text, false),
                }
            }
        }
    }

    /// Small arithmetic on indices.
    pub(super) fn affine(&self, scope: &Scope) -> Value {
        let index = || match self.random.recent(&scope.indices) {
            Some(index) => index.0.clone(),
            None => Value::number(Elem::I64, self.random.between(0, 3)),
        };
        let (offset, factor) = (self.random.between(-4, 4), self.random.between(2, 5));
        let text = match self.random.below(15) {
            0..4 => index(),
            4..6 => format!("({} + {offset})", index()),
            6 => format!("({} {} {})", index(), self.random.pick(&['+', '-']), index()),
            7 => format!("({factor} * {} + {} + {offset})", index(), index()),
            8 => format!("({} - {})", self.dim(1), index()),
            9 => format!("(({} * {} + {offset}) / {factor})", index(), self.random.between(-2, 4)),
            10 => format!("(({offset} - {}) % {factor})", index()),
            11 => Value::number(Elem::I64, offset + 3),
            _ => {
                let forms = [
                    "($ + #)",
                    "($ - #)",
                    "($ * #)",
                    "($ / 2 + # % 3)",
                    "($ / 4 * 4 + # % 4)",
                    "(($ * 8 + #) / 8)",
                    "(($ * 6 + #) % 3)",
                    "($.div_euclid(3) - #.rem_euclid(4))",
                    "$.min(#)",
                    "$.max(#)",
                    "(($ >> 1) + (# & 3))",
                    "($ as i8 as i64 + # as u8 as i64)",
                    "($ / (#.abs() + 1))",
                ];
                return self.affine(scope).join(self.random.pick(&forms), &self.affine(scope));
            }
        };
        Value::scalar(text, Elem::I64, Class::Exact)
    }
}

fn broadcasts(from: &[Dim], to: &[Dim]) -> bool {
    from.len() <= to.len()
        && from.iter().rev().zip(to.iter().rev()).all(|(from, to)| from == to || from.stretches())
}
