//! Splits a body in which a part that must be scalar would keep costly arithmetic scalar too.

use super::{Fission, MOST_PASSED, Tiles};
use crate::cost::work_of;
use crate::ir::{AxisKind, DType, Id, IdMap, Op, OpSet};

impl Fission<'_> {
    pub(super) fn by_serial_part(&mut self, nest: Id) -> Option<Id> {
        let range = self.innermost(nest).filter(|_| self.lanes(nest).is_none())?;
        let body = self.ir.body(nest).to_vec();
        let nodes = self.ir.walk(nest, |id| id == nest || self.ir.varies(id, range));
        let is_ordered = self.ir.axis_kind(range) == Some(AxisKind::Ordered);
        let (values, why) = match self.ir[nest].op {
            Op::Fold if self.ir.is_true(body[1]) => (self.independent(nest, &nodes)?, "a fold"),
            Op::End if is_ordered => (self.independent(nest, &nodes)?, "a scatter"),
            Op::End => (self.inner_results(range)?, "an inner loop"),
            _ => return None,
        };
        self.plan.note(format!("split, tile by tile, since {why} would keep the rest of the body scalar"));
        let tiles = self.tiles(range);
        let body = self.through_scratch(tiles, &body, &[&values]);
        Some(if self.ir[nest].op == Op::End {
            self.in_passes(nest, tiles, &body)
        } else {
            self.fold(tiles, &body)
        })
    }

    /// The largest costly values in an ordered loop that depend on no earlier iteration.
    fn independent(&self, nest: Id, nodes: &[Id]) -> Option<Vec<Id>> {
        const SERIAL: OpSet =
            OpSet::of(&[Op::Carry(0), Op::After]).union(OpSet::CLOSERS).union(OpSet::BUFFER);
        let (ir, costs, mut serial) = (&*self.ir, self.costs(nodes), IdMap::<()>::default());
        // Loops inside are left alone: they have lanes of their own.
        if nodes.iter().any(|&id| id != nest && ir[id].op.is_closer()) {
            return None;
        }
        let mut values = Vec::new();
        for &id in nodes {
            if ir[id].own.meets(SERIAL)
                || !ir[id].dtype.is_data()
                || ir[id].src.iter().any(|&source| serial.contains(source))
            {
                serial.insert(id, ());
                values.extend(ir[id].src.iter().filter(|&&source| !serial.contains(source)));
            }
        }
        values.retain(|&id| ir[id].dtype.is_data() && costs.get(id).is_some_and(|cost| cost > self.worth()));
        values.sort_unstable();
        values.dedup();
        (1..=MOST_PASSED).contains(&values.len()).then_some(values)
    }

    /// The result of the one loop inside `range`, if costly arithmetic follows it.
    fn inner_results(&self, range: Id) -> Option<Vec<Id>> {
        let (ir, own) = (&*self.ir, self.survey.body(Some(range)));
        let [result] =
            own.iter().copied().filter(|&id| matches!(ir[id].op, Op::Pick(_))).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let inner = ir[result].src[0];
        let is_alone =
            own.iter().all(|&id| id == inner || !ir[id].own.meets(OpSet::CLOSERS.union(OpSet::BUFFER)));
        let mut before = ir.walk(inner, |id| ir.varies(id, range));
        before.sort_unstable();
        let work: f64 =
            own.iter().filter(|id| before.binary_search(id).is_err()).map(|&id| work_of(ir, id)).sum();
        // After a long loop, it takes too small a share of the time.
        let is_uneven = ir.closed(inner).iter().any(|&other| ir.varies(ir.extent(other), range));
        let terms: f64 = ir.closed(inner).iter().map(|&other| self.survey.extent(other)).product();
        let matters = is_uneven || terms <= work * f64::from(self.target.lanes);
        (matters && is_alone && self.is_storable(result) && work > self.worth()).then(|| vec![result])
    }

    /// The least work that gains more from vectors than it loses to a pass through scratch.
    fn worth(&self) -> f64 {
        2.0 * self.target.machine.cached_traffic
    }

    /// A fold over tiles, each step of which is a fold with this body over one tile.
    fn fold(&mut self, tiles: Tiles, body: &[Id]) -> Id {
        let [_, always, ref values @ ..] = *body else {
            unreachable!("a fold has an effect and a condition")
        };
        let (part, counter) = self.pass(tiles, AxisKind::Ordered);
        let (mut outer, mut inner) = (Vec::new(), Vec::new());
        for &carry in &values[..values.len() / 2] {
            let [init, _, ref around @ ..] = self.ir[carry].src.to_vec()[..] else {
                unreachable!("a carry has a first value and a range")
            };
            let so_far = self.ir.with_sources(carry, &[&[init, tiles.tile], around].concat());
            inner.push((carry, self.ir.with_sources(carry, &[&[so_far, part, tiles.tile], around].concat())));
            outer.push(so_far);
        }
        let body: Vec<Id> = body.iter().map(|&root| self.ir.replace(root, &inner)).collect();
        let body = self.copy(&body, tiles.range, counter);
        let step = self.ir.node(Op::Fold, DType::VOID, &[&body[..], &[part]].concat());
        let results: Vec<Id> = outer
            .iter()
            .zip(0..)
            .map(|(&carry, slot)| self.ir.node(Op::Pick(slot), self.ir[carry].dtype, &[step]))
            .collect();
        self.ir.node(Op::Fold, DType::VOID, &[&[step, always], &outer[..], &results, &[tiles.tile]].concat())
    }
}
