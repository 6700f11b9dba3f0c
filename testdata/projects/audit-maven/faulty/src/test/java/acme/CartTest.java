package acme;

import org.junit.jupiter.api.*;

class CartTest {
    @Test void runs() {}
    @Test private void hidden() {}
    @Test static void shared() {}
    @Test int answers() { return 42; }

    class Inner { @Test void forgotten() {} }
}
