package repro.launcher;

import org.junit.jupiter.api.Test;

/** Its run shows which classes to archive. */
class JupiterSample {
    @Test
    void passes() {}
}
