morok::kernel! {
    async fn f(x: f32) -> f32 {
        x
    }

    fn g(&self) -> f32 {
        0.0
    }
}

fn main() {}
