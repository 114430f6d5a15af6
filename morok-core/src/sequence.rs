//! The launches of one call on a GPU, as plain numbers. The macro embeds them as text, and the runtime and the simulator
//! both run them.

use std::fmt::Write;

use crate::execute::{Launch, Request, Step, execute};
use crate::gpu::{NO_FAULT, Parameter, shown_offset};
use crate::graph::{Fault, MOST_SHOWN};
use crate::ir::{Op, OpSet};
use crate::kernel::Kernel;
use crate::program::Program;
use crate::recipe::{Recipe, count};

/// The threads of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The blocks in the grid.
    pub blocks: u32,
    /// The threads in a block.
    pub threads: u32,
    /// The shared memory of a block.
    pub shared_bytes: u32,
}

/// One kernel of a [`Sequence`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The name of its function in the source.
    pub name: String,
    /// Whether it runs only after a fault, to undo the launch before it.
    pub undoes: bool,
    /// Its threads.
    pub shape: Shape,
    /// The scratch of each block.
    pub scratch_bytes: usize,
    /// What it takes.
    pub parameters: Vec<Parameter>,
    /// The buffer of each matrix that it copies in bulk, and the other [words](crate::gpu::MATRIX_WORDS) of that.
    pub matrices: Vec<(u32, [u64; 3])>,
}

/// All that a call needs to know of a program, besides its source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sequence {
    /// The bytes of each temporary.
    pub temporaries: Vec<usize>,
    /// A launch for each of [`Program::kernels`].
    pub launches: Vec<Entry>,
}

/// Where the memory of a call is.
#[derive(Clone, Copy, Debug)]
pub struct Addresses<'a> {
    /// The parameters, the outputs and the temporaries.
    pub buffers: &'a [u64],
    /// [`Sequence::scratch_bytes`] bytes.
    pub scratch: u64,
    /// What [`Parameter::Fault`] points to, if the sequence [can fault](Sequence::can_fault). It has room for every
    /// fault of the function.
    pub fault: u64,
}

/// Something that runs launches in order.
pub trait Queue {
    /// Why it could not.
    type Error;

    /// Queues the launch with this number.
    fn launch(&mut self, number: usize, shape: Shape, arguments: &mut [u64]) -> Result<(), Self::Error>;

    /// Waits for the launches, and reads some bytes.
    fn read<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Self::Error>;
}

impl Program {
    /// The launches of a call with these variables, if it was compiled for a GPU.
    pub fn sequence(&self, vars: &[u64]) -> Sequence {
        let mut sequence = Sequence::default();
        for (number, launch) in self.launches.iter().enumerate() {
            for (undoes, kernel) in [(false, Some(&launch.kernel)), (true, launch.undo.as_ref())] {
                sequence.launches.extend(kernel.map(|kernel| Entry {
                    name: format!("{}{number}", if undoes { "undo" } else { "kernel" }),
                    undoes,
                    shape: Shape { blocks: 0, threads: kernel.threads, shared_bytes: kernel.shared },
                    scratch_bytes: 0,
                    parameters: kernel.parameters(&self.ir),
                    matrices: Vec::new(),
                }));
            }
        }
        sequence.measure(&Recipe::new(self), vars);
        sequence
    }

    /// Whether its sequence is the same for any variables.
    pub fn has_fixed_sequence(&self) -> bool {
        let shapes = self.temporaries.iter().flat_map(|temporary| temporary.shape.iter().copied());
        let own = |kernel: &Kernel| [kernel.tasks, kernel.scratch].into_iter().chain(kernel.matrices.clone());
        let mut sizes = self.kernels().flat_map(own).chain(shapes);
        !sizes.any(|id| self.ir.reaches(id, OpSet::of(&[Op::Var(0, 0)])))
    }
}

impl Sequence {
    /// Makes a sequence of a program, which has this recipe, that of a call with other variables.
    pub fn measure(&mut self, recipe: &Recipe, vars: &[u64]) {
        let mut room = recipe.blank().to_vec();
        let measured = recipe.measure(vars, || 1, &mut room);
        self.temporaries = measured.temporaries().collect();
        for (number, launch) in self.launches.iter_mut().enumerate() {
            let (tasks, scratch) = measured.work(number);
            launch.shape.blocks = count(tasks).try_into().unwrap_or(u32::MAX);
            (launch.scratch_bytes, launch.matrices) = (count(scratch), measured.matrices(number));
        }
    }

    /// Its steps, in which a kernel is the number of its entry.
    fn steps(&self) -> Vec<Step<usize>> {
        let step = |(kernel, launch): (usize, &Entry)| {
            let undo = self.launches.get(kernel + 1).is_some_and(|next| next.undoes).then_some(kernel + 1);
            let (tasks, scratch) = (launch.shape.blocks.into(), launch.scratch_bytes as i64);
            Step::Run(Launch { kernel, tasks, parallel: true, scratch, undo })
        };
        self.launches.iter().enumerate().filter(|(_, launch)| !launch.undoes).map(step).collect()
    }

    /// The scratch of its most demanding launch. It saturates.
    pub fn scratch_bytes(&self) -> usize {
        let bytes = |launch: &Entry| launch.scratch_bytes.saturating_mul(launch.shape.blocks as usize);
        self.launches.iter().map(bytes).max().unwrap_or(0)
    }

    /// Whether a launch checks its data.
    pub fn can_fault(&self) -> bool {
        self.launches.iter().any(|launch| launch.parameters.contains(&Parameter::Fault))
    }

    /// Queues the launches, and waits only for those that check their data. It gives any fault.
    pub fn run<Q: Queue>(
        &self,
        memory: Addresses<'_>,
        vars: &[u64],
        queue: &mut Q,
    ) -> Result<Option<Fault>, Q::Error> {
        let mut arguments = Vec::new();
        execute(&self.steps(), |request| {
            let (Request::Run(&Launch { kernel: number, .. }) | Request::Undo(&number)) = request;
            let launch = &self.launches[number];
            if launch.shape.blocks == 0 {
                return Ok(None);
            }
            arguments.clear();
            arguments.extend(launch.parameters.iter().map(|&parameter| match parameter {
                Parameter::Buffer(buffer) => memory.buffers[buffer as usize],
                Parameter::Var(var) => vars[var as usize],
                Parameter::Scratch => memory.scratch,
                Parameter::ScratchBytes => launch.scratch_bytes as u64,
                Parameter::Fault => memory.fault,
            }));
            for &(buffer, words) in &launch.matrices {
                arguments.extend([memory.buffers[buffer as usize]].into_iter().chain(words));
            }
            queue.launch(number, launch.shape, &mut arguments)?;
            if launch.undoes || !launch.parameters.contains(&Parameter::Fault) {
                return Ok(None);
            }
            let fault = u32::from_ne_bytes(queue.read(memory.fault)?);
            if fault == NO_FAULT {
                return Ok(None);
            }
            let (number, mut shown) = (fault as usize, [0; MOST_SHOWN]);
            for (word, offset) in shown.iter_mut().zip((shown_offset(number)..).step_by(size_of::<u64>())) {
                *word = u64::from_ne_bytes(queue.read(memory.fault + offset as u64)?);
            }
            Ok(Some(Fault { number, shown }))
        })
    }

    /// The sequence, a blank line, and the source of its kernels. The macro's class of GPUs has no matrices.
    pub fn to_image(&self, source: &str) -> String {
        let mut text = String::from("temporaries");
        self.temporaries.iter().for_each(|bytes| _ = write!(text, " {bytes}"));
        for Entry { name, undoes, shape, scratch_bytes, parameters, .. } in &self.launches {
            let Shape { blocks, threads, shared_bytes } = shape;
            let _ = write!(text, "\n{name} {undoes} {blocks} {threads} {shared_bytes} {scratch_bytes}");
            for parameter in parameters {
                let _ = match parameter {
                    Parameter::Buffer(buffer) => write!(text, " buffer={buffer}"),
                    Parameter::Var(var) => write!(text, " var={var}"),
                    Parameter::Scratch => write!(text, " scratch"),
                    Parameter::ScratchBytes => write!(text, " scratch_bytes"),
                    Parameter::Fault => write!(text, " fault"),
                };
            }
        }
        text + "\n\n" + source
    }

    /// Reads what [`Self::to_image`] wrote, and gives the source too.
    pub fn from_image(image: &str) -> Option<(Self, &str)> {
        let parameter = |word: &str| match word.split_once('=').unwrap_or((word, "")) {
            ("buffer", number) => number.parse().ok().map(Parameter::Buffer),
            ("var", number) => number.parse().ok().map(Parameter::Var),
            ("scratch", "") => Some(Parameter::Scratch),
            ("scratch_bytes", "") => Some(Parameter::ScratchBytes),
            ("fault", "") => Some(Parameter::Fault),
            _ => None,
        };
        let launch = |line: &str| {
            let mut words = line.split(' ');
            let (name, undoes) = (words.next()?.to_owned(), words.next()?.parse().ok()?);
            let mut number = || words.next()?.parse().ok();
            let shape = Shape { blocks: number()?, threads: number()?, shared_bytes: number()? };
            let scratch_bytes = words.next()?.parse().ok()?;
            Some(Entry {
                name,
                undoes,
                shape,
                scratch_bytes,
                parameters: words.map(parameter).collect::<Option<_>>()?,
                matrices: Vec::new(),
            })
        };
        let (text, source) = image.split_once("\n\n")?;
        let mut lines = text.lines();
        let temporaries =
            lines.next()?.split(' ').skip(1).map(|bytes| bytes.parse().ok()).collect::<Option<_>>()?;
        Some((Self { temporaries, launches: lines.map(launch).collect::<Option<_>>()? }, source))
    }
}
