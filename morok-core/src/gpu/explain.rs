//! The lines of `explain` that describe a launch on a GPU.

use crate::ir::evaluate::size;
use crate::ir::{Id, Ir, Op};
use crate::scalar::Elem;
use crate::stages::Kernel;

/// The grid, the block, the shared memory, the widest access and the use of tensor cores, a line for each.
pub(crate) fn describe(ir: &Ir, kernel: &Kernel, vars: &[u64]) -> String {
    let is_global = |&&id: &&Id| ir[id].op == Op::Index && matches!(ir[ir.storage(id)].op, Op::Global(_));
    let widest = kernel.order.iter().filter(is_global).map(|&id| ir[id].dtype.bytes()).max().unwrap_or(0);
    let product = kernel.order.iter().find(|&&id| ir[id].op == Op::Wmma);
    let tensor_cores = match product.map(|&id| ir[ir[id].src[0]].dtype.elem()) {
        Some(Elem::F32) => "`mma.sync.m16n8k8` on tf32".into(),
        Some(elem) => format!("`mma.sync.m16n8k16` on {elem}"),
        None => "not used".into(),
    };
    format!(
        "  grid: {} blocks\n  block: {} threads\n  shared memory: {} bytes\n  widest access: {widest} bytes\n  \
         tensor cores: {tensor_cores}\n",
        size(ir, kernel.tasks, vars),
        kernel.threads,
        kernel.shared,
    )
}
