//! What the constants of the model that prices a mapping for a CPU mean.

/// Something that is made of constants.
trait Constants {
    fn all(&mut self) -> Vec<&mut f64>;
}

impl Constants for f64 {
    fn all(&mut self) -> Vec<&mut f64> {
        vec![self]
    }
}

impl Constants for [f64; 3] {
    fn all(&mut self) -> Vec<&mut f64> {
        self.iter_mut().collect()
    }
}

macro_rules! constants {
    ($($(#[$about:meta])* $access:vis struct $name:ident { $($(#[$doc:meta])* $own:vis $field:ident: $ty:ty,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug)]
        $access struct $name { $($(#[$doc])* $own $field: $ty,)* }

        impl Constants for $name {
            fn all(&mut self) -> Vec<&mut f64> {
                [$(self.$field.all()),*].into_iter().flatten().collect()
            }
        }
    )*};
}

constants! {
    /// How long the parts of a loop take on one core, in the code of one compiler.
    pub struct Timing {
        pub(crate) units: Units,
        pub(crate) loops: Loops,
        pub(crate) operations: Operations,
        pub(crate) accesses: Accesses,
        pub(crate) caches: Caches,
    }

    /// The cycles that an instruction keeps a core busy, where it has enough of them to choose from.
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
}

impl Timing {
    /// The cycles in a second.
    pub const CLOCK: f64 = 3.5e9;
    /// The bytes of the third level of the caches.
    pub(crate) const L3_BYTES: f64 = 16e6;
    /// The cores that a mapping should be able to keep busy.
    pub(crate) const CORES: f64 = 4.0;

    /// Every constant, for a fit to change.
    pub fn constants(&mut self) -> Vec<&mut f64> {
        self.all()
    }
}
