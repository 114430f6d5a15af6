morok::kernel! {
    fn f(v: [f32; 2]) -> [f32; 2] {
        let mut total = 0.0;
        for _ in 0..1_000_000 {
            total += v;
        }
        total
    }
}

fn main() {}
