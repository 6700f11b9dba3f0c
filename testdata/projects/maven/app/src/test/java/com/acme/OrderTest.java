package com.acme;

import static org.junit.jupiter.api.Assertions.assertFalse;

import org.junit.jupiter.api.Test;

/** Jupiter orders methods by the hash of their names, which puts reads before write. */
class OrderTest {
    static boolean polluted;

    @Test
    void reads() {
        assertFalse(polluted, "the state is polluted");
    }

    @Test
    void write() {
        polluted = true;
    }
}
