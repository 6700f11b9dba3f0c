package shop;

// Another project has a class of this name, whose receipts must not count here.
public class CartTest {
    @org.junit.Test public void adds() {}
}
