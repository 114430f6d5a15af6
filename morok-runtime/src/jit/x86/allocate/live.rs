//! How long each value lives, where it is read, and what each loop asks of the registers.

use std::collections::BTreeMap;

use crate::jit::x86::code::{Code, Kind, Value};

/// How many times more often a loop's body is taken to run than what is round it.
const TRIPS: f32 = 8.0;

pub struct Lives {
    /// The instruction that defines each value, and the last that needs it. One that lives through a loop ends after that.
    pub starts: Vec<u32>,
    pub ends: Vec<u32>,
    /// The instructions on the usual path that read each value.
    pub uses: Vec<Vec<u32>>,
    /// The instruction that closes each that opens a loop, or ends a usual path.
    pub closers: Vec<u32>,
    /// Whether each instruction is off the usual path.
    is_rare: Vec<bool>,
}

/// What a loop asks of the registers.
pub struct Demand {
    /// The most general and vector registers that its own values take at once.
    pub pressure: [usize; 2],
    /// The values from outside that it reads, with those that gain most from a register first.
    pub invariants: Vec<Value>,
    pub is_innermost: bool,
}

impl Lives {
    pub fn new(code: &Code) -> Self {
        let (count, mut open) = (code.types.len(), Vec::new());
        let mut closers = vec![0; code.insts.len()];
        for (inst, at) in code.insts.iter().zip(0..) {
            match inst.kind {
                Kind::Enter(_) | Kind::Else => open.push(at),
                Kind::Again(_) | Kind::Join => {
                    closers[open.pop().expect("it closes something") as usize] = at
                }
                _ => {}
            }
        }
        let (mut starts, mut ends, mut uses) = (vec![0; count], vec![0; count], vec![Vec::new(); count]);
        let (mut is_rare, mut rarity) = (Vec::new(), 0);
        for (inst, at) in code.insts.iter().zip(0..) {
            for value in inst.reads().map(|value| value.0 as usize) {
                let outermost = open.iter().find(|&&enter| enter > starts[value]);
                ends[value] = ends[value].max(outermost.map_or(at, |&enter| closers[enter as usize] + 1));
            }
            if rarity == 0 {
                let in_registers =
                    inst.args.iter().copied().chain(inst.memory.iter().flat_map(|memory| memory.registers()));
                in_registers.for_each(|value| uses[value.0 as usize].push(at));
            }
            inst.results
                .iter()
                .for_each(|value| (starts[value.0 as usize], ends[value.0 as usize]) = (at, at));
            is_rare.push(rarity > 0);
            match inst.kind {
                Kind::Enter(_) => open.push(at),
                Kind::Again(_) => _ = open.pop(),
                Kind::Else => rarity += 1,
                Kind::Join => rarity -= 1,
                _ => {}
            }
        }
        Self { starts, ends, uses, closers, is_rare }
    }

    /// Whether nothing needs a value after this instruction.
    pub fn ends_by(&self, value: Value, at: u32) -> bool {
        self.ends[value.0 as usize] <= at
    }

    /// The first use of a value from this instruction on.
    pub fn next_use(&self, value: Value, from: u32) -> Option<u32> {
        let uses = &self.uses[value.0 as usize];
        uses.get(uses.partition_point(|&at| at < from)).copied()
    }

    pub fn demand(&self, code: &Code, enter: u32) -> Demand {
        let span = enter as usize..self.closers[enter as usize] as usize;
        let (mut changes, mut gains) = (vec![[0isize; 2]; span.len() + 1], BTreeMap::<Value, f32>::new());
        let (mut live, mut pressure, mut weight, mut is_innermost) = ([0; 2], [0; 2], 1.0, true);
        for (inst, at) in code.insts[span.clone()].iter().zip(span.clone()) {
            for &result in &inst.results {
                let (file, end) = (usize::from(!code.is_int(result)), self.ends[result.0 as usize] as usize);
                live[file] += 1;
                changes[end.min(span.end) - span.start][file] -= 1;
            }
            live = [0, 1].map(|file| live[file] + changes[at - span.start][file]);
            if self.is_rare[at] && !self.is_rare[span.start] {
                continue;
            }
            pressure = [0, 1].map(|file| pressure[file].max(live[file] as usize));
            let could_be_memory = |argument: usize| {
                let others = usize::from(inst.form().is_some_and(|form| form.commutes));
                inst.foldable().is_some_and(|(last, _)| argument <= last && last - argument <= others)
            };
            let args = inst
                .args
                .iter()
                .enumerate()
                .map(|(at, &value)| (value, if could_be_memory(at) { 0.5 } else { 1.0 }));
            let addresses =
                inst.memory.iter().flat_map(|memory| memory.registers()).map(|value| (value, 1.0));
            for (value, gain) in args.chain(addresses).filter(|_| at > span.start) {
                if self.starts[value.0 as usize] < enter {
                    *gains.entry(value).or_default() += gain * weight;
                }
            }
            match inst.kind {
                Kind::Enter(_) if at > span.start => (weight, is_innermost) = (weight * TRIPS, false),
                Kind::Again(_) => weight /= TRIPS,
                _ => {}
            }
        }
        let mut invariants: Vec<Value> = gains.keys().copied().collect();
        invariants.sort_by(|a, b| gains[b].total_cmp(&gains[a]));
        Demand { pressure, invariants, is_innermost }
    }
}
