package repro.launcher;

import java.util.ArrayList;
import java.util.List;
import org.testng.IConfigurationListener;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestListener;
import org.testng.ITestNGListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestNG;

/** TestNG, on classes. The rows of a data provider share their method's name. */
final class TestNGRun implements Main.Run {
    @Override
    public void once(Settings settings, Receipts receipts) {
        TestNG testng = new TestNG(false);
        testng.setVerbose(0);
        testng.setTestClasses(settings.classes(receipts).toArray(new Class<?>[0]));
        if (!settings.all("includeTag").isEmpty()) {
            testng.setGroups(String.join(",", settings.all("includeTag")));
        }
        if (!settings.all("excludeTag").isEmpty()) {
            testng.setExcludedGroups(String.join(",", settings.all("excludeTag")));
        }
        testng.addListener((ITestNGListener) new Listener(settings, receipts));
        testng.run();
    }

    private static String name(ITestNGMethod method) {
        return method.getTestClass().getName() + "#" + method.getMethodName();
    }

    private static final class Listener implements ITestListener, IConfigurationListener, IMethodInterceptor {
        private final Settings settings;
        private final Receipts receipts;

        Listener(Settings settings, Receipts receipts) {
            this.settings = settings;
            this.receipts = receipts;
        }

        @Override
        public List<IMethodInstance> intercept(List<IMethodInstance> methods, ITestContext context) {
            List<IMethodInstance> kept = new ArrayList<>(methods);
            kept.removeIf(m -> !settings.wants(name(m.getMethod())));
            // What a wanted method depends on runs too.
            for (int i = 0; i < kept.size(); i++) {
                for (IMethodInstance other : methods) {
                    if (!kept.contains(other) && needs(kept.get(i).getMethod(), other.getMethod())) {
                        kept.add(other);
                    }
                }
            }
            if (settings.seed != null) {
                kept.sort((a, b) -> order(a.getMethod(), b.getMethod()));
            }
            return kept;
        }

        private int order(ITestNGMethod a, ITestNGMethod b) {
            int classes = settings.compare(a.getTestClass().getName(), b.getTestClass().getName());
            int priorities = Integer.compare(a.getPriority(), b.getPriority());
            return classes != 0 ? classes : priorities != 0 ? priorities : settings.compare(name(a), name(b));
        }

        private static boolean needs(ITestNGMethod method, ITestNGMethod other) {
            for (String needed : method.getMethodsDependedUpon()) {
                if (needed.endsWith("." + other.getMethodName())) {
                    return true;
                }
            }
            for (String needed : method.getGroupsDependedUpon()) {
                for (String group : other.getGroups()) {
                    if (group.matches(needed)) {
                        return true;
                    }
                }
            }
            return false;
        }

        @Override
        public void onTestStart(ITestResult result) {
            receipts.started(name(result.getMethod()));
        }

        @Override
        public void onTestSuccess(ITestResult result) {
            receipts.passed(name(result.getMethod()));
        }

        @Override
        public void onTestFailure(ITestResult result) {
            receipts.failed(name(result.getMethod()), problem(result));
        }

        @Override
        public void onTestFailedButWithinSuccessPercentage(ITestResult result) {
            onTestFailure(result);
        }

        /** A try that will be repeated, or whose set-up failed, is reported as a skip that carries the failure. */
        @Override
        public void onTestSkipped(ITestResult result) {
            Throwable problem = result.getThrowable();
            if (problem == null || problem instanceof org.testng.SkipException || problem.getClass() == Throwable.class) {
                receipts.skipped(name(result.getMethod()), problem == null ? null : problem.getMessage());
            } else {
                onTestFailure(result);
            }
        }

        @Override
        public void onConfigurationFailure(ITestResult result) {
            receipts.classFailed(result.getTestClass().getName(), problem(result), true);
        }

        private static Throwable problem(ITestResult result) {
            return result.getThrowable() == null ? new AssertionError("it failed with no exception") : result.getThrowable();
        }

        @Override
        public void onConfigurationSuccess(ITestResult result) {}

        @Override
        public void onConfigurationSkip(ITestResult result) {}

        @Override
        public void onStart(ITestContext context) {}

        @Override
        public void onFinish(ITestContext context) {}
    }
}
