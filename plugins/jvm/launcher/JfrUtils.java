package org.junit.platform.launcher.jfr;

import org.junit.platform.launcher.Launcher;

/**
 * Stands in for the class with which JUnit 6 starts the flight recorder, a third of a short attempt's time.
 * It comes first on the class path only once the launcher's own test has passed with it.
 */
public final class JfrUtils {
    public static void registerListeners(Launcher launcher) {}

    private JfrUtils() {}
}
