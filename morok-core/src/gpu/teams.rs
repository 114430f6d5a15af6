//! The mapping that suits every kernel. Some of the outermost loops are its *rows*, and each row goes to a *team* of
//! threads, whose members share out the iterations of each nest in the row. A team of one runs its row as written.

use super::flat::{Flat, instantiate, pad_terms};
use super::nest::{
    Direction, Root, accesses, accesses_inside, contiguous_last, direction, inside, is_leaf, most, size,
    varies_with_any, vector_width, weight, work,
};
use super::{BLOCK, BUSY_THREADS, Mapper, PROCESSORS, power_above, power_below};
use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, Id, IdMap, Ir, Op, OpSet};
use crate::target::Gpu;

/// The most elements of a row that a member holds in registers.
const HELD: i64 = 32;
/// The largest team whose members have the registers for that.
const HOLDING_TEAM: i64 = 512;
/// The most code that lanes may multiply a body to, in additions.
const WIDENED_WEIGHT: f64 = 2400.0;
/// The longest loop that a thread takes whole, to share what does not depend on it.
const SHORT_AXIS: i64 = 8;

/// How the threads of a block are arranged.
struct Shape {
    /// The threads in a team.
    members: i64,
    teams: i64,
    /// Whether a team is neighbouring threads. If not, neighbouring threads have neighbouring rows.
    is_adjacent: bool,
    /// How many consecutive iterations of each of the rows' loops a team takes together.
    factors: Vec<i64>,
    /// How many such units a team takes, each a block's worth apart.
    repeats: i64,
}

impl Mapper<'_> {
    pub(super) fn teams(&mut self, mut root: Root) -> Id {
        root.body = self.unroll_scan(root.body);
        let can_share = can_share(self.ir, &root);
        let rest = root.ranges.split_off(if can_share { depth(self.ir, &root) } else { root.ranges.len() });
        root.body = self.ir.end(root.body, &rest);
        root.ranges = contiguous_last(self.ir, &root.ranges, &accesses(self.ir, root.body));
        let mut nests = root.nests(self.ir);
        nests.retain(|&nest| can_share && self.ir[nest].op != Op::Fold);
        let shape = self.shape(&root, &nests);

        let flat = Flat::new(&root.ranges, &shape.factors);
        let units = flat.count(self.ir);
        let block = self.blocks(units, shape.teams * shape.repeats);
        let (team, member) = if shape.is_adjacent {
            (self.counter(shape.teams, AxisKind::Local), self.counter(shape.members, AxisKind::Local))
        } else {
            let member = self.counter(shape.members, AxisKind::Local);
            (self.counter(shape.teams, AxisKind::Local), member)
        };
        let repeat = self.counter(shape.repeats, AxisKind::Upcast);
        let lanes: Vec<Id> =
            shape.factors.iter().map(|&factor| self.counter(factor, AxisKind::Upcast)).collect();
        let body = self.share_out(&root, &nests, &shape, [team, member]);

        let unit = self.ir.affine(block, shape.repeats, repeat);
        let unit = self.ir.affine(unit, shape.teams, team);
        let point = flat.at(self.ir, unit, &lanes);
        let body = instantiate(self.ir, &[body], &[&point], &[])[0];
        self.describe_teams(&shape);
        self.ir.end(body, &[&[block, team, member, repeat], &lanes[..]].concat())
    }

    fn describe_teams(&mut self, shape: &Shape) {
        let each = shape.factors.iter().product::<i64>() * shape.repeats;
        let rows = if each == 1 { "row".into() } else { format!("{each} rows") };
        self.plan.note(match shape.members {
            1 => format!("a thread for each {}", rows.replace("row", "output")),
            members if members <= Gpu::WARP && shape.is_adjacent => {
                format!("{members} threads of a warp share each {rows}, and combine by shuffles")
            }
            members => format!("{members} threads share each {rows}, and combine through shared memory"),
        });
    }

    fn shape(&mut self, root: &Root, nests: &[Id]) -> Shape {
        let ir = &*self.ir;
        let heaviest = nests.iter().copied().max_by(|&a, &b| work(ir, a).total_cmp(&work(ir, b)));
        // A row that is read again stays in registers only if the longest that it can be fits them.
        let is_held = |ranges: &[Id]| nests.len() > 1 && most(ir, ranges) <= (HOLDING_TEAM * HELD) as f64;
        let ranges = heaviest.map_or(Vec::new(), |nest| swept(ir, nest).1);
        let (length, is_held) =
            (if is_held(&ranges) { most(ir, &ranges) } else { size(ir, &ranges) }, is_held(&ranges));
        let is_adjacent = direction(ir, nests, &root.ranges) == Direction::Along;
        let (factors, repeats) = self.lanes(root, is_adjacent);
        let rows = size(self.ir, &root.ranges) / (factors.iter().product::<i64>() * repeats) as f64;
        let for_occupancy = power_above(BUSY_THREADS / rows);
        let members = if is_adjacent {
            let vectors = length / self.width(nests) as f64;
            let fewest = power_above(length / HELD as f64).max(power_above(vectors / 2.0).min(Gpu::WARP));
            let largest = match () {
                () if is_held => HOLDING_TEAM,
                // With fewer rows under way, each is still in the cache when it is read again.
                () if nests.len() > 1 => Gpu::MOST_THREADS,
                () if rows < 2.0 * PROCESSORS => Gpu::MOST_THREADS,
                () => BLOCK,
            };
            fewest.max(for_occupancy.min(power_above(vectors))).min(largest)
        } else {
            // A warp still reads whole sectors of memory if it has only eight rows.
            let fewest_teams = power_above(rows).min(if rows < 32.0 * PROCESSORS { 8 } else { Gpu::WARP });
            for_occupancy.min(power_below(length / 8.0)).min(BLOCK / fewest_teams)
        };
        // Shuffles need whole warps, and without rows there is nothing to mask a spare team by.
        let members = if members > 1 && root.ranges.is_empty() { members.max(Gpu::WARP) } else { members };
        // Smaller blocks spread a few threads with much to do over more multiprocessors.
        let threads = match () {
            () if !self.ir.reaches(root.body, OpSet::CLOSERS) || members > 1 && !is_adjacent => BLOCK,
            () => power_below(rows * members as f64 / PROCESSORS).clamp(Gpu::WARP, BLOCK / 2),
        };
        // Idle threads cost nothing, unless each has scratch.
        let count = if self.ir.reaches(root.body, OpSet::BUFFER) { size } else { most };
        let needed = power_above(count(self.ir, &root.ranges));
        let fewest = if members > 1 { Gpu::WARP / members } else { 1 };
        Shape {
            members,
            teams: (threads / members).min(needed).max(fewest).max(1),
            is_adjacent,
            factors,
            repeats,
        }
    }

    /// The factors and the repeats of a [`Shape`].
    fn lanes(&mut self, root: &Root, is_adjacent: bool) -> (Vec<i64>, i64) {
        let (ir, mut factors) = (&mut *self.ir, vec![1; root.ranges.len()]);
        let nodes = ir.topological(root.body);
        // Equal atomic additions in two lanes would become one node.
        let forbids_lanes = |&id: &Id| match ir[id].op {
            Op::Buffer(_) | Op::Atomic(_) | Op::Fold => true,
            Op::Range { .. } => varies_with_any(ir, ir.extent(id), &root.ranges),
            _ => false,
        };
        let Some(&last) = root.ranges.last().filter(|_| !nodes.iter().any(forbids_lanes)) else {
            return (factors, 1);
        };
        let (nests, accesses) = (root.nests(ir), accesses(ir, root.body));
        let (rows, mut room) = (size(ir, &root.ranges), WIDENED_WEIGHT / weight(ir, &nodes).max(1.0));
        let mut take = |factor: i64| {
            let factor = if factor as f64 <= room { factor } else { 1 };
            room /= factor as f64;
            factor
        };
        let width = vector_width(ir, self.gpu, &accesses, last).unwrap_or(1);
        if !nests.is_empty() {
            // A warp's read of single narrow elements is too little to keep the memory busy.
            let is_narrow =
                accesses.iter().all(|&access| !ir.is_read(access) || ir[access].dtype.bytes() < 4);
            if let Some(at) = root.ranges.iter().position(|&range| shares_reads(ir, root, &nests, range)) {
                factors[at] = take(ir[ir.extent(root.ranges[at])].max as i64);
            } else if !is_adjacent
                && direction(ir, &nests, &[last]) == Direction::Across
                && (rows >= BUSY_THREADS / 2.0 || rows >= 32.0 * PROCESSORS && is_narrow)
            {
                factors[root.ranges.len() - 1] = take(width);
            }
            return (factors, 1);
        }
        let width = take(width);
        factors[root.ranges.len() - 1] = width;
        if rows < 8.0 * BUSY_THREADS {
            return (factors, 1);
        }
        if let [.., above, _] = root.ranges[..]
            && overlaps(ir, &accesses, above)
            && let Some(height) =
                [4, 3, 2].into_iter().find(|&height| ir.is_multiple(ir.extent(above), height))
        {
            factors[root.ranges.len() - 2] = take(height);
            return (factors, 1);
        }
        // Several loads must be in flight in each thread to keep the memory busy.
        (factors, take(if width > 2 { 2 } else { 4 }))
    }

    /// How many consecutive iterations of its nests a member takes. It is one number for them all, so that each member
    /// meets the same elements in each.
    fn width(&mut self, nests: &[Id]) -> i64 {
        let widths = nests.iter().filter_map(|&nest| {
            let (last, accesses) = (*swept(self.ir, nest).1.last()?, accesses_inside(self.ir, nest));
            vector_width(self.ir, self.gpu, &accesses, last)
        });
        widths.min().unwrap_or(1)
    }

    /// The body of a row, as one member of its team runs it.
    fn share_out(&mut self, root: &Root, nests: &[Id], shape: &Shape, [team, member]: [Id; 2]) -> Id {
        let width = self.width(nests);
        let leads = self.ir.lt(member, 1);
        let written = written(self.ir, root.body);
        let mut map = IdMap::default();
        for old in self.ir.topological(root.body) {
            let (new, ir) = (self.ir.rebuilt(old, &map), &mut *self.ir);
            let is_teams =
                |ir: &Ir, id: Id| shape.members > 1 && ir[id].own.meets(OpSet::BUFFER) && root.holds(ir, id);
            let new = match ir[old].op {
                _ if nests.contains(&old) => self.spread(new, member, shape.members, width),
                Op::Buffer(_) => {
                    let mut src = ir[new].src.to_vec();
                    if is_teams(ir, old) {
                        src[0] = ir.mul(src[0], shape.teams);
                    } else {
                        src.extend([team, member]);
                    }
                    ir.with_sources(new, &src)
                }
                Op::Index => {
                    let (storage, mut new) = (ir.storage(old), new);
                    if is_teams(ir, storage) {
                        let offset = match ir[new].src[1] {
                            offset if shape.is_adjacent => ir.affine(team, ir[storage].src[0], offset),
                            offset => ir.affine(offset, shape.teams, team),
                        };
                        new = ir.with_source(new, 1, offset);
                    }
                    // What is written once for a row is the first member's to write, and to read beforehand.
                    let is_written = written.contains(&storage) || is_teams(ir, storage) && !ir.is_read(old);
                    if is_written && root.holds(ir, old) { ir.gated(new, leads) } else { new }
                }
                _ => new,
            };
            map.insert(old, new);
        }
        map.or_same(root.body)
    }

    /// A nest, with its iterations shared out among the members of a team.
    fn spread(&mut self, nest: Id, member: Id, members: i64, width: i64) -> Id {
        let ir = &mut *self.ir;
        let ((serial, ranges), is_leaf) = (swept(ir, nest), is_leaf(ir, nest));
        let Some(&last) = ranges.last().filter(|_| members > 1 || is_leaf) else { return nest };
        let room = if is_leaf { WIDENED_WEIGHT / weight(ir, &inside(ir, nest)).max(1.0) } else { 1.0 };
        let width = if width as f64 <= room && ir.is_multiple(ir.extent(last), width) { width } else { 1 };
        let flat = Flat::vectors(&ranges, width);
        let units = flat.count(ir);
        let steps = i64::try_from(ir[units].max)
            .ok()
            .filter(|_| ir.is_fixed(units))
            .map(|units| (units - 1) / members + 1);
        let steps = steps.filter(|&steps| steps <= HELD / width && (steps * width) as f64 <= room);
        let repeats = match steps {
            Some(steps) => steps.max(1),
            _ if size(ir, &ranges) < (4 * members * width) as f64 => 1,
            _ => power_below(room / 16.0 / width as f64).min(4),
        };
        let (reduces, count) = (
            ir[nest].op != Op::End,
            if steps.is_some() { ir.int(1) } else { ir.div_ceil(units, members * repeats) },
        );
        let [serial_kind, lanes_kind] =
            if reduces { [AxisKind::Reduce, AxisKind::Unroll] } else { [AxisKind::Loop, AxisKind::Upcast] };
        let (step, repeat, lane) = (
            self.range(count, serial_kind),
            self.counter(repeats, lanes_kind),
            self.counter(width, lanes_kind),
        );

        let ir = &mut *self.ir;
        let member = match ir.axis(member) {
            Some(axis) if reduces => ir.range(ir.extent(member), axis, AxisKind::GroupReduce),
            _ => member,
        };
        let unit = ir.affine(step, repeats, repeat);
        let unit = ir.affine(unit, members, member);
        let (point, body) = (flat.at(ir, unit, &[lane]), ir.body(nest).to_vec());
        let (body, loops) =
            (instantiate(ir, &body, &[&point], &[]), [&serial[..], &[step, repeat, lane]].concat());
        if !reduces {
            return ir.end(body[0], &loops);
        }
        let (slots, terms) = (ir.slots(nest), pad_terms(ir, nest, &body, point.active));
        let own = ir.reduce(&slots, &terms, &loops);
        let partial = ir.results(own);
        ir.reduce(&slots, &partial, &[member])
    }
}

/// The loops of a nest that stay serial, and those that a team shares out.
fn swept(ir: &Ir, nest: Id) -> (Vec<Id>, Vec<Id>) {
    let ranges = ir.closed(nest);
    if ranges.iter().any(|&range| varies_with_any(ir, ir.extent(range), ranges)) {
        let (serial, last) = ranges.split_at(ranges.len() - 1);
        (serial.to_vec(), last.to_vec())
    } else if ir.slots(nest).contains(&Slot::Position) {
        // Each member must meet its terms in order.
        (Vec::new(), ranges.to_vec())
    } else {
        (Vec::new(), contiguous_last(ir, ranges, &accesses_inside(ir, nest)))
    }
}

/// The buffers of global memory that are written under a node.
fn written(ir: &Ir, body: Id) -> Vec<Id> {
    accesses(ir, body).into_iter().filter(|&id| !ir.is_read(id)).map(|id| ir.storage(id)).collect()
}

/// Whether several threads can share a row: all that they write is in loops of independent iterations or in none, and
/// only the thread that replaces an element needs its old value.
fn can_share(ir: &Ir, root: &Root) -> bool {
    let (nests, written) = (root.nests(ir), written(ir, root.body));
    let is_old_value = |&id: &Id| ir.is_read(id) && written.contains(&ir.storage(id));
    let can_spread = |&nest: &Id| match ir[nest].op {
        Op::Fold => ir[ir[nest].src[0]].src.is_empty(),
        Op::End => ir.closed(nest).iter().all(|&range| ir.axis_kind(range) == Some(AxisKind::Loop)),
        _ => true,
    };
    let needs_old_value = |root: Id| accesses(ir, root).iter().any(is_old_value);
    let is_filled_in_place = |&filled: &Id| ir.same_live(filled, ir[filled].src[0]);
    !nests.is_empty()
        && nests.iter().all(|nest| can_spread(nest) && !needs_old_value(*nest))
        && !root.scatters(ir)
        && !root.must_end_at_faults(ir)
        && ir.find(root.body, OpSet::of(&[Op::Bufferize])).iter().all(is_filled_in_place)
        && !ir.find(root.body, OpSet::CHECK).into_iter().any(needs_old_value)
}

/// How many of the root's loops should be rows. With more, teams repeat the nests of the outer loops; with fewer, the
/// nests of the inner loops are not shared.
fn depth(ir: &Ir, root: &Root) -> usize {
    let nests: Vec<(Id, usize, f64)> =
        root.nests(ir).into_iter().map(|nest| (nest, root.depth_of(ir, nest), work(ir, nest))).collect();
    let mut own = ir.topological(root.body);
    own.retain(|&id| root.holds(ir, id));
    let runs = |depth: usize| size(ir, &root.ranges[..depth]);
    let time = |&depth: &usize| {
        let work: f64 = nests.iter().map(|&(_, own, work)| work * runs(own.max(depth))).sum();
        let longest =
            nests.iter().filter(|nest| ir[nest.0].op != Op::Fold).map(|nest| size(ir, ir.closed(nest.0)));
        let length = if depth < root.ranges.len() {
            size(ir, &root.ranges[depth..])
        } else {
            longest.fold(1.0, f64::max)
        };
        let threads = runs(depth) * length.min(BLOCK as f64);
        (work + weight(ir, &own) * runs(root.ranges.len())) / threads.min(BUSY_THREADS / 4.0)
    };
    // Sizes that are not known could be far from their estimates, so one team never gets all of those.
    let is_safe = |&depth: &usize| depth > 0 || most(ir, &root.ranges) <= BUSY_THREADS;
    let depths = [root.ranges.len()].into_iter().chain(nests.iter().map(|nest| nest.1).filter(is_safe));
    depths.min_by(|a, b| time(a).total_cmp(&time(b))).unwrap_or_default()
}

/// Whether a loop is short, and the nests read something for all its iterations alike.
fn shares_reads(ir: &Ir, root: &Root, nests: &[Id], range: Id) -> bool {
    let is_shared = |&read: &Id| !ir.varies(read, range);
    ir.as_int(ir.extent(range)).is_some_and(|extent| (2..=SHORT_AXIS).contains(&extent))
        && size(ir, &root.ranges) >= 8.0 * PROCESSORS
        && nests.iter().any(|&nest| ir.varies(nest, range) && accesses_inside(ir, nest).iter().any(is_shared))
}

/// Whether one of some reads is what another will be in the next iteration of a loop, as in a stencil.
fn overlaps(ir: &mut Ir, accesses: &[Id], range: Id) -> bool {
    let next = ir.add(range, 1);
    accesses.iter().take(16).any(|&read| {
        let shifted = ir.copy(&[read], &[(range, next)])[0];
        let shifted = ir.simplify(shifted);
        shifted != read && accesses.contains(&shifted)
    })
}
