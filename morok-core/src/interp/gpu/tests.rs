//! Kernels that are written as text: each hazard beside its cure, and the operations against plain Rust.

use super::HazardKind::{self, *};
use super::decode::{Column, Formula};
use super::{Hazard, Simulator, arithmetic};
use crate::gpu::{NO_FAULT, Parameter, shown_offset};
use crate::ir::{DType, Ir, Op, parse};
use crate::kernel::Kernel;
use crate::scalar::{Alu, Elem, Scalar};
use crate::sequence::Shape;

/// What every kernel starts with. `out` has 256 undefined elements, `x` holds 0 to 255, and `s` has 64.
const PRELUDE: &str = "
    out = DEFINE_GLOBAL[0] : *i32
    x = DEFINE_GLOBAL[1] : *i32
    s = DEFINE_SHARED 64:i32, 0:i32 : *i32
    t = THREAD_ID 64:i32 : i32
    block = SPECIAL 2:i32 : i32
    mirror = SUB 63:i32, t : i32
    own = INDEX s, t : *i32
    other = INDEX s, mirror : *i32
    result = INDEX out, t : *i32
";

struct Finished {
    simulator: Simulator,
    out: u64,
    fault: u32,
}

impl Finished {
    fn words(&mut self, count: usize) -> Vec<i32> {
        self.simulator
            .read(self.out, 4 * count)
            .unwrap()
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(i32::from_ne_bytes)
            .collect()
    }
}

fn launch(text: &str, shape: Shape, input: &[u8]) -> Result<Finished, Hazard> {
    let mut ir = Ir::default();
    let order = parse::listing(&mut ir, text).unwrap();
    let sink = ir.node(Op::Sink, DType::VOID, &order);
    let kernel = Kernel { order, ..Kernel::new(&mut ir, sink) };
    let mut simulator = Simulator::new(48 << 10);
    let [out, x, scratch, fault] =
        [1024, input.len(), 512, shown_offset(6)].map(|bytes| simulator.allocate(bytes).unwrap());
    simulator.write(x, input)?;
    simulator.write(fault, &NO_FAULT.to_ne_bytes())?;
    let argument = |parameter| match parameter {
        Parameter::Buffer(buffer) => [out, x][buffer as usize],
        Parameter::Scratch => scratch,
        Parameter::ScratchBytes => 256,
        Parameter::Fault => fault,
        Parameter::Var(_) => unreachable!("no kernel here has a variable"),
    };
    let arguments: Vec<_> = kernel.parameters(&ir).into_iter().map(argument).collect();
    simulator.launch(&ir, &kernel, shape, &arguments)?;
    let fault = u32::from_ne_bytes(simulator.read(fault, 4)?.try_into().unwrap());
    Ok(Finished { simulator, out, fault })
}

/// Runs lines that are separated by `|`, in blocks of 64 threads.
fn run(blocks: u32, lines: &str) -> Result<Finished, Hazard> {
    let input: Vec<u8> = (0..256).flat_map(i32::to_ne_bytes).collect();
    launch(
        &(PRELUDE.to_owned() + &lines.replace('|', "\n")),
        Shape { blocks, threads: 64, shared_bytes: 256 },
        &input,
    )
}

#[track_caller]
fn assert_hazard(kind: HazardKind, blocks: u32, lines: &str) {
    match run(blocks, lines) {
        Err(hazard) => assert_eq!(hazard.kind, kind, "{hazard}"),
        Ok(_) => panic!("no hazard was found"),
    }
}

/// The kernel writes this function of each thread's number.
#[track_caller]
fn assert_gives(lines: &str, expected: impl Fn(i32) -> i32) {
    assert_eq!(run(1, lines).unwrap().words(64), (0..64).map(expected).collect::<Vec<_>>());
}

#[test]
fn shared_memory_needs_a_barrier_between_a_write_and_a_read() {
    let kernel =
        |between| format!("w = STORE own, t | {between} | v = LOAD other : i32 | r = STORE result, v");
    assert_hazard(Race, 1, &kernel(""));
    assert_gives(&kernel("b = BARRIER w"), |t| 63 - t);
    let message = run(1, &kernel("")).err().unwrap().to_string();
    assert!(
        message.contains("thread 0 reads 1 `i32` at element 63 of shared memory, which thread 63 writes")
    );
}

#[test]
fn shared_memory_needs_a_barrier_before_it_is_overwritten() {
    let kernel = |between| {
        format!(
            "w = STORE own, t | b = BARRIER w | v = LOAD other : i32 | u = LOAD own : i32 | {between} \
             | again = STORE own, v | r = STORE result, v"
        )
    };
    assert_hazard(Race, 1, &kernel(""));
    assert_gives(&kernel("c = BARRIER b"), |t| 63 - t);
}

#[test]
fn arrays_of_different_types_race_where_they_overlap() {
    let kernel = |offset| {
        format!(
            "w = STORE own, t | bytes = DEFINE_SHARED 256:i32, 0:i32 : *u8 | at = MUL t, 4:i32 : i32 \
             | to = ADD at, {offset}:i32 : i32 | in = REM to, 256:i32 : i32 | byte = INDEX bytes, in : *u8 \
             | v = STORE byte, 1:u8"
        )
    };
    assert_hazard(Race, 1, &kernel(7));
    assert!(run(1, &kernel(3)).is_ok());
}

#[test]
fn one_thread_owns_each_output() {
    assert_hazard(Race, 1, "first = INDEX out, 0:i32 : *i32 | w = STORE first, 1:i32");
    assert_hazard(Race, 2, "w = STORE result, t");
}

#[test]
fn a_barrier_orders_nothing_between_blocks() {
    // Block 1 writes what block 0 reads.
    assert_hazard(
        Race,
        2,
        "is1 = EQ block, 1:i32 : bool | if = IF is1 | w = STORE result, t | fi = ENDIF if | b = BARRIER w \
         | v = LOAD result : i32",
    );
    // Both read what block 0 then overwrites.
    assert_hazard(
        Race,
        2,
        "p = INDEX x, t : *i32 | v = LOAD p : i32 | b = BARRIER v | is0 = EQ block, 0:i32 : bool | if = IF is0 \
         | w = STORE p, t | fi = ENDIF if",
    );
}

#[test]
fn atomic_additions_commute_with_each_other_and_with_nothing_else() {
    let add = "first = INDEX x, 5:i32 : *i32 | a = ATOMIC_ADD first, t";
    let read = "v = LOAD first : i32 | r = STORE result, v";
    assert!(run(2, add).is_ok());
    assert_gives(&format!("{add} | b = BARRIER a | {read}"), |_| 5 + 63 * 64 / 2);
    assert_hazard(Race, 1, &format!("{add} | {read}"));
    assert_hazard(Undefined, 1, "a = ATOMIC_ADD result, t");
}

#[test]
fn every_thread_must_reach_a_barrier() {
    assert_hazard(Divergence, 1, "low = LT t, 32:i32 : bool | if = IF low | b = BARRIER if | fi = ENDIF if");
    assert_hazard(
        Divergence,
        1,
        "n = ADD t, 1:i32 : i32 | i = RANGE[0 loop] n : i32 | b = BARRIER i | e = END b, i",
    );
    assert!(run(2, "i = RANGE[0 loop] block : i32 | b = BARRIER i | e = END b, i").is_ok());
}

#[test]
fn every_thread_of_a_warp_must_reach_a_shuffle() {
    let kernel = |threads| {
        format!(
            "low = LT t, {threads}:i32 : bool | if = IF low | v = EXCHANGE t, mirror : i32 | fi = ENDIF if"
        )
    };
    assert_hazard(Divergence, 1, &kernel(33));
    assert!(run(1, &kernel(32)).is_ok());
    assert_gives("v = EXCHANGE t, mirror : i32 | r = STORE result, v", |t| t ^ 31);
}

#[test]
fn accesses_stay_inside_their_arrays() {
    for (array, size) in [
        ("a = DEFINE_GLOBAL[1] : *i32", 256),
        ("a = DEFINE_SHARED 8:i32, 16:i32 : *i32", 8),
        ("a = DEFINE_SHARED 64:i32, 16:i32 : *i32", 60),
        ("a = DEFINE_LOCAL 8:i32, 16:i32 : *i32", 8),
        ("a = DEFINE_PRIVATE 3:i32 : *i32", 3),
    ] {
        let kernel = |at: i32| {
            format!(
                "{array} | p = INDEX a, {at}:i32 : *i32 | one = EQ t, 1:i32 : bool | if = IF one | w = STORE p, t | fi = ENDIF if"
            )
        };
        assert!(run(1, &kernel(size - 1)).is_ok(), "{array}");
        assert_hazard(Stray, 1, &kernel(size));
        assert_hazard(Stray, 1, &kernel(-1));
    }
    assert_hazard(Stray, 1, "a = TABLE[7 8] : *i32 | p = INDEX a, t : *i32 | v = LOAD p : i32");
}

#[test]
fn a_gate_holds_back_a_load() {
    assert_gives(
        "a = TABLE[7 -8] : *i32 | in = LT t, 2:i32 : bool | p = INDEX a, t, in : *i32 | v = LOAD p, 9:i32 : i32 \
         | r = STORE result, v",
        |t| [7, -8, 9][t.min(2) as usize],
    );
}

#[test]
fn a_vector_is_aligned_to_its_size() {
    let kernel = |at| {
        format!(
            "p = INDEX x, {at}:i32 : *i32x4 | v = LOAD p : i32x4 | l = GEP[3] v : i32 | r = STORE result, l"
        )
    };
    assert_hazard(Misaligned, 1, &kernel(2));
    assert_gives(&kernel(4), |_| 7);
    assert_hazard(Illegal, 1, "p = INDEX x, 0:i32 : *i32x8 | v = LOAD p : i32x8");
}

#[test]
fn memory_starts_undefined() {
    assert_hazard(Undefined, 1, "v = LOAD result : i32");
    assert_hazard(Undefined, 1, "v = LOAD own : i32");
    // Block 1 runs first, and what it leaves is not block 0's.
    assert_hazard(
        Undefined,
        2,
        "is1 = EQ block, 1:i32 : bool | if = IF is1 | w = STORE own, t | fi = ENDIF if | v = LOAD own : i32",
    );
    let mut finished = run(1, "r = STORE result, t").unwrap();
    assert_eq!(finished.simulator.read(finished.out, 4 * 65).unwrap_err().kind, Undefined);
}

#[test]
fn an_asynchronous_copy_is_seen_after_its_wait_and_by_others_after_a_barrier() {
    let kernel = |between: &str, place: &str| {
        format!(
            "in = LT t, 60:i32 : bool | from = INDEX x, t, in : *i32 | c = COPY_ASYNC own, from | {between} \
             | v = LOAD {place} : i32 | r = STORE result, v"
        )
    };
    let copied = |t| if t < 60 { t } else { 0 };
    for too_little in ["", "k = COMMIT c | b = BARRIER k", "w = WAIT[0] c", "k = COMMIT c | w = WAIT[1] k"] {
        assert_hazard(UnfinishedCopy, 1, &kernel(too_little, "own"));
    }
    assert_gives(&kernel("k = COMMIT c | l = COMMIT k | w = WAIT[1] l", "own"), copied);
    assert_hazard(Race, 1, &kernel("k = COMMIT c | b = BARRIER k | w = WAIT[0] b", "other"));
    assert_gives(&kernel("k = COMMIT c | w = WAIT[0] k | b = BARRIER w", "other"), |t| copied(63 - t));
    // It also races with the readers of what it replaces.
    assert_hazard(
        Race,
        1,
        &format!("w = STORE own, t | b = BARRIER w | u = LOAD other : i32 | {}", kernel("", "own")),
    );
}

#[test]
fn a_launch_keeps_to_the_limits() {
    let shape = Shape { blocks: 1, threads: 1024, shared_bytes: 48 << 10 };
    assert!(launch("", shape, &[]).is_ok());
    for shape in [
        Shape { blocks: 0, ..shape },
        Shape { blocks: 1 << 31, ..shape },
        Shape { threads: 1025, ..shape },
        Shape { shared_bytes: (48 << 10) + 1, ..shape },
    ] {
        assert_eq!(launch("", shape, &[]).err().map(|hazard| hazard.kind), Some(Illegal));
    }
}

#[test]
fn each_thread_leaves_a_loop_in_its_own_time() {
    assert_gives(
        "sum = DEFINE_REG : *i32 | z = STORE sum, 0:i32 | i = RANGE[0 loop] t : i32 | old = LOAD sum : i32 \
         | go = LT old, 100:i32 : bool | exit = EXIT go, i | new = ADD old, i : i32 | w = STORE sum, new \
         | e = END w, i | after = AFTER sum, e : *i32 | v = LOAD after : i32 | r = STORE result, v",
        |t| (0..t).fold(0, |sum, i| if sum < 100 { sum + i } else { sum }),
    );
}

#[test]
fn the_least_fault_is_kept_and_ends_its_thread_unless_the_kernel_is_collective() {
    let kernel = |last| {
        format!(
            "z = STORE result, -1:i32 | i = RANGE[0 loop] 2:i32 : i32 | a = LT t, 62:i32 : bool \
             | u = CHECK[3] t, a : i32 | b = LT t, 61:i32 : bool | v = CHECK[5] u, b : i32 | e = END v, i \
             | r = STORE result, t | {last}"
        )
    };
    assert_eq!(run(1, &kernel("")).unwrap().fault, 3);
    assert_gives(&kernel(""), |t| if t < 61 { t } else { -1 });
    assert_gives(&kernel("c = BARRIER r"), |t| t);
}

/// The lines that give one warp the product of a 16 × 16 matrix and a 16 × 8 one, which follows it in `x`. Both are
/// row-major. The fragments are loaded as the PTX manual's examples load them, so the three layouts must fit together.
const HALF_PRODUCT: &str = "
    out = DEFINE_GLOBAL[0] : *f32
    x = DEFINE_GLOBAL[1] : *HALF
    s = DEFINE_SHARED 512:i32, 0:i32 : *HALF
    t = THREAD_ID 32:i32 : i32
    own = MUL t, 8:i32 : i32
    i = RANGE[0 loop] 2:i32 : i32
      start = MUL i, 256:i32 : i32
      at = ADD start, own : i32
      in = LT at, 384:i32 : bool
      from = INDEX x, at, in : *HALFx8
      to = INDEX s, at : *HALFx8
      copy = COPY_ASYNC to, from
    end = END copy, i
    commit = COMMIT end
    wait = WAIT[0] commit
    barrier = BARRIER wait
    row = REM t, 16:i32 : i32
    half = DIV t, 16:i32 : i32
    down = MUL row, 16:i32 : i32
    along = MUL half, 8:i32 : i32
    a_at = ADD down, along : i32
    a_row = INDEX s, a_at : *HALFx8
    a = LOAD_MATRIX a_row : HALFx8
    b_at = ADD own, 256:i32 : i32
    b_row = INDEX s, b_at : *HALFx8
    both = LOAD_TRANSPOSED b_row : HALFx8
    b = GEP[0 1 2 3] both : HALFx4
";

/// The same for a 16 × 8 matrix and an 8 × 8 one, element by element.
const TF32_PRODUCT: &str = "
    out = DEFINE_GLOBAL[0] : *f32
    x = DEFINE_GLOBAL[1] : *f32
    t = THREAD_ID 32:i32 : i32
    group = DIV t, 4:i32 : i32
    place = REM t, 4:i32 : i32
    down = MUL group, 8:i32 : i32
    in_a = ADD down, place : i32
    deep = MUL place, 8:i32 : i32
    in_b = ADD deep, group : i32
";

/// Adds `a * b` to halves, and stores the result row-major.
const STORE_PRODUCT: &str = "
    c = SPLAT 0.5:f32 : f32x4
    d = WMMA a, b, c : f32x4
    top = MUL t, 2:i32 : i32
    bottom = ADD top, 64:i32 : i32
    upper = GEP[0 1] d : f32x2
    lower = GEP[2 3] d : f32x2
    p = INDEX out, top : *f32x2
    q = INDEX out, bottom : *f32x2
    u = STORE p, upper
    l = STORE q, lower
";

/// Multiplies whole numbers, each given with an error that the product's precision must round away.
fn assert_product(fragments: &str, elem: Elem, depth: usize, error: f64) {
    let number = |at: usize| ((at * at * 7 + at / 5) % 23 + 1) as f64;
    let mut input = vec![0; 24 * depth * elem.bytes()];
    for (at, bytes) in input.chunks_mut(elem.bytes()).enumerate() {
        Scalar::float(elem, number(at) * (1.0 + error)).write(bytes);
    }
    let shape = Shape { blocks: 1, threads: 32, shared_bytes: 1024 };
    let product = launch(&(fragments.to_owned() + STORE_PRODUCT), shape, &input).unwrap().words(128);
    for (at, bits) in product.into_iter().enumerate() {
        let terms = (0..depth).map(|k| number(at / 8 * depth + k) * number(16 * depth + k * 8 + at % 8));
        assert_eq!(
            f64::from(f32::from_bits(bits as u32)),
            0.5 + terms.sum::<f64>(),
            "element {at} of {elem}"
        );
    }
}

#[test]
fn fragments_multiply_as_their_matrices_do() {
    for elem in [Elem::F16, Elem::Bf16] {
        assert_product(&HALF_PRODUCT.replace("HALF", elem.name()), elem, 16, 0.0);
    }
    let load = |(name, from, offset): (&str, &str, usize)| {
        format!("at = ADD {from}, {offset}:i32 : i32\np = INDEX x, at : *f32\n{name} = LOAD p : f32\n")
    };
    let places = [
        ("a0", "in_a", 0),
        ("a1", "in_a", 64),
        ("a2", "in_a", 4),
        ("a3", "in_a", 68),
        ("b0", "in_b", 128),
        ("b1", "in_b", 160),
    ];
    let fragments = "a = VECTORIZE a0, a1, a2, a3 : f32x4\nb = VECTORIZE b0, b1 : f32x2\n";
    for error in [-1e-4, 1e-4] {
        assert_product(
            &(TF32_PRODUCT.to_owned() + &places.map(load).concat() + fragments),
            Elem::F32,
            8,
            error,
        );
    }
}

#[test]
fn the_quick_loops_agree_with_the_definitions() {
    use Alu::*;
    let patterns =
        [0, 1, 7, 33, 0x80, 0x8000, 0x3fc0_0000, 0x7f80_0000, 0x8000_0000, 1 << 63, u64::MAX - 1, u64::MAX];
    let on_floats = [Add, Sub, Mul, MulAdd, Lt, Le, Eq, Ne, Min, Max];
    let on_ints = [Add, Sub, Mul, And, Or, Xor, Shl, Shr, Lt, Le, Eq, Ne, Min, Max];
    let compute = |formula, to: Elem, operands: &[Scalar]| {
        let column = |first, elem| Column { first, step: 0, elem };
        let columns: Vec<_> =
            operands.iter().zip(1..).map(|(operand, at)| column(at, operand.elem)).collect();
        let mut values: Vec<_> = [0].into_iter().chain(operands.iter().map(|operand| operand.bits)).collect();
        arithmetic::compute(formula, column(0, to), &columns, &[0], &mut values);
        Scalar { elem: to, bits: values[0] }
    };
    let agree = |a: Scalar, b: Scalar| a == b || a.as_float().is_nan() && b.as_float().is_nan();
    for elem in Elem::ALL.into_iter().filter(|&elem| elem != Elem::Bool) {
        let values = patterns.map(|bits| Scalar::from_bits(elem, bits));
        for (a, to) in values.into_iter().flat_map(|a| Elem::ALL.map(|to| (a, to))) {
            assert!(agree(compute(Formula::Cast, to, &[a]), a.cast(to)), "{a} as {to}");
        }
        for &alu in if elem.is_float() { &on_floats[..] } else { &on_ints }.iter().filter(|_| !elem.is_half())
        {
            for operands in values.into_iter().flat_map(|a| values.map(|b| [a, b, a])) {
                let operands = &operands[..alu.arity()];
                let actual = compute(Formula::Alu(alu), alu.result(elem), operands);
                assert!(agree(actual, alu.apply(operands)), "{alu:?} of {operands:?}");
            }
        }
    }
}
