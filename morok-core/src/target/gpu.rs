//! The GPUs that CUDA is generated for.

use super::{Machine, Target};

/// The limits and features of a class of GPUs. Nothing depends on the number of multiprocessors, so all the devices
/// of a class give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gpu {
    /// The least compute capability that can run the code, as `major * 10 + minor`. Code for 9.0 runs on no other.
    pub capability: u32,
    /// The most shared memory that a block may have.
    pub shared_bytes: u32,
    /// Whether every buffer starts at a multiple of [`Self::ALIGNMENT`]. If not, each starts at a multiple of the size
    /// of its elements. A strided buffer starts at its element `[0, …]`. Scratch is always aligned.
    pub aligned: bool,
}

impl Gpu {
    /// The threads in a warp.
    pub const WARP: i64 = 32;
    /// The most threads in a block.
    pub const MOST_THREADS: i64 = 1024;
    /// The most blocks in a grid.
    pub const MOST_BLOCKS: i64 = i32::MAX as i64;
    /// The bytes of the widest access.
    pub const ALIGNMENT: i64 = 16;
    /// The bytes at the end of a block's shared memory through which it waits for bulk copies, if it has any.
    pub const BARRIER_BYTES: u32 = 128;

    /// Pascal and later, without tensor cores.
    pub const SM60: Self = Self { capability: 60, shared_bytes: 48 << 10, aligned: true };
    /// Ampere and later.
    pub const SM80: Self = Self { capability: 80, shared_bytes: 99 << 10, aligned: true };
    /// Hopper alone.
    pub const SM90: Self = Self { capability: 90, shared_bytes: 227 << 10, aligned: true };

    /// The best class that a device is in, given its compute capability and the most shared memory that a block can
    /// ask for. A device that is too old is in none.
    pub fn of_device(capability: u32, shared_bytes: u32) -> Option<Self> {
        let runs =
            |gpu: &Self| gpu.capability == capability || gpu.capability < capability && *gpu != Self::SM90;
        [Self::SM90, Self::SM80, Self::SM60]
            .into_iter()
            .find(|gpu| runs(gpu) && gpu.shared_bytes <= shared_bytes)
    }

    /// Whether it has `mma.sync` for all our types, `ldmatrix` and `cp.async`.
    pub const fn has_tensor_cores(self) -> bool {
        self.capability >= 80
    }

    /// Whether it has `wgmma` and bulk copies.
    pub const fn has_group_products(self) -> bool {
        self.capability == 90
    }
}

impl Machine {
    /// A GPU. Its arithmetic is cheap beside its memory, and it cuts reductions for itself.
    const GPU: Self = Self {
        cached_traffic: 12.0,
        memory_traffic: 80.0,
        streams: 32,
        chain_rows: None,
        few_outputs: 0.0,
        few_columns: 0.0,
        many_terms: None,
        ..Self::CPU
    };
}

impl Target {
    /// A class of GPUs. It cannot be compiled together with a CPU or with another class.
    pub const fn cuda(gpu: Gpu) -> Self {
        Self {
            name: match gpu.capability {
                90 => "sm_90a",
                80 => "sm_80",
                _ => "sm_60",
            },
            lanes: 1,
            registers: 255,
            fma: true,
            machine: Machine::GPU,
            gpu: Some(gpu),
            ..Self::PORTABLE
        }
    }
}
