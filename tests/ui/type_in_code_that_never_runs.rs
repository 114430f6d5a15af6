morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>, count: i32) -> f32 {
        let typed = |v: f32| v * count;
        let untyped = |v| v + x.total();
        let mut s = x[0];
        for _ in 0..0 {
            s += count;
        }
        s
    }
}

fn main() {}
