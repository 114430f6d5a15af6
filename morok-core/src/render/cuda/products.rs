//! The products that a group of four warps does together. Each form in a program has a function of its own, since an
//! instruction names every register of its accumulators.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::values::Names;
use crate::ir::{Id, Ir, Op};
use crate::kernel::Kernel;
use crate::scalar::Elem;
use crate::target::Gpu;

/// An empty `asm` ties a register to its place among the others, which NVRTC keeps in order. Without that, it could move
/// a use of a sum to before the wait, or the making of an operand to after the fence.
///
/// A descriptor has the address, the distance between squares where their lines are across the terms, the distance
/// between eights of lines, and the number of the swizzle. Distances are in units of 16 bytes.
const SHARED: &str = r#"
template <int N> struct Sums { f32 at[N]; };

template <int N> __device__ __forceinline__ void pin(Sums<N>& sums) {
#pragma unroll
    for (int n = 0; n < N; ++n) asm volatile("" : "+f"(sums.at[n]) : : "memory");
}

__device__ __forceinline__ void pin(uint4 a) {
    asm volatile("" : : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w) : "memory");
}

__device__ __forceinline__ u32 in_pieces(const void* matrix) {
    return (u32)__cvta_generic_to_shared(matrix) / 16 % 16384 | 512 << 16;
}

__device__ __forceinline__ u64 descriptor(u32 low) {
    return (u64)(64 | 1 << 30) << 32 | low;
}

__device__ __forceinline__ void barrier_for_products() {
    asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
    __syncthreads();
}

template <int PENDING, int N> __device__ __forceinline__ Sums<N> await_products(Sums<N> sums) {
    asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(PENDING) : "memory");
    pin(sums);
    return sums;
}
"#;

/// What tells one function from another.
struct Form {
    elem: Elem,
    /// The accumulators of a thread.
    sums: u32,
    steps: usize,
    /// Whether they start as zeros, which need not be given.
    is_first: bool,
    /// Whether the lines of each operand are across the terms. A left operand in registers has none.
    across: (Option<bool>, bool),
}

impl Form {
    fn of(ir: &Ir, id: Id) -> Option<Self> {
        let (Op::GroupProduct([left, right]), &[c, a, ..]) = (ir[id].op, &ir[id].src[..]) else {
            return None;
        };
        Some(Self {
            elem: ir[a].dtype.elem(),
            sums: ir[id].dtype.lanes,
            steps: ir[id].src.len() / 2,
            is_first: ir[c].op == Op::Vectorize && ir[c].src.iter().all(|&lane| ir.is_zero(lane)),
            across: ((ir[a].op == Op::Index).then_some(left), right),
        })
    }

    fn name(&self) -> String {
        let layout =
            |across: Option<bool>| across.map_or("held", |across| if across { "across" } else { "along" });
        let (verb, Self { elem, sums, steps, .. }) =
            (if self.is_first { "multiply" } else { "accumulate" }, self);
        format!(
            "{verb}_{elem}_{}x{}_{}_{}",
            2 * sums,
            16 * steps,
            layout(self.across.0),
            layout(Some(self.across.1))
        )
    }

    fn function(&self) -> String {
        let (sums, is_held) = (self.sums, self.across.0.is_none());
        let left = if is_held { "uint4" } else { "u32" };
        let given = (!self.is_first).then(|| format!("Sums<{sums}> c"));
        let operands = (0..self.steps).map(|step| format!("{left} a{step}, u32 b{step}"));
        let parameters = given.into_iter().chain(operands).collect::<Vec<_>>().join(", ");
        let mut text =
            format!("\n__device__ __forceinline__ Sums<{sums}> {}({parameters}) {{\n", self.name());
        let _ =
            if self.is_first { writeln!(text, "    Sums<{sums}> c;") } else { writeln!(text, "    pin(c);") };
        (0..self.steps).filter(|_| is_held).for_each(|step| _ = writeln!(text, "    pin(a{step});"));
        text += "    asm volatile(\"wgmma.fence.sync.aligned;\" : : : \"memory\");\n";
        text.extend((0..self.steps).map(|step| self.instruction(step)));
        text + "    asm volatile(\"wgmma.commit_group.sync.aligned;\" : : : \"memory\");\n    return c;\n}\n"
    }

    fn instruction(&self, step: usize) -> String {
        let (&Self { elem, sums, across, .. }, adds) = (self, step > 0 || !self.is_first);
        let list = |numbers: std::ops::Range<u32>, each: &dyn Fn(u32) -> String| {
            numbers.map(each).collect::<Vec<_>>().join(", ")
        };
        let registers = |numbers| format!("{{{}}}", list(numbers, &|number| format!("%{number}")));
        let (a, b, inputs, flags) = match across.0 {
            Some(left) => (
                format!("%{sums}"),
                sums + 1,
                format!("\"l\"(descriptor(a{step}))"),
                format!("{}, ", u8::from(left)),
            ),
            None => {
                let words = ["x", "y", "z", "w"].map(|word| format!("\"r\"(a{step}.{word})"));
                (registers(sums..sums + 4), sums + 4, words.join(", "), String::new())
            }
        };
        let outputs = list(0..sums, &|at| format!("\"{}f\"(c.at[{at}])", if adds { '+' } else { '=' }));
        format!(
            "    asm volatile(\"wgmma.mma_async.sync.aligned.m64n{}k16.f32.{elem}.{elem} {}, {a}, %{b}, {}, 1, 1, \
             {flags}{};\"\n        : {outputs}\n        : {inputs}, \"l\"(descriptor(b{step})) : \"memory\");\n",
            2 * sums,
            registers(0..sums),
            u8::from(adds),
            u8::from(across.1),
        )
    }
}

/// The arguments of a kernel's `__launch_bounds__`. Its products overlap with those of the other blocks on its
/// multiprocessor, so it asks for as many as the shared memory allows, if that leaves registers for more than the sums.
pub(super) fn launch_bounds(ir: &Ir, kernel: &Kernel) -> String {
    const OTHER_REGISTERS: u32 = 64;
    let sums: u32 = kernel.order.iter().filter_map(|&id| Form::of(ir, id)).map(|form| form.sums).sum();
    // The driver takes 1 KiB for each block.
    let by_memory = (Gpu::SM90.shared_bytes + 1024) / (kernel.shared + 1024);
    match by_memory.min((1 << 16) / (kernel.threads * (sums + OTHER_REGISTERS))) {
        blocks @ 2.. if sums > 0 => format!("{}, {blocks}", kernel.threads),
        _ => kernel.threads.to_string(),
    }
}

/// The functions that the products among some nodes call.
pub(super) fn functions<'a>(ir: &Ir, nodes: impl Iterator<Item = &'a Id>) -> String {
    let all: BTreeSet<String> =
        nodes.filter_map(|&id| Form::of(ir, id)).map(|form| form.function()).collect();
    if all.is_empty() { String::new() } else { SHARED.to_owned() + &String::from_iter(all) }
}

/// The expression for a `GROUP_PRODUCT`.
pub(super) fn call(ir: &Ir, id: Id, names: &Names) -> String {
    let form = Form::of(ir, id).expect("the node is a product");
    let argument = |&id: &Id| match (ir[id].op == Op::Index).then(|| names.base(id)) {
        Some((base, constant)) if constant >= 0 && constant % 8 == 0 => {
            format!("in_pieces({base}) + {}", constant / 8)
        }
        Some(_) => format!("in_pieces({})", names.address(id)),
        None => names.of(id),
    };
    let arguments: Vec<String> = ir[id].src[usize::from(form.is_first)..].iter().map(argument).collect();
    format!("{}({})", form.name(), arguments.join(", "))
}
