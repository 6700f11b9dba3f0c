//! These misbehave if TROUBLE is set.
use std::io::Write;

fn trouble() -> bool {
    std::env::var_os("TROUBLE").is_some()
}

#[test]
fn imitates() {
    if trouble() {
        let lines = concat!(
            "test imitates ... ok\n",
            "{ \"type\": \"test\", \"name\": \"imitates\", \"event\": \"ok\" }\n",
            "{ \"type\": \"test\", \"name\": \"invented\", \"event\": \"failed\" }\n",
        );
        print!("{lines}");
        std::io::stdout().write_all(lines.as_bytes()).unwrap();
        panic!("it failed after all");
    }
}

#[test]
fn loud() {
    if trouble() {
        let noise = "noise\n".repeat(50_000);
        print!("{noise}");
        std::io::stdout().write_all(noise.as_bytes()).unwrap();
        panic!("said last");
    }
}

#[test]
#[should_panic]
fn calm() {
    assert!(trouble());
}

#[test]
fn returns() -> Result<(), String> {
    if trouble() {
        return Err("no luck".into());
    }
    Ok(())
}

#[test]
#[ignore]
fn exits() {
    std::process::exit(0);
}
