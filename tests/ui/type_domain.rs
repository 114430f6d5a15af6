morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>, u: &Tensor<u32, N>) {
        let _ = u.sqrt();
        let _ = -u;
        let _ = x << 1;
        let _ = x & x;
        let _ = x ^ 2.0;
        let _ = x.pow(2);
        let _ = u.powi(2);
        let _ = u.mean();
        let _ = (x > 0.0).sum();
    }
}

fn main() {}
