morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>, at: &Tensor<i64, 1>, a: &Tensor<f32, _>) {
        let _ = x[1..N + 1];
        let _ = x[..-1];
        let _ = x[..at[0]];
        let _ = x[(0..N).rev()];
        let _ = x.get([1..3]).unwrap_or(0.0);
        let _ = x.diagonal();
        let _: Tensor<f32, _, _> = x;
    }
}

fn main() {}
