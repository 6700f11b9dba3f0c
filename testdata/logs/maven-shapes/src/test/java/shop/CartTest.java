package shop;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisplayName("A cart")
class CartTest {
    static void pay() {
        throw new IllegalStateException("declined\n\ntwice", new java.io.IOException("no route"));
    }

    @Test
    void pays() {
        pay();
    }

    @Test
    @DisplayName("adds up (with tax)")
    void adds() {
        assertEquals("a", "b");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void holds(int n) {
        assertTrue(n < 2, "too many");
    }

    @Nested
    @DisplayName("when empty")
    class Empty {
        @Test
        void costsNothing() {
            fail("it costs");
        }
    }
}
