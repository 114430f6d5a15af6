//! Makes a failing program smaller, and describes it.

use crate::compare::{Failure, show};
use crate::program::{MARKS, Param, Program};
use crate::source::Spelling;
use crate::value::{Class, Value};

/// The smallest program that so many attempts find to fail in the same way, and its failure.
pub fn shrink(
    mut program: Program,
    mut failure: Failure,
    most_attempts: usize,
    check: impl Fn(&Program) -> Result<(), Failure>,
) -> (Program, Failure) {
    // Candidates before `start` failed to help last time, so they wait for the next pass.
    let (mut attempts, mut start) = (0, 0);
    loop {
        let mut candidates: Vec<_> = smaller(&program).into_iter().enumerate().collect();
        let skipped = start.min(candidates.len());
        candidates.rotate_left(skipped);
        let found = candidates.into_iter().take(most_attempts - attempts).find_map(|(number, candidate)| {
            attempts += 1;
            let mut candidate = candidate.pruned();
            candidate.steps.push(number);
            let found = check(&candidate).err().filter(|found| is_alike(found, &failure))?;
            Some((number, candidate, found))
        });
        match found {
            Some(found) => (start, program, failure) = found,
            None => return (program, failure),
        }
    }
}

/// The program that shrinking has reached by these steps.
pub fn replay(program: Program, steps: &[usize]) -> Program {
    steps.iter().fold(program, |program, &step| smaller(&program).swap_remove(step).pruned())
}

/// A candidate can be rejected for a reason of its own, so the words of that failure count.
fn is_alike(a: &Failure, b: &Failure) -> bool {
    let words = |failure: &Failure| {
        failure.detail.chars().filter(char::is_ascii_alphabetic).take(24).collect::<String>()
    };
    a.kind == b.kind && (a.kind != "rejected" || words(a) == words(b))
}

/// Programs that are one step simpler, the boldest first. Each keeps to the classes of its values.
fn smaller(program: &Program) -> Vec<Program> {
    let mut found = Vec::new();
    let mut add = |change: &dyn Fn(&mut Program)| {
        found.push(program.clone());
        change(found.last_mut().expect("one was just added"));
    };
    for (position, statement) in program.statements.iter().enumerate() {
        if position + 1 < program.statements.len() {
            add(&|program| {
                program.statements.truncate(position + 1);
                program.outputs.clone_from(&statement.defines);
            });
        }
        if !statement
            .defines
            .iter()
            .any(|value| program.outputs.iter().any(|output| output.text == value.text))
        {
            add(&|program| {
                program.statements.remove(position);
                program.params.extend(statement.defines.iter().cloned().map(Param::new));
            });
        }
    }
    for position in (0..program.outputs.len()).filter(|_| program.classes().count() > 1) {
        add(&|program| drop(program.outputs.remove(position)));
    }
    for (position, statement) in program.statements.iter().enumerate() {
        for text in simpler_texts(program, &statement.text) {
            add(&|program| program.statements[position].text.clone_from(&text));
        }
        for text in simpler_texts(program, &statement.items) {
            add(&|program| program.statements[position].items.clone_from(&text));
        }
    }
    found
}

/// The text with one marked subexpression replaced by a literal, or by a subexpression of its own.
fn simpler_texts(program: &Program, text: &str) -> Vec<String> {
    let (mut spans, mut open) = (Vec::new(), Vec::new());
    for (at, char) in text.char_indices() {
        if char == MARKS[0] {
            let number: usize = text[at + char.len_utf8()..].split(' ').next().unwrap().parse().unwrap();
            open.push(spans.len());
            spans.push((at..at, program.marks[number]));
        } else if char == MARKS[1] {
            spans[open.pop().unwrap()].0.end = at + char.len_utf8();
        }
    }
    let mut texts = Vec::new();
    for (outer, (elem, class)) in &spans {
        let fits = |(inner, mark): &&(std::ops::Range<usize>, (_, Class))| {
            outer.start < inner.start && inner.end < outer.end && mark.0 == *elem && mark.1.is_within(*class)
        };
        let literal = Value::number(*elem, 1);
        let parts = spans.iter().filter(fits).map(|(inner, _)| &text[inner.clone()]);
        texts.extend(
            [&literal[..]]
                .into_iter()
                .chain(parts)
                .map(|part| [&text[..outer.start], part, &text[outer.end..]].concat()),
        );
    }
    texts
}

/// The failure, a kernel to paste into a test, and the arguments to call it with.
pub fn report(program: &Program, failure: &Failure) -> String {
    let source = match &failure.attribute[..] {
        "" => program.text(),
        attribute => program.source_with(attribute, Spelling::Declared),
    };
    let mut text = format!(
        "seed {}: {}: {}\n\nmorok::kernel! {{\n{source}}}\n",
        program.seed, failure.kind, failure.detail
    );
    if let Some(run) = failure.run {
        let names = program.params.iter().map(|param| param.value.text.clone());
        let names = names.chain(program.passed_sizes().map(|size| size.text.to_lowercase()));
        for (name, argument) in names.zip(program.arguments(run)) {
            text += &format!("{name} = {}\n", show(&argument, 0));
        }
    }
    text
}
