morok::kernel! {
    fn square(v: f32) -> f32 {
        v * v
    }

    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let _ = sqaure(x[0]);
        let _ = tenser(|i| x[i]);
        let _ = exp(x);
        let _ = x(0);
        Ok(x[0])
    }
}

fn main() {}
