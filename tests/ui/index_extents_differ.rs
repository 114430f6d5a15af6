morok::kernel! {
    fn f(a: &Tensor<f32, 8, 64>, b: &Tensor<f32, 32, 8>) -> Tensor<f32, 8, 8> {
        tensor(|i, j| sum(|k| a[[i, k]] * b[[k, j]]))
    }
}

fn main() {}
