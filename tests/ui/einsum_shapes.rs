morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        let _ = einsum("ij,jk->ik", a, a);
        let _ = einsum("ijk->i", a);
        let _ = einsum("...i,...j", a, a.t());
        a
    }
}

fn main() {}
