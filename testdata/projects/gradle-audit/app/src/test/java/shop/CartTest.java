package shop;

import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisplayName("A cart")
class CartTest {
    @Test void adds() {}

    @Test @DisplayName("can be emptied") void empties() {}

    @ParameterizedTest @ValueSource(ints = {1, 2}) void holds(int items) {}

    @Test @Tag("manual") void prints() {}

    @Nested class WhenFull {
        @Test void refuses() {}
    }
}
