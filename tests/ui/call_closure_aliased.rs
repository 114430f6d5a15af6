morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        let mut t = x;
        let shift = |p| *p += t.mean();
        shift(&mut t);
        t
    }
}

fn main() {}
