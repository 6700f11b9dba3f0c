package repro.launcher;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5 and 6, through what every version of the Platform offers. */
final class PlatformRun implements Main.Run {
    static final String SEED = "junit.jupiter.execution.order.random.seed";

    @Override
    public void once(Settings settings, Receipts receipts) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request().configurationParameters(settings.pairs("parameter"));
        for (Class<?> testClass : settings.classes(receipts)) {
            request.selectors(DiscoverySelectors.selectClass(testClass));
        }
        if (!settings.all("includeTag").isEmpty()) {
            request.filters(TagFilter.includeTags(settings.all("includeTag")));
        }
        if (!settings.all("excludeTag").isEmpty()) {
            request.filters(TagFilter.excludeTags(settings.all("excludeTag")));
        }
        if (!settings.all("includeEngine").isEmpty()) {
            request.filters(EngineFilter.includeEngines(settings.all("includeEngine")));
        }
        if (!settings.all("excludeEngine").isEmpty()) {
            request.filters(EngineFilter.excludeEngines(settings.all("excludeEngine")));
        }
        if (settings.seed != null) {
            // Jupiter orders all of a class's methods before the filter below drops any, so its own shuffle of them holds.
            shuffle(request, "junit.jupiter.testmethod.order.default", "org.junit.jupiter.api.MethodOrderer$Random");
            if (PlatformRun.class.getResource("JupiterOrder.class") != null) { // else classes run as they were selected
                shuffle(request, "junit.jupiter.testclass.order.default", "repro.launcher.JupiterOrder");
            }
            request.configurationParameter(SEED, settings.seed.toString());
        }
        // A dry run reports passes for tests that it never starts.
        request.configurationParameter("junit.platform.execution.dryRun.enabled", "false");
        request.filters((PostDiscoveryFilter) descriptor -> {
            if (settings.seed != null && descriptor.getClass().getSimpleName().equals("RunnerTestDescriptor")) {
                shuffleVintage(descriptor, settings);
            }
            Name name = Name.of(descriptor);
            // Some engines find a class's tests only as it runs.
            return FilterResult.includedIf(name.method.isEmpty() || settings.wants(name.toString()));
        });
        LauncherFactory.create().execute(request.build(), new Listener(receipts));
    }

    /** An order that the project spells out with annotations is part of its tests, and stays. */
    private static void shuffle(LauncherDiscoveryRequestBuilder request, String key, String orderer) {
        if (!request.build().getConfigurationParameters().get(key).orElse("").endsWith("OrderAnnotation")) {
            request.configurationParameter(key, orderer);
        }
    }

    /** The Vintage engine has no setting for order, so its JUnit 4 runner is sorted in place. */
    @SuppressWarnings("unchecked")
    private static void shuffleVintage(TestDescriptor descriptor, Settings settings) {
        try {
            Field runner = descriptor.getClass().getDeclaredField("runner");
            runner.setAccessible(true);
            Object order = Class.forName("repro.launcher.JUnit4Order").getDeclaredConstructor().newInstance();
            ((BiConsumer<Object, Settings>) order).accept(runner.get(descriptor), settings);
        } catch (ReflectiveOperationException problem) {
            throw new IllegalStateException("repro cannot shuffle under this version of the Vintage engine", problem);
        }
    }

    /** The name of a node, from its parent's. Display names serve only where there is no method, as they may hold any value. */
    private static final class Name {
        private static final Name ROOT = new Name("", "", "");

        final String className;
        final String method;
        final String index;

        Name(String className, String method, String index) {
            this.className = className;
            this.method = method;
            this.index = index;
        }

        static Name of(TestDescriptor node) {
            Optional<TestDescriptor> parent = node.getParent();
            return parent.isPresent() ? of(parent.get()).child(TestIdentifier.from(node)) : ROOT;
        }

        Name child(TestIdentifier node) {
            String id = node.getUniqueId();
            String segment = id.substring(id.lastIndexOf("/[") + 1);
            TestSource source = node.getSource().orElse(null);
            int number = segment.indexOf(":#");
            if (number >= 0) {
                return new Name(className, method, index + "[" + segment.substring(number + 2));
            }
            if (id.contains("[engine:junit-vintage]") && !(source instanceof ClassSource && node.isContainer())) {
                String owner = source instanceof MethodSource ? ((MethodSource) source).getClassName() : className;
                return new Name(owner, node.isTest() ? node.getLegacyReportingName() : "", "");
            }
            if (!method.isEmpty()) {
                return new Name(className, method, index + "[" + node.getDisplayName() + "]");
            }
            if (source instanceof MethodSource) {
                MethodSource declared = (MethodSource) source;
                return new Name(className.isEmpty() ? declared.getClassName() : className, declared.getMethodName(), index);
            }
            if (source instanceof ClassSource && !((ClassSource) source).getClassName().equals(className)) {
                return new Name(((ClassSource) source).getClassName(), "", index);
            }
            if (segment.startsWith("[engine:")) {
                return this;
            }
            return className.isEmpty() ? new Name(node.getDisplayName(), "", "") : new Name(className, node.getDisplayName(), index);
        }

        @Override
        public String toString() {
            return method.isEmpty() ? className : className + "#" + method + index;
        }
    }

    private static final class Listener implements TestExecutionListener {
        private final Receipts receipts;
        private final Map<String, Name> names = new ConcurrentHashMap<>();
        /** The nodes in or below which a test has started. */
        private final Set<String> begun = Collections.newSetFromMap(new ConcurrentHashMap<>());
        private TestPlan plan;

        Listener(Receipts receipts) {
            this.receipts = receipts;
        }

        private Name name(TestIdentifier node) {
            Name name = names.get(node.getUniqueId());
            if (name == null) {
                Optional<TestIdentifier> parent = plan.getParent(node);
                name = parent.isPresent() ? name(parent.get()).child(node) : Name.ROOT;
                names.put(node.getUniqueId(), name);
            }
            return name;
        }

        @Override
        public void testPlanExecutionStarted(TestPlan started) {
            plan = started;
        }

        @Override
        public void executionStarted(TestIdentifier node) {
            if (node.isTest()) {
                receipts.started(name(node).toString());
                for (TestIdentifier up = node; up != null; up = plan.getParent(up).orElse(null)) {
                    begun.add(up.getUniqueId());
                }
            }
        }

        @Override
        public void executionSkipped(TestIdentifier node, String reason) {
            List<TestIdentifier> children = new ArrayList<>(plan.getChildren(node));
            if (children.isEmpty() && !name(node).method.isEmpty()) {
                receipts.skipped(name(node).toString(), reason);
            }
            for (TestIdentifier child : children) {
                if (!begun.contains(child.getUniqueId())) {
                    executionSkipped(child, reason);
                }
            }
        }

        @Override
        public void executionFinished(TestIdentifier node, TestExecutionResult result) {
            Name name = name(node);
            Throwable problem = result.getThrowable().orElse(null);
            if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
                if (node.isTest()) {
                    receipts.passed(name.toString());
                }
            } else if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                problem = problem == null ? new AssertionError("it failed with no exception") : problem;
                if (node.isTest() || !name.method.isEmpty()) {
                    receipts.failed(name.toString(), problem);
                } else {
                    receipts.classFailed(name.className, problem, begun.contains(node.getUniqueId()));
                }
            } else if (isRetry(problem)) {
                receipts.failed(name.toString(), problem.getCause());
            } else if (node.isTest()) {
                receipts.skipped(name.toString(), problem == null ? null : problem.getMessage());
            } else {
                executionSkipped(node, problem == null ? null : problem.getMessage());
            }
        }

        /** Extensions that retry turn each failure but the last into an abort, with the failure as its cause. */
        private static boolean isRetry(Throwable abort) {
            if (abort == null || abort.getCause() == null || abort.getCause().getClass().getName().matches(".*(TestAborted|AssumptionViolated).*")) {
                return false;
            }
            StackTraceElement[] stack = abort.getStackTrace();
            boolean byExtension = false;
            for (int i = 0; i < Math.min(stack.length, 5); i++) {
                byExtension |= stack[i].getMethodName().matches("handleTestExecutionException|intercept.*Method");
            }
            String words = abort.getMessage() + " " + (stack.length > 0 ? stack[0].getClassName() : "");
            return byExtension && (abort.getCause() instanceof AssertionError || words.matches("(?is).*(retr[yi]|repeat|rerun|flak|attempt).*"));
        }
    }
}
