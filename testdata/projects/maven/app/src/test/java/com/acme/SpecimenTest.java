package com.acme;

import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.acme.lib.Lib;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;

class SpecimenTest {
    static boolean tried;
    static boolean ranBefore;

    @Test
    void passes() {
        assertEquals("two words", System.getProperty("from.argline"));
        assertEquals("yes", System.getProperty("from.pom"));
        assertEquals("yes", System.getenv("FROM_POM"));
        assertTrue(Files.exists(Paths.get("src/test/java/com/acme")));
        assertTrue(Lib.class.desiredAssertionStatus());
    }

    @Test
    void skips() {
        assumeTrue(false, "not today");
    }

    @Test
    void fails() {
        fail("got " + Lib.one() + ", want 2");
    }

    @Test
    @Tag("manual")
    void excluded() {
        fail("the POM leaves this out");
    }

    @Test
    void retried() {
        boolean first = !tried;
        tried = true;
        assertFalse(first, "the first try fails");
    }

    private static void waitForever() throws InterruptedException {
        Thread.currentThread().join();
    }

    @Test
    void hangs() throws InterruptedException {
        if (System.getenv("CONFORMANCE_HANG") != null) {
            waitForever();
        }
    }

    @Test
    void once() {
        assertFalse(ranBefore, "it ran before");
        ranBefore = true;
    }

    @TestFactory
    Stream<DynamicTest> dynamic() {
        return Stream.of("a", "b").map(letter -> dynamicTest(letter, () -> assertEquals(1, letter.length())));
    }

    private static String throttles() throws Exception {
        StringBuilder found = new StringBuilder();
        for (String file : new String[] {"/sys/fs/cgroup/cpu/cpu.stat", "/sys/fs/cgroup/cpu.stat"}) {
            if (Files.exists(Paths.get(file))) {
                Files.readAllLines(Paths.get(file)).stream().filter(line -> line.startsWith("nr_throttled")).forEach(found::append);
            }
        }
        return found.toString();
    }

    @Test
    void throttled() throws Exception {
        if (System.getenv("CONFORMANCE_QUOTA") == null) {
            return;
        }
        String before = throttles();
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start < 200_000_000L) {}
        assertTrue(before.equals(throttles()), "the work was throttled");
    }
}
