package acme;

import org.junit.jupiter.api.*;

class CartIT {
    @Test void pays() {}
}
