//! IR in, one stage, IR out.
//!
//! A file `files/NN_name.ir` tests stage `NN` for SSE2, and `files/gpu_NN_name.ir` for the GPU that it names.
//! It holds the input, a line `; expect`, and the output.
//! Before the input, `; target avx2`, `; fast_math` and `; action …` set the stage's context. Run with
//! `MOROK_BLESS=1` to write the outputs anew, and read the diff.

use std::fs;
use std::path::Path;

use morok_core::Kernel;
use morok_core::ir::{Ir, parse, verify};
use morok_core::optimise::Action;
use morok_core::optimise::Plan;
use morok_core::stages::STAGES;
use morok_core::{Gpu, Target};

const EXPECT: &str = "; expect\n";

fn add_action(ir: &mut Ir, plan: &mut Plan, words: &[&str]) {
    let number = |at: usize| words[at].parse::<u32>().expect("an action takes numbers");
    let mut size = |at: usize| ir.int(number(at).into());
    let axis = number(1);
    let action = match words[0] {
        "tile" => Action::Tile { axis, size: size(2), outer: number(3) },
        "compensate" => Action::Compensate(vec![axis]),
        "swap" => Action::Swap(axis, number(2)),
        "lift" => Action::Lift { axis, over: vec![(number(2), number(3))] },
        "thread" => Action::Thread { axis, extent: size(2), chunk: size(3) },
        "mask" | "repeat" => Action::PadTo { axis, multiple: number(2), repeat: words[0] == "repeat" },
        "lanes" | "rows" => {
            Action::Widen { axis, factor: number(2), vector: words[0] == "lanes", inner: number(3) }
        }
        "stage" => Action::Stage { along: axis, across: number(2), block: 4 },
        "stage_rows" => Action::StageRows { along: axis, width: 4 },
        "stream" => Action::Stream { along: axis, when: ir.bool(true) },
        other => panic!("no action is called `{other}`"),
    };
    plan.actions.push(action);
}

/// The listing after the stage, and whether its verifier refuses the input.
fn run(number: usize, input: &str) -> Result<(String, bool), String> {
    let (mut ir, mut target) = (Ir::default(), Target::SSE2);
    let mut plan = Plan { labels: vec![String::new(); if number > 5 { 20 } else { 0 }], ..Plan::default() };
    for line in input.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [";", "target", "avx2"] => target = Target::AVX2,
            [";", "target", "sm_60"] => target = Target::cuda(Gpu::SM60),
            [";", "target", "sm_80"] => target = Target::cuda(Gpu::SM80),
            [";", "fast_math"] => ir.options.fast_math = true,
            [";", "action", ref words @ ..] => add_action(&mut ir, &mut plan, words),
            _ => {}
        }
    }
    let order = parse::listing(&mut ir, input)?;
    let sink = *order.last().ok_or("the file has no IR")?;
    verify::graph(&ir, sink)
        .map_err(|violation| format!("in the input, {}", verify::describe(&ir, violation)))?;
    let mut kernel =
        Kernel { plan, order: if number == 22 { order } else { Vec::new() }, ..Kernel::new(&mut ir, sink) };
    let (stage, before) = (&STAGES[number - 1], kernel.listing(&ir));
    let is_refused = stage.verify(&mut ir, &kernel, &target).is_err();
    (stage.run)(&mut ir, &mut kernel, &target);
    stage.verify(&mut ir, &kernel, &target)?;
    let after = kernel.listing(&ir);
    let is_unchanged = input.lines().any(|line| line == "; unchanged");
    if (after == before) == is_unchanged {
        Ok((after, is_refused))
    } else {
        Err(format!("whether the stage changes anything is not as the file says:\n{after}"))
    }
}

#[test]
fn every_stage_does_what_its_files_say() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stages/files");
    let (mut failures, mut untested): (_, Vec<usize>) = (Vec::new(), (1..=STAGES.len()).collect());
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let (name, text) = (
            path.file_name().unwrap().to_str().unwrap(),
            fs::read_to_string(&path).unwrap().replace("\r\n", "\n"),
        );
        let number: usize = name.trim_start_matches("gpu_")[..2]
            .parse()
            .expect("a file's name starts with the number of its stage");
        let (input, expected) = text.split_once(EXPECT).unwrap_or((&text, ""));
        let outcome = run(number, input);
        untested.retain(|&other| other != number || !matches!(outcome, Ok((_, true))));
        match outcome.map(|(output, _)| output) {
            Ok(output) if output == expected => {}
            Ok(output) if std::env::var_os("MOROK_BLESS").is_some() => {
                fs::write(&path, [input, EXPECT, &output].concat()).unwrap()
            }
            Ok(output) => failures.push(format!("{name}: expected\n{expected}but got\n{output}")),
            Err(error) => failures.push(format!("{name}: {error}")),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    // What stage 7 promises is true before it too, since only it makes lanes.
    assert_eq!(untested, [7], "each stage needs a file whose input breaks what the stage promises");
}
