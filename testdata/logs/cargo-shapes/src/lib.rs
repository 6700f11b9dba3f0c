#[cfg(test)]
mod tests {
    #[test]
    fn compares() {
        println!("some output");
        assert_eq!(1, 2);
    }

    #[test]
    fn returns() -> Result<(), String> {
        Err("no route".into())
    }

    #[test]
    #[should_panic]
    fn stays_calm() {}

    #[test]
    fn joins() {
        std::thread::spawn(|| panic!("in a thread")).join().unwrap();
    }
}
