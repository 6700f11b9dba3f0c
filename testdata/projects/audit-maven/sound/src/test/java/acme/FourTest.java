package acme;

import org.junit.*;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class FourTest {
    @Parameterized.Parameters(name = "{index}: {0}") public static Object[] rows() { return new Object[] {"a", "b"}; }
    @Parameterized.Parameter public String row;

    @Test public void row() {}
    @Ignore @Test public void ignored() {}
}
