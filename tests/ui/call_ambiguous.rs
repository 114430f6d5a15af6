morok::kernel! {
    #[cfg(test)]
    fn scale(v: f32) -> f32 {
        v
    }

    #[cfg(not(test))]
    fn scale(v: f32) -> f32 {
        -v
    }

    fn f(v: f32) -> f32 {
        scale(v)
    }
}

fn main() {}
