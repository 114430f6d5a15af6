//! The lines of `explain` that describe a launch on a GPU.

use crate::ir::evaluate::size;
use crate::ir::{Id, Ir, Op};
use crate::kernel::Kernel;
use crate::scalar::Elem;

/// The grid, the block, the shared memory, the widest access and the use of tensor cores, a line for each.
pub(crate) fn describe(ir: &Ir, kernel: &Kernel, vars: &[u64]) -> String {
    let is_global = |&&id: &&Id| ir[id].op == Op::Index && matches!(ir[ir.storage(id)].op, Op::Global(_));
    let widest = kernel.order.iter().filter(is_global).map(|&id| ir[id].dtype.bytes()).max().unwrap_or(0);
    let product = kernel.order.iter().find_map(|&id| {
        let elem = ir[*ir[id].src.get(1)?].dtype.elem();
        match ir[id].op {
            Op::Wmma if elem == Elem::F32 => Some("`mma.sync.m16n8k8` on tf32".into()),
            Op::Wmma => Some(format!("`mma.sync.m16n8k16` on {elem}")),
            Op::GroupProduct(_) => Some(format!("`wgmma.m64n{}k16` on {elem}", 2 * ir[id].dtype.lanes)),
            _ => None,
        }
    });
    let tensor_cores = product.unwrap_or("not used".into());
    format!(
        "  grid: {} blocks\n  block: {} threads\n  shared memory: {} bytes\n  widest access: {widest} bytes\n  \
         tensor cores: {tensor_cores}\n",
        size(ir, kernel.tasks, vars),
        kernel.threads,
        kernel.shared,
    )
}
