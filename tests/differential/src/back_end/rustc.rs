//! The macro and rustc: the text of a crate that holds a batch of programs, and what that crate calls to judge them.

use std::fmt::Write;

use morok::Error;

use crate::case::without_panic;
use crate::program::Passing;
use crate::source::Spelling;
use crate::value::{RUNS, Value, list, tuple};
use crate::{BackEnd, Case, Counts, Failure, Placed, Program, Random, Setup};

/// Calls one kernel on its [operands](Case::operands).
pub type Call = fn(&mut [Placed]) -> Result<(), Error>;

/// How a program is written and called.
struct Style {
    setup: Setup,
    spelling: Spelling,
    /// Whether the function returns no `Result`, and panics instead.
    is_plain: bool,
    is_aot: bool,
    /// Whether its code is that for an architecture with no vectors of ours.
    is_portable: bool,
    calls_into: bool,
}

impl Style {
    fn new(case: &Case) -> Self {
        let (program, mut setup) = (case.program, Setup::new(case.program.seed, BackEnd::Rustc));
        let random = Random::new(!setup.seed);
        let (is_aot, is_portable, calls_into) = (random.chance(50), random.chance(12), random.chance(50));
        let run = setup.known_run.and(case.served(&setup).first().copied());
        let has_tensors = program.params.iter().any(|param| param.passing == Passing::Tensor);
        let has_rank_0 = program
            .params
            .iter()
            .any(|param| param.passing == Passing::Tensor && param.value.shape.is_empty());
        let spelling = match (run, random.below(10)) {
            (None, _) => Spelling::Declared,
            (Some(run), 0..4) if program.is_small() && !has_rank_0 => Spelling::Arrays(run),
            (Some(run), 0..8) if has_tensors => Spelling::ConstGenerics(run),
            (Some(run), _) => Spelling::Constants(run),
        };
        // Without tensors, a function is plain unless a `usize` parameter is one of its sizes.
        let is_scalar = !has_tensors && program.outputs.iter().all(|output| output.shape.is_empty());
        let spelling = match (spelling, case.served(&setup).first()) {
            (_, Some(&run)) if is_scalar => Spelling::Arrays(run),
            (spelling, _) => spelling,
        };
        let is_plain = matches!(spelling, Spelling::Arrays(_));
        (setup.known_run, setup.is_strided) = (spelling.run(), setup.is_strided && !is_plain);
        Self { setup, spelling, is_plain, is_aot, is_portable, calls_into }
    }
}

/// The items of a crate: a module for each program, and `CALLS`, which has the seed and the [`Call`] of each.
pub fn batch(programs: &[Program]) -> Result<String, Failure> {
    let mut text = "use morok_differential::back_end::rustc::Call;\n".to_owned();
    let mut calls = String::new();
    for program in programs {
        text += &module(&Case::new(program, &mut Counts::default())?);
        let _ = writeln!(calls, "    ({}, {}::call),", program.seed, program.name());
    }
    Ok(format!("{text}\nconst CALLS: &[(u64, Call)] = &[\n{calls}];\n"))
}

fn module(case: &Case) -> String {
    let (program, style) = (case.program, Style::new(case));
    let mut options = case.configured(&style.setup).options;
    options.aot = style.is_aot && !style.is_plain;
    let source = program.source(&options, style.spelling);
    let block = match style.is_portable {
        true => format!("morok::__private::for_other! {{ ::morok_differential::morok {{\n{source}}} }}"),
        false => format!("morok::kernel! {{\n{source}}}"),
    };
    let (name, constants) = (program.name(), program.outside_constants(style.spelling));
    format!(
        "\nmod {name} {{\n#[allow(unused_imports)]\nuse morok_differential::{{Placed, morok::{{self, bf16, f16}}}};\n{constants}{block}\n\
         pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {{\n{}    Ok(())\n}}\n}}\n",
        call(program, &style)
    )
}

/// The statements that call the kernel, and leave its results in the operands.
fn call(program: &Program, style: &Style) -> String {
    let is_tensor = |value: &Value| !value.shape.is_empty() && !style.is_plain;
    let (mut names, mut arguments) = (Vec::new(), Vec::new());
    for param in &program.params {
        let value = &param.value;
        names.push(value.text.clone());
        arguments.push(match (param.passing, param.written.is_some()) {
            (Passing::Scalar, _) => format!("*{value}.plain()"),
            _ if style.is_plain => format!("{value}.plain()"),
            (_, true) => format!("&mut {value}.view_mut::<{}>()", value.elem),
            (_, false) => format!("&{value}.view::<{}>()", value.elem),
        });
    }
    for size in program.passed_sizes() {
        let name = size.text.to_lowercase();
        names.push(if style.spelling == Spelling::Declared { name.clone() } else { "_".into() });
        arguments.extend(
            (style.spelling == Spelling::Declared).then(|| format!("*{name}.plain::<i64>() as usize")),
        );
    }
    names.extend(program.outputs.iter().map(|output| format!("to_{output}")));
    let generics = match style.spelling {
        Spelling::ConstGenerics(run) if !program.sizes.is_empty() => {
            format!("::<{}, _>", list(program.sizes.iter().map(|size| size.values[run])))
        }
        _ => String::new(),
    };

    let (name, arguments, check) = (program.name(), list(arguments), if style.is_plain { "" } else { "?" });
    let mut text = format!("    let [{}] = operands else {{ unreachable!() }};\n", list(names));
    if program.outputs.is_empty() {
        let _ = writeln!(text, "    {name}{generics}({arguments}){check};");
    } else if style.calls_into {
        let places = tuple(program.outputs.iter().map(|output| match is_tensor(output) {
            true => format!("&mut to_{output}.view_mut::<{}>()", output.elem),
            false => format!("to_{output}.plain()"),
        }));
        let _ = writeln!(text, "    {name}::into{generics}({places}, {arguments}){check};");
    } else {
        let _ = writeln!(text, "    let {} = {name}{generics}({arguments}){check};", tuple(&program.outputs));
        for output in &program.outputs {
            let _ = match is_tensor(output) {
                true => writeln!(text, "    to_{output}.store({output});"),
                false => writeln!(text, "    *to_{output}.plain() = {output};"),
            };
        }
    }
    text
}

/// Judges each run of a program that its compiled kernel serves, and those that it must refuse.
pub fn check(program: &Program, call: Call) -> Result<Counts, Failure> {
    let mut counts = Counts::default();
    let case = Case::new(program, &mut counts)?;
    let Style { setup, spelling, is_plain, is_portable, .. } = Style::new(&case);
    if is_portable && std::env::var_os("MOROK_ISA").is_some() {
        return Ok(counts);
    }
    counts.add(format!("rustc: programs with {}", spelling.name()), 1);
    let runs = if spelling == Spelling::Declared { (0..RUNS).collect() } else { case.served(&setup) };
    case.attempt(&setup, |_| {
        runs.into_iter().try_for_each(|run| {
            let mut operands = case.operands(&setup, run, 64 + setup.seed as usize % 3, 1);
            let ending = match without_panic(|| Ok(call(&mut operands))) {
                Err(panic) if is_plain => Err(panic.detail),
                ending => ending?.map_err(|error| error.to_string()),
            };
            case.judge((&setup, run), ending, operands, &mut counts)
        })
    })?;
    Ok(counts)
}
