package repro.launcher;

import org.junit.Test;

/** Its run shows which classes to archive. */
public class JUnit4Sample {
    @Test
    public void passes() {}
}
