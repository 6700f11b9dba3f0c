package specimen;

import static org.junit.jupiter.api.Assertions.assertFalse;

import org.junit.jupiter.api.Test;

// JUnit's own order is by the hash of each name, which puts the victim first.
class OrderTest {
    static boolean polluted;

    @Test
    void victim() {
        assertFalse(polluted, "the state is polluted");
    }

    @Test
    void polluter() {
        polluted = true;
    }
}
