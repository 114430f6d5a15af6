morok::kernel! {
    fn f<N>(x: &Tensor<f32, 1>, y: &Tensor<f32, N>) {
        let _ = tensor([1 - 2], |i| x[i]);
        let _ = y.broadcast([1 << 40, 1 << 40, N]).reshape([1]);
    }
}

fn main() {}
