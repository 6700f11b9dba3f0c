package repro.launcher;

/** Runs one attempt's tests. It is compiled by the project's JDK, so it keeps to Java 8. */
public final class Main {
    /** One framework. Only the one in use is compiled. */
    interface Run {
        void once(Settings settings, Receipts receipts) throws Exception;
    }

    /** As long as Surefire waits for shutdown hooks. */
    private static final long EXIT_MILLIS = 30_000;

    public static void main(String[] args) throws Exception {
        Settings settings = new Settings(args);
        Receipts receipts = new Receipts(settings);
        settings.pairs("property").forEach(System::setProperty);
        for (String visitsFile : settings.all("visitsFile")) {
            Pause.start(System.getenv("REPRO_PAUSES"), visitsFile, Integer.parseInt(settings.last("maxVisits", "")));
        }
        int repeat = Integer.parseInt(settings.last("repeat", "1"));
        receipts.setting("scope", settings.alone() ? "test" : "package");
        receipts.setting("order", settings.seed == null ? "declared" : "shuffle");
        receipts.setting("repeat", String.valueOf(repeat));
        try {
            Run run = framework(settings.last("framework", ""));
            for (int i = 0; i < repeat; i++) {
                Pause.beginRound(i);
                run.once(settings, receipts);
            }
        } catch (Throwable problem) {
            receipts.classFailed("", problem, false);
        }
        receipts.done();
        exit(receipts.anyFailed() ? 1 : 0);
    }

    private static Run framework(String name) throws ReflectiveOperationException {
        String simple = name.equals("platform") ? "PlatformRun" : name.equals("testng") ? "TestNGRun" : "JUnit4Run";
        return (Run) Class.forName("repro.launcher." + simple).getDeclaredConstructor().newInstance();
    }

    /** Ends the JVM although tests left threads behind, as the build tools do. */
    private static void exit(int status) {
        Thread.interrupted();
        Thread guard = new Thread(() -> {
            try {
                Thread.sleep(EXIT_MILLIS);
            } catch (InterruptedException ignored) {
                return;
            }
            Runtime.getRuntime().halt(status);
        });
        guard.setDaemon(true);
        guard.start();
        System.exit(status);
    }
}
