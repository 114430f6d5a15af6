morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) {
        let mut k = 0;
        while x > 0.0 {}
        while { k += 1; k < 5 } {}
        for _ in ..N {}
    }
}

fn main() {}
