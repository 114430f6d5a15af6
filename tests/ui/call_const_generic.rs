morok::kernel! {
    fn count<const N: usize>() -> Tensor<i64, N> {
        tensor(|i| i)
    }

    fn f() -> i64 {
        count().sum()
    }
}

fn main() {}
