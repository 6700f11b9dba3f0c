package acme;

import junit.framework.TestCase;

public class ThreeTest extends TestCase {
    public void testOld() {}
    public void helper() {}
}
