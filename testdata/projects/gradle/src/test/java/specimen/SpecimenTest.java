package specimen;

import static org.junit.jupiter.api.Assertions.*;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.*;

class SpecimenTest {
    static boolean ranBefore;

    @Test
    void passes() {
        assertEquals("late", System.getProperty("stage"));
        assertEquals("a b", System.getenv("SPECIMEN"));
        assertTrue(new File("build.gradle").exists());
        assertTrue(getClass().desiredAssertionStatus());
    }

    @Test
    @Disabled("not today")
    void skips() {}

    @Test
    void fails() {
        fail("got 1, want 2");
    }

    @Test
    @Tag("manual")
    void excluded() {
        fail("the build excludes this tag");
    }

    // The plugin retries in a new JVM, so only a file can tell the tries apart.
    @Test
    void retried() throws Exception {
        assertFalse(new File("build/tried").createNewFile(), "this is the first try");
    }

    @Test
    void hangs() throws Exception {
        if (System.getenv("CONFORMANCE_HANG") != null) {
            waitForever();
        }
    }

    static void waitForever() throws Exception {
        new CountDownLatch(1).await();
    }

    @Test
    void once() {
        assertFalse(ranBefore, "it ran before");
        ranBefore = true;
    }

    @Test
    void throttled() throws Exception {
        if (System.getenv("CONFORMANCE_QUOTA") == null) {
            return;
        }
        var threads = ManagementFactory.getThreadMXBean();
        String before = throttles();
        long start = threads.getCurrentThreadCpuTime();
        while (threads.getCurrentThreadCpuTime() - start < 200_000_000) {}
        assertTrue(before.equals(throttles()), "the work was throttled");
    }

    static String throttles() throws Exception {
        for (String name : new String[] {"/sys/fs/cgroup/cpu/cpu.stat", "/sys/fs/cgroup/cpu.stat"}) {
            if (new File(name).exists()) {
                return Files.readAllLines(Path.of(name)).stream().filter(line -> line.startsWith("nr_throttled")).findAny().orElse("");
            }
        }
        return "";
    }
}
