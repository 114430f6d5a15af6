//! The optimiser's actions.

use super::Decision;
use crate::cost::{Price, Quote};
use crate::ir::{Axis, Id};

/// A change to the loops of a kernel. It applies to every range of its axis.
///
/// Sizes are indices that depend only on the call's variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Splits a loop in two, for a cache or to keep a long sum accurate. The inner loop keeps the axis.
    Tile {
        /// The loop.
        axis: Axis,
        /// The iterations in a tile.
        size: Id,
        /// The axis of the loop over tiles.
        outer: Axis,
    },
    /// Gives twice the precision to the sums of floats that have a loop of one of these axes.
    Compensate(Vec<Axis>),
    /// Exchanges two loops of one nest.
    Swap(Axis, Axis),
    /// Moves the tiles of a reduction outside some output loops, which then update a tile of accumulators.
    Lift {
        /// The reduction's loop over tiles.
        axis: Axis,
        /// The output loops, innermost last. Each has a new axis for its copy that reads the accumulators.
        over: Vec<(Axis, Axis)>,
    },
    /// Gives chunks of an outermost loop to tasks.
    Thread {
        /// The loop.
        axis: Axis,
        /// Its extent before any other action splits it.
        extent: Id,
        /// The iterations in a task.
        chunk: Id,
    },
    /// Rounds a loop's extent up, so that it needs no tail.
    PadTo {
        /// The loop.
        axis: Axis,
        /// What the extent becomes a multiple of.
        multiple: u32,
        /// Whether the added iterations repeat the last one's reads, rather than having theirs masked.
        repeat: bool,
    },
    /// Does several iterations at once: different outputs, or in a reduction different terms.
    Widen {
        /// The loop.
        axis: Axis,
        /// How many.
        factor: u32,
        /// Whether they are the lanes of vectors, rather than the rows of a register tile.
        vector: bool,
        /// The axis of the lanes or rows. Those with higher numbers vary faster.
        inner: Axis,
    },
    /// Copies to scratch, in the order it is read, each operand that varies along some lanes and is reused
    /// across a loop.
    Stage {
        /// The lanes.
        along: Axis,
        /// The loop.
        across: Axis,
        /// The side of the blocks that are transposed in registers, if the operand is not contiguous along the lanes.
        block: u32,
    },
    /// Computes into scratch the operands of a contraction that do not vary along its lanes.
    StageRows {
        /// The lanes.
        along: Axis,
        /// The lanes of the loop that computes them.
        width: u32,
    },
    /// Has a loop ask for what it will read in the next row.
    Prefetch {
        /// The loop's lanes.
        along: Axis,
        /// The loop over rows.
        rows: Axis,
    },
    /// Lets the stores of a loop bypass the caches, where a condition holds.
    Stream {
        /// The lanes that the stores must be contiguous along.
        along: Axis,
        /// The condition.
        when: Id,
    },
}

/// The actions for a kernel, and what goes with them.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The actions, in order.
    pub actions: Vec<Action>,
    /// Whether, after them all, a reduction loses its terms where a mask that no step changes is false in every lane.
    pub skips: bool,
    /// Each axis that stage 6 has split, with the axis of its border.
    pub borders: Vec<(Axis, Axis)>,
    /// Whether there is enough work for threads, as a `bool` of the call's variables.
    pub parallel: Option<Id>,
    /// The buffers that may be small enough to be looked up in registers, each with the number of its elements.
    pub tables: Vec<(Id, Id)>,
    /// The reasons that `explain` gives.
    pub notes: Vec<String>,
    /// What the source calls each axis that is in use, as `i < N`. That of an axis which it has no word for is empty.
    pub labels: Vec<String>,
    /// The choice for each nest that has one.
    pub decisions: Vec<Decision>,
    /// What the model expects the kernel to take on a CPU.
    pub price: Price,
    /// How it came to that.
    pub quote: Option<Quote>,
}

impl Plan {
    /// An axis that nothing has yet.
    pub fn new_axis(&mut self) -> Axis {
        self.labelled_axis(String::new())
    }

    /// The same, with a label.
    pub fn labelled_axis(&mut self, label: String) -> Axis {
        self.labels.push(label);
        self.labels.len() as Axis - 1
    }

    /// The same, for another loop over what this axis counts.
    pub fn axis_like(&mut self, axis: Axis) -> Axis {
        self.labelled_axis(self.labels.get(axis as usize).cloned().unwrap_or_default())
    }

    /// The same, for a loop over tiles of this axis.
    pub fn tiles_of(&mut self, axis: Axis) -> Axis {
        self.labelled_axis(format!("tiles of {}", self.label(axis)))
    }

    /// The label of an axis, for a sentence.
    pub fn label(&self, axis: Axis) -> String {
        self.labels
            .get(axis as usize)
            .filter(|label| !label.is_empty())
            .map_or("its own counter".into(), String::clone)
    }

    /// Adds the actions that widen a loop, and gives the axis of its lanes or rows. Without `pad`, stage 6
    /// gives the loop a tail.
    pub fn widen(&mut self, axis: Axis, factor: u32, vector: bool, pad: bool) -> Axis {
        if pad {
            self.actions.push(Action::PadTo { axis, multiple: factor, repeat: !vector });
        }
        let inner = self.axis_like(axis);
        self.actions.push(Action::Widen { axis, factor, vector, inner });
        inner
    }

    /// What a loop is padded to a multiple of, and whether by repeating its last iteration.
    pub fn padding(&self, wanted: Axis) -> Option<(u32, bool)> {
        self.actions.iter().find_map(|action| match *action {
            Action::PadTo { axis, multiple, repeat } if axis == wanted => Some((multiple, repeat)),
            _ => None,
        })
    }

    /// Adds a tile, and gives the axis of the loop over tiles.
    pub fn tile(&mut self, axis: Axis, size: Id) -> Axis {
        let outer = self.tiles_of(axis);
        self.actions.push(Action::Tile { axis, size, outer });
        outer
    }

    /// Keeps the loops of these axes from drifting as they add up blocks, of `block` terms each and `terms` in all. A
    /// few blocks add little to the error of one.
    pub fn compensate(&mut self, axes: Vec<Axis>, terms: f64, block: i64) {
        if terms / block as f64 > block as f64 / 8.0 {
            self.actions.push(Action::Compensate(axes));
        }
    }

    /// Adds a reason, unless it is there.
    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
