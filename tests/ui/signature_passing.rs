morok::kernel! {
    fn f<N>(a: Tensor<f32, N>, s: &f32, t: _) {
    }

    pub fn g(pair: (f32, f32)) -> f32 {
        pair.0
    }
}

fn main() {}
