morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        let _ = x.sqr();
        let _ = x.sum_axes(0);
        let _ = x.frobnicate();
        x
    }
}

fn main() {}
