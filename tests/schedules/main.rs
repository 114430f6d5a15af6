//! The `schedule` option. Users commit its strings, so nothing in `frozen` may ever be changed or removed.
//! `tests/differential` runs programs under random schedules.

mod frozen;

use morok_core::tuning::Tuning;

#[track_caller]
fn refused(text: &str, words: &str) {
    let message = text.parse::<Tuning>().unwrap_err();
    assert!(message.contains(words), "{text:?}: {message}");
}

#[test]
fn a_malformed_schedule_is_explained() {
    for text in ["", " ", "vectors=4", "V1", "v", "v1, vectors=4", "1 vectors=4"] {
        refused(text, "starts with its format");
    }
    refused("v2 vectors=4", "format `v2`, but this release of Morok reads only `v1`");
    refused("v1 vectors", "found `vectors`");
    refused("v1 vectors = 4", "with no spaces in it");
    refused("v1 =4", "found `=4`");
    refused("v1 Vectors=4", "no setting `Vectors`");
    refused("v1 rows=2 vectors=4 rows=2", "`rows` is set twice");
    refused("v1 pack=1", "`pack` must be `on` or `off`, but it is `1`");
    for value in ["", "0", "9", "-1", "+4", "4.0", "4,", "on", "４", "4294967300", "4=4"] {
        refused(&format!("v1 vectors={value}"), "`vectors` must be a whole number from 1 to 8");
    }
}

#[test]
fn settings_come_in_any_order_and_layout_and_print_in_one() {
    let tuning: Tuning = "\tv1 bypass=on\r\n    fuse=off  vectors=2 ".parse().unwrap();
    assert_eq!(tuning.to_string(), "v1 fuse=off vectors=2 bypass=on");
    assert_eq!(Tuning::default().to_string(), "v1");
}
