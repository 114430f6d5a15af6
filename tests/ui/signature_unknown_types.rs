morok::kernel! {
    fn f<N>(a: &Tensor<f33, N>, b: &Vec<f32>, c: isize, d: char) -> Result<f32, ()> {
        0.0
    }
}

fn main() {}
