//! Strings in format 1, and what they mean. Add to this file, but change nothing in it.

use morok::{Error, Tensor, kernel};
use morok_core::ir::evaluate;
use morok_core::optimise::Action;
use morok_core::tuning::{Knob, Tuning};
use morok_core::{Program, Target, compile_verified, syntax};

/// Each setting with its knob, at its least and greatest values.
const SETTINGS: [(Knob, [(&str, u32); 2]); 17] = [
    (Knob::Fuse, [("fuse=off", 0), ("fuse=on", 1)]),
    (Knob::Streams, [("streams=2", 2), ("streams=256", 256)]),
    (Knob::Keep, [("keep=off", 0), ("keep=on", 1)]),
    (Knob::Chain, [("chain=4", 4), ("chain=1024", 1024)]),
    (Knob::TileRows, [("tile_rows=1", 1), ("tile_rows=16", 16)]),
    (Knob::TileVectors, [("tile_vectors=1", 1), ("tile_vectors=4", 4)]),
    (Knob::Depth, [("depth=8", 8), ("depth=512", 512)]),
    (Knob::BlockRows, [("block_rows=8", 8), ("block_rows=4096", 4096)]),
    (Knob::BlockColumns, [("block_columns=16", 16), ("block_columns=4096", 4096)]),
    (Knob::Pack, [("pack=off", 0), ("pack=on", 1)]),
    (Knob::Vectors, [("vectors=1", 1), ("vectors=8", 8)]),
    (Knob::Rows, [("rows=1", 1), ("rows=8", 8)]),
    (Knob::Task, [("task=1", 1), ("task=1048576", 1 << 20)]),
    (Knob::Bypass, [("bypass=off", 0), ("bypass=on", 1)]),
    (Knob::Reshape, [("reshape=off", 0), ("reshape=on", 1)]),
    (Knob::Candidate, [("candidate=0", 0), ("candidate=15", 15)]),
    (Knob::Nest, [("nest=0", 0), ("nest=1048576", 1 << 20)]),
];

#[test]
fn every_setting_keeps_its_name_and_its_values() {
    for (knob, ends) in SETTINGS {
        for (setting, value) in ends {
            let text = format!("v1 {setting}");
            let tuning: Tuning = text.parse().unwrap();
            assert_eq!(tuning.settings().collect::<Vec<_>>(), [(knob, value)]);
            assert_eq!(tuning.to_string(), text);
        }
    }
}

#[test]
fn the_manual_has_every_setting_with_its_values() {
    for knob in Knob::ALL {
        let values = match knob.legal().into_inner() {
            (0, 1) => "`on`, `off`".to_owned(),
            (least, most) => format!("{least} to {most}"),
        };
        let row = format!("| `{}` | {values} |", knob.name());
        assert!(include_str!("../../docs/tuning.md").contains(&row), "{row}");
    }
}

const SIGNATURE: &str = "fn f(a: &Tensor<f32, 512, 512>, b: &Tensor<f32, 512, 512>)";

#[test]
fn every_form_of_contraction_takes_the_settings_for_one() {
    for body in [
        "a.matmul(b)",
        "einsum(\"ik,jk->ij\", a, b)",
        "tensor(|i, j| min(|k| a[[i, k]] + b[[k, j]]))",
        "(a.unsqueeze(2) * b).sum_axis(1)",
        "tensor([512], |i| argmin(|j| sum(|k| (a[[i, k]] - b[[j, k]]).abs())) as f32).broadcast([512, 512])",
    ] {
        let schedule = "v1 chain=8 tile_rows=2 tile_vectors=1 depth=8 block_rows=8 block_columns=16 pack=on";
        let source =
            format!("#[morok(schedule = {schedule:?})] {SIGNATURE} -> Tensor<f32, 512, 512> {{ {body} }}");
        assert_eq!(syntax::check_source(&source).err(), None, "{body}");
    }
}

/// The plan for AVX2 of a function of two matrices.
fn plan(schedule: &str, rest: &str) -> String {
    let function =
        syntax::check_source(&format!("#[morok(schedule = {schedule:?})] {SIGNATURE} {rest}")).unwrap();
    compile_verified(&function[0], &[Target::AVX2], None).unwrap()[0].plan(&[]).text
}

#[test]
fn settings_do_what_they_say() {
    const PRODUCT: &str = "-> Tensor<f32, 512, 512> { a.matmul(b) }";
    const SUM: &str = "-> Tensor<f32, 512, 512> { (a + b).exp() }";
    const PAIR: &str = "-> (Tensor<f32, 512, 512>, Tensor<f32, 512, 512>) { (a + b, a - b) }";
    for (function, words, with, without) in [
        (PRODUCT, "tiles of 3×24", "v1 tile_rows=3 tile_vectors=3", "v1 tile_rows=3 tile_vectors=2"),
        (PRODUCT, "packed", "v1 pack=on", "v1 pack=off"),
        (SUM, "24 at a time", "v1 vectors=3", "v1 vectors=1"),
        (SUM, "past the caches", "v1 bypass=on", "v1 bypass=off"),
        (SUM, "shared by the pool", "v1 task=16", "v1 task=1048576"),
        (PAIR, "kernel 1", "v1 fuse=off", "v1 fuse=on"),
    ] {
        let (with, without) = (plan(with, function), plan(without, function));
        assert!(with.contains(words) && !without.contains(words), "{words}:\n{with}\n{without}");
    }
}

kernel! {
    #[morok(schedule = "v1 tile_rows=3 tile_vectors=1 depth=8 block_rows=8 block_columns=16 pack=on task=1")]
    fn small_tiles<M, K, N>(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, N>) -> Tensor<f32, M, N> {
        a.matmul(b)
    }

    #[morok(aot, schedule = "v1 chain=1024 tile_rows=16 depth=512 block_rows=4096 block_columns=4096 pack=off")]
    fn large_tiles<M, K, N>(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, N>) -> Tensor<f32, M, N> {
        a.matmul(b)
    }

    #[morok(schedule = "v1 fuse=off streams=2 keep=on vectors=8 rows=3 bypass=on")]
    fn centred(a: &Tensor<f32, 37, 171>) -> (Tensor<f32, 37, 171>, f32) {
        (a - a.max_keepdim(1), (a * a).sum())
    }

    #[morok(schedule = "v1")]
    fn dot(a: &[f32; 3], b: &[f32; 3]) -> f32 {
        sum(|k| a[k] * b[k])
    }
}

#[test]
fn scheduled_functions_give_what_plain_loops_do() -> Result<(), Error> {
    let a = Tensor::from_fn([37, 171], |[i, k]| ((i * 7 + k * k) % 11) as f32 - i as f32);
    let b = Tensor::from_fn([171, 45], |[k, j]| ((k * 5 + j * j) % 7) as f32 - 3.0);
    let product = Tensor::from_fn([37, 45], |[i, j]| (0..171).map(|k| a[[i, k]] * b[[k, j]]).sum());
    assert_eq!(small_tiles(&a, &b)?, product);
    assert_eq!(large_tiles(&a, &b)?, product);

    let top = |i: usize| (0..171).map(|k| a[[i, k]]).fold(f32::MIN, f32::max);
    let squares = a.as_slice().iter().map(|x| x * x).sum();
    assert_eq!(centred(&a)?, (Tensor::from_fn([37, 171], |[i, k]| a[[i, k]] - top(i)), squares));
    assert_eq!(dot(&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0]), 32.0);
    Ok(())
}

/// The program for AVX2 of a function of two matrices.
fn program(schedule: &str, rest: &str) -> Program {
    let function =
        syntax::check_source(&format!("#[morok(schedule = \"v1 {schedule}\")] {SIGNATURE} {rest}")).unwrap();
    compile_verified(&function[0], &[Target::AVX2], None).unwrap().remove(0)
}

#[test]
fn each_setting_has_its_meaning_in_the_plan() {
    const PRODUCT: &str = "-> Tensor<f32, 512, 512> { tensor(|i, j| sum(|k| a[[i, k]] * b[[k, j]])) }";
    const SUM: &str = "-> Tensor<f32, 512, 512> { a + b }";
    const PAIR: &str = "-> (Tensor<f32, 512, 512>, Tensor<f32, 512, 512>) { (a + b, a - b) }";
    const ROWS: &str = "-> Tensor<f32, 512> { (a * b).sum_axis(1) }";
    const STENCIL: &str =
        "-> Tensor<f32, 510, 510> { tensor([510, 510], |i, j| a[[i, j]] + a[[i + 1, j]] + a[[i + 2, j]]) }";
    const WRAPPED: &str = "-> Tensor<f32, 512, 512> { tensor([512, 512], |i, j| a[[i, (j + 1) % 512]]) }";
    const SHARED: &str = "-> Tensor<f32, 512, 512> { let e = a.sqrt(); e + e.t() }";
    const CHAIN: &str = "-> Tensor<f32, 8, 512, 64> {
        let q = a.reshape([8, 512, 64]);
        q.matmul(q.t()).softmax(-1).matmul(b.reshape([8, 512, 64]))
    }";
    let chosen = |schedule: &str, function: &str| {
        let program = program(schedule, function);
        program.decisions().next().map(|decision| decision.candidates[decision.chosen]).unwrap()
    };
    let count = |width: Option<(_, u32)>| width.map_or(1, |width| width.1);
    // The length of the tiles of the loop with this label, if it has any.
    let tile = |schedule: &str, label: &str| {
        let program = program(schedule, PRODUCT);
        let plan = &program.launches[0].kernel.plan;
        plan.actions.iter().find_map(|action| match *action {
            Action::Tile { axis, size, .. } if plan.label(axis).starts_with(label) => {
                Some(evaluate::size(&program.ir, size, &[1]))
            }
            _ => None,
        })
    };
    let explained = |schedule: &str, function: &str| program(schedule, function).plan(&[]);
    let has = |schedule: &str, function: &str, is_wanted: fn(&Action) -> bool| {
        program(schedule, function).kernels().any(|kernel| kernel.plan.actions.iter().any(is_wanted))
    };

    for number in [1, 3, 8] {
        assert_eq!(count(chosen(&format!("vectors={number}"), SUM).lanes), 8 * number);
        assert_eq!(count(chosen(&format!("rows={number}"), ROWS).rows), number);
        assert_eq!(count(chosen(&format!("rows={number}"), STENCIL).rows), number);
    }
    for [rows, vectors] in [[1, 4], [5, 1], [16, 2]] {
        let tile = chosen(&format!("tile_rows={rows} tile_vectors={vectors}"), PRODUCT);
        assert_eq!([count(tile.rows), count(tile.lanes)], [rows, 8 * vectors]);
    }
    for most in [32, 64] {
        assert_eq!(tile(&format!("depth={most}"), "k"), Some(most));
        assert_eq!(tile(&format!("tile_rows=4 block_rows={most}"), "i"), Some(most));
        assert_eq!(tile(&format!("tile_vectors=2 block_columns={most}"), "j"), Some(most));
    }
    for (word, is_on) in [("on", true), ("off", false)] {
        assert_eq!(
            has(&format!("pack={word}"), PRODUCT, |action| matches!(action, Action::Stage { .. })),
            is_on
        );
        assert_eq!(
            has(&format!("bypass={word}"), SUM, |action| matches!(action, Action::Stream { .. })),
            is_on
        );
        assert_eq!(explained(&format!("reshape={word}"), WRAPPED).text.contains("the edges have"), is_on);
        assert_eq!(explained(&format!("fuse={word}"), PAIR).kernels == 1, is_on);
        assert_eq!(explained(&format!("keep={word}"), SHARED).scratch_bytes >= 4 * 512 * 512, is_on);
    }
    assert!(program("streams=3", PAIR).decisions().count() > program("streams=4", PAIR).decisions().count());
    assert_eq!(explained("task=16", SUM).tasks, 2 * explained("task=32", SUM).tasks);
    let scratch = |rows: u32| explained(&format!("chain={rows}"), CHAIN).scratch_bytes;
    assert!((24 * 512 * 4..4 * 24 * 512 * 4).contains(&(scratch(48) - scratch(24))));
    for rank in 0..3 {
        let program = program(&format!("nest=1 candidate={rank}"), ROWS);
        assert_eq!(Vec::from_iter(program.decisions().map(|decision| decision.chosen)), [0, rank]);
    }
}
