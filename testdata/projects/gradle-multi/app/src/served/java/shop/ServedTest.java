package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ServedTest {
    @Test
    public void reaches() throws Exception {
        assertEquals("up", Flag.read("build/server"));
    }
}
