//! The one model of what a nest costs on a CPU. It prices a layout in cycles without applying it, and measures
//! nothing.

mod memory;
mod operations;

use crate::access::Survey;
use crate::ir::{Id, Ir, Op};
use crate::scalar::Alu;
use crate::target::Target;

/// The bytes in a cache line.
pub(crate) const LINE: usize = 64;

/// The work of one node, in additions. Offsets that step evenly are free.
pub(crate) fn work_of(ir: &Ir, id: Id) -> f64 {
    match ir[id].op {
        Op::Alu(Alu::Add | Alu::Sub | Alu::Mul) if ir[id].dtype.is_index() => 0.0,
        Op::Alu(alu) => f64::from(alu.cost()),
        Op::Fused | Op::Index | Op::Check(_) | Op::Pick(_) => 1.0,
        _ => 0.0,
    }
}

/// The size of the code in a nest, in additions.
pub(crate) fn weight(ir: &Ir, survey: &Survey, nest: Id) -> f64 {
    survey.inside(ir, nest).iter().map(|pair| work_of(ir, pair.0)).sum()
}

/// A loop that does several iterations in each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Width {
    pub range: Id,
    pub factor: u32,
    /// The lanes of one vector, or 1 if the iterations are the rows of a register tile.
    pub lanes: u32,
    /// Whether its last step is filled up, and not left to a border.
    pub is_padded: bool,
}

/// How a nest would run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// Its own, and those of the loops round it.
    pub widths: Vec<Width>,
    /// The loops that are cut into tiles, each with the length of one. The loops over tiles are outside all of these,
    /// and both keep this order.
    pub tiles: Vec<(Id, f64)>,
    /// A reduction that adds into a tile of accumulators in scratch, and the terms between two visits to that.
    pub lifted: Option<(Id, f64)>,
    /// The loop along which operands that are packed are reused.
    pub packs_across: Option<Id>,
    /// Whether what the rows of a contraction broadcast is computed into scratch first.
    pub stages_rows: bool,
    /// The share of one row's work that the next row has too.
    pub shared: f64,
}

impl Layout {
    fn width(&self, range: Id) -> Option<Width> {
        self.widths.iter().copied().find(|width| width.range == range)
    }

    /// The width that is the lanes of its vectors. A transpose has two, and this is that of its results.
    pub fn lanes(&self) -> Option<Width> {
        self.widths.iter().copied().rfind(|width| width.lanes > 1)
    }
}

/// What a nest takes on one core, in cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Price {
    /// Issuing its instructions.
    pub arithmetic: f64,
    /// Waiting, beyond that, for each step's accumulators.
    pub latency: f64,
    /// Moving cache lines: from the second level, from the third, and from memory.
    pub traffic: [f64; 3],
    /// The time in which arithmetic and traffic go on at once.
    pub overlap: f64,
    /// The size of its code, in additions.
    pub code: f64,
}

/// What a nest spends most of its time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Issuing instructions.
    Arithmetic,
    /// Waiting for one step's results before the next can start.
    Latency,
    /// Moving lines between caches.
    Caches,
    /// Moving lines to and from memory.
    Memory,
}

impl Price {
    /// The whole.
    pub fn cycles(&self) -> f64 {
        self.arithmetic + self.latency + self.traffic.iter().sum::<f64>() - self.overlap
    }

    /// The same with a share for the length of its code, by which candidates are ranked.
    pub(crate) fn score(&self, target: &Target) -> f64 {
        self.cycles() * (1.0 + target.timing.loops.code * self.code)
    }

    /// What bounds it.
    pub fn limit(&self) -> Limit {
        let [second, third, memory] = self.traffic;
        match second + third + memory > self.arithmetic + self.latency {
            true if memory > second + third => Limit::Memory,
            true => Limit::Caches,
            false if self.latency > self.arithmetic => Limit::Latency,
            false => Limit::Arithmetic,
        }
    }

    /// Adds another, which runs so many times.
    pub fn add(&mut self, other: &Self, times: f64) {
        self.arithmetic += other.arithmetic * times;
        self.latency += other.latency * times;
        self.traffic = std::array::from_fn(|level| self.traffic[level] + other.traffic[level] * times);
        self.overlap += other.overlap * times;
        self.code += other.code;
    }
}

/// A kernel, as the model sees it.
#[derive(Clone, Copy)]
pub(crate) struct Model<'a> {
    pub ir: &'a Ir,
    pub survey: &'a Survey,
    pub target: &'a Target,
}

/// The nests inside one that have layouts of their own, each with the times that it runs.
pub(crate) type Apart = Vec<(Id, f64)>;

impl Model<'_> {
    /// The price of running a nest once, but for the nests inside that do not vary with its lanes.
    pub fn price(self, nest: Id, layout: &Layout) -> (Price, Apart) {
        let mut tally = operations::Tally::new(self, layout);
        tally.nest(nest, 1.0);
        let traffic = memory::traffic(self, nest, layout, &tally.streams);
        let lesser = f64::min(tally.price.arithmetic + tally.price.latency, traffic.iter().sum());
        let overlap = lesser * (1.0 - self.target.timing.caches.unhidden).max(0.0);
        (Price { traffic, overlap, ..tally.price }, tally.apart)
    }
}

/// The nests of a kernel as they were priced: each with its layout, and the times that it runs.
#[derive(Clone, Debug)]
pub struct Quote {
    pub(crate) sink: Id,
    pub(crate) nests: Vec<(Id, Layout, f64)>,
}

impl Quote {
    /// What they would take on each of some targets, which differ only in their constants.
    pub fn prices(&self, ir: &Ir, targets: &[Target]) -> Vec<Price> {
        let survey = &Survey::new(ir, self.sink);
        let price = |target: &Target| {
            let mut price = Price::default();
            for (nest, layout, runs) in &self.nests {
                price.add(&Model { ir, survey, target }.price(*nest, layout).0, *runs);
            }
            price
        };
        targets.iter().map(price).collect()
    }
}
