package acme;

import org.junit.jupiter.api.*;

class CartShould {
    @Test void add() {}
}
