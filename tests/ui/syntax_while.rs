morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let mut k = 0;
        while k < 10 {
            k += 1;
        }
        x[k]
    }
}

fn main() {}
