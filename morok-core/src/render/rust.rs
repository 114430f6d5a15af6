//! Prints a program as Rust: a function for each kernel, and `run`, which launches them.
//!
//! The items expect the runtime's module for the target, and its `Call`, `Frame`, `Step`, `Launch` and `bytes`, to be in
//! scope. Values are named in order of definition, so the user's names never meet them.

use std::fmt::Write;

use super::rust_values::{Names, lane, literal, memory_suffix, scalar_type};
use crate::graph::MOST_SHOWN;
use crate::ir::{Id, Ir, Op};
use crate::kernel::Kernel;
use crate::program::Program;
use crate::scalar::{Alu, Elem, Scalar};

/// Each `let` opens a scope inside the last, and LLVM overflows its stack on the debug information for some
/// thousands of them. A longer kernel therefore declares its values in batches.
const MOST_LETS: usize = 2000;
const BATCH: usize = 256;

/// The Rust items of a program.
pub fn rust(program: &Program) -> String {
    let mut text = String::new();
    entry(program, &mut text);
    text + &rust_kernels(program)
}

/// The kernels of a program without `run`: `kernel0` and so on, and `undo0` for a launch that has one.
pub fn rust_kernels(program: &Program) -> String {
    let mut text = String::new();
    for (number, launch) in program.launches.iter().enumerate() {
        kernel(program, &launch.kernel, &format!("kernel{number}"), &mut text);
        if let Some(undo) = &launch.undo {
            kernel(program, undo, &format!("undo{number}"), &mut text);
        }
    }
    text
}

fn entry(program: &Program, text: &mut String) {
    let mut sizes = Sizes { names: Names::new(program), text: String::new() };
    if program.uses_pool {
        // Asking for the size of the pool may start it, so small work does not.
        let mut early = Sizes { names: Names::new(program), text: String::new() };
        let conditions = program.launches.iter().filter_map(|launch| launch.kernel.plan.parallel);
        let conditions: Vec<String> =
            conditions.map(|parallel| early.name(parallel)).chain(["false".into()]).collect();
        sizes.text = format!("{}        call.count_pool({});\n", early.text, conditions.join(" | "));
    }
    let mut lists = String::from("            &[\n");
    for temporary in &program.temporaries {
        let shape: Vec<String> = temporary.shape.iter().map(|&extent| sizes.name(extent)).collect();
        let _ =
            writeln!(lists, "                bytes({}, &[{}]),", temporary.elem.bytes(), shape.join(", "));
    }
    lists.push_str("            ],\n            &[\n");
    for (number, launch) in program.launches.iter().enumerate() {
        let (tasks, scratch) = (sizes.name(launch.kernel.tasks), sizes.name(launch.kernel.scratch));
        let parallel = launch.kernel.plan.parallel.map_or("false".into(), |parallel| sizes.name(parallel));
        let undo = if launch.undo.is_some() { format!("Some(undo{number})") } else { "None".into() };
        let _ = writeln!(
            lists,
            "                Step::Run(Launch {{ kernel: kernel{number}, tasks: {tasks}, parallel: {parallel}, scratch: {scratch}, undo: {undo} }}),"
        );
    }
    let _ = write!(
        text,
        "#[inline]\npub unsafe fn run(call: &mut Call) {{\n    unsafe {{\n{}        call.run(\n{lists}            ],\n        )\n    }}\n}}\n",
        sizes.text
    );
}

/// Prints the indices that describe launches. As in [`crate::ir::evaluate::size`], sums and products saturate.
struct Sizes<'a> {
    names: Names<'a>,
    text: String,
}

impl Sizes<'_> {
    fn name(&mut self, root: Id) -> String {
        let ir = self.names.ir;
        for id in ir.walk(root, |id| !matches!(ir[id].op, Op::Const(_)) && !self.names.is_defined(id)) {
            let of = |at: usize| self.names.of(ir[id].src[at]);
            let value = match ir[id].op {
                Op::Var(var, _) if ir.options.pool == Some(var) => "call.frame().pool()".into(),
                Op::Var(var, _) => format!("call.frame().var::<{}>({var})", scalar_type(ir[id].dtype.elem())),
                Op::Alu(Alu::Add) if ir[id].dtype.is_index() => {
                    format!("i64::saturating_add({}, {})", of(0), of(1))
                }
                Op::Alu(Alu::Mul) if ir[id].dtype.is_index() => {
                    format!("i64::saturating_mul({}, {})", of(0), of(1))
                }
                _ => self.names.value(id),
            };
            let _ = writeln!(self.text, "        let {} = {value};", self.names.define(id));
        }
        self.names.of(root).into()
    }
}

fn kernel(program: &Program, kernel: &Kernel, name: &str, text: &mut String) {
    let ir = &*program.ir;
    text.push('\n');
    if !program.target.features.is_empty() {
        let vnni = if program.needs_vnni() { ",avx512vnni" } else { "" };
        let _ = writeln!(text, "#[target_feature(enable = \"{}{vnni}\")]", program.target.features);
    }
    let _ = writeln!(
        text,
        "#[inline]\nunsafe fn {name}(frame: &Frame, task: i64, scratch: *mut u8, shown: &mut [u64; {MOST_SHOWN}]) -> u32 {{\n    unsafe {{"
    );
    let streams = kernel.order.iter().any(|&id| matches!(ir[id].op, Op::Store) && ir[id].src.len() > 2);
    let mut body = Body {
        ir,
        names: Names::new(program),
        text,
        depth: 2,
        leave: if streams { "fence(); " } else { "" },
    };
    let stretches = kernel
        .order
        .split_inclusive(|&id| matches!(ir[id].op, Op::Range { .. } | Op::End | Op::If(_) | Op::EndIf));
    for batch in stretches.flat_map(|stretch| stretch.chunks(BATCH)) {
        if kernel.order.len() > MOST_LETS {
            body.declare(batch);
        }
        batch.iter().for_each(|&id| body.statement(id));
    }
    if streams {
        body.line(&["fence();"]);
    }
    text.push_str("        0\n    }\n}\n");
}

struct Body<'a> {
    ir: &'a Ir,
    names: Names<'a>,
    text: &'a mut String,
    depth: usize,
    /// What must run before the kernel returns.
    leave: &'static str,
}

impl Body<'_> {
    fn line(&mut self, parts: &[&str]) {
        self.text.push_str(&"    ".repeat(self.depth));
        for part in parts {
            self.text.push_str(part);
        }
        self.text.push('\n');
    }

    fn define(&mut self, id: Id, binding: &str, value: &str) {
        let (binding, name) = if self.names.is_defined(id) {
            ("", self.names.of(id).into_owned())
        } else {
            (binding, self.names.define(id).to_owned())
        };
        self.line(&[binding, &name, " = ", value, ";"]);
    }

    /// Declares the values among some nodes of one block, in a single `let`.
    fn declare(&mut self, nodes: &[Id]) {
        let ir = self.ir;
        let is_value = |id: &&Id| {
            matches!(ir[**id].op, Op::Reg(_)) || ir[**id].dtype.is_data() && ir.axis(**id).is_none()
        };
        let mutable = |id: Id| if let Op::Reg(_) = ir[id].op { "mut " } else { "" };
        let names: Vec<String> = nodes
            .iter()
            .filter(is_value)
            .map(|&id| format!("{}{},", mutable(id), self.names.define(id)))
            .collect();
        if !names.is_empty() {
            self.line(&["let (", &names.join(" "), ");"]);
        }
    }

    fn statement(&mut self, id: Id) {
        let ir = self.ir;
        let (node, elem) = (&ir[id], ir[id].dtype.elem());
        let of = |names: &Names, at: usize| names.of(node.src[at]).into_owned();
        match node.op {
            Op::Const(_) | Op::Index | Op::After | Op::Barrier | Op::Group | Op::Sink => {}
            Op::Global(buffer) => {
                self.define(id, "let ", &format!("frame.buffer::<{}>({buffer})", memory_type(elem)))
            }
            Op::Var(var, _) if ir.options.pool == Some(var) => {
                self.define(id, "let ", &format!("frame.pool() as {elem}"))
            }
            Op::Var(var, _) => self.define(id, "let ", &format!("frame.var::<{}>({var})", scalar_type(elem))),
            // LLVM does not move a division that may trap, and would leave the offsets that come of it in inner loops.
            Op::Alu(Alu::Div | Alu::Rem) if is_per_task(ir, id) => {
                self.define(id, "let ", &format!("::core::hint::black_box({})", self.names.value(id)));
            }
            Op::Special => self.define(id, "let ", &format!("task as {elem}")),
            Op::Local => self.define(
                id,
                "let ",
                &format!("scratch.add({} as usize).cast::<{}>()", of(&self.names, 1), memory_type(elem)),
            ),
            Op::Table(list) => {
                let stored = if elem == Elem::Bool { Elem::U8 } else { elem };
                let values: Vec<String> = ir
                    .values(list)
                    .iter()
                    .map(|&bits| literal(Scalar { elem: stored, bits: bits as u64 }))
                    .collect();
                self.define(
                    id,
                    "let ",
                    &format!("const {{ &[{}] as &[{}] }}.as_ptr()", values.join(", "), memory_type(elem)),
                );
            }
            Op::Reg(_) => {
                let zero = self.names.splat(&literal(Scalar::zero(elem)), id);
                self.define(id, "let mut ", &zero);
            }
            Op::Range { .. } => {
                self.define(id, "let mut ", &format!("0{elem}"));
                let (counter, extent) = (self.names.of(id).into_owned(), of(&self.names, 0));
                self.line(&["while ", &counter, " < ", &extent, " {"]);
                self.depth += 1;
            }
            Op::If(_) => {
                self.line(&["if ", &of(&self.names, 0), " {"]);
                self.depth += 1;
            }
            Op::End | Op::EndIf => {
                if let Op::End = node.op {
                    self.line(&[&of(&self.names, 1), " += 1;"]);
                }
                self.depth -= 1;
                self.line(&["}"]);
            }
            Op::Exit => {
                let proceed = of(&self.names, 0);
                let any =
                    if ir[node.src[0]].dtype.lanes > 1 { format!("any_bool({proceed})") } else { proceed };
                self.line(&["if !", &any, " { break; }"]);
            }
            Op::Check(fault) => {
                let ok = of(&self.names, 1);
                let failed =
                    if node.dtype.lanes > 1 { format!("any_bool(not_bool({ok}))") } else { format!("!{ok}") };
                let (shown, code) = (self.show(id), (fault + 1).to_string());
                self.line(&["if ", &failed, " { ", &shown, self.leave, "return ", &code, "; }"]);
                self.define(id, "let ", &of(&self.names, 0));
            }
            Op::Prefetch => self.line(&[
                "prefetch(",
                &of(&self.names, 0),
                ".wrapping_offset(",
                &of(&self.names, 1),
                " as isize).cast());",
            ]),
            Op::Load => self.define(id, "let ", &self.load(id)),
            Op::Store => self.line(&[&self.store(id)]),
            _ => self.define(id, "let ", &self.names.value(id)),
        }
        if wraps_counter(ir, id) {
            // LLVM 22 may vectorise such a loop as if the counter never wrapped. It leaves a loop that has this alone.
            self.line(&["::core::hint::black_box(());"]);
        }
    }

    /// The statements that record what a failed check shows.
    fn show(&self, check: Id) -> String {
        let (ir, src, mut text) = (self.ir, &self.ir[check].src, String::new());
        let is_vector = ir[check].dtype.lanes > 1;
        if is_vector && src.len() > 2 {
            let _ = write!(
                text,
                "let lane = scalar::first_zero(&unpack_i32(i32_from_bool({}))); ",
                self.names.of(src[1])
            );
        }
        for (at, &value) in src[2..].iter().enumerate() {
            let (name, elem) = (self.names.of(value), ir[value].dtype.elem());
            let scalar =
                if is_vector { format!("unpack_{}({name})[lane]", lane(elem)) } else { format!("({name})") };
            let _ = write!(
                text,
                "shown[{at}] = {scalar}{} as u64; ",
                if elem.is_float() { ".to_bits()" } else { "" }
            );
        }
        text
    }

    /// The pointer of a scalar `INDEX`, or the first two arguments of a vector access.
    fn place(&self, index: Id) -> String {
        let (ir, node) = (self.ir, &self.ir[index]);
        let (pointer, offset) = (self.names.of(ir.storage(index)), self.names.of(node.src[1]));
        if node.dtype.lanes == 1 {
            return format!("{pointer}.wrapping_offset({offset} as isize)");
        }
        let cast = if memory_suffix(node.dtype.elem()) == node.dtype.elem().name()
            && self.names.narrow(index).is_none()
        {
            ""
        } else {
            ".cast()"
        };
        format!(
            "{pointer}{cast}, {offset}{}",
            if ir[node.src[1]].dtype.elem() == Elem::I64 { "" } else { " as i64" }
        )
    }

    fn load(&self, id: Id) -> String {
        let (ir, node) = (self.ir, &self.ir[id]);
        let (index, elem) = (node.src[0], node.dtype.elem());
        if ir[index].op != Op::Index {
            return self.names.of(ir.storage(index)).into();
        }
        let (place, gate) = (self.place(index), ir.gate(index));
        let value = match (node.dtype.lanes, ir[gate].dtype.lanes, self.names.narrow(id)) {
            (1, ..) if elem == Elem::Bool => format!("*{place} != 0"),
            // It may be a word of narrower elements.
            (1, ..) if elem == Elem::I32 && matches!(ir[ir.storage(index)].op, Op::Global(_)) => {
                format!("{place}.read_unaligned()")
            }
            (1, ..) => format!("*{place}"),
            (.., Some(module)) => {
                format!("{module}::load{}({place})", narrow_suffix(module, elem))
            }
            (_, 1, _) => format!("load_{}({place})", memory_suffix(elem)),
            _ => return format!("load_masked_{}({place}, {})", memory_suffix(elem), self.names.of(gate)),
        };
        match node.src.get(1) {
            Some(&fallback) => {
                format!("if {} {{ {value} }} else {{ {} }}", self.names.of(gate), self.names.of(fallback))
            }
            None => value,
        }
    }

    fn store(&self, id: Id) -> String {
        let (ir, src) = (self.ir, &self.ir[id].src);
        let (index, value, dtype) = (src[0], self.names.of(src[1]), ir[src[1]].dtype);
        if ir[index].op != Op::Index {
            return format!("{} = {value};", self.names.of(ir.storage(index)));
        }
        let (place, gate, suffix) = (self.place(index), ir.gate(index), memory_suffix(dtype.elem()));
        if dtype.lanes == 1 {
            return format!("*{place} = {value}{};", if dtype.is_bool() { " as u8" } else { "" });
        }
        if let Some(module) = self.names.narrow(index) {
            return format!("{module}::store{}({place}, {value});", narrow_suffix(module, dtype.elem()));
        }
        let mask = (ir[gate].dtype.lanes > 1).then(|| self.names.of(gate));
        let cached = match &mask {
            Some(mask) => format!("store_masked_{suffix}({place}, {value}, {mask});"),
            None => format!("store_{suffix}({place}, {value});"),
        };
        let Some(&when) = src.get(2) else { return cached };
        let whole = mask.map(|mask| format!("!any_bool(not_bool({mask}))"));
        let conditions: Vec<String> =
            (!ir.is_true(when)).then(|| self.names.of(when).into()).into_iter().chain(whole).collect();
        let streamed = format!("stream_{suffix}({place}, {value});");
        if conditions.is_empty() {
            streamed
        } else {
            format!("if {} {{ {streamed} }} else {{ {cached} }}", conditions.join(" && "))
        }
    }
}

/// The ending of the loads and stores of a module of narrow lanes.
fn narrow_suffix(module: &str, elem: Elem) -> String {
    if elem == Elem::Bool || module == "words" && elem.bytes() == 1 {
        format!("_{elem}")
    } else {
        String::new()
    }
}

/// The type that a buffer of elements is seen as.
fn memory_type(elem: Elem) -> &'static str {
    if elem == Elem::Bool { "u8" } else { scalar_type(elem) }
}

/// Whether a division is one of integers that a task does once, by a number that only the call knows.
fn is_per_task(ir: &Ir, id: Id) -> bool {
    let is_scalar_integer = ir[id].dtype.is_int() && ir[id].dtype.lanes == 1;
    is_scalar_integer && ir.is_invariant(id) && ir.as_int(ir[id].src[1]).is_none() && !ir.options.inline
}

/// Whether a node keeps only the low bits of a scalar that may step evenly through a loop.
fn wraps_counter(ir: &Ir, id: Id) -> bool {
    let node = &ir[id];
    let wraps = match node.op {
        Op::Alu(Alu::And | Alu::Rem | Alu::RemEuclid) => true,
        Op::Alu(Alu::Shr) => ir[node.src[0]].op == Op::Alu(Alu::Shl),
        Op::Cast => node.dtype.is_int() && node.dtype.elem().bytes() < 4,
        _ => false,
    };
    if !wraps || !node.dtype.is_int() || node.dtype.lanes > 1 || ir.is_invariant(id) {
        return false;
    }
    let is_counter = |&id: &Id| match ir[id].op {
        Op::Load => !matches!(ir[ir[id].src[0]].op, Op::Index),
        op => matches!(op, Op::Range { .. }),
    };
    let formula = ir.walk(id, |id| matches!(ir[id].op, Op::Alu(_) | Op::Cast) && ir[id].dtype.is_int());
    formula.iter().any(|&id| ir[id].src.iter().any(is_counter))
}
