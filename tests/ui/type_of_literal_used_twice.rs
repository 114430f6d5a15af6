morok::kernel! {
    fn f(a: f32, b: f64) -> (f32, f64) {
        let scale = 0.5;
        (a * scale, b * scale)
    }
}

fn main() {}
