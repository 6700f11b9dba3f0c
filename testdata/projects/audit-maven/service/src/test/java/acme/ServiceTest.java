package acme;

import org.junit.jupiter.api.*;

class ServiceTest {
    static int tries;

    @Test void starts() { Assertions.assertFalse(Boolean.getBoolean("flake") && tries++ == 0, "first try"); }
}
