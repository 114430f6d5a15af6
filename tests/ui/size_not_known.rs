morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>, len: &Tensor<i64>) -> f32 {
        tensor([len], |i| x[i]).sum()
    }
}

fn main() {}
