morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let _ = scatter_add([4], |n| x[n]);
        let _ = scatter_add([4], |n| ([0, 0], x[n]));
        let _ = scatter_add([4], |n| ([4], x[n]));
        x[0]
    }
}

fn main() {}
