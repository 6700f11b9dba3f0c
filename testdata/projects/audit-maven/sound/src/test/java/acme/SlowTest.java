package acme;

import org.junit.jupiter.api.*;

class SlowTest {
    @Test void excluded() {}
}
