//! What was chosen for a nest, and what else could have been, as data.

use crate::cost::Price;
use crate::ir::Axis;

/// The kinds of mapping for a CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The nest has no lanes of its own. The nests inside may have.
    Scalar,
    /// One loop is the lanes.
    Vectors,
    /// The same, with rows that share their reads computed together.
    Stencil,
    /// Blocks are read along one loop, transposed in registers, and written along the lanes.
    Transpose,
    /// A reduction walks along a few rows at a time, and adds into a tile of accumulators.
    Columns,
    /// One loop is the lanes, and those hold the terms of a short reduction inside it too.
    Groups,
    /// A reduction has register tiles and cache tiles.
    Contraction {
        /// Whether its vectorised operand is copied into the order that it is read.
        packs: bool,
    },
}

/// One way to run a nest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// Its kind.
    pub form: Form,
    /// The loop that is the lanes, and the iterations of it in a step.
    pub lanes: Option<(Axis, u32)>,
    /// The same for a loop whose iterations are the rows of a register tile.
    pub rows: Option<(Axis, u32)>,
    /// What it would take in one call, with the nests inside.
    pub price: Price,
}

/// The choice for one nest.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// Its number among those of the function, by which a schedule can force it.
    pub number: u32,
    /// The loops of the nest.
    pub axes: Vec<Axis>,
    /// The candidates, the model's own choice first and then its runners-up.
    pub candidates: Vec<Candidate>,
    /// The one that runs.
    pub chosen: usize,
}
