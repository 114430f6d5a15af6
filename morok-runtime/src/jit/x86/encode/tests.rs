//! Compares every form, at every length and with every kind of operand, with what iced-x86 decodes.

use iced_x86::{
    Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, MemorySizeOptions, NumberBase,
};

use super::super::form::Operand;
use super::super::forms;
use super::*;

const INTS: [Register; 15] = [0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// Some bytes as instructions, each with its text in the syntax of a listing.
fn decode(code: &[u8]) -> Vec<(Instruction, String)> {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_number_base(NumberBase::Decimal);
    options.set_space_after_operand_separator(true);
    options.set_always_show_scale(true);
    options.set_signed_immediate_operands(true);
    options.set_use_pseudo_ops(false);
    options.set_show_branch_size(false);
    options.set_branch_leading_zeros(false);
    options.set_memory_size_options(MemorySizeOptions::Never);
    let text = |instruction: Instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        (instruction, text)
    };
    Decoder::new(64, code, DecoderOptions::NONE).into_iter().map(text).collect()
}

/// Every register that an operand can be, and memory with every base, index and kind of displacement.
fn places(form: &Form, operand: Operand) -> Vec<Place> {
    let registers = match operand.file {
        File::Int => (0..VECTORS).collect(),
        File::Vector => (VECTORS..VECTORS + if form.has_evex { 32 } else { 16 }).collect(),
        File::Mask => vec![GATE],
    };
    let mut all: Vec<Place> =
        registers.into_iter().filter(|_| operand.allows_register).map(Place::Register).collect();
    if operand.allows_memory {
        let offsets =
            [0, 1, -4, 16, 64, 127, 128, -128, -129, 2032, 4064, 8128, 8192, -8192, i32::MAX, -i32::MAX];
        all.extend((0..16).flat_map(|base| offsets.map(|offset| Place::Memory(base, None, offset))));
        for (base, (at, index)) in
            (0..16).flat_map(|base| INTS.into_iter().enumerate().map(move |index| (base, index)))
        {
            all.push(Place::Memory(
                base,
                Some((index, 1 << (at % 4))),
                offsets[(at + usize::from(base)) % offsets.len()],
            ));
        }
        all.push(Place::Constants(24));
    }
    all
}

fn check(form: &Form, length: u8, places: &[Place], immediate: i32) {
    let mut assembler = Assembler::new(true);
    assembler.add(form, length, places, immediate);
    let bytes = assembler.sections[0].bytes.len();
    let (code, listing) = assembler.finish(&[]);
    let (instruction, text) = decode(&code[..bytes]).remove(0);
    assert_eq!(
        text,
        listing.trim().replace("constants+24", &(LINE + 24).to_string()),
        "{:02x?}",
        &code[..bytes]
    );
    assert_eq!(instruction.len(), bytes, "{text}");
    if let Some(at) = places.iter().position(|place| !matches!(place, Place::Register(_))) {
        assert_eq!(
            instruction.memory_size().size(),
            usize::from(form.operands()[at].bytes(length)),
            "{text}"
        );
    }
}

#[test]
fn every_form_decodes_to_what_was_meant() {
    for form in forms::all() {
        let choices: Vec<Vec<Place>> = form.operands().iter().map(|&operand| places(form, operand)).collect();
        let immediates = [&[0][..], &[1, 31, 127], &[], &[], &[1, -1, i32::MAX, -i32::MAX]]
            [usize::from(form.immediate_bytes)];
        for length in [4, 8, 16, 32, 64].into_iter().filter(|length| form.lengths & length != 0) {
            // The lists go round at different rates, so that each place meets several of the others.
            for turn in 0..choices.iter().map(Vec::len).max().unwrap_or(1).max(128) {
                let pick = |(at, all): (usize, &Vec<Place>)| {
                    all[(turn + (turn / all.len() + 5) * 3 * at) % all.len()]
                };
                let places: Vec<Place> = choices.iter().enumerate().map(pick).collect();
                check(form, length, &places, immediates[turn % immediates.len()]);
            }
        }
    }
}

#[test]
fn jumps_reach_their_labels_across_sections_and_padding() {
    for (when, padding) in
        (0..16).map(|code| Some(When(code))).chain([None]).zip([1, 8, 16, 32, 64].into_iter().cycle())
    {
        let mut assembler = Assembler::new(true);
        let (back, aside) = (assembler.label(), assembler.label());
        assembler.jump(when, aside);
        assembler.step_aside();
        assembler.bind(aside);
        assembler.jump(when, back);
        assembler.resume();
        assembler.align(padding);
        assembler.bind(back);
        assembler.add(&forms::RET, 4, &[], 0);
        let (code, listing) = assembler.finish(&[]);
        let mut all = decode(&code);
        all.retain(|(_, text)| !["nop", "xchg ax, ax", "int3"].iter().any(|idle| text.starts_with(idle)));
        let [(there, name), (end, _), (home, _)] = &all[..] else { panic!("{listing}") };
        assert_eq!((there.near_branch_target(), home.near_branch_target()), (home.ip(), end.ip()));
        assert_eq!(
            (end.ip() as usize % padding, name.split(' ').next()),
            (0, listing.split_whitespace().next())
        );
    }
}
