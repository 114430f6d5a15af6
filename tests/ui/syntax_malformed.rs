morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let a = x[0] +;
        let b = a a;
        let c;
        let [d] = [a];
        let _ = 0.0 < a < 1.0;
        let _ = x.sum()?;
        let _ = |v w| v;
        #[cfg(test)]
        let _ = a;
        a + b + c
    }
}

fn main() {}
