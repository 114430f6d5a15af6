//! The cost model that picks which loop of each nest becomes the lanes of its vectors.

use super::survey::{Survey, price};
use crate::access::stride;
use crate::ir::{AxisKind, Id, IdMap, Ir, Op};
use crate::scalar::Alu;
use crate::target::Target;

/// The price of reading one lane of a vector on its own, and of writing one.
const GATHERED_LANE: f64 = 1.5;
const SCATTERED_LANE: f64 = 1.75;
/// The price of folding the lanes of an accumulator into one.
const HORIZONTAL: f64 = 16.0;
/// The fewest times that a copy of an operand must be reused to be worth making.
pub(super) const MIN_REUSE: f64 = 12.0;

/// The best way to run a nest that is inside no vectorised loop.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Choice {
    /// The loop to vectorise, or none if that is left to the nests inside.
    pub lanes: Option<Id>,
    cost: f64,
}

/// A reduction each of whose operands is reused along a loop that the other varies with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contraction {
    pub reduce: Id,
    /// The loop along which the vectorised operand is reused.
    pub rows: Id,
}

/// The choice for every nest.
pub(super) fn choose(ir: &Ir, survey: &Survey, target: &Target) -> IdMap<Choice> {
    let mut choices = IdMap::default();
    for &nest in survey.order.iter().filter(|&&id| ir[id].op.is_closer()) {
        let model = Model { ir, survey, width: f64::from(target.lanes), choices: &choices };
        let mut best = Choice { lanes: None, cost: model.nest(nest, None, None) };
        // The innermost loop wins a tie.
        for &range in ir.closed(nest).iter().rev().filter(|&&range| survey.obstacle(range).is_none()) {
            let rows = contraction(ir, survey, nest, range).map(|found| found.rows);
            let horizontal = if ir[nest].op == Op::End {
                0.0
            } else {
                HORIZONTAL * survey.runs(survey.scopes.of(ir, nest))
            };
            let cost = model.nest(nest, Some(range), rows) + horizontal;
            if cost < best.cost * 0.98 {
                best = Choice { lanes: Some(range), cost };
            }
        }
        choices.insert(nest, best);
    }
    choices
}

struct Model<'a> {
    ir: &'a Ir,
    survey: &'a Survey,
    width: f64,
    choices: &'a IdMap<Choice>,
}

impl Model<'_> {
    /// The cost of a nest with these lanes, and these rows for a register tile.
    fn nest(&self, nest: Id, lanes: Option<Id>, rows: Option<Id>) -> f64 {
        let (ir, survey) = (self.ir, self.survey);
        let mut total = 0.0;
        for &range in ir.closed(nest) {
            let scale = match lanes {
                Some(lanes) if survey.scopes.depth(Some(range)) >= survey.scopes.depth(Some(lanes)) => {
                    (survey.extent(lanes) / self.width).ceil() / survey.extent(lanes)
                }
                _ => 1.0,
            };
            let runs = survey.runs(Some(range)) * scale;
            total += runs * 0.5;
            for &id in survey.body(Some(range)) {
                let varying = lanes.filter(|&lanes| ir.varies(id, lanes));
                total += match varying {
                    Some(_) if ir[id].op.is_closer() => self.nest(id, lanes, rows),
                    None if ir[id].op.is_closer() => self.choices.get(id).unwrap_or_default().cost * scale,
                    _ => runs * self.node(id, varying, rows),
                };
            }
        }
        total
    }

    fn node(&self, id: Id, lanes: Option<Id>, rows: Option<Id>) -> f64 {
        let ir = self.ir;
        let reuse = rows.map_or(1.0, |rows| self.survey.extent(rows));
        match (ir[id].op, lanes) {
            (Op::Index, Some(lanes)) => {
                let is_shared = rows.is_some_and(|rows| !ir.varies(id, rows));
                let each = match stride(ir, ir[id].src[1], lanes) {
                    Some(0 | 1) => 1.0,
                    Some(-1) => 2.0,
                    _ if is_shared && reuse >= MIN_REUSE => 1.0,
                    _ if ir.is_read(id) => GATHERED_LANE * self.width,
                    _ => SCATTERED_LANE * self.width,
                };
                if is_shared { each / reuse.min(4.0) } else { each }
            }
            (Op::Index, None) if rows.is_some() => 0.5,
            (Op::Alu(Alu::Div | Alu::Rem), Some(_)) if ir[id].dtype.is_index() => 3.0 * self.width,
            _ => price(ir, id),
        }
    }
}

/// The contraction that does most of a nest's work when `lanes` is vectorised, if there is one.
pub(super) fn contraction(ir: &Ir, survey: &Survey, nest: Id, lanes: Id) -> Option<Contraction> {
    let is_leaf = |&id: &Id| {
        matches!(ir[id].op, Op::Reduce(_)) && ir.varies(id, lanes) && survey.children(ir, id).is_empty()
    };
    let leaves: Vec<Id> = survey.inside(ir, nest).into_iter().map(|pair| pair.0).filter(is_leaf).collect();
    let [reduce] = leaves[..] else { return None };
    let accesses = survey.accesses(ir, reduce);
    let depth = survey.scopes.depth(survey.scopes.of(ir, nest)) as usize;
    let is_rows = |&rows: &Id| {
        let any = |by_rows, by_lanes| {
            accesses.iter().any(|&id| (ir.varies(id, rows), ir.varies(id, lanes)) == (by_rows, by_lanes))
        };
        rows != lanes
            && survey.obstacle(rows).is_none()
            && any(true, false)
            && any(false, true)
            && !any(true, true)
    };
    let chain = survey.scopes.chain(survey.scopes.of(ir, reduce));
    let is_ordered = chain[depth..].iter().any(|&range| ir.axis_kind(range) == Some(AxisKind::Ordered));
    let rows = chain[depth..]
        .iter()
        .copied()
        .filter(is_rows)
        .max_by(|&a, &b| survey.extent(a).total_cmp(&survey.extent(b)))?;
    // The register tile repeats whatever surrounds the reduction, which pays only if the reduction dominates.
    let around: f64 = survey
        .children(ir, nest)
        .iter()
        .filter(|&&child| !ir.varies(child, lanes))
        .map(|&child| survey.work(ir, child))
        .sum();
    let dominates = survey.work(ir, reduce) >= 0.6 * (survey.work(ir, nest) - around);
    (dominates && !is_ordered && survey.weight(ir, reduce) <= 24.0).then_some(Contraction { reduce, rows })
}
