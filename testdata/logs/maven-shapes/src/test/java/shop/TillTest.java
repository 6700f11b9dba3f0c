package shop;

import org.junit.jupiter.api.*;

class TillTest {
    @BeforeAll
    static void open() {
        throw new IllegalStateException("locked");
    }

    @Test
    void rings() {}
}
