#[test]
fn outside() {
    assert_eq!(1 + 1, 2);
}
