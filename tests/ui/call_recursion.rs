morok::kernel! {
    fn even(v: f32) -> f32 {
        odd(v - 1.0)
    }

    fn odd(v: f32) -> f32 {
        even(v - 1.0)
    }
}

fn main() {}
