//! Splits wide loads and stores: into runs of memory where the offsets allow, else into single lanes.

use super::{Lanes, Piece, Run, Splitter};
use crate::ir::{DType, Id, Op};

/// The 32-bit lanes in 128 bits.
const GROUP: usize = 4;

impl Splitter<'_> {
    /// The place of one vector of a wide `INDEX` whose lanes are consecutive. Its lanes are in the order of memory.
    fn contiguous(&mut self, index: Id, lanes: Lanes, run: Run) -> Option<Id> {
        let [buffer, offset, gate] = self.ir[index].src[..] else { return None };
        let lowest = lanes.first + if run == Run::Forwards { 0 } else { (self.width - 1) * lanes.step };
        let mut src =
            self.need([(buffer, Piece::Whole), (offset, Piece::Lane(lowest)), (gate, Piece::Vector(lanes))])?;
        src[2] = self.in_memory_order(src[2], run);
        Some(self.ir.node(Op::Index, self.ir[index].dtype.with_lanes(self.width), &src))
    }

    fn in_memory_order(&mut self, vector: Id, run: Run) -> Id {
        if run == Run::Forwards || self.ir[vector].dtype.lanes == 1 {
            return vector;
        }
        self.ir.gep(vector, &(0..i64::from(self.width)).rev().collect::<Vec<_>>())
    }

    pub(super) fn load(&mut self, load: Id, lanes: Lanes) -> Option<Id> {
        let (index, dtype) = (self.ir[load].src[0], self.ir[load].dtype.with_lanes(self.width));
        let run = self.run(self.ir[index].src[1], lanes);
        if run != Run::Scattered {
            let place = self.contiguous(index, lanes, run)?;
            let vector = self.ir.node(Op::Load, dtype, &[place]);
            return Some(self.in_memory_order(vector, run));
        }
        if let Some(columns) =
            self.columns(index, lanes).filter(|_| !dtype.is_bool() && self.width == self.usual)
        {
            return self.transposed(load, lanes, &columns);
        }
        if let Some(windows) = self.windows(index, lanes) {
            return self.load_windows(load, lanes, windows);
        }
        if let Some(length) = self.table_length(load) {
            return self.look_up(load, lanes, length);
        }
        let places = self.scalars(index, lanes)?;
        let scalars: Vec<Id> =
            places.iter().map(|&place| self.ir.node(Op::Load, dtype.with_lanes(1), &[place])).collect();
        Some(self.vectorize(&scalars))
    }

    /// If a wide `INDEX` is as many rows as a vector has lanes, and is contiguous down them: the columns that cross
    /// one vector of it.
    fn columns(&self, index: Id, lanes: Lanes) -> Option<Vec<Lanes>> {
        let step =
            Some(self.ir[index].dtype.lanes / self.width).filter(|row| row.is_multiple_of(self.width))?;
        let column = |at: u32| {
            Some(Lanes { first: lanes.first % step + at, step, ..lanes })
                .filter(|&column| self.run(self.ir[index].src[1], column) == Run::Forwards)
        };
        (0..self.width).map(column).collect()
    }

    /// Loads the columns of a square block and transposes them, which gives a vector of every row.
    fn transposed(&mut self, load: Id, lanes: Lanes, columns: &[Lanes]) -> Option<Id> {
        let (index, dtype, width) =
            (self.ir[load].src[0], self.ir[load].dtype.with_lanes(self.width), self.width as usize);
        let places: Vec<Option<Id>> =
            columns.iter().map(|&column| self.contiguous(index, column, Run::Forwards)).collect();
        let mut vectors: Vec<Id> = places
            .into_iter()
            .map(|place| Some(self.ir.node(Op::Load, dtype, &[place?])))
            .collect::<Option<_>>()?;
        // Each round interleaves pairs of vectors. Processors do that within groups of four lanes in one instruction,
        // so the first rounds exchange whole groups, and the last two transpose each.
        for bit in (0..width.ilog2()).rev().map(|bit| 1 << bit) {
            let source = |lane: usize| match bit {
                GROUP.. => (lane & !bit) + if lane & bit == 0 { 0 } else { width },
                _ => lane / GROUP * GROUP + lane % GROUP / 2 + lane % 2 * width,
            };
            let low: Vec<i64> = (0..width).map(|lane| source(lane) as i64).collect();
            let high: Vec<i64> = low.iter().map(|lane| lane + bit.max(GROUP / 2) as i64).collect();
            let shuffles = [self.ir.list(&low), self.ir.list(&high)].map(Op::Shuffle);
            for at in (0..width).filter(|at| at & bit == 0) {
                let pair = [vectors[at], vectors[at + bit]];
                [vectors[at], vectors[at + bit]] =
                    shuffles.map(|shuffle| self.ir.node(shuffle, dtype, &pair));
            }
        }
        let Lanes { first, step, .. } = columns[0];
        for (&vector, row) in vectors.iter().zip(0..) {
            self.built.insert(Piece::Vector(self.starting_at(first + row * step)).key(load), vector);
        }
        Some(vectors[(lanes.first / step) as usize])
    }

    pub(super) fn store(&mut self, src: &[Id]) -> Option<Id> {
        let (place, value, is_memory) = (src[0], src[1], self.ir[src[0]].op == Op::Index);
        if is_memory
            && self.is_whole_vectors(place)
            && self.run(self.ir[place].src[1], self.starting_at(0)) == Run::Scattered
            && let Some(vectors) = self.interleaving(place)
        {
            return self.store_interleaved([place, value], &vectors);
        }
        let mut stores = Vec::new();
        for piece in self.pieces(value) {
            let run = match piece {
                Piece::Vector(lanes) if is_memory => Some((lanes, self.run(self.ir[place].src[1], lanes))),
                _ => None,
            };
            match run {
                Some((lanes, Run::Scattered)) => {
                    for lane in self.numbers(lanes) {
                        stores.push(self.need([place, value].map(|id| (id, Piece::Lane(lane as u32)))));
                    }
                }
                Some((lanes, run)) => {
                    let (place, rest) = (
                        self.contiguous(place, lanes, run),
                        self.need(src[1..].iter().map(|&id| (id, piece))),
                    );
                    stores.push(place.zip(rest).map(|(place, rest)| {
                        [&[place, self.in_memory_order(rest[0], run)], &rest[1..]].concat()
                    }));
                }
                None => stores.push(self.need([(place, piece), (value, piece)])),
            }
        }
        let stores: Vec<Vec<Id>> = stores.into_iter().collect::<Option<_>>()?;
        let stores: Vec<Id> = stores.iter().map(|src| self.ir.node(Op::Store, DType::VOID, src)).collect();
        Some(self.ir.group(&stores))
    }
}
