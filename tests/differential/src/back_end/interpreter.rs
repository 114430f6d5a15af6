//! The interpreter and the GPU simulation, which check each access themselves.

use morok_core::graph::{Assumptions, Function, Known, Stride, VarKind};
use morok_core::interp::{Buffer, Stop};
use morok_core::{Gpu, Outline, Program, Watch, compile, compile_verified};

use super::{buffers, same_bits};
use crate::case::Ending;
use crate::{Case, Counts, Failure, Placed, Random, Setup};

/// The share of compilations, in percent, that run the verifier after each stage. It takes longer than they do.
const VERIFIED: usize = if cfg!(debug_assertions) { 100 } else { 20 };

pub fn run(case: &Case, setup: &Setup, mut function: Function, counts: &mut Counts) -> Result<(), Failure> {
    let (runs, random) = (case.served(setup), Random::new(!setup.seed));
    if runs.is_empty() {
        return Ok(());
    }
    let compile = if random.chance(VERIFIED) { compile_verified } else { compile };
    let is_cpu = setup.target.gpu.is_none();
    // This is how the macro compiles a function on plain arrays.
    function.options.inline = random.chance(10) && is_cpu && !setup.is_strided && case.program.is_small();
    let (guard, alignment) = match setup.target.gpu {
        Some(gpu) if gpu.aligned => (0, Gpu::ALIGNMENT as usize),
        Some(_) => (1, 1),
        None => (0, 1),
    };
    let mut calls: Vec<_> = runs.iter().map(|&run| case.operands(setup, run, guard, alignment)).collect();
    let strides: Vec<Vec<Vec<i64>>> = (calls.iter_mut())
        .map(|operands| buffers(case, operands).into_iter().map(|(buffer, _)| strides(buffer)).collect())
        .collect();
    let assumptions = assume(case, setup, &runs, &strides, &random);
    let (function, targets) = (function.specialised(&assumptions), [setup.target]);
    let mut trace = std::env::var("MOROK_DEBUG").is_ok_and(|what| what == "ir").then(String::new);
    let programs = compile(&function, &targets, trace.as_mut());
    eprint!("{}", trace.unwrap_or_default());
    let failed = |error| Failure::new("compile error", error);
    let program = programs.map_err(failed)?.remove(0);

    let repeated = random.below(runs.len());
    for (at, ((run, mut operands), strides)) in runs.into_iter().zip(calls).zip(strides).enumerate() {
        let assumed = assumptions.strides.iter().zip(&strides).flat_map(|(assumed, strides)| {
            assumed.iter().flatten().zip(strides).filter(|(assumed, _)| **assumed == Stride::Given)
        });
        let vars: Vec<u64> = case
            .expected(run)
            .vars
            .iter()
            .copied()
            .chain(assumed.map(|(_, &stride)| stride as u64))
            .collect();
        let in_pool = |threads: usize| [&vars[..], &[threads as u64]].concat();
        let mut again = operands.clone();
        let ending =
            interpret(case, &program, &mut operands, &in_pool(1)).map_err(|failure| failure.in_run(run))?;
        if at == repeated && (program.uses_pool || random.chance(30)) {
            let (vars, mut outline) = (
                in_pool(1 + random.below(64)),
                Outline::new(&function, &targets, Watch::default()).map_err(failed)?,
            );
            let is_size = |&(var, _): &(usize, u64)| {
                function
                    .vars
                    .get(var)
                    .is_none_or(|var| !matches!(var.kind, VarKind::Scalar | VarKind::Constant))
            };
            if random.chance(70) {
                outline.fold(&Vec::from_iter(vars.iter().copied().enumerate().filter(is_size)));
            } else {
                outline.generalise();
            }
            let later = interpret(case, &outline.finish().map_err(failed)?[0], &mut again, &vars);
            let how = format!("when compiled again, in a pool of {}", vars[vars.len() - 1]);
            later
                .and_then(|later| same_bits((&ending, &operands), (&later, &again), &how))
                .map_err(|failure| failure.in_run(run))?;
            counts.add(format!("{}: calls compiled again", setup.back_end.name()), 1);
        }
        case.judge((setup, run), ending, operands, counts)?;
    }
    Ok(())
}

fn interpret(
    case: &Case,
    program: &Program,
    operands: &mut [Placed],
    vars: &[u64],
) -> Result<Ending, Failure> {
    let (origins, mut buffers): (Vec<usize>, Vec<Buffer>) = (buffers(case, operands).into_iter())
        .map(|(buffer, is_written)| {
            let (origin, bytes) = (buffer.origin * buffer.elem.bytes(), buffer.bytes());
            (origin, if is_written { Buffer::Write(bytes) } else { Buffer::Read(bytes) })
        })
        .unzip();
    match program.interpret_strided(&mut buffers, &origins, vars) {
        Ok(()) => Ok(Ok(())),
        Err(Stop::Fault(fault)) => Ok(Err(case.function.describe(fault))),
        Err(Stop::OutOfMemory) => Err(Failure::new("out of memory", "")),
        Err(Stop::Invalid(why)) => Err(Failure::new("invalid program", why)),
    }
}

/// As the runtime gives them: 0 for an axis that has no second element.
fn strides(buffer: &Placed) -> Vec<i64> {
    buffer
        .shape
        .iter()
        .zip(&buffer.strides)
        .map(|(&size, &stride)| if size > 1 { stride as i64 } else { 0 })
        .collect()
}

/// Some of what holds of all these runs, as a class of the runtime's would assume it. `strides` has those of each
/// run and buffer.
fn assume(
    case: &Case,
    setup: &Setup,
    runs: &[usize],
    strides: &[Vec<Vec<i64>>],
    random: &Random,
) -> Assumptions {
    let is_exact = setup.known_run.is_some();
    let has_hints = random.chance(40);
    let known = |(number, var): (usize, &morok_core::graph::Var)| {
        let mut values = runs.iter().map(|&run| case.expected(run).vars[number] as i64);
        // A GPU trusts a short estimate enough to repeat a row's reduction for each of its elements.
        let greatest = values.clone().max().unwrap_or(0);
        let is_moderate = greatest < 2000;
        match var.kind {
            VarKind::Declared { .. } | VarKind::Usize if is_exact => {
                Known::Exactly(values.next().unwrap_or(0))
            }
            VarKind::Declared { .. } if has_hints && values.all(|value| value % 8 == 0) => {
                Known::Multiple { of: 8, most: i64::MAX, about: 64 }
            }
            VarKind::Declared { .. } if has_hints && greatest % 2 == 1 => {
                Known::Multiple { of: 1, most: (greatest as u64).next_power_of_two() as i64, about: greatest }
            }
            VarKind::Declared { .. } | VarKind::Usize if has_hints && random.chance(60) && is_moderate => {
                Known::About(16)
            }
            _ => Known::Nothing,
        }
    };
    let values = case.function.vars.iter().enumerate().map(known).collect();
    let axes = |buffer: usize| {
        let axis = |(axis, &first): (usize, &i64)| {
            let is_constant = strides.iter().all(|run| run[buffer][axis] == first);
            if is_constant && (is_exact || has_hints) { Stride::Exactly(first) } else { Stride::Given }
        };
        setup.is_strided.then(|| strides[0][buffer].iter().enumerate().map(axis).collect())
    };
    Assumptions { values, strides: (0..strides[0].len()).map(axes).collect(), likely: Vec::new() }
}
