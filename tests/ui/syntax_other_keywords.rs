morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        fn inner() {}
        use std::f32::consts::PI;
        struct Point;
        let _ = unsafe { x[0] };
        if let Some(v) = x.get([0]) {}
        match N {
            0 => 0.0,
            _ => 1.0,
        }
    }
}

fn main() {}
