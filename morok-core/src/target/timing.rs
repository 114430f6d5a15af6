//! The constants of the model that prices a mapping for a CPU. They were fitted on Zen 3, to the times of every
//! candidate of the cliff finder's kernels, and `morok-bench prices` checks them.

/// How long the parts of a loop take on one core, in the code of one compiler.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub(crate) units: Units,
    pub(crate) loops: Loops,
    pub(crate) operations: Operations,
    pub(crate) accesses: Accesses,
    pub(crate) caches: Caches,
}

/// The cycles that an instruction keeps a core busy, where it has enough of them to choose from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Units {
    /// An addition of floats or of vectors.
    pub arithmetic: f64,
    /// An addition of scalar integers.
    pub integer: f64,
    /// A load.
    pub load: f64,
    /// A store.
    pub store: f64,
    /// The share that a store takes besides for each doubling of the rows that a step writes to.
    pub apart: f64,
    /// The least for an instruction of any kind.
    pub issue: f64,
    /// The share of the time of the less busy units that the busiest does not hide.
    pub contention: f64,
    /// The wait for the result of an addition of floats.
    pub latency: f64,
    /// The instructions that the core looks ahead. It overlaps loops that are shorter.
    pub window: f64,
}

/// What loops take besides their bodies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loops {
    /// The additions of integers in each step.
    pub step: f64,
    /// The cycles to enter and leave one.
    pub entry: f64,
    /// The same, if it is known to have a few steps.
    pub short_entry: f64,
    /// The cycles for each stage of folding the lanes of an accumulator.
    pub fold: f64,
    /// The loads and stores for each vector that has no register.
    pub spill: f64,
    /// The vector registers that a loop needs beside its accumulators.
    pub working: f64,
    /// The share of the vectors that a step reads which need registers at once.
    pub alive: f64,
    /// The loads for each pointer or integer that has no register.
    pub pointer: f64,
    /// The registers that there are for those.
    pub pointers: f64,
    /// The share that each further row adds to a step without lanes, which its compiler then arranges less well.
    pub scalar_row: f64,
    /// The share that an addition's worth of code adds to a score. Longer code takes longer to compile, and must earn that.
    pub code: f64,
}

/// Operations, in additions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operations {
    /// Arithmetic on a scalar offset.
    pub offset: f64,
    /// Any other operation on scalar indices.
    pub formula: f64,
    /// Arithmetic on a vector of indices.
    pub vector_offset: f64,
    /// Any other operation on one that gives no condition.
    pub vector_formula: f64,
    /// A condition on a vector of indices, which the interior of a loop may be spared.
    pub mask: f64,
    /// A least, a greatest or a choice of scalars.
    pub choice: f64,
    /// A division of scalar integers. Vectors do a lane at a time.
    pub division: f64,
    /// Dividing data by a constant that is no power of two.
    pub constant_division: f64,
    /// A division of an index by a constant, which becomes a product.
    pub index_division: f64,
    /// The same by a size that only the call knows.
    pub wrapping: f64,
    /// A product of vectors of 64-bit integers.
    pub long_product: f64,
    /// A comparison of such vectors.
    pub long_order: f64,
    /// A function of vectors, as a multiple of its nominal cost.
    pub function: f64,
    /// The same for scalars.
    pub scalar_function: f64,
    /// A conversion from a float to an integer, or to a half float.
    pub conversion: f64,
    /// A conversion from a half float.
    pub widening: f64,
    /// A conversion of a scalar to or from a half float.
    pub scalar_half: f64,
    /// Adding a product into an accumulator, besides the product.
    pub fused: f64,
    /// A step of a least or a greatest float.
    pub extreme: f64,
    /// A step of a search for one.
    pub search: f64,
    /// A step of an accumulator that follows a running maximum or an error.
    pub rescaling: f64,
}

/// What an access takes besides its loads or stores, in additions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Accesses {
    /// The address of a scalar.
    pub address: f64,
    /// The test before a scalar that is under a mask.
    pub guard: f64,
    /// Copying a scalar to every lane.
    pub broadcast: f64,
    /// Widening a vector of elements that are narrower than its lanes.
    pub narrow_read: f64,
    /// Narrowing one.
    pub narrow_write: f64,
    /// A vector's share of a transpose in registers.
    pub transpose: f64,
    /// What a block of such a transpose takes besides.
    pub block: f64,
    /// A vector under a mask that is read from data.
    pub data_mask: f64,
    /// Each lane of a vector whose elements are evenly apart.
    pub strided_lane: f64,
    /// Picking lanes out of a register of elements, where the emitter does that.
    pub shuffled_window: f64,
    /// What narrow elements add to that.
    pub narrow_lane: f64,
    /// Each lane of one whose offsets are periodic.
    pub formula_lane: f64,
    /// Each lane of one whose offsets are clamped.
    pub clamped_lane: f64,
    /// Each lane of one whose offsets are read from data.
    pub data_lane: f64,
    /// What a mask adds to each of those.
    pub guarded_lane: f64,
    /// Each lane of a vector that passes the end of its loop.
    pub masked_lane: f64,
    /// Each lane of one that is near an edge of its mask.
    pub edge_lane: f64,
    /// Packing a vector that is contiguous.
    pub packed_vector: f64,
    /// Starting each row of a panel.
    pub packed_row: f64,
    /// Packing one through a transpose.
    pub transposed_vector: f64,
    /// Copying a scalar that the rows of a contraction broadcast.
    pub staged: f64,
}

/// What moving cache lines takes, in cycles. Each array is for the second level, the third, and memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Caches {
    /// A line that is read in a long run.
    pub lines: [f64; 3],
    /// What each takes besides when it is alone, so that nothing foresees it.
    pub misses: [f64; 3],
    /// A line that is written, as a multiple of one that is read.
    pub written: f64,
    /// The share that it takes besides for each halving of the part that a step writes, if that writes several rows.
    pub part: f64,
    /// The runs that the processor can follow at once.
    pub followed: f64,
    /// The room that lines take if only the call knows how far apart they are, since they may share few sets.
    pub spread: f64,
    /// The lines that an offset from data is taken to range over.
    pub table: f64,
    /// The share of the lesser of arithmetic and traffic that the greater does not hide.
    pub unhidden: f64,
}

impl Timing {
    /// The cycles in a second.
    pub const CLOCK: f64 = 3.5e9;
    /// The bytes of the third level of the caches.
    pub(crate) const L3_BYTES: f64 = 16e6;
    /// The cores that a mapping should be able to keep busy.
    pub(crate) const CORES: f64 = 4.0;

    pub(super) const RUSTC: Self = Self {
        units: Units {
            arithmetic: 0.4,
            integer: 0.27,
            load: 0.83,
            store: 0.69,
            apart: 0.17,
            issue: 0.13,
            contention: 0.049,
            latency: 2.3,
            window: 210.0,
        },
        loops: Loops {
            step: 0.64,
            entry: 7.6,
            short_entry: 0.12,
            fold: 0.6,
            spill: 2.1,
            working: 1.8,
            alive: 0.15,
            pointer: 0.73,
            pointers: 26.0,
            scalar_row: 0.098,
            code: 0.0002,
        },
        operations: Operations {
            offset: 0.12,
            formula: 1.4,
            vector_offset: 0.1,
            vector_formula: 0.83,
            mask: 0.43,
            choice: 1.3,
            division: 38.0,
            constant_division: 8.0,
            index_division: 3.7,
            wrapping: 5.0,
            long_product: 6.0,
            long_order: 1.6,
            function: 1.7,
            scalar_function: 1.0,
            conversion: 8.9,
            widening: 1.7,
            scalar_half: 5.5,
            fused: 0.18,
            extreme: 2.1,
            search: 2.2,
            rescaling: 5.0,
        },
        accesses: Accesses {
            address: 0.096,
            guard: 0.68,
            broadcast: 0.29,
            narrow_read: 0.74,
            narrow_write: 4.2,
            transpose: 2.6,
            block: 2.0,
            data_mask: 3.0,
            strided_lane: 2.2,
            shuffled_window: 2.5,
            narrow_lane: 0.49,
            formula_lane: 1.3,
            clamped_lane: 2.4,
            data_lane: 3.5,
            guarded_lane: 2.2,
            masked_lane: 0.8,
            edge_lane: 1.1,
            packed_vector: 1.7,
            packed_row: 1.8,
            transposed_vector: 23.0,
            staged: 2.5,
        },
        caches: Caches {
            lines: [1.7, 1.2, 4.4],
            misses: [2.0, 3.6, 8.0],
            written: 1.6,
            part: 0.62,
            followed: 15.0,
            spread: 6.5,
            table: 810.0,
            unhidden: 0.43,
        },
    };

    pub(super) const EMITTER: Self = Self {
        units: Units {
            arithmetic: 0.4,
            integer: 0.27,
            load: 0.83,
            store: 0.69,
            apart: 0.17,
            issue: 0.13,
            contention: 0.049,
            latency: 2.3,
            window: 210.0,
        },
        loops: Loops {
            step: 0.64,
            entry: 7.6,
            short_entry: 0.12,
            fold: 0.6,
            spill: 2.1,
            working: 1.8,
            alive: 0.15,
            pointer: 0.73,
            pointers: 26.0,
            scalar_row: 0.098,
            code: 0.0002,
        },
        operations: Operations {
            offset: 0.12,
            formula: 1.4,
            vector_offset: 0.1,
            vector_formula: 0.83,
            mask: 0.43,
            choice: 1.3,
            division: 38.0,
            constant_division: 8.0,
            index_division: 3.7,
            wrapping: 5.0,
            long_product: 6.0,
            long_order: 1.6,
            function: 1.7,
            scalar_function: 1.0,
            conversion: 8.9,
            widening: 1.7,
            scalar_half: 5.5,
            fused: 0.18,
            extreme: 2.1,
            search: 2.2,
            rescaling: 5.0,
        },
        accesses: Accesses {
            address: 0.096,
            guard: 0.68,
            broadcast: 0.29,
            narrow_read: 0.74,
            narrow_write: 4.2,
            transpose: 2.6,
            block: 2.0,
            data_mask: 3.0,
            strided_lane: 2.2,
            shuffled_window: 2.5,
            narrow_lane: 0.49,
            formula_lane: 1.3,
            clamped_lane: 2.4,
            data_lane: 3.5,
            guarded_lane: 2.2,
            masked_lane: 0.8,
            edge_lane: 1.1,
            packed_vector: 1.7,
            packed_row: 1.8,
            transposed_vector: 23.0,
            staged: 2.5,
        },
        caches: Caches {
            lines: [1.7, 1.2, 4.4],
            misses: [2.0, 3.6, 8.0],
            written: 1.6,
            part: 0.62,
            followed: 15.0,
            spread: 6.5,
            table: 810.0,
            unhidden: 0.43,
        },
    };

    pub(super) const CRANELIFT: Self = Self {
        units: Units {
            arithmetic: 0.4,
            integer: 0.26,
            load: 0.74,
            store: 1.3,
            apart: 0.1,
            issue: 0.3,
            contention: 0.047,
            latency: 6.2,
            window: 180.0,
        },
        loops: Loops {
            step: 2.0,
            entry: 3.4,
            short_entry: 0.24,
            fold: 0.31,
            spill: 2.9,
            working: 2.0,
            alive: 0.16,
            pointer: 1.7,
            pointers: 6.8,
            scalar_row: 0.029,
            code: 0.0002,
        },
        operations: Operations {
            offset: 0.069,
            formula: 6.6,
            vector_offset: 0.39,
            vector_formula: 8.3,
            mask: 1.2,
            choice: 4.2,
            division: 5.6,
            constant_division: 8.0,
            index_division: 2.5,
            wrapping: 0.7,
            long_product: 6.0,
            long_order: 1.6,
            function: 1.1,
            scalar_function: 1.5,
            conversion: 5.2,
            widening: 0.69,
            scalar_half: 3.2,
            fused: 0.054,
            extreme: 5.7,
            search: 6.2,
            rescaling: 5.0,
        },
        accesses: Accesses {
            address: 0.16,
            guard: 0.64,
            broadcast: 0.24,
            narrow_read: 1.3,
            narrow_write: 4.5,
            transpose: 3.5,
            block: 5.5,
            data_mask: 1.7,
            strided_lane: 1.5,
            shuffled_window: 2.5,
            narrow_lane: 0.69,
            formula_lane: 1.2,
            clamped_lane: 0.79,
            data_lane: 4.6,
            guarded_lane: 1.5,
            masked_lane: 2.2,
            edge_lane: 1.7,
            packed_vector: 3.2,
            packed_row: 2.7,
            transposed_vector: 25.0,
            staged: 1.7,
        },
        caches: Caches {
            lines: [1.4, 1.5, 4.1],
            misses: [0.58, 3.1, 3.6],
            written: 1.1,
            part: 0.38,
            followed: 15.0,
            spread: 6.6,
            table: 1880.0,
            unhidden: 0.72,
        },
    };
}
