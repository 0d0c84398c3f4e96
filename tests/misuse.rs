//! Misuse must not compile, and the error must say why.

#[test]
fn misuse_does_not_compile() {
    let cases = trybuild::TestCases::new();
    // With one passing case trybuild builds instead of checking, and so sees errors in constants.
    cases.pass("tests/compile_pass/*.rs");
    cases.compile_fail("tests/compile_fail/*.rs");
}
