morok::kernel! {
    fn f<N>(y: &mut Tensor<f32, N>, x: &Tensor<f32, N>) {
        let (mut z, mut total) = (x, 0.0);
        for _ in 0..N {
            z = z * 0.5;
        }
        while total < 1.0 {
            total += x;
        }
        for k in 0..N {
            y[k] = 0.0;
        }
    }
}

fn main() {}
