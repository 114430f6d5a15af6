//! The choices that make a kernel. Each has a name, and its first option is the plainest.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// A choice depends on only the seed and its own name, so making one plain leaves the others as they were.
#[derive(Clone)]
pub struct Choices {
    seed: u64,
    plain: BTreeSet<&'static str>,
    /// Those made so far that are not plain, each with its option.
    made: Vec<(&'static str, String)>,
}

impl Choices {
    pub fn new(seed: u64) -> Self {
        Self { seed, plain: BTreeSet::new(), made: Vec::new() }
    }

    /// The same choices, not yet made, with one more that is plain.
    pub fn without(&self, name: &'static str) -> Self {
        Self { plain: self.plain.iter().copied().chain([name]).collect(), ..Self::new(self.seed) }
    }

    pub fn made(&self) -> &[(&'static str, String)] {
        &self.made
    }

    /// A number below `count` that no shrinking changes.
    pub fn draw(&self, name: &str, count: usize) -> usize {
        let mut hasher = DefaultHasher::new();
        (self.seed, name).hash(&mut hasher);
        fastrand::Rng::with_seed(hasher.finish()).usize(..count)
    }

    /// One of some options, each with its label.
    pub fn labelled<T: Clone>(&mut self, name: &'static str, options: &[(&str, T)]) -> T {
        let at = if self.plain.contains(name) { 0 } else { self.draw(name, options.len()) };
        let (label, value) = &options[at];
        if *label != options[0].0 && self.made.iter().all(|made| made.0 != name) {
            self.made.push((name, label.to_string()));
        }
        value.clone()
    }

    pub fn pick<T: Copy + ToString>(&mut self, name: &'static str, options: &[T]) -> T {
        let labels: Vec<String> = options.iter().map(T::to_string).collect();
        self.labelled(
            name,
            &labels.iter().map(String::as_str).zip(options.iter().copied()).collect::<Vec<_>>(),
        )
    }

    /// A size of about this much: a round one, or one with no such luck.
    pub fn size(&mut self, name: &str, about: u64) -> u64 {
        let is_odd = self.labelled("sizes", &[("round", false), ("odd", true)]);
        if is_odd && about >= 16 { (about * (75 + self.draw(name, 50) as u64) / 100) | 1 } else { about }
    }

    /// The elements of the largest tensor, which stays in one level of the cache or another, or in none.
    pub fn elements(&mut self) -> u64 {
        self.labelled("elements", &[("2^18", 1 << 18), ("2^14", 1 << 14), ("2^22", 1 << 22)])
    }

    /// The rows and columns of a matrix of about this many elements.
    pub fn matrix(&mut self, elements: u64) -> [u64; 2] {
        let side = 1 << (elements.ilog2() / 2);
        let shapes =
            [("square", side), ("tall", 48), ("wide", elements / 16), ("3 columns", 3), ("8 columns", 8)];
        let columns = self.labelled("shape", &shapes);
        [self.size("rows", (elements / columns).next_multiple_of(16)), self.size("columns", columns)]
    }
}
