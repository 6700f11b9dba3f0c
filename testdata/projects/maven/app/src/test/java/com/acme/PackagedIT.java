package com.acme;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class PackagedIT {
    @Test
    void seesTheJar() {
        assertTrue(System.getProperty("surefire.test.class.path").contains("app-1.jar"));
    }
}
