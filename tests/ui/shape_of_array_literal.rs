morok::kernel! {
    fn f() -> [[f32; 2]; 2] {
        [[1.0, 2.0], [3.0]]
    }
}

fn main() {}
