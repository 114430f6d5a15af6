morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let _ = if N > 1 { (1, 2) } else { 3 };
        if N > 1 { x[0] } else { N }
    }
}

fn main() {}
