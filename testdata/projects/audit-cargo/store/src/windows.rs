#[test]
fn on_windows() {
    panic!("not here");
}
