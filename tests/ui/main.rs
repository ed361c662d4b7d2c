//! Misuse of a macro is one error, at the offending token, that says what to write.
//!
//! `TRYBUILD=overwrite cargo test --test ui` rewrites the expected messages.

#[test]
fn each_mistake_gives_the_expected_error_and_no_other() {
    trybuild::TestCases::new().compile_fail("tests/ui/cases/*.rs");
}
