// The tests of a procedural macro link with the toolchain's dynamic libraries.
#[test]
fn loads() {}
