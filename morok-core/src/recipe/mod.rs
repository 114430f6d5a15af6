//! What it takes to launch a program, without its IR: the sizes of its memory and its kernels, as formulas of a call's
//! variables. The JIT, the GPU and the interpreter all launch from this, and rendered Rust has it written out.

mod formulas;

use crate::execute::{Launch, Step};
use crate::ir::evaluate::MOST_THREADS;
use crate::ir::{Id, IdMap, Op};
use crate::program::Program;
use formulas::Formulas;

/// A program's launches. Each size in it is the number of a value of its formulas.
pub struct Recipe {
    formulas: Formulas,
    /// The bytes in an element of each, and its shape.
    temporaries: Vec<(usize, Vec<usize>)>,
    /// One for each of [`Program::kernels`].
    kernels: Vec<Sizes>,
    /// The number of each launch's kernel, and of its undo.
    launches: Vec<(usize, Option<usize>)>,
    uses_pool: bool,
}

struct Sizes {
    tasks: usize,
    scratch: usize,
    parallel: Option<usize>,
    matrices: Vec<(u32, [usize; 3])>,
}

/// A recipe, with the values of one call.
#[derive(Clone, Copy)]
pub struct Measured<'a> {
    recipe: &'a Recipe,
    values: &'a [i64],
    /// The threads that its kernels must be told of.
    pub pool: i64,
}

impl Recipe {
    /// That of a program.
    pub fn new(program: &Program) -> Self {
        let (ir, mut formulas, mut numbers) = (&*program.ir, Formulas::default(), IdMap::default());
        let mut add = |root: Id| formulas.add(ir, root, &mut numbers);
        let temporaries = (program.temporaries.iter())
            .map(|temporary| {
                (temporary.elem.bytes(), temporary.shape.iter().copied().map(&mut add).collect())
            })
            .collect();
        let mut kernels = Vec::new();
        for kernel in program.kernels() {
            let matrix = |&id: &Id| match (ir[ir[id].src[0]].op, &ir[id].src[1..]) {
                (Op::Global(buffer), &[length, lines, pitch]) => {
                    (buffer, [length, lines, pitch].map(&mut add))
                }
                _ => unreachable!("a matrix is in a buffer of the call"),
            };
            let matrices = kernel.matrices.iter().map(matrix).collect();
            let parallel = kernel.plan.parallel.map(&mut add);
            kernels.push(Sizes {
                tasks: add(kernel.tasks),
                scratch: add(kernel.scratch),
                parallel,
                matrices,
            });
        }
        let mut numbers = 0..;
        let mut next = || numbers.next().unwrap_or_default();
        let launches =
            program.launches.iter().map(|launch| (next(), launch.undo.is_some().then(&mut next))).collect();
        Self { formulas, temporaries, kernels, launches, uses_pool: program.uses_pool }
    }

    /// What the room that [`Self::measure`] is given must hold.
    #[inline]
    pub fn blank(&self) -> &[i64] {
        &self.formulas.initial
    }

    /// Its sizes in a call. It asks for the size of the pool only if that matters and there is work for threads, since
    /// asking may start them.
    #[inline]
    pub fn measure<'a>(
        &'a self,
        vars: &[u64],
        pool: impl FnOnce() -> usize,
        room: &'a mut [i64],
    ) -> Measured<'a> {
        let mut threads = 1;
        self.formulas.evaluate(vars, threads, room);
        if self.uses_pool && self.kernels.iter().any(|kernel| kernel.parallel.is_some_and(|at| room[at] != 0))
        {
            threads = pool().min(MOST_THREADS as usize) as i64;
            self.formulas.evaluate(vars, threads, room);
        }
        Measured { recipe: self, values: room, pool: threads }
    }
}

/// A size as a count. It saturates, and is 0 unless it is positive.
#[inline(always)]
pub fn count(value: i64) -> usize {
    usize::try_from(value.max(0)).unwrap_or(usize::MAX)
}

impl Measured<'_> {
    /// The bytes of each temporary. They saturate.
    #[inline]
    pub fn temporaries(self) -> impl ExactSizeIterator<Item = usize> {
        self.recipe.temporaries.iter().map(move |(width, shape)| {
            shape.iter().fold(*width, |bytes, &axis| bytes.saturating_mul(count(self.values[axis])))
        })
    }

    /// The steps of the call. `kernel` gives the back end's own name for each of [`Program::kernels`].
    #[inline]
    pub fn steps<K>(self, kernel: impl Fn(usize) -> K) -> impl ExactSizeIterator<Item = Step<K>> {
        self.recipe.launches.iter().map(move |&(number, undo)| {
            let (tasks, scratch) = self.work(number);
            let parallel = self.recipe.kernels[number].parallel.is_some_and(|at| self.values[at] != 0);
            Step::Run(Launch { kernel: kernel(number), tasks, parallel, scratch, undo: undo.map(&kernel) })
        })
    }

    /// The tasks of a kernel, and the scratch of each.
    #[inline]
    pub fn work(self, kernel: usize) -> (i64, i64) {
        let Sizes { tasks, scratch, .. } = self.recipe.kernels[kernel];
        (self.values[tasks], self.values[scratch])
    }

    /// The buffer of each matrix that a kernel copies in bulk, and the other [words](crate::gpu::MATRIX_WORDS) of that.
    pub fn matrices(self, kernel: usize) -> Vec<(u32, [u64; 3])> {
        let words =
            |&(buffer, words): &(u32, [usize; 3])| (buffer, words.map(|at| self.values[at].max(0) as u64));
        self.recipe.kernels[kernel].matrices.iter().map(words).collect()
    }
}
