morok::kernel! {
    fn f<N>(a: &mut Tensor<f32, N, N>, k: usize) {
        *a.narrow(1, k, 1) = a.sum_axis(1);
        *a.narrow(0, k, 1) += a.sum_keepdim(1);
    }

    fn g<N>(a: &Tensor<f32, N, N>) -> Tensor<f32, N, 1> {
        a.sum_keepdim(0)
    }
}

fn main() {}
