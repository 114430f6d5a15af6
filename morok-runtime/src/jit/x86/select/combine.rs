//! Makes whole moves and shuffles of the lanes that stage 14 moves one by one, where they lie at known distances. That
//! separates and interleaves channels, and serves any other short pattern.

use morok_core::ir::{DType, Id, Op};

use super::{Parts, Selector};
use crate::jit::x86::code::{Inst, Memory, Value};
use crate::jit::x86::forms::{PICK_BYTES, VLOGIC};

/// The bytes in which a shuffle of bytes stays.
const GROUP: usize = 16;
/// As the number of a byte, this picks a zero.
pub(super) const ZERO: u64 = 0x80;
/// The most loads that pay for one register of lanes, or for one group.
const MOST_WINDOWS: usize = 4;
/// The most bytes between the elements that are copied together.
const MOST_APART: u32 = 1024;

/// A scalar that has yet to be stored.
pub(super) struct Waiting {
    memory: Memory,
    /// Its vector and its lane there. Or else it has been loaded, and this is the scalar itself.
    vector: Parts,
    dtype: DType,
    lane: usize,
}

fn is_near(a: Memory, b: Memory) -> bool {
    (a.base, a.index) == (b.base, b.index)
}

/// The starts of the fewest windows of this length that have some elements of `bytes` each, and end by `end`.
fn windows(offsets: &[usize], bytes: usize, length: usize, end: usize) -> Vec<usize> {
    let (mut sorted, mut starts) = (offsets.to_vec(), Vec::new());
    sorted.sort_unstable();
    for offset in sorted {
        if starts.last().is_none_or(|&start| offset + bytes > start + length) {
            starts.push(offset.min(end - length));
        }
    }
    starts
}

/// The number of the first of some windows that has an element, and how far into it that is.
fn locate(starts: &[usize], length: usize, offset: usize) -> (usize, usize) {
    let window =
        starts.iter().position(|&start| offset < start + length).expect("the windows have every element");
    (window, offset - starts[window])
}

impl Selector<'_> {
    /// A vector of scalars that have just been loaded. It reads nothing before the first of them or beyond the last.
    pub(super) fn load_together(&mut self, scalars: &[Value], dtype: DType) -> Option<Parts> {
        let place = |&scalar: &Value| {
            let &(memory, stores) = self.loads.get(&(scalar, dtype.elem().bytes()))?;
            let is_fresh = stores.is_none_or(|stores| stores == self.stores);
            (is_fresh && self.depth(scalar) == self.scopes.len() - 1).then_some(memory)
        };
        let places: Vec<Memory> = scalars.iter().map(place).collect::<Option<_>>()?;
        let first = places.iter().copied().min_by_key(|place| place.offset)?;
        places.iter().all(|&place| is_near(place, first) && !dtype.is_bool()).then_some(())?;
        let offsets: Vec<usize> =
            places.iter().map(|place| place.offset.abs_diff(first.offset) as usize).collect();
        let (bytes, width) = (dtype.elem().bytes(), usize::from(self.width));
        if offsets.iter().enumerate().all(|(lane, &offset)| offset == lane * bytes) {
            return Some(self.read(first, dtype));
        }
        let end = offsets.iter().max()? + bytes;
        let part = |offsets: &[usize]| {
            if bytes < 4 || end < width {
                return self.load_in_groups(first, offsets, end, dtype);
            }
            let starts =
                Some(windows(offsets, bytes, width, end)).filter(|starts| starts.len() <= MOST_WINDOWS)?;
            let loaded: Vec<Value> =
                starts.iter().map(|&start| self.read_low(first.plus(start), self.width)).collect();
            let words = offsets.iter().flat_map(|&offset| (offset..offset + bytes).step_by(4));
            let picks: Vec<_> = words
                .map(|word| locate(&starts, width, word))
                .map(|(window, at)| (loaded[window], at / 4))
                .collect();
            Some(self.pick(&picks))
        };
        offsets.chunks(offsets.len() / if bytes == 8 { 2 } else { 1 }).map(part).collect()
    }

    /// One register of such lanes. Each of its groups picks bytes from windows of its own.
    fn load_in_groups(
        &mut self,
        first: Memory,
        offsets: &[usize],
        end: usize,
        dtype: DType,
    ) -> Option<Value> {
        let (bytes, long) = (dtype.elem().bytes(), usize::from(self.lane_bytes(dtype)));
        let length = Some(1 << end.ilog2()).filter(|&length| length >= 4)?.min(GROUP);
        let starts: Vec<Vec<usize>> =
            offsets.chunks(GROUP / long).map(|offsets| windows(offsets, bytes, length, end)).collect();
        let rounds = starts
            .iter()
            .map(Vec::len)
            .max()
            .filter(|&rounds| rounds <= MOST_WINDOWS && 2 * rounds <= GROUP / long)?;
        // A signed element goes to the top of its lane, and is then shifted down.
        let spare = if dtype.elem().is_signed() { long - bytes } else { 0 };
        let mut picked = Vec::new();
        for round in 0..rounds {
            let load = |starts: &Vec<usize>| {
                self.read_low(first.plus(starts[round.min(starts.len() - 1)]), length as u8)
            };
            let groups: Vec<Value> = starts.iter().map(load).collect();
            let numbers = self.filled(self.width, 1, |at| {
                let (window, start) = locate(&starts[at / GROUP], length, offsets[at / long]);
                let byte = (at % long).checked_sub(spare).filter(|&byte| byte < bytes && window == round);
                byte.map_or(ZERO, |byte| (start + byte) as u64)
            });
            let whole = self.join_groups(groups, 1)[0];
            picked.push(self.apply(&PICK_BYTES, &[whole, numbers]));
        }
        let lanes = picked.into_iter().reduce(|a, b| self.apply(&VLOGIC[1], &[a, b]))?;
        Some(self.shift(2, long as u8, lanes, 8 * spare as u32))
    }

    /// Puts off the store of a scalar, if that is a lane of a vector or a copy. Says whether it has.
    pub(super) fn wait_to_store(&mut self, memory: Memory, scalar: Id) -> bool {
        let (source, lane) = match self.ir[scalar].op {
            _ if self.ir[scalar].dtype.is_bool() || self.ir[scalar].dtype.lanes > 1 => return false,
            Op::Gep(list) => (self.ir[scalar].src[0], self.ir.values(list)[0] as usize),
            _ => (scalar, 0),
        };
        let (vector, dtype) = (self.parts(source), self.ir[source].dtype);
        let origin = |vector: &Parts| {
            let load = self.loads.get(&(vector[0], dtype.elem().bytes()));
            load.filter(|load| load.1.is_none()).map(|load| load.0)
        };
        // Until they are stored, copies take up registers. That pays only if they can be loaded together.
        let is_close = |a: Memory, b: Memory| is_near(a, b) && a.offset.abs_diff(b.offset) <= MOST_APART;
        let differs = |other: &Waiting| {
            let are_apart = origin(&other.vector).zip(origin(&vector)).is_some_and(|(a, b)| !is_close(a, b));
            !is_near(other.memory, memory) || other.dtype != dtype || other.memory == memory || are_apart
        };
        if dtype.lanes == 1 && origin(&vector).is_none() {
            return false;
        } else if self.waiting.iter().any(differs) {
            self.store_waiting();
        }
        self.waiting.push(Waiting { memory, vector, dtype, lane });
        true
    }

    /// Stores the lanes that have been put off, neighbours together.
    pub(super) fn store_waiting(&mut self) {
        let mut all = std::mem::take(&mut self.waiting);
        all.sort_by_key(|waiting| waiting.memory.offset);
        for mut run in all.chunk_by(|a, b| a.memory.plus(a.dtype.elem().bytes()) == b.memory) {
            while let [first, ..] = run {
                let bytes = first.dtype.elem().bytes();
                if first.dtype.lanes == 1 {
                    run = &run[self.copy_together(run)..];
                    continue;
                }
                let widest = if bytes >= 4 { usize::from(self.width) } else { GROUP };
                let fits = |&length: &usize| length <= run.len() * bytes && length >= 4 * bytes;
                let length = [widest, GROUP, 8].into_iter().find(fits).unwrap_or(bytes);
                let piece;
                (piece, run) = run.split_at(length / bytes);
                let value = self.side_by_side(piece);
                self.write_low(first.memory, value, length as u8);
            }
        }
    }

    /// Stores the first few of some neighbours that have been loaded, and gives their number.
    fn copy_together(&mut self, run: &[Waiting]) -> usize {
        let Waiting { memory, dtype, .. } = run[0];
        let lanes = usize::from(self.width) / dtype.elem().bytes().min(4);
        let scalars: Option<Vec<Value>> =
            run.get(..lanes).map(|run| run.iter().map(|waiting| waiting.vector[0]).collect());
        let whole = dtype.with_lanes(lanes as u32);
        let (value, dtype) = match scalars.and_then(|scalars| self.load_together(&scalars, whole)) {
            Some(vector) => (vector, whole),
            None => (run[0].vector.clone(), dtype),
        };
        self.write(memory, &value, dtype);
        dtype.lanes as usize
    }

    /// A register that starts with some lanes, as they are in memory.
    fn side_by_side(&mut self, lanes: &[Waiting]) -> Value {
        let (dtype, width) = (lanes[0].dtype, usize::from(self.width));
        let (bytes, each) = (dtype.elem().bytes(), dtype.lanes as usize / self.count(dtype));
        if let [only] = lanes {
            return self.lane_of(&only.vector, dtype, only.lane);
        }
        let mut picks = Vec::new();
        for waiting in lanes {
            let (packed, start) =
                (self.pack(waiting.vector[waiting.lane / each], dtype), waiting.lane % each * bytes);
            picks.extend((start..start + bytes).map(|byte| (packed, byte)));
        }
        if picks.len() == width {
            return self.pick(
                &picks.iter().step_by(4).map(|&(source, byte)| (source, byte / 4)).collect::<Vec<_>>(),
            );
        }
        let mut groups: Vec<_> = picks.iter().map(|&(source, byte)| (source, byte / GROUP)).collect();
        groups.sort_unstable();
        groups.dedup();
        let from = |group: (Value, usize)| {
            let own = |at: usize| picks.get(at).filter(|&&(source, byte)| (source, byte / GROUP) == group);
            let numbers = self.filled(16, 1, |at| own(at).map_or(ZERO, |pick| (pick.1 % GROUP) as u64));
            let source = self.group(group.0, group.1);
            self.pure(Inst::new(&PICK_BYTES, 16, &[source, numbers]))
        };
        let picked: Vec<Value> = groups.into_iter().map(from).collect();
        picked
            .into_iter()
            .reduce(|a, b| self.pure(Inst::new(&VLOGIC[1], 16, &[a, b])))
            .expect("there are lanes")
    }
}
