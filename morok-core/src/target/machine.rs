//! The constants of the scheduler's cost model. Prices are in additions.

/// What memory, caches and threads cost on a kind of machine.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// The price of writing an element and reading it back, while it stays in a cache.
    pub cached_traffic: f64,
    /// The same through main memory.
    pub memory_traffic: f64,
    /// The most elements that count as staying in a cache.
    pub cached_elements: f64,
    /// A product of more elements than this is not stored for readers that can take it in tiles.
    pub vast_elements: f64,
    /// The most memory streams that one loop may walk before more of them cost time. Half may be writes.
    pub streams: u32,
    /// A loop with fewer iterations than this is not worth splitting, trimming or tiling.
    pub short_loop: u32,
    /// The most stores that share a kernel. The optimiser splits its body if they make too many streams.
    pub most_stores: usize,
    /// The rows of scratch that a chain of contractions keeps at once, or `None` to leave single rows, which
    /// `gpu::split` fuses or stores whole. They are a multiple of every register tile's height, and enough to pay
    /// for packing the other operand.
    pub chain_rows: Option<u32>,
    /// The most bytes in one such row. A longer one is taken in blocks of `chain_columns`.
    pub chain_bytes: f64,
    /// The columns of such a block.
    pub chain_columns: i64,
    /// The most terms that one lane adds in a row before its sum joins those of other blocks.
    pub sum_block: i64,
    /// The same in the register tile of a contraction, which has no registers to spare for the blocks.
    pub tile_block: i64,
    /// The work in a task. Four times as much is worth waking other threads for.
    pub task_work: i64,
    /// A reduction with more outputs than this is not cut in two, since threads can share those.
    pub few_outputs: f64,
    /// The same, for outputs that are the columns of what is read.
    pub few_columns: f64,
    /// The fewest rows in a chunk of such columns.
    pub chunk_rows: i64,
    /// The fewest terms in a chunk of a reduction that is cut.
    pub chunk_terms: i64,
    /// The most chunks.
    pub most_chunks: i64,
    /// The fewest terms of a reduction, a product or a scatter that are worth tasks for many cores, at some cost to few.
    /// `None` leaves that to the mappings.
    pub many_terms: Option<f64>,
    /// A kernel with this many loop nests takes no more that can run elsewhere. Each action rebuilds the whole kernel, so
    /// the time to compile one grows with the square of their number.
    pub most_nests: usize,
}

impl Machine {
    /// A processor with a few cores.
    pub const CPU: Self = Self {
        cached_traffic: 6.0,
        memory_traffic: 24.0,
        cached_elements: 65536.0,
        vast_elements: 4194304.0,
        streams: 8,
        short_loop: 32,
        most_stores: 64,
        chain_rows: Some(96),
        chain_bytes: 32768.0,
        chain_columns: 1024,
        sum_block: 64,
        tile_block: 256,
        task_work: 1 << 18,
        few_outputs: 16.0,
        few_columns: 16384.0,
        chunk_rows: 192,
        chunk_terms: 1 << 15,
        most_chunks: 128,
        many_terms: Some(1e6),
        most_nests: 64,
    };

    /// A machine on which small tensors are tiled, split and cut as large ones are elsewhere, for tests.
    pub const TINY: Self = Self {
        cached_traffic: 0.5,
        memory_traffic: 1.5,
        cached_elements: 8.0,
        vast_elements: 16.0,
        streams: 3,
        short_loop: 1,
        chain_rows: Some(2),
        chain_bytes: 16.0,
        chain_columns: 4,
        sum_block: 4,
        tile_block: 4,
        task_work: 8,
        chunk_rows: 2,
        chunk_terms: 4,
        most_chunks: 4,
        many_terms: Some(4.0),
        ..Self::CPU
    };
}
