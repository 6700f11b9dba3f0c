#[cfg(windows)]
mod windows;

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        println!("some output");
        match std::env::var("TROUBLE").as_deref() {
            Ok("exit") => std::process::exit(0),
            Ok(_) => panic!("told to fail"),
            Err(_) => {}
        }
    }

    #[test]
    #[should_panic]
    fn panics() {
        panic!("as it should");
    }

    #[test]
    #[ignore = "too slow"]
    fn slow() {
        panic!("not wanted");
    }
}
