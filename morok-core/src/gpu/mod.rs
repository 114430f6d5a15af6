//! The optimiser for GPUs: maps loop nests to blocks and threads.
