morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>) -> f32 {
        sum([M], |i| a[i])
    }
}

fn main() {}
