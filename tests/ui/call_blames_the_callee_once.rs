morok::kernel! {
    #[morok(helper)]
    fn twice(v: f32) -> f32 {
        v * 2
    }

    fn f(v: f32) -> f32 {
        twice(v) + twice(-v)
    }

    fn g(v: f32) -> f32 {
        f(v)
    }
}

fn main() {}
