#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    use std::{env, fs, thread};

    #[test]
    fn passes() {}

    #[test]
    #[ignore = "not today"]
    fn skips() {}

    #[test]
    fn fails() {
        panic!("got 1, want 2");
    }

    fn wait_forever() {
        loop {
            thread::park();
        }
    }

    #[test]
    fn hangs() {
        if env::var_os("CONFORMANCE_HANG").is_some() {
            wait_forever();
        }
    }

    static POLLUTED: AtomicBool = AtomicBool::new(false);

    // libtest runs tests in the order of their names.
    #[test]
    fn victim() {
        assert!(!POLLUTED.load(SeqCst), "the state is polluted");
    }

    #[test]
    fn wrecker() {
        POLLUTED.store(true, SeqCst);
    }

    fn throttles() -> Option<String> {
        let files = ["/sys/fs/cgroup/cpu/cpu.stat", "/sys/fs/cgroup/cpu.stat"];
        let text = files.map(|file| fs::read_to_string(file).unwrap_or_default()).concat();
        text.lines().find(|line| line.starts_with("nr_throttled")).map(String::from)
    }

    unsafe extern "C" {
        /// The process's CPU time, in microseconds.
        fn clock() -> std::ffi::c_long;
    }

    #[test]
    fn throttled() {
        if env::var_os("CONFORMANCE_QUOTA").is_none() {
            return;
        }
        let (before, start) = (throttles(), unsafe { clock() });
        while unsafe { clock() } - start < 200_000 {}
        assert!(throttles() == before, "the work was throttled");
    }
}
