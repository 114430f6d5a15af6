morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        println!("{}", x[0]);
        x[0]
    }
}

fn main() {}
