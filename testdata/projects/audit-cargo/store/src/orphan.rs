#[test]
fn forgotten() {
    assert_eq!(2 + 2, 4);
}
