//! Compiles a function, runs it on the simulator or the interpreter, and compares it with the naive evaluator.

use morok_core::graph::{Array, Assumptions, Evaluation, Function, Known, ParamKind, VarKind};
use morok_core::interp::{Buffer, Stop};
use morok_core::scalar::{Elem, Scalar};
use morok_core::{Gpu, Program, Target, compile_verified, render, syntax};

/// What the compiler is told of the sizes.
#[derive(Clone, Copy, Debug)]
pub enum Sizes {
    Exact,
    /// Their values as estimates, and that those which are multiples of 8 are.
    Multiples,
    /// The same, and that they are at most twice those.
    Bounded,
    /// Only their values as estimates.
    About,
    /// That they are about 4096, and that those which are multiples of 8 are.
    Large,
    /// Only that they are about a million.
    Huge,
    Unknown,
}

/// A function, and the values of its sizes in the order that it declares them.
pub struct Case {
    function: Function,
    vars: Vec<u64>,
}

pub fn case(source: &str, sizes: &[u64]) -> Case {
    let function = syntax::check_source(source).unwrap_or_else(|errors| panic!("{errors}")).remove(0);
    assert!(function.vars.len() == sizes.len(), "the function has {} variables", function.vars.len());
    Case { function, vars: sizes.to_vec() }
}

impl Case {
    pub fn compile(&self, gpu: Gpu, sizes: Sizes) -> Program {
        self.compile_for(Target::cuda(gpu), sizes)
    }

    fn compile_for(&self, target: Target, sizes: Sizes) -> Program {
        let known = |(&value, var): (&u64, &morok_core::graph::Var)| match (sizes, value as i64) {
            _ if !matches!(var.kind, VarKind::Declared { .. }) => Known::Nothing,
            (Sizes::Exact, value) => Known::Exactly(value),
            (Sizes::Multiples, about) if about % 8 == 0 => Known::Multiple { of: 8, most: i64::MAX, about },
            (Sizes::Multiples | Sizes::About, value) => Known::About(value),
            (Sizes::Large, value) if value % 8 == 0 => Known::Multiple { of: 8, most: 8192, about: 4096 },
            (Sizes::Bounded, about) => {
                Known::Multiple { of: if about % 8 == 0 { 8 } else { 1 }, most: 2 * about, about }
            }
            (Sizes::Large, _) => Known::About(4096),
            (Sizes::Huge, _) => Known::About(1 << 20),
            (Sizes::Unknown, _) => Known::Nothing,
        };
        let values = self.vars.iter().zip(&self.function.vars).map(known).collect();
        let function = self.function.specialised(&Assumptions { values, ..Assumptions::default() });
        compile_verified(&function, &[target], None).unwrap_or_else(|error| panic!("{error}")).remove(0)
    }

    /// The plan and the source for exact sizes on a recent GPU.
    pub fn text(&self) -> String {
        let program = self.compile(Gpu::SM80, Sizes::Exact);
        program.plan(&self.vars).text + &render::cuda(&program)
    }

    /// Checks that those have each of some phrases, and none that is marked with `!`.
    #[track_caller]
    pub fn shows(&self, phrases: &[&str]) -> &Self {
        assert_shows(&self.text(), phrases);
        self
    }

    /// Runs it in one way, whose plan must show some phrases.
    #[track_caller]
    pub fn runs_as(&self, (gpu, sizes): (Gpu, Sizes), phrases: &[&str]) -> Program {
        let program = self.runs_for([(Target::cuda(gpu), sizes)]).remove(0);
        assert_shows(&program.plan(&self.vars).text, phrases);
        program
    }

    /// Arguments of small whole numbers, whose sums are exact in any order. Unsigned ones, which serve as
    /// subscripts, are below 7.
    fn arguments(&self) -> Vec<Array> {
        let mut state = 0x9e37_79b9_7f4a_7c15_u64;
        let mut next = |elem: Elem| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let number = (state >> 33) % 7;
            Scalar::float(elem, number as f64 - if elem.is_signed() || elem.is_float() { 3.0 } else { 0.0 })
        };
        let argument = |kind: &ParamKind| match kind {
            ParamKind::Scalar(var) => {
                Scalar::from_bits(self.function.vars[*var].elem, self.vars[*var]).into()
            }
            ParamKind::Tensor { elem, shape, .. } => {
                let shape: Vec<usize> =
                    shape.iter().map(|size| size.evaluate(&self.vars).unwrap() as usize).collect();
                Array { elem: *elem, data: (0..shape.iter().product()).map(|_| next(*elem)).collect(), shape }
            }
        };
        self.function.params.iter().map(|param| &param.kind).map(argument).collect()
    }

    /// Runs it with exact sizes on a recent GPU.
    #[track_caller]
    pub fn runs(&self) -> &Self {
        self.runs_on(&[(Gpu::SM80, Sizes::Exact)])
    }

    /// Runs it with everything that can be known of its sizes, on each class of GPU, and without alignment.
    #[track_caller]
    pub fn runs_every_way(&self) -> &Self {
        self.runs_on(&[
            (Gpu::SM80, Sizes::Exact),
            (Gpu::SM80, Sizes::Multiples),
            (Gpu::SM90, Sizes::Bounded),
            (Gpu { aligned: false, ..Gpu::SM80 }, Sizes::Unknown),
            (Gpu::SM60, Sizes::About),
        ])
    }

    #[track_caller]
    pub fn runs_on(&self, ways: &[(Gpu, Sizes)]) -> &Self {
        self.runs_for(ways.iter().map(|&(gpu, sizes)| (Target::cuda(gpu), sizes)));
        self
    }

    /// Runs it for targets of any kind, and gives the programs.
    #[track_caller]
    pub fn runs_for(&self, ways: impl IntoIterator<Item = (Target, Sizes)>) -> Vec<Program> {
        let (arguments, mut programs) = (self.arguments(), Vec::new());
        let expected = self.function.evaluate(&arguments, &[]).unwrap();
        for (target, sizes) in ways {
            let program = self.compile_for(target, sizes);
            if let Err(why) = self.compare(&program, &arguments, &expected) {
                let plan = program.plan(&self.vars).text;
                panic!("{why}, with {sizes:?} on {} {:?}:\n{plan}", target.name, target.gpu);
            }
            programs.push(program);
        }
        programs
    }

    fn compare(&self, program: &Program, arguments: &[Array], expected: &Evaluation) -> Result<(), String> {
        let tensors = |arrays: &[Array]| -> Vec<Array> {
            let is_tensor = |at: &usize| matches!(self.function.params[*at].kind, ParamKind::Tensor { .. });
            (0..arrays.len()).filter(is_tensor).map(|at| arrays[at].clone()).collect()
        };
        let poisoned =
            expected.outputs.iter().map(|output| vec![0x7f; output.data.len() * output.elem.bytes()]);
        let mut memory: Vec<Vec<u8>> = tensors(arguments).iter().map(bytes).chain(poisoned).collect();
        let mut buffers: Vec<Buffer> = memory.iter_mut().map(|bytes| Buffer::Write(bytes)).collect();
        let wanted = match program.interpret(&mut buffers, &self.vars) {
            Ok(()) if !expected.must_fail => {
                [tensors(&expected.arguments), expected.outputs.clone()].concat()
            }
            Err(Stop::Fault(fault)) if expected.faults.contains(&fault) => tensors(arguments),
            other => return Err(format!("the call gave {other:?}")),
        };
        for (number, (array, bytes)) in wanted.iter().zip(&memory).enumerate() {
            for (at, (&wanted, bytes)) in array.data.iter().zip(bytes.chunks(array.elem.bytes())).enumerate()
            {
                let found = Scalar::read(array.elem, bytes);
                if !is_close(found, wanted) {
                    return Err(format!("element {at} of buffer {number} is {found}, not {wanted}"));
                }
            }
        }
        Ok(())
    }
}

#[track_caller]
fn assert_shows(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        let (wanted, phrase) = phrase.strip_prefix('!').map_or((true, *phrase), |phrase| (false, phrase));
        let plan = text.split("typedef").next().unwrap_or_default();
        assert!(text.contains(phrase) == wanted, "whether there is {phrase:?} should be {wanted}:\n{plan}");
    }
}

fn bytes(array: &Array) -> Vec<u8> {
    let mut bytes = vec![0; array.data.len() * array.elem.bytes()];
    array.data.iter().zip(bytes.chunks_mut(array.elem.bytes())).for_each(|(value, place)| value.write(place));
    bytes
}

/// Whole numbers must be equal. Others may differ by the rounding of functions and of sums in another order.
fn is_close(found: Scalar, wanted: Scalar) -> bool {
    let (x, y) = (found.as_float(), wanted.as_float());
    let tolerance = if wanted.elem.is_half() { 1e-2 } else { 2e-5 };
    found == wanted
        || wanted.elem.is_float()
            && (x == y || x.is_nan() && y.is_nan() || (x - y).abs() <= tolerance * y.abs().clamp(0.1, 10.0))
}
