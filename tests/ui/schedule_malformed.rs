morok::kernel! {
    #[morok(schedule = "upcast 0 8")]
    fn no_version(x: f32) -> f32 {
        x
    }

    #[morok(schedule = "v2 vectors=4")]
    fn later_version(x: f32) -> f32 {
        x
    }

    #[morok(schedule = "v1 vector=4")]
    fn unknown_name(x: f32) -> f32 {
        x
    }

    #[morok(aot, schedule = "v1 vectors=9")]
    fn out_of_range(x: f32) -> f32 {
        x
    }

    #[morok(schedule = 4)]
    fn not_a_string(x: f32) -> f32 {
        x
    }

    #[morok(schedule = "v1 fuse=on")]
    #[morok(schedule = "v1 fuse=off")]
    fn two(x: f32) -> f32 {
        x
    }
}

fn main() {}
