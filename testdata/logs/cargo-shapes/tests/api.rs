#[test]
fn opens() {
    panic!("locked");
}
