//! Kernel text that is parsed at run time.

use morok::jit::{AnyTensor, Argument, Program, stats};
use morok::{Backend, Error, Target, Tensor};

use crate::{Outcome, turn};

const TEXT: &str = "
    const TAPS: usize = 2;

    #[morok(helper)]
    fn twice(x: f32) -> f32 { 2.0 * x }

    fn describe<M, N>(x: &Tensor<f32, M, N>, shift: f32) -> (Tensor<f32, N, M>, f32, [i64; TAPS]) {
        (twice(x.t()) + shift, x.sum(), [M, N])
    }

    fn divide<N>(y: &mut Tensor<i32, N>, by: &Tensor<i32, N>, skip: usize) {
        *y = y / by + skip as i32;
    }

    fn constants(x: f32) -> (f32, f64, u8) {
        (x * std::f32::consts::PI, core::f32::consts::E as f64, u8::MAX)
    }
";

#[test]
fn functions_are_called_by_name() -> Outcome {
    let Some(_turn) = turn() else { return Ok(()) };
    let program = Program::parse(TEXT)?;
    assert_eq!(program.functions().collect::<Vec<_>>(), ["describe", "divide", "constants"]);

    let x = Tensor::from_vec([1, 3], vec![1.0f32, 2.0, 3.0])?;
    let (y, sum, shape): (Tensor<f32>, f32, Tensor<i64>) = program.call("describe", (&x.t(), 0.5f32))?;
    assert_eq!((y, sum, shape.to_vec()), (Tensor::from_vec([1, 3], vec![2.5, 4.5, 6.5])?, 6.0, vec![3, 1]));
    assert_eq!(program.explain("describe", (&x, 0.5f32))?.backend(), Backend::Jit);
    assert!(program.source("divide", Target::Cranelift)?.contains("sdiv"));

    let mut y = vec![9, 8];
    program.call::<()>("divide", (&mut y, &[3, 2], 10usize))?;
    assert_eq!(y, [13, 14]);

    let constants: (f32, f64, u8) = program.call("constants", (2.0f32,))?;
    assert_eq!(constants, (std::f32::consts::TAU, std::f32::consts::E.into(), 255));
    Ok(())
}

#[test]
fn arguments_and_results_may_be_known_only_at_run_time() -> Outcome {
    let Some(_turn) = turn() else { return Ok(()) };
    let x = std::sync::Arc::new(Tensor::full([2, 5], 1.0f32));
    let arguments = vec![Argument::input(&x), 0.0f32.into()];
    let mut results: Vec<AnyTensor> = Program::parse(TEXT)?.call("describe", arguments)?;
    let forms: Vec<_> = results.iter().map(|result| (result.element_type(), result.shape())).collect();
    assert_eq!(forms, [("f32", &[5, 2][..]), ("f32", &[]), ("i64", &[2])]);
    let sum = results.remove(1).downcast::<f64>().unwrap_err();
    assert_eq!(sum.downcast::<f32>().unwrap().as_slice(), [10.0]);
    Ok(())
}

#[test]
fn a_wrong_call_says_why_and_changes_nothing() -> Outcome {
    let Some(_turn) = turn() else { return Ok(()) };
    let (program, mut y) = (Program::parse(TEXT)?, [9, 8]);
    let errors = [
        program.call::<()>("twice", ()).err(),
        program.call::<()>("divide", (&mut y,)).err(),
        program.call::<()>("divide", (&y, &[1, 1], 0usize)).err(),
        program.call::<()>("divide", (&mut y, &[1u8, 1], 0usize)).err(),
        program.call::<()>("divide", (&mut y, &[1, 1], 0i64)).err(),
        program.call::<f32>("divide", (&mut y, &[2, 2], 0usize)).err(),
        program.call::<(f32, f32, u8)>("constants", (1.0f32,)).err(),
        program.call::<()>("divide", (&mut y, &[1], 0usize)).err(),
    ];
    let fault = program.call::<()>("divide", (&mut y, &[2, 0], 0usize));
    // The errors outlive the program.
    drop(program);
    assert!(matches!(fault, Err(Error::Fault { kernel: "divide", .. })));
    assert_eq!(
        errors.map(|error| error.unwrap().to_string()),
        [
            "the program has no function `twice`; it has `describe`, `divide`, `constants`",
            "`divide`: the parameters are (y, by, skip), but the number of arguments is 1",
            "`divide`: `y` must be `&mut Tensor<i32>`, but is `&Tensor<i32>`",
            "`divide`: `by` must be `&Tensor<i32>`, but is `&Tensor<u8>`",
            "`divide`: `skip` must be `usize`, but is `i64`",
            "`divide`: the result is `()`, but is taken as `f32`",
            "`constants`: the result is `(f32, f64, u8)`, but is taken as `(f32, f32, u8)`",
            "`divide`: axis 0 of `by` has size 1, but must have size 2 (`N`, from axis 0 of `y`)",
        ]
    );
    assert_eq!(y, [9, 8]);
    Ok(())
}

#[test]
fn each_mistake_has_its_line_and_column() {
    let deep = format!("fn f(x: f32) -> f32 {{ {}x{} }}", "(".repeat(100_000), ")".repeat(100_000));
    type Expected<'a> = &'a [(usize, usize, &'a str)];
    let cases: [(&str, Expected); 10] = [
        (
            "fn f(x: f32) -> f32 {\n    /* é */ y\n}\nfn g(x: f32) -> f32 { x.sine() }",
            &[(2, 13, "`y`"), (4, 25, "`sine`")],
        ),
        ("fn f(x: f32) -> f32 {\n  (x\n}", &[(3, 1, "no match")]),
        ("fn f(x: f32) -> f32 { x * EPS }", &[(1, 27, "the Rust constant `EPS`")]),
        ("fn f() -> u32 { (SEED >> 32) as u32 }", &[(1, 17, "the Rust constant `SEED>>32`")]),
        ("fn f(x: f32) -> f32 { x * std::f64::consts::PI }", &[(1, 27, "`f64`")]),
        ("\nfn f<const N: usize>(x: &Tensor<f32, N>) -> f32 { x.sum() }", &[(2, 12, "a declared size")]),
        ("fn f(x: f32) -> f32 { x }\nfn f(x: f32) -> f32 { x + 1.0 }", &[(2, 4, "`f` is defined twice")]),
        ("\n #[cfg(unix)] fn f(x: f32) -> f32 { x }", &[(2, 2, "`cfg`")]),
        (
            "const A: f32 = std::f32::consts::PI;\nfn f(x: f32) -> f32 { x * A }",
            &[(2, 27, "where it is used")],
        ),
        (&deep, &[(1, 279, "256")]),
    ];
    for (text, expected) in cases {
        let error = Program::parse(text).unwrap_err();
        let Error::Syntax { mistakes, .. } = &error else { panic!("{error}") };
        assert_eq!(mistakes.len(), expected.len(), "{error}");
        for (mistake, &(line, column, words)) in mistakes.iter().zip(expected) {
            assert!(
                (mistake.line, mistake.column) == (line, column) && mistake.message.contains(words),
                "{error}"
            );
            assert!(error.to_string().contains(&format!("line {line}, column {column}: ")));
        }
    }
}

#[test]
fn a_name_is_the_same_composed_and_decomposed() -> Outcome {
    let Some(_turn) = turn() else { return Ok(()) };
    let program = Program::parse(
        "const \u{c9}: i32 = 2; fn cafe\u{301}(\u{e9}: i32) -> i32 { let e\u{301} = e\u{301} * E\u{301}; \u{e9} }",
    )?;
    assert_eq!((program.call::<i32>("caf\u{e9}", (3,))?, program.call::<i32>("cafe\u{301}", (4,))?), (6, 8));
    let twice = Program::parse("const \u{c9}: i32 = 1; const E\u{301}: i32 = 2;").unwrap_err();
    assert!(twice.to_string().contains("is defined twice"), "{twice}");
    Ok(())
}

#[test]
fn dropping_a_program_frees_its_code() -> Outcome {
    let Some(_turn) = turn() else { return Ok(()) };
    let (before, program) = (stats().bytes, Program::parse(TEXT)?);
    std::thread::scope(|scope| {
        scope.spawn(|| program.call::<(f32, f64, u8)>("constants", (1.0f32,))).join().unwrap()
    })?;
    assert!(stats().bytes > before);
    drop(program);
    assert_eq!(stats().bytes, before);
    Ok(())
}
