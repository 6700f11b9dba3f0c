package acme;

import org.junit.Test;

public class LegacyTest {
    @Test public void four() {}
}
