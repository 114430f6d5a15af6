//! Moves lanes that lie at known distances by whole vectors and shuffles, which separates and interleaves channels.

use super::lanes::FUEL;
use super::{Lanes, Piece, Splitter};
use crate::access::can_shuffle;
use crate::ir::{DType, Id, Op};
use crate::scalar::{Alu, Elem};

/// The most vectors that pay for one.
const MOST_SOURCES: usize = 4;

impl Splitter<'_> {
    /// The distance of each of some lanes of an `INDEX` from the first, if shuffles could move them.
    fn distances(&self, index: Id, lanes: &[i64]) -> Option<Vec<i64>> {
        let (gate, elem) = (self.ir.gate(index), self.ir[index].dtype.elem());
        let is_masked = self.ir[gate].dtype.lanes > 1;
        // The emitter finds the others for itself, and then picks bytes with no widening.
        let is_wanted = self.width == self.usual
            && can_shuffle(self.target, elem, is_masked)
            && (is_masked || !self.target.is_bare);
        let distances = is_wanted.then(|| self.steps(self.ir[index].src[1], lanes, &mut { FUEL }))??;
        distances.iter().all(|distance| distance.unsigned_abs() < 1 << 20).then_some(distances)
    }

    /// The starts of the vectors that hold some lanes of a load, and the distance of each lane. Without a mask, they go no
    /// further than the lanes do. What lies between those must not be written meanwhile.
    pub(super) fn windows(&self, index: Id, lanes: Lanes) -> Option<(Vec<i64>, Vec<i64>)> {
        let distances = self
            .distances(index, &self.numbers(lanes))
            .filter(|_| !self.written.contains(self.ir.storage(index)))?;
        let (mut sorted, mut starts, width) = (distances.clone(), Vec::new(), i64::from(self.width));
        sorted.sort_unstable();
        let last = sorted[sorted.len() - 1] - (width - 1);
        for &distance in &sorted {
            if starts.last().is_none_or(|&start| distance >= start + width) {
                starts.push(distance.min(last));
            }
        }
        let is_distinct = sorted.windows(2).all(|pair| pair[0] < pair[1]);
        (is_distinct && starts.len() <= MOST_SOURCES.min(self.width as usize / 2 + 1))
            .then_some((starts, distances))
    }

    pub(super) fn load_windows(
        &mut self,
        load: Id,
        lanes: Lanes,
        (starts, distances): (Vec<i64>, Vec<i64>),
    ) -> Option<Id> {
        let (index, dtype, width) =
            (self.ir[load].src[0], self.ir[load].dtype.with_lanes(self.width), i64::from(self.width));
        let [buffer, offset, gate] = self.ir[index].src[..] else { return None };
        let [buffer, offset, gate] = self.need([
            (buffer, Piece::Whole),
            (offset, Piece::Lane(lanes.first)),
            (gate, Piece::Vector(lanes)),
        ])?[..] else {
            return None;
        };
        let window = |start: &i64| {
            let lane = |at: i64| {
                distances.iter().position(|&distance| distance == start + at).map(|lane| (gate, lane as i64))
            };
            let src =
                [buffer, self.ir.add(offset, *start), self.mask_of(&Vec::from_iter((0..width).map(lane)))];
            let place = self.ir.node(Op::Index, self.ir[index].dtype.with_lanes(self.width), &src);
            self.ir.node(Op::Load, dtype, &[place])
        };
        let windows: Vec<Id> = starts.iter().map(window).collect();
        let pick = |&distance: &i64| {
            let at = starts.partition_point(|&start| distance >= start + width);
            (windows[at], distance - starts[at])
        };
        Some(self.gather(&distances.iter().map(pick).collect::<Vec<_>>()))
    }

    /// If the lanes of a store fill whole vectors of memory in another order: each of those, as its distance and its lanes.
    pub(super) fn interleaving(&self, index: Id) -> Option<Vec<(i64, Vec<u32>)>> {
        let count = Some(self.ir[index].dtype.lanes).filter(|_| self.is_whole_vectors(index))?;
        let distances = self.distances(index, &Vec::from_iter(0..i64::from(count)))?;
        let mut lanes = Vec::from_iter(0..count);
        lanes.sort_by_key(|&lane| distances[lane as usize]);
        let vector = |lanes: &[u32]| {
            let (start, mut sources) =
                (distances[lanes[0] as usize], Vec::from_iter(lanes.iter().map(|lane| lane / self.width)));
            sources.sort_unstable();
            sources.dedup();
            let is_whole =
                lanes.iter().zip(start..).all(|(&lane, distance)| distances[lane as usize] == distance);
            (is_whole && sources.len() <= MOST_SOURCES).then(|| (start, lanes.to_vec()))
        };
        lanes.chunks(self.width as usize).map(vector).collect()
    }

    pub(super) fn store_interleaved(
        &mut self,
        [index, value]: [Id; 2],
        vectors: &[(i64, Vec<u32>)],
    ) -> Option<Id> {
        let [buffer, offset, gate] = self.ir[index].src[..] else { return None };
        let [values, gates] =
            [value, gate].map(|id| self.need(self.pieces(value).into_iter().map(|piece| (id, piece))));
        let (place, mut stores) = (self.need([(buffer, Piece::Whole), (offset, Piece::Lane(0))]), Vec::new());
        let (values, gates, place) = (values?, gates?, place?);
        for (start, lanes) in vectors {
            let [values, gates] = [&values, &gates].map(|pieces| {
                Vec::from_iter(
                    lanes
                        .iter()
                        .map(|lane| (pieces[(lane / self.width) as usize], i64::from(lane % self.width))),
                )
            });
            let mask = self.mask_of(&Vec::from_iter(gates.into_iter().map(Some)));
            let src = [place[0], self.ir.add(place[1], *start), mask];
            let src = [
                self.ir.node(Op::Index, self.ir[index].dtype.with_lanes(self.width), &src),
                self.gather(&values),
            ];
            stores.push(self.ir.node(Op::Store, DType::VOID, &src));
        }
        Some(self.ir.group(&stores))
    }

    /// Whether some lanes for an ordinary vector all lie in one vector of a node, which has narrow lanes.
    pub(super) fn is_one_narrow_vector(&self, id: Id, picked: &[i64]) -> bool {
        let count = i64::from(self.width_of(id));
        self.width == self.usual
            && count > i64::from(self.usual)
            && picked.iter().all(|lane| lane / count == picked[0] / count)
    }

    /// Those lanes. Each is shifted out of the 32 bits that it lies in.
    pub(super) fn out_of_narrow_lanes(&mut self, id: Id, picked: &[i64]) -> Option<Id> {
        let (count, dtype) = (self.width_of(id), self.ir[id].dtype.with_lanes(self.usual));
        let vector =
            self.one(id, Piece::Vector(Lanes { first: picked[0] as u32 / count * count, step: 1, count }))?;
        let (each, words) = (i64::from(count / self.usual), DType::value(Elem::I32).with_lanes(self.usual));
        let parts = self.ir.cast(vector, DType::value(if each == 4 { Elem::U8 } else { Elem::I16 }));
        let packed = self.ir.node(Op::Repack, words, &[parts]);
        let moved =
            self.gather(&Vec::from_iter(picked.iter().map(|lane| (packed, lane % i64::from(count) / each))));
        let counts = self.ir.list(&Vec::from_iter(picked.iter().map(|lane| lane % each * (32 / each))));
        let counts = self.ir.node(Op::VConst(counts), words, &[]);
        let low = self.ir.alu(Alu::Shr, &[moved, counts]);
        if !dtype.is_bool() {
            return Some(self.ir.cast(low, dtype));
        }
        let bit = self.ir.with_integer(Alu::And, low, 1);
        Some(self.ir.lt(0, bit))
    }

    /// A mask of these lanes of others, and otherwise off. A gate that is a scalar stays as it is.
    fn mask_of(&mut self, picks: &[Option<(Id, i64)>]) -> Id {
        let (gate, _) = picks.iter().flatten().next().copied().expect("some lane is wanted");
        if self.ir[gate].dtype.lanes == 1 {
            return gate;
        }
        let zeros = self.ir.zero(DType::value(Elem::I32).with_lanes(self.width));
        let number = |(pick, at): (&Option<(Id, i64)>, i64)| {
            pick.map_or((zeros, at), |(mask, lane)| (self.ir.cast(mask, self.ir[zeros].dtype), lane))
        };
        let numbers: Vec<(Id, i64)> = picks.iter().zip(0..).map(number).collect();
        let numbers = self.gather(&numbers);
        self.ir.alu(Alu::Lt, &[zeros, numbers])
    }

    /// A vector of these lanes of others. Each further source takes one shuffle.
    fn gather(&mut self, picks: &[(Id, i64)]) -> Id {
        let (mut picks, width) = (picks.to_vec(), i64::from(self.width));
        loop {
            let a = picks[0].0;
            let b = picks.iter().map(|pick| pick.0).find(|&source| source != a).unwrap_or(a);
            let number = |(&(source, lane), at): (&(Id, i64), i64)| {
                if source == a {
                    lane
                } else if source == b {
                    width + lane
                } else {
                    at
                }
            };
            let list = self.ir.list(&picks.iter().zip(0..).map(number).collect::<Vec<_>>());
            let both = self.ir.node(Op::Shuffle(list), self.ir[a].dtype, &[a, b]);
            picks
                .iter_mut()
                .zip(0..)
                .filter(|(pick, _)| [a, b].contains(&pick.0))
                .for_each(|(pick, at)| *pick = (both, at));
            if picks.iter().all(|pick| pick.0 == both) {
                return both;
            }
        }
    }
}
