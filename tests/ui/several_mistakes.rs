morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>, x: &Tensor<f32, N>) -> Tensor<f32, M, N> {
        let scaled = a * 2;
        let shifted = scaled + offset;
        let column = x.unsqueeze(3);
        (shifted + column).softmax(-1)
    }
}

fn main() {}
