//! The kernel that makes a row-major copy of a view.

use std::sync::OnceLock;

use morok_core::graph::MAX_RANK;
use morok_core::scalar::Elem;

use super::tensor::Storage;
use super::{Operand, call};
use crate::Error;
use crate::call::Kernel;

/// A row-major copy.
///
/// # Safety
/// The operand must have this element type.
pub(super) unsafe fn contiguous(from: Operand<'_>, elem: Elem, rank: usize) -> Result<Storage, Error> {
    type Slot = OnceLock<Kernel>;
    static KERNELS: [[Slot; MAX_RANK + 1]; Elem::ALL.len()] =
        [const { [const { Slot::new() }; MAX_RANK + 1] }; Elem::ALL.len()];

    // Integers keep every bit, the payload of a NaN too.
    let elem = match elem {
        Elem::Bool => elem,
        _ => [Elem::U8, Elem::U16, Elem::U32, Elem::U64][elem.bytes().ilog2() as usize],
    };
    let kernel =
        KERNELS[elem as usize][rank].get_or_init(|| Kernel::new(graph(elem, rank).leak(), None, &[]));
    let mut copy = None;
    // SAFETY: the operands are those of the graph, up to the meaning of their bits.
    unsafe { call::run(None, kernel, &mut [from, Operand::New(&mut copy)], &mut [0; MAX_RANK][..rank])? };
    Ok(copy.expect("a call that succeeds allocates its results"))
}

/// The text of the function that returns its argument.
fn graph(elem: Elem, rank: usize) -> String {
    let vars: String = (0..rank).map(|axis| format!("var \"N{axis}\" i64 declared 0 {axis}\n")).collect();
    let shape = (0..rank).map(|axis| format!("v{axis}")).collect::<Vec<_>>().join(",");
    let node = if rank == 0 { elem.to_string() } else { format!("{elem}[{shape}]") };
    format!("fn \"to_tensor\"\n{vars}param \"view\" tensor {elem}[{shape}]\n%0 {node} = param 0\noutput %0\n")
}
