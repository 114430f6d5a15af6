//! Runs kernel text in the interpreter, and compares it with the evaluator.

use morok_core::graph::{Array, Assumptions, Evaluation, Function, Known, ParamKind};
use morok_core::interp::{Buffer, Stop};
use morok_core::optimise::{Decision, Form};
use morok_core::scalar::{Elem, Scalar};
use morok_core::transform::transform;
use morok_core::tuning::Knob;
use morok_core::{Explanation, Program, Target, compile, compile_verified, syntax};

pub struct Case {
    function: Function,
    /// Values that replace some of the first argument's elements.
    spoilers: Vec<f64>,
}

impl Case {
    pub fn new(source: &str) -> Self {
        let function = syntax::check_source(source).unwrap_or_else(|errors| panic!("{errors}")).remove(0);
        Self { function, spoilers: Vec::new() }
    }

    pub fn with_values(self, spoilers: &[f64]) -> Self {
        Self { spoilers: spoilers.to_vec(), ..self }
    }

    fn for_sizes(&self, sizes: &[u64]) -> Function {
        let values = sizes.iter().map(|&size| Known::Exactly(size as i64)).collect();
        self.function.specialised(&Assumptions { values, ..Assumptions::default() })
    }

    /// What AVX2 code for these sizes would do.
    pub fn plan(&self, sizes: &[u64]) -> Explanation {
        compile(&self.for_sizes(sizes), &[Target::AVX2], None).unwrap()[0].plan(sizes)
    }

    /// The same for code that is generic in its sizes.
    pub fn generic_plan(&self, sizes: &[u64]) -> Explanation {
        compile(&self.function, &[Target::AVX2], None).unwrap()[0].plan(sizes)
    }

    /// The form of each nest that AVX2 code for these sizes would have.
    pub fn forms(&self, sizes: &[u64]) -> Vec<Form> {
        let program = compile(&self.for_sizes(sizes), &[Target::AVX2], None).unwrap().remove(0);
        program.decisions().map(|decision| decision.candidates[decision.chosen].form).collect()
    }

    /// Checks that the plan for the first sizes has a note, and the results for all, known and not.
    #[track_caller]
    pub fn check(&self, note: &str, all_sizes: &[&[u64]]) {
        self.check_programs(note, all_sizes, compiled);
    }

    /// Whether a rule of the graph applies at these sizes.
    pub fn uses_rule(&self, rule: &str, sizes: &[u64]) -> bool {
        let mut trace = String::new();
        transform(&self.for_sizes(sizes), &Target::TINY, Some(&mut trace)).unwrap();
        trace.contains(&format!("rule {rule} on"))
    }

    /// Checks that it does at the first sizes, and the results for all.
    #[track_caller]
    pub fn check_rule(&self, rule: &str, all_sizes: &[&[u64]]) {
        assert!(self.uses_rule(rule, all_sizes[0]), "{rule} is not used in:\n{}", self.function.to_text());
        self.check("", all_sizes);
    }

    /// Checks as [`Self::check`] does, with a form forced wherever it is a candidate, as it must be for the first sizes.
    #[track_caller]
    pub fn check_form(&self, is_wanted: fn(Form) -> bool, note: &str, all_sizes: &[&[u64]]) {
        let find = |program: &Program| {
            let rank = |decision: &Decision| {
                decision.candidates.iter().position(|candidate| is_wanted(candidate.form))
            };
            program.decisions().find_map(|decision| Some((decision.number, rank(decision)? as u32)))
        };
        assert!(find(&compiled(&self.for_sizes(all_sizes[0]), Target::TINY)).is_some(), "no such candidate");
        self.check_programs(note, all_sizes, |function, target| {
            let usual = compiled(function, target);
            let Some((nest, rank)) = find(&usual) else { return usual };
            let mut function = function.clone();
            let forced = function.options.tuning.clone().with(Knob::Nest, nest);
            function.options.tuning = forced.and_then(|tuning| tuning.with(Knob::Candidate, rank)).unwrap();
            compiled(&function, target)
        });
    }

    #[track_caller]
    fn check_programs(
        &self,
        note: &str,
        all_sizes: &[&[u64]],
        compiled: impl Fn(&Function, Target) -> Program,
    ) {
        let generic = [Target::TINY, Target::AVX2].map(|target| compiled(&self.function, target));
        for (at, &sizes) in all_sizes.iter().enumerate() {
            let known = compiled(&self.for_sizes(sizes), Target::TINY);
            let plan = known.plan(sizes).text;
            assert!(at > 0 || plan.contains(note), "no `{note}` in:\n{plan}");
            let arguments = self.arguments(sizes);
            let expected = self.function.evaluate(&arguments, &[]).unwrap();
            for program in generic.iter().chain([&known]) {
                for pool in if program.uses_pool { &[1, 3, 64][..] } else { &[1] } {
                    if let Err(why) = self.compare(program, *pool, &arguments, &expected) {
                        panic!("at {sizes:?} in a pool of {pool}, {why}, by:\n{}", program.plan(sizes).text);
                    }
                }
            }
        }
    }

    /// Small whole numbers, which are negative only in floats.
    fn arguments(&self, sizes: &[u64]) -> Vec<Array> {
        let mut state = 1u64;
        let mut next = |elem: Elem| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            Scalar::int(Elem::I64, i128::from(state >> 40) % 5 - if elem.is_float() { 2 } else { 0 })
                .cast(elem)
        };
        let argument = |kind: &ParamKind| match kind {
            ParamKind::Scalar(var) => Scalar::int(Elem::I64, sizes[*var].into()).into(),
            ParamKind::Tensor { elem, shape, .. } => {
                let shape: Vec<usize> =
                    shape.iter().map(|size| size.evaluate(sizes).unwrap() as usize).collect();
                Array {
                    elem: *elem,
                    data: (0..shape.iter().product()).map(|_: usize| next(*elem)).collect(),
                    shape,
                }
            }
        };
        let mut arguments: Vec<Array> =
            self.function.params.iter().map(|param| &param.kind).map(argument).collect();
        for (element, &value) in arguments[0].data.iter_mut().step_by(11).zip(&self.spoilers) {
            *element = Scalar::float(element.elem, value);
        }
        arguments
    }

    fn compare(
        &self,
        program: &Program,
        pool: u64,
        arguments: &[Array],
        expected: &Evaluation,
    ) -> Result<(), String> {
        let tensors = |arguments: &[Array]| -> Vec<Array> {
            let pairs = self.function.params.iter().zip(arguments);
            pairs
                .filter(|pair| matches!(pair.0.kind, ParamKind::Tensor { .. }))
                .map(|pair| pair.1.clone())
                .collect()
        };
        let outputs =
            expected.outputs.iter().map(|output| vec![0x55; output.data.len() * output.elem.bytes()]);
        let mut memory: Vec<Vec<u8>> = tensors(arguments).iter().map(bytes).chain(outputs).collect();
        let mut buffers: Vec<Buffer> = memory.iter_mut().map(|bytes| Buffer::Write(bytes)).collect();
        let wanted = match program.interpret(&mut buffers, &[&expected.vars[..], &[pool]].concat()) {
            Ok(()) if !expected.must_fail => {
                [tensors(&expected.arguments), expected.outputs.clone()].concat()
            }
            Err(Stop::Fault(fault)) if expected.faults.contains(&fault) => tensors(arguments),
            other => return Err(format!("the call gave {other:?}")),
        };
        for (buffer, (wanted, bytes)) in wanted.iter().zip(&memory).enumerate() {
            for (at, (want, bytes)) in wanted.data.iter().zip(bytes.chunks(wanted.elem.bytes())).enumerate() {
                let [want, got] =
                    [*want, Scalar::read(want.elem, bytes)].map(|value| value.cast(Elem::F64).as_float());
                if !(got == want
                    || got.is_nan() && want.is_nan()
                    || (got - want).abs() < 1e-5 * (1.0 + want.abs()))
                {
                    return Err(format!("element {at} of buffer {buffer} is {got}, not {want}"));
                }
            }
        }
        Ok(())
    }
}

fn compiled(function: &Function, target: Target) -> Program {
    compile_verified(function, &[target], None).unwrap_or_else(|error| panic!("{error}")).remove(0)
}

fn bytes(array: &Array) -> Vec<u8> {
    let mut bytes = vec![0; array.data.len() * array.elem.bytes()];
    bytes.chunks_mut(array.elem.bytes()).zip(&array.data).for_each(|(bytes, value)| value.write(bytes));
    bytes
}
