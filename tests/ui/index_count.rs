morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        let _ = a.get([0]).unwrap_or(0.0);
        let _ = a[[0, 0, 0]];
        let _ = a.sum()[0];
        let _ = tensor([M], |i, j| a[[i, j]]);
        a
    }
}

fn main() {}
