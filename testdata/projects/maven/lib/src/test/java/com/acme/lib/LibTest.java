package com.acme.lib;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class LibTest {
    @Test
    public void one() {
        assertEquals(1, Lib.one());
    }
}
