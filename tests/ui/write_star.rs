morok::kernel! {
    fn f<N>(y: &mut Tensor<f32, N>, x: &Tensor<f32, N>) {
        y = x;
        let mut copy = y;
        *copy = x;
    }
}

fn main() {}
