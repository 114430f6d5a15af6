//! The shapes of computation that schedules are for, under random schedules, interpreted for every instruction set.

use morok_core::graph::{Array, ParamKind};
use morok_core::interp::Buffer;
use morok_core::scalar::Scalar;
use morok_core::{Target, compile_verified, syntax};
use morok_differential::{Random, Setup};
use rayon::prelude::*;

const TARGETS: [Target; 5] = [Target::AVX512, Target::NEON, Target::AVX2, Target::SSE2, Target::JIT_AVX2];

/// On small whole numbers, every order of their arithmetic gives the same result.
const SHAPES: &str = "
    fn product<M, K, N>(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, N>) -> Tensor<f32, M, N> { a.matmul(b).relu() }
    fn transposed<M, K, N>(a: &Tensor<f64, K, M>, b: &Tensor<f64, N, K>) -> Tensor<f64, M, N> { a.t().matmul(b.t()) }
    fn update<M, K, N>(c: &mut Tensor<f32, M, N>, a: &Tensor<f32, M, K>, b: &Tensor<f32, K, N>) { *c += a.matmul(b); }
    fn chain<M, K>(q: &Tensor<f32, M, 5>, k: &Tensor<f32, K, 5>, v: &Tensor<f32, K, 19>) -> Tensor<f32, M, 19> {
        let s = select(tensor([M, K], |i, j| j <= i), q.matmul(k.t()), 0.0);
        (s - s.max_keepdim(1)).matmul(v)
    }
    fn convolution<M, N>(x: &Tensor<f32, 2, M, N>, w: &Tensor<f32, 5, 2, 3, 3>) -> Tensor<f32, 5, M, N> {
        tensor([5, M, N], |o, i, j| sum(|c, p, q| x.get([c, i + p - 1, j + q - 1]).unwrap_or(0.0) * w[[o, c, p, q]]))
    }
    fn nearest<M, K, N>(a: &Tensor<i32, M, K>, b: &Tensor<i32, N, K>) -> Tensor<i64, M> {
        tensor(|i| argmin(|j| sum(|k| (a[[i, k]] - b[[j, k]]).abs())))
    }
    fn stencil<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, { M - 2 }, { N - 2 }> {
        let h = tensor([M, N - 2], |i, j| x[[i, j]] + x[[i, j + 1]] * x[[i, j + 2]]);
        tensor([M - 2, N - 2], |i, j| h[[i, j]] + h[[i + 1, j]] - h[[i + 2, j]])
    }
    fn rows<M, N>(x: &Tensor<f32, M, N>, v: &Tensor<f32, N>) -> (Tensor<f32, M, N>, Tensor<f32, M>, Tensor<f32, N>) {
        let d = x * x - x.max_keepdim(1);
        (d * d.sum_keepdim(1), x.matmul(v), x.sum_axis(0))
    }
    fn streams<M, N>(a: &Tensor<f32, M, N>, b: &mut Tensor<f32, M, N>) -> (Tensor<f32, M, N>, Tensor<f32, N, M>, f32, f32) {
        let old = b;
        *b = a - old;
        (a * old, a.t(), a.sum(), (a * a).sum())
    }
";

#[test]
fn the_shapes_that_schedules_are_for_keep_their_results() {
    let rounds =
        std::env::var("MOROK_FUZZ_SCHEDULES").map_or(5, |text| text.parse().expect("a number of schedules"));
    syntax::check_source(SHAPES).unwrap().into_par_iter().zip(0..u32::MAX).for_each(
        |(mut function, number)| {
            let random = Random::new(number.into());
            let size =
                |name: &str| [("M", 21), ("K", 26), ("N", 53)].iter().find(|size| size.0 == name).unwrap().1;
            let vars: Vec<u64> = function.vars.iter().map(|var| size(&var.name)).collect();
            let argument = |kind: &ParamKind| {
                let ParamKind::Tensor { elem, shape, .. } = kind else {
                    unreachable!("they take only tensors")
                };
                let shape: Vec<usize> =
                    shape.iter().map(|size| size.evaluate(&vars).unwrap() as usize).collect();
                let data =
                    (0..shape.iter().product()).map(|_| Scalar::float(*elem, random.between(-3, 4) as f64));
                Array { elem: *elem, data: data.collect(), shape }
            };
            let arguments: Vec<Array> = function.params.iter().map(|param| argument(&param.kind)).collect();
            let expected = function.evaluate(&arguments, &[]).unwrap();
            for target in TARGETS.into_iter().cycle().take(rounds) {
                function.options.tuning = Setup::schedule(&random);
                let case =
                    format!("`{}` for {} with \"{}\"", function.name, target.name, function.options.tuning);
                let compiled = compile_verified(&function, &[target], None)
                    .unwrap_or_else(|why| panic!("{case}: {why}"));
                let unwritten = expected.outputs.iter().map(|output| vec![0xc1; bytes(output).len()]);
                let mut memory: Vec<Vec<u8>> = arguments.iter().map(bytes).chain(unwritten).collect();
                let mut buffers: Vec<Buffer> = memory.iter_mut().map(|bytes| Buffer::Write(bytes)).collect();
                assert_eq!(compiled[0].interpret(&mut buffers, &expected.vars), Ok(()), "{case}");
                for (Array { elem, data, .. }, bytes) in
                    expected.arguments.iter().chain(&expected.outputs).zip(memory)
                {
                    // As numbers, since the order of a sum may decide the sign of a zero.
                    let actual =
                        bytes.chunks(elem.bytes()).map(|bytes| Scalar::read(*elem, bytes).as_float());
                    assert!(actual.eq(data.iter().map(|value| value.as_float())), "{case}");
                }
            }
        },
    );
}

fn bytes(array: &Array) -> Vec<u8> {
    let mut bytes = vec![0; array.data.len() * array.elem.bytes()];
    bytes.chunks_mut(array.elem.bytes()).zip(&array.data).for_each(|(bytes, value)| value.write(bytes));
    bytes
}
