morok::kernel! {
    fn f(v: f32) -> f32 {
        let again = |g| g(g);
        again(again)
    }
}

fn main() {}
