//! Prints a program as CUDA C++ that includes no header.
//!
//! Every sum and product of floats is an intrinsic that rounds, so the compiler fuses nothing, not even with the
//! product that `expf` ends in, and the source needs no option but the architecture.
//! Values are named in order of definition, so the user's names never meet them.

mod helpers;
mod products;
mod values;

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::gpu::{Parameter, shown_offset, split_parameters};
use crate::graph::MOST_SHOWN;
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::kernel::Kernel;
use crate::program::Program;
use crate::scalar::{Alu, Elem};
use crate::target::Gpu;
use values::{Names, from_bits, to_bits, type_name};

/// A loop with no other inside it is unrolled if it has a constant extent and would then have at most this many
/// operations.
const UNROLLED_OPERATIONS: i64 = 1536;

/// One translation unit. Launch `n` is the `extern "C"` function `kernel{n}`, and what undoes it is `undo{n}`. Each
/// takes its [parameters](Kernel::parameters), [some in a table](split_parameters) if there are many.
pub fn cuda(program: &Program) -> String {
    let mut kernels = String::new();
    for (number, launch) in program.launches.iter().enumerate() {
        kernel(&program.ir, &launch.kernel, &format!("kernel{number}"), &mut kernels);
        if let Some(undo) = &launch.undo {
            kernel(&program.ir, undo, &format!("undo{number}"), &mut kernels);
        }
    }
    let nodes = program.kernels().flat_map(|kernel| &kernel.order);
    helpers::used_by(&kernels) + &products::functions(&program.ir, nodes) + &kernels
}

fn kernel(ir: &Ir, kernel: &Kernel, name: &str, text: &mut String) {
    let writes = ir.find(kernel.sink, OpSet::WRITES);
    let type_and_name = |parameter: Parameter| match parameter {
        Parameter::Buffer(number) => {
            let is_it = |id: Id| ir[id].op == Op::Global(number);
            let elem = kernel.order.iter().find(|&&id| is_it(id)).map_or(Elem::U8, |&id| ir[id].dtype.elem());
            let is_written = writes.iter().any(|&write| is_it(ir.storage(ir[write].src[0])));
            let qualifier = if is_written { "" } else { "const " };
            (format!("{qualifier}{}*", in_memory(elem)), format!("__restrict__ buffer{number}"))
        }
        Parameter::Var(number) => ("u64".into(), format!("var{number}")),
        Parameter::Scratch => ("u8*".into(), "scratch".into()),
        Parameter::ScratchBytes => ("u64".into(), "scratch_bytes".into()),
        Parameter::Fault => ("u32*".into(), "fault".into()),
    };
    let all: Vec<(String, String)> = kernel.parameters(ir).into_iter().map(type_and_name).collect();
    let (direct, in_table) = split_parameters(&all);
    let table = (!in_table.is_empty()).then(|| "const u64* __restrict__ table".into());
    let maps = (0..kernel.matrices.len()).map(|number| format!("const __grid_constant__ Map map{number}"));
    let parameters: Vec<_> =
        direct.iter().map(|(kind, name)| format!("{kind} {name}")).chain(table).chain(maps).collect();
    let _ = writeln!(
        text,
        "\nextern \"C\" __global__ void __launch_bounds__({}) {name}({}) {{",
        products::launch_bounds(ir, kernel),
        parameters.join(", ")
    );
    let fills_by_threads =
        |&write: &Id| ir[write].op != Op::CopySquare && ir[ir.storage(ir[write].src[0])].op == Op::Shared;
    let needs_fence = ir.reaches(kernel.sink, OpSet::GROUP_PRODUCT) && writes.iter().any(fills_by_threads);
    let is_collective = kernel.is_collective(ir);
    let mut body =
        Body { ir, kernel, names: Names::new(ir), lines: Vec::new(), depth: 1, is_collective, needs_fence };
    for (at, (kind, name)) in in_table.iter().enumerate() {
        body.line(&format!("{kind} {name} = ({kind})table[{at}];"));
    }
    if kernel.shared > 0 {
        // The pattern in which the operands of a group's product are permuted repeats at this.
        body.line("extern __shared__ __align__(1024) u8 shared[];");
    }
    if !kernel.matrices.is_empty() {
        body.line(&format!(
            "Batches batches = start_batches(shared + {});",
            kernel.shared - Gpu::BARRIER_BYTES
        ));
    }
    for (at, &id) in kernel.order.iter().enumerate() {
        if let Some(pragma) = unrolling(ir, &kernel.order[at..]) {
            body.line(pragma);
        }
        body.statement(id);
    }
    *text += &without_unused(&body.lines);
    text.push_str("}\n");
}

/// Some lines, without the definitions of values that no other needs. An address or a pair of half floats may be printed
/// in terms of its sources' sources.
fn without_unused(lines: &[(Option<String>, String)]) -> String {
    let (mut used, mut kept) = (BTreeSet::new(), Vec::new());
    for (defined, line) in lines.iter().rev() {
        if defined.as_ref().is_none_or(|name| used.contains(&**name)) {
            used.extend(
                line.split(|letter: char| !letter.is_ascii_alphanumeric())
                    .filter(|word| word.starts_with('v')),
            );
            kept.push(&**line);
        }
    }
    kept.into_iter().rev().collect()
}

/// The pragma for the loop that some nodes start with, if they do. One with a barrier is
/// a pipeline, whose body is long already.
fn unrolling(ir: &Ir, nodes: &[Id]) -> Option<&'static str> {
    ir.axis(nodes[0])?;
    let is_boundary = |&id: &Id| matches!(ir[id].op, Op::Range { .. } | Op::End | Op::Exit | Op::Barrier);
    let length = nodes[1..].iter().position(is_boundary)?;
    let operations = nodes[1..=length].iter().filter(|&&id| ir[id].own.meets(OpSet::ALU)).count() as i64;
    match (ir[nodes[length + 1]].op, ir.as_int(ir.extent(nodes[0]))) {
        (Op::Barrier, _) => Some("#pragma unroll 1"),
        (Op::End, Some(extent @ ..=32)) if extent * operations <= UNROLLED_OPERATIONS => {
            Some("#pragma unroll")
        }
        _ => None,
    }
}

/// The type that a buffer of elements is seen as.
fn in_memory(elem: Elem) -> &'static str {
    if elem == Elem::Bool { "u8" } else { elem.name() }
}

struct Body<'a> {
    ir: &'a Ir,
    kernel: &'a Kernel,
    names: Names<'a>,
    /// Each with the name that it defines, if it does nothing else.
    lines: Vec<(Option<String>, String)>,
    depth: usize,
    is_collective: bool,
    /// Whether a `GROUP_PRODUCT` reads what threads have put in shared memory, which a plain barrier does not show it.
    needs_fence: bool,
}

impl Body<'_> {
    fn line(&mut self, line: &str) {
        self.lines.push((None, format!("{:indent$}{line}\n", "", indent = self.depth * 4)));
    }

    fn define(&mut self, id: Id, value: &str) {
        let name = self.names.define(id);
        self.line(&format!("const {} {name} = {value};", type_name(self.ir[id].dtype)));
        if let Some(last) = self.lines.last_mut().filter(|_| !self.ir[id].own.meets(OpSet::COLLECTIVE)) {
            last.0 = Some(name);
        }
    }

    fn define_pointer(&mut self, id: Id, address: &str) {
        let (name, elem) = (self.names.define(id), in_memory(self.ir[id].dtype.elem()));
        self.line(&format!("{elem}* const {name} = ({elem}*)({address});"));
    }

    fn statement(&mut self, id: Id) {
        let ir = self.ir;
        let (node, elem) = (&ir[id], ir[id].dtype.elem());
        let of = |names: &Names, at: usize| names.of(node.src[at]);
        match node.op {
            Op::Const(_) | Op::Global(_) | Op::Matrix | Op::Index | Op::After | Op::Group | Op::Sink => {}
            Op::Var(var, _) => self.define(id, &from_bits(&format!("var{var}"), elem)),
            Op::Special => self.define(id, "blockIdx.x"),
            Op::ThreadId => self.define(id, "threadIdx.x"),
            Op::Local => self.define_pointer(
                id,
                &format!("scratch + blockIdx.x * scratch_bytes + {}", of(&self.names, 1)),
            ),
            Op::Shared => self.define_pointer(id, &format!("shared + {}", of(&self.names, 1))),
            Op::Private(_) => {
                let (name, size) = (self.names.define(id), ir[node.src[0]].max.max(1));
                self.line(&format!("__align__(16) {} {name}[{size}];", in_memory(elem)));
            }
            Op::Table(list) => {
                let (name, width) = (self.names.define(id), 8 * elem.bytes());
                let entry = |&bits: &i64| format!("{:#x}", bits as u64 & u64::MAX >> (64 - width));
                let entries: Vec<String> = ir.values(list).iter().chain(&[0]).map(entry).collect();
                self.line(&format!("static const u{width} {name}_bits[] = {{{}}};", entries.join(", ")));
                self.line(&format!("const {0}* const {name} = (const {0}*){name}_bits;", in_memory(elem)));
            }
            Op::Reg(_) => {
                let name = self.names.define(id);
                self.line(&format!("{elem} {name};"));
            }
            Op::Range { .. } => {
                let (counter, extent) = (self.names.define(id), of(&self.names, 0));
                let step = if ir[node.src[0]].max <= 1 {
                    format!("{counter} = {extent}")
                } else {
                    format!("++{counter}")
                };
                self.line(&format!("for ({elem} {counter} = 0; {counter} < {extent}; {step}) {{"));
                self.depth += 1;
            }
            Op::If(_) => {
                self.line(&format!("if ({}) {{", of(&self.names, 0)));
                self.depth += 1;
            }
            Op::End | Op::EndIf => {
                self.depth -= 1;
                self.line("}");
            }
            Op::Exit => self.line(&format!("if (!{}) break;", of(&self.names, 0))),
            Op::Check(fault) => {
                let leave = if self.is_collective { "" } else { " return;" };
                let write = |at: usize| {
                    let shown = ir[id].src.get(2 + at);
                    let bits = shown
                        .map_or("0".into(), |&value| to_bits(&self.names.of(value), ir[value].dtype.elem()));
                    format!(
                        " ((u64*)fault)[{}] = {bits};",
                        shown_offset(fault as usize) / size_of::<u64>() + at
                    )
                };
                let (ok, writes) = (of(&self.names, 1), String::from_iter((0..MOST_SHOWN).map(write)));
                self.line(&format!(
                    "if (!{ok}) {{ if (atomicMin(fault, {fault}u) > {fault}u) {{{writes} }}{leave} }}"
                ));
                self.define(id, &of(&self.names, 0));
            }
            Op::Barrier if self.needs_fence => self.line("barrier_for_products();"),
            Op::Barrier => self.line("__syncthreads();"),
            Op::Commit => self.for_batches("commit_copies();", "commit_squares(batches);"),
            Op::Wait(pending) => self.for_batches(
                &format!("wait_for_copies<{pending}>();"),
                &format!("wait_for_squares({pending}, batches);"),
            ),
            Op::CopySquare => {
                let map = self
                    .kernel
                    .matrices
                    .iter()
                    .position(|&matrix| matrix == node.src[1])
                    .expect("stage 21 lists it");
                let (to, place) =
                    (self.names.address(node.src[0]), [2, 3, 4].map(|at| of(&self.names, at)).join(", "));
                self.line(&format!("copy_square({to}, &map{map}, {place}, batches);"));
            }
            Op::Load => self.define(id, &self.load(id)),
            Op::Store => self.line(&format!("{} = {};", self.place(node.src[0], ""), of(&self.names, 1))),
            Op::Atomic(alu) => {
                let held =
                    if elem_of(ir, node.src[1]) == Elem::I64 { Elem::U64 } else { elem_of(ir, node.src[1]) };
                let (address, name) =
                    (self.names.address(node.src[0]), if alu == Alu::Add { "Add" } else { "Max" });
                self.line(&format!("atomic{name}(({held}*)({address}), ({held}){});", of(&self.names, 1)));
            }
            Op::CopyAsync => {
                let (to, from) = (node.src[0], node.src[1]);
                let (bytes, gate) = (ir[to].dtype.bytes(), self.names.of(ir.gate(from)));
                self.line(&format!(
                    "copy_async_{bytes}({}, {}, {gate});",
                    self.names.address(to),
                    self.names.address(from)
                ));
            }
            Op::LoadMatrix(transposed) => {
                let helper = if transposed { "load_transposed" } else { "load_matrices" };
                self.define(id, &format!("{helper}({})", self.names.address(node.src[0])));
            }
            _ => self.define(id, &self.names.value(id)),
        }
    }

    /// The lines for the threads' own copies and for those in bulk, where the kernel has such.
    fn for_batches(&mut self, own: &str, bulk: &str) {
        for (op, line) in [(Op::CopyAsync, own), (Op::CopySquare, bulk)] {
            if self.ir.reaches(self.kernel.sink, OpSet::of(&[op])) {
                self.line(line);
            }
        }
    }

    /// What can be assigned to, or with the qualifier `const ` read.
    fn place(&self, place: Id, qualifier: &str) -> String {
        let (node, storage) = (&self.ir[place], self.names.of(self.ir.storage(place)));
        match (node.op, node.dtype.lanes) {
            (Op::Index, 1) => format!("*({})", self.names.address(place)),
            (Op::Index, _) => {
                format!("*({qualifier}{}*)({})", type_name(node.dtype), self.names.address(place))
            }
            _ => storage,
        }
    }

    fn load(&self, id: Id) -> String {
        let (node, place) = (&self.ir[id], self.ir[id].src[0]);
        let mut value = self.place(place, "const ");
        if node.dtype == DType::BOOL && self.ir[place].op == Op::Index {
            value += " != 0";
        }
        match node.src.get(1) {
            Some(&fallback) => {
                format!("{} ? {value} : {}", self.names.of(self.ir.gate(place)), self.names.of(fallback))
            }
            None => value,
        }
    }
}

fn elem_of(ir: &Ir, id: Id) -> Elem {
    ir[id].dtype.elem()
}
