//! The optimiser for GPUs.
//!
//! `split` first cuts apart the kernels whose parts a whole grid must finish in turn. `map` then gives each nest
//! the first of these mappings that suits it. The last suits every nest.
//!
//! | Module | Nest | Mapping |
//! |---|---|---|
//! | `contraction` | A reduction whose reads are each reused along one of two sets of outputs | Tiles in shared memory and registers, or tensor cores |
//! | `tiles` | A transpose, or a stencil with many taps | A tile of outputs for each block, with operands in shared memory |
//! | `scan` | A scan that may be reassociated | A warp for each row |
//! | `histogram` | A scatter with few places | A copy of them in each block's shared memory |
//! | `teams` | Any | A thread, or a team of threads, for each row |

mod chunks;
mod contraction;
mod cuts;
mod explain;
mod fixed;
mod flat;
mod halves;
mod histogram;
mod launch;
mod nest;
mod rows;
mod scan;
mod scatter;
mod serial;
mod teams;
mod tiles;

pub(crate) use cuts::split;
pub(crate) use explain::describe;
pub use launch::{MATRIX_WORDS, NO_FAULT, Parameter, shown_offset, split_parameters};

use crate::ir::{AxisKind, Id, Ir, OpSet};
use crate::kernel::Kernel;
use crate::optimise::Plan;
use crate::target::Gpu;
use nest::Root;

/// The threads in a block, unless a mapping has a reason for another number.
const BLOCK: i64 = 256;
/// The threads that keep a large GPU busy.
const BUSY_THREADS: f64 = 131_072.0;
/// The multiprocessors of such a GPU.
const PROCESSORS: f64 = 128.0;

/// Maps a kernel's loops to blocks, threads and lanes. It leaves in the plan the actions for the loops that are left.
pub(crate) fn map(ir: &mut Ir, kernel: &mut Kernel, gpu: Gpu) {
    let root = Root::of(ir, kernel.sink);
    let mut mapper = Mapper { ir, plan: &mut kernel.plan, gpu };
    let nest = mapper.contraction(&root).unwrap_or_else(|| {
        let plain = serial::prepare(mapper.ir, &root);
        if mapper.ir.reaches(root.body, OpSet::BUFFER) && !mapper.ir.reaches(plain.body, OpSet::BUFFER) {
            mapper
                .plan
                .note("the scratch is in registers where its rows fit, and otherwise recomputed".into());
        }
        let special =
            mapper.tiles(&plain).or_else(|| mapper.scan(&plain)).or_else(|| mapper.histogram(&plain));
        special.unwrap_or_else(|| mapper.teams(plain))
    });
    let sink = mapper.ir.with_sources(kernel.sink, &[nest]);
    kernel.sink = mapper.ir.simplify(sink);
    mapper.block_long_sums(kernel.sink);
}

struct Mapper<'a> {
    ir: &'a mut Ir,
    plan: &'a mut Plan,
    gpu: Gpu,
}

impl Mapper<'_> {
    /// A range with a new axis, which is higher than all before it.
    fn range(&mut self, extent: Id, kind: AxisKind) -> Id {
        let extent = self.ir.simplify(extent);
        self.ir.range(extent, self.plan.new_axis(), kind)
    }

    /// The same for a constant extent, or 0 in place of a range of one iteration.
    fn counter(&mut self, extent: i64, kind: AxisKind) -> Id {
        let count = self.ir.int(extent);
        if extent == 1 { self.ir.int(0) } else { self.range(count, kind) }
    }

    /// A range over the blocks that cover `extent`, `each` at a time.
    fn blocks(&mut self, extent: Id, each: i64) -> Id {
        let count = self.ir.div_ceil(extent, each);
        self.range(count, AxisKind::Global)
    }
}

/// The least power of two that is not below a count, or 1.
fn power_above(count: f64) -> i64 {
    (count.clamp(1.0, 1e15).ceil() as u64).next_power_of_two() as i64
}

/// The greatest power of two that is not above a count, or 1.
fn power_below(count: f64) -> i64 {
    1 << (count.clamp(1.0, 1e15) as u64).ilog2()
}
