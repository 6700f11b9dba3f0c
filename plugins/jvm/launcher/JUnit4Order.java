package repro.launcher;

import java.lang.annotation.Annotation;
import java.util.function.BiConsumer;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Sorter;

/** Shuffles the methods within a JUnit 4 runner, so that its class is still set up once. */
final class JUnit4Order implements BiConsumer<Object, Settings> {
    @Override
    public void accept(Object runner, Settings settings) {
        for (Annotation annotation : ((Runner) runner).getDescription().getAnnotations()) {
            if (annotation.annotationType().getSimpleName().matches("FixMethodOrder|OrderWith")) {
                return;
            }
        }
        new Sorter((a, b) -> settings.compare(a.getDisplayName(), b.getDisplayName())).apply(runner);
    }
}
