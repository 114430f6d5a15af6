morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        let _ = einsum("i1->i", a);
        let _ = einsum("ij->ii", a);
        let _ = einsum("ij->k", a);
        let _ = einsum("ij,jk->ik", a);
        let _ = einsum(a, a);
        a
    }
}

fn main() {}
