#[test]
fn prints_the_price() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_shop-tool")).output().unwrap();
    assert_eq!(output.stdout, b"3");
    std::fs::write(concat!(env!("CARGO_TARGET_TMPDIR"), "/scratch"), "").unwrap();
}
