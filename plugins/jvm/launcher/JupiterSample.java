package repro.launcher;

import org.junit.jupiter.api.Test;

/** Its run shows which classes to archive. */
class JupiterSample {
    @Test
    void passes() {
        org.junit.jupiter.api.Assertions.assertEquals("", "");
    }
}
