//! Calls a function with small arguments.

use morok_core::Program;
use morok_core::graph::{Array, EvalError, Evaluation, Function, NodeId, Op, ParamKind, Size, VarKind};
use morok_core::interp::{Buffer, Stop};
use morok_core::scalar::{Elem, Scalar};

/// The most elements that a call computes, over all its nodes.
const MAX_ELEMENTS: f64 = 4000.0;

/// A call that the evaluator has made.
pub struct Call<'a> {
    function: &'a Function,
    arguments: Vec<Array>,
    evaluation: Evaluation,
}

impl<'a> Call<'a> {
    /// Evaluates a call, unless it is refused on entry or might be slow.
    pub fn evaluate(function: &'a Function, seed: usize) -> Option<Self> {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let mut small = |elem: Elem, least: i8| match elem {
            Elem::Bool => Scalar::bool(random.bool()),
            _ => Scalar::float(elem, random.i8(least..6).into()),
        };
        let is_size = |kind| !matches!(kind, VarKind::Scalar | VarKind::Constant);
        let values: Vec<Scalar> =
            function.vars.iter().map(|var| small(var.elem, if is_size(var.kind) { 0 } else { -1 })).collect();
        let vars: Vec<u64> = values.iter().map(|value| value.bits).collect();
        if elements(function, &vars)? > MAX_ELEMENTS {
            return None;
        }
        let mut arguments = Vec::new();
        for param in &function.params {
            arguments.push(match &param.kind {
                ParamKind::Scalar(var) => values[*var].into(),
                ParamKind::Tensor { elem, shape, .. } => {
                    let count = Some(volume(shape, &vars)?).filter(|&count| count <= MAX_ELEMENTS);
                    let shape = shape.iter().map(|size| size.evaluate(&vars)?.try_into().ok());
                    let shape: Vec<usize> = count.and(shape.collect())?;
                    let data = (0..shape.iter().product()).map(|_: usize| small(*elem, -1)).collect();
                    Array { elem: *elem, shape, data }
                }
            });
        }
        let is_constant = |kind| matches!(kind, VarKind::ConstSize | VarKind::Constant);
        let constants = function.vars.iter().zip(values).filter(|(var, _)| is_constant(var.kind));
        match function.evaluate(&arguments, &constants.map(|(_, value)| value).collect::<Vec<_>>()) {
            Ok(evaluation) => Some(Self { function, arguments, evaluation }),
            Err(EvalError::Refused(_)) => None,
            Err(error) => panic!("{error}, with the variables {vars:?}\n{}", function.to_text()),
        }
    }

    /// Makes the same call of the compiled function.
    pub fn interpret(&self, program: &Program) {
        let Evaluation { vars, outputs, faults, must_fail, .. } = &self.evaluation;
        let params = self.function.params.iter().zip(&self.arguments);
        let tensors = params.filter(|(param, _)| matches!(param.kind, ParamKind::Tensor { .. }));
        let mut storage: Vec<Vec<u8>> = tensors.map(|(_, array)| array).chain(outputs).map(bytes).collect();
        let mut buffers: Vec<Buffer<'_>> = storage.iter_mut().map(|bytes| Buffer::Write(bytes)).collect();
        let outcome = program.interpret(&mut buffers, vars);
        let agrees = match outcome {
            Ok(()) => !must_fail,
            Err(Stop::Fault(_)) => !faults.is_empty(),
            Err(_) => false,
        };
        assert!(
            agrees,
            "for {} with the variables {vars:?}: {outcome:?}, not {faults:?}",
            program.target.name
        );
    }
}

fn bytes(array: &Array) -> Vec<u8> {
    let mut bytes = vec![0; array.data.len() * array.elem.bytes()];
    array.data.iter().zip(bytes.chunks_mut(array.elem.bytes())).for_each(|(value, place)| value.write(place));
    bytes
}

/// The number of places in a shape. An empty axis counts as 1, since the loops outside it still run.
fn volume(shape: &[Size], vars: &[u64]) -> Option<f64> {
    shape.iter().map(|size| Some(size.evaluate(vars)?.max(1) as f64)).product()
}

/// A bound on the elements that a call computes, if every extent is a size.
fn elements(function: &Function, vars: &[u64]) -> Option<f64> {
    let graph = &function.graph;
    let extent = |&id: &NodeId| match (&graph[id].op, &graph[graph[id].sources[0]].op) {
        (Op::Carry(_), _) => Some(1.0),
        (_, Op::Size(size)) => volume(std::slice::from_ref(size), vars),
        _ => None,
    };
    let count = |(node, id): (&morok_core::graph::Node, u32)| {
        let loops: Option<f64> = graph.free(NodeId(id)).iter().chain(&node.binds()).map(extent).product();
        Some(loops? * volume(&node.shape, vars)?)
    };
    graph.nodes().iter().zip(0..).map(count).sum()
}
