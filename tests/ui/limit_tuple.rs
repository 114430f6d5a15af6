morok::kernel! {
    fn f(v: f32) -> f32 {
        let p = (v, v, v, v, v, v, v, v, v, v, v);
        let p = (p, p, p, p, p, p, p, p, p, p, p);
        let p = (p, p, p, p, p, p, p, p, p, p, p);
        v
    }
}

fn main() {}
