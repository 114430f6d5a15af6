//! Launches kernels that were compiled while the program ran, and so have the C calling convention.

use morok_core::Program;
use morok_core::ir::evaluate::size;
use morok_core::ir::{Id, IdMap, Ir, Op, OpSet};
use morok_core::scalar::{Alu, Elem, Scalar};
use smallvec::{SmallVec, smallvec};

use super::{Call, Frame, Launch, Run, Stop, count};

/// One task of a launch. It returns 0, or 1 more than an index into its function's faults.
pub type ForeignTask = unsafe extern "C" fn(frame: *const Frame, task: i64, scratch: *mut u8) -> u32;

impl Run for ForeignTask {
    #[inline(always)]
    unsafe fn run(self, frame: &Frame, task: i64, scratch: *mut u8) -> u32 {
        // SAFETY: passed on to the caller.
        unsafe { self(frame, task, scratch) }
    }
}

/// What it takes to run a program, without its IR. Each size is the number of a step.
pub(crate) struct Launches {
    steps: Vec<Step>,
    /// The bytes in an element of each, and its shape.
    temporaries: Vec<(usize, Vec<usize>)>,
    launches: Vec<Planned>,
}

struct Planned {
    kernel: ForeignTask,
    undo: Option<ForeignTask>,
    tasks: usize,
    scratch: usize,
    parallel: Option<usize>,
}

/// An operation of the formulas for the sizes, on earlier steps. They mean what [`size`] says, but need no memory.
enum Step {
    Constant(i64),
    Var(usize),
    Sum(usize, usize),
    Product(usize, usize),
    Alu(Alu, [(usize, Elem); 3]),
    Cast(usize, Elem, Elem),
}

impl Launches {
    /// `tasks` has the kernel of each of the program's launches, and its undo if it has one.
    pub(crate) fn new(
        program: &Program,
        tasks: impl IntoIterator<Item = (ForeignTask, Option<ForeignTask>)>,
    ) -> Self {
        let (mut steps, mut numbers) = (Vec::new(), IdMap::default());
        let mut add = |root: Id| add_steps(&program.ir, root, &mut steps, &mut numbers);
        let temporaries = (program.temporaries.iter())
            .map(|temporary| {
                (temporary.elem.bytes(), temporary.shape.iter().copied().map(&mut add).collect())
            })
            .collect();
        let launches = (program.launches.iter().zip(tasks))
            .map(|(launch, (kernel, undo))| Planned {
                kernel,
                undo,
                tasks: add(launch.kernel.tasks),
                scratch: add(launch.kernel.scratch),
                parallel: launch.kernel.plan.parallel.map(&mut add),
            })
            .collect();
        Self { steps, temporaries, launches }
    }

    /// Runs the program.
    ///
    /// # Safety
    /// The kernels must be the program's, and the buffers and variables must suit it.
    pub(crate) unsafe fn run(&self, buffers: &[*mut u8], vars: &[u64]) -> Option<Stop> {
        let mut values = SmallVec::<[i64; 256]>::new();
        for step in &self.steps {
            values.push(step.value(&values, vars));
        }
        let mut temporaries = SmallVec::<[usize; 16]>::new();
        for (width, shape) in &self.temporaries {
            temporaries
                .push(shape.iter().fold(*width, |bytes, &axis| bytes.saturating_mul(count(values[axis]))));
        }
        let mut launches = SmallVec::<[Launch<ForeignTask>; 16]>::new();
        for &Planned { kernel, undo, tasks, scratch, parallel } in &self.launches {
            let parallel = parallel.is_some_and(|parallel| values[parallel] != 0);
            launches.push(Launch { kernel, undo, tasks: values[tasks], scratch: values[scratch], parallel });
        }
        let mut table: SmallVec<[*mut u8; 16]> = smallvec![std::ptr::null_mut(); temporaries.len()];
        let mut call = Call { frame: Frame::new(buffers, vars), stop: None };
        // SAFETY: passed on to the caller.
        unsafe { call.run_with(&temporaries, &mut table, &launches) };
        call.stop
    }
}

/// Adds the steps that a node still lacks, and gives the number of its own.
fn add_steps(ir: &Ir, root: Id, steps: &mut Vec<Step>, numbers: &mut IdMap<usize>) -> usize {
    for id in ir.walk(root, |id| !numbers.contains(id)) {
        let node = &ir[id];
        let operand = |at: usize| {
            let source = node.src[at.min(node.src.len() - 1)];
            (numbers.get(source).expect("sources come first"), ir[source].dtype.elem())
        };
        steps.push(match node.op {
            Op::Var(var, _) => Step::Var(var as usize),
            _ if !ir.reaches(id, OpSet::of(&[Op::Var(0, 0)])) => Step::Constant(size(ir, id, &[])),
            Op::Alu(Alu::Add) if node.dtype.is_index() => Step::Sum(operand(0).0, operand(1).0),
            Op::Alu(Alu::Mul) if node.dtype.is_index() => Step::Product(operand(0).0, operand(1).0),
            Op::Alu(alu) => Step::Alu(alu, [0, 1, 2].map(operand)),
            Op::Cast => Step::Cast(operand(0).0, operand(0).1, node.dtype.elem()),
            op => unreachable!("the size of a launch depends on {op:?}"),
        });
        numbers.insert(id, steps.len() - 1);
    }
    numbers.get(root).expect("the root has a step")
}

impl Step {
    #[inline]
    fn value(&self, earlier: &[i64], vars: &[u64]) -> i64 {
        let scalar = |(step, elem): (usize, Elem)| Scalar::from_bits(elem, earlier[step] as u64);
        match *self {
            Self::Constant(value) => value,
            Self::Var(var) => vars[var] as i64,
            Self::Sum(a, b) => earlier[a].saturating_add(earlier[b]),
            Self::Product(a, b) => earlier[a].saturating_mul(earlier[b]),
            Self::Alu(alu, operands) => alu.apply(&operands.map(scalar)).bits as i64,
            Self::Cast(x, from, to) => scalar((x, from)).cast(to).bits as i64,
        }
    }
}
