package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.junit.experimental.categories.Category;

public class FlagTest {
    public interface Slow {}

    // The file is no input of the task.
    @Test
    public void isOn() throws Exception {
        assertEquals("on", Flag.read("flag"));
    }

    @Test
    @Category(Slow.class)
    public void slow() {
        assertEquals("slow", System.getProperty("task"));
        assertEquals("UTC", System.getenv("TZ"));
    }
}
