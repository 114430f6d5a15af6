morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) {
        for _ in 0..N {
            let _ = sum([N], |k| if x[k] < 0.0 { break } else { x[k] });
            let _ = select(x > 0.0, { continue }, x);
        }
        loop {}
        loop {
            break 1.0;
        }
        'outer: loop {};
    }
}

fn main() {}
