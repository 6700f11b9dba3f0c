package acme;

import org.junit.jupiter.api.*;

/** Another module has a class and a test of these names, which does run. */
class CartTest {
    @Test void runs() {}
}
