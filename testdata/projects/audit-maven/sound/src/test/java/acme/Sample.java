package acme;

import org.junit.Test;

public class Sample {
    @Test public void fails() { throw new AssertionError(); }
}
