morok::kernel! {
    #[morok(schedule = "v1 tile_rows=6 tile_vectors=2")]
    fn add<N>(a: &Tensor<f32, N>, b: &Tensor<f32, N>) -> Tensor<f32, N> {
        a + b
    }

    #[morok(schedule = "v1 task=64", threads = 1)]
    fn alone<N>(a: &Tensor<f32, N>) -> Tensor<f32, N> {
        a.exp()
    }

    #[morok(helper, schedule = "v1 vectors=2")]
    fn square(v: f32) -> f32 {
        v * v
    }
}

fn main() {
    let _ = add(&[1.0], &[2.0]);
}
