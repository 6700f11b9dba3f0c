package repro.launcher;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.Test;
import org.junit.experimental.categories.Category;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** JUnit 4, and the JUnit 3 tests that it runs. */
final class JUnit4Run implements Main.Run {
    @Override
    public void once(Settings settings, Receipts receipts) {
        for (Class<?> testClass : settings.classes(receipts)) {
            if (!isTest(testClass)) {
                continue;
            }
            Runner runner = Request.aClass(testClass).getRunner();
            Wanted wanted = new Wanted(settings);
            try {
                if (!wanted.keepsAll(runner.getDescription())) { // not every runner filters well
                    wanted.apply(runner);
                }
            } catch (NoTestsRemainException none) {
                continue;
            }
            if (settings.seed != null) {
                new JUnit4Order().accept(runner, settings);
            }
            JUnitCore core = new JUnitCore();
            core.addListener(new Listener(receipts));
            core.run(runner);
        }
    }

    private static boolean isTest(Class<?> candidate) {
        if (Modifier.isAbstract(candidate.getModifiers())) {
            return false;
        }
        if (candidate.isAnnotationPresent(RunWith.class) || junit.framework.Test.class.isAssignableFrom(candidate)) {
            return true;
        }
        for (Class<?> c = candidate; c != null; c = c.getSuperclass()) {
            for (Method method : c.getDeclaredMethods()) {
                if (method.isAnnotationPresent(Test.class) || method.getName().equals("suite") && Modifier.isStatic(method.getModifiers())) {
                    return true;
                }
            }
        }
        return false;
    }

    private static String name(Description test) {
        return test.getMethodName() == null ? test.getClassName() : test.getClassName() + "#" + test.getMethodName();
    }

    /** JUnit reports a class that it cannot run as a test of this name. */
    private static boolean isInvalid(Description test) {
        return "initializationError".equals(test.getMethodName());
    }

    private static final class Wanted extends Filter {
        private final Settings settings;

        Wanted(Settings settings) {
            this.settings = settings;
        }

        boolean keepsAll(Description node) {
            return node.isTest() ? shouldRun(node) : node.getChildren().stream().allMatch(this::keepsAll);
        }

        @Override
        public boolean shouldRun(Description node) {
            if (node.isSuite()) {
                return node.getChildren().stream().anyMatch(this::shouldRun);
            }
            return node.getMethodName() == null || isInvalid(node) || settings.wants(name(node))
                    && (settings.all("includeTag").isEmpty() || inCategory(node, "includeTag")) && !inCategory(node, "excludeTag");
        }

        private boolean inCategory(Description test, String setting) {
            if (settings.all(setting).isEmpty()) {
                return false;
            }
            List<Class<?>> categories = new ArrayList<>();
            Class<?> owner = test.getTestClass();
            for (Category category : new Category[] {test.getAnnotation(Category.class), owner == null ? null : owner.getAnnotation(Category.class)}) {
                if (category != null) {
                    Collections.addAll(categories, category.value());
                }
            }
            for (int i = 0; i < categories.size(); i++) {
                Class<?> category = categories.get(i);
                if (settings.all(setting).contains(category.getName()) || settings.all(setting).contains(category.getSimpleName())) {
                    return true;
                }
                Collections.addAll(categories, category.getInterfaces());
                if (category.getSuperclass() != null) {
                    categories.add(category.getSuperclass());
                }
            }
            return false;
        }

        @Override
        public String describe() {
            return "repro's target";
        }
    }

    private static final class Listener extends RunListener {
        private final Receipts receipts;
        /** Tests that have started and have no result yet. */
        private final Set<Description> open = new HashSet<>();
        private final Set<Description> begun = new HashSet<>();

        Listener(Receipts receipts) {
            this.receipts = receipts;
        }

        @Override
        public synchronized void testStarted(Description test) {
            if (!isInvalid(test)) {
                open.add(test);
                begun.add(test);
                receipts.started(name(test));
            }
        }

        @Override
        public synchronized void testFinished(Description test) {
            if (open.remove(test)) {
                receipts.passed(name(test));
            }
        }

        @Override
        public synchronized void testFailure(Failure failure) {
            Description node = failure.getDescription();
            if (isInvalid(node) || node.getMethodName() == null && !begun.contains(node)) {
                receipts.classFailed(node.getClassName(), failure.getException(), !begun.isEmpty());
            } else if (open.remove(node) || !receipts.anyFailed() || !begun.contains(node)) { // a test and its @After may both fail
                receipts.failed(name(node), failure.getException());
            }
        }

        @Override
        public synchronized void testAssumptionFailure(Failure failure) {
            open.remove(failure.getDescription());
            skip(failure.getDescription(), failure.getMessage());
        }

        @Override
        public synchronized void testIgnored(Description node) {
            open.remove(node);
            org.junit.Ignore ignore = node.getAnnotation(org.junit.Ignore.class);
            skip(node, ignore == null ? null : ignore.value());
        }

        private void skip(Description node, String reason) {
            for (Description child : node.getChildren()) {
                if (!begun.contains(child)) {
                    skip(child, reason);
                }
            }
            if (node.isTest()) {
                receipts.skipped(name(node), reason);
            }
        }
    }
}
