fn main() {
    panic!("a harness of its own must not be run");
}
