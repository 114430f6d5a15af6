//! Lets temporaries of one type and shape share a buffer when their lives do not overlap.

use super::Schedule;
use crate::ir::{Id, Ir, Op, OpSet};

const GLOBAL: OpSet = OpSet::of(&[Op::Global(0)]);

/// Renumbers the temporaries, of which `first` is the first, so that they need the fewest buffers.
pub fn share(ir: &mut Ir, schedule: &mut Schedule, first: u32) {
    if schedule.temporaries.len() < 2 {
        return;
    }
    let used = |ir: &Ir, sink: Id| -> Vec<(Id, usize)> {
        let number = |id: Id| {
            if let Op::Global(buffer) = ir[id].op {
                Some((id, buffer.checked_sub(first)? as usize))
            } else {
                None
            }
        };
        ir.find(sink, GLOBAL).into_iter().filter_map(number).collect()
    };
    let mut last_use = vec![0; schedule.temporaries.len()];
    for (at, kernel) in schedule.kernels.iter().enumerate() {
        // What an undo kernel reads is wanted until the call ends.
        for (sink, until) in [(Some(kernel.sink), at), (kernel.undo, usize::MAX)] {
            for (_, temporary) in sink.map(|sink| used(ir, sink)).unwrap_or_default() {
                last_use[temporary] = last_use[temporary].max(until);
            }
        }
    }
    let old = std::mem::take(&mut schedule.temporaries);
    let (mut slots, mut busy_until) = (vec![None; old.len()], Vec::new());
    for (at, kernel) in schedule.kernels.iter_mut().enumerate() {
        for sink in [Some(&mut kernel.sink), kernel.undo.as_mut()].into_iter().flatten() {
            let mut pairs = Vec::new();
            for (id, temporary) in used(ir, *sink) {
                let slot = *slots[temporary].get_or_insert_with(|| {
                    let free = (0..busy_until.len())
                        .find(|&slot| busy_until[slot] < at && schedule.temporaries[slot] == old[temporary]);
                    let slot = free.unwrap_or(busy_until.len());
                    if free.is_none() {
                        schedule.temporaries.push(old[temporary].clone());
                        busy_until.push(0);
                    }
                    busy_until[slot] = last_use[temporary];
                    slot
                });
                pairs.push((id, ir.node(Op::Global(first + slot as u32), ir[id].dtype, &[])));
            }
            *sink = ir.replace(*sink, &pairs);
        }
    }
}
