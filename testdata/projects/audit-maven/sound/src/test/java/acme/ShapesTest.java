package acme;

import java.lang.annotation.*;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every shape of test here runs, or is left out on purpose. */
@DisplayNameGeneration(DisplayNameGenerator.ReplaceUnderscores.class)
class ShapesTest {
    @Retention(RetentionPolicy.RUNTIME) @Tag("manual") @Test @interface Manual {}

    interface Contract { @Test default void promised() {} }

    abstract static class Base implements Contract {
        @Test void inherited() {}
        @Test void withdrawn() {}
    }

    @Nested @DisplayName("when it is empty") class Empty extends Base {
        @Override void withdrawn() {}
        @Nested class Deeper { @Test void deep() {} }
    }

    @Test @DisplayName("has a name 🙂") void named() {}
    @Test void over_loaded() {}
    @Test void over_loaded(TestInfo info) {}
    @ParameterizedTest @ValueSource(ints = {1, 2}) void each(int n) {}
    @RepeatedTest(2) void twice() {}
    @TestFactory Stream<DynamicTest> made() { return Stream.of(DynamicTest.dynamicTest("one", () -> {})); }
    @TestFactory Stream<DynamicTest> none() { return Stream.empty(); }
    @Disabled @Test void disabled() {}
    @Manual void byHand() {}

    @Test void takesASample() {
        Assertions.assertEquals(1, org.junit.runner.JUnitCore.runClasses(Sample.class).getFailureCount());
    }
}
