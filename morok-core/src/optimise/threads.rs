//! Cuts a kernel into tasks. No cut passes through a reduction, so the bits do not depend on them.

use super::Action;
use super::choose::Chooser;
use crate::cost::work_of;
use crate::ir::evaluate::{ENDLESS, estimate};
use crate::ir::{AxisKind, Id, OpSet};
use crate::tuning::Knob;

/// Work is counted up to this, so that counting it never overflows.
const MOST_WORK: i64 = 1 << 30;
/// With this many tasks from the outer loops, the inner ones are left whole.
const ENOUGH_TASKS: i128 = 64;
/// The most tasks along one loop. Long tasks keep the processor's prefetching going.
const MOST_TASKS: i64 = 256;
/// The most nests in one loop that are counted by their real extents.
const COUNTED_NESTS: usize = 4;

impl Chooser<'_> {
    pub fn threads(&mut self) {
        let Some(root) = self.root else { return };
        let ranges = self.ir.closed(root).to_vec();
        let whole = self.work_inside(ranges[0]);
        let whole = self.times(whole, ranges[0]);
        let parallel = self.ir.le(4 * self.target.machine.task_work, whole);
        let parallel = self.ir.simplify(parallel);
        let is_light = !self.ir.is_open(whole)
            && 16.0 * estimate(self.ir, whole) < 4.0 * self.target.machine.task_work as f64;
        if self.ir.is_zero(parallel) || is_light {
            return;
        }
        self.plan.parallel = Some(parallel);
        let is_rearranged = self.tasks.is_some();
        let own = |&range: &Id| (self.axis(range), self.ir.extent(range), Some(range));
        let loops = self.tasks.clone().unwrap_or_else(|| ranges.iter().map(own).collect());
        let grain = self
            .ir
            .options
            .tuning
            .ask(Knob::Task)
            .map_or(self.target.machine.task_work, |task| i64::from(task) << 10);
        let (mut tasks, mut done, grain, mut count_so_far) =
            (1, Vec::new(), self.ir.int(grain), self.ir.int(1));
        for (axis, extent, range) in loops {
            // Each task would repeat a nest that runs once for all the iterations of this loop.
            let repeats = done.iter().any(|&outer| {
                Some(outer) != ranges.last().copied() && !self.survey.nests(self.ir, Some(outer)).is_empty()
            });
            if tasks >= ENOUGH_TASKS
                || repeats
                || range.is_some_and(|range| self.ir.axis_kind(range) != Some(AxisKind::Loop))
                || !self.ir.is_fixed(extent)
            {
                break;
            }
            done.extend(range);
            count_so_far = self.ir.mul(count_so_far, extent);
            let chunk = match range {
                // Such a loop repeats work in each iteration, which pays only if that is a task.
                _ if self.ir.follows_pool(extent) => self.ir.int(1),
                None => {
                    let each = self.ir.max(count_so_far, 1);
                    let each = self.ir.div(whole, each);
                    let each = self.ir.max(each, 1);
                    let chunk = self.ir.div_ceil(grain, each);
                    self.ir.simplify(chunk)
                }
                Some(range) => {
                    let each = if is_rearranged {
                        self.work_across(&ranges, &done)
                    } else {
                        self.work_inside(range)
                    };
                    let factor = i64::from(self.factor(range));
                    let (by_work, by_count) =
                        (self.ir.div_ceil(grain, each), self.ir.div_ceil(extent, MOST_TASKS));
                    let chunk = self.ir.max(by_work, by_count);
                    // Chunks of lanes are whole cache lines, so that no two tasks write one.
                    let chunk = self.ir.round_up(
                        chunk,
                        if factor >= i64::from(self.target.lanes) && factor % 4 == 0 {
                            factor * 4
                        } else {
                            factor
                        },
                    );
                    self.ir.simplify(chunk)
                }
            };
            let count = self.ir.div_ceil(extent, chunk);
            let count = self.ir.simplify(count);
            if self.ir[count].max > 1 {
                let is_likely = !self.ir.is_open(count) && self.ir.as_int(count).is_none();
                tasks *=
                    if is_likely { (estimate(self.ir, count) / 2.0) as i128 } else { self.ir[count].min }
                        .max(1);
                self.plan.actions.push(Action::Thread { axis, extent, chunk });
            }
        }
    }

    /// An extent's values at the first and the last iteration of the loops round it.
    fn ends(&mut self, extent: Id) -> [Id; 2] {
        let ranges = self.ir.live(extent).to_vec();
        [false, true].map(|at_end| {
            let mut pairs = Vec::new();
            for &range in &ranges {
                let count = self.ir.copy(&[self.ir.extent(range)], &pairs)[0];
                pairs.push((range, if at_end { self.ir.sub(count, 1) } else { self.ir.int(0) }));
            }
            self.ir.copy(&[extent], &pairs)[0]
        })
    }

    /// The greater of those.
    pub fn most(&mut self, extent: Id) -> Id {
        let [first, last] = self.ends(extent);
        self.ir.max(first, last)
    }

    /// The mean of an extent, if it is that of a tile of which only the last is short. It is no less for any other.
    fn mean(&mut self, extent: Id) -> Id {
        let [tiles] = *self.ir.live(extent) else { return self.most(extent) };
        let ([first, last], ir) = (self.ends(extent), &mut *self.ir);
        let [first, last] = [first, last].map(|end| ir.clamp(end, 0, MOST_WORK));
        let (most, count) = (ir.max(first, last), ir.max(ir.extent(tiles), 1));
        let shortfall = ir.sub(most, last);
        let shortfall = ir.div(shortfall, count);
        ir.sub(most, shortfall)
    }

    /// Some work, done once for each iteration of a range.
    fn times(&mut self, work: Id, range: Id) -> Id {
        let extent = self.ir.extent(range);
        let count = if self.ir.reaches(extent, OpSet::MEMORY) || self.ir[extent].min >= ENDLESS.into() {
            self.ir.int(self.survey.extent(range) as i64)
        } else {
            self.mean(extent)
        };
        let count = self.ir.clamp(count, 0, MOST_WORK);
        let product = self.ir.mul(work, count);
        let product = self.ir.clamp(product, 1, MOST_WORK);
        self.ir.simplify(product)
    }

    /// The work of one iteration of a loop, at least 1.
    fn work_inside(&mut self, range: Id) -> Id {
        let mut own = 1.0 + self.survey.body(Some(range)).iter().map(|&id| work_of(self.ir, id)).sum::<f64>();
        let mut loops: Vec<Id> = self
            .survey
            .order
            .iter()
            .flat_map(|&id| self.ir.closed(id))
            .copied()
            .filter(|&inner| self.survey.scopes.parent(inner) == Some(range))
            .collect();
        own +=
            loops.drain(COUNTED_NESTS.min(loops.len())..).map(|inner| self.survey.extent(inner)).sum::<f64>();
        let mut work = self.ir.int((own as i64).min(MOST_WORK));
        for inner in loops {
            let each = self.work_inside(inner);
            let all = self.times(each, inner);
            work = self.ir.add(work, all);
        }
        self.ir.min(work, MOST_WORK)
    }

    /// The work for one value of the loops in `fixed`, over all the other loops of their nest.
    fn work_across(&mut self, ranges: &[Id], fixed: &[Id]) -> Id {
        let each = self.work_inside(ranges[ranges.len() - 1]);
        ranges
            .iter()
            .filter(|range| !fixed.contains(range))
            .fold(each, |work, &range| self.times(work, range))
    }
}
