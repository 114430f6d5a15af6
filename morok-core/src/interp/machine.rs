//! Steps through one kernel's linear form.

use super::Stop;
use super::memory::{Array, Memory};
use crate::graph::Fault;
use crate::ir::{Id, IdMap, Ir, Op, print};
use crate::scalar::{Elem, Scalar};

/// Where a node's lanes are among the machine's values.
#[derive(Clone, Copy, Default)]
struct Slot {
    first: usize,
    /// 1, or 0 for a scalar, which stands for all the lanes of its reader.
    step: usize,
}

/// A node, with what it needs looked up.
struct Instruction {
    id: Id,
    op: Op,
    lanes: usize,
    own: Slot,
    src: Box<[Slot]>,
    /// The instruction that opens or closes its block, or for an `EXIT` closes its loop.
    partner: usize,
    access: Option<Access>,
}

/// The place of a load or store.
#[derive(Clone, Copy)]
enum Access {
    Register(Slot),
    Memory { storage: Id, offset: Slot, gate: Slot },
}

pub(super) struct Machine<'a> {
    ir: &'a Ir,
    vars: &'a [u64],
    slots: IdMap<Slot>,
    code: Box<[Instruction]>,
    values: Box<[Scalar]>,
}

impl<'a> Machine<'a> {
    pub fn new(ir: &'a Ir, order: &[Id], vars: &'a [u64]) -> Self {
        let (mut slots, mut values) = (IdMap::<Slot>::default(), Vec::new());
        let mut slot = |id: Id| {
            slots.get(id).unwrap_or_else(|| {
                let (dtype, bits) = (ir[id].dtype, if let Op::Const(bits) = ir[id].op { bits } else { 0 });
                let slot = Slot { first: values.len(), step: usize::from(dtype.lanes > 1) };
                values.resize(slot.first + dtype.lanes as usize, Scalar { elem: dtype.elem(), bits });
                slots.insert(id, slot);
                slot
            })
        };
        let (mut code, mut open) = (Vec::<Instruction>::new(), Vec::new());
        for &id in order.iter().filter(|&&id| {
            !matches!(ir[id].op, Op::Index | Op::Prefetch | Op::After | Op::Barrier | Op::Group | Op::Sink)
        }) {
            let (node, at) = (&ir[id], code.len());
            let place = node.src.first().copied().filter(|_| matches!(node.op, Op::Load | Op::Store));
            let access = place.map(|place| match ir[place].op {
                Op::Index => Access::Memory {
                    storage: ir.storage(place),
                    offset: slot(ir[place].src[1]),
                    gate: slot(ir.gate(place)),
                },
                _ => Access::Register(slot(ir.storage(place))),
            });
            let partner = match node.op {
                Op::End | Op::EndIf => open.pop().inspect(|&opener: &usize| code[opener].partner = at),
                _ => open.last().copied(),
            };
            if let Op::Range { .. } | Op::If(_) = node.op {
                open.push(at);
            }
            let lanes = ir[place.or(node.src.first().copied().filter(|_| node.op == Op::Exit)).unwrap_or(id)]
                .dtype
                .lanes as usize;
            let (own, src) = (slot(id), node.src.iter().map(|&source| slot(source)).collect());
            code.push(Instruction {
                id,
                op: node.op,
                lanes,
                own,
                src,
                partner: partner.unwrap_or(0),
                access,
            });
        }
        Self { ir, vars, slots, code: code.into(), values: values.into() }
    }

    #[inline(always)]
    fn lane(&self, slot: Slot, lane: usize) -> Scalar {
        self.values[slot.first + slot.step * lane]
    }

    fn failing_lane(&self, check: &Instruction) -> Option<usize> {
        (0..check.lanes).find(|&lane| self.lane(check.src[1], lane).bits == 0)
    }

    /// Runs one task, and gives the fault that stopped it, if one did.
    pub fn run(&mut self, task: i64, memory: &mut Memory) -> Result<Option<Fault>, Stop> {
        let mut at = 0;
        while at < self.code.len() {
            let step = &self.code[at];
            let own = step.own.first;
            match step.op {
                Op::Range { .. } => {
                    self.values[own].bits = 0;
                    at = if self.lane(step.src[0], 0).as_int() > 0 { at } else { step.partner };
                }
                Op::End => {
                    let range = &self.code[step.partner];
                    self.values[range.own.first].bits += 1;
                    at = if self.lane(range.own, 0).as_int() < self.lane(range.src[0], 0).as_int() {
                        step.partner
                    } else {
                        at
                    };
                }
                Op::If(_) if self.lane(step.src[0], 0).bits == 0 => at = step.partner,
                Op::Exit if (0..step.lanes).all(|lane| self.lane(step.src[0], lane).bits == 0) => {
                    at = self.code[step.partner].partner
                }
                Op::Check(number) if self.failing_lane(step).is_some() => {
                    let lane = self.failing_lane(step).unwrap_or(0);
                    let bits = |at: usize| step.src.get(2 + at).map_or(0, |&slot| self.lane(slot, lane).bits);
                    return Ok(Some(Fault { number: number as usize, shown: std::array::from_fn(bits) }));
                }
                Op::If(_) | Op::EndIf | Op::Exit | Op::Global(_) | Op::Local | Op::Table(_) | Op::Reg(_) => {}
                Op::Special => self.values[own].bits = task as u64,
                Op::Var(var, _) => {
                    self.values[own] =
                        Scalar::from_bits(self.values[own].elem, self.ir.variable(var, self.vars))
                }
                Op::Load | Op::Store => {
                    let id = step.id;
                    self.access(at, memory).ok_or_else(|| {
                        self.invalid(id, "an access is out of bounds, or reads what was never written")
                    })?;
                }
                _ => {
                    let mut lane = 0;
                    while lane < step.lanes {
                        let value = self.compute(step, lane, self.values[own].elem);
                        self.values[own + lane] = value
                            .ok_or_else(|| self.invalid(step.id, "an operation is not of the linear form"))?;
                        lane += 1;
                    }
                }
            }
            at += 1;
        }
        Ok(None)
    }

    fn invalid(&self, id: Id, what: &str) -> Stop {
        Stop::Invalid(format!("{what}: {}", print::operation(self.ir, id)))
    }

    fn compute(&self, step: &Instruction, lane: usize, elem: Elem) -> Option<Scalar> {
        let of = |at: usize| self.lane(step.src[at], lane);
        Some(match (step.op, step.src.len()) {
            (Op::Alu(alu), 1) => alu.apply(&[of(0)]),
            (Op::Alu(alu), 2) => alu.apply(&[of(0), of(1)]),
            (Op::Alu(alu), _) => alu.apply(&[of(0), of(1), of(2)]),
            (Op::Cast, _) => of(0).cast(elem),
            (Op::Bitcast, _) => of(0).bitcast(elem),
            (Op::Repack, _) => {
                let bits = of(0).elem.bits();
                let parts = (32 / bits) as usize;
                let part = |at: usize| {
                    (self.lane(step.src[0], lane * parts + at).bits & ((1 << bits) - 1))
                        << (bits as usize * at)
                };
                Scalar::from_bits(elem, (0..parts).map(part).sum())
            }
            (Op::Lookup, _) => self.lane(step.src[1], of(0).bits as usize % step.lanes),
            (Op::Splat | Op::Check(_), _) => of(0),
            (Op::Vectorize, _) => of(lane),
            (Op::Gep(list), _) => self.lane(step.src[0], self.ir.values(list)[lane] as usize),
            (Op::Shuffle(list), _) => {
                let picked = self.ir.values(list)[lane] as usize;
                self.lane(*step.src.get(picked / step.lanes)?, picked % step.lanes)
            }
            (Op::Patch(alu), sources) if of(0).bits != 0 => {
                alu.apply(&(2..sources).map(of).collect::<Vec<_>>())
            }
            (Op::Patch(_), _) => of(1),
            _ => return None,
        })
    }

    /// The value of an integer that has been computed.
    fn int(&self, id: Id) -> Option<i64> {
        self.ir.as_int(id).or_else(|| Some(self.lane(self.slots.get(id)?, 0).bits as i64))
    }

    /// Where the elements of a `GLOBAL` or a `LOCAL` are.
    fn array(&self, storage: Id, memory: &Memory) -> Option<Array> {
        let (node, elem) = (&self.ir[storage], self.ir[storage].dtype.elem());
        match node.op {
            Op::Global(buffer) => {
                let origin = memory.origins.get(buffer as usize).map_or(0, |&origin| origin as i64);
                Some(Array { buffer: Some(buffer as usize), elem, origin, len: 0 })
            }
            Op::Local => Some(Array {
                buffer: None,
                elem,
                origin: self.int(node.src[1])?,
                len: self.int(node.src[0])?,
            }),
            _ => None,
        }
    }

    fn read(&self, storage: Id, element: i64, memory: &mut Memory) -> Option<Scalar> {
        let elem = self.ir[storage].dtype.elem();
        if let Op::Table(list) = self.ir[storage].op {
            return Some(Scalar {
                elem,
                bits: *self.ir.values(list).get(usize::try_from(element).ok()?)? as u64,
            });
        }
        let array = self.array(storage, memory)?;
        memory.storage(array)?.read(array.byte(element)?, elem)
    }

    fn write(&self, storage: Id, element: i64, value: Scalar, memory: &mut Memory) -> Option<()> {
        let array = self.array(storage, memory)?;
        memory.storage(array)?.write(array.byte(element)?, value)
    }

    fn access(&mut self, at: usize, memory: &mut Memory) -> Option<()> {
        let step = &self.code[at];
        let is_load = matches!(step.op, Op::Load);
        let value = if is_load { step.own } else { step.src[1] }.first;
        let (storage, offset, gate) = match step.access? {
            Access::Register(register) => {
                let (from, to) = if is_load { (register.first, value) } else { (value, register.first) };
                self.values.copy_within(from..from + step.lanes, to);
                return Some(());
            }
            Access::Memory { storage, offset, gate } => (storage, self.lane(offset, 0).bits as i64, gate),
        };
        for lane in 0..step.lanes {
            let (element, is_open) = (offset.wrapping_add(lane as i64), self.lane(gate, lane).bits != 0);
            if is_load {
                self.values[value + lane] = if is_open {
                    self.read(storage, element, memory)?
                } else {
                    self.lane(*step.src.get(1)?, lane)
                };
            } else if is_open || gate.step == 0 {
                // As in compiled code, only its `IF` holds back a store that has a scalar gate.
                self.write(storage, element, self.values[value + lane], memory)?;
            }
        }
        Some(())
    }
}
