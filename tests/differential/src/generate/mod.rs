//! Writes a random, well-typed program whose results the language defines.

mod control;
mod elementwise;
mod forms;
mod functions;
mod loops;
mod movement;
mod patterns;
mod products;
mod reads;
mod statements;
mod writes;

use morok_core::scalar::Elem;

use crate::program::{Param, Passing, Program, Statement, words};
use crate::random::Random;
use crate::value::{Class, Dim, Kind, Value, tuple, volume};

/// An element type, and the classes that are wanted of it.
type Type = (Elem, Kind);

const INDEX: Type = (Elem::I64, Kind::Exact);
const CONDITION: Type = (Elem::Bool, Kind::Exact);

struct Generator {
    random: Random,
    program: Program,
    /// The parameters and variables so far.
    values: Vec<Value>,
    /// The sizes to build shapes from.
    dims: Vec<Dim>,
    /// The type of most values.
    theme: Type,
    /// How often a value has that type, in percent.
    loyalty: usize,
    /// The most times that an expression may be evaluated.
    budget: usize,
    most_outputs: usize,
    names: usize,
    /// The helpers and constants of the statement that is being written.
    items: String,
    /// Each index that has stood alone in a subscript, and whether its extent could be inferred from there.
    alone: Vec<(String, bool)>,
}

/// Where an expression is.
#[derive(Clone, Default)]
struct Scope {
    /// The expression must broadcast to this shape.
    shape: Vec<Dim>,
    /// The indices of the loops round it, and their extents.
    indices: Vec<(String, Dim)>,
    /// Accumulators, closure parameters and other values to prefer.
    locals: Vec<Value>,
    /// Whether it is in another function, and sees only `locals`.
    sealed: bool,
    /// How many times it is evaluated, besides those that `shape` and `indices` account for.
    repeats: usize,
}

impl Scope {
    fn of(shape: &[Dim]) -> Self {
        Self { shape: shape.to_vec(), ..Self::default() }
    }

    fn work(&self) -> usize {
        let extents: Vec<Dim> = self.indices.iter().map(|index| index.1.clone()).collect();
        volume(&self.shape) * volume(&extents) * self.repeats.max(1)
    }

    fn with(&self, locals: &[Value]) -> Self {
        Self { locals: [&self.locals, locals].concat(), ..self.clone() }
    }

    /// The scope of a scalar that is computed for each element.
    fn per_element(&self) -> Self {
        Self { shape: Vec::new(), repeats: self.repeats.max(1) * volume(&self.shape), ..self.clone() }
    }
}

/// The program of this seed.
pub fn generate(seed: u64) -> Program {
    let random = Random::new(seed);
    let scale = random.below(100);
    let (budget, large): (_, &[usize]) = match scale {
        // A few long rows, of one type.
        0..14 => (1_500, &[2, 3, 64, 72, 100, 131, 256, 300]),
        14..76 => (1_500, &[2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 33]),
        76..98 => (10_000, &[3, 6, 8, 12, 16, 19, 24, 31, 32, 37, 64, 67, 130]),
        _ => (100_000, &[2, 7, 17, 40, 97, 128, 263, 521, 1031, 4099]),
    };
    let run_time = random.pick(&[0, 50, 100]);
    let dim = |name: &str| {
        let values =
            [random.pick(large), random.pick(&[1, 2, 3, 5, 8, 11]), random.pick(&[0, 1, 1, 2, 4, 9])];
        match random.chance(run_time) {
            true => Dim { text: name.to_owned(), values },
            false => Dim::literal(values[random.pick(&[0, 0, 0, 0, 0, 1, 2])]),
        }
    };
    // Each letter of a size that is passed goes into lower case, so these are in no other name, and are no index.
    let dims: Vec<Dim> = ["H", "Q", "U", "V"].map(dim).into();
    let sizes = dims.iter().filter(|dim| !dim.is_literal()).cloned().collect();
    let (risky, fast_math) = (random.chance(15), random.chance(5));
    let program = Program { seed, sizes, risky, fast_math, large: budget > 10_000, ..Program::default() };
    let mut generator = Generator {
        random,
        program,
        values: Vec::new(),
        dims,
        theme: INDEX,
        loyalty: if scale < 14 { 97 } else { 65 },
        budget,
        most_outputs: 4,
        names: 0,
        items: String::new(),
        alone: Vec::new(),
    };
    generator.theme = generator.any_type();
    for _ in 0..generator.random.between(1, 6) {
        generator.statement();
    }
    generator.finish()
}

impl Generator {
    /// Makes results of the variables that nothing uses, and of a few others.
    fn finish(mut self) -> Program {
        let statements = &self.program.statements;
        for (position, statement) in statements.iter().enumerate() {
            for value in &statement.defines {
                let is_used = statements[position + 1..]
                    .iter()
                    .any(|later| words(&later.text).any(|word| word == value.text));
                if !is_used || self.random.chance(12) {
                    self.program.outputs.push(value.clone());
                }
            }
        }
        self.program.outputs.drain(..self.program.outputs.len().saturating_sub(self.most_outputs));
        self.program.pruned()
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn any_type(&self) -> Type {
        let common = [Elem::F32, Elem::F32, Elem::F32, Elem::F32, Elem::F64, Elem::I32, Elem::I64];
        let elem = self.random.pick(if self.random.chance(45) { &common } else { &Elem::ALL });
        let kinds = [
            if elem.is_float() && self.program.fast_math { Kind::Whole } else { Kind::Exact },
            Kind::Whole,
            Kind::Whole,
            Kind::Near,
        ];
        (
            elem,
            self.random.pick(
                &kinds[..if !elem.is_float() {
                    1
                } else if elem.is_half() {
                    3
                } else {
                    4
                }],
            ),
        )
    }

    fn some_type(&self) -> Type {
        if self.random.chance(self.loyalty) { self.theme } else { self.any_type() }
    }

    /// A type whose values may be compared, or converted to any other.
    fn sharp_type(&self) -> Type {
        let (elem, kind) = self.some_type();
        (elem, if kind == Kind::Near { Kind::Whole } else { kind })
    }

    /// A number type whose sums are predictable, and that `value` converts to.
    fn summable_type(&self, value: &Value) -> Type {
        match self.type_after(value) {
            (Elem::Bool, _) => (Elem::I32, Kind::Exact),
            (elem, Kind::Exact) if elem.is_float() => (elem, Kind::Whole),
            other => other,
        }
    }

    /// A type that `value` converts to, which is usually its own.
    fn type_after(&self, value: &Value) -> Type {
        let other = self.some_type();
        if self.random.chance(30) && value.converts_to(other.1) {
            other
        } else {
            (value.elem, value.class.kind())
        }
    }

    /// A size that keeps this much work within the budget.
    fn dim(&self, work: usize) -> Dim {
        let affordable: Vec<&Dim> =
            self.dims.iter().filter(|dim| dim.greatest() * work <= self.budget).collect();
        if affordable.is_empty() || self.random.chance(10) {
            return Dim::literal(self.random.between(1, if work < self.budget { 4 } else { 2 }) as usize);
        }
        self.random.pick(&affordable).clone()
    }

    fn shape(&self, rank: usize, work: usize) -> Vec<Dim> {
        let mut shape = Vec::new();
        for _ in 0..rank {
            shape.insert(self.random.below(shape.len() + 1), self.dim(work * volume(&shape)));
        }
        shape
    }

    fn param(&mut self, shape: &[Dim], (elem, kind): Type) -> Value {
        let class =
            if kind == Kind::Exact { Class::Exact } else { Class::Whole(self.random.pick(&[2.0, 4.0, 8.0])) };
        let value = Value::scalar(self.name("x"), elem, class).shaped(shape.to_vec());
        let mut param = Param::new(value.clone());
        match shape.len() {
            0 if self.random.chance(20) => param.passing = Passing::Tensor,
            rank @ 1.. if self.random.chance(10) => param.repeated = Some(self.random.below(rank)),
            _ => {}
        }
        self.program.params.push(param);
        // Variables stay the likeliest picks.
        self.values.insert(self.program.params.len() - 1, value.clone());
        value
    }

    /// A tensor of at least this rank, usually a recent one.
    fn tensor(&mut self, rank: usize) -> Value {
        match self.random.recent(self.values.iter().filter(|value| value.shape.len() >= rank)) {
            Some(value) if self.random.chance(90) => value.clone(),
            _ => {
                let ranks: &[usize] =
                    if self.random.chance(98) { &[1, 1, 2, 2, 2, 3, 3, 4] } else { &[5, 6, 8] };
                let shape = self.shape(rank.max(self.random.pick(ranks)), 1);
                self.param(&shape, self.some_type())
            }
        }
    }

    /// Adds the statement that `write` makes of a pattern for these values, and gives the variables.
    fn define(&mut self, values: &[Value], write: impl FnOnce(&str) -> String) -> Vec<Value> {
        let defines: Vec<Value> = values.iter().map(|value| value.named(self.name("v"))).collect();
        self.push(write(&tuple(&defines)), defines.clone());
        self.values.extend(defines.clone());
        defines
    }

    fn push(&mut self, text: String, defines: Vec<Value>) {
        self.program.statements.push(Statement { text, items: std::mem::take(&mut self.items), defines });
    }

    /// A number in `least..=greatest`, which may be a new `usize` parameter, and then differs between runs.
    fn amount(&mut self, least: usize, greatest: usize) -> Dim {
        let values = std::array::from_fn(|_| least + self.random.below(greatest - least + 1));
        let is_free = |name: &&str| self.program.sizes.iter().all(|size| size.text != *name);
        let Some(name) = ["R", "W", "Z"].into_iter().find(is_free).filter(|_| self.random.chance(20)) else {
            return Dim::literal(values[0]);
        };
        self.program.sizes.push(Dim { text: name.to_owned(), values });
        Dim { text: name.to_owned(), values }
    }

    fn bind(&mut self, value: Value) -> Value {
        self.define(std::slice::from_ref(&value), |name| format!("let {name} = {value};")).remove(0)
    }

    /// An axis as it may be written: from the start or from the end.
    fn axis(&self, axis: usize, rank: usize) -> i64 {
        axis as i64 - if self.random.chance(25) { rank as i64 } else { 0 }
    }
}
