morok::kernel! {
    #[morok(fastmath)]
    fn f(x: f32) -> f32 {
        x
    }

    #[morok(threads = 4)]
    fn g(x: f32) -> f32 {
        x
    }
}

fn main() {}
