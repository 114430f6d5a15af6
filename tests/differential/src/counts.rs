//! What a run has done.

use std::collections::BTreeMap;
use std::fmt;

/// Numbers by name.
#[derive(Clone, Debug, Default)]
pub struct Counts(BTreeMap<String, u64>);

impl Counts {
    /// Adds to the number with this name.
    pub fn add(&mut self, name: impl Into<String>, number: usize) {
        *self.0.entry(name.into()).or_default() += number as u64;
    }

    /// The number with this name.
    pub fn get(&self, name: &str) -> u64 {
        self.0.get(name).copied().unwrap_or(0)
    }

    pub(crate) fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(name, number)| self.add(name, number as usize));
    }

    /// Reads what `Display` writes.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let count = |line: &str| {
            let (number, name) = line.trim_start().split_once("  ")?;
            Some((name.to_owned(), number.parse().ok()?))
        };
        text.lines().map(count).collect::<Option<_>>().map(Self)
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(name, number)| writeln!(f, "{number:>12}  {name}"))
    }
}
