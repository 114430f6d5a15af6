//! Removes the instructions whose results nothing needs, merges loads into their readers, and sets the
//! gate only when it changes.

use super::code::{Code, Inst, Kind, Value, Values};
use super::form::{File, Form};
use super::forms::{MOV, MOVE, SIGN_EXTEND, TO_VECTOR, ZERO_EXTEND};

pub fn tidy(code: &mut Code) {
    remove_unused(code);
    merge_loads(code);
    keep_gates(code);
}

/// Calls `visit` with the instructions that open, leave and close each loop and branch: those that pass it values.
fn constructs(insts: &[Inst], mut visit: impl FnMut(&[usize])) {
    let (mut loops, mut usual_paths) = (Vec::<Vec<usize>>::new(), Vec::new());
    for (at, inst) in insts.iter().enumerate() {
        match inst.kind {
            Kind::Enter(_) => loops.push(vec![at]),
            Kind::Leave(_) => loops.last_mut().expect("it is in a loop").push(at),
            Kind::Again(_) => visit(&[loops.pop().expect("it closes a loop"), vec![at]].concat()),
            Kind::Else => usual_paths.push(at),
            Kind::Join => visit(&[usual_paths.pop().expect("it closes a branch"), at]),
            _ => {}
        }
    }
}

fn remove_unused(code: &mut Code) {
    let (insts, mut sources, mut needed) =
        (&mut code.insts, vec![Values::new(); code.types.len()], Vec::new());
    for (at, inst) in insts.iter().enumerate().filter(|(_, inst)| !inst.prepares()) {
        let is_plain = matches!(inst.kind, Kind::Form(..) | Kind::Double(..) | Kind::Call);
        let prepared = insts[..at].last().filter(|before| before.prepares());
        let reads = is_plain.then_some(inst).into_iter().chain(prepared).flat_map(Inst::reads);
        match inst.results[..] {
            [result] if is_plain => sources[result.0 as usize].extend(reads),
            _ => needed.extend(reads),
        }
    }
    let mut groups = Vec::new();
    constructs(insts, |group| groups.push(group.to_vec()));
    // The values in one position stand or fall together.
    let column = |group: &[usize], position: usize, of: fn(&Inst) -> &Values| -> Values {
        group.iter().filter_map(|&at| of(&insts[at]).get(position).copied()).collect()
    };
    for group in &groups {
        for position in 0..insts[group[0]].args.len() {
            let (args, results) =
                (column(group, position, |inst| &inst.args), column(group, position, |inst| &inst.results));
            results
                .iter()
                .for_each(|result| sources[result.0 as usize].extend(args.iter().chain(&results).copied()));
        }
    }
    let mut is_needed = vec![false; sources.len()];
    while let Some(Value(value)) = needed.pop() {
        if !std::mem::replace(&mut is_needed[value as usize], true) {
            needed.extend(sources[value as usize].iter().copied());
        }
    }
    for group in groups {
        let stays: Vec<bool> =
            insts[group[group.len() - 1]].results.iter().map(|result| is_needed[result.0 as usize]).collect();
        for at in group {
            let Inst { args, results, .. } = &mut insts[at];
            for values in [args, results] {
                let mut stays = stays.iter();
                values.retain(|_| stays.next() == Some(&true));
            }
        }
    }
    let is_unused = |inst: &Inst| {
        matches!(inst.kind, Kind::Form(..) | Kind::Double(..))
            && inst.results.iter().any(|result| !is_needed[result.0 as usize])
    };
    let stays: Vec<bool> =
        (0..insts.len()).map(|at| !is_unused(&insts[at + usize::from(insts[at].prepares())])).collect();
    let mut stays = stays.into_iter();
    insts.retain(|_| stays.next() == Some(true));
}

/// The bytes that an instruction copies from memory to the low end of a register, if that is all that it does.
fn loaded_bytes(inst: &Inst) -> Option<u8> {
    let Kind::Form(form, length, _) = inst.kind else { return None };
    let loads: [&[Form]; 3] = [&TO_VECTOR, &ZERO_EXTEND, &SIGN_EXTEND];
    let is_load = *form == MOV || *form == MOVE || loads.iter().any(|family| family.contains(form));
    (is_load && inst.memory.is_some()).then(|| form.operands()[1].bytes(length))
}

fn merge_loads(code: &mut Code) {
    let mut readers = vec![0u32; code.types.len()];
    code.insts.iter().flat_map(Inst::reads).for_each(|value| readers[value.0 as usize] += 1);
    // Where each value is defined, and the last instruction that a load cannot pass.
    let (mut places, mut barrier) = (vec![0; code.types.len()], 0);
    let (insts, mut is_merged) = (&mut code.insts, Vec::new());
    is_merged.resize(insts.len(), false);
    for at in 0..insts.len() {
        let (before, [inst, ..]) = insts.split_at_mut(at) else { break };
        for _ in 0..2 {
            let Some((argument, bytes)) = inst.foldable() else { break };
            let (value, place) = (inst.args[argument].0 as usize, places[inst.args[argument].0 as usize]);
            let load = &before[place];
            if readers[value] == 1
                && place > barrier
                && loaded_bytes(load).is_some_and(|loaded| bytes <= loaded)
            {
                inst.args.remove(argument);
                (inst.memory, is_merged[place]) = (load.memory, true);
            } else if !inst.commute() {
                break;
            }
        }
        inst.results.iter().for_each(|result| places[result.0 as usize] = at);
        if inst.form().is_none() || inst.results.is_empty() && !inst.prepares() {
            barrier = at;
        }
    }
    let mut is_merged = is_merged.into_iter();
    insts.retain(|_| is_merged.next() == Some(false));
}

fn keep_gates(code: &mut Code) {
    // What last set the gate, here and at the end of each usual path whose other is still open.
    let (mut gate, mut usual_paths, mut has_returned) = (None::<Inst>, Vec::new(), false);
    code.insts.retain(|inst| {
        let was_return = std::mem::replace(&mut has_returned, matches!(inst.kind, Kind::Return(_)));
        match inst.kind {
            Kind::Form(form, ..) if form.operands().first().is_some_and(|first| first.file == File::Mask) => {
                return gate.replace(inst.clone()).is_none_or(|last| last != *inst || inst.memory.is_some());
            }
            Kind::Form(..) | Kind::Double(..) | Kind::If(_) | Kind::Leave(_) => {}
            Kind::Else => usual_paths.push(gate.take()),
            Kind::Join => gate = usual_paths.pop().flatten().filter(|_| was_return),
            Kind::Start | Kind::Call | Kind::Return(_) | Kind::Enter(_) | Kind::Again(_) => gate = None,
        }
        true
    });
}
