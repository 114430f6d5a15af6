morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let _ = 'a';
        let _ = 1u128;
        let _ = 300u8;
        let _ = 1e40f32;
        let _ = x * [];
        let _ = x * "two";
        x[0]
    }
}

fn main() {}
