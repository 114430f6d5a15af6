morok::kernel! {
    fn swap<N>(a: &mut Tensor<f32, N>, b: &mut Tensor<f32, N>) {
        let old = a;
        *a = b;
        *b = old;
    }

    fn f<N>(y: &mut Tensor<f32, N>) {
        swap(y, y);
    }
}

fn main() {}
