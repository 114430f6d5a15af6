//! Programs that must not compile, each with the errors that it gives. After changing a message, run
//! `TRYBUILD=overwrite cargo test -p morok-ui` and read the difference.

#[test]
fn mistakes_are_explained() {
    trybuild::TestCases::new().compile_fail("*.rs");
}
