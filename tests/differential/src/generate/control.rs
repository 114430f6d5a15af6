//! Statements that assign, and calls.

use morok_core::scalar::Elem;

use super::{Generator, Scope};
use crate::value::{Class, Kind, Value, list};

impl Generator {
    /// A block that assigns to two `let mut` tensors, or scalars, and gives the first.
    pub(super) fn assignments(&mut self, source: &Value) -> Value {
        let shape = if self.random.chance(85) { source.shape.clone() } else { Vec::new() };
        let (scope, ty) = (Scope::of(&shape), self.sharp_type());
        let states = [(); 2].map(|()| self.accumulator(ty).shaped(shape.clone()));
        let mut text = String::new();
        for state in &states {
            text += &format!("let mut {state} = {}; ", self.initial(&scope, state).filling(&shape));
        }
        for _ in 0..self.random.between(1, 2) {
            text += &self.assignment(&scope, &states, 2);
        }
        states[0].named(format!("{{ {text}{} }}", states[0]))
    }

    fn assignment(&mut self, scope: &Scope, states: &[Value; 2], depth: usize) -> String {
        let (state, other) =
            if self.random.chance(75) { (&states[0], &states[1]) } else { (&states[1], &states[0]) };
        let scalars = Scope { shape: Vec::new(), ..scope.clone() };
        match self.random.below(100) {
            0..30 if depth > 0 => {
                let counter = Value::scalar(self.name("r"), Elem::I64, Class::Exact);
                let range =
                    self.random.pick(&["0..2", "1..3", "0..=2", "(0..3).rev()", "(0..4).step_by(2)", "1..1"]);
                let inner = scope.with(std::slice::from_ref(&counter));
                let exit = match self.random.below(6) {
                    way @ 0..2 => {
                        let test = self.condition(&Scope { shape: Vec::new(), ..inner.clone() }, 0);
                        format!("if {test} {{ {}; }} ", ["break", "continue"][way])
                    }
                    _ => String::new(),
                };
                format!("for {counter} in {range} {{ {exit}{}}} ", self.assignment(&inner, states, depth - 1))
            }
            30..50 if depth > 0 => {
                let mut branch = || {
                    format!("if {} {{ {}}} ", self.condition(&scalars, 0), self.assignment(scope, states, 0))
                };
                let (first, second) = (branch(), branch());
                self.random
                    .pick(&[first.clone(), format!("{first}else {second}else {{ {state} = {other}; }} ")])
            }
            50..58 => format!("({state}, {other}) = ({other}, {}); ", self.next_state(scope, state, other)),
            58..66 if state.elem.is_int() => {
                let operator = self.random.pick(&["+=", "*=", "&=", "|=", "^=", "<<=", ">>=", "%="]);
                format!("{state} {operator} ({} | 1); ", self.expr(scope, (state.elem, Kind::Exact), 1))
            }
            66..82 if !state.shape.is_empty() => {
                let (star, place) = self.place(state);
                let part = Scope { shape: place.shape.clone(), ..scope.clone() };
                format!("{star}{place} = {}; ", self.step(&part, &place, 0))
            }
            _ => format!("{state} = {}; ", self.next_state(scope, state, other)),
        }
    }

    fn next_state(&mut self, scope: &Scope, state: &Value, other: &Value) -> Value {
        let flipped = state.then(if state.shape.is_empty() { "$" } else { "$.flip(0)" });
        self.step(&scope.with(&[other.clone(), flipped, state.clone()]), state, 1)
    }

    /// All of a tensor, a part or an element, and what stands before it on the left of an assignment.
    pub(super) fn place(&mut self, tensor: &Value) -> (&'static str, Value) {
        if self.random.chance(12)
            && !tensor.shape.is_empty()
            && tensor.shape.iter().all(|dim| dim.least() > 0)
        {
            let subscripts = list(tensor.shape.iter().map(|dim| self.safe_subscript(&Scope::default(), dim)));
            return ("", tensor.then(&format!("$[[{subscripts}]]")).shaped(Vec::new()));
        }
        // Only a parameter is written whole with a star.
        let least = usize::from(!tensor.text.starts_with('x'));
        let views = if tensor.shape.is_empty() { 0 } else { self.random.pick(&[least, least, 1, 1, 2, 3]) };
        let place = (0..views).fold(tensor.clone(), |place, _| self.view(&place));
        (if place.text.ends_with(']') { "" } else { "*" }, place)
    }

    /// A call of a closure or a helper, whose parameters are scalars, or tensors, or a tuple of those.
    pub(super) fn call(&mut self, source: &Value) -> Value {
        let (ty, whole) = (self.type_after(source), Scope::of(&source.shape));
        let arguments = [source.clone().converted(ty.0, ty.1), self.expr(&whole, self.sharp_type(), 1)];
        let generics = self.generics(source).filter(|_| self.random.chance(40));
        let arguments = arguments
            .map(|argument| if generics.is_some() { argument.filling(&source.shape) } else { argument });
        let params = arguments.clone().map(|argument| {
            argument.named(self.name("p")).shaped(if generics.is_some() {
                source.shape.clone()
            } else {
                Vec::new()
            })
        });
        let scope = if generics.is_some() { whole } else { whole.per_element() };
        let scope = Scope { sealed: generics.is_some() || self.random.chance(50), ..scope.with(&params) };
        let body = self.operation(&scope, params[0].clone(), ty.1, 2);
        let name = self.name("call");
        let type_of =
            |param: &Value| format!("{}{}", if param.shape.is_empty() { "" } else { "&" }, param.type_name());
        let (params, arguments) = match generics.is_some() && self.random.chance(40) {
            true => (
                format!("({}): ({})", list(&params), list(params.iter().map(type_of))),
                format!("({})", list(&arguments)),
            ),
            false => {
                (list(params.iter().map(|param| format!("{param}: {}", type_of(param)))), list(&arguments))
            }
        };
        let call = body.named(format!("{name}({arguments})")).shaped(source.shape.clone());
        if !scope.sealed {
            return call.then(&format!("{{ let {name} = |{params}| {body}; $ }}"));
        }
        self.helper(
            &format!("{name}{}({params}) -> {}", generics.unwrap_or_default(), body.type_name()),
            &body.text,
        );
        call
    }

    pub(super) fn helper(&mut self, signature: &str, body: &str) {
        self.items += &format!("#[morok(helper)]\nfn {signature} {{\n    {body}\n}}\n");
    }

    /// The generics of a helper that takes this tensor, unless one of its sizes is a formula.
    pub(super) fn generics(&self, tensor: &Value) -> Option<String> {
        let names = list(self.program.sizes.iter().filter(|size| tensor.shape.contains(size)));
        let is_plain = tensor.shape.iter().all(|dim| dim.formula() == dim.text);
        is_plain.then(|| if names.is_empty() { names } else { format!("<{names}>") })
    }
}
