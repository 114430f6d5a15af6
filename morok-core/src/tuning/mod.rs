//! Choices that replace those of the cost models. Every legal value is right for every function and size: a choice
//! can change the speed of a kernel and the order of its reductions, and nothing else.

mod text;

use std::ops::RangeInclusive;

/// One choice that the scheduler or the optimiser makes, for all the kernels of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Knob {
    /// Whether stores and reductions that read the same data share a loop (1), or each has a pass of its own (0).
    Fuse,
    /// The most memory streams in one loop body. One with more is split, tile by tile.
    Streams,
    /// Whether a value that is read several times is stored (1) or recomputed (0), where either could pay.
    Keep,
    /// The rows of scratch that a chain of contractions keeps at once.
    Chain,
    /// The rows of a contraction's register tile.
    TileRows,
    /// The vectors in each of those rows.
    TileVectors,
    /// The most terms in a contraction's cache tile.
    Depth,
    /// The most rows in that tile.
    BlockRows,
    /// The most columns in it.
    BlockColumns,
    /// Whether a contraction packs its vectorised operand (1) or reads it in place (0).
    Pack,
    /// The vectors that any other loop does in one step.
    Vectors,
    /// The rows that a stencil or a row-wise reduction walks together.
    Rows,
    /// The work in a task, in units of 1024 additions.
    Task,
    /// Whether outputs are written past the caches (1) or through them (0), where the processor can do either.
    Bypass,
    /// Whether a nest takes every other shape that is legal for it (1), or none (0).
    Reshape,
    /// Which of each nest's candidates runs, counted from the model's own choice, and round again after the last.
    Candidate,
    /// The number of the one nest that this is forced on.
    Nest,
}

impl Knob {
    /// Every knob.
    pub const ALL: [Self; 17] = [
        Self::Fuse,
        Self::Streams,
        Self::Keep,
        Self::Chain,
        Self::TileRows,
        Self::TileVectors,
        Self::Depth,
        Self::BlockRows,
        Self::BlockColumns,
        Self::Pack,
        Self::Vectors,
        Self::Rows,
        Self::Task,
        Self::Bypass,
        Self::Reshape,
        Self::Candidate,
        Self::Nest,
    ];

    /// The name, the legal values, and the values that are worth measuring.
    const fn row(self) -> (&'static str, RangeInclusive<u32>, &'static [u32]) {
        match self {
            Self::Fuse => ("fuse", 0..=1, &[0, 1]),
            Self::Streams => ("streams", 2..=256, &[2, 4, 6, 8, 12, 16, 256]),
            Self::Keep => ("keep", 0..=1, &[0, 1]),
            Self::Chain => ("chain", 4..=1024, &[24, 48, 96, 192]),
            Self::TileRows => ("tile_rows", 1..=16, &[1, 2, 3, 4, 5, 6, 8, 12]),
            Self::TileVectors => ("tile_vectors", 1..=4, &[1, 2, 3, 4]),
            Self::Depth => ("depth", 8..=512, &[16, 64, 128, 192, 256, 384, 512]),
            Self::BlockRows => ("block_rows", 8..=4096, &[48, 96, 192, 384, 768, 1536]),
            Self::BlockColumns => ("block_columns", 16..=4096, &[64, 128, 192, 256, 384, 512, 1024]),
            Self::Pack => ("pack", 0..=1, &[0, 1]),
            Self::Vectors => ("vectors", 1..=8, &[1, 2, 4, 8]),
            Self::Rows => ("rows", 1..=8, &[1, 2, 3, 4, 6, 8]),
            Self::Task => ("task", 1..=1 << 20, &[32, 128, 256, 1024, 4096]),
            Self::Bypass => ("bypass", 0..=1, &[0, 1]),
            Self::Reshape => ("reshape", 0..=1, &[0, 1]),
            Self::Candidate => ("candidate", 0..=15, &[]),
            Self::Nest => ("nest", 0..=1 << 20, &[]),
        }
    }

    /// Its name in text.
    pub const fn name(self) -> &'static str {
        self.row().0
    }

    /// The values that it may have.
    pub const fn legal(self) -> RangeInclusive<u32> {
        self.row().1
    }

    /// The values that a search should try. Those of [`Self::Candidate`] and [`Self::Nest`] depend on the program.
    pub const fn candidates(self) -> &'static [u32] {
        self.row().2
    }
}

/// A value for some of the knobs, and a record of which a compilation has asked about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tuning {
    values: [Option<u32>; Knob::ALL.len()],
    asked: [bool; Knob::ALL.len()],
}

impl Tuning {
    /// Sets a knob, if the value is legal.
    #[must_use]
    pub fn with(mut self, knob: Knob, value: u32) -> Option<Self> {
        self.values[knob as usize] = Some(value);
        knob.legal().contains(&value).then_some(self)
    }

    /// The knobs that are set, each with its value.
    pub fn settings(&self) -> impl Iterator<Item = (Knob, u32)> {
        Knob::ALL.into_iter().filter_map(|knob| Some((knob, self.values[knob as usize]?)))
    }

    /// The value of a knob, if it is set.
    pub fn get(&self, knob: Knob) -> Option<u32> {
        self.values[knob as usize]
    }

    /// The value of a knob that is about to decide something, if it is set.
    pub(crate) fn ask(&mut self, knob: Knob) -> Option<u32> {
        self.asked[knob as usize] = true;
        self.values[knob as usize]
    }

    /// The same, for a knob that is a yes or a no, with the cost model's own answer.
    pub(crate) fn decide(&mut self, knob: Knob, usual: bool) -> bool {
        self.ask(knob).map_or(usual, |value| value != 0)
    }

    /// The knobs that a compilation asked about. No other has any effect on it.
    pub(crate) fn asked(&self) -> Vec<Knob> {
        Knob::ALL.into_iter().filter(|&knob| self.asked[knob as usize]).collect()
    }
}
