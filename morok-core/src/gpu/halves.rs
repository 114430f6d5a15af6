//! Half floats compute as `f32`, but may be rounded as the operands of a contraction. So a temporary that only tensor
//! cores read is stored as they take it, which halves its traffic and lets them copy it asynchronously.

use std::collections::BTreeMap;

use super::contraction::uses_tensor_cores;
use super::cuts::Cutter;
use super::nest::Root;
use crate::ir::{DType, Id, IdMap, Ir, Kind, Op, OpSet};
use crate::scalar::{Alu, Elem};
use crate::schedule::Nest;

const GLOBAL: OpSet = OpSet::of(&[Op::Global(0)]);

/// The type of all the products of floats in the source of some kernels, if that is one half float.
pub(super) fn product_type(ir: &Ir, kernels: &[Nest]) -> Option<Elem> {
    let nodes =
        kernels.iter().filter(|_| ir.options.half_products).flat_map(|nest| ir.topological(nest.sink));
    let mut halves = nodes.map(|id| ir[id].dtype.elem()).filter(|elem| elem.is_half());
    halves.next().filter(|&first| halves.all(|elem| elem == first))
}

impl Cutter<'_> {
    pub(super) fn narrow_temporaries(&mut self) {
        let Some(elem) = self.ir.product_type else { return };
        // For each `f32` temporary that is read, whether it is only ever an operand.
        let mut verdicts: BTreeMap<Id, bool> = BTreeMap::new();
        let sinks: Vec<Id> =
            self.schedule.kernels.iter().flat_map(|nest| [nest.sink].into_iter().chain(nest.undo)).collect();
        for sink in sinks {
            let root = self.root(sink);
            let products = if uses_tensor_cores(self.ir, self.gpu, &root) {
                products(self.ir, &root)
            } else {
                IdMap::default()
            };
            let ir = &*self.ir;
            for user in ir.topological(root.body) {
                for &read in ir[user]
                    .src
                    .iter()
                    .filter(|&&read| ir.is_read(read) && ir[read].dtype.elem() == Elem::F32)
                {
                    *verdicts.entry(ir.storage(read)).or_insert(true) &= products.contains(user);
                }
            }
        }
        verdicts.retain(|&buffer, is_operand| {
            let Op::Global(number) = self.ir[buffer].op else { return false };
            let temporary = number.checked_sub(self.first).filter(|_| *is_operand);
            temporary.map(|at| self.schedule.temporaries[at as usize].elem = elem).is_some()
        });
        for nest in &mut self.schedule.kernels {
            nest.sink = self.ir.transform(nest.sink, GLOBAL, |ir, old, src| {
                let (op, dtype) = (ir[old].op, ir[old].dtype);
                match (op, dtype.kind) {
                    (Op::Store, _) if verdicts.contains_key(&ir.storage(ir[old].src[0])) => {
                        let value = ir.cast(src[1], DType::value(elem));
                        ir.with_sources(old, &[src[0], value])
                    }
                    _ if !verdicts.contains_key(&ir.storage(old)) => ir.with_sources(old, src),
                    (_, Kind::Pointer(_)) => ir.node(op, DType::pointer(elem), src),
                    _ => {
                        let half = ir.node(op, DType::value(elem), src);
                        ir.cast(half, dtype)
                    }
                }
            });
        }
    }
}

/// The products that are the terms of a root's reductions.
fn products(ir: &Ir, root: &Root) -> IdMap<()> {
    let mut products = IdMap::default();
    for reduce in ir.find(root.body, OpSet::REDUCE) {
        let term = ir[reduce].src[0];
        let term = if ir[term].op == Op::Alu(Alu::Select) { ir[term].src[1] } else { term };
        // The greatest score of a chain is a reduction too, and its term may be a product by a scale.
        if ir.slots(reduce).iter().all(|slot| slot.counts()) && ir[term].op == Op::Alu(Alu::Mul) {
            products.insert(term, ());
        }
    }
    products
}
