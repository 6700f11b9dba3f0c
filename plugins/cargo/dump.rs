//! Preloaded into a test executable, this prints every thread's stack on a signal and ends the
//! process. Until then it does nothing. A handler should not allocate, but this process is lost
//! anyway: if the dump hangs as well, repro kills it.

use std::backtrace::Backtrace;
use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// Real-time signals, which tests are unlikely to use. DUMP is dumpSignal in stack.go.
const DUMP: c_int = 61;
const PRINT: c_int = 62;

extern "C" {
    fn signal(number: c_int, handler: extern "C" fn(c_int)) -> usize;
    fn kill(id: c_int, number: c_int) -> c_int;
    fn write(file: c_int, data: *const u8, size: usize) -> isize;
    fn _exit(status: c_int) -> !;
}

static PRINTED: AtomicUsize = AtomicUsize::new(0);

#[used]
#[link_section = ".init_array"]
static INSTALL: extern "C" fn() = install;

extern "C" fn install() {
    // Neither the tests nor their children are to see this library, which comes first in the list.
    match env::var("LD_PRELOAD").unwrap_or_default().split_once(':') {
        Some((_, others)) => env::set_var("LD_PRELOAD", others),
        None => env::remove_var("LD_PRELOAD"),
    }
    unsafe {
        signal(DUMP, dump);
        signal(PRINT, print);
    }
}

extern "C" fn print(_: c_int) {
    let name = fs::read_to_string("/proc/thread-self/comm").unwrap_or_default();
    let text = format!("\nstack of thread '{}':\n{}", name.trim_end(), Backtrace::force_capture());
    unsafe { write(2, text.as_ptr(), text.len()) };
    PRINTED.fetch_add(1, SeqCst);
}

extern "C" fn dump(_: c_int) {
    for task in fs::read_dir("/proc/self/task").into_iter().flatten().flatten() {
        let Ok(id) = task.file_name().to_string_lossy().parse() else { continue };
        // One at a time. Given a thread's id, Linux prefers that thread for the signal.
        let (before, began) = (PRINTED.load(SeqCst), Instant::now());
        let sent = unsafe { kill(id, PRINT) } == 0;
        while sent && PRINTED.load(SeqCst) == before && began.elapsed() < Duration::from_secs(4) {
            thread::sleep(Duration::from_millis(1));
        }
    }
    unsafe { _exit(128 + DUMP) }
}
